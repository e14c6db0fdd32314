//! Paths that are found first, and given to agents later.

use std::mem::MaybeUninit;

use throng::NavMeshPath;

use crate::crowd::{CROWDS, order};
use crate::error::{ThrongResult, guard};
use crate::filter::{ThrongFilter, read_filter};
use crate::memory::{fill, give};
use crate::query::path_status;
use crate::registry::Registry;
use crate::values::{ThrongAgentId, ThrongCrowd, ThrongPath, ThrongVec3};

static PATHS: Registry<ThrongPath, NavMeshPath> = Registry::new("path");

/// Finds a path and keeps it, for `throng_agent_set_path`. Searches on several threads run side by side.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_find_path(
    crowd: ThrongCrowd,
    from: ThrongVec3,
    to: ThrongVec3,
    filter: *const ThrongFilter,
    path: Option<&mut MaybeUninit<ThrongPath>>,
) -> ThrongResult {
    guard(|| {
        // SAFETY: the caller passes null or a struct that is as long as its `size` says.
        let filter = unsafe { read_filter(filter) }?;
        let found = CROWDS.read(crowd, |crowd| Ok(crowd.nav_mesh().find_path(from, to, &filter)?))?;
        give("path", path, || Ok(PATHS.insert(found)))
    })
}

/// Frees a path. Agents that were given it keep their routes.
#[unsafe(no_mangle)]
pub extern "C" fn throng_path_destroy(path: ThrongPath) -> ThrongResult {
    guard(|| PATHS.remove(path))
}

/// Gives `status` a `THRONG_PATH_` constant.
#[unsafe(no_mangle)]
pub extern "C" fn throng_path_get_status(
    path: ThrongPath,
    status: Option<&mut MaybeUninit<u32>>,
) -> ThrongResult {
    guard(|| give("status", status, || PATHS.read(path, |path| Ok(path_status(path.status())))))
}

/// Its length, in metres.
#[unsafe(no_mangle)]
pub extern "C" fn throng_path_get_length(
    path: ThrongPath,
    length: Option<&mut MaybeUninit<f32>>,
) -> ThrongResult {
    guard(|| give("length", length, || PATHS.read(path, |path| Ok(path.length()))))
}

/// Copies out its corners, both ends included, in metres.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_path_get_corners(
    path: ThrongPath,
    buffer: *mut ThrongVec3,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> ThrongResult {
    guard(|| {
        PATHS.read(path, |path| {
            // SAFETY: the caller passes null or an array that is as long as it says.
            unsafe {
                fill(path.corners().iter().map(|corner| corner.position.into()), buffer, capacity, count)
            }
        })
    })
}

/// Has it follow a path, which traffic leaves as it is. If it is not at the start, it finds its own way there.
#[unsafe(no_mangle)]
pub extern "C" fn throng_agent_set_path(
    crowd: ThrongCrowd,
    agent: ThrongAgentId,
    path: ThrongPath,
) -> ThrongResult {
    order(crowd, agent, |agent| PATHS.read(path, |path| Ok(agent.set_path(path)?)))
}
