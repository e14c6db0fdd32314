//! From a level to the tiles of one surface.

mod diagnose;
mod exact;
mod gather;
pub(crate) mod lattice;
mod links;
mod outline;
mod rim;
pub(crate) mod settings;
mod shells;
mod task;
mod voxel;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use glam::Vec2;
use rayon::prelude::*;

use self::gather::TileInput;
pub use self::settings::NavMeshBuildSettings;
pub use self::task::BakeTask;
use crate::data::{BakedTile, Heights, TileGrid};
use crate::limits::MAX_TILE_POLYGONS;
use crate::{BakeError, Level, NavMesh, NavMeshData, Pose};

/// How far a bake has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BakeProgress {
    /// Tiles finished.
    pub done: usize,
    /// Tiles to build, not counting those that are reused.
    pub total: usize,
}

/// A bake with more options than [`NavMeshData::bake`]. Tiles are built in parallel on the current
/// rayon pool, and the result does not depend on the number of threads.
pub struct Baker<'a> {
    level: &'a Level,
    settings: &'a NavMeshBuildSettings,
    pose: Pose,
    previous: Option<&'a NavMeshData>,
    progress: Box<dyn Fn(BakeProgress) -> bool + Sync + 'a>,
}

impl<'a> Baker<'a> {
    /// Prepares a bake for a surface at the origin.
    pub fn new(level: &'a Level, settings: &'a NavMeshBuildSettings) -> Self {
        Self { level, settings, pose: Pose::IDENTITY, previous: None, progress: Box::new(|_| true) }
    }

    /// Bakes in the space of a surface at this pose: its tile grid starts there, and its Y is up.
    #[must_use]
    pub fn with_pose(mut self, pose: Pose) -> Self {
        self.pose = pose;
        self
    }

    /// Takes every tile whose geometry has not changed from an earlier bake with the same settings. Tiles that an
    /// older release baked in another way are built again.
    #[must_use]
    pub fn reusing(mut self, previous: &'a NavMeshData) -> Self {
        self.previous = Some(previous);
        self
    }

    /// Calls `progress` after each tile, from the thread that built it. Returning `false` cancels.
    #[must_use]
    pub fn with_progress(mut self, progress: impl Fn(BakeProgress) -> bool + Sync + 'a) -> Self {
        self.progress = Box::new(progress);
        self
    }

    /// A likely mistake in how the level was saved (Z up, faces wound the wrong way, a closed mesh
    /// inside out, centimetres),
    /// with its fix. Such a level may bake without an error, into a mesh that nobody wants.
    #[doc(alias("warning", "diagnose"))]
    pub fn suspicion(&self) -> Option<String> {
        self.suspicions().into_iter().next()
    }

    /// All that the user should be told of a level that bakes: [`Level::warnings`], and every
    /// [`suspicion`](Self::suspicion).
    pub fn warnings(&self) -> Vec<String> {
        [self.level.warnings(), &self.suspicions()].concat()
    }

    fn suspicions(&self) -> Vec<String> {
        let Ok(parts) = gather::parts(self.level, self.settings, self.pose) else { return Vec::new() };
        let inside_out = shells::inside_out(&parts, self.settings, self.pose);
        diagnose::suspicion(&parts, self.settings).into_iter().chain(inside_out).collect()
    }

    /// Runs the bake.
    ///
    /// # Errors
    /// If a setting or source is invalid, the level is too large, nothing in it is walkable, or the
    /// bake is cancelled.
    pub fn bake(&self) -> Result<NavMeshData, BakeError> {
        let settings = self.settings;
        settings.validate()?;
        crate::error::valid_pose(&self.pose)?;
        let parts = gather::parts(self.level, settings, self.pose)?;
        let cutters = gather::cutters(self.level, settings, self.pose)?;
        let inputs = gather::tiles(&parts, &cutters, settings)?;
        let tiles = self.build_tiles(&inputs)?;
        let grid = TileGrid { origin: Vec2::ZERO, size: Vec2::splat(settings.tile_width()) };
        let whole = NavMeshData::fresh(settings.clone(), self.pose, grid, tiles);
        let (data, largest) = hide_small_islands(whole);
        if data.polygon_count() == 0 {
            return Err(BakeError::NothingWalkable {
                likely_cause: diagnose::nothing_walkable(&parts, settings, largest),
            });
        }
        let data = if settings.joinable { data.with_rim(rim::find(&data, &inputs)) } else { data };
        Ok(if settings.makes_links() { links::add(&data, &inputs, self.reusable()) } else { data })
    }

