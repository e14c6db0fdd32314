//! Wavefront OBJ levels.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| throng_fuzz::load_level("a.obj", bytes));
