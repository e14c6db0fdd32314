//! Mesh files and tile sets.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::state::{observe, state_of};
use crate::support::*;

const MESH_V1: &[u8] = include_bytes!("../data/v1.navmesh");
const STATE_V2: &[u8] = include_bytes!("../data/v2.state");
const STATE_V1: &[u8] = include_bytes!("../data/v1.state");

/// Flat and uneven polygons, two areas and a height mesh, in few bytes.
pub fn sample() -> NavMeshData {
    NavMeshData::bake(&sample_level(), &settings().with_height_mesh(true)).unwrap()
}

fn sample_level() -> Level {
    let mut level = floor(12.0);
    level.add_source(ramp([1.0, 0.0], [4.0, 1.0], 1.5)).add_box([-3.0, 0.0, 1.0], [-2.0, 3.0, 2.0]);
    level.add_volume(NavMeshModifierVolume::set_area(Volume::cuboid([-3.0, 0.0, -3.0], [2.0; 3]), 7));
    level
}

pub fn in_use(data: NavMeshData) -> NavMesh {
    let mut nav = NavMesh::from(data);
    nav.add_link(NavMeshLink::new([-5.0, 0.0, 4.0], [4.0, 0.0, 4.0]).with_capacity(2)).unwrap();
    nav.add_carver(Volume::cuboid([3.0, 0.0, -4.0], [1.0; 3])).unwrap();
    nav.flush();
    nav.add_carver(Volume::cuboid([-4.0, 0.0, 4.0], [0.5; 3])).unwrap();
    nav
}

#[test]
fn a_saved_mesh_loads_and_carves_as_the_baked_one_does() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level.navmesh");
    sample().save(&path).unwrap();
    let [baked, loaded] = [sample(), NavMeshData::load(&path).unwrap()].map(in_use);
    assert!(!covers(&loaded, [3.0, 0.0, -4.0]));
    assert_eq!(
        (shape_of(&baked), observe(&baked), baked.identity()),
        (shape_of(&loaded), observe(&loaded), loaded.identity())
    );
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn files_of_version_1_still_load() {
    let data = NavMeshData::from_bytes(MESH_V1).unwrap();
    let nav = NavMesh::from(data.clone()).with_state(STATE_V1).unwrap();
    assert!(
        data.to_bytes() == MESH_V1 && state_of(&nav.with_state(&state_of(&nav)).unwrap()) == state_of(&nav)
    );
    assert_eq!(nav.sample([-3.0, 0.0, -3.0], 1.0, &any()).unwrap().area, 7);
    assert_near(nav.locate([2.5, 0.5, 0.0], &any()).unwrap().position.y, 0.5, 0.01);
    assert!(!covers(&nav, [3.0, 0.0, -4.0]) && nav.pending_tiles() == 1 && nav.links().count() == 1);
}

/// The tiles that a bake builds when it may reuse `old`, and what it gives.
fn rebaked(level: &Level, old: &NavMeshData) -> (usize, Vec<u8>) {
    let built = AtomicUsize::new(0);
    let baker = Baker::new(level, old.settings()).reusing(old);
    let new = baker.with_progress(|_| built.fetch_add(1, Ordering::Relaxed) < 99).bake().unwrap();
    (built.into_inner(), new.to_bytes())
}

#[test]
fn a_rebake_reuses_the_tiles_of_a_file_unless_an_older_baker_made_them() {
    let (built, bytes) = rebaked(&sample_level(), &NavMeshData::from_bytes(MESH_V1).unwrap());
    assert!(built > 0 && bytes == sample().to_bytes());
    assert_eq!(rebaked(&sample_level(), &NavMeshData::from_bytes(&bytes).unwrap()), (0, bytes));
}

#[test]
fn a_state_of_version_2_still_loads() {
    let data = NavMeshData::from_bytes(MESH_V1).unwrap();
    let mut nav = NavMesh::from(data).with_state(STATE_V2).unwrap();
    assert!(state_of(&nav) == STATE_V2);
    let (deck, gangway) = (nav.surfaces().last().unwrap().0, nav.links().last().unwrap().0);
    assert!(nav.is_link_attached(gangway) && !nav.is_link_docked(gangway) && !covers(&nav, [20.0, 0.0, 4.0]));
    nav.set_surface_pose(deck, Pose::at([12.0, 0.0, 0.0])).unwrap();
    assert!(nav.is_link_docked(gangway) && !covers(&nav, [12.0, 0.0, 4.0]) && covers(&nav, [14.0, 0.0, 4.0]));
}

