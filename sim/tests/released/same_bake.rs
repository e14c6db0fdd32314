//! On the meshes that the release baked.

use throng::NavMesh;

use crate::describe;
use crate::saves::*;

#[test]
fn the_stored_files_are_as_their_release_wrote_them() {
    let mut hasher = crc32fast::Hasher::new();
    for save in ON_THE_TOWN.iter().chain([&AIR]) {
        assert_eq!(save.bytes[8..12], 1_u32.to_le_bytes());
        // A snapshot ends in its own checksum, which would cancel its bytes out of this one.
        hasher.update(&save.bytes[..save.bytes.len() - 4]);
        hasher.update(save.text.as_bytes());
    }
    MESHES.into_iter().chain([MESH_STATE]).for_each(|bytes| hasher.update(bytes));
    assert_eq!(hasher.clone().finalize(), 0x8d7e_4a9d);
    for save in VERSION_2 {
        assert_eq!(save.bytes[8..12], 2_u32.to_le_bytes());
        hasher.update(&save.bytes[..save.bytes.len() - 4]);
    }
    assert_eq!(hasher.finalize(), 0xa5a0_bf55);
}

#[test]
fn every_snapshot_opens_as_it_was_saved_and_its_crowd_finishes() {
    for (save, mesh) in ON_THE_TOWN
        .into_iter()
        .chain(VERSION_2)
        .map(|save| (save, stored_mesh()))
        .chain([(AIR, NavMesh::new())])
    {
        let mut crowd = save.open(mesh);
        assert_same_lines(save.name, &describe::crowd(&crowd), save.text);
        assert_finishes(save.name, &mut crowd);
    }
}

#[test]
fn a_mesh_state_opens_as_it_was_saved() {
    let mesh = stored_mesh().with_state(MESH_STATE).unwrap();
    assert_same_lines("town.state", &describe::mesh(&mesh), include_str!("v1/town.state.txt"));
    assert!(mesh.pending_tiles() > 0);
    assert!(mesh.locate([-7.0, 0.0, -8.0], &Default::default()).is_err(), "the carver's hole is open");
}
