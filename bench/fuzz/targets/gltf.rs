//! glTF and GLB levels, and through them the accessors.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| throng_fuzz::load_level("a.gltf", bytes));
