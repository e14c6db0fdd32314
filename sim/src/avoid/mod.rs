//! Local avoidance: the columns and the walls near each agent go to the solvers, and safe velocities come back.

mod screens;
mod solvers;
mod source;
mod surroundings;
mod walls;

pub(crate) use solvers::Solvers;
pub(crate) use source::{IS_AGENT, Scene};
pub(crate) use surroundings::Surroundings;
pub(crate) use walls::Course;
