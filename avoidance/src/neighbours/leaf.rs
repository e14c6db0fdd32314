//! Sixteen agents that stand near each other, and how they are read from their source.

use super::boxes::Bounds;
use super::summary::Summary;
use super::{LEAF, NO_AGENT};
use crate::lanes::{Column, Lanes, set_bits};
use crate::records::{Body, CONFINED, EXTRA_STEP, FAR, GIVING_WAY, Kind, PLAIN_ORCA, QUEUEING, Vertical};
use crate::{AgentSource, Motion};

/// One stretched leaf counts as grown by no more than this factor.
const WORST_GROWTH: f32 = 16.0;

/// The kind of an empty slot. The source's kinds come after it.
pub(super) const NO_KIND: u32 = 0;

pub(super) const NO_PATCH: u32 = u32::MAX;

/// The columns that are not in a [`Body`], or that the search scans.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Leaf {
    pub x: Column,
    pub y: Column,
    pub bottom: Column,
    pub radius: Column,
    pub max_speed: Column,
    pub wish_z: Column,
    pub acceleration: Column,
    pub kinds: [u32; LEAF],
    pub keys: [u32; LEAF],
    pub patches: [u32; LEAF],
}

impl Leaf {
    pub const EMPTY: Self = Self {
        x: Column([FAR; LEAF]),
        y: Column([FAR; LEAF]),
        bottom: Column::ZERO,
        radius: Column::ZERO,
        max_speed: Column::ZERO,
        wish_z: Column::ZERO,
        acceleration: Column::ZERO,
        kinds: [NO_KIND; LEAF],
        keys: [0; LEAF],
        patches: [NO_PATCH; LEAF],
    };
}

/// What holds for a leaf as a whole.
#[derive(Clone, Copy)]
pub(crate) struct LeafHeader {
    /// A bit for each slot that has walls, and for each that can move.
    pub with_walls: u32,
    pub movable: u16,
    /// Whether every slot is of one kind.
    pub is_uniform: bool,
    /// Its members changed, whatever the source promises about them.
    pub(super) is_stale: bool,
    pub(super) bounds: Bounds,
    pub(super) summary: Summary,
    /// The least that it has had since it was sorted, or 0 if it never was.
    pub(super) least_extent: f32,
    /// The most of any member.
    pub(super) extra_steps: u8,
}

impl LeafHeader {
    pub const EMPTY: Self = Self {
        with_walls: 0,
        movable: 0,
        is_uniform: true,
        is_stale: true,
        bounds: Bounds::EMPTY,
        summary: Summary::NOBODY,
        least_extent: 0.0,
        extra_steps: 0,
    };

    pub(super) fn growth(&self) -> f32 {
        ((self.bounds.extent() + 1e-3) / (self.least_extent + 1e-3)).min(WORST_GROWTH)
    }
}

/// Copies the members in, and returns whether one of them has left. `verticals` is empty on flat ground.
/// It is not inlined, so that the compiler knows that what it writes is no part of the source.
#[inline(never)]
pub(super) fn load_leaf(
    header: &mut LeafHeader,
    leaf: &mut Leaf,
    bodies: &mut [Body; LEAF],
    verticals: &mut [Vertical],
    members: &[u32; LEAF],
    source: &impl AgentSource,
    kinds: &[Kind],
) -> bool {
    let mut loader = Loader { leaf, bodies, verticals, kinds, with_walls: 0, extra_steps: 0 };
    let (mut others, mut has_left) = (0, false);
    for (lane, &member) in members.iter().enumerate() {
        if !loader.load(lane, source.usual_motion(member as usize)) {
            others |= 1 << lane;
        }
    }
    for lane in set_bits(others) {
        let member = members[lane];
        let motion = if (member as usize) < source.count() { source.motion(member as usize) } else { None };
        if !loader.load(lane, motion) {
            has_left |= member != NO_AGENT;
            let Loader { leaf, bodies, .. } = &mut loader;
            (bodies[lane], leaf.x.0[lane], leaf.y.0[lane], leaf.kinds[lane]) =
                (Body::EMPTY, FAR, FAR, NO_KIND);
        }
    }
    (header.with_walls, header.extra_steps, header.is_stale) = (loader.with_walls, loader.extra_steps, false);
    has_left
}

struct Loader<'a> {
    leaf: &'a mut Leaf,
    bodies: &'a mut [Body; LEAF],
    verticals: &'a mut [Vertical],
    kinds: &'a [Kind],
    with_walls: u32,
    extra_steps: u8,
}

