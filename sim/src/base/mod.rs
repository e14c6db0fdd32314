//! What every system builds on. Nothing here knows of agents.

pub(crate) mod archive;
pub(crate) mod chunks;
pub(crate) mod clock;
pub(crate) mod columns;
pub(crate) mod frame;
pub(crate) mod grid;
pub(crate) mod handle;
pub(crate) mod math;
pub(crate) mod profiler;
pub(crate) mod simd;
pub(crate) mod sparse;
pub(crate) mod stored;
