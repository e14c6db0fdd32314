//! Throng as a C library. `include/throng.h` is generated from these modules and documents every call.
//!
//! Objects live in registries and are named by numbers, so a destroyed one is refused like any stale handle.
//! Memory of the caller's is touched only in `memory` and `growable`, and never kept after a call.

#![allow(unsafe_code, reason = "C callers pass raw pointers")]

mod agent;
mod agent_settings;
mod agent_state;
mod bake;
mod carver;
mod crowd;
mod error;
mod event;
mod files;
mod filter;
mod frame;
mod group;
mod growable;
mod hand_off;
mod islands;
mod level;
mod link;
mod memory;
mod neighbours;
mod obstacle;
mod order;
mod path;
mod planner;
mod query;
mod registry;
mod selection;
mod snapshot;
mod stats;
mod study;
mod surface;
mod tiles;
mod values;
