//! The `neighbours` and `avoid` phases: the columns go to the solvers, and safe velocities come back.

use glam::Vec3;
use rayon::prelude::*;
use throng_avoidance::{Agent, AgentSource, Model, Solver, Space, Wall};

use super::chunks::Chunk;
use super::company::{Company, is_held_up};
use super::{Step, accelerate};
use crate::Crowd;
use crate::frame::{Frame, greater, limited};
use crate::profiler::zone;
use crate::state::{ASLEEP, CHUNK, Footing, Marks, Mode, Profile, State, Traits};

/// Obstacles' keys start here, above any agent's.
const OBSTACLE_KEYS: u32 = 1 << 30;

/// Agents see at least this many of their own radii far.
const SHORTEST_RANGE: f32 = 4.0;

/// The agents that see each other: flyers, or walkers with one up axis.
struct Avoider {
    space: Space,
    frame: Frame,
    solver: Solver,
    is_in_use: bool,
}

impl Avoider {
    #[inline(always)]
    fn holds(&self, footing: &Footing) -> bool {
        holds(self.space, self.frame.up, footing)
    }
}

#[inline(always)]
fn holds(space: Space, up: Vec3, footing: &Footing) -> bool {
    let kind = footing.traits & (Traits::FLIES | Traits::TILTED | Traits::DISABLED | Traits::IGNORES_OTHERS);
    match space {
        Space::Volume => kind == Traits::FLIES,
        _ if up == Vec3::Y => kind.is_empty(),
        _ => kind == Traits::TILTED && footing.up == up,
    }
}

/// In each solver, the obstacles come first and the rows after them.
#[derive(Default)]
pub(crate) struct Avoiders {
    all: Vec<Avoider>,
    first_row: usize,
    old_indices: Vec<u32>,
    /// The solvers' answers are about another state.
    is_outdated: bool,
}

impl Avoiders {
    pub fn swap_remove(&mut self, row: usize, rows: usize) {
        for avoider in &mut self.all {
            avoider.solver.swap_remove(self.first_row + row, self.first_row + rows);
        }
    }

    pub(super) fn renumber(&mut self, old_rows: &[u32]) {
        self.old_indices.clear();
        self.old_indices
            .extend((0..self.first_row as u32).chain(old_rows.iter().map(|row| row + self.first_row as u32)));
        for avoider in &mut self.all {
            avoider.solver.renumber(&self.old_indices);
        }
    }

    /// After a restore every agent is awake and is read again, so the solvers' order is still worth keeping.
    pub fn forget(&mut self) {
        self.is_outdated = true;
    }

    /// The rows of the agents that this one avoided.
    #[inline]
    pub fn neighbours(&self, footing: &Footing, row: usize) -> impl Iterator<Item = usize> + use<'_> {
        let first_row = self.first_row;
        let avoider = self.all.iter().find(|avoider| !self.is_outdated && avoider.holds(footing));
        let indices = avoider.into_iter().flat_map(move |avoider| avoider.solver.neighbours(first_row + row));
        indices.filter_map(move |index| index.checked_sub(first_row))
    }

    #[inline(always)]
    fn safe_velocity(&self, row: usize) -> Option<Vec3> {
        if let [only] = self.all.as_slice()
            && only.frame.up == Vec3::Y
        {
            return only.solver.safe_velocity(self.first_row + row);
        }
        self.safe_velocity_among_many(row)
    }

    #[inline(never)]
    fn safe_velocity_among_many(&self, row: usize) -> Option<Vec3> {
        self.all.iter().find_map(|avoider| {
            let local = avoider.solver.safe_velocity(self.first_row + row)?;
            Some(if avoider.frame.up == Vec3::Y { local } else { avoider.frame.to_world(local) })
        })
    }

    pub fn infeasible_count(&self) -> usize {
        self.all.iter().filter(|_| !self.is_outdated).map(|avoider| avoider.solver.infeasible_count()).sum()
    }

    pub fn memory_bytes(&self) -> usize {
        self.all.iter().map(|avoider| avoider.solver.memory_bytes()).sum::<usize>()
            + self.old_indices.capacity() * size_of::<u32>()
    }

    fn require(&mut self, space: Space, up: Vec3) {
        match self.all.iter_mut().find(|avoider| avoider.space == space && avoider.frame.up == up) {
            Some(avoider) => avoider.is_in_use = true,
            None => self.all.push(Avoider {
                space,
                frame: Frame::new(up),
                solver: Solver::new(space),
                is_in_use: true,
            }),
        }
    }

    fn prepare(&mut self, state: &State, chunks: &[Chunk]) {
        self.is_outdated = false;
        let footings = &state.agents.footings;
        let obstacles = state.rest.obstacles.all.len();
        if obstacles > self.first_row {
            self.first_row = obstacles.next_power_of_two();
            self.all.clear();
        }
        let traits = chunks.iter().fold(Traits::empty(), |all, chunk| all | chunk.traits);
        self.all.iter_mut().for_each(|avoider| avoider.is_in_use = false);
        if !traits.contains(Traits::FLIES) || footings.iter().any(|footing| !footing.is(Traits::FLIES)) {
            self.require(Space::Flat, Vec3::Y);
        }
        if traits.contains(Traits::FLIES) {
            self.require(Space::Volume, Vec3::Y);
        }
        if traits.contains(Traits::TILTED) {
            footings
                .iter()
                .filter(|footing| footing.is(Traits::TILTED))
                .for_each(|footing| self.require(Space::Flat, footing.up));
        }
        self.all.retain(|avoider| avoider.is_in_use);
    }
}

