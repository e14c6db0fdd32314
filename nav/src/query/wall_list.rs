//! The walls near one polygon, listed once so that a query need not go from polygon to polygon.

use glam::{Vec2, Vec3, Vec4};
use prefetch_index::prefetch_index;
use smallvec::{SmallVec, smallvec};

use super::walls::set_bits;
use crate::ids::Place;
use crate::math::{flat, max, min, raised, ring};
use crate::mesh::Edge;
use crate::{Bounds, NavMesh, NavMeshQueryFilter, PolygonId};

/// Walls are listed up to this many radii of the bake from the polygon.
const RANGE_RADII: f32 = 6.0;
const _: () = assert!(RANGE_RADII <= super::surroundings::RANGE_RADII);

/// With more walls or polygons than this in range, going through the nearest polygons is quicker.
const LONGEST: usize = 96;

/// Where the walls stand that fill up the last four.
const FAR: f32 = 1e12;

/// The x and z of where four walls start, and of where they end.
#[repr(align(64))]
struct Four([Vec4; 4]);

/// The walls that face one polygon from within a few radii. A change of the mesh in its
/// [surroundings](super::polygon_surroundings) outdates it.
#[derive(Default)]
pub struct WallList {
    fours: Box<[Four]>,
    /// Metres. It is 0 if the polygon has no list.
    range: f32,
    tolerance: f32,
    /// A bit for each area in range.
    areas: u32,
}

impl WallList {
    /// It serves no query if the ground nearby has a pose of its own, has floors over each other, or has very many walls.
    pub fn new(nav: &NavMesh, polygon: PolygonId) -> Self {
        nav.resolve(polygon).and_then(|(_, at)| Self::of(nav, at)).unwrap_or_default()
    }

    fn of(nav: &NavMesh, start: Place) -> Option<Self> {
        let (tile, outline) = (nav.tile(start), nav.edges(start));
        let (settings, tolerance) = (nav.surface_at(tile).settings(), tile.tolerance);
        let bounds_of = |at: Place| {
            let tile = nav.tile(at);
            Some(tile.shape.as_ref().filter(|_| tile.in_world_space)?.boxes[at.polygon as usize])
        };
        let (range, own) = (settings.radius * RANGE_RADII, bounds_of(start)?);
        let (low, high) = (flat(own.min) - range, flat(own.max) + range);
        let is_in_range = |a: Vec2, b: Vec2| {
            let is_beyond =
                |edge: &Edge| min(edge.normal.dot(a - edge.a), edge.normal.dot(b - edge.a)) > range;
            (a.min(b).cmple(high) & a.max(b).cmpge(low)).all() && !outline.iter().any(is_beyond)
        };
        let faces =
            |wall: &Edge| outline.iter().any(|own| wall.normal.dot(own.a - wall.a) <= tolerance * 2.0);
        let mut polygons: SmallVec<[Place; 64]> = smallvec![start];
        let mut walls: SmallVec<[[Vec2; 2]; 64]> = SmallVec::new();
        let (mut next, mut areas, mut all) = (0, 0, own);
        while let Some(&at) = polygons.get(next) {
            (next, areas, all) = (next + 1, areas | 1 << (nav.area(at) & 31), all.union(bounds_of(at)?));
            for (edge, end) in ring(nav.edges(at)).filter(|(edge, end)| is_in_range(edge.a, end.a)) {
                if !edge.is_open(u32::MAX) {
                    let is_wall = edge.a.distance_squared(end.a) > tolerance * tolerance;
                    walls.extend((is_wall && faces(edge)).then_some([edge.a, end.a]));
                } else if !polygons.contains(&edge.to) {
                    polygons.push(edge.to);
                }
            }
            // Ground that climbs out of the polygon's surroundings could change unnoticed.
            let climb = max(all.max.y - own.max.y, own.min.y - all.min.y);
            if walls.len().max(polygons.len()) > LONGEST || climb > range + settings.height {
                return None;
            }
        }
        // Floors that lie over each other are a height apart.
        let could_overlap = |a: Bounds, b: Bounds| {
            let is_apart = max(a.max.y - b.min.y, b.max.y - a.min.y) >= settings.height * 0.5;
            is_apart && (flat(a.min).cmplt(flat(b.max)) & flat(b.min).cmplt(flat(a.max))).all()
        };
        let overlap = |a: Place, b: Place| {
            bounds_of(a).zip(bounds_of(b)).is_some_and(|(a, b)| could_overlap(a, b))
                && !is_outside(nav.edges(a), nav.edges(b), tolerance)
                && !is_outside(nav.edges(b), nav.edges(a), tolerance)
        };
        let has_floors = !walls.is_empty()
            && could_overlap(all, all)
            && polygons
                .iter()
                .enumerate()
                .any(|(count, &a)| polygons[..count].iter().any(|&b| overlap(a, b)));
        (!has_floors).then(|| Self {
            fours: walls.chunks(4).map(Four::of).collect(),
            range: range - tolerance,
            tolerance,
            areas,
        })
    }

