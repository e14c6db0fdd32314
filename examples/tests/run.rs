//! Runs each example. They assert their own outcomes; this checks that they got to say so.

use std::process::Command;

macro_rules! examples {
    ($($name:ident prints $text:literal,)+) => {$(
        #[test]
        fn $name() {
            let output = Command::new(env!(concat!("CARGO_BIN_EXE_", stringify!($name)))).output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            assert!(String::from_utf8_lossy(&output.stdout).contains($text));
        }
    )+};
}

examples! {
    first_crowd prints "10 agents arrived",
    guide prints "desired [0.00, 0.00, 0.00] (Stopped)",
    yard prints "<polygon",
    host_physics prints "HostBody",
    avoidance_alone prints "they passed",
    links_and_doors prints "LinkEntered",
    ferry_and_lift prints "100 are up",
    strategy_game prints "the saved game went the same way",
    hecs_world prints "delivered at [8.0",
}

#[test]
fn the_guide_shows_the_code_of_its_example() {
    let unindented = |text: &str| text.lines().map(str::trim).collect::<Vec<_>>().join("\n");
    let (guide, example) =
        (unindented(include_str!("../../docs/guide.md")), unindented(include_str!("../guide.rs")));
    let blocks: Vec<_> =
        guide.split("```rust\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(blocks.len() > 8);
    for block in blocks {
        assert!(example.contains(block), "not in guide.rs:\n{block}");
    }
}
