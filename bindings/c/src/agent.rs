//! Adding agents and giving them orders.

use std::mem::MaybeUninit;

use throng::{AgentId, StrictRoute};

use crate::agent_settings::ThrongAgentSettings;
use crate::crowd::{CROWDS, order, plain_order, read_agent};
use crate::error::{ThrongResult, guard};
use crate::filter::{ThrongFilter, read_filter};
use crate::growable::{self, Growable};
use crate::memory::{array, check_pointer, fill_if_wanted, give};
use crate::values::{ThrongAgentId, ThrongCrowd, ThrongVec3, unless_zero};

fn pairs(agents: &[ThrongAgentId], vectors: &[ThrongVec3]) -> impl Iterator<Item = (AgentId, ThrongVec3)> {
    agents.iter().zip(vectors).map(|(&agent, &vector)| (agent.into(), vector))
}

/// # Safety
/// `settings` and `filter` are each null, or a struct that is as long as its `size` says.
unsafe fn spawn(
    crowd: ThrongCrowd,
    position: ThrongVec3,
    settings: *const ThrongAgentSettings,
    filter: *const ThrongFilter,
    agent: Option<&mut MaybeUninit<ThrongAgentId>>,
    add: fn(&mut throng::Crowd, ThrongVec3, &throng::AgentSettings) -> Result<AgentId, throng::CrowdError>,
) -> ThrongResult {
    guard(|| {
        // SAFETY: the caller passes null or a struct that is as long as its `size` says.
        let settings =
            unsafe { growable::read_or_default("settings", settings)?.to_rust(read_filter(filter)?) }?;
        give("agent", agent, || CROWDS.write(crowd, |crowd| Ok(add(crowd, position, &settings)?.into())))
    })
}

/// Adds an agent at rest, on the mesh near `position`. Null settings stand for the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_agent_spawn(
    crowd: ThrongCrowd,
    position: ThrongVec3,
    settings: *const ThrongAgentSettings,
    filter: *const ThrongFilter,
    agent: Option<&mut MaybeUninit<ThrongAgentId>>,
) -> ThrongResult {
    // SAFETY: the caller passes null or a struct that is as long as its `size` says.
    unsafe { spawn(crowd, position, settings, filter, agent, throng::Crowd::spawn) }
}

/// The same, with the agent type of the narrowest bake that is wide and high enough and has ground at `position`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_agent_spawn_fitting(
    crowd: ThrongCrowd,
    position: ThrongVec3,
    settings: *const ThrongAgentSettings,
    filter: *const ThrongFilter,
    agent: Option<&mut MaybeUninit<ThrongAgentId>>,
) -> ThrongResult {
    // SAFETY: the caller passes null or a struct that is as long as its `size` says.
    unsafe { spawn(crowd, position, settings, filter, agent, throng::Crowd::spawn_fitting) }
}

/// `throng_agent_spawn` at each of `count` positions, with the handles in `agents`. If one is refused, none is added.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_spawn_many(
    crowd: ThrongCrowd,
    positions: *const ThrongVec3,
    count: usize,
    settings: *const ThrongAgentSettings,
    filter: *const ThrongFilter,
    agents: *mut ThrongAgentId,
) -> ThrongResult {
    guard(|| {
        // SAFETY: the caller passes null, or an array and structs that are as long as they say.
        let (positions, settings) = unsafe {
            (
                array("positions", positions, count)?,
                growable::read_or_default("settings", settings)?.to_rust(read_filter(filter)?)?,
            )
        };
        if count > 0 {
            check_pointer("agents", agents)?;
        }
        let added =
            CROWDS.write(crowd, |crowd| Ok(crowd.spawn_many(positions.iter().copied(), &settings)?))?;
        // SAFETY: the caller passes an array of `count` handles.
        unsafe { fill_if_wanted(added.into_iter().map(Into::into), agents) }
    })
}

