//! The agents take their safe velocities, and those who are held up resolve their contacts.

use glam::Vec3;
use throng_nav::NavMesh;

use super::hints::Hints;
use super::steer::Steered;
use crate::agents::{Agents, Beat, Expiry, Sleep, Traits};
use crate::avoid::{IS_AGENT, Solvers};
use crate::base::chunks::{self, CHUNK, PerChunk, ROWS_AHEAD, Shortlist};
use crate::base::clock::Step;
use crate::base::math::{accelerate, limited};
use crate::base::profiler::zone;
use crate::resting::{Arrival, arrival_beside};
use crate::world::World;
use crate::yielding::{Contacts, Decision, is_held_up};

/// How many others can touch an agent of their size.
const MOST_TOUCHING: usize = 6;

/// What one chunk's contacts have come to. It takes effect when every chunk is done.
#[derive(Default)]
pub(super) struct Verdicts {
    pub decisions: Vec<Decision>,
    pub arrivals: Vec<Arrival>,
    /// The rows of large bodies that push through a crowd at rest.
    pub ploughs: Vec<u32>,
}

impl Verdicts {
    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>()
            + self.decisions.capacity() * size_of::<Decision>()
            + self.arrivals.capacity() * size_of::<Arrival>()
            + self.ploughs.capacity() * size_of::<u32>()
    }
}

/// Of `world`, it changes only velocities and who sleeps.
pub(super) fn run(
    world: &mut World,
    nav: &NavMesh,
    solvers: &Solvers,
    steered: &[Steered],
    verdicts: &mut Vec<Verdicts>,
    step: Step,
) {
    let World { agents: Agents { table, slots, profiles, .. }, routing, traffic, yielding, .. } = world;
    let contacts = Contacts {
        nav,
        solvers,
        slots,
        profiles,
        ids: &table.ids,
        bodies: &table.bodies,
        intents: &table.intents,
        clearances: &table.clearances,
        routes: &routing.routes,
        goals: &routing.goals,
        pursuits: &routing.pursuits,
        corner_lists: &routing.corner_lists,
        steerings: &traffic.table.steerings,
        stances: &yielding.stances,
        maneuvers: &yielding.maneuvers,
        hand: step.hand,
    };
    let len = table.ids.len();
    let tasks = (
        (&mut table.velocities[..], &mut table.expiries[..], &mut table.in_company[..]),
        &mut table.sleeps[..],
        PerChunk::new(verdicts, len),
    );
    chunks::for_each(
        len,
        tasks,
        step.parallel,
        |first, ((velocities, expiries, in_company), sleeps, verdicts)| {
            zone!("safe velocity task");
            let held_up = take_velocities(
                &contacts,
                first,
                (velocities, expiries, in_company),
                sleeps,
                &steered[first / CHUNK].hints,
                step,
            );
            resolve_contacts(&contacts, first, &held_up, velocities, verdicts.own(), step);
        },
    );
}

