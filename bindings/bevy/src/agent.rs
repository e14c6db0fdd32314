//! Agents: orders in, transforms and events out.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Allow;
use bevy_math::{Quat, Vec3};
use bevy_transform::components::Transform;
use throng::{AgentId, AgentSettings, AgentStatus, Crowd, CrowdError, NavMeshAgentMut};

use crate::messages::report;
use crate::space::to_bevy;
use crate::{AgentEvent, Refusal, ThrongCrowd, ThrongError};

/// Makes an entity without a parent an agent. Writing its `Transform` moves it and keeps its destination.
/// While there is no mesh under it, it waits.
#[derive(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform, AgentState)]
pub struct NavMeshAgent(pub AgentSettings);

/// Where the agent should go, in metres in world space. Each write is a new order; removing it stops the agent.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Destination(pub Vec3);

/// A velocity in place of its route's, in metres per second. Avoidance still applies.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct DesiredVelocity(pub Vec3);

/// An agent as of the last step.
#[derive(Component, Debug, Default)]
pub struct AgentState {
    id: Option<AgentId>,
    status: Option<AgentStatus>,
    velocity: Vec3,
    remaining_distance: Option<f32>,
    /// What the plugin last wrote, to tell the game's own writes by.
    pub(crate) translation: Vec3,
    pub(crate) rotation: Quat,
    had_destination: bool,
    had_velocity: bool,
    was_refused: bool,
    /// Its entity has been disabled, which has ended its orders.
    pub(crate) was_disabled: bool,
    /// Whom its `Follow` has set it after.
    pub(crate) follows: Option<AgentId>,
}

impl AgentState {
    /// For an entity that is to have an agent of the crowd, and a `Destination` and a `DesiredVelocity` or not.
    pub(crate) fn of(agent: throng::NavMeshAgent<'_>, transform: &Transform, orders: (bool, bool)) -> Self {
        let mut state = Self { id: Some(agent.id()), ..Self::default() };
        (state.had_destination, state.had_velocity) = orders;
        state.note(agent, transform);
        state
    }

    fn note(&mut self, agent: throng::NavMeshAgent<'_>, transform: &Transform) {
        (self.translation, self.rotation) = (transform.translation, transform.rotation);
        self.status = Some(agent.status());
        self.velocity = to_bevy(agent.velocity());
        self.remaining_distance = agent.remaining_distance();
    }

    /// Its handle in [`ThrongCrowd`], once it has joined.
    pub fn id(&self) -> Option<AgentId> {
        self.id
    }

    /// What it is doing, once it has joined.
    pub fn status(&self) -> Option<AgentStatus> {
        self.status
    }

    /// The safe velocity, in metres per second. The game moves its own bodies by it.
    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }

    /// Metres along the rest of its route, if it has one.
    pub fn remaining_distance(&self) -> Option<f32> {
        self.remaining_distance
    }
}

/// From the agents that the crowd's queries find to their entities.
#[derive(Resource, Debug, Default)]
pub struct AgentEntities(Vec<Option<(AgentId, Entity)>>);

impl AgentEntities {
    pub(crate) fn insert(&mut self, agent: AgentId, entity: Entity) {
        self.0.resize(self.0.len().max(agent.index() + 1), None);
        self.0[agent.index()] = Some((agent, entity));
    }

    /// The entity that `agent` was made for.
    pub fn get(&self, agent: AgentId) -> Option<Entity> {
        self.0.get(agent.index())?.filter(|entry| entry.0 == agent).map(|entry| entry.1)
    }
}

type Parts<'a> = (
    Entity,
    Ref<'a, NavMeshAgent>,
    &'a Transform,
    Has<ChildOf>,
    Option<Ref<'a, Destination>>,
    Option<Ref<'a, DesiredVelocity>>,
    &'a mut AgentState,
);

