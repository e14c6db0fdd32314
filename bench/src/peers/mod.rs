//! Other crowd simulators, run on our scenes through the small programs in `drivers/`.

mod build;
mod crowd;
mod process;
mod walls;

pub use crowd::PeerCrowd;

/// A simulator to compare with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Peer {
    /// The reference ORCA library. Avoidance only.
    Rvo2,
    /// A Rust ORCA library, with a grid search of ours. Avoidance only.
    Dodgy,
    /// Recast's crowd. The whole tick.
    Detour(Sampling, Range),
}

/// A quality of DetourCrowd's demo.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sampling {
    /// For speed.
    Medium,
    /// For quality.
    High,
}

/// How far DetourCrowd looks for neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Range {
    /// The 12 radii of its demo. In a crowd, its 32 candidates can then leave out the nearest.
    Demo,
    /// 5 radii, which suits a crowd.
    Short,
}

impl Peer {
    /// DetourCrowd at both ranges.
    pub fn detours(sampling: Sampling) -> [Self; 2] {
        [Range::Demo, Range::Short].map(|range| Self::Detour(sampling, range))
    }

    /// Its name in tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::Rvo2 => "RVO2",
            Self::Dodgy => "dodgy_2d",
            Self::Detour(Sampling::Medium, Range::Demo) => "DetourCrowd medium",
            Self::Detour(Sampling::High, Range::Demo) => "DetourCrowd high",
            Self::Detour(Sampling::Medium, Range::Short) => "DetourCrowd medium, 5 radii",
            Self::Detour(Sampling::High, Range::Short) => "DetourCrowd high, 5 radii",
        }
    }

    /// Whether it follows routes itself, and is not just given velocities.
    pub fn navigates(self) -> bool {
        matches!(self, Self::Detour(..))
    }
}
