//! A tree of bounding boxes with sixteen children to a node, tested in lanes.

use super::LEAF;
use crate::lanes::{Column, Lanes, Mask, set_bits};
use crate::records::FAR;

/// Sixteen to this power exceeds any number of slots.
pub(super) const MAX_DEPTH: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub min: [f32; 3],
    pub max: [f32; 3],
    pub largest_radius: f32,
    pub lowest_key: u32,
}

impl Bounds {
    pub const EMPTY: Self =
        Self { min: [FAR; 3], max: [-FAR; 3], largest_radius: 0.0, lowest_key: i32::MAX as u32 };

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn include(&mut self, other: &Self) {
        for axis in 0..3 {
            self.min[axis] = Lanes::min(other.min[axis], self.min[axis]);
            self.max[axis] = Lanes::max(other.max[axis], self.max[axis]);
        }
        self.largest_radius = Lanes::max(other.largest_radius, self.largest_radius);
        self.lowest_key = self.lowest_key.min(other.lowest_key);
    }

    pub fn is_empty(&self) -> bool {
        self.min[0] > self.max[0]
    }

    /// Half the perimeter on the ground.
    pub fn extent(&self) -> f32 {
        if self.is_empty() { 0.0 } else { self.max[0] - self.min[0] + self.max[1] - self.min[1] }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    min: [Column; 3],
    max: [Column; 3],
    largest_radius: Column,
    lowest_key: Column,
    /// A bit for each child under which something changed in this step.
    pub stirred: u32,
}

impl Node {
    pub const EMPTY: Self = Self {
        min: [Column([FAR; LEAF]); 3],
        max: [Column([-FAR; LEAF]); 3],
        largest_radius: Column::ZERO,
        lowest_key: Column::ZERO,
        stirred: 0,
    };

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn child(&self, child: usize) -> Bounds {
        Bounds {
            min: [self.min[0].0[child], self.min[1].0[child], self.min[2].0[child]],
            max: [self.max[0].0[child], self.max[1].0[child], self.max[2].0[child]],
            largest_radius: self.largest_radius.0[child],
            lowest_key: self.lowest_key.bits()[child],
        }
    }

    fn whole(&self) -> Bounds {
        let mut bounds = Bounds::EMPTY;
        (0..LEAF).for_each(|child| bounds.include(&self.child(child)));
        bounds
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn set_child(&mut self, child: usize, bounds: &Bounds) {
        for axis in 0..3 {
            self.min[axis].0[child] = bounds.min[axis];
            self.max[axis].0[child] = bounds.max[axis];
        }
        self.largest_radius.0[child] = bounds.largest_radius;
        self.lowest_key.bits_mut()[child] = bounds.lowest_key;
    }

    /// A bit for each child that meets `region`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn meeting<L: Lanes>(&self, region: &Region) -> u32 {
        let mut bits = 0;
        for first in (0..LEAF).step_by(L::WIDTH) {
            let excess =
                (self.largest_radius.get::<L>(first) - L::splat(region.ordinary_radius)).max(L::zero());
            let mut apart = L::splat(-FAR);
            for axis in 0..3 {
                let below = self.min[axis].get::<L>(first) - L::splat(region.max[axis]);
                let above = L::splat(region.min[axis]) - self.max[axis].get::<L>(first);
                apart = apart.max(below.max(above));
            }
            bits |= apart.le(excess.times(1.001)).bits() << first;
        }
        bits
    }

    /// The same for a region of any height, into which no body reaches from further out.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn meeting_on_ground<L: Lanes>(&self, region: &Region) -> u32 {
        let mut bits = 0;
        for first in (0..LEAF).step_by(L::WIDTH) {
            let (low, high) = (&self.min, &self.max);
            let along = low[0].get::<L>(first).le(L::splat(region.max[0]))
                & L::splat(region.min[0]).le(high[0].get(first));
            let across = low[1].get::<L>(first).le(L::splat(region.max[1]))
                & L::splat(region.min[1]).le(high[1].get(first));
            bits |= (along & across).bits() << first;
        }
        bits
    }
}

