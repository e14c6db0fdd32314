//! Every call into Recast and Detour, and so all of the crate's `unsafe`.
#![allow(unsafe_code)]

#[cfg(feature = "baseline")]
mod detour;
mod graph;
mod recast;

use std::ptr::NonNull;

#[cfg(feature = "baseline")]
pub(crate) use detour::DetourMesh;
pub(crate) use graph::{AREA_COUNT, Graph, GraphTile, Link, PolygonRef, TileBuilder};
pub(crate) use recast::{Columns, FORBIDDEN, HeightField, MAX_SPAN_HEIGHT, Span, VoxelConfig};

/// The most nodes that Detour can number, and so the longest corridor.
const MAX_NODES: usize = 65_535;

fn succeeded(status: recastnavigation_sys::dtStatus) -> bool {
    status & recastnavigation_sys::DT_SUCCESS != 0
}

/// An object of the C++ library, freed by the function that goes with its allocator.
struct Owned<T> {
    raw: NonNull<T>,
    free: unsafe extern "C" fn(*mut T),
}

impl<T> Owned<T> {
    /// # Safety
    /// `raw` must be null, or an initialised object with no other owner that `free` releases.
    unsafe fn new(raw: *mut T, free: unsafe extern "C" fn(*mut T)) -> Result<Self, String> {
        Ok(Self { raw: NonNull::new(raw).ok_or("out of memory")?, free })
    }

    fn as_ptr(&self) -> *mut T {
        self.raw.as_ptr()
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: by the contract of `new`, and nothing uses the object after this.
        unsafe { (self.free)(self.raw.as_ptr()) }
    }
}
