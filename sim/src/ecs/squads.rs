//! Groups and orders as components, and the crowd's following them.

use hecs::{Entity, World};

use super::agents::Agents;
use super::mirror::Mirror;
use super::problems::{ComponentError, Problems};
use crate::api::{Crowd, Group};
use crate::model::{AgentId, GroupId, GroupSettings, Order};

/// Makes an entity a group, of the agents whose [`GroupMember`] names it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NavMeshGroup(pub GroupSettings);

/// Puts an agent in the [`NavMeshGroup`] of this entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GroupMember(pub Entity);

/// Orders for an agent or a group, which the next update takes out. They wait for an agent to be spawned, and for a group
/// to have a member.
///
/// ```
/// use throng::ecs::{GroupMember, NavMeshAgent, NavMeshGroup, Navigation, Orders, Pose, hecs};
/// use throng::{Crowd, GroupEventKind, Order};
///
/// let mut world = hecs::World::new();
/// let squad = world.spawn((NavMeshGroup::default(), Orders::from(Order::move_to([0.0, 0.0, 20.0]))));
/// for x in [0.0, 2.0, 4.0] {
///     world.spawn((Pose::at([x, 0.0, 0.0]), NavMeshAgent::default(), GroupMember(squad)));
/// }
/// let mut navigation = Navigation::from(Crowd::without_mesh());
/// while !navigation.group_events().any(|event| event == (squad, GroupEventKind::Arrived)) {
///     navigation.update(&mut world, 1.0 / 30.0)?;
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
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
}

#[derive(Clone, Copy)]
enum Recipient {
    Group(GroupId),
    Agent(AgentId),
}

#[derive(Default)]
pub(super) struct Squads {
    groups: Mirror<NavMeshGroup, Option<GroupId>>,
    /// The group that each member has been put in.
    members: Mirror<GroupMember, Option<(AgentId, GroupId)>>,
    /// By the group's index.
    entities: Vec<Option<Entity>>,
}

impl Squads {
    pub fn id_of(&self, entity: Entity) -> Option<GroupId> {
        self.groups.get(entity)?.handle
    }

    pub fn entity_of(&self, group: GroupId) -> Option<Entity> {
        self.entities.get(group.index())?.filter(|&entity| self.id_of(entity) == Some(group))
    }

    pub fn follow(&mut self, world: &mut World, agents: &Agents, crowd: &mut Crowd, problems: &mut Problems) {
        // The game may have removed any of these from the crowd itself.
        self.groups.take_removed(world).into_iter().flatten().for_each(|group| _ = crowd.remove_group(group));
        for (agent, group) in self.members.take_removed(world).into_iter().flatten() {
            crowd.group_mut(group).and_then(|mut group| group.remove_member(agent)).ok();
        }
        for entity in self.groups.changed(world) {
            if let Some(known) = self.groups.copy(world, entity)
                && let Some(mut group) = known.handle.and_then(|id| crowd.group_mut(id).ok())
            {
                problems.note(entity, group.set_settings(&known.component.0));
            }
        }
        let is_out = |&(entity, member): &(Entity, &GroupMember)| {
            let seat = agents.id_of(entity).map(|agent| (agent, self.id_of(member.0)));
            let known = self.members.get(entity).and_then(|known| known.handle);
            seat.is_some() && seat != known.map(|(agent, group)| (agent, Some(group)))
        };
        let all = world.query_mut::<(Entity, &GroupMember)>().into_iter();
        let mut newcomers: Vec<_> = all.filter(is_out).map(|(entity, member)| (entity, member.0)).collect();
        newcomers.sort_unstable_by_key(|newcomer| newcomer.0.id());
        for (entity, group) in newcomers {
            problems.note(entity, self.enlist(world, agents, crowd, entity, group));
        }
        self.pass_on_orders(world, agents, crowd, problems);
    }

    pub fn handles(&self) -> impl Iterator<Item = (Entity, GroupId)> {
        self.groups.entries().filter_map(|known| Some((known.entity, known.handle?)))
    }

    /// Gives an entity, and those of its members, the components of a group that the crowd has already.
    pub fn adopt(&mut self, world: &mut World, agents: &Agents, entity: Entity, group: Group<'_>) {
        world.insert_one(entity, NavMeshGroup(group.settings().clone())).ok();
        self.groups.copy(world, entity).into_iter().for_each(|known| known.handle = Some(group.id()));
        self.note_entity(group.id(), entity);
        for (member, agent) in group.members().filter_map(|agent| Some((agents.entity_of(agent)?, agent))) {
            world.insert_one(member, GroupMember(entity)).ok();
            self.members
                .copy(world, member)
                .into_iter()
                .for_each(|known| known.handle = Some((agent, group.id())));
        }
    }

    fn note_entity(&mut self, group: GroupId, entity: Entity) {
        self.entities.resize(self.entities.len().max(group.index() + 1), None);
        self.entities[group.index()] = Some(entity);
    }

    fn enlist(
        &mut self,
        world: &mut World,
        agents: &Agents,
        crowd: &mut Crowd,
        entity: Entity,
        group: Entity,
    ) -> Result<(), ComponentError> {
        let agent = agents.id_of(entity).ok_or(ComponentError::NotAnAgent(entity))?;
        let known = self.groups.get_mut(group).ok_or(ComponentError::NotAGroup(group))?;
        let id = match known.handle {
            Some(id) => crowd.group_mut(id)?.add_member(agent).map(|()| id)?,
            None => *known.handle.insert(crowd.add_group([agent], &known.component.0)?),
        };
        self.note_entity(id, group);
        self.members.copy(world, entity).into_iter().for_each(|known| known.handle = Some((agent, id)));
        Ok(())
    }

    /// Groups first, so that an order to a member in the same update stands.
    fn pass_on_orders(&self, world: &mut World, agents: &Agents, crowd: &mut Crowd, problems: &mut Problems) {
        let mut all: Vec<_> = (world.query_mut::<(Entity, &mut Orders)>().into_iter())
            .filter(|(_, orders)| **orders != Orders::default())
            .filter_map(|(entity, orders)| {
                let to = self
                    .id_of(entity)
                    .map(Recipient::Group)
                    .or(agents.id_of(entity).map(Recipient::Agent))?;
                Some((entity, to, std::mem::take(orders)))
            })
            .collect();
        all.sort_unstable_by_key(|(entity, to, _)| (matches!(to, Recipient::Agent(_)), entity.id()));
        for (entity, to, Orders { given, queued }) in all {
            for (order, replaces) in
                given.iter().map(|order| (order, true)).chain(queued.iter().map(|order| (order, false)))
            {
                let result = match (to, replaces) {
                    (Recipient::Group(group), true) => {
                        crowd.group_mut(group).and_then(|mut group| group.give_order(order))
                    }
                    (Recipient::Group(group), false) => {
                        crowd.group_mut(group).and_then(|mut group| group.queue_order(order))
                    }
                    (Recipient::Agent(agent), true) => {
                        crowd.agent_mut(agent).and_then(|mut agent| agent.give_order(order))
                    }
                    (Recipient::Agent(agent), false) => {
                        crowd.agent_mut(agent).and_then(|mut agent| agent.queue_order(order))
                    }
                };
                problems.note(entity, result);
            }
        }
    }
}
