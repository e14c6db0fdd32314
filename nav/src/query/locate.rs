//! Finding the mesh near a point.

use std::cell::Cell;

use glam::{Vec2, Vec3};
use smallvec::SmallVec;

use super::{Location, NavMeshHit};
use crate::ids::Place;
use crate::limits::MAX_COORDINATE;
use crate::math::{flat, max, min, raised};
use crate::mesh::{Surface, Tile};
use crate::{Bounds, NavMesh, NavMeshQueryFilter, QueryError, SurfaceId};

/// Farther than any two points of a mesh can be apart, in metres.
const EVERYWHERE: f32 = 8.0 * MAX_COORDINATE;

/// How far an error looks for ground to point to, in metres.
const EXPLAINED_RANGE: f32 = 50.0;

/// An island of no more patches than this is searched tile by tile.
const SMALL_ISLAND: usize = 128;

/// A candidate point of a polygon. The lowest score wins.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spot {
    pub at: Place,
    pub point: Vec2,
    score: [f32; 2],
}

/// How to look for the nearest point of one surface.
#[derive(Clone, Copy)]
struct Probe {
    /// The limits along and across the surface, in metres.
    reach: (f32, f32),
    /// A difference in height up to this only breaks ties, so that a point above a slope stays where it is.
    step: f32,
    /// Whether the true distance in three dimensions counts.
    spherical: bool,
}

fn best(spots: impl Iterator<Item = Spot>) -> Option<Spot> {
    spots.reduce(|best, spot| if spot.score < best.score { spot } else { best })
}

impl NavMesh {
    /// Puts a point on the mesh: on the nearest floor within the filter's
    /// [snap distance](NavMeshQueryFilter::with_snap_distance).
    ///
    /// # Errors
    /// If the point is not finite, or too far from every polygon that the filter allows. A
    /// failure is cheap; [`explain`](Self::explain) adds the nearest ground to it.
    pub fn locate(
        &self,
        point: impl Into<Vec3>,
        filter: &NavMeshQueryFilter,
    ) -> Result<Location, QueryError> {
        let point = point.into();
        if !point.is_finite() {
            return Err(QueryError::NotFinite);
        }
        // A surface's reach includes its own snap distance.
        let near = self.surfaces_within(point, filter.snap_distance.map_or(0.0, |snap| snap.0), filter);
        let spot = best(near.filter_map(|surface| self.snap_to(surface, point, filter)));
        spot.map(|spot| self.location(spot.at, spot.point)).ok_or_else(|| self.off_mesh(point, filter))
    }

    /// Adds the nearest ground within 50 m to a [`QueryError::OffMesh`] that came from this filter.
    /// Any other error comes back as it is.
    ///
    /// [`find_path`](Self::find_path) and [`find_strict_path`](Self::find_strict_path) do this
    /// themselves. The other queries do not, as the search costs far more than they do.
    #[must_use]
    #[doc(alias = "diagnose", alias = "nearest_ground")]
    pub fn explain(&self, mut error: QueryError, filter: &NavMeshQueryFilter) -> QueryError {
        if let QueryError::OffMesh { point, nearest, .. } = &mut error {
            *nearest = self.sample(*point, EXPLAINED_RANGE, filter).map(|hit| hit.position);
        }
        error
    }

    #[cold]
    fn off_mesh(&self, point: Vec3, filter: &NavMeshQueryFilter) -> QueryError {
        let surfaces = self.surfaces_for(filter).filter(|surface| surface.public.enabled);
        let reaches = surfaces.map(|surface| filter.snap_distance.unwrap_or_else(|| surface.snap_distance()));
        let snap_distance = reaches.reduce(|a, b| (max(a.0, b.0), max(a.1, b.1)));
        QueryError::OffMesh { point, snap_distance, nearest: None }
    }

    /// Puts a point back on the mesh after a change: at the nearest point of its own floor, however
    /// far away, and only if that floor is gone, at the nearest point of any. A floor is the ground
    /// within half the agent's height of the point or, farther off, within a gentle slope of that.
    #[doc(alias = "snap", alias = "reproject", alias = "recover")]
    pub fn relocate(&self, position: impl Into<Vec3>, filter: &NavMeshQueryFilter) -> Option<Location> {
        let position = position.into();
        let on_floor = |surface: &Surface, reach: f32| {
            let height = surface.settings().height;
            let vertical = min(height * 0.5 + reach * 0.1, height * 0.95);
            Probe { reach: (reach, vertical), step: surface.settings().step(), spherical: false }
        };
        let anywhere = |_: &Surface, reach| Probe { reach: (reach, reach), step: 0.0, spherical: true };
        let allowed = |tile: &Tile, at: Place| filter.allows(tile.polygons[at.polygon as usize].area);
        let spot = self.widening(position, filter, EVERYWHERE, on_floor, allowed);
        let spot = spot.or_else(|| self.widening(position, filter, EVERYWHERE, anywhere, allowed))?;
        Some(self.location(spot.at, spot.point))
    }

