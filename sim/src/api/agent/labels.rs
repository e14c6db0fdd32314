//! What the host attaches to an agent.

use super::borrow::{NavMeshAgent, NavMeshAgentMut};

impl NavMeshAgent<'_> {
    /// 32 flags of your own, such as its side, by which [queries](crate::AgentQuery) choose agents. None is set at first.
    #[inline]
    pub fn tags(&self) -> u32 {
        self.crowd.world.agents.labels.tags(self.id())
    }

    /// 64 bits of your own, such as its entity; 0 at first. Snapshots keep them.
    #[inline]
    pub fn user_data(&self) -> u64 {
        self.crowd.world.agents.labels.data(self.id())
    }
}

impl NavMeshAgentMut<'_> {
    /// Replaces its [`tags`](NavMeshAgent::tags).
    pub fn set_tags(&mut self, tags: u32) {
        if tags != self.view().tags() {
            let id = self.view().id();
            self.crowd.world.agents.labels.set_tags(id, tags);
            self.crowd.world.spatial.forget();
        }
    }

    /// Replaces its [`user_data`](NavMeshAgent::user_data).
    pub fn set_user_data(&mut self, data: u64) {
        let id = self.view().id();
        self.crowd.world.agents.labels.set_data(id, data);
    }
}
