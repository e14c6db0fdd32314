//! Putting an agent, or its destination, on the ground.

use glam::Vec3;
use throng_avoidance::MAX_MAGNITUDE;
use throng_nav::{Location, NavMesh, PolygonId, QueryError};

use super::{Footing, Marks, Mode, Order, Outbox, Profile, Row, Traits};

/// Moves longer than this many metres are looked up afresh and not walked.
const LONGEST_SHIFT: f32 = 4.0;

/// The mesh as one agent sees it.
#[derive(Clone, Copy)]
pub(crate) struct Ground<'a> {
    pub nav: &'a NavMesh,
    pub profile: &'a Profile,
}

impl Ground<'_> {
    /// The agent's place for `point`: on the mesh if it uses one, else the point itself.
    pub fn locate(self, footing: &Footing, point: Vec3) -> Result<Location, QueryError> {
        if footing.is(Traits::USES_MESH) {
            self.nav.locate(point, &self.profile.settings.filter)
        } else {
            Ok(Location { position: point, polygon: PolygonId::NONE })
        }
    }

    /// For an error that goes back to the host: adds where the nearest ground is.
    #[cold]
    pub fn explain(self, error: QueryError) -> QueryError {
        self.nav.explain(error, &self.profile.settings.filter)
    }

    /// Where `point` is, if it is a short straight walk from `from`. That is cheaper than looking it up, and keeps the floor.
    #[inline]
    pub fn shift(self, footing: &Footing, from: Location, point: Vec3) -> Option<Location> {
        let delta = point - from.position;
        if delta.length_squared() > LONGEST_SHIFT * LONGEST_SHIFT {
            return None;
        }
        if !footing.is(Traits::USES_MESH) {
            return Some(Location { position: point, polygon: PolygonId::NONE });
        }
        let end = self.nav.slide(from, delta, &self.profile.settings.filter)?;
        let (miss, tolerance) = (point - end.position, footing.tolerance());
        let is_there = footing.flatten(miss).length_squared() <= tolerance * tolerance * 0.01
            && miss.dot(footing.up).abs() <= self.profile.settings.height * 0.5;
        is_there.then_some(end)
    }

    /// The end of a move by `delta`, or `None` if the ground at `from` is gone.
    #[inline]
    pub fn slide(self, footing: &Footing, from: Location, delta: Vec3) -> Option<Location> {
        if footing.is(Traits::USES_MESH) {
            self.nav.slide(from, delta, &self.profile.settings.filter)
        } else {
            let limit = Vec3::splat(MAX_MAGNITUDE);
            Some(Location {
                position: (from.position + delta).clamp(-limit, limit),
                polygon: PolygonId::NONE,
            })
        }
    }

    /// The agent's place, also if the mesh has changed since the last step.
    pub fn current(self, footing: &Footing, order: &Order) -> Option<Location> {
        if footing.is(Traits::USES_MESH) {
            self.find_footing(footing, order, false)
        } else {
            Some(footing.location())
        }
    }

    /// An agent in a new hole goes to the nearest ground of its own surface. If that is gone, it stays where it is.
    pub fn find_footing(self, footing: &Footing, order: &Order, is_other_mesh: bool) -> Option<Location> {
        let filter = &self.profile.settings.filter;
        let is_still_there = |location: &Location| location.position.distance(footing.foot) <= footing.radius;
        let kept = self
            .nav
            .slide(footing.location(), Vec3::ZERO, filter)
            .filter(is_still_there)
            .filter(|_| !is_other_mesh);
        let is_own = |location: &Location| self.nav.surface_of(location.polygon) == order.surface;
        kept.map(|_| footing.location())
            .or_else(|| self.nav.relocate(footing.foot, filter).filter(is_own))
            .or_else(|| self.nav.locate(footing.foot, filter).ok())
    }
}

impl Row<'_> {
    /// Stands it at `location`, which may be far from where it was.
    pub fn place(&mut self, ground: Ground<'_>, location: Location) {
        if let Some(up) = ground.nav.up_axis(location.polygon) {
            (self.footing.up, self.order.surface) = (up, ground.nav.surface_of(location.polygon));
            self.footing.traits.set(Traits::TILTED, up != Vec3::Y);
        }
        self.walker.clearance = 0.0;
        self.walker.marks.insert(Marks::CHECK_SIGHT);
        self.step_to(ground, location);
    }

    /// Stands it at `location`, on the same surface.
    #[inline]
    pub fn step_to(&mut self, ground: Ground<'_>, location: Location) {
        (self.footing.foot, self.footing.polygon, self.walker.room) =
            (location.position, location.polygon, 0.0);
        if !self.footing.is(Traits::HOST_MOVES) {
            *self.position = location.position + self.footing.up * ground.profile.settings.base_offset;
        }
    }

    /// Stands it at `location` on a mesh that has changed.
    pub fn regain_footing(&mut self, ground: Ground<'_>, location: Location, outbox: &mut Outbox) {
        let is_shoved = location.position.distance(self.footing.foot) > self.footing.radius * 0.5;
        self.place(ground, location);
        if is_shoved {
            self.settle_after_shove(outbox);
        }
    }

    /// The ground under it is gone. It keeps its destination for when that comes back.
    pub fn lose_footing(&mut self, outbox: &mut Outbox) {
        (self.footing.polygon, *self.velocity) = (PolygonId::NONE, Vec3::ZERO);
        if self.walker.mode == Mode::Walking {
            self.await_route(outbox);
        }
    }

    /// After the host has moved it: a resting agent rests here now, unless that is no longer its destination.
    pub fn settle_after_shove(&mut self, outbox: &mut Outbox) {
        let reach = self.walker.stop + self.footing.radius;
        match self.walker.mode {
            Mode::Idle => self.take_post(),
            Mode::Done if self.walker.remaining(self.footing.foot) > reach => self.await_route(outbox),
            // It left the queue if it was off the mesh.
            Mode::Pending => self.request_route(outbox),
            Mode::Done | Mode::Walking => {}
        }
    }

    /// Looks the destination up on a mesh that has changed.
    pub fn find_goal_again(&mut self, ground: Ground<'_>) {
        let point = self.order.goal.position;
        let is_there = |goal: &Location| {
            self.footing.flatten(goal.position - point).length() <= self.footing.radius * 0.5
        };
        let goal = ground.locate(self.footing, point).ok().filter(is_there);
        self.walker.marks.set(Marks::GOAL_GONE, goal.is_none());
        // The point is kept while its ground is gone, for when that comes back.
        self.order.goal = goal.unwrap_or(Location { position: point, polygon: PolygonId::NONE });
    }

    /// Makes where it stands its post.
    pub fn take_post(&mut self) {
        self.walker.marks.remove(Marks::RETURNING);
        self.walker.marks.insert(Marks::HAS_POST);
        self.order.post = self.footing.foot;
    }
}
