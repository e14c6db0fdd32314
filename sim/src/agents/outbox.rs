//! What a change to one row means for the rest of the crowd.

use crate::base::archive::Archive;
use crate::model::{AgentId, Event, EventKind};

/// A parallel pass has one for each chunk, and merges them in row order.
#[derive(Clone, Default)]
pub(crate) struct Outbox {
    pub events: Vec<Event>,
    /// Agents to add to the search queue.
    pub searches: Vec<AgentId>,
    /// Agents whose route was dropped, so that other systems forget what belonged to it. Whoever has run a system
    /// empties this before the next.
    pub dropped_routes: Vec<AgentId>,
}

impl Outbox {
    pub fn emit(&mut self, agent: AgentId, kind: EventKind) {
        self.events.push(Event { agent, kind });
    }

    #[inline]
    pub fn take_from(&mut self, other: &mut Self) {
        debug_assert!(other.dropped_routes.is_empty());
        self.events.append(&mut other.events);
        self.searches.append(&mut other.searches);
    }

    pub fn memory_bytes(&self) -> usize {
        self.events.capacity() * size_of::<Event>()
            + (self.searches.capacity() + self.dropped_routes.capacity()) * size_of::<AgentId>()
    }

    pub fn archive(&mut self, archive: &mut Archive<'_>) {
        archive.value("crowd.pending_events", &mut self.events);
        archive.value("searches.requested", &mut self.searches);
    }
}
