//! Polygons before they are joined, and the heights inside them.

use glam::{Vec2, Vec3};
use prefetch_index::prefetch_index;
use smallvec::SmallVec;

use super::cells::Cells;
use crate::Bounds;
use crate::math::{cross, flat, magnitude, max, min, plan_area, ring, weld_distance};

/// Most corners of a baked polygon. It is Detour's limit too, so both can search the same mesh.
pub(crate) const MAX_CORNERS: usize = 6;

/// The number of no detail triangle.
pub(crate) const NO_TRIANGLE: u32 = u32::MAX;

pub(crate) type Corners = SmallVec<[Vec3; MAX_CORNERS]>;

/// A convex polygon in its surface's space.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Face {
    pub corners: Corners,
    pub area: u8,
    pub floor: Floor,
}

/// How to find the height inside a polygon.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Floor {
    /// The rise per metre along x and z, from the first corner.
    Plane(Vec2),
    /// The detail triangles with this number.
    Patch(u32),
}

impl Face {
    /// Merges corners that coincide. False if no more than a sliver is left.
    pub fn tidy(&mut self) -> bool {
        let Some(&first) = self.corners.first() else { return false };
        let weld = weld_distance(magnitude(flat(first))) * 0.5;
        let same = |a: Vec3, b: Vec3| flat(a).distance_squared(flat(b)) <= weld * weld;
        self.corners.dedup_by(|a, b| same(*a, *b));
        while self.corners.len() > 1 && same(first, self.corners[self.corners.len() - 1]) {
            self.corners.pop();
        }
        let perimeter: f32 = ring(&self.corners).map(|(&a, &b)| flat(a).distance(flat(b))).sum();
        self.corners.len() >= 3 && plan_area(&self.corners) > perimeter * weld * 0.25
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.corners.iter().copied())
    }

    /// The nearest point in three dimensions, which on a slope is not the one straight below. For a
    /// piece of a carved patch, it may lie on another piece.
    pub fn nearest_in_space(&self, heights: &Heights, point: Vec3) -> Vec3 {
        let mut best = (f32::INFINITY, point);
        let mut visit = |outline: &[Vec3]| {
            if Bounds::of(outline.iter().copied()).gap(point).length_squared() < best.0 {
                let near = nearest_on_outline(outline, point);
                best = if near.distance_squared(point) < best.0 {
                    (near.distance_squared(point), near)
                } else {
                    best
                };
            }
        };
        match self.floor {
            Floor::Plane(_) => visit(&self.corners),
            Floor::Patch(patch) => heights.patch(patch).for_each(|triangle| visit(&triangle)),
        }
        best.1
    }

    /// The height that the polygon is joined and cut at, which ignores any height mesh.
    pub fn height(&self, heights: &Heights, point: Vec2) -> f32 {
        self.height_after(heights, point, &mut { NO_TRIANGLE })
    }

    /// The same for a point that may be on the `triangle` of the last one.
    #[inline(always)]
    pub fn height_after(&self, heights: &Heights, point: Vec2, triangle: &mut u32) -> f32 {
        match self.floor {
            Floor::Plane(slope) => self.corners[0].y + slope.dot(point - flat(self.corners[0])),
            Floor::Patch(patch) => heights
                .well_inside(*triangle, patch, point)
                .or_else(|| heights.in_patch(patch, point, triangle))
                .unwrap_or_else(|| self.corners[0].y),
        }
    }
}

/// The triangles behind a tile's uneven polygons.
#[derive(Clone, Debug, Default)]
pub(crate) struct Heights {
    /// Each with the number of its patch, in rising order.
    pub detail: Vec<([Vec3; 3], u32)>,
    /// The level's own ground, for a height mesh.
    pub ground: Vec<[Vec3; 3]>,
    detail_cells: Cells,
    ground_cells: Cells,
    step: f32,
}

impl Heights {
    /// A face whose inside follows `detail`. The triangles are kept only if they are not one plane.
    pub fn face(&mut self, corners: Corners, area: u8, detail: &[[Vec3; 3]]) -> Face {
        const FLAT: f32 = 0.003;
        let first = corners[0];
        let normal: Vec3 = ring(&corners).map(|(&a, &b)| (a - first).cross(b - first)).sum();
        let slope = flat(normal) / -normal.y + Vec2::ZERO;
        let on_plane = |point: &Vec3| (first.y + slope.dot(flat(point - first)) - point.y).abs() <= FLAT;
        if corners.iter().chain(detail.as_flattened()).all(on_plane) {
            return Face { corners, area, floor: Floor::Plane(slope) };
        }
        let patch = self.detail.last().map_or(0, |last| last.1 + 1);
        if detail.is_empty() {
            self.detail.extend(corners[1..].windows(2).map(|pair| ([first, pair[0], pair[1]], patch)));
        }
        self.detail.extend(detail.iter().map(|&triangle| (triangle, patch)));
        Face { corners, area, floor: Floor::Patch(patch) }
    }

