//! Keeps the rows near spatial order, so that neighbours in the world are neighbours in memory.
//! Hosts see the order, so it depends on the state alone.

use rayon::slice::ParallelSliceMut;

use crate::agents::AgentBody;
use crate::avoid::Solvers;
use crate::base::clock::Step;
use crate::base::profiler::zone;
use crate::world::World;

const SMALLEST_SORTED_CROWD: usize = 512;
const TICKS_BETWEEN_CHECKS: u64 = 32;
const TICKS_BETWEEN_SORTS: u64 = 256;

/// Consecutive rows further apart than this many radii are a jump.
const JUMP: f32 = 64.0;

#[derive(Default)]
pub(super) struct RowOrder {
    entries: Vec<Entry>,
    rows: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Entry {
    /// First the halves of a place on the curve. Once those are sorted: where the agent that had this row is now, and which
    /// row the agent had that is here now.
    words: [u32; 2],
    old_row: u32,
}

impl RowOrder {
    pub fn memory_bytes(&self) -> usize {
        self.entries.capacity() * size_of::<Entry>() + self.rows.capacity() * size_of::<u32>()
    }

    /// Sorts the rows if that is due.
    pub fn maintain(&mut self, world: &mut World, solvers: &mut Solvers, step: Step) {
        let agents = &world.agents;
        let is_due = agents.len() >= SMALLEST_SORTED_CROWD && step.tick.is_multiple_of(TICKS_BETWEEN_CHECKS);
        let is_scattered = || jumps(&agents.bodies) > world.jumps_when_sorted + agents.len() as u64 / 8;
        let is_overdue = || {
            step.tick.is_multiple_of(TICKS_BETWEEN_SORTS)
                && (step.tick == 0 || agents.velocities.iter().any(|&velocity| velocity != glam::Vec3::ZERO))
        };
        if !(is_due && (is_overdue() || is_scattered())) {
            return;
        }
        zone!("sort rows");
        let Self { entries, rows: swaps } = self;
        entries.clear();
        entries.extend(
            agents
                .bodies
                .iter()
                .map(morton)
                .zip(0..)
                .map(|(key, old_row)| Entry { words: [(key >> 32) as u32, key as u32], old_row }),
        );
        let key = |&Entry { words: [high, low], old_row }: &Entry| {
            u128::from(high) << 64 | u128::from(low) << 32 | u128::from(old_row)
        };
        if step.parallel {
            entries.par_sort_unstable_by_key(key);
        } else {
            entries.sort_unstable_by_key(key);
        }

        // One swap for each row in turn brings its agent in.
        entries.iter_mut().zip(0..).for_each(|(entry, row)| entry.words = [row; 2]);
        swaps.clear();
        swaps.extend((0..entries.len()).map(|row| {
            let (place, displaced) = (entries[entries[row].old_row as usize].words[0], entries[row].words[1]);
            (entries[displaced as usize].words[0], entries[place as usize].words[1]) = (place, displaced);
            place
        }));
        let swaps = &*swaps;
        if step.parallel {
            rayon::scope(|scope| {
                world.columns().for_each(|column| scope.spawn(move |_| column.swap_rows(swaps)))
            });
        } else {
            world.columns().for_each(|column| column.swap_rows(swaps));
        }
        world.agents.relink();
        world.jumps_when_sorted = jumps(&world.agents.bodies);
        solvers.renumber(entries.iter().map(|entry| entry.old_row), &mut self.rows);
        // Walls are kept by chunk.
        world.agents.wake_all();
    }
}

fn jumps(bodies: &[AgentBody]) -> u64 {
    let is_jump = |pair: &&[AgentBody]| {
        pair[0].foot().distance_squared(pair[1].foot()) > (JUMP * JUMP) * pair[0].radius() * pair[0].radius()
    };
    bodies.windows(2).filter(is_jump).count() as u64
}

/// The place on a Z-order curve with cells of one metre.
fn morton(body: &AgentBody) -> u64 {
    const MASKS: [u64; 5] = [
        0x0000_ffff_0000_ffff,
        0x00ff_00ff_00ff_00ff,
        0x0f0f_0f0f_0f0f_0f0f,
        0x3333_3333_3333_3333,
        0x5555_5555_5555_5555,
    ];
    let spread = |metres: f32| {
        let cell = u64::from((metres as i32 as u32).wrapping_add(1 << 31));
        MASKS
            .into_iter()
            .zip([16, 8, 4, 2, 1])
            .fold(cell, |bits, (mask, shift)| (bits | bits << shift) & mask)
    };
    spread(body.foot().x) | spread(body.foot().z) << 1
}
