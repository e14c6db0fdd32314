//! The crowd as those who are held up see it.

use glam::Vec3;
use prefetch_index::prefetch_index;
use throng_nav::NavMesh;

use super::stance::{Maneuver, Retreat, Stance};
use crate::agents::{AgentBody, Clearance, Intent, NavQuery, Profiles};
use crate::avoid::Solvers;
use crate::base::handle::Slots;
use crate::base::sparse::Sparse;
use crate::model::AgentId;
use crate::routing::{CornerList, Goal, Pursuit, Route};
use crate::traffic::Steering;

/// An agent is held up below this share of its desired speed.
const HELD_UP: f32 = 0.6;

/// Distances between centres, in summed radii: touching, and still in the way of someone who has right of way.
/// The solver reports the flags of neighbours within 1.4, which must be more than touching.
pub(super) const TOUCHING: f32 = 1.35;
pub(super) const IN_THE_WAY: f32 = 2.0;

/// Seconds without progress before an agent gives way.
pub(crate) const STAND_OFF_AFTER: f32 = 0.7;

/// Seconds without progress after which an agent asks way of everyone that it touches.
pub(crate) const URGENT_AFTER: f32 = 2.0;

/// Seconds without progress after which whoever a request has not moved is hemmed in, if only by others.
pub(crate) const HOPELESS_AFTER: f32 = 10.0;

/// Neighbour flags. A walker's contacts need resolving only if it touches one who rests or gives way, if both have
/// stalled, or if it is backing off itself.
pub(crate) const NOT_WALKING_ON: u8 = 1;
pub(crate) const STALLED: u8 = 2;

/// What an agent shows those who touch it.
#[inline(always)]
pub(crate) fn neighbour_flags(body: &AgentBody, route: &Route, stance: Stance) -> u8 {
    if !route.is_walking() || body.is_stopped() || stance.gives_way() {
        NOT_WALKING_ON
    } else if route.stalled() > STAND_OFF_AFTER {
        STALLED
    } else {
        0
    }
}

#[inline(always)]
pub(crate) fn is_held_up(safe: Vec3, desired: Vec3) -> bool {
    safe.dot(desired) < desired.length_squared() * HELD_UP
}

/// Every row, to read.
pub(crate) struct Contacts<'a> {
    pub nav: &'a NavMesh,
    pub solvers: &'a Solvers,
    pub slots: &'a Slots,
    pub profiles: &'a Profiles,
    pub ids: &'a [AgentId],
    pub bodies: &'a [AgentBody],
    pub intents: &'a [Intent],
    pub clearances: &'a [Clearance],
    pub routes: &'a [Route],
    pub goals: &'a [Goal],
    pub pursuits: &'a Sparse<Pursuit>,
    pub corner_lists: &'a [CornerList],
    pub steerings: &'a [Steering],
    pub stances: &'a [Stance],
    pub maneuvers: &'a Sparse<Maneuver>,
    /// 1 if the crowd keeps right, -1 if it keeps left.
    pub hand: f32,
}

impl Contacts<'_> {
    /// Asks for what resolving reads of this row.
    #[inline(always)]
    pub fn prefetch(&self, row: usize) {
        // A body or a route can lie across two cache lines.
        prefetch_index(self.bodies, row);
        prefetch_index(self.bodies, row + 1);
        prefetch_index(self.routes, row);
        prefetch_index(self.routes, row + 1);
        prefetch_index(self.intents, row);
    }

    #[inline]
    pub fn query(&self, row: usize) -> NavQuery<'_> {
        self.profiles.query(self.nav, &self.bodies[row])
    }

    /// Nearest first.
    #[inline]
    pub fn neighbours(&self, row: usize) -> impl Iterator<Item = usize> {
        self.solvers.neighbours(&self.bodies[row], row)
    }

    /// The distance between the centres of two that touch.
    pub(super) fn contact(&self, row: usize, other: usize) -> f32 {
        self.bodies[row].radius() + self.bodies[other].radius()
    }

    /// How it backs off, if it does.
    pub(super) fn retreat(&self, row: usize) -> Option<Retreat> {
        self.stances[row].backs_off().then(|| self.maneuvers[row].retreat)
    }

    pub(super) fn clears_way(&self, row: usize) -> bool {
        self.stances[row].clears_way(self.maneuvers, row)
    }

    /// The direction to its lane, or else to its corner.
    #[inline(always)]
    pub fn way(&self, row: usize) -> Vec3 {
        let body = &self.bodies[row];
        let to_corner = || body.flatten(self.routes[row].corner() - body.foot()).normalize_or_zero();
        self.steerings[row].lane(body.up()).unwrap_or_else(to_corner)
    }
}
