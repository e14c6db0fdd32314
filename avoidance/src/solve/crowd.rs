//! The default model, in two layers.
//!
//! The soft layer looks ahead. It takes ORCA's half-planes round a blend of what agents do and what they
//! want, and lets each give a little, so that a dense crowd keeps pressing on where ORCA would freeze.
//! The hard layer looks one step ahead. Two agents split the gap between them and neither crosses into the
//! other's part, which standing still always satisfies.

use super::Choice;
use super::batch::Batch;
use super::encounters::{self, GIVE, Survey, Traffic, survey};
use super::manner::Manner;
use super::plane::{Plane, Planes};
use super::sightings::{Seen, Sighting};
use super::{pedestrian, program};
use crate::lanes::{Column, Lanes, Mask, V2, V3};

/// Deeper than this share, an agent has slipped past the hard layer.
const SLIPPED: f32 = 0.022;
/// Between these shares of a pair that is not at rest, an agent stands still unless it can move out by this share of its speed. Sliding along a neighbour
/// is how it got there.
const SUNK: [f32; 2] = [0.035, 0.1];
const LEAST_PARTING: f32 = 0.15;
/// Deeper than this share, which is the most that we promise, an agent only has to move out of its deepest overlap.
const CRUSHED: f32 = 0.05;
/// Deeper than this share, agents were put on top of each other and must be free to pass through.
const TANGLED: f32 = 0.5;
/// The tangent of the sharpest turn away from those who come the other way.
const SHARPEST_SIDESTEP: f32 = 0.7;
/// Seconds over which a pushed agent changes its velocity, which keeps a dense crowd from shivering.
const SMOOTHING: f32 = 0.05;
/// A shuffle is slower than this share of the wished speed, and further off the wish than this cosine.
const SHUFFLE: [f32; 2] = [0.25, 0.7];
/// Neighbours go an agent's way if they want to at this share of its top speed.
const ACCORD: f32 = 0.5;

#[derive(Default)]
pub(super) struct Scratch {
    survey: encounters::Scratch,
    /// The speed at which it may close on each near neighbour.
    limits: Vec<Column>,
}

/// The share of the summed radii at which the hard layer stops an agent, given its nearest neighbour.
/// One that is already deeper in may press nearly as deep into others, or it could never get out. That does not go for
/// one that is being run over.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn firmness<L: Lanes>(distance: L, contact: L, keeps_off: L::Mask) -> L {
    let overlap = L::select(keeps_off, L::one() - distance / contact, L::zero());
    L::select(
        overlap.gt(L::splat(TANGLED)),
        L::splat(-1e9),
        L::one() - overlap.times(0.9).max(L::splat(GIVE)),
    )
}

/// The speed at which an agent may close on a neighbour. `gap` is the speed that would use up the space
/// between them in one step, and the others are their speeds along the line from agent to neighbour.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn closing_limit<L: Lanes>(gap: L, own: L, theirs: L, keeps_off: L::Mask) -> L {
    L::select(keeps_off, (gap + own + theirs).times(0.5), gap + theirs).min(gap).max(L::zero())
}

/// The share of its part of the gap that an agent uses in one step, if it closes on a neighbour at `speed`.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn share_used<L: Lanes>(speed: L, limit: L, exists: L::Mask) -> L {
    L::select(exists & speed.gt(L::zero()), speed / limit.max(speed), L::zero())
}

