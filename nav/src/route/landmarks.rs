//! Walking distances from a few far points of a surface to every corner of its polygons.
//!
//! Two points are at least as far apart as their distances from a landmark differ (Goldberg and
//! Harrelson, 2005), which tells a search about the walls ahead. Carving, costs and masks only make
//! routes longer, so the table follows from the baked data alone.

use std::collections::{BTreeMap, VecDeque};

use glam::Vec2;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::frontier::{Everywhere, Frontier, Ground};
use crate::data::Face;
use crate::ids::Place;
use crate::math::{cross, flat, max, min, ring};
use crate::mesh::{Edge, TileShape};
use crate::{NavMesh, NavMeshData, NavMeshQueryFilter};

const COUNT: usize = 16;
/// A landmass with fewer polygons is quick to search without landmarks.
const MIN_POLYGONS: usize = 512;
const NO_ROW: u32 = u32::MAX;

/// Distances in units of [`Landmarks::metres`].
#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
struct Row([i16; COUNT]);

/// The bits of a corner's x and z, and its storey.
type Key = (u32, u32, i32);

#[derive(Debug, Default)]
pub(crate) struct Landmarks {
    /// Sorted, each with its row.
    keys: Vec<(Key, u32)>,
    rows: Vec<Row>,
    metres: f32,
    storey: f32,
}

/// The least and the most that a point can be from each landmark.
#[derive(Clone, Copy, Debug)]
pub(super) struct LandmarkBounds([Row; 2]);

/// A corner of a polygon, and its row.
struct Mark {
    a: Vec2,
    row: u32,
}

impl Landmarks {
    pub fn new(data: &NavMeshData) -> Self {
        if data.polygon_count() < MIN_POLYGONS {
            return Self::default();
        }
        let nav = NavMesh::unplaced(data);
        let mut table = Self { storey: data.settings().height * 0.5, ..Self::default() };
        let places = (0..).zip(nav.tiles.iter()).flat_map(|(slot, tile)| {
            (0..tile.polygons.len() as u32).map(move |polygon| Place { tile: slot, polygon })
        });
        let places: Vec<Place> = places.collect();
        let row_of_edge = table.number_corners(&nav, &places);

        let mut landmasses = BTreeMap::<_, Vec<_>>::new();
        for &at in &places {
            landmasses.entry(nav.regions().landmass(nav.zone(at))).or_default().push(at);
        }
        let landmasses: Vec<_> =
            landmasses.into_values().filter(|landmass| landmass.len() >= MIN_POLYGONS).collect();
        let sides = Sides::new(&nav, &places, &row_of_edge, table.keys.len());
        let measure = |landmark| {
            sides.tightened(distances(&nav, &landmasses, landmark, &row_of_edge, table.keys.len()))
        };
        let columns: Vec<Vec<f32>> = (0..COUNT).into_par_iter().map(measure).collect();
        let known = |distance: f32| if distance.is_finite() { distance } else { 0.0 };
        table.metres = columns.iter().flatten().copied().map(known).fold(1.0, max) / f32::from(i16::MAX);
        let row = |row: usize| Row(std::array::from_fn(|k| (known(columns[k][row]) / table.metres) as i16));
        Self { rows: (0..table.keys.len()).map(row).collect(), ..table }
    }

    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    fn key(&self, corner: Vec2, height: f32) -> Key {
        (corner.x.to_bits(), corner.y.to_bits(), (height / self.storey) as i32)
    }

    /// Gives each distinct corner a row, in the order of the polygons so that near ones are near in
    /// memory. Returns the row of every edge's start.
    fn number_corners(&mut self, nav: &NavMesh, places: &[Place]) -> Vec<u32> {
        let mut corners: Vec<(Key, usize)> = Vec::new();
        for &at in places {
            let Some(shape) = &nav.tile(at).shape else { continue };
            for edge in nav.edges(at) {
                corners.push((self.key(edge.a, shape.height(at.polygon, edge.a)), corners.len()));
            }
        }
        corners.sort_unstable();
        let mut groups: Vec<&[(Key, usize)]> = corners.chunk_by(|a, b| a.0 == b.0).collect();
        groups.sort_unstable_by_key(|group| group[0].1);
        let mut row_of_edge = vec![0; corners.len()];
        for (row, group) in (0..).zip(groups) {
            self.keys.push((group[0].0, row));
            group.iter().for_each(|&(_, edge)| row_of_edge[edge] = row);
        }
        self.keys.sort_unstable();
        row_of_edge
    }

