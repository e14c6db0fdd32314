//! One agent, borrowed from its crowd.

mod borrow;
mod choice;
mod destination;
mod hand_off;
mod labels;
mod links;
mod motion;
mod orders;
mod read;
mod tuning;

pub use borrow::{NavMeshAgent, NavMeshAgentMut};
pub(super) use destination::Lookups;
pub use destination::StrictRoute;
