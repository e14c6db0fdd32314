//! The heights of a polygon: Delaunay triangles, refined where they are furthest from the voxels.
//!
//! Points are in voxels, with x and y in the plane and z up.

use std::ops::Range;

use glam::{DVec2, DVec3, IVec2};

use super::floors::{CORNERS, NONE};
use super::regions::Plan;
use crate::math::ring;

/// The spacing of height samples, in voxels.
const SPACING: i32 = 6;
/// How far the triangles may be from a sample, in voxels. Rounding alone puts a plane up to 1 away.
const HEIGHT_ERROR: f64 = 1.0 + 1e-6;
/// Areas below this, in square voxels, are rounding.
const TINY: f64 = 1e-6;

pub(super) struct Relief {
    pub corners: Vec<DVec3>,
    /// With positive area in the plane.
    pub triangles: Vec<[DVec3; 3]>,
}

struct Sample {
    point: DVec3,
    triangle: [usize; 3],
    error: f64,
}

/// The heights of a convex polygon of the region in `plan`, or `None` if they take over `most_points`.
pub(super) fn relief(
    plan: &Plan,
    polygon: &[IVec2],
    tile: &Range<i32>,
    most_points: usize,
) -> Option<Relief> {
    let corners: Vec<DVec3> = polygon.iter().map(|corner| on_ground(plan, corner.as_dvec2())).collect();
    let mut points = Vec::new();
    for (&a, &b) in ring(&corners) {
        let is_rim = |a: f64, b: f64| a == b && (a == f64::from(tile.start) || a == f64::from(tile.end));
        // The next tile has other corners along the rim, and joins only where the heights agree.
        let spacing = if is_rim(a.x, b.x) || is_rim(a.y, b.y) { 1 } else { SPACING };
        points.push(a);
        points.extend(bends(plan, a, b, spacing));
    }
    let mut triangles = Vec::new();
    triangulate(&points, 0, points.len() - 1, &mut triangles);
    let mut samples: Vec<Sample> =
        inner_points(polygon).map(|at| locate(on_ground(plan, at.as_dvec2()), &points, &triangles)).collect();
    while points.len() <= most_points {
        let worst = (0..samples.len()).max_by(|&a, &b| samples[a].error.total_cmp(&samples[b].error));
        let Some(worst) = worst.filter(|&worst| samples[worst].error > HEIGHT_ERROR) else {
            let triangles = triangles.iter().map(|triangle| triangle.map(|index| points[index])).collect();
            return Some(Relief { corners, triangles });
        };
        // Bowyer and Watson's insertion.
        let point = samples.swap_remove(worst).point;
        let removed: Vec<[usize; 3]> = triangles
            .extract_if(.., |triangle| is_in_circle(triangle.map(|index| points[index]), point))
            .collect();
        let edges = || removed.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        let first_new = triangles.len();
        let rim = edges().filter(|&[a, b]| !edges().any(|other| other == [b, a]));
        triangles.extend(rim.map(|[a, b]| [a, b, points.len()]));
        points.push(point);
        for sample in samples.iter_mut().filter(|sample| removed.contains(&sample.triangle)) {
            *sample = locate(sample.point, &points, &triangles[first_new..]);
        }
    }
    None
}

/// The point at the height of the region's floors, or of those that they lead to just outside it.
fn on_ground(plan: &Plan, point: DVec2) -> DVec3 {
    let (floors, voxel) = (plan.floors(), point.floor().as_ivec2());
    let place = |floor: u32| IVec2::new(floors.at(floor).x.into(), floors.at(floor).z.into());
    let mut floor = plan.at(voxel.x, voxel.y);
    let mut reach = 0;
    // A polygon strays from its region by little more than a voxel, and a region is never empty.
    while floor == NONE {
        reach += 1;
        let around = (-reach..=reach).flat_map(|z| (-reach..=reach).map(move |x| voxel + IVec2::new(x, z)));
        let distance = |&floor: &u32| (place(floor).as_dvec2() + 0.5 - point).abs().max_element().to_bits();
        let held = around.map(|at| plan.at(at.x, at.y)).filter(|&floor| floor != NONE);
        floor = held.min_by_key(distance).unwrap_or(NONE);
    }
    let offset = loop {
        let offset = point - place(floor).as_dvec2();
        let is_beyond = [offset.x > 1.0, offset.y > 1.0, offset.x < 0.0, offset.y < 0.0];
        match (0..4).find(|&side| is_beyond[side] && floors.beside(floor, side) != NONE) {
            Some(side) => floor = floors.beside(floor, side),
            None => break offset.clamp(DVec2::ZERO, DVec2::ONE),
        }
    };
    let share =
        |corner: usize| (1.0 - (IVec2::from(CORNERS[corner]).as_dvec2() - offset).abs()).element_product();
    let heights = (0..4)
        .filter(|&corner| share(corner) > 0.0)
        .map(|corner| share(corner) * f64::from(floors.corner_height(floor, corner)));
    point.extend(heights.sum())
}

