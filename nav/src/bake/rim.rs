//! Which edges of a mesh lie at the end of its ground with nothing in the way, so that another piece may be joined there.

use glam::Vec3;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::gather::TileInput;
use super::voxel::{is_ground, slope_cosine};
use crate::data::{Cells, RimEdge};
use crate::math::{clip, flat, max, min, raised};
use crate::mesh::walls_as_rim;
use crate::{Bounds, NavMesh, NavMeshBuildSettings, NavMeshData, area};

/// Lengths below this, in metres, are rounding.
const TOUCH: f32 = 2e-3;

/// Ground that goes on for this many voxels more than the radius does not end at an edge: something else made that.
const FURTHEST_VOXELS: f32 = 3.0;

#[derive(Clone, Copy)]
struct Triangle {
    corners: [Vec3; 3],
    is_ground: bool,
    is_forbidden: bool,
}

/// `inputs` are those of the data's tiles.
pub(super) fn find(data: &NavMeshData, inputs: &[TileInput]) -> Vec<RimEdge> {
    let (nav, settings) = (NavMesh::unplaced(data), data.settings());
    let (voxel, cosine) = (settings.voxel_width(), slope_cosine(settings));
    let furthest = ((settings.radius / voxel - 1e-3).ceil() + FURTHEST_VOXELS) * voxel;
    let of_tile = |(slot, input): (usize, &TileInput)| {
        let walls = walls_as_rim(&nav, slot as u32);
        let triangle = |&(part, triangle): &(u32, u32)| {
            let (corners, area) =
                (input.parts[part as usize].triangle(triangle), input.parts[part as usize].area);
            Triangle {
                corners,
                is_ground: is_ground(corners, cosine),
                is_forbidden: area == area::NOT_WALKABLE,
            }
        };
        let triangles: Vec<_> = input.triangles.iter().filter(|_| !walls.is_empty()).map(triangle).collect();
        let boxes: Vec<_> = triangles.iter().map(|triangle| Bounds::of(triangle.corners)).collect();
        let (cells, mut rim) =
            (Cells::new(Bounds::of(walls.iter().flat_map(|wall| wall.ends)), &boxes), Vec::new());
        for wall in &walls {
            let beyond = wall.at(0.5) + raised(wall.normal() * TOUCH, 0.0);
            if input.cutters.iter().any(|cutter| cutter.covers(beyond) && cutter.is_valid_hole()) {
                continue;
            }
            let extent = Bounds::of(wall.ends).grown(Vec3::splat(furthest + settings.radius));
            let mut near: Vec<usize> = cells.within(flat(extent.min), flat(extent.max)).collect();
            near.sort_unstable();
            near.dedup();
            open_stretches(
                wall,
                near.into_iter().map(|index| triangles[index]),
                furthest,
                settings,
                &mut rim,
            );
        }
        rim
    };
    inputs.par_iter().enumerate().flat_map_iter(of_tile).collect()
}

fn open_stretches(
    wall: &RimEdge,
    near: impl Iterator<Item = Triangle>,
    furthest: f32,
    settings: &NavMeshBuildSettings,
    rim: &mut Vec<RimEdge>,
) {
    let ([start, end], length, normal) = (wall.ends, wall.length(), wall.normal());
    // Along the wall, above the ground as that would go on, and away from the mesh.
    let seen = |corner: Vec3| {
        let (along, out) = (normal.perp().dot(flat(corner - start)), normal.dot(flat(corner - start)));
        let ground = start.y - settings.lift() + (end.y - start.y) * along / length + wall.rise * out;
        Vec3::new(along, corner.y - ground, out)
    };
    let (radius, step) = (max(settings.radius - TOUCH, 0.0), settings.step());
    let body = Bounds::new([-radius, step, TOUCH], [length + radius, settings.height - TOUCH, furthest]);
    let underfoot = |from: f32, to: f32| Bounds::new([from, -step, 0.0], [to, step, furthest]);
    let (mut shut, mut ground) = (vec![[length; 2]], Vec::new());
    for triangle in near {
        let corners = triangle.corners.map(seen);
        if triangle.is_ground && !triangle.is_forbidden {
            let behind = Bounds::new([0.0, -step, furthest - TOUCH], [length, step, furthest]);
            shut.extend(within(corners, behind).map(|part| [part.min.x, part.max.x]));
            ground.push(corners);
        } else {
            let space =
                Bounds { min: body.min.with_y(if triangle.is_ground { -step } else { step }), ..body };
            shut.extend(within(corners, space).map(|part| [part.min.x - radius, part.max.x + radius]));
        }
    }
    shut.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let mut from = 0.0;
    for [to, next] in shut {
        let to = min(to, length);
        if to - from > 2.0 * TOUCH {
            let parts = ground.iter().filter_map(|&corners| within(corners, underfoot(from, to)));
            let depth = parts.map(|part| part.max.z).fold(0.0, max);
            rim.push(RimEdge { ends: [from, to].map(|along| wall.at(along / length)), depth, ..*wall });
        }
        from = max(from, next);
    }
}

/// The box round the part of a triangle that is inside `bounds`, if any is.
fn within(triangle: [Vec3; 3], bounds: Bounds) -> Option<Bounds> {
    let mut inside: SmallVec<[Vec3; 10]> = SmallVec::from_slice(&triangle);
    for axis in 0..3 {
        inside = clip(&inside, |point| bounds.min[axis] - point[axis]);
        inside = clip(&inside, |point| point[axis] - bounds.max[axis]);
    }
    (!inside.is_empty()).then(|| Bounds::of(inside))
}
