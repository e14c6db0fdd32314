//! Adding, moving, switching and removing surfaces, and loading their tiles.

use std::sync::Arc;

use glam::Vec3;
use rayon::prelude::*;

use super::install::LandmarkRows;
use super::surface::{TileEntry, valid_placing};
use super::{Cutter, Edit, NavMesh, NavMeshSurface, Surface, Tile, TileShape};
use crate::limits::MAX_TILES;
use crate::math::flat;
use crate::{Bounds, EditError, Pose, SurfaceId};

/// Turning and seams can spread a tile of a joined surface over this many.
const MOST_JOINED_TILES: usize = 9;

impl NavMesh {
    /// Adds a [`NavMeshSurface`], or [`NavMeshData`](crate::NavMeshData) where it was baked. Carvers apply to it at once.
    ///
    /// # Errors
    /// If one of its values is invalid, or the mesh would have too many tiles.
    pub fn add_surface(&mut self, surface: impl Into<NavMeshSurface>) -> Result<SurfaceId, EditError> {
        let surface = surface.into();
        self.check_surface(&surface, 0)?;
        Ok(self.insert_surface(surface))
    }

    /// A surface, unless the handle is stale.
    pub fn surface(&self, id: SurfaceId) -> Option<&NavMeshSurface> {
        self.surfaces.get(id.0).map(|surface| &surface.public)
    }

    /// Every surface, whether or not it is enabled.
    pub fn surfaces(&self) -> impl Iterator<Item = (SurfaceId, &NavMeshSurface)> {
        self.surfaces.iter().map(|(key, surface)| (SurfaceId(key), &surface.public))
    }

    /// Changes anything about a surface. If only its data differs, as after
    /// [`Baker::reusing`](crate::Baker::reusing), the tiles that are the same keep their polygon ids.
    ///
    /// # Errors
    /// If the handle is stale, one of its values is invalid, or the mesh would have too many tiles.
    pub fn set_surface(
        &mut self,
        id: SurfaceId,
        surface: impl Into<NavMeshSurface>,
    ) -> Result<(), EditError> {
        let surface = surface.into();
        self.check_surface(&surface, self.surfaces.get(id.0).ok_or(EditError::Stale)?.entries.len())?;
        if self.surface(id).is_some_and(|was| !was.data.is(&surface.data)) {
            self.note_identity();
        }
        self.replace_surface(id, surface, false);
        Ok(())
    }

