//! The walls round a point.

use glam::{Vec2, Vec3, Vec4};
use smallvec::{SmallVec, smallvec};

use super::{Location, NavMeshHit};
use crate::ids::Place;
use crate::math::{flat, max, min, nearest_on_segment, raised, ring, segment_distance_squared};
use crate::mesh::{Surface, mark_edges};
use crate::{Bounds, NavMesh, NavMeshQueryFilter, QueryError};

/// How far past its range, in metres, a search for walls looks through open edges to prove clearance.
const LOOK_AHEAD: f32 = 1.5;

impl NavMesh {
    /// Calls `visit` with the ends of each wall of this floor that faces the point and is within
    /// `range` metres, always in the same order. Edges of forbidden areas are walls. With the mesh to
    /// the left of the line from the first end to the second in (x, z), its inward normal is
    /// `(a.z - b.z, b.x - a.x)`.
    ///
    /// Returns a lower bound on the distance to the nearest wall, in metres; 0 for a stale polygon.
    pub fn walls_near(
        &self,
        at: Location,
        range: f32,
        filter: &NavMeshQueryFilter,
        mut visit: impl FnMut(Vec3, Vec3),
    ) -> f32 {
        self.for_walls_near(at, range, filter, |place, from, to| {
            visit(self.location(place, from).position, self.location(place, to).position)
        })
    }

    /// The same with each wall's polygon, and its ends in the surface's plane.
    #[inline(always)]
    fn for_walls_near(
        &self,
        at: Location,
        range: f32,
        filter: &NavMeshQueryFilter,
        mut visit: impl FnMut(Place, Vec2, Vec2),
    ) -> f32 {
        let Some((tile, start)) = self.resolve(at.polygon) else { return 0.0 };
        let point = if tile.in_world_space { flat(at.position) } else { self.frame(tile).plan(at.position) };
        if !(point.is_finite() && range >= 0.0) {
            return 0.0;
        }
        let (tolerance, within) = (tile.tolerance, range * range);
        // All three are squares of distances.
        let (mut nearest, mut unexplored, horizon) =
            (f32::INFINITY, f32::INFINITY, (range + LOOK_AHEAD) * (range + LOOK_AHEAD));
        let mut polygons: SmallVec<[Place; 64]> = smallvec![start];
        let mut next = 0;
        while let Some(&place) = polygons.get(next) {
            next += 1;
            let edges = self.edges(place);
            for (edges_before, part) in (0..).step_by(64).zip(edges.chunks(64)) {
                // The edge's line is no farther than the edge, and quicker to measure.
                let limit = Vec4::splat(max(within, min(nearest, unexplored)));
                let [near] = mark_edges(
                    part,
                    #[inline(always)]
                    |[x, y, normal_x, normal_y]| {
                        let outside = normal_x * (point.x - x) + normal_y * (point.y - y);
                        [(outside * outside).cmplt(limit).bitmask()]
                    },
                );
                let open = part
                    .iter()
                    .rev()
                    .fold(0, |open, edge| open << 1 | u64::from(edge.is_open(filter.area_mask)));
                let ends = |number: usize| {
                    let number = edges_before + number;
                    (&edges[number], edges[if number + 1 == edges.len() { 0 } else { number + 1 }].a)
                };
                for (edge, end) in set_bits(near & !open).map(ends) {
                    let distance = segment_distance_squared(point, edge.a, end);
                    let is_wall = edge.a.distance_squared(end) > tolerance * tolerance;
                    nearest = min(nearest, if is_wall { distance } else { nearest });
                    if is_wall & (distance <= within) & (edge.normal.dot(point - edge.a) <= tolerance) {
                        visit(place, edge.a, end);
                    }
                }
                for (edge, end) in set_bits(near & open).map(ends) {
                    let distance = segment_distance_squared(point, edge.a, end);
                    if distance > max(within, min(horizon, min(nearest, unexplored))) {
                        unexplored = min(unexplored, distance);
                    } else if !polygons.contains(&edge.to) {
                        polygons.push(edge.to);
                    }
                }
            }
        }
        min(min(nearest, unexplored), 1e12).sqrt()
    }

    /// Calls `visit` with the polygon and the ends of each wall whose box meets `bounds`, all in the surface's space.
    /// Edges of forbidden areas are no walls here.
    pub(crate) fn for_walls_within(
        &self,
        surface: &Surface,
        bounds: Bounds,
        mut visit: impl FnMut(Place, Vec2, Vec2),
    ) {
        let (low, high) = (flat(bounds.min), flat(bounds.max));
        let surfaces = self.ground_near(surface, bounds);
        for slot in surfaces.flat_map(|on| on.entries_within(low, high).map(|index| on.entries[index].slot)) {
            let tile = &self.tiles[slot as usize];
            let boxes = tile.shape.iter().flat_map(|shape| shape.boxes.iter().zip(0..));
            for (_, polygon) in boxes.filter(|(own, _)| own.intersects(&bounds)) {
                let at = Place { tile: slot, polygon };
                for (edge, next) in ring(self.edges(at)).filter(|(edge, _)| !edge.is_open(u32::MAX)) {
                    let is_near = (edge.a.min(next.a).cmple(high) & edge.a.max(next.a).cmpge(low)).all();
                    if is_near && edge.a.distance(next.a) > tile.tolerance {
                        visit(at, edge.a, next.a);
                    }
                }
            }
        }
    }

    /// The nearest wall of the floor that a point is on, however far away. The distance is from the
    /// point as it lies on the mesh.
    ///
    /// # Errors
    /// If the point is not finite, or too far from the mesh.
    pub fn nearest_edge(
        &self,
        point: impl Into<Vec3>,
        filter: &NavMeshQueryFilter,
    ) -> Result<NavMeshHit, QueryError> {
        let from = self.locate(point, filter)?;
        let start = from.polygon.place();
        let point = self.frame(self.tile(start)).plan(from.position);
        let mut best: (f32, Place, Vec2, Option<Vec2>) = (f32::INFINITY, start, point, None);
        let mut seen = std::collections::BTreeSet::from([start]);
        // Squared distances are not negative, so their bits sort as they do.
        let mut open = std::collections::BTreeSet::from([(0, start)]);
        while let Some((_, at)) = open.pop_first().filter(|&(bits, _)| f32::from_bits(bits) < best.0) {
            for (edge, following) in ring(self.edges(at)) {
                let near = nearest_on_segment(point, edge.a, following.a);
                let distance = near.distance_squared(point);
                if edge.is_open(filter.area_mask) {
                    open.extend(
                        (distance < best.0 && !seen.contains(&edge.to))
                            .then_some((distance.to_bits(), edge.to)),
                    );
                } else if distance < best.0 && edge.a.distance(following.a) > self.tile(at).tolerance {
                    best = (distance, at, near, Some(edge.normal));
                }
            }
            seen.insert(at);
        }
        Ok(self.hit(from.position, best.1, best.2, best.3))
    }
}

/// [`NavMesh::walls_near`] for a caller who looks along the up axis. The ends may have any height, as that is slow to find.
#[inline(never)]
pub fn walls_from_above(
    nav: &NavMesh,
    at: Location,
    range: f32,
    filter: &NavMeshQueryFilter,
    mut visit: impl FnMut(Vec3, Vec3),
) -> f32 {
    nav.for_walls_near(at, range, filter, |place, from, to| {
        if nav.tile(place).in_world_space {
            visit(raised(from, 0.0), raised(to, 0.0));
        } else {
            visit(nav.location(place, from).position, nav.location(place, to).position);
        }
    })
}

pub(super) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        index
    })
}
