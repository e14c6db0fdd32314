//! The four boundaries between an order and a movement.

use throng::{Boundary, Withheld};

use crate::crowd::{plain_order, read_agent};
use crate::error::{ThrongResult, guard};
use crate::growable::{self, Growable};
use crate::values::{ThrongAgentId, ThrongCrowd, ThrongVec3, constant};

/// The value was passed on as it came.
pub const THRONG_WITHHELD_NONE: u32 = 0;
/// There is no destination, and no velocity from the host.
pub const THRONG_WITHHELD_NO_ORDER: u32 = 1;
/// The last destination was refused.
pub const THRONG_WITHHELD_REFUSED: u32 = 2;
/// The route was lost or not found.
pub const THRONG_WITHHELD_ROUTE_FAILED: u32 = 3;
/// The search is not done yet.
pub const THRONG_WITHHELD_PENDING: u32 = 4;
/// The route has ended, or ends within this step.
pub const THRONG_WITHHELD_AT_ROUTE_END: u32 = 5;
/// The host's velocity takes the place of the route's.
pub const THRONG_WITHHELD_OVERRIDDEN: u32 = 6;
/// The agent was halted or paused.
pub const THRONG_WITHHELD_STOPPED: u32 = 7;
/// The agent is disabled.
pub const THRONG_WITHHELD_DISABLED: u32 = 8;
/// A link carries the agent.
pub const THRONG_WITHHELD_ON_LINK: u32 = 9;
/// The agent backs away from one that has right of way.
pub const THRONG_WITHHELD_GIVING_WAY: u32 = 10;
/// The host asked for more than the top speed, or for a direction that leaves the mesh.
pub const THRONG_WITHHELD_LIMITED: u32 = 11;
/// The velocity can change only so fast.
pub const THRONG_WITHHELD_ACCELERATING: u32 = 12;
/// Agents, obstacles or walls are in the way.
pub const THRONG_WITHHELD_AVOIDING: u32 = 13;
/// The host moves this body.
pub const THRONG_WITHHELD_HOST_BODY: u32 = 14;
/// A wall cut the move short.
pub const THRONG_WITHHELD_WALL: u32 = 15;
/// The ground under the agent is gone.
pub const THRONG_WITHHELD_OFF_MESH: u32 = 16;

const REASONS: [(u32, Withheld); 16] = [
    (THRONG_WITHHELD_NO_ORDER, Withheld::NoOrder),
    (THRONG_WITHHELD_REFUSED, Withheld::Refused),
    (THRONG_WITHHELD_ROUTE_FAILED, Withheld::RouteFailed),
    (THRONG_WITHHELD_PENDING, Withheld::Pending),
    (THRONG_WITHHELD_AT_ROUTE_END, Withheld::AtRouteEnd),
    (THRONG_WITHHELD_OVERRIDDEN, Withheld::Overridden),
    (THRONG_WITHHELD_STOPPED, Withheld::Stopped),
    (THRONG_WITHHELD_DISABLED, Withheld::Disabled),
    (THRONG_WITHHELD_ON_LINK, Withheld::OnLink),
    (THRONG_WITHHELD_GIVING_WAY, Withheld::GivingWay),
    (THRONG_WITHHELD_LIMITED, Withheld::Limited),
    (THRONG_WITHHELD_ACCELERATING, Withheld::Accelerating),
    (THRONG_WITHHELD_AVOIDING, Withheld::Avoiding),
    (THRONG_WITHHELD_HOST_BODY, Withheld::HostBody),
    (THRONG_WITHHELD_WALL, Withheld::Wall),
    (THRONG_WITHHELD_OFF_MESH, Withheld::OffMesh),
];

/// What came out of one stage, and why that is not what went in.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongBoundary {
    /// The value, if `has_value`.
    pub value: ThrongVec3,
    /// Whether there is one.
    pub has_value: u32,
    /// A `THRONG_WITHHELD_` constant.
    pub withheld: u32,
}

impl From<Boundary> for ThrongBoundary {
    fn from(Boundary { value, withheld, .. }: Boundary) -> Self {
        let withheld = withheld.map_or(THRONG_WITHHELD_NONE, |reason| constant(reason, &REASONS));
        Self { value: value.unwrap_or_default().into(), has_value: value.is_some().into(), withheld }
    }
}

/// The way from an order to a movement, for one agent and one step.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongHandOff {
    /// `sizeof` this struct.
    pub size: u32,
    /// The destination as it was submitted, in metres.
    pub target: ThrongBoundary,
    /// What the route or the host asked for, in metres per second.
    pub desired_velocity: ThrongBoundary,
    /// What acceleration and avoidance made of that, in metres per second. The next step applies it.
    pub safe_velocity: ThrongBoundary,
    /// How far the last step moved the agent, in metres.
    pub movement: ThrongBoundary,
}

// SAFETY: it is `repr(C)`, starts with its size, has no padding, and any bits are valid.
unsafe impl Growable for ThrongHandOff {}

/// Starts or stops recording what `throng_agent_get_hand_off` reads. It changes no result.
#[unsafe(no_mangle)]
pub extern "C" fn throng_agent_set_watched(
    crowd: ThrongCrowd,
    agent: ThrongAgentId,
    watched: u32,
) -> ThrongResult {
    plain_order(crowd, agent, |agent| agent.set_watched(watched != 0))
}

/// Tells why a watched agent moves as it does, or stands still.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_agent_get_hand_off(
    crowd: ThrongCrowd,
    agent: ThrongAgentId,
    hand_off: *mut ThrongHandOff,
) -> ThrongResult {
    guard(|| {
        let record = read_agent(crowd, agent, |agent| Ok(agent.hand_off()))?;
        let record = record.ok_or_else(|| ThrongResult::WrongState.because("the agent is not watched"))?;
        let record = ThrongHandOff {
            size: size_of::<ThrongHandOff>() as u32,
            target: record.target.into(),
            desired_velocity: record.desired_velocity.into(),
            safe_velocity: record.safe_velocity.into(),
            movement: record.movement.into(),
        };
        // SAFETY: the caller passes null or a struct that is as long as its `size` says.
        unsafe { growable::write("hand_off", hand_off, record) }
    })
}
