//! How well a crowd moves: overlap and smoothness, from positions and velocities alone.

mod outcome;
mod overlap;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::body::Body;
pub use outcome::Outcome;
use overlap::OverlapSearch;

/// Steps of the overlap histogram; percentiles are rounded up to one.
const OVERLAP_STEPS: usize = 10_000;
/// Metres per second under which an agent counts as standing and has no direction of travel.
const STANDING_SPEED: f32 = 0.05;

/// What a [`QualityMeter`] found.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Quality {
    /// The 99th percentile of each agent's deepest overlap on each tick, as a share of summed radii.
    pub overlap_p99: f64,
    /// The deepest overlap of the run, as a share of summed radii.
    pub overlap_worst: f64,
    /// Mean change of velocity over the ticks on which an agent moves, in m/s².
    pub mean_acceleration: f64,
    /// Turns of over 90° from one moving tick to the next, per agent and minute of motion.
    pub reversals_per_minute: f64,
}

/// Accumulates [`Quality`] tick by tick.
pub struct QualityMeter {
    dt: f32,
    search: OverlapSearch,
    overlaps: Vec<u64>,
    worst_overlap: f32,
    /// By agent id.
    motions: Vec<Option<Motion>>,
    moving_ticks: u64,
    velocity_change: f64,
    reversals: u64,
}

#[derive(Clone, Copy)]
struct Motion {
    velocity: Vec3,
    /// The last velocity above the standing speed, so that turning round through a stop counts.
    travel: Vec3,
}

impl QualityMeter {
    /// A meter for ticks of `dt` seconds.
    pub fn new(dt: f32) -> Self {
        Self {
            dt,
            search: OverlapSearch::default(),
            overlaps: vec![0; OVERLAP_STEPS + 1],
            worst_overlap: 0.0,
            motions: Vec::new(),
            moving_ticks: 0,
            velocity_change: 0.0,
            reversals: 0,
        }
    }

    /// Takes in the state after one tick.
    pub fn observe(&mut self, bodies: &[Body]) {
        self.search.for_each_deepest(bodies, |_, overlap| {
            self.overlaps[((overlap * OVERLAP_STEPS as f32).ceil() as usize).min(OVERLAP_STEPS)] += 1;
            self.worst_overlap = self.worst_overlap.max(overlap);
        });
        for body in bodies {
            self.follow_motion(body.id as usize, body.velocity);
        }
    }

    fn follow_motion(&mut self, id: usize, velocity: Vec3) {
        if self.motions.len() <= id {
            self.motions.resize(id + 1, None);
        }
        let before = self.motions[id].unwrap_or(Motion { velocity, travel: Vec3::ZERO });
        let is_moving = velocity.length() > STANDING_SPEED;
        if is_moving || before.velocity.length() > STANDING_SPEED {
            self.moving_ticks += 1;
            self.velocity_change += f64::from(velocity.distance(before.velocity));
        }
        self.reversals += u64::from(is_moving && velocity.dot(before.travel) < 0.0);
        self.motions[id] =
            Some(Motion { velocity, travel: if is_moving { velocity } else { before.travel } });
    }

    /// The figures so far.
    pub fn quality(&self) -> Quality {
        let rank = (self.overlaps.iter().sum::<u64>() * 99).div_ceil(100);
        let mut seen = 0;
        let step = self.overlaps.iter().position(|count| {
            seen += count;
            seen >= rank
        });
        let overlap_worst = f64::from(self.worst_overlap);
        let moving_seconds = self.moving_ticks.max(1) as f64 * f64::from(self.dt);
        Quality {
            overlap_p99: (step.unwrap_or(0) as f64 / OVERLAP_STEPS as f64).min(overlap_worst),
            overlap_worst,
            mean_acceleration: self.velocity_change / moving_seconds,
            reversals_per_minute: self.reversals as f64 * 60.0 / moving_seconds,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn walker(id: u32, x: f32, speed: f32) -> Body {
        let (position, velocity) = (Vec3::X * x, Vec3::X * speed);
        Body { id, position, velocity, radius: 0.5, height: 2.0, ..Body::default() }
    }

    #[test]
    fn the_percentile_leaves_out_the_worst_hundredth() {
        let mut meter = QualityMeter::new(0.1);
        for tick in 0..100 {
            let gap = match tick {
                0 => 0.5,
                1 => 0.75,
                _ => 2.0,
            };
            meter.observe(&[walker(0, 0.0, 0.0), walker(1, gap, 0.0)]);
        }
        assert_eq!((meter.quality().overlap_p99, meter.quality().overlap_worst), (0.25, 0.5));
    }

    #[test]
    fn turning_round_through_a_stop_is_one_reversal() {
        let mut meter = QualityMeter::new(0.5);
        for speed in [1.0, 1.0, 0.0, 0.0, 0.0, -1.0] {
            meter.observe(&[walker(0, 0.0, speed)]);
        }
        // Four moving ticks make two seconds, in which the velocity changes by 2 m/s.
        assert_eq!((meter.quality().reversals_per_minute, meter.quality().mean_acceleration), (30.0, 1.0));
    }
}
