//! Local avoidance: the columns and the walls near each agent go to the solvers, and safe velocities come back.

mod solvers;
mod source;
mod surroundings;
mod wall_cache;
mod walls;

pub(crate) use solvers::Solvers;
pub(crate) use source::{IS_AGENT, Scene};
pub(crate) use surroundings::Surroundings;
pub(crate) use wall_cache::WallCache;
pub(crate) use walls::Course;
