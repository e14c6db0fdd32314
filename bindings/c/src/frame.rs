//! All that a renderer needs, in one call.

use std::cell::RefCell;
use std::mem::MaybeUninit;

use throng::RenderFrame;

use crate::agent_state::STATUSES;
use crate::crowd::CROWDS;
use crate::error::{ThrongResult, guard};
use crate::memory::{fill_if_wanted, give};
use crate::values::{ThrongAgentId, ThrongCrowd, ThrongVec3, constant};

/// Copies out the agents as they were `blend` of the way from the step before the last, at 0, to the last, at 1.
///
/// Each array is null or has room for `capacity` entries, and `count` gets the number of entries. An agent keeps its entry
/// for as long as it lives. Entries that are nobody's are all zeros. `headings` are radians from +Z towards +X, `speeds`
/// metres per second and `statuses` `THRONG_STATUS_` constants. `transforms` has 12 floats for each entry: the rows of a
/// 3 by 4 matrix for a model that faces +Z. With a `capacity` of 0, only `count` is set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_read_frame(
    crowd: ThrongCrowd,
    blend: f32,
    ids: *mut ThrongAgentId,
    positions: *mut ThrongVec3,
    headings: *mut f32,
    speeds: *mut f32,
    statuses: *mut u32,
    transforms: *mut f32,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> ThrongResult {
    thread_local!(static FRAMES: RefCell<[RenderFrame; 2]> = RefCell::new([RenderFrame::default(), RenderFrame::with_transforms()]));
    guard(|| {
        FRAMES.with_borrow_mut(|frames| {
            let frame = &mut frames[usize::from(!transforms.is_null())];
            CROWDS.read(crowd, |crowd| Ok(crowd.read_frame(blend, frame)?))?;
            let needed = frame.ids.len();
            give("count", count, || Ok(needed))?;
            if capacity == 0 {
                return Ok(());
            } else if capacity < needed {
                return Err(ThrongResult::BufferTooSmall
                    .because(format_args!("{needed} entries do not fit in {capacity}")));
            }
            // SAFETY: each array is null or has room for `capacity` entries, which is enough.
            unsafe {
                fill_if_wanted(frame.ids.iter().map(|id| id.map(Into::into).unwrap_or_default()), ids)?;
                fill_if_wanted(frame.positions.iter().map(|&position| position.into()), positions)?;
                fill_if_wanted(frame.headings.iter().copied(), headings)?;
                fill_if_wanted(frame.speeds.iter().copied(), speeds)?;
                fill_if_wanted(frame.statuses.iter().map(|&status| constant(status, &STATUSES)), statuses)?;
                fill_if_wanted(frame.transforms.as_flattened().iter().copied(), transforms)
            }
        })
    })
}
