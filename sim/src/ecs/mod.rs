//! Components for a [`hecs`] world, and the one call that keeps a crowd in step with them.
//!
//! An entity's place is its [`Pose`]. Shapes and link ends in the other components are relative to that,
//! or to the world if it has none.
//!
//! ```
//! use throng::ecs::{Geometry, NavMeshAgent, NavMeshSurface, Navigation, Pose, hecs};
//!
//! let mut world = hecs::World::new();
//! world.spawn((NavMeshSurface::default(), Geometry::cuboid([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0])));
//! let walker = world.spawn((Pose::IDENTITY, NavMeshAgent::default().with_destination([5.0, 0.0, 0.0])));
//!
//! let mut navigation = Navigation::new();
//! while !world.get::<&NavMeshAgent>(walker)?.has_arrived() {
//!     navigation.update(&mut world, 1.0 / 30.0)?;
//! }
//! assert!(world.get::<&Pose>(walker)?.position.x > 4.9);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod agents;
mod components;
mod mirror;
mod props;
mod space;
mod surfaces;

pub use hecs;
use hecs::{Entity, World};
use throng_avoidance::Solver;
use throng_nav::{BakeError, EditError, NavMesh};
pub use throng_nav::{NavMeshLink, Pose};

use crate::{AgentId, Crowd, CrowdError, EventKind, LinkId, NavMeshAgentMut, SurfaceId};
pub use components::{
    Geometry, NavMeshAgent, NavMeshModifier, NavMeshModifierVolume, NavMeshObstacle, NavMeshSurface,
};

/// Why a component, or a change to one, was not taken over.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ComponentError {
    /// An agent or an obstacle was refused.
    #[error(transparent)]
    Crowd(#[from] CrowdError),
    /// A surface could not be baked. It keeps the mesh that it had.
    #[error(transparent)]
    Bake(#[from] BakeError),
    /// A surface, link or carver was refused.
    #[error(transparent)]
    Edit(#[from] EditError),
    /// An agent has no [`Pose`].
    #[error("an agent's entity needs a `Pose`")]
    MissingPose,
    /// The entity has no agent that an update has taken over.
    #[error("{0:?} is not an agent of this crowd")]
    NotAnAgent(Entity),
}

#[derive(Default)]
struct Problems(Vec<(Entity, ComponentError)>);

impl Problems {
    fn note<T>(&mut self, entity: Entity, result: Result<T, impl Into<ComponentError>>) -> Option<T> {
        result.map_err(|error| self.0.push((entity, error.into()))).ok()
    }
}

/// A crowd that follows the components of one world.
pub struct Navigation {
    crowd: Crowd,
    surfaces: surfaces::Surfaces,
    props: props::Props,
    agents: agents::Agents,
    problems: Problems,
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
            problems: Problems::default(),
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
        let Self { crowd, surfaces, props, agents, problems } = self;
        problems.0.clear();
        surfaces.follow(world, crowd.nav_mesh_mut(), problems);
        props.follow(world, crowd, dt, problems);
        agents.follow(world, crowd, problems);
        crowd.step(dt)?;
        agents.write_back(world, crowd);
        Ok(())
    }

    /// What the last update refused. An agent that cannot be spawned is tried again on every update;
    /// anything else when it next changes.
    pub fn problems(&self) -> &[(Entity, ComponentError)] {
        &self.problems.0
    }

    /// What happened to the agents in the last update.
    pub fn events(&self) -> impl Iterator<Item = (Entity, EventKind)> {
        self.crowd.events().iter().filter_map(|event| Some((self.entity_of(event.agent)?, event.kind)))
    }

    /// An entity's agent as of the last update, with all that can be read about it.
    pub fn agent(&self, entity: Entity) -> Result<crate::NavMeshAgent<'_>, ComponentError> {
        Ok(self.crowd.agent(self.agents.id_of(entity).ok_or(ComponentError::NotAnAgent(entity))?)?)
    }

    /// An entity's agent, for the orders that its component has no field for.
    pub fn agent_mut(&mut self, entity: Entity) -> Result<NavMeshAgentMut<'_>, ComponentError> {
        Ok(self.crowd.agent_mut(self.agents.id_of(entity).ok_or(ComponentError::NotAnAgent(entity))?)?)
    }

    /// The entity that an agent belongs to.
    pub fn entity_of(&self, agent: AgentId) -> Option<Entity> {
        self.agents.entity_of(agent)
    }

    /// The surface that an entity's [`NavMeshSurface`] was baked into.
    pub fn surface_of(&self, entity: Entity) -> Option<SurfaceId> {
        self.surfaces.id_of(entity)
    }

    /// The link that an entity's [`NavMeshLink`] became.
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
