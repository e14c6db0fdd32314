//! What happened in the last step.

use std::mem::MaybeUninit;

use throng::{Event, EventKind};

use crate::crowd::CROWDS;
use crate::error::{ThrongResult, guard, invalid};
use crate::growable::{self, Growable};
use crate::memory::give;
use crate::values::{ThrongAgentId, ThrongCrowd, ThrongLinkId, ThrongVec3};

/// It has a new route, complete or partial.
pub const THRONG_EVENT_ROUTE_READY: u32 = 0;
/// It has lost its route or found none, and has given its destination up.
pub const THRONG_EVENT_ROUTE_FAILED: u32 = 1;
/// It has passed a corner of its route.
pub const THRONG_EVENT_CORNER_REACHED: u32 = 2;
/// It has started to cross a link.
pub const THRONG_EVENT_LINK_ENTERED: u32 = 3;
/// It is off the link, at either end.
pub const THRONG_EVENT_LINK_LEFT: u32 = 4;
/// It is at its destination, or as near as the crowd there allows.
pub const THRONG_EVENT_ARRIVED: u32 = 5;
/// It is at the end of a route that falls short of its destination.
pub const THRONG_EVENT_PARTIAL_ROUTE_ENDED: u32 = 6;
/// It has made no progress for three seconds.
pub const THRONG_EVENT_BLOCKED: u32 = 7;
/// It is no longer blocked.
pub const THRONG_EVENT_UNBLOCKED: u32 = 8;
/// The agent that it follows has come within its range.
pub const THRONG_EVENT_TARGET_IN_RANGE: u32 = 9;
/// That agent is no longer its target within range, whatever the reason.
pub const THRONG_EVENT_TARGET_OUT_OF_RANGE: u32 = 10;
/// The agent that it followed was removed. It goes on to where that was.
pub const THRONG_EVENT_TARGET_LOST: u32 = 11;
/// A spawn or new settings have made it wider than the radius that its surface was baked for.
pub const THRONG_EVENT_WIDER_THAN_MESH: u32 = 12;
/// It has passed a point of its order.
pub const THRONG_EVENT_WAYPOINT_PASSED: u32 = 13;
/// It cannot reach a point of its order, and goes on to the next.
pub const THRONG_EVENT_WAYPOINT_MISSED: u32 = 14;

/// Something that happened to one agent.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongEvent {
    /// `sizeof` this struct.
    pub size: u32,
    /// A `THRONG_EVENT_` constant. Skip those that you do not know.
    pub kind: u32,
    /// To whom.
    pub agent: ThrongAgentId,
    /// In a `THRONG_EVENT_TARGET_` event the agent that it follows or followed, or else 0.
    pub target: ThrongAgentId,
    /// The link that it entered or left, or 0.
    pub link: ThrongLinkId,
    /// On entering a link, where it leaves the mesh, in metres.
    pub from: ThrongVec3,
    /// On entering a link, where it lands, in metres.
    pub to: ThrongVec3,
    /// In a `THRONG_EVENT_WAYPOINT_` event, the index of the point in its order.
    pub waypoint: u64,
}

// SAFETY: it is `repr(C)`, starts with its size, has no padding, and any bits are valid.
unsafe impl Growable for ThrongEvent {}

impl From<Event> for ThrongEvent {
    fn from(event: Event) -> Self {
        let (mut link, mut ends) = (ThrongLinkId::default(), [ThrongVec3::default(); 2]);
        let (mut target, mut waypoint) = (ThrongAgentId::default(), 0);
        let kind = match event.kind {
            EventKind::RouteReady => THRONG_EVENT_ROUTE_READY,
            EventKind::RouteFailed => THRONG_EVENT_ROUTE_FAILED,
            EventKind::CornerReached => THRONG_EVENT_CORNER_REACHED,
            EventKind::LinkEntered(crossing) => {
                (link, ends) = (crossing.link.into(), [crossing.from.into(), crossing.to.into()]);
                THRONG_EVENT_LINK_ENTERED
            }
            EventKind::LinkLeft(left) => {
                link = left.into();
                THRONG_EVENT_LINK_LEFT
            }
            EventKind::Arrived => THRONG_EVENT_ARRIVED,
            EventKind::PartialRouteEnded => THRONG_EVENT_PARTIAL_ROUTE_ENDED,
            EventKind::Blocked => THRONG_EVENT_BLOCKED,
            EventKind::Unblocked => THRONG_EVENT_UNBLOCKED,
            EventKind::TargetInRange(other) => {
                target = other.into();
                THRONG_EVENT_TARGET_IN_RANGE
            }
            EventKind::TargetOutOfRange(other) => {
                target = other.into();
                THRONG_EVENT_TARGET_OUT_OF_RANGE
            }
            EventKind::TargetLost(other) => {
                target = other.into();
                THRONG_EVENT_TARGET_LOST
            }
            EventKind::WiderThanMesh => THRONG_EVENT_WIDER_THAN_MESH,
            EventKind::WaypointPassed(index) => {
                waypoint = index.into();
                THRONG_EVENT_WAYPOINT_PASSED
            }
            EventKind::WaypointMissed(index) => {
                waypoint = index.into();
                THRONG_EVENT_WAYPOINT_MISSED
            }
            _ => u32::MAX,
        };
        let [from, to] = ends;
        Self {
            size: size_of::<Self>() as u32,
            kind,
            agent: event.agent.into(),
            target,
            link,
            from,
            to,
            waypoint,
        }
    }
}

/// How many events the last step, and the calls before it, gave.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_get_event_count(
    crowd: ThrongCrowd,
    count: Option<&mut MaybeUninit<usize>>,
) -> ThrongResult {
    guard(|| give("count", count, || CROWDS.read(crowd, |crowd| Ok(crowd.events().len()))))
}

/// Reads one of them. They are sorted by agent and then by time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_get_event(
    crowd: ThrongCrowd,
    index: usize,
    event: *mut ThrongEvent,
) -> ThrongResult {
    guard(|| {
        let found = CROWDS.read(crowd, |crowd| Ok(crowd.events().get(index).copied()))?;
        let found = found.ok_or_else(|| invalid("index", index, "below the number of events"))?;
        // SAFETY: the caller passes null or a struct that is as long as its `size` says.
        unsafe { growable::write("event", event, found.into()) }
    })
}
