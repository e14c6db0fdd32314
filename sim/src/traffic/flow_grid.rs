//! A sparse grid of who walks which way.

use glam::Vec3;
use hashbrown::HashTable;
use wide::{f32x4, i32x4};

use crate::base::archive::Archive;
use crate::base::columns::make_room;
use crate::base::math::hash64;
use crate::base::stored::{DecodeError, Stored, are_in_range};

/// The parts of a walker that a cell counts in.
const PARTS: f32 = 256.0;

/// The sum of the walkers' directions, how many are held up, and the sum of their directions.
type Cell = [i16; 5];

/// What one walker adds, and where.
pub(super) struct Entry {
    key: u64,
    within: u8,
    parts: Cell,
}

const CELLS_IN_BLOCK: usize = 16;

/// A square of four by four cells.
#[derive(Clone, Copy, Default)]
struct Block {
    /// A hash of its place, whose high bits are well mixed.
    key: u64,
    /// Where its cells start.
    first_cell: u32,
    /// A bit for each cell with a walker, and for each with several.
    entered: u16,
    shared: u16,
}

#[derive(Clone, Default)]
struct Blocks {
    table: HashTable<Block>,
    cells: Vec<Cell>,
}

#[inline(always)]
fn hash(key: u64) -> u64 {
    key ^ key >> 32
}

/// Adding the second to a coordinate less the first leaves its floor in the low bits, which is quicker than a conversion.
const ALMOST_HALF: f32 = 0.499;
const WHOLE: f32 = (3 << 22) as f32;

/// The key of a cell's block, and its number in that. Its coordinates are in the [low bits](WHOLE).
#[inline(always)]
fn key([x, y, z]: [f32; 3], class: u64) -> (u64, usize) {
    let [x, y, z] = [u64::from(x.to_bits()), u64::from(y.to_bits()), u64::from(z.to_bits())];
    (hash64((x >> 2) << 41 ^ (z >> 2) << 20 ^ y ^ class), ((x & 3) << 2 | z & 3) as usize)
}

impl Blocks {
    /// The cell if it has several walkers, and else zeros. One alone is left to ordinary avoidance.
    #[inline(always)]
    fn shared(&self, (key, within): (u64, usize)) -> &Cell {
        let Some(block) = self.table.find(hash(key), |block| block.key == key) else { return &[0; 5] };
        let cell = &self.cells[block.first_cell as usize + within];
        std::hint::select_unpredictable(block.shared >> within & 1 == 1, cell, &[0; 5])
    }

    /// The cell of one more walker.
    #[inline(always)]
    fn enter(&mut self, key: u64, within: usize) -> &mut Cell {
        let entry = self.table.entry(hash(key), |block| block.key == key, |block| hash(block.key));
        let new = || {
            let first_cell = self.cells.len();
            make_room(&mut self.cells, first_cell + CELLS_IN_BLOCK);
            self.cells.extend([Cell::default(); CELLS_IN_BLOCK]);
            Block { key, first_cell: first_cell as u32, entered: 0, shared: 0 }
        };
        let block = entry.or_insert_with(new).into_mut();
        block.shared |= block.entered & 1 << within;
        block.entered |= 1 << within;
        &mut self.cells[block.first_cell as usize + within]
    }
}

impl Stored for Blocks {
    /// For each cell with a walker: its block, its number in that, whether it has several, and its sums.
    type Wire = Vec<(u64, u8, bool, Cell)>;

    fn to_wire(&self) -> Self::Wire {
        let cells = self.table.iter().flat_map(|block| {
            (0..CELLS_IN_BLOCK).filter(|within| block.entered >> within & 1 == 1).map(|within| {
                (
                    block.key,
                    within as u8,
                    block.shared >> within & 1 == 1,
                    self.cells[block.first_cell as usize + within],
                )
            })
        });
        let mut cells: Vec<_> = cells.collect();
        cells.sort_unstable();
        cells
    }

