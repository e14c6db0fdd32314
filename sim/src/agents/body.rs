//! Where an agent stands, how large and fast it is, and what the host has switched.

use bitflags::bitflags;
use glam::Vec3;
use throng_nav::{Location, PolygonId};

use crate::base::columns::getters;
use crate::base::math::max;

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Traits: u8 {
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

    /// What overrides the route and right of way.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Control: u8 {
        /// Halted or paused.
        const STOPPED = 1;
        /// The host sets its desired velocity.
        const DRIVEN = 1 << 1;
        /// It stands its ground: by order, or among its attackers.
        const HOLDS = 1 << 2;
        const BESIEGED = 1 << 3;
    }
}

/// Read by every phase.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct AgentBody {
    /// Its place on the mesh. The public position adds the base offset, or is the host's.
    pub(super) foot: Vec3,
    pub(super) radius: f32,
    pub(super) polygon: PolygonId,
    /// The top speed.
    pub(super) speed: f32,
    /// 0 is no limit.
    pub(super) acceleration: f32,
    pub(super) profile: u32,
    pub(super) up: Vec3,
    pub(super) traits: Traits,
    pub(super) control: Control,
}

getters!(AgentBody {
    foot: Vec3,
    radius: f32,
    polygon: PolygonId,
    speed: f32,
    acceleration: f32,
    profile: u32,
    up: Vec3,
    traits: Traits
});

impl AgentBody {
    /// The acceleration of an agent from a snapshot that has it among the settings.
    pub(super) const OF_PROFILE: f32 = -1.0;

    pub(super) const BLANK: Self = Self {
        foot: Vec3::ZERO,
        radius: 0.0,
        polygon: PolygonId::NONE,
        speed: 0.0,
        acceleration: Self::OF_PROFILE,
        profile: 0,
        up: Vec3::Y,
        traits: Traits::empty(),
        control: Control::empty(),
    };

    #[inline]
    pub fn location(&self) -> Location {
        Location { position: self.foot, polygon: self.polygon }
    }

    #[inline]
    pub fn is(&self, any_of: Traits) -> bool {
        self.traits.intersects(any_of)
    }

    #[inline]
    pub fn is_stopped(&self) -> bool {
        self.control.contains(Control::STOPPED)
    }

    #[inline]
    pub fn is_driven(&self) -> bool {
        self.control.contains(Control::DRIVEN)
    }

    /// Whether it stands as if it were immovable.
    #[inline]
    pub fn is_braced(&self) -> bool {
        self.control.intersects(Control::HOLDS.union(Control::BESIEGED))
    }

    #[inline]
    pub fn has(&self, control: Control) -> bool {
        self.control.contains(control)
    }

    /// Whether it is stopped, driven or braced.
    #[inline]
    pub fn is_overridden(&self) -> bool {
        !self.control.is_empty()
    }

    #[inline]
    pub fn set_control(&mut self, control: Control, is_on: bool) {
        self.control.set(control, is_on);
    }

    /// For the speed of the ground that it is on.
    pub fn set_speed(&mut self, speed: f32) {
        self.speed = speed;
    }

    /// Whether it needs a mesh and has none under it.
    #[inline]
    pub fn has_lost_ground(&self) -> bool {
        self.is(Traits::USES_MESH) && self.polygon() == PolygonId::NONE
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

    /// Metres within which a point counts as reached: a centimetre or less for a small body, or what the mesh resolves far
    /// from the origin.
    #[inline]
    pub fn tolerance(&self) -> f32 {
        max((self.radius * 0.05).clamp(0.002, 0.01), self.foot.abs().max_element() * 7.5e-7)
    }
}

/// Lower bounds that save queries of the mesh. Moving uses them up, and 0 is always true.
#[derive(Clone, Copy, Default)]
pub(crate) struct Clearance {
    /// No wall of the mesh is nearer than this many metres.
    pub(super) wall_distance: f32,
    /// The ground is level and of its polygon for this many metres.
    pub(super) in_polygon: f32,
}

getters!(Clearance { wall_distance: f32, in_polygon: f32 });

impl Clearance {
    /// On ground that is new to the agent. No move changes it.
    pub(super) const UNKNOWN: Self = Self { wall_distance: f32::MIN, in_polygon: 0.0 };

    /// Whether the agent has looked for walls since it was put there or the ground changed.
    #[inline(always)]
    pub fn is_known(self) -> bool {
        self.wall_distance != Self::UNKNOWN.wall_distance
    }
}
