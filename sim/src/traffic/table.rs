//! A hash table that is filled and read within one step, and keeps its memory for the next.

use hashbrown::HashTable;

/// A key is a hash whose high bits are well mixed.
#[derive(Default)]
pub(super) struct Table<T>(HashTable<(u64, T)>);

#[inline(always)]
fn hash(key: u64) -> u64 {
    key ^ key >> 32
}

impl<T: Copy + Default> Table<T> {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn memory_bytes(&self) -> usize {
        self.0.allocation_size()
    }

    pub fn iter(&self) -> impl Iterator<Item = (u64, T)> {
        self.0.iter().copied()
    }

    /// The default if the key is not there.
    #[inline(always)]
    pub fn get(&self, key: u64) -> T {
        self.0.find(hash(key), |entry| entry.0 == key).map_or_else(T::default, |entry| entry.1)
    }

    #[inline(always)]
    pub fn entry(&mut self, key: u64) -> &mut T {
        let entry = self.0.entry(hash(key), |entry| entry.0 == key, |entry| hash(entry.0));
        &mut entry.or_insert_with(|| (key, T::default())).into_mut().1
    }
}
