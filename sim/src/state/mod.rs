//! Everything that decides what the next step does. A snapshot is a copy of this and of the mesh.

mod columns;
mod fields;
mod outbox;
mod placing;
mod profile;
mod routing;
mod slots;

pub(crate) use columns::{ASLEEP, CHUNK, Columns, NewRow, Row, Rows};
pub(crate) use fields::{Deference, Footing, Heading, Marks, Mode, Order, Request, Traits, Walker, Wish};
pub(crate) use outbox::Outbox;
pub(crate) use placing::Ground;
pub(crate) use profile::{Profile, Profiles};
pub use slots::AgentId;
pub(crate) use slots::{Key, Slots, handle};

use crate::CrowdError;
use crate::hand_off::Watch;
use crate::obstacle::Obstacles;
use crate::snapshot::record;
use crate::tick::{Crossing, SearchQueue};

#[derive(Default)]
pub(crate) struct State {
    pub agents: Columns,
    pub rest: Rest,
}

record!(State { agents, rest });

/// What is small enough to copy without reusing memory.
#[derive(Clone, Default)]
pub(crate) struct Rest {
    pub tick: u64,
    pub has_mesh: bool,
    pub slots: Slots,
    pub profiles: Profiles,
    pub obstacles: Obstacles,
    pub searches: SearchQueue,
    /// Sorted by agent.
    pub crossings: Vec<Crossing>,
    /// Agents that stood at a link in the last step.
    pub at_links: Vec<AgentId>,
    pub followers: Vec<AgentId>,
    /// Sorted by agent.
    pub watches: Vec<Watch>,
    /// What calls since the last step have to report.
    pub outbox: Outbox,
    /// The mesh that the agents' polygons and routes were last checked against.
    pub mesh_revision: u64,
    pub mesh_identity: u64,
    /// How scattered the rows were just after they were last sorted.
    pub jumps_when_sorted: u64,
}

record!(Rest {
    tick,
    has_mesh,
    slots,
    profiles,
    obstacles,
    searches,
    crossings,
    at_links,
    followers,
    watches,
    outbox,
    mesh_revision,
    mesh_identity,
    jumps_when_sorted
});

impl State {
    #[inline]
    pub fn row_of(&self, agent: AgentId) -> Result<usize, CrowdError> {
        self.rest.slots.row(agent.0).ok_or(CrowdError::StaleAgent(agent))
    }
}