/// `hard` comes in holding the walls. `P` is the width of one register.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn solve<L: Lanes, P: Lanes>(
    batch: &Batch<'_, L>,
    hard: &mut Planes,
    scratch: &mut Scratch,
) -> Choice<L> {
    let (walls, first, limits) = (hard.len(), batch.first, &mut scratch.limits);
    let (heading, wish_speed) = batch.wish.direction_and_length();
    let Survey { sightings: all, encounters, near, flags, traffic } =
        survey::<L, P>(batch, heading, &mut scratch.survey);
    let (near, manner) = (&all[..near], Manner::<L>::of(batch.is_pedestrian));

    let turn = (traffic.oncoming * manner.sidestep).min(L::splat(SHARPEST_SIDESTEP));
    let turned = (batch.wish + batch.wish.right() * turn.times(batch.hand))
        * (L::one() / (L::one() + turn * turn).sqrt());
    let mut velocity = V2::select(turn.gt(L::zero()), turned, batch.wish);
    let (mut pace, mut following) = (traffic.headway / batch.time_gap, velocity);
    if batch.is_pedestrian.any() {
        pace =
            L::select(batch.is_pedestrian, pedestrian::pace(batch, traffic.headway, traffic.oncoming), pace);
        let peeking = pedestrian::peek(batch, velocity, traffic.leader_aside, traffic.oncoming);
        following = V2::select(batch.is_pedestrian, peeking, following);
    }
    velocity = V2::select(pace.lt(wish_speed), following * (pace / wish_speed), velocity);

    let mut is_sunk = L::zero().lt(L::zero());
    for rank in 0..near.len() {
        let seen = Seen::new(batch, near, rank);
        is_sunk = is_sunk | (seen.exists & seen.distance.lt(seen.contact.times(1.0 - SUNK[0])));
    }
    let closest = closest(batch, if is_sunk.any() { near } else { &all[..all.len().min(1)] });
    let firm = match &closest {
        Some(closest) => firmness(closest.distance, closest.contact, closest.keeps_off),
        None => L::one(),
    };
    // The nearest neighbour has the last word.
    for encounter in encounters.iter_mut().rev() {
        let plane = encounter.plane::<L>(first);
        let push = (plane.violation(velocity) * manner.stiffness).max(L::zero());
        encounter.push.set(first, push);
        velocity = velocity + plane.normal * push;
    }
    // Each push waits for the last, which leaves the processor time for this.
    if limits.len() < near.len() {
        limits.resize(near.len(), Column::ZERO);
    }
    for (rank, limit) in limits[..near.len()].iter_mut().enumerate() {
        limit.set(0, add_hard_plane(batch, &Seen::new(batch, near, rank), firm, hard));
    }
    velocity = off_walls(velocity, hard, walls);
    let mut strain = L::zero();
    for encounter in encounters.iter().rev() {
        let (plane, push) = (encounter.plane::<L>(first), encounter.push.get::<L>(first));
        let total = (((plane.offset + push) - plane.normal.dot(velocity)) * manner.stiffness).max(L::zero());
        velocity = (velocity - plane.normal * push) + plane.normal * total;
        strain = strain.max(total);
    }
    velocity = off_walls(velocity, hard, walls);

    if batch.is_pedestrian.any() {
        let unhurried = pedestrian::unhurried(batch, velocity, heading, pace, traffic.oncoming);
        velocity = V2::select(batch.is_pedestrian, unhurried, velocity);
    }
    let is_creeping = wish_speed.le(L::zero()) & velocity.length_squared().lt(batch.creep() * batch.creep());
    if let Some(closest) = closest.as_ref().filter(|_| batch.is_queueing.any()) {
        // One who stands still leans out of what it has slipped, which would otherwise last as long as the queue.
        let slip = (closest.contact.times(1.0 - GIVE) - closest.distance).max(L::zero());
        let leaning = closest.towards * (slip * batch.step_rate.times(-0.5));
        velocity =
            V2::select(would_shuffle(batch, &traffic, velocity, heading, wish_speed), leaning, velocity);
    }
    let target = velocity.limited(batch.max_speed);
    let eased = batch.velocity + (target - batch.velocity) * (batch.dt / L::splat(SMOOTHING)).min(L::one());
    let eased = eased + heading * ((target - eased).dot(heading).max(L::zero()) * manner.promptness);
    let target = V2::select(is_creeping, V2::zero(), V2::select(strain.gt(L::zero()), eased, target));
    let mut target = batch.velocity.towards(target, batch.velocity_step);
    if let Some(closest) = &closest {
        target = without_slip(target, closest, batch.step_rate);
    }
    let outcome = program::nearest(hard, target, batch.max_speed, batch.is_movable);
    // Adding zero turns -0 into 0, whose sign would otherwise depend on how many planes the batch has.
    let (mut velocity, mut used) =
        (V2::select(outcome.failed, V2::zero(), outcome.velocity) + V2::zero(), L::zero());
    // Those who are near only to others of the batch must not count.
    let lasting = batch.longest_move() * batch.step_rate.times(1.01);
    for (rank, limit) in limits[..near.len()].iter().enumerate() {
        let (seen, limit) = (Seen::new(batch, near, rank), limit.get::<L>(0));
        used = used.max(share_used(velocity.dot(seen.towards), limit, seen.exists & limit.lt(lasting)));
    }
    if let Some(closest) = closest.as_ref().filter(|_| is_sunk.any()) {
        velocity = V2::select(sinks(batch, velocity, wish_speed, closest, near), V2::zero(), velocity);
    }
    Choice {
        velocity: V3::new(velocity.x, velocity.y, batch.wish_z),
        flags,
        used,
        is_infeasible: strain.gt(batch.max_speed),
    }
}

#[cfg_attr(not(unoptimised), inline(always))]
fn off_walls<L: Lanes>(mut velocity: V2<L>, planes: &Planes, walls: usize) -> V2<L> {
    for wall in 0..walls {
        let plane = planes.get::<L>(wall);
        velocity = velocity + plane.normal * plane.violation(velocity).max(L::zero());
    }
    velocity
}

