//! What the columns hold, grouped by the phases that read it.

use bitflags::bitflags;
use glam::Vec3;
use throng_nav::{Location, PolygonId, SurfaceId};

use super::{AgentId, Key};
use crate::snapshot::{Damage, Reader, Record, choice, flags, record};

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Traits: u16 {
        const USES_MESH = 1;
        const FLIES = 1 << 1;
        const HOST_MOVES = 1 << 2;
        const IGNORES_OTHERS = 1 << 3;
        const DISABLED = 1 << 4;
        const ON_LINK = 1 << 5;
        /// Its up axis is not Y.
        const TILTED = 1 << 6;
        /// The host has put its body where no mesh is near.
        const STRAYED = 1 << 7;
    }
}

flags!(Traits);

/// Read by every phase.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Footing {
    /// Its place on the mesh. The public position adds the base offset, or is the host's.
    pub foot: Vec3,
    pub radius: f32,
    pub polygon: PolygonId,
    pub speed: f32,
    pub profile: u32,
    pub up: Vec3,
    pub traits: Traits,
    /// What it showed those who touch it at the last steering; see `company::signs`.
    pub signs: u8,
}

record!(Footing { foot, radius, polygon, speed, profile, up, traits, signs });

impl Footing {
    #[inline]
    pub fn location(&self) -> Location {
        Location { position: self.foot, polygon: self.polygon }
    }

    #[inline]
    pub fn is(&self, any_of: Traits) -> bool {
        self.traits.intersects(any_of)
    }

    /// The part of `vector` that it can move along.
    #[inline]
    pub fn flatten(&self, vector: Vec3) -> Vec3 {
        if !self.is(Traits::FLIES.union(Traits::TILTED)) {
            Vec3::new(vector.x, 0.0, vector.z)
        } else if self.is(Traits::FLIES) {
            vector
        } else {
            vector - self.up * vector.dot(self.up)
        }
    }

    /// The part of a host's velocity that counts: off the mesh, the vertical speed passes through.
    #[inline]
    pub fn movable_part(&self, velocity: Vec3) -> Vec3 {
        if self.is(Traits::USES_MESH) { self.flatten(velocity) } else { velocity }
    }

    /// Metres within which a point counts as reached: a centimetre, or a few steps of `f32` far from the origin.
    #[inline]
    pub fn tolerance(&self) -> f32 {
        crate::frame::greater(0.01, (self.foot.x.abs() + self.foot.y.abs() + self.foot.z.abs()) * 2e-7)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Idle,
    Pending,
    Walking,
    /// At the end of its route, which may be partial.
    Done,
}

choice!(Mode { Idle = 0, Pending = 1, Walking = 2, Done = 3 });

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Marks: u32 {
        /// Halted or paused.
        const STOPPED = 1;
        /// The host sets its desired velocity.
        const DRIVEN = 1 << 1;
        /// It has an entry in the search queue.
        const QUEUED = 1 << 2;
        /// Its last route was lost or not found.
        const FAILED = 1 << 3;
        /// It is on the crowd's list of followers.
        const LISTED = 1 << 4;

        /// It accepts only complete routes.
        const STRICT = 1 << 8;
        /// The ground at its destination is gone.
        const GOAL_GONE = 1 << 9;
        /// It is only going back to where it had arrived, so everyone else has right of way.
        const DEFERS = 1 << 10;
        /// It wants a search, which may run while it walks on.
        const WANTS_ROUTE = 1 << 11;
        /// That search should avoid the jam ahead.
        const JAMMED = 1 << 12;
        /// The agent that it follows is within its range.
        const IN_RANGE = 1 << 13;

        const PARTIAL = 1 << 16;
        const LAST_LEG = 1 << 17;
        const LINK_AHEAD = 1 << 18;
        /// Something may have come between it and its corner.
        const CHECK_SIGHT = 1 << 19;
        const BLOCKED = 1 << 20;
        /// It is backing away from someone with right of way.
        const YIELDS = 1 << 21;
        const HAS_POST = 1 << 22;
        /// It is walking back to its post.
        const RETURNING = 1 << 23;
        /// It stopped short because of the crowd at its goal.
        const CROWDED_OUT = 1 << 24;
        /// It could back off no further, so for a while it has right of way itself.
        const CORNERED = 1 << 25;
        /// It has begun to brake for the end of its route.
        const BRAKING = 1 << 31;

        const OF_DESTINATION = 0xff << 8;
        const OF_ROUTE = 0xffff << 16;
    }
}

flags!(Marks);

