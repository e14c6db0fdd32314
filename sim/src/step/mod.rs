//! One step, and the passes over the rows in which several systems take part.

mod hints;
mod mesh_change;
mod movement;
mod phases;
mod row_order;
mod safe_velocity;
mod scratch;
mod steer;

pub(crate) use phases::Stepper;
pub(crate) use scratch::Scratch;
