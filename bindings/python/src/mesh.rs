//! Levels, meshes and queries.

use std::path::PathBuf;

use numpy::{PyArray3, PyArrayMethods};
use pyo3::prelude::*;
use throng::nav::NavMeshModifierVolume;
use throng::{NavMeshBuildSettings, NavMeshData, NavMeshQueryFilter, PathStatus, Vec3, Volume};

use crate::arrays::{self, Points};
use crate::error::refused;

type Triple = (f32, f32, f32);

/// The geometry that a mesh is baked from.
#[pyclass(module = "throng")]
pub struct Level(throng::Level);

#[pymethods]
impl Level {
    #[new]
    fn new() -> Self {
        Self(throng::Level::new())
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        py.detach(|| throng::Level::load(path)).map(Self).map_err(refused)
    }

    #[staticmethod]
    fn from_wkt(text: &str) -> PyResult<Self> {
        throng::Level::from_wkt(text).map(Self).map_err(refused)
    }

    fn add_box(&mut self, min: [f32; 3], max: [f32; 3]) {
        self.0.add_box(min, max);
    }

    fn add_area(&mut self, min: [f32; 3], max: [f32; 3], area: u8) {
        self.0.add_volume(NavMeshModifierVolume::set_area(Volume::from_corners(min, max), area));
    }
}

/// The ground on which agents can walk.
#[pyclass(module = "throng", frozen)]
pub struct NavMesh {
    pub mesh: throng::NavMesh,
    /// It allows the agent type that the mesh was baked for.
    pub filter: NavMeshQueryFilter,
}

impl From<throng::NavMesh> for NavMesh {
    fn from(mesh: throng::NavMesh) -> Self {
        let baked = mesh.surfaces().map(|(_, surface)| surface.data.settings().agent_type);
        let filter = baked.take(1).fold(NavMeshQueryFilter::default(), NavMeshQueryFilter::with_agent_type);
        Self { mesh, filter }
    }
}

#[pymethods]
impl NavMesh {
    #[staticmethod]
    #[pyo3(signature = (level, *, radius = None, height = None))]
    fn bake(py: Python<'_>, level: &Level, radius: Option<f32>, height: Option<f32>) -> PyResult<Self> {
        let mut settings = NavMeshBuildSettings::default();
        (settings.radius, settings.height) =
            (radius.unwrap_or(settings.radius), height.unwrap_or(settings.height));
        py.detach(|| throng::NavMesh::bake(&level.0, &settings)).map(Self::from).map_err(refused)
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        py.detach(|| NavMeshData::load(path)).map(|data| throng::NavMesh::from(data).into()).map_err(refused)
    }

    fn find_path<'py>(
        &self,
        py: Python<'py>,
        start: [f32; 3],
        goal: [f32; 3],
    ) -> PyResult<(Points<'py>, bool)> {
        let path = py.detach(|| self.mesh.find_path(start, goal, &self.filter)).map_err(refused)?;
        let corners: Vec<Vec3> = path.corners().iter().map(|corner| corner.position).collect();
        Ok((arrays::of_points(py, &corners)?, path.status() == PathStatus::Complete))
    }

    fn locate(&self, point: [f32; 3]) -> PyResult<Triple> {
        let found = self.mesh.locate(point, &self.filter);
        Ok(found.map_err(|error| refused(self.mesh.explain(error, &self.filter)))?.position.into())
    }

    fn raycast(&self, start: [f32; 3], goal: [f32; 3]) -> PyResult<(Triple, bool)> {
        let hit = self.mesh.raycast(start, goal, &self.filter).map_err(refused)?;
        Ok((hit.position.into(), hit.blocked))
    }

    fn random_point(&self, seed: u64) -> PyResult<Triple> {
        let found = self.mesh.random_point(seed, &self.filter);
        Ok(found.ok_or_else(|| refused("the mesh has no ground"))?.position.into())
    }

    fn triangles<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray3<f32>>> {
        let corners: Vec<Vec3> =
            self.mesh.triangles().iter().flat_map(|triangle| triangle.vertices).collect();
        arrays::of_points(py, &corners)?.reshape([corners.len() / 3, 3, 3])
    }
}
