//! Finding agents by where they are. The index is built when enough has been asked, and dropped when anybody moves.

mod curve;
mod lazy;
mod probe;
mod tree;

pub(crate) use lazy::{Spatial, pick};
pub(crate) use probe::{Ball, Cuboid, Probe, Ray};
pub(crate) use tree::Leaf;
