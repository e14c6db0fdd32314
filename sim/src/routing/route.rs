//! Where an agent is on its route.

use bitflags::bitflags;
use glam::Vec3;

use crate::base::columns::getters;
use crate::base::stored::stored_as_byte;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Idle,
    Pending,
    Walking,
    /// At the end of its route, which may be partial.
    Done,
}

stored_as_byte!(Mode { Idle = 0, Pending = 1, Walking = 2, Done = 3 });

bitflags! {
    /// The low bits outlast a destination, the middle ones a route, and the high ones neither.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct RouteFlags: u16 {
        /// It has an entry in the search queue.
        const QUEUED = 1;
        /// It is on the list of pursuers.
        const PURSUER = 1 << 1;

        /// Its last route was lost or not found.
        const FAILED = 1 << 2;
        /// It accepts only complete routes.
        const STRICT = 1 << 3;
        /// The ground at its destination is gone.
        const GOAL_GONE = 1 << 4;
        /// It is only going back to where it had arrived, so everyone else has right of way.
        const GOING_BACK = 1 << 5;
        /// It wants a search, which may run while it walks on.
        const WANTS_ROUTE = 1 << 6;
        /// The host has chosen its corners.
        const GIVEN = 1 << 7;
        /// The agent that it follows is within its range.
        const IN_RANGE = 1 << 8;

        const PARTIAL = 1 << 9;
        const LAST_LEG = 1 << 10;
        const LINK_AHEAD = 1 << 11;
        /// Something may have come between it and its corner.
        const CHECK_SIGHT = 1 << 12;
        const BLOCKED = 1 << 13;
        /// It has arrived as near as the crowd at its goal allows.
        const CROWDED_OUT = 1 << 14;
        /// It has begun to brake for where it stops.
        const BRAKING = 1 << 15;
    }
}

impl RouteFlags {
    pub(super) const OF_DESTINATION: Self = Self::from_bits_retain(0x7f << 2);
    pub(super) const OF_ROUTE: Self = Self::from_bits_retain(0x7f << 9);
}

/// Read by steering on every tick. SIMD lanes load its numbers in fours.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub(crate) struct Route {
    /// A copy of the next corner. After the route has ended, its end.
    pub(super) corner: Vec3,
    /// Metres of route after that corner.
    pub(super) after_corner: f32,

    /// Across the leg after the corner, towards the side that the agent comes from.
    pub(super) corner_normal: Vec3,
    /// Its stopping distance, which grows when it follows another agent.
    pub(super) stop: f32,

    /// Metres to walk before it looks past the corner again.
    pub(super) look_again: f32,
    /// The remaining distance when it last made progress.
    pub(super) best_remaining: f32,
    /// Seconds since then; 0 unless it is walking.
    pub(super) stalled: f32,
    pub(super) flags: RouteFlags,
    pub(super) mode: Mode,
    /// It ends where the mesh has cut it, and a new one has been asked for.
    pub(super) is_cut: bool,
}

getters!(Route { corner: Vec3, after_corner: f32, stop: f32, stalled: f32, mode: Mode });

impl Route {
    pub(super) const IDLE: Self = Self {
        corner: Vec3::ZERO,
        after_corner: 0.0,
        corner_normal: Vec3::ZERO,
        stop: 0.0,
        look_again: 0.0,
        best_remaining: 0.0,
        stalled: 0.0,
        flags: RouteFlags::empty(),
        mode: Mode::Idle,
        is_cut: false,
    };

    #[inline(always)]
    pub fn is(&self, any_of: RouteFlags) -> bool {
        self.flags.intersects(any_of)
    }

    #[inline(always)]
    pub fn is_walking(&self) -> bool {
        self.mode == Mode::Walking
    }

    #[inline]
    pub fn remaining(&self, foot: Vec3) -> f32 {
        foot.distance(self.corner) + self.after_corner
    }

    /// The agent was moved off its line, so its corner may be out of view.
    #[inline]
    pub fn check_sight(&mut self) {
        self.flags.insert(RouteFlags::CHECK_SIGHT);
    }

    /// A wall seems to stand between the agent and its corner.
    #[inline]
    pub fn note_wall_ahead(&mut self) {
        if self.is_walking() && self.look_again <= 0.0 {
            self.check_sight();
        }
    }

    /// Has it arrive once it has no more than `metres` to go.
    pub fn stop_within(&mut self, metres: f32) {
        self.stop = metres;
    }

    /// Others have arrived where it has, so from now on it is there as one of a crowd.
    pub fn share_goal(&mut self) {
        self.flags.insert(RouteFlags::CROWDED_OUT);
    }
}