/// A box to look in. Bodies larger than `ordinary_radius` reach into it from further out.
pub(super) struct Region {
    pub min: [f32; 3],
    pub max: [f32; 3],
    pub ordinary_radius: f32,
}

#[derive(Clone, Default)]
pub(crate) struct Boxes {
    /// The children of level 0 are leaves. The last level is one node.
    pub(super) levels: Vec<Vec<Node>>,
}

impl Boxes {
    pub(super) fn resize(&mut self, groups: usize) {
        let (mut depth, mut nodes) = (0, groups);
        loop {
            if depth == self.levels.len() {
                self.levels.push(Vec::new());
            }
            self.levels[depth].resize(nodes, Node::EMPTY);
            depth += 1;
            if nodes <= 1 {
                break;
            }
            nodes = nodes.div_ceil(LEAF);
        }
        self.levels.truncate(depth);
    }

    /// Makes the upper levels cover level 0.
    pub(super) fn refit(&mut self) {
        for level in 1..self.levels.len() {
            let (below, above) = self.levels.split_at_mut(level);
            for (parent, children) in above[0].iter_mut().zip(below[level - 1].chunks(LEAF)) {
                *parent = Node::EMPTY;
                for (child, node) in children.iter().enumerate() {
                    parent.set_child(child, &node.whole());
                    parent.stirred |= u32::from(node.stirred != 0) << child;
                }
            }
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn leaf(&self, leaf: usize) -> Bounds {
        self.levels[0][leaf / LEAF].child(leaf % LEAF)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn group(&self, group: usize) -> Bounds {
        self.levels
            .get(1)
            .map_or_else(|| self.levels[0][group].whole(), |above| above[group / LEAF].child(group % LEAF))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn is_empty(&self, leaf: usize) -> bool {
        self.leaf(leaf).is_empty()
    }

    /// Fills `leaves` with those that meet `region` and returns their number, or `None` if they do not fit.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn leaves_in<L: Lanes>(
        &self,
        region: &Region,
        only_stirred: bool,
        leaves: &mut [u32],
    ) -> Option<usize> {
        let mut pending = [(0_u8, 0_u32); MAX_DEPTH * LEAF];
        pending[0] = (self.levels.len() as u8 - 1, 0);
        let (mut waiting, mut count) = (1, 0);
        while waiting > 0 {
            waiting -= 1;
            let (level, index) = pending[waiting];
            let node = &self.levels[level as usize][index as usize];
            let wanted = if only_stirred { node.stirred } else { u32::MAX };
            for child in set_bits(node.meeting::<L>(region) & wanted) {
                let child = index * LEAF as u32 + child as u32;
                if level == 0 {
                    *leaves.get_mut(count)? = child;
                    count += 1;
                } else if (child as usize) < self.levels[level as usize - 1].len() {
                    pending[waiting] = (level - 1, child);
                    waiting += 1;
                }
            }
        }
        Some(count)
    }

    /// Whether anything changed in `leaf` or within `reach` of it.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn is_stirred_near<L: Lanes>(&self, leaf: usize, reach: &Column) -> bool {
        if self.levels[0][leaf / LEAF].stirred >> (leaf % LEAF) & 1 != 0 {
            return true;
        }
        let bounds = self.leaf(leaf);
        let mut furthest = 0.0;
        for &reach in &reach.0 {
            furthest = Lanes::max(reach, furthest);
        }
        let mut region = Region { min: bounds.min, max: bounds.max, ordinary_radius: 0.0 };
        for axis in 0..3 {
            region.min[axis] = (region.min[axis] - furthest * 1.001).next_down();
            region.max[axis] = (region.max[axis] + furthest * 1.001).next_up();
        }
        self.leaves_in::<L>(&region, true, &mut []).is_none()
    }

    pub fn memory_bytes(&self) -> usize {
        self.levels.iter().map(|level| level.capacity() * size_of::<Node>()).sum()
    }
}
