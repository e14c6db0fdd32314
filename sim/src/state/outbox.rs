use super::AgentId;
use crate::snapshot::record;
use crate::{Event, EventKind};

/// What a change to one row means for the rest of the crowd.
#[derive(Clone, Default)]
pub(crate) struct Outbox {
    pub events: Vec<Event>,
    /// Agents to add to the search queue.
    pub searches: Vec<AgentId>,
}

record!(Outbox { events, searches });

impl Outbox {
    pub fn emit(&mut self, agent: AgentId, kind: EventKind) {
        self.events.push(Event { agent, kind });
    }

    #[inline]
    pub fn take_from(&mut self, other: &mut Self) {
        self.events.append(&mut other.events);
        self.searches.append(&mut other.searches);
    }
}
