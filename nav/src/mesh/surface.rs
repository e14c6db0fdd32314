//! Adding, moving, switching and removing surfaces, and loading their tiles.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use super::{Cutter, Edit, NavMesh, Tile, TileShape};
use crate::bake::settings::setters;
use crate::error::valid_pose;
use crate::limits::{MAX_COORDINATE, MAX_TILES};
use crate::math::{flat, magnitude, max, raised, weld_distance};
use crate::space::Frame;
use crate::{Bounds, EditError, NavMeshBuildSettings, NavMeshData, NavMeshQueryFilter, Pose, SurfaceId};

/// Baked data, placed in the world. Surfaces are joined only by links.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NavMeshSurface {
    /// The polygons, and the agent type that they are for.
    pub data: NavMeshData,
    /// Where the surface is. By default, where it was baked.
    pub pose: Pose,
    /// A filter uses the surface if it shares one of these bits. Default 1.
    pub route_layers: u32,
    /// Whether queries see the surface. Default true.
    pub enabled: bool,
    /// Whether it carries those on it when its pose changes, as a lift or a ferry does. Moving it then rebuilds nothing.
    /// Only the links and carvers that name it apply to it. Default false.
    #[doc(alias("carries", "moving_platform", "lift", "elevator"))]
    pub is_platform: bool,
}

impl From<NavMeshData> for NavMeshSurface {
    fn from(data: NavMeshData) -> Self {
        Self { pose: data.pose(), data, route_layers: 1, enabled: true, is_platform: false }
    }
}

impl NavMeshSurface {
    setters!(with_pose(pose: Pose), with_route_layers(route_layers: u32), with_enabled(enabled: bool), with_platform(is_platform: bool));
}

/// One baked tile of a surface.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TileEntry {
    pub cell: [i32; 2],
    pub slot: u32,
    pub loaded: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Surface {
    pub public: NavMeshSurface,
    pub frame: Frame,
    /// In world space, and at any height along its up axis: no carver, link or agent outside this box concerns it.
    pub reach: Bounds,
    /// In the order of the data's tiles.
    pub entries: Arc<Vec<TileEntry>>,
}

impl Surface {
    pub(super) fn new(public: NavMeshSurface, entries: Vec<TileEntry>) -> Self {
        let (frame, grid, settings) = (public.pose.frame(), public.data.grid(), public.data.settings());
        let ends =
            entries.iter().flat_map(|entry| grid.corners(entry.cell)).map(|corner| raised(corner, 0.0));
        let margin = settings.radius * 2.0 + settings.voxel_width() * 4.0 + 1.0;
        let reach =
            frame.world_bounds(Bounds::of(ends).grown(Vec3::new(margin, MAX_COORDINATE * 4.0, margin)));
        Self { public, frame, reach, entries: Arc::new(entries) }
    }

    /// About how far it is from the origin, in metres. For a platform, that changes seldom.
    pub(super) fn distance(&self) -> f32 {
        let distance = max(magnitude(flat(self.frame.origin)), self.frame.origin.y.abs());
        if self.public.is_platform { (distance as u32).max(256).next_power_of_two() as f32 } else { distance }
    }

    /// That of the tile in `cell`.
    pub(super) fn tolerance(&self, cell: [i32; 2]) -> f32 {
        let [low, high] = self.public.data.grid().corners(cell);
        3.0 * weld_distance(max(magnitude(low), magnitude(high)) + self.distance())
    }

    /// The frame in which links and carvers that apply to it are given.
    pub(super) fn frame_of_edits(&self) -> Frame {
        if self.public.is_platform { Pose::IDENTITY.frame() } else { self.frame }
    }

    #[inline]
    pub fn settings(&self) -> &NavMeshBuildSettings {
        self.public.data.settings()
    }

    #[inline]
    pub fn suits(&self, filter: &NavMeshQueryFilter) -> bool {
        self.public.route_layers & filter.route_layers != 0 && self.settings().agent_type == filter.agent_type
    }

