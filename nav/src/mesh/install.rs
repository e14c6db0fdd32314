//! Putting new polygons into tile slots, and joining them to those round them.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec3;

use super::census::Census;
use super::join::{Beside, Joined, join};
use super::{NavMesh, Tile, TileShape};
use crate::ids::MAX_SALT;
use crate::math::min;

/// Whether the rows that a tile's edges have are still those of its surface's landmarks.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LandmarkRows {
    Kept,
    Outdated,
}

impl NavMesh {
    /// Gives tile slots of one surface new polygons, or none, and makes their old ids stale. Returns whether that may
    /// have changed what can be reached from where, outside those tiles.
    pub(super) fn install(&mut self, surface: u32, changes: Vec<(u32, Option<Arc<TileShape>>)>) -> bool {
        let (mut touched, changed): (_, Vec<_>) =
            (BTreeSet::new(), changes.iter().map(|change| change.0).collect());
        let was_mixed = changed.iter().any(|slot| self.mixed_tiles.contains(slot));
        for (slot, shape) in &changes {
            let shapes = [&self.tiles[*slot as usize].shape, shape].into_iter().flatten();
            let joined = shapes.filter(|shape| shape.outer.is_some());
            touched.extend(joined.flat_map(|shape| self.joined_tiles_near(surface, shape.bounds)));
        }
        let tiles = Arc::make_mut(&mut self.tiles);
        for (slot, shape) in changes {
            let tile = &mut tiles[slot as usize];
            let cells = [&tile.shape, &shape].map(|shape| shape.as_ref().map(|shape| shape.baked.cell));
            if let Some(owner) = self.surfaces.at(surface) {
                touched.extend(cells.into_iter().flatten().flat_map(|cell| owner.slots_beside(cell)));
            }
            touched.insert(slot);
            self.census.remove(tile);
            let Tile { polygons_before, edges_before, room, .. } = *tile;
            *tile = Tile {
                salt: tile.salt % MAX_SALT + 1,
                surface,
                shape,
                polygons_before,
                edges_before,
                room,
                ..Tile::default()
            };
        }
        self.join_tiles(touched, LandmarkRows::Kept)
            | was_mixed
            | changed.iter().any(|slot| self.mixed_tiles.contains(slot))
    }

    /// Works out the polygons and edges of these slots from their shapes and their neighbours'. Returns whether zones
    /// have been split or joined.
    pub(super) fn join_tiles(&mut self, slots: BTreeSet<u32>, rows: LandmarkRows) -> bool {
        for &slot in &slots {
            let Some((joined, tolerance)) = self.joined(slot, rows) else { continue };
            let tile = &mut Arc::make_mut(&mut self.tiles)[slot as usize];
            let Some(surface) = self.surfaces.at(tile.surface) else { continue };
            self.census.remove(tile);
            (tile.polygons, tile.edges, tile.borders) =
                (joined.polygons.into(), joined.edges.into(), joined.borders.into());
            tile.behind = joined.behind.into();
            self.census.add(tile);
            tile.detour = Arc::default();
            (tile.tolerance, tile.is_platform) = (tolerance, surface.public.is_platform);
            tile.is_joined = surface.joint.is_some();
            tile.in_world_space =
                !surface.frame.rotated && surface.frame.origin == Vec3::ZERO && !tile.is_platform;
        }
        let tiles = Arc::make_mut(&mut self.tiles);
        if self.census.is_sparse() {
            self.census = Census::of(tiles);
        }
        for &slot in &slots {
            let tile = &tiles[slot as usize];
            let differs = |&(own, beside, other): &(u32, u32, u32)| {
                tile.patch_area(own) != tiles[beside as usize].patch_area(other)
            };
            match (tile.borders.iter().any(differs), self.mixed_tiles.contains(&slot)) {
                (true, false) => _ = Arc::make_mut(&mut self.mixed_tiles).insert(slot),
                (false, true) => _ = Arc::make_mut(&mut self.mixed_tiles).remove(&slot),
                _ => {}
            }
        }
        self.label_zones(&slots)
    }

    /// Also returns the tile's tolerance.
    fn joined(&self, slot: u32, rows: LandmarkRows) -> Option<(Joined, f32)> {
        let tile = &self.tiles[slot as usize];
        let (shape, surface) = (tile.shape.as_ref()?, self.surfaces.at(tile.surface)?);
        let foreign = surface.joint.iter().flat_map(|_| self.joined_tiles_near(tile.surface, shape.bounds));
        let beside = |slot: u32| {
            let other = &self.tiles[slot as usize];
            let (shape, owner) = (other.shape.as_ref()?, self.surfaces.at(other.surface)?);
            let (step, is_foreign) =
                (min(surface.settings().step(), owner.settings().step()), other.surface != tile.surface);
            (!is_foreign || owner.public.joins(&surface.public)).then_some(Beside {
                slot,
                shape,
                step,
                is_foreign,
            })
        };
        let neighbours: Vec<_> =
            surface.slots_beside(shape.baked.cell).chain(foreign).filter_map(beside).collect();
        let mut joined = join(slot, shape, &neighbours);
        if self.has_landmarks {
            joined.look_up_landmarks(
                shape,
                surface.data.landmarks(),
                (rows == LandmarkRows::Kept).then_some(tile),
            );
        }
        Some((joined, surface.tolerance(shape.baked.cell)))
    }
}
