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

/// From this many agents on, this sort and the solvers' take turns with their memory.
const LARGE_CROWD: usize = 1 << 17;

/// Consecutive rows further apart than this many radii are a jump.
const JUMP: f32 = 64.0;

#[derive(Default)]
pub(super) struct RowOrder {
    /// First a place on the curve above a row. Once those are sorted, each is used as two words.
    entries: Vec<u64>,
    rows: Vec<u32>,
}

impl RowOrder {
    pub fn memory_bytes(&self) -> usize {
        self.entries.capacity() * size_of::<u64>() + self.rows.capacity() * size_of::<u32>()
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
        let is_large = agents.len() >= LARGE_CROWD;
        if is_large {
            solvers.drop_sort();
        }
        let Self { entries, rows } = self;
        sort_along_curve(&agents.bodies, entries, rows, step.parallel);
        solvers.renumber(rows);

        // One swap for each row in turn brings its agent in. The words are where the agent that had this row is now, and
        // which row the agent had that is here now.
        let words: &mut [[u32; 2]] = bytemuck::cast_slice_mut(entries);
        words.iter_mut().zip(0..).for_each(|(words, row)| *words = [row; 2]);
        for (row, old_row) in rows.iter_mut().enumerate() {
            let (place, displaced) = (words[*old_row as usize][0], words[row][1]);
            (words[displaced as usize][0], words[place as usize][1], *old_row) = (place, displaced, place);
        }
        let swaps = &*rows;
        if step.parallel {
            rayon::scope(|scope| {
                world.columns().for_each(|column| scope.spawn(move |_| column.swap_rows(swaps)))
            });
        } else {
            world.columns().for_each(|column| column.swap_rows(swaps));
        }
        world.agents.relink();
        world.jumps_when_sorted = jumps(&world.agents.bodies);
        // Walls are kept by chunk.
        world.agents.wake_all();
        if is_large {
            *self = Self::default();
        }
    }
}

fn jumps(bodies: &[AgentBody]) -> u64 {
    let is_jump = |pair: &&[AgentBody]| {
        pair[0].foot().distance_squared(pair[1].foot()) > (JUMP * JUMP) * pair[0].radius() * pair[0].radius()
    };
    bodies.windows(2).filter(is_jump).count() as u64
}

/// Fills `rows` in the order of a Z-order curve. Its cells are of one metre, unless a key then leaves no room for a row.
fn sort_along_curve(bodies: &[AgentBody], entries: &mut Vec<u64>, rows: &mut Vec<u32>, parallel: bool) {
    let cell = |body: &AgentBody| [body.foot().x as i32, body.foot().z as i32];
    let furthest = bodies.iter().flat_map(cell).fold(1, |bits, axis| bits | axis.unsigned_abs());
    let (axis_bits, row_bits) = ((furthest.ilog2() + 2).min(32), bodies.len().max(1).ilog2() + 1);
    let dropped = (2 * axis_bits + row_bits).saturating_sub(64);
    let place = |body| morton(cell(body).map(|axis| (axis as u32).wrapping_add(1 << (axis_bits - 1))));
    entries.clear();
    entries.extend(bodies.iter().zip(0..).map(|(body, row)| place(body) >> dropped << row_bits | row));
    if parallel {
        entries.par_sort_unstable();
    } else {
        entries.sort_unstable();
    }
    rows.clear();
    rows.extend(entries.iter().map(|entry| (entry & ((1 << row_bits) - 1)) as u32));
}

fn morton([x, z]: [u32; 2]) -> u64 {
    const MASKS: [u64; 5] = [
        0x0000_ffff_0000_ffff,
        0x00ff_00ff_00ff_00ff,
        0x0f0f_0f0f_0f0f_0f0f,
        0x3333_3333_3333_3333,
        0x5555_5555_5555_5555,
    ];
    let spread = |cell: u32| {
        MASKS
            .into_iter()
            .zip([16, 8, 4, 2, 1])
            .fold(u64::from(cell), |bits, (mask, shift)| (bits | bits << shift) & mask)
    };
    spread(x) | spread(z) << 1
}
