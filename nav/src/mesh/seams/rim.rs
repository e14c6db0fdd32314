//! A mesh's walls, each taken for the rim of its ground.

use glam::Vec2;

use crate::NavMesh;
use crate::data::RimEdge;
use crate::ids::Place;
use crate::math::{magnitude, max, ring};

/// Voxels by which an edge that they made can be further from the rim than the radius, rounded up.
const VOXEL_ERROR: f32 = 2.5;

/// An edge of uneven ground is taken as straight for this many voxels.
const STRAIGHT_VOXELS: f32 = 12.0;

/// Those of one tile of a mesh that is [`unplaced`](NavMesh::unplaced).
pub(crate) fn walls_as_rim(nav: &NavMesh, slot: u32) -> Vec<RimEdge> {
    let (tile, mut rim) = (&nav.tiles[slot as usize], Vec::new());
    let Some(shape) = &tile.shape else { return rim };
    let (settings, grid) = (nav.surface_at(tile).settings(), nav.surface_at(tile).data.grid());
    let voxel = settings.voxel_width();
    // Baked data do not say how a tile was made, but outlines keep a little more than the radius, and so miss these.
    let is_voxel_corner = |point: Vec2| {
        let voxels = (point - grid.origin).as_dvec2() / f64::from(voxel);
        let miss = (voxels - voxels.round()).abs().max_element() as f32 * voxel;
        miss <= 1e-5 + magnitude(point) * f32::EPSILON
    };
    for (index, polygon) in (0..).zip(tile.polygons.iter()) {
        let on_ground = |point: Vec2| crate::math::raised(point, shape.height(index, point));
        for (edge, next) in ring(tile.edges_of(polygon)).filter(|(edge, _)| edge.to == Place::NONE) {
            let depth = match is_voxel_corner(edge.a) || is_voxel_corner(next.a) {
                true => ((settings.radius / voxel - 1e-3).ceil() + VOXEL_ERROR) * voxel,
                false => settings.radius,
            };
            let length = edge.a.distance(next.a);
            let parts = if polygon.uneven { (length / voxel / STRAIGHT_VOXELS).ceil() as u32 } else { 1 };
            let point =
                |part| if part == parts { next.a } else { edge.a.lerp(next.a, part as f32 / parts as f32) };
            for [a, b] in
                (0..parts).filter(|_| length > tile.tolerance).map(|part| [point(part), point(part + 1)])
            {
                let (middle, inside) =
                    (a.midpoint(b), tile.nearest(index, a.midpoint(b) - edge.normal * depth));
                let rise = match polygon.uneven {
                    true => (on_ground(middle).y - on_ground(inside).y) / max(middle.distance(inside), voxel),
                    false => polygon.slope.dot(edge.normal),
                };
                rim.push(RimEdge { ends: [a, b].map(on_ground), depth, rise, area: polygon.area });
            }
        }
    }
    rim
}
