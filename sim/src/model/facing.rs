use glam::Vec3;

use super::ids::AgentId;
use crate::base::stored::{DecodeError, Stored};

/// What an agent turns towards, at its angular speed, whether it stands or moves.
#[doc(alias("look_at", "strafe"))]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Facing {
    /// The way that it goes.
    #[default]
    Travel,
    /// A point, in metres.
    Point(Vec3),
    /// Along a direction.
    Direction(Vec3),
    /// The agent that it follows or attacks. With none, the way that it goes.
    Target,
    /// Another agent. Once that is removed, the way that it goes.
    Agent(AgentId),
}

impl Stored for Facing {
    /// A number, and the agent or the vector if there is one.
    type Wire = (u8, u64, <Vec3 as Stored>::Wire);

    fn to_wire(&self) -> Self::Wire {
        let none = Vec3::ZERO.to_wire();
        match *self {
            Self::Travel => (0, 0, none),
            Self::Point(point) => (1, 0, point.to_wire()),
            Self::Direction(direction) => (2, 0, direction.to_wire()),
            Self::Target => (3, 0, none),
            Self::Agent(agent) => (4, agent.to_bits(), none),
        }
    }

    fn from_wire((number, agent, vector): Self::Wire) -> Result<Self, DecodeError> {
        Ok(match number {
            0 => Self::Travel,
            1 => Self::Point(Vec3::from_wire(vector)?),
            2 => Self::Direction(Vec3::from_wire(vector)?),
            3 => Self::Target,
            4 => Self::Agent(AgentId::from_bits(agent)),
            _ => return Err(DecodeError("a facing is unknown")),
        })
    }
}
