//! The settings, pose and tiles of one baked surface.

use std::sync::{Arc, OnceLock};

use super::rim::RimEdge;
use super::tile::{BakedTile, TileGrid};
use crate::route::Landmarks;
use crate::{BakeError, Baker, Level, NavMeshBuildSettings, NavMeshLink, Pose};

/// The baked polygons of one surface, in its own space. Cloning shares them.
#[derive(Clone)]
pub struct NavMeshData(Arc<Contents>);

struct Contents {
    settings: NavMeshBuildSettings,
    pose: Pose,
    grid: TileGrid,
    /// In order of their cells.
    tiles: Vec<Arc<BakedTile>>,
    /// Empty unless the bake was joinable.
    rim: Arc<[RimEdge]>,
    /// Whether this process baked it. A file may be the work of an older baker.
    is_fresh: bool,
    identity: OnceLock<u64>,
    survey: OnceLock<Vec<u8>>,
    landmarks: OnceLock<Landmarks>,
}

impl Contents {
    fn new(settings: NavMeshBuildSettings, pose: Pose, grid: TileGrid, tiles: Vec<Arc<BakedTile>>) -> Self {
        let (rim, identity, survey, landmarks) = Default::default();
        Self { settings, pose, grid, tiles, rim, is_fresh: false, identity, survey, landmarks }
    }
}

impl NavMeshData {
    /// Bakes a level at the origin. [`Baker`] has more options.
    ///
    /// # Errors
    /// If a setting or source is invalid, the level is too large, or nothing in it is walkable.
    pub fn bake(level: &Level, settings: &NavMeshBuildSettings) -> Result<Self, BakeError> {
        Baker::new(level, settings).bake()
    }

    /// The settings of the bake.
    pub fn settings(&self) -> &NavMeshBuildSettings {
        &self.0.settings
    }

    /// The pose that the surface was baked at, which is where it is placed by default.
    pub fn pose(&self) -> Pose {
        self.0.pose
    }

    /// The number of polygons.
    pub fn polygon_count(&self) -> usize {
        self.tiles().iter().map(|tile| tile.visible_faces().count()).sum()
    }

    /// The column and row of each tile that has polygons.
    pub fn tile_cells(&self) -> impl Iterator<Item = [i32; 2]> {
        self.tiles().iter().filter(|tile| tile.visible_faces().next().is_some()).map(|tile| tile.cell)
    }

    /// The drops and jumps that the bake made, in world space with the surface where it was baked. A
    /// [`NavMesh`](crate::NavMesh) adds them with the surface.
    pub fn links(&self) -> impl Iterator<Item = NavMeshLink> {
        let frame = self.pose().frame();
        self.local_links().map(move |mut link| {
            (link.from, link.to) = (frame.world(link.from), frame.world(link.to));
            link
        })
    }

    pub(crate) fn local_links(&self) -> impl Iterator<Item = NavMeshLink> {
        let settings = self.settings();
        self.tiles().iter().flat_map(|tile| &tile.links).map(|link| {
            NavMeshLink::new(link.from, link.to)
                .with_width(link.width)
                .with_two_way(link.is_jump)
                .with_area(if link.is_jump { settings.jump_area } else { settings.drop_area })
                .with_agent_type(settings.agent_type)
        })
    }

    /// A hash of everything baked, which saving and loading keep.
    pub fn identity(&self) -> u64 {
        *self.0.identity.get_or_init(|| crate::codec::digest(&self.to_bytes()))
    }

    pub(crate) fn new(
        settings: NavMeshBuildSettings,
        pose: Pose,
        grid: TileGrid,
        tiles: Vec<Arc<BakedTile>>,
    ) -> Self {
        Self(Arc::new(Contents::new(settings, pose, grid, tiles)))
    }

    /// What this process has just baked.
    pub(crate) fn fresh(
        settings: NavMeshBuildSettings,
        pose: Pose,
        grid: TileGrid,
        tiles: Vec<Arc<BakedTile>>,
    ) -> Self {
        Self(Arc::new(Contents { is_fresh: true, ..Contents::new(settings, pose, grid, tiles) }))
    }

    pub(crate) fn is_fresh(&self) -> bool {
        self.0.is_fresh
    }

    /// Tiles of a joined surface, in world space. They have no landmarks, as the shortest way between two of their
    /// points may lead over another surface.
    pub(crate) fn of_piece(
        settings: NavMeshBuildSettings,
        grid: TileGrid,
        tiles: Vec<Arc<BakedTile>>,
    ) -> Self {
        let landmarks = Landmarks::default().into();
        Self(Arc::new(Contents { landmarks, ..Contents::new(settings, Pose::IDENTITY, grid, tiles) }))
    }

    pub(crate) fn with_rim(&self, rim: Vec<RimEdge>) -> Self {
        self.with_parts(self.tiles().to_vec(), rim.into())
    }

    pub(crate) fn rim(&self) -> &[RimEdge] {
        &self.0.rim
    }

    /// Whether one is a clone of the other.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// With other polygons left out. `hidden` is given each tile and its index.
    pub(crate) fn with_hidden(&self, hidden: impl Fn(usize, &BakedTile) -> Vec<bool>) -> Self {
        let tiles = self.tiles().iter().enumerate().map(|(index, tile)| match hidden(index, tile) {
            hidden if hidden == tile.hidden => tile.clone(),
            hidden => Arc::new(BakedTile { hidden, ..BakedTile::clone(tile) }),
        });
        self.with_tiles(tiles.collect())
    }

    pub(crate) fn with_tiles(&self, tiles: Vec<Arc<BakedTile>>) -> Self {
        self.with_parts(tiles, self.0.rim.clone())
    }

    fn with_parts(&self, tiles: Vec<Arc<BakedTile>>, rim: Arc<[RimEdge]>) -> Self {
        Self(Arc::new(Contents {
            rim,
            is_fresh: self.0.is_fresh,
            ..Contents::new(self.0.settings.clone(), self.0.pose, self.0.grid, tiles)
        }))
    }

    /// Keeps the bytes that describe its ground in a saved game.
    pub(crate) fn survey_cache(&self) -> &OnceLock<Vec<u8>> {
        &self.0.survey
    }

    pub(crate) fn grid(&self) -> TileGrid {
        self.0.grid
    }

    pub(crate) fn tiles(&self) -> &[Arc<BakedTile>] {
        &self.0.tiles
    }

    pub(crate) fn tile_index(&self, cell: [i32; 2]) -> Option<usize> {
        self.tiles().binary_search_by_key(&cell, |tile| tile.cell).ok()
    }

    pub(crate) fn tile(&self, cell: [i32; 2]) -> Option<&Arc<BakedTile>> {
        self.tile_index(cell).map(|index| &self.tiles()[index])
    }

    pub(crate) fn landmarks(&self) -> &Landmarks {
        // Built outside the lock: a thread that waits for rayon may be handed a task that asks again.
        self.0.landmarks.get().unwrap_or_else(|| {
            let landmarks = Landmarks::new(self);
            self.0.landmarks.get_or_init(|| landmarks)
        })
    }
}

impl std::fmt::Debug for NavMeshData {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("NavMeshData");
        fields
            .field("settings", self.settings())
            .field("polygons", &self.polygon_count())
            .finish_non_exhaustive()
    }
}
