//! The mesh as plain geometry, for drawing and export.

use glam::Vec3;

use super::{NavMesh, TileShape};
use crate::data::{Corners, Face, Floor};
use crate::ids::Place;
use crate::math::{clip, flat, outward, plan_area, ring};
use crate::{PolygonId, SurfaceId};

/// One triangle of the mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavMeshTriangle {
    /// In world space, anticlockwise from above.
    pub vertices: [Vec3; 3],
    /// Its [`area`](crate::area).
    pub area: u8,
    /// The surface that it is on.
    pub surface: SurfaceId,
    /// The polygon that it is part of.
    pub polygon: PolygonId,
}

impl NavMesh {
    /// Every polygon that queries can see, as triangles that follow its heights.
    pub fn triangles(&self) -> Vec<NavMeshTriangle> {
        let mut triangles = Vec::new();
        for (slot, tile) in (0..).zip(self.tiles.iter()) {
            let Some(shape) = &tile.shape else { continue };
            let (frame, surface) = (self.frame(tile), SurfaceId(self.surfaces.key(tile.surface)));
            for (index, face) in (0..).zip(&shape.faces) {
                let polygon = PolygonId::new(Place { tile: slot, polygon: index }, tile.salt);
                triangles.extend(shape.triangles(face).into_iter().map(|[a, b, c]| {
                    let vertices = [a, c, b].map(|corner| frame.world(corner));
                    NavMeshTriangle { vertices, area: face.area, surface, polygon }
                }));
            }
        }
        triangles
    }

    /// Every edge that has no polygon behind it, in world space, with its surface.
    pub fn walls(&self) -> Vec<([Vec3; 2], SurfaceId)> {
        let mut walls = Vec::new();
        for (slot, tile) in (0..).zip(self.tiles.iter()) {
            for at in (0..tile.polygons.len() as u32).map(|polygon| Place { tile: slot, polygon }) {
                walls.extend(ring(self.edges(at)).filter(|(edge, _)| edge.to == Place::NONE).map(
                    |(edge, next)| {
                        let ends = [edge.a, next.a].map(|end| self.location(at, end).position);
                        (ends, SurfaceId(self.surfaces.key(tile.surface)))
                    },
                ));
            }
        }
        walls
    }
}

impl TileShape {
    /// Triangles of positive area that cover a face.
    pub(crate) fn triangles(&self, face: &Face) -> Vec<[Vec3; 3]> {
        let pieces: Vec<Corners> = match face.floor {
            Floor::Plane(_) => vec![face.corners.clone()],
            Floor::Patch(patch) => {
                self.baked.heights.patch(patch).map(|triangle| clipped(triangle, face)).collect()
            }
        };
        let fans =
            pieces.iter().flat_map(|piece| (2..piece.len()).map(|i| [piece[0], piece[i - 1], piece[i]]));
        fans.filter(|triangle| plan_area(triangle) > 1e-7).collect()
    }
}

fn clipped(mut triangle: [Vec3; 3], face: &Face) -> Corners {
    if plan_area(&triangle) < 0.0 {
        triangle.reverse();
    }
    let weld = crate::math::weld_distance(crate::math::magnitude(flat(triangle[0])));
    ring(&face.corners).fold(Corners::from_slice(&triangle), |piece, (&a, &b)| {
        let normal = outward(flat(a), flat(b));
        clip(&piece, |corner| {
            Some(normal.dot(flat(corner - a))).filter(|d| d.abs() > 2.0 * weld).unwrap_or(0.0)
        })
    })
}
