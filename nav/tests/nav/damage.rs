//! Damaged files and wild geometry give an error or a usable mesh, never a panic.

use proptest::bool::ANY as EITHER;
use proptest::collection::vec;
use proptest::prelude::{Just, Strategy, prop_oneof};
use proptest::sample::select;

use crate::files::{demo_tile_set, in_use, sample};
use crate::joined::{two_rooms, walled_room};
use crate::levels::{INDEXED, MAP, OBJ, WKT, glb, gltf};
use crate::state::{observe, state_of};
use crate::support::*;

#[derive(Clone, Copy, Debug)]
enum Edit {
    FlipBit(u8),
    Digit(u8),
    Number(u32),
    Insert(&'static str),
    /// Copies four bytes to an earlier place.
    CopyTo(usize),
    Delete,
}

/// One to three edits, each with its place, which wraps round the file's length.
fn edits() -> impl Strategy<Value = Vec<(usize, Edit)>> {
    const WORDS: &[&str] = &["-", "0", "9", "1e30", "99999999999", "nan", ",", "(", ")", "\n", ".5", "é"];
    const NUMBERS: &[u32] = &[0, 1, 7, 0xffff, u32::MAX, 0x7fc0_0000, 0x7f7f_ffff, 0x4040_0000];
    let edit = prop_oneof![
        2 => (0..8u8).prop_map(Edit::FlipBit),
        1 => (0..10u8).prop_map(Edit::Digit),
        2 => select(NUMBERS).prop_map(Edit::Number),
        1 => select(WORDS).prop_map(Edit::Insert),
        1 => (0..1usize << 20).prop_map(Edit::CopyTo),
        1 => Just(Edit::Delete),
    ];
    vec((0..1usize << 20, edit), 1..=3)
}

fn mutate(original: &[u8], edits: &[(usize, Edit)]) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for &(place, edit) in edits {
        let at = place % bytes.len();
        let end = (at + 4).min(bytes.len());
        match edit {
            Edit::FlipBit(bit) => bytes[at] ^= 1 << bit,
            Edit::Digit(digit) => bytes[at] = b'0' + digit,
            Edit::Number(number) => bytes[at..end].copy_from_slice(&number.to_le_bytes()[..end - at]),
            Edit::Insert(word) => drop(bytes.splice(at..at, word.bytes())),
            Edit::CopyTo(place) => bytes.copy_within(at..end, place % (at + 1)),
            Edit::Delete => drop(bytes.drain(at.max(1).min(end)..end)),
        }
    }
    bytes
}

fn exercise(mut nav: NavMesh) {
    nav.add_carver(Volume::cylinder([1.0, 0.0, 1.0], 1.0, 5.0)).unwrap();
    nav.update(1.0);
    observe(&nav);
    nav.triangles();
    if let Some(at) = nav.relocate([2.0; 3], &any()) {
        assert!(at.position.is_finite());
        let _ = (nav.nearest_edge(at.position, &any()), nav.raycast(at.position, [9.0; 3], &any()));
        GoalField::new(&nav, at, &any()).route(
            &nav,
            nav.random_point(1, &any()).unwrap(),
            &mut RouteSearch::new(),
        );
    }
}

#[test]
fn every_cut_and_every_flipped_byte_of_a_mesh_or_state_is_refused() {
    let nav = in_use(sample());
    let refused = |bytes: &[u8]| NavMeshData::from_bytes(bytes).is_err() && nav.with_state(bytes).is_err();
    for mut bytes in [sample().to_bytes(), state_of(&nav)] {
        assert!(!refused(&bytes));
        for at in 0..bytes.len() {
            bytes[at] ^= 1 << (at % 8);
            assert!(refused(&bytes) && refused(&bytes[..at]), "byte {at}");
            bytes[at] ^= 1 << (at % 8);
        }
    }
    let set = demo_tile_set();
    assert!((0..set.len()).all(|length| NavMeshData::from_bytes(&set[..length]).is_err()));
}

#[test]
fn wrong_counts_behind_a_valid_checksum_are_refused() {
    // The counts of tiles, of the first tile's polygons and of its first polygon's corners.
    for (at, change) in
        [94, 114, 118].into_iter().flat_map(|at| [1, u32::MAX, 1 << 30].map(|change| (at, change)))
    {
        let mut bytes = sample().to_bytes();
        let count = u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap());
        assert!((1..100).contains(&count));
        bytes[at..at + 4].copy_from_slice(&count.wrapping_add(change).to_le_bytes());
        reseal(&mut bytes);
        assert!(matches!(NavMeshData::from_bytes(&bytes), Err(DataError::Damaged { .. })));
    }
}

fn fuzz_mesh_files(cases: u32) {
    let nav = in_use(sample());
    let originals =
        [sample().to_bytes(), state_of(&nav), sample().to_detour_tile_set().unwrap(), demo_tile_set()];
    check(cases, (0..originals.len(), edits()), |(kind, edits)| {
        let mut bytes = mutate(&originals[kind], &edits);
        if kind < 2 {
            reseal(&mut bytes);
        }
        if let Ok(data) = NavMeshData::from_bytes(&bytes) {
            if let Ok(mut detour) = DetourBaseline::new(&data) {
                detour.find_path([-4.0, 0.0, -4.0], [4.0, 0.0, 4.0]);
            }
            exercise(data.into());
        }
        nav.with_state(&bytes).into_iter().for_each(exercise);
    });
}