    /// Prepares the look-ups for points on `faces`.
    pub fn index(&mut self, faces: &[Face], step: f32) {
        let extent = Bounds::of(faces.iter().flat_map(|face| face.corners.iter().copied()));
        let padded = |triangle: [Vec3; 3]| Bounds::of(triangle).grown(Vec3::splat(0.05));
        let boxes: Vec<Bounds> = self.detail.iter().map(|&(triangle, _)| padded(triangle)).collect();
        self.detail_cells = Cells::new(extent, &boxes);
        self.ground_cells = Cells::new(extent, &self.ground.iter().copied().map(padded).collect::<Vec<_>>());
        self.step = step;
    }

    pub fn patch(&self, patch: u32) -> impl Iterator<Item = [Vec3; 3]> {
        let start = self.detail.partition_point(|entry| entry.1 < patch);
        self.detail[start..].iter().take_while(move |entry| entry.1 == patch).map(|entry| entry.0)
    }

    /// The triangles that a look-up at `point` may have to search if it tries `last` first, of the detail and of the ground.
    #[inline]
    pub fn near(&self, point: Vec2, last: u32) -> [&[u32]; 2] {
        let is_on_last =
            self.detail.get(last as usize).is_some_and(|(triangle, _)| may_hold(triangle, point));
        [
            if is_on_last { &[] } else { self.detail_cells.at(point) },
            if self.ground.is_empty() { &[] } else { self.ground_cells.at(point) },
        ]
    }

    #[inline]
    pub fn prefetch(&self, [detail, ground]: [&[u32]; 2]) {
        for &index in detail {
            // A triangle can lie across two cache lines.
            prefetch_index(&self.detail, index as usize);
            prefetch_index(&self.detail, (index as usize).wrapping_add(1));
        }
        ground.iter().for_each(|&index| prefetch_index(&self.ground, index as usize));
    }

    /// On the detail triangle with this number, if that is of `patch` and no other comes near `point`.
    #[inline(always)]
    fn well_inside(&self, number: u32, patch: u32, point: Vec2) -> Option<f32> {
        let (triangle, _) = self.detail.get(number as usize).filter(|(_, owner)| *owner == patch)?;
        interpolate(triangle, point).filter(|&(depth, _)| depth > 1e-3).map(|(_, y)| y)
    }

    /// On the first triangle that holds `point`, or else the one that it is least outside of. `number` is set to the likeliest.
    fn in_patch(&self, patch: u32, point: Vec2, number: &mut u32) -> Option<f32> {
        let near = self.detail_cells.at(point);
        // Which triangle it is cannot be foretold, so they are marked without a branch.
        let marks = near.iter().take(u64::BITS as usize).rev().fold(0, |marks, &index| {
            let (triangle, owner) = &self.detail[index as usize];
            marks << 1 | u64::from((*owner == patch) & may_hold(triangle, point))
        });
        let marked = near.get(marks.trailing_zeros() as usize).filter(|_| marks != 0);
        *number = marked.copied().unwrap_or(*number);
        match marked.and_then(|&index| interpolate(&self.detail[index as usize].0, point)) {
            Some((depth, y)) if depth >= 0.0 => Some(y),
            _ => self.by_patch(near, patch, point),
        }
    }

    /// The same, by trying each of those that are `near`.
    #[inline(never)]
    fn by_patch(&self, near: &[u32], patch: u32, point: Vec2) -> Option<f32> {
        let mut best: Option<(f32, f32)> = None;
        for &index in near {
            let (triangle, owner) = &self.detail[index as usize];
            let Some((depth, y)) = (*owner == patch).then(|| interpolate(triangle, point)).flatten() else {
                continue;
            };
            if depth >= 0.0 {
                return Some(y);
            }
            if best.is_none_or(|(deepest, _)| depth > deepest) {
                best = Some((depth, y));
            }
        }
        best.map(|(_, y)| y)
    }

