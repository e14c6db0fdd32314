//! A batch of agents that look for neighbours together.

use super::boxes::{Bounds, Region};
use super::summary::Summary;
use super::{Found, LEAF, Layout};
use crate::Space;
use crate::lanes::{Lanes, Mask, V2};
use crate::records::{BESIDE, FAR, Kind, RANK};

/// A body counts as nearer by however much its radius exceeds this many of the seeker's.
pub(super) const ORDINARY_SIZE: f32 = 2.0;

/// A body that is smaller than the seeker by over that factor counts as further, by this many times the shortfall. Else
/// the small ones round a large body would hide its equal from it, even when the two touch.
const SHORTFALL: f32 = 3.0;

/// The tests that some pair could fail.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Tests {
    pub depth: bool,
    pub heights: bool,
    pub layers: bool,
    pub ranks: bool,
    pub sizes: bool,
}

impl Tests {
    pub const NONE: Self = Self { depth: false, heights: false, layers: false, ranks: false, sizes: false };
    pub const RANKS: Self = Self { ranks: true, ..Self::NONE };

    /// For seekers to whom a body is small below `least_radius`. It leaves out that some may be large.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn among<L: Lanes>(space: Space, summary: &Summary, least_radius: L) -> Self {
        Self {
            depth: space == Space::Volume,
            heights: space == Space::Flat && summary.heights_matter(),
            layers: summary.layers_matter(),
            ranks: summary.ranks_matter(),
            sizes: least_radius.gt(L::splat(summary.smallest_radius)).any(),
        }
    }

    /// Whether an agent itself passes, and nobody who stands apart from it seems as near.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn put_self_first(self) -> bool {
        !(self.depth | self.heights | self.layers | self.sizes)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn are_needed(self) -> bool {
        self.depth | self.heights | self.layers | self.ranks | self.sizes
    }
}

pub(super) struct Probe<'a, L: Lanes> {
    pub layout: &'a Layout,
    pub leaf: usize,
    /// The batch's first lane in the leaf.
    pub first: usize,
    pub slots: L,
    /// An integer; 0 in lanes that look for nobody.
    pub wanted: L,
    pub range: L,
    pub position: V2<L>,
    radius: L,
    max_speed: L,
    bottom: L,
    top: L,
    mask: L,
    /// An integer.
    rank: L,
    /// Whether it stops at the bodies of those whom it does not dodge.
    keeps_off_all: L::Mask,
    ordinary_radius: L,
    smallest_ordinary_radius: f32,
    /// The least radius that is ordinary. 0 for plain ORCA, which goes by the centres.
    least_radius: L,
    tests: Tests,
}