    /// The row of a corner. One that carving made has none.
    pub fn row(&self, shape: &TileShape, face: u32, corner: Vec2) -> u32 {
        if self.is_empty() { NO_ROW } else { self.row_at(corner, shape.height(face, corner)) }
    }

    fn row_at(&self, corner: Vec2, height: f32) -> u32 {
        let found = self.keys.binary_search_by_key(&self.key(corner, height), |entry| entry.0);
        found.map_or(NO_ROW, |index| self.keys[index].1)
    }

    /// The landmark bounds of a point in the polygon with these edges, if any of its corners has a row.
    pub(super) fn bounds(&self, edges: &[Edge], point: Vec2) -> Option<LandmarkBounds> {
        let corners = edges.iter().map(|edge| Mark { a: edge.a, row: edge.landmark_row });
        self.bounds_among(&corners.collect::<SmallVec<[_; 16]>>(), point)
    }

    /// The same from the baked polygon that a face is part of, which no carver and no neighbour changes.
    pub(super) fn baked_bounds(&self, shape: &TileShape, face: u32, point: Vec2) -> Option<LandmarkBounds> {
        let (own, heights) = (&shape.faces[face as usize], &shape.baked.heights);
        let middle = own.corners.iter().map(|&corner| flat(corner)).sum::<Vec2>() / own.corners.len() as f32;
        let holds = |baked: &&Face| {
            ring(&baked.corners).all(|(&a, &b)| cross(flat(b - a), middle - flat(a)) >= 0.0)
                && (baked.height(heights, middle) - own.height(heights, middle)).abs() < self.storey
        };
        let baked = if shape.cuts.is_empty() { own } else { shape.baked.visible_faces().find(holds)? };
        let corners = baked.corners.iter().map(|&corner| flat(corner));
        let corners = corners.map(|a| Mark { a, row: self.row_at(a, baked.height(heights, a)) });
        self.bounds_among(&corners.collect::<SmallVec<[_; 16]>>(), point)
    }

    fn bounds_among(&self, edges: &[Mark], point: Vec2) -> Option<LandmarkBounds> {
        let row = |edge: &Mark| self.rows.get(edge.row as usize);
        let (mut least, mut most) = ([0.0; COUNT], [f32::INFINITY; COUNT]);
        for (edge, row) in edges.iter().filter_map(|edge| Some((edge, row(edge)?))) {
            let reach = edge.a.distance(point) / self.metres;
            for (k, &distance) in row.0.iter().enumerate() {
                least[k] = max(least[k], f32::from(distance) - reach);
                most[k] = min(most[k], f32::from(distance) + reach);
            }
        }
        // Between three corners, distances from afar are all but linear.
        let between = edges[1..].windows(2).find_map(|pair| {
            let corners = [&edges[0], &pair[0], &pair[1]];
            let weights =
                [0, 1, 2].map(|i| cross(corners[(i + 1) % 3].a - point, corners[(i + 2) % 3].a - point));
            let total: f32 = weights.iter().sum();
            let rows = [row(corners[0])?, row(corners[1])?, row(corners[2])?];
            let blend = |k: usize| (0..3).map(|i| f32::from(rows[i].0[k]) * weights[i]).sum::<f32>() / total;
            (total > 1e-4 && weights.iter().all(|&weight| weight >= -0.01 * total))
                .then(|| std::array::from_fn(blend))
        });
        let ends = between.map_or([least, most], |blend: [f32; COUNT]| [blend; 2]);
        most[0]
            .is_finite()
            .then(|| LandmarkBounds(ends.map(|end| Row(end.map(|distance| max(distance, 0.0) as i16)))))
    }

    /// The least walk, in metres, between the points with these bounds.
    pub(super) fn between(
        &self,
        LandmarkBounds([least, most]): &LandmarkBounds,
        other: &LandmarkBounds,
    ) -> f32 {
        let (mut widest, LandmarkBounds([low, high])) = (0, other);
        for k in 0..COUNT {
            widest = widest.max(least.0[k].wrapping_sub(high.0[k]).max(low.0[k].wrapping_sub(most.0[k])));
        }
        f32::from(widest) * self.metres
    }

    /// The least walk, in metres, between a corner and the point with these bounds.
    #[inline(always)]
    pub(super) fn estimate(&self, row: u32, bounds: &LandmarkBounds) -> Option<f32> {
        Some(f32::from(widest_gap(self.rows.get(row as usize)?, bounds)) * self.metres)
    }
}