/// Read by steering on every tick: one cache line, whose numbers lanes load in fours.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Walker {
    /// A copy of the route's next corner.
    pub corner: Vec3,
    /// Metres of route after that corner.
    pub beyond: f32,

    /// Across the leg after the corner, towards the side that the agent comes from.
    pub approach: Vec3,
    /// No wall of the mesh is nearer than this many metres.
    pub clearance: f32,

    /// Metres to walk before it looks past the corner again.
    pub look_again: f32,
    /// The remaining distance when it last made progress. In a group at rest, how far out it may stand.
    pub milestone: f32,
    /// Seconds since then.
    pub stalled: f32,
    /// The tangent of the angle by which it bears right of its corner.
    pub swerve: f32,

    /// Its stopping distance, which grows when it follows another agent.
    pub stop: f32,
    /// The ground is level and of its polygon for at least this many metres.
    pub room: f32,
    pub marks: Marks,
    pub mode: Mode,
}

record!(Walker {
    mode,
    marks,
    corner,
    beyond,
    approach,
    look_again,
    milestone,
    stalled,
    clearance,
    room,
    stop,
    swerve
});

impl Walker {
    pub const IDLE: Self = Self {
        mode: Mode::Idle,
        marks: Marks::empty(),
        corner: Vec3::ZERO,
        beyond: 0.0,
        approach: Vec3::ZERO,
        look_again: 0.0,
        milestone: 0.0,
        stalled: 0.0,
        clearance: 0.0,
        room: 0.0,
        stop: 0.0,
        swerve: 0.0,
    };

    #[inline]
    pub fn is(&self, any_of: Marks) -> bool {
        self.marks.intersects(any_of)
    }

    #[inline]
    pub fn remaining(&self, foot: Vec3) -> f32 {
        foot.distance(self.corner) + self.beyond
    }
}

/// What steering hands to avoidance.
#[derive(Clone, Copy, Default)]
pub(crate) struct Wish {
    pub velocity: Vec3,
    /// Its walls, among those of its chunk.
    pub first_wall: u32,
    pub wall_count: u32,
}

record!(Wish { velocity, first_wall, wall_count });

#[derive(Clone, Copy)]
pub(crate) struct Heading {
    /// Radians about the up axis, from +Z towards +X.
    pub yaw: f32,
    /// Radians per second.
    pub turn_rate: f32,
}

record!(Heading { yaw, turn_rate });

/// Whom an agent backs away from.
#[derive(Clone, Copy)]
pub(crate) struct Deference {
    /// The agent with right of way, at the head of the chain.
    pub leader: AgentId,
    /// Where the leader was, which saves looking it up for as long as it stays there.
    pub leader_row: u32,
    /// The velocity as a share of the top speed.
    pub direction: Vec3,
    pub seconds_left: f32,
    /// How many agents with room to step aside the claim has passed through.
    pub hops: u8,
}

record!(Deference { leader, leader_row, direction, seconds_left, hops });

impl Deference {
    pub const NONE: Self =
        Self { leader: Order::NOBODY, leader_row: 0, direction: Vec3::ZERO, seconds_left: 0.0, hops: 0 };
}

/// The destination as the host gave it. A column of its own, so that a repeated order reads nothing else.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Request {
    Nothing,
    Point(Vec3),
    /// Another agent, and where that was last seen.
    Target(Vec3),
}

impl Record for Request {
    fn write(&self, out: &mut Vec<u8>) {
        match self {
            Self::Nothing => out.push(0),
            Self::Point(point) | Self::Target(point) => {
                out.push(if matches!(self, Self::Point(_)) { 1 } else { 2 });
                point.write(out);
            }
        }
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, Damage> {
        match u8::read(reader)? {
            0 => Ok(Self::Nothing),
            1 => Vec3::read(reader).map(Self::Point),
            2 => Vec3::read(reader).map(Self::Target),
            _ => Err(Damage("unknown Request")),
        }
    }
}

/// Rarely read.
#[derive(Clone, Copy)]
pub(crate) struct Order {
    /// The destination on the mesh.
    pub goal: Location,
    /// Metres that the destination has moved since the last search.
    pub drift: f32,
    pub target: AgentId,
    /// Metres from its target that it has to get within, or 0 if it only follows.
    pub range: f32,
    /// The host's velocity.
    pub drive: Vec3,
    /// Changes whenever a search under way becomes useless.
    pub ticket: u32,
    pub post: Vec3,
    /// Returns to the post that it has begun in a row, and the low bits of the tick of the last.
    pub returns: u8,
    pub last_return: u32,
    /// The surface that it last stood on.
    pub surface: Option<SurfaceId>,
}

record!(Order { goal, drift, target, range, drive, ticket, post, returns, last_return, surface });

impl Order {
    pub const NOBODY: AgentId = AgentId(Key::NONE);

    pub const NONE: Self = Self {
        goal: Location { position: Vec3::ZERO, polygon: PolygonId::NONE },
        drift: 0.0,
        target: Self::NOBODY,
        range: 0.0,
        drive: Vec3::ZERO,
        ticket: 0,
        post: Vec3::ZERO,
        returns: 0,
        last_return: 0,
        surface: None,
    };
}