    /// The highest true ground within a step of `y`, or else `y`.
    pub fn on_ground(&self, point: Vec2, y: f32) -> f32 {
        if self.ground.is_empty() {
            return y;
        }
        let heights =
            self.ground_cells.at(point).iter().filter_map(|&i| interpolate(&self.ground[i as usize], point));
        let near = heights.filter(|&(depth, ground)| depth >= -1e-5 && (ground - y).abs() <= self.step);
        near.map(|(_, ground)| ground).reduce(max).unwrap_or(y)
    }
}

/// The nearest point of a flat convex outline or of its inside.
fn nearest_on_outline(corners: &[Vec3], point: Vec3) -> Vec3 {
    let first = corners[0];
    let normal = ring(corners).map(|(&a, &b)| (a - first).cross(b - first)).sum::<Vec3>().normalize_or_zero();
    if ring(corners).all(|(&a, &b)| (b - a).cross(point - a).dot(normal) > 0.0) {
        return point - normal * normal.dot(point - first);
    }
    let on_edge = |(&a, &b): (&Vec3, &Vec3)| {
        a + (b - a) * ((point - a).dot(b - a) / max(a.distance_squared(b), 1e-12)).clamp(0.0, 1.0)
    };
    ring(corners)
        .map(on_edge)
        .fold(first, |a, b| if b.distance_squared(point) < a.distance_squared(point) { b } else { a })
}

/// False only if [`interpolate`] would find the point outside.
#[inline(always)]
fn may_hold(&[a, b, c]: &[Vec3; 3], point: Vec2) -> bool {
    let (to_b, to_c, offset) = (flat(b) - flat(a), flat(c) - flat(a), point - flat(a));
    let (area, at_b, at_c) = (cross(to_b, to_c), cross(offset, to_c), cross(to_b, offset));
    min(min(at_b * area, at_c * area), (area * 1.0001 - at_b - at_c) * area) >= 0.0
}

/// The least barycentric weight, negative outside, and the height at or near the point.
#[inline(always)]
fn interpolate(&[a, b, c]: &[Vec3; 3], point: Vec2) -> Option<(f32, f32)> {
    let (to_b, to_c, offset) = (flat(b - a), flat(c - a), point - flat(a));
    let area = cross(to_b, to_c);
    if area.abs() < 1e-9 {
        return None;
    }
    let (at_b, at_c) = (cross(offset, to_c) / area, cross(to_b, offset) / area);
    let at_a = 1.0 - at_b - at_c;
    let depth = min(at_a, min(at_b, at_c));
    let [at_a, at_b, at_c] = [at_a, at_b, at_c].map(|weight| max(weight, 0.0));
    Some((depth, a.y + (at_b * (b.y - a.y) + at_c * (c.y - a.y)) / (at_a + at_b + at_c)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_marked_or_remembered_triangle_gives_the_height_that_trying_each_does() {
        let point = |x: u32, z: u32| Vec3::new(x as f32 * 0.7, ((x * 7 + z * 13) % 5) as f32, z as f32 * 0.3);
        let squares = (0..64).map(|square| (square % 8, square / 8));
        // The two halves of a square wind opposite ways.
        let halves =
            |(x, z)| [point(x + 1, z), point(x, z + 1)].map(|c| [point(x, z), point(x + 1, z + 1), c]);
        let ground: Vec<_> = squares.flat_map(halves).collect();
        let above: Vec<_> =
            ground.iter().map(|triangle| triangle.map(|corner| corner + Vec3::Y * 9.0)).collect();
        let outline = Corners::from_slice(&[point(0, 0), point(8, 0), point(8, 8), point(0, 8)]);
        let mut heights = Heights::default();
        let faces = [&ground, &above].map(|detail| heights.face(outline.clone(), 0, detail));
        heights.index(&faces, 0.4);
        let mut last = [0; 2];
        // On corners and edges, inside, and a little outside.
        for (x, z) in (-1..42).flat_map(|x| (-1..42).map(move |z| (x, z))) {
            let at = Vec2::new(x as f32 * 0.14, z as f32 * 0.06);
            let found = [0, 1].map(|patch| heights.in_patch(patch, at, &mut 0).unwrap());
            assert_eq!(found, [0, 1].map(|patch| faces[patch].height_after(&heights, at, &mut last[patch])));
            assert_eq!(
                found,
                [0, 1].map(|patch| heights.by_patch(heights.detail_cells.at(at), patch, at).unwrap())
            );
            assert!((found[1] - found[0] - 9.0).abs() < 1e-4);
        }
    }
}
