//! A few things by place, for questions about what is near a point.

use std::collections::BTreeSet;

use glam::Vec3;

/// Numbers, by the column of ground that they are in.
pub(crate) struct Grid {
    cells_per_metre: f32,
    entries: BTreeSet<([i32; 2], u32)>,
}

impl Grid {
    /// A question should reach no further than a few times `side` metres.
    pub fn new(side: f32) -> Self {
        Self { cells_per_metre: 1.0 / side, entries: BTreeSet::new() }
    }

    #[inline]
    pub fn cell(&self, point: Vec3) -> [i32; 2] {
        // The cells that meet at 0 are twice as wide, which costs less than rounding down.
        [point.x, point.z].map(|metres| (metres * self.cells_per_metre) as i32)
    }

    pub fn insert(&mut self, point: Vec3, number: u32) {
        self.entries.insert((self.cell(point), number));
    }

    /// All that are within `reach` metres of `point`, and some others.
    pub fn near(&self, point: Vec3, reach: f32) -> impl Iterator<Item = usize> {
        let (low, high) = (self.cell(point - reach), self.cell(point + reach));
        let strips = (low[0]..=high[0]).map(move |x| ([x, low[1]], 0)..=([x, high[1]], u32::MAX));
        strips.flat_map(|strip| self.entries.range(strip)).map(|&(_, number)| number as usize)
    }
}
