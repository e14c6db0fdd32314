//! What the last step cost.

use crate::crowd::CROWDS;
use crate::error::{ThrongResult, guard};
use crate::growable::{self, Growable};
use crate::values::ThrongCrowd;

/// Counts as of the last step.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongStats {
    /// `sizeof` this struct.
    pub size: u32,
    /// Its wall time, in seconds.
    pub step_seconds: f32,
    /// Agents in the crowd.
    pub agents: u64,
    /// Route searches that wait or are under way.
    pub pending_searches: u64,
    /// Route searches finished since the crowd was made.
    pub searches: u64,
    /// How often traffic has sent an agent another way, since the crowd was made.
    pub reroutes: u64,
    /// Tiles that wait to be carved.
    pub pending_tiles: u64,
    /// Heap bytes of agents, routes and avoidance.
    pub memory_bytes: u64,
}

// SAFETY: it is `repr(C)`, starts with its size, has no padding, and any bits are valid.
unsafe impl Growable for ThrongStats {}

/// Reads the counts. It looks at every agent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_get_stats(crowd: ThrongCrowd, stats: *mut ThrongStats) -> ThrongResult {
    guard(|| {
        let read = CROWDS.read(crowd, |crowd| {
            let counts = crowd.stats();
            Ok(ThrongStats {
                size: size_of::<ThrongStats>() as u32,
                step_seconds: crowd.timings().total().as_secs_f32(),
                agents: crowd.len() as u64,
                pending_searches: counts.pending_searches as u64,
                searches: counts.searches,
                reroutes: counts.reroutes,
                pending_tiles: crowd.nav_mesh().pending_tiles() as u64,
                memory_bytes: counts.memory_bytes as u64,
            })
        })?;
        // SAFETY: the caller passes null or a struct that is as long as its `size` says.
        unsafe { growable::write("stats", stats, read) }
    })
}
