//! Copies of a crowd's whole state, for rollback and saved games.

mod level;
mod packed;
mod refit;
mod snapshot;
mod v1;

pub(crate) use level::Tolerance;
pub use refit::RestoreReport;
pub use snapshot::Snapshot;
