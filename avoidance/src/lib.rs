//! Collision avoidance for very large crowds: positions and wishes in, safe velocities out.
//!
//! It knows no mesh, route or body. Each SIMD lane is one agent, from the neighbour search to the linear
//! program, and the instruction set is chosen at run time. The result has the same bits for any
//! instruction set and any number of threads.
//!
//! ```
//! use throng_avoidance::{Agent, Solver};
//!
//! let mut agents = [Agent::at([-5.0, 0.0, 0.0]), Agent::at([5.0, 0.0, 0.0])];
//! agents[0].desired_velocity.x = 2.0;
//! agents[1].desired_velocity.x = -2.0;
//!
//! let (mut solver, dt) = (Solver::default(), 1.0 / 30.0);
//! for _ in 0..180 {
//!     solver.step(&mut agents, &[], dt)?;
//!     for agent in &mut agents {
//!         agent.position += agent.velocity * dt;
//!     }
//!     assert!(agents[0].position.distance(agents[1].position) > 0.95);
//! }
//! assert!(agents[0].position.x > 5.0);
//! # Ok::<(), throng_avoidance::AvoidanceError>(())
//! ```

mod agent;
mod error;
mod grid;
mod lanes;
mod neighbours;
mod outline;
mod records;
mod solve;
mod solver;
mod source;
mod tasks;

pub use agent::{Agent, AvoidanceLayers, MAX_MAGNITUDE, MAX_NEIGHBOURS, Model, Wall};
pub use error::AvoidanceError;
pub use glam::{Vec2, Vec3};
pub use lanes::Simd;
pub use outline::{Keep, Outline};
pub use solver::{Solver, Space};
pub use source::{AgentSource, Motion};

/// What the `throng` crate is built on. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::grid::PointGrid;
    pub use crate::neighbours::{Cover, Screens};
}
