//! Crowds, their steps and their whole arrays.

use std::mem::MaybeUninit;

use throng::{Crowd, CrowdSettings, NavMesh, NavMeshAgent, NavMeshAgentMut, Simd};

use crate::error::{Failure, Outcome, ThrongResult, guard};
use crate::growable::{self, Growable};
use crate::memory::{fill, give};
use crate::planner::{THRONG_PLANNER_THRONG, planner_limit, read_planner};
use crate::registry::Registry;
use crate::values::{ThrongAgentId, ThrongCrowd, ThrongVec3, choose, unless_zero};

pub static CROWDS: Registry<ThrongCrowd, Crowd> = Registry::new("crowd");

/// The widest instruction set that the CPU has.
pub const THRONG_SIMD_BEST: u32 = 0;
/// One lane.
pub const THRONG_SIMD_SCALAR: u32 = 1;
/// Four lanes: SSE2 or NEON.
pub const THRONG_SIMD_PORTABLE: u32 = 2;
/// Eight lanes.
pub const THRONG_SIMD_AVX2: u32 = 3;
/// Sixteen lanes.
pub const THRONG_SIMD_AVX512: u32 = 4;

const SIMD_LEVELS: [(u32, Option<Simd>); 5] = [
    (THRONG_SIMD_BEST, None),
    (THRONG_SIMD_SCALAR, Some(Simd::Scalar)),
    (THRONG_SIMD_PORTABLE, Some(Simd::Portable)),
    (THRONG_SIMD_AVX2, Some(Simd::Avx2)),
    (THRONG_SIMD_AVX512, Some(Simd::Avx512)),
];

/// How a crowd does its work. Every default is 0.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongCrowdSettings {
    /// `sizeof` this struct.
    pub size: u32,
    /// 0 shares one pool over all cores, 1 stays on the calling thread, more starts a pool of its own.
    pub threads: u32,
    /// A `THRONG_SIMD_` constant. Like `threads`, it never changes a result.
    pub simd: u32,
    /// The most search work in one step, in node expansions. With 0 it grows with the queue.
    pub search_budget: u32,
    /// A `THRONG_PLANNER_` constant: who searches for the agents' routes.
    pub planner: u32,
    /// Whether agents keep left and not right when they meet.
    pub keep_left: u32,
}

// SAFETY: it is `repr(C)`, starts with its size, has no padding, and any bits are valid.
unsafe impl Growable for ThrongCrowdSettings {}

impl Default for ThrongCrowdSettings {
    fn default() -> Self {
        Self {
            size: size_of::<Self>() as u32,
            threads: 0,
            simd: THRONG_SIMD_BEST,
            search_budget: 0,
            planner: THRONG_PLANNER_THRONG,
            keep_left: 0,
        }
    }
}

/// Sets the defaults. `size` is the struct's `sizeof`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_settings_init(
    settings: *mut ThrongCrowdSettings,
    size: usize,
) -> ThrongResult {
    // SAFETY: the caller passes null or `size` bytes to write.
    guard(|| unsafe { growable::write_sized("settings", settings, size, ThrongCrowdSettings::default()) })
}

/// Makes an empty crowd. Give it a mesh with `throng_surface_add`.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_create(crowd: Option<&mut MaybeUninit<ThrongCrowd>>) -> ThrongResult {
    guard(|| give("crowd", crowd, || Ok(CROWDS.insert(Crowd::new(NavMesh::new())))))
}

/// Makes an empty crowd on an endless plane. Its agents ignore any surface that is added.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_create_without_mesh(
    crowd: Option<&mut MaybeUninit<ThrongCrowd>>,
) -> ThrongResult {
    guard(|| give("crowd", crowd, || Ok(CROWDS.insert(Crowd::without_mesh()))))
}

/// Frees a crowd and all that is in it.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_destroy(crowd: ThrongCrowd) -> ThrongResult {
    guard(|| CROWDS.remove(crowd))
}

/// Changes how it does its work, from the next step on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_configure(
    crowd: ThrongCrowd,
    settings: *const ThrongCrowdSettings,
) -> ThrongResult {
    guard(|| {
        // SAFETY: the caller passes null or a struct that is as long as its `size` says.
        let given = unsafe { growable::read("settings", settings) }?;
        let mut settings = CrowdSettings::default();
        settings.threads = unless_zero(given.threads as usize);
        settings.simd = choose("simd", given.simd, &SIMD_LEVELS)?;
        settings.search_budget = unless_zero(given.search_budget);
        settings.planner = read_planner(given.planner)?;
        settings.keep_left = given.keep_left != 0;
        CROWDS.write(crowd, |crowd| Ok(crowd.configure(&settings)?))
    })
}

