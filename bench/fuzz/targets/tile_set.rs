//! Tile sets of the Recast demo, which have no checksum.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| throng_fuzz::load_mesh(bytes));
