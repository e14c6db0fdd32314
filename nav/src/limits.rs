//! The sizes above which input is refused.

/// Largest absolute coordinate of geometry, poses, links and carvers, in metres. An `f32` steps by
/// 4 mm there.
pub const MAX_COORDINATE: f32 = 50_000.0;
/// Most tiles in one bake, and in one [`NavMesh`](crate::NavMesh) over all its surfaces.
pub const MAX_TILES: usize = 1_000_000;
/// Most triangles in a level.
pub const MAX_TRIANGLES: usize = 20_000_000;
/// Most pairs of a triangle and a tile that it touches, in one bake.
pub const MAX_TILE_TRIANGLES: usize = 100_000_000;
/// Most polygons baked into one tile.
pub const MAX_TILE_POLYGONS: usize = 65_535;
/// Most cells in a grid map.
pub const MAX_GRID_CELLS: usize = 8192 * 8192;
/// Most corners of one face in an OBJ file, or of the outline of a [`Volume`](crate::Volume).
pub const MAX_OUTLINE_CORNERS: usize = 4096;
/// Deepest nesting of glTF nodes and of WKT collections.
pub const MAX_NESTING: usize = 256;
/// Largest file that is read, in bytes.
pub const MAX_FILE_BYTES: u64 = 1 << 30;
