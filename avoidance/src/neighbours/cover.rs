//! Where on a patch of ground a thin wall could hide a neighbour. That saves most agents a look at the walls themselves.

use glam::Vec2;

use super::LEAF;
use crate::Wall;
use crate::lanes::{COUNTER, Column, Lanes};

/// A neighbour is behind a wall from this share of its thickness on, which leaves room for rounding.
pub(super) const BEHIND: f32 = 0.9;

/// Cells along each side.
const SIDE: usize = 16;

const STEPS_IN_METRE: f32 = 16.0;

/// Walls are entered a little beyond the range, so that an agent who sees just that far is sure of a cell without any.
const SPARE: f32 = 1.1;

/// A grid of how near the nearest hidden neighbour can be.
pub struct Cover {
    origin: Vec2,
    /// Cells in a metre.
    scale: Vec2,
    /// In steps, rounded down. A row is of one x.
    cells: [u8; SIDE * SIDE],
}

impl Cover {
    /// For ground that has not been looked at, where anybody could be hidden.
    pub const UNKNOWN: Self = Self { origin: Vec2::ZERO, scale: Vec2::ZERO, cells: [0; _] };

    /// For the ground between two corners. The `clearance` of each wall is its thickness, and `range` is the metres up to
    /// which agents usually see.
    pub fn new([low, high]: [Vec2; 2], walls: &[Wall], range: f32) -> Self {
        let size = ((high - low) / SIDE as f32).max(Vec2::splat(1e-3));
        let (range, steps) = (range * SPARE, |metres: f32| (metres * STEPS_IN_METRE) as u8);
        let mut cover = Self { origin: low, scale: size.recip(), cells: [steps(range); _] };
        // From the middle of a cell to its corner, and a little for one who stands outside the patch.
        let margin = size.length() * 0.55;
        for &Wall { from, to, clearance: thickness } in walls {
            let (along, length) = (to - from).normalize_and_length();
            // An agent at its end may be this far past its line, and then as much further from it and nearer to those behind.
            let inside = thickness * (1.0 - BEHIND);
            let [first, last] = [from.min(to) - range, from.max(to) + range]
                .map(|point| [0, 1].map(|axis| cover.along(axis, point[axis]) as usize));
            for (x, y) in (first[0]..=last[0]).flat_map(|x| (first[1]..=last[1]).map(move |y| (x, y))) {
                let offset = low + (Vec2::new(x as f32, y as f32) + 0.5) * size - from;
                let distance = (offset - along * offset.dot(along).clamp(0.0, length)).length() - margin;
                if along.perp_dot(offset) + margin >= -inside {
                    let metres = Lanes::max(distance, 0.0) + thickness * BEHIND - inside * 2.0;
                    let cell = &mut cover.cells[x * SIDE + y];
                    *cell = steps(metres).min(*cell);
                }
            }
        }
        cover
    }

    /// The number of the cell that `metres` along an axis fall in.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn along(&self, axis: usize, metres: f32) -> u32 {
        let cell =
            Lanes::clamp((metres - self.origin[axis]) * self.scale[axis] - 0.5, 0.0, (SIDE - 1) as f32);
        // From 2²³ on, the low bits of a float count whole numbers, which is quicker than a conversion.
        (cell + COUNTER).to_bits() % SIDE as u32
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn cell(&self, x: f32, y: f32) -> u32 {
        self.along(0, x) * SIDE as u32 + self.along(1, y)
    }

    /// A bit for each place from which somebody within its `metres` could be hidden. Each stage is a loop of its own, so that
    /// the compiler vectorises those that it can.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn could_hide(&self, [x, y]: [&Column; 2], metres: &Column) -> u32 {
        let (mut cells, mut steps) = ([0; LEAF], [0; LEAF]);
        (0..LEAF).for_each(|lane| cells[lane] = self.cell(x.0[lane], y.0[lane]));
        (0..LEAF).for_each(|lane| steps[lane] = self.cells[cells[lane] as usize % (SIDE * SIDE)]);
        (0..LEAF).fold(0, |lanes, lane| {
            lanes | u32::from(f32::from(steps[lane]) < metres.0[lane] * STEPS_IN_METRE) << lane
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As the screens have it: the metres to the nearest point that is in line with `wall` and deep enough behind it.
    fn nearest_hidden(wall: Wall, agent: Vec2) -> Option<f32> {
        let ((along, length), offset) = ((wall.to - wall.from).normalize_and_length(), wall.from - agent);
        let (before, depth) = (offset.perp_dot(along), wall.clearance * BEHIND);
        let distance = (offset - along * offset.dot(along).clamp(-length, 0.0)).length();
        (before >= depth - wall.clearance).then(|| distance * (before + depth) / before.abs())
    }

    #[test]
    fn it_rules_out_nobody_whom_a_wall_could_hide() {
        let mut state = 1_u32;
        let mut random = || {
            state = state.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
            (state >> 8) as f32 / (1 << 24) as f32
        };
        let (mut hiding, mut clear) = (0, 0);
        for _ in 0..3000 {
            // Small patches have the least margin, and this one is at the wall's end.
            let size = 0.05 + random() * random() * 8.0;
            let mut point = |size: f32| (Vec2::new(random(), random()) - 0.5) * size;
            let wall = Wall::new(point(size * 1.5), point(9.0), 0.2 + point(5.0).x.abs());
            let cover = Cover::new([Vec2::splat(-size / 2.0), Vec2::splat(size / 2.0)], &[wall], 5.0);
            for agent in (0..30).map(|_| point(size)) {
                let could_hide = |metres: f32| {
                    cover.could_hide(
                        [&Column([agent.x; LEAF]), &Column([agent.y; LEAF])],
                        &Column([metres; LEAF]),
                    ) != 0
                };
                if let Some(metres) = nearest_hidden(wall, agent) {
                    assert!(could_hide(metres * 1.001), "{wall:?} from {agent} in {size} m");
                    hiding += 1;
                }
                clear += usize::from(!could_hide(1.0));
            }
        }
        assert!(hiding > 30_000 && clear > 30_000, "{hiding}, {clear}");
    }
}
