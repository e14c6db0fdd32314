//! The walls near each polygon: those that walkers keep off, and the thin ones that hide agents from each other. They follow
//! from the mesh alone, and are found when first asked for.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

use glam::{Vec3, Vec3Swizzles};
use prefetch_index::prefetch_index;
use throng_avoidance::Wall;
use throng_avoidance::internal::{Cover, Screens};
use throng_nav::internal::{
    WallList, polygon_place, polygon_surroundings, thin_walls_near, thin_walls_near_tile, tile_slots,
    tile_surroundings,
};
use throng_nav::{Bounds, NavMesh, PolygonId};

/// A cover costs about as much as so many looks at screens. Ground that keeps changing never gets that far.
const LOOKS_PER_COVER: u32 = 512;

/// Something for each polygon of a tile. Neither it nor the table is made before it is needed.
struct ByPolygon<T>(OnceLock<Box<[OnceLock<T>]>>);

impl<T> ByPolygon<T> {
    #[inline(always)]
    fn table(&self, polygons: usize) -> &[OnceLock<T>] {
        self.0.get_or_init(|| (0..polygons).map(|_| OnceLock::new()).collect())
    }

    fn memory_bytes(&self, heap_bytes: impl Fn(&T) -> usize) -> usize {
        let entries = self.0.get().into_iter().flatten();
        entries.map(|entry| size_of_val(entry) + entry.get().map_or(0, &heap_bytes)).sum()
    }

    fn forget(&mut self, is_changed: impl Fn(usize) -> bool) {
        for (number, entry) in self.0.get_mut().into_iter().flatten().enumerate() {
            if entry.get().is_some() && is_changed(number) {
                entry.take();
            }
        }
    }
}

struct TileWalls {
    salt: u32,
    polygons: usize,
    /// No change of the mesh outside it outdates anything here.
    bounds: Bounds,
    lists: ByPolygon<WallList>,
    /// `None` if no thin wall is near. It changes no result.
    cover: OnceLock<Option<Box<Cover>>>,
    /// At screens, since the last change and for want of a cover.
    looks: AtomicU32,
    screens: ByPolygon<Screens>,
}

#[derive(Default)]
pub(crate) struct WallCache {
    tiles: Vec<OnceLock<TileWalls>>,
    /// The slots of those that are filled.
    filled: Mutex<Vec<usize>>,
}

fn adding_to(walls: &mut Vec<Wall>) -> impl FnMut(Vec3, Vec3, f32) {
    |from, to, thickness| walls.push(Wall::new(from.xz(), to.xz(), thickness))
}

impl WallCache {
    /// The mesh has changed within `boxes`, or else anywhere.
    pub fn forget(&mut self, nav: &NavMesh, boxes: Option<&[Bounds]>) {
        let Some(boxes) = boxes else { return *self = Self::default() };
        let is_changed = |bounds: Bounds| boxes.iter().any(|changed| changed.intersects(&bounds));
        self.filled.get_mut().unwrap_or_else(PoisonError::into_inner).retain(|&slot| {
            let Some(tile) = self.tiles[slot].get_mut().filter(|tile| is_changed(tile.bounds)) else {
                return true;
            };
            let now = (slot < tile_slots(nav)).then(|| tile_surroundings(nav, slot));
            if now.is_none_or(|now| (now.salt, now.bounds) != (tile.salt, tile.bounds)) {
                self.tiles[slot].take();
                return false;
            }
            let is_polygon_changed = |number| is_changed(polygon_surroundings(nav, slot, number));
            tile.lists.forget(is_polygon_changed);
            (tile.cover, tile.looks) = Default::default();
            tile.screens.forget(is_polygon_changed);
            true
        });
    }

    pub fn memory_bytes(&self) -> usize {
        let of_tile = |tile: &TileWalls| {
            tile.lists.memory_bytes(WallList::memory_bytes)
                + tile.cover.get().and_then(Option::as_deref).map_or(0, size_of_val)
                + tile.screens.memory_bytes(Screens::memory_bytes)
        };
        size_of_val(&*self.tiles) + self.tiles.iter().filter_map(OnceLock::get).map(of_tile).sum::<usize>()
    }

    /// To be called before it is asked about a mesh that may have grown.
    pub fn prepare(&mut self, nav: &NavMesh) {
        self.tiles.resize_with(tile_slots(nav), OnceLock::new);
    }

    /// A polygon's tile, the slot of that, and its number there.
    #[inline(always)]
    fn place(&self, nav: &NavMesh, polygon: PolygonId) -> Option<(&TileWalls, usize, usize)> {
        let (slot, number) = polygon_place(nav, polygon)?;
        let tile = self.tiles[slot].get_or_init(|| {
            self.filled.lock().unwrap_or_else(PoisonError::into_inner).push(slot);
            let tile = tile_surroundings(nav, slot);
            TileWalls {
                salt: tile.salt,
                polygons: tile.polygons,
                bounds: tile.bounds,
                lists: ByPolygon(OnceLock::new()),
                cover: OnceLock::new(),
                looks: AtomicU32::new(0),
                screens: ByPolygon(OnceLock::new()),
            }
        });
        Some((tile, slot, number))
    }

    #[inline(always)]
    pub(super) fn list(&self, nav: &NavMesh, polygon: PolygonId) -> Option<&WallList> {
        let (tile, _, number) = self.place(nav, polygon)?;
        Some(tile.lists.table(tile.polygons)[number].get_or_init(|| WallList::new(nav, polygon)))
    }

    /// Starts to bring the lists of these polygons into the cache.
    #[inline(always)]
    pub fn prefetch(&self, nav: &NavMesh, polygons: impl Iterator<Item = PolygonId> + Clone) {
        for (tile, _, number) in polygons.clone().filter_map(|polygon| self.place(nav, polygon)) {
            prefetch_index(tile.lists.table(tile.polygons), number);
        }
        polygons.filter_map(|polygon| self.list(nav, polygon)).for_each(WallList::prefetch);
    }

    /// That of the tile in `slot`, as far as it is known without a look at the mesh. `None` if nobody is hidden there.
    #[inline]
    pub(super) fn cover(&self, slot: usize) -> Option<&Cover> {
        let known = self.tiles.get(slot)?.get().and_then(|tile| tile.cover.get());
        known.map_or(Some(&Cover::UNKNOWN), Option::as_deref)
    }

    /// For a polygon of a surface whose up is Y.
    #[inline]
    pub(super) fn screens(&self, nav: &NavMesh, polygon: PolygonId) -> Option<&Screens> {
        let (tile, slot, number) = self.place(nav, polygon)?;
        if tile.cover.get().is_none() && tile.looks.fetch_add(1, Relaxed) >= LOOKS_PER_COVER {
            tile.cover.get_or_init(|| {
                let mut walls = Vec::new();
                let (ground, range) = thin_walls_near_tile(nav, slot, adding_to(&mut walls));
                (!walls.is_empty())
                    .then(|| Box::new(Cover::new([ground.min.xz(), ground.max.xz()], &walls, range)))
            });
        }
        Some(tile.screens.table(tile.polygons)[number].get_or_init(|| {
            let mut walls = Vec::new();
            thin_walls_near(nav, polygon, adding_to(&mut walls));
            Screens::new(&walls)
        }))
    }
}
