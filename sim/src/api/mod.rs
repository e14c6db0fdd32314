//! What a host calls. It checks the arguments, and leaves the rest to the systems.

mod agent;
mod bulk;
mod configure;
mod crowd;
mod obstacles;
mod selection;
mod snapshots;
mod spawning;
mod stats;
mod stepping;

pub use agent::{NavMeshAgent, NavMeshAgentMut, StrictRoute};
pub use crowd::Crowd;