/// Advances every agent by `dt` seconds, from 0.000001 to 1000.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_step(crowd: ThrongCrowd, dt: f32) -> ThrongResult {
    guard(|| CROWDS.write(crowd, |crowd| Ok(crowd.step(dt)?)))
}

/// The number of steps taken.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_get_step_count(
    crowd: ThrongCrowd,
    count: Option<&mut MaybeUninit<u64>>,
) -> ThrongResult {
    guard(|| give("count", count, || CROWDS.read(crowd, |crowd| Ok(crowd.tick()))))
}

/// Counts the searches that have met a limit of the planner, and gives the last such limit as a
/// `THRONG_PLANNER_LIMIT_` constant. It looks at every agent.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_get_limited_searches(
    crowd: ThrongCrowd,
    count: Option<&mut MaybeUninit<u64>>,
    last_limit: Option<&mut MaybeUninit<u32>>,
) -> ThrongResult {
    guard(|| {
        let stats = CROWDS.read(crowd, |crowd| Ok(crowd.stats()))?;
        give("count", count, || Ok(stats.limited_searches))?;
        give("last_limit", last_limit, || Ok(planner_limit(stats.last_planner_limit)))
    })
}

/// A hash of every agent. Two runs that agree on it after each step have not diverged.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_get_state_hash(
    crowd: ThrongCrowd,
    hash: Option<&mut MaybeUninit<u64>>,
) -> ThrongResult {
    guard(|| give("hash", hash, || CROWDS.read(crowd, |crowd| Ok(crowd.state_hash()))))
}

/// Copies out every agent's handle. Steps and removals change the order, in the same way on every run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_get_ids(
    crowd: ThrongCrowd,
    buffer: *mut ThrongAgentId,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> ThrongResult {
    guard(|| {
        CROWDS.read(crowd, |crowd| {
            // SAFETY: the caller passes null or an array that is as long as it says.
            unsafe { fill(crowd.ids().iter().map(|&id| id.into()), buffer, capacity, count) }
        })
    })
}

/// Copies out every position, in metres, in the order of `throng_crowd_get_ids`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_get_positions(
    crowd: ThrongCrowd,
    buffer: *mut ThrongVec3,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> ThrongResult {
    guard(|| {
        CROWDS.read(crowd, |crowd| {
            // SAFETY: the caller passes null or an array that is as long as it says.
            unsafe {
                fill(crowd.positions().iter().map(|&position| position.into()), buffer, capacity, count)
            }
        })
    })
}

/// Copies out every velocity, in metres per second, in the order of `throng_crowd_get_ids`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_get_velocities(
    crowd: ThrongCrowd,
    buffer: *mut ThrongVec3,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> ThrongResult {
    guard(|| {
        CROWDS.read(crowd, |crowd| {
            // SAFETY: the caller passes null or an array that is as long as it says.
            unsafe {
                fill(crowd.velocities().iter().map(|&velocity| velocity.into()), buffer, capacity, count)
            }
        })
    })
}

/// Copies out every heading, in radians from +Z towards +X, in the order of `throng_crowd_get_ids`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_get_headings(
    crowd: ThrongCrowd,
    buffer: *mut f32,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> ThrongResult {
    guard(|| {
        CROWDS.read(crowd, |crowd| {
            // SAFETY: the caller passes null or an array that is as long as it says.
            unsafe { fill(crowd.agents().map(|agent| agent.heading()), buffer, capacity, count) }
        })
    })
}

pub fn edit_mesh<R, E>(crowd: ThrongCrowd, edit: impl FnOnce(&mut NavMesh) -> Result<R, E>) -> Outcome<R>
where
    Failure: From<E>,
{
    CROWDS.write(crowd, |crowd| Ok(edit(crowd.nav_mesh_mut())?))
}

pub fn read_agent<T>(
    crowd: ThrongCrowd,
    agent: ThrongAgentId,
    read: impl FnOnce(NavMeshAgent<'_>) -> Outcome<T>,
) -> Outcome<T> {
    CROWDS.read(crowd, |crowd| read(crowd.agent(agent.into())?))
}

/// An order that a live agent never refuses.
pub fn plain_order(
    crowd: ThrongCrowd,
    agent: ThrongAgentId,
    call: impl FnOnce(&mut NavMeshAgentMut<'_>),
) -> ThrongResult {
    order(crowd, agent, |agent| {
        call(agent);
        Ok(())
    })
}

pub fn order(
    crowd: ThrongCrowd,
    agent: ThrongAgentId,
    call: impl FnOnce(&mut NavMeshAgentMut<'_>) -> Outcome,
) -> ThrongResult {
    guard(|| CROWDS.write(crowd, |crowd| call(&mut crowd.agent_mut(agent.into())?)))
}
