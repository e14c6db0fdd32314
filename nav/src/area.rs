//! Area numbers. An area says what kind of ground a polygon or link is; an area mask has one bit
//! for each. Areas 3 to 31 are free for the game's own use, though baked drops take 31 by default.

/// Ordinary ground.
pub const WALKABLE: u8 = 0;
/// Ground that is left out of the mesh.
pub const NOT_WALKABLE: u8 = 1;
/// The default area of links.
pub const JUMP: u8 = 2;
/// The default area of the drops that a bake makes.
pub const DROP: u8 = 31;
/// The number of areas.
pub const COUNT: usize = 32;
/// The highest cost of an area or link, per metre. The lowest is 1.
pub const MAX_COST: f32 = 1e6;
