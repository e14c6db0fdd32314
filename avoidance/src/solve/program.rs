//! The two-dimensional linear program, one per lane: planes are added one by one, and a lane whose
//! velocity the new plane rules out moves to the best point on that plane's edge.

use super::plane::Planes;
use crate::lanes::{Lanes, Mask, V2};

/// Edges whose angle has a smaller sine are taken as parallel.
pub(super) const PARALLEL: f32 = 1e-5;

pub(super) struct Outcome<L: Lanes> {
    /// In a failed lane, the best velocity for the planes before the one that failed.
    pub velocity: V2<L>,
    pub failed: L::Mask,
    /// An integer: the plane that left no velocity.
    pub failed_at: L,
}

/// The allowed velocity nearest to `wish`.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn nearest<L: Lanes>(planes: &Planes, wish: V2<L>, max_speed: L, lanes: L::Mask) -> Outcome<L> {
    optimise::<L, false>(planes, wish, wish.limited(max_speed), max_speed, lanes)
}

/// The allowed velocity furthest along the unit vector `direction`.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn furthest<L: Lanes>(
    planes: &Planes,
    direction: V2<L>,
    max_speed: L,
    lanes: L::Mask,
) -> Outcome<L> {
    optimise::<L, true>(planes, direction, direction * max_speed, max_speed, lanes)
}

#[cfg_attr(not(unoptimised), inline(always))]
fn optimise<L: Lanes, const IS_DIRECTION: bool>(
    planes: &Planes,
    goal: V2<L>,
    mut velocity: V2<L>,
    max_speed: L,
    lanes: L::Mask,
) -> Outcome<L> {
    let (mut running, mut failed_at) = (lanes, L::zero());
    for index in 0..planes.len() {
        let plane = planes.get::<L>(index);
        let is_outside = running & plane.violation(velocity).gt(L::zero());
        if !is_outside.any() {
            continue;
        }
        // The edge is `normal * offset + along * t`. Find the range of t that everything so far allows.
        let along = plane.normal.right();
        let half_chord_squared = max_speed * max_speed - plane.offset * plane.offset;
        let mut is_empty = half_chord_squared.lt(L::zero());
        let mut high = half_chord_squared.max(L::zero()).sqrt();
        let mut low = -high;
        for earlier in 0..index {
            let earlier = planes.get::<L>(earlier);
            let slope = earlier.normal.dot(along);
            let needed = earlier.offset - plane.offset * earlier.normal.dot(plane.normal);
            let crossing = needed / slope;
            let (rises, falls) = (slope.gt(L::splat(PARALLEL)), slope.lt(L::splat(-PARALLEL)));
            low = L::select(rises, crossing.max(low), low);
            high = L::select(falls, crossing.min(high), high);
            is_empty = is_empty | (!(rises | falls) & needed.gt(L::splat(PARALLEL)));
        }
        is_empty = is_empty | low.gt(high);
        let pull = goal.dot(along);
        let t = if IS_DIRECTION { L::select(pull.gt(L::zero()), high, low) } else { pull.clamp(low, high) };
        velocity = V2::select(is_outside & !is_empty, plane.normal * plane.offset + along * t, velocity);
        failed_at = L::select(is_outside & is_empty, L::splat_bits(index as u32), failed_at);
        running = running & !(is_outside & is_empty);
    }
    Outcome { velocity, failed: lanes & !running, failed_at }
}
