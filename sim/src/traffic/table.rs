//! A hash table that is filled and read within one step, and keeps its memory for the next.

/// Open addressing. A key is a hash that is never 0, and whose high bits are well mixed.
#[derive(Default)]
pub(super) struct Table<T, const SPREAD: usize> {
    /// A power of two of them, at least `SPREAD` for each in use.
    entries: Vec<(u64, T)>,
    used: usize,
}

impl<T: Copy + Default, const SPREAD: usize> Table<T, SPREAD> {
    pub fn clear(&mut self) {
        if std::mem::take(&mut self.used) > 0 {
            self.entries.fill((0, T::default()));
        }
    }

    pub fn memory_bytes(&self) -> usize {
        self.entries.capacity() * size_of::<(u64, T)>()
    }

    pub fn iter(&self) -> impl Iterator<Item = (u64, T)> {
        self.entries.iter().copied().filter(|entry| entry.0 != 0)
    }

    #[inline(always)]
    fn place(entries: &[(u64, T)], key: u64) -> usize {
        let mask = entries.len() - 1;
        let mut index = (key >> (mask as u64).leading_zeros()) as usize;
        while (entries[index & mask].0 != key) & (entries[index & mask].0 != 0) {
            index += 1;
        }
        index & mask
    }

    /// The default if the key is not there.
    #[inline(always)]
    pub fn get(&self, key: u64) -> T {
        if self.entries.is_empty() { T::default() } else { self.entries[Self::place(&self.entries, key)].1 }
    }

    #[inline(always)]
    pub fn entry(&mut self, key: u64) -> &mut T {
        if self.used * SPREAD >= self.entries.len() {
            self.grow();
        }
        let place = Self::place(&self.entries, key);
        self.used += usize::from(std::mem::replace(&mut self.entries[place].0, key) == 0);
        &mut self.entries[place].1
    }

    #[cold]
    fn grow(&mut self) {
        let mut larger = vec![(0, T::default()); (self.entries.len() * 2).max(64)];
        for entry in self.iter() {
            let place = Self::place(&larger, entry.0);
            larger[place] = entry;
        }
        self.entries = larger;
    }
}
