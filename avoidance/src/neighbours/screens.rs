//! Neighbours behind a wall. They stay in the list, so that bodies are kept apart if they come round it, but nobody
//! dodges them.

use glam::Vec2;
use rayon::prelude::*;

use super::{LEAF, Layout, Neighbours};
use crate::Wall;
use crate::lanes::Column;
use crate::records::CONFINED;
use crate::tasks::{Workers, zone};

/// A neighbour is behind a wall from this share of its thickness on, which leaves room for rounding.
const BEHIND: f32 = 0.9;

/// For each slot of a leaf, a bit for each rank: the low 32, and the high.
pub(crate) type Hidden = [Column; 2];

impl Neighbours {
    /// Finds who is hidden from whom, in the leaves that are awake.
    pub fn screen<'a>(
        &mut self,
        layout: &Layout,
        screens: &(impl Fn(usize) -> &'a [Wall] + Sync),
        workers: Workers,
    ) {
        let mut hidden = std::mem::take(&mut self.hidden);
        hidden.resize(self.found.len(), None);
        let groups = hidden.par_chunks_mut(LEAF).enumerate().with_min_len(workers.groups_per_task);
        groups.for_each(|(group, hidden)| {
            zone!("screens task");
            for (leaf, hidden) in (group * LEAF..).zip(hidden).filter(|(leaf, _)| self.found[*leaf].is_awake)
            {
                let (counts, mut bits) = (self.found[leaf].count.bits(), [0_u64; LEAF]);
                for lane in (0..LEAF).filter(|&lane| counts[lane] > 0) {
                    let screens = screens(layout.members[leaf][lane] as usize);
                    if !screens.is_empty() && layout.kind(leaf * LEAF + lane).is_orca == 0 {
                        bits[lane] = self.hidden_from(layout, leaf, lane, screens);
                    }
                }
                *hidden = if bits == [0; LEAF] {
                    None
                } else {
                    // The old box is used again, as a crowd by a wall would allocate on every step.
                    let mut columns = hidden.take().unwrap_or_else(|| Box::new([Column::ZERO; 2]));
                    for (column, shift) in columns.iter_mut().zip([0, 32]) {
                        *column.bits_mut() = bits.map(|bits| (bits >> shift) as u32);
                    }
                    Some(columns)
                };
            }
        });
        self.hidden = hidden;
    }

    fn hidden_from(&self, layout: &Layout, leaf: usize, lane: usize, screens: &[Wall]) -> u64 {
        let place = |slot: usize| Vec2::new(layout.bodies[slot].x, layout.bodies[slot].y);
        let ranks = &self.of_leaf(leaf)[..self.found[leaf].count.bits()[lane] as usize];
        let (own, slots) =
            (place(leaf * LEAF + lane), ranks.iter().map(|column| column.bits()[lane] as usize));
        let furthest = slots.clone().fold(0.0, |most: f32, slot| most.max(place(slot).distance_squared(own)));
        let mut hidden = 0;
        for screen in screens {
            let (from, to, depth) = (screen.from - own, screen.to - own, screen.clearance * BEHIND);
            let (along, length) = (to - from).normalize_and_length();
            let (before, aside) =
                (from.perp_dot(along), from.dot(along).max(-from.dot(along) - length).max(0.0));
            // An agent on the wall may be a little inside it.
            if before < depth - screen.clearance
                || (before + depth) * (before + depth) + aside * aside > furthest
            {
                continue;
            }
            for (rank, slot) in slots.clone().enumerate() {
                let offset = place(slot) - own;
                let is_behind = offset.perp_dot(along) > before + depth
                    && offset.perp_dot(from) * offset.perp_dot(to) <= 0.0;
                hidden |= u64::from(is_behind && layout.bodies[slot].rank_and_flags & CONFINED != 0) << rank;
            }
        }
        hidden
    }

    #[inline]
    pub fn hidden_in(&self, leaf: usize) -> Option<&Hidden> {
        self.hidden.get(leaf)?.as_deref()
    }

    #[inline]
    pub fn is_hidden(&self, leaf: usize, lane: usize, rank: usize) -> bool {
        self.hidden_in(leaf).is_some_and(|hidden| hidden[rank / 32].bits()[lane] >> (rank % 32) & 1 == 1)
    }
}
