//! The tile sets (`MSET`) of Recast's demo: Detour's own tiles, one after another.

pub(crate) mod format;
mod read;

pub(super) use self::read::{is_tile_set, read};
