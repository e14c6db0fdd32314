//! Floor plans from outlines.

use std::sync::Arc;

use glam::{DVec2, Vec3};
use i_triangle::int::triangulatable::IntTriangulatable;

use super::Fault;
use crate::NavMeshBuildSource;
use crate::bake::lattice::Region;
use crate::level::source::{Mesh, Shape};
use crate::limits::MAX_TRIANGLES;

/// Triangulates a region whose lattice point (0, 0) lies at `origin`, and whose steps are `unit` metres.
pub(super) fn source(region: &Region, origin: DVec2, unit: f64) -> Result<NavMeshBuildSource, Fault> {
    if region.iter().flatten().map(Vec::len).sum::<usize>() > MAX_TRIANGLES {
        return Err(Fault::new(format_args!("the outline needs more than {MAX_TRIANGLES} triangles")));
    }
    let triangulation = region.triangulate().into_delaunay().into_raw();
    let vertices = triangulation.points().iter().map(|point| {
        let point = origin + DVec2::new(point.x.into(), point.y.into()) * unit;
        Vec3::new(point.x as f32, 0.0, point.y as f32)
    });
    let indices = triangulation.triangle_indices::<u32>();
    // Positive area in (x, z) faces down.
    let triangles: Vec<_> = indices.as_chunks().0.iter().map(|&[a, b, c]| [a, c, b]).collect();
    if triangles.is_empty() {
        return Err(Fault::new("it encloses no walkable area"));
    }
    Ok(NavMeshBuildSource::new(Shape::Plan(Arc::new(Mesh { vertices: vertices.collect(), triangles }))))
}
