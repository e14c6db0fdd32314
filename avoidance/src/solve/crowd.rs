//! The default model, in two layers.
//!
//! The soft layer looks ahead. It takes ORCA's half-planes round a blend of what agents do and what they
//! want, and lets each give a little, so that a dense crowd keeps pressing on where ORCA would freeze.
//! The hard layer looks one step ahead. Two agents split the gap between them and neither crosses into the
//! other's part, which standing still always satisfies.

use super::batch::Batch;
use super::orca::{Escape, escape};
use super::plane::{Plane, Planes};
use super::program;
use crate::lanes::{Column, Lanes, Mask, V2};

/// The weight of the wish in the velocity that others plan round.
pub(super) const INTENT: f32 = 0.5;
/// The room that walkers like to keep, as a share of the summed radii.
pub(super) const COMFORT: f32 = 0.12;
/// The overlap at which the hard layer stops an agent, as a share of the summed radii.
pub(super) const GIVE: f32 = 0.02;
/// Deeper than this share, agents were put on top of each other and must be free to pass through.
pub(super) const TANGLED: f32 = 0.2;
/// Per second: how fast lost room is won back.
pub(super) const PARTING_RATE: f32 = 4.0;
/// An agent that wants to stand does not creep slower than this, in metres per second.
pub(super) const CREEP: f32 = 0.01;
pub(super) const SWEEPS: usize = 2;

pub(crate) fn tune(index: usize, default: f32) -> f32 {
    static T: std::sync::OnceLock<[f32; 24]> = std::sync::OnceLock::new();
    let v = T.get_or_init(|| {
        std::array::from_fn(|i| std::env::var(format!("T{i}")).ok().map_or(f32::NAN, |v| v.parse().unwrap()))
    })[index];
    if v.is_nan() { default } else { v }
}

#[derive(Default)]
pub(super) struct Scratch {
    soft: Planes,
    /// For each soft plane, the share of a violation that it corrects, and the push that it has given.
    springs: Vec<[Column; 2]>,
}

