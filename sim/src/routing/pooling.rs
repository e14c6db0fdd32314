//! Which routes go into the corner pool, and when that is renewed. Pooled corners keep their bits, so no result shows it.

use super::corner_list::CornerList;
use super::corner_pool::CornerPool;

/// Fewer routes than these share too few corners to pay for a pool.
const SMALLEST_CROWD: usize = 1 << 14;

/// The corners that a pool has room for, at the least.
const SMALLEST_POOL: usize = 1 << 12;

/// The steps in which it looks at every route once, for those that have changed or are in an old pool.
const STEPS_IN_SWEEP: usize = 256;

#[derive(Default)]
pub(crate) struct Pooling {
    /// None until the crowd has been large.
    pool: Option<CornerPool>,
    /// How many corners that had after its first sweep. Later ones may be left from old meshes and old routes.
    needed: Option<usize>,
    steps: usize,
    next_row: usize,
}

impl Pooling {
    /// One step's share.
    pub fn sweep(&mut self, lists: &mut [CornerList]) {
        if self.pool.is_none() && lists.len() < SMALLEST_CROWD {
            return;
        }
        self.pool.get_or_insert_with(|| CornerPool::with_capacity(SMALLEST_POOL));
        for _ in 0..lists.len().div_ceil(STEPS_IN_SWEEP) {
            self.next_row = if self.next_row + 1 < lists.len() { self.next_row + 1 } else { 0 };
            self.take(&mut lists[self.next_row]);
        }
        self.steps += 1;
        if self.steps == STEPS_IN_SWEEP {
            self.needed = self.pool.as_ref().map(CornerPool::len);
        }
    }

    /// A route that finds the pool full waits for the next sweep.
    pub fn take(&mut self, list: &mut CornerList) {
        if let Some(pool) = &mut self.pool
            && !list.move_into(pool)
        {
            let needed = self.needed.take().unwrap_or(pool.capacity());
            (*pool, self.steps) = (CornerPool::with_capacity(SMALLEST_POOL.max(needed * 2)), 0);
        }
    }

    pub fn memory_bytes(&self) -> usize {
        self.pool.as_ref().map_or(0, CornerPool::memory_bytes)
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;
    use throng_nav::Corner;

    use crate::routing::corner_list::CornerList;
    use crate::routing::pooling::{Pooling, SMALLEST_CROWD, STEPS_IN_SWEEP};

    /// Forty of 6,000 corners, which all move from one `mesh` to the next.
    fn route(row: usize, mesh: usize) -> impl ExactSizeIterator<Item = Corner> + Clone {
        let position = move |index: usize| Vec3::new(((row + index * 7) % 6000) as f32, 0.0, mesh as f32);
        (0..40).map(move |index| Corner { position: position(index), link: None })
    }

    #[test]
    fn routes_stay_small_and_true_while_their_corners_come_and_go() {
        let (mut pooling, mut lists) = (Pooling::default(), vec![CornerList::default(); SMALLEST_CROWD]);
        for mesh in 0..12 {
            // The first keeps its route throughout, and with that an old pool unless it is moved on.
            for (row, list) in lists.iter_mut().enumerate().skip(mesh.min(1)) {
                list.assign(route(row, mesh));
            }
            (0..3 * STEPS_IN_SWEEP).for_each(|_| pooling.sweep(&mut lists));
            for (row, list) in lists.iter().enumerate() {
                assert!(list.iter().eq(route(row, if row == 0 { 0 } else { mesh })));
                assert!(list.is_in(pooling.pool.as_ref().unwrap()));
            }
            let bytes = lists.iter().map(CornerList::memory_bytes).sum::<usize>() + pooling.memory_bytes();
            assert!(bytes < lists.len() * 40 * size_of::<Vec3>() / 3, "{bytes} on mesh {mesh}");
        }
    }
}
