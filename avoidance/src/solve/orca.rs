//! The half-planes of van den Berg, Guy, Lin and Manocha, "Reciprocal n-Body Collision Avoidance".

use super::batch::Batch;
use super::plane::{Plane, Planes};
use crate::lanes::{Lanes, V2};

/// A velocity obstacle, as seen from a relative velocity. The escape is found in three stages, each of which ends in a
/// slow operation.
pub(super) struct Obstacle<L: Lanes> {
    pub from_cap: V2<L>,
    pub cap_radius: L,
    /// Whether a leg is nearer than the cap.
    pub is_on_leg: L::Mask,
    /// The length of that leg, or else of the way from the cap's centre.
    pub root: L,
}

/// A velocity at the very centre of the cap leaves it straight backwards.
#[cfg_attr(not(unoptimised), inline(always))]
fn is_centred<L: Lanes>(from_cap: V2<L>) -> L::Mask {
    from_cap.length_squared().lt(L::splat(1e-20))
}

impl<L: Lanes> Obstacle<L> {
    /// For discs `contact` apart when they touch. Overlapping discs get `1 / overlap_rate` seconds to part.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn new(
        offset: V2<L>,
        distance_squared: L,
        contact: L,
        relative_velocity: V2<L>,
        horizon_rate: L,
        overlap_rate: L,
    ) -> Self {
        let leg_squared = distance_squared - contact * contact;
        let is_apart = leg_squared.gt(L::zero());
        let rate = L::select(is_apart, horizon_rate, overlap_rate);
        let from_cap = relative_velocity - offset * rate;
        let from_cap_squared = from_cap.length_squared();
        let towards = from_cap.dot(offset);
        let faces_cap = towards.lt(L::zero()) & (towards * towards).gt(contact * contact * from_cap_squared);
        let is_on_leg = is_apart & !faces_cap;
        // Both cases need one root and one quotient, so they share them.
        let radial_squared = L::select(is_centred(from_cap), distance_squared, from_cap_squared);
        let root = L::select(is_on_leg, leg_squared, radial_squared).sqrt();
        Self { from_cap, cap_radius: contact * rate, is_on_leg, root }
    }

    /// The outward normal at the nearest point of its edge.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn normal(&self, offset: V2<L>, distance_squared: L, contact: L) -> V2<L> {
        let &Self { from_cap, is_on_leg, root, .. } = self;
        let scale = L::one() / L::select(is_on_leg, distance_squared, root);
        let radial = V2::select(is_centred(from_cap), -offset, from_cap);
        let leg = L::select(offset.cross(from_cap).lt(L::zero()), -root, root);
        V2::select(is_on_leg, offset.right() * leg - offset * contact, radial) * scale
    }

    /// The least change of velocity along `normal` that leaves it; negative if the velocity is outside already. Legs are
    /// tangent to the cap, so one formula does for both.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn depth(&self, normal: V2<L>) -> L {
        self.cap_radius - self.from_cap.dot(normal)
    }
}

#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn add_planes<L: Lanes>(batch: &Batch<'_, L>, planes: &mut Planes) {
    let (horizon_rate, step_rate) = (L::one() / batch.time_horizon, batch.step_rate);
    for rank in 0..batch.ranks {
        let neighbour = batch.neighbour(rank);
        let relation = batch.relation(rank, neighbour.rank_and_flags);
        let (offset, squared) = batch.distinct_offset(rank, neighbour.offset);
        let relative_velocity = batch.velocity - neighbour.velocity;
        let obstacle =
            Obstacle::new(offset, squared, neighbour.contact, relative_velocity, horizon_rate, step_rate);
        let normal = obstacle.normal(offset, squared, neighbour.contact);
        let depth = obstacle.depth(normal);
        let share = L::select(relation.is_mutual, L::splat(0.5), L::one());
        planes
            .push(Plane { normal, offset: normal.dot(batch.velocity) + share * depth }.only(relation.exists));
    }
}
