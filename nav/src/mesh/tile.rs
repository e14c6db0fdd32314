//! A tile as queries see it: polygons whose every edge is either a wall or a way to one neighbour.

use std::ops::Range;
use std::sync::Arc;

use glam::{Mat4, Vec2, Vec4};
use prefetch_index::prefetch_index;

use super::{TileShape, Zone};
use crate::data::NO_TRIANGLE;
use crate::detour::TileCache;
use crate::ids::Place;
use crate::math::{cross, nearest_on_segment, ring};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Polygon {
    /// The height at the first corner, and the rise per metre from there.
    pub y: f32,
    pub slope: Vec2,
    pub first_edge: u32,
    pub edge_count: u32,
    pub area: u8,
    /// Whether `y` and `slope` do not tell the height.
    pub uneven: bool,
    /// A bit for each edge that is neither a wall nor the way into a dead end; 0 if there are over 16.
    pub through_edges: u16,
}

impl Polygon {
    /// Among those of its tile.
    #[inline]
    pub fn edges(&self) -> Range<usize> {
        self.first_edge as usize..self.first_edge as usize + self.edge_count as usize
    }
}

#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
pub(crate) struct Edge {
    /// Where the edge starts; it ends where the next starts. Seen from inside, this is its right end.
    pub a: Vec2,
    pub normal: Vec2,
    /// [`Place::NONE`] for a wall.
    pub to: Place,
    /// The row of `a` in the surface's landmarks, if it has one.
    pub landmark_row: u32,
    pub to_area: u8,
    /// Whether the neighbour is known to have no other, so that no route passes through it.
    pub to_leaf: bool,
    /// Whether all that lies behind the edge is within this tile, and has no other way out.
    pub to_dead_end: bool,
    /// Whether a wall of this tile is known to end at `a`.
    pub at_wall: bool,
}

impl Edge {
    #[inline]
    pub fn is_open(&self, area_mask: u32) -> bool {
        (self.to.tile != u32::MAX) & (area_mask >> (self.to_area & 31) & 1 != 0)
    }
}

/// A bit for each of up to 64 edges, from the bits that `test` gives for four. That is given the x and z of their starts and
/// of their normals. Which edges pass cannot be foretold, so they are marked without a branch.
#[inline(always)]
pub(crate) fn mark_edges<const N: usize>(edges: &[Edge], test: impl Fn([Vec4; 4]) -> [u32; N]) -> [u64; N] {
    let (mut marks, last) = ([0; N], edges.len() - 1);
    for first in (0..edges.len()).step_by(4) {
        let at = |lane: usize| {
            let Edge { a, normal, .. } = edges[last.min(first + lane)];
            Vec4::new(a.x, a.y, normal.x, normal.y)
        };
        let four = Mat4::from_cols(at(0), at(1), at(2), at(3)).transpose();
        for (marks, bits) in marks.iter_mut().zip(test([four.x_axis, four.y_axis, four.z_axis, four.w_axis]))
        {
            *marks |= u64::from(bits) << first;
        }
    }
    marks.iter_mut().for_each(|marks| *marks &= u64::MAX >> (63 - last));
    marks
}

/// For sets of a tile's polygons that may hold a few too many.
#[inline(always)]
pub(crate) fn polygon_bit(polygon: u32) -> u64 {
    1 << (polygon % u64::BITS)
}

/// One slot for a tile. It has no polygons while it is free, unloaded or switched off.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tile {
    /// Rises whenever the slot's polygons change, which makes their ids stale.
    pub salt: u32,
    pub surface: u32,
    pub polygons: Arc<[Polygon]>,
    pub edges: Arc<[Edge]>,
    /// How far, in metres, a point may be from a line and still count as on it.
    pub tolerance: f32,
    /// Whether the surface is unrotated and at the origin for good.
    pub in_world_space: bool,
    pub is_platform: bool,
    pub is_joined: bool,
    /// Where its polygons and edges start in tables of the whole mesh, and how many there is room for.
    pub polygons_before: u32,
    pub edges_before: u32,
    pub room: [u32; 2],
    /// By patch.
    pub zones: Arc<[Zone]>,
    pub shape: Option<Arc<TileShape>>,
    /// Pairs of patches that touch: one of this tile, then a tile and one of its own.
    pub borders: Arc<[(u32, u32, u32)]>,
    /// By polygon: its own [bit](polygon_bit), and those of the dead ends that lie behind it.
    pub behind: Arc<[u64]>,
    /// Detour's form of the polygons and edges. It is empty until Detour is asked for a route.
    pub detour: Arc<TileCache>,
}

impl Tile {
    pub fn patch_count(&self) -> u32 {
        self.shape.as_ref().map_or(0, |shape| shape.patches.len() as u32)
    }

    pub fn patch_area(&self, patch: u32) -> u8 {
        self.shape.as_ref().map_or(0, |shape| shape.patches[patch as usize].area)
    }

    #[inline(always)]
    pub fn prefetch_edges(&self, polygon: u32) {
        let Polygon { first_edge, edge_count, .. } = self.polygons[polygon as usize];
        // Two edges to a cache line. A fixed count costs less than a loop that cannot be foretold.
        for edge in [0, 2, 4, 6, 8] {
            prefetch_index(&self.edges, (first_edge + edge.min(edge_count - 1)) as usize);
        }
    }

    #[inline]
    pub fn edges_of(&self, polygon: &Polygon) -> &[Edge] {
        &self.edges[polygon.edges()]
    }

    #[inline]
    pub fn height(&self, index: u32, point: Vec2) -> f32 {
        self.height_after(index, point, &mut { NO_TRIANGLE })
    }

    /// The same for a point that may be on the detail `triangle` of the last one.
    #[inline]
    pub fn height_after(&self, index: u32, point: Vec2, triangle: &mut u32) -> f32 {
        let polygon = &self.polygons[index as usize];
        match &self.shape {
            Some(shape) if polygon.uneven => uneven_height(shape, index, point, triangle),
            _ => polygon.y + polygon.slope.dot(point - self.edges[polygon.first_edge as usize].a),
        }
    }

    /// The point itself if it is inside the polygon, or else the nearest point of its outline.
    pub fn nearest(&self, index: u32, point: Vec2) -> Vec2 {
        let edges = self.edges_of(&self.polygons[index as usize]);
        // Counting crossings stays right where rounding has dented the outline.
        let crosses = |(a, b): &(&Edge, &Edge)| {
            (a.a.y > point.y) != (b.a.y > point.y) && (cross(b.a - a.a, point - a.a) > 0.0) == (b.a.y > a.a.y)
        };
        if ring(edges).filter(crosses).count() % 2 == 1 {
            return point;
        }
        let mut best = (f32::INFINITY, edges[0].a);
        for (edge, next) in ring(edges) {
            let near = nearest_on_segment(point, edge.a, next.a);
            if near.distance_squared(point) < best.0 {
                best = (near.distance_squared(point), near);
            }
        }
        best.1
    }

    pub fn middle(&self, index: u32) -> Vec2 {
        let edges = self.edges_of(&self.polygons[index as usize]);
        edges[0].a + edges.iter().map(|edge| edge.a - edges[0].a).sum::<Vec2>() / edges.len() as f32
    }
}

fn uneven_height(shape: &TileShape, index: u32, point: Vec2, triangle: &mut u32) -> f32 {
    let heights = &shape.baked.heights;
    heights.on_ground(point, shape.faces[index as usize].height_after(heights, point, triangle))
}