impl Loader<'_> {
    /// False if there is no such agent or kind.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn load(&mut self, lane: usize, motion: Option<Motion>) -> bool {
        let Some(motion) = motion else { return false };
        let Some(kind) = self.kinds.get(motion.kind as usize + 1) else { return false };
        let (leaf, [x, bottom, y]) = (&mut *self.leaf, motion.position.to_array());
        let (velocity, wish, radius) = (motion.velocity, motion.desired_velocity, motion.radius);
        let rank_and_flags = kind.rank
            | u32::from(motion.flags)
            | (kind.is_orca * PLAIN_ORCA)
            | (u32::from(motion.patch.is_some()) * CONFINED)
            | (u32::from(motion.is_queueing) * QUEUEING)
            | (u32::from(motion.gives_way) * GIVING_WAY)
            | (u32::from(motion.extra_steps) * EXTRA_STEP);
        self.bodies[lane] =
            Body { x, y, velocity: [velocity.x, velocity.z], wish: [wish.x, wish.z], radius, rank_and_flags };
        (leaf.x.0[lane], leaf.y.0[lane], leaf.bottom.0[lane]) = (x, y, bottom);
        (leaf.radius.0[lane], leaf.max_speed.0[lane]) = (radius, motion.max_speed);
        (leaf.wish_z.0[lane], leaf.kinds[lane], leaf.keys[lane]) = (wish.y, motion.kind + 1, motion.key);
        let acceleration = motion.acceleration.unwrap_or(kind.acceleration);
        leaf.acceleration.0[lane] = if acceleration > 0.0 { acceleration } else { FAR };
        leaf.patches[lane] = motion.patch.unwrap_or(NO_PATCH);
        if let Some(vertical) = self.verticals.get_mut(lane) {
            vertical[0] = [bottom, velocity.y, wish.y, 0.0];
        }
        self.extra_steps = self.extra_steps.max(motion.extra_steps);
        self.with_walls |= u32::from(motion.has_walls) << lane;
        true
    }
}

impl LeafHeader {
    /// Works out what holds for the agents that `leaf` has now.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn describe<L: Lanes>(&mut self, leaf: &Leaf, kinds: &[Kind]) {
        self.is_uniform = leaf.kinds == [leaf.kinds[0]; LEAF];
        let mut summary = Summary::NOBODY;
        let mut heights = Column([kinds[leaf.kinds[0] as usize].height; LEAF]);
        let distinct = &leaf.kinds[..if self.is_uniform { 1 } else { LEAF }];
        let mut movable = 0;
        for (lane, &kind) in distinct.iter().enumerate().filter(|(_, kind)| **kind != NO_KIND) {
            let kind = &kinds[kind as usize];
            (heights.0[lane], movable) = (kind.height, movable | u16::from(kind.rank != 0) << lane);
            summary.include(kind);
        }
        self.movable = if self.is_uniform { movable.wrapping_neg() } else { movable };
        let (mut least, mut greatest) = ([L::splat(FAR); 5], [L::splat(-FAR); 6]);
        for first in (0..LEAF).step_by(L::WIDTH) {
            let is_filled =
                !L::load(bytemuck::cast_slice(&leaf.kinds[first..])).int_eq(L::splat_bits(NO_KIND));
            let (x, y, bottom) = (leaf.x.get::<L>(first), leaf.y.get(first), leaf.bottom.get(first));
            let values = [
                x,
                y,
                bottom,
                bottom + heights.get(first),
                leaf.radius.get(first),
                leaf.max_speed.get(first),
            ];
            for (index, value) in values.into_iter().enumerate() {
                greatest[index] = L::select(is_filled, value.max(greatest[index]), greatest[index]);
                if let Some(least) = least.get_mut(index) {
                    *least = L::select(is_filled, value.min(*least), *least);
                }
            }
        }
        let [left, near, bottom, lowest_top, smallest] = least;
        let [right, far, highest_bottom, top, radius, speed] = greatest;
        (summary.top_speed, summary.largest_radius) = (speed.greatest(), Lanes::max(radius.greatest(), 0.0));
        (summary.highest_bottom, summary.lowest_top) = (highest_bottom.greatest(), lowest_top.least());
        summary.smallest_radius = smallest.least();
        self.summary = summary;
        self.bounds = Bounds {
            min: [left.least(), near.least(), bottom.least()],
            max: [right.greatest(), far.greatest(), top.greatest()],
            largest_radius: summary.largest_radius,
            // The key that an empty slot was left with can only make this bound less tight.
            lowest_key: leaf.keys.into_iter().fold(Bounds::EMPTY.lowest_key, u32::min),
        };
        self.least_extent = Lanes::min(self.bounds.extent(), self.least_extent);
    }
}
