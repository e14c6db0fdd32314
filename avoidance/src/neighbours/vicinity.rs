//! The leaves in and round one group, so that its batches need not each walk the tree.

use prefetch_index::prefetch_index;

use super::boxes::{Node, Region};
use super::{LEAF, Layout};
use crate::lanes::Lanes;
use crate::records::FAR;

const NODES: usize = 6;

pub(super) struct Vicinity {
    /// Every leaf that meets this is listed.
    region: Region,
    /// The leaves' boxes, packed.
    nodes: [Node; NODES],
    leaves: [u32; NODES * LEAF],
    count: usize,
}

impl Vicinity {
    /// One that covers nothing.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn new() -> Self {
        let region = Region { min: [FAR; 3], max: [-FAR; 3], ordinary_radius: 0.0 };
        Self { region, nodes: [Node::EMPTY; NODES], leaves: [0; _], count: 0 }
    }

    /// Lists the leaves within `reach` of `group`, unless they are too many.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn survey<L: Lanes>(&mut self, layout: &Layout, group: usize, reach: f32) {
        let bounds = layout.boxes.group(group);
        let mut region = Region { min: [-FAR; 3], max: [FAR; 3], ordinary_radius: 0.0 };
        for axis in 0..if layout.verticals.is_empty() { 2 } else { 3 } {
            (region.min[axis], region.max[axis]) = (bounds.min[axis] - reach, bounds.max[axis] + reach);
        }
        let Some(count) = layout.boxes.leaves_in::<L>(&region, false, &mut self.leaves) else { return };
        for (place, &leaf) in self.leaves[..count].iter().enumerate() {
            let columns = &layout.leaves[leaf as usize];
            prefetch_index(&columns.x.0[..], 0);
            prefetch_index(&columns.y.0[..], 0);
            self.nodes[place / LEAF].set_child(place % LEAF, &layout.boxes.leaf(leaf as usize));
        }
        (self.region, self.count) = (region, count);
    }

    /// Fills `leaves` with those that meet `region` and returns their number, or `None` if they do not fit.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn leaves_in<L: Lanes>(&self, layout: &Layout, region: &Region, leaves: &mut [u32]) -> Option<usize> {
        let mut is_covered = true;
        for axis in 0..3 {
            is_covered &=
                (self.region.min[axis] <= region.min[axis]) & (region.max[axis] <= self.region.max[axis]);
        }
        if !is_covered {
            return layout.boxes.leaves_in::<L>(region, false, leaves);
        }
        let (mut meeting, is_plain) =
            (0, region.max[2] == FAR && layout.summary.largest_radius <= region.ordinary_radius);
        for (number, node) in self.nodes[..self.count.div_ceil(LEAF)].iter().enumerate() {
            let bits = if is_plain { node.meeting_on_ground::<L>(region) } else { node.meeting::<L>(region) };
            meeting |= u128::from(bits) << (number * LEAF);
        }
        let count = meeting.count_ones() as usize;
        for leaf in leaves.get_mut(..count)? {
            *leaf = self.leaves[meeting.trailing_zeros() as usize];
            meeting &= meeting - 1;
        }
        Some(count)
    }
}
