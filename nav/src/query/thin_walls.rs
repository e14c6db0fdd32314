//! Walls with more ground close behind them.

use glam::{Vec2, Vec3, Vec4};

use super::surroundings::range;
use crate::ids::Place;
use crate::math::{flat, max, min, outward};
use crate::mesh::Tile;
use crate::{Bounds, NavMesh, PolygonId};

/// The cosine of the angle between the two faces of a wall, at most.
const BACK_TO_BACK: f32 = -0.5;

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
/// least metres from there to the ground behind.
pub fn thin_walls_near(nav: &NavMesh, polygon: PolygonId, visit: impl FnMut(Vec3, Vec3, f32)) {
    if let Some((tile, at)) = nav.resolve(polygon)
        && let Some(shape) = &tile.shape
    {
        thin_walls_round(nav, tile, shape.boxes[at.polygon as usize], visit);
    }
}

/// The same for all polygons of the tile in `slot`, though a wall may come out thinner. Returns the tile's box, and the metres up
/// to which walls count.
pub fn thin_walls_near_tile(nav: &NavMesh, slot: usize, visit: impl FnMut(Vec3, Vec3, f32)) -> (Bounds, f32) {
    let tile = &nav.tiles[slot];
    let Some(shape) = &tile.shape else { return (Bounds::EMPTY, 0.0) };
    let surface = nav.surface_at(tile);
    thin_walls_round(nav, tile, shape.bounds, visit);
    (surface.frame.world_bounds(shape.bounds), range(surface))
}

/// `own` is in the surface's space.
fn thin_walls_round(nav: &NavMesh, tile: &Tile, own: Bounds, mut visit: impl FnMut(Vec3, Vec3, f32)) {
    let surface = nav.surface_at(tile);
    let range = range(surface);
    let mut walls: Vec<Wall> = Vec::with_capacity(64);
    let bounds = own.grown(Vec3::new(range, surface.settings().height * 0.5, range));
    nav.for_walls_within(surface, bounds, |at, a, b| walls.push((at, a, b, outward(a, b))));
    let (middle, half) = (flat(own.min + own.max) * 0.5, flat(own.max - own.min) * 0.5);
    let fours: Vec<_> = walls.chunks(4).map(Four::of).collect();
    for &(at, a, b, normal) in &walls {
        // The metres from the wall's line to the box, at least and at most.
        let [nearest, furthest] =
            [-1.0, 1.0].map(|sign| normal.dot(a - middle) + normal.abs().dot(half) * sign);
        let gap = (a.min(b) - middle).max(middle - a.max(b)) - half;
        let nearest = max(nearest, gap.max(Vec2::ZERO).length());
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
        if nearest + thickness < range {
            visit(nav.location(at, a).position, nav.location(at, b).position, thickness);
        }
    }
}
