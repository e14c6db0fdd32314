//! Where a passage for one ends: at ground on which those who come the other way can wait.

use std::f32::consts::PI;

use glam::Vec2;
use throng_nav::internal::{Passage, Trace, is_walkable, walls_from_above};
use throng_nav::{Corner, Location};

use super::approach::Approach;
use super::scene::{Scene, Walker};

/// A mouth has ground this many body widths clear all round, a little more than that in front of it.
const CLEAR: f32 = 0.9;

/// From there the ground goes on for this many body widths, with room for two abreast. Anything less is a pocket of the
/// passage, like a landing between two flights, and a batch from each side would fill it.
pub(super) const POCKET: f32 = 6.0;

/// The directions in which that is tried, in half turns from straight out.
const FAN: [f32; 9] = [0.0, 0.125, -0.125, 0.25, -0.25, 0.375, -0.375, 0.5, -0.5];

/// Whether there is room to wait beside a gate: before it with a `side` of -1, and after it with 1.
pub(super) fn has_mouth(scene: &Scene<'_>, walker: &Walker<'_>, approach: &Approach, side: f32) -> bool {
    let (nav, filter, body) = (scene.nav, walker.filter(), walker.diameter());
    let has_room = |ground: Location, room: f32| {
        walls_from_above(nav, ground, room, filter, |_, _| {}) >= room
            && !is_past_other_end(scene, walker, approach, ground)
    };
    let goes_on = |ground: Location| {
        FAN.into_iter().any(|angle| {
            let (aside, out) = libm::sincosf(angle * PI);
            let far = ground.position + approach.to_world(Vec2::new(aside, out * side)) * (body * POCKET);
            nav.sight(ground, far, filter).is_some_and(|sight| has_room(sight.end, body * 0.5))
        })
    };
    // Beside the corner of a room, the ground opens to one side only.
    let ways =
        [0.0, -1.0, 1.0].map(|aside| approach.to_world(Vec2::new(aside, side).normalize()) * (body * CLEAR));
    ways.into_iter().flat_map(|way| [1.4, 2.4, 3.4].map(|rooms| way * rooms)).any(|offset| {
        nav.locate(approach.middle() + offset, filter).is_ok_and(|ground| {
            is_walkable(nav, ground, approach.middle(), filter)
                && has_room(ground, body * CLEAR)
                && goes_on(ground)
        })
    })
}

/// Whether another gate for one lies between `ground` and this. A short passage has one at each end, or only one at either.
fn is_past_other_end(scene: &Scene<'_>, walker: &Walker<'_>, approach: &Approach, ground: Location) -> bool {
    let (mut trace, corner) = (Trace::default(), Corner { position: approach.middle(), link: None });
    let (filter, reach) =
        (walker.filter(), ground.position.distance(corner.position) - walker.body.radius() * 0.1);
    scene.gates.trace(
        scene.nav,
        filter,
        (ground, [corner].into_iter()),
        (reach, usize::MAX),
        |_| None,
        &mut trace,
    );
    trace.crossings.iter().any(|crossing| {
        let Passage::Gate(number) = crossing.passage else { return false };
        let gate = scene.gates.get(number);
        gate.is_some_and(|gate| gate.area_mask == filter.area_mask() && walker.is_single_file(gate.width))
    })
}
