//! How full a spot is, and how those on it move.

use glam::Vec3;

/// What [`Crowd::traffic_at`](crate::Crowd::traffic_at) measures on a disc. All is zero where there is nobody.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Traffic {
    /// Agents per square metre of the whole disc, walkable or not.
    pub density: f32,
    /// The density times the mean velocity, in agents per metre per second. Opposite streams cancel.
    pub flow: Vec3,
    /// The mean speed, in metres per second. It tells opposite streams from a standing crowd.
    pub speed: f32,
}
