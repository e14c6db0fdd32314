//! Avoidance in three dimensions: the two layers of the [crowd model](super::crowd), with half-spaces.

use super::Choice;
use super::batch::{Batch, COINCIDENT};
use super::crowd::{closing_limit, firmness, share_used};
use super::encounters::room;
use super::manner::{Manner, PERSON};
use super::orca::Obstacle;
use crate::lanes::{Column, Lanes, Mask, V2, V3};
use crate::records::FAR;

/// How often the half-spaces are gone through.
const SWEEPS: usize = 2;

/// They are spaced and cushioned as people are.
const MANNER: Manner<f32> = PERSON;

/// Allows the velocities whose component along the unit normal is at least the offset.
#[derive(Clone, Copy)]
struct HalfSpace([Column; 4]);

impl HalfSpace {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn new<L: Lanes>(normal: V3<L>, offset: L, lanes: L::Mask) -> Self {
        let normal = V3::select(lanes, normal, V3::zero());
        let offset = L::select(lanes, offset, L::splat(-FAR));
        Self([Column::of(normal.x), Column::of(normal.y), Column::of(normal.z), Column::of(offset)])
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn get<L: Lanes>(&self) -> (V3<L>, L) {
        let [x, y, z, offset] = &self.0;
        (V3::new(x.get(0), y.get(0), z.get(0)), offset.get(0))
    }
}

#[derive(Default)]
pub(super) struct Scratch {
    /// Each with the push that it has given.
    soft: Vec<(HalfSpace, Column)>,
    hard: Vec<HalfSpace>,
    /// The same for every neighbour, also those that it cannot reach in this step.
    limits: Vec<HalfSpace>,
}

#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn solve<L: Lanes>(batch: &Batch<'_, L>, scratch: &mut Scratch) -> Choice<L> {
    let [height, velocity_z, ..] = L::transpose(&batch.layout.verticals[batch.own_slots[0] as usize..], 0);
    let current = V3::new(batch.velocity.x, batch.velocity.y, velocity_z);
    let wish = V3::new(batch.wish.x, batch.wish.y, batch.wish_z);
    let flags = add_half_spaces(batch, height, current, wish, scratch);

    let (mut velocity, mut strain) = (wish, L::zero());
    for _sweep in 0..SWEEPS {
        strain = L::zero();
        for (half_space, push) in scratch.soft.iter_mut().rev() {
            let ((normal, offset), pushed) = (half_space.get::<L>(), push.get::<L>(0));
            let total = (offset - normal.dot(velocity) + pushed).times(MANNER.stiffness).max(L::zero());
            velocity = velocity + normal * (total - pushed);
            push.set(0, total);
            strain = strain.max(total);
        }
    }
    let is_creeping =
        wish.length_squared().le(L::zero()) & velocity.length_squared().lt(batch.creep() * batch.creep());
    let target = V3::select(is_creeping, V3::zero(), velocity.limited(batch.max_speed));
    velocity = current.towards(target, batch.velocity_step).limited(batch.max_speed);

    for _sweep in 0..SWEEPS {
        for half_space in &scratch.hard {
            let (normal, offset) = half_space.get::<L>();
            velocity = velocity + normal * (offset - normal.dot(velocity)).max(L::zero());
        }
    }
    // Rest satisfies every hard half-space, so slowing down removes what the sweeps left.
    for half_space in &scratch.hard {
        let (normal, offset) = half_space.get::<L>();
        let along = normal.dot(velocity);
        velocity = V3::select(along.lt(offset - L::splat(1e-3)), velocity * (offset / along), velocity);
    }

    // Adding zero turns -0 into 0, whose sign would otherwise depend on the batch.
    velocity = V3::select(batch.is_movable, velocity + V3::zero(), wish);
    let mut used = L::zero();
    for limit in &scratch.limits {
        let (normal, offset) = limit.get::<L>();
        used = used.max(share_used(-normal.dot(velocity), -offset, batch.is_movable));
    }
    Choice { velocity, flags, used, is_infeasible: batch.is_movable & strain.gt(batch.max_speed) }
}