    /// How far from the surface, along and across it, a point may be by default.
    pub fn snap_distance(&self) -> (f32, f32) {
        let settings = self.settings();
        (settings.radius + 2.0 * settings.voxel_width(), settings.height * 0.5)
    }

    pub fn slots_beside(&self, [x, z]: [i32; 2]) -> impl Iterator<Item = u32> {
        let cells = [[x - 1, z], [x, z - 1], [x, z + 1], [x + 1, z]].into_iter();
        cells.filter_map(|cell| self.entry_index(cell)).map(|index| self.entries[index].slot)
    }

    pub(super) fn entry_index(&self, cell: [i32; 2]) -> Option<usize> {
        self.entries.binary_search_by_key(&cell, |entry| entry.cell).ok()
    }

    /// The indices of the entries whose tiles touch a rectangle of the surface's plane.
    pub fn entries_within(&self, low: Vec2, high: Vec2) -> impl Iterator<Item = usize> {
        const ROUNDING: f32 = 0.05;
        let grid = self.public.data.grid();
        let (low, high) = (grid.cell(low - ROUNDING), grid.cell(high + ROUNDING));
        let mut next = self.entries.partition_point(|entry| entry.cell < low);
        std::iter::from_fn(move || {
            loop {
                let [x, z] = self.entries.get(next).filter(|entry| entry.cell <= high)?.cell;
                if (low[1]..=high[1]).contains(&z) {
                    next += 1;
                    return Some(next - 1);
                }
                let resume = [x + i32::from(z > high[1]), low[1]];
                next += self.entries[next..].partition_point(|entry| entry.cell < resume).max(1);
            }
        })
    }
}

impl NavMesh {
    /// Adds a [`NavMeshSurface`], or [`NavMeshData`] where it was baked. Carvers apply to it at once.
    ///
    /// # Errors
    /// If the pose is invalid, or the mesh would have too many tiles.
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
    /// If the handle is stale, the pose is invalid, or the mesh would have too many tiles.
    pub fn set_surface(
        &mut self,
        id: SurfaceId,
        surface: impl Into<NavMeshSurface>,
    ) -> Result<(), EditError> {
        let surface = surface.into();
        self.check_surface(&surface, self.surfaces.get(id.0).ok_or(EditError::Stale)?.entries.len())?;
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
        self.place_baked_links(id, None);
        let bounds = self.surface_bounds(self.surfaces.get(id.0).ok_or(EditError::Stale)?);
        let surface = Arc::make_mut(&mut self.surfaces).remove(id.0).ok_or(EditError::Stale)?;
        self.dirty.retain(|&(slot, _)| self.tiles[slot as usize].surface != id.0 as u32);
        self.install(id.0 as u32, surface.entries.iter().map(|entry| (entry.slot, None)).collect());
        self.record_change([bounds]);
        Ok(surface.public)
    }

    /// The column and row of the surface's tile above or below a point, whether or not there is one.
    pub fn tile_cell(&self, id: SurfaceId, point: impl Into<Vec3>) -> Option<[i32; 2]> {
        let surface = self.surfaces.get(id.0)?;
        Some(surface.public.data.grid().cell(surface.frame.plan(point.into())))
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
        let near = self.surfaces.iter().filter(move |(_, surface)| surface.reach.intersects(&bounds));
        near.flat_map(move |(_, surface)| {
            let local = surface.frame.local_bounds(bounds);
            surface.entries_within(flat(local.min), flat(local.max)).map(|index| surface.entries[index].slot)
        })
    }

    pub(super) fn insert_surface(&mut self, public: NavMeshSurface) -> SurfaceId {
        let empty = Surface::new(public.clone(), Vec::new());
        let id = SurfaceId(Arc::make_mut(&mut self.surfaces).insert(empty));
        self.replace_surface(id, public, true);
        id
    }

    fn check_surface(&self, surface: &NavMeshSurface, replaced_tiles: usize) -> Result<(), EditError> {
        valid_pose(&surface.pose)?;
        let held: usize = self.surfaces.iter().map(|(_, surface)| surface.entries.len()).sum();
        if held - replaced_tiles + surface.data.tiles().len() > MAX_TILES {
            Err(EditError::TooManyTiles)
        } else {
            Ok(())
        }
    }

