//! Things by place, for questions about what is near a point.

use glam::Vec3;
use prefetch_index::prefetch_index;

use super::math::hash32;

const NONE: u32 = u32::MAX;
const FEWEST_BUCKETS: usize = 256;

#[derive(Clone, Copy)]
struct Entry {
    cell: [i32; 2],
    number: u32,
    /// In its bucket.
    next: u32,
}

/// The ends of a list of entries.
#[derive(Clone, Copy)]
struct Bucket {
    first: u32,
    last: u32,
}

const EMPTY: Bucket = Bucket { first: NONE, last: NONE };

/// Numbers, by the column of ground that they are in.
pub(crate) struct Grid {
    cells_per_metre: f32,
    /// Cells share them, and the numbers in one go up.
    buckets: Vec<Bucket>,
    entries: Vec<Entry>,
}

impl Grid {
    /// A question should reach no further than a few times `side` metres.
    pub fn new(side: f32) -> Self {
        Self::with_capacity(side, 0)
    }

    pub fn with_capacity(side: f32, entries: usize) -> Self {
        let buckets = vec![EMPTY; (entries * 2).next_power_of_two().max(FEWEST_BUCKETS)];
        Self { cells_per_metre: 1.0 / side, buckets, entries: Vec::with_capacity(entries) }
    }

    #[inline]
    pub fn cell(&self, point: Vec3) -> [i32; 2] {
        // The cells that meet at 0 are twice as wide, which costs less than rounding down.
        [point.x, point.z].map(|metres| (metres * self.cells_per_metre) as i32)
    }

    /// Neighbours along z have neighbouring buckets.
    #[inline]
    fn bucket(&self, [x, z]: [i32; 2]) -> usize {
        let strip = hash32(x as u32) >> (32 - self.buckets.len().ilog2());
        strip.wrapping_add(z as u32) as usize & (self.buckets.len() - 1)
    }

    /// A cell holds a number once.
    pub fn insert(&mut self, point: Vec3, number: u32) {
        if self.entries.len() * 2 >= self.buckets.len() {
            self.buckets = vec![EMPTY; self.buckets.len() * 4];
            let old = std::mem::replace(&mut self.entries, Vec::with_capacity(self.buckets.len() / 2));
            old.into_iter().for_each(|entry| self.chain(entry.cell, entry.number));
        }
        self.chain(self.cell(point), number);
    }

    fn chain(&mut self, cell: [i32; 2], number: u32) {
        let bucket = self.bucket(cell);
        let bucket = &mut self.buckets[bucket];
        // Most numbers come in order, so a full cell is no slower to add to.
        let is_last = self.entries.get(bucket.last as usize).is_some_and(|last| last.number < number);
        let (mut before, mut next) = if is_last { (bucket.last, NONE) } else { (NONE, bucket.first) };
        while let Some(entry) = self.entries.get(next as usize).filter(|entry| entry.number <= number) {
            if (entry.cell, entry.number) == (cell, number) {
                return;
            }
            (before, next) = (next, entry.next);
        }
        let index = self.entries.len() as u32;
        *self.entries.get_mut(before as usize).map_or(&mut bucket.first, |entry| &mut entry.next) = index;
        if next == NONE {
            bucket.last = index;
        }
        self.entries.push(Entry { cell, number, next });
    }

    /// For a question that reaches a cell's side from `point`.
    #[inline]
    pub fn prefetch(&self, point: Vec3) {
        let [x, z] = self.cell(point);
        for x in [x.wrapping_sub(1), x, x.wrapping_add(1)] {
            prefetch_index(&self.buckets, self.bucket([x, z]));
        }
    }

    /// All that are within `reach` metres of `point`, and some others. They come by cell and then by number, unless there
    /// are more cells to look at than buckets.
    #[inline]
    pub fn near(&self, point: Vec3, reach: f32) -> impl Iterator<Item = usize> {
        let (low, high) = (self.cell(point - reach), self.cell(point + reach));
        let cells = |axis: usize| u64::from(high[axis].abs_diff(low[axis])) + 1;
        let is_wide = cells(0).saturating_mul(cells(1)) > self.buckets.len() as u64;
        let mut all = is_wide.then(|| self.entries.iter());
        let (mut cell, mut bucket) = (low, self.bucket(low));
        let mut next = self.buckets[bucket].first;
        std::iter::from_fn(move || {
            if let Some(all) = &mut all {
                return all.next().map(|entry| entry.number as usize);
            }
            loop {
                while let Some(entry) = self.entries.get(next as usize) {
                    next = entry.next;
                    if entry.cell == cell {
                        return Some(entry.number as usize);
                    }
                }
                (cell, bucket) = match cell {
                    [x, z] if z < high[1] => ([x, z + 1], (bucket + 1) & (self.buckets.len() - 1)),
                    [x, _] if x < high[0] => ([x + 1, low[1]], self.bucket([x + 1, low[1]])),
                    _ => return None,
                };
                next = self.buckets[bucket].first;
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use glam::Vec3;

    use crate::base::grid::Grid;
    use crate::base::math::hash32;

    /// From -40 to 40.
    fn point(seed: u32) -> Vec3 {
        let axis = |seed: u32| (hash32(hash32(seed) >> 7 ^ seed) >> 16) as f32 / 819.2 - 40.0;
        Vec3::new(axis(seed * 2), 0.0, axis(seed * 2 + 1))
    }

    #[test]
    fn a_question_finds_what_its_cells_hold_in_order() {
        let (mut grid, mut expected) = (Grid::new(2.0), BTreeSet::new());
        for seed in 0..3000 {
            // Numbers come in any order, and some twice in one place.
            let (place, number) = (point(seed % 2500), hash32(seed % 2500) >> 22);
            grid.insert(place, number);
            expected.insert((grid.cell(place), number as usize));

            let (centre, reach) = (point(seed + 5000), (seed % 9) as f32);
            let (low, high) = (grid.cell(centre - reach), grid.cell(centre + reach));
            let inside = expected.range((low, 0)..=(high, usize::MAX));
            let inside = inside.filter(|(cell, _)| (low[1]..=high[1]).contains(&cell[1]));
            assert!(grid.near(centre, reach).eq(inside.map(|entry| entry.1)), "after {seed}");
        }
    }

    #[test]
    fn a_question_of_any_reach_ends() {
        let mut grid = Grid::new(0.01);
        (0..10).for_each(|number| grid.insert(point(number), number));
        assert_eq!(grid.near(Vec3::ZERO, f32::MAX).count(), 10);
    }
}
