//! Plain Detour on the same polygons, to measure against.

use std::time::{Duration, Instant};

use glam::Vec3;

use super::tile_set;
use crate::ffi::DetourMesh;
use crate::{DataError, NavMeshData, PathStatus};

/// Detour's own `findPath` and `findStraightPath` on a surface's polygons, in the surface's space,
/// with its largest node pool.
pub struct DetourBaseline {
    mesh: DetourMesh,
    reach: Vec3,
}

/// What Detour made of one query.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DetourPath {
    /// Partial also where Detour ran out of nodes.
    pub status: PathStatus,
    /// From the start to the end, both included.
    pub corners: Vec<Vec3>,
    /// The wall time in `findPath` alone.
    pub search_time: Duration,
}

impl DetourPath {
    /// The sum of the distances from corner to corner, in metres.
    pub fn length(&self) -> f32 {
        self.corners.windows(2).fold(0.0, |total, leg| total + f64::from(leg[0].distance(leg[1]))) as f32
    }
}

impl DetourBaseline {
    /// Hands the surface's polygons to Detour.
    ///
    /// # Errors
    /// If they do not fit its format.
    pub fn new(data: &NavMeshData) -> Result<Self, DataError> {
        let (grid, settings) = (data.grid(), data.settings());
        let mesh = DetourMesh::new(grid.origin.to_array(), grid.size.to_array(), tile_set::tiles(data)?);
        let along = settings.radius + 2.0 * settings.voxel_width();
        Ok(Self {
            mesh: mesh.map_err(DataError::Unrepresentable)?,
            reach: Vec3::new(along, settings.height * 0.5, along),
        })
    }

    /// Detour's path between the points of the mesh nearest to these two.
    pub fn find_path(&mut self, from: impl Into<Vec3>, to: impl Into<Vec3>) -> DetourPath {
        let ends =
            [from.into(), to.into()].map(|point| self.mesh.nearest(point.to_array(), self.reach.to_array()));
        let [Some(from), Some(to)] = ends else {
            return DetourPath {
                status: PathStatus::Invalid,
                corners: Vec::new(),
                search_time: Duration::ZERO,
            };
        };
        let started = Instant::now();
        let complete = self.mesh.search(from, to);
        let search_time = started.elapsed();
        let corners = self.mesh.straighten(from, to).iter().copied().map(Vec3::from_array).collect();
        DetourPath {
            status: if complete { PathStatus::Complete } else { PathStatus::Partial },
            corners,
            search_time,
        }
    }
}
