//! Walls with more ground close behind them.

use glam::{Vec2, Vec3};

use crate::math::{flat, max, min, outward};
use crate::{Bounds, NavMesh, PolygonId};

/// Walls count up to this many metres from a polygon, or this many radii of the bake if that is more.
const RANGE_METRES: f32 = 5.0;
const RANGE_RADII: f32 = 10.0;

/// The cosine of the angle between the two faces of a wall, at most.
const BACK_TO_BACK: f32 = -0.5;

/// What a cache of thin walls has to know of a tile.
pub struct TileSurroundings {
    /// How many polygons it has.
    pub polygons: usize,
    /// A change outside this box changes no thin wall of theirs.
    pub bounds: Bounds,
}

/// The slot of a current polygon's tile, and its number there. `None` on a platform, whose walls move.
#[inline]
pub fn polygon_place(nav: &NavMesh, polygon: PolygonId) -> Option<(usize, usize)> {
    nav.resolve(polygon)
        .filter(|(tile, _)| !tile.is_platform)
        .map(|(_, at)| (at.tile as usize, at.polygon as usize))
}

/// One more than the highest slot of a tile.
pub fn tile_slots(nav: &NavMesh) -> usize {
    nav.tiles.len()
}

fn range(radius: f32) -> f32 {
    max(RANGE_METRES, radius * RANGE_RADII)
}

/// Those of the tile in `slot`.
pub fn tile_surroundings(nav: &NavMesh, slot: usize) -> TileSurroundings {
    let tile = &nav.tiles[slot];
    let bounds = tile.shape.as_ref().map_or(Bounds::EMPTY, |shape| {
        let surface = nav.surface_at(tile);
        let reach = range(surface.settings().radius) + surface.settings().height;
        surface.frame.world_bounds(shape.bounds.grown(Vec3::splat(reach)))
    });
    TileSurroundings { polygons: tile.polygons.len(), bounds }
}

/// Calls `visit` with the ends of each thin wall near `polygon`, in the order of [`NavMesh::walls_near`], and with the
/// least metres from there to the ground behind.
pub fn thin_walls_near(nav: &NavMesh, polygon: PolygonId, mut visit: impl FnMut(Vec3, Vec3, f32)) {
    let Some((tile, at)) = nav.resolve(polygon) else { return };
    let (Some(shape), surface) = (&tile.shape, nav.surface_at(tile)) else { return };
    let (range, own) = (range(surface.settings().radius), shape.boxes[at.polygon as usize]);
    let mut walls = Vec::new();
    let bounds = own.grown(Vec3::new(range, surface.settings().height * 0.5, range));
    nav.for_walls_within(surface, bounds, |at, a, b| walls.push((at, a, b, outward(a, b))));
    let (middle, half) = (flat(own.min + own.max) * 0.5, flat(own.max - own.min) * 0.5);
    for &(at, a, b, normal) in &walls {
        // The metres from the wall's line to the polygon's box, at least and at most.
        let [nearest, furthest] =
            [-1.0, 1.0].map(|sign| normal.dot(a - middle) + normal.abs().dot(half) * sign);
        if furthest < 0.0 {
            continue;
        }
        let (along, length) = (b - a).normalize_and_length();
        let depth = |&(_, from, to, theirs): &(_, Vec2, Vec2, Vec2)| {
            let ([start, end], depths) =
                ([to, from].map(|end| along.dot(end - a)), [to, from].map(|end| normal.dot(end - a)));
            let (first, last) = (max(start, 0.0), min(end, length));
            let depth_at = |place: f32| depths[0] + (depths[1] - depths[0]) * (place - start) / (end - start);
            (first < last && theirs.dot(normal) <= BACK_TO_BACK).then(|| min(depth_at(first), depth_at(last)))
        };
        let thickness =
            walls.iter().filter_map(depth).filter(|&depth| depth > tile.tolerance).fold(f32::INFINITY, min);
        if max(nearest, 0.0) + thickness < range {
            visit(nav.location(at, a).position, nav.location(at, b).position, thickness);
        }
    }
}
