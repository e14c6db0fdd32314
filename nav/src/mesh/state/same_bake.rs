//! A saved state on the baked data that it was saved with, bit for bit.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::saved::{SavedState, SavedSurface};
use crate::mesh::census::Census;
use crate::mesh::surface::TileEntry;
use crate::mesh::{NavMesh, Surface, Tile, TileShape};

impl NavMesh {
    pub(super) fn holds_data_of(&self, saved: &SavedState) -> bool {
        saved.surfaces.iter().all(|(_, surface)| self.data_with(surface.identity).is_some())
    }

    /// For a state all of whose baked data this mesh holds. Tiles that are the same in both are shared.
    pub(super) fn with_state_of_same_bake(&self, SavedState { salts, surfaces, rest }: SavedState) -> Self {
        let mut shapes = vec![None; salts.len()];
        let surfaces = Arc::new(surfaces.filter_map(|_, saved| self.restore_surface(saved, &mut shapes)));
        let (tiles, census, mixed_tiles) =
            (self.tiles.clone(), self.census.clone(), self.mixed_tiles.clone());
        let mut mesh =
            Self { tiles, surfaces, census, mixed_tiles, last_zone: self.last_zone, ..rest.into_mesh() };
        if mesh.adopt_tiles(self, salts, shapes) && mesh.links().eq(self.links()) {
            mesh.derived = self.derived.clone();
        }
        mesh
    }

    /// Puts what each of its tile slots holds into `shapes`.
    fn restore_surface(
        &self,
        saved: &SavedSurface,
        shapes: &mut [Option<Arc<TileShape>>],
    ) -> Option<Surface> {
        let data = self.data_with(saved.identity)?;
        let mut entries = Vec::with_capacity(saved.tiles.len());
        for (baked, tile) in data.tiles().iter().zip(&saved.tiles) {
            entries.push(TileEntry { cell: baked.cell, slot: tile.slot, loaded: tile.loaded });
            let Some(cuts) = &tile.cuts else { continue };
            let same = self.tiles.get(tile.slot as usize).and_then(|tile| {
                let shape =
                    tile.shape.as_ref().filter(|shape| shape.baked.same_as(baked) && shape.cuts == *cuts)?;
                (self.surface_at(tile).public.data.identity() == saved.identity).then(|| shape.clone())
            });
            let build =
                || Arc::new(TileShape::new(baked.clone(), cuts.clone(), data.grid(), data.settings().step()));
            shapes[tile.slot as usize] = Some(same.unwrap_or_else(build));
        }
        Some(Surface::new(saved.with_data(data), entries))
    }

    /// Replaces the tiles of `old`, which this mesh starts with, where the saved ones differ.
    /// True if none did.
    fn adopt_tiles(&mut self, old: &Self, salts: Vec<u32>, mut shapes: Vec<Option<Arc<TileShape>>>) -> bool {
        let mut stale = BTreeSet::new();
        let mut owners = vec![0; salts.len()];
        let mut unchanged =
            salts.len() == old.tiles.len() && self.surfaces.iter().count() == old.surfaces.iter().count();
        for (key, surface) in self.surfaces.iter() {
            let same_surface = old.surfaces.at(key as u32).is_some_and(|was| {
                let slots =
                    |surface: &Surface| surface.entries.iter().map(|entry| entry.slot).collect::<Vec<_>>();
                was.public.data.identity() == surface.public.data.identity()
                    && (was.public.pose, was.public.is_platform)
                        == (surface.public.pose, surface.public.is_platform)
                    && slots(was) == slots(surface)
            });
            unchanged &= same_surface;
            for entry in surface.entries.iter() {
                let slot = entry.slot as usize;
                owners[slot] = key as u32;
                let was = old.tiles.get(slot).and_then(|tile| tile.shape.as_ref());
                if !same_surface || was.map(Arc::as_ptr) != shapes[slot].as_ref().map(Arc::as_ptr) {
                    stale.extend(surface.slots_beside(entry.cell).chain([entry.slot]));
                }
            }
        }
        unchanged &= stale.is_empty();
        if unchanged && old.tiles.iter().map(|tile| tile.salt).eq(salts.iter().copied()) {
            return true;
        }
        let tile = |(slot, salt): (usize, u32)| match shapes[slot].take() {
            Some(_) if !stale.contains(&(slot as u32)) => Tile { salt, ..old.tiles[slot].clone() },
            shape => Tile { salt, surface: owners[slot], shape, ..Tile::default() },
        };
        let mut tiles: Vec<_> = salts.into_iter().enumerate().map(tile).collect();
        let is_kept = |slot: &u32| tiles.get(*slot as usize).is_some_and(|tile| !tile.polygons.is_empty());
        self.mixed_tiles = Arc::new(old.mixed_tiles.iter().copied().filter(is_kept).collect());
        (self.census, self.tiles) = (Census::of(&mut tiles), Arc::new(tiles));
        self.join_tiles(stale);
        false
    }
}
