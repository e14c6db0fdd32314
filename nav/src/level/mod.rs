//! The geometry that a mesh is baked from.

mod formats;
mod modifier;
mod source;

use std::path::PathBuf;
use std::sync::Arc;

use glam::{DAffine3, DVec3, Quat, Vec3};

pub(crate) use modifier::Effect;
pub use modifier::{NavMeshModifier, NavMeshModifierVolume};
pub use source::NavMeshBuildSource;
pub(crate) use source::Shape;

use crate::{Bounds, Pose};

/// Geometry and modifiers, in world space: metres, Y up. Cloning shares the triangles.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Level {
    /// The geometry.
    pub sources: Vec<NavMeshBuildSource>,
    /// Changes to tagged sources, applied in order.
    pub modifiers: Vec<NavMeshModifier>,
    /// Areas and holes, applied in order.
    pub volumes: Vec<NavMeshModifierVolume>,
    warnings: Vec<String>,
    files: Vec<PathBuf>,
    grid_size: Option<[usize; 2]>,
}

impl Level {
    /// A level with nothing in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// What its file holds that was not understood, and may change its shape.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The files that it was read from: its own, and then any buffers of a glTF file.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The width and height in cells of the grid map that it was read from.
    pub fn grid_size(&self) -> Option<[usize; 2]> {
        self.grid_size
    }

    /// Adds a piece of geometry.
    pub fn add_source(&mut self, source: NavMeshBuildSource) -> &mut Self {
        self.sources.push(source);
        self
    }

    /// Adds a solid box from its lowest and highest corners.
    pub fn add_box(&mut self, min: impl Into<Vec3>, max: impl Into<Vec3>) -> &mut Self {
        self.add_source(NavMeshBuildSource::cuboid(min, max))
    }

    /// Adds a modifier for tagged sources.
    pub fn add_modifier(&mut self, modifier: NavMeshModifier) -> &mut Self {
        self.modifiers.push(modifier);
        self
    }

    /// Adds a modifier volume or a baked obstacle.
    pub fn add_volume(&mut self, volume: NavMeshModifierVolume) -> &mut Self {
        self.volumes.push(volume);
        self
    }

    /// Scales everything about the origin: 0.01 turns centimetres into metres.
    #[must_use]
    pub fn scaled(mut self, scale: f32) -> Self {
        self.transform_sources(DAffine3::from_scale(DVec3::splat(f64::from(scale))));
        for modifier in &mut self.volumes {
            modifier.volume = modifier.volume.clone().scaled(scale);
        }
        self
    }

    /// Turns everything about the origin, then moves it.
    #[must_use]
    pub fn placed(mut self, pose: Pose) -> Self {
        self.transform_sources(pose.affine());
        for modifier in &mut self.volumes {
            let own = &mut modifier.volume.pose;
            own.position = pose.frame().world(own.position);
            own.rotation = (pose.rotation.as_dquat() * own.rotation.as_dquat()).as_quat();
        }
        self
    }

    /// Stands up a level that was saved with Z up: (x, y, z) becomes (x, z, -y).
    #[must_use]
    pub fn z_up(mut self) -> Self {
        let mut sources = Self { sources: std::mem::take(&mut self.sources), ..Self::default() };
        sources.transform_sources(DAffine3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y, DVec3::ZERO));
        let turned = self.placed(Pose::IDENTITY.with_rotation(Quat::from_xyzw(-1.0, 0.0, 0.0, 1.0)));
        Self { sources: sources.sources, ..turned }
    }

    /// Turns every triangle mesh inside out, for files whose faces are wound clockwise.
    #[must_use]
    pub fn flipped(mut self) -> Self {
        for source in &mut self.sources {
            if let Shape::Mesh(mesh) = &mut source.shape {
                Arc::make_mut(mesh).triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
            }
        }
        self
    }

    /// The box round all geometry, or `None` if there is none.
    pub fn bounds(&self) -> Option<Bounds> {
        let corners = self.sources.iter().flat_map(NavMeshBuildSource::triangles).flatten();
        Some(Bounds::of(corners)).filter(|bounds| !bounds.is_empty())
    }

    /// The number of triangles in all sources.
    pub fn triangle_count(&self) -> usize {
        self.sources.iter().map(NavMeshBuildSource::triangle_count).sum()
    }

    fn transform_sources(&mut self, transform: DAffine3) {
        self.sources.iter_mut().for_each(|source| source.transform = transform * source.transform);
    }
}
