//! What the crowd on the grid of flow makes a straight stretch cost.

use glam::Vec3;
use wide::f32x4;

use super::flow_grid::FlowGrid;
use crate::base::math::min;

/// In cells of the grid, from one sample to the next. A stretch of more samples than the second has them further apart.
const SPACING: f32 = 1.5;
const MOST_SAMPLES: f32 = 19.0;

/// What each walker in a cell adds to the price of a metre there: any, one who crosses squarely, and one who is held up.
/// One who comes the other way counts as two who cross.
const CROWDING: f32 = 0.5;
const CROSSING: f32 = 2.0;
const HOLDING: f32 = 2.0;

#[derive(Clone, Copy, Default)]
pub(super) struct Stretch {
    from: Vec3,
    direction: Vec3,
    length: f32,
    samples: u32,
    /// The metres that each sample stands for.
    step: f32,
    /// Sums over the samples.
    crowd: f32,
    in_the_way: f32,
}

impl Stretch {
    /// Prices the walks between pairs of points of the grid. Each stage is a loop of its own, so that the processor can
    /// work on several stretches at once.
    #[inline(always)]
    pub fn price_all<const N: usize>(grid: &FlowGrid, class: u64, ends: [[Vec3; 2]; N]) -> [Self; N] {
        let (mut all, mut cells) = ([Self::default(); N], [[f32x4::ZERO; 3]; N]);
        // `array::map` is not inlined here.
        all.iter_mut().zip(ends).for_each(|(stretch, ends)| *stretch = Self::new(grid, ends));
        for first in (0..all.iter().fold(0, |most, stretch| stretch.samples.max(most))).step_by(4) {
            let middles = f32x4::from([0.5, 1.5, 2.5, 3.5]) + first as f32;
            for (stretch, cells) in all.iter().zip(&mut cells).filter(|(stretch, _)| first < stretch.samples)
            {
                let along =
                    |axis: usize| middles * stretch.step * stretch.direction[axis] + stretch.from[axis];
                *cells = grid.shared_at_four([along(0), along(1), along(2)], class);
            }
            all.iter_mut().zip(&cells).for_each(|(stretch, cells)| stretch.add(middles, cells));
        }
        all
    }

    /// The metres of empty ground that are as bad.
    pub fn cost(&self) -> f32 {
        self.length + self.crowd * self.step
    }

    /// Those who cross it, summed over its metres.
    pub fn in_the_way(&self) -> f32 {
        self.in_the_way * self.step
    }

    #[inline(always)]
    fn new(grid: &FlowGrid, [from, to]: [Vec3; 2]) -> Self {
        let (direction, length) = (to - from).normalize_and_length();
        let samples = min(length / (grid.side() * SPACING), MOST_SAMPLES - 1.0) as u32 + 1;
        Self { from, direction, length, samples, step: length / samples as f32, crowd: 0.0, in_the_way: 0.0 }
    }

    /// Counts those of four samples that lie on it. `middles` are their places, in steps.
    #[inline(always)]
    fn add(&mut self, middles: f32x4, &[x, z, held_up]: &[f32x4; 3]) {
        let walkers = (x * x + z * z).sqrt().fast_max(held_up);
        let crossing = walkers - (x * self.direction.x + z * self.direction.z);
        let counts = middles.simd_lt(f32x4::splat(self.samples as f32));
        // One after the other, as the order of a sum across lanes depends on the processor.
        let add =
            |sum: f32, four: f32x4| (four & counts).to_array().into_iter().fold(sum, |sum, one| sum + one);
        self.crowd = add(self.crowd, walkers * CROWDING + crossing * CROSSING + held_up * HOLDING);
        self.in_the_way = add(self.in_the_way, crossing);
    }
}
