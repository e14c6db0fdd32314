//! A gathering is a disc round its destination, as large as its number needs.
//!
//! Newcomers all join on one side, so while they do, the gathering shuffles to keep itself round and centred.

use std::f32::consts::PI;

use glam::{Vec2, Vec3};

use crate::agents::AgentBody;
use crate::base::frame::Frame;
use crate::base::math::{limited, max};

/// The share of the ground that a gathering at rest covers.
const PACKING: f32 = 0.5;

/// However the walls lie, a gathering covers at least this share of the floor that is nearer than a newcomer.
const LOOSEST_PACKING: f32 = 0.25;

/// Per second: how fast a gathering corrects its centre and its shape.
const CENTRING: f32 = 2.0;
const ROUNDING: f32 = 0.6;

/// The fastest shuffle, as a share of the top speed.
pub(super) const SHUFFLE: f32 = 0.6;

/// Sums over the members in centimetres from the destination. They are whole numbers, so their order cannot matter.
#[derive(Clone, Copy, Default)]
pub(super) struct Shape {
    members: i64,
    /// Of the squared radii, in square millimetres.
    size: i64,
    sum: [i64; 2],
    /// xx, xz, zz.
    moments: [i64; 3],
}

fn size_of_body(radius: f32) -> i64 {
    (radius * radius * 1e6) as i64
}

fn offset_of(body: &AgentBody, destination: Vec3) -> Vec2 {
    Frame::new(body.up()).to_ground(body.foot() - destination)
}

impl Shape {
    pub fn add(&mut self, body: &AgentBody, destination: Vec3) {
        let [x, z] =
            offset_of(body, destination).to_array().map(|metres| (metres.clamp(-1e3, 1e3) * 100.0) as i64);
        self.members += 1;
        self.size = self.size.saturating_add(size_of_body(body.radius()));
        self.sum = [self.sum[0] + x, self.sum[1] + z];
        self.moments = [self.moments[0] + x * x, self.moments[1] + x * z, self.moments[2] + z * z];
    }

    /// The radius that it needs with one more member.
    pub fn radius_with(&self, radius: f32) -> f32 {
        (self.size.saturating_add(size_of_body(radius)) as f32 * 1e-6 / PACKING).sqrt() + radius
    }

    /// The most square metres of floor that it can be said to fill with one more member.
    pub fn floor_with(&self, radius: f32) -> f32 {
        self.size.saturating_add(size_of_body(radius)) as f32 * 1e-6 * PI / LOOSEST_PACKING
    }

    /// A member's velocity as a share of its top speed: a shift of the whole gathering, and a stretch that keeps its area.
    pub fn shuffle(&self, body: &AgentBody, destination: Vec3) -> Vec3 {
        let count = self.members as f32;
        let centre = Vec2::from(self.sum.map(|sum| sum as f32 * 0.01 / count));
        let [xx, xz, zz] = self.moments.map(|moment| moment as f32 * 1e-4 / count);
        let (xx, xz, zz) = (xx - centre.x * centre.x, xz - centre.x * centre.y, zz - centre.y * centre.y);
        let (from_centre, uneven) = (offset_of(body, destination) - centre, (xx - zz) * 0.5);
        let stretch = Vec2::new(
            uneven * from_centre.x + xz * from_centre.y,
            xz * from_centre.x - uneven * from_centre.y,
        );
        let share =
            (-centre * CENTRING - stretch * (ROUNDING / max(xx + zz, 0.01))) / max(body.speed(), 1e-3);
        limited(Frame::new(body.up()).to_world(Vec3::new(share.x, 0.0, share.y)), SHUFFLE)
    }
}
