//! Keeping a route true when the mesh has changed, or the agent has been put somewhere else.

use glam::Vec3;
use throng_nav::{Corner, Location, PolygonId};

use super::changes::MeshChanges;
use super::route::{Mode, RouteFlags};
use super::router::Router;
use crate::agents::Traits;
use crate::base::math::max;

/// An agent is still at its destination if the walk there is at most this many times the straight line.
const LONGEST_WAY_ROUND: f32 = 1.5;

/// Corners that can be tested against the changes in a unit of work, and the units that walking a leg takes.
const CORNERS_PER_WORK: u64 = 4;
const LEG_WORK: u64 = 30;

/// A walk this near a change, in metres, may have touched it.
const GRAZING: f32 = 0.1;

impl Router<'_> {
    /// The ground under it is gone. It keeps its destination for when that comes back.
    pub fn wait_for_ground(&mut self) {
        if self.route.is_walking() {
            self.await_route();
        }
    }

    /// It has been moved: if it had arrived, it may have done so no longer.
    pub fn note_shove(&mut self) {
        match self.route.mode {
            Mode::Done if self.remaining() > self.route.stop + self.body.radius() => self.await_route(),
            // It left the queue if it was off the mesh.
            Mode::Pending => self.request_route(),
            Mode::Idle | Mode::Done | Mode::Walking => {}
        }
    }

    /// Looks the destination up on a mesh that has changed.
    pub fn find_goal_again(&mut self) {
        // It is always measured from the same point, or a hole that moves would push it along.
        let point = self.history.anchor.unwrap_or(self.goal.location.position);
        self.goal.location.position = point;
        let aside = |goal: Location| self.body.flatten(goal.position - point).length();
        let goal = self.ground_at_goal().filter(|&goal| aside(goal) <= self.body.radius() * 0.5);
        let anchor = goal.filter(|&goal| aside(goal) > 0.0).map(|_| point);
        self.put_goal(goal);
        self.history.update(|history| history.anchor = anchor);
    }

    fn put_goal(&mut self, goal: Option<Location>) {
        self.route.flags.set(RouteFlags::GOAL_GONE, goal.is_none());
        match goal {
            Some(goal) => self.place_goal(goal),
            // The point is kept while its ground is gone, for when that comes back.
            None => self.goal.location.polygon = PolygonId::NONE,
        }
    }

    /// Catches up with the mesh, after the agent itself has. Returns about how much work that took.
    pub fn revalidate(&mut self, changes: &MeshChanges, was_off_mesh: bool) -> u64 {
        self.check(changes, was_off_mesh, self.query.settings().auto_repath)
    }

    /// The same for a route that has just come from a search on an older mesh. That is no route to settle for.
    pub(super) fn check_new_route(&mut self, changes: &MeshChanges) -> u64 {
        self.check(changes, false, true)
    }

    fn check(&mut self, changes: &MeshChanges, was_off_mesh: bool, auto_repath: bool) -> u64 {
        if self.route.mode == Mode::Idle {
            return 0;
        }
        let was_gone = self.route.is(RouteFlags::GOAL_GONE);
        let (goal, mut work) = (self.goal.location, self.corners.len() as u64 / CORNERS_PER_WORK);
        let may_be_back =
            || changes.changed.touch(goal.position, goal.position, self.query.settings().height);
        if changes.is_stale(self.query.nav, goal.polygon) && (!was_gone || may_be_back()) {
            self.find_goal_again();
            work += LEG_WORK / 4;
        }
        if self.body.has_lost_ground() {
            return work;
        }
        let is_gone = self.route.is(RouteFlags::GOAL_GONE);
        match self.route.mode {
            Mode::Pending if was_off_mesh => self.request_route(),
            Mode::Done if is_gone && !was_gone && !self.route.is(RouteFlags::PARTIAL) => self.await_route(),
            Mode::Done if !self.route.is(RouteFlags::PARTIAL) && self.is_cut_off(changes) => {
                if auto_repath {
                    self.await_route()
                } else {
                    self.stop_short()
                }
            }
            Mode::Walking if !changes.closed.is_empty() => match self.first_break(changes, &mut work) {
                Some(_) if self.body.is(Traits::ON_LINK) => self.await_route(),
                Some((passed, end)) if auto_repath => self.cut_at(passed, end),
                Some(_) if self.route.is(RouteFlags::STRICT) => self.fail(),
                Some((passed, end)) => self.stop_at(passed, end),
                // One of its links may have been given a platform.
                None if !self.corners.with_links().is_empty() => self.note_platforms(),
                None => {}
            },
            _ => {}
        }
        self.retry_partial_route(changes, auto_repath);
        work
    }

    /// Catches up with another bake, on which every edge may lie a little elsewhere. A route that can no longer be
    /// walked is searched again whatever the settings, as the game has changed nothing.
    pub fn refit(&mut self) {
        if self.route.mode == Mode::Idle {
            return;
        }
        if self.route.is(RouteFlags::GOAL_GONE) {
            self.find_goal_again();
        } else {
            let (query, point) = (self.query, self.goal.location.position);
            let near = query.locate_at_height(point, self.body.radius() * 2.0);
            self.put_goal(near.or_else(|| query.locate(self.body, point).ok()));
        }
        let (end, is_complete) = (self.goal.location.position, !self.route.is(RouteFlags::PARTIAL));
        match self.route.mode {
            Mode::Pending => self.request_route(),
            _ if is_complete && self.route.is(RouteFlags::GOAL_GONE) => self.await_route(),
            Mode::Walking if is_complete => self.move_route_end(end),
            Mode::Done if is_complete => self.route.corner = end,
            _ => {}
        }
        if self.route.is_walking() && self.first_break(&MeshChanges::OTHER_MESH, &mut 0).is_some() {
            self.await_route();
        }
        self.retry_partial_route(&MeshChanges::OTHER_MESH, self.query.settings().auto_repath);
    }

    /// Whether a change has put a wall between an agent that has arrived and its destination.
    fn is_cut_off(&self, changes: &MeshChanges) -> bool {
        let (query, here, goal) = (self.query, self.body.location(), self.goal.location);
        let straight = here.position.distance(goal.position);
        if straight <= self.body.radius() || self.body.is(Traits::ON_LINK) {
            return false;
        }
        let longest = max(straight * LONGEST_WAY_ROUND, self.route.stop) + self.body.radius() * 4.0;
        !query.nav.is_reachable(here, goal, query.filter())
            || changes.closed.touch(here.position, goal.position, query.settings().height)
                && !query.is_in_view(self.body, goal.position)
                && self.way_to(goal.position).is_none_or(|way| self.length_of(&way, goal.position) > longest)
    }

    /// The way may have opened, or there may be new ground nearer to the destination than the route's end.
    fn retry_partial_route(&mut self, changes: &MeshChanges, auto_repath: bool) {
        if !(auto_repath && self.route.is(RouteFlags::PARTIAL)) {
            return;
        }
        let (goal, end) = (self.goal.location.position, self.corners.end().unwrap_or(self.route.corner));
        if changes.is_rewired
            || changes.changed.touch(goal, goal, goal.distance(end) + self.query.settings().height)
        {
            self.request_route();
        }
    }

    /// How many corners can still be reached, and where the route ends after them, if it is cut.
    fn first_break(&self, changes: &MeshChanges, work: &mut u64) -> Option<(usize, Vec3)> {
        let (query, nav) = (self.query, self.query.nav);
        let points = self.corners.iter().map(|corner| corner.position).chain([self.body.foot()]);
        if changes.closed.are_clear_of(points, self.body.up(), max(query.settings().height, GRAZING)) {
            return None;
        }
        let mut from = Corner { position: self.body.foot(), link: None };
        let mut location = Some(self.body.location());
        for (passed, corner) in self.corners.ahead().enumerate() {
            let is_being_crossed = passed == 0 && self.body.is(Traits::ON_LINK);
            let start = location.take();
            if let Some(link) = from.link {
                let ends = [from.position, corner.position];
                let is_touched =
                    ends.into_iter().any(|end| changes.closed.touch(end, end, query.settings().height));
                *work += u64::from(is_touched) * LEG_WORK;
                if is_touched && !query.link_joins(link, from.position, corner.position) {
                    return Some((passed - 1, from.position));
                }
            } else if !is_being_crossed
                && changes.closed.lie_across(from.position, corner.position, self.body.up(), GRAZING)
            {
                *work += LEG_WORK;
                let start = start.or_else(|| nav.locate(from.position, query.filter()).ok());
                let Some(start) = start else { return Some((passed.saturating_sub(1), from.position)) };
                location = query.sight(start, corner.position).map(|sight| sight.end);
                if location.is_none() {
                    let hit = nav.raycast(start.position, corner.position, query.filter()).ok();
                    return Some((passed, hit.map_or(start.position, |hit| hit.position)));
                }
            }
            from = corner;
        }
        None
    }

    /// It walks on past so many corners to `end`, while another route is searched for.
    pub(super) fn cut_at(&mut self, passed: usize, end: Vec3) {
        self.stop_at(passed, end);
        self.route.is_cut = true;
        self.request_route();
    }

    fn stop_at(&mut self, passed: usize, end: Vec3) {
        let cut = self.corners.len() - passed;
        self.corners.edit(|corners| _ = corners.splice(..cut, [Corner { position: end, link: None }]));
        self.route.flags.insert(RouteFlags::PARTIAL);
        self.measure_route();
        self.route.best_remaining = self.remaining();
    }
}