impl<'a, L: Lanes> Probe<'a, L> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn new(layout: &'a Layout, leaf: usize, first: usize) -> Self {
        let slots = L::counting_from((leaf * LEAF + first) as u32);
        let columns = &layout.leaves[leaf];
        let [height, _, mask, rank, wanted, range, shortest_range, _] =
            layout.settings::<L>(leaf, first, Kind::SEARCH);
        let (bottom, radius) = (columns.bottom.get::<L>(first), columns.radius.get::<L>(first));
        let closing = radius.times(1.0 + ORDINARY_SIZE)
            + columns.max_speed.get::<L>(first).times(2.0 * layout.longest_step);
        let range =
            L::select(shortest_range.gt(L::zero()), range.max(radius * shortest_range).max(closing), range);
        let is_seeking = L::zero().int_lt(wanted);
        let ordinary_radius = L::select(is_seeking, radius.times(ORDINARY_SIZE), L::splat(FAR));
        let least_radius = L::select(
            is_seeking & shortest_range.gt(L::zero()),
            radius.times(1.0 / ORDINARY_SIZE),
            L::zero(),
        );
        Self {
            layout,
            leaf,
            first,
            slots,
            wanted,
            range: L::select(is_seeking, range, L::zero()),
            position: V2::new(columns.x.get(first), columns.y.get(first)),
            radius,
            max_speed: columns.max_speed.get(first),
            bottom,
            top: bottom + height,
            mask,
            rank,
            keeps_off_all: shortest_range.gt(L::zero()),
            ordinary_radius,
            smallest_ordinary_radius: ordinary_radius.least(),
            least_radius,
            tests: Tests::among(layout.space, &layout.summary, least_radius),
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn is_seeking(&self) -> L::Mask {
        L::zero().int_lt(self.wanted)
    }

    /// The tests for bodies up to `largest_radius`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn tests(&self, largest_radius: f32) -> Tests {
        self.with_large(self.tests, largest_radius)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn with_large(&self, tests: Tests, largest_radius: f32) -> Tests {
        Tests { sizes: tests.sizes || largest_radius > self.smallest_ordinary_radius, ..tests }
    }

    /// As [`Self::tests`], but only for the agents of `leaves`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn tests_among(&self, leaves: &[u32], largest_radius: f32) -> Tests {
        if !(self.tests.heights | self.tests.layers | self.tests.ranks | self.tests.sizes) {
            return self.tests(largest_radius);
        }
        let headers = &self.layout.headers;
        let mut summary = headers[self.leaf].summary;
        for &leaf in leaves {
            summary = summary.merged(headers[leaf as usize].summary);
        }
        self.with_large(Tests::among(self.layout.space, &summary, self.least_radius), largest_radius)
    }

    /// The squared distance to the agent in `slot`, and the lanes that would avoid it.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn measure(&self, slot: usize, tests: Tests) -> (L, L::Mask) {
        let other = &self.layout.bodies[slot];
        let squared = (V2::new(L::splat(other.x), L::splat(other.y)) - self.position).length_squared();
        let (squared, avoids) = self.test(squared, slot, tests);
        (squared, avoids & !self.slots.int_eq(L::splat_bits(slot as u32)))
    }

    /// [`Self::measure`] from the squared distance along the ground, without leaving out the agent itself.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn test(&self, mut squared: L, slot: usize, tests: Tests) -> (L, L::Mask) {
        let (leaf, lane) = (&self.layout.leaves[slot / LEAF], slot % LEAF);
        let bottom = L::splat(leaf.bottom.0[lane]);
        let mut avoids = self.is_seeking();
        if tests.depth {
            let rise = bottom - self.bottom;
            squared = squared + rise * rise;
        }
        if tests.heights {
            avoids = avoids
                & bottom.lt(self.top)
                & self.bottom.lt(bottom + L::splat(self.layout.kind(slot).height));
        }
        if tests.layers {
            avoids = avoids & self.mask.shares_a_bit(L::splat_bits(self.layout.kind(slot).layers));
        }
        if tests.ranks {
            let is_lesser = self.rank.int_lt(L::splat_bits(self.layout.bodies[slot].rank_and_flags & RANK));
            let could_touch = self.could_touch(squared, leaf.radius.0[lane], leaf.max_speed.0[lane]);
            avoids = avoids & (!is_lesser | (self.keeps_off_all & could_touch));
        }
        if tests.sizes {
            let radius = L::splat(self.layout.bodies[slot].radius);
            let shortfall = (self.least_radius - radius).max(L::zero());
            squared = shifted(squared, shortfall.times(SHORTFALL) - self.excess(radius));
        }
        (squared, avoids)
    }

    /// Whether another agent is beside it, or could be after the next step.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn could_touch(&self, squared: L, radius: f32, max_speed: f32) -> L::Mask {
        let (contact, closing) = (self.radius + L::splat(radius), self.max_speed + L::splat(max_speed));
        let reach = contact.times(BESIDE).max(contact + closing.times(self.layout.longest_step));
        squared.lt(reach * reach)
    }

    /// A lower bound on [`Self::measure`] for everything in `bounds`, and the lanes that could avoid any of it.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn measure_bounds(&self, bounds: &Bounds) -> (L, L::Mask) {
        let [low, high] = [bounds.min, bounds.max];
        let nearest = V2::new(
            self.position.x.clamp(L::splat(low[0]), L::splat(high[0])),
            self.position.y.clamp(L::splat(low[1]), L::splat(high[1])),
        );
        let mut squared = (nearest - self.position).length_squared();
        let mut may_avoid = self.is_seeking();
        if self.tests.depth {
            let rise = self.bottom.clamp(L::splat(low[2]), L::splat(high[2])) - self.bottom;
            squared = squared + rise * rise;
        } else {
            may_avoid = may_avoid & L::splat(low[2]).le(self.top) & self.bottom.le(L::splat(high[2]));
        }
        if bounds.largest_radius > self.smallest_ordinary_radius {
            // A root that is squared again can round up past the square it came from.
            squared = shifted(squared, -self.excess(L::splat(bounds.largest_radius))).times(0.9999);
        }
        (squared, may_avoid)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn excess(&self, radius: L) -> L {
        (radius - self.ordinary_radius).max(L::zero())
    }

    /// A box round everything within `reach` of any lane.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn region(&self, reach: L) -> Region {
        let is_seeking = reach.gt(L::zero());
        let reach = reach.times(1.001);
        let rise = if self.tests.depth { reach } else { L::zero() };
        let low = [self.position.x - reach, self.position.y - reach, self.bottom - rise];
        let high = [self.position.x + reach, self.position.y + reach, self.top + rise];
        let mut region =
            Region { min: [0.0; 3], max: [0.0; 3], ordinary_radius: self.smallest_ordinary_radius };
        (region.min[2], region.max[2]) = (-FAR, FAR);
        for axis in 0..if self.tests.depth | self.tests.heights { 3 } else { 2 } {
            region.min[axis] = L::select(is_seeking, low[axis], L::splat(FAR)).least();
            region.max[axis] = L::select(is_seeking, high[axis], L::splat(-FAR)).greatest();
        }
        region
    }

    /// Records the search: `count` neighbours, the last of them `furthest_squared` away.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn record(&self, found: &mut Found, count: L, furthest_squared: L) {
        let is_full = count.int_eq(self.wanted);
        found.count.set(self.first, count);
        let reach = L::select(is_full, furthest_squared.sqrt().min(self.range), self.range);
        // One that looks for nobody may look again in a later step.
        found.reach.set(self.first, L::select(self.is_seeking(), reach, found.reach.get(self.first)));
    }
}

/// The square of a distance to which `metres` are added. With none, it keeps its bits.
#[cfg_attr(not(unoptimised), inline(always))]
fn shifted<L: Lanes>(squared: L, metres: L) -> L {
    let distance = (squared.sqrt() + metres).max(L::zero());
    L::select(metres.gt(L::zero()) | metres.lt(L::zero()), distance * distance, squared)
}
