//! The ways to send an agent somewhere.

use glam::Vec3;
use throng_nav::{Corner, Location, NavMeshPath, PathStatus, QueryError};

use super::borrow::{NavMeshAgent, NavMeshAgentMut};
use crate::agents::{AgentBody, Control, NavQuery, Traits};
use crate::model::{AgentId, CrowdError, check_range, check_vector};
use crate::routing::{Mode, RouteFlags, Router, Target, with_search};
use crate::world::Row;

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
pub(crate) enum Destination {
    Shifted(Vec3, Location),
    New(Vec3, Location),
}

/// The points that one call has put on the mesh so far, as many agents are sent to the same few.
#[derive(Default)]
pub(crate) struct Lookups([Option<(Vec3, u32, Location)>; 16]);

impl Lookups {
    fn locate(&mut self, query: NavQuery<'_>, body: &AgentBody, point: Vec3) -> Result<Location, QueryError> {
        let is_known = |&&(known, profile, _): &&_| known == point && profile == body.profile();
        if let Some(&(.., location)) = self.0.iter().flatten().find(is_known) {
            return Ok(location);
        }
        let location = query.locate(body, point).map_err(|error| query.explain(error))?;
        if let Some(free) = self.0.iter_mut().find(|entry| entry.is_none()) {
            *free = Some((point, body.profile(), location));
        }
        Ok(location)
    }
}

