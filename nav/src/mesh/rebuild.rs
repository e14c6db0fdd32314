//! The queue of tiles that wait to be cut again.

use super::{Cutter, NavMesh, Surface};
use crate::level::Effect;
use crate::math::flat;
use crate::{Bounds, SurfaceId, Volume};

impl NavMesh {
    /// Queues every tile that touches a box for a rebuild, even if nothing about it has changed.
    pub fn invalidate(&mut self, bounds: Bounds) {
        for (_, surface) in self.surfaces.clone().iter() {
            self.queue_tiles(
                surface,
                Bounds::of(bounds.corners().map(|corner| surface.frame.local(corner))),
                true,
            );
        }
    }

    /// Advances the carvers' timers by `dt` seconds and rebuilds up to
    /// [`rebuild_budget`](Self::rebuild_budget) tiles. It costs nothing when nothing has changed.
    /// A `dt` that is not a positive number advances no timer.
    pub fn update(&mut self, dt: f32) {
        if self.carvers_waiting && dt > 0.0 && dt.is_finite() {
            self.advance_timers(dt);
        }
        self.rebuild(self.rebuild_budget as usize);
    }

    /// Rebuilds every tile that is waiting for it. Timers do not advance.
    pub fn flush(&mut self) {
        self.rebuild(usize::MAX);
    }

    /// The number of tiles that wait for a rebuild.
    pub fn pending_tiles(&self) -> usize {
        self.dirty.len()
    }

    /// How many tiles one [`update`](Self::update) rebuilds at most. Default 8.
    pub fn rebuild_budget(&self) -> u32 {
        self.rebuild_budget
    }

    /// Sets how many tiles one [`update`](Self::update) rebuilds at most. With 0, only
    /// [`flush`](Self::flush) rebuilds.
    pub fn set_rebuild_budget(&mut self, tiles: u32) {
        self.rebuild_budget = tiles;
    }

    fn rebuild(&mut self, budget: usize) {
        let mut batch: Vec<(u32, bool, usize)> = Vec::new();
        for (slot, forced) in self.dirty.drain(..budget.min(self.dirty.len())) {
            let tile = &self.tiles[slot as usize];
            let (Some(shape), Some(surface)) = (&tile.shape, self.surfaces.at(tile.surface)) else {
                continue;
            };
            batch
                .extend(surface.data.tile_index(shape.baked.cell).map(|index| (tile.surface, forced, index)));
        }
        batch.sort_unstable();
        let (mut edits, mut rewires) = (Vec::new(), false);
        for group in batch.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let indices: Vec<usize> = group.iter().map(|entry| entry.2).collect();
            let refreshed = self.refresh_tiles(group[0].0, &indices, group[0].1);
            edits.extend(refreshed.0);
            rewires |= refreshed.1;
        }
        if !edits.is_empty() {
            self.record_edits(edits, rewires);
        }
        // Done here, so that the queries of a tick do not wait for one of them to do it.
        self.topology();
    }

    /// Queues the tiles under a hole that has come or gone.
    pub(super) fn mark_dirty(&mut self, hole: Option<(Volume, Option<SurfaceId>)>) {
        let Some((volume, platform)) = hole else { return };
        let cut: Vec<SurfaceId> = match platform {
            Some(id) => vec![id],
            None => self
                .surfaces_near(volume.bounds())
                .filter(|near| !near.1.public.is_platform)
                .map(|near| near.0)
                .collect(),
        };
        let surfaces = self.surfaces.clone();
        for surface in cut.into_iter().filter_map(|id| surfaces.get(id.0)) {
            if let Some(cutter) =
                Cutter::new(&volume, Effect::Obstacle, &surface.frame_of_edits(), surface.settings())
            {
                self.queue_tiles(surface, cutter.bounds, false);
            }
        }
    }

    fn queue_tiles(&mut self, surface: &Surface, local: Bounds, forced: bool) {
        let earlier = self.dirty.len();
        for index in surface.entries_within(flat(local.min), flat(local.max)) {
            let slot = surface.entries[index].slot;
            match self.dirty.range_mut(..earlier).find(|entry| entry.0 == slot) {
                Some(entry) => entry.1 |= forced,
                None if self.tiles[slot as usize].shape.is_some() => self.dirty.push_back((slot, forced)),
                None => {}
            }
        }
    }
}
