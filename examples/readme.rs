//! Compiles the code of the README and the manual as doctests. The guide's is `guide.rs`.

macro_rules! pages {
    ($($name:ident: $path:literal,)+) => {$(
        #[cfg(doctest)]
        #[doc = include_str!($path)]
        struct $name;
    )+};
}

pages! {
    Readme: "../README.md",
    Agents: "../docs/agents.md",
    Animation: "../docs/animation.md",
    Baking: "../docs/baking.md",
    Determinism: "../docs/determinism.md",
    Detour: "../docs/detour.md",
    HandOff: "../docs/hand-off.md",
    Platforms: "../docs/platforms.md",
    Joining: "../docs/joining.md",
    Queries: "../docs/queries.md",
    Squads: "../docs/squads.md",
    Traffic: "../docs/traffic.md",
}
