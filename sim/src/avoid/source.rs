//! The columns, as a solver reads them.

use glam::Vec3;
use prefetch_index::prefetch_index;
use throng_avoidance::{Agent, AgentSource, Motion, Space, Wall};
use throng_nav::internal::tile_slot;

use super::surroundings::Surroundings;
use crate::agents::{AgentBody, Agents, Intent, Profile, Traits};
use crate::base::chunks::CHUNK;
use crate::base::frame::Frame;
use crate::model::AgentId;
use crate::obstacles::Obstacles;

/// All that avoidance reads.
#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub agents: &'a Agents,
    pub obstacles: &'a Obstacles,
    /// By chunk.
    pub surroundings: &'a [Surroundings],
}

/// Obstacles' keys start here, above any agent's.
const OBSTACLE_KEYS: u32 = 1 << 30;

/// The flag that every agent shows those beside it, whatever it does.
pub(crate) const IS_AGENT: u8 = 1 << 2;

/// The share of its radius that a wedged agent gives up. With the overlap that is usual, that stays well within the promise.
const SQUEEZE: f32 = 0.01;

/// The traits that decide which solver an agent belongs to.
const OF_SPACE: Traits =
    Traits::FLIES.union(Traits::TILTED).union(Traits::DISABLED).union(Traits::IGNORES_OTHERS);

#[inline(always)]
pub(super) fn holds(space: Space, up: Vec3, body: &AgentBody) -> bool {
    let kind = body.traits() & OF_SPACE;
    match space {
        Space::Volume => kind == Traits::FLIES,
        _ if up == Vec3::Y => kind.is_empty(),
        _ => kind == Traits::TILTED && body.up() == up,
    }
}

/// Whether it stays on the mesh.
#[inline(always)]
fn is_confined(body: &AgentBody) -> bool {
    body.traits() & (Traits::USES_MESH | Traits::ON_LINK | Traits::STRAYED) == Traits::USES_MESH
}

/// An agent as avoidance takes it, in world space.
#[inline(always)]
pub(super) fn describe(
    body: &AgentBody,
    profile: &Profile,
    position: Vec3,
    velocity: Vec3,
    desired: Vec3,
) -> Agent {
    let mut agent = describe_walker(body, profile.template, velocity, desired);
    if body.is(Traits::FLIES) {
        agent.position = position;
    } else if body.is(Traits::ON_LINK) {
        (agent.immovable, agent.velocity) = (true, desired);
    } else if body.is(Traits::STRAYED) {
        agent.position = position - body.up() * profile.settings.base_offset;
    }
    agent
}

#[inline(always)]
fn describe_walker(body: &AgentBody, mut agent: Agent, velocity: Vec3, desired: Vec3) -> Agent {
    (agent.position, agent.velocity, agent.desired_velocity) = (body.foot(), velocity, desired);
    (agent.radius, agent.max_speed) = (body.radius(), body.speed());
    agent
}

/// The discs and spheres come first and the rows after them. Each profile is two kinds, the second for an
/// agent that is braced, coasts or is on a link, and after those each obstacle is one.
pub(super) struct Source<'a> {
    scene: Scene<'a>,
    first_row: usize,
    space: Space,
    frame: Frame,
    /// The rows, if this solver is for level ground, or else 0.
    level_rows: usize,
    ids: &'a [AgentId],
    bodies: &'a [AgentBody],
    velocities: &'a [Vec3],
    intents: &'a [Intent],
}

impl<'a> Source<'a> {
    pub fn new(scene: Scene<'a>, first_row: usize, space: Space, frame: Frame) -> Self {
        let agents = scene.agents;
        let is_level = space == Space::Flat && frame.up == Vec3::Y;
        let level_rows = if is_level { agents.len() } else { 0 };
        let (bodies, velocities, intents) = (&agents.bodies[..], &agents.velocities[..], &agents.intents[..]);
        Self { scene, first_row, space, frame, level_rows, ids: &agents.ids, bodies, velocities, intents }
    }

    fn first_obstacle_kind(&self) -> usize {
        2 * self.scene.agents.profiles.len()
    }

    // Inlined, as a motion that is returned through memory stalls the other path too.
    #[inline(always)]
    fn obstacle_motion(&self, index: usize) -> Option<Motion> {
        let obstacles = self.scene.obstacles;
        let row = *obstacles.round().get(index)? as usize;
        let (space, agent) = obstacles.all()[row].as_agent()?;
        let (kind, key) = (self.first_obstacle_kind() + index, OBSTACLE_KEYS + obstacles.ids()[row].0.slot);
        (space == self.space && self.frame.up == Vec3::Y).then(|| Motion::new(&agent, kind as u32, key))
    }
}

