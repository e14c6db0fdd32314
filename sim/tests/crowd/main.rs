//! The crowd through its public API.

mod flow;
mod getting_there;
mod pedestrians;
mod trial;