    fn reusable(&self) -> Option<&'a NavMeshData> {
        self.previous.filter(|previous| previous.settings() == self.settings)
    }

    fn reusable_tile(&self, input: &TileInput, digest: u64) -> Option<&'a Arc<BakedTile>> {
        let previous = self.reusable()?;
        // A tile without a stamp was baked from outlines, or else by the first baker.
        let is_exact = || previous.is_fresh() || exact::suits(input, self.settings);
        let tile = previous.tile(input.cell)?;
        (tile.inputs == BakedTile::stamped(digest) || tile.inputs == digest && is_exact()).then_some(tile)
    }

    fn build_tiles(&self, inputs: &[TileInput]) -> Result<Vec<Arc<BakedTile>>, BakeError> {
        let plans: Vec<(u64, Option<&Arc<BakedTile>>)> = inputs
            .par_iter()
            .map(|input| {
                let digest = input.digest();
                (digest, self.reusable_tile(input, digest))
            })
            .collect();
        let total = plans.iter().filter(|(_, reused)| reused.is_none()).count();
        let (done, cancelled) = (AtomicUsize::new(0), AtomicBool::new(false));
        // Only tiles after a failed one are skipped, so that the error reported is always the first.
        let first_failure = AtomicUsize::new(usize::MAX);
        let build = |(index, input): (usize, &TileInput)| {
            let (digest, reused) = plans[index];
            if let Some(tile) = reused {
                return Ok(tile.clone());
            }
            if cancelled.load(Ordering::Relaxed) || index > first_failure.load(Ordering::Relaxed) {
                return Err(BakeError::Cancelled);
            }
            let tile = build_tile(input, digest, self.settings).map_err(|cause| {
                first_failure.fetch_min(index, Ordering::Relaxed);
                BakeError::Tile { tile: input.cell, cause }
            })?;
            if !(self.progress)(BakeProgress { done: done.fetch_add(1, Ordering::Relaxed) + 1, total }) {
                cancelled.store(true, Ordering::Relaxed);
                return Err(BakeError::Cancelled);
            }
            Ok(Arc::new(tile))
        };
        let tiles: Vec<_> = inputs.par_iter().enumerate().with_max_len(4).map(build).collect();
        tiles.into_iter().collect()
    }
}

fn build_tile(input: &TileInput, digest: u64, settings: &NavMeshBuildSettings) -> Result<BakedTile, String> {
    let ((mut faces, mut heights), inputs) = match exact::bake(input, settings) {
        Some(faces) => ((faces, Heights::default()), digest),
        None => (voxel::bake(input, settings)?, BakedTile::stamped(digest)),
    };
    faces.retain_mut(|face| face.tidy());
    heights.index(&faces, settings.step());
    for cutter in &input.cutters {
        cutter.apply(&mut faces, &heights);
    }
    if faces.len() > MAX_TILE_POLYGONS {
        return Err(format!("it has more than {MAX_TILE_POLYGONS} polygons; lower tile_size"));
    }
    heights.index(&faces, settings.step());
    Ok(BakedTile {
        cell: input.cell,
        inputs,
        hidden: vec![false; faces.len()],
        faces,
        links: Vec::new(),
        heights: Arc::new(heights),
    })
}

/// Islands can cross tiles, so they are measured on the joined mesh. They stay in their tiles,
/// since a later bake of a neighbour may connect them.
/// Also gives the area of the largest island, hidden or not.
fn hide_small_islands(data: NavMeshData) -> (NavMeshData, f32) {
    let whole = data.with_hidden(|_, tile| vec![false; tile.faces.len()]);
    let areas = NavMesh::unplaced(&whole).island_areas();
    let limit = data.settings().min_region_area;
    let largest = areas.iter().flatten().copied().fold(0.0, f32::max);
    (data.with_hidden(|index, _| areas[index].iter().map(|&area| area < limit).collect()), largest)
}
