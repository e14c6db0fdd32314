use crate::{AgentId, LinkCrossing, LinkId};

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
    /// It is at the end of a route that falls short of its destination.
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
}
