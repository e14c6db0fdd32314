//! Saving a crowd with its entities, and going back to that.

use bevy_ecs::change_detection::Tick;
use bevy_ecs::component::Mutable;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Allow;
use bevy_transform::components::Transform;
use throng::{
    AgentId, CarverId, Crowd, CrowdError, Detail, Facing, GroupId, LinkId, ObstacleId, Snapshot, SurfaceId,
};

use crate::prop::{Handle, Props};
use crate::space::to_bevy;
use crate::{
    AgentEntities, AgentState, DesiredVelocity, Destination, Face, Follow, GroupMember, GroupState,
    LevelOfDetail, NavMeshAgent, NavMeshGroup, NavMeshLink, NavMeshObstacle, SurfaceEntities, Tags,
    ThrongCrowd,
};

/// The kinds of handle. Games store these numbers.
const SURFACE: u64 = 0;
const LINK: u64 = 1;
const CARVER: u64 = 2;
const OBSTACLE: u64 = 3;
const AGENT: u64 = 4;
const GROUP: u64 = 5;

/// The crowd, and which entity each thing in it belongs to. Store both parts with the rest of the game.
#[derive(Clone, Debug)]
pub struct SavedCrowd {
    /// The crowd.
    pub snapshot: Snapshot,
    /// Plain numbers: the kind of a handle, its bits, and those of its entity.
    pub entities: Vec<[u64; 3]>,
}

impl SavedCrowd {
    /// The crowd as of the last step.
    pub fn of(world: &mut World) -> Self {
        let mut entities = Vec::new();
        let mut note = |kind, handle, entity: Entity| entities.push([kind, handle, entity.to_bits()]);
        world
            .resource::<SurfaceEntities>()
            .handles()
            .for_each(|(entity, id)| note(SURFACE, id.to_bits(), entity));
        let links = world.resource::<Props<NavMeshLink>>().handles();
        for (entity, handle) in links.chain(world.resource::<Props<NavMeshObstacle>>().handles()) {
            match handle {
                Handle::Link(id) => note(LINK, id.to_bits(), entity),
                Handle::Carver(id) => note(CARVER, id.to_bits(), entity),
                Handle::Obstacle(id) => note(OBSTACLE, id.to_bits(), entity),
            }
        }
        for (entity, state) in world.query_filtered::<(Entity, &AgentState), Allow<Disabled>>().iter(world) {
            state.id().into_iter().for_each(|id| note(AGENT, id.to_bits(), entity));
        }
        for (entity, state) in world.query_filtered::<(Entity, &GroupState), Allow<Disabled>>().iter(world) {
            state.id().into_iter().for_each(|id| note(GROUP, id.to_bits(), entity));
        }
        Self { snapshot: world.resource::<ThrongCrowd>().snapshot(), entities }
    }

    /// Goes back to it. The same level must have been baked in `world`.
    ///
    /// `find` is given each entity of the save, and returns the one that it is now. In the same world, that is `Some`.
    /// Agents and groups get their components back, on new entities if theirs are gone; those are returned, each after the
    /// saved one. Surfaces, links and obstacles go on following theirs. Agents that the save does not know join anew.
    ///
    /// # Errors
    /// As [`Crowd::restore`], or if the entities are damaged.
    pub fn restore(
        &self,
        world: &mut World,
        mut find: impl FnMut(Entity) -> Option<Entity>,
    ) -> Result<Vec<(Entity, Entity)>, CrowdError> {
        let read = |&[kind, handle, bits]: &[u64; 3]| {
            Some((kind, handle, Entity::try_from_bits(bits).filter(|_| kind <= GROUP)?))
        };
        let entries: Option<Vec<_>> = self.entities.iter().map(read).collect();
        let mut entries = entries.ok_or(CrowdError::WrongState("the saved entities are damaged"))?;
        entries.sort_by_key(|entry| entry.0);
        world.resource_mut::<ThrongCrowd>().restore(&self.snapshot)?;
        // It is set aside, so that no observer of what follows can change it.
        let mut crowd = std::mem::take(&mut *world.resource_mut::<ThrongCrowd>());
        forget_handles(world);

        let (mut spawned, mut agents) = (Vec::new(), Vec::new());
        for (kind, handle, old) in entries {
            let found = find(old).filter(|&entity| world.get_entity(entity).is_ok());
            let mut found_or_new = || {
                found.unwrap_or_else(|| {
                    spawned.push((old, world.spawn_empty().id()));
                    spawned[spawned.len() - 1].1
                })
            };
            match (kind, found) {
                (SURFACE, Some(entity)) => {
                    world.resource_mut::<SurfaceEntities>().adopt(entity, SurfaceId::from_bits(handle))
                }
                (SURFACE, None) => {}
                // The game may have removed either from the crowd itself.
                (AGENT, _) => {
                    let Ok(agent) = crowd.agent(AgentId::from_bits(handle)) else { continue };
                    let entity = found_or_new();
                    world.resource_mut::<AgentEntities>().insert(agent.id(), entity);
                    agents.push((entity, agent.id()));
                }
                (GROUP, _) => {
                    let Ok(group) = crowd.group(GroupId::from_bits(handle)) else { continue };
                    let entity = found_or_new();
                    put(world, entity, Some(NavMeshGroup(group.settings().clone())));
                    put(world, entity, Some(GroupState::of(group)));
                }
                _ => adopt_prop(world, &mut crowd, kind, handle, found),
            }
        }
        let mut groups = world.query_filtered::<(Entity, &GroupState), Allow<Disabled>>();
        let groups: Vec<_> =
            groups.iter(world).filter_map(|(entity, state)| Some((state.id()?, entity))).collect();
        for (entity, agent) in
            agents.into_iter().filter_map(|(entity, id)| Some((entity, crowd.agent(id).ok()?)))
        {
            let group = groups.iter().find(|group| Some(group.0) == agent.group());
            put(world, entity, group.map(|group| GroupMember(group.1)));
            adopt_agent(world, entity, agent);
        }
        *world.resource_mut::<ThrongCrowd>() = crowd;
        Ok(spawned)
    }
}

