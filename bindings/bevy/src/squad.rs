//! Groups, orders, facing and tags.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Allow;
use throng::{AgentId, GroupId, GroupSettings, GroupStatus, Order};

use crate::messages::report;
use crate::{AgentState, GroupEvent, Refusal, ThrongCrowd, ThrongError};

/// Makes an entity a group, of the agents whose [`GroupMember`] names it.
#[derive(Component, Clone, Debug, Default, PartialEq)]
#[require(GroupState)]
pub struct NavMeshGroup(pub GroupSettings);

/// Puts an agent in the [`NavMeshGroup`] of this entity.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct GroupMember(pub Entity);

/// What an agent turns towards. Without it, that is the way that it goes.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Face(pub throng::Facing);

/// The flags by which the crowd's queries choose an agent.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tags(pub u32);

/// Orders for an agent or a group, which the next step takes out. They wait for an agent to join, and for a group to have
/// a member.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct Orders {
    given: Option<Order>,
    queued: Vec<Order>,
}

impl From<Order> for Orders {
    fn from(order: Order) -> Self {
        Self { given: Some(order), queued: Vec::new() }
    }
}

impl Orders {
    /// Replaces all its orders with this one.
    pub fn give(&mut self, order: Order) {
        *self = order.into();
    }

    /// Adds one behind the others.
    pub fn queue(&mut self, order: Order) {
        self.queued.push(order);
    }

    /// Each with whether it replaces those before it.
    fn take(&mut self) -> impl Iterator<Item = (Order, bool)> + use<> {
        let Self { given, queued } = std::mem::take(self);
        given.into_iter().map(|order| (order, true)).chain(queued.into_iter().map(|order| (order, false)))
    }
}

/// A group as of the last step.
#[derive(Component, Debug, Default)]
pub struct GroupState {
    id: Option<GroupId>,
    status: Option<GroupStatus>,
}

impl GroupState {
    pub(crate) fn of(group: throng::Group<'_>) -> Self {
        Self { id: Some(group.id()), status: Some(group.status()) }
    }

    /// Its handle in [`ThrongCrowd`], once it has had a member.
    pub fn id(&self) -> Option<GroupId> {
        self.id
    }

    /// What it is doing, once it has had a member.
    pub fn status(&self) -> Option<GroupStatus> {
        self.status
    }
}

pub(crate) fn follow_groups(
    mut crowd: ResMut<ThrongCrowd>,
    mut groups: Query<(Entity, Ref<NavMeshGroup>, &mut GroupState)>,
    members: Query<(Entity, Ref<GroupMember>, &AgentState)>,
    mut refusals: MessageWriter<Refusal>,
) {
    for (entity, settings, mut state) in &mut groups {
        // If a restore has taken it out of the crowd, it is made again.
        match state.id.map(|id| crowd.group_mut(id)) {
            Some(Ok(mut group)) if settings.is_changed() => {
                _ = report(&mut refusals, entity, group.set_settings(&settings.0))
            }
            Some(Err(_)) => *state = GroupState::default(),
            _ => {}
        }
    }
    for (entity, member, state) in &members {
        let Some(agent) = state.id() else { continue };
        let joined = groups.get_mut(member.0).map_err(|_| ThrongError::NotAGroup).and_then(
            |(_, settings, mut group)| {
                match group.id {
                    Some(id) => crowd.group_mut(id)?.add_member(agent)?,
                    None => group.id = Some(crowd.add_group([agent], &settings.0)?),
                }
                Ok(())
            },
        );
        // It tries again in every step, and says so only once.
        if member.is_changed() || state.status().is_none() {
            report(&mut refusals, entity, joined);
        }
    }
}

type Looks<'a> = (Entity, &'a AgentState, Option<Ref<'a, Face>>, Option<Ref<'a, Tags>>);
type HasLooks = Or<(With<Face>, With<Tags>)>;

