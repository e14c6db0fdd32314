//! A sparse grid of who walks which way. It is written and read for four places at a time.

use bytemuck::cast;
use wide::{f32x4, i32x4, u32x4};

use super::flow_cells::{Cell, Cells, Key};
use crate::base::archive::Archive;
use crate::base::math::hash32;
use crate::base::simd::gather;
use crate::base::stored::are_in_range;

/// The parts of a walker that a cell counts in.
const PARTS: f32 = 256.0;

/// Adding the second to a coordinate less the first leaves its floor in the low bits, which is quicker than a conversion.
const ALMOST_HALF: f32 = 0.499;
const WHOLE: f32 = (3 << 22) as f32;

/// Odd, and far from any simple fraction of 2³².
const STOREY_STRIDE: u32 = 0xc13f_a9a9;

/// Four points, by axis.
pub(super) type Points = [f32x4; 3];

/// What four walkers add, or the sums of four cells.
pub(super) struct Flow {
    /// The x and z of the direction.
    pub direction: [f32x4; 2],
    /// How far it is held up, from 0 to 1, and its way times that.
    pub held_up: f32x4,
    pub held_way: [f32x4; 2],
}

/// What one walker adds, and where.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    key: Key,
    within: u8,
    parts: Cell,
}

#[derive(Default)]
pub(super) struct FlowGrid {
    cells: Cells,
    /// The metres of a cell along the ground and upwards, or 0 before it has a size.
    size: [f32; 2],
}

impl FlowGrid {
    /// Starts again, with cells of these metres.
    pub fn clear(&mut self, side: f32, height: f32) {
        self.size = [side, height];
        self.cells.clear();
    }

    pub fn side(&self) -> f32 {
        self.size[0]
    }

    pub fn copy_from(&mut self, source: &Self) {
        self.cells.copy_from(&source.cells);
        self.size = source.size;
    }

    pub fn memory_bytes(&self) -> usize {
        self.cells.memory_bytes()
    }

    pub fn archive(&mut self, archive: &mut Archive<'_>) {
        archive.value("flow.sums", &mut self.cells);
        archive.value("flow.cell_size", &mut self.size);
    }

    pub fn is_sound(&self) -> bool {
        are_in_range(self.size)
    }

    /// The two halves of each point's key, and the number of its cell in that block.
    #[inline(always)]
    fn places(&self, [x, y, z]: Points, classes: u32x4) -> [[u32; 4]; 3] {
        let cell = |metres: f32x4, size: f32| cast::<_, u32x4>(metres * (1.0 / size) - ALMOST_HALF + WHOLE);
        let (x, y, z) = (cell(x, self.size[0]), cell(y, self.size[1]), cell(z, self.size[0]));
        let row: u32x4 = (z >> 3) * u32x4::splat(hash32(1)) + y * u32x4::splat(STOREY_STRIDE) + classes;
        let (number, within): (u32x4, u32x4) = (x >> 3, (x & u32x4::splat(7)) << 3 | z & u32x4::splat(7));
        [row.to_array(), number.to_array(), within.to_array()]
    }

    #[inline(always)]
    pub fn entries(&self, points: Points, classes: u32x4, flow: &Flow) -> [Entry; 4] {
        let [rows, numbers, within] = self.places(points, classes);
        let parts = |amount: f32x4| (amount * PARTS).trunc_int().to_array();
        let (Flow { direction: [x, z], held_way: [held_x, held_z], .. }, held_up) =
            (flow, parts(flow.held_up));
        let [x, z, held_x, held_z] = [parts(*x), parts(*z), parts(*held_x), parts(*held_z)];
        let entry = |lane: usize| Entry {
            key: [rows[lane], numbers[lane]],
            within: within[lane] as u8,
            parts: Cell {
                direction: [x[lane] as i16, z[lane] as i16],
                held: [held_up[lane] as i16, held_x[lane] as i16, held_z[lane] as i16],
            },
        };
        [entry(0), entry(1), entry(2), entry(3)]
    }

    /// Counts a walker.
    #[inline(always)]
    pub fn add(&mut self, entry: &Entry) {
        self.cells.add(entry.key, entry.within.into(), entry.parts);
    }

    /// The sums of the cells at `points`. Those with fewer than two walkers count as empty.
    #[inline(always)]
    pub fn at(&self, points: Points, classes: u32x4) -> Flow {
        let [rows, numbers, within] = self.places(points, classes);
        // A loop would pass them through memory, where the vector has to wait for all four.
        let cells = [
            self.cells.shared([rows[0], numbers[0]], within[0]),
            self.cells.shared([rows[1], numbers[1]], within[1]),
            self.cells.shared([rows[2], numbers[2]], within[2]),
            self.cells.shared([rows[3], numbers[3]], within[3]),
        ];
        let walkers = |parts: i32x4| parts.round_float() * (1.0 / PARTS);
        let pair = |sums: fn(Cell) -> [i16; 2]| {
            let words: i32x4 = cast(gather(|lane| cast(sums(cells[lane]))));
            [walkers(words << 16_u32 >> 16_u32), walkers(words >> 16_u32)]
        };
        let [held_up, held_x] = pair(|cell| [cell.held[0], cell.held[1]]);
        let [held_z, _] = pair(|cell| [cell.held[2], 0]);
        Flow { direction: pair(|cell| cell.direction), held_up, held_way: [held_x, held_z] }
    }
}

#[cfg(test)]
mod tests {
    use wide::{f32x4, u32x4};

    use crate::traffic::flow_grid::{Flow, FlowGrid};

    #[test]
    fn a_cell_sums_the_walkers_of_its_floor_and_class() {
        let (mut grid, four) = (FlowGrid::default(), f32x4::splat);
        grid.clear(2.0, 2.0);
        let flow = Flow {
            direction: [four(-0.9375), four(0.375)],
            held_up: four(0.5),
            held_way: [four(0.25), four(-0.125)],
        };
        let entries = grid.entries([four(-7.0), four(1.0), four(13.0)], u32x4::splat(5), &flow);
        entries.iter().cycle().take(8).for_each(|entry| grid.add(entry));
        // There, a cell further, a floor higher, and there for another class.
        let points = [[-7.0, -5.0, -7.0, -7.0].into(), [1.0, 1.0, 3.0, 1.0].into(), four(13.0)];
        let Flow { direction: [x, z], held_up, held_way: [held_x, held_z] } =
            grid.at(points, [5, 5, 5, 1 << 20].into());
        let sums = [x, z, held_up, held_x, held_z].map(f32x4::to_array);
        assert_eq!(sums, [-7.5, 3.0, 4.0, 2.0, -1.0].map(|sum| [sum, 0.0, 0.0, 0.0]));
    }
}