/// The points between two corners that an edge needs to follow the ground, the same from either end.
fn bends(plan: &Plan, a: DVec3, b: DVec3, spacing: i32) -> Vec<DVec3> {
    if (b.x, b.y) < (a.x, a.y) {
        return bends(plan, b, a, spacing).into_iter().rev().collect();
    }
    let (from, span) = (a.truncate(), (b - a).truncate());
    let steps = (span.length() / f64::from(spacing)).ceil();
    let between = (1..steps as usize).map(|step| on_ground(plan, from + span * step as f64 / steps));
    let samples: Vec<DVec3> = [a].into_iter().chain(between).chain([b]).collect();
    let (mut bends, mut start, mut ends) = (Vec::new(), 0, vec![samples.len() - 1]);
    while let Some(&end) = ends.last() {
        let slope = (samples[end].z - samples[start].z) / (end - start) as f64;
        let error =
            |index: usize| (samples[start].z + slope * (index - start) as f64 - samples[index].z).abs();
        match (start + 1..end).max_by(|&a, &b| error(a).total_cmp(&error(b))) {
            Some(worst) if error(worst) > HEIGHT_ERROR => ends.push(worst),
            _ => {
                ends.pop();
                bends.extend((!ends.is_empty()).then_some(samples[end]));
                start = end;
            }
        }
    }
    bends
}

/// The Delaunay triangles of the convex outline from `first` to `last`, whose points may be in line.
fn triangulate(points: &[DVec3], first: usize, last: usize, triangles: &mut Vec<[usize; 3]>) {
    let cotangent = |apex: usize| {
        let [to_first, to_last] = [first, last].map(|end| (points[end] - points[apex]).truncate());
        let area = to_last.perp_dot(to_first);
        (area > TINY).then(|| (to_first.dot(to_last) / area, apex))
    };
    if let Some((_, apex)) = (first + 1..last).filter_map(cotangent).min_by(|a, b| a.0.total_cmp(&b.0)) {
        triangles.push([first, apex, last]);
        triangulate(points, first, apex, triangles);
        triangulate(points, apex, last, triangles);
    }
}

/// The points of the sampling grid that are at least a voxel inside the polygon.
fn inner_points(polygon: &[IVec2]) -> impl Iterator<Item = IVec2> {
    let low = polygon.iter().copied().fold(IVec2::MAX, IVec2::min) / SPACING;
    let high = polygon.iter().copied().fold(IVec2::MIN, IVec2::max) / SPACING;
    let grid = (low.y..=high.y).flat_map(move |z| (low.x..=high.x).map(move |x| IVec2::new(x, z) * SPACING));
    grid.filter(|&point| {
        ring(polygon).all(|(&a, &b)| {
            let area = i64::from((b - a).perp_dot(point - a));
            area > 0 && area * area >= a.distance_squared(b).into()
        })
    })
}

fn locate(point: DVec3, points: &[DVec3], triangles: &[[usize; 3]]) -> Sample {
    let within = |&triangle: &[usize; 3]| {
        let [a, b, c] = triangle.map(|index| points[index] - point);
        let weights = DVec3::from([(b, c), (c, a), (a, b)].map(|(p, q)| p.truncate().perp_dot(q.truncate())));
        (weights.min_element() >= -TINY).then(|| {
            let error = (weights.dot(DVec3::new(a.z, b.z, c.z)) / weights.element_sum()).abs();
            Sample { point, triangle, error }
        })
    };
    triangles.iter().find_map(within).unwrap_or(Sample { point, triangle: [0; 3], error: 0.0 })
}

fn is_in_circle(triangle: [DVec3; 3], point: DVec3) -> bool {
    let [a, b, c] = triangle.map(|corner| (corner - point).truncate());
    a.length_squared() * b.perp_dot(c)
        + b.length_squared() * c.perp_dot(a)
        + c.length_squared() * a.perp_dot(b)
        > TINY
}
