//! What a host calls. It checks the arguments, and leaves the rest to the systems.

mod agent;
mod area_speeds;
mod bulk;
mod configure;
mod crowd;
mod frames;
mod groups;
mod neighbours;
mod obstacles;
mod selection;
mod snapshots;
mod spawning;
mod stats;
mod stepping;
mod trail;

pub use agent::{NavMeshAgent, NavMeshAgentMut, StrictRoute};
pub use crowd::Crowd;
pub use frames::RenderFrame;
pub use groups::{Group, GroupMut};
pub use neighbours::AgentLists;
