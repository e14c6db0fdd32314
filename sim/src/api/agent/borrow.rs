//! The two views of an agent, and how a crowd lends them.

use glam::Vec3;

use crate::agents::{AgentBody, NavQuery, Traits};
use crate::api::crowd::Crowd;
use crate::model::{AgentId, CrowdError};
use crate::routing::{Goal, Pursuit, Route};
use crate::world::Row;

impl Crowd {
    /// One agent, to read.
    #[inline]
    pub fn agent(&self, agent: AgentId) -> Result<NavMeshAgent<'_>, CrowdError> {
        Ok(NavMeshAgent::new(self, self.world.agents.row_of(agent)?))
    }

    /// One agent, to give orders to. If a platform has moved since the last step, its riders catch up with it first.
    #[inline]
    pub fn agent_mut(&mut self, agent: AgentId) -> Result<NavMeshAgentMut<'_>, CrowdError> {
        let row = self.world.agents.row_of(agent)?;
        self.world.follow_platforms(&self.nav);
        Ok(NavMeshAgentMut::new(self, row))
    }

    /// Every agent, in the order of [`ids`](Self::ids).
    pub fn agents(&self) -> impl ExactSizeIterator<Item = NavMeshAgent<'_>> {
        (0..self.len()).map(|row| NavMeshAgent::new(self, row))
    }
}

/// One agent, to read. From [`Crowd::agent`].
#[derive(Clone, Copy)]
pub struct NavMeshAgent<'a> {
    pub(crate) crowd: &'a Crowd,
    pub(crate) row: usize,
}

impl<'a> NavMeshAgent<'a> {
    #[inline]
    pub(crate) fn new(crowd: &'a Crowd, row: usize) -> Self {
        Self { crowd, row }
    }

    #[inline]
    pub(crate) fn body(&self) -> &'a AgentBody {
        &self.crowd.world.agents.bodies[self.row]
    }

    #[inline]
    pub(crate) fn route(&self) -> &'a Route {
        &self.crowd.world.routing.routes[self.row]
    }

    #[inline]
    pub(crate) fn goal(&self) -> &'a Goal {
        &self.crowd.world.routing.goals[self.row]
    }

    #[inline]
    pub(crate) fn pursuit(&self) -> &'a Pursuit {
        &self.crowd.world.routing.pursuits[self.row]
    }

    #[inline]
    pub(crate) fn request(&self) -> Option<Vec3> {
        self.crowd.world.routing.requests[self.row].point()
    }

    #[inline]
    pub(crate) fn query(&self) -> NavQuery<'a> {
        self.crowd.world.agents.query(&self.crowd.nav, self.row)
    }
}

impl std::fmt::Debug for NavMeshAgent<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("NavMeshAgent")
            .field("id", &self.id())
            .field("status", &self.status())
            .field("position", &self.position())
            .field("velocity", &self.velocity())
            .field("next_corner", &self.next_corner())
            .field("destination", &self.destination())
            .finish_non_exhaustive()
    }
}

/// One agent, to give orders to. From [`Crowd::agent_mut`]. A call that fails changes nothing.
pub struct NavMeshAgentMut<'a> {
    pub(crate) crowd: &'a mut Crowd,
    pub(crate) row: usize,
}

impl std::fmt::Debug for NavMeshAgentMut<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.view().fmt(formatter)
    }
}

impl<'a> NavMeshAgentMut<'a> {
    #[inline]
    pub(crate) fn new(crowd: &'a mut Crowd, row: usize) -> Self {
        Self { crowd, row }
    }

    /// The same agent, to read.
    #[inline]
    pub fn view(&self) -> NavMeshAgent<'_> {
        NavMeshAgent::new(self.crowd, self.row)
    }

    /// Wakes the agent, and lends what a change to it needs.
    #[inline]
    pub(super) fn edit(&mut self) -> Row<'_> {
        let row = self.crowd.world.row(self.row, &self.crowd.nav);
        row.agent.sleep.wake();
        row.agent.cadence.stop_coasting();
        row
    }

    #[inline]
    pub(crate) fn require_enabled(&self) -> Result<(), CrowdError> {
        if self.view().body().is(Traits::DISABLED) {
            Err(CrowdError::WrongState("the agent is disabled"))
        } else {
            Ok(())
        }
    }

    pub(super) fn require_off_link(&self) -> Result<(), CrowdError> {
        if self.view().is_on_link() { Err(CrowdError::WrongState("the agent is on a link")) } else { Ok(()) }
    }
}
