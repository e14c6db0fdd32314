//! A bake on a thread of its own.

use anyhow::{Context, ensure};
use godot::prelude::*;
use throng::nav::{BakeTask, NavMeshBuildSource, NavMeshModifierVolume};
use throng::{Level, Pose, Volume};

use crate::mesh::ThrongMesh;
use crate::settings;
use crate::values::{done, point, points, pose, told};

/// Collects geometry, and bakes it while the game goes on. Freeing it cancels the bake.
#[derive(GodotClass)]
#[class(tool, init, base = RefCounted)]
pub struct ThrongBake {
    level: Level,
    task: Option<BakeTask>,
}

#[godot_api]
impl ThrongBake {
    /// Adds triangles, three indices each. A floor's run anticlockwise from above, as those of
    /// `NavigationMeshSourceGeometryData3D` do. Those of a `Mesh` run the other way.
    #[func]
    fn add_triangles(&mut self, vertices: PackedVector3Array, indices: PackedInt32Array, area: u8) -> bool {
        done("add_triangles", || {
            let (triangles, rest) = indices.as_slice().as_chunks::<3>();
            ensure!(rest.is_empty(), "{} indices make no whole triangles", indices.len());
            let triangles = triangles.iter().map(|triangle| triangle.map(|index| index as u32));
            self.level.add_source(NavMeshBuildSource::mesh(points(&vertices), triangles).with_area(area));
            Ok(())
        })
    }

    /// Adds a solid box from its lowest and highest corners.
    #[func]
    fn add_box(&mut self, low: Vector3, high: Vector3, area: u8) {
        self.level.add_source(NavMeshBuildSource::cuboid(point(low), point(high)).with_area(area));
    }

    /// Gives the ground inside a box an area, from 0 to 31. Area 1 is left out of the mesh.
    #[func]
    fn mark_area(&mut self, center: Vector3, rotation: Quaternion, size: Vector3, area: u8) {
        let volume = Volume::cuboid(point(center), point(size)).with_pose(pose(center, rotation));
        self.level.add_volume(NavMeshModifierVolume::set_area(volume, area));
    }

    /// Starts on what was added. The keys are `agent_type`, `radius`, `height`, `climb`, `slope`, `min_region_area`,
    /// `cell_size`, `cell_height`, `tile_size`, `height_mesh`, `drop_height`, `jump_distance` and `joinable`. Tiles that
    /// have not changed are taken from `previous`, which may be null.
    #[func]
    fn start(&mut self, settings: VarDictionary, previous: Option<Gd<ThrongMesh>>) -> bool {
        done("bake", || {
            ensure!(self.task.is_none(), "it has been started already");
            let (settings, previous) =
                (settings::bake(&settings)?, previous.and_then(|mesh| mesh.bind().data().ok()));
            self.task = Some(BakeTask::start(self.level.clone(), settings, Pose::IDENTITY, previous));
            Ok(())
        })
    }

    /// Whether `finish` would return at once.
    #[func]
    fn is_done(&self) -> bool {
        self.task.as_ref().is_none_or(BakeTask::is_done)
    }

    /// Waits for the mesh. Returns null if the bake has failed.
    #[func]
    fn finish(&mut self) -> Option<Gd<ThrongMesh>> {
        told("bake", || {
            let (data, warnings) = self.task.take().context("it has not been started")?.finish()?;
            warnings.iter().for_each(|warning| godot_warn!("Throng: {warning}"));
            Ok(Some(ThrongMesh::of(data)))
        })
    }
}
