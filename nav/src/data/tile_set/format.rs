//! The records of Detour's tiles, as they lie in memory and in files.

use crate::codec::fields;

pub(crate) const SET_MAGIC: u32 = u32::from_be_bytes(*b"MSET");
pub(crate) const SET_VERSION: u32 = 1;
pub(crate) const TILE_MAGIC: u32 = u32::from_be_bytes(*b"DNAV");
pub(crate) const TILE_VERSION: u32 = 7;
/// In a polygon's neighbours, marks an edge on the tile's rim.
pub(crate) const ON_RIM: u16 = 0x8000;

/// The user number of the tiles that this crate writes.
pub(crate) const OWN_TILE: u32 = u32::from_be_bytes(*b"THRG");
/// Marks a polygon that was cut from the same one as the polygon before it.
pub(crate) const CONTINUES: u16 = 1;

/// `dtMeshHeader`.
#[derive(Default)]
pub(crate) struct Header {
    pub magic: u32,
    pub version: u32,
    pub cell: [i32; 2],
    pub layer: u32,
    pub user: u32,
    pub polygons: u32,
    pub vertices: u32,
    pub links: u32,
    pub patches: u32,
    pub detail_vertices: u32,
    pub detail_triangles: u32,
    pub tree_nodes: u32,
    pub connections: u32,
    pub first_connection: u32,
    pub height: f32,
    pub radius: f32,
    pub climb: f32,
    pub corners: [glam::Vec3; 2],
    pub voxels_per_metre: f32,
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
pub(crate) struct Polygon {
    pub first_link: u32,
    pub vertices: [u16; 6],
    pub neighbours: [u16; 6],
    pub flags: u16,
    pub count: u8,
    /// The area in the low 6 bits; the high 2 are set for an off-mesh connection.
    pub kind: u8,
}

fields!(Polygon { first_link, vertices, neighbours, flags, count, kind });

/// `dtPolyDetail`.
#[derive(Default)]
pub(crate) struct Patch {
    pub first_vertex: u32,
    pub first_triangle: u32,
    pub vertices: u8,
    pub triangles: u8,
    /// Padding to Detour. In an [`OWN_TILE`] it may be [`CONTINUES`].
    pub mark: u16,
}

fields!(Patch { first_vertex, first_triangle, vertices, triangles, mark });
