//! Generational handles.

use super::archive::Archive;

/// A slot and how often it has been filled or emptied. Filled slots have odd generations.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Key {
    pub slot: u32,
    generation: u32,
}

impl Key {
    pub const NONE: Self = Self { slot: u32::MAX, generation: 0 };

    pub const fn to_bits(self) -> u64 {
        (self.generation as u64) << 32 | self.slot as u64
    }

    pub const fn from_bits(bits: u64) -> Self {
        Self { slot: bits as u32, generation: (bits >> 32) as u32 }
    }
}

impl std::fmt::Debug for Key {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}v{}", self.slot, self.generation.div_ceil(2))
    }
}

macro_rules! handle {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(crate) crate::base::handle::Key);

        impl $name {
            /// A small number that no other live one has, for indexing your own arrays. It is reused after removal.
            pub const fn index(self) -> usize {
                self.0.slot as usize
            }

            /// The handle as a number, never 0, for storing or sending it.
            pub const fn to_bits(self) -> u64 {
                self.0.to_bits()
            }

            /// The reverse of [`Self::to_bits`]. Any other number gives a handle that is refused.
            pub const fn from_bits(bits: u64) -> Self {
                Self(crate::base::handle::Key::from_bits(bits))
            }
        }

        crate::base::stored::stored_as_bits!($name);
    };
}

pub(crate) use handle;

#[derive(Clone, Copy, Default)]
struct Entry {
    generation: u32,
    row: u32,
}

/// From keys to the rows of a dense table.
#[derive(Clone, Default)]
pub(crate) struct Slots {
    entries: Vec<Entry>,
    free: Vec<u32>,
}

impl Slots {
    /// Makes room for `len` keys in all.
    pub fn reserve(&mut self, len: usize) -> Result<(), std::collections::TryReserveError> {
        self.entries.try_reserve_exact(len.saturating_sub(self.entries.len()))
    }

    pub fn insert(&mut self, row: usize) -> Key {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.entries.push(Entry { generation: 0, row: 0 });
            self.entries.len() as u32 - 1
        });
        let entry = &mut self.entries[slot as usize];
        *entry = Entry { generation: entry.generation + 1, row: row as u32 };
        Key { slot, generation: entry.generation }
    }

    pub fn remove(&mut self, key: Key) {
        let entry = &mut self.entries[key.slot as usize];
        entry.generation = entry.generation.wrapping_add(1);
        // A slot whose generations have run out is never used again.
        if entry.generation != 0 {
            self.free.push(key.slot);
        }
    }

    #[inline]
    pub fn row(&self, key: Key) -> Option<usize> {
        let entry = self.entries.get(key.slot as usize)?;
        (entry.generation == key.generation && key.generation % 2 == 1).then_some(entry.row as usize)
    }

    /// The row of whoever is in a slot now.
    #[inline]
    pub fn row_in(&self, slot: u32) -> Option<usize> {
        self.entries
            .get(slot as usize)
            .filter(|entry| entry.generation % 2 == 1)
            .map(|entry| entry.row as usize)
    }

    /// One more than the highest slot.
    pub fn end(&self) -> u32 {
        self.entries.len() as u32
    }

    #[inline]
    pub fn set_row(&mut self, key: Key, row: usize) {
        self.entries[key.slot as usize].row = row as u32;
    }

    /// In the order of the slots.
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        self.entries.iter().filter(|entry| entry.generation % 2 == 1).map(|entry| entry.row as usize)
    }

    /// The rows are left out, and [`link`](Self::link) brings them back.
    pub fn archive(&mut self, archive: &mut Archive<'_>, generations: &str, free: &str) {
        archive.key_column(generations, &mut self.entries, Entry::default(), |entry| &mut entry.generation);
        archive.value(free, &mut self.free);
    }

    /// Points each of `keys` at its row. False unless they are exactly the filled slots and the free list is sound.
    pub fn link(&mut self, keys: impl ExactSizeIterator<Item = Key> + Clone) -> bool {
        for (row, key) in keys.clone().enumerate() {
            if self.row(key).is_some() {
                self.set_row(key, row);
            }
        }
        let mut free = self.free.clone();
        free.sort_unstable();
        let is_empty =
            |&slot: &u32| self.entries.get(slot as usize).is_some_and(|entry| entry.generation % 2 == 0);
        free.windows(2).all(|pair| pair[0] != pair[1])
            && free.iter().all(is_empty)
            && self.rows().count() == keys.len()
            && keys.enumerate().all(|(row, key)| self.row(key) == Some(row))
    }

    pub fn copy_from(&mut self, source: &Self) {
        self.entries.clone_from(&source.entries);
        self.free.clone_from(&source.free);
    }

    pub fn memory_bytes(&self) -> usize {
        self.entries.capacity() * size_of::<Entry>() + self.free.capacity() * size_of::<u32>()
    }
}
