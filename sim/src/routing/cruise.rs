//! The usual case of [`Router::walk`](super::router::Router::walk), for four agents at a time: making progress at top
//! speed on level ground, far from the corner and from the route's end.

use glam::Vec3;
use wide::f32x4;

use super::pace::FAR_FROM_BRAKING;
use super::progress::{PROGRESS_RADII, PROGRESS_SECONDS, SETBACK_RADII};
use super::route::{Route, RouteFlags};
use crate::agents::AgentBody;
use crate::base::simd::{gather, gather_four, mask};

const HARMLESS: RouteFlags =
    RouteFlags::LAST_LEG.union(RouteFlags::PARTIAL).union(RouteFlags::STRICT).union(RouteFlags::PURSUER);

/// Whether the route asks nothing of an agent that goes straight on for so many `seconds`.
#[inline(always)]
pub(crate) fn can_coast(route: &Route, body: &AgentBody, seconds: f32) -> bool {
    let left = body.flatten(route.corner - body.foot()).length() - route.stop - body.speed() * seconds;
    let braking = (left + route.after_corner) * body.acceleration() * FAR_FROM_BRAKING;
    route.is_walking()
        && HARMLESS.contains(route.flags)
        && left > body.radius()
        && (body.speed() * body.speed() < braking || body.acceleration() == 0.0)
}

/// Lets a step pass in which the agent is not steered. Its progress is measured when it next is.
#[inline(always)]
pub(crate) fn coast(route: &mut Route, body: &AgentBody, dt: f32) {
    (route.look_again, route.stalled) = (route.look_again - body.speed() * dt, route.stalled + dt);
}

/// Takes the step for those of `may_cruise` whose case it is, unless they would then have stalled for over
/// `longest_stall` seconds, which is at most 1. Returns their mask, and the x and z of their directions.
#[inline(always)]
pub(crate) fn cruise(
    routes: &mut [Route],
    (bodies, velocities): (&[AgentBody], &[Vec3]),
    [has_lane, lane_x, lane_z]: [f32x4; 3],
    may_cruise: f32x4,
    longest_stall: f32,
    dt: f32x4,
) -> [f32x4; 3] {
    let is_walking = mask(|lane| routes[lane].is_walking() & HARMLESS.contains(routes[lane].flags));
    let is_last_leg = mask(|lane| routes[lane].is(RouteFlags::LAST_LEG));
    let [foot_x, foot_y, foot_z, radius] =
        gather_four(|lane| bodies[lane].foot().extend(bodies[lane].radius()).into());
    let [corner_x, corner_y, corner_z, after_corner] =
        gather_four(|lane| routes[lane].corner.extend(routes[lane].after_corner).into());
    let [normal_x, normal_y, normal_z, stop] =
        gather_four(|lane| routes[lane].corner_normal.extend(routes[lane].stop).into());
    let [look_again, best, stalled, _] =
        gather_four(|lane| [routes[lane].look_again, routes[lane].best_remaining, routes[lane].stalled, 0.0]);
    let (speed, acceleration) =
        (gather(|lane| bodies[lane].speed()), gather(|lane| bodies[lane].acceleration()));

    let (x, y, z) = (corner_x - foot_x, corner_y - foot_y, corner_z - foot_z);
    let distance = (x * x + z * z).sqrt();
    let (remaining, zero) = (distance + after_corner, f32x4::ZERO);
    let (way_x, way_z) = (x / distance, z / distance);
    let sideways = gather(|lane| velocities[lane].x) * (lane_x - way_x)
        + gather(|lane| velocities[lane].z) * (lane_z - way_z);
    let mark = has_lane.select(best + sideways * dt, best);
    let cruises = may_cruise
        & is_walking
        & distance.simd_gt(radius + stop + speed * dt * 1.01 + 0.5)
        & ((speed * speed).simd_lt((remaining - stop) * acceleration * FAR_FROM_BRAKING)
            | acceleration.simd_eq(zero))
        & (is_last_leg | (normal_x * x + normal_y * y + normal_z * z).simd_lt(f32x4::splat(-1e-3)))
        & (stalled + dt).simd_le(f32x4::splat(longest_stall))
        & remaining.simd_le(mark + radius * SETBACK_RADII);

    let has_progressed =
        remaining.simd_lt(mark - (radius * PROGRESS_RADII).fast_min(speed * PROGRESS_SECONDS));
    let look_again = (cruises & !is_last_leg).select(look_again - speed * dt, look_again).to_array();
    let best = cruises.select(has_progressed.select(remaining, mark), best).to_array();
    let stalled = cruises.select(has_progressed.select(zero, stalled + dt), stalled).to_array();
    for (lane, route) in routes[..4].iter_mut().enumerate() {
        (route.look_again, route.best_remaining, route.stalled) =
            (look_again[lane], best[lane], stalled[lane]);
    }
    [cruises, way_x, way_z]
}
