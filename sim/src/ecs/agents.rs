//! Follows the world's agents, and writes their poses back.

use hecs::{Entity, World};
use throng_nav::Pose;

use super::components::NavMeshAgent;
use super::mirror::{Entry, Mirror};
use super::problems::{ComponentError, Problems};
use super::space;
use crate::api::{Crowd, NavMeshAgent as AgentView, NavMeshAgentMut};
use crate::model::AgentId;

type Known = Entry<NavMeshAgent, Option<AgentId>>;

#[derive(Default)]
pub(super) struct Agents {
    mirror: Mirror<NavMeshAgent, Option<AgentId>>,
    /// By the agent's index.
    entities: Vec<Option<Entity>>,
}

impl Agents {
    pub fn id_of(&self, entity: Entity) -> Option<AgentId> {
        self.mirror.get(entity)?.handle
    }

    pub fn entity_of(&self, agent: AgentId) -> Option<Entity> {
        self.entities.get(agent.index())?.filter(|&entity| self.id_of(entity) == Some(agent))
    }

    pub fn follow(&mut self, world: &mut World, crowd: &mut Crowd, problems: &mut Problems) {
        for agent in self.mirror.take_removed(world).into_iter().flatten() {
            // The game may have removed it from the crowd itself.
            crowd.remove(agent).ok();
        }
        for entity in self.mirror.changed(world) {
            if self.mirror.get(entity).is_none() {
                problems.note(entity, self.spawn(world, crowd, entity));
            }
            if let Some(known) = self.mirror.get_mut(entity)
                && let Ok((component, pose)) =
                    world.query_one_mut::<(&mut NavMeshAgent, Option<&Pose>)>(entity)
                && let Some(mut agent) =
                    known.handle.and_then(|id| problems.note(entity, crowd.agent_mut(id)))
                && let Some(&pose) = problems.note(entity, pose.ok_or(ComponentError::MissingPose))
            {
                take_over_body(&mut agent, known, component, pose, problems);
                take_over_orders(&mut agent, known, component, problems);
                known.component.clone_from(component);
            }
        }
    }

    pub fn handles(&self) -> impl Iterator<Item = (Entity, AgentId)> {
        self.mirror.entries().filter_map(|known| Some((known.entity, known.handle?)))
    }

    /// Gives an entity the components of an agent that the crowd has already.
    pub fn adopt(&mut self, world: &mut World, entity: Entity, agent: AgentView<'_>) {
        let mut component = NavMeshAgent::new(agent.settings());
        (component.enabled, component.facing, component.tags, component.detail) =
            (agent.is_enabled(), agent.facing(), agent.tags(), agent.detail());
        component.destination = agent.destination().filter(|_| agent.target().is_none());
        component.desired_velocity = agent.given_velocity();
        let pose = Pose::at(agent.position()).with_rotation(space::facing(agent.forward(), agent.up()));
        world.insert(entity, (component, pose)).ok();
        self.note_entity(agent.id(), entity);
        self.mirror.copy(world, entity).into_iter().for_each(|known| known.handle = Some(agent.id()));
    }

    fn note_entity(&mut self, agent: AgentId, entity: Entity) {
        self.entities.resize(self.entities.len().max(agent.index() + 1), None);
        self.entities[agent.index()] = Some(entity);
    }

    /// Leaves a copy without orders, so that they are then taken over like any change.
    fn spawn(&mut self, world: &mut World, crowd: &mut Crowd, entity: Entity) -> Result<(), ComponentError> {
        let (component, pose) =
            world.query_one_mut::<(&NavMeshAgent, &Pose)>(entity).map_err(|_| ComponentError::MissingPose)?;
        let id = crowd.spawn(pose.position, &component.settings)?;
        self.note_entity(id, entity);
        if let Some(known) = self.mirror.copy(world, entity) {
            known.handle = Some(id);
            known.component = NavMeshAgent::new(known.component.settings.clone());
            known.pose.rotation = Pose::IDENTITY.rotation;
        }
        Ok(())
    }

    pub fn write_back(&mut self, world: &mut World, crowd: &Crowd) {
        for (entity, component, pose) in world.query_mut::<(Entity, &mut NavMeshAgent, &mut Pose)>() {
            let Some(known) = self.mirror.get_mut(entity) else { continue };
            let Some(agent) = known.handle.and_then(|id| crowd.agent(id).ok()) else { continue };
            pose.position = agent.position();
            if component.settings.angular_speed > 0.0 {
                pose.rotation = space::facing(agent.forward(), agent.up());
            }
            known.pose = *pose;
            let is_bound = || {
                agent.destination().is_some()
                    && agent.target().is_none()
                    && agent.orders_left() == 0
                    && !agent.follows_group()
            };
            for copy in [component, &mut known.component] {
                copy.destination = copy.destination.filter(|_| is_bound());
                copy.desired_velocity = copy.desired_velocity.filter(|_| agent.body().is_driven());
                (copy.status, copy.velocity) = ((agent.status(), copy.destination), agent.velocity());
            }
        }
    }
}

fn take_over_body(
    agent: &mut NavMeshAgentMut<'_>,
    known: &Known,
    component: &mut NavMeshAgent,
    pose: Pose,
    problems: &mut Problems,
) {
    if component.settings != known.component.settings
        && problems.note(known.entity, agent.set_settings(&component.settings)).is_none()
    {
        component.settings.clone_from(&known.component.settings);
    }
    if pose.position != known.pose.position {
        problems.note(known.entity, agent.set_position(pose.position));
    }
    if pose.rotation != known.pose.rotation {
        let heading = space::heading(pose, agent.view().up());
        problems.note(known.entity, agent.set_heading(heading));
    }
    if component.enabled != known.component.enabled {
        agent.set_enabled(component.enabled);
    }
    if component.facing != known.component.facing
        && problems.note(known.entity, agent.set_facing(component.facing)).is_none()
    {
        component.facing = known.component.facing;
    }
    if component.tags != known.component.tags {
        agent.set_tags(component.tags);
    }
    if component.detail != known.component.detail {
        agent.set_detail(component.detail);
    }
}

fn take_over_orders(
    agent: &mut NavMeshAgentMut<'_>,
    known: &Known,
    component: &mut NavMeshAgent,
    problems: &mut Problems,
) {
    let Entry { entity, component: old, .. } = known;
    match component.destination {
        same if same == old.destination => {}
        None => agent.reset_path(),
        Some(point) => {
            if problems.note(*entity, agent.set_destination(point)).is_none() {
                component.destination = old.destination;
            }
        }
    }
    match component.desired_velocity {
        same if same == old.desired_velocity => {}
        None => agent.clear_velocity(),
        Some(velocity) => {
            if problems.note(*entity, agent.set_velocity(velocity)).is_none() {
                component.desired_velocity = old.desired_velocity;
            }
        }
    }
}
