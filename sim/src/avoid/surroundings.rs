//! What avoidance needs to know of one chunk of rows.

use glam::{Vec2, Vec3Swizzles};
use throng_avoidance::Wall;

use crate::agents::{AgentRows, Profiles, Traits};
use crate::obstacles::Obstacles;

/// It is kept for as long as the whole chunk sleeps.
#[derive(Default)]
pub(crate) struct Surroundings {
    pub(super) walls: Vec<Wall>,
    /// Where the walls of each agent that has any begin and end.
    pub(super) runs: Vec<[u32; 2]>,
    /// Whether there are any near this chunk, and the rows of those near one agent.
    has_outlines: bool,
    pub(super) outlines: Vec<u32>,
    /// Every trait that some agent here has.
    pub(super) traits: Traits,
}

impl Surroundings {
    /// Forgets the walls, and looks whether one of `agents` could come near an outline.
    pub fn begin(&mut self, agents: &AgentRows<'_>, profiles: &Profiles, obstacles: &Obstacles, dt: f32) {
        self.walls.clear();
        self.runs.clear();
        self.has_outlines = false;
        if obstacles.outlines().is_empty() {
            return;
        }
        let (mut low, mut high) = (Vec2::MAX, Vec2::MIN);
        for (body, intent) in agents.bodies.iter().zip(&*agents.intents) {
            let settings = &profiles.get(body.profile()).settings;
            let reach = body.radius() * 2.0
                + body.speed()
                    * (settings.time_horizon + settings.wall_time_horizon + intent.beat.seconds(dt));
            (low, high) = (low.min(body.foot().xz() - reach), high.max(body.foot().xz() + reach));
        }
        self.has_outlines = obstacles.outlines().has_any(low, high);
    }

    #[inline(always)]
    pub(super) fn run(&self, run: usize) -> &[Wall] {
        let [first, end] = self.runs[run];
        &self.walls[first as usize..end as usize]
    }

    #[inline]
    pub fn has_outlines(&self) -> bool {
        self.has_outlines
    }

    /// `traits` is every trait that some agent of the chunk has.
    pub fn finish(&mut self, traits: Traits) {
        self.traits = traits;
    }

    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>()
            + self.walls.capacity() * size_of::<Wall>()
            + self.runs.capacity() * size_of::<[u32; 2]>()
    }
}