/// An agent as avoidance takes it, in world space.
#[inline(always)]
pub(super) fn describe(
    footing: &Footing,
    profile: &Profile,
    position: Vec3,
    velocity: Vec3,
    desired: Vec3,
) -> Agent {
    let mut agent = profile.template;
    (agent.position, agent.velocity, agent.desired_velocity) = (footing.foot, velocity, desired);
    (agent.radius, agent.max_speed) = (footing.radius, footing.speed);
    if agent.model != Model::Orca {
        agent.neighbour_range = greater(agent.neighbour_range, footing.radius * SHORTEST_RANGE);
    }
    if footing.is(Traits::ON_LINK | Traits::STRAYED | Traits::FLIES) {
        if footing.is(Traits::FLIES) {
            agent.position = position;
        } else if footing.is(Traits::ON_LINK) {
            (agent.immovable, agent.velocity) = (true, desired);
        } else {
            agent.position = position - footing.up * profile.settings.base_offset;
        }
    }
    agent
}

struct Source<'a> {
    state: &'a State,
    chunks: &'a [Chunk],
    first_row: usize,
    space: Space,
    frame: Frame,
}

impl AgentSource for Source<'_> {
    #[inline(always)]
    fn count(&self) -> usize {
        self.first_row + self.state.agents.len()
    }

    #[inline(always)]
    fn agent(&self, index: usize) -> Option<Agent> {
        let Some(row) = index.checked_sub(self.first_row) else {
            let (space, agent) = self.state.rest.obstacles.all.get(index)?.as_agent()?;
            return (space == self.space && self.frame.up == Vec3::Y).then_some(agent);
        };
        let agents = &self.state.agents;
        let footing = &agents.footings[row];
        if !holds(self.space, self.frame.up, footing) {
            return None;
        }
        let profile = self.state.rest.profiles.get(footing.profile);
        let mut agent = describe(
            footing,
            profile,
            agents.positions[row],
            agents.velocities[row],
            agents.wishes[row].velocity,
        );
        if footing.is(Traits::TILTED) {
            agent.position = self.frame.to_local(agent.position);
            agent.velocity = self.frame.to_local(agent.velocity);
            agent.desired_velocity = self.frame.to_local(agent.desired_velocity);
        }
        Some(agent)
    }

    #[inline(always)]
    fn key(&self, index: usize) -> u32 {
        match index.checked_sub(self.first_row) {
            Some(row) => self.state.agents.ids[row].0.slot,
            None => OBSTACLE_KEYS + self.state.rest.obstacles.ids[index].0.slot,
        }
    }

    #[inline(always)]
    fn walls(&self, index: usize) -> &[Wall] {
        let Some(row) = index.checked_sub(self.first_row) else { return &[] };
        let wish = &self.state.agents.wishes[row];
        if wish.wall_count == 0 {
            return &[];
        }
        &self.chunks[row / CHUNK].walls[wish.first_wall as usize..][..wish.wall_count as usize]
    }

    #[inline(always)]
    fn is_unchanged(&self, index: usize) -> bool {
        index.checked_sub(self.first_row).is_some_and(|row| self.state.agents.calms[row] >= ASLEEP)
    }
}

