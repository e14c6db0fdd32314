//! What one run mixes.

use throng::{AgentSettings, NavMeshBuildSettings, Preset, Vec3};

use crate::trial::{Random, at};

#[derive(Clone, Copy, Debug)]
pub enum Steps {
    Even(f32),
    /// Sixty a second, and now and then one of a tenth.
    Hitching,
    /// Anything from 4 ms to half a second.
    Wild,
}

#[derive(Clone, Debug)]
pub struct Mix {
    pub seed: u64,
    /// That of the bake and of the largest agents, in metres. All other lengths are multiples of it.
    pub radius: f32,
    /// The least radius and speed, as shares of the greatest.
    pub smallest: f32,
    pub slowest: f32,
    /// In radii per second, and per second squared.
    pub speed: f32,
    pub acceleration: f32,
    pub count: usize,
    pub steps: Steps,
    pub origin: Vec3,
    pub has_priorities: bool,
    pub has_links: bool,
    pub has_carvers: bool,
    pub has_streaming: bool,
    pub has_shared_goals: bool,
}

impl Mix {
    pub fn draw(seed: u64, radii: &[f32]) -> Self {
        let mut random = Random(seed << 32);
        let radius = random.pick(radii);
        // An f32 has to resolve a hundredth of a body, so the small ones stay nearer.
        let distance = (radius * 1e5).min(49_000.0) * random.pick(&[0.0, 0.0, 0.1, 1.0]);
        let even = [1.0 / 60.0, 1.0 / 30.0, 1.0 / 30.0, 0.1, 0.4].map(Steps::Even);
        Self {
            seed,
            radius,
            smallest: random.pick(&[1.0, 0.7, 0.3]),
            slowest: random.pick(&[1.0, 0.6]),
            speed: random.between(3.0, 10.0),
            acceleration: random.pick(&[16.0, 16.0, 27.0, 5.0, 0.0]),
            count: random.pick(&[8, 40, 80]),
            steps: random.pick(&[&even[..], &[Steps::Hitching, Steps::Wild]].concat()),
            origin: at(random.pick(&[-distance, distance]), random.between(-distance, distance)),
            has_priorities: random.chance(0.5),
            has_links: random.chance(0.5),
            has_carvers: random.chance(0.5),
            has_streaming: random.chance(0.3),
            has_shared_goals: random.chance(0.4),
        }
    }

    pub fn bake_settings(&self) -> NavMeshBuildSettings {
        NavMeshBuildSettings::default()
            .with_radius(self.radius)
            .with_height(self.radius * 4.0)
            .with_climb(self.radius * 1.5)
            .with_min_region_area(self.radius * self.radius * 8.0)
            .with_cell_size(self.radius / 3.0)
            .with_tile_size(64)
    }

    pub fn agent(&self, random: &mut Random) -> AgentSettings {
        AgentSettings::default()
            .with_radius(self.radius * random.between(self.smallest, 1.0))
            .with_height(self.radius * 4.0)
            .with_speed(self.radius * self.speed * random.between(self.slowest, 1.0))
            .with_acceleration(self.radius * self.acceleration)
            .with_preset(if self.seed.is_multiple_of(7) { Preset::Pedestrian } else { Preset::Default })
            .with_priority(if self.has_priorities { random.pick(&[10, 49, 50, 90]) } else { 50 })
    }

    pub fn step(&self, random: &mut Random) -> f32 {
        match self.steps {
            Steps::Even(dt) => dt,
            Steps::Hitching if random.chance(0.03) => 0.1,
            Steps::Hitching => 1.0 / 60.0,
            Steps::Wild => 0.004 * 125_f32.powf(random.between(0.0, 1.0).powi(2)),
        }
    }
}
