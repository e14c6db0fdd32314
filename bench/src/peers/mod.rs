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
    /// Recast's crowd at its demo's medium quality. The whole tick.
    DetourMedium,
    /// The same at high quality.
    DetourHigh,
}

impl Peer {
    /// Its name in tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::Rvo2 => "RVO2",
            Self::Dodgy => "dodgy_2d",
            Self::DetourMedium => "DetourCrowd medium",
            Self::DetourHigh => "DetourCrowd high",
        }
    }

    /// Whether it follows routes itself, and is not just given velocities.
    pub fn navigates(self) -> bool {
        matches!(self, Self::DetourMedium | Self::DetourHigh)
    }
}
