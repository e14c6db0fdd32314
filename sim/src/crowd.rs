//! The owner of everything: agents come and go here.

use std::sync::Arc;

use glam::Vec3;
use throng_avoidance::{AvoidanceError, Simd};
use throng_nav::{NavMesh, PolygonId};

use crate::error::{check_range, check_vector};
use crate::state::{
    Deference, Footing, Ground, Heading, NewRow, Order, Request, State, Traits, Walker, Wish,
};
use crate::tick::Scratch;
use crate::{
    AgentId, AgentSettings, CrowdError, Event, Movement, NavMeshAgent, NavMeshAgentMut, Stats, Timings,
    profiler,
};

const MOST_THREADS: usize = 1024;

/// How a crowd does its work.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CrowdSettings {
    /// `None` shares the current rayon pool, 1 stays on the calling thread, and more starts a pool of its own.
    /// It never changes a result.
    pub threads: Option<usize>,
    /// `None` takes the widest that the CPU has. It never changes a result.
    pub simd: Option<Simd>,
    /// The most search work in one step, in node expansions. With `None` it grows with the queue, so that
    /// any number of orders is routed in about thirty steps.
    pub search_budget: Option<u32>,
}

impl CrowdSettings {
    /// Sets [`threads`](Self::threads).
    #[must_use]
    pub fn with_threads(mut self, threads: usize) -> Self {
        self.threads = Some(threads);
        self
    }

    /// Sets [`simd`](Self::simd).
    #[must_use]
    pub fn with_simd(mut self, simd: Simd) -> Self {
        self.simd = Some(simd);
        self
    }

    /// Sets [`search_budget`](Self::search_budget).
    #[must_use]
    pub fn with_search_budget(mut self, search_budget: u32) -> Self {
        self.search_budget = Some(search_budget);
        self
    }
}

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

    /// Changes how it does its work, from the next step on.
    pub fn configure(&mut self, settings: &CrowdSettings) -> Result<(), CrowdError> {
        if let Some(simd) = settings.simd.filter(|simd| !simd.is_supported()) {
            return Err(AvoidanceError::UnsupportedSimd(simd).into());
        }
        check_range("threads", settings.threads.unwrap_or(1) as f32, 1.0, MOST_THREADS as f32)?;
        check_range("search_budget", settings.search_budget.unwrap_or(1) as f32, 1.0, u32::MAX as f32)?;
        if settings.threads != self.settings.threads {
            let start = |threads| {
                rayon::ThreadPoolBuilder::new()
                    .num_threads(threads)
                    .thread_name(|index| format!("throng-{index}"))
                    .build()
            };
            let pool = settings.threads.filter(|&threads| threads > 1).map(start).transpose();
            self.pool = pool.map_err(|error| CrowdError::Threads(error.to_string()))?.map(Arc::new);
        }
        self.settings = settings.clone();
        Ok(())
    }

    /// How it does its work.
    pub fn settings(&self) -> &CrowdSettings {
        &self.settings
    }

    /// The instruction set in use.
    pub fn simd(&self) -> Simd {
        self.settings.simd.unwrap_or_else(Simd::best)
    }

    /// The threads that a step can use. Small crowds use one.
    pub fn threads(&self) -> usize {
        self.settings.threads.unwrap_or_else(rayon::current_num_threads)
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
                    .or_else(|_| self.nav.locate(foot, &settings.filter))?,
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

    /// How long each phase of the last step took.
    pub fn timings(&self) -> Timings {
        self.timings
    }

    /// Counts of work and memory. It looks at every agent.
    pub fn stats(&self) -> Stats {
        let State { agents, rest } = &self.state;
        Stats {
            infeasible_agents: self.scratch.avoiders.infeasible_count(),
            memory_bytes: agents.memory_bytes()
                + rest.slots.memory_bytes()
                + rest.profiles.memory_bytes()
                + rest.searches.memory_bytes()
                + self.scratch.memory_bytes()
                + self.events.capacity() * size_of::<Event>(),
            ..rest.searches.stats(rest.outbox.searches.len())
        }
    }

    /// A hash of every agent's handle, position, velocity, heading, status and remaining distance.
    /// Two runs that agree on it after each step have not diverged.
    pub fn state_hash(&self) -> u64 {
        let mut hash = 0xcbf2_9ce4_8422_2325_u64;
        let mut mix = |word: u64| hash = (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        for agent in self.state.rest.slots.rows().map(|row| NavMeshAgent::new(self, row)) {
            mix(agent.id().to_bits());
            mix(agent.status() as u64);
            let scalars = [agent.heading(), agent.remaining_distance().unwrap_or(-1.0)];
            for value in
                agent.position().to_array().into_iter().chain(agent.velocity().to_array()).chain(scalars)
            {
                mix(value.to_bits().into());
            }
        }
        hash ^ hash >> 32
    }
}
