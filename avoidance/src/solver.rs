//! The public face: agents in, safe velocities out.

use glam::Vec3;
use prefetch_index::prefetch_index;

use crate::neighbours::{Cover, LEAF, Layout, NO_AGENT, Neighbours, Screens};
use crate::solve::{self, Answer, Step};
use crate::source::Slices;
use crate::tasks::Workers;
use crate::{Agent, AgentSource, AvoidanceError, Outline, Simd};

/// Where agents can dodge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Space {
    /// Upright cylinders that dodge in x and z. Their vertical speed passes through.
    #[default]
    Flat,
    /// Spheres that dodge in any direction.
    Volume,
}

/// Finds neighbours and safe velocities, on the current rayon pool.
///
/// What it keeps between steps only makes it faster: a new solver gives the same bits.
#[derive(Clone)]
pub struct Solver {
    simd: Simd,
    parallel: bool,
    keep_left: bool,
    longest_next: f32,
    /// That for which neighbours were last found.
    step: Step,
    layout: Layout,
    neighbours: Neighbours,
    /// By slot.
    answers: Vec<Answer>,
    /// Neighbours were found, and no velocities chosen since.
    is_midway: bool,
}

impl Default for Solver {
    fn default() -> Self {
        Self::new(Space::Flat)
    }
}

impl std::fmt::Debug for Solver {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Solver")
            .field("space", &self.layout.space)
            .field("simd", &self.simd)
            .field("keep_left", &self.keep_left)
            .finish_non_exhaustive()
    }
}

impl Solver {
    /// The seconds up to which [`expiry_rate`](Self::expiry_rate) can be trusted.
    #[doc(hidden)]
    pub const LONGEST_NEXT_STEP: f32 = 0.1;

    /// A solver on the widest lanes that this CPU has.
    pub fn new(space: Space) -> Self {
        Self {
            simd: Simd::best(),
            parallel: true,
            keep_left: false,
            longest_next: Self::LONGEST_NEXT_STEP,
            step: Step { dt: 0.0, longest_next: 0.0, hand: 1.0 },
            layout: Layout::new(space),
            neighbours: Neighbours::default(),
            answers: Vec::new(),
            is_midway: false,
        }
    }

    /// The instruction set in use.
    pub fn simd(&self) -> Simd {
        self.simd
    }

    /// Chooses the instruction set.
    pub fn set_simd(&mut self, simd: Simd) -> Result<(), AvoidanceError> {
        if !simd.is_supported() {
            return Err(AvoidanceError::UnsupportedSimd(simd));
        }
        self.simd = simd;
        Ok(())
    }

    /// With `false`, all work stays on the calling thread.
    pub fn set_parallel(&mut self, parallel: bool) {
        self.parallel = parallel;
    }

    /// With `true`, agents of [`Model::Crowd`](crate::Model::Crowd) keep left and not right, from the next step on.
    /// [`Model::Orca`](crate::Model::Orca) prefers no side in [`Space::Flat`].
    pub fn set_keep_left(&mut self, keep_left: bool) {
        self.keep_left = keep_left;
    }

    /// Has the [`expiry_rate`](Self::expiry_rate) hold for so many `seconds` among the neighbours, if that is longer than usual.
    #[doc(hidden)]
    pub fn set_longest_next_step(&mut self, seconds: f32) {
        self.longest_next = seconds.max(Self::LONGEST_NEXT_STEP);
    }

    /// Replaces each agent's `velocity` by one that is safe for the next `dt` seconds. Moving them is up to you.
    pub fn step(
        &mut self,
        agents: &mut [Agent],
        outlines: &[Outline],
        dt: f32,
    ) -> Result<(), AvoidanceError> {
        Self::check_time_step(dt)?;
        if self.layout.space != Space::Flat && !outlines.is_empty() {
            return Err(AvoidanceError::OutlineIn3d);
        }
        let mut source = Slices::new(agents);
        for (index, agent) in agents.iter().enumerate() {
            agent.validate(index)?;
            if !outlines.is_empty() {
                for outline in outlines {
                    outline.walls_near(agent, agent.wall_time_horizon.max(dt), &mut source.walls);
                }
                source.wall_ends.push(source.walls.len());
            }
        }
        self.find_neighbours(&source, dt)?;
        self.avoid(&source);
        for (index, agent) in agents.iter_mut().enumerate() {
            agent.velocity = self.safe_velocity(index).unwrap_or(agent.velocity);
        }
        Ok(())
    }

    /// Whether a step can be `dt` seconds long.
    pub fn check_time_step(dt: f32) -> Result<(), AvoidanceError> {
        if (1e-6..=1e3).contains(&dt) { Ok(()) } else { Err(AvoidanceError::InvalidTimeStep(dt)) }
    }

    /// The first half of a step of `dt` seconds: reads the agents and finds their neighbours.
    pub fn find_neighbours(&mut self, source: &impl AgentSource, dt: f32) -> Result<(), AvoidanceError> {
        Self::check_time_step(dt)?;
        let workers = Workers::new(self.simd, self.parallel, source.count());
        self.layout.longest_step = dt.max(Self::LONGEST_NEXT_STEP);
        self.layout.update(source, &mut self.neighbours.found, dt, workers);
        let step =
            Step { dt, longest_next: self.longest_next, hand: if self.keep_left { -1.0 } else { 1.0 } };
        self.neighbours.search(&self.layout, dt, step != self.step || self.is_midway, workers);
        self.answers.resize(self.layout.leaf_count() * LEAF, Answer::default());
        (self.step, self.is_midway) = (step, true);
        Ok(())
    }

