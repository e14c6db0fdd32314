//! One agent's turn to look at the traffic, and what it can ask.

use glam::{Vec2, Vec3};
use throng_nav::internal::{Passage, is_walkable};

use super::approach::{Approach, Band};
use super::lane::{Lane, turn_seconds};
use super::scene::{Scene, Walker};
use super::signals::{Report, Signals};
use super::steering::Steering;
use crate::base::clock::Step;
use crate::base::math::limited;

/// A lead is this share of the walk from one turn to the next.
const LEAD: f32 = 0.7;

/// A wall is close by within this many seconds of walking.
const NEAR_SIGHT: f32 = 1.5;

pub(super) struct Turn<'a> {
    pub scene: &'a Scene<'a>,
    pub signals: &'a Signals,
    pub walker: Walker<'a>,
    pub row: usize,
    pub lane: &'a mut Lane,
    /// From its last turn.
    pub steering: Steering,
    pub reports: &'a mut Vec<Report>,
    pub step: Step,
}

impl Turn<'_> {
    /// From this many metres before a gate, it is too late to change where it crosses.
    #[inline(always)]
    pub(super) fn lead(&self) -> f32 {
        self.walker.speed() * turn_seconds(self.step) * LEAD
    }

    #[inline(always)]
    pub(super) fn is_ahead(&self, approach: &Approach) -> bool {
        approach.before
            > if approach.is_in_line() && !self.walker.is_single_file(approach.width) {
                self.lead()
            } else {
                0.0
            }
    }

    #[inline(always)]
    pub(super) fn approach(&self, (number, is_forward): (u32, bool)) -> Option<Approach> {
        Some(Approach::new(self.scene.gates.get(number)?, is_forward, &self.walker, self.step.hand))
    }

    #[inline(always)]
    pub(super) fn band(&self, approach: &Approach) -> Option<Band> {
        let ((number, is_forward), mask) = (self.lane.gate()?, self.walker.profile.template.mask);
        Band::of(&self.scene.ledger.load(Passage::Gate(number), is_forward, mask)?, approach, &self.walker)
    }

    /// The direction of `to`, which is given across and forward, if no wall is in the way.
    #[inline(always)]
    pub(super) fn open_way(&self, approach: &Approach, to: Vec2) -> Option<Vec3> {
        let (body, to) = (self.walker.body, approach.to_world(to));
        // Unless its route turns well before the gate, only a wall close by can be in the way.
        let is_straight = body.foot().distance(self.walker.route.corner()) > approach.distance() * 0.7;
        let to = if is_straight { limited(to, self.walker.speed() * NEAR_SIGHT) } else { to };
        let is_open = to.length() < self.scene.agents.clearances[self.row].wall_distance()
            || is_walkable(self.scene.nav, body.location(), body.foot() + to, self.walker.filter());
        to.try_normalize().filter(|_| is_open)
    }
}
