//! The columns that every agent has.

use glam::Vec3;
use throng_nav::SurfaceId;

use super::body::{AgentBody, Clearance};
use super::cadence::{Beat, Cadence};
use super::expiry::Expiry;
use super::heading::Heading;
use super::sleep::Sleep;
use crate::base::columns::columns;
use crate::base::stored::{DecodeError, Stored};
use crate::model::AgentId;

/// What the `steer` phase hands to avoidance.
#[derive(Clone, Copy, Default)]
#[repr(C, align(16))]
pub(crate) struct Intent {
    /// The desired velocity.
    pub velocity: Vec3,
    /// What it shows those who touch it, as [`crate::yielding::neighbour_flags`] has it, and the four bits below.
    pub(super) flags: u8,
    /// Which of its chunk's runs of walls it has, if any.
    pub(super) walls: u8,
    pub beat: Beat,
}

const SQUEEZES: u8 = 1 << 4;
const GIVES_WAY: u8 = 1 << 5;
const HAS_WALLS: u8 = 1 << 6;
const IS_QUEUEING: u8 = 1 << 7;

impl Intent {
    /// It then has no walls. `is_queueing` tells whether traffic has it in the queue of a doorway.
    #[inline(always)]
    pub fn set(&mut self, velocity: Vec3, neighbour_flags: u8, is_queueing: bool, gives_way: bool) {
        self.velocity = velocity;
        self.flags =
            neighbour_flags | (u8::from(is_queueing) * IS_QUEUEING) | (u8::from(gives_way) * GIVES_WAY);
    }

    #[inline(always)]
    pub fn neighbour_flags(&self) -> u8 {
        self.flags & !(SQUEEZES | GIVES_WAY | HAS_WALLS | IS_QUEUEING)
    }

    #[inline(always)]
    pub fn is_queueing(&self) -> bool {
        self.flags & IS_QUEUEING != 0
    }

    #[inline(always)]
    pub fn gives_way(&self) -> bool {
        self.flags & GIVES_WAY != 0
    }

    /// Whether it is a little slimmer to avoidance in this step.
    #[inline(always)]
    pub fn squeezes(&self) -> bool {
        self.flags & SQUEEZES != 0
    }

    pub fn squeeze(&mut self) {
        self.flags |= SQUEEZES;
    }

    #[inline(always)]
    pub fn walls(&self) -> Option<usize> {
        (self.flags & HAS_WALLS != 0).then_some(self.walls.into())
    }

    #[inline(always)]
    pub fn set_walls(&mut self, run: u8) {
        (self.flags, self.walls) = (self.flags | HAS_WALLS, run);
    }
}

/// The surface that an agent last stood on, in less room than an `Option`.
#[derive(Clone, Copy)]
pub(crate) struct LastSurface(SurfaceId);

impl LastSurface {
    const NONE: SurfaceId = SurfaceId::from_bits(u64::MAX);

    #[inline]
    pub fn new(surface: Option<SurfaceId>) -> Self {
        Self(surface.unwrap_or(Self::NONE))
    }

    #[inline]
    pub fn get(self) -> Option<SurfaceId> {
        (self.0 != Self::NONE).then_some(self.0)
    }
}

impl Stored for LastSurface {
    type Wire = <Option<SurfaceId> as Stored>::Wire;

    fn to_wire(&self) -> Self::Wire {
        self.get().to_wire()
    }

    fn from_wire(wire: Self::Wire) -> Result<Self, DecodeError> {
        Stored::from_wire(wire).map(Self::new)
    }
}

columns! {
    AgentTable, AgentRows, AgentRow {
        ids / id: AgentId = AgentId::NOBODY,
        positions / position: Vec3 = Vec3::ZERO,
        /// What the next step applies.
        velocities / velocity: Vec3 = Vec3::ZERO,
        expiries / expiry: Expiry = Expiry::default(),
        bodies / body: AgentBody = AgentBody::BLANK,
        clearances / clearance: Clearance = Clearance::default(),
        /// On uneven ground, the triangle that it was last on.
        triangles / triangle: u32 = 0,
        intents / intent: Intent = Intent::default(),
        headings / heading: Heading = Heading::default(),
        /// Whether somebody all but touched it in the last step.
        in_company / is_in_company: bool = false,
        sleeps / sleep: Sleep = Sleep::default(),
        cadences / cadence: Cadence = Cadence::default(),
        surfaces / surface: LastSurface = LastSurface::new(None),
    }
    sparse {
        /// The host's velocity, while it drives the agent.
        drives / drive: Vec3,
    }
}
