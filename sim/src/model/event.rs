use glam::Vec3;
use throng_nav::LinkId;

use super::ids::AgentId;
use super::status::LinkCrossing;
use crate::base::stored::{DecodeError, Stored, stored_as_tuple};

/// Something that happened to one agent, in a step or in a call since the step before.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// To whom.
    pub agent: AgentId,
    /// What.
    pub kind: EventKind,
}

/// What happened.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum EventKind {
    /// It has a new route, complete or partial.
    RouteReady,
    /// It has lost its route or found none, and has given its destination up.
    RouteFailed,
    /// It has passed a corner of its route. The route's end is not a corner.
    CornerReached,
    /// It has started to cross a link.
    LinkEntered(LinkCrossing),
    /// It is off the link, at either end.
    LinkLeft(LinkId),
    /// It is at its destination, or as near as the crowd there allows.
    Arrived,
    /// It is at the end of a route that falls short of its destination, or others have stopped it short of that.
    PartialRouteEnded,
    /// It has made no progress for three seconds.
    Blocked,
    /// It is no longer blocked, whatever the reason.
    Unblocked,
    /// The agent that it follows has come within its range.
    TargetInRange(AgentId),
    /// That agent is no longer its target within range, whatever the reason.
    TargetOutOfRange(AgentId),
    /// The agent that it followed was removed. It goes on to where that was.
    TargetLost(AgentId),
    /// A spawn or new settings have made it [wider than its mesh](crate::NavMeshAgent::is_wider_than_mesh).
    WiderThanMesh,
    /// It has passed the point of its [order](crate::Order) that has this index.
    WaypointPassed(u32),
    /// It cannot reach that point, and goes on to the next.
    WaypointMissed(u32),
}

stored_as_tuple!(Event { agent: AgentId, kind: EventKind });

impl Stored for EventKind {
    /// A number, the link, target or waypoint if there is one, and the ends of a link that is entered.
    type Wire = (u8, u64, Option<[<Vec3 as Stored>::Wire; 2]>);

    fn to_wire(&self) -> Self::Wire {
        match *self {
            Self::RouteReady => (0, 0, None),
            Self::RouteFailed => (1, 0, None),
            Self::CornerReached => (2, 0, None),
            Self::LinkEntered(way) => (3, way.link.to_bits(), Some([way.from.to_wire(), way.to.to_wire()])),
            Self::LinkLeft(link) => (4, link.to_bits(), None),
            Self::Arrived => (5, 0, None),
            Self::PartialRouteEnded => (6, 0, None),
            Self::Blocked => (7, 0, None),
            Self::Unblocked => (8, 0, None),
            Self::TargetInRange(target) => (9, target.to_bits(), None),
            Self::TargetOutOfRange(target) => (10, target.to_bits(), None),
            Self::TargetLost(target) => (11, target.to_bits(), None),
            Self::WiderThanMesh => (12, 0, None),
            Self::WaypointPassed(index) => (13, index.into(), None),
            Self::WaypointMissed(index) => (14, index.into(), None),
        }
    }

    fn from_wire((number, handle, ends): Self::Wire) -> Result<Self, DecodeError> {
        let (link, target) = (LinkId::from_bits(handle), AgentId::from_bits(handle));
        Ok(match (number, ends) {
            (0, None) => Self::RouteReady,
            (1, None) => Self::RouteFailed,
            (2, None) => Self::CornerReached,
            (3, Some([from, to])) => Self::LinkEntered(LinkCrossing {
                link,
                from: Vec3::from_wire(from)?,
                to: Vec3::from_wire(to)?,
            }),
            (4, None) => Self::LinkLeft(link),
            (5, None) => Self::Arrived,
            (6, None) => Self::PartialRouteEnded,
            (7, None) => Self::Blocked,
            (8, None) => Self::Unblocked,
            (9, None) => Self::TargetInRange(target),
            (10, None) => Self::TargetOutOfRange(target),
            (11, None) => Self::TargetLost(target),
            (12, None) => Self::WiderThanMesh,
            (13, None) => Self::WaypointPassed(handle as u32),
            (14, None) => Self::WaypointMissed(handle as u32),
            _ => return Err(DecodeError("an event is unknown")),
        })
    }
}