/// Whether an agent is [sunk](SUNK) into a neighbour, and `velocity` does too little about it.
#[cfg_attr(not(unoptimised), inline(always))]
fn sinks<L: Lanes>(
    batch: &Batch<'_, L>,
    velocity: V2<L>,
    wish_speed: L,
    closest: &Closest<L>,
    sightings: &[Sighting],
) -> L::Mask {
    let (mut sinks, mut is_in_pile) = (L::zero().lt(L::zero()), L::zero().lt(L::zero()));
    let (share, parting) =
        (closest.distance / closest.contact, velocity.length_squared().sqrt().times(-LEAST_PARTING));
    let sunk_at =
        L::select(share.lt(L::splat(1.0 - CRUSHED)), share + L::splat(1e-4), L::splat(1.0 - SUNK[0]));
    // Far from the origin, rounding can take away the part of a slow move that leads out.
    let moved = (batch.position + velocity * batch.dt) - batch.position;
    for rank in 0..sightings.len() {
        let Seen { exists, keeps_off, contact, distance, towards, wish, .. } =
            Seen::new(batch, sightings, rank);
        let is_sunk = exists & distance.lt(contact * sunk_at);
        let is_pressed = (wish_speed + wish.length_squared()).gt(L::zero());
        let stays_in = velocity.dot(towards).gt(parting) | moved.dot(towards).gt(L::zero());
        sinks = sinks | (is_sunk & keeps_off & is_pressed & stays_in);
        is_in_pile = is_in_pile | (exists & distance.lt(contact.times(1.0 - SUNK[1])));
    }
    sinks & !is_in_pile
}

/// The nearest neighbour, unless the agent is crushed deeper into a larger one.
struct Closest<L: Lanes> {
    exists: L::Mask,
    keeps_off: L::Mask,
    contact: L,
    distance: L,
    towards: V2<L>,
}

#[cfg_attr(not(unoptimised), inline(always))]
fn closest<L: Lanes>(batch: &Batch<'_, L>, sightings: &[Sighting]) -> Option<Closest<L>> {
    sightings.first()?;
    let Seen { exists, keeps_off, contact, distance, towards, .. } = Seen::new(batch, sightings, 0);
    let mut closest = Closest { exists, keeps_off, contact, distance, towards };
    for rank in 1..sightings.len() {
        let Seen { exists, keeps_off, contact, distance, towards, .. } = Seen::new(batch, sightings, rank);
        let is_crushed = exists & distance.lt(contact.times(1.0 - CRUSHED));
        let is_deeper = is_crushed & (distance * closest.contact).lt(closest.distance * contact);
        closest.contact = L::select(is_deeper, contact, closest.contact);
        closest.keeps_off = (is_deeper & keeps_off) | (!is_deeper & closest.keeps_off);
        closest.distance = L::select(is_deeper, distance, closest.distance);
        closest.towards = V2::select(is_deeper, towards, closest.towards);
    }
    Some(closest)
}

/// Whether an agent waits close behind another in a queue, and `velocity` would only shift it about. Where some of its
/// neighbours want another way, as at the head of the queue, such shifts are what gets them loose.
#[cfg_attr(not(unoptimised), inline(always))]
fn would_shuffle<L: Lanes>(
    batch: &Batch<'_, L>,
    traffic: &Traffic<L>,
    velocity: V2<L>,
    heading: V2<L>,
    wish_speed: L,
) -> L::Mask {
    let speed = velocity.length_squared().sqrt();
    batch.is_queueing
        & traffic.headway.lt(batch.radius)
        & traffic.accord.gt(L::splat(ACCORD))
        & speed.lt(wish_speed.times(SHUFFLE[0]))
        & velocity.dot(heading).lt(speed.times(SHUFFLE[1]))
}

/// The hard layer only keeps an overlap from growing, so what rounding and walls add to it would mount up. An agent
/// that has slipped into its nearest neighbour moves out, whatever it would rather do.
#[cfg_attr(not(unoptimised), inline(always))]
fn without_slip<L: Lanes>(velocity: V2<L>, nearest: &Closest<L>, step_rate: L) -> V2<L> {
    let slip = (nearest.contact.times(1.0 - SLIPPED) - nearest.distance).min(nearest.contact.times(GIVE));
    let excess = velocity.dot(nearest.towards) + slip * step_rate.times(0.5);
    let has_slipped = nearest.exists & slip.gt(L::zero()) & excess.gt(L::zero());
    V2::select(has_slipped, velocity - nearest.towards * excess, velocity)
}

/// Returns the speed at which the agent may close on the neighbour.
#[cfg_attr(not(unoptimised), inline(always))]
fn add_hard_plane<L: Lanes>(batch: &Batch<'_, L>, seen: &Seen<L>, firm: L, hard: &mut Planes) -> L {
    let gap = (seen.distance - seen.contact * firm) * batch.step_rate;
    let limit =
        closing_limit(gap, batch.velocity.dot(seen.towards), seen.velocity.dot(seen.towards), seen.keeps_off);
    let can_touch = seen.exists & limit.lt(batch.max_speed);
    hard.push_if(Plane { normal: -seen.towards, offset: -limit }.only(can_touch), can_touch.any());
    limit
}
