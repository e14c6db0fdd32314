//! The ways to send an agent somewhere.

use glam::Vec3;
use throng_nav::{Corner, Location, NavMeshPath, PathStatus, PolygonId, QueryError};

use crate::error::{check_range, check_vector};
use crate::state::{Footing, Ground, Marks, Mode, Request, Traits};
use crate::tick::{Quarry, follow_target, still_joins};
use crate::{AgentId, CrowdError, NavMeshAgent, NavMeshAgentMut};

const OFF_MESH: CrowdError = CrowdError::WrongState("the agent is not on the mesh");

/// Options for [`NavMeshAgentMut::set_destination_strict`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StrictRoute {
    /// A route with more corners than this, its end included, is refused.
    pub max_corners: Option<usize>,
    /// Whether success also zeroes the velocity.
    pub from_rest: bool,
}

impl StrictRoute {
    /// Sets [`max_corners`](Self::max_corners).
    #[must_use]
    pub fn with_max_corners(mut self, max_corners: usize) -> Self {
        self.max_corners = Some(max_corners);
        self
    }

    /// Sets [`from_rest`](Self::from_rest).
    #[must_use]
    pub fn with_from_rest(mut self, from_rest: bool) -> Self {
        self.from_rest = from_rest;
        self
    }
}

/// What a destination means to one agent.
#[derive(Clone, Copy)]
pub(super) enum Destination {
    Shifted(Vec3, Location),
    New(Vec3, Location),
}

/// The points that one call has put on the mesh so far, as many agents are sent to the same few.
#[derive(Default)]
pub(super) struct Lookups([Option<(Vec3, u32, Location)>; 16]);

impl Lookups {
    fn locate(&mut self, ground: Ground<'_>, footing: &Footing, point: Vec3) -> Result<Location, QueryError> {
        let is_known = |&&(known, profile, _): &&_| known == point && profile == footing.profile;
        if let Some(&(.., location)) = self.0.iter().flatten().find(is_known) {
            return Ok(location);
        }
        let location = ground.locate(footing, point).map_err(|error| ground.explain(error))?;
        if let Some(free) = self.0.iter_mut().find(|entry| entry.is_none()) {
            *free = Some((point, footing.profile, location));
        }
        Ok(location)
    }
}

impl NavMeshAgent<'_> {
    #[inline]
    pub(super) fn is_bound_for(&self, point: Vec3) -> bool {
        self.request() == Request::Point(point)
    }

    pub(super) fn understand(&self, point: Vec3, lookups: &mut Lookups) -> Result<Destination, CrowdError> {
        let (order, footing, ground) = (self.order(), self.footing(), self.ground());
        let has_point = matches!(self.request(), Request::Point(_));
        let point = check_vector("destination", point)?;
        if footing.is(Traits::DISABLED) {
            return Err(CrowdError::WrongState("the agent is disabled"));
        }
        let shift = |to| {
            ground.shift(footing, order.goal, to).filter(|_| has_point && !self.walker().is(Marks::STRICT))
        };
        if let Some(goal) = shift(point) {
            return Ok(Destination::Shifted(point, goal));
        }
        let goal = lookups.locate(ground, footing, point)?;
        Ok(shift(goal.position)
            .map_or(Destination::New(point, goal), |goal| Destination::Shifted(point, goal)))
    }
}