pub(super) fn find_neighbours(crowd: &mut Crowd, step: Step) {
    let simd = crowd.simd();
    let (state, chunks, avoiders) = (&crowd.state, &crowd.scratch.chunks, &mut crowd.scratch.avoiders);
    avoiders.prepare(state, chunks);
    for Avoider { space, frame, solver, .. } in &mut avoiders.all {
        solver.set_parallel(step.parallel);
        let source = Source { state, chunks, first_row: avoiders.first_row, space: *space, frame: *frame };
        let outcome = solver.set_simd(simd).and_then(|()| solver.find_neighbours(&source, step.dt));
        debug_assert!(outcome.is_ok(), "the level and the time step were checked on the way in");
    }
}

pub(super) fn run(crowd: &mut Crowd, step: Step) {
    let (state, chunks, avoiders) =
        (&mut crowd.state, &mut crowd.scratch.chunks, &mut crowd.scratch.avoiders);
    for Avoider { space, frame, solver, .. } in &mut avoiders.all {
        solver.avoid(&Source { state, chunks, first_row: avoiders.first_row, space: *space, frame: *frame });
    }

    let (agents, rest, avoiders) = (&mut state.agents, &state.rest, &*avoiders);
    let company = Company {
        nav: &crowd.nav,
        rest,
        avoiders,
        ids: &agents.ids,
        footings: &agents.footings,
        walkers: &agents.walkers,
        wishes: &agents.wishes,
        routes: &agents.routes,
        orders: &agents.orders,
    };
    let period = step.turn_period();
    let tasks =
        (agents.velocities.par_chunks_mut(CHUNK), agents.calms.par_chunks_mut(CHUNK), chunks.par_iter_mut())
            .into_par_iter();
    tasks.enumerate().with_min_len(if step.parallel { 1 } else { usize::MAX }).for_each(
        |(number, (velocities, calms, chunk))| {
            zone!("hand-off task");
            for ((velocity, calm), row) in velocities.iter_mut().zip(calms).zip(number * CHUNK..) {
                let safe = avoiders.safe_velocity(row);
                if let Some(safe) = safe.filter(|_| *calm == 0 && chunk.is_plain[row % CHUNK]) {
                    *velocity = safe + Vec3::ZERO;
                    if step.is_turn_of(company.ids[row].index(), period)
                        & is_held_up(safe, company.wishes[row].velocity)
                    {
                        company.respond(row, safe, &mut chunk.responses);
                    }
                    continue;
                }
                if *calm >= ASLEEP && safe.is_none_or(|safe| safe == Vec3::ZERO) {
                    continue;
                }
                // Adding zero turns -0 into 0, which a sleeper would keep and a waker might not.
                *velocity = final_velocity(&company, row, *velocity, safe, step.dt) + Vec3::ZERO;
                if *velocity != Vec3::ZERO {
                    *calm = 0;
                }
                if step.is_turn_of(company.ids[row].index(), period) {
                    company.respond(row, *velocity, &mut chunk.responses);
                }
            }
        },
    );
}

#[inline(always)]
fn final_velocity(company: &Company<'_>, row: usize, current: Vec3, safe: Option<Vec3>, dt: f32) -> Vec3 {
    let (footing, walker) = (&company.footings[row], &company.walkers[row]);
    if footing.is(Traits::ON_LINK) {
        return current;
    }
    if footing.is(Traits::USES_MESH) && footing.polygon == throng_nav::PolygonId::NONE {
        return Vec3::ZERO;
    }
    let template = &company.rest.profiles.get(footing.profile).template;
    let velocity = match safe {
        Some(safe) if !template.immovable => safe,
        _ => accelerate(current, company.wishes[row].velocity, template.acceleration * dt),
    };
    // No step carries past the route's end.
    if walker.mode == Mode::Walking
        && walker.beyond < footing.speed * dt
        && !walker.is(Marks::DRIVEN | Marks::YIELDS)
    {
        let to_corner = footing.flatten(walker.corner - footing.foot);
        if velocity.length_squared() * dt * dt > to_corner.length_squared() {
            return limited(velocity, (to_corner.length() + walker.beyond) / dt);
        }
    }
    velocity
}
