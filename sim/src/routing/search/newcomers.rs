//! The requests of one step, sorted by a key.

use crate::base::math::hash32;

/// Each is a row, below as many of its key's low bits as there is room for.
#[derive(Default)]
pub(super) struct Newcomers {
    entries: Vec<u64>,
    row_bits: u32,
}

impl Newcomers {
    /// Takes these `rows`, which are below `end`.
    pub fn list(&mut self, rows: impl Iterator<Item = usize>, end: usize) {
        self.row_bits = end.max(1).ilog2() + 1;
        self.entries.clear();
        self.entries.reserve(rows.size_hint().1.unwrap_or(0));
        self.entries.extend(rows.map(|row| row as u64));
        // The columns are then read from front to back.
        self.entries.sort_unstable();
    }

    /// Sorts them by `key`, and leaves out those that have none.
    pub fn sort_by(&mut self, key: impl Fn(usize) -> Option<u64>) {
        let bits = self.row_bits;
        self.entries.retain_mut(|entry| key(*entry as usize).map(|key| *entry |= key << bits).is_some());
        self.entries.sort_unstable();
    }

    fn row(&self, entry: u64) -> usize {
        (entry & ((1 << self.row_bits) - 1)) as usize
    }

    /// Runs of `len` rows in their order, each from far away from the last.
    pub fn rows_in_runs(&self, len: usize) -> impl Iterator<Item = usize> {
        let mut runs: Vec<_> = (0..).zip(self.entries.chunks(len)).collect();
        runs.sort_unstable_by_key(|&(number, _)| hash32(number));
        runs.into_iter().flat_map(|(_, run)| run).map(|&entry| self.row(entry))
    }

    /// For each key, the first row that has it and how many do.
    pub fn groups(&self) -> impl Iterator<Item = (usize, usize)> {
        let groups = self.entries.chunk_by(|a, b| (a ^ b) >> self.row_bits == 0);
        groups.map(|group| (self.row(group[0]), group.len()))
    }

    /// Keeps room for so many.
    pub fn clear(&mut self, room: usize) {
        self.entries.clear();
        self.entries.shrink_to(room);
    }
}
