//! Each agent's desired velocity, and the walls that avoidance needs to know of.

mod coast;
mod cruise;
mod desire;
mod pass;
mod sight;

pub(super) use pass::{Steered, Surveyed, run};