/// Returns the flags of those beside each agent.
#[cfg_attr(not(unoptimised), inline(always))]
fn add_half_spaces<L: Lanes>(
    batch: &Batch<'_, L>,
    height: L,
    current: V3<L>,
    wish: V3<L>,
    scratch: &mut Scratch,
) -> L {
    scratch.soft.clear();
    scratch.hard.clear();
    scratch.limits.clear();
    let planned = current + (wish - current).times(MANNER.intent);
    let per_speed = L::one() / batch.max_speed.max(L::splat(1e-3));
    let (horizon_rate, step_rate) = (L::one() / batch.time_horizon, batch.step_rate);
    let (mut firm, mut flags) = (L::one(), L::zero());
    for rank in 0..batch.ranks {
        let neighbour = batch.neighbour(rank);
        let relation = batch.relation(rank, neighbour.rank_and_flags);
        let [their_height, velocity_z, wish_z, ..] = L::gather(&batch.layout.verticals, batch.slots(rank), 0);
        let their_velocity = V3::new(neighbour.velocity.x, neighbour.velocity.y, velocity_z);
        let their_wish = V3::new(neighbour.wish.x, neighbour.wish.y, wish_z);
        let mut offset = V3::new(neighbour.offset.x, neighbour.offset.y, their_height - height);
        let is_coincident = relation.exists & offset.length_squared().lt(L::splat(COINCIDENT));
        if is_coincident.any() {
            offset = V3::select(is_coincident, batch.made_up_offset(rank, is_coincident), offset);
        }
        let (towards, distance) = offset.direction_and_length();
        let contact = neighbour.contact;
        flags = relation.add_flags(flags, distance, contact);

        if rank == 0 {
            firm = firmness(distance, contact, relation.keeps_off);
        }
        let gap = (distance - contact * firm) * step_rate;
        let allowed =
            closing_limit(gap, current.dot(towards), their_velocity.dot(towards), relation.keeps_off);
        scratch.limits.push(HalfSpace::new(-towards, -allowed, relation.exists));
        let can_touch = relation.exists & allowed.lt(batch.max_speed);
        if can_touch.any() {
            scratch.hard.push(HalfSpace::new(-towards, -allowed, can_touch));
        }

        let their_plan = their_velocity + (their_wish - their_velocity).times(MANNER.intent);
        let relative = planned - V3::select(relation.keeps_off, their_plan, their_velocity);
        // To the side that it keeps to, and for vertical flight along x: no direction is left unbent.
        let relative = relative
            + V3::new(relative.z - relative.y, relative.x, L::zero()).times(MANNER.bias * batch.hand);
        let room = room(
            contact,
            (wish.length_squared() + their_wish.length_squared()) * per_speed * per_speed,
            L::splat(MANNER.comfort),
        );
        let rate = L::select(distance.gt(room), horizon_rate, L::splat(MANNER.parting_rate).min(step_rate));

        // The obstacle is round about the line between the two, so its section through the velocity is flat ORCA's.
        let closing = relative.dot(towards);
        let (aside, sideways) = (relative - towards * closing).direction_and_length();
        let flat_offset = V2::new(distance, L::zero());
        let flat_velocity = V2::new(closing, sideways);
        let obstacle = Obstacle::new(flat_offset, distance * distance, room, flat_velocity, rate, rate);
        let escape = obstacle.normal(flat_offset, distance * distance, room);
        let normal = towards * escape.x + aside * escape.y;
        let share = L::select(relation.is_mutual, L::splat(0.5), L::one());
        let half_space =
            HalfSpace::new(normal, normal.dot(planned) + share * obstacle.depth(escape), relation.is_dodged);
        scratch.soft.push((half_space, Column::ZERO));
    }
    flags
}
