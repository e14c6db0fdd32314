//! The connected stretches of a baked surface, and leaving out those that nobody can get to.

use std::sync::Arc;

use glam::Vec3;

use super::contents::NavMeshData;
use super::tile::{BakedLink, BakedTile};
use crate::ids::Place;
use crate::math::{Sets, flat, plan_area, raised};
use crate::{Bounds, NavMesh, NavMeshQueryFilter, QueryError};

/// Ground on which an agent can walk from anywhere to anywhere without a link. Points are in world space,
/// with the surface where it was baked.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Island {
    /// In square metres, seen from above.
    pub area: f32,
    /// The number of its polygons.
    pub polygon_count: usize,
    /// The middle of its largest polygon.
    pub point: Vec3,
    /// The box round it.
    pub bounds: Bounds,
}

/// The island of each visible polygon.
struct Labels {
    mesh: NavMesh,
    /// For each tile, the number of polygons in those before it.
    firsts: Vec<u32>,
    labels: Vec<u32>,
    count: usize,
}

impl Labels {
    fn new(data: &NavMeshData) -> Self {
        let (mesh, mut firsts) = (NavMesh::unplaced(data), vec![0]);
        for (index, tile) in data.tiles().iter().enumerate() {
            firsts.push(firsts[index] + tile.visible_faces().count() as u32);
        }
        let mut sets = Sets::new(data.polygon_count());
        for (tile, ends) in (0..).zip(firsts.windows(2)) {
            for polygon in 0..ends[1] - ends[0] {
                for edge in mesh.edges(Place { tile, polygon }).iter().filter(|edge| edge.to != Place::NONE) {
                    sets.join(ends[0] + polygon, firsts[edge.to.tile as usize] + edge.to.polygon);
                }
            }
        }
        let (labels, count) = sets.labels();
        Self { mesh, firsts, labels, count }
    }

    fn of(&self, at: Place) -> usize {
        self.labels[(self.firsts[at.tile as usize] + at.polygon) as usize] as usize
    }
}

impl NavMeshData {
    /// The islands, from the largest to the smallest.
    pub fn islands(&self) -> Vec<Island> {
        let labels = Labels::new(self);
        let empty = Island { area: 0.0, polygon_count: 0, point: Vec3::ZERO, bounds: Bounds::EMPTY };
        // Each with its area, and that of its largest polygon.
        let mut islands = vec![(empty, 0.0f64, 0.0); labels.count];
        for (tile, baked) in (0..).zip(self.tiles()) {
            for (polygon, face) in (0..).zip(baked.visible_faces()) {
                let (island, total, largest) = &mut islands[labels.of(Place { tile, polygon })];
                let area = plan_area(&face.corners);
                *total += f64::from(area);
                island.polygon_count += 1;
                island.bounds = island.bounds.union(face.bounds());
                if area > *largest {
                    let middle = flat(face.corners.iter().sum::<Vec3>()) / face.corners.len() as f32;
                    (*largest, island.point) = (area, raised(middle, face.height(&baked.heights, middle)));
                }
            }
        }
        let frame = self.pose().frame();
        let placed = |(island, area, _): (Island, f64, f32)| Island {
            area: area as f32,
            point: frame.world(island.point),
            bounds: frame.world_bounds(island.bounds),
            ..island
        };
        let mut islands: Vec<Island> = islands.into_iter().map(placed).collect();
        islands.sort_by(|a, b| b.area.total_cmp(&a.area));
        islands
    }

    /// Only the islands that can be reached from these points, so that roofs and sealed rooms go away.
    /// The bake's own links count as ways. The points are in world space, with the surface where it was baked.
    ///
    /// # Errors
    /// If a point is too far from the mesh, or there is none.
    pub fn reachable_from(
        &self,
        points: impl IntoIterator<Item = impl Into<Vec3>>,
    ) -> Result<Self, QueryError> {
        let mut labels = Labels::new(self);
        let filter = NavMeshQueryFilter::default().with_agent_type(self.settings().agent_type);
        let ends = |link: &BakedLink| {
            let island = |end: Vec3| Some(labels.of(labels.mesh.locate(end, &filter).ok()?.polygon.place()));
            Some((island(link.from)?, island(link.to)?, link.is_jump))
        };
        let crossings: Vec<Vec<_>> =
            self.tiles().iter().map(|tile| tile.links.iter().map(ends).collect()).collect();
        let mut ways = vec![Vec::new(); labels.count];
        for &(from, to, is_two_way) in crossings.iter().flatten().flatten() {
            ways[from].push(to);
            ways[to].extend(is_two_way.then_some(from));
        }

        let surface = labels.mesh.surfaces().next().map(|(id, _)| id);
        surface.and_then(|id| labels.mesh.set_surface_pose(id, self.pose()).ok());
        let island_at = |point: Vec3| {
            let at =
                labels.mesh.locate(point, &filter).map_err(|error| labels.mesh.explain(error, &filter))?;
            Ok::<_, QueryError>(labels.of(at.polygon.place()))
        };
        let mut open =
            points.into_iter().map(|point| island_at(point.into())).collect::<Result<Vec<_>, _>>()?;
        if open.is_empty() {
            return Err(QueryError::Unreachable);
        }
        let mut is_reached = vec![false; labels.count];
        while let Some(island) = open.pop() {
            is_reached[island] = true;
            open.append(&mut ways[island]);
        }
        let tiles =
            self.tiles().iter().zip(&labels.firsts).zip(crossings).map(|((tile, &first), crossings)| {
                let mut islands = labels.labels[first as usize..].iter();
                let mut is_next_lost = || islands.next().is_some_and(|&island| !is_reached[island as usize]);
                let hidden = tile.hidden.iter().map(|&hidden| hidden || is_next_lost()).collect();
                let links = tile
                    .links
                    .iter()
                    .zip(crossings)
                    .filter(|(_, ends)| ends.is_some_and(|ends| is_reached[ends.0]));
                Arc::new(BakedTile {
                    hidden,
                    links: links.map(|(link, _)| *link).collect(),
                    ..BakedTile::clone(tile)
                })
            });
        Ok(self.with_tiles(tiles.collect()))
    }
}
