//! From a floor's outline to convex polygons: shrinking by the radius, then dividing.

use std::collections::BTreeMap;

use glam::DVec2;
use i_triangle::int::triangulatable::IntTriangulatable;

use super::lattice::{self, Outline, Point, Region, turn};
use crate::data::MAX_CORNERS;
use crate::math::{ring, round_corner};

fn vector(point: Point) -> DVec2 {
    DVec2::new(point.x.into(), point.y.into())
}

/// The region without everything that is within `radius` lattice steps of its edge.
pub(super) fn shrink(region: &Region, radius: f64) -> Region {
    let mut margin = Vec::new();
    for outline in region.iter().flatten() {
        let inward: Vec<DVec2> =
            ring(outline).map(|(&a, &b)| (vector(b) - vector(a)).normalize().perp()).collect();
        // For each corner, the offset outline from the end of one edge to the start of the next.
        let joins: Vec<(Outline, bool)> = (0..outline.len())
            .map(|i| {
                let (before, after) = (inward[(i + outline.len() - 1) % outline.len()], inward[i]);
                let mut join = Outline::new();
                let mut push = |offset: DVec2| {
                    let point = (vector(outline[i]) + offset * radius).round();
                    join.push(Point::new(point.x as i32, point.y as i32));
                };
                let juts = before.perp_dot(after) < 0.0;
                if juts {
                    let (from, to) = (before.as_vec2(), after.as_vec2());
                    round_corner(from, to, -from.perp(), &mut |offset| push(offset.as_dvec2()));
                } else {
                    push(before);
                    push(after);
                }
                (join, juts)
            })
            .collect();
        for ((&a, &b), ((at_a, juts), (at_b, _))) in ring(outline).zip(ring(&joins)) {
            margin.push(lattice::anticlockwise(vec![a, b, at_b[0], at_a[at_a.len() - 1]]));
            if *juts && at_a.len() > 1 {
                margin.push(lattice::anticlockwise(at_a.iter().copied().chain([a]).collect()));
            }
        }
    }
    lattice::difference(region.iter().flatten(), &margin)
}

/// Removes the corners that only rounding made, except those that are `pinned`.
pub(super) fn straighten(region: &mut Region, pinned: impl Fn(Point) -> bool) {
    const STEPS_OF_ROUNDING: f64 = 2.5;
    for outline in region.iter_mut().flatten() {
        let mut kept = Outline::with_capacity(outline.len());
        for (i, &point) in outline.iter().enumerate() {
            let before = *kept.last().unwrap_or(&outline[outline.len() - 1]);
            let after = *outline.get(i + 1).or(kept.first()).unwrap_or(&point);
            let chord = vector(before).distance(vector(after));
            if pinned(point) || turn(before, point, after).abs() as f64 > STEPS_OF_ROUNDING * chord {
                kept.push(point);
            }
        }
        *outline = kept;
    }
    region.retain(|part| part[0].len() >= 3);
    region.iter_mut().for_each(|part| part.retain(|outline| outline.len() >= 3));
}

/// Delaunay triangles, merged across their longest edges first (Hertel and Mehlhorn).
pub(super) fn divide(region: &Region) -> Vec<Outline> {
    let triangulation = region.triangulate().into_delaunay().into_raw();
    let point = |index: u32| triangulation.points()[index as usize];
    let mut polygons: Vec<Vec<u32>> =
        triangulation.triangle_indices::<u32>().chunks(3).map(<[u32]>::to_vec).collect();
    let mut owners = BTreeMap::new();
    for (index, polygon) in polygons.iter().enumerate() {
        owners.extend(ring(polygon).map(|(&a, &b)| ((a, b), index)));
    }
    let mut shared: Vec<(u32, u32)> =
        owners.keys().copied().filter(|&(a, b)| a < b && owners.contains_key(&(b, a))).collect();
    let length = |&(a, b): &(u32, u32)| vector(point(a)).distance_squared(vector(point(b)));
    shared.sort_by(|a, b| length(b).total_cmp(&length(a)));
    for (a, b) in shared {
        let (left, right) = (owners[&(a, b)], owners[&(b, a)]);
        if left == right || polygons[left].len() + polygons[right].len() - 2 > MAX_CORNERS {
            continue;
        }
        let from = |polygon: &[u32], start: u32| -> Vec<u32> {
            polygon.iter().copied().cycle().skip_while(|&i| i != start).take(polygon.len() - 1).collect()
        };
        let merged = [from(&polygons[left], b), from(&polygons[right], a)].concat();
        // A corner may dent by one lattice step, as rounding leaves those on a straight line.
        let convex = (0..merged.len()).all(|i| {
            let [a, b, c] = [i, i + 1, i + 2].map(|i| point(merged[i % merged.len()]));
            let ahead = (vector(b) - vector(a)).dot(vector(c) - vector(b)) > 0.0;
            turn(a, b, c) > 0 || ahead && turn(a, b, c) as f64 >= -vector(a).distance(vector(c))
        });
        if convex {
            owners.extend(ring(&merged).map(|(&a, &b)| ((a, b), left)));
            polygons[right].clear();
            polygons[left] = merged;
        }
    }
    polygons
        .into_iter()
        .filter(|polygon| !polygon.is_empty())
        .map(|p| p.into_iter().map(point).collect())
        .collect()
}
