//! What a cache of the walls near each polygon has to know of the mesh.

use std::sync::Arc;

use glam::Vec3;

use crate::math::max;
use crate::mesh::Surface;
use crate::{Bounds, NavMesh, PolygonId};

/// No wall is kept for a polygon from beyond this many metres, or this many radii of the bake if that is more.
const RANGE_METRES: f32 = 5.0;
pub(super) const RANGE_RADII: f32 = 10.0;

/// What tells whether the walls that are kept for a tile still hold.
pub struct TileSurroundings {
    /// How many polygons it has.
    pub polygons: usize,
    /// It changes with them.
    pub salt: u32,
    /// The box round the [surroundings](polygon_surroundings) of them all.
    pub bounds: Bounds,
}

/// The slot of a current polygon's tile, and its number there. `None` on a platform, whose walls move.
#[inline]
pub fn polygon_place(nav: &NavMesh, polygon: PolygonId) -> Option<(usize, usize)> {
    nav.resolve(polygon)
        .filter(|(tile, _)| !tile.is_platform)
        .map(|(_, at)| (at.tile as usize, at.polygon as usize))
}

/// The slot of a polygon's tile, which may hold another by now.
#[inline(always)]
pub fn tile_slot(polygon: PolygonId) -> u32 {
    polygon.place().tile
}

/// One more than the highest slot of a tile.
pub fn tile_slots(nav: &NavMesh) -> usize {
    nav.tiles.len()
}

/// Whether one is a clone of the other in which no tile has changed since.
pub fn has_same_tiles(one: &NavMesh, other: &NavMesh) -> bool {
    Arc::ptr_eq(&one.tiles, &other.tiles)
}

pub(super) fn range(surface: &Surface) -> f32 {
    max(RANGE_METRES, surface.settings().radius * RANGE_RADII)
}

fn surroundings(surface: &Surface, bounds: Bounds) -> Bounds {
    surface.frame.world_bounds(bounds.grown(Vec3::splat(range(surface) + surface.settings().height)))
}

/// The box in world space within which a change can alter the walls near a polygon, which is given by its
/// [place](polygon_place).
pub fn polygon_surroundings(nav: &NavMesh, slot: usize, number: usize) -> Bounds {
    let tile = &nav.tiles[slot];
    tile.shape.as_ref().map_or(Bounds::EMPTY, |shape| surroundings(nav.surface_at(tile), shape.boxes[number]))
}

/// Those of the tile in `slot`.
pub fn tile_surroundings(nav: &NavMesh, slot: usize) -> TileSurroundings {
    let tile = &nav.tiles[slot];
    let bounds =
        tile.shape.as_ref().map_or(Bounds::EMPTY, |shape| surroundings(nav.surface_at(tile), shape.bounds));
    TileSurroundings { polygons: tile.polygons.len(), salt: tile.salt, bounds }
}
