//! The usual case of [`Router::walk`](super::router::Router::walk), for four agents at a time: bound for a corner at top
//! speed on level ground, far from that and from the route's end, with no change of status.

use wide::{f32x4, i32x4};

use super::pace::FAR_FROM_BRAKING;
use super::progress::{BLOCKED_AFTER, PROGRESS_RADII, PROGRESS_SECONDS, SETBACK_RADII};
use super::route::{Route, RouteFlags};
use super::walk::LINK_QUEUE;
use crate::agents::{AgentBody, FourBodies};
use crate::base::simd::{gather_four, gather_words, has_none, mask};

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

/// What four routes say of their next corners.
pub(crate) struct FourRoutes {
    pub to_corner: [f32x4; 3],
    /// A mask.
    pub is_walking: f32x4,
    after_corner: f32x4,
    flags: i32x4,
}

/// What a step has come to for four agents.
pub(crate) struct Cruise {
    /// A mask of those who have taken it.
    pub cruises: f32x4,
    /// The x and z of their directions.
    pub ways: [f32x4; 2],
    /// Their seconds without progress.
    pub stalled: f32x4,
    /// A mask of those of them who are in the queue for a link, but not at it.
    pub near_link: f32x4,
}

impl FourRoutes {
    #[inline(always)]
    pub fn new(routes: &[Route], bodies: &FourBodies) -> Self {
        let [x, y, z, after_corner] =
            gather_four(|lane| routes[lane].corner.extend(routes[lane].after_corner).into());
        Self {
            to_corner: [x - bodies.foot[0], y - bodies.foot[1], z - bodies.foot[2]],
            is_walking: mask(|lane| routes[lane].is_walking()),
            after_corner,
            flags: gather_words(|lane| routes[lane].flags.bits()),
        }
    }

    /// A mask.
    #[inline(always)]
    pub fn have_link_ahead(&self) -> f32x4 {
        !has_none(self.flags, RouteFlags::LINK_AHEAD.bits())
    }

    /// Takes the step for those of `may_cruise` whose case it is. None of them waits for a platform.
    #[inline(always)]
    pub fn cruise(
        &self,
        routes: &mut [Route],
        bodies: &FourBodies,
        [has_lane, lane_x, lane_z]: [f32x4; 3],
        may_cruise: f32x4,
        dt: f32x4,
    ) -> Cruise {
        let &FourBodies {
            velocity: [velocity_x, velocity_y, velocity_z], radius, speed, acceleration, ..
        } = bodies;
        let [normal_x, normal_y, normal_z, stop] =
            gather_four(|lane| routes[lane].corner_normal.extend(routes[lane].stop).into());
        let [look_again, best, stalled, _] = gather_four(|lane| {
            [routes[lane].look_again, routes[lane].best_remaining, routes[lane].stalled, 0.0]
        });
        let is = |flags: RouteFlags| !has_none(self.flags, flags.bits());

        let ([x, y, z], zero) = (self.to_corner, f32x4::ZERO);
        let distance = (x * x + z * z).sqrt();
        let (remaining, ways) = (distance + self.after_corner, [x / distance, z / distance]);
        let next_look = is(RouteFlags::LAST_LEG).select(look_again, look_again - speed * dt);
        let needs_no_look = is(RouteFlags::LAST_LEG)
            | (normal_x * x + normal_y * y + normal_z * z).simd_lt(f32x4::splat(-1e-3))
            | next_look.simd_gt(zero);

        let sideways = velocity_x * (lane_x - ways[0]) + velocity_z * (lane_z - ways[1]);
        let mark = has_lane.select(best + sideways * dt, best);
        let has_progressed =
            remaining.simd_lt(mark - (radius * PROGRESS_RADII).fast_min(speed * PROGRESS_SECONDS));
        let is_set_back = remaining.simd_gt(mark + radius * SETBACK_RADII);
        let longer = stalled + dt;
        let squared = velocity_x * velocity_x + velocity_y * velocity_y + velocity_z * velocity_z;
        let is_same_second: f32x4 = bytemuck::cast(longer.fast_trunc_int().simd_eq(stalled.fast_trunc_int()));
        let only_waits = is_same_second
            & (longer.simd_le(f32x4::ONE)
                | squared.simd_le(acceleration * radius)
                | acceleration.simd_eq(zero))
            & (is(RouteFlags::BLOCKED) | longer.simd_lt(f32x4::splat(BLOCKED_AFTER)));

        let cruises = may_cruise
            & self.is_walking
            & !is(HARMLESS.union(RouteFlags::BLOCKED).union(RouteFlags::LINK_AHEAD).complement())
            & !(self.have_link_ahead() & distance.simd_le(radius * 2.0))
            & distance.simd_gt(radius + stop + speed * dt * 1.01 + 0.5)
            & ((speed * speed).simd_lt((remaining - stop) * acceleration * FAR_FROM_BRAKING)
                | acceleration.simd_eq(zero))
            & needs_no_look
            & has_progressed.select(!is(RouteFlags::BLOCKED), only_waits);
        let look_again = cruises.select(next_look, look_again).to_array();
        let best = cruises.select((has_progressed | is_set_back).select(remaining, mark), best).to_array();
        let stalled = cruises.select(longer & !has_progressed, stalled);
        for (lane, route) in routes[..4].iter_mut().enumerate() {
            (route.look_again, route.best_remaining, route.stalled) =
                (look_again[lane], best[lane], stalled.as_array()[lane]);
        }
        let near_link = cruises & self.have_link_ahead() & distance.simd_le(radius * LINK_QUEUE);
        Cruise { cruises, ways, stalled, near_link }
    }
}