impl NavMeshAgentMut<'_> {
    /// Sends it to `point`. The search is queued, and the agent is pending until it is done.
    ///
    /// The same point again costs nothing, and one a few steps from the last moves the route's end.
    /// Any other point ends a velocity from the host. A point that is too far from the mesh is refused,
    /// and one that cannot be reached gives a partial route.
    #[inline]
    pub fn set_destination(&mut self, point: impl Into<Vec3>) -> Result<(), CrowdError> {
        let point = point.into();
        if self.view().is_bound_for(point) {
            self.note_target(point, true);
            return Ok(());
        }
        self.change_destination(point)
    }

    fn change_destination(&mut self, point: Vec3) -> Result<(), CrowdError> {
        let destination = self.view().understand(point, &mut Lookups::default());
        self.note_target(point, destination.is_ok());
        self.head_for(destination?);
        Ok(())
    }

    pub(super) fn head_for(&mut self, destination: Destination) {
        match destination {
            Destination::Shifted(point, goal) => {
                let (mut row, ground, outbox) = self.edit();
                // It may have been following someone, from further off.
                (*row.request, row.walker.stop) =
                    (Request::Point(point), ground.profile.settings.stopping_distance);
                row.walker.marks.remove(Marks::DRIVEN | Marks::DEFERS);
                row.move_goal(goal, outbox);
            }
            Destination::New(point, goal) => {
                let (mut row, ground, outbox) = self.edit();
                row.aim_at(ground, Request::Point(point), goal, outbox);
                row.await_route(outbox);
            }
        }
    }

    /// Searches at once, outside the budget, and accepts only a complete route. If that route is later
    /// cut for good, it becomes invalid and the agent stops.
    pub fn set_destination_strict(
        &mut self,
        point: impl Into<Vec3>,
        options: StrictRoute,
    ) -> Result<(), CrowdError> {
        let point = point.into();
        let result = self.search_strictly(point, options);
        self.note_target(point, result.is_ok());
        result
    }

    fn search_strictly(&mut self, point: Vec3, options: StrictRoute) -> Result<(), CrowdError> {
        let point = check_vector("destination", point)?;
        self.require_enabled()?;
        self.require_off_link()?;
        let (footing, ground) = (self.view().footing(), self.view().ground());
        let (start, goal) = (
            ground.current(footing, self.view().order()).ok_or(OFF_MESH)?,
            ground.locate(footing, point).map_err(|error| ground.explain(error))?,
        );
        let mut corners = if footing.is(Traits::USES_MESH) {
            crate::tick::with_search(|search| {
                search.begin(ground.nav, start, goal, &ground.profile.settings.filter, &[]);
                let is_complete = search.advance(ground.nav, u32::MAX).status == Some(PathStatus::Complete);
                is_complete.then(|| search.corners().to_vec()).ok_or(CrowdError::Unreachable)
            })?
        } else {
            Vec::new()
        };
        if let Some(limit) = options.max_corners.filter(|&limit| corners.len().max(1) > limit) {
            return Err(CrowdError::TooManyCorners { corners: corners.len().max(1), limit });
        }
        self.crowd.state.rest.searches.count_finished();
        let (mut row, ground, outbox) = self.edit();
        row.aim_at(ground, Request::Point(point), goal, outbox);
        row.walker.marks.insert(Marks::STRICT);
        if corners.is_empty() {
            corners.push(Corner { position: row.order.goal.position, link: None });
        }
        row.adopt(&corners, true, outbox);
        if options.from_rest {
            *row.velocity = Vec3::ZERO;
        }
        Ok(())
    }

    /// Follows a path from the mesh's queries. If the agent is not at its start, it finds its own way there.
    pub fn set_path(&mut self, path: &NavMeshPath) -> Result<(), CrowdError> {
        self.require_enabled()?;
        self.require_off_link()?;
        let footing = self.view().footing();
        let corners = match path.corners() {
            [start, rest @ ..]
                if !rest.is_empty()
                    && start.link.is_none()
                    && start.position.distance(footing.foot) <= footing.radius =>
            {
                rest
            }
            all => all,
        };
        let end = corners.last().ok_or(CrowdError::WrongState("the path is invalid"))?.position;
        let goal = self.view().ground().locate(self.view().footing(), end)?;
        let is_open = |leg: &[Corner]| {
            leg[0]
                .link
                .is_none_or(|link| still_joins(self.view().ground(), link, leg[0].position, leg[1].position))
        };
        if !corners.windows(2).all(is_open) {
            return Err(CrowdError::WrongState("a link on the path has changed, or is not for this agent"));
        }
        self.note_target(end, true);
        let (mut row, ground, outbox) = self.edit();
        row.aim_at(ground, Request::Point(end), goal, outbox);
        row.adopt(corners, path.status() == PathStatus::Complete, outbox);
        row.walker.marks.insert(Marks::CHECK_SIGHT);
        Ok(())
    }

    /// Makes another agent its destination, until it is given a new one. It arrives when the two nearly
    /// touch, and sets off again when the other does. If the other is removed, it goes to where that was.
    pub fn follow(&mut self, target: AgentId) -> Result<(), CrowdError> {
        self.pursue(target, 0.0)
    }

    /// As [`follow`](Self::follow), for an attack: it gets within `range` metres of the other, centre to centre,
    /// also while that moves, and stops a little inside that. Its stopping distance does not count, and a range
    /// at which the two would nearly touch is the least. [`TargetInRange`](crate::EventKind::TargetInRange)
    /// tells when; arriving does not, as it may do that behind other followers.
    pub fn follow_within(&mut self, target: AgentId, range: f32) -> Result<(), CrowdError> {
        self.pursue(target, check_range("range", range, 1e-3, 1e6)?)
    }

    fn pursue(&mut self, target: AgentId, range: f32) -> Result<(), CrowdError> {
        self.require_enabled()?;
        let (agent, other) = (self.view(), self.crowd.agent(target)?);
        if agent.id() == target {
            return Err(CrowdError::WrongState("an agent cannot follow itself"));
        }
        if (agent.order().target, agent.order().range) == (target, range) {
            return Ok(());
        }
        let (id, quarry) = (agent.id(), Quarry { footing: *other.footing(), velocity: other.velocity() });
        let other = quarry.footing;
        let unknown = Location { position: other.foot, polygon: PolygonId::NONE };
        let (mut row, ground, outbox) = self.edit();
        row.aim_at(ground, Request::Nothing, unknown, outbox);
        (row.order.target, row.order.range) = (target, range);
        row.await_route(outbox);
        follow_target(&mut row, ground, &quarry, outbox);
        if !row.walker.is(Marks::LISTED) {
            row.walker.marks.insert(Marks::LISTED);
            self.crowd.state.rest.followers.push(id);
        }
        self.note_target(other.foot, true);
        Ok(())
    }

    /// Searches for its destination again, from where it is. Without a destination it does nothing.
    pub fn repath(&mut self) {
        let (mut row, _, outbox) = self.edit();
        if row.walker.mode != Mode::Idle {
            row.await_route(outbox);
        }
    }

    /// Drops its destination and route. It brakes to rest.
    pub fn reset_path(&mut self) {
        let (mut row, _, outbox) = self.edit();
        row.drop_destination(outbox);
    }
}
