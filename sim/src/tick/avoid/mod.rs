//! The `neighbours` and `avoid` phases: the columns go to the solvers, and safe velocities come back.

mod solvers;
mod source;

use glam::Vec3;
use rayon::prelude::*;

use super::chunks::{Chunk, Cues, ROWS_AHEAD, Shortlist};
use super::company::{Company, is_held_up};
use super::{Step, accelerate};
use crate::Crowd;
use crate::frame::limited;
use crate::profiler::zone;
use crate::state::{ASLEEP, CHUNK, Marks, Mode, Traits};
pub(crate) use solvers::Avoiders;
pub(super) use source::describe;

/// How many others can touch an agent of their size.
const MOST_TOUCHING: usize = 6;

pub(super) fn find_neighbours(crowd: &mut Crowd, step: Step) {
    let simd = crowd.simd();
    let (state, chunks, avoiders) = (&crowd.state, &crowd.scratch.chunks, &mut crowd.scratch.avoiders);
    avoiders.prepare(state, chunks);
    avoiders.for_each(state, chunks, |solver, source| {
        solver.set_parallel(step.parallel);
        let outcome = solver.set_simd(simd).and_then(|()| solver.find_neighbours(source, step.dt));
        debug_assert!(outcome.is_ok(), "the level and the time step were checked on the way in");
    });
}

pub(super) fn run(crowd: &mut Crowd, step: Step) {
    let (state, chunks, avoiders) =
        (&mut crowd.state, &mut crowd.scratch.chunks, &mut crowd.scratch.avoiders);
    avoiders.for_each(state, chunks, |solver, source| solver.avoid(source));

    let (agents, rest, avoiders) = (&mut state.agents, &state.rest, &*avoiders);
    let company = Company {
        nav: &crowd.nav,
        rest,
        avoiders,
        ids: &agents.ids,
        footings: &agents.footings,
        walkers: &agents.walkers,
        wishes: &agents.wishes,
        routes: &agents.routes,
        deferences: &agents.deferences,
    };
    let tasks =
        (agents.velocities.par_chunks_mut(CHUNK), agents.calms.par_chunks_mut(CHUNK), chunks.par_iter_mut())
            .into_par_iter();
    tasks.enumerate().with_min_len(if step.parallel { 1 } else { usize::MAX }).for_each(
        |(number, (velocities, calms, chunk))| {
            hand_off(&company, number * CHUNK, velocities, calms, chunk, step)
        },
    );
}

/// Gives one chunk's rows their safe velocities, and lets those who are held up look round.
fn hand_off(
    company: &Company<'_>,
    first: usize,
    velocities: &mut [Vec3],
    calms: &mut [u8],
    chunk: &mut Chunk,
    step: Step,
) {
    zone!("hand-off task");
    let (sole, period) = (company.avoiders.sole(), step.turn_period());
    let mut lookers = Shortlist::new();
    let rows = velocities.iter_mut().zip(calms).zip(&chunk.cues).zip(&company.ids[first..]);
    for (index, (((velocity, calm), &cues), id)) in rows.enumerate() {
        let row = first + index;
        let answer = match sole {
            Some((solver, first_row)) => {
                solver.prepare(first_row + row + ROWS_AHEAD);
                solver.safe_velocity(first_row + row).map(|safe| (safe, solver.flags_beside(first_row + row)))
            }
            None => company.avoiders.answer(row),
        };
        match answer {
            Some((safe, _)) if *calm == 0 && cues.contains(Cues::PLAIN) => *velocity = safe + Vec3::ZERO,
            _ if *calm >= ASLEEP && answer.is_none_or(|(safe, _)| safe == Vec3::ZERO) => continue,
            _ => {
                // Adding zero turns -0 into 0, which a sleeper would keep and a waker might not.
                *velocity = final_velocity(company, row, *velocity, answer.map(|(safe, _)| safe), step.dt)
                    + Vec3::ZERO;
                if *velocity != Vec3::ZERO {
                    *calm = 0;
                }
            }
        }
        let signs = answer.map_or(0, |(_, signs)| signs) | Cues::BACKS_OFF.bits();
        lookers.push_if(index, (cues.bits() & signs != 0) & step.is_turn_of(id.index(), period));
    }
    lookers.retain(|index| {
        chunk.cues[index].intersects(Cues::STALLED | Cues::BACKS_OFF)
            | is_held_up(velocities[index], company.wishes[first + index].velocity)
    });
    prepare_to_look(company, lookers.iter().map(|index| first + index));
    lookers
        .iter()
        .for_each(|index| company.look_round(first + index, velocities[index], &mut chunk.responses));
}

/// Each pass asks for what the next one reads.
fn prepare_to_look(company: &Company<'_>, rows: impl Iterator<Item = usize> + Clone) {
    if let Some((solver, first_row)) = company.avoiders.sole() {
        for row in rows.clone() {
            solver.prepare_neighbours(first_row + row);
            company.prepare(row);
        }
        for row in rows {
            let near = solver.neighbours(first_row + row).take(MOST_TOUCHING);
            near.for_each(|other| company.prepare(other.saturating_sub(first_row)));
        }
    }
}

#[inline(always)]
fn final_velocity(company: &Company<'_>, row: usize, current: Vec3, safe: Option<Vec3>, dt: f32) -> Vec3 {
    let (footing, walker) = (&company.footings[row], &company.walkers[row]);
    if footing.is(Traits::ON_LINK) {
        return current;
    }
    if footing.is(Traits::USES_MESH) && footing.polygon == throng_nav::PolygonId::NONE {
        return Vec3::ZERO;
    }
    let template = &company.rest.profiles.get(footing.profile).template;
    let velocity = match safe {
        Some(safe) if !template.immovable => safe,
        _ => accelerate(current, company.wishes[row].velocity, template.acceleration * dt),
    };
    // No step carries past the route's end.
    if walker.mode == Mode::Walking
        && walker.beyond < footing.speed * dt
        && !walker.is(Marks::DRIVEN | Marks::YIELDS)
    {
        let to_corner = footing.flatten(walker.corner - footing.foot);
        if velocity.length_squared() * dt * dt > to_corner.length_squared() {
            return limited(velocity, (to_corner.length() + walker.beyond) / dt);
        }
    }
    velocity
}
