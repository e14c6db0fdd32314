//! Columns in which most rows are blank. Such a row takes a byte at most.

use std::collections::TryReserveError;
use std::ops::{Deref, DerefMut, Index};

use glam::Vec3;

use super::chunks::{CHUNK, Split};

/// What a sparse column can hold.
pub(crate) trait Blank: Copy + PartialEq + Send + 'static {
    /// The value of every row that has none of its own.
    const BLANK: &'static Self;
}

impl Blank for f32 {
    const BLANK: &'static Self = &0.0;
}

impl Blank for Vec3 {
    const BLANK: &'static Self = &Self::ZERO;
}

/// The rows of one chunk, so that its task can give them values.
struct Page<T> {
    /// For each row, the place in `values` that it last had, or nothing before the first has had one.
    places: Vec<u8>,
    /// The row of each value.
    owners: Vec<u8>,
    values: Vec<T>,
}

impl<T: Blank> Page<T> {
    const EMPTY: Self = Self { places: Vec::new(), owners: Vec::new(), values: Vec::new() };

    #[inline(always)]
    fn place(&self, index: u8) -> Option<usize> {
        let place = usize::from(*self.places.get(usize::from(index))?);
        (self.owners.get(place) == Some(&index)).then_some(place)
    }

    #[inline(always)]
    fn get(&self, index: u8) -> &T {
        self.place(index).map_or(T::BLANK, |place| &self.values[place])
    }

    #[cold]
    fn add(&mut self, index: u8) -> usize {
        let place = self.values.len();
        self.places.resize(CHUNK, 0);
        self.places[usize::from(index)] = place as u8;
        self.owners.push(index);
        self.values.push(*T::BLANK);
        place
    }

    #[inline]
    fn remove(&mut self, place: usize) {
        self.values.swap_remove(place);
        self.owners.swap_remove(place);
        if let Some(&moved) = self.owners.get(place) {
            self.places[usize::from(moved)] = place as u8;
        }
    }
}

/// One row. Writing to it takes memory until it is cleared.
pub(crate) struct Cell<'a, T> {
    page: &'a mut Page<T>,
    index: u8,
}

impl<T: Blank> Cell<'_, T> {
    #[inline(always)]
    pub fn reborrow(&mut self) -> Cell<'_, T> {
        Cell { page: self.page, index: self.index }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        if let Some(place) = self.page.place(self.index) {
            self.page.remove(place);
        }
    }

    /// Clears it if `value` is blank.
    #[inline(always)]
    pub fn set(&mut self, value: T) {
        if value == *T::BLANK { self.clear() } else { **self = value }
    }

    /// Makes a change that may leave it blank.
    #[inline(always)]
    pub fn update(&mut self, change: impl FnOnce(&mut T)) {
        let mut value = **self;
        change(&mut value);
        self.set(value);
    }
}

impl<T: Blank> Deref for Cell<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.page.get(self.index)
    }
}

impl<T: Blank> DerefMut for Cell<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        let place = self.page.place(self.index).unwrap_or_else(|| self.page.add(self.index));
        &mut self.page.values[place]
    }
}

pub(crate) struct Sparse<T> {
    pages: Vec<Page<T>>,
    len: usize,
}

impl<T> Default for Sparse<T> {
    fn default() -> Self {
        Self { pages: Vec::new(), len: 0 }
    }
}

impl<T: Blank> Sparse<T> {
    /// Makes room for `len` blank rows in all.
    pub fn reserve(&mut self, len: usize) -> Result<(), TryReserveError> {
        self.pages.try_reserve_exact(len.div_ceil(CHUNK).saturating_sub(self.pages.len()))
    }

    /// Adds blank rows.
    pub fn grow_to(&mut self, len: usize) {
        self.len = len.max(self.len);
        self.pages.resize_with(len.div_ceil(CHUNK).max(self.pages.len()), || Page::EMPTY);
    }

