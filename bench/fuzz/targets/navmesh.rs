//! Mesh files.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| throng_fuzz::load_mesh(&throng_fuzz::resealed(bytes)));
