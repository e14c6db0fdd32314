//! A saved state on the baked data that it was saved with, bit for bit.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::saved::{SavedState, SavedSurface};
use crate::DataError;
use crate::ids::Slots;
use crate::mesh::census::Census;
use crate::mesh::install::LandmarkRows;
use crate::mesh::seams::Joint;
use crate::mesh::surface::TileEntry;
use crate::mesh::{NavMesh, Surface, Tile, TileShape};

impl NavMesh {
    pub(super) fn holds_data_of(&self, saved: &SavedState) -> bool {
        saved.surfaces.iter().all(|(_, surface)| self.data_with(surface.identity).is_some())
    }

    /// For a state all of whose baked data this mesh holds. Tiles that are the same in both are shared.
    pub(super) fn with_state_of_same_bake(&self, state: SavedState) -> Result<Self, DataError> {
        let SavedState { salts, surfaces, rest } = state;
        let (mut shapes, mut restored) = (vec![None; salts.len()], BTreeMap::new());
        let has_same_seams = self.has_joined_surfaces_of(&surfaces);
        for (slot, saved) in surfaces.iter().map(|(key, saved)| (key as u32, saved)) {
            let public = saved.with_data(self.data_with(saved.identity).ok_or(DataError::OtherMesh)?);
            let own = self.surfaces.at(slot);
            let laid = match own.and_then(|own| Some((own.data.clone(), own.joint.clone()?))) {
                _ if !saved.join => None,
                Some(laid) if has_same_seams => Some(laid),
                _ => Some(Joint::new(&public, own).fit(
                    slot,
                    &public,
                    restored.iter().map(|(&slot, other)| (slot, other)),
                )),
            };
            restored.insert(
                slot,
                self.restore_tiles(Surface::laid(public, laid, Vec::new()), saved, &mut shapes)?,
            );
        }
        let surfaces = Arc::new(surfaces.filter_map(|slot, _| restored.remove(&slot)));
        let (tiles, census, mixed_tiles) =
            (self.tiles.clone(), self.census.clone(), self.mixed_tiles.clone());
        let mut mesh =
            Self { tiles, surfaces, census, mixed_tiles, last_zone: self.last_zone, ..rest.into_mesh() };
        mesh.index_all(salts.len());
        if mesh.adopt_tiles(self, salts, shapes, has_same_seams) && mesh.links().eq(self.links()) {
            mesh.derived = self.derived.clone();
        }
        Ok(mesh)
    }

    fn has_joined_surfaces_of(&self, saved: &Slots<SavedSurface>) -> bool {
        let own = self.surfaces().filter(|(_, own)| own.join).map(|(id, own)| {
            (id.0 as u32, own.data.identity(), own.pose, own.route_layers, own.enabled, own.join_margin)
        });
        own.eq(saved.iter().filter(|(_, saved)| saved.join).map(|(key, saved)| {
            (key as u32, saved.identity, saved.pose, saved.route_layers, saved.enabled, saved.join_margin)
        }))
    }

    /// Gives a surface its tile slots, and puts what each holds into `shapes`.
    fn restore_tiles(
        &self,
        surface: Surface,
        saved: &SavedSurface,
        shapes: &mut [Option<Arc<TileShape>>],
    ) -> Result<Surface, DataError> {
        let (data, mut entries) = (&surface.data, Vec::with_capacity(saved.tiles.len()));
        if data.tiles().len() != saved.tiles.len() {
            return Err(DataError::OtherMesh);
        }
        for (baked, tile) in data.tiles().iter().zip(&saved.tiles) {
            entries.push(TileEntry { cell: baked.cell, slot: tile.slot, loaded: tile.loaded });
            let Some(cuts) = &tile.cuts else { continue };
            let same = self.tiles.get(tile.slot as usize).and_then(|tile| {
                let shape =
                    tile.shape.as_ref().filter(|shape| shape.baked.same_as(baked) && shape.cuts == *cuts)?;
                let was = self.surface_at(tile);
                let is_alike =
                    (was.public.data.identity(), was.public.join, was.data.grid(), shape.baked.cell)
                        == (saved.identity, saved.join, data.grid(), baked.cell);
                is_alike.then(|| shape.clone())
            });
            let build = || Arc::new(TileShape::new(baked.clone(), cuts.clone(), data, saved.join));
            shapes[tile.slot as usize] = Some(same.unwrap_or_else(build));
        }
        Ok(surface.with_entries(entries))
    }

    /// Replaces the tiles of `old`, which this mesh starts with, where the saved ones differ.
    /// True if none did.
    fn adopt_tiles(
        &mut self,
        old: &Self,
        salts: Vec<u32>,
        mut shapes: Vec<Option<Arc<TileShape>>>,
        has_same_seams: bool,
    ) -> bool {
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
                    && (has_same_seams || !was.public.join && !surface.public.join)
                    && slots(was) == slots(surface)
            });
            unchanged &= same_surface;
            for entry in surface.entries.iter() {
                let slot = entry.slot as usize;
                owners[slot] = key as u32;
                let was = old.tiles.get(slot).and_then(|tile| tile.shape.as_ref());
                if !same_surface || was.map(Arc::as_ptr) != shapes[slot].as_ref().map(Arc::as_ptr) {
                    stale.extend(surface.slots_beside(entry.cell).chain([entry.slot]));
                    let shapes = was
                        .into_iter()
                        .chain(&shapes[slot])
                        .filter(|_| has_same_seams && surface.public.join);
                    stale.extend(shapes.flat_map(|shape| self.joined_tiles_near(key as u32, shape.bounds)));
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
        self.join_tiles(stale, LandmarkRows::Outdated);
        false
    }
}