/// Takes `count` agents out for good. If one is not in the crowd, none is removed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_remove_many(
    crowd: ThrongCrowd,
    agents: *const ThrongAgentId,
    count: usize,
) -> ThrongResult {
    guard(|| {
        // SAFETY: the caller passes null or an array that is as long as it says.
        let agents = unsafe { array("agents", agents, count) }?;
        CROWDS.write(crowd, |crowd| Ok(crowd.remove_many(agents.iter().map(|&agent| agent.into()))?))
    })
}

/// Replaces its 32 flags of your own, by which queries choose agents.
#[unsafe(no_mangle)]
pub extern "C" fn throng_agent_set_tags(crowd: ThrongCrowd, agent: ThrongAgentId, tags: u32) -> ThrongResult {
    plain_order(crowd, agent, |agent| agent.set_tags(tags))
}

/// Replaces its 64 bits of your own. Snapshots keep them.
#[unsafe(no_mangle)]
pub extern "C" fn throng_agent_set_user_data(
    crowd: ThrongCrowd,
    agent: ThrongAgentId,
    data: u64,
) -> ThrongResult {
    plain_order(crowd, agent, |agent| agent.set_user_data(data))
}

/// Takes an agent out for good.
#[unsafe(no_mangle)]
pub extern "C" fn throng_agent_remove(crowd: ThrongCrowd, agent: ThrongAgentId) -> ThrongResult {
    guard(|| CROWDS.write(crowd, |crowd| Ok(crowd.remove(agent.into())?)))
}

/// Sends it to a point. It is pending until its search is done. An unreachable point gives a partial route.
#[unsafe(no_mangle)]
pub extern "C" fn throng_agent_set_destination(
    crowd: ThrongCrowd,
    agent: ThrongAgentId,
    point: ThrongVec3,
) -> ThrongResult {
    order(crowd, agent, |agent| Ok(agent.set_destination(point)?))
}

/// Options for `throng_agent_set_destination_strict`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongStrictRoute {
    /// `sizeof` this struct.
    pub size: u32,
    /// A route with more corners than this, its end included, is refused; 0, for no limit.
    pub max_corners: u32,
    /// Whether success also zeroes the velocity; 0.
    pub from_rest: u32,
}

// SAFETY: it is `repr(C)`, starts with its size, has no padding, and any bits are valid.
unsafe impl Growable for ThrongStrictRoute {}

impl Default for ThrongStrictRoute {
    fn default() -> Self {
        Self { size: size_of::<Self>() as u32, max_corners: 0, from_rest: 0 }
    }
}

/// Sets the defaults. `size` is the struct's `sizeof`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_strict_route_init(
    options: *mut ThrongStrictRoute,
    size: usize,
) -> ThrongResult {
    // SAFETY: the caller passes null or `size` bytes to write.
    guard(|| unsafe { growable::write_sized("options", options, size, ThrongStrictRoute::default()) })
}

/// Searches at once, and accepts only a complete route. Null options stand for the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_agent_set_destination_strict(
    crowd: ThrongCrowd,
    agent: ThrongAgentId,
    point: ThrongVec3,
    options: *const ThrongStrictRoute,
) -> ThrongResult {
    order(crowd, agent, |agent| {
        // SAFETY: the caller passes null or a struct that is as long as its `size` says.
        let given = unsafe { growable::read_or_default("options", options) }?;
        let mut options = StrictRoute::default().with_from_rest(given.from_rest != 0);
        options.max_corners = unless_zero(given.max_corners as usize);
        Ok(agent.set_destination_strict(point, options)?)
    })
}

/// Sends each of `count` agents to its point. If one order is refused, none is given.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_set_destinations(
    crowd: ThrongCrowd,
    agents: *const ThrongAgentId,
    points: *const ThrongVec3,
    count: usize,
) -> ThrongResult {
    guard(|| {
        // SAFETY: the caller passes null or an array that is as long as it says.
        let orders = unsafe { pairs(array("agents", agents, count)?, array("points", points, count)?) };
        CROWDS.write(crowd, |crowd| Ok(crowd.set_destinations(orders)?))
    })
}

