//! Where an agent is to go.

use glam::Vec3;
use throng_nav::{Location, PolygonId, SurfaceId};

use crate::base::columns::getters;
use crate::base::sparse::Blank;
use crate::base::stored::{stored_as_byte, stored_as_tuple};
use crate::model::AgentId;

/// The destination as the host gave it. A column of its own, so that a repeated order reads nothing else.
#[derive(Clone, Copy)]
pub(crate) struct Request(Vec3);

impl Request {
    /// It has no destination, or follows another agent.
    pub(super) const NONE: Self = Self(Vec3::NAN);

    pub(super) fn of(point: Vec3) -> Self {
        Self(point)
    }

    #[inline]
    pub fn point(self) -> Option<Vec3> {
        (!self.0.x.is_nan()).then_some(self.0)
    }
}

/// A [`Request`] or where a target was last seen, as a snapshot has them.
pub(super) struct StoredRequest {
    pub is_target: bool,
    pub point: Vec3,
}

stored_as_tuple!(StoredRequest { is_target: bool, point: Vec3 });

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
    /// Where it last saw the target, or its post beside that.
    pub(super) seen: Option<Vec3>,
}

getters!(Pursuit { target: AgentId, range: f32 });

impl Pursuit {
    /// Whether an order for these would change nothing.
    #[inline]
    pub fn is(&self, target: AgentId, range: f32, needs_sight: bool) -> bool {
        (self.target, self.range, self.needs_sight) == (target, range, needs_sight)
    }
}

impl Blank for Pursuit {
    const BLANK: &'static Self =
        &Self { target: AgentId::NOBODY, range: 0.0, needs_sight: false, seen: None };
}
