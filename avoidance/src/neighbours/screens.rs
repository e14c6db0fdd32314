//! Neighbours behind a wall. They stay in the list, so that bodies are kept apart if they come round it, but nobody
//! dodges them.

use arrayvec::ArrayVec;
use glam::Vec2;
use prefetch_index::prefetch_index;
use rayon::prelude::*;
use wide::{f32x4, u32x4};

use super::cover::{BEHIND, Cover};
use super::leaf::NO_PATCH;
use super::probe::ORDINARY_SIZE;
use super::{LEAF, Layout, Neighbours};
use crate::lanes::{Column, Lanes, set_bits};
use crate::records::{BESIDE, Body, CONFINED, PLAIN_ORCA};
use crate::tasks::{Workers, zone};
use crate::{MAX_NEIGHBOURS, Wall};

/// For each slot of a leaf, a bit for each rank: the low 32, and the high.
pub(crate) type Hidden = [Column; 2];

/// Walls that hide agents from each other.
pub struct Screens(Box<[Four]>);

struct Four {
    from: [f32x4; 2],
    to: [f32x4; 2],
    /// A unit vector.
    along: [f32x4; 2],
    length: f32x4,
    /// Infinite where there is no wall.
    thickness: f32x4,
}

impl Screens {
    /// The `clearance` of each wall is its thickness.
    pub fn new(walls: &[Wall]) -> Self {
        let four = |walls: &[Wall]| {
            let mut lanes = [[0.0; 4]; 8];
            lanes[7] = [f32::INFINITY; 4];
            for (lane, &Wall { from, to, clearance }) in walls.iter().enumerate() {
                let (along, length) = (to - from).normalize_and_length();
                let values = [from.x, from.y, to.x, to.y, along.x, along.y, length, clearance];
                lanes.iter_mut().zip(values).for_each(|(lanes, value)| lanes[lane] = value);
            }
            let [from_x, from_y, to_x, to_y, along_x, along_y, length, thickness] = lanes.map(f32x4::from);
            Four { from: [from_x, from_y], to: [to_x, to_y], along: [along_x, along_y], length, thickness }
        };
        Self(walls.chunks(4).map(four).collect())
    }

    /// Asks the first of them into the cache.
    #[inline]
    fn prefetch(&self) {
        for four in self.0.iter().take(4) {
            prefetch_index(&four.from[..], 0);
            prefetch_index(&four.along[..], 0);
        }
    }

    /// Heap bytes.
    pub fn memory_bytes(&self) -> usize {
        size_of_val(&*self.0)
    }
}

/// The cover of a patch, unless nobody is hidden there.
pub(crate) type CoverLoader<'a, 'b> = &'b (dyn Fn(u32) -> Option<&'a Cover> + Sync);

/// The screens of the agent with an index, if it has any within so many metres.
pub(crate) type ScreenLoader<'a, 'b> = &'b (dyn Fn(usize, f32) -> Option<&'a Screens> + Sync);

/// A bit for each of `words` that is `word`.
#[cfg_attr(not(unoptimised), inline(always))]
fn lanes_with(words: &[u32; LEAF], word: u32) -> u32 {
    let fours = words.as_chunks::<4>().0.iter().rev();
    fours.fold(0, |lanes, &four| lanes << 4 | u32x4::from(four).simd_eq(u32x4::splat(word)).to_bitmask())
}

impl Neighbours {
    /// Finds who is hidden from whom, in the leaves that are awake.
    pub fn screen(
        &mut self,
        layout: &Layout,
        covers: CoverLoader<'_, '_>,
        screens: ScreenLoader<'_, '_>,
        workers: Workers,
    ) {
        let mut hidden = std::mem::take(&mut self.hidden);
        hidden.resize(self.found.len(), None);
        let groups = hidden.par_chunks_mut(LEAF).enumerate().with_min_len(workers.groups_per_task);
        groups.for_each(|(group, hidden)| {
            zone!("screens task");
            for (leaf, hidden) in (group * LEAF..).zip(hidden).filter(|(leaf, _)| self.is_awake(*leaf)) {
                let (mut bits, mut any) = ([0_u64; LEAF], 0);
                // All are asked for before the first is read.
                let mut asked = ArrayVec::<_, LEAF>::new();
                for lane in set_bits(self.unsure(layout, leaf, covers)) {
                    let own = screens(layout.members[leaf][lane] as usize, self.range(layout, leaf, lane));
                    if let Some(own) = own.filter(|own| !own.0.is_empty()) {
                        own.prefetch();
                        asked.push((lane, own));
                    }
                }
                for (lane, screens) in asked {
                    bits[lane] = self.hidden_from(layout, leaf, lane, screens);
                    any |= bits[lane];
                }
                *hidden = (any != 0).then(|| {
                    // The old box is used again, as a crowd by a wall would allocate on every step.
                    let mut columns = hidden.take().unwrap_or_else(|| Box::new([Column::ZERO; 2]));
                    for (column, shift) in columns.iter_mut().zip([0, 32]) {
                        *column.bits_mut() = bits.map(|bits| (bits >> shift) as u32);
                    }
                    columns
                });
            }
        });
        self.hidden = hidden;
    }

