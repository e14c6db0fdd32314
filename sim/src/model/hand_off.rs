//! The four boundaries between the host and the crowd, for finding out why an agent does not move.

use std::fmt;

use glam::Vec3;

/// Why a value was not passed on as it came.
#[doc(alias("reason", "StallReason"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Withheld {
    /// There is no destination, and no velocity from the host.
    NoOrder,
    /// The last destination was refused.
    Refused,
    /// The route was lost or not found.
    RouteFailed,
    /// The search is not done yet.
    Pending,
    /// The route has ended, or ends within this step.
    AtRouteEnd,
    /// The host's velocity takes the place of the route's.
    Overridden,
    /// The agent was halted or paused.
    Stopped,
    /// The agent is disabled.
    Disabled,
    /// A link carries the agent.
    OnLink,
    /// The agent backs away from one that has right of way.
    GivingWay,
    /// The host asked for more than the top speed, or for a direction that leaves the mesh.
    Limited,
    /// The velocity can change only so fast.
    Accelerating,
    /// Agents, obstacles or walls are in the way.
    Avoiding,
    /// The host moves this body.
    HostBody,
    /// A wall cut the move short.
    Wall,
    /// The ground under the agent is gone.
    OffMesh,
}

/// One boundary: what came out of it, and why that is not what went in.
#[doc(alias = "stage")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Boundary {
    /// The value, if there is one.
    pub value: Option<Vec3>,
    /// `None` if it was passed on unchanged.
    pub withheld: Option<Withheld>,
}

/// The way from an order to a movement, for one agent and one tick.
#[doc(alias("diagnostics", "debug", "trace"))]
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct HandOff {
    /// The destination as it was submitted, in metres.
    pub target: Boundary,
    /// What the route or the host asked for, in metres per second.
    pub desired_velocity: Boundary,
    /// What acceleration and avoidance made of that, in metres per second. The next step applies it.
    pub safe_velocity: Boundary,
    /// How far the last step moved the agent, in metres.
    pub movement: Boundary,
}

impl fmt::Display for Boundary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.value {
            Some(value) => write!(formatter, "{value:.2}")?,
            None => formatter.write_str("none")?,
        }
        self.withheld.map_or(Ok(()), |reason| write!(formatter, " ({reason:?})"))
    }
}

/// One line, for a log.
impl fmt::Display for HandOff {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { target, desired_velocity, safe_velocity, movement } = self;
        write!(
            formatter,
            "target {target} -> desired {desired_velocity} -> safe {safe_velocity} -> moved {movement}"
        )
    }
}
