//! Walls with more ground close behind them.

use glam::{Vec2, Vec3, Vec4};

use crate::ids::Place;
use crate::math::{flat, max, min, outward};
use crate::mesh::Surface;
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
    /// It changes with them.
    pub salt: u32,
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

/// The box in world space within which a change can alter the thin walls near a box of `surface`.
fn surroundings(surface: &Surface, bounds: Bounds) -> Bounds {
    let reach = range(surface.settings().radius) + surface.settings().height;
    surface.frame.world_bounds(bounds.grown(Vec3::splat(reach)))
}

/// Those of the tile in `slot`.
pub fn tile_surroundings(nav: &NavMesh, slot: usize) -> TileSurroundings {
    let tile = &nav.tiles[slot];
    let bounds =
        tile.shape.as_ref().map_or(Bounds::EMPTY, |shape| surroundings(nav.surface_at(tile), shape.bounds));
    TileSurroundings { polygons: tile.polygons.len(), salt: tile.salt, bounds }
}

/// Its polygon, its ends and its normal.
type Wall = (Place, Vec2, Vec2, Vec2);

/// The ends and normals of four walls, each as x and z.
struct Four([[Vec4; 2]; 3]);

impl Four {
    /// What is missing has no normal, and so is the back of no wall.
    fn of(walls: &[Wall]) -> Self {
        let mut lanes = [[Vec4::ZERO; 2]; 3];
        for (lane, &(_, from, to, normal)) in walls.iter().enumerate() {
            for ([x, z], point) in lanes.iter_mut().zip([from, to, normal]) {
                (x[lane], z[lane]) = (point.x, point.y);
            }
        }
        Self(lanes)
    }

    /// A bit for each that faces the other way than a wall from `a`, lies beside it, and reaches behind it.
    #[inline]
    fn behind(&self, a: Vec2, along: Vec2, length: f32, normal: Vec2) -> u32 {
        let dot = |[x, z]: [Vec4; 2], axis: Vec2| x * axis.x + z * axis.y;
        let [from, to] = [self.0[0], self.0[1]].map(|[x, z]| [x - a.x, z - a.y]);
        let is_beside = dot(to, along).cmplt(Vec4::splat(length)) & dot(from, along).cmpgt(Vec4::ZERO);
        let is_behind = dot(to, normal).cmpgt(Vec4::ZERO) | dot(from, normal).cmpgt(Vec4::ZERO);
        (dot(self.0[2], normal).cmple(Vec4::splat(BACK_TO_BACK)) & is_beside & is_behind).bitmask()
    }
}

/// Calls `visit` with the ends of each thin wall near `polygon`, in the order of [`NavMesh::walls_near`], and with the
/// least metres from there to the ground behind. Returns the box outside which no change alters them.
pub fn thin_walls_near(nav: &NavMesh, polygon: PolygonId, mut visit: impl FnMut(Vec3, Vec3, f32)) -> Bounds {
    let Some((tile, at)) = nav.resolve(polygon) else { return Bounds::EMPTY };
    let (Some(shape), surface) = (&tile.shape, nav.surface_at(tile)) else { return Bounds::EMPTY };
    let (range, own) = (range(surface.settings().radius), shape.boxes[at.polygon as usize]);
    let mut walls: Vec<Wall> = Vec::with_capacity(64);
    let bounds = own.grown(Vec3::new(range, surface.settings().height * 0.5, range));
    nav.for_walls_within(surface, bounds, |at, a, b| walls.push((at, a, b, outward(a, b))));
    let (middle, half) = (flat(own.min + own.max) * 0.5, flat(own.max - own.min) * 0.5);
    let fours: Vec<_> = walls.chunks(4).map(Four::of).collect();
    for &(at, a, b, normal) in &walls {
        // The metres from the wall's line to the polygon's box, at least and at most.
        let [nearest, furthest] =
            [-1.0, 1.0].map(|sign| normal.dot(a - middle) + normal.abs().dot(half) * sign);
        if furthest < 0.0 || nearest >= range {
            continue;
        }
        let (along, length) = (b - a).normalize_and_length();
        let depth = |(_, from, to, _): Wall| {
            let ([start, end], depths) =
                ([to, from].map(|end| along.dot(end - a)), [to, from].map(|end| normal.dot(end - a)));
            let (first, last) = (max(start, 0.0), min(end, length));
            let depth_at = |place: f32| depths[0] + (depths[1] - depths[0]) * (place - start) / (end - start);
            (first < last).then(|| min(depth_at(first), depth_at(last)))
        };
        let mut thickness = f32::INFINITY;
        for (four, first) in fours.iter().zip((0..).step_by(4)) {
            for lane in super::walls::set_bits(four.behind(a, along, length, normal).into()) {
                let depth = depth(walls[first + lane]).filter(|&depth| depth > tile.tolerance);
                thickness = min(thickness, depth.unwrap_or(thickness));
            }
        }
        if max(nearest, 0.0) + thickness < range {
            visit(nav.location(at, a).position, nav.location(at, b).position, thickness);
        }
    }
    surroundings(surface, own)
}
