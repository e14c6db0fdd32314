//! Plain Detour on the same polygons, to measure against.

use std::time::{Duration, Instant};

use glam::Vec3;

use super::export;
use crate::ffi::DetourMesh;
use crate::{DataError, NavMesh, NavMeshData, NavMeshQueryFilter, PathStatus, SurfaceId, area};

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
        Self::from_tiles(data, export::baked_tiles(data)?)
    }

    fn from_tiles(data: &NavMeshData, tiles: Vec<Vec<u8>>) -> Result<Self, DataError> {
        let (grid, settings) = (data.grid(), data.settings());
        let mesh = DetourMesh::new(grid.origin.to_array(), grid.size.to_array(), tiles);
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
        self.path_between(DetourPoint::new(from), DetourPoint::new(to))
    }

    /// The oracle of this crate's own tests: the path between exactly these two.
    #[doc(hidden)]
    pub fn path_between(&mut self, from: DetourPoint, to: DetourPoint) -> DetourPath {
        let (from, to, started) = (from.anchor(), to.anchor(), Instant::now());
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

/// A point of Detour's mesh, with its polygon.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct DetourPoint {
    pub position: Vec3,
    polygon: u64,
}

impl DetourPoint {
    fn new((polygon, position): (u64, [f32; 3])) -> Self {
        Self { position: position.into(), polygon }
    }

    fn anchor(self) -> (u64, [f32; 3]) {
        (self.polygon, self.position.into())
    }
}

/// The oracle of this crate's own tests. These calls may change in any release.
#[doc(hidden)]
impl DetourBaseline {
    /// A surface as it is carved now, with the filter's areas and costs, and without links.
    pub fn on_surface(nav: &NavMesh, surface: SurfaceId, filter: &NavMeshQueryFilter) -> Option<Self> {
        let surface = nav.surfaces.get(surface.0)?;
        let tiles = export::tiles(nav, surface, filter.area_mask).ok()?;
        let mut baseline = Self::from_tiles(&surface.data, tiles).ok()?;
        (0..area::COUNT as u8).for_each(|area| baseline.mesh.set_area_cost(area, nav.cost(filter, area)));
        Some(baseline)
    }

    /// `findNearestPoly` in a box with these half sides.
    pub fn nearest(&mut self, point: Vec3, reach: Vec3) -> Option<DetourPoint> {
        let reach = Some(reach).filter(|&reach| crate::space::in_range(reach))?;
        self.mesh.nearest(point.into(), reach.into()).map(DetourPoint::new)
    }

    /// `raycast`: where the ray ends, and whether it was stopped.
    pub fn raycast(&mut self, from: DetourPoint, to: Vec3) -> Option<(DetourPoint, bool)> {
        self.mesh.raycast(from.anchor(), to.into()).map(|(end, blocked)| (DetourPoint::new(end), blocked))
    }

    /// `moveAlongSurface`.
    pub fn slide(&mut self, from: DetourPoint, to: Vec3) -> Option<DetourPoint> {
        self.mesh.slide(from.anchor(), to.into()).map(DetourPoint::new)
    }
}
