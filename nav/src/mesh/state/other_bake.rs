//! Restoring a state, also on a later bake of its level.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::pairing::{LevelMatch, Pairing};
use super::record::LevelRecord;
use super::saved::{SavedState, SavedSurface};
use crate::mesh::{NavMesh, Surface, Tile};
use crate::{Bounds, DataError, NavMeshData, SurfaceId};

impl NavMesh {
    /// The mesh as it was when [`write_state`](Self::write_state) wrote exactly these bytes, built
    /// on this mesh's baked data. Tiles that are the same in both are shared.
    ///
    /// The level may have been baked anew, as by a later release. It is then known by the number and the
    /// extents of its surfaces. Their handles stay, and so do links and carvers; polygon ids become stale.
    ///
    /// # Errors
    /// If the bytes are damaged, or were saved on another level.
    pub fn with_state(&self, bytes: &[u8]) -> Result<Self, DataError> {
        let saved = SavedState::read(bytes, self)?;
        if self.holds_data_of(&saved) {
            return self.with_state_of_same_bake(saved);
        }
        let pairing = Pairing::new(self, &saved, None)?;
        if pairing.level == LevelMatch::Edited
            || !pairing.added.is_empty()
            || !has_same_extents(&saved, &pairing)
        {
            return Err(DataError::OtherMesh);
        }
        Ok(on_other_bake(saved, &pairing, None))
    }

    /// As [`with_state`](Self::with_state), for a caller that judges the level itself. `record` is from
    /// [`level_record`](Self::level_record). With `allows_edits`, each surface takes the data that this mesh has in its
    /// place even if the old data are there too, and surfaces that the level has gained stay.
    #[doc(hidden)]
    pub fn carry_state(
        &self,
        bytes: &[u8],
        record: Option<&[u8]>,
        allows_edits: bool,
    ) -> Result<(Self, LevelMatch), DataError> {
        let (saved, record) = (SavedState::read(bytes, self)?, record.map(LevelRecord::read).transpose()?);
        if !allows_edits && self.holds_data_of(&saved) {
            return Ok((self.with_state_of_same_bake(saved)?, LevelMatch::Identical));
        }
        let mut pairing = Pairing::new(self, &saved, record.as_ref())?;
        if !pairing.added.is_empty() && (allows_edits || pairing.level == LevelMatch::SameSurfaces) {
            pairing.level = LevelMatch::Edited;
        }
        if pairing.level == LevelMatch::Identical {
            return Ok((self.with_state_of_same_bake(saved)?, pairing.level));
        }
        let mut mesh = on_other_bake(saved, &pairing, record.as_ref());
        for &surface in pairing.added.iter().filter(|_| allows_edits) {
            mesh.add_surface(surface.clone()).map_err(|_| DataError::OtherMesh)?;
        }
        Ok((mesh, pairing.level))
    }
}

/// The log of changes has a box round each surface, from when that was added or last moved. Where the log has been
/// cut, its boxes must at least lie on the level.
fn has_same_extents(saved: &SavedState, pairing: &Pairing) -> bool {
    let (log, mut extents, mut found, mut missing) = (saved.rest.log(), Vec::new(), 0, 0);
    for (key, surface) in saved.surfaces.iter() {
        let Some(data) = pairing.data.get(&(key as u32)) else { continue };
        let faces = data.tiles().iter().flat_map(|tile| tile.visible_faces());
        let extent = surface
            .pose
            .frame()
            .world_bounds(Bounds::of(faces.flat_map(|face| face.corners.iter().copied())));
        let is_near = |a: Vec3, b: Vec3| (a - b).abs().max_element() <= data.settings().voxel_width() * 2.5;
        let is_logged =
            log.boxes().any(|logged| is_near(logged.min, extent.min) && is_near(logged.max, extent.max));
        // A surface that was never enabled has no box.
        (found, missing) =
            (found + usize::from(is_logged), missing + usize::from(!is_logged && surface.enabled));
        extents.push(extent.grown(Vec3::ONE));
    }
    let on_level =
        log.boxes().filter(|logged| extents.iter().any(|extent| extent.intersects(logged))).count();
    found > 0 && missing == 0 || !log.is_whole() && (found > 0 || on_level * 2 >= log.boxes().count())
}

/// Every carver is cut at once, as the tiles that waited are gone.
fn on_other_bake(
    SavedState { salts, surfaces, rest }: SavedState,
    pairing: &Pairing,
    record: Option<&LevelRecord>,
) -> NavMesh {
    let mut mesh = rest.into_mesh();
    mesh.dirty.clear();
    // Each tile's salt goes on from the saved one, so that no saved polygon id is current.
    mesh.tiles = Arc::new(salts.into_iter().map(|salt| Tile { salt, ..Tile::default() }).collect());
    mesh.surfaces = Arc::new(surfaces.filter_map(|slot, saved| {
        let public = saved.with_data(pairing.data.get(&slot)?);
        Some(Surface::new(public, Vec::new()))
    }));
    mesh.index_all(mesh.tiles.len());
    for (key, saved) in surfaces.iter() {
        let Some(data) = pairing.data.get(&(key as u32)) else { continue };
        mesh.replace_surface(SurfaceId(key), saved.with_data(data), true);
        for cell in unloaded_cells(key as u32, saved, data, record) {
            mesh.set_tile_loaded(SurfaceId(key), cell, false).ok();
        }
    }
    mesh
}

/// The tiles that lie wholly where unloaded ones did, so that nobody loses ground.
/// Without a record, that is known only if there are as many as before.
fn unloaded_cells(
    slot: u32,
    saved: &SavedSurface,
    data: &NavMeshData,
    record: Option<&LevelRecord>,
) -> Vec<[i32; 2]> {
    let was_unloaded = |index: usize, cell| match record {
        Some(record) => {
            let [low, high] = data.grid().corners(cell);
            let own = record.unloaded.iter().filter(|unloaded| unloaded.0 == slot);
            let overlaps =
                own.map(|&(_, [from, to])| (high.min(to) - low.max(from)).max(Vec2::ZERO).element_product());
            overlaps.sum::<f32>() >= (high - low).element_product() * 0.999
        }
        None => saved.tiles.len() == data.tiles().len() && !saved.tiles[index].loaded,
    };
    let cells = data.tiles().iter().map(|tile| tile.cell).enumerate();
    cells.filter(|&(index, cell)| was_unloaded(index, cell)).map(|(_, cell)| cell).collect()
}
