//! The one call that keeps a crowd in step with a world.

use glam::Vec3;
use hecs::{Entity, World};
use throng_avoidance::Solver;
use throng_nav::{LinkId, NavMesh, Pose, SurfaceId};

use super::problems::{ComponentError, Problems};
use super::{agents, following, props, space, squads, surfaces};
use crate::api::{Crowd, Group, GroupMut, NavMeshAgent, NavMeshAgentMut, RenderFrame};
use crate::model::{AgentId, CrowdError, EventKind, GroupEventKind};

/// A crowd that follows the components of one world.
pub struct Navigation {
    pub(super) crowd: Crowd,
    pub(super) surfaces: surfaces::Surfaces,
    pub(super) props: props::Props,
    pub(super) agents: agents::Agents,
    pub(super) squads: squads::Squads,
    pub(super) followers: following::Followers,
    pub(super) problems: Problems,
    frame: RenderFrame,
}

impl std::fmt::Debug for Navigation {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Navigation").field("crowd", &self.crowd).finish_non_exhaustive()
    }
}

impl Default for Navigation {
    fn default() -> Self {
        Self::new()
    }
}

/// Starts from a crowd that has a baked mesh already, or [none](Crowd::without_mesh).
impl From<Crowd> for Navigation {
    fn from(crowd: Crowd) -> Self {
        Self {
            crowd,
            surfaces: Default::default(),
            props: Default::default(),
            agents: Default::default(),
            squads: Default::default(),
            followers: Default::default(),
            problems: Problems::default(),
            frame: RenderFrame::with_transforms(),
        }
    }
}

impl Navigation {
    /// With an empty mesh, which the world's surfaces fill.
    pub fn new() -> Self {
        Crowd::new(NavMesh::new()).into()
    }

    /// Follows spawns, changes and despawns, bakes what needs it, steps by `dt` seconds and writes the
    /// agents' poses back. Call it between the game's own update and its late update.
    ///
    /// Only a bad `dt` is an error. A bad component holds up no other: see [`problems`](Self::problems).
    pub fn update(&mut self, world: &mut World, dt: f32) -> Result<(), CrowdError> {
        Solver::check_time_step(dt)?;
        let Self { crowd, surfaces, props, agents, squads, followers, problems, .. } = self;
        problems.0.clear();
        surfaces.follow(world, crowd.nav_mesh_mut(), problems);
        props.follow(world, crowd, surfaces, dt, problems);
        agents.follow(world, crowd, problems);
        followers.follow(world, agents, crowd, problems);
        squads.follow(world, agents, crowd, problems);
        crowd.step(dt)?;
        agents.write_back(world, crowd);
        Ok(())
    }

    /// Where to draw each agent: its pose `blend` of the way from the update before the last, at 0, to the last, at 1. The
    /// `Pose` components stay those of the last.
    pub fn interpolated_poses(
        &mut self,
        blend: f32,
    ) -> Result<impl Iterator<Item = (Entity, Pose)>, CrowdError> {
        self.crowd.read_frame(blend, &mut self.frame)?;
        Ok(self.agents.handles().filter_map(|(entity, id)| {
            let rows =
                self.frame.transforms.get(id.index()).filter(|_| self.frame.ids[id.index()] == Some(id))?;
            let [up, forward, position] =
                [1, 2, 3].map(|column| Vec3::new(rows[column], rows[column + 4], rows[column + 8]));
            Some((entity, Pose::at(position).with_rotation(space::facing(forward, up))))
        }))
    }

    /// Whether a surface is being baked [in the background](super::NavMeshSurface::bakes_in_background).
    pub fn is_baking(&self) -> bool {
        self.surfaces.is_baking()
    }

    /// What the last update refused. An agent that cannot be spawned or put in its group is tried again on every update;
    /// anything else when it next changes.
    pub fn problems(&self) -> &[(Entity, ComponentError)] {
        &self.problems.0
    }

    /// What happened to the agents in the last update.
    pub fn events(&self) -> impl Iterator<Item = (Entity, EventKind)> {
        self.crowd.events().iter().filter_map(|event| Some((self.entity_of(event.agent)?, event.kind)))
    }

    /// An entity's agent as of the last update, with all that can be read about it.
    pub fn agent(&self, entity: Entity) -> Result<NavMeshAgent<'_>, ComponentError> {
        Ok(self.crowd.agent(self.agents.id_of(entity).ok_or(ComponentError::NotAnAgent(entity))?)?)
    }

    /// An entity's agent, for the orders that its component has no field for.
    pub fn agent_mut(&mut self, entity: Entity) -> Result<NavMeshAgentMut<'_>, ComponentError> {
        Ok(self.crowd.agent_mut(self.agents.id_of(entity).ok_or(ComponentError::NotAnAgent(entity))?)?)
    }

    /// An entity's group as of the last update.
    pub fn group(&self, entity: Entity) -> Result<Group<'_>, ComponentError> {
        Ok(self.crowd.group(self.squads.id_of(entity).ok_or(ComponentError::NotAGroup(entity))?)?)
    }

    /// An entity's group, to give orders to at once.
    pub fn group_mut(&mut self, entity: Entity) -> Result<GroupMut<'_>, ComponentError> {
        Ok(self.crowd.group_mut(self.squads.id_of(entity).ok_or(ComponentError::NotAGroup(entity))?)?)
    }

    /// What happened to the groups in the last update.
    pub fn group_events(&self) -> impl Iterator<Item = (Entity, GroupEventKind)> {
        self.crowd
            .group_events()
            .iter()
            .filter_map(|event| Some((self.squads.entity_of(event.group)?, event.kind)))
    }

    /// The entity that an agent belongs to.
    pub fn entity_of(&self, agent: AgentId) -> Option<Entity> {
        self.agents.entity_of(agent)
    }

    /// The surface that an entity's [`NavMeshSurface`](super::NavMeshSurface) was baked into.
    pub fn surface_of(&self, entity: Entity) -> Option<SurfaceId> {
        self.surfaces.id_of(entity)
    }

    /// The link that an entity's [`NavMeshLink`](super::NavMeshLink) became.
    pub fn link_of(&self, entity: Entity) -> Option<LinkId> {
        self.props.link_of(entity)
    }

    /// The crowd, for queries and statistics.
    pub fn crowd(&self) -> &Crowd {
        &self.crowd
    }

    /// The crowd, for its settings and for whatever has no entity.
    pub fn crowd_mut(&mut self) -> &mut Crowd {
        &mut self.crowd
    }
}
