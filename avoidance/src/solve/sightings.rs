//! The lines from a batch of walkers to their neighbours.

use super::batch::{Batch, COINCIDENT};
use crate::lanes::{Column, Lanes, Mask, V2};

/// The members' neighbours of one rank. It is in columns, so that it can be written at one width and read at another.
#[derive(Clone, Copy)]
pub(super) struct Sighting {
    pub offset: V2<Column>,
    pub velocity: V2<Column>,
    pub wish: V2<Column>,
    pub contact: Column,
    pub rank_and_flags: Column,
    pub squared: Column,
    pub distance: Column,
    pub towards: V2<Column>,
    /// The masks of a [relation](super::batch::Relation).
    pub is_dodged: Column,
    pub is_mutual: Column,
    pub keeps_off: Column,
}

impl Sighting {
    pub const NOBODY: Self = Self {
        offset: V2::ZERO,
        velocity: V2::ZERO,
        wish: V2::ZERO,
        contact: Column::ZERO,
        rank_and_flags: Column::ZERO,
        squared: Column::ZERO,
        distance: Column::ZERO,
        towards: V2::ZERO,
        is_dodged: Column::ZERO,
        is_mutual: Column::ZERO,
        keeps_off: Column::ZERO,
    };

    #[cfg_attr(not(unoptimised), inline(always))]
    fn aim<L: Lanes>(&mut self, first: usize, offset: V2<L>, squared: L) {
        self.offset.set(first, offset);
        self.squared.set(first, squared);
        self.distance.set(first, squared.sqrt());
    }
}

/// What the hard layer reads of a [`Sighting`].
pub(super) struct Seen<L: Lanes> {
    pub exists: L::Mask,
    pub keeps_off: L::Mask,
    pub velocity: V2<L>,
    pub wish: V2<L>,
    pub contact: L,
    pub distance: L,
    pub towards: V2<L>,
}

impl<L: Lanes> Seen<L> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn new(batch: &Batch<'_, L>, sightings: &[Sighting], rank: usize) -> Self {
        let (seen, first) = (&sightings[rank], batch.first);
        Self {
            exists: batch.has(rank),
            keeps_off: seen.keeps_off.mask::<L>(first),
            velocity: seen.velocity.get(first),
            wish: seen.wish.get(first),
            contact: seen.contact.get(first),
            distance: seen.distance.get(first),
            towards: seen.towards.get(first),
        }
    }
}

pub(super) struct Sight<L> {
    /// How many ranks are near: the others are out of every agent's reach in the longest step that can follow.
    pub near: usize,
    /// The flags of those beside each agent.
    pub flags: L,
}

/// Fills the batch's lanes of a sighting for each rank. Each loop is short, so that its values stay in registers and the
/// processor can work on several ranks at once.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn look<L: Lanes>(batch: &Batch<'_, L>, sightings: &mut [Sighting]) -> Sight<L> {
    let first = batch.first;
    for (rank, seen) in sightings.iter_mut().enumerate() {
        let neighbour = batch.neighbour(rank);
        seen.velocity.set(first, neighbour.velocity);
        seen.wish.set(first, neighbour.wish);
        seen.contact.set(first, neighbour.contact);
        seen.rank_and_flags.set(first, neighbour.rank_and_flags);
        seen.aim(first, neighbour.offset, neighbour.offset.length_squared());
    }
    // Its part of a gap is at least half, less what the two use up by their present velocities.
    let reach = batch.longest_move().times(2.05) + batch.velocity.length_squared().sqrt() * batch.dt;
    let mut sight = Sight { near: 0, flags: L::zero() };
    for (rank, seen) in sightings.iter_mut().enumerate() {
        let relation = batch.relation(rank, seen.rank_and_flags.get(first));
        if (relation.exists & seen.squared.get::<L>(first).lt(L::splat(COINCIDENT))).any() {
            let (offset, squared) = batch.distinct_offset(rank, seen.offset.get(first));
            seen.aim(first, offset, squared);
        }
        let (distance, contact) = (seen.distance.get::<L>(first), seen.contact.get::<L>(first));
        let offset = seen.offset.get::<L>(first);
        seen.towards.set(first, offset * (L::one() / distance));
        let coming = seen.velocity.get::<L>(first).dot(offset).min(L::zero()) * batch.dt;
        let is_near = (seen.squared.get::<L>(first) + coming).lt((contact + reach) * distance);
        sight.near = if (relation.exists & is_near).any() { rank + 1 } else { sight.near };
        sight.flags = relation.add_flags(sight.flags, distance, contact);
        seen.is_dodged.set_mask::<L>(first, relation.is_dodged);
        seen.is_mutual.set_mask::<L>(first, relation.is_mutual);
        seen.keeps_off.set_mask::<L>(first, relation.keeps_off);
    }
    sight
}
