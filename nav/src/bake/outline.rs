//! From a floor's outline to convex polygons: shrinking by the radius, then dividing.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec2;
use i_triangle::i_overlay::core::fill_rule::FillRule;
use i_triangle::i_overlay::core::overlay::IntOverlayOptions;
use i_triangle::int::custom::IntCustomTriangulatable;
use i_triangle::int::validation::Validation;

use super::lattice::{self, Outline, Point, Region, turn};
use crate::data::MAX_CORNERS;
use crate::math::{ring, round_corner};

/// How deep a corner may be, in voxels, to count as a pocket in its wall.
pub(super) const POCKET_DEPTH: f64 = 16.0;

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

/// Cuts off the corners that reach less than `depth` into a wall, smallest first, as triangles.
///
/// A jagged wall is then a row of pockets behind a few long edges. Otherwise each of its corners
/// would send a sliver across the open ground, and every route along it would cross them all.
fn cut_pockets(region: &mut Region, depth: f64, pinned: impl Fn(Point) -> bool) -> Vec<[Point; 3]> {
    let mut corners: Vec<Point> = region.iter().flatten().flatten().copied().collect();
    corners.sort_unstable_by_key(|point| point.x);
    let distance = |a: Point, b: Point| vector(a).distance(vector(b));
    let is_pocket = |[a, b, c]: [Point; 3]| {
        // A sliver is of no use, nor is an edge that all but touches another corner.
        let clear = depth / 200.0;
        if pinned(b) || !(clear..=depth).contains(&(turn(a, b, c) as f64 / distance(a, c))) {
            return false;
        }
        let first = corners.partition_point(|point| point.x < a.x.min(b.x).min(c.x));
        let near = corners[first..].iter().take_while(|point| point.x <= a.x.max(b.x).max(c.x));
        let within = |p: Point| {
            turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) as f64 >= -clear * distance(a, c)
        };
        // The corner itself is one.
        near.filter(|&&point| point != a && point != c && within(point)).count() == 1
    };
    let mut pockets = Vec::new();
    for outline in region.iter_mut().flatten() {
        let count = outline.len();
        let mut beside: Vec<Option<[usize; 2]>> =
            (0..count).map(|i| Some([(i + count - 1) % count, (i + 1) % count])).collect();
        let entry = |i: usize, [a, c]: [usize; 2]| (distance(outline[a], outline[c]) as u64, i, [a, c]);
        let mut queue: BTreeSet<_> = (0..count).filter_map(|i| Some(entry(i, beside[i]?))).collect();
        let mut left = count;
        while let Some((_, tip, [a, c])) = queue.pop_first().filter(|_| left > MAX_CORNERS) {
            let pocket = [a, tip, c].map(|i| outline[i]);
            if beside[tip] != Some([a, c]) || !is_pocket(pocket) {
                continue;
            }
            pockets.push(pocket);
            (beside[tip], left) = (None, left - 1);
            for (corner, side, neighbour) in [(a, 1, c), (c, 0, a)] {
                if let Some(pair) = &mut beside[corner] {
                    pair[side] = neighbour;
                    queue.insert(entry(corner, *pair));
                }
            }
        }
        *outline = outline.iter().zip(beside).filter_map(|(&point, kept)| kept.map(|_| point)).collect();
    }
    pockets
}

/// Delaunay triangles and pockets, merged across their longest edges first (Hertel and Mehlhorn).
pub(super) fn divide(mut region: Region, pocket_depth: f64, pinned: impl Fn(Point) -> bool) -> Vec<Outline> {
    let pockets = cut_pockets(&mut region, pocket_depth, pinned);
    // Every corner must stay, even one on a straight line, since a pocket may end there.
    let validation =
        Validation { fill_rule: FillRule::NonZero, options: IntOverlayOptions::keep_all_points() };
    let triangulation = region.custom_triangulate(validation).into_delaunay().into_raw();
    let open = triangulation
        .triangle_indices::<u32>()
        .into_iter()
        .map(|index| triangulation.points()[index as usize]);
    let corners: Vec<Point> = open.chain(pockets.as_flattened().iter().copied()).collect();
    let first_pocket = corners.len() / 3 - pockets.len();
    let mut points = corners.clone();
    points.sort_unstable_by_key(|point| (point.x, point.y));
    points.dedup();
    let number =
        |corner: &Point| points.partition_point(|point| (point.x, point.y) < (corner.x, corner.y)) as u32;
    let point = |index: u32| points[index as usize];
    let mut polygons: Vec<Vec<u32>> =
        corners.chunks(3).map(|triangle| triangle.iter().map(number).collect()).collect();
    let mut owners = BTreeMap::new();
    for (index, polygon) in polygons.iter().enumerate() {
        owners.extend(ring(polygon).map(|(&a, &b)| ((a, b), index)));
    }
    let mut shared: Vec<(u32, u32)> =
        owners.keys().copied().filter(|&(a, b)| a < b && owners.contains_key(&(b, a))).collect();
    let length = |&(a, b): &(u32, u32)| vector(point(a)).distance_squared(vector(point(b)));
    // The open ground goes first, then the pockets, and the edges between the two last.
    let round = |&(a, b): &(u32, u32)| match [(a, b), (b, a)].map(|edge| owners[&edge] >= first_pocket) {
        [false, false] => 0,
        [true, true] => 1,
        _ => 2,
    };
    shared.sort_by_cached_key(|edge| (round(edge), std::cmp::Reverse(length(edge).to_bits())));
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
