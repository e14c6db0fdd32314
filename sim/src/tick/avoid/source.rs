//! The columns, as a solver reads them.

use glam::Vec3;
use prefetch_index::prefetch_index;
use throng_avoidance::{Agent, AgentSource, Motion, Space, Wall};

use crate::AgentId;
use crate::frame::Frame;
use crate::state::{ASLEEP, CHUNK, Footing, Profile, State, Traits, Wish};
use crate::tick::chunks::Chunk;

/// Obstacles' keys start here, above any agent's.
const OBSTACLE_KEYS: u32 = 1 << 30;

/// The traits that decide which solver an agent belongs to.
const OF_SPACE: Traits =
    Traits::FLIES.union(Traits::TILTED).union(Traits::DISABLED).union(Traits::IGNORES_OTHERS);

#[inline(always)]
pub(super) fn holds(space: Space, up: Vec3, footing: &Footing) -> bool {
    let kind = footing.traits & OF_SPACE;
    match space {
        Space::Volume => kind == Traits::FLIES,
        _ if up == Vec3::Y => kind.is_empty(),
        _ => kind == Traits::TILTED && footing.up == up,
    }
}

/// An agent as avoidance takes it, in world space.
#[inline(always)]
pub(crate) fn describe(
    footing: &Footing,
    profile: &Profile,
    position: Vec3,
    velocity: Vec3,
    desired: Vec3,
) -> Agent {
    let mut agent = describe_walker(footing, profile.template, velocity, desired);
    if footing.is(Traits::FLIES) {
        agent.position = position;
    } else if footing.is(Traits::ON_LINK) {
        (agent.immovable, agent.velocity) = (true, desired);
    } else if footing.is(Traits::STRAYED) {
        agent.position = position - footing.up * profile.settings.base_offset;
    }
    agent
}

#[inline(always)]
fn describe_walker(footing: &Footing, mut agent: Agent, velocity: Vec3, desired: Vec3) -> Agent {
    (agent.position, agent.velocity, agent.desired_velocity) = (footing.foot, velocity, desired);
    (agent.radius, agent.max_speed) = (footing.radius, footing.speed);
    agent
}

/// The obstacles come first and the rows after them. Each profile is two kinds, the second for an
/// agent on a link, and after those each obstacle is one.
pub(super) struct Source<'a> {
    state: &'a State,
    chunks: &'a [Chunk],
    first_row: usize,
    space: Space,
    frame: Frame,
    /// The rows, if this solver is for level ground, or else 0.
    level_rows: usize,
    ids: &'a [AgentId],
    footings: &'a [Footing],
    velocities: &'a [Vec3],
    wishes: &'a [Wish],
}

impl<'a> Source<'a> {
    pub fn new(state: &'a State, chunks: &'a [Chunk], first_row: usize, space: Space, frame: Frame) -> Self {
        let agents = &state.agents;
        let is_level = space == Space::Flat && frame.up == Vec3::Y;
        let level_rows = if is_level { agents.len() } else { 0 };
        let (footings, velocities, wishes) =
            (&agents.footings[..], &agents.velocities[..], &agents.wishes[..]);
        Self {
            state,
            chunks,
            first_row,
            space,
            frame,
            level_rows,
            ids: &agents.ids,
            footings,
            velocities,
            wishes,
        }
    }

    fn first_obstacle_kind(&self) -> usize {
        2 * self.state.rest.profiles.len()
    }

    #[inline(always)]
    fn motion_of(&self, row: usize, agent: &Agent) -> Motion {
        let footing = &self.footings[row];
        let mut motion = Motion::new(agent, 2 * footing.profile, self.ids[row].0.slot);
        (motion.has_walls, motion.flags) = (self.wishes[row].wall_count > 0, footing.signs);
        motion
    }

    // Inlined, as a motion that is returned through memory stalls the usual path too.
    #[inline(always)]
    fn unusual_motion(&self, index: usize) -> Option<Motion> {
        let Some(row) = index.checked_sub(self.first_row) else {
            let obstacles = &self.state.rest.obstacles;
            let (space, agent) = obstacles.all.get(index)?.as_agent()?;
            let (kind, key) =
                (self.first_obstacle_kind() + index, OBSTACLE_KEYS + obstacles.ids[index].0.slot);
            return (space == self.space && self.frame.up == Vec3::Y)
                .then(|| Motion::new(&agent, kind as u32, key));
        };
        let footing = self.footings.get(row).filter(|footing| holds(self.space, self.frame.up, footing))?;
        let (profile, position) =
            (self.state.rest.profiles.get(footing.profile), self.state.agents.positions[row]);
        let mut agent = describe(footing, profile, position, self.velocities[row], self.wishes[row].velocity);
        if footing.is(Traits::TILTED) {
            agent.position = self.frame.to_local(agent.position);
            agent.velocity = self.frame.to_local(agent.velocity);
            agent.desired_velocity = self.frame.to_local(agent.desired_velocity);
        }
        let mut motion = self.motion_of(row, &agent);
        motion.kind += u32::from(footing.is(Traits::ON_LINK));
        Some(motion)
    }
}

impl AgentSource for Source<'_> {
    #[inline(always)]
    fn count(&self) -> usize {
        self.first_row + self.footings.len()
    }

    #[inline(always)]
    fn motion(&self, index: usize) -> Option<Motion> {
        let row = index.wrapping_sub(self.first_row);
        let is_usual = |footing: &&Footing| {
            row < self.level_rows && !footing.is(OF_SPACE | Traits::ON_LINK | Traits::STRAYED)
        };
        let Some(footing) = self.footings.get(row).filter(is_usual) else {
            return self.unusual_motion(index);
        };
        Some(self.motion_of(
            row,
            &describe_walker(footing, Agent::default(), self.velocities[row], self.wishes[row].velocity),
        ))
    }

    fn kind_count(&self) -> usize {
        self.first_obstacle_kind() + self.state.rest.obstacles.all.len()
    }

    fn kind(&self, kind: usize) -> Agent {
        if let Some(obstacle) = kind.checked_sub(self.first_obstacle_kind()) {
            return self.state.rest.obstacles.all[obstacle]
                .as_agent()
                .map(|(_, agent)| agent)
                .unwrap_or_default();
        }
        let mut agent = self.state.rest.profiles.get(kind as u32 / 2).template;
        agent.immovable |= kind % 2 == 1;
        agent
    }

    #[inline(always)]
    fn walls(&self, index: usize) -> &[Wall] {
        let row = index.wrapping_sub(self.first_row);
        let Some(wish) = self.wishes.get(row).filter(|wish| wish.wall_count > 0) else { return &[] };
        &self.chunks[row / CHUNK].walls[wish.first_wall as usize..][..wish.wall_count as usize]
    }

    #[inline(always)]
    fn is_unchanged(&self, index: usize) -> bool {
        self.state.agents.calms.get(index.wrapping_sub(self.first_row)).is_some_and(|&calm| calm >= ASLEEP)
    }

    #[inline(always)]
    fn prepare(&self, index: usize) {
        let row = index.wrapping_sub(self.first_row);
        // A footing can lie across two cache lines.
        prefetch_index(self.footings, row);
        prefetch_index(self.footings, row.wrapping_add(1));
        prefetch_index(self.velocities, row);
        prefetch_index(self.wishes, row);
        prefetch_index(self.ids, row);
    }
}
