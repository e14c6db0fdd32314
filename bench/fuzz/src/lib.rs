//! What the fuzz targets share. Whatever a parser accepts is also put to use.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use tempfile::TempDir;
use throng_nav::{Level, NavMesh, NavMeshData, NavMeshQueryFilter, Volume};

/// A scratch file that holds `bytes`, for the parsers that take a path.
pub fn file(name: &str, bytes: &[u8]) -> PathBuf {
    static FOLDER: LazyLock<TempDir> =
        LazyLock::new(|| tempfile::tempdir_in(Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus")).unwrap());
    let path = FOLDER.path().join(name);
    // Some file systems flush a file that is overwritten.
    std::fs::remove_file(&path).ok();
    std::fs::write(&path, bytes).unwrap();
    path
}

/// Loads a level file, whose triangles must then be there to read.
pub fn load_level(name: &str, bytes: &[u8]) {
    if let Ok(level) = Level::load(file(name, bytes)) {
        level.bounds();
        level.sources.iter().for_each(|source| drop(source.triangles()));
    }
}

/// A mesh file or mesh state, with its length and checksum made to fit its contents.
pub fn resealed(bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    if let Some((header, body)) = bytes.split_at_mut_checked(24) {
        header[12..20].copy_from_slice(&(body.len() as u64).to_le_bytes());
        header[20..].copy_from_slice(&crc32fast::hash(body).to_le_bytes());
    }
    bytes
}

/// Loads a mesh file or tile set. What loads must load again once saved, and be usable.
pub fn load_mesh(bytes: &[u8]) {
    if let Ok(data) = NavMeshData::from_bytes(bytes) {
        assert_eq!(NavMeshData::from_bytes(&data.to_bytes()).unwrap().identity(), data.identity());
        data.to_detour_tile_set().ok();
        exercise(data.into());
    }
}

/// Carves the mesh, and asks it each kind of question.
pub fn exercise(mut mesh: NavMesh) {
    let filter = NavMeshQueryFilter::default();
    mesh.add_carver(Volume::cylinder([1.0, 0.0, 1.0], 1.0, 5.0)).unwrap();
    mesh.update(1.0);
    mesh.triangles();
    if let [Some(from), Some(to)] = [1, 2].map(|seed| mesh.random_point(seed, &filter)) {
        assert!(from.position.is_finite() && to.position.is_finite());
        let _ = mesh.find_path(from.position, to.position, &filter);
        let _ = mesh.raycast(from.position, to.position, &filter);
        let _ = mesh.nearest_edge(from.position, &filter);
        let _ = mesh.slide(from, [7.0, 0.0, 3.0], &filter);
    }
}
