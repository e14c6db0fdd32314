//! The `throng` command as a library: scenes, runs, pictures and benchmarks.

pub mod benchmark;
pub mod body;
mod buckets;
pub mod commands;
pub mod output;
pub mod peers;
pub mod progress;
pub mod quality;
pub mod random;
pub mod scene;
pub mod setup;
pub mod simulation;
pub mod study;
pub mod table;
mod text;
pub mod timing;
pub mod view;
