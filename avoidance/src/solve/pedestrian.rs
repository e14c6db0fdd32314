//! How people differ from the default model in following whoever is ahead. The numbers are fitted to measurements.

use super::batch::Batch;
use crate::lanes::{Lanes, V2};

/// The share of their pace that they lose for each who comes straight at them.
const SLOWING: f32 = 0.18;
/// The tangent by which they edge out from behind a leader when others come the other way, which sorts out the lanes.
const PEEK: f32 = 0.5;
/// How far others can push them past their pace, in top speeds: always, and more among those who come the other way.
const HASTE: [f32; 2] = [0.25, 0.34];

/// The speed that `headway` metres allow. It nears the top speed gradually, and falls with those who are `oncoming`.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn pace<L: Lanes>(batch: &Batch<'_, L>, headway: L, oncoming: L) -> L {
    let top = batch.max_speed.max(L::splat(1e-3));
    let share = (headway / (batch.time_gap * top).max(L::splat(1e-9))).min(L::splat(1e3));
    let eased = share / (L::one() + share * share * (share * share)).sqrt().sqrt();
    top * eased * (L::one() - oncoming.times(SLOWING)).max(L::splat(0.5))
}

/// `velocity`, turned away from a leader who is `aside` metres to the right.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn peek<L: Lanes>(batch: &Batch<'_, L>, velocity: V2<L>, aside: L, oncoming: L) -> V2<L> {
    let tangent = (aside / batch.radius).clamp(-L::one(), L::one()) * oncoming.min(L::one()).times(PEEK);
    velocity - velocity.right() * tangent
}

/// People do not let a crowd squeeze them through a door.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn unhurried<L: Lanes>(
    batch: &Batch<'_, L>,
    velocity: V2<L>,
    heading: V2<L>,
    pace: L,
    oncoming: L,
) -> V2<L> {
    let most = pace + batch.max_speed * (L::splat(HASTE[0]) + oncoming.min(L::one()).times(HASTE[1]));
    velocity - heading * (velocity.dot(heading) - most).max(L::zero())
}
