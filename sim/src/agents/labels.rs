//! The host's tags and data. They are kept by slot, and only as far as the last that was set.

use crate::base::archive::Archive;
use crate::model::AgentId;

#[derive(Clone, Default)]
pub(crate) struct Labels {
    tags: Vec<u32>,
    data: Vec<u64>,
}

fn store<T: Copy + Default + PartialEq>(values: &mut Vec<T>, agent: AgentId, value: T) {
    if values.len() <= agent.index() && value != T::default() {
        values.resize(agent.index() + 1, T::default());
    }
    if let Some(entry) = values.get_mut(agent.index()) {
        *entry = value;
    }
}

impl Labels {
    #[inline]
    pub fn tags(&self, agent: AgentId) -> u32 {
        self.tags.get(agent.index()).copied().unwrap_or(0)
    }

    #[inline]
    pub fn data(&self, agent: AgentId) -> u64 {
        self.data.get(agent.index()).copied().unwrap_or(0)
    }

    pub fn set_tags(&mut self, agent: AgentId, tags: u32) {
        store(&mut self.tags, agent, tags);
    }

    pub fn set_data(&mut self, agent: AgentId, data: u64) {
        store(&mut self.data, agent, data);
    }

    pub(super) fn memory_bytes(&self) -> usize {
        self.tags.capacity() * size_of::<u32>() + self.data.capacity() * size_of::<u64>()
    }

    pub(super) fn archive(&mut self, archive: &mut Archive<'_>) {
        archive.value_unless("agents.tags", self.tags.is_empty(), &mut self.tags);
        archive.value_unless("agents.user_data", self.data.is_empty(), &mut self.data);
    }
}