    /// Heap bytes.
    pub fn memory_bytes(&self) -> usize {
        size_of_val(&*self.fours)
    }

    /// Asks the first of them into the cache.
    #[inline(always)]
    pub fn prefetch(&self) {
        (0..8).for_each(|four| prefetch_index(&self.fours, four));
    }

    /// As [`walls_from_above`](super::walls_from_above) for a point of its polygon, or `None` if the list does not serve
    /// this `range` and `filter`. The order is another, and it may add walls that lie behind those.
    #[inline(always)]
    pub fn near(
        &self,
        point: Vec3,
        range: f32,
        filter: &NavMeshQueryFilter,
        mut visit: impl FnMut(Vec3, Vec3),
    ) -> Option<f32> {
        if range >= self.range || self.areas & !filter.area_mask != 0 {
            return None;
        }
        let (mut nearest, mut marks) = (Vec4::splat(self.range * self.range), 0_u128);
        for &Four([from_x, from_z, to_x, to_z]) in self.fours.iter().rev() {
            let ([x, z], [span_x, span_z]) =
                ([point.x - from_x, point.z - from_z], [to_x - from_x, to_z - from_z]);
            let length_squared = span_x * span_x + span_z * span_z;
            let share = ((x * span_x + z * span_z) / length_squared).clamp(Vec4::ZERO, Vec4::ONE);
            let [miss_x, miss_z] = [x - span_x * share, z - span_z * share];
            let (squared, before) = (miss_x * miss_x + miss_z * miss_z, span_x * z - span_z * x);
            let faces = (before * before.abs()).cmpge(length_squared * -(self.tolerance * self.tolerance));
            nearest = nearest.min(squared);
            marks = marks << 4 | u128::from((faces & squared.cmple(Vec4::splat(range * range))).bitmask());
        }
        for index in set_bits(marks as u64).chain(set_bits((marks >> 64) as u64).map(|index| index + 64)) {
            let [from_x, from_z, to_x, to_z] = self.fours[index / 4].0.each_ref().map(|part| part[index % 4]);
            visit(raised(Vec2::new(from_x, from_z), 0.0), raised(Vec2::new(to_x, to_z), 0.0));
        }
        Some(nearest.min_element().sqrt())
    }
}

/// Whether one edge of `polygon` has all of `other` outside it.
fn is_outside(other: &[Edge], polygon: &[Edge], tolerance: f32) -> bool {
    polygon
        .iter()
        .any(|edge| other.iter().all(|corner| edge.normal.dot(corner.a - edge.a) >= -tolerance * 2.0))
}

impl Four {
    fn of(walls: &[[Vec2; 2]]) -> Self {
        let mut parts = [FAR, FAR, FAR * 2.0, FAR].map(Vec4::splat);
        for (lane, [from, to]) in walls.iter().enumerate() {
            parts.iter_mut().zip([from.x, from.y, to.x, to.y]).for_each(|(part, value)| part[lane] = value);
        }
        Self(parts)
    }
}
