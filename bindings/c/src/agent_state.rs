//! Reading one agent.

use std::mem::MaybeUninit;

use throng::AgentStatus;

use crate::crowd::read_agent;
use crate::error::{ThrongResult, guard};
use crate::growable::{self, Growable};
use crate::memory::{fill, give};
use crate::query::{THRONG_PATH_NONE, path_status};
use crate::values::{ThrongAgentId, ThrongCrowd, ThrongGroupId, ThrongLinkId, ThrongVec3, constant};

/// It has no destination and no velocity from the host.
pub const THRONG_STATUS_IDLE: u32 = 0;
/// It waits for its route.
pub const THRONG_STATUS_PENDING: u32 = 1;
/// It follows a route, or a velocity from the host.
pub const THRONG_STATUS_MOVING: u32 = 2;
/// It has made no progress for three seconds, and keeps trying.
pub const THRONG_STATUS_BLOCKED: u32 = 3;
/// It is crossing a link.
pub const THRONG_STATUS_ON_LINK: u32 = 4;
/// It was halted or paused before it arrived.
pub const THRONG_STATUS_STOPPED: u32 = 5;
/// It is at its destination, or as near as the crowd there allows.
pub const THRONG_STATUS_ARRIVED: u32 = 6;
/// It is at the end of a route that falls short of its destination.
pub const THRONG_STATUS_PARTIAL: u32 = 7;

pub(crate) const STATUSES: [(u32, AgentStatus); 8] = [
    (THRONG_STATUS_IDLE, AgentStatus::Idle),
    (THRONG_STATUS_PENDING, AgentStatus::Pending),
    (THRONG_STATUS_MOVING, AgentStatus::Moving),
    (THRONG_STATUS_BLOCKED, AgentStatus::Blocked),
    (THRONG_STATUS_ON_LINK, AgentStatus::OnLink),
    (THRONG_STATUS_STOPPED, AgentStatus::Stopped),
    (THRONG_STATUS_ARRIVED, AgentStatus::Arrived),
    (THRONG_STATUS_PARTIAL, AgentStatus::Partial),
];

/// An agent as it is now.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongAgentState {
    /// `sizeof` this struct.
    pub size: u32,
    /// A `THRONG_STATUS_` constant.
    pub status: u32,
    /// The link that it is crossing, or 0.
    pub link: ThrongLinkId,
    /// Metres.
    pub position: ThrongVec3,
    /// What the next step applies, or the host should, in metres per second.
    pub velocity: ThrongVec3,
    /// What it asked for before acceleration and avoidance, in metres per second.
    pub desired_velocity: ThrongVec3,
    /// Its destination on the mesh, in metres, if `has_destination`.
    pub destination: ThrongVec3,
    /// Whether it has a destination. Arriving keeps it.
    pub has_destination: u32,
    /// A `THRONG_PATH_` constant.
    pub path_status: u32,
    /// Metres along the rest of its route; -1 without a destination or while it is pending.
    pub remaining_distance: f32,
    /// Radians from +Z towards +X.
    pub heading: f32,
    /// Whether it takes part at all.
    pub enabled: u32,
    /// Whether it stands on the mesh.
    pub on_mesh: u32,
    /// Whether it has arrived at the destination itself, and not just as near as the crowd there allows.
    pub at_destination: u32,
    /// Whether its radius is larger than the one that its surface was baked for.
    pub wider_than_mesh: u32,
    /// The group that it is in, or 0.
    pub group: ThrongGroupId,
    /// As `throng_agent_set_user_data` has set it.
    pub user_data: u64,
    /// As `throng_agent_set_tags` has set them.
    pub tags: u32,
    /// How many orders of its own it has left, the present one included.
    pub orders_left: u32,
    /// Whether it has come to rest under an order to hold.
    pub holding: u32,
    /// Whether it follows its group's orders, and has not been given one of its own since.
    pub follows_group: u32,
    /// Its slot on the ground, in metres, if `has_slot`.
    pub slot: ThrongVec3,
    /// Whether its group is forming or has arrived.
    pub has_slot: u32,
}

// SAFETY: it is `repr(C)`, starts with its size, has no padding, and any bits are valid.
unsafe impl Growable for ThrongAgentState {}

/// Reads an agent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_agent_get_state(
    crowd: ThrongCrowd,
    agent: ThrongAgentId,
    state: *mut ThrongAgentState,
) -> ThrongResult {
    guard(|| {
        read_agent(crowd, agent, |agent| {
            let now = ThrongAgentState {
                size: size_of::<ThrongAgentState>() as u32,
                status: constant(agent.status(), &STATUSES),
                link: agent.link().map(|crossing| crossing.link.into()).unwrap_or_default(),
                position: agent.position().into(),
                velocity: agent.velocity().into(),
                desired_velocity: agent.desired_velocity().into(),
                destination: agent.destination().unwrap_or_default().into(),
                has_destination: agent.destination().is_some().into(),
                path_status: agent.path_status().map_or(THRONG_PATH_NONE, path_status),
                remaining_distance: agent.remaining_distance().unwrap_or(-1.0),
                heading: agent.heading(),
                enabled: agent.is_enabled().into(),
                on_mesh: agent.is_on_mesh().into(),
                at_destination: agent.is_at_destination().into(),
                wider_than_mesh: agent.is_wider_than_mesh().into(),
                group: agent.group().map(Into::into).unwrap_or_default(),
                user_data: agent.user_data(),
                tags: agent.tags(),
                orders_left: agent.orders_left() as u32,
                holding: agent.is_holding().into(),
                follows_group: agent.follows_group().into(),
                slot: agent.slot().unwrap_or_default().into(),
                has_slot: agent.slot().is_some().into(),
            };
            // SAFETY: the caller passes null or a struct that is as long as its `size` says.
            unsafe { growable::write("state", state, now) }
        })
    })
}

/// Whether the agent that it follows was within its range at the last step or order, in a straight line.
#[unsafe(no_mangle)]
pub extern "C" fn throng_agent_get_target_in_range(
    crowd: ThrongCrowd,
    agent: ThrongAgentId,
    in_range: Option<&mut MaybeUninit<u32>>,
) -> ThrongResult {
    guard(|| {
        read_agent(crowd, agent, |agent| give("in_range", in_range, || Ok(agent.is_target_in_range().into())))
    })
}

/// Copies out the corners still to come, in metres, the route's end last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_agent_get_corners(
    crowd: ThrongCrowd,
    agent: ThrongAgentId,
    buffer: *mut ThrongVec3,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> ThrongResult {
    guard(|| {
        read_agent(crowd, agent, |agent| {
            // SAFETY: the caller passes null or an array that is as long as it says.
            unsafe { fill(agent.corners().map(Into::into), buffer, capacity, count) }
        })
    })
}