    /// Shows or hides a surface.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn set_surface_enabled(&mut self, id: SurfaceId, enabled: bool) -> Result<(), EditError> {
        self.set_surface(id, self.surface(id).ok_or(EditError::Stale)?.clone().with_enabled(enabled))
    }

    /// Moves a surface. Its polygon ids become stale, unless it [is a platform](NavMeshSurface::is_platform).
    ///
    /// # Errors
    /// If the handle is stale or the pose invalid.
    pub fn set_surface_pose(&mut self, id: SurfaceId, pose: Pose) -> Result<(), EditError> {
        self.set_surface(id, self.surface(id).ok_or(EditError::Stale)?.clone().with_pose(pose))
    }

    /// Removes a surface and hands it back.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn remove_surface(&mut self, id: SurfaceId) -> Result<NavMeshSurface, EditError> {
        let bounds = self.surface_bounds(self.surfaces.get(id.0).ok_or(EditError::Stale)?);
        self.note_identity();
        self.place_baked_links(id, None);
        let (slot, surface) =
            (id.0 as u32, Arc::make_mut(&mut self.surfaces).remove(id.0).ok_or(EditError::Stale)?);
        self.index_surface(slot);
        self.index_settings();
        self.drop_tiles(slot, surface.entries.iter().map(|entry| entry.slot).collect());
        self.record_change([bounds]);
        if let Some(joint) = surface.joint {
            self.mend_seams(slot, &[joint.bounds]);
            self.renew_beside(slot, joint.bounds);
        }
        Ok(surface.public)
    }

    /// The column and row of the surface's tile above or below a point, whether or not there is one.
    pub fn tile_cell(&self, id: SurfaceId, point: impl Into<Vec3>) -> Option<[i32; 2]> {
        let surface = self.surfaces.get(id.0)?;
        Some(surface.data.grid().cell(surface.frame.plan(point.into())))
    }

    /// Unloads a tile, which frees all but its baked data, or loads it again.
    ///
    /// # Errors
    /// If the handle is stale, or the surface has no such tile.
    pub fn set_tile_loaded(&mut self, id: SurfaceId, cell: [i32; 2], loaded: bool) -> Result<(), EditError> {
        let surface = Arc::make_mut(&mut self.surfaces).get_mut(id.0).ok_or(EditError::Stale)?;
        let index = surface.entry_index(cell).ok_or(EditError::NoSuchTile(cell))?;
        if surface.entries[index].loaded != loaded {
            Arc::make_mut(&mut surface.entries)[index].loaded = loaded;
            let (edits, _) = self.refresh_tiles(id.0 as u32, &[index], false);
            self.record_edits(edits, true);
        }
        Ok(())
    }

    /// The box round every polygon that queries can see, or `None` if there is none.
    pub fn bounds(&self) -> Option<Bounds> {
        let boxes = self.surfaces.iter().map(|(_, surface)| self.surface_bounds(surface));
        boxes.reduce(Bounds::union).filter(|bounds| !bounds.is_empty())
    }

    /// The slots of the tiles above or below a box, of any surface, loaded or not.
    pub(crate) fn slots_touching(&self, bounds: Bounds) -> impl Iterator<Item = u32> {
        self.surfaces_near(bounds).flat_map(move |(_, surface)| {
            let local = surface.frame.local_bounds(bounds);
            surface.entries_within(flat(local.min), flat(local.max)).map(|index| surface.entries[index].slot)
        })
    }

    pub(super) fn insert_surface(&mut self, public: NavMeshSurface) -> SurfaceId {
        self.note_identity();
        let empty = Surface::new(public.clone(), Vec::new());
        let id = SurfaceId(Arc::make_mut(&mut self.surfaces).insert(empty));
        self.index_settings();
        self.replace_surface(id, public, true);
        id
    }

    fn check_surface(&self, surface: &NavMeshSurface, replaced_tiles: usize) -> Result<(), EditError> {
        valid_placing(surface.pose, surface.is_platform, surface.join, surface.join_margin)?;
        let held = self.tiles.len() - self.surface_index.free_tiles.len();
        let added = surface.data.tiles().len() * if surface.join { MOST_JOINED_TILES } else { 1 };
        if held - replaced_tiles + added > MAX_TILES { Err(EditError::TooManyTiles) } else { Ok(()) }
    }

    fn surface_bounds(&self, surface: &Surface) -> Bounds {
        let shapes =
            surface.entries.iter().filter_map(|entry| self.tiles[entry.slot as usize].shape.as_ref());
        surface.frame.world_bounds(shapes.map(|shape| shape.bounds).fold(Bounds::EMPTY, Bounds::union))
    }

    pub(super) fn replace_surface(&mut self, id: SurfaceId, public: NavMeshSurface, is_new: bool) {
        self.place_baked_links(id, Some(&public));
        let Some(old) = self.surfaces.get(id.0) else { return };
        let (was, slot) = (&old.public, id.0 as u32);
        if was.is_platform && public.is_platform && was.pose != public.pose {
            self.move_platform(id, public.pose);
            return self.replace_surface(id, public, is_new);
        }
        let place = |own: &NavMeshSurface| {
            (own.pose, own.route_layers, own.enabled, own.is_platform, own.join, own.join_margin)
        };
        let is_moved = is_new || place(was) != place(&public);
        if !is_moved && was.data.is(&public.data) {
            return;
        }
        let new = self.laid_out(slot, public);
        let mut seams: Vec<_> =
            [old, &new].iter().filter_map(|own| Some(own.joint.as_ref()?.bounds)).collect();
        seams.dedup();
        self.store_surface(slot, new, is_new, is_moved);
        self.mend_seams(slot, &seams);
        seams.into_iter().filter(|_| is_moved).for_each(|place| self.renew_beside(slot, place));
    }

    fn drop_tiles(&mut self, surface: u32, mut slots: Vec<u32>) {
        slots.sort_unstable();
        self.dirty.retain(|(slot, _)| slots.binary_search(slot).is_err());
        self.install(surface, slots.iter().map(|&slot| (slot, None)).collect());
        Arc::make_mut(&mut self.surface_index).free_tiles.extend(slots);
    }

    /// The lowest that is free.
    fn take_tile_slot(&mut self) -> u32 {
        Arc::make_mut(&mut self.surface_index).free_tiles.pop_first().unwrap_or_else(|| {
            Arc::make_mut(&mut self.tiles).push(Tile::default());
            self.tiles.len() as u32 - 1
        })
    }

    /// Puts `new`, which has no tile slots yet, in the place of the surface in `slot`. Unless that `is_moved` or
    /// switched, the tiles that are the same keep their ids.
    pub(super) fn store_surface(&mut self, slot: u32, new: Surface, is_new: bool, is_moved: bool) {
        let Some(old) = self.surfaces.at(slot).cloned() else { return };
        let same_bake = (old.settings(), old.data.grid(), old.public.join)
            == (new.settings(), new.data.grid(), new.public.join);
        let (wholly, before) = (is_moved || !same_bake, self.surface_bounds(&old));
        let kept = |cell| old.entry_index(cell).filter(|_| same_bake).map(|index| old.entries[index]);
        let dropped = old.entries.iter().filter(|entry| !same_bake || new.data.tile(entry.cell).is_none());
        let dropped: Vec<u32> = dropped.map(|entry| entry.slot).collect();
        let shapes = dropped.iter().filter_map(|&slot| self.tiles[slot as usize].shape.as_ref());
        let mut edits: Vec<_> =
            shapes.map(|shape| Edit::anywhere_in(old.frame.world_bounds(shape.bounds))).collect();
        self.drop_tiles(slot, dropped);

        let mut fresh = |cell| TileEntry { cell, slot: self.take_tile_slot(), loaded: true };
        let entries: Vec<_> =
            new.data.tiles().iter().map(|tile| kept(tile.cell).unwrap_or_else(|| fresh(tile.cell))).collect();
        let (surface, key) = (new.with_entries(entries), self.surfaces.key(slot));
        if let Some(stored) = Arc::make_mut(&mut self.surfaces).get_mut(key) {
            *stored = surface.clone();
        }
        self.index_surface(slot);
        if !same_bake {
            self.index_settings();
        }
        edits.extend(self.refresh_tiles(slot, &(0..surface.entries.len()).collect::<Vec<_>>(), wholly).0);
        if wholly {
            edits =
                vec![Edit::anywhere_in(before), Edit { bounds: self.surface_bounds(&surface), closed: None }];
        } else if !surface.public.join {
            // The tiles that were kept, and their links, still point into the landmarks of the old data.
            self.join_tiles(surface.entries.iter().map(|entry| entry.slot).collect(), LandmarkRows::Outdated);
            self.derive_again(self.links_near(surface.reach).collect());
        }
        // One that has no link and is not joined leads nowhere, before or after.
        let rewires = !wholly
            || is_new
            || old.public.enabled != surface.public.enabled
            || old.public.join
            || surface.public.join
            || self.has_links_in(&edits);
        self.record_edits(edits, rewires);
    }

    /// Brings entries of a surface up to date with its data and the carvers, and returns an edit for
    /// each tile that changed, and whether that may have changed what can be reached elsewhere. With `forced`, those that did not change get new ids too.
    pub(super) fn refresh_tiles(
        &mut self,
        surface_slot: u32,
        indices: &[usize],
        forced: bool,
    ) -> (Vec<Edit>, bool) {
        let Some(surface) = self.surfaces.at(surface_slot) else { return (Vec::new(), false) };
        let id = SurfaceId(self.surfaces.key(surface_slot));
        let (data, is_joined) = (&surface.data, surface.public.join);
        let refresh = |&index: &usize| {
            let (entry, baked) = (surface.entries[index], &data.tiles()[index]);
            let old = self.tiles[entry.slot as usize].shape.as_ref();
            if !(entry.loaded && surface.public.enabled) {
                return old.map(|_| (entry.slot, None));
            }
            let cuts = self.cuts_for(id, surface, baked);
            match old.filter(|old| old.baked.same_as(baked) && old.cuts == cuts) {
                Some(same) => forced.then(|| (entry.slot, Some(same.clone()))),
                None => {
                    Some((entry.slot, Some(Arc::new(TileShape::new(baked.clone(), cuts, data, is_joined)))))
                }
            }
        };
        let changes: Vec<_> = match indices.len() {
            0..32 => indices.iter().filter_map(refresh).collect(),
            _ => indices.par_iter().filter_map(refresh).collect(),
        };
        let edit = |(slot, new): &(u32, Option<Arc<TileShape>>)| {
            let old = &self.tiles[*slot as usize].shape;
            let bounds =
                [old, new].into_iter().flatten().map(|shape| shape.bounds).fold(Bounds::EMPTY, Bounds::union);
            let closed = match (old, new) {
                (Some(old), Some(new)) if old.baked.same_as(&new.baked) => {
                    let is_new = |cut: &&Cutter| !old.cuts.contains(cut);
                    new.cuts.iter().filter(is_new).map(|cut| cut.bounds).reduce(Bounds::union)
                }
                _ => old.as_ref().map(|old| old.bounds).filter(|bounds| !bounds.is_empty()),
            };
            Edit {
                bounds: surface.frame.world_bounds(bounds),
                closed: closed.map(|closed| surface.frame.world_bounds(closed)),
            }
        };
        let edits: Vec<_> = changes.iter().map(edit).collect();
        let rewires =
            !changes.is_empty() && (self.install(surface_slot, changes) || self.has_links_in(&edits));
        (edits, rewires)
    }
}