/// A player's order to `count` agents. Sends them to `point`, or to the nearest ground if it is in a wall,
/// and resumes those that were stopped. `sent` does not count those that are removed, disabled or have no
/// ground at all, which are left out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_send_group(
    crowd: ThrongCrowd,
    agents: *const ThrongAgentId,
    count: usize,
    point: ThrongVec3,
    sent: Option<&mut MaybeUninit<usize>>,
) -> ThrongResult {
    guard(|| {
        // SAFETY: the caller passes null or an array that is as long as it says.
        let agents = unsafe { array("agents", agents, count) }?.iter().map(|&agent| agent.into());
        give("sent", sent, || CROWDS.write(crowd, |crowd| Ok(crowd.send_group(agents, point)?)))
    })
}

/// `throng_agent_set_velocity` for each of `count` agents. If one is refused, none is set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_set_velocities(
    crowd: ThrongCrowd,
    agents: *const ThrongAgentId,
    velocities: *const ThrongVec3,
    count: usize,
) -> ThrongResult {
    guard(|| {
        // SAFETY: the caller passes null or an array that is as long as it says.
        let orders =
            unsafe { pairs(array("agents", agents, count)?, array("velocities", velocities, count)?) };
        CROWDS.write(crowd, |crowd| Ok(crowd.set_velocities(orders)?))
    })
}

/// Makes another agent its destination, until it is given a new one.
#[unsafe(no_mangle)]
pub extern "C" fn throng_agent_follow(
    crowd: ThrongCrowd,
    agent: ThrongAgentId,
    target: ThrongAgentId,
) -> ThrongResult {
    order(crowd, agent, |agent| Ok(agent.follow(target.into())?))
}

/// Follows for an attack: it gets within `range` metres of the other, centre to centre, also while that
/// moves. `THRONG_EVENT_TARGET_IN_RANGE` tells when; arriving does not.
#[unsafe(no_mangle)]
pub extern "C" fn throng_agent_follow_within(
    crowd: ThrongCrowd,
    agent: ThrongAgentId,
    target: ThrongAgentId,
    range: f32,
) -> ThrongResult {
    order(crowd, agent, |agent| Ok(agent.follow_within(target.into(), range)?))
}

/// Drops its destination and route. It brakes to rest.
#[unsafe(no_mangle)]
pub extern "C" fn throng_agent_reset_path(crowd: ThrongCrowd, agent: ThrongAgentId) -> ThrongResult {
    plain_order(crowd, agent, |agent| agent.reset_path())
}

/// Sets the velocity that it desires in place of its route's, in metres per second. Avoidance still applies.
/// It holds until it is changed or cleared, or until a new destination, a halt or a pause.
#[unsafe(no_mangle)]
pub extern "C" fn throng_agent_set_velocity(
    crowd: ThrongCrowd,
    agent: ThrongAgentId,
    velocity: ThrongVec3,
) -> ThrongResult {
    order(crowd, agent, |agent| Ok(agent.set_velocity(velocity)?))
}

/// Lets its route steer it again.
#[unsafe(no_mangle)]
pub extern "C" fn throng_agent_clear_velocity(crowd: ThrongCrowd, agent: ThrongAgentId) -> ThrongResult {
    plain_order(crowd, agent, |agent| agent.clear_velocity())
}

/// Replaces the velocity that it has, in metres per second and up to its top speed, as after a teleport.
/// The next step applies it as it is.
#[unsafe(no_mangle)]
pub extern "C" fn throng_agent_force_velocity(
    crowd: ThrongCrowd,
    agent: ThrongAgentId,
    velocity: ThrongVec3,
) -> ThrongResult {
    order(crowd, agent, |agent| Ok(agent.force_velocity(velocity)?))
}

/// Brakes to rest and keeps the route.
#[unsafe(no_mangle)]
pub extern "C" fn throng_agent_pause(crowd: ThrongCrowd, agent: ThrongAgentId) -> ThrongResult {
    plain_order(crowd, agent, |agent| agent.pause())
}

/// Stops at once and keeps the route.
#[unsafe(no_mangle)]
pub extern "C" fn throng_agent_halt(crowd: ThrongCrowd, agent: ThrongAgentId) -> ThrongResult {
    plain_order(crowd, agent, |agent| agent.halt())
}

