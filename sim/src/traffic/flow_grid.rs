//! A sparse grid of who walks which way.

use glam::Vec3;

use super::table::Table;
use crate::base::math::hash64;

#[derive(Clone, Copy, Default)]
pub(super) struct Cell {
    /// The sum of the walkers' directions.
    pub flow: [f32; 2],
    /// How many are held up, and the sum of their directions.
    pub held_up: f32,
    pub held_flow: [f32; 2],
}

/// A square of four by four cells.
#[derive(Clone, Copy, Default)]
struct Block {
    /// Where its cells start. The first block's stay empty, and stand for those that nobody is in.
    first_cell: u32,
    /// A bit for each cell with a walker, and for each with several.
    entered: u16,
    shared: u16,
}

const CELLS_IN_BLOCK: usize = 16;

#[derive(Default)]
pub(super) struct FlowGrid {
    blocks: Table<Block>,
    cells: Vec<Cell>,
    /// Metres.
    side: f32,
    /// Cells per metre, along the ground and upwards.
    scale: Vec3,
}

impl FlowGrid {
    /// Starts again, with cells of these metres.
    pub fn clear(&mut self, side: f32, height: f32) {
        (self.side, self.scale) = (side, Vec3::new(1.0 / side, 1.0 / height, 1.0 / side));
        self.blocks.clear();
        self.cells.clear();
        self.cells.resize(CELLS_IN_BLOCK, Cell::default());
    }

    pub fn side(&self) -> f32 {
        self.side
    }

    pub fn memory_bytes(&self) -> usize {
        self.blocks.memory_bytes() + self.cells.capacity() * size_of::<Cell>()
    }

    /// The key of a point's block, and its cell in that.
    #[inline(always)]
    fn key(&self, point: Vec3, class: u64) -> (u64, usize) {
        // Adding this leaves the nearest whole number in the low bits, which is quicker than a conversion.
        const WHOLE: f32 = (3 << 22) as f32;
        let [x, y, z] = (point * self.scale - 0.499 + WHOLE).to_array().map(|cell| u64::from(cell.to_bits()));
        let block = hash64((x >> 2) << 41 ^ (z >> 2) << 20 ^ y ^ class);
        (block, ((x & 3) << 2 | z & 3) as usize)
    }

    /// The cell of one more walker.
    #[inline(always)]
    pub fn enter(&mut self, point: Vec3, class: u64) -> &mut Cell {
        let (key, within) = self.key(point, class);
        let block = self.blocks.entry(key);
        if block.entered == 0 {
            block.first_cell = self.cells.len() as u32;
            self.cells.extend([Cell::default(); CELLS_IN_BLOCK]);
        }
        block.shared |= block.entered & 1 << within;
        block.entered |= 1 << within;
        &mut self.cells[block.first_cell as usize + within]
    }

    /// The cell at `point` if it `is_wanted` and has several walkers, or else an empty one. One walker
    /// alone is left to ordinary avoidance, so most cells need not be read.
    #[inline(always)]
    pub fn shared(&self, point: Vec3, class: u64, is_wanted: bool) -> &Cell {
        let (key, within) = self.key(point, class);
        let block = self.blocks.get(key);
        let counts = u32::from(block.shared) >> within & u32::from(is_wanted);
        &self.cells[(block.first_cell * counts) as usize + within]
    }
}
