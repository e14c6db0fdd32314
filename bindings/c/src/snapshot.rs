//! Saving a crowd and going back.

use std::mem::MaybeUninit;

use throng::{AgentId, Snapshot};

use crate::crowd::CROWDS;
use crate::error::{ThrongResult, guard};
use crate::memory::{array, fill, give};
use crate::registry::Registry;
use crate::values::{ThrongAgentId, ThrongCrowd, ThrongSnapshot};

/// A call that holds both locks takes the crowd's first.
static SNAPSHOTS: Registry<ThrongSnapshot, Snapshot> = Registry::new("snapshot");

/// It was put on ground more than its radius from where it had stood.
pub const THRONG_MISFIT_MOVED: u32 = 0;
/// It found no ground near it, and waits off the mesh.
pub const THRONG_MISFIT_OFF_MESH: u32 = 1;
/// Its destination is no longer on the mesh.
pub const THRONG_MISFIT_LOST_DESTINATION: u32 = 2;

/// An agent that did not fit an edited level.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongMisfit {
    /// Who.
    pub agent: ThrongAgentId,
    /// A `THRONG_MISFIT_` constant.
    pub kind: u32,
    /// 0.
    pub reserved: u32,
}

/// Copies a crowd's agents, routes, obstacles, links and carving, but not its baked data or settings.
#[unsafe(no_mangle)]
pub extern "C" fn throng_snapshot_create(
    crowd: ThrongCrowd,
    snapshot: Option<&mut MaybeUninit<ThrongSnapshot>>,
) -> ThrongResult {
    guard(|| {
        give("snapshot", snapshot, || CROWDS.read(crowd, |crowd| Ok(SNAPSHOTS.insert(crowd.snapshot()))))
    })
}

/// Takes a new snapshot in the memory of an old one, which is faster.
#[unsafe(no_mangle)]
pub extern "C" fn throng_snapshot_update(crowd: ThrongCrowd, snapshot: ThrongSnapshot) -> ThrongResult {
    guard(|| {
        CROWDS.read(crowd, |crowd| {
            SNAPSHOTS.write(snapshot, |snapshot| {
                crowd.snapshot_into(snapshot);
                Ok(())
            })
        })
    })
}

/// Goes back to a snapshot. Handles that were valid then are valid again; those made since may come to name
/// something else. The crowd must hold the same level, and goes on bit for bit if it holds the same bake.
#[unsafe(no_mangle)]
pub extern "C" fn throng_snapshot_restore(crowd: ThrongCrowd, snapshot: ThrongSnapshot) -> ThrongResult {
    guard(|| CROWDS.write(crowd, |crowd| SNAPSHOTS.read(snapshot, |snapshot| Ok(crowd.restore(snapshot)?))))
}

/// As `throng_snapshot_restore`, also if the level has been edited since. It copies out the agents that did not fit,
/// at most two entries for each; a null buffer of capacity 0 restores and only counts them. A wholly different level
/// is refused, and so is a buffer that is too short.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_snapshot_restore_onto_edited_level(
    crowd: ThrongCrowd,
    snapshot: ThrongSnapshot,
    buffer: *mut ThrongMisfit,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> ThrongResult {
    guard(|| {
        CROWDS.write(crowd, |crowd| {
            let before = crowd.snapshot();
            let report =
                SNAPSHOTS.read(snapshot, |snapshot| Ok(crowd.restore_onto_edited_level(snapshot)?))?;
            let lists = [
                (report.moved, THRONG_MISFIT_MOVED),
                (report.off_mesh, THRONG_MISFIT_OFF_MESH),
                (report.lost_destination, THRONG_MISFIT_LOST_DESTINATION),
            ];
            let of_list = |(agents, kind): (Vec<AgentId>, u32)| {
                agents.into_iter().map(move |agent| ThrongMisfit { agent: agent.into(), kind, reserved: 0 })
            };
            let misfits: Vec<_> = lists.into_iter().flat_map(of_list).collect();
            // SAFETY: the caller passes null or an array that is as long as it says.
            let filled = unsafe { fill(misfits.into_iter(), buffer, capacity, count) };
            if filled.is_err() {
                crowd.restore(&before)?;
            }
            filled
        })
    })
}

/// Sets `is_same` to whether the crowd holds the very baked data that the snapshot's did.
#[unsafe(no_mangle)]
pub extern "C" fn throng_snapshot_has_same_bake(
    crowd: ThrongCrowd,
    snapshot: ThrongSnapshot,
    is_same: Option<&mut MaybeUninit<u32>>,
) -> ThrongResult {
    guard(|| {
        give("is_same", is_same, || {
            CROWDS.read(crowd, |crowd| {
                SNAPSHOTS.read(snapshot, |snapshot| Ok(snapshot.has_same_bake(crowd.nav_mesh()).into()))
            })
        })
    })
}

/// Frees a snapshot.
#[unsafe(no_mangle)]
pub extern "C" fn throng_snapshot_destroy(snapshot: ThrongSnapshot) -> ThrongResult {
    guard(|| SNAPSHOTS.remove(snapshot))
}

/// Copies out a snapshot in a versioned, checksummed format that is the same on every platform.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_snapshot_to_bytes(
    snapshot: ThrongSnapshot,
    buffer: *mut u8,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> ThrongResult {
    guard(|| {
        let bytes = SNAPSHOTS.read(snapshot, |snapshot| Ok(snapshot.to_bytes()))?;
        // SAFETY: the caller passes null or an array that is as long as it says.
        unsafe { fill(bytes.into_iter(), buffer, capacity, count) }
    })
}

/// Reads what `throng_snapshot_to_bytes` wrote, in this release or an earlier one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_snapshot_from_bytes(
    bytes: *const u8,
    count: usize,
    snapshot: Option<&mut MaybeUninit<ThrongSnapshot>>,
) -> ThrongResult {
    guard(|| {
        // SAFETY: the caller passes null or an array that is as long as it says.
        let bytes = unsafe { array("bytes", bytes, count) }?;
        give("snapshot", snapshot, || Ok(SNAPSHOTS.insert(Snapshot::from_bytes(bytes)?)))
    })
}
