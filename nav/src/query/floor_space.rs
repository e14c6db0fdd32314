//! How much floor there is round a point.

use std::collections::BTreeSet;
use std::f32::consts::FRAC_1_SQRT_2;

use glam::{Vec2, Vec3};

use crate::math::{clip, flat, max, min, plan_area, raised, ring, segment_distance_squared};
use crate::{Location, NavMesh, NavMeshQueryFilter};

/// The sides of an octagon with the area of a unit disc are this far from its middle.
const OCTAGON: f32 = 0.9737;

/// About how many square metres of floor can be reached from `at` without going more than `radius` metres from it.
/// That includes the strip along the walls which the bake has taken off.
pub fn floor_space(nav: &NavMesh, at: Location, radius: f32, filter: &NavMeshQueryFilter) -> f32 {
    let Some((tile, start)) = nav.resolve(at.polygon) else { return 0.0 };
    let (middle, strip) = (nav.frame(tile).plan(at.position), nav.surface_at(tile).settings().radius);
    let axes = [Vec2::X, Vec2::Y, Vec2::splat(FRAC_1_SQRT_2), Vec2::new(FRAC_1_SQRT_2, -FRAC_1_SQRT_2)];
    let (mut seen, mut open, mut area) = (BTreeSet::from([start]), vec![start], 0.0);
    while let Some(place) = open.pop() {
        let edges = nav.edges(place);
        let mut inside: Vec<Vec3> = edges.iter().map(|edge| raised(edge.a - middle, 0.0)).collect();
        for side in axes.into_iter().flat_map(|axis| [axis, -axis]) {
            inside = clip(&inside, |corner| side.dot(flat(corner)) - radius * OCTAGON);
        }
        area += plan_area(&inside);
        for (edge, next) in ring(edges) {
            if segment_distance_squared(middle, edge.a, next.a) >= radius * radius {
                continue;
            }
            if !edge.is_open(filter.area_mask) {
                let ((along, length), off) =
                    ((next.a - edge.a).normalize_and_length(), edge.normal.dot(middle - edge.a));
                let (foot, half_chord) =
                    (along.dot(middle - edge.a), max(radius * radius - off * off, 0.0).sqrt());
                area += strip * max(min(foot + half_chord, length) - max(foot - half_chord, 0.0), 0.0);
            } else if seen.insert(edge.to) {
                open.push(edge.to);
            }
        }
    }
    area
}