    fn surface_bounds(&self, surface: &Surface) -> Bounds {
        let shapes =
            surface.entries.iter().filter_map(|entry| self.tiles[entry.slot as usize].shape.as_ref());
        surface.frame.world_bounds(shapes.map(|shape| shape.bounds).fold(Bounds::EMPTY, Bounds::union))
    }

    pub(super) fn replace_surface(&mut self, id: SurfaceId, public: NavMeshSurface, is_new: bool) {
        self.place_baked_links(id, Some(&public));
        let Some(old) = self.surfaces.get(id.0).cloned() else { return };
        let (was, slot) = (&old.public, id.0 as u32);
        let same_bake =
            was.data.settings() == public.data.settings() && was.data.grid() == public.data.grid();
        let switches =
            |surface: &NavMeshSurface| (surface.route_layers, surface.enabled, surface.is_platform);
        if was.is_platform && public.is_platform && was.pose != public.pose {
            self.move_platform(id, public.pose);
            return self.replace_surface(id, public, is_new);
        }
        let same_place = (was.pose, switches(was)) == (public.pose, switches(&public));
        let wholly = is_new || !same_bake || !same_place;
        if !wholly && std::ptr::eq(was.data.tiles(), public.data.tiles()) {
            return;
        }
        let before = self.surface_bounds(&old);
        let kept = |cell| old.entry_index(cell).filter(|_| same_bake).map(|index| old.entries[index]);
        let dropped = old.entries.iter().filter(|entry| !same_bake || public.data.tile(entry.cell).is_none());
        let dropped: Vec<u32> = dropped.map(|entry| entry.slot).collect();
        let shapes = dropped.iter().filter_map(|&slot| self.tiles[slot as usize].shape.as_ref());
        let mut edits: Vec<_> =
            shapes.map(|shape| Edit::anywhere_in(old.frame.world_bounds(shape.bounds))).collect();
        self.dirty.retain(|(slot, _)| !dropped.contains(slot));
        self.install(slot, dropped.iter().map(|&slot| (slot, None)).collect());

        let mut used = vec![false; self.tiles.len()];
        self.surfaces
            .iter()
            .flat_map(|(_, surface)| surface.entries.iter())
            .for_each(|entry| used[entry.slot as usize] = true);
        dropped.iter().for_each(|&slot| used[slot as usize] = false);
        let mut free = (0..).filter(|&slot| used.get(slot as usize) != Some(&true));
        let mut fresh = |cell| TileEntry { cell, slot: free.next().unwrap_or_default(), loaded: true };
        let entries: Vec<TileEntry> = public
            .data
            .tiles()
            .iter()
            .map(|tile| kept(tile.cell).unwrap_or_else(|| fresh(tile.cell)))
            .collect();
        let needed = entries.iter().map(|entry| entry.slot as usize + 1).fold(self.tiles.len(), usize::max);
        Arc::make_mut(&mut self.tiles).resize(needed, Tile::default());

        let indices: Vec<usize> = (0..entries.len()).collect();
        let surface = Surface::new(public, entries);
        if let Some(stored) = Arc::make_mut(&mut self.surfaces).get_mut(id.0) {
            *stored = surface.clone();
        }
        edits.extend(self.refresh_tiles(slot, &indices, wholly).0);
        if !wholly {
            // The tiles that were kept still point into the landmarks of the old data.
            self.join_tiles(surface.entries.iter().map(|entry| entry.slot).collect());
        }
        if wholly {
            edits =
                vec![Edit::anywhere_in(before), Edit { bounds: self.surface_bounds(&surface), closed: None }];
        }
        // One that has no link leads nowhere, before or after.
        let rewires = !wholly || is_new || was.enabled != surface.public.enabled || self.has_links_in(&edits);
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
        let (data, step) = (&surface.public.data, surface.settings().step());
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
                    Some((entry.slot, Some(Arc::new(TileShape::new(baked.clone(), cuts, data.grid(), step)))))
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
