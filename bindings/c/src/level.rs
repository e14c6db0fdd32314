//! Geometry to bake.

use std::mem::MaybeUninit;

use throng::Level;
use throng::nav::{NavMeshBuildSource, NavMeshModifierVolume, Volume};

use crate::error::{Outcome, ThrongResult, guard, invalid};
use crate::memory::{array, give};
use crate::registry::Registry;
use crate::values::{ThrongLevel, ThrongVec3, narrow};

/// Ordinary ground. Areas 3 to 31 are free for the game's own use.
#[expect(dead_code, reason = "it is for the header")]
pub const THRONG_AREA_WALKABLE: u32 = 0;
/// Ground that is left out of the mesh.
#[expect(dead_code, reason = "it is for the header")]
pub const THRONG_AREA_NOT_WALKABLE: u32 = 1;
/// The default area of links.
pub const THRONG_AREA_JUMP: u32 = 2;

pub static LEVELS: Registry<ThrongLevel, Level> = Registry::new("level");

fn add_source(level: ThrongLevel, source: NavMeshBuildSource, area: u32) -> Outcome {
    LEVELS.write(level, |level| {
        level.add_source(source.with_area(narrow("area", area)?));
        Ok(())
    })
}

/// Makes an empty level. What is added to it is checked when it is baked.
#[unsafe(no_mangle)]
pub extern "C" fn throng_level_create(level: Option<&mut MaybeUninit<ThrongLevel>>) -> ThrongResult {
    guard(|| give("level", level, || Ok(LEVELS.insert(Level::new()))))
}

/// Frees a level. What was baked from it stays.
#[unsafe(no_mangle)]
pub extern "C" fn throng_level_destroy(level: ThrongLevel) -> ThrongResult {
    guard(|| LEVELS.remove(level))
}

/// Adds a solid box from its lowest and highest corners, in metres.
#[unsafe(no_mangle)]
pub extern "C" fn throng_level_add_box(
    level: ThrongLevel,
    min: ThrongVec3,
    max: ThrongVec3,
    area: u32,
) -> ThrongResult {
    guard(|| add_source(level, NavMeshBuildSource::cuboid(min, max), area))
}

/// Adds triangles in world space, three indices each. For a floor, `(b - a) x (c - a)` points up.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_level_add_triangles(
    level: ThrongLevel,
    vertices: *const ThrongVec3,
    vertex_count: usize,
    indices: *const u32,
    index_count: usize,
    area: u32,
) -> ThrongResult {
    guard(|| {
        // SAFETY: the caller passes null or an array that is as long as it says.
        let (vertices, indices) =
            unsafe { (array("vertices", vertices, vertex_count)?, array("indices", indices, index_count)?) };
        let (triangles, []) = indices.as_chunks() else {
            return Err(invalid("index_count", index_count, "a multiple of 3"));
        };
        add_source(level, NavMeshBuildSource::mesh(vertices.iter().copied(), triangles.iter().copied()), area)
    })
}

/// Adds terrain: rows of `columns` heights above `origin`. Columns lie `spacing_x` metres apart along x, and rows
/// `spacing_z` along z.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_level_add_height_field(
    level: ThrongLevel,
    heights: *const f32,
    count: usize,
    columns: u32,
    origin: ThrongVec3,
    spacing_x: f32,
    spacing_z: f32,
    area: u32,
) -> ThrongResult {
    guard(|| {
        // SAFETY: the caller passes null or an array that is as long as it says.
        let heights = unsafe { array("heights", heights, count) }?;
        let field = NavMeshBuildSource::height_field(columns as usize, [spacing_x, spacing_z], heights);
        add_source(level, field.with_transform(glam::Mat4::from_translation(origin.into())), area)
    })
}

/// Gives the ground inside a box this area. The corners are in metres.
#[unsafe(no_mangle)]
pub extern "C" fn throng_level_mark_area(
    level: ThrongLevel,
    min: ThrongVec3,
    max: ThrongVec3,
    area: u32,
) -> ThrongResult {
    guard(|| {
        LEVELS.write(level, |level| {
            level.add_volume(NavMeshModifierVolume::set_area(
                Volume::from_corners(min, max),
                narrow("area", area)?,
            ));
            Ok(())
        })
    })
}
