//! Where a passage for one ends: at ground on which those who come the other way can wait.

use std::f32::consts::PI;

use glam::Vec2;
use throng_nav::internal::{Passage, Trace, walls_from_above};
use throng_nav::{Corner, Location};

use super::approach::Approach;
use super::scene::{Scene, Walker};

/// In body widths, this far from all walls there is room for two abreast.
const CLEAR: f32 = 0.55;

/// A mouth has such ground at one of these distances from its gate, in body widths.
const IN_FRONT: [f32; 3] = [1.25, 2.15, 3.05];

/// From there the ground goes on for this many body widths. Anything less is a pocket of the passage, like a landing between
/// two flights, and a batch from each side would fill it.
const POCKET: f32 = 6.0;

/// A slide that gets this share of the way has only grazed a wall.
const UNHINDERED: f32 = 0.9;

/// The directions that are tried, in half turns from straight out. Beside the corner of a room, the ground opens to one side only.
const FAN: [f32; 9] = [0.0, 0.125, -0.125, 0.25, -0.25, 0.375, -0.375, 0.5, -0.5];

/// Whether there is room to wait beside a gate: before it with a `side` of -1, and after it with 1.
pub(super) fn has_mouth(scene: &Scene<'_>, walker: &Walker<'_>, approach: &Approach, side: f32) -> bool {
    let (nav, filter, body) = (scene.nav, walker.filter(), walker.oncoming);
    let open_ground = |from: Location, angle: f32, bodies: f32| {
        let (aside, out) = libm::sincosf(angle * PI);
        // A slide gets round a jamb, and follows a slope.
        nav.slide(from, approach.to_world(Vec2::new(aside, out * side)) * (body * bodies), filter).filter(
            |&ground| {
                ground.position.distance(from.position) > body * bodies * UNHINDERED
                    && walls_from_above(nav, ground, body * CLEAR, filter, |_, _| {}) >= body * CLEAR
                    && !is_past_other_end(scene, walker, approach, ground)
            },
        )
    };
    let Ok(middle) = nav.locate(approach.middle(), filter) else { return false };
    let places = FAN[..5].iter().flat_map(|&angle| IN_FRONT.map(|bodies| (angle, bodies)));
    places
        .filter_map(|(angle, bodies)| open_ground(middle, angle, bodies))
        .any(|ground| FAN.into_iter().any(|angle| open_ground(ground, angle, POCKET).is_some()))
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
