//! The lines from a batch of walkers to their neighbours.

use arrayvec::ArrayVec;

use super::batch::Batch;
use crate::MAX_NEIGHBOURS;
use crate::lanes::{Lanes, Mask, V2};

/// One for each rank. They are large, so a task makes them once.
pub(super) type Ranks<T> = ArrayVec<T, { MAX_NEIGHBOURS as usize }>;

/// What is kept of a [neighbour](super::batch::Neighbour).
pub(super) struct Seen<L: Lanes> {
    pub exists: L::Mask,
    pub is_dodged: L::Mask,
    pub is_mutual: L::Mask,
    pub keeps_off: L::Mask,
    pub gives_way: L::Mask,
    pub offset: V2<L>,
    pub velocity: V2<L>,
    pub wish: V2<L>,
    pub contact: L,
    pub squared: L,
    pub distance: L,
    pub towards: V2<L>,
}

pub(super) struct Sight<'a, L: Lanes> {
    pub all: &'a [Seen<L>],
    /// The first of those: the others are out of every agent's reach in the longest step that can follow.
    pub near: &'a [Seen<L>],
    /// The flags of those beside each agent.
    pub flags: L,
}

/// A loop of its own, so that the processor can work on several roots and quotients at once.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn look<'a, L: Lanes>(batch: &Batch<'_, L>, sightings: &'a mut Ranks<Seen<L>>) -> Sight<'a, L> {
    // Its part of a gap is at least half, less what the two use up by their present velocities.
    let reach = batch.longest_move().times(2.05) + batch.velocity.length_squared().sqrt() * batch.dt;
    let (mut flags, mut near) = (L::zero(), 0);
    sightings.clear();
    for rank in 0..batch.ranks {
        let neighbour = batch.neighbour(rank);
        let ((offset, squared), contact) = (batch.distinct_offset(&neighbour), neighbour.contact);
        let distance = squared.sqrt();
        let coming = neighbour.velocity.dot(offset).min(L::zero()) * batch.dt;
        let is_near = (squared + coming).lt((contact + reach) * distance);
        near = if (neighbour.exists & is_near).any() { rank + 1 } else { near };
        flags = neighbour.add_flags(flags, distance);
        sightings.push(Seen {
            exists: neighbour.exists,
            is_dodged: neighbour.is_dodged,
            is_mutual: neighbour.is_mutual,
            keeps_off: neighbour.keeps_off,
            gives_way: neighbour.gives_way(),
            offset,
            velocity: neighbour.velocity,
            wish: neighbour.wish,
            contact,
            squared,
            distance,
            towards: offset * (L::one() / distance),
        });
    }
    Sight { all: sightings, near: &sightings[..near], flags }
}
