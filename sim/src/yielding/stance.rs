//! Whether an agent is giving way, and to whom.

use glam::Vec3;

use crate::base::archive::Archive;
use crate::base::columns::columns;
use crate::base::sparse::{Blank, Sparse};
use crate::base::stored::{is_in_range, stored_as_byte};
use crate::model::AgentId;

/// Seconds for which an agent keeps backing off without being pushed.
const BACKING_OFF: f32 = 0.4;

/// Seconds for which a cornered agent has right of way.
const BREAKING_OUT: f32 = 6.0;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Kind {
    #[default]
    Normal,
    /// From someone with right of way.
    BackingOff,
    /// For nobody in particular.
    MakingRoom,
    /// It could back off no further, so for a while it has right of way itself.
    BreakingOut,
}

stored_as_byte!(Kind { Normal = 0, BackingOff = 1, MakingRoom = 2, BreakingOut = 3 });

/// How an agent backs off.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Retreat {
    /// It steps out of the way, for as long as it is pushed.
    #[default]
    Aside,
    /// It leaves the leader's route, and keeps off it until the leader has passed.
    Clearing,
    /// The same, but it can go no further, so whoever pushes it has to find another place.
    Cornered,
}

stored_as_byte!(Retreat { Aside = 0, Clearing = 1, Cornered = 2 });

/// One byte, as every phase reads it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Stance(Kind);

impl Stance {
    #[inline(always)]
    pub fn is_normal(self) -> bool {
        self.0 == Kind::Normal
    }

    /// Whether its maneuver steers it, in place of its route.
    #[inline(always)]
    pub fn gives_way(self) -> bool {
        matches!(self.0, Kind::BackingOff | Kind::MakingRoom)
    }

    #[inline(always)]
    pub fn backs_off(self) -> bool {
        self.0 == Kind::BackingOff
    }

    /// Whether it keeps off its leader's route until that has passed. `maneuvers[row]` is its own.
    #[inline(always)]
    pub(super) fn clears_way(self, maneuvers: &Sparse<Maneuver>, row: usize) -> bool {
        self.backs_off() && maneuvers[row].retreat != Retreat::Aside
    }

    #[inline(always)]
    pub(super) fn makes_room(self) -> bool {
        self.0 == Kind::MakingRoom
    }

    #[inline(always)]
    pub(super) fn breaks_out(self) -> bool {
        self.0 == Kind::BreakingOut
    }
}

/// The details of a stance that is not normal.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Maneuver {
    /// Until the stance ends.
    seconds_left: f32,
    /// The velocity while it gives way, as a share of the top speed.
    direction: Vec3,
    /// Whom it backs off from: the agent with right of way, at the head of the chain.
    pub(super) leader: AgentId,
    /// Where the leader was, which saves looking it up for as long as it stays there.
    pub(super) leader_row: u32,
    /// How many agents with room to step aside the request has passed through.
    pub(super) hops: u8,
    pub(super) retreat: Retreat,
    /// How many times in a row it has decided to go on backing off.
    pub(super) turns: u8,
}

impl Maneuver {
    const NONE: Self = Self {
        seconds_left: 0.0,
        direction: Vec3::ZERO,
        leader: AgentId::NOBODY,
        leader_row: 0,
        hops: 0,
        retreat: Retreat::Aside,
        turns: 0,
    };
}

impl Blank for Maneuver {
    const BLANK: &'static Self = &Self::NONE;
}

/// A stance that one row is to take when every chunk has been resolved.
#[derive(Clone, Copy)]
pub(crate) struct Decision {
    row: u32,
    kind: Kind,
    maneuver: Maneuver,
}

impl Decision {
    pub(super) fn back_off(
        row: usize,
        (retreat, direction): (Retreat, Vec3),
        leader: AgentId,
        leader_row: usize,
        hops: u8,
    ) -> Self {
        let maneuver = Maneuver {
            seconds_left: BACKING_OFF,
            direction,
            leader,
            leader_row: leader_row as u32,
            hops,
            retreat,
            turns: 0,
        };
        Self { row: row as u32, kind: Kind::BackingOff, maneuver }
    }

    pub(super) fn make_room(row: usize, direction: Vec3) -> Self {
        let maneuver = Maneuver { seconds_left: BACKING_OFF, direction, ..Maneuver::NONE };
        Self { row: row as u32, kind: Kind::MakingRoom, maneuver }
    }

    pub(super) fn break_out(row: usize) -> Self {
        Self {
            row: row as u32,
            kind: Kind::BreakingOut,
            maneuver: Maneuver { seconds_left: BREAKING_OUT, ..Maneuver::NONE },
        }
    }

    pub(super) fn retreat(&self) -> Retreat {
        self.maneuver.retreat
    }

    /// Whom it backs off from, if anyone.
    pub fn leader(&self) -> AgentId {
        self.maneuver.leader
    }

    pub fn row(&self) -> usize {
        self.row as usize
    }
}

columns! {
    YieldTable, YieldRows, YieldRow {
        stances / stance: Stance = Stance::default(),
    }
    sparse {
        maneuvers / maneuver: Maneuver,
    }
}

impl YieldRow<'_> {
    /// Moves it along `direction`, a share of its top speed, for `seconds`.
    pub fn make_room(&mut self, direction: Vec3, seconds: f32) {
        self.stance.0 = Kind::MakingRoom;
        *self.maneuver = Maneuver { direction, seconds_left: seconds, ..Maneuver::NONE };
    }

    pub fn stop_giving_way(&mut self) {
        if self.stance.gives_way() {
            self.end_stance();
        }
    }

    pub fn forget_route(&mut self) {
        if !self.stance.is_normal() {
            self.end_stance();
        }
    }

    fn end_stance(&mut self) {
        self.stance.0 = Kind::Normal;
        self.maneuver.clear();
    }

    /// Lets `dt` seconds of a stance that is not normal pass. If it still gives way, returns its velocity as a share
    /// of its top speed.
    #[inline]
    pub fn advance(&mut self, dt: f32) -> Option<Vec3> {
        self.maneuver.seconds_left -= dt;
        if self.maneuver.seconds_left <= 0.0 {
            self.end_stance();
        }
        self.stance.gives_way().then_some(self.maneuver.direction)
    }
}

impl YieldTable {
    pub fn apply(&mut self, decision: Decision) {
        let YieldRow { stance, mut maneuver } = self.row(decision.row());
        let turns = if stance.backs_off() { maneuver.turns.saturating_add(1) } else { 0 };
        (stance.0, *maneuver) = (decision.kind, Maneuver { turns, ..decision.maneuver });
    }

    pub fn archive(&mut self, archive: &mut Archive<'_>) {
        archive.column("yield.stance", &mut self.stances, |stance| &mut stance.0);
        self.maneuvers.with_all(|maneuvers| {
            archive.column("yield.seconds_left", maneuvers, |maneuver| &mut maneuver.seconds_left);
            archive.column("yield.direction", maneuvers, |maneuver| &mut maneuver.direction);
            archive.full_column("yield.leader", maneuvers, |maneuver| &mut maneuver.leader);
            archive.column("yield.hops", maneuvers, |maneuver| &mut maneuver.hops);
            archive.column("yield.retreat", maneuvers, |maneuver| &mut maneuver.retreat);
            archive.column("yield.turns", maneuvers, |maneuver| &mut maneuver.turns);
        });
    }

    pub fn is_sound(&self) -> bool {
        self.maneuvers.values().all(|maneuver| is_in_range(maneuver.direction))
    }
}
