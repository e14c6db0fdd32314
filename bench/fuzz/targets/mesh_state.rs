//! The saved state of a mesh.

#![no_main]

use std::sync::LazyLock;

use throng_nav::{NavMesh, NavMeshData};

/// The mesh that the seed was saved from.
static MESH: LazyLock<NavMesh> = LazyLock::new(|| {
    NavMeshData::from_bytes(include_bytes!("../../../nav/tests/data/v1.navmesh")).unwrap().into()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(mesh) = MESH.with_state(&throng_fuzz::resealed(bytes)) {
        throng_fuzz::exercise(mesh);
    }
});
