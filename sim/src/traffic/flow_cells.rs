//! The cells of the grid of flow that have walkers, and how they are found.

use throng_nav::internal::push_tightly;

use super::packed_arrays::{MEMBERS, PackedArray, PackedArrays};
use crate::base::stored::{DecodeError, Stored};

/// Sums over the walkers in it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Cell {
    /// The x and z of their directions.
    pub direction: [i16; 2],
    /// How many are held up, and the x and z of the directions of those. In most cells nobody is.
    pub held: [i16; 3],
}

/// Names a square of eight by eight cells: a hash of its row whose high bits are well spread, and its number in the row.
pub(super) type Key = [u32; 2];

/// Such a square.
#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
struct Block {
    key: Key,
    /// The next block of its bucket, or 0.
    next: u32,
    directions: PackedArray,
    held: PackedArray,
    /// A bit for each cell with several walkers.
    shared: u64,
}

/// The first block is blank, and stands for all that are missing. A library's table would branch on whether a block is
/// there, which cannot be foretold.
#[derive(Clone)]
pub(super) struct Cells {
    /// The first block of each bucket. They are a power of two.
    buckets: Vec<u32>,
    blocks: Vec<Block>,
    directions: PackedArrays<[i16; 2]>,
    held: PackedArrays<[i16; 3]>,
}

impl Default for Cells {
    fn default() -> Self {
        let (directions, held) = Default::default();
        Self { buckets: vec![0; 2], blocks: vec![Block::default()], directions, held }
    }
}

#[inline(always)]
fn add_to<const N: usize>(sums: &mut [i16; N], parts: [i16; N]) {
    *sums = std::array::from_fn(|index| sums[index].saturating_add(parts[index]));
}

impl Cells {
    pub fn clear(&mut self) {
        self.buckets.fill(0);
        self.blocks.truncate(1);
        self.directions.clear();
        self.held.clear();
    }

    pub fn copy_from(&mut self, source: &Self) {
        self.buckets.clone_from(&source.buckets);
        self.blocks.clone_from(&source.blocks);
        self.directions.copy_from(&source.directions);
        self.held.copy_from(&source.held);
    }

    pub fn memory_bytes(&self) -> usize {
        self.buckets.capacity() * size_of::<u32>()
            + self.blocks.capacity() * size_of::<Block>()
            + self.directions.memory_bytes()
            + self.held.memory_bytes()
    }

    /// A row takes buckets side by side, so the blocks of a compact crowd seldom share one.
    #[inline(always)]
    fn bucket(&self, [row, number]: Key) -> usize {
        (((u64::from(row) * self.buckets.len() as u64) >> 32) as usize + number as usize)
            & (self.buckets.len() - 1)
    }

    /// The block with this key, or else another.
    #[inline(always)]
    fn candidate(&self, key: Key) -> usize {
        let first = self.buckets[self.bucket(key)] as usize;
        if self.blocks[first].next == 0 { first } else { self.search_from(first, key) }
    }

    #[cold]
    #[inline(always)]
    fn search_from(&self, mut index: usize, key: Key) -> usize {
        while self.blocks[index].key != key && self.blocks[index].next != 0 {
            index = self.blocks[index].next as usize;
        }
        index
    }

    /// The cell if it has several walkers, and else zeros. One alone is left to ordinary avoidance.
    #[inline(always)]
    pub fn shared(&self, key: Key, within: u32) -> Cell {
        let block = &self.blocks[self.candidate(key)];
        self.cell(block, within, (block.key == key) & (block.shared >> within & 1 == 1))
    }

    #[inline(always)]
    fn cell(&self, block: &Block, within: u32, is_wanted: bool) -> Cell {
        Cell {
            direction: self.directions.get_if(is_wanted, block.directions, within),
            held: self.held.get_if(is_wanted & block.held.has(within), block.held, within),
        }
    }

    /// Counts one more walker.
    #[inline(always)]
    pub fn add(&mut self, key: Key, within: u32, parts: Cell) {
        let mut index = self.candidate(key);
        if index == 0 || self.blocks[index].key != key {
            index = self.add_block(key);
        }
        let block = &mut self.blocks[index];
        block.shared |= u64::from(block.directions.has(within)) << within;
        add_to(self.directions.entry(&mut block.directions, within), parts.direction);
        if parts.held != [0; 3] {
            add_to(self.held.entry(&mut block.held, within), parts.held);
        }
    }

    fn add_block(&mut self, key: Key) -> usize {
        let index = self.blocks.len();
        push_tightly(&mut self.blocks, Block { key, ..Block::default() });
        let is_full = index * 3 > self.buckets.len() * 2;
        if is_full {
            self.buckets = vec![0; self.buckets.len() * 2];
        }
        for linked in if is_full { 1 } else { index }..=index {
            let bucket = self.bucket(self.blocks[linked].key);
            self.blocks[linked].next = std::mem::replace(&mut self.buckets[bucket], linked as u32);
        }
        index
    }
}

impl Stored for Cells {
    /// For each cell with a walker: its block, its number in that, whether it has several, and its sums.
    type Wire = Vec<(Key, u8, bool, ([i16; 2], [i16; 3]))>;

    fn to_wire(&self) -> Self::Wire {
        let cells = self.blocks.iter().flat_map(|block| {
            (0..MEMBERS).filter(|&within| block.directions.has(within)).map(|within| {
                let Cell { direction, held } = self.cell(block, within, true);
                (block.key, within as u8, block.shared >> within & 1 == 1, (direction, held))
            })
        });
        let mut cells: Vec<_> = cells.collect();
        cells.sort_unstable();
        cells
    }

    fn from_wire(wire: Self::Wire) -> Result<Self, DecodeError> {
        let mut cells = Self::default();
        for (key, within, is_shared, (direction, held)) in wire {
            for parts in [Cell { direction, held }].into_iter().chain(is_shared.then(Cell::default)) {
                cells.add(key, u32::from(within) % MEMBERS, parts);
            }
        }
        Ok(cells)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use crate::base::math::{hash32, mix64};
    use crate::base::stored::Stored;
    use crate::traffic::flow_cells::{Cell, Cells};

    #[test]
    fn cells_keep_their_sums_as_blocks_grow_and_share_buckets() {
        let mut cells = Cells::default();
        let cell = |sum: i16, held: i16| Cell { direction: [sum, -sum], held: [held, -held, held * 2] };
        for (round, side) in [3, 40, 9].into_iter().enumerate() {
            let place = |number: u64| {
                let draw = mix64(mix64(number + round as u64 * 100_000));
                ([hash32(draw as u32 % side), (draw >> 20) as u32 % side * 64], (draw >> 50) as u32 % 64)
            };
            let mut expected = BTreeMap::new();
            cells.clear();
            for number in 0..4000 {
                let ((key, within), parts) = (place(number), number as i16 % 257);
                let held_parts = if number % 3 == 0 { parts } else { 0 };
                let (count, sum, held) = expected.entry((key, within)).or_insert((0, 0, 0));
                (*count, *sum, *held) = (*count + 1, *sum + parts, *held + held_parts);
                cells.add(key, within, cell(parts, held_parts));
            }
            let restored = Cells::from_wire(cells.to_wire()).ok().unwrap();
            for (key, within) in (0..8000).map(place) {
                let shared = expected.get(&(key, within)).filter(|(count, ..)| *count > 1);
                let sums = shared.map_or(Cell::default(), |&(_, sum, held)| cell(sum, held));
                assert_eq!([cells.shared(key, within), restored.shared(key, within)], [sums; 2]);
            }
        }
    }
}
