//! Items by the cell of a grid, in two allocations however many cells there are.

use std::collections::HashMap;

use glam::IVec3;

const END: u32 = u32::MAX;

pub(crate) struct Buckets<T> {
    /// The last item of each cell.
    lasts: HashMap<IVec3, u32>,
    /// Each with the one before it in its cell.
    items: Vec<(T, u32)>,
}

impl<T> Default for Buckets<T> {
    fn default() -> Self {
        Self { lasts: HashMap::new(), items: Vec::new() }
    }
}

impl<T> Buckets<T> {
    pub fn add(&mut self, cell: IVec3, item: T) {
        let before = self.lasts.insert(cell, self.items.len() as u32).unwrap_or(END);
        self.items.push((item, before));
    }

    /// Whether an item of the cells from `low` to `high` passes `test`. Those of other cells may be tested too.
    pub fn any(&self, [low, high]: [IVec3; 2], test: impl Fn(&T) -> bool) -> bool {
        if (high.as_vec3() - low.as_vec3() + 1.0).element_product() > self.items.len() as f32 {
            return self.items.iter().any(|(item, _)| test(item));
        }
        let columns = (low.x..=high.x).flat_map(|x| (low.y..=high.y).map(move |y| (x, y)));
        let cells = columns.flat_map(|(x, y)| (low.z..=high.z).map(move |z| IVec3::new(x, y, z)));
        let item = |index: u32| self.items.get(index as usize);
        (cells.filter_map(|cell| self.lasts.get(&cell)))
            .flat_map(|&last| std::iter::successors(item(last), |&&(_, before)| item(before)))
            .any(|(item, _)| test(item))
    }
}
