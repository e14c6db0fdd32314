//! Following a route from corner to corner, and finding the way back to it after a push.

use glam::Vec3;
use throng_nav::{Corner, PathStatus, Planner};

use super::route::RouteFlags;
use super::router::Router;
use super::search::with_search;
use crate::agents::Traits;
use crate::base::math::{length_through, max, nearest_on_segment};
use crate::model::EventKind;

/// A way back to the route that takes more search work than this goes through the queue.
const REPAIR_WORK: u32 = 200;

impl Router<'_> {
    #[inline(always)]
    pub(super) fn keep_up_with_corners(&mut self, velocity: Vec3, dt: f32) {
        self.route.look_again -= self.body.speed() * dt;
        let to_corner = self.body.flatten(self.route.corner - self.body.foot());
        let leaves_corner = velocity.dot(to_corner) < 0.0;
        let has_overshot = leaves_corner && to_corner.length_squared() <= velocity.length_squared() * dt * dt;
        let is_due = self.route.is(RouteFlags::CHECK_SIGHT)
            || (self.is_round_corner() && self.route.look_again <= 0.0)
            || self.is_at_corner()
            || has_overshot;
        if is_due {
            let before = self.remaining();
            self.look_ahead(leaves_corner, has_overshot);
            self.discount_shortcut(before);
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
    fn look_ahead(&mut self, mut leaves_corner: bool, mut has_overshot: bool) {
        let was_disturbed = self.route.is(RouteFlags::CHECK_SIGHT);
        self.route.flags.remove(RouteFlags::CHECK_SIGHT);
        let mut is_in_view = !was_disturbed || self.query.is_in_view(self.body, self.route.corner);
        while let Some([corner, after]) = self.corners.next_two()
            && corner.link.is_none()
        {
            let is_there = is_in_view && self.is_at_corner();
            if !is_there && is_in_view && !has_overshot && !self.is_round_corner() {
                break;
            }
            if !is_there && !self.is_shortcut(after.position) {
                if !(is_in_view && leaves_corner && self.go_on_without_corner(after.position)) {
                    self.route.look_again = self.body.foot().distance(corner.position) * 0.25;
                }
                break;
            }
            self.pass_corner();
            self.emit(EventKind::CornerReached);
            (is_in_view, leaves_corner, has_overshot) = (true, false, false);
        }
        if !is_in_view {
            self.repair();
        }
    }

    /// Its lane has taken it past its corner without its coming round that.
    pub fn leave_corner_behind(&mut self) {
        if let Some([corner, after]) = self.corners.next_two()
            && corner.link.is_none()
            && self.is_shortcut(after.position)
        {
            let before = self.remaining();
            self.pass_corner();
            self.discount_shortcut(before);
            self.emit(EventKind::CornerReached);
        }
    }

    /// Has the route repaired if the line to its corner leads through a wall. The mesh ends a radius short of its walls, so
    /// a line that cuts it by less is left as it is.
    pub fn look_for_corner(&mut self) {
        let (body, corner) = (self.body, self.route.corner);
        let is_on_line = |turn: &Corner| {
            let [line, offset] = [corner, turn.position].map(|point: Vec3| body.flatten(point - body.foot()));
            nearest_on_segment(Vec3::ZERO, line, offset).1 <= body.radius()
        };
        if !self.query.is_in_view(body, corner)
            && !self.way_to(corner).is_some_and(|way| way.iter().all(is_on_line))
        {
            self.route.check_sight();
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

    /// The corners of a short way to `point`, without that. It is a part of steering, so our own search finds it
    /// whatever the planner.
    pub(super) fn way_to(&self, point: Vec3) -> Option<Vec<Corner>> {
        let (nav, filter) = (self.query.nav, self.query.filter());
        let end = nav.locate(point, filter).ok()?;
        with_search(Planner::Throng, |search| {
            search.begin(nav, self.body.location(), end, filter, &[]);
            let is_found = search.advance(nav, REPAIR_WORK).status == Some(PathStatus::Complete);
            Some(search.corners().split_last().filter(|_| is_found)?.1.to_vec())
        })
    }

    /// Metres from the agent by way of `corners` to `end`.
    pub(super) fn length_of(&self, corners: &[Corner], end: Vec3) -> f32 {
        let points = corners.iter().map(|corner| corner.position).chain([end]);
        length_through(self.body.foot(), points)
    }

    /// It has run past its corner to where `after` is out of view. If the way from here does not lead back by that
    /// corner, it takes that way.
    fn go_on_without_corner(&mut self, after: Vec3) -> bool {
        let (corner, tolerance) = (self.route.corner, self.body.tolerance());
        let is_onward = |way: &Vec<Corner>| {
            way.iter().all(|turn| turn.link.is_none() && turn.position.distance(corner) > tolerance)
                && self.length_of(way, after)
                    <= self.length_of(&[], corner) + corner.distance(after) + tolerance
        };
        let Some(way) = self.way_to(after).filter(is_onward) else { return false };
        self.corners.pop();
        self.corners.edit(|corners| corners.extend(way.into_iter().rev()));
        self.measure_route();
        self.emit(EventKind::CornerReached);
        true
    }

    /// A wall has come between the agent and its corner: adds the corners that lead round it.
    fn repair(&mut self) {
        let Some(detour) = self.way_to(self.route.corner) else { return self.walk_on_to_wall() };
        if !detour.is_empty() {
            self.corners.edit(|corners| corners.extend(detour.into_iter().rev()));
        }
        self.note_platforms();
        let before = self.remaining();
        self.measure_route();
        // The old corner may not be worth a long way round.
        let is_long = self.remaining() - before > max(self.body.radius() * 4.0, before * 0.05);
        if is_long && !self.route.is(RouteFlags::LAST_LEG) {
            self.request_route();
        }
    }

    /// The wall may be far ahead on a long leg, and the search far down the queue, so it is taken as a break in the route.
    #[cold]
    fn walk_on_to_wall(&mut self) {
        let (foot, query) = (self.body.foot(), self.query);
        let hit = query.nav.raycast(foot, self.route.corner, query.filter()).ok();
        match hit.filter(|hit| hit.blocked && hit.position.distance(foot) > self.body.radius()) {
            Some(hit) => self.cut_at(0, hit.position),
            None => self.await_route(),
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
