//! From a surface's keys to its baked mesh.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use glam::Quat;
use throng_nav::{Baker, Level, NavMeshBuildSettings, NavMeshData, Pose};

use super::{Bake, Surface};
use crate::{output, progress};

/// What a surface is made from.
pub enum Geometry {
    /// Triangles and outlines in world space, and the space in which they are baked.
    Raw(Level, Pose),
    /// A mesh that was baked earlier.
    Baked(NavMeshData),
}

impl Geometry {
    /// Reads the surface's file or text, and adds its boxes.
    pub fn load(surface: &Surface) -> Result<Self> {
        let mut level = match (&surface.file, &surface.wkt) {
            (Some(_), Some(_)) => bail!("give `file` or `wkt`, not both"),
            (Some(file), None) if is_baked(file) => {
                let is_unchanged = surface.scale.is_none_or(|scale| scale.0 == 1.0)
                    && surface.boxes.is_empty()
                    && !(surface.z_up || surface.flip);
                ensure!(
                    is_unchanged,
                    "{}: a baked mesh cannot be scaled, flipped or added to",
                    file.display()
                );
                output::protect_input(file)?;
                return Ok(Self::Baked(NavMeshData::load(file)?));
            }
            (Some(file), None) => Level::load(file)?,
            (None, Some(text)) => Level::from_wkt(text).context("`wkt`")?,
            (None, None) if surface.boxes.is_empty() => bail!("there is no `file`, `wkt` or `boxes`"),
            (None, None) => Level::new(),
        };
        level.files().iter().try_for_each(|file| output::protect_input(file))?;
        if surface.z_up {
            level = level.z_up();
        }
        if surface.flip {
            level = level.flipped();
        }
        if let Some(scale) = surface.scale {
            level = level.scaled(scale.0);
        }
        for solid in &surface.boxes {
            level.add_box(solid.min, solid.max);
        }
        Ok(Self::Raw(level.placed(surface.pose()), surface.pose()))
    }

    /// Bakes with a progress bar. A mesh that is baked already keeps its own settings.
    pub fn bake(&self, settings: &NavMeshBuildSettings) -> Result<NavMeshData> {
        let (level, pose) = match self {
            Self::Baked(data) => return Ok(data.clone()),
            Self::Raw(level, pose) => (level, *pose),
        };
        let bar = progress::bar("baking", 0);
        let baker = Baker::new(level, settings).with_pose(pose).with_progress(|progress| {
            bar.set_length(progress.total as u64);
            bar.set_position(progress.done as u64);
            true
        });
        let data = baker.bake()?;
        bar.suspend(|| baker.warnings().into_iter().for_each(output::warn));
        Ok(data)
    }
}

fn is_baked(file: &Path) -> bool {
    file.extension()
        .is_some_and(|ending| ending.eq_ignore_ascii_case("navmesh") || ending.eq_ignore_ascii_case("bin"))
}

impl Surface {
    /// Where the surface lies: turned about x, then y, then z, and then moved.
    pub fn pose(&self) -> Pose {
        let half_turn = |degrees: f32| libm::sincosf(degrees.to_radians() / 2.0);
        let [(sin_x, cos_x), (sin_y, cos_y), (sin_z, cos_z)] = self.rotation.0.to_array().map(half_turn);
        // Written out because glam's trigonometry and quaternion product differ between platforms.
        Pose::at(self.position.0).with_rotation(Quat::from_xyzw(
            sin_x * cos_y * cos_z - cos_x * sin_y * sin_z,
            cos_x * sin_y * cos_z + sin_x * cos_y * sin_z,
            cos_x * cos_y * sin_z - sin_x * sin_y * cos_z,
            cos_x * cos_y * cos_z + sin_x * sin_y * sin_z,
        ))
    }
}

impl Bake {
    /// `base` with the keys that are given in its place.
    pub fn settings(&self, mut base: NavMeshBuildSettings) -> NavMeshBuildSettings {
        base.radius = self.radius.map_or(base.radius, |value| value.0);
        base.height = self.height.map_or(base.height, |value| value.0);
        base.climb = self.climb.map_or(base.climb, |value| value.0);
        base.slope = self.slope.map_or(base.slope, |value| value.0);
        base.min_region_area = self.min_region_area.map_or(base.min_region_area, |value| value.0);
        base.cell_size = self.cell_size.map(|value| value.0);
        base.cell_height = self.cell_height.map(|value| value.0);
        base.tile_size = self.tile_size;
        base.height_mesh = self.height_mesh;
        base.drop_height = self.drop_height.map_or(base.drop_height, |value| value.0);
        base.jump_distance = self.jump_distance.map_or(base.jump_distance, |value| value.0);
        base
    }
}
