use std::fmt;

use glam::Vec3;
use throng_nav::LinkId;

/// What an agent is doing, in one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AgentStatus {
    /// It has no destination and no velocity from the host.
    Idle,
    /// It has a destination and waits for the route.
    Pending,
    /// It follows a route, or a velocity from the host.
    Moving,
    /// It follows a route and has made no progress for three seconds. It keeps trying.
    Blocked,
    /// It is crossing a link.
    OnLink,
    /// It was halted or paused before it arrived.
    Stopped,
    /// It is at its destination, or as near as the crowd there allows.
    Arrived,
    /// It is at the end of a route that falls short of its destination, or others have stopped it short of that.
    Partial,
}

impl AgentStatus {
    /// The name in snake case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Idle => "idle",
            Self::Pending => "pending",
            Self::Moving => "moving",
            Self::Blocked => "blocked",
            Self::OnLink => "on_link",
            Self::Stopped => "stopped",
            Self::Arrived => "arrived",
            Self::Partial => "partial",
        }
    }
}

impl fmt::Display for AgentStatus {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// One agent's way over a link.
#[doc(alias = "OffMeshLinkData")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LinkCrossing {
    /// The link.
    pub link: LinkId,
    /// Where it leaves the mesh, in metres.
    pub from: Vec3,
    /// Where it lands, in metres.
    pub to: Vec3,
}
