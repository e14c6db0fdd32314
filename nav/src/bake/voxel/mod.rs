//! Tiles of any geometry, baked through Recast's voxels.

mod contours;
mod floors;
mod polygons;
mod regions;
mod relief;

use glam::{DVec3, Vec3};
use smallvec::SmallVec;

use self::floors::{Body, Floors, LEVEL_GROUND, SLOPING_GROUND};
use super::gather::{Kind, Part, TileInput, border_voxels};
use crate::data::{Face, Heights};
use crate::ffi::{FORBIDDEN, HeightField, MAX_SPAN_HEIGHT, VoxelConfig};
use crate::math::clip;
use crate::{Bounds, NavMeshBuildSettings, area};

/// Lifts geometry by this share of a voxel, so that ground exactly between two voxels always falls
/// into the upper one.
const BIAS: f64 = 0.01;

/// Recast keeps 0 for obstacles, so plain ground takes the number that is left over.
fn recast_area(area: u8) -> u8 {
    if area == area::NOT_WALKABLE { FORBIDDEN } else { area.max(1) }
}

/// Whether a triangle faces up steeply enough, given the cosine of the slope limit.
pub(super) fn is_ground([a, b, c]: [Vec3; 3], cosine: f32) -> bool {
    let normal = (b - a).cross(c - a);
    normal.y > 0.0 && normal.y >= (cosine - 1e-5) * normal.length()
}

pub(super) fn slope_cosine(settings: &NavMeshBuildSettings) -> f32 {
    libm::cosf(settings.slope.to_radians())
}

pub(super) fn bake(
    input: &TileInput,
    settings: &NavMeshBuildSettings,
) -> Result<(Vec<Face>, Heights), String> {
    let (width, height) = (settings.voxel_width(), settings.voxel_height());
    let (side, border) = (settings.tile_voxels() as i32, border_voxels(settings));
    let voxel = DVec3::new(width.into(), height.into(), width.into());
    let [x, z] = input.cell.map(|at| f64::from(at) * f64::from(side) - f64::from(border));
    let mut origin = DVec3::new(x, 0.0, z);
    let extent = (side + 2 * border) as f32 * width;
    let reach = Bounds::new((origin * voxel).as_vec3(), (origin * voxel).as_vec3() + extent);

    let cosine = slope_cosine(settings);
    let mut triangles = Vec::new();
    let (mut all, mut ground) = (Bounds::EMPTY, Bounds::EMPTY);
    for &(part, triangle) in &input.triangles {
        let part = &input.parts[part as usize];
        let corners = part.triangle(triangle);
        let bounds = bounds_within(corners, &reach);
        if bounds.is_empty() {
            continue;
        }
        let walkable = is_ground(corners, cosine);
        all = all.union(bounds);
        if walkable {
            ground = ground.union(bounds);
        }
        triangles.push((corners, if walkable { recast_area(part.area) } else { 0 }, bounds.max.y));
    }
    if ground.is_empty() {
        return Ok(Default::default());
    }
    // Only what lies within an agent's reach of some ground matters.
    let top = all.max.y.min(ground.max.y + settings.height + settings.climb);
    origin.y = (f64::from(ground.min.y - settings.climb) / voxel.y).floor() - 2.0;
    let levels = (f64::from(top) / voxel.y - origin.y).ceil() + 3.0;
    if levels > f64::from(MAX_SPAN_HEIGHT) {
        let (spread, limit) = (ground.max.y - ground.min.y, MAX_SPAN_HEIGHT as f32 * height);
        return Err(format!(
            "its ground spans {spread:.0} m of height, but its voxels reach only {limit:.0} m; raise \
             cell_height, or scale the level if it is not in metres (--scale 0.01 for centimetres)"
        ));
    }
    let shift = (origin - DVec3::Y * BIAS) * voxel;
    let local = |point: Vec3| (point.as_dvec3() - shift).as_vec3();

    let in_voxels = |metres: f32, size: f32| metres / size;
    let body = Body {
        radius: (in_voxels(settings.radius, width) - 1e-3).ceil() as i32,
        headroom: ((in_voxels(settings.height, height) - 1e-3).ceil() as i32).clamp(1, 255),
        climb: ((in_voxels(settings.climb, height) + 1e-3).floor() as i32).min(MAX_SPAN_HEIGHT),
        rise: in_voxels(width * libm::tanf(settings.slope.to_radians()), height),
    };
    let climb = body.climb;
    let config = VoxelConfig { side: side + 2 * border, levels: levels as i32, width, height, climb };
    let mut field = HeightField::new(config)?;
    // Recast lets a lower span that arrives later make a higher one walkable.
    triangles.sort_by(|a, b| a.2.total_cmp(&b.2));
    let corners: Vec<[[f32; 3]; 3]> =
        triangles.iter().map(|t| t.0.map(|corner| local(corner).to_array())).collect();
    field.rasterize(&corners, &triangles.iter().map(|triangle| triangle.1).collect::<Vec<_>>())?;
    for run in input.triangles.chunk_by(|a, b| a.0 == b.0) {
        let part = &input.parts[run[0].0 as usize];
        if part.kind == Kind::Solid {
            fill(&mut field, part, local)?;
        }
    }

    // Where a slope can rise by more than a step from voxel to voxel, the two must be told apart.
    let slopes = if body.rise + 1.0 > climb as f32 {
        let walkable = corners.iter().zip(&triangles).filter(|(_, triangle)| triangle.1 != 0);
        let kind = |[a, b, c]: [[f32; 3]; 3]| {
            if a[1] == b[1] && a[1] == c[1] { LEVEL_GROUND } else { SLOPING_GROUND }
        };
        let (corners, kinds): (Vec<_>, Vec<_>) =
            walkable.map(|(&corners, _)| (corners, kind(corners))).unzip();
        let mut field = HeightField::new(VoxelConfig { climb: MAX_SPAN_HEIGHT, ..config })?;
        field.rasterize(&corners, &kinds)?;
        Some(field.into_columns()?)
    } else {
        None
    };
    let floors = Floors::new(&field.into_columns()?, slopes.as_ref(), config.side, body);

    let place = |at: DVec3| ((DVec3::new(at.x, at.z, at.y) + origin) * voxel).as_vec3();
    let polygons = polygons::polygons(&floors, border..border + side).map_err(|corner| {
        let Vec3 { x, z, .. } = place(corner.as_dvec2().extend(0.0));
        format!("the ground at x = {x:.2}, z = {z:.2} could not be divided into polygons; change cell_size")
    })?;
    let mut heights = Heights::default();
    let mut faces = Vec::new();
    for (relief, area) in polygons {
        let detail: Vec<[Vec3; 3]> = relief.triangles.iter().map(|&[a, b, c]| [a, c, b].map(place)).collect();
        let corners = relief.corners.into_iter().map(place).collect();
        faces.push(heights.face(corners, if area == 1 { area::WALKABLE } else { area }, &detail));
    }
    if settings.height_mesh {
        let walkable = triangles.iter().filter(|triangle| triangle.1 != 0);
        heights.ground = walkable.map(|triangle| triangle.0).collect();
    }
    Ok((faces, heights))
}

