//! A gathering keeps to the room that its destination is in. Nobody joins it in a doorway, or all behind would stay outside.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::Vec3;

use crate::agents::{AgentBody, NavQuery};
use crate::base::frame::Frame;
use crate::base::math::max;

/// The directions in which the width of the ground is measured.
const AXES: [Vec3; 4] = [
    Vec3::X,
    Vec3::Z,
    Vec3::new(FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2),
    Vec3::new(FRAC_1_SQRT_2, 0.0, -FRAC_1_SQRT_2),
];

/// A room is at least this many times as wide as its doorway.
const WIDER: f32 = 2.0;

/// The flow from a doorway would have a member's top speed this many of its radii from there.
const FLOW: f32 = 3.0;

/// Whether `point` is between walls that are under `widest` metres apart, and the ground is much wider at `destination`.
pub(super) fn is_doorway(
    body: &AgentBody,
    query: NavQuery<'_>,
    [point, destination]: [Vec3; 2],
    widest: f32,
) -> bool {
    let width = |point: Vec3, axis: Vec3, most: f32| {
        body.radius() * 2.0
            + query.room_along(body, point, axis, most)
            + query.room_along(body, point, -axis, most)
    };
    let frame = Frame::new(body.up());
    AXES.into_iter().map(|axis| frame.to_world(axis)).any(|axis| {
        let here = width(point, axis, widest);
        here < widest && width(destination, axis, here * WIDER) > here * WIDER
    })
}

/// A member's velocity as a share of its top speed: that of water which runs in at the nearest of `doorways`.
pub(super) fn flow_from(doorways: &[Vec3], body: &AgentBody) -> Option<Vec3> {
    let offsets = doorways.iter().map(|&doorway| body.flatten(body.foot() - doorway));
    let offset = offsets
        .min_by_key(|offset| (offset.length_squared().to_bits(), offset.to_array().map(f32::to_bits)))?;
    Some(offset * (FLOW * body.radius() / max(offset.length_squared(), 1e-9)))
}
