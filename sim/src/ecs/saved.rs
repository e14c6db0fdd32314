//! Saving a crowd with its entities, and going back to that.

use hecs::{Entity, World};
use throng_nav::{CarverId, LinkId, SurfaceId};

use super::navigation::Navigation;
use super::props::Placed;
use super::squads::GroupMember;
use crate::model::{AgentId, CrowdError, GroupId, ObstacleId};
use crate::save::Snapshot;

/// The kinds of handle. Games store these numbers.
const SURFACE: u64 = 0;
const LINK: u64 = 1;
const CARVER: u64 = 2;
const OBSTACLE: u64 = 3;
const AGENT: u64 = 4;
const GROUP: u64 = 5;

/// A crowd, and which entity each thing in it belongs to. Store both parts with the rest of the game.
#[derive(Clone, Debug)]
pub struct SavedNavigation {
    /// The crowd.
    pub snapshot: Snapshot,
    /// Plain numbers: the kind of a handle, its bits, and those of its entity.
    pub entities: Vec<[u64; 3]>,
}

impl Navigation {
    /// The crowd as of the last update.
    pub fn save(&self) -> SavedNavigation {
        let obstacles = self.props.obstacles().map(|(entity, placed)| match placed {
            Placed::Carved(id) => (CARVER, id.to_bits(), entity),
            Placed::Avoided(id) => (OBSTACLE, id.to_bits(), entity),
        });
        let all = (self.surfaces.handles().map(|(entity, id)| (SURFACE, id.to_bits(), entity)))
            .chain(self.props.links().map(|(entity, id)| (LINK, id.to_bits(), entity)))
            .chain(obstacles)
            .chain(self.agents.handles().map(|(entity, id)| (AGENT, id.to_bits(), entity)))
            .chain(self.squads.handles().map(|(entity, id)| (GROUP, id.to_bits(), entity)));
        let entities = all.map(|(kind, handle, entity)| [kind, handle, entity.to_bits().get()]).collect();
        SavedNavigation { snapshot: self.crowd.snapshot(), entities }
    }

    /// Goes back to a save. `world` must hold the same level, which is baked first if it has to be.
    ///
    /// `find` is given each entity of the save, and returns the one that it is now. In the same world, that is `Some`.
    /// Agents and groups get their components back, on new entities if theirs are gone; those are returned, each after the
    /// saved one. Surfaces, links and obstacles go on following theirs. Agents that the save does not know join anew.
    ///
    /// # Errors
    /// As [`Crowd::restore`](crate::Crowd::restore), or if the entities are damaged.
    pub fn restore(
        &mut self,
        world: &mut World,
        saved: &SavedNavigation,
        mut find: impl FnMut(Entity) -> Option<Entity>,
    ) -> Result<Vec<(Entity, Entity)>, CrowdError> {
        let read = |&[kind, handle, bits]: &[u64; 3]| {
            Some((kind, handle, Entity::from_bits(bits).filter(|_| kind <= GROUP)?))
        };
        let entries: Option<Vec<_>> = saved.entities.iter().map(read).collect();
        let mut entries = entries.ok_or(CrowdError::WrongState("the saved entities are damaged"))?;
        entries.sort_by_key(|entry| entry.0);
        let Self { crowd, surfaces, props, agents, squads, followers, problems, .. } = self;
        surfaces.follow(world, crowd.nav_mesh_mut(), problems);
        surfaces.finish_baking(crowd.nav_mesh_mut(), problems);
        crowd.restore(&saved.snapshot)?;
        (*props, *agents, *squads, *followers) = Default::default();

        let mut spawned = Vec::new();
        for (kind, handle, old) in entries {
            let found = find(old).filter(|&entity| world.contains(entity));
            let mut found_or_new = || {
                found.unwrap_or_else(|| {
                    spawned.push((old, world.spawn(())));
                    spawned[spawned.len() - 1].1
                })
            };
            match kind {
                SURFACE => {
                    found.into_iter().for_each(|entity| surfaces.adopt(entity, SurfaceId::from_bits(handle)))
                }
                LINK => {
                    let id = LinkId::from_bits(handle);
                    if !found.is_some_and(|entity| props.adopt_link(world, entity, id)) {
                        crowd.nav_mesh_mut().remove_link(id).ok();
                    }
                }
                CARVER | OBSTACLE => {
                    let (carver, obstacle) = (CarverId::from_bits(handle), ObstacleId::from_bits(handle));
                    let placed =
                        if kind == CARVER { Placed::Carved(carver) } else { Placed::Avoided(obstacle) };
                    if !found.is_some_and(|entity| props.adopt_obstacle(world, entity, placed)) {
                        placed.remove(crowd);
                    }
                }
                // The game may have removed either from the crowd itself.
                AGENT => {
                    let Ok(agent) = crowd.agent(AgentId::from_bits(handle)) else { continue };
                    let entity = found_or_new();
                    world.remove_one::<GroupMember>(entity).ok();
                    agents.adopt(world, entity, agent);
                }
                _ => {
                    let Ok(group) = crowd.group(GroupId::from_bits(handle)) else { continue };
                    let entity = found_or_new();
                    squads.adopt(world, agents, entity, group);
                }
            }
        }
        agents.handles().for_each(|(entity, id)| followers.adopt(world, agents, crowd, entity, id));
        agents.write_back(world, crowd);
        Ok(spawned)
    }
}
