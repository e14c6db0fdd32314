//! Chasing as a component.

use std::collections::BTreeMap;

use hecs::{Entity, World};

use super::agents::Agents;
use super::problems::{ComponentError, Problems};
use crate::api::{Crowd, NavMeshAgent};
use crate::model::AgentId;

/// Has an agent [follow](crate::NavMeshAgentMut::follow) another. Each change is a new order, and removing it stops the agent.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Follow {
    /// The entity of the other.
    pub target: Entity,
    /// It stops [within these metres](crate::NavMeshAgentMut::follow_within), if there are any.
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

/// What each follower was last told: its agent, its target's and the range.
#[derive(Default)]
pub(super) struct Followers(BTreeMap<Entity, (AgentId, AgentId, Option<f32>)>);

impl Followers {
    pub fn follow(&mut self, world: &mut World, agents: &Agents, crowd: &mut Crowd, problems: &mut Problems) {
        let is_enabled = |crowd: &Crowd, id| crowd.agent(id).is_ok_and(|agent| agent.is_enabled());
        self.0.retain(|_, told| is_enabled(crowd, told.0));
        for (_, (id, ..)) in self.0.extract_if(.., |&entity, _| !world.satisfies::<&Follow>(entity)) {
            if let Some(mut agent) = crowd.agent_mut(id).ok().filter(|agent| is_chasing(agent.view())) {
                agent.reset_path();
            }
        }
        let all = world.query_mut::<(Entity, &Follow)>().into_iter();
        for (entity, follow) in all.map(|(entity, &follow)| (entity, follow)).collect::<BTreeMap<_, _>>() {
            let Some(id) = agents.id_of(entity).filter(|&id| is_enabled(crowd, id)) else { continue };
            let Some(target) = agents.id_of(follow.target) else {
                // That the target of a chase has gone is an event.
                if !self.0.contains_key(&entity) {
                    problems.0.push((entity, ComponentError::NotAnAgent(follow.target)));
                }
                continue;
            };
            if self.0.insert(entity, (id, target, follow.range)) != Some((id, target, follow.range)) {
                let chase = crowd.agent_mut(id).and_then(|mut agent| match follow.range {
                    Some(range) => agent.follow_within(target, range),
                    None => agent.follow(target),
                });
                problems.note(entity, chase);
            }
        }
    }

    /// Gives an entity the `Follow` of an agent that the crowd has already, or none.
    pub fn adopt(&mut self, world: &mut World, agents: &Agents, crowd: &Crowd, entity: Entity, id: AgentId) {
        world.remove_one::<Follow>(entity).ok();
        if let Some(agent) = crowd.agent(id).ok().filter(|&agent| is_chasing(agent))
            && let Some((other, target)) =
                agent.target().and_then(|other| Some((other, agents.entity_of(other)?)))
        {
            world.insert_one(entity, Follow { target, range: agent.target_range() }).ok();
            self.0.insert(entity, (id, other, agent.target_range()));
        }
    }
}

fn is_chasing(agent: NavMeshAgent<'_>) -> bool {
    agent.target().is_some() && agent.orders_left() == 0 && !agent.follows_group()
}
