//! The walls round a point.

use glam::{Vec2, Vec3};
use smallvec::{SmallVec, smallvec};

use super::{Location, NavMeshHit};
use crate::ids::Place;
use crate::math::{max, min, nearest_on_segment, ring, segment_distance_squared};
use crate::{NavMesh, NavMeshQueryFilter, QueryError};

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
        let Some((tile, start)) = self.resolve(at.polygon) else { return 0.0 };
        let point = if tile.in_world_space {
            crate::math::flat(at.position)
        } else {
            self.frame(tile).plan(at.position)
        };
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
            for open in [false, true] {
                for (edge, following) in
                    ring(edges).filter(|(edge, _)| edge.is_open(filter.area_mask) == open)
                {
                    let outside = edge.normal.dot(point - edge.a);
                    // The edge's line is no farther than the edge, and quicker to measure.
                    if outside * outside >= max(within, min(nearest, unexplored)) {
                        continue;
                    }
                    let distance = segment_distance_squared(point, edge.a, following.a);
                    if open {
                        if distance > max(within, min(horizon, min(nearest, unexplored))) {
                            unexplored = min(unexplored, distance);
                        } else if !polygons.contains(&edge.to) {
                            polygons.push(edge.to);
                        }
                    } else if edge.a.distance_squared(following.a) > tolerance * tolerance {
                        nearest = min(nearest, distance);
                        if distance <= within && outside <= tolerance {
                            visit(
                                self.location(place, edge.a).position,
                                self.location(place, following.a).position,
                            );
                        }
                    }
                }
            }
        }
        min(min(nearest, unexplored), 1e12).sqrt()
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
