//! The sixteen agents that are solved together: those of a leaf, or a pack from leaves in which few can move.

use crate::lanes::{Column, Lanes};
use crate::neighbours::{Hidden, LEAF, Layout, Leaf, Neighbours};
use crate::records::Body;

pub(super) struct Members<'a> {
    /// Each lane's slot in the layout.
    pub slots: [u32; LEAF],
    pub bodies: &'a [Body],
    pub columns: &'a Leaf,
    /// Whether all are of one kind.
    is_uniform: bool,
    pub counts: &'a Column,
    pub neighbours: &'a [Column],
    pub hidden: Option<&'a Hidden>,
}

impl<'a> Members<'a> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn of_leaf(layout: &'a Layout, neighbours: &'a Neighbours, leaf: usize) -> Self {
        Self {
            slots: std::array::from_fn(|lane| (leaf * LEAF + lane) as u32),
            bodies: &layout.bodies[leaf * LEAF..][..LEAF],
            columns: &layout.leaves[leaf],
            is_uniform: layout.headers[leaf].is_uniform,
            counts: &neighbours.found[leaf].count,
            neighbours: neighbours.of_leaf(leaf),
            hidden: neighbours.hidden_in(leaf),
        }
    }

    /// As [`Layout::settings`].
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn settings<L: Lanes>(&self, layout: &Layout, first: usize, part: usize) -> [L; 8] {
        layout.settings_of(&self.columns.kinds[first..], self.is_uniform, part)
    }
}

/// A copy of what the solver reads of up to sixteen slots.
pub(super) struct Pack {
    bodies: [Body; LEAF],
    columns: Leaf,
    counts: Column,
    neighbours: Vec<Column>,
    hidden: Hidden,
}

impl Default for Pack {
    fn default() -> Self {
        Self {
            bodies: [Body::EMPTY; LEAF],
            columns: Leaf::EMPTY,
            counts: Column::ZERO,
            neighbours: Vec::new(),
            hidden: [Column::ZERO; 2],
        }
    }
}

impl Pack {
    /// The lanes after `slots` are empty.
    pub fn fill(&mut self, layout: &Layout, neighbours: &Neighbours, slots: &[u32]) -> Members<'_> {
        self.neighbours.clear();
        self.neighbours.resize(neighbours.stride, Column::ZERO);
        (self.bodies, self.counts, self.hidden) = ([Body::EMPTY; LEAF], Column::ZERO, [Column::ZERO; 2]);
        self.columns.kinds = Leaf::EMPTY.kinds;
        let mut has_hidden = false;
        for (lane, &slot) in (0..LEAF).zip(slots) {
            let (leaf, index) = (slot as usize / LEAF, slot as usize % LEAF);
            let copy = |(to, from): (&mut Column, &Column)| to.bits_mut()[lane] = from.bits()[index];
            let (own, from) = (&mut self.columns, &layout.leaves[leaf]);
            (self.bodies[lane], own.kinds[lane]) = (layout.bodies[slot as usize], from.kinds[index]);
            copy((&mut own.max_speed, &from.max_speed));
            copy((&mut own.wish_z, &from.wish_z));
            copy((&mut own.acceleration, &from.acceleration));
            copy((&mut self.counts, &neighbours.found[leaf].count));
            self.neighbours.iter_mut().zip(neighbours.of_leaf(leaf)).for_each(copy);
            if let Some(hidden) = neighbours.hidden_in(leaf) {
                self.hidden.iter_mut().zip(hidden).for_each(copy);
                has_hidden = true;
            }
        }
        Members {
            slots: std::array::from_fn(|lane| slots.get(lane).copied().unwrap_or(0)),
            bodies: &self.bodies,
            columns: &self.columns,
            is_uniform: false,
            counts: &self.counts,
            neighbours: &self.neighbours,
            hidden: has_hidden.then_some(&self.hidden),
        }
    }
}