    /// The nearest point of the mesh within `max_distance` metres, measured in three dimensions. It
    /// need not be reachable; [`is_reachable`](Self::is_reachable) tells.
    ///
    /// ```
    /// # use throng_nav::{Level, NavMesh, NavMeshBuildSettings, NavMeshQueryFilter};
    /// # let mut level = Level::new();
    /// # level.add_box([-10.0, -0.5, -10.0], [10.0, 0.0, 10.0]);
    /// # let nav = NavMesh::bake(&level, &NavMeshBuildSettings::default())?;
    /// // The floor ends at x = 10, and the mesh one radius before that.
    /// let filter = NavMeshQueryFilter::default();
    /// let hit = nav.sample([12.0, 0.0, 1.0], 5.0, &filter).ok_or("no ground in range")?;
    /// assert!((hit.position.x - 9.5).abs() < 0.01);
    /// assert!(nav.sample([12.0, 0.0, 1.0], 1.0, &filter).is_none());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn sample(
        &self,
        point: impl Into<Vec3>,
        max_distance: f32,
        filter: &NavMeshQueryFilter,
    ) -> Option<NavMeshHit> {
        self.sample_where(point.into(), max_distance, filter, |_| true)
    }

    /// As [`sample`](Self::sample), on one surface only. A stale handle finds nothing.
    pub fn sample_on(
        &self,
        surface: SurfaceId,
        point: impl Into<Vec3>,
        max_distance: f32,
        filter: &NavMeshQueryFilter,
    ) -> Option<NavMeshHit> {
        self.surface(surface)?;
        self.sample_where(point.into(), max_distance, filter, |tile| tile.surface == surface.0 as u32)
    }

    fn sample_where(
        &self,
        point: Vec3,
        max_distance: f32,
        filter: &NavMeshQueryFilter,
        wanted: impl Fn(&Tile) -> bool,
    ) -> Option<NavMeshHit> {
        let allowed =
            |tile: &Tile, at: Place| wanted(tile) && filter.allows(tile.polygons[at.polygon as usize].area);
        let probe = |_: &Surface, reach| Probe { reach: (reach, reach), step: 0.0, spherical: true };
        let spot = self.widening(point, filter, max_distance, probe, allowed)?;
        Some(self.hit(point, spot.at, spot.point, None))
    }

    /// The point nearest to `target` that can be reached from a polygon, and how many polygons
    /// that took a look at.
    pub(crate) fn nearest_reachable(
        &self,
        from: Place,
        target: Vec3,
        filter: &NavMeshQueryFilter,
    ) -> (Option<Spot>, u32) {
        let (zone, looks) = (self.zone(from), Cell::new(0));
        let zones = self.regions().reachable_from(self, zone, filter);
        let allowed = |tile: &Tile, at: Place| {
            looks.set(looks.get() + 1);
            zones.contains(self.zone(at)) && filter.allows(tile.polygons[at.polygon as usize].area)
        };
        let probe = |reach| Probe { reach: (reach, reach), step: 0.0, spherical: true };
        // Widening from a far target would go through most of the mesh before it came to a small island.
        let spot = if let Some(patches) = self.small_island(from, SMALL_ISLAND) {
            let slots = || {
                patches.iter().filter_map(|&(slot, patch)| {
                    let tile = Some(&self.tiles[slot as usize])
                        .filter(|tile| zones.contains(tile.zones[patch as usize]))?;
                    let surface = Some(self.surface_at(tile)).filter(|surface| surface.suits(filter))?;
                    let local = surface.frame.local(target);
                    Some((slot, local, tile.shape.as_ref()?.bounds.gap(local).length()))
                })
            };
            // The nearest tile's answer rules most of the others out.
            let mut slots: SmallVec<[_; SMALL_ISLAND]> = slots().collect();
            slots.sort_unstable_by_key(|&(slot, _, gap)| (gap.to_bits(), slot));
            let (least, mut found, mut further) =
                (slots.first().map_or(EVERYWHERE, |first| first.2), None, 0.25);
            while found.is_none() && further < 4.0 * EVERYWHERE {
                for &(slot, local, _) in &slots {
                    self.improve_in(slot, local, probe(least + further), &allowed, &mut found);
                }
                further *= 2.0;
            }
            found
        } else {
            self.widening(target, filter, EVERYWHERE, |_, reach| probe(reach), allowed)
        };
        (spot, looks.get())
    }

    /// The best polygon of one surface within the filter's snap distance.
    pub(crate) fn snap_to(
        &self,
        surface: &Surface,
        point: Vec3,
        filter: &NavMeshQueryFilter,
    ) -> Option<Spot> {
        let reach = filter.snap_distance.unwrap_or_else(|| surface.snap_distance());
        let probe = Probe { reach, step: surface.settings().step(), spherical: false };
        let allowed = |tile: &Tile, at: Place| filter.allows(tile.polygons[at.polygon as usize].area);
        // Most points are right on a polygon, and then no other can be nearer.
        let beneath = self.nearest_on(surface, point, Probe { reach: (0.0, reach.1), ..probe }, &allowed);
        beneath
            .filter(|spot| spot.score[0] == 0.0)
            .or_else(|| self.nearest_on(surface, point, probe, &allowed))
    }

    pub(super) fn surfaces_for(&self, filter: &NavMeshQueryFilter) -> impl Iterator<Item = &Surface> {
        self.surfaces.iter().map(|(_, surface)| surface).filter(|surface| surface.suits(filter))
    }

    /// Those that may have ground within `reach` metres of a point, along their plane.
    fn surfaces_within(
        &self,
        point: Vec3,
        reach: f32,
        filter: &NavMeshQueryFilter,
    ) -> impl Iterator<Item = &Surface> {
        let near = self.surfaces_near(Bounds::new(point - reach, point + reach));
        near.map(|(_, surface)| surface).filter(|surface| surface.suits(filter))
    }

    /// Looks ever farther, up to `limit`, so that the cost follows the distance to what is found.
    fn widening(
        &self,
        point: Vec3,
        filter: &NavMeshQueryFilter,
        limit: f32,
        probe: impl Fn(&Surface, f32) -> Probe,
        allowed: impl Fn(&Tile, Place) -> bool,
    ) -> Option<Spot> {
        if !(point.is_finite() && limit >= 0.0) {
            return None;
        }
        let limit = min(limit, EVERYWHERE);
        let mut reach = min(0.01, limit);
        loop {
            let spots = self
                .surfaces_within(point, reach, filter)
                .filter_map(|on| self.nearest_on(on, point, probe(on, reach), &allowed));
            let found = best(spots);
            if found.is_some() || reach >= limit {
                return found;
            }
            reach = min(max(reach * 4.0, 1.0), limit);
        }
    }

    fn nearest_on(
        &self,
        surface: &Surface,
        point: Vec3,
        probe: Probe,
        allowed: &impl Fn(&Tile, Place) -> bool,
    ) -> Option<Spot> {
        let local = surface.frame.local(point);
        let (center, along) = (flat(local), probe.reach.0);
        let mut found = None;
        for index in surface.entries_within(center - along, center + along) {
            self.improve_in(surface.entries[index].slot, local, probe, allowed, &mut found);
        }
        found
    }

    /// Replaces `found` by any better spot of one tile. `local` is in its surface's space.
    #[inline]
    fn improve_in(
        &self,
        slot: u32,
        local: Vec3,
        probe: Probe,
        allowed: &impl Fn(&Tile, Place) -> bool,
        found: &mut Option<Spot>,
    ) {
        let (center, (along, across)) = (flat(local), probe.reach);
        let tile = &self.tiles[slot as usize];
        let Some(shape) = &tile.shape else { return };
        let (along, across) = (along + tile.tolerance, across + tile.tolerance);
        let score = |offset: Vec3| {
            let (aside, rise) = (flat(offset).length_squared(), offset.y.abs());
            let above = max(rise - probe.step, 0.0);
            let near = if probe.spherical { aside + rise * rise } else { aside } <= along * along;
            (near && rise <= across).then_some([aside + above * above, rise])
        };
        let promising = |gap: Vec3, found: &Option<Spot>| {
            score(gap).is_some_and(|least| found.is_none_or(|found| least[0] <= found.score[0]))
        };
        if !promising(shape.bounds.gap(local), found) {
            return;
        }
        for polygon in shape.cells.within(center - along, center + along) {
            let at = Place { tile: slot, polygon: polygon as u32 };
            if !promising(shape.boxes[polygon].gap(local), found) || !allowed(tile, at) {
                continue;
            }
            let mut consider = |aim: Vec2| {
                let near = tile.nearest(at.polygon, aim);
                let offset = raised(near, tile.height(at.polygon, near)) - local;
                let spot = score(offset).map(|score| Spot { at, point: near, score });
                *found = best((*found).into_iter().chain(spot));
            };
            consider(center);
            if probe.spherical && shape.boxes[polygon].min.y < shape.boxes[polygon].max.y {
                consider(flat(shape.faces[polygon].nearest_in_space(&shape.baked.heights, local)));
            }
        }
    }
}
