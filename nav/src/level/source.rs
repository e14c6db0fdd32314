//! The pieces of geometry that a level is made of.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Mat4, Vec2, Vec3};

use crate::error::{InvalidValue, require, valid_area, within};
use crate::limits::MAX_COORDINATE;
use crate::{Bounds, area};

/// One piece of geometry with its place and area. Sizes are in metres, and are checked by the bake.
///
/// Boxes, spheres and capsules are solid. Meshes and height fields are sheets, walkable on the side
/// from which their corners run anticlockwise.
#[derive(Clone, Debug)]
pub struct NavMeshBuildSource {
    pub(crate) shape: Shape,
    pub(crate) transform: DAffine3,
    pub(crate) area: u8,
    pub(crate) tag: u64,
}

#[derive(Clone, Debug)]
pub(crate) enum Shape {
    Mesh(Arc<Mesh>),
    /// A floor plan: level triangles that meet corner to corner, whose outline is exact.
    #[cfg_attr(not(any(feature = "movingai", feature = "wkt")), expect(dead_code))]
    Plan(Arc<Mesh>),
    Box(Bounds),
    Capsule {
        radius: f32,
        height: f32,
    },
    HeightField {
        columns: usize,
        spacing: Vec2,
        heights: Arc<[f32]>,
    },
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Mesh {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

/// Corners are numbered as in [`Bounds::corners`].
const BOX_SIDES: [[u32; 4]; 6] =
    [[2, 6, 7, 3], [0, 1, 5, 4], [0, 4, 6, 2], [1, 3, 7, 5], [0, 2, 3, 1], [4, 5, 7, 6]];
const CAPSULE_SEGMENTS: u32 = 24;
const CAPSULE_RINGS: u32 = 14;

impl NavMeshBuildSource {
    pub(crate) fn new(shape: Shape) -> Self {
        Self { shape, transform: DAffine3::IDENTITY, area: area::WALKABLE, tag: 0 }
    }

    /// Triangles, as indices into `vertices`.
    pub fn mesh(
        vertices: impl IntoIterator<Item = impl Into<Vec3>>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
    ) -> Self {
        let vertices = vertices.into_iter().map(Into::into).collect();
        Self::new(Shape::Mesh(Arc::new(Mesh { vertices, triangles: triangles.into_iter().collect() })))
    }

    /// A solid box from its lowest and highest corners.
    pub fn cuboid(min: impl Into<Vec3>, max: impl Into<Vec3>) -> Self {
        Self::new(Shape::Box(Bounds::new(min, max)))
    }

    /// A solid sphere.
    pub fn sphere(center: impl Into<Vec3>, radius: f32) -> Self {
        Self::capsule(center, radius, 2.0 * radius)
    }

    /// An upright solid capsule. `height` includes both caps.
    pub fn capsule(center: impl Into<Vec3>, radius: f32, height: f32) -> Self {
        let transform = DAffine3::from_translation(center.into().as_dvec3());
        Self { transform, ..Self::new(Shape::Capsule { radius, height }) }
    }

    /// Terrain: rows of `columns` heights. Sample (column, row) lies at x = column × `spacing[0]`,
    /// z = row × `spacing[1]`.
    pub fn height_field(columns: usize, spacing: impl Into<Vec2>, heights: impl Into<Arc<[f32]>>) -> Self {
        Self::new(Shape::HeightField { columns, spacing: spacing.into(), heights: heights.into() })
    }

    /// Moves, turns, scales or mirrors the source, on top of any earlier transform.
    #[must_use]
    pub fn with_transform(mut self, transform: impl Into<Mat4>) -> Self {
        self.transform = DAffine3::from_mat4(transform.into().as_dmat4()) * self.transform;
        self
    }

    /// Sets the [`area`] of the ground on top of the source.
    #[must_use]
    pub fn with_area(mut self, area: u8) -> Self {
        self.area = area;
        self
    }

    /// Names the source for [`NavMeshModifier`](crate::NavMeshModifier)s. Several may share a tag; the default is 0.
    #[must_use]
    pub fn with_tag(mut self, tag: u64) -> Self {
        self.tag = tag;
        self
    }

    /// The source's tag.
    pub fn tag(&self) -> u64 {
        self.tag
    }

    /// The source's triangles in world space. A malformed source has none.
    pub fn triangles(&self) -> Vec<[Vec3; 3]> {
        if self.validate().is_err() {
            return Vec::new();
        }
        let mesh = self.placed(&DAffine3::IDENTITY);
        mesh.triangles.iter().map(|triangle| triangle.map(|i| mesh.vertices[i as usize])).collect()
    }

    pub(crate) fn triangle_count(&self) -> usize {
        match &self.shape {
            Shape::Mesh(mesh) | Shape::Plan(mesh) => mesh.triangles.len(),
            Shape::Box(_) => 12,
            Shape::Capsule { .. } => (2 * CAPSULE_SEGMENTS * CAPSULE_RINGS) as usize,
            Shape::HeightField { heights, .. } => 2 * heights.len(),
        }
    }

    pub(crate) fn validate(&self) -> Result<(), InvalidValue> {
        valid_area(self.area)?;
        require(self.transform.is_finite(), "the transform", format_args!("not finite"), "finite")?;
        match &self.shape {
            Shape::Mesh(mesh) | Shape::Plan(mesh) => {
                let highest = mesh.triangles.iter().flatten().max();
                let count = mesh.vertices.len();
                let allowed = format_args!("below the number of vertices, {count}");
                highest.map_or(Ok(()), |&i| require((i as usize) < count, "a vertex index", i, allowed))
            }
            Shape::Box(bounds) => {
                let corners = (bounds.min.to_array(), bounds.max.to_array());
                require(!bounds.is_empty(), "the box", corners, "given lowest corner first")
            }
            Shape::Capsule { radius, height } => {
                within("radius", *radius, 0.0, MAX_COORDINATE)?;
                within("capsule height", *height, 2.0 * radius, 2.0 * MAX_COORDINATE)
            }
            Shape::HeightField { columns, spacing, heights } => {
                let whole = *columns >= 2 && heights.len() % columns == 0 && heights.len() / columns >= 2;
                let allowed = format_args!("at least two whole rows of {columns} (two or more) columns");
                require(whole, "the number of heights", heights.len(), allowed)?;
                require(spacing.cmpgt(Vec2::ZERO).all(), "spacing", spacing.to_array(), "above zero")
            }
        }
    }

    /// The triangles of a valid source, as seen from `space`.
    pub(crate) fn placed(&self, space: &DAffine3) -> Mesh {
        let mut mesh = self.shape.tessellate();
        let transform = *space * self.transform;
        // Rounding to a micrometre hides the error of moving a source there and back.
        const STEPS: f64 = (1 << 20) as f64;
        for vertex in &mut mesh.vertices {
            let point = transform.transform_point3(vertex.as_dvec3());
            *vertex = ((point * STEPS).round() / STEPS + DVec3::ZERO).as_vec3();
        }
        if transform.matrix3.determinant() < 0.0 {
            mesh.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        mesh
    }
}

impl Shape {
    fn tessellate(&self) -> Mesh {
        let split = |[a, b, c, d]: [u32; 4]| [[a, b, c], [a, c, d]];
        match self {
            Self::Mesh(mesh) | Self::Plan(mesh) => Mesh::clone(mesh),
            Self::Box(bounds) => Mesh {
                vertices: bounds.corners().to_vec(),
                triangles: BOX_SIDES.into_iter().flat_map(split).collect(),
            },
            &Self::Capsule { radius, height } => {
                let vertices =
                    (0..CAPSULE_RINGS).flat_map(|ring| capsule_ring(ring, radius, height)).collect();
                let quad = |i: u32| {
                    let next = i - i % CAPSULE_SEGMENTS + (i + 1) % CAPSULE_SEGMENTS;
                    [i, i + CAPSULE_SEGMENTS, next + CAPSULE_SEGMENTS, next]
                };
                let quads = (0..(CAPSULE_RINGS - 1) * CAPSULE_SEGMENTS).map(quad);
                Mesh { vertices, triangles: quads.flat_map(split).collect() }
            }
            Self::HeightField { columns, spacing, heights } => {
                let vertex = |(i, &y): (usize, &f32)| {
                    Vec3::new((i % columns) as f32 * spacing.x, y, (i / columns) as f32 * spacing.y)
                };
                let width = *columns as u32;
                let cells = (0..heights.len() as u32 - width).filter(|i| i % width != width - 1);
                Mesh {
                    vertices: heights.iter().enumerate().map(vertex).collect(),
                    triangles: cells.flat_map(|i| split([i, i + width, i + width + 1, i + 1])).collect(),
                }
            }
        }
    }
}

/// Rings run from the lower pole to the upper; the equator comes twice, once for each cap.
fn capsule_ring(ring: u32, radius: f32, height: f32) -> impl Iterator<Item = Vec3> {
    use std::f32::consts::{PI, TAU};
    let upper = ring >= CAPSULE_RINGS / 2;
    let (sine, cosine) = libm::sincosf((ring - u32::from(upper)) as f32 * PI / (CAPSULE_RINGS - 2) as f32);
    let y = (height * 0.5 - radius) * if upper { 1.0 } else { -1.0 } - radius * cosine;
    let girth = if ring == 0 || ring == CAPSULE_RINGS - 1 { 0.0 } else { radius * sine };
    (0..CAPSULE_SEGMENTS).map(move |segment| {
        let (z, x) = libm::sincosf(segment as f32 * TAU / CAPSULE_SEGMENTS as f32);
        Vec3::new(x * girth, y, z * girth)
    })
}
