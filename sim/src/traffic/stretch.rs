//! What the crowd on the grid of flow makes a straight stretch cost.

use wide::{f32x4, u32x4};

use super::flow_grid::{Flow, FlowGrid, Points};
use crate::base::simd::sum;

/// The cells of the grid that are looked ahead.
pub(super) const STRETCH: f32 = 18.0;

/// Where the leg of a bow is sampled, in shares of its length. That is every cell or two.
const SAMPLES: [f32; 4] = [0.125, 0.375, 0.625, 0.875];

/// What each walker in a cell adds to the price of a metre there: any, one who crosses squarely, and one who is held up.
/// One who comes the other way counts as two who cross.
const CROWDING: f32 = 0.5;
const CROSSING: f32 = 2.0;
const HOLDING: f32 = 2.0;

/// The crowd at four places, for one who passes each in some direction.
pub(super) struct Crush {
    /// What it adds to the price of a metre.
    pub price: f32x4,
    /// Those who cross there or come the other way, those who cross alone, and those who are held up.
    pub in_the_way: f32x4,
    pub crossing: f32x4,
    pub held_up: f32x4,
}

impl Crush {
    #[inline(always)]
    pub fn at(grid: &FlowGrid, classes: u32x4, points: Points, [way_x, way_z]: [f32x4; 2]) -> Self {
        let Flow { direction: [x, z], held_up, .. } = grid.at(points, classes);
        let walkers = (x * x + z * z).sqrt().fast_max(held_up);
        let along = x * way_x + z * way_z;
        let in_the_way = walkers - along;
        let price = walkers * CROWDING + in_the_way * CROSSING + held_up * HOLDING;
        Self { price, in_the_way, crossing: walkers - along.abs(), held_up }
    }
}

/// The metres of empty ground that are as bad as four walks between points of the grid.
#[inline(always)]
pub(super) fn cost_of_legs(grid: &FlowGrid, classes: u32x4, from: Points, to: Points) -> f32 {
    let [x, y, z] = [to[0] - from[0], to[1] - from[1], to[2] - from[2]];
    let length = (x * x + y * y + z * z).sqrt().fast_max(f32x4::splat(1e-6));
    let (way, mut price) = ([x / length, z / length], f32x4::ZERO);
    for share in SAMPLES {
        price +=
            Crush::at(grid, classes, [from[0] + x * share, from[1] + y * share, from[2] + z * share], way)
                .price;
    }
    sum(length * (price * (1.0 / SAMPLES.len() as f32) + 1.0))
}