/// The box round the part of a triangle that lies above or below `reach`.
fn bounds_within(corners: [Vec3; 3], reach: &Bounds) -> Bounds {
    let mut inside: SmallVec<[Vec3; 8]> = SmallVec::from_slice(&corners);
    for axis in [0, 2] {
        inside = clip(&inside, |point| reach.min[axis] - point[axis]);
        inside = clip(&inside, |point| point[axis] - reach.max[axis]);
    }
    Bounds::of(inside)
}

/// Fills the inside of a convex solid, which Recast would leave hollow and put ground in.
fn fill(field: &mut HeightField, part: &Part, local: impl Fn(Vec3) -> Vec3) -> Result<(), String> {
    let VoxelConfig { side, levels, width, height, .. } = field.config();
    let planes: Vec<(Vec3, Vec3)> = (0..part.triangles.len() as u32)
        .filter_map(|triangle| {
            let [a, b, c] = part.triangle(triangle);
            Some((local(a), (b - a).cross(c - a).try_normalize()?))
        })
        .collect();
    let (low, high) = (local(part.bounds.min), local(part.bounds.max));
    let cells = |axis: usize| {
        ((low[axis] / width) as i32).max(0)..((high[axis] / width) as i32).saturating_add(1).min(side)
    };
    for z in cells(2) {
        'column: for x in cells(0) {
            let foot = Vec3::new((x as f32 + 0.5) * width, 0.0, (z as f32 + 0.5) * width);
            let (mut bottom, mut top) = (low.y, high.y);
            for &(point, normal) in &planes {
                let room = normal.dot(point - foot);
                match normal.y {
                    rise if rise > 1e-4 => top = top.min(room / rise),
                    rise if rise < -1e-4 => bottom = bottom.max(room / rise),
                    _ if room < 0.0 => continue 'column,
                    _ => {}
                }
            }
            let (bottom, top) = (((bottom / height) as i32).max(0), ((top / height) as i32).min(levels));
            if bottom < top {
                field.add_solid(x, z, bottom, top)?;
            }
        }
    }
    Ok(())
}
