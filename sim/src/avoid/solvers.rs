//! A solver for each kind of space that has agents in it.

use glam::Vec3;
use throng_avoidance::{Solver, Space};
use throng_nav::NavMesh;

use super::source::{Scene, Source, holds};
use super::wall_cache::WallCache;
use crate::agents::{AgentBody, Traits};
use crate::base::clock::Step;
use crate::base::frame::Frame;
use crate::base::math::{max, min};

/// Metres from every wall, beyond which an agent does not look for any that hide its neighbours.
const FAR_FROM_WALLS: f32 = 5.0;

/// The agents that see each other: flyers, or walkers with one up axis.
struct SpaceSolver {
    space: Space,
    frame: Frame,
    solver: Solver,
    is_in_use: bool,
}

impl SpaceSolver {
    #[inline(always)]
    fn holds(&self, body: &AgentBody) -> bool {
        holds(self.space, self.frame.up, body)
    }
}

/// In each solver, the obstacles come first and the rows after them.
#[derive(Default)]
pub(crate) struct Solvers {
    all: Vec<SpaceSolver>,
    first_row: usize,
    /// The solvers' answers are about another state.
    is_outdated: bool,
}

impl Solvers {
    pub fn swap_remove(&mut self, row: usize, rows: usize) {
        for entry in &mut self.all {
            entry.solver.swap_remove(self.first_row + row, self.first_row + rows);
        }
    }

    /// The agent of `old_rows[i]` is now in row `i`. The list is left as it was.
    pub fn renumber(&mut self, old_rows: &mut Vec<u32>) {
        let first_row = self.first_row as u32;
        old_rows.iter_mut().for_each(|row| *row += first_row);
        old_rows.splice(..0, 0..first_row);
        self.all.iter_mut().for_each(|entry| entry.solver.renumber(old_rows));
        old_rows.drain(..self.first_row);
        old_rows.iter_mut().for_each(|row| *row -= first_row);
    }

    pub fn drop_sort(&mut self) {
        self.all.iter_mut().for_each(|entry| entry.solver.drop_sort());
    }

    /// After a restore every agent is awake and is read again, so the solvers' order is still worth keeping.
    pub fn forget(&mut self) {
        self.is_outdated = true;
    }

    /// The rows of the agents that this one avoided.
    #[inline]
    pub fn neighbours(&self, body: &AgentBody, row: usize) -> impl Iterator<Item = usize> + use<'_> {
        let first_row = self.first_row;
        let entry = self.all.iter().find(|entry| !self.is_outdated && entry.holds(body));
        let mut indices = entry.map(|entry| entry.solver.neighbours(first_row + row));
        // `flat_map` would not be inlined into the loops of right of way.
        std::iter::from_fn(
            #[inline(always)]
            move || loop {
                if let Some(row) = indices.as_mut()?.next()?.checked_sub(first_row) {
                    return Some(row);
                }
            },
        )
    }

    /// The only solver, if there is one and it works in world space, and the index of row 0 in it.
    #[inline(always)]
    pub fn sole(&self) -> Option<(&Solver, usize)> {
        let [only] = self.all.as_slice() else { return None };
        (only.frame.up == Vec3::Y).then_some((&only.solver, self.first_row))
    }

    /// The safe velocity, and the flags of those beside it.
    #[inline(never)]
    pub fn answer(&self, row: usize) -> Option<(Vec3, u8)> {
        let index = self.first_row + row;
        self.all.iter().find_map(|SpaceSolver { solver, frame, .. }| {
            let local = solver.safe_velocity(index)?;
            Some((
                if frame.up == Vec3::Y { local } else { frame.to_world(local) },
                solver.flags_beside(index),
            ))
        })
    }

    /// The [`expiry_rate`](Solver::expiry_rate) of its safe velocity.
    #[inline(never)]
    pub fn expiry_rate(&self, row: usize) -> f32 {
        self.all.iter().map(|entry| entry.solver.expiry_rate(self.first_row + row)).fold(0.0, max)
    }

    /// `step` is a part of one of `whole` seconds, for all of which the host moves its bodies.
    pub fn find_neighbours(
        &mut self,
        scene: Scene<'_>,
        nav: &NavMesh,
        walls: &WallCache,
        step: Step,
        whole: f32,
    ) {
        self.prepare(scene);
        self.for_each(scene, |solver, source| {
            solver.set_parallel(step.parallel);
            solver.set_longest_next_step(whole);
            solver.set_keep_left(step.hand < 0.0);
            let outcome = solver.set_simd(step.simd).and_then(|()| solver.find_neighbours(source, step.dt));
            debug_assert!(outcome.is_ok(), "the level and the time step were checked on the way in");
        });
        let (bodies, clearances) = (&scene.agents.bodies[..], &scene.agents.clearances[..]);
        let screens = |index: usize, range: f32| {
            let row = index.checked_sub(self.first_row)?;
            let is_by_wall = clearances.get(row)?.wall_distance() < min(range, FAR_FROM_WALLS);
            is_by_wall.then(|| walls.screens(nav, bodies[row].polygon()))?
        };
        if let Some(level) =
            self.all.iter_mut().find(|entry| entry.space == Space::Flat && entry.frame.up == Vec3::Y)
        {
            level.solver.screen(|slot| walls.cover(slot as usize), screens);
        }
    }

    /// Chooses the safe velocities, among the neighbours that were last found.
    pub fn solve(&mut self, scene: Scene<'_>) {
        self.for_each(scene, |solver, source| solver.avoid(source));
    }

    fn for_each(&mut self, scene: Scene<'_>, mut work: impl FnMut(&mut Solver, &Source<'_>)) {
        for SpaceSolver { space, frame, solver, .. } in &mut self.all {
            work(solver, &Source::new(scene, self.first_row, *space, *frame));
        }
    }

    pub fn infeasible_count(&self) -> usize {
        self.all.iter().filter(|_| !self.is_outdated).map(|entry| entry.solver.infeasible_count()).sum()
    }

    pub fn memory_bytes(&self) -> usize {
        self.all.iter().map(|entry| entry.solver.memory_bytes()).sum()
    }

    fn require(&mut self, space: Space, up: Vec3) {
        match self.all.iter_mut().find(|entry| entry.space == space && entry.frame.up == up) {
            Some(entry) => entry.is_in_use = true,
            None => self.all.push(SpaceSolver {
                space,
                frame: Frame::new(up),
                solver: Solver::new(space),
                is_in_use: true,
            }),
        }
    }

    fn prepare(&mut self, scene: Scene<'_>) {
        self.is_outdated = false;
        let bodies = &scene.agents.bodies;
        let obstacles = scene.obstacles.round().len();
        if obstacles > self.first_row {
            self.first_row = obstacles.next_power_of_two();
            self.all.clear();
        }
        let traits = scene.surroundings.iter().fold(Traits::empty(), |all, chunk| all | chunk.traits);
        self.all.iter_mut().for_each(|entry| entry.is_in_use = false);
        if !traits.contains(Traits::FLIES) || bodies.iter().any(|body| !body.is(Traits::FLIES)) {
            self.require(Space::Flat, Vec3::Y);
        }
        if traits.contains(Traits::FLIES) {
            self.require(Space::Volume, Vec3::Y);
        }
        if traits.contains(Traits::TILTED) {
            bodies
                .iter()
                .filter(|body| body.is(Traits::TILTED))
                .for_each(|body| self.require(Space::Flat, body.up()));
        }
        self.all.retain(|entry| entry.is_in_use);
    }
}