    #[inline(always)]
    pub fn cell(&mut self, row: usize) -> Cell<'_, T> {
        Cell { page: &mut self.pages[row / CHUNK], index: (row % CHUNK) as u8 }
    }

    pub fn rows(&mut self) -> SparseRows<'_, T> {
        SparseRows(&mut self.pages)
    }

    /// Those that may not be blank, in no fixed order.
    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.pages.iter().flat_map(|page| &page.values)
    }

    /// Lends every row in one list, for a snapshot.
    pub fn with_all(&mut self, work: impl FnOnce(&mut [T])) {
        let mut all: Vec<T> = (0..self.len).map(|row| self[row]).collect();
        work(&mut all);
        all.into_iter().enumerate().for_each(|(row, value)| self.cell(row).set(value));
    }

    /// Reuses its memory.
    pub fn copy_from(&mut self, source: &Self) {
        self.len = source.len;
        self.pages.resize_with(source.pages.len(), || Page::EMPTY);
        for (page, source) in self.pages.iter_mut().zip(&source.pages) {
            page.places.clone_from(&source.places);
            page.owners.clone_from(&source.owners);
            page.values.clone_from(&source.values);
        }
    }

    pub fn memory_bytes(&self) -> usize {
        let bytes = |page: &Page<T>| {
            page.places.capacity() + page.owners.capacity() + page.values.capacity() * size_of::<T>()
        };
        self.pages.capacity() * size_of::<Page<T>>() + self.pages.iter().map(bytes).sum::<usize>()
    }

    /// The last row takes its place.
    pub fn remove(&mut self, row: usize) {
        self.len -= 1;
        self.swap(row, self.len);
        self.cell(self.len).clear();
    }

    pub fn swap(&mut self, a: usize, b: usize) {
        let values = [self[b], self[a]];
        if values != [*T::BLANK; 2] {
            [a, b].into_iter().zip(values).for_each(|(row, value)| self.cell(row).set(value));
        }
    }
}

impl<T: Blank> Index<usize> for Sparse<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, row: usize) -> &T {
        self.pages[row / CHUNK].get((row % CHUNK) as u8)
    }
}

/// Consecutive rows, from the start of a chunk.
pub(crate) struct SparseRows<'a, T>(&'a mut [Page<T>]);

impl<T> SparseRows<'_, T> {
    #[inline(always)]
    pub fn cell(&mut self, row: usize) -> Cell<'_, T> {
        Cell { page: &mut self.0[row / CHUNK], index: (row % CHUNK) as u8 }
    }
}

impl<T: Blank> Index<usize> for SparseRows<'_, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, row: usize) -> &T {
        self.0[row / CHUNK].get((row % CHUNK) as u8)
    }
}

impl<T> Split for SparseRows<'_, T> {
    /// Between two chunks, or after the last row.
    #[inline(always)]
    fn split_at(self, row: usize) -> (Self, Self) {
        let (first, others) = self.0.split_at_mut(row.div_ceil(CHUNK));
        (Self(first), Self(others))
    }
}

#[cfg(test)]
mod tests {
    use crate::base::math::hash32;
    use crate::base::sparse::{Blank, Sparse};

    impl Blank for u32 {
        const BLANK: &'static Self = &7;
    }

    #[test]
    fn it_holds_what_a_list_would() {
        let (mut sparse, mut list, mut copy) = (Sparse::<u32>::default(), Vec::new(), Sparse::default());
        for turn in 0..20_000 {
            let draw = |which: u32, below: usize| (hash32(hash32(turn) ^ which) >> 8) as usize % below;
            if list.len() < 600 {
                list.resize(list.len() + 300, 7);
                sparse.grow_to(list.len());
            }
            let row = draw(0, list.len());
            match draw(1, 200) {
                0 => {
                    for (row, other) in (0..500).map(|row| (row as usize, draw(row + 2, 600))) {
                        list.swap(row, other);
                        sparse.swap(row, other);
                    }
                }
                1 => {
                    // Every page is full after this.
                    list.iter_mut().for_each(|value| *value += 8);
                    sparse.with_all(|all| all.iter_mut().for_each(|value| *value += 8));
                }
                2 => {
                    copy.copy_from(&sparse);
                    std::mem::swap(&mut copy, &mut sparse);
                }
                3..20 => {
                    list.swap_remove(row);
                    sparse.remove(row);
                }
                20..80 => (list[row], *sparse.cell(row)) = (turn + 8, turn + 8),
                _ => {
                    list[row] = 7;
                    sparse.cell(row).clear();
                }
            }
            if turn % 16 == 0 {
                assert!((0..list.len()).all(|row| sparse[row] == list[row]), "turn {turn}");
                assert_eq!(sparse.values().count(), list.iter().filter(|&&value| value != 7).count());
            }
        }
    }
}
