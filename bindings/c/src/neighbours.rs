//! Finding agents by distance and tag, round a point or round every agent at once.

use std::cell::RefCell;
use std::mem::MaybeUninit;

use throng::{AgentLists, AgentQuery, Vec3};

use crate::crowd::CROWDS;
use crate::error::{Outcome, ThrongResult, guard, invalid};
use crate::growable::{self, Growable};
use crate::memory::{fill, give};
use crate::query::check_distance;
use crate::values::{ThrongAgentId, ThrongCrowd, ThrongVec3, unless_zero};

/// Which agents to find. Distances are straight lines between positions, whatever is in between.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongAgentQuery {
    /// `sizeof` this struct.
    pub size: u32,
    /// Metres; infinite.
    pub max_distance: f32,
    /// Only so many of the nearest, which then come nearest first; 0, for all.
    pub max_count: u32,
    /// Only agents with at least one of these tags; 0, for any agent.
    pub tags: u32,
    /// In `throng_crowd_find_agents_for_all`, only agents with at least one of these tags ask; 0, for all.
    pub askers: u32,
}

impl Default for ThrongAgentQuery {
    fn default() -> Self {
        Self { size: size_of::<Self>() as u32, max_distance: f32::INFINITY, max_count: 0, tags: 0, askers: 0 }
    }
}

// SAFETY: it is `repr(C)`, starts with its size, has no padding, and any bits are valid.
unsafe impl Growable for ThrongAgentQuery {}

/// Sets the defaults. `size` is the struct's `sizeof`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_agent_query_init(query: *mut ThrongAgentQuery, size: usize) -> ThrongResult {
    // SAFETY: the caller passes null or `size` bytes to write.
    guard(|| unsafe { growable::write_sized("query", query, size, ThrongAgentQuery::default()) })
}

/// # Safety
/// `query` is null or as long as its `size` says.
unsafe fn read_query(query: *const ThrongAgentQuery) -> Outcome<AgentQuery> {
    // SAFETY: the caller vouches for that.
    let given = unsafe { growable::read("query", query) }?;
    check_distance("max_distance", given.max_distance)?;
    let mut query = AgentQuery::within(given.max_distance);
    (query.max_count, query.tags, query.askers) =
        (unless_zero(given.max_count as usize), unless_zero(given.tags), unless_zero(given.askers));
    Ok(query)
}

/// Copies out the agents round `point` that `query` asks for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_find_agents(
    crowd: ThrongCrowd,
    point: ThrongVec3,
    query: *const ThrongAgentQuery,
    buffer: *mut ThrongAgentId,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> ThrongResult {
    guard(|| {
        let point = Vec3::from(point);
        if !point.is_finite() {
            return Err(invalid("point", point, "finite"));
        }
        CROWDS.read(crowd, |crowd| {
            // SAFETY: the caller passes null, or a struct and an array that are as long as they say.
            unsafe {
                fill(
                    crowd.find_agents(point, &read_query(query)?).map(|agent| agent.id().into()),
                    buffer,
                    capacity,
                    count,
                )
            }
        })
    })
}

/// Finds for every agent the others round it that `query` asks for, on the crowd's threads. Their lists are copied out end
/// to end, in the order of `throng_crowd_get_ids`. `lengths` has room for `length_capacity` values, and gets the length of
/// each agent's list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_find_agents_for_all(
    crowd: ThrongCrowd,
    query: *const ThrongAgentQuery,
    lengths: *mut u32,
    length_capacity: usize,
    buffer: *mut ThrongAgentId,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> ThrongResult {
    thread_local!(static LISTS: RefCell<AgentLists> = RefCell::default());
    guard(|| {
        // SAFETY: the caller passes null or a struct that is as long as its `size` says.
        let query = unsafe { read_query(query) }?;
        CROWDS.read(crowd, |crowd| {
            let mut lists = LISTS.take();
            crowd.find_agents_for_all(&query, &mut lists);
            let each = || crowd.ids().iter().map(|&agent| lists.of(agent));
            let total = each().map(<[_]>::len).sum();
            give("count", count, || Ok(total))?;
            let mut found = each().flatten().map(|&agent| agent.into());
            // SAFETY: the caller passes null or arrays that are as long as they say.
            let outcome = unsafe {
                let lengths = fill(
                    each().map(|list| list.len() as u32),
                    lengths,
                    length_capacity,
                    Some(&mut MaybeUninit::uninit()),
                );
                let all = (0..total).map(|_| found.next().unwrap_or_default());
                lengths.and_then(|()| fill(all, buffer, capacity, Some(&mut MaybeUninit::uninit())))
            };
            LISTS.set(lists);
            outcome
        })
    })
}
