//! Snapshots of a crowd: read, restored and stepped.

#![no_main]

#[path = "../../../sim/tests/released/town.rs"]
mod town;

use std::path::Path;
use std::sync::LazyLock;

use throng::{Crowd, CrowdSettings, NavMesh, NavMeshData, Snapshot};

/// The meshes that the seeds were saved on, and another bake of the town.
static MESHES: LazyLock<[NavMesh; 3]> = LazyLock::new(|| {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../sim/tests");
    let load = |name: &str| NavMeshData::load(tests.join(format!("{name}.navmesh"))).unwrap();
    let town = ["town", "wide", "wall"].map(|name| load(&format!("released/v1/{name}")));
    let rebaked = town::bake(&town::town(), &town::settings().with_cell_size(0.2));
    [load("data/v1").into(), town::assemble(town), town::assemble(rebaked)]
});

/// Mends the checksum at the end, and those of the mesh state and the level's record inside.
fn resealed(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = bytes.split_last_chunk::<4>()?.0.to_vec();
    for inner in [b"THRONGNS", b"THRONGNL"] {
        let Some(start) = bytes.windows(8).position(|magic| magic == inner) else { continue };
        let length = u32::from_le_bytes(*bytes.get(start + 12..)?.first_chunk()?);
        let state = bytes.get_mut(start..start + 24 + length as usize)?;
        state.copy_from_slice(&throng_fuzz::resealed(state));
    }
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    Some(bytes)
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(Ok(snapshot)) = resealed(bytes).map(|bytes| Snapshot::from_bytes(&bytes)) else { return };
    for mut crowd in MESHES.iter().cloned().map(Crowd::new).chain([Crowd::without_mesh()]) {
        crowd.configure(&CrowdSettings::default().with_threads(1)).unwrap();
        if crowd.restore(&snapshot).is_ok() || crowd.restore_onto_edited_level(&snapshot).is_ok() {
            (0..4).for_each(|_| crowd.step(0.1).unwrap());
            assert!(crowd.positions().iter().all(|position| position.is_finite()));
            Snapshot::from_bytes(&crowd.snapshot().to_bytes()).unwrap();
        }
    }
});
