//! The thin walls near each polygon, which hide agents from each other. They follow from the mesh alone, and are
//! found when first asked for.

use std::sync::{Mutex, OnceLock, PoisonError};

use glam::Vec3Swizzles;
use throng_avoidance::Wall;
use throng_avoidance::internal::Screens;
use throng_nav::internal::{polygon_place, thin_walls_near, tile_slots, tile_surroundings};
use throng_nav::{Bounds, NavMesh, PolygonId};

/// A change of the mesh within a box outdates what is kept with it.
struct TileScreens {
    salt: u32,
    bounds: Bounds,
    polygons: Box<[OnceLock<(Screens, Bounds)>]>,
}

#[derive(Default)]
pub(super) struct ScreenCache {
    tiles: Vec<OnceLock<TileScreens>>,
    /// The slots of those that are filled.
    filled: Mutex<Vec<usize>>,
}

impl ScreenCache {
    /// The mesh has changed within `boxes`.
    pub fn forget(&mut self, nav: &NavMesh, boxes: &[Bounds]) {
        let is_changed = |bounds: &Bounds| boxes.iter().any(|changed| changed.intersects(bounds));
        self.filled.get_mut().unwrap_or_else(PoisonError::into_inner).retain(|&slot| {
            let Some(tile) = self.tiles[slot].get_mut().filter(|tile| is_changed(&tile.bounds)) else {
                return true;
            };
            let now = (slot < tile_slots(nav)).then(|| tile_surroundings(nav, slot));
            if now.is_none_or(|now| (now.salt, now.bounds) != (tile.salt, tile.bounds)) {
                self.tiles[slot].take();
                return false;
            }
            for polygon in tile
                .polygons
                .iter_mut()
                .filter(|polygon| polygon.get().is_some_and(|known| is_changed(&known.1)))
            {
                polygon.take();
            }
            true
        });
    }

    pub fn prepare(&mut self, nav: &NavMesh) {
        self.tiles.resize_with(tile_slots(nav), OnceLock::new);
    }

    /// For a polygon of a surface whose up is Y.
    #[inline]
    pub fn near(&self, nav: &NavMesh, polygon: PolygonId) -> Option<&Screens> {
        let (slot, number) = polygon_place(nav, polygon)?;
        let tile = self.tiles[slot].get_or_init(|| {
            self.filled.lock().unwrap_or_else(PoisonError::into_inner).push(slot);
            let tile = tile_surroundings(nav, slot);
            TileScreens {
                salt: tile.salt,
                bounds: tile.bounds,
                polygons: (0..tile.polygons).map(|_| OnceLock::new()).collect(),
            }
        });
        let (screens, _) = tile.polygons[number].get_or_init(|| {
            let mut walls = Vec::new();
            let bounds = thin_walls_near(nav, polygon, |from, to, thickness| {
                walls.push(Wall::new(from.xz(), to.xz(), thickness))
            });
            (Screens::new(&walls), bounds)
        });
        Some(screens).filter(|screens| !screens.is_empty())
    }
}