#[inline(always)]
fn motion_of(id: AgentId, body: &AgentBody, intent: &Intent, agent: &Agent) -> Motion {
    let mut motion = Motion::new(agent, 2 * body.profile() + u32::from(body.is_braced()), id.0.slot);
    (motion.has_walls, motion.flags) = (intent.walls().is_some(), intent.neighbour_flags() | IS_AGENT);
    (motion.patch, motion.is_queueing) =
        (is_confined(body).then_some(tile_slot(body.polygon())), intent.is_queueing());
    (motion.acceleration, motion.gives_way) = (Some(body.acceleration()), intent.gives_way());
    if intent.squeezes() {
        motion.radius *= 1.0 - SQUEEZE;
    }
    if !intent.beat.is_plain() {
        if intent.beat.coasts() {
            (motion.kind, motion.desired_velocity) = (motion.kind | 1, motion.velocity);
        }
        // The solver grants it for the steps to come.
        let share = intent.beat.steps_behind() / intent.beat.seconds(1.0);
        (motion.acceleration, motion.extra_steps) =
            (Some(body.acceleration() * share), intent.beat.extra_steps());
    }
    motion
}

impl AgentSource for Source<'_> {
    #[inline(always)]
    fn count(&self) -> usize {
        self.first_row + self.bodies.len()
    }

    #[inline(always)]
    fn motion(&self, index: usize) -> Option<Motion> {
        let Some(row) = index.checked_sub(self.first_row) else { return self.obstacle_motion(index) };
        let body = self.bodies.get(row).filter(|body| holds(self.space, self.frame.up, body))?;
        let (profile, position) =
            (self.scene.agents.profiles.get(body.profile()), self.scene.agents.positions[row]);
        let mut agent = describe(body, profile, position, self.velocities[row], self.intents[row].velocity);
        if body.is(Traits::TILTED) {
            agent.position = self.frame.to_local(agent.position);
            agent.velocity = self.frame.to_local(agent.velocity);
            agent.desired_velocity = self.frame.to_local(agent.desired_velocity);
        }
        let mut motion = motion_of(self.ids[row], body, &self.intents[row], &agent);
        motion.kind |= u32::from(body.is(Traits::ON_LINK));
        Some(motion)
    }

    #[inline(always)]
    fn usual_motion(&self, index: usize) -> Option<Motion> {
        // With every column cut to one length, one bounds check serves them all.
        let (row, len) = (index.wrapping_sub(self.first_row), self.level_rows);
        let (ids, bodies) = (&self.ids[..len], &self.bodies[..len]);
        let (velocities, intents) = (&self.velocities[..len], &self.intents[..len]);
        let body = bodies.get(row).filter(|body| !body.is(OF_SPACE | Traits::ON_LINK | Traits::STRAYED))?;
        let agent = describe_walker(body, Agent::default(), velocities[row], intents[row].velocity);
        Some(motion_of(ids[row], body, &intents[row], &agent))
    }

    fn kind_count(&self) -> usize {
        self.first_obstacle_kind() + self.scene.obstacles.round().len()
    }

    fn lasting_kinds(&self) -> (usize, u64) {
        (self.first_obstacle_kind(), self.scene.agents.profiles.revision())
    }

    fn kind(&self, kind: usize) -> Agent {
        if let Some(obstacle) = kind.checked_sub(self.first_obstacle_kind()) {
            return self.scene.obstacles.all()[self.scene.obstacles.round()[obstacle] as usize]
                .as_agent()
                .map(|(_, agent)| agent)
                .unwrap_or_default();
        }
        let mut agent = self.scene.agents.profiles.get(kind as u32 / 2).template;
        agent.immovable |= kind % 2 == 1;
        agent
    }

    #[inline(always)]
    fn walls(&self, index: usize) -> &[Wall] {
        let row = index.wrapping_sub(self.first_row);
        let run = self.intents.get(row).and_then(Intent::walls);
        run.map_or(&[], |run| self.scene.surroundings[row / CHUNK].run(run))
    }

    #[inline(always)]
    fn is_unchanged(&self, index: usize) -> bool {
        self.scene
            .agents
            .sleeps
            .get(index.wrapping_sub(self.first_row))
            .is_some_and(|sleep| sleep.is_asleep())
    }

    #[inline(always)]
    fn prepare(&self, index: usize) {
        let row = index.wrapping_sub(self.first_row);
        // A body can lie across two cache lines.
        prefetch_index(self.bodies, row);
        prefetch_index(self.bodies, row.wrapping_add(1));
        prefetch_index(self.velocities, row);
        prefetch_index(self.intents, row);
        prefetch_index(self.ids, row);
    }
}
