//! Gates: lines from wall to wall where the ground is narrowest, at which a crowd can be counted and priced.
//!
//! A polygon's edges say nothing of how wide a street is, as they may run along it or end at a tile's rim. A gate is
//! the diameter of a disc that touches two walls and holds no other, so its length is the street's width there.

mod floor;
mod gate;
mod map;
mod survey;
mod trace;

pub(crate) use self::gate::notch_width;
pub use self::gate::{Gate, Passage};
pub use self::map::GateMap;
pub use self::trace::{Crossing, Trace};