#[test]
fn a_file_that_cannot_be_written_or_read_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("absent/level.navmesh");
    assert_says(sample().save(&path).unwrap_err(), &["absent/level.navmesh"]);
    assert_says(NavMeshData::load(&path).unwrap_err(), &["absent/level.navmesh"]);
    let (path, mut newer) = (folder.path().join("newer.navmesh"), MESH_V1.to_vec());
    newer[8] = 4;
    std::fs::write(&path, newer).unwrap();
    assert_says(NavMeshData::load(&path).unwrap_err(), &["newer.navmesh", "version 4"]);
}

#[cfg(unix)]
#[test]
fn saving_replaces_a_file_rather_than_writing_into_it() {
    let folder = tempfile::tempdir().unwrap();
    let [path, witness] = ["level.navmesh", "witness"].map(|name| folder.path().join(name));
    std::fs::write(&path, "earlier").unwrap();
    std::fs::hard_link(&path, &witness).unwrap();
    sample().save(&path).unwrap();
    assert!(std::fs::read(witness).unwrap() == b"earlier" && NavMeshData::load(path).is_ok());
}

#[test]
fn triangles_cover_the_mesh_with_their_areas() {
    let patch = NavMeshModifierVolume::set_area(Volume::cuboid([1.0, 0.0, 0.0], [2.0, 1.0, 3.0]), 7);
    let nav = bake(floor(10.0).add_volume(patch));
    let size =
        |t: &NavMeshTriangle| (t.vertices[1] - t.vertices[0]).cross(t.vertices[2] - t.vertices[0]).y / 2.0;
    assert_near(nav.triangles().iter().filter(|triangle| triangle.area == 7).map(size).sum(), 6.0, 1e-3);
    assert_near(area_of(&nav), 81.0, 0.01);
    assert_near(nav.walls().iter().map(|([a, b], _)| a.distance(*b)).sum(), 36.0, 0.01);
}

#[test]
fn an_exported_tile_set_loads_as_the_same_ground() {
    let data =
        NavMeshData::bake(pillars(8).add_source(ramp([3.0, 0.0], [19.0, 4.0], 2.0)), &settings()).unwrap();
    let loaded = NavMesh::from(NavMeshData::from_bytes(&data.to_detour_tile_set().unwrap()).unwrap());
    let nav = NavMesh::from(data);
    assert_eq!(loaded.polygon_count(), nav.polygon_count());
    for seed in 0..100 {
        let [from, to] = [seed, !seed].map(|seed| nav.random_point(seed, &any()).unwrap().position);
        assert_at(loaded.locate(from, &any()).unwrap().position, from.into(), 0.02);
        assert_eq!(status(&loaded, from.into(), to.into()), status(&nav, from.into(), to.into()));
    }
}

/// Two square tiles in a row, each from `dtCreateNavMeshData`'s layout with 32-bit references, as the
/// demo saves them.
pub fn demo_tile_set() -> Vec<u8> {
    let words = |values: &[u32]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>();
    let floats = |values: &[f32]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>();
    let mut set =
        [words(&[0x4d53_4554, 1, 2]), floats(&[-3.0, 0.0, 1.0, 9.6, 9.6]), words(&[2, 64])].concat();
    for (column, area) in [(0, 63), (1, 3)] {
        let (low, high) = (-3.0 + column as f32 * 9.6, 6.6 + column as f32 * 9.6);
        let tile = [
            words(&[0x444e_4156, 7, column, 0, 0, 0, 1, 4, 6, 1, 0, 2, 0, 0, 1]),
            floats(&[2.0, 0.6, 0.9, low, 0.0, 1.0, high, 4.0, 10.6, 1.0 / 0.3]),
            floats(&[low, 2.0, 1.0, low, 2.0, 10.6, high, 2.0, 10.6, high, 2.0, 1.0]),
            words(&[0, 1 << 16, 2 | 3 << 16, 0, 0x8004, 0x8000, 0, 1 | 4 << 16 | area << 24]),
            vec![0; 6 * 12],
            words(&[0, 0, 2 << 8]),
            vec![0, 1, 2, 5, 0, 2, 3, 20],
        ];
        set.extend([words(&[column + 1, tile.concat().len() as u32]), tile.concat()].concat());
    }
    set
}

#[test]
fn a_tile_set_of_the_demo_loads_and_can_be_carved() {
    let mut nav = NavMesh::from(NavMeshData::from_bytes(&demo_tile_set()).unwrap());
    let (from, to) = ([0.0, 2.0, 5.0], [12.0, 2.0, 5.0]);
    assert_near(nav.find_strict_path(from, to, &any(), None).unwrap().length(), 12.0, 1e-4);
    assert_eq!([from, to].map(|point| nav.sample(point, 1.0, &any()).unwrap().area), [0, 3]);
    nav.add_carver(Volume::cuboid([6.0, 3.0, 5.0], [2.0; 3])).unwrap();
    nav.flush();
    assert_near(nav.raycast(from, to, &any()).unwrap().position.x, 4.4, 1e-3);
}
