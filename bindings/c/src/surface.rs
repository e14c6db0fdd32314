//! The baked meshes that a crowd walks on.

use std::mem::MaybeUninit;

use throng::nav::{EditError, NavMeshSurface};

use crate::bake::MESH_DATA;
use crate::crowd::edit_mesh;
use crate::error::{ThrongResult, guard};
use crate::memory::give;
use crate::values::{ThrongCrowd, ThrongMeshData, ThrongQuat, ThrongSurfaceId, ThrongVec3, narrow, pose};

/// Adds baked data, where they were baked. Filters that share a bit with `route_layers` use them; pass 1.
#[unsafe(no_mangle)]
pub extern "C" fn throng_surface_add(
    crowd: ThrongCrowd,
    data: ThrongMeshData,
    route_layers: u32,
    surface: Option<&mut MaybeUninit<ThrongSurfaceId>>,
) -> ThrongResult {
    guard(|| {
        give("surface", surface, || {
            let surface = MESH_DATA.read(data, |data| Ok(NavMeshSurface::from(data.clone())))?;
            Ok(edit_mesh(crowd, |mesh| mesh.add_surface(surface.with_route_layers(route_layers)))?.into())
        })
    })
}

/// Gives a surface other baked data, as after `throng_level_rebake`. It keeps its pose, and only the tiles that differ
/// are replaced.
#[unsafe(no_mangle)]
pub extern "C" fn throng_surface_set_data(
    crowd: ThrongCrowd,
    surface: ThrongSurfaceId,
    data: ThrongMeshData,
) -> ThrongResult {
    guard(|| {
        let data = MESH_DATA.read(data, |data| Ok(data.clone()))?;
        edit_mesh(crowd, |mesh| {
            let mut changed = mesh.surface(surface.into()).ok_or(EditError::Stale)?.clone();
            changed.data = data;
            mesh.set_surface(surface.into(), changed)
        })
    })
}

/// Moves and turns a surface. The position is in metres.
/// Unless it is a platform, its agents are not carried along: they take the nearest ground.
#[unsafe(no_mangle)]
pub extern "C" fn throng_surface_set_pose(
    crowd: ThrongCrowd,
    surface: ThrongSurfaceId,
    position: ThrongVec3,
    rotation: ThrongQuat,
) -> ThrongResult {
    guard(|| edit_mesh(crowd, |mesh| mesh.set_surface_pose(surface.into(), pose(position, rotation))))
}

/// Makes a surface a platform, which carries those on it when it moves, or an ordinary one again. Only the links and
/// carvers that were added on a platform apply to it.
#[unsafe(no_mangle)]
pub extern "C" fn throng_surface_set_platform(
    crowd: ThrongCrowd,
    surface: ThrongSurfaceId,
    is_platform: u32,
) -> ThrongResult {
    change(crowd, surface, |surface| surface.with_platform(is_platform != 0))
}

/// Makes a surface walkable across the edges that it shares with other joined ones, or an ordinary one again. `margin` is
/// the widest crack that is closed, from 0 to 10 metres; pass 0.05. A platform or a tilted surface cannot be joined.
#[unsafe(no_mangle)]
pub extern "C" fn throng_surface_set_join(
    crowd: ThrongCrowd,
    surface: ThrongSurfaceId,
    join: u32,
    margin: f32,
) -> ThrongResult {
    change(crowd, surface, |surface| surface.with_join(join != 0).with_join_margin(margin))
}

fn change(
    crowd: ThrongCrowd,
    id: ThrongSurfaceId,
    edit: impl FnOnce(NavMeshSurface) -> NavMeshSurface,
) -> ThrongResult {
    guard(|| {
        edit_mesh(crowd, |mesh| {
            let changed = edit(mesh.surface(id.into()).ok_or(EditError::Stale)?.clone());
            mesh.set_surface(id.into(), changed)
        })
    })
}

/// Shows a surface to agents and queries, or hides it.
#[unsafe(no_mangle)]
pub extern "C" fn throng_surface_set_enabled(
    crowd: ThrongCrowd,
    surface: ThrongSurfaceId,
    enabled: u32,
) -> ThrongResult {
    guard(|| edit_mesh(crowd, |mesh| mesh.set_surface_enabled(surface.into(), enabled != 0)))
}

/// Takes a surface out for good.
#[unsafe(no_mangle)]
pub extern "C" fn throng_surface_remove(crowd: ThrongCrowd, surface: ThrongSurfaceId) -> ThrongResult {
    guard(|| edit_mesh(crowd, |mesh| mesh.remove_surface(surface.into()).map(drop)))
}

/// Sets what a metre of an area costs on every surface, from 1 to a million.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_set_area_cost(crowd: ThrongCrowd, area: u32, cost: f32) -> ThrongResult {
    guard(|| {
        let area = narrow("area", area)?;
        edit_mesh(crowd, |mesh| mesh.set_area_cost(area, cost))
    })
}
