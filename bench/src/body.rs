//! One agent at one tick, as the measurements and pictures see it.

use glam::Vec3;

/// Status names, in the order that [`Body::status`] counts.
pub const STATUS_NAMES: [&str; 8] =
    ["idle", "pending", "moving", "blocked", "on_link", "stopped", "arrived", "partial"];

/// An agent's visible state. Peers fill it too, so that one piece of code judges everyone.
#[derive(Clone, Copy, Debug, Default)]
pub struct Body {
    /// Its number in the scene, from 0.
    pub id: u32,
    /// The number of its group, from 0.
    pub group: u32,
    /// Metres.
    pub position: Vec3,
    /// Metres per second.
    pub velocity: Vec3,
    /// Metres.
    pub radius: f32,
    /// Metres.
    pub height: f32,
    /// Whether it is a sphere in the air, not a cylinder on the ground.
    pub flies: bool,
    /// An index into [`STATUS_NAMES`].
    pub status: u8,
}
