//! Finding the numbered boxes near a place, at a cost that does not grow with how many there are.

use std::collections::BTreeSet;

use glam::Vec2;
use smallvec::SmallVec;

use crate::Bounds;
use crate::math::flat;

/// The metres across a cell of the finest grid. Each further one has cells twice as wide.
const FINEST: f32 = 16.0;
const LEVELS: usize = 20;

/// As many boxes can be tested in the time that looking up a column of cells takes.
const BOXES_PER_COLUMN: usize = 12;

/// A box is listed once, by its low corner as seen from above, in the finest grid whose cells are as wide as it is.
#[derive(Clone, Debug, Default)]
pub(super) struct Atlas {
    /// By number. Those not in use are empty.
    boxes: Vec<Bounds>,
    /// Level, cell and number.
    cells: BTreeSet<(u8, [i32; 2], u32)>,
    /// How many boxes each level has.
    counts: [u32; LEVELS],
}

fn width(level: usize) -> f32 {
    FINEST * (1 << level) as f32
}

/// Rounding toward zero keeps the order of points, which is all that is needed.
fn cell(point: Vec2, level: usize) -> [i32; 2] {
    (point / width(level)).to_array().map(|at| at as i32)
}

impl Atlas {
    /// Gives a number its box, or none if that is empty.
    pub fn set(&mut self, number: u32, bounds: Bounds) {
        let key = |bounds: Bounds| {
            let extent = flat(bounds.max - bounds.min).max_element();
            let level = (0..LEVELS).find(|&level| extent * 1.01 <= width(level)).unwrap_or(LEVELS - 1);
            (!bounds.is_empty()).then(|| (level as u8, cell(flat(bounds.min), level), number))
        };
        self.boxes.resize(self.boxes.len().max(number as usize + 1), Bounds::EMPTY);
        if let Some(old) = key(std::mem::replace(&mut self.boxes[number as usize], bounds)) {
            self.cells.remove(&old);
            self.counts[usize::from(old.0)] -= 1;
        }
        if let Some(new) = key(bounds) {
            self.cells.insert(new);
            self.counts[usize::from(new.0)] += 1;
        }
    }

    /// The numbers of the boxes that touch `bounds`, in rising order.
    pub fn touching(&self, bounds: Bounds) -> SmallVec<[u32; 16]> {
        let touches = |&number: &u32| {
            let own = &self.boxes[number as usize];
            own.intersects(&bounds) && !own.is_empty()
        };
        let spans = || {
            (0..LEVELS).filter(|&level| self.counts[level] > 0).map(|level| {
                (level as u8, cell(flat(bounds.min) - width(level), level), cell(flat(bounds.max), level))
            })
        };
        let columns = || spans().map(|(_, low, high)| low[0].abs_diff(high[0]) as usize + 1).sum::<usize>();
        if self.boxes.len() <= BOXES_PER_COLUMN || self.boxes.len() / BOXES_PER_COLUMN <= columns() {
            return (0..self.boxes.len() as u32).filter(touches).collect();
        }
        let mut found = SmallVec::new();
        for (level, low, high) in spans().filter(|(_, low, high)| low[1] <= high[1]) {
            for column in low[0]..=high[0] {
                let listed =
                    self.cells.range((level, [column, low[1]], 0)..=(level, [column, high[1]], u32::MAX));
                found.extend(listed.map(|entry| entry.2).filter(touches));
            }
        }
        found.sort_unstable();
        found
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::math::Random;

    #[test]
    fn it_finds_what_testing_every_box_would() {
        let mut random = Random(1);
        let mut draw = |largest: f32| {
            let [x, z, a, b] = [(); 4].map(|()| random.unit() as f32);
            let low = Vec3::new(x - 0.5, 0.0, z - 0.5) * 1000.0;
            Bounds::new(low, low + Vec3::new(a, 1.0, b) * a * a * largest)
        };
        let (mut atlas, mut found) = (Atlas::default(), 0);
        for number in 0..3000 {
            atlas.set(number % 2000, if number % 7 == 0 { Bounds::EMPTY } else { draw(300.0) });
        }
        for _ in 0..500 {
            let bounds = draw(200.0);
            let all: Vec<u32> =
                (0..2000).filter(|&at| atlas.boxes[at as usize].intersects(&bounds)).collect();
            assert_eq!(atlas.touching(bounds)[..], all);
            found += all.len();
        }
        assert!(found > 1000);
    }
}
