//! The level of detail.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Allow;
use throng::Detail;

use crate::{AgentState, ThrongCrowd};

/// How often an agent is steered. Without it, that is in every step.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LevelOfDetail(pub Detail);

pub(crate) fn follow(mut crowd: ResMut<ThrongCrowd>, agents: Query<(&AgentState, Ref<LevelOfDetail>)>) {
    for (state, detail) in
        agents.iter().filter(|(state, detail)| state.status().is_none() || detail.is_changed())
    {
        set(&mut crowd, state, detail.0);
    }
}

pub(crate) fn remove(
    removed: On<Remove<LevelOfDetail>>,
    mut crowd: ResMut<ThrongCrowd>,
    states: Query<&AgentState, Allow<Disabled>>,
) {
    if let Ok(state) = states.get(removed.entity) {
        set(&mut crowd, state, Detail::Full);
    }
}

fn set(crowd: &mut ThrongCrowd, state: &AgentState, detail: Detail) {
    if let Some(mut agent) = state.id().and_then(|id| crowd.agent_mut(id).ok()) {
        agent.set_detail(detail);
    }
}