/// Returns the rows that are held up, if it is their turn to do something about it.
#[inline(always)]
fn take_velocities(
    contacts: &Contacts<'_>,
    first: usize,
    (velocities, expiries, in_company): (&mut [Vec3], &mut [Expiry], &mut [bool]),
    sleeps: &mut [Sleep],
    hints: &[Hints],
    step: Step,
) -> Shortlist {
    let (sole, period) = (contacts.solvers.sole(), step.turn_period());
    let mut held_up = Shortlist::new();
    let rows = velocities.iter_mut().zip(expiries).zip(sleeps).zip(hints).zip(&contacts.ids[first..]);
    for (index, ((((velocity, expiry), sleep), &hints), id)) in rows.enumerate() {
        if hints.contains(Hints::COASTS) {
            continue;
        }
        let row = first + index;
        let answer = match sole {
            Some((solver, first_row)) => {
                solver.prepare(first_row + row + ROWS_AHEAD);
                solver.safe_velocity(first_row + row).map(|safe| (safe, solver.flags_beside(first_row + row)))
            }
            None => contacts.solvers.answer(row),
        };
        *expiry = Expiry::of_rate(match sole {
            Some((solver, first_row)) => solver.expiry_rate(first_row + row),
            None => contacts.solvers.expiry_rate(row),
        });
        let flags = answer.map_or(0, |(_, flags)| flags) | Hints::BACKS_OFF.bits();
        in_company[index] = flags & IS_AGENT != 0;
        match answer {
            Some((safe, _)) if sleep.is_active() && hints.contains(Hints::PLAIN) => {
                *velocity = safe + Vec3::ZERO
            }
            _ if sleep.is_asleep() && answer.is_none_or(|(safe, _)| safe == Vec3::ZERO) => continue,
            _ => {
                // Adding zero turns -0 into 0, which a sleeper would keep and a waker might not.
                *velocity = final_velocity(contacts, row, *velocity, answer.map(|(safe, _)| safe), step.dt)
                    + Vec3::ZERO;
                if *velocity != Vec3::ZERO {
                    sleep.wake();
                }
            }
        }
        let beat = if hints.contains(Hints::SELDOM) { contacts.intents[row].beat } else { Beat::default() };
        held_up.push_if(index, (hints.bits() & flags != 0) & beat.is_turn(step, id.index(), period));
    }
    held_up.retain(|index| {
        hints[index].intersects(Hints::STALLED | Hints::BACKS_OFF)
            | is_held_up(velocities[index], contacts.intents[first + index].velocity)
    });
    held_up
}

#[inline(always)]
fn final_velocity(contacts: &Contacts<'_>, row: usize, current: Vec3, safe: Option<Vec3>, dt: f32) -> Vec3 {
    let (body, route) = (&contacts.bodies[row], &contacts.routes[row]);
    if body.is(Traits::ON_LINK) {
        return current;
    }
    if body.has_lost_ground() {
        return Vec3::ZERO;
    }
    let template = &contacts.profiles.get(body.profile()).template;
    let velocity = match safe {
        Some(safe) if !template.immovable && !body.is_braced() => safe,
        _ => accelerate(current, contacts.intents[row].velocity, body.acceleration() * dt),
    };
    // No step carries past the route's end.
    if route.is_walking()
        && route.after_corner() < body.speed() * dt
        && !body.is_driven()
        && !contacts.stances[row].gives_way()
    {
        let to_corner = body.flatten(route.corner() - body.foot());
        if velocity.length_squared() * dt * dt > to_corner.length_squared() {
            return limited(velocity, (to_corner.length() + route.after_corner()) / dt);
        }
    }
    velocity
}

#[inline(always)]
fn resolve_contacts(
    contacts: &Contacts<'_>,
    first: usize,
    held_up: &Shortlist,
    velocities: &[Vec3],
    verdicts: &mut Verdicts,
    step: Step,
) {
    let rows = held_up.iter().map(|index| first + index);
    // Each of these loops asks for what the next one reads.
    if let Some((solver, first_row)) = contacts.solvers.sole() {
        for row in rows.clone() {
            solver.prepare_neighbours(first_row + row);
            contacts.prefetch(row);
        }
        for row in rows.clone() {
            let near = solver.neighbours(first_row + row).take(MOST_TOUCHING);
            near.for_each(|other| contacts.prefetch(other.saturating_sub(first_row)));
        }
    }
    verdicts.decisions.clear();
    verdicts.arrivals.clear();
    verdicts.ploughs.clear();
    for row in rows {
        verdicts.ploughs.extend(contacts.ploughs(row).then_some(row as u32));
        if let Some(decision) = contacts.step_apart(row, step) {
            verdicts.decisions.push(decision);
            continue;
        }
        let arrive = |other| arrival_beside(contacts, row, other);
        verdicts.arrivals.extend(contacts.resolve(
            row,
            velocities[row - first],
            &mut verdicts.decisions,
            arrive,
        ));
    }
}