/// Goes on after a halt or a pause.
#[unsafe(no_mangle)]
pub extern "C" fn throng_agent_resume(crowd: ThrongCrowd, agent: ThrongAgentId) -> ThrongResult {
    plain_order(crowd, agent, |agent| agent.resume())
}

/// Puts it at rest on the mesh at a point, and drops its destination.
#[unsafe(no_mangle)]
pub extern "C" fn throng_agent_warp(
    crowd: ThrongCrowd,
    agent: ThrongAgentId,
    point: ThrongVec3,
) -> ThrongResult {
    order(crowd, agent, |agent| Ok(agent.warp(point)?))
}

/// Moves it by `offset` metres, sliding along walls, and keeps its route.
#[unsafe(no_mangle)]
pub extern "C" fn throng_agent_move_by(
    crowd: ThrongCrowd,
    agent: ThrongAgentId,
    offset: ThrongVec3,
) -> ThrongResult {
    order(crowd, agent, |agent| Ok(agent.move_by(offset)?))
}

/// Tells it where its body is now, in metres, and keeps its destination.
#[unsafe(no_mangle)]
pub extern "C" fn throng_agent_set_position(
    crowd: ThrongCrowd,
    agent: ThrongAgentId,
    position: ThrongVec3,
) -> ThrongResult {
    order(crowd, agent, |agent| Ok(agent.set_position(position)?))
}

/// Turns it to face `radians` from +Z towards +X.
#[unsafe(no_mangle)]
pub extern "C" fn throng_agent_set_heading(
    crowd: ThrongCrowd,
    agent: ThrongAgentId,
    radians: f32,
) -> ThrongResult {
    order(crowd, agent, |agent| Ok(agent.set_heading(radians)?))
}

/// Disabling stops it, drops its destination and takes it out of avoidance.
#[unsafe(no_mangle)]
pub extern "C" fn throng_agent_set_enabled(
    crowd: ThrongCrowd,
    agent: ThrongAgentId,
    enabled: u32,
) -> ThrongResult {
    plain_order(crowd, agent, |agent| agent.set_enabled(enabled != 0))
}

/// Searches again for its destination.
#[unsafe(no_mangle)]
pub extern "C" fn throng_agent_repath(crowd: ThrongCrowd, agent: ThrongAgentId) -> ThrongResult {
    plain_order(crowd, agent, |agent| agent.repath())
}

/// Starts over the link at its next corner now, from where it stands. Left alone, it starts on reaching it.
#[unsafe(no_mangle)]
pub extern "C" fn throng_agent_begin_link(crowd: ThrongCrowd, agent: ThrongAgentId) -> ThrongResult {
    order(crowd, agent, |agent| Ok(agent.begin_link().map(drop)?))
}

/// Where it has left the mesh and where it lands, in metres, on the link that it is crossing.
#[unsafe(no_mangle)]
pub extern "C" fn throng_agent_get_link_ends(
    crowd: ThrongCrowd,
    agent: ThrongAgentId,
    from: Option<&mut MaybeUninit<ThrongVec3>>,
    to: Option<&mut MaybeUninit<ThrongVec3>>,
) -> ThrongResult {
    guard(|| {
        let crossing = read_agent(crowd, agent, |agent| Ok(agent.link()))?;
        let crossing =
            crossing.ok_or_else(|| ThrongResult::WrongState.because("the agent is not on a link"))?;
        give("from", from, || Ok(crossing.from.into()))?;
        give("to", to, || Ok(crossing.to.into()))
    })
}

/// Puts it at the far end of the link that it is on, to go on with its route.
#[unsafe(no_mangle)]
pub extern "C" fn throng_agent_complete_link(crowd: ThrongCrowd, agent: ThrongAgentId) -> ThrongResult {
    order(crowd, agent, |agent| Ok(agent.complete_link()?))
}

/// Puts it back where it entered its link, and drops its destination.
#[unsafe(no_mangle)]
pub extern "C" fn throng_agent_abort_link(crowd: ThrongCrowd, agent: ThrongAgentId) -> ThrongResult {
    order(crowd, agent, |agent| Ok(agent.abort_link()?))
}
