//! Destinations that are other agents.

use glam::Vec3;
use throng_nav::{Location, NavMesh, PolygonId};

use super::goal::{Pursuit, Request};
use super::melee::{self, BESIDE};
use super::route::{Mode, RouteFlags};
use super::router::Router;
use super::store::Routing;
use crate::agents::{AgentBody, Agents, Outbox, Traits};
use crate::base::clock::Step;
use crate::base::math::max;
use crate::base::profiler::zone;
use crate::model::{AgentId, EventKind};

/// An attacker stays where it is while its post is within the first of these radii. One that has to wait takes the second.
const AT_POST: [f32; 2] = [0.2, 1.0];

const TICKS_BETWEEN_SORTS: u64 = 32;
const ROWS_AHEAD: usize = 8;

/// The agent that is followed.
pub(crate) struct Target {
    body: AgentBody,
    velocity: Vec3,
}

impl Target {
    #[inline]
    pub fn of(agents: &Agents, row: usize) -> Self {
        Self { body: agents.bodies[row], velocity: agents.velocities[row] }
    }
}

/// Moves every pursuer's destination to where its target is now. Of `agents`, it changes only who sleeps and who is
/// braced.
pub(crate) fn pursue(
    routing: &mut Routing,
    agents: &mut Agents,
    nav: &NavMesh,
    outbox: &mut Outbox,
    step: Step,
) {
    zone!("pursuit");
    let Routing { table, pursuers, besieged, .. } = routing;
    if step.tick.is_multiple_of(TICKS_BETWEEN_SORTS) {
        pursuers.sort_unstable_by_key(|&pursuer| agents.find(pursuer));
    }
    let attacks = melee::attacks(pursuers, table, agents);
    let (mut posts, mut indices) = (melee::posts(&attacks, table, agents, nav).into_iter().peekable(), 0..);
    pursuers.retain(|&pursuer| {
        let index = indices.next();
        let post = posts.next_if(|post| Some(post.0) == index).map(|post| post.1);
        let Some(row) = agents.find(pursuer) else { return false };
        // Pursuers are near row order, and the end of each one's route is somewhere else in memory.
        if let Some(corners) = table.corner_lists.get(row + ROWS_AHEAD) {
            corners.prefetch(2);
        }
        let mut router = table.router(row, agents, nav, outbox);
        let Some(target) = agents.find(router.pursuit.target) else {
            router.end_pursuit();
            return false;
        };
        let has_moved = router.track(&Target::of(agents, target), post);
        if post.is_none()
            && router.is_kept_out_of_range()
            && step.is_turn_of(pursuer.index(), step.turn_period() * 8)
        {
            router.await_route();
        }
        if has_moved {
            agents.table.sleeps[row].wake();
        }
        true
    });
    melee::brace_targets(besieged, &attacks, table, agents);
}

impl Router<'_> {
    /// Makes the agent `id` its destination. With a `range` of 0 it only follows.
    pub fn begin_pursuit(&mut self, id: AgentId, target: &Target, range: f32, needs_sight: bool) {
        self.aim_at(Request::NONE, Location { position: target.body.foot(), polygon: PolygonId::NONE });
        *self.pursuit = Pursuit { target: id, range, needs_sight, seen: None };
        self.await_route();
        self.track(target, None);
    }

    fn end_pursuit(&mut self) {
        if self.pursuit.target != AgentId::NOBODY {
            self.set_in_range(false);
            self.emit(EventKind::TargetLost(self.pursuit.target));
            *self.request = Request::of(self.goal.location.position);
            self.pursuit.clear();
        }
        self.route.flags.remove(RouteFlags::PURSUER);
    }

    /// Such a pursuer tries again about once a second, as whoever was in its way may be gone.
    fn is_kept_out_of_range(&self) -> bool {
        self.route.mode == Mode::Done
            && self.pursuit.range > 0.0
            && !self.route.is(RouteFlags::IN_RANGE | RouteFlags::PARTIAL)
            && !self.body.is_stopped()
            && self.remaining() > self.route.stop + self.body.tolerance()
    }

    /// Makes `post` its destination, and returns whether that has set it off. `None` if no straight walk leads there.
    fn take_post(&mut self, post: Vec3, is_in_range: bool) -> Option<bool> {
        let goal = self.level_with_foot(self.query.reach(self.body, self.body.location(), post)?);
        let slack = match (is_in_range, self.route.is(RouteFlags::IN_RANGE)) {
            (true, false) => self.body.tolerance(),
            _ => self.body.radius() * AT_POST[usize::from(!is_in_range)],
        };
        let stays = self.route.mode == Mode::Done && self.body.foot().distance(goal.position) <= slack;
        (self.pursuit.seen, self.route.stop) = (Some(post), 0.0);
        if !stays {
            let braking = self.route.flags & RouteFlags::BRAKING;
            self.place_goal(goal);
            self.go_straight();
            self.route.flags.insert(braking);
        }
        Some(!stays)
    }

    /// Moves the destination to where the target is now, or to a `post` beside it, and returns whether that has changed it.
    #[inline]
    fn track(&mut self, Target { body: target, velocity }: &Target, post: Option<Vec3>) -> bool {
        let (body, settings, radius) = (self.body, self.query.settings(), self.body.radius());
        let (offset, beside) = (target.foot() - body.foot(), (radius + target.radius()) * BESIDE);
        let range = if self.pursuit.range > 0.0 {
            // Braking for a target that moves away would leave it trailing, out of range.
            let fleeing = max(velocity.dot(offset.normalize_or_zero()), 0.0);
            let lag = if body.acceleration() > 0.0 { fleeing * fleeing / body.acceleration() } else { 0.0 };
            self.route.stop = max(max(self.pursuit.range - radius, beside) - lag, 0.0);
            max(self.pursuit.range, beside + 2.0 * body.tolerance())
        } else {
            self.route.stop = max(settings.stopping_distance, beside);
            self.route.stop + radius
        };
        let mut is_in_range = offset.length_squared() <= range * range;
        if self.pursuit.needs_sight {
            // The target may stand nearer to a wall than this agent's mesh reaches.
            let ground =
                || self.query.locate(body, target.foot()).map_or(target.foot(), |ground| ground.position);
            is_in_range = is_in_range && self.query.is_in_view(body, ground());
            if !is_in_range && offset.length_squared() <= range * range {
                self.route.stop = beside;
            }
        }
        self.set_in_range(is_in_range);
        if let Some(has_moved) =
            post.and_then(|post| self.take_post(post, post.distance(target.foot()) <= range))
        {
            return has_moved;
        }
        if self.pursuit.seen.replace(target.foot()) == Some(target.foot()) {
            return false;
        }
        let shares_ground = target.profile() == body.profile()
            && target.polygon() != PolygonId::NONE
            && !target.is(Traits::ON_LINK);
        let goal = if shares_ground {
            Some(target.location())
        } else {
            let shifted = self.query.shift(body, self.goal.location, target.foot());
            shifted.or_else(|| self.query.locate(body, target.foot()).ok())
        };
        // While the target is off the pursuer's mesh, the last place where it was on it stands.
        goal.map(|goal| self.move_goal(goal)).is_some()
    }
}
