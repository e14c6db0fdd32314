//! One baked surface, as it is saved and loaded.

mod cells;
mod check;
mod contents;
mod face;
mod file;
mod islands;
mod polygons;
mod rim;
mod tile;
pub(crate) mod tile_set;

pub(crate) use self::cells::Cells;
pub use self::contents::NavMeshData;
pub(crate) use self::face::{Corners, Face, Floor, Heights, MAX_CORNERS, NO_TRIANGLE};
pub use self::islands::Island;
pub(crate) use self::rim::RimEdge;
pub(crate) use self::tile::{BAKER_REVISION, BakedLink, BakedTile, TileGrid};
