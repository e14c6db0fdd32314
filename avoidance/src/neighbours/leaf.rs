//! Sixteen agents that stand near each other, and how they are read from their source.

use wide::f32x4;

use super::boxes::Bounds;
use super::summary::Summary;
use super::{LEAF, NO_AGENT};
use crate::AgentSource;
use crate::lanes::Column;
use crate::records::{Body, FAR, Kind, Lift};

/// One stretched leaf counts as grown by no more than this factor.
const WORST_GROWTH: f32 = 16.0;

/// The kind of an empty slot. The source's kinds come after it.
pub(super) const NO_KIND: u32 = 0;

/// The columns that are not in a [`Body`], or that the search scans.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Leaf {
    pub x: Column,
    pub y: Column,
    pub bottom: Column,
    pub range: Column,
    pub max_speed: Column,
    pub wish_z: Column,
    pub kinds: [u32; LEAF],
    pub keys: [u32; LEAF],
}

impl Leaf {
    pub const EMPTY: Self = Self {
        x: Column([FAR; LEAF]),
        y: Column([FAR; LEAF]),
        bottom: Column::ZERO,
        range: Column::ZERO,
        max_speed: Column::ZERO,
        wish_z: Column::ZERO,
        kinds: [NO_KIND; LEAF],
        keys: [0; LEAF],
    };
}

/// What holds for a leaf as a whole.
#[derive(Clone, Copy)]
pub(crate) struct Label {
    pub has_walls: bool,
    /// Whether every slot is of one kind.
    pub is_uniform: bool,
    /// Its members changed, whatever the source promises about them.
    pub(super) is_stale: bool,
    pub(super) bounds: Bounds,
    pub(super) summary: Summary,
    pub(super) girth_when_sorted: f32,
}

impl Label {
    pub const EMPTY: Self = Self {
        has_walls: false,
        is_uniform: true,
        is_stale: true,
        bounds: Bounds::EMPTY,
        summary: Summary::NOBODY,
        girth_when_sorted: 0.0,
    };

    pub(super) fn growth(&self) -> f32 {
        ((self.bounds.girth() + 1e-3) / (self.girth_when_sorted + 1e-3)).min(WORST_GROWTH)
    }
}

/// Everything that is written when a leaf is read.
pub(super) struct Seats<'a> {
    pub label: &'a mut Label,
    pub leaf: &'a mut Leaf,
    pub bodies: &'a mut [Body; LEAF],
    /// Empty on flat ground.
    pub lifts: &'a mut [Lift],
}

impl Seats<'_> {
    /// Copies the members in, and returns whether one of them has left.
    #[inline(always)]
    pub fn load(self, members: &[u32; LEAF], source: &impl AgentSource, kinds: &[Kind]) -> bool {
        let Self { label, leaf, bodies, lifts } = self;
        // Of x, y, bottom and top; and of the radius and the top speed.
        let (mut least, mut greatest, mut largest) = (f32x4::splat(FAR), f32x4::splat(-FAR), f32x4::ZERO);
        let (mut has_left, mut has_walls, count) = (false, false, source.count());
        for (lane, (&member, body)) in members.iter().zip(bodies).enumerate() {
            let motion = if (member as usize) < count { source.motion(member as usize) } else { None };
            let known = motion.and_then(|motion| Some((motion, kinds.get(motion.kind as usize + 1)?)));
            let Some((motion, kind)) = known else {
                has_left |= member != NO_AGENT;
                (*body, leaf.x.0[lane], leaf.y.0[lane], leaf.kinds[lane]) = (Body::EMPTY, FAR, FAR, NO_KIND);
                continue;
            };
            let [x, bottom, y] = motion.position.to_array();
            let (velocity, wish, radius) = (motion.velocity, motion.desired_velocity, motion.radius);
            let standing = kind.rank | u32::from(motion.is_flagged);
            *body =
                Body { x, y, velocity: [velocity.x, velocity.z], wish: [wish.x, wish.z], radius, standing };
            (leaf.x.0[lane], leaf.y.0[lane], leaf.bottom.0[lane]) = (x, y, bottom);
            (leaf.range.0[lane], leaf.max_speed.0[lane]) = (motion.neighbour_range, motion.max_speed);
            (leaf.wish_z.0[lane], leaf.kinds[lane], leaf.keys[lane]) = (wish.y, motion.kind + 1, motion.key);
            if let Some(lift) = lifts.get_mut(lane) {
                lift[0] = [bottom, velocity.y, wish.y, 0.0];
            }
            has_walls |= motion.has_walls;
            let place = f32x4::from_array([x, y, bottom, bottom + kind.height]);
            (least, greatest) = (place.fast_min(least), place.fast_max(greatest));
            largest = f32x4::from_array([radius, motion.max_speed, 0.0, 0.0]).fast_max(largest);
        }

        let is_uniform = leaf.kinds == [leaf.kinds[0]; LEAF];
        let mut summary = Summary::NOBODY;
        for &kind in leaf.kinds[..if is_uniform { 1 } else { LEAF }].iter().filter(|&&kind| kind != NO_KIND) {
            summary.include(&kinds[kind as usize]);
        }
        let ([left, near, bottom, lowest_top], [right, far, highest_bottom, top]) =
            (least.to_array(), greatest.to_array());
        let [largest_radius, top_speed, ..] = largest.to_array();
        (summary.top_speed, summary.highest_bottom, summary.lowest_top) =
            (top_speed, highest_bottom, lowest_top);
        // The key that an empty slot was left with can only make this bound less tight.
        let lowest_key = leaf.keys.into_iter().fold(Bounds::EMPTY.lowest_key, u32::min);
        let bounds = Bounds { min: [left, near, bottom], max: [right, far, top], largest_radius, lowest_key };
        *label = Label { has_walls, is_uniform, is_stale: false, bounds, summary, ..*label };
        has_left
    }
}
