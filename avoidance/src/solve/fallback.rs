//! When plain ORCA leaves no velocity: the one that breaks the agents' planes least, and no wall's.
//! Such lanes are scattered, so they are queued and packed into full batches.

use super::Answer;
use super::batch::Batch;
use super::plane::{Plane, Planes};
use super::program::{self, Outcome, PARALLEL};
use crate::lanes::{Column, Lanes, Mask, V2, set_bits};
use crate::neighbours::GROUP;
use crate::records::FAR;

struct Problem {
    /// Within the group.
    slot: usize,
    first_plane: usize,
    walls: usize,
    agents: usize,
    /// Among the agents' planes.
    failed_at: usize,
    velocity: [f32; 2],
    max_speed: f32,
}

#[derive(Default)]
pub(super) struct Fallback {
    problems: Vec<Problem>,
    queued_planes: Vec<[f32; 3]>,
    agent_planes: Planes,
    /// The walls, and after them the planes of the current sub-problem.
    projected: Planes,
}

impl Fallback {
    /// Queues the failed lanes.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn queue<L: Lanes>(
        &mut self,
        batch: &Batch<'_, L>,
        planes: &Planes,
        walls: usize,
        outcome: &Outcome<L>,
    ) {
        let failed = outcome.failed.bits();
        let (x, y) = (Column::of(outcome.velocity.x), Column::of(outcome.velocity.y));
        let (failed_at, max_speed) = (Column::of(outcome.failed_at), Column::of(batch.max_speed));
        for lane in set_bits(failed) {
            self.problems.push(Problem {
                slot: batch.own_slots[lane] as usize % GROUP,
                first_plane: self.queued_planes.len(),
                walls,
                agents: planes.len() - walls,
                failed_at: (failed_at.bits()[lane] as usize).saturating_sub(walls),
                velocity: [x.0[lane], y.0[lane]],
                max_speed: max_speed.0[lane],
            });
            self.queued_planes.extend((0..planes.len()).map(|index| planes.lane(index, lane)));
        }
    }

    /// Solves and forgets everything that was queued.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn solve<L: Lanes>(&mut self, answers: &mut [Answer]) {
        let Self { problems, queued_planes, agent_planes, projected } = self;
        for problems in problems.chunks(L::WIDTH) {
            let open = Plane { normal: V2::<L>::zero(), offset: L::splat(-FAR) };
            projected.clear();
            agent_planes.clear();
            let [mut x, mut y, mut max_speed, mut failed_at] = [Column::ZERO; 4];
            for (lane, problem) in problems.iter().enumerate() {
                let (walls, agents) = queued_planes[problem.first_plane..].split_at(problem.walls);
                for (table, planes) in
                    [(&mut *projected, walls), (&mut *agent_planes, &agents[..problem.agents])]
                {
                    while table.len() < planes.len() {
                        table.push(open);
                    }
                    for (index, &plane) in planes.iter().enumerate() {
                        table.set_lane(index, lane, plane);
                    }
                }
                [x.0[lane], y.0[lane]] = problem.velocity;
                max_speed.0[lane] = problem.max_speed;
                failed_at.bits_mut()[lane] = problem.failed_at as u32;
            }
            let start = V2::new(x.get::<L>(0), y.get(0));
            let velocity =
                least_violation(agent_planes, projected, start, max_speed.get(0), failed_at.get(0));
            (x, y) = (Column::of(velocity.x), Column::of(velocity.y));
            for (lane, problem) in problems.iter().enumerate() {
                let velocity = &mut answers[problem.slot].velocity;
                (velocity[0], velocity[2]) = (x.0[lane], y.0[lane]);
            }
        }
        problems.clear();
        queued_planes.clear();
    }
}

#[cfg_attr(not(unoptimised), inline(always))]
fn least_violation<L: Lanes>(
    planes: &Planes,
    projected: &mut Planes,
    mut velocity: V2<L>,
    max_speed: L,
    failed_at: L,
) -> V2<L> {
    let walls = projected.len();
    let mut worst = L::zero();
    for index in 0..planes.len() {
        let plane = planes.get::<L>(index);
        let is_worse = !L::splat_bits(index as u32).int_lt(failed_at) & plane.violation(velocity).gt(worst);
        if !is_worse.any() {
            continue;
        }
        // Go as far into this plane as is possible while no earlier one is broken by more.
        projected.truncate(walls);
        for earlier in 0..index {
            let earlier = planes.get::<L>(earlier);
            let difference = earlier.normal - plane.normal;
            let length = difference.length_squared().sqrt();
            let scale = L::one() / length;
            let bisector =
                Plane { normal: difference * scale, offset: (earlier.offset - plane.offset) * scale };
            projected.push(bisector.only(length.gt(L::splat(PARALLEL))));
        }
        let outcome = program::furthest(projected, plane.normal, max_speed, is_worse);
        // The last velocity satisfies this sub-problem, so only rounding can fail it.
        velocity = V2::select(is_worse & !outcome.failed, outcome.velocity, velocity);
        worst = L::select(is_worse, plane.violation(velocity), worst);
    }
    velocity
}
