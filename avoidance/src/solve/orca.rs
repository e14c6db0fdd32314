//! The half-planes of van den Berg, Guy, Lin and Manocha, "Reciprocal n-Body Collision Avoidance".

use super::batch::Batch;
use super::plane::{Plane, Planes};
use crate::lanes::{Lanes, V2};

/// The least change of relative velocity that leaves a velocity obstacle.
pub(super) struct Escape<L> {
    /// The obstacle's outward normal at the nearest point of its edge.
    pub normal: V2<L>,
    /// The change along `normal`; negative if the velocity is already outside.
    pub depth: L,
}

/// For discs `contact` apart when they touch. Overlapping discs get `1 / overlap_rate` seconds to part.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn escape<L: Lanes>(
    offset: V2<L>,
    distance_squared: L,
    contact: L,
    relative_velocity: V2<L>,
    horizon_rate: L,
    overlap_rate: L,
) -> Escape<L> {
    let leg_squared = distance_squared - contact * contact;
    let is_apart = leg_squared.gt(L::zero());
    let rate = L::select(is_apart, horizon_rate, overlap_rate);
    let from_cap = relative_velocity - offset * rate;
    let from_cap_squared = from_cap.length_squared();
    let towards = from_cap.dot(offset);
    let faces_cap = towards.lt(L::zero()) & (towards * towards).gt(contact * contact * from_cap_squared);
    let is_on_leg = is_apart & !faces_cap;

    // A velocity at the very centre of the cap leaves it straight backwards.
    let is_centred = from_cap_squared.lt(L::splat(1e-20));
    let radial = V2::select(is_centred, -offset, from_cap);
    // Both cases need one root and one quotient, so they share them.
    let root =
        L::select(is_on_leg, leg_squared, L::select(is_centred, distance_squared, from_cap_squared)).sqrt();
    let scale = L::one() / L::select(is_on_leg, distance_squared, root);
    let leg = L::select(offset.cross(from_cap).lt(L::zero()), -root, root);
    let normal = V2::select(is_on_leg, offset.right() * leg - offset * contact, radial) * scale;
    // Legs are tangent to the cap, so one formula measures the depth for both.
    Escape { normal, depth: contact * rate - from_cap.dot(normal) }
}

#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn add_planes<L: Lanes>(batch: &Batch<'_, L>, planes: &mut Planes) {
    let (horizon_rate, step_rate) = (L::one() / batch.time_horizon, batch.step_rate);
    for rank in 0..batch.ranks {
        let neighbour = batch.neighbour(rank);
        let (offset, squared) = batch.distinct_offset(&neighbour);
        let relative_velocity = batch.velocity - neighbour.velocity;
        let Escape { normal, depth } =
            escape(offset, squared, neighbour.contact, relative_velocity, horizon_rate, step_rate);
        let share = L::select(neighbour.is_mutual, L::splat(0.5), L::one());
        planes.push(
            Plane { normal, offset: normal.dot(batch.velocity) + share * depth }.only(neighbour.exists),
        );
    }
}
