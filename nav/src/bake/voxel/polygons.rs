//! From a tile's floors to convex polygons with their heights.

use std::ops::Range;

use glam::IVec2;

use super::contours::outlines;
use super::floors::Floors;
use super::regions::{Plan, Regions};
use super::relief::{Relief, relief};
use crate::bake::lattice::Point;
use crate::bake::outline::{POCKET_DEPTH, divide};
use crate::math::ring;

/// Lattice steps to a voxel: so many that no dent in a polygon passes for rounding.
const STEPS: i32 = 4096;
/// A polygon whose heights need more points than this lies on rolling ground.
const MOST_POINTS: usize = 64;
/// The side of the squares into which such a tile is divided, in voxels, so that routes feel its hills.
/// One has 100 inner samples, and Detour allows a polygon 255 height triangles.
const SQUARE: i32 = 60;

/// The polygons of the floors whose column and row are in `tile`, each with its area.
///
/// # Errors
/// With a corner of a region that its polygons do not cover exactly.
pub(super) fn polygons(floors: &Floors, tile: Range<i32>) -> Result<Vec<(Relief, u8)>, IVec2> {
    match in_squares(floors, &tile, floors.side, MOST_POINTS)? {
        Some(polygons) => Ok(polygons),
        None => in_squares(floors, &tile, SQUARE, usize::MAX).map(Option::unwrap_or_default),
    }
}

fn in_squares(
    floors: &Floors,
    tile: &Range<i32>,
    square: i32,
    most_points: usize,
) -> Result<Option<Vec<(Relief, u8)>>, IVec2> {
    let regions = Regions::new(floors, tile.clone(), square);
    let (mut plan, mut polygons) = (Plan::new(floors), Vec::new());
    for (members, outlines) in
        regions.members.iter().zip(outlines(floors, &regions)).filter(|(members, _)| !members.is_empty())
    {
        let pieces = convex_pieces(&outlines, tile);
        if doubled_area(&pieces) != doubled_area(&outlines) {
            return Err(outlines[0][0]);
        }
        plan.add(members);
        for piece in pieces {
            let Some(relief) = relief(&plan, &piece, tile, most_points) else { return Ok(None) };
            polygons.push((relief, floors.at(members[0]).area));
        }
        plan.remove(members);
    }
    Ok(Some(polygons))
}

fn convex_pieces(outlines: &[Vec<IVec2>], tile: &Range<i32>) -> Vec<Vec<IVec2>> {
    let fine =
        |outline: &Vec<IVec2>| outline.iter().map(|at| Point::new(at.x * STEPS, at.y * STEPS)).collect();
    let coarse = |point: Point| IVec2::new(point.x, point.y) / STEPS;
    let on_rim = |point: Point| coarse(point).to_array().iter().any(|&at| at == tile.start || at == tile.end);
    let pieces = divide(vec![outlines.iter().map(fine).collect()], POCKET_DEPTH * f64::from(STEPS), on_rim);
    pieces.into_iter().map(|piece| piece.into_iter().map(coarse).collect()).collect()
}

fn doubled_area(outlines: &[Vec<IVec2>]) -> i64 {
    outlines.iter().flat_map(|outline| ring(outline)).map(|(a, b)| i64::from(a.perp_dot(*b))).sum()
}
