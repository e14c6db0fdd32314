//! The crowd through its public API.

mod avoidance;
mod bad_input;
mod conformance;
#[cfg(feature = "hecs")]
mod ecs;
mod flow;
mod getting_there;
mod hand_off;
mod levels;
mod links;
mod mesh_changes;
mod motion;
mod orders;
mod pedestrians;
mod terrain;
mod trial;