impl NavMeshAgent<'_> {
    #[inline]
    pub(crate) fn is_bound_for(&self, point: Vec3) -> bool {
        self.request() == Some(point) && self.crowd.world.choices.points(self.id()).is_empty()
    }

    pub(crate) fn understand(&self, point: Vec3, lookups: &mut Lookups) -> Result<Destination, CrowdError> {
        let (body, query) = (self.body(), self.query());
        let has_point = self.request().is_some();
        let point = check_vector("destination", point)?;
        if body.is(Traits::DISABLED) {
            return Err(CrowdError::WrongState("the agent is disabled"));
        }
        let shift = |to| {
            query
                .shift(body, self.goal().location(), to)
                .filter(|_| has_point && !self.route().is(RouteFlags::STRICT))
        };
        if let Some(goal) = shift(point) {
            return Ok(Destination::Shifted(point, goal));
        }
        let goal = lookups.locate(query, body, point)?;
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
    ///
    /// ```
    /// # use throng::{AgentStatus, Crowd};
    /// # let mut crowd = Crowd::without_mesh();
    /// # let agent = crowd.spawn([0.0, 0.0, 0.0], &Default::default())?;
    /// crowd.agent_mut(agent)?.set_destination([8.0, 0.0, 0.0])?;
    /// assert_eq!(crowd.agent(agent)?.status(), AgentStatus::Pending);
    /// crowd.step(1.0 / 30.0)?;
    /// assert_eq!(crowd.agent(agent)?.remaining_distance(), Some(8.0));
    /// # Ok::<(), throng::CrowdError>(())
    /// ```
    #[inline]
    pub fn set_destination(&mut self, point: impl Into<Vec3>) -> Result<(), CrowdError> {
        let point = point.into();
        if self.view().is_bound_for(point) {
            self.note_destination(point, true);
            return Ok(());
        }
        self.change_destination(point)
    }

    fn change_destination(&mut self, point: Vec3) -> Result<(), CrowdError> {
        let destination = self.view().understand(point, &mut Lookups::default());
        self.note_destination(point, destination.is_ok());
        self.head_for(destination?);
        Ok(())
    }

    pub(crate) fn head_for(&mut self, destination: Destination) {
        match destination {
            Destination::Shifted(point, goal) => self.order(|router| router.shift_destination(point, goal)),
            Destination::New(point, goal) => self.order(|router| router.set_destination(point, goal)),
        };
    }

    /// Gives it a destination, which ends a velocity from the host.
    #[inline]
    fn order(&mut self, change: impl FnOnce(&mut Router<'_>)) -> Row<'_> {
        self.crowd.world.cancel_orders(self.row);
        let mut row = self.edit();
        row.agent.body.set_control(Control::DRIVEN, false);
        row.route(change);
        row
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
        self.note_destination(point, result.is_ok());
        result
    }

    fn search_strictly(&mut self, point: Vec3, options: StrictRoute) -> Result<(), CrowdError> {
        let point = check_vector("destination", point)?;
        self.require_enabled()?;
        self.require_off_link()?;
        let (body, query) = (self.view().body(), self.view().query());
        let (start, goal) = (
            query.current(body, self.view().last_surface()).ok_or(OFF_MESH)?,
            query.locate(body, point).map_err(|error| query.explain(error))?,
        );
        let (corners, planner_limit) = if body.is(Traits::USES_MESH) {
            with_search(self.crowd.settings.planner, |search| {
                search.begin(query.nav, start, goal, query.filter(), &[]);
                match search.advance(query.nav, u32::MAX).status {
                    Some(PathStatus::Complete) => Ok((search.corners().to_vec(), search.limit())),
                    _ => Err(search
                        .limit()
                        .map_or(CrowdError::Unreachable, |limit| QueryError::Limit(limit).into())),
                }
            })?
        } else {
            (Vec::new(), None)
        };
        if let Some(limit) = options.max_corners.filter(|&limit| corners.len().max(1) > limit) {
            return Err(CrowdError::TooManyCorners { corners: corners.len().max(1), limit });
        }
        self.crowd.world.routing.queue.count_finished(planner_limit);
        let row = self.order(|router| router.set_strict_route(point, goal, &corners));
        if options.from_rest {
            *row.agent.velocity = Vec3::ZERO;
        }
        Ok(())
    }

    /// Follows a path from the mesh's queries. If the agent is not at its start, it finds its own way there.
    pub fn set_path(&mut self, path: &NavMeshPath) -> Result<(), CrowdError> {
        self.require_enabled()?;
        self.require_off_link()?;
        let body = self.view().body();
        let corners = match path.corners() {
            [start, rest @ ..]
                if !rest.is_empty()
                    && start.link.is_none()
                    && start.position.distance(body.foot()) <= body.radius() =>
            {
                rest
            }
            all => all,
        };
        let end = corners.last().ok_or(CrowdError::WrongState("the path is invalid"))?.position;
        let goal = self.view().query().locate(self.view().body(), end)?;
        let is_open = |leg: &[Corner]| {
            leg[0]
                .link
                .is_none_or(|link| self.view().query().link_joins(link, leg[0].position, leg[1].position))
        };
        if !corners.windows(2).all(is_open) {
            return Err(CrowdError::WrongState("a link on the path has changed, or is not for this agent"));
        }
        self.note_destination(end, true);
        self.order(|router| router.set_path(end, goal, corners, path.status() == PathStatus::Complete));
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
    ///
    /// Several with one target and range spread round it, and those who find no room wait behind. A target at rest stands
    /// its ground among them.
    ///
    /// ```
    /// # let mut crowd = throng::Crowd::without_mesh();
    /// # let archer = crowd.spawn([0.0, 0.0, 0.0], &Default::default())?;
    /// # let enemy = crowd.spawn([20.0, 0.0, 0.0], &Default::default())?;
    /// crowd.agent_mut(archer)?.follow_within(enemy, 8.0)?;
    /// while !crowd.agent(archer)?.is_target_in_range() {
    ///     crowd.step(1.0 / 30.0)?;
    /// }
    /// # Ok::<(), throng::CrowdError>(())
    /// ```
    pub fn follow_within(&mut self, target: AgentId, range: f32) -> Result<(), CrowdError> {
        self.pursue(target, check_range("range", range, 1e-3, 1e6)?)
    }

    fn pursue(&mut self, target: AgentId, range: f32) -> Result<(), CrowdError> {
        self.require_enabled()?;
        let (agent, other) = (self.view(), self.crowd.agent(target)?);
        if agent.id() == target {
            return Err(CrowdError::WrongState("an agent cannot follow itself"));
        }
        if agent.pursuit().is(target, range, false) {
            self.crowd.world.cancel_orders(self.row);
            return Ok(());
        }
        let (id, foot, seen) =
            (agent.id(), other.body().foot(), Target::of(&self.crowd.world.agents, other.row));
        self.order(|router| router.begin_pursuit(target, &seen, range, false));
        self.crowd.world.routing.list_pursuer(self.row, id);
        self.note_destination(foot, true);
        Ok(())
    }

    /// Searches for its destination again, from where it is. Without a destination it does nothing.
    pub fn repath(&mut self) {
        let mut row = self.edit();
        if row.routing.route.mode() != Mode::Idle {
            row.route(|router| router.await_route());
        }
    }

    /// Drops its destination, its route and its orders. It brakes to rest.
    pub fn reset_path(&mut self) {
        self.crowd.world.cancel_orders(self.row);
        self.edit().route(|router| router.drop_destination());
    }
}