    /// A bit for each member of a leaf whose furthest neighbour could be hidden.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn unsure(&self, layout: &Layout, leaf: usize, covers: CoverLoader<'_, '_>) -> u32 {
        let (found, columns) = (&self.found[leaf], &layout.leaves[leaf]);
        let mut left =
            !(lanes_with(found.count.bits(), 0) | lanes_with(&columns.patches, NO_PATCH)) % (1 << LEAF);
        let mut unsure = 0;
        while let Some(lane) = set_bits(left).next() {
            let alike = left & lanes_with(&columns.patches, columns.patches[lane]);
            left ^= alike;
            let Some(cover) = covers(columns.patches[lane]) else { continue };
            let mut metres = found.reach;
            for (metres, radius) in metres.0.iter_mut().zip(columns.radius.0) {
                // A large body counts as nearer than it is.
                *metres = (*metres + Lanes::max(layout.summary.largest_radius - radius * ORDINARY_SIZE, 0.0))
                    * 1.001;
            }
            unsure |= alike & cover.could_hide([&columns.x, &columns.y], &metres);
        }
        unsure
    }

    /// The metres within which it matters who is hidden. One who stands still dodges nobody else who does, unless they are
    /// beside each other.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn range(&self, layout: &Layout, leaf: usize, lane: usize) -> f32 {
        let is_still = |body: &Body| body.wish == [0.0; 2] && body.velocity == [0.0; 2];
        let body = &layout.bodies[leaf * LEAF + lane];
        if !is_still(body) {
            return f32::INFINITY;
        }
        let count = self.found[leaf].count.bits()[lane] as usize;
        self.of_leaf(leaf)[..count].iter().fold(0.0, |range: f32, column| {
            let other = &layout.bodies[column.bits()[lane] as usize];
            let distance = Vec2::new(other.x - body.x, other.y - body.y).length();
            let is_apart = distance > (body.radius + other.radius) * BESIDE;
            if is_apart && is_still(other) { range } else { range.max(distance) }
        })
    }

    fn hidden_from(&self, layout: &Layout, leaf: usize, lane: usize, screens: &Screens) -> u64 {
        let (body, ranks) = (
            &layout.bodies[leaf * LEAF + lane],
            &self.of_leaf(leaf)[..self.found[leaf].count.bits()[lane] as usize],
        );
        if body.rank_and_flags & PLAIN_ORCA != 0 {
            return 0;
        }
        let other = |column: &Column| &layout.bodies[column.bits()[lane] as usize];
        let offset = |column: &Column| Vec2::new(other(column).x - body.x, other(column).y - body.y);
        // Only among bodies of other sizes can one be further off than the last neighbour.
        let are_alike = layout.summary.largest_radius <= body.radius * ORDINARY_SIZE
            && layout.summary.smallest_radius * ORDINARY_SIZE >= body.radius;
        let furthest = ranks[if are_alike { ranks.len().saturating_sub(1) } else { 0 }..]
            .iter()
            .fold(0.0, |most: f32, column| most.max(offset(column).length_squared()));
        let (mut hidden, mut offsets) = (0, None);
        for four in &screens.0 {
            let ([x, y], [along_x, along_y]) = ([four.from[0] - body.x, four.from[1] - body.y], four.along);
            let (before, start, depth) =
                (x * along_y - y * along_x, x * along_x + y * along_y, four.thickness * BEHIND);
            let (beyond, aside) =
                (before + depth, start.fast_max(-start - four.length).fast_max(f32x4::ZERO));
            // An agent on the wall may be a little inside it.
            let matters = before.simd_ge(depth - four.thickness)
                & (beyond * beyond + aside * aside).simd_le(f32x4::splat(furthest));
            for wall in set_bits(matters.to_bitmask()) {
                let of_wall = |[x, y]: [f32x4; 2]| Vec2::new(x.as_array()[wall % 4], y.as_array()[wall % 4]);
                let (from, to) = (of_wall([x, y]), of_wall(four.to) - Vec2::new(body.x, body.y));
                let (along, beyond) = (of_wall(four.along), beyond.as_array()[wall % 4]);
                let offsets = offsets.get_or_insert_with(|| {
                    let mut offsets = [[[0.0; 4]; 2]; MAX_NEIGHBOURS as usize / 4];
                    for (rank, offset) in ranks.iter().map(offset).enumerate() {
                        let [x, y] = &mut offsets[rank / 4];
                        (x[rank % 4], y[rank % 4]) = (offset.x, offset.y);
                    }
                    offsets
                });
                for (four, first) in offsets.iter().zip((0..ranks.len()).step_by(4)) {
                    let [x, y] = four.map(f32x4::from);
                    let cross = |other: Vec2| x * other.y - y * other.x;
                    let is_behind = cross(along).simd_gt(f32x4::splat(beyond))
                        & (cross(from) * cross(to)).simd_le(f32x4::ZERO);
                    hidden |= u64::from(is_behind.to_bitmask()) << first;
                }
            }
        }
        if hidden == 0 {
            return 0;
        }
        let is_confined = |column| u64::from(other(column).rank_and_flags & CONFINED != 0);
        hidden & ranks.iter().rev().fold(0, |confined, column| confined << 1 | is_confined(column))
    }

    #[inline]
    pub fn hidden_in(&self, leaf: usize) -> Option<&Hidden> {
        self.hidden.get(leaf)?.as_deref()
    }

    /// A bit for each rank.
    #[inline]
    pub fn hidden_bits(&self, leaf: usize, lane: usize) -> u64 {
        self.hidden_in(leaf)
            .map_or(0, |[low, high]| u64::from(high.bits()[lane]) << 32 | u64::from(low.bits()[lane]))
    }
}
