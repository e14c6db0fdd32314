//! Level files and mesh files.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use throng::{Level, NavMeshData};

use crate::bake::MESH_DATA;
use crate::error::{ThrongResult, guard, invalid};
use crate::level::LEVELS;
use crate::memory::{give, text};
use crate::values::{ThrongLevel, ThrongMeshData};

/// Reads an `.obj`, `.gltf`, `.glb`, `.map` or `.wkt` file into a new level. The path is UTF-8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_level_load(
    path: *const c_char,
    level: Option<&mut MaybeUninit<ThrongLevel>>,
) -> ThrongResult {
    // SAFETY: the caller passes null or text that ends in a zero.
    guard(|| give("level", level, || Ok(LEVELS.insert(Level::load(unsafe { text("path", path) }?)?))))
}

/// Makes a level of a walkable polygon in well-known text, whose (x, y) is our (x, z).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_level_from_wkt(
    wkt: *const c_char,
    level: Option<&mut MaybeUninit<ThrongLevel>>,
) -> ThrongResult {
    // SAFETY: the caller passes null or text that ends in a zero.
    guard(|| give("level", level, || Ok(LEVELS.insert(Level::from_wkt(unsafe { text("wkt", wkt) }?)?))))
}

/// Mends what a level holds so far, if its file had other conventions: multiplies it by `scale`, with `z_up` turns its Z
/// to Y, and with `flip` reverses its winding.
#[unsafe(no_mangle)]
pub extern "C" fn throng_level_convert(level: ThrongLevel, scale: f32, z_up: u32, flip: u32) -> ThrongResult {
    guard(|| {
        if !(scale > 0.0 && scale.is_finite()) {
            return Err(invalid("scale", scale, "above 0"));
        }
        LEVELS.write(level, |level| {
            let scaled = std::mem::take(level).scaled(scale);
            let upright = if z_up == 0 { scaled } else { scaled.z_up() };
            *level = if flip == 0 { upright } else { upright.flipped() };
            Ok(())
        })
    })
}

/// Reads a `.navmesh` file, or a tile set from Recast's demo. The path is UTF-8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_mesh_data_load(
    path: *const c_char,
    data: Option<&mut MaybeUninit<ThrongMeshData>>,
) -> ThrongResult {
    // SAFETY: the caller passes null or text that ends in a zero.
    guard(|| give("data", data, || Ok(MESH_DATA.insert(NavMeshData::load(unsafe { text("path", path) }?)?))))
}

/// Writes a `.navmesh` file. The path is UTF-8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_mesh_data_save(data: ThrongMeshData, path: *const c_char) -> ThrongResult {
    // SAFETY: the caller passes null or text that ends in a zero.
    guard(|| MESH_DATA.read(data, |data| Ok(data.save(unsafe { text("path", path) }?)?)))
}
