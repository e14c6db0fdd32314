//! The owner of everything: agents come and go here.

use std::sync::Arc;

use glam::Vec3;
use throng_nav::NavMesh;

use super::trail::Trail;
use crate::base::profiler;
use crate::model::{AgentId, CrowdError, CrowdSettings, Event, Timings};
use crate::step::Scratch;
use crate::world::World;

/// Agents, their mesh and their obstacles, stepped together.
pub struct Crowd {
    pub(super) world: World,
    pub(super) nav: NavMesh,
    pub(super) settings: CrowdSettings,
    pub(super) pool: Option<Arc<rayon::ThreadPool>>,
    pub(super) scratch: Scratch,
    pub(super) events: Vec<Event>,
    pub(super) timings: Timings,
    pub(super) trail: Trail,
    /// Tells this crowd's own snapshots from those of others.
    pub(super) token: Arc<()>,
}

impl std::fmt::Debug for Crowd {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Crowd")
            .field("agents", &self.len())
            .field("tick", &self.tick())
            .finish_non_exhaustive()
    }
}

impl Crowd {
    /// An empty crowd whose walkers stay on `nav_mesh`.
    pub fn new(nav_mesh: NavMesh) -> Self {
        profiler::start();
        let mut world = World { has_mesh: true, ..World::default() };
        world.note_mesh(&nav_mesh);
        Self {
            world,
            nav: nav_mesh,
            settings: CrowdSettings::default(),
            pool: None,
            scratch: Scratch::default(),
            events: Vec::new(),
            timings: Timings::default(),
            trail: Trail::default(),
            token: Arc::new(()),
        }
    }

    /// An empty crowd on an endless plane.
    pub fn without_mesh() -> Self {
        let mut crowd = Self::new(NavMesh::new());
        crowd.world.has_mesh = false;
        crowd
    }

    /// The mesh, for queries.
    pub fn nav_mesh(&self) -> &NavMesh {
        &self.nav
    }

    /// The mesh, for changes. The agents notice them in the next step.
    ///
    /// ```
    /// # use throng::{Crowd, Level, NavMesh, Volume};
    /// # let mut level = Level::new();
    /// # level.add_box([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]);
    /// # let mut crowd = Crowd::new(NavMesh::bake(&level, &Default::default())?);
    /// crowd.nav_mesh_mut().add_carver(Volume::cuboid([0.0, 1.0, 0.0], [4.0, 2.0, 4.0]))?;
    /// crowd.step(1.0 / 30.0)?;
    /// assert!(crowd.nav_mesh().locate([0.0, 0.0, 0.0], &Default::default()).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn nav_mesh_mut(&mut self) -> &mut NavMesh {
        &mut self.nav
    }

    /// Takes an agent out for good.
    pub fn remove(&mut self, agent: AgentId) -> Result<(), CrowdError> {
        let row = self.world.agents.row_of(agent)?;
        self.scratch.solvers.swap_remove(row, self.len());
        self.world.remove(row);
        Ok(())
    }

    /// [`remove`](Self::remove) for each of `agents`, who may repeat. If one is not in the crowd, none is removed.
    pub fn remove_many(&mut self, agents: impl IntoIterator<Item = AgentId>) -> Result<(), CrowdError> {
        let agents: Vec<_> = agents.into_iter().collect();
        agents.iter().try_for_each(|&agent| self.world.agents.row_of(agent).map(drop))?;
        agents
            .into_iter()
            .try_for_each(|agent| if self.contains(agent) { self.remove(agent) } else { Ok(()) })
    }

    /// Whether the handle names an agent of this crowd.
    pub fn contains(&self, agent: AgentId) -> bool {
        self.world.agents.find(agent).is_some()
    }

    /// The number of agents.
    pub fn len(&self) -> usize {
        self.world.agents.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whose each entry of [`positions`](Self::positions) and [`velocities`](Self::velocities) is.
    /// Steps and removals change the order, in the same way on every run.
    pub fn ids(&self) -> &[AgentId] {
        &self.world.agents.ids
    }

    /// Every position, in metres.
    pub fn positions(&self) -> &[Vec3] {
        &self.world.agents.positions
    }

    /// Every velocity that the next step applies, in metres per second.
    pub fn velocities(&self) -> &[Vec3] {
        &self.world.agents.velocities
    }

    /// What happened in the last step and in the calls before it, sorted by agent and then by time.
    ///
    /// ```
    /// # use throng::{Crowd, EventKind};
    /// # let mut crowd = Crowd::without_mesh();
    /// # let agent = crowd.spawn([0.0, 0.0, 0.0], &Default::default())?;
    /// crowd.agent_mut(agent)?.set_destination([3.0, 0.0, 0.0])?;
    /// let mut arrived = Vec::new();
    /// for _ in 0..90 {
    ///     crowd.step(1.0 / 30.0)?;
    ///     let arrivals = crowd.events().iter().filter(|event| event.kind == EventKind::Arrived);
    ///     arrived.extend(arrivals.map(|event| event.agent));
    /// }
    /// assert_eq!(arrived, [agent]);
    /// # Ok::<(), throng::CrowdError>(())
    /// ```
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The number of steps taken.
    pub fn tick(&self) -> u64 {
        self.world.tick
    }
}
