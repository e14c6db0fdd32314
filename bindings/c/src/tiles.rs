//! Streaming and rebuilding tiles.

use std::mem::MaybeUninit;

use throng::EditError;

use crate::bake::MESH_DATA;
use crate::crowd::{CROWDS, edit_mesh};
use crate::error::{ThrongResult, guard, invalid};
use crate::memory::{fill, give};
use crate::values::{ThrongCrowd, ThrongMeshData, ThrongSurfaceId, ThrongVec3};

/// A tile's place in the grid of its surface.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongTileCell {
    /// Its column.
    pub x: i32,
    /// Its row.
    pub z: i32,
}

/// Copies out the cell of each tile that has ground.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_mesh_data_get_tile_cells(
    data: ThrongMeshData,
    buffer: *mut ThrongTileCell,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> ThrongResult {
    guard(|| {
        let cells: Vec<_> = MESH_DATA.read(data, |data| Ok(data.tile_cells().collect()))?;
        // SAFETY: the caller passes null or an array that is as long as it says.
        unsafe { fill(cells.into_iter().map(|[x, z]| ThrongTileCell { x, z }), buffer, capacity, count) }
    })
}

/// The cell that a point lies in, whether or not there is a tile.
#[unsafe(no_mangle)]
pub extern "C" fn throng_surface_get_tile_cell(
    crowd: ThrongCrowd,
    surface: ThrongSurfaceId,
    point: ThrongVec3,
    cell: Option<&mut MaybeUninit<ThrongTileCell>>,
) -> ThrongResult {
    guard(|| {
        let point = throng::Vec3::from(point);
        if !point.is_finite() {
            return Err(invalid("point", point, "finite"));
        }
        let find = |crowd: &throng::Crowd| {
            Ok(crowd.nav_mesh().tile_cell(surface.into(), point).ok_or(EditError::Stale)?)
        };
        give("cell", cell, || CROWDS.read(crowd, find).map(|[x, z]| ThrongTileCell { x, z }))
    })
}

/// Unloads a tile, which frees all but its baked data, or loads it again. Agents on it wait until it is back.
#[unsafe(no_mangle)]
pub extern "C" fn throng_surface_set_tile_loaded(
    crowd: ThrongCrowd,
    surface: ThrongSurfaceId,
    cell: ThrongTileCell,
    loaded: u32,
) -> ThrongResult {
    guard(|| edit_mesh(crowd, |mesh| mesh.set_tile_loaded(surface.into(), [cell.x, cell.z], loaded != 0)))
}

/// Sets how many tiles a step carves at the most.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_set_rebuild_budget(crowd: ThrongCrowd, tiles: u32) -> ThrongResult {
    guard(|| {
        edit_mesh(crowd, |mesh| {
            mesh.set_rebuild_budget(tiles);
            Ok::<_, EditError>(())
        })
    })
}
