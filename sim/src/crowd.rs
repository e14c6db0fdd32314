//! The owner of everything: agents come and go here.

use std::sync::Arc;

use glam::Vec3;
use throng_nav::{NavMesh, PolygonId};

use crate::error::check_vector;
use crate::state::{
    Deference, Footing, Ground, Heading, NewRow, Order, Request, State, Traits, Walker, Wish,
};
use crate::tick::Scratch;
use crate::{
    AgentId, AgentSettings, CrowdError, CrowdSettings, Event, Movement, NavMeshAgent, NavMeshAgentMut,
    Timings, profiler,
};

/// Agents, their mesh and their obstacles, stepped together.
pub struct Crowd {
    pub(crate) state: State,
    pub(crate) nav: NavMesh,
    pub(crate) settings: CrowdSettings,
    pub(crate) pool: Option<Arc<rayon::ThreadPool>>,
    pub(crate) scratch: Scratch,
    pub(crate) events: Vec<Event>,
    pub(crate) timings: Timings,
    /// Tells this crowd's own snapshots from those of others.
    pub(crate) mark: Arc<()>,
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
        let mut state = State::default();
        state.rest.has_mesh = true;
        (state.rest.mesh_revision, state.rest.mesh_identity) = (nav_mesh.revision(), nav_mesh.identity());
        Self {
            state,
            nav: nav_mesh,
            settings: CrowdSettings::default(),
            pool: None,
            scratch: Scratch::default(),
            events: Vec::new(),
            timings: Timings::default(),
            mark: Arc::new(()),
        }
    }

    /// An empty crowd on an endless plane.
    pub fn without_mesh() -> Self {
        let mut crowd = Self::new(NavMesh::new());
        crowd.state.rest.has_mesh = false;
        crowd
    }

    /// The mesh, for queries.
    pub fn nav_mesh(&self) -> &NavMesh {
        &self.nav
    }

    /// The mesh, for changes. The agents notice them in the next step.
    pub fn nav_mesh_mut(&mut self) -> &mut NavMesh {
        &mut self.nav
    }

    /// Adds an agent at rest. A walker is put on the mesh, and refused if that is not near.
    pub fn spawn(
        &mut self,
        position: impl Into<Vec3>,
        settings: &AgentSettings,
    ) -> Result<AgentId, CrowdError> {
        let position = check_vector("position", position)?;
        settings.validate()?;
        let State { agents, rest } = &mut self.state;
        let uses_mesh = rest.has_mesh && settings.movement == Movement::Walk;
        let foot = position - Vec3::Y * settings.base_offset;
        let located = if uses_mesh {
            // A point at the body's height and a point on the ground are both natural to give.
            Some(
                self.nav
                    .locate(position, &settings.filter)
                    .or_else(|_| self.nav.locate(foot, &settings.filter))
                    .map_err(|error| self.nav.explain(error, &settings.filter))?,
            )
        } else {
            None
        };
        let mut traits = Traits::empty();
        traits.set(Traits::USES_MESH, uses_mesh);
        traits.set(Traits::FLIES, settings.movement == Movement::Fly);
        let (id, profile) = (AgentId(rest.slots.insert(agents.len())), rest.profiles.acquire(settings));
        agents.push(NewRow {
            id,
            position,
            velocity: Vec3::ZERO,
            footing: Footing {
                foot,
                radius: 0.0,
                polygon: PolygonId::NONE,
                speed: 0.0,
                profile,
                up: Vec3::Y,
                traits,
                signs: 0,
            },
            walker: Walker::IDLE,
            wish: Wish::default(),
            heading: Heading { yaw: 0.0, turn_rate: 0.0 },
            calm: 0,
            route: Vec::new(),
            deference: Deference::NONE,
            request: Request::Nothing,
            order: Order::NONE,
        });
        let mut row = agents.row(agents.len() - 1);
        row.take_on(settings);
        if let Some(location) = located {
            row.place(Ground { nav: &self.nav, profile: rest.profiles.get(profile) }, location);
        }
        row.take_post();
        Ok(id)
    }

    /// Takes an agent out for good.
    pub fn remove(&mut self, agent: AgentId) -> Result<(), CrowdError> {
        let row = self.state.row_of(agent)?;
        let State { agents, rest } = &mut self.state;
        self.scratch.avoiders.swap_remove(row, agents.len());
        rest.profiles.release(agents.footings[row].profile);
        if agents.footings[row].is(Traits::ON_LINK) {
            rest.crossings.retain(|crossing| crossing.agent != agent);
        }
        if let Ok(index) = rest.watches.binary_search_by_key(&agent, |watch| watch.agent) {
            rest.watches.remove(index);
        }
        rest.slots.remove(agent.0);
        agents.swap_remove(row);
        if let Some(moved) = agents.ids.get(row) {
            rest.slots.set_row(moved.0, row);
            agents.calms[row] = 0;
        }
        Ok(())
    }

    /// One agent, to read.
    #[inline]
    pub fn agent(&self, agent: AgentId) -> Result<NavMeshAgent<'_>, CrowdError> {
        Ok(NavMeshAgent::new(self, self.state.row_of(agent)?))
    }

    /// One agent, to give orders to.
    #[inline]
    pub fn agent_mut(&mut self, agent: AgentId) -> Result<NavMeshAgentMut<'_>, CrowdError> {
        let row = self.state.row_of(agent)?;
        Ok(NavMeshAgentMut::new(self, row))
    }

    /// Whether the handle names an agent of this crowd.
    pub fn contains(&self, agent: AgentId) -> bool {
        self.state.row_of(agent).is_ok()
    }

    /// Every agent, in the order of [`ids`](Self::ids).
    pub fn agents(&self) -> impl ExactSizeIterator<Item = NavMeshAgent<'_>> {
        (0..self.len()).map(|row| NavMeshAgent::new(self, row))
    }

    /// The number of agents.
    pub fn len(&self) -> usize {
        self.state.agents.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whose each entry of [`positions`](Self::positions) and [`velocities`](Self::velocities) is.
    /// Steps and removals change the order, in the same way on every run.
    pub fn ids(&self) -> &[AgentId] {
        &self.state.agents.ids
    }

    /// Every position, in metres.
    pub fn positions(&self) -> &[Vec3] {
        &self.state.agents.positions
    }

    /// Every velocity that the next step applies, in metres per second.
    pub fn velocities(&self) -> &[Vec3] {
        &self.state.agents.velocities
    }

    /// What happened in the last step and in the calls before it, sorted by agent and then by time.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The number of steps taken.
    pub fn tick(&self) -> u64 {
        self.state.rest.tick
    }
}
