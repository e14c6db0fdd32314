//! The mesh as one agent sees it.

use glam::Vec3;
use throng_avoidance::MAX_MAGNITUDE;
use throng_nav::internal::{Hole, Holes, is_one_ground, is_unloaded};
use throng_nav::{LinkId, Location, NavMesh, NavMeshQueryFilter, PolygonId, QueryError, Sight, SurfaceId};

use super::body::{AgentBody, Traits};
use super::profile::{Profile, Profiles};
use crate::model::AgentSettings;

/// Moves longer than this many metres are looked up afresh and not walked.
const LONGEST_SHIFT: f32 = 4.0;

#[derive(Clone, Copy)]
pub(crate) struct NavQuery<'a> {
    pub nav: &'a NavMesh,
    pub profile: &'a Profile,
}

impl Profiles {
    #[inline(always)]
    pub fn query<'a>(&'a self, nav: &'a NavMesh, body: &AgentBody) -> NavQuery<'a> {
        NavQuery { nav, profile: self.get(body.profile) }
    }
}

impl<'a> NavQuery<'a> {
    #[inline(always)]
    pub fn settings(self) -> &'a AgentSettings {
        &self.profile.settings
    }

    #[inline(always)]
    pub fn filter(self) -> &'a NavMeshQueryFilter {
        &self.profile.settings.filter
    }

    /// The agent's place for `point`: on the mesh if it uses one, else the point itself.
    pub fn locate(self, body: &AgentBody, point: Vec3) -> Result<Location, QueryError> {
        if body.is(Traits::USES_MESH) {
            self.nav.locate(point, self.filter())
        } else {
            Ok(Location { position: point, polygon: PolygonId::NONE })
        }
    }

    /// The nearest ground within `reach` metres of `point` and about as high, whatever the filter's snap distance.
    pub fn locate_at_height(self, point: Vec3, reach: f32) -> Option<Location> {
        let filter = self.filter().clone().with_snap_distance(reach, self.settings().height * 0.25).ok()?;
        self.nav.locate(point, &filter).ok()
    }

    /// For an error that goes back to the host: adds where the nearest ground is.
    #[cold]
    pub fn explain(self, error: QueryError) -> QueryError {
        self.nav.explain(error, self.filter())
    }

    /// The straight walk on the mesh from `from` to `to`, if there is one.
    #[inline]
    pub fn sight(self, from: Location, to: Vec3) -> Option<Sight> {
        self.nav.sight(from, to, self.filter())
    }

    /// Whether the agent can walk straight to `point`.
    #[inline]
    pub fn is_in_view(self, body: &AgentBody, point: Vec3) -> bool {
        !body.is(Traits::USES_MESH) || self.sight(body.location(), point).is_some()
    }

    /// Where `point` is, if it is a short straight walk from `from`. That is cheaper than looking it up, and keeps the floor.
    #[inline]
    pub fn shift(self, body: &AgentBody, from: Location, point: Vec3) -> Option<Location> {
        let delta = point - from.position;
        if delta.length_squared() > LONGEST_SHIFT * LONGEST_SHIFT {
            return None;
        }
        if !body.is(Traits::USES_MESH) {
            return Some(Location { position: point, polygon: PolygonId::NONE });
        }
        let end = self.nav.slide(from, delta, self.filter())?;
        let (miss, tolerance) = (point - end.position, body.tolerance());
        let is_there = body.flatten(miss).length_squared() <= tolerance * tolerance * 0.01
            && miss.dot(body.up).abs() <= self.settings().height * 0.5;
        is_there.then_some(end)
    }

    /// The end of a move by `delta`, or `None` if the ground at `from` is gone.
    #[inline]
    pub fn slide(self, body: &AgentBody, from: Location, delta: Vec3) -> Option<Location> {
        if body.is(Traits::USES_MESH) {
            self.nav.slide(from, delta, self.filter())
        } else {
            let limit = Vec3::splat(MAX_MAGNITUDE);
            Some(Location {
                position: (from.position + delta).clamp(-limit, limit),
                polygon: PolygonId::NONE,
            })
        }
    }

    /// The ground under or over `point`, if a walk that starts straight from `from` gets there.
    pub fn reach(self, body: &AgentBody, from: Location, point: Vec3) -> Option<Location> {
        let end = self.slide(body, from, point - from.position)?;
        (body.flatten(point - end.position).length() <= body.tolerance()).then_some(end)
    }

    /// The metres that can be walked from `from` along the unit `direction`, up to `most`.
    pub fn room_along(self, body: &AgentBody, from: Vec3, direction: Vec3, most: f32) -> f32 {
        if !body.is(Traits::USES_MESH) {
            return most;
        }
        let hit = self.nav.raycast(from, from + direction * most, self.filter());
        hit.map_or(0.0, |hit| if hit.blocked { body.flatten(hit.position - from).length() } else { most })
    }

    /// The agent's place, also if the mesh has changed since the last step.
    pub fn current(self, body: &AgentBody, surface: Option<SurfaceId>) -> Option<Location> {
        if body.is(Traits::USES_MESH) {
            self.find_ground(body, surface, false, &mut Holes::default())
        } else {
            Some(body.location())
        }
    }

    /// An agent in a new hole goes to the nearest ground of its own `surface` that it could have walked to. If there
    /// is none, or its tile is unloaded, it stays where it is.
    pub fn find_ground(
        self,
        body: &AgentBody,
        surface: Option<SurfaceId>,
        is_other_mesh: bool,
        holes: &mut Holes,
    ) -> Option<Location> {
        let filter = self.filter();
        let is_still_there = |location: &Location| location.position.distance(body.foot) <= body.radius;
        let kept = self
            .nav
            .slide(body.location(), Vec3::ZERO, filter)
            .filter(is_still_there)
            .filter(|_| !is_other_mesh);
        if kept.is_some() {
            return Some(body.location());
        }
        let is_own = |location: &Location| {
            let both = self.nav.surface_of(location.polygon).zip(surface);
            both.is_some_and(|(there, own)| is_one_ground(self.nav, there, own))
        };
        let (nearest, beside) =
            (self.nav.relocate(body.foot, filter), || self.nav.locate(body.foot, filter).ok());
        let Some((id, own)) = surface.and_then(|id| Some((id, self.nav.surface(id)?))) else {
            return beside();
        };
        let moved =
            nearest.filter(is_own).map_or(f32::INFINITY, |nearest| nearest.position.distance(body.foot));
        let other_surface = || beside().filter(|location| !is_own(location));
        if moved > body.tolerance() * 0.2 && is_unloaded(self.nav, id, body.foot) {
            return other_surface();
        }
        // The bake makes every wall at least two radii thick.
        if moved < own.data.settings().radius * 2.0 {
            return nearest;
        }
        match holes.at(self.nav, id, body.foot, filter) {
            Hole::Exit(exit) => Some(exit),
            Hole::Closed => other_surface(),
            // Its carver is gone, and the tile has yet to be rebuilt.
            Hole::None if body.has_lost_ground() && self.nav.pending_tiles() > 0 => other_surface(),
            Hole::None => nearest.filter(is_own).or_else(beside),
        }
    }

    /// Whether a route that was made earlier may still use `link` from `entry` to `exit`.
    pub fn link_joins(self, link: LinkId, entry: Vec3, exit: Vec3) -> bool {
        let Some((link, [from, to])) = self.nav.link(link).zip(self.nav.link_ends(link)) else {
            return false;
        };
        let filter = self.filter();
        // The ends of a route lie on the mesh, and those of a link only near it.
        let is_at = |point: Vec3, end: Vec3| {
            let on_mesh = self.nav.locate(end, filter).map_or(end, |location| location.position);
            point.distance(on_mesh) <= link.width * 0.5 + 0.25 && self.nav.locate(point, filter).is_ok()
        };
        link.enabled
            && link.agent_type.is_none_or(|only| only == filter.agent_type())
            && filter.area_mask() >> link.area & 1 == 1
            && filter.route_layers() & link.route_layers != 0
            && ((is_at(entry, from) && is_at(exit, to))
                || (link.two_way && is_at(entry, to) && is_at(exit, from)))
    }
}
