//! The orders that an agent or a group has yet to carry out, and how far it has got with the first.

use std::collections::VecDeque;

use glam::Vec3;
use throng_nav::internal::Carry;
use throng_nav::{NavMesh, SurfaceId};

use crate::agents::Agents;
use crate::base::stored::{is_in_range, stored_as_tuple};
use crate::model::{
    AgentId, CrowdError, Facing, Order, OrderKind, check_direction, check_range, check_vector,
};

/// Seconds after a point that could not be reached, so that a patrol of such points does not search on every tick.
const AFTER_A_MISS: f32 = 0.5;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Waypoint {
    position: Vec3,
    /// If this is a platform, the point moves with it.
    surface: Option<SurfaceId>,
}

/// An order that has been checked, with its points on the mesh.
#[derive(Clone, PartialEq)]
pub(crate) struct Errand {
    pub kind: OrderKind,
    waypoints: Vec<Waypoint>,
    pub target: AgentId,
    /// Metres of range, or seconds of waiting.
    pub amount: f32,
    pub facing: Option<Vec3>,
}

impl Errand {
    /// For the agent in `row`.
    pub fn new(order: &Order, agents: &Agents, row: usize, nav: &NavMesh) -> Result<Self, CrowdError> {
        match order.kind {
            OrderKind::Move if order.points.is_empty() => {
                Err(CrowdError::WrongState("a move needs a point"))?
            }
            OrderKind::Patrol if order.points.len() < 2 => {
                Err(CrowdError::WrongState("a patrol needs two points or more"))?
            }
            OrderKind::Attack | OrderKind::AttackInSight => {
                agents.row_of(order.target)?;
                check_range("range", order.amount, 1e-3, 1e6)?;
            }
            _ => _ = check_range("seconds", order.amount, 0.0, 1e6)?,
        }
        let query = agents.query(nav, row);
        let locate = |(index, &point): (usize, &Vec3)| {
            let found = query.locate(&agents.bodies[row], check_vector("waypoint", point)?);
            let location =
                found.map_err(|error| CrowdError::Waypoint { index, cause: query.explain(error) })?;
            Ok(Waypoint { position: location.position, surface: nav.surface_of(location.polygon) })
        };
        Ok(Self {
            kind: order.kind,
            waypoints: order.points.iter().enumerate().map(locate).collect::<Result<_, CrowdError>>()?,
            target: order.target,
            amount: order.amount,
            facing: order.facing.map(|direction| check_direction("facing", direction)).transpose()?,
        })
    }

    pub fn facing_at_rest(&self) -> Facing {
        self.facing.map_or(
            if self.target == AgentId::NOBODY { Facing::Travel } else { Facing::Target },
            Facing::Direction,
        )
    }

    pub fn last_point(&self) -> Option<Vec3> {
        self.waypoints.last().map(|waypoint| waypoint.position)
    }

    pub fn is_walk(&self) -> bool {
        matches!(self.kind, OrderKind::Move | OrderKind::Patrol)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Agenda {
    errands: VecDeque<Errand>,
    /// The point of the first errand that is next.
    waypoint: u32,
    /// Whether the way to that point, or an errand without points, has been started on.
    pub is_begun: bool,
    /// Seconds left to wait.
    pub delay: f32,
}

stored_as_tuple!(Waypoint { position: Vec3, surface: Option<SurfaceId> });
stored_as_tuple!(Errand {
    kind: OrderKind,
    waypoints: Vec<Waypoint>,
    target: AgentId,
    amount: f32,
    facing: Option<Vec3>
});
stored_as_tuple!(Agenda { errands: VecDeque<Errand>, waypoint: u32, is_begun: bool, delay: f32 });

impl Agenda {
    pub fn len(&self) -> usize {
        self.errands.len()
    }

    pub fn current(&self) -> Option<&Errand> {
        self.errands.front()
    }

    pub fn push(&mut self, errand: Errand) {
        let was_last = self.stops_at_point();
        self.errands.push_back(errand);
        self.is_begun &= was_last == self.stops_at_point();
    }

    /// The point that is next.
    pub fn point(&self) -> Option<Vec3> {
        Some(self.current()?.waypoints.get(self.waypoint as usize)?.position)
    }

    /// The points still to come, of all errands. A patrol counts to the end of its round.
    pub fn points(&self) -> impl Iterator<Item = Vec3> {
        let all = self.errands.iter().flat_map(|errand| &errand.waypoints);
        all.skip(self.waypoint as usize).map(|waypoint| waypoint.position)
    }

    /// Whether the next point is one to arrive at, and not to pass.
    pub fn stops_at_point(&self) -> bool {
        self.current().is_some_and(|errand| {
            let goes_on = self
                .errands
                .get(1)
                .map_or(errand.kind == OrderKind::Patrol, |next| next.is_walk() && errand.facing.is_none());
            self.waypoint as usize + 1 == errand.waypoints.len() && !goes_on
        })
    }

    /// Goes on to the next point. Returns the index of the one that is behind.
    pub fn pass_point(&mut self, is_missed: bool) -> u32 {
        let passed = self.waypoint;
        (self.waypoint, self.is_begun) = (passed + 1, false);
        if self.point().is_none() {
            self.waypoint = 0;
            if self.len() > 1 || self.current().is_some_and(|errand| errand.kind != OrderKind::Patrol) {
                self.finish_errand();
            }
        }
        self.delay = if is_missed { AFTER_A_MISS } else { 0.0 };
        passed
    }

    pub fn finish_errand(&mut self) {
        self.errands.pop_front();
        (self.waypoint, self.is_begun, self.delay) = (0, false, 0.0);
    }

    /// Lets `dt` seconds pass. Returns whether there is no more to wait.
    pub fn count_down(&mut self, dt: f32) -> bool {
        self.delay = if self.is_due(dt) { return true } else { self.delay - dt };
        false
    }

    /// Whether nothing is left to count down.
    pub fn is_due(&self, dt: f32) -> bool {
        self.delay <= dt * 0.5
    }

    pub fn carry(&mut self, platform: SurfaceId, carry: &Carry) {
        for errand in &mut self.errands {
            let mut is_aboard = false;
            for waypoint in &mut errand.waypoints {
                is_aboard = waypoint.surface == Some(platform);
                if is_aboard {
                    waypoint.position = carry.point(waypoint.position);
                }
            }
            errand.facing = errand.facing.map(|facing| if is_aboard { carry.vector(facing) } else { facing });
        }
    }

    pub fn memory_bytes(&self) -> usize {
        let waypoints: usize = self.errands.iter().map(|errand| errand.waypoints.capacity()).sum();
        self.errands.capacity() * size_of::<Errand>() + waypoints * size_of::<Waypoint>()
    }

    pub fn is_sound(&self) -> bool {
        let is_sound = |errand: &Errand| {
            errand.is_walk() != errand.waypoints.is_empty()
                && (0.0..=1e6).contains(&errand.amount)
                && errand
                    .waypoints
                    .iter()
                    .map(|waypoint| waypoint.position)
                    .chain(errand.facing)
                    .all(is_in_range)
        };
        self.errands.iter().all(is_sound) && (self.waypoint == 0 || self.point().is_some())
    }
}
