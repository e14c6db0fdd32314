//! What the tiles of a file must satisfy, whatever its format.

use super::face::{Face, Floor, Heights, MAX_CORNERS};
use super::tile::{BakedLink, TileGrid};
use crate::NavMeshBuildSettings;
use crate::codec::Reader;
use crate::error::{DataError, valid_area};
use crate::limits::{MAX_COORDINATE, MAX_TILE_POLYGONS};
use crate::math::{flat, magnitude, plan_area, weld_distance};
use crate::space::in_range;

pub(super) fn check_grid(input: &Reader, grid: TileGrid) -> Result<(), DataError> {
    let sized = grid.size.to_array().iter().all(|side| (0.01..=2.0 * MAX_COORDINATE).contains(side));
    input.check(sized && in_range(grid.origin.extend(0.0)), "the tile grid is out of range")
}

pub(super) fn check_links(
    input: &Reader,
    settings: &NavMeshBuildSettings,
    links: &[BakedLink],
) -> Result<(), DataError> {
    input.check(settings.makes_links() || links.is_empty(), "there are links, but the settings make none")?;
    let is_valid = |link: &BakedLink| {
        in_range(link.from * 0.99) && in_range(link.to * 0.99) && (0.0..=1000.0).contains(&link.width)
    };
    input.check(links.iter().all(is_valid), "a link is out of range")
}

/// Everything that queries rely on without looking.
pub(super) fn check_tile(
    input: &Reader,
    grid: TileGrid,
    cell: [i32; 2],
    faces: &[Face],
    heights: &Heights,
) -> Result<(), DataError> {
    // Ground may rise a little past the limit on the geometry that it was baked from.
    let near = |point: &glam::Vec3| in_range(point * 0.99);
    input.check(faces.len() <= MAX_TILE_POLYGONS, "a tile has too many polygons")?;
    input.check(cell.iter().all(|at| at.unsigned_abs() < 1 << 24), "a tile is out of range")?;
    let triangles = heights.detail.iter().map(|entry| &entry.0).chain(&heights.ground);
    input.check(triangles.flatten().all(near), "a height triangle is out of range")?;
    input.check(heights.detail.is_sorted_by_key(|entry| entry.1), "the height triangles are out of order")?;
    let [low, high] = grid.corners(cell);
    let slack = 0.02 + 4.0 * weld_distance(magnitude(low) + magnitude(high));
    for face in faces {
        input.accept(valid_area(face.area))?;
        input.check(
            (3..=MAX_CORNERS).contains(&face.corners.len()),
            "a polygon has the wrong number of corners",
        )?;
        let inside =
            |&corner| flat(corner).cmpge(low - slack).all() && flat(corner).cmple(high + slack).all();
        input.check(
            face.corners.iter().all(|corner| near(corner) && inside(corner)),
            "a polygon lies outside its tile",
        )?;
        input.check(plan_area(&face.corners) > 0.0, "a polygon is empty or inside out")?;
        let has_floor = match face.floor {
            Floor::Plane(slope) => slope.abs().cmple(glam::Vec2::splat(1e6)).all(),
            Floor::Patch(patch) => heights.patch(patch).next().is_some(),
        };
        input.check(has_floor, "a polygon has no heights")?;
    }
    Ok(())
}
