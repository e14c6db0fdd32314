//! Memory that is reused from step to step. Nothing in it can change a result.

use glam::Vec3;

use super::row_order::RowOrder;
use super::safe_velocity::Verdicts;
use super::steer::Steered;
use crate::agents::Outbox;
use crate::avoid::{Solvers, Surroundings, WallCache};
use crate::resting::Tally;
use crate::routing::Workers;
use crate::traffic::TrafficScratch;

#[derive(Default)]
pub(crate) struct Scratch {
    pub solvers: Solvers,
    pub workers: Workers,
    pub traffic: TrafficScratch,
    pub(super) walls: WallCache,
    pub(super) gatherings: Tally,
    /// Who keeps somebody from landing in this step, and where.
    pub(super) on_landings: Vec<(usize, Vec3)>,
    pub(super) row_order: RowOrder,
    pub(super) event_order: Vec<u64>,
    pub(super) yaws: Vec<(usize, f32)>,

    // One of each for every chunk.
    pub(super) outboxes: Vec<Outbox>,
    pub(super) surroundings: Vec<Surroundings>,
    pub(super) steered: Vec<Steered>,
    pub(super) verdicts: Vec<Verdicts>,
}

impl Scratch {
    /// The crowd is in another state. A rollback may come on every frame, so it keeps the walls if it can.
    pub fn forget(&mut self, is_same_ground: bool) {
        self.solvers.forget();
        if !is_same_ground {
            self.walls = WallCache::default();
        }
    }

    pub fn memory_bytes(&self) -> usize {
        self.solvers.memory_bytes()
            + self.walls.memory_bytes()
            + self.workers.memory_bytes()
            + self.traffic.memory_bytes()
            + self.row_order.memory_bytes()
            + self.event_order.capacity() * size_of::<u64>()
            + self.outboxes.iter().map(Outbox::memory_bytes).sum::<usize>()
            + self.surroundings.iter().map(Surroundings::memory_bytes).sum::<usize>()
            + self.steered.iter().map(Steered::memory_bytes).sum::<usize>()
            + self.verdicts.iter().map(Verdicts::memory_bytes).sum::<usize>()
    }
}
