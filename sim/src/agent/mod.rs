//! One agent, borrowed from its crowd.

mod bulk;
mod destination;
mod links;
mod motion;
mod read;
mod tuning;

pub use destination::StrictRoute;

use crate::state::{Ground, Outbox, Row, State, Traits};
use crate::{Crowd, CrowdError};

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
    fn edit(&mut self) -> (Row<'_>, Ground<'_>, &mut Outbox) {
        let State { agents, rest } = &mut self.crowd.state;
        let row = agents.row(self.row);
        *row.calm = 0;
        let ground = Ground { nav: &self.crowd.nav, profile: rest.profiles.get(row.footing.profile) };
        (row, ground, &mut rest.outbox)
    }

    #[inline]
    fn require_enabled(&self) -> Result<(), CrowdError> {
        if self.view().footing().is(Traits::DISABLED) {
            Err(CrowdError::WrongState("the agent is disabled"))
        } else {
            Ok(())
        }
    }

    fn require_off_link(&self) -> Result<(), CrowdError> {
        if self.view().is_on_link() { Err(CrowdError::WrongState("the agent is on a link")) } else { Ok(()) }
    }
}