#[test]
fn damaged_pieces_and_their_states_are_refused_or_joined() {
    let nav = two_rooms(walled_room());
    let originals = [walled_room().to_bytes(), state_of(&nav)];
    check(1500, (0..originals.len(), edits()), |(kind, edits)| {
        let mut bytes = mutate(&originals[kind], &edits);
        reseal(&mut bytes);
        NavMeshData::from_bytes(&bytes).into_iter().map(two_rooms).for_each(exercise);
        nav.with_state(&bytes).into_iter().for_each(exercise);
    });
}

fn fuzz_level_files(cases: u32) {
    let scene = gltf(r#"{"children":[1],"scale":[1,1,1]},{"mesh":0,"rotation":[0,0,0,1]}"#, INDEXED);
    let sparse = gltf(r#"{"mesh":0}"#, r#""attributes":{"POSITION":2},"mode":5"#);
    let originals: [(&str, Vec<u8>); 6] = [
        ("a.obj", OBJ.into()),
        ("a.map", MAP.into()),
        ("a.wkt", WKT.into()),
        ("a.gltf", scene.into()),
        ("a.gltf", sparse.into()),
        ("a.glb", glb()),
    ];
    check(cases, (0..originals.len(), edits()), |(kind, edits)| {
        let (name, original) = &originals[kind];
        if let Ok(level) = load(name, mutate(original, &edits)) {
            bake_small(&level, &settings());
        }
    });
}

/// Bakes unless a mutation has made the level so large that the test would be slow.
fn bake_small(level: &Level, settings: &NavMeshBuildSettings) {
    let size = level.bounds().map_or(Vec3::ZERO, |bounds| bounds.max - bounds.min);
    if !(150.0..2e5).contains(&size.x.max(size.z))
        && let Ok(data) = NavMeshData::bake(level, settings)
    {
        assert_eq!(NavMeshData::from_bytes(&data.to_bytes()).unwrap().identity(), data.identity());
        DetourBaseline::new(&data).unwrap().find_path([-4.0, 0.0, -4.0], [4.0, 0.0, 4.0]);
        exercise(data.into());
    }
}

#[derive(Clone, Copy, Debug)]
enum Shape {
    Cuboid,
    AreaVolume,
    Sphere,
    Triangle,
}

fn point() -> impl Strategy<Value = Vec3> {
    (-7f32..7.0, -0.5f32..4.0, -7f32..7.0).prop_map(Vec3::from)
}

fn wild_settings() -> impl Strategy<Value = NavMeshBuildSettings> {
    let body = (select(&[0.0, 0.2, 0.5]), 0.1f32..2.0, select(&[0.0, 0.3, 5.0]), 0f32..89.0);
    (body, 0.1f32..0.6, select(&[8, 30, 256]), EITHER).prop_map(
        |((radius, height, climb, slope), cell, tile, has_heights)| {
            let body = settings().with_radius(radius).with_height(height).with_climb(climb).with_slope(slope);
            body.with_cell_size(cell).with_tile_size(tile).with_height_mesh(has_heights)
        },
    )
}

fn fuzz_geometry(cases: u32) {
    const SHAPES: &[Shape] =
        &[Shape::Cuboid, Shape::AreaVolume, Shape::Sphere, Shape::Triangle, Shape::Triangle, Shape::Triangle];
    let shapes =
        |kinds: &'static [Shape], most| vec((select(kinds), [point(), point(), point()], 0..4u8), 0..most);
    // A floor plan, or boxes on a floor, are baked exactly; the other shapes go through voxels.
    let levels = prop_oneof![
        (vec(point(), 3..16), Just(Vec::new())),
        (Just(Vec::new()), shapes(&SHAPES[..2], 24)),
        (Just(Vec::new()), shapes(SHAPES, 48)),
    ];
    check(cases, (levels, EITHER, wild_settings()), |((outline, shapes), is_snapped, settings)| {
        let snap = |point: Vec3| if is_snapped { point.round() } else { point };
        let ring: Vec<String> = outline.into_iter().map(snap).map(|p| format!("{} {}", p.x, p.z)).collect();
        let mut level = Level::from_wkt(&format!("POLYGON (({}))", ring.join(","))).unwrap_or(floor(14.0));
        for (shape, points, area) in shapes {
            let [a, b, c] = points.map(snap);
            match shape {
                Shape::Cuboid => {
                    level.add_source(NavMeshBuildSource::cuboid(a.min(b), a.max(b)).with_area(area))
                }
                Shape::AreaVolume => level.add_volume(NavMeshModifierVolume::set_area(
                    Volume::cuboid(a, b.abs()).with_rotation(c.extend(1.0)),
                    area,
                )),
                Shape::Sphere => level.add_source(NavMeshBuildSource::sphere(a, b.y.abs())),
                Shape::Triangle => level.add_source(soup(vec![[a, b, c]]).with_area(area)),
            };
        }
        bake_small(&level, &settings);
    });
}

#[test]
fn mutated_mesh_files_are_refused_or_usable() {
    fuzz_mesh_files(3000);
}

#[test]
fn mutated_level_files_are_refused_or_usable() {
    fuzz_level_files(1000);
}

#[test]
fn wild_geometry_bakes_or_is_refused() {
    fuzz_geometry(100);
}

#[test]
#[ignore = "long"]
fn mutated_mesh_files_are_refused_or_usable_in_many_cases() {
    fuzz_mesh_files(57_000);
}

#[test]
#[ignore = "long"]
fn mutated_level_files_are_refused_or_usable_in_many_cases() {
    fuzz_level_files(14_000);
}

#[test]
#[ignore = "long"]
fn wild_geometry_bakes_or_is_refused_in_many_cases() {
    fuzz_geometry(1400);
}
