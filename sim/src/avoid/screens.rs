//! The thin walls near each polygon, which hide agents from each other. They follow from the mesh alone, and are
//! found when first asked for.

use std::sync::{Mutex, OnceLock, PoisonError};

use glam::Vec3Swizzles;
use throng_avoidance::Wall;
use throng_nav::internal::{polygon_place, thin_walls_near, tile_slots, tile_surroundings};
use throng_nav::{Bounds, NavMesh, PolygonId};

struct TileScreens {
    /// A change of the mesh within this box outdates them.
    bounds: Bounds,
    polygons: Box<[OnceLock<Box<[Wall]>>]>,
}

#[derive(Default)]
pub(super) struct Screens {
    tiles: Vec<OnceLock<TileScreens>>,
    /// The slots of those that are filled.
    filled: Mutex<Vec<usize>>,
}

impl Screens {
    /// The mesh has changed within `boxes`, or else anywhere.
    pub fn forget(&mut self, boxes: Option<&[Bounds]>) {
        let Some(boxes) = boxes else { return *self = Self::default() };
        let is_changed = |tile: &TileScreens| boxes.iter().any(|changed| changed.intersects(&tile.bounds));
        self.filled.get_mut().unwrap_or_else(PoisonError::into_inner).retain(|&slot| {
            let tile = &mut self.tiles[slot];
            !(tile.get().is_some_and(is_changed) && tile.take().is_some())
        });
    }

    pub fn prepare(&mut self, nav: &NavMesh) {
        self.tiles.resize_with(tile_slots(nav), OnceLock::new);
    }

    /// For a polygon of a surface whose up is Y. The `clearance` of each wall is its thickness.
    #[inline]
    pub fn near(&self, nav: &NavMesh, polygon: PolygonId) -> &[Wall] {
        let Some((slot, number)) = polygon_place(nav, polygon) else { return &[] };
        let tile = self.tiles[slot].get_or_init(|| {
            self.filled.lock().unwrap_or_else(PoisonError::into_inner).push(slot);
            let tile = tile_surroundings(nav, slot);
            TileScreens {
                bounds: tile.bounds,
                polygons: (0..tile.polygons).map(|_| OnceLock::new()).collect(),
            }
        });
        tile.polygons[number].get_or_init(|| {
            let mut walls = Vec::new();
            thin_walls_near(nav, polygon, |from, to, thickness| {
                walls.push(Wall::new(from.xz(), to.xz(), thickness))
            });
            walls.into()
        })
    }
}