fn forget_handles(world: &mut World) {
    world.insert_resource(AgentEntities::default());
    world.insert_resource(Props::<NavMeshLink>::default());
    world.insert_resource(Props::<NavMeshObstacle>::default());
    for mut state in world.query_filtered::<&mut AgentState, Allow<Disabled>>().iter_mut(world) {
        *state = AgentState::default();
    }
    for mut state in world.query_filtered::<&mut GroupState, Allow<Disabled>>().iter_mut(world) {
        *state = GroupState::default();
    }
}

fn adopt_prop(world: &mut World, crowd: &mut Crowd, kind: u64, bits: u64, entity: Option<Entity>) {
    let handle = match kind {
        LINK => Handle::Link(LinkId::from_bits(bits)),
        CARVER => Handle::Carver(CarverId::from_bits(bits)),
        _ => Handle::Obstacle(ObstacleId::from_bits(bits)),
    };
    match entity {
        Some(entity) if kind == LINK => world.resource_mut::<Props<NavMeshLink>>().adopt(entity, handle),
        Some(entity) => world.resource_mut::<Props<NavMeshObstacle>>().adopt(entity, handle),
        None => handle.remove(crowd),
    }
}

fn adopt_agent(world: &mut World, entity: Entity, agent: throng::NavMeshAgent<'_>) {
    let target = agent.target().and_then(|target| world.resource::<AgentEntities>().get(target));
    let is_its_own = agent.target().is_none() && agent.orders_left() == 0 && !agent.follows_group();
    let destination = agent.destination().filter(|_| is_its_own).map(|point| Destination(to_bevy(point)));
    let velocity = agent.given_velocity().map(|velocity| DesiredVelocity(to_bevy(velocity)));
    let transform = world.get::<Transform>(entity).copied().unwrap_or_default();
    let transform = transform
        .with_translation(to_bevy(agent.position()))
        .looking_to(to_bevy(agent.forward()), to_bevy(agent.up()));
    let is_ordered = agent.orders_left() > 0 || agent.follows_group();
    let follow = target.filter(|_| !is_ordered).map(|target| Follow { target, range: agent.target_range() });
    let mut state = AgentState::of(agent, &transform, (destination.is_some(), velocity.is_some()));
    state.follows = follow.and(agent.target());
    state.was_disabled = !agent.is_enabled();
    put(world, entity, Some(NavMeshAgent(agent.settings())));
    put(world, entity, destination);
    put(world, entity, velocity);
    put(world, entity, follow);
    put(world, entity, Some(agent.facing()).filter(|&facing| facing != Facing::Travel).map(Face));
    put(world, entity, Some(agent.tags()).filter(|&tags| tags != 0).map(Tags));
    put(world, entity, Some(agent.detail()).filter(|&detail| detail != Detail::Full).map(LevelOfDetail));
    world.entity_mut(entity).insert((transform, state));
    if agent.is_enabled() {
        world.entity_mut(entity).remove::<Disabled>();
    } else {
        world.entity_mut(entity).insert(Disabled);
    }
}

/// Inserts or removes a component. It does not count as changed, which would be a new order.
fn put<C: Component<Mutability = Mutable>>(world: &mut World, entity: Entity, component: Option<C>) {
    let long_ago = Tick::new(world.change_tick().get().wrapping_sub(Tick::MAX.get()));
    let mut entity = world.entity_mut(entity);
    match component {
        Some(component) => entity
            .insert(component)
            .get_mut::<C>()
            .into_iter()
            .for_each(|mut own| own.set_last_changed(long_ago)),
        None => _ = entity.remove::<C>(),
    }
}
