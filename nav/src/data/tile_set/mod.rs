//! The tile sets (`MSET`) of Recast's demo: Detour's own tiles, one after another.

mod read;
mod write;

pub(super) use self::read::read;
#[cfg(feature = "baseline")]
pub(super) use self::write::tiles;
use crate::codec::fields;

const SET_MAGIC: u32 = u32::from_be_bytes(*b"MSET");
const SET_VERSION: u32 = 1;
const TILE_MAGIC: u32 = u32::from_be_bytes(*b"DNAV");
const TILE_VERSION: u32 = 7;
/// In a polygon's neighbours, marks an edge on the tile's rim.
const ON_RIM: u16 = 0x8000;

pub(super) fn is_tile_set(bytes: &[u8]) -> bool {
    bytes.starts_with(&SET_MAGIC.to_le_bytes())
}

/// `dtMeshHeader`.
#[derive(Default)]
struct Header {
    magic: u32,
    version: u32,
    cell: [i32; 2],
    layer: u32,
    user: u32,
    polygons: u32,
    vertices: u32,
    links: u32,
    patches: u32,
    detail_vertices: u32,
    detail_triangles: u32,
    tree_nodes: u32,
    connections: u32,
    first_connection: u32,
    height: f32,
    radius: f32,
    climb: f32,
    corners: [glam::Vec3; 2],
    voxels_per_metre: f32,
}

fields!(Header {
    magic,
    version,
    cell,
    layer,
    user,
    polygons,
    vertices,
    links,
    patches,
    detail_vertices,
    detail_triangles,
    tree_nodes,
    connections,
    first_connection,
    height,
    radius,
    climb,
    corners,
    voxels_per_metre
});

/// `dtPoly`.
#[derive(Default)]
struct Polygon {
    first_link: u32,
    vertices: [u16; 6],
    neighbours: [u16; 6],
    flags: u16,
    count: u8,
    /// The area in the low 6 bits; the high 2 are set for an off-mesh connection.
    kind: u8,
}

fields!(Polygon { first_link, vertices, neighbours, flags, count, kind });

/// `dtPolyDetail`.
#[derive(Default)]
struct Patch {
    first_vertex: u32,
    first_triangle: u32,
    vertices: u8,
    triangles: u8,
    padding: u16,
}

fields!(Patch { first_vertex, first_triangle, vertices, triangles, padding });
