//! Where an agent is to go.

use glam::Vec3;
use throng_nav::{Location, PolygonId, SurfaceId};

use crate::base::columns::getters;
use crate::base::sparse::Blank;
use crate::base::stored::{DecodeError, Stored, stored_as_byte};
use crate::model::AgentId;

/// The destination as the host gave it. A column of its own, so that a repeated order reads nothing else.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Request {
    Nothing,
    Point(Vec3),
    /// Another agent, and where that was last seen.
    Target(Vec3),
}

impl Stored for Request {
    /// Whether it is a target, and the point.
    type Wire = Option<(bool, <Vec3 as Stored>::Wire)>;

    fn to_wire(&self) -> Self::Wire {
        match self {
            Self::Nothing => None,
            Self::Point(point) => Some((false, point.to_wire())),
            Self::Target(point) => Some((true, point.to_wire())),
        }
    }

    fn from_wire(wire: Self::Wire) -> Result<Self, DecodeError> {
        let Some((is_target, point)) = wire else { return Ok(Self::Nothing) };
        Vec3::from_wire(point).map(if is_target { Self::Target } else { Self::Point })
    }
}

/// What the end of its route is to an agent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Leg {
    /// It arrives there.
    Last,
    /// It is told where to go next before it gets there.
    Onward,
    /// It has got there first, or as near as it can, and waits to be told.
    Passed,
    Missed,
}

stored_as_byte!(Leg { Last = 0, Onward = 1, Passed = 2, Missed = 3 });

/// Rarely read.
#[derive(Clone, Copy)]
pub(crate) struct Goal {
    /// The destination on the mesh.
    pub(super) location: Location,
    /// The surface that it was found on, also while its ground is gone.
    pub(super) surface: SurfaceId,
    /// Metres that the destination has moved since the last search.
    pub(super) drift: f32,
    /// Changes whenever a search under way becomes useless.
    pub(super) generation: u32,
    /// How often it has been pushed from this destination and has set off for it again.
    pub(super) returns: u8,
    /// Whether it may lie on a platform, or its route lead over one.
    pub(super) has_platform: bool,
    pub(super) leg: Leg,
}

getters!(Goal { location: Location, returns: u8, has_platform: bool, leg: Leg });

impl Goal {
    pub(super) const NONE: Self = Self {
        location: Location { position: Vec3::ZERO, polygon: PolygonId::NONE },
        surface: SurfaceId::from_bits(0),
        drift: 0.0,
        generation: 0,
        returns: 0,
        has_platform: false,
        leg: Leg::Last,
    };
}

/// Whom an agent follows.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Pursuit {
    pub(super) target: AgentId,
    /// Metres from its target that it has to get within, or 0 if it only follows.
    pub(super) range: f32,
    /// Whether its target is in range only while it is in straight view.
    pub(super) needs_sight: bool,
}

getters!(Pursuit { target: AgentId, range: f32, needs_sight: bool });

impl Blank for Pursuit {
    const BLANK: &'static Self = &Self { target: AgentId::NOBODY, range: 0.0, needs_sight: false };
}