pub(crate) fn follow(
    mut crowd: ResMut<ThrongCrowd>,
    mut entities: ResMut<AgentEntities>,
    mut agents: Query<Parts>,
    mut refusals: MessageWriter<Refusal>,
) {
    for (entity, settings, transform, has_parent, destination, velocity, mut state) in &mut agents {
        // If a restore has taken it out of the crowd, it joins again.
        if let Some(id) = state.id.filter(|&id| has_parent || !crowd.contains(id)) {
            crowd.remove(id).ok();
            *state = AgentState::default();
        }
        let is_new = state.id.is_none();
        if is_new {
            let joined = join(&mut crowd, &settings, transform, has_parent);
            // It tries again in every step, and says so only once.
            if joined.is_err() && state.was_refused && !settings.is_changed() {
                continue;
            }
            state.id = report(&mut refusals, entity, joined);
            state.was_refused = state.id.is_none();
            state.id.into_iter().for_each(|id| entities.insert(id, entity));
        }
        let Some(mut agent) = state.id.and_then(|id| crowd.agent_mut(id).ok()) else { continue };
        let mut note = |result: Result<(), CrowdError>| report(&mut refusals, entity, result);
        let is_back = std::mem::take(&mut state.was_disabled);
        if is_back {
            agent.set_enabled(true);
        }
        if !is_new && (is_back || settings.is_changed()) {
            note(agent.set_settings(&settings.0));
        }
        if !is_new && transform.translation != state.translation {
            note(agent.set_position(transform.translation.to_array()));
        }
        if is_new || transform.rotation != state.rotation {
            note(face(&mut agent, transform.rotation));
        }
        match &destination {
            Some(point) if is_new || is_back || point.is_changed() => {
                _ = note(agent.set_destination(point.0.to_array()))
            }
            None if state.had_destination && state.follows.is_none() => agent.reset_path(),
            _ => {}
        }
        match &velocity {
            Some(velocity) if is_new || is_back || velocity.is_changed() => {
                _ = note(agent.set_velocity(velocity.0.to_array()))
            }
            None if state.had_velocity => agent.clear_velocity(),
            _ => {}
        }
        (state.had_destination, state.had_velocity) = (destination.is_some(), velocity.is_some());
    }
}

fn join(
    crowd: &mut Crowd,
    agent: &NavMeshAgent,
    transform: &Transform,
    has_parent: bool,
) -> Result<AgentId, ThrongError> {
    if has_parent {
        return Err(ThrongError::AgentHasParent);
    }
    Ok(crowd.spawn(transform.translation.to_array(), &agent.0)?)
}

/// Bevy's forward is -Z.
fn face(agent: &mut NavMeshAgentMut<'_>, rotation: Quat) -> Result<(), CrowdError> {
    let forward = rotation * Vec3::NEG_Z;
    agent.set_heading(libm::atan2f(forward.x, forward.z))
}

/// An observer, as a frame without a fixed step would lose the removal.
pub(crate) fn remove(
    removed: On<Remove<NavMeshAgent>>,
    mut crowd: ResMut<ThrongCrowd>,
    mut states: Query<&mut AgentState, Allow<Disabled>>,
) {
    if let Ok(mut state) = states.get_mut(removed.entity)
        && let Some(id) = std::mem::take(&mut *state).id
    {
        // The game may have removed it from the crowd itself.
        crowd.remove(id).ok();
    }
}

/// Systems no longer see the entity, so its agent stops until they do again.
pub(crate) fn disable(
    added: On<Add<Disabled>>,
    mut crowd: ResMut<ThrongCrowd>,
    mut states: Query<&mut AgentState, Allow<Disabled>>,
) {
    if let Ok(mut state) = states.get_mut(added.entity)
        && let Some(mut agent) = state.id.and_then(|id| crowd.agent_mut(id).ok())
    {
        agent.set_enabled(false);
        (state.was_disabled, state.follows) = (true, None);
    }
}

pub(crate) fn write_back(
    crowd: Res<ThrongCrowd>,
    mut agents: Query<(&NavMeshAgent, &mut Transform, &mut AgentState)>,
) {
    for (settings, mut transform, mut state) in &mut agents {
        let Some(agent) = state.id.and_then(|id| crowd.agent(id).ok()) else { continue };
        let mut moved = transform.with_translation(to_bevy(agent.position()));
        if settings.0.angular_speed > 0.0 {
            moved.look_to(to_bevy(agent.forward()), to_bevy(agent.up()));
        }
        // Agents at rest then cost transform propagation nothing.
        transform.set_if_neq(moved);
        state.note(agent, &moved);
    }
}

pub(crate) fn send_events(
    crowd: Res<ThrongCrowd>,
    entities: Res<AgentEntities>,
    mut messages: MessageWriter<AgentEvent>,
    mut commands: Commands,
) {
    for event in crowd.events() {
        let Some(entity) = entities.get(event.agent) else { continue };
        let event = AgentEvent { entity, kind: event.kind };
        messages.write(event);
        commands.trigger(event);
    }
}
