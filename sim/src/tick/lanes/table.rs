//! A hash table that is filled and read within one step, and keeps its memory for the next.

/// Open addressing. A key is a hash that is never 0, and the place where its search starts.
#[derive(Default)]
pub(super) struct Table<T> {
    /// A power of two of them, at most half in use.
    entries: Vec<(u64, T)>,
    /// The start of each key in use, for growing.
    starts: Vec<(u64, usize)>,
}

impl<T: Copy + Default> Table<T> {
    pub fn clear(&mut self) {
        self.entries.fill((0, T::default()));
        self.starts.clear();
    }

    pub fn memory_bytes(&self) -> usize {
        self.entries.capacity() * size_of::<(u64, T)>() + self.starts.capacity() * size_of::<(u64, usize)>()
    }

    #[inline(always)]
    fn place(entries: &[(u64, T)], (key, mut index): (u64, usize)) -> usize {
        let mask = entries.len() - 1;
        while entries[index & mask].0 != key && entries[index & mask].0 != 0 {
            index += 1;
        }
        index & mask
    }

    /// The default if the key is not there.
    #[inline(always)]
    pub fn get(&self, key: (u64, usize)) -> T {
        if self.entries.is_empty() { T::default() } else { self.entries[Self::place(&self.entries, key)].1 }
    }

    #[inline(always)]
    pub fn entry(&mut self, key: (u64, usize)) -> &mut T {
        if self.starts.len() * 2 >= self.entries.len() {
            self.grow();
        }
        let place = Self::place(&self.entries, key);
        if self.entries[place].0 == 0 {
            self.entries[place].0 = key.0;
            self.starts.push(key);
        }
        &mut self.entries[place].1
    }

    #[cold]
    fn grow(&mut self) {
        let mut larger = vec![(0, T::default()); (self.entries.len() * 2).max(64)];
        for &key in &self.starts {
            let place = Self::place(&larger, key);
            larger[place] = (key.0, self.get(key));
        }
        self.entries = larger;
        self.starts.reserve_exact(self.entries.len() / 2 - self.starts.len());
    }
}
