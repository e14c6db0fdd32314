//! How a crowd with a layout of its own hands its agents to the solver.

use glam::Vec3;

use crate::{Agent, Wall};

/// What differs from agent to agent and from step to step. The fields are those of [`Agent`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias("AgentState", "Kinematics"))]
pub struct Motion {
    /// Metres.
    pub position: Vec3,
    /// Metres per second.
    pub velocity: Vec3,
    /// Metres per second.
    pub desired_velocity: Vec3,
    /// Metres.
    pub radius: f32,
    /// Metres per second.
    pub max_speed: f32,
    /// The [kind](AgentSource::kind) that holds its other settings.
    #[doc(alias("profile", "archetype"))]
    pub kind: u32,
    /// A number below 2³¹, unique to the agent, that breaks ties. Results do not depend on the indices
    /// as long as the keys stay.
    pub key: u32,
    /// Whether it has any [walls](AgentSource::walls).
    pub has_walls: bool,
    /// Bits that the `throng` crate passes between agents that touch. They change no velocity.
    pub flags: u8,
    /// The number of the patch of ground that it is on, if it stays on its side of every [screen](crate::Solver::screen).
    #[doc(hidden)]
    pub patch: Option<u32>,
    /// Whether it is in the queue of a doorway, where it would rather stand than shuffle.
    #[doc(hidden)]
    pub is_queueing: bool,
    /// Whether it has left its route for another, so that nobody can count on it to walk on.
    #[doc(hidden)]
    pub gives_way: bool,
    /// An acceleration of its own, in place of its kind's.
    #[doc(hidden)]
    pub acceleration: Option<f32>,
    /// The steps after the next for which it will keep the velocity that it is given.
    #[doc(hidden)]
    pub extra_steps: u8,
}

impl Motion {
    /// The motion of `agent`, without walls or flags.
    #[inline]
    pub fn new(agent: &Agent, kind: u32, key: u32) -> Self {
        let &Agent { position, velocity, desired_velocity, radius, max_speed, .. } = agent;
        Self {
            position,
            velocity,
            desired_velocity,
            radius,
            max_speed,
            kind,
            key,
            has_walls: false,
            flags: 0,
            patch: None,
            is_queueing: false,
            gives_way: false,
            acceleration: None,
            extra_steps: 0,
        }
    }
}

/// A crowd that keeps its agents in its own layout and hands them over one at a time.
///
/// Nothing is validated on this path. Values that [`Solver::step`](crate::Solver::step) would refuse
/// give meaningless velocities.
pub trait AgentSource: Sync {
    /// One more than the highest index.
    fn count(&self) -> usize;

    /// The agent at `index`, or `None` if it takes no part in this step.
    fn motion(&self, index: usize) -> Option<Motion>;

    /// As [`motion`](Self::motion), but it may also give `None` for the few agents who take longer to describe.
    #[doc(hidden)]
    #[inline(always)]
    fn usual_motion(&self, index: usize) -> Option<Motion> {
        if index < self.count() { self.motion(index) } else { None }
    }

    /// One more than the highest kind.
    fn kind_count(&self) -> usize;

    /// The settings that the agents of one kind share. The fields that [`Motion`] has are not read.
    #[doc(alias("profile", "archetype"))]
    fn kind(&self, kind: usize) -> Agent;

    /// How many of the first kinds are the same for as long as the second number is.
    #[doc(hidden)]
    fn lasting_kinds(&self) -> (usize, u64) {
        (0, 0)
    }

    /// The walls that the agent could reach within its wall time horizon.
    fn walls(&self, _index: usize) -> &[Wall] {
        &[]
    }

    /// A promise that the agent, its kind and its walls are exactly as in the last step. Where that holds
    /// for a whole neighbourhood, the last answers are kept.
    fn is_unchanged(&self, _index: usize) -> bool {
        false
    }

    /// A hint that [`motion`](Self::motion) will soon be asked for `index`, which may be past the end.
    /// Agents are read in spatial order, so a large crowd gains from a prefetch here.
    fn prepare(&self, _index: usize) {}
}

/// The agents of [`Solver::step`](crate::Solver::step).
pub(crate) struct Slices<'a> {
    pub agents: &'a [Agent],
    pub walls: Vec<Wall>,
    /// Where each agent's walls end; empty if there are none at all.
    pub wall_ends: Vec<usize>,
    kinds: Vec<u32>,
    /// The first agent of each kind.
    examples: Vec<usize>,
}

impl<'a> Slices<'a> {
    /// Each run of agents with equal settings is one kind.
    pub fn new(agents: &'a [Agent]) -> Self {
        let (mut examples, mut last) = (Vec::new(), None);
        let kind_of = |(index, agent): (usize, &Agent)| {
            let (position, velocity, desired_velocity) = (Vec3::ZERO, Vec3::ZERO, Vec3::ZERO);
            let settings =
                Agent { position, velocity, desired_velocity, radius: 0.0, max_speed: 0.0, ..*agent };
            if last.replace(settings) != Some(settings) {
                examples.push(index);
            }
            examples.len() as u32 - 1
        };
        let kinds = agents.iter().enumerate().map(kind_of).collect();
        Self { agents, walls: Vec::new(), wall_ends: Vec::new(), kinds, examples }
    }
}

impl AgentSource for Slices<'_> {
    fn count(&self) -> usize {
        self.agents.len()
    }

    #[inline]
    fn motion(&self, index: usize) -> Option<Motion> {
        let motion = Motion::new(self.agents.get(index)?, self.kinds[index], index as u32);
        Some(Motion { has_walls: !self.walls(index).is_empty(), ..motion })
    }

    fn kind_count(&self) -> usize {
        self.examples.len()
    }

    fn kind(&self, kind: usize) -> Agent {
        self.agents[self.examples[kind]]
    }

    #[inline]
    fn walls(&self, index: usize) -> &[Wall] {
        let start = index.checked_sub(1).and_then(|before| self.wall_ends.get(before)).map_or(0, |&end| end);
        self.wall_ends.get(index).map_or(&[], |&end| &self.walls[start..end])
    }

    #[inline]
    fn prepare(&self, index: usize) {
        prefetch_index::prefetch_index(self.agents, index);
    }
}