pub(crate) fn follow_looks(
    mut crowd: ResMut<ThrongCrowd>,
    agents: Query<Looks, HasLooks>,
    mut refusals: MessageWriter<Refusal>,
) {
    for (entity, state, face, tags) in &agents {
        let Some(mut agent) = state.id().and_then(|id| crowd.agent_mut(id).ok()) else { continue };
        let is_new = state.status().is_none();
        if let Some(face) = face.filter(|face| is_new || face.is_changed()) {
            report(&mut refusals, entity, agent.set_facing(face.0));
        }
        if let Some(tags) = tags.filter(|tags| is_new || tags.is_changed()) {
            agent.set_tags(tags.0);
        }
    }
}

/// Groups first, so that an order to a member in the same step stands.
pub(crate) fn pass_on_orders(
    mut crowd: ResMut<ThrongCrowd>,
    mut groups: Query<(Entity, &GroupState, &mut Orders)>,
    mut agents: Query<(Entity, &AgentState, &mut Orders), Without<GroupState>>,
    mut refusals: MessageWriter<Refusal>,
) {
    for (entity, state, mut orders) in groups.iter_mut().filter(|parts| *parts.2 != Orders::default()) {
        let Some(mut group) = state.id.and_then(|id| crowd.group_mut(id).ok()) else { continue };
        for (order, replaces) in orders.take() {
            report(
                &mut refusals,
                entity,
                if replaces { group.give_order(&order) } else { group.queue_order(&order) },
            );
        }
    }
    for (entity, state, mut orders) in agents.iter_mut().filter(|parts| *parts.2 != Orders::default()) {
        let Some(mut agent) = state.id().and_then(|id| crowd.agent_mut(id).ok()) else { continue };
        for (order, replaces) in orders.take() {
            report(
                &mut refusals,
                entity,
                if replaces { agent.give_order(&order) } else { agent.queue_order(&order) },
            );
        }
    }
}

pub(crate) fn write_back(
    crowd: Res<ThrongCrowd>,
    mut groups: Query<(Entity, &mut GroupState)>,
    mut messages: MessageWriter<GroupEvent>,
    mut commands: Commands,
) {
    for (entity, mut state) in &mut groups {
        let id = state.id;
        state.status = id.and_then(|id| crowd.group(id).ok()).map(|group| group.status());
        for event in crowd.group_events().iter().filter(|event| Some(event.group) == id) {
            let event = GroupEvent { entity, kind: event.kind };
            messages.write(event);
            commands.trigger(event);
        }
    }
}

fn agent_of(states: &Query<&AgentState, Allow<Disabled>>, entity: Entity) -> Option<AgentId> {
    states.get(entity).ok()?.id()
}

// These are observers, as a frame without a fixed step would lose a removal. The game may have taken the agent or the
// group out of the crowd itself.

pub(crate) fn remove_group(
    removed: On<Remove<NavMeshGroup>>,
    mut crowd: ResMut<ThrongCrowd>,
    mut states: Query<&mut GroupState, Allow<Disabled>>,
) {
    if let Some(id) = states.get_mut(removed.entity).ok().and_then(|mut state| std::mem::take(&mut *state).id)
    {
        crowd.remove_group(id).ok();
    }
}

pub(crate) fn remove_member(
    removed: On<Remove<GroupMember>>,
    mut crowd: ResMut<ThrongCrowd>,
    states: Query<&AgentState, Allow<Disabled>>,
) {
    if let Some(agent) = agent_of(&states, removed.entity)
        && let Some(group) = crowd.agent(agent).ok().and_then(|agent| agent.group())
    {
        crowd.group_mut(group).and_then(|mut group| group.remove_member(agent)).ok();
    }
}

pub(crate) fn remove_face(
    removed: On<Remove<Face>>,
    mut crowd: ResMut<ThrongCrowd>,
    states: Query<&AgentState, Allow<Disabled>>,
) {
    if let Some(agent) = agent_of(&states, removed.entity) {
        crowd.agent_mut(agent).and_then(|mut agent| agent.set_facing(throng::Facing::Travel)).ok();
    }
}

pub(crate) fn remove_tags(
    removed: On<Remove<Tags>>,
    mut crowd: ResMut<ThrongCrowd>,
    states: Query<&AgentState, Allow<Disabled>>,
) {
    if let Some(mut agent) = agent_of(&states, removed.entity).and_then(|agent| crowd.agent_mut(agent).ok()) {
        agent.set_tags(0);
    }
}
