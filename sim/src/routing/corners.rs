//! Following a route from corner to corner, and finding the way back to it after a push.

use glam::Vec3;
use throng_nav::{PathStatus, Planner};

use super::route::RouteFlags;
use super::router::Router;
use super::search::with_search;
use crate::agents::Traits;
use crate::base::math::max;
use crate::model::EventKind;

/// A way back to the route that takes more search work than this goes through the queue.
const REPAIR_WORK: u32 = 200;

impl Router<'_> {
    #[inline(always)]
    pub(super) fn keep_up_with_corners(&mut self, dt: f32) {
        self.route.look_again -= self.body.speed() * dt;
        let is_due = self.route.is(RouteFlags::CHECK_SIGHT)
            || (self.is_round_corner() && self.route.look_again <= 0.0)
            || self.is_at_corner();
        if is_due {
            self.look_ahead();
        }
    }

    /// A route bends round its corners, so the next one cannot be in view before the agent has crossed the line of
    /// the next leg.
    #[inline(always)]
    fn is_round_corner(&self) -> bool {
        self.route.corner_normal.dot(self.body.foot() - self.route.corner) <= 1e-3
    }

    #[inline(always)]
    fn is_at_corner(&self) -> bool {
        let tolerance = self.body.tolerance();
        self.body.flatten(self.route.corner - self.body.foot()).length_squared() <= tolerance * tolerance
    }

    #[inline(never)]
    fn look_ahead(&mut self) {
        let was_disturbed = self.route.is(RouteFlags::CHECK_SIGHT);
        self.route.flags.remove(RouteFlags::CHECK_SIGHT);
        let mut is_in_view = !was_disturbed || self.query.is_in_view(self.body, self.route.corner);
        while let &[.., after, corner] = self.corners.as_slice()
            && corner.link.is_none()
        {
            let is_there = is_in_view && self.is_at_corner();
            if !is_there && is_in_view && !self.is_round_corner() {
                break;
            }
            if !is_there && !self.is_shortcut(after.position) {
                self.route.look_again = self.body.foot().distance(corner.position) * 0.25;
                break;
            }
            self.pass_corner();
            self.emit(EventKind::CornerReached);
            is_in_view = true;
        }
        if !is_in_view {
            self.repair();
        }
    }

    /// Its lane has taken it past its corner without its coming round that.
    pub fn leave_corner_behind(&mut self) {
        if let &[.., after, corner] = self.corners.as_slice()
            && corner.link.is_none()
            && self.is_shortcut(after.position)
        {
            self.pass_corner();
            self.emit(EventKind::CornerReached);
        }
    }

    /// Whether `after` is in straight view, and going there costs no more than going by the corner.
    fn is_shortcut(&self, after: Vec3) -> bool {
        let (query, here) = (self.query, self.body.location());
        let Some(direct) = query.sight(here, after) else { return !self.body.is(Traits::USES_MESH) };
        if direct.cost <= here.position.distance(after) * 1.001 {
            return true;
        }
        let by_corner = query
            .sight(here, self.route.corner)
            .and_then(|first| Some(first.cost + query.sight(first.end, after)?.cost));
        by_corner.is_none_or(|cost| direct.cost <= cost * 1.001 + 0.01)
    }

    /// A wall has come between the agent and its corner: adds the corners that lead round it. That is a part of
    /// steering, so our own search does it whatever the planner.
    fn repair(&mut self) {
        let (nav, filter) = (self.query.nav, self.query.filter());
        let is_repaired = nav.locate(self.route.corner, filter).is_ok_and(|corner| {
            with_search(Planner::Throng, |search| {
                search.begin(nav, self.body.location(), corner, filter, &[]);
                let is_found = search.advance(nav, REPAIR_WORK).status == Some(PathStatus::Complete);
                if let Some((_, detour)) = search.corners().split_last().filter(|_| is_found) {
                    self.corners.extend(detour.iter().rev().copied());
                }
                is_found
            })
        });
        if !is_repaired {
            return self.await_route();
        }
        let before = self.remaining();
        self.measure_route();
        // The old corner may not be worth a long way round.
        let is_long = self.remaining() - before > max(self.body.radius() * 4.0, before * 0.05);
        if is_long && !self.route.is(RouteFlags::LAST_LEG) {
            self.request_route();
        }
    }

    /// Whether the route's end is truly as near as the corners say: not behind a thin wall that the agent was pushed
    /// round.
    #[cold]
    pub(super) fn is_end_in_reach(&mut self) -> bool {
        let is_open = self.is_at_corner() || self.query.is_in_view(self.body, self.route.corner);
        self.route.flags.set(RouteFlags::CHECK_SIGHT, !is_open);
        is_open
    }
}
