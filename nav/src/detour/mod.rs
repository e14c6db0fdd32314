//! The mesh as Detour sees it: for its search at run time, for export, and as a baseline.

#[cfg(feature = "baseline")]
mod baseline;
mod divide;
mod export;
mod layout;
mod linked;
mod mirror;
mod outline;
mod search;

#[cfg(feature = "baseline")]
pub use self::baseline::{DetourBaseline, DetourPath, DetourPoint};
pub(crate) use self::linked::TileCache;
pub(crate) use self::mirror::Mirror;
pub(crate) use self::search::{Step, find_corridor};