    fn from_wire(wire: Self::Wire) -> Result<Self, DecodeError> {
        let mut blocks = Self::default();
        for (key, within, is_shared, cell) in wire {
            for _ in 0..=u8::from(is_shared) {
                *blocks.enter(key, usize::from(within) % CELLS_IN_BLOCK) = cell;
            }
        }
        Ok(blocks)
    }
}

#[derive(Default)]
pub(super) struct FlowGrid {
    blocks: Blocks,
    /// The metres of a cell along the ground and upwards, or 0 before it has a size.
    size: [f32; 2],
}

impl FlowGrid {
    /// Starts again, with cells of these metres.
    pub fn clear(&mut self, side: f32, height: f32) {
        self.size = [side, height];
        self.blocks.table.clear();
        self.blocks.cells.clear();
    }

    pub fn side(&self) -> f32 {
        self.size[0]
    }

    pub fn copy_from(&mut self, source: &Self) {
        self.blocks.table.clone_from(&source.blocks.table);
        self.blocks.cells.clone_from(&source.blocks.cells);
        self.size = source.size;
    }

    pub fn memory_bytes(&self) -> usize {
        self.blocks.table.allocation_size() + self.blocks.cells.capacity() * size_of::<Cell>()
    }

    pub fn archive(&mut self, archive: &mut Archive<'_>) {
        archive.value("flow.cells", &mut self.blocks);
        archive.value("flow.cell_size", &mut self.size);
    }

    pub fn is_sound(&self) -> bool {
        are_in_range(self.size)
    }

    /// Cells in a metre, along each axis.
    #[inline(always)]
    fn scale(&self) -> Vec3 {
        Vec3::new(1.0 / self.size[0], 1.0 / self.size[1], 1.0 / self.size[0])
    }

    #[inline(always)]
    fn key(&self, point: Vec3, class: u64) -> (u64, usize) {
        key((point * self.scale() - ALMOST_HALF + WHOLE).to_array(), class)
    }

    #[inline(always)]
    pub fn entry(&self, point: Vec3, class: u64, amounts: [f32; 5]) -> Entry {
        let ((key, within), mut parts) = (self.key(point, class), Cell::default());
        parts.iter_mut().zip(amounts).for_each(|(parts, amount)| *parts = (amount * PARTS) as i16);
        Entry { key, within: within as u8, parts }
    }

    /// Counts a walker.
    #[inline(always)]
    pub fn add(&mut self, entry: &Entry) {
        for (sum, parts) in self.blocks.enter(entry.key, entry.within.into()).iter_mut().zip(entry.parts) {
            *sum = sum.saturating_add(parts);
        }
    }

    /// The sums of the cell at `point`, if it has several walkers.
    #[inline(always)]
    pub fn shared(&self, point: Vec3, class: u64) -> [f32; 5] {
        let cell = self.blocks.shared(self.key(point, class));
        let sum = |index: usize| f32::from(cell[index]) / PARTS;
        [sum(0), sum(1), sum(2), sum(3), sum(4)]
    }

    /// The first three of those at four points, which are given by axis.
    #[inline(always)]
    pub fn shared_at_four(&self, points: [f32x4; 3], class: u64) -> [f32x4; 3] {
        let place = |axis: usize| (points[axis] * self.scale()[axis] - ALMOST_HALF + WHOLE).to_array();
        let [x, y, z] = [place(0), place(1), place(2)];
        let key = |lane: usize| key([x[lane], y[lane], z[lane]], class);
        let blocks = &self.blocks;
        let cells =
            [blocks.shared(key(0)), blocks.shared(key(1)), blocks.shared(key(2)), blocks.shared(key(3))];
        let sum = |index: usize| {
            let part = |lane: usize| i32::from(cells[lane][index]);
            i32x4::from([part(0), part(1), part(2), part(3)]).round_float() * (1.0 / PARTS)
        };
        [sum(0), sum(1), sum(2)]
    }
}