/// Kept out of line, since inside the search the compiler no longer vectorises it.
#[inline(never)]
fn widest_gap(row: &Row, LandmarkBounds([least, most]): &LandmarkBounds) -> i16 {
    let mut widest = 0;
    for k in 0..COUNT {
        widest = widest.max(row.0[k].wrapping_sub(most.0[k]).max(least.0[k].wrapping_sub(row.0[k])));
    }
    widest
}

/// The sides of all polygons, as ways from row to row.
struct Sides {
    /// Where the ways from each row start, and then where the last end.
    starts: Vec<u32>,
    /// From, to and the length.
    ways: Vec<(u32, u32, f32)>,
}

impl Sides {
    /// A gain below this many metres may be rounding.
    const SLACK: f32 = 0.05;

    fn new(nav: &NavMesh, places: &[Place], row_of_edge: &[u32], rows: usize) -> Self {
        let corners = |at: Place| {
            let tile = nav.tile(at);
            let first = tile.edges_before + tile.polygons[at.polygon as usize].first_edge;
            nav.edges(at).iter().zip(&row_of_edge[first as usize..])
        };
        let mut ways = Vec::new();
        for &at in places {
            for ((edge, &from), next) in corners(at).zip(corners(at).cycle().skip(1)) {
                // Two tiles may differ in the last bits of a common corner, which then has two rows.
                let across = (edge.to != Place::NONE && edge.to.tile != at.tile).then(|| corners(edge.to));
                for (other, &to) in across.into_iter().flatten().chain([next]) {
                    ways.extend(
                        [(from, to), (to, from)].map(|(from, to)| (from, to, edge.a.distance(other.a))),
                    );
                }
            }
        }
        ways.sort_unstable_by_key(|way| (way.0, way.1));
        ways.dedup_by_key(|way| (way.0, way.1));
        let starts = (0..=rows as u32).map(|row| ways.partition_point(|way| way.0 < row) as u32).collect();
        Self { starts, ways }
    }

    /// The search keeps one way across each edge, which can be metres too long at the end of a long one. Two corners
    /// would then seem further apart than the side between them, and routes would shun both.
    fn tightened(&self, mut distances: Vec<f32>) -> Vec<f32> {
        let mut queue: VecDeque<usize> = (0..distances.len()).collect();
        while let Some(row) = queue.pop_front() {
            for &(_, to, length) in &self.ways[self.starts[row] as usize..self.starts[row + 1] as usize] {
                if distances[row] + length + Self::SLACK < distances[to as usize] {
                    distances[to as usize] = distances[row] + length;
                    queue.push_back(to as usize);
                }
            }
        }
        distances
    }
}

/// The distance of every row from one landmark of its landmass: the polygon nearest to that
/// landmark's point on the landmass's bounding rectangle.
fn distances(
    nav: &NavMesh,
    landmasses: &[Vec<Place>],
    landmark: usize,
    row_of_edge: &[u32],
    rows: usize,
) -> Vec<f32> {
    let mut distances = vec![f32::INFINITY; rows];
    let filter = NavMeshQueryFilter::default();
    let ground = Ground { nav, topology: nav.topology(), filter: &filter, jams: &[] };
    let mut frontier = Frontier::default();
    let along = (landmark / 4) as f32 / (COUNT / 4) as f32;
    let share =
        Vec2::from([(along, 0.0), (1.0, along), (1.0 - along, 1.0), (0.0, 1.0 - along)][landmark % 4]);
    for landmass in landmasses {
        let middles = || landmass.iter().map(|&at| (at, nav.tile(at).middle(at.polygon)));
        let (low, high) =
            middles().fold((Vec2::MAX, Vec2::MIN), |(low, high), (_, p)| (low.min(p), high.max(p)));
        let distance = |point: Vec2| point.distance_squared(low + (high - low) * share);
        let Some((at, point)) = middles().min_by(|a, b| distance(a.1).total_cmp(&distance(b.1))) else {
            continue;
        };
        frontier.start(ground, at, point);
        while let Some(index) = frontier.pop() {
            let node = &frontier.nodes[index as usize];
            let tile = nav.tile(node.at);
            let first = tile.edges_before + tile.polygons[node.at.polygon as usize].first_edge;
            for (edge, &row) in nav.edges(node.at).iter().zip(&row_of_edge[first as usize..]) {
                distances[row as usize] =
                    min(distances[row as usize], node.cone.cost_to(&frontier.pivots, edge.a, 1.0));
            }
            frontier.expand(ground, &Everywhere, index);
        }
    }
    distances
}
