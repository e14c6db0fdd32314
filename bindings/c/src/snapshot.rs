//! Saving a crowd and going back.

use std::mem::MaybeUninit;

use throng::Snapshot;

use crate::crowd::CROWDS;
use crate::error::{ThrongResult, guard};
use crate::memory::{array, fill, give};
use crate::registry::Registry;
use crate::values::{ThrongCrowd, ThrongSnapshot};

/// A call that holds both locks takes the crowd's first.
static SNAPSHOTS: Registry<ThrongSnapshot, Snapshot> = Registry::new("snapshot");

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

/// Goes back to a snapshot, bit for bit. Handles that were valid then are valid again; those made since may
/// come to name something else. The crowd must hold the same baked data.
#[unsafe(no_mangle)]
pub extern "C" fn throng_snapshot_restore(crowd: ThrongCrowd, snapshot: ThrongSnapshot) -> ThrongResult {
    guard(|| CROWDS.write(crowd, |crowd| SNAPSHOTS.read(snapshot, |snapshot| Ok(crowd.restore(snapshot)?))))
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
