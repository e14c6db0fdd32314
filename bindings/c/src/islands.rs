//! The connected stretches of a baked mesh.

use std::mem::MaybeUninit;

use crate::bake::MESH_DATA;
use crate::error::{ThrongResult, guard};
use crate::memory::{array, fill, give};
use crate::values::{ThrongMeshData, ThrongVec3};

/// Ground on which an agent can walk from anywhere to anywhere without a link.
#[repr(C)]
pub struct ThrongIsland {
    /// In square metres, seen from above.
    pub area: f32,
    /// A point on it, in metres.
    pub point: ThrongVec3,
    /// The lowest corner of the box round it.
    pub min: ThrongVec3,
    /// The highest.
    pub max: ThrongVec3,
}

/// Copies out the islands, from the largest to the smallest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_mesh_data_get_islands(
    data: ThrongMeshData,
    buffer: *mut ThrongIsland,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> ThrongResult {
    guard(|| {
        let islands =
            MESH_DATA.read(data, |data| Ok(data.islands()))?.into_iter().map(|island| ThrongIsland {
                area: island.area,
                point: island.point.into(),
                min: island.bounds.min.into(),
                max: island.bounds.max.into(),
            });
        // SAFETY: the caller passes null or an array that is as long as it says.
        unsafe { fill(islands, buffer, capacity, count) }
    })
}

/// Makes new data with only the ground that can be reached from one of `count` points, which takes roofs away.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_mesh_data_reachable_from(
    data: ThrongMeshData,
    points: *const ThrongVec3,
    count: usize,
    kept: Option<&mut MaybeUninit<ThrongMeshData>>,
) -> ThrongResult {
    guard(|| {
        // SAFETY: the caller passes null or an array that is as long as it says.
        let points = unsafe { array("points", points, count) }?;
        let reachable = MESH_DATA.read(data, |data| Ok(data.reachable_from(points.iter().copied())?))?;
        give("kept", kept, || Ok(MESH_DATA.insert(reachable)))
    })
}
