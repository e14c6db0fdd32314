//! Saving and restoring everything about a mesh that changes while the game runs.

mod other_bake;
mod pairing;
mod record;
mod same_bake;
mod saved;
mod survey;

pub use pairing::LevelMatch;
