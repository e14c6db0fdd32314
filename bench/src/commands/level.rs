//! The level and the bake settings that the commands share.

use std::path::PathBuf;

use anyhow::{Context, Result};
use throng_nav::{NavMeshBuildSettings, NavMeshData};

use crate::scene::{Bake, Geometry, Positive, Surface};

/// How a level file's coordinates are meant.
#[derive(clap::Args)]
pub struct Axes {
    /// Multiply the level's coordinates: 0.01 for centimetres
    #[arg(long)]
    scale: Option<Positive>,
    /// The level has Z up
    #[arg(long)]
    z_up: bool,
    /// The level's faces are wound clockwise
    #[arg(long)]
    flip: bool,
}

impl Axes {
    /// What is given here replaces what `surface` says.
    pub fn apply(&self, surface: &mut Surface) {
        surface.scale = self.scale.or(surface.scale);
        surface.z_up |= self.z_up;
        surface.flip |= self.flip;
    }
}

#[derive(clap::Args)]
pub struct LevelArguments {
    /// An .obj, .gltf, .glb, .map or .wkt level, or a baked .navmesh or .bin
    pub level: PathBuf,
    #[command(flatten)]
    axes: Axes,
    #[command(flatten)]
    bake: Bake,
}

impl LevelArguments {
    /// Metres to one unit of the level file.
    pub fn scale(&self) -> f32 {
        self.axes.scale.map_or(1.0, |scale| scale.0)
    }

    /// Reads the level.
    pub fn geometry(&self) -> Result<Geometry> {
        let mut surface = Surface { file: Some(self.level.clone()), ..Surface::default() };
        self.axes.apply(&mut surface);
        Geometry::load(&surface)
    }

    /// Bakes what was read, unless it is baked already.
    pub fn mesh(&self, geometry: &Geometry) -> Result<NavMeshData> {
        geometry
            .bake(&self.bake.settings(NavMeshBuildSettings::default()))
            .with_context(|| self.level.display().to_string())
    }
}
