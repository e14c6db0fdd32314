//! Moving along the surface.

use glam::{Vec2, Vec3};
use prefetch_index::prefetch_index;
use smallvec::SmallVec;

use super::Location;
use super::walk::End;
use crate::data::NO_TRIANGLE;
use crate::ids::Place;
use crate::math::{flat, max, raised};
use crate::{NavMesh, NavMeshQueryFilter, PolygonId};

/// How many walls one move may slide along in turn.
const MAX_SLIDES: usize = 8;

/// A move may end half the tolerance outside the mesh. One that strays further is put back to these metres inside that
/// margin, or onto the mesh. Far from the origin the margin is centimetres, and a jump across it would land in a neighbour.
const PULL: f32 = 0.002;

/// How many heights are asked into the cache together.
const BATCH: usize = 32;

impl NavMesh {
    /// Moves by the part of `delta` that lies in the surface's plane, sliding on walls and on the
    /// edges of forbidden areas, and takes the height from the surface. A move that meets no wall
    /// adds exactly `delta` in the plane. `None` only if the polygon is stale.
    #[inline(always)]
    pub fn slide(
        &self,
        from: Location,
        delta: impl Into<Vec3>,
        filter: &NavMeshQueryFilter,
    ) -> Option<Location> {
        self.slide_with_room(from, delta, filter).map(|(end, _)| end)
    }

    /// As [`slide`](Self::slide), and also some metres within which the ground round the end is level and
    /// of the same polygon, or 0. A shorter move needs no query: it is an addition in x and z.
    #[inline(always)]
    #[doc(hidden)]
    pub fn slide_with_room(
        &self,
        from: Location,
        delta: impl Into<Vec3>,
        filter: &NavMeshQueryFilter,
    ) -> Option<(Location, f32)> {
        slide_after(self, from, delta.into(), filter, &mut { NO_TRIANGLE })
    }

    /// Starts to bring these polygons into the cache, for a batch of slides or wall queries on them.
    #[inline]
    #[doc(hidden)]
    pub fn prefetch(&self, polygons: impl Iterator<Item = PolygonId> + Clone) {
        for (tile, at) in polygons.clone().filter_map(|polygon| self.resolve(polygon)) {
            prefetch_index(&tile.polygons, at.polygon as usize);
        }
        for (tile, at) in polygons.filter_map(|polygon| self.resolve(polygon)) {
            tile.prefetch_edges(at.polygon);
        }
    }

    #[inline(never)]
    fn slide_far(&self, at: Place, position: Vec3, delta: Vec3, filter: &NavMeshQueryFilter) -> Location {
        let frame = self.frame(self.tile(at));
        let (start, wish) = (frame.plan(position), flat(frame.local_vector(delta)));
        if !(start + wish).length().is_finite() {
            return self.location(at, self.tile(at).nearest(at.polygon, start));
        }
        let (at, end) = self.slide_in_plane(at, start, wish, filter);
        let mut location = self.location(at, end);
        if end == start + wish && !frame.rotated {
            // Going through the surface's space would round twice.
            location.position = raised(flat(position) + flat(delta), location.position.y);
        }
        location
    }

    fn slide_in_plane(
        &self,
        mut at: Place,
        mut start: Vec2,
        wish: Vec2,
        filter: &NavMeshQueryFilter,
    ) -> (Place, Vec2) {
        // The share of the move's time that is left, and the move that would fill all of it.
        let (mut left, mut heading) = (1.0, wish);
        for _ in 0..MAX_SLIDES {
            let step = heading * left;
            let target = start + step;
            let walk = self.walk(at, start, target, filter, false);
            at = walk.at;
            let tile = self.tile(at);
            match walk.end {
                End::Inside => return (at, target),
                End::OnEdge => {
                    let near = tile.nearest(at.polygon, target);
                    let (stray, most) = (near.distance(target), tile.tolerance * 0.5);
                    let kept = max(most - PULL, 0.0);
                    return (at, if stray > most { near + (target - near) * (kept / stray) } else { target });
                }
                End::Wall(along, normal) => {
                    let share = if along > 0.0 { crate::math::min(along / step.length(), 1.0) } else { 0.0 };
                    start = tile.nearest(at.polygon, start + step * share);
                    left *= 1.0 - share;
                    let deflected = wish - normal * normal.dot(wish);
                    // In a hollow corner, each wall sends the move back into the other.
                    let wedged = deflected.dot(heading) <= 0.0 || normal.dot(wish) <= 0.0 && heading != wish;
                    if wedged || deflected == heading {
                        break;
                    }
                    heading = deflected;
                }
            }
        }
        (at, start)
    }
}

/// [`NavMesh::slide_with_room`] for one who keeps the number of the `triangle` that it is on. Any number will do, but on uneven
/// ground the one that the last slide left saves a search for the height.
#[inline(always)]
pub fn slide_after(
    nav: &NavMesh,
    from: Location,
    delta: Vec3,
    filter: &NavMeshQueryFilter,
    triangle: &mut u32,
) -> Option<(Location, f32)> {
    let (tile, at) = nav.resolve(from.polygon)?;
    if tile.in_world_space {
        let (target, polygon) = (flat(from.position) + flat(delta), &tile.polygons[at.polygon as usize]);
        let edges = tile.edges_of(polygon).iter();
        let outside = edges.fold(f32::MIN, |most, edge| max(most, edge.normal.dot(target - edge.a)));
        if outside <= 0.0 && target.is_finite() {
            let is_level = polygon.slope == Vec2::ZERO && !polygon.uneven;
            let room = if is_level { max(-outside - tile.tolerance, 0.0) } else { 0.0 };
            return Some((
                Location {
                    position: raised(target, tile.height_after(at.polygon, target, triangle)),
                    ..from
                },
                room,
            ));
        }
    }
    Some((nav.slide_far(at, from.position, delta, filter), 0.0))
}

/// Starts to bring heights into the cache, for a batch of [slides](slide_after) that end at these places and have these triangles.
#[inline]
pub fn prefetch_heights(nav: &NavMesh, ends: impl Iterator<Item = (Location, u32)>) {
    let mut uneven = ends.filter_map(|(end, triangle)| {
        let (tile, at) = nav.resolve(end.polygon)?;
        let shape = tile.shape.as_ref().filter(|_| tile.polygons[at.polygon as usize].uneven)?;
        prefetch_index(&shape.faces, at.polygon as usize);
        shape.baked.heights.prefetch([&[triangle], &[]]);
        let point = if tile.in_world_space { flat(end.position) } else { nav.frame(tile).plan(end.position) };
        Some((&shape.baked.heights, point, triangle))
    });
    // Each stage asks for what the next one reads: the last triangles, the lists of those that have left them, and what those list.
    loop {
        let batch: SmallVec<[_; BATCH]> = uneven.by_ref().take(BATCH).collect();
        let near = batch.iter().map(|&(heights, point, triangle)| (heights, heights.near(point, triangle)));
        let lists: SmallVec<[_; BATCH]> = near.inspect(|(_, lists)| prefetch_index(lists[0], 0)).collect();
        lists.iter().for_each(|&(heights, lists)| heights.prefetch(lists));
        if batch.len() < BATCH {
            return;
        }
    }
}
