//! What avoidance needs to know of one chunk of rows.

use glam::{Vec2, Vec3Swizzles};
use throng_avoidance::Wall;

use crate::agents::{AgentBody, Profiles, Traits};
use crate::model::Obstacle;

/// It is kept for as long as the whole chunk sleeps.
#[derive(Default)]
pub(crate) struct Surroundings {
    pub(super) walls: Vec<Wall>,
    /// The rows of the obstacles that are outlines near this chunk.
    pub(super) outlines: Vec<u32>,
    /// Every trait that some agent here has.
    pub(super) traits: Traits,
}

impl Surroundings {
    /// Forgets the walls, and lists the outlines that one of `bodies` could come near.
    pub fn begin(&mut self, bodies: &[AgentBody], profiles: &Profiles, obstacles: &[Obstacle], dt: f32) {
        self.walls.clear();
        self.outlines.clear();
        if obstacles.is_empty() {
            return;
        }
        let (mut low, mut high) = (Vec2::MAX, Vec2::MIN);
        for body in bodies {
            let settings = &profiles.get(body.profile()).settings;
            let reach = body.radius() * 2.0
                + body.speed() * (settings.time_horizon + settings.wall_time_horizon + dt);
            (low, high) = (low.min(body.foot().xz() - reach), high.max(body.foot().xz() + reach));
        }
        let is_near = |obstacle: &Obstacle| {
            obstacle
                .as_outline()
                .map(|outline| outline.bounds())
                .is_some_and(|(min, max)| (low.cmple(max.xz()) & high.cmpge(min.xz())).all())
        };
        self.outlines
            .extend(obstacles.iter().zip(0..).filter(|(obstacle, _)| is_near(obstacle)).map(|(_, row)| row));
    }

    #[inline]
    pub fn has_outlines(&self) -> bool {
        !self.outlines.is_empty()
    }

    /// `traits` is every trait that some agent of the chunk has.
    pub fn finish(&mut self, traits: Traits) {
        self.traits = traits;
    }

    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>() + self.walls.capacity() * size_of::<Wall>()
    }
}
