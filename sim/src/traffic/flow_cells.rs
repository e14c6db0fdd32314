//! The cells of the grid of flow that have walkers, and how they are found.

use std::hint::select_unpredictable;

use throng_nav::internal::{make_room, push_tightly};

use crate::base::stored::{DecodeError, Stored};

/// Sums over the walkers in it: x and z of their directions, how many are held up, and x and z of the directions of those.
pub(super) type Cell = [i16; 5];

/// Names a square of four by four cells: a hash of its row whose high bits are well spread, and its number in the row.
pub(super) type Key = [u32; 2];

const CELLS_IN_BLOCK: usize = 16;

/// A block gets room for so many more cells at a time.
const RUN: usize = 4;

/// Such a square. It holds only the cells that have a walker, in their order.
#[derive(Clone, Copy, Default)]
struct Block {
    key: Key,
    /// The next block of its bucket, or 0.
    next: u32,
    first_cell: u32,
    /// A bit for each cell with a walker, and for each with several.
    entered: u16,
    shared: u16,
}

impl Block {
    #[inline(always)]
    fn index_of(&self, within: u32) -> usize {
        (self.first_cell + (u32::from(self.entered) & ((1 << within) - 1)).count_ones()) as usize
    }
}

/// The first block and the first cell are blank, and stand for all that are missing. A library's table would branch on
/// whether a block is there, which cannot be foretold.
#[derive(Clone)]
pub(super) struct Cells {
    /// The first block of each bucket. They are a power of two.
    buckets: Vec<u32>,
    blocks: Vec<Block>,
    cells: Vec<Cell>,
    /// By their number of runs, the places that blocks have outgrown.
    vacant: [Vec<u32>; CELLS_IN_BLOCK / RUN + 1],
}

impl Default for Cells {
    fn default() -> Self {
        let (blocks, cells) = (vec![Block::default()], vec![Cell::default()]);
        Self { buckets: vec![0; 2], blocks, cells, vacant: Default::default() }
    }
}

impl Cells {
    pub fn clear(&mut self) {
        self.buckets.fill(0);
        self.blocks.truncate(1);
        self.cells.truncate(1);
        self.vacant.iter_mut().for_each(Vec::clear);
    }

    pub fn copy_from(&mut self, source: &Self) {
        self.buckets.clone_from(&source.buckets);
        self.blocks.clone_from(&source.blocks);
        self.cells.clone_from(&source.cells);
        self.vacant.clone_from(&source.vacant);
    }

    pub fn memory_bytes(&self) -> usize {
        let numbers = self.vacant.iter().map(Vec::capacity).sum::<usize>() + self.buckets.capacity();
        numbers * size_of::<u32>()
            + self.blocks.capacity() * size_of::<Block>()
            + self.cells.capacity() * size_of::<Cell>()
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
    pub fn shared(&self, key: Key, within: u32) -> &Cell {
        let block = &self.blocks[self.candidate(key)];
        let is_shared = (block.key == key) & (u32::from(block.shared) >> within & 1 == 1);
        &self.cells[select_unpredictable(is_shared, block.index_of(within), 0)]
    }

    /// The cell of one more walker.
    #[inline(always)]
    pub fn enter(&mut self, key: Key, within: u32) -> &mut Cell {
        let mut index = self.candidate(key);
        if index == 0 || self.blocks[index].key != key {
            index = self.add_block(key);
        }
        let (mut block, bit) = (self.blocks[index], 1 << within);
        if block.entered & bit == 0 {
            let count = block.entered.count_ones() as usize;
            if count.is_multiple_of(RUN) {
                block.first_cell = self.move_to_larger(block.first_cell, count / RUN);
            }
            let place = block.index_of(within);
            self.cells.copy_within(place..block.first_cell as usize + count, place + 1);
            self.cells[place] = Cell::default();
        }
        (block.shared, block.entered) = (block.shared | block.entered & bit, block.entered | bit);
        self.blocks[index] = block;
        &mut self.cells[block.index_of(within)]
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

    /// Copies so many `runs` of cells to a place that has one more, and returns where that begins.
    fn move_to_larger(&mut self, from: u32, runs: usize) -> u32 {
        let to = self.vacant[runs + 1].pop().unwrap_or_else(|| {
            let (first, end) = (self.cells.len(), self.cells.len() + (runs + 1) * RUN);
            make_room(&mut self.cells, end);
            self.cells.resize(end, Cell::default());
            first as u32
        });
        if runs > 0 {
            self.cells.copy_within(from as usize..from as usize + runs * RUN, to as usize);
            self.vacant[runs].push(from);
        }
        to
    }
}

impl Stored for Cells {
    /// For each cell with a walker: its block, its number in that, whether it has several, and its sums.
    type Wire = Vec<(Key, u8, bool, Cell)>;

    fn to_wire(&self) -> Self::Wire {
        let cells = self.blocks.iter().flat_map(|block| {
            (0..CELLS_IN_BLOCK as u8).filter(|within| block.entered >> within & 1 == 1).map(|within| {
                (
                    block.key,
                    within,
                    block.shared >> within & 1 == 1,
                    self.cells[block.index_of(within.into())],
                )
            })
        });
        let mut cells: Vec<_> = cells.collect();
        cells.sort_unstable();
        cells
    }

    fn from_wire(wire: Self::Wire) -> Result<Self, DecodeError> {
        let mut cells = Self::default();
        for (key, within, is_shared, cell) in wire {
            for _ in 0..=u8::from(is_shared) {
                *cells.enter(key, u32::from(within) % CELLS_IN_BLOCK as u32) = cell;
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
    use crate::traffic::flow_cells::Cells;

    #[test]
    fn cells_keep_their_sums_as_blocks_grow_and_share_buckets() {
        let mut cells = Cells::default();
        for (round, side) in [3, 40, 9].into_iter().enumerate() {
            let place = |number: u64| {
                let draw = mix64(mix64(number + round as u64 * 100_000));
                ([hash32(draw as u32 % side), (draw >> 20) as u32 % side * 64], (draw >> 50) as u32 % 16)
            };
            let mut expected = BTreeMap::new();
            cells.clear();
            for number in 0..4000 {
                let (key, within) = place(number);
                let (count, sum) = expected.entry((key, within)).or_insert((0, 0_i16));
                (*count, *sum) = (*count + 1, sum.wrapping_add(number as i16));
                let cell = cells.enter(key, within);
                *cell = cell.map(|part| part.wrapping_add(number as i16));
            }
            let restored = Cells::from_wire(cells.to_wire()).ok().unwrap();
            for (key, within) in (0..8000).map(place) {
                let sum =
                    expected.get(&(key, within)).filter(|(count, _)| *count > 1).map_or(0, |&(_, sum)| sum);
                assert_eq!([*cells.shared(key, within), *restored.shared(key, within)], [[sum; 5]; 2]);
            }
        }
    }
}