/// `hard` comes in holding the walls. Returns the velocity, and the lanes that had to break a soft plane.
#[inline(always)]
pub(super) fn solve<L: Lanes>(
    batch: &Batch<'_, L>,
    hard: &mut Planes,
    scratch: &mut Scratch,
) -> (V2<L>, L::Mask) {
    let Scratch { soft, springs } = scratch;
    let walls = hard.len();
    soft.clear();
    springs.resize(springs.len().max(batch.ranks), [Column::ZERO; 2]);
    let (t_intent, t_comfort, t_part, t_follow, t_near, t_far, t_right, t_bias, t_gap) = (
        tune(0, INTENT),
        tune(1, COMFORT),
        tune(2, PARTING_RATE),
        tune(3, 0.2),
        tune(4, 0.9),
        tune(5, 0.5),
        tune(6, 0.3),
        tune(7, 0.05),
        tune(8, 0.0),
    );

    let per_speed = L::one() / batch.max_speed.max(L::splat(1e-3));
    let (heading, wish_speed) = batch.wish.direction_and_length();
    let planned = batch.velocity + (batch.wish - batch.velocity).times(t_intent);
    let horizon_rate = L::one() / batch.time_horizon;
    let step_rate = 1.0 / batch.dt;
    let parting_rate = L::splat(t_part.min(step_rate));
    let mut oncoming = L::zero();
    let mut headway = L::splat(1e9);

    for (rank, [stiffness, push]) in springs[..batch.ranks].iter_mut().enumerate() {
        let neighbour = batch.neighbour(rank);
        let (offset, squared) = batch.distinct_offset(&neighbour);
        let distance = squared.sqrt();
        let per_distance = L::one() / distance;
        let towards = offset * per_distance;
        let contact = neighbour.contact;

        let gap = (distance - contact.times(1.0 - GIVE)).max(L::zero()).times(step_rate);
        let drift = (batch.velocity + neighbour.velocity).dot(towards);
        let allowed =
            L::select(neighbour.is_mutual, (gap + drift).times(0.5), gap + neighbour.velocity.dot(towards))
                .clamp(L::zero(), gap);
        let can_touch =
            neighbour.exists & allowed.lt(batch.max_speed) & distance.gt(contact.times(1.0 - TANGLED));
        if can_touch.any() {
            hard.push(Plane { normal: -towards, offset: -allowed }.only(can_touch));
        }

        let their_plan = V2::select(
            neighbour.is_mutual,
            neighbour.velocity + (neighbour.wish - neighbour.velocity).times(t_intent),
            neighbour.velocity,
        );
        let activity =
            ((batch.wish.length_squared() + neighbour.wish.length_squared()) * per_speed * per_speed)
                .min(L::one());
        let room = contact * (L::splat(1.0 - GIVE * 0.5) + activity.times(t_comfort));
        let relative = planned - their_plan;
        let relative = relative + relative.right().times(t_bias);
        let Escape { normal, depth } = escape(offset, squared, room, relative, horizon_rate, parting_rate);
        let behind =
            ((batch.wish + neighbour.wish).dot(towards) * per_speed).clamp(L::splat(-2.0), L::splat(2.0));
        let share = L::select(neighbour.is_mutual, L::splat(0.5) + behind.times(t_follow), L::one());
        soft.push(Plane { normal, offset: normal.dot(planned) + share * depth }.only(neighbour.exists));
        let nearness = (room * per_distance).min(L::one());
        stiffness.set(0, L::splat(t_far) + (nearness * nearness).times(t_near - t_far));
        push.set(0, L::zero());

        let ahead = towards.dot(heading).max(L::zero());
        let against = (-neighbour.wish.dot(heading) * per_speed).max(L::zero());
        oncoming = oncoming + L::select(neighbour.exists, ahead * against, L::zero());
        let is_in_line = neighbour.exists
            & ahead.gt(L::zero())
            & behind.gt(L::splat(0.5))
            & offset.cross(heading).abs().lt(contact)
            & neighbour.wish.dot(heading).gt(L::zero());
        headway = L::select(is_in_line, headway.min(distance - contact), headway);
    }

    let time_gap = batch.time_gap + L::splat(t_gap);
    let pace = headway.max(L::zero()) / time_gap;
    let turn = oncoming.times(t_right).min(L::splat(tune(9, 0.7)));
    let turned = (batch.wish + batch.wish.right() * turn) * (L::one() / (L::one() + turn * turn).sqrt());
    let mut velocity = V2::select(oncoming.gt(L::zero()), turned, batch.wish);
    velocity =
        V2::select(time_gap.gt(L::zero()) & pace.lt(wish_speed), velocity * (pace / wish_speed), velocity);

    let mut strain = L::zero();
    for _sweep in 0..tune(10, SWEEPS as f32) as usize {
        strain = L::zero();
        for (rank, [stiffness, push]) in springs[..batch.ranks].iter_mut().enumerate().rev() {
            let plane = soft.get::<L>(rank);
            let pushed = push.get::<L>(0);
            let total = ((plane.violation(velocity) + pushed) * stiffness.get(0)).max(L::zero());
            velocity = velocity + plane.normal * (total - pushed);
            push.set(0, total);
            strain = strain.max(total);
        }
        for wall in 0..walls {
            let plane = hard.get::<L>(wall);
            velocity = velocity + plane.normal * plane.violation(velocity).max(L::zero());
        }
    }

    let is_creeping = wish_speed.le(L::zero()) & velocity.length_squared().lt(L::splat(CREEP * CREEP));
    let target = V2::select(is_creeping, V2::zero(), velocity.limited(batch.max_speed));
    let target = batch.velocity.towards(target, batch.velocity_step);
    let outcome = program::nearest(hard, target, batch.max_speed, batch.is_movable);
    // Adding zero turns -0 into 0, whose sign would otherwise depend on how many planes the batch has.
    (V2::select(outcome.failed, V2::zero(), outcome.velocity) + V2::zero(), strain.gt(batch.max_speed))
}
