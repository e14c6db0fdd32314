//! Chasing as a component.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Allow;

use crate::messages::report;
use crate::{AgentState, Refusal, ThrongCrowd};

/// Has an agent [follow](throng::NavMeshAgentMut::follow) another, once both have joined. Each write is a new order, and
/// removing it stops the agent.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Follow {
    /// The entity of the other.
    pub target: Entity,
    /// It stops [within these metres](throng::NavMeshAgentMut::follow_within), if there are any.
    pub range: Option<f32>,
}

impl Follow {
    /// It goes right up to `target`.
    pub fn new(target: Entity) -> Self {
        Self { target, range: None }
    }

    /// It stops within `range` metres of `target`.
    pub fn within(target: Entity, range: f32) -> Self {
        Self { target, range: Some(range) }
    }
}

pub(crate) fn follow(
    mut crowd: ResMut<ThrongCrowd>,
    followers: Query<(Entity, Ref<Follow>)>,
    mut states: Query<&mut AgentState, Allow<Disabled>>,
    mut refusals: MessageWriter<Refusal>,
) {
    for (entity, follow) in &followers {
        let Ok(other) = states.get(follow.target) else {
            if follow.is_changed() {
                report(&mut refusals, entity, Err::<(), _>(crate::ThrongError::NotAnAgent(follow.target)));
            }
            continue;
        };
        if let Some(target) = other.id()
            && let Ok(mut state) = states.get_mut(entity)
            && (follow.is_changed() || state.follows != Some(target))
            && let Some(mut agent) = state.id().and_then(|id| crowd.agent_mut(id).ok())
        {
            state.follows = Some(target);
            let chase = match follow.range {
                Some(range) => agent.follow_within(target, range),
                None => agent.follow(target),
            };
            report(&mut refusals, entity, chase);
        }
    }
}

pub(crate) fn remove(
    removed: On<Remove<Follow>>,
    mut crowd: ResMut<ThrongCrowd>,
    mut states: Query<&mut AgentState, Allow<Disabled>>,
) {
    if let Ok(mut state) = states.get_mut(removed.entity)
        && let Some(target) = state.follows.take()
        && let Some(mut agent) = state.id().and_then(|id| crowd.agent_mut(id).ok())
        && agent.view().target() == Some(target)
    {
        agent.reset_path();
    }
}