    /// Between the halves of every step: agents do not dodge those who are behind their screens. `covers` is asked about
    /// [patches](crate::Motion::patch). Where they leave it open, `screens` is given an agent's index and the metres within
    /// which a screen matters.
    #[doc(hidden)]
    pub fn screen<'a>(
        &mut self,
        covers: impl Fn(u32) -> Option<&'a Cover> + Sync,
        screens: impl Fn(usize, f32) -> Option<&'a Screens> + Sync,
    ) {
        let workers = Workers::new(self.simd, self.parallel, self.layout.slot_of.len());
        self.neighbours.screen(&self.layout, &covers, &screens, workers);
    }

    /// The second half, on the same source: reads the walls and chooses the safe velocities.
    pub fn avoid(&mut self, source: &impl AgentSource) {
        let load_walls = |index| if index < source.count() { source.walls(index) } else { &[] };
        let workers = Workers::new(self.simd, self.parallel, source.count());
        solve::solve(&self.layout, &self.neighbours, &load_walls, self.step, &mut self.answers, workers);
        self.is_midway = false;
    }

    #[inline]
    fn place(&self, index: usize) -> Option<(usize, usize)> {
        let slot = *self.layout.slot_of.get(index).filter(|&&slot| slot != NO_AGENT)? as usize;
        Some((slot / LEAF, slot % LEAF))
    }

    #[inline]
    fn answer(&self, index: usize) -> Option<&Answer> {
        self.answers.get(*self.layout.slot_of.get(index)? as usize)
    }

    /// A hint that the [`safe_velocity`](Self::safe_velocity) of `index`, which may be past the end, will soon be asked for.
    #[inline]
    #[doc(hidden)]
    pub fn prepare(&self, index: usize) {
        if let Some(&slot) = self.layout.slot_of.get(index) {
            prefetch_index(&self.answers, slot as usize);
        }
    }

    /// As [`prepare`](Self::prepare), for its [`neighbours`](Self::neighbours).
    #[inline]
    #[doc(hidden)]
    pub fn prepare_neighbours(&self, index: usize) {
        if let Some((leaf, _)) = self.place(index) {
            self.neighbours.prefetch_lists(leaf);
            prefetch_index(&self.layout.members, leaf);
        }
    }

    /// The last step's answer in metres per second, or `None` if the agent took no part.
    #[inline]
    pub fn safe_velocity(&self, index: usize) -> Option<Vec3> {
        self.answer(index).map(|answer| answer.velocity.into())
    }

    /// One over the seconds for which the safe velocity keeps the agent off its neighbours, or 0 if it does for ever.
    /// Only its high 16 bits are set.
    #[inline]
    #[doc(hidden)]
    pub fn expiry_rate(&self, index: usize) -> f32 {
        self.answer(index).map_or(0.0, Answer::expiry_rate)
    }

    /// The [flags](crate::Motion::flags) of all those neighbours of a [`Model::Crowd`](crate::Model::Crowd) agent
    /// that were within 1.4 times their summed radii in the last step.
    #[inline]
    #[doc(hidden)]
    pub fn flags_beside(&self, index: usize) -> u8 {
        self.answer(index).map_or(0, Answer::flags_beside)
    }

    /// The indices of the agents that this one avoided in the last step, nearest first.
    #[inline]
    pub fn neighbours(&self, index: usize) -> impl Iterator<Item = usize> {
        let (columns, leaf, lane) = self.place(index).map_or((&[][..], 0, 0), |(leaf, lane)| {
            (
                &self.neighbours.of_leaf(leaf)[..self.neighbours.found[leaf].count.bits()[lane] as usize],
                leaf,
                lane,
            )
        });
        let hidden = self.neighbours.hidden_bits(leaf, lane);
        let seen = columns.iter().enumerate().filter(move |&(rank, _)| hidden >> rank & 1 == 0);
        let members = seen.map(move |(_, column)| self.layout.member(column.bits()[lane] as usize));
        members.filter(|&member| member != NO_AGENT).map(|member| member as usize)
    }

    /// How many agents had no velocity that suited all their neighbours in the last step.
    pub fn infeasible_count(&self) -> usize {
        self.answers.iter().filter(|answer| answer.is_infeasible()).count()
    }

    /// Follows a `swap_remove` on a list of `count` agents, which saves sorting them again.
    #[doc(hidden)]
    pub fn swap_remove(&mut self, index: usize, count: usize) {
        if index < count && self.layout.slot_of.len() <= count {
            self.layout.slot_of.resize(count, NO_AGENT);
            self.layout.swap_remove(index);
        }
    }

    /// Follows a reordering in which the agent at `old_indices[i]` moved to `i`, which saves sorting them again.
    #[doc(hidden)]
    pub fn renumber(&mut self, old_indices: &[u32]) {
        self.layout.renumber(old_indices);
    }

    /// Frees the memory for sorting the agents. A sort that is under way begins again.
    #[doc(hidden)]
    pub fn drop_sort(&mut self) {
        self.layout.drop_sort();
    }

    /// The heap memory that it holds.
    pub fn memory_bytes(&self) -> usize {
        self.layout.memory_bytes()
            + self.neighbours.memory_bytes()
            + self.answers.capacity() * size_of::<Answer>()
    }
}
