//! A solver for each kind of space that has agents in it.

use glam::Vec3;
use throng_avoidance::{Solver, Space};

use super::source::{Source, holds};
use crate::frame::Frame;
use crate::state::{Footing, State, Traits};
use crate::tick::chunks::Chunk;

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

    pub fn renumber(&mut self, old_rows: &[u32]) {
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

    /// The only solver, if there is one and it works in world space, and the index of row 0 in it.
    #[inline(always)]
    pub(super) fn sole(&self) -> Option<(&Solver, usize)> {
        let [only] = self.all.as_slice() else { return None };
        (only.frame.up == Vec3::Y).then_some((&only.solver, self.first_row))
    }

    /// The safe velocity, and the signs of those beside it.
    #[inline(never)]
    pub(super) fn answer(&self, row: usize) -> Option<(Vec3, u8)> {
        let index = self.first_row + row;
        self.all.iter().find_map(|Avoider { solver, frame, .. }| {
            let local = solver.safe_velocity(index)?;
            Some((
                if frame.up == Vec3::Y { local } else { frame.to_world(local) },
                solver.flags_beside(index),
            ))
        })
    }

    pub(super) fn for_each(
        &mut self,
        state: &State,
        chunks: &[Chunk],
        mut work: impl FnMut(&mut Solver, &Source<'_>),
    ) {
        for Avoider { space, frame, solver, .. } in &mut self.all {
            work(solver, &Source::new(state, chunks, self.first_row, *space, *frame));
        }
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

    pub(super) fn prepare(&mut self, state: &State, chunks: &[Chunk]) {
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
