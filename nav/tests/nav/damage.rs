//! Seeded fuzzing: damaged files and wild geometry give an error or a usable mesh, never a panic.

use crate::files::{demo_tile_set, in_use, sample};
use crate::levels::{INDEXED, MAP, OBJ, WKT, glb, gltf};
use crate::state::{observe, state_of};
use crate::support::*;

fn mutate(original: &[u8], random: &mut Seeded) -> Vec<u8> {
    const WORDS: [&str; 12] = ["-", "0", "9", "1e30", "99999999999", "nan", ",", "(", ")", "\n", ".5", "é"];
    const NUMBERS: [u32; 8] = [0, 1, 7, 0xffff, u32::MAX, 0x7fc0_0000, 0x7f7f_ffff, 0x4040_0000];
    let mut bytes = original.to_vec();
    for _ in 0..1 + random.below(3) {
        let at = random.below(bytes.len());
        let end = (at + 4).min(bytes.len());
        match random.below(8) {
            0 | 1 => bytes[at] ^= 1 << random.below(8),
            2 => bytes[at] = b'0' + random.below(10) as u8,
            3 | 4 => bytes[at..end].copy_from_slice(&NUMBERS[random.below(8)].to_le_bytes()[..end - at]),
            5 => drop(bytes.splice(at..at, WORDS[random.below(12)].bytes())),
            6 => bytes.copy_within(at..end, random.below(original.len().min(at + 1))),
            _ => drop(bytes.drain(at.max(1).min(end)..end)),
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

/// Runs `case` for each seed, and names the seed that fails.
fn for_seeds(seeds: std::ops::Range<u64>, case: impl Fn(&mut Seeded)) {
    for seed in seeds {
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| case(&mut Seeded(seed))));
        assert!(outcome.is_ok(), "seed {seed} failed");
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

fn fuzz_mesh_files(seeds: std::ops::Range<u64>) {
    let nav = in_use(sample());
    let originals =
        [sample().to_bytes(), state_of(&nav), sample().to_detour_tile_set().unwrap(), demo_tile_set()];
    for_seeds(seeds, |random| {
        let kind = random.below(4);
        let mut bytes = mutate(&originals[kind], random);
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

fn fuzz_level_files(seeds: std::ops::Range<u64>) {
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
    for_seeds(seeds, |random| {
        let (name, original) = &originals[random.below(6)];
        if let Ok(level) = load(name, mutate(original, random)) {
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

fn fuzz_geometry(seeds: std::ops::Range<u64>) {
    for_seeds(seeds, |random| {
        let (mut level, style, snapped) = (floor(14.0), random.below(3), random.below(2) == 0);
        let point = |random: &mut Seeded| {
            let point = random.point(7.0) + Vec3::Y * random.between(-0.5, 4.0);
            if snapped { point.round() } else { point }
        };
        if style == 0 {
            let ring: Vec<String> =
                (0..12).map(|_| point(random)).map(|p| format!("{} {}", p.x, p.z)).collect();
            level = Level::from_wkt(&format!("POLYGON (({}))", ring.join(","))).unwrap_or(level);
        }
        for _ in 0..random.below(24) * style {
            let [a, b, c] = [(); 3].map(|()| point(random));
            let area = random.below(4) as u8;
            match random.below(if style == 1 { 2 } else { 6 }) {
                0 => level.add_source(NavMeshBuildSource::cuboid(a.min(b), a.max(b)).with_area(area)),
                1 => level.add_volume(NavMeshModifierVolume::set_area(
                    Volume::cuboid(a, b.abs()).with_rotation(c.extend(1.0)),
                    area,
                )),
                2 => level.add_source(NavMeshBuildSource::sphere(a, b.y.abs())),
                _ => level.add_source(soup(vec![[a, b, c]]).with_area(area)),
            };
        }
        let settings = (settings()
            .with_radius([0.0, 0.2, 0.5][random.below(3)])
            .with_cell_size(random.between(0.1, 0.6)))
        .with_height(random.between(0.1, 2.0))
        .with_climb([0.0, 0.3, 5.0][random.below(3)])
        .with_slope(random.between(0.0, 89.0))
        .with_tile_size([8, 30, 256][random.below(3)])
        .with_height_mesh(snapped);
        bake_small(&level, &settings);
    });
}

#[test]
fn mutated_mesh_files_are_refused_or_usable() {
    fuzz_mesh_files(0..3000);
}

#[test]
fn mutated_level_files_are_refused_or_usable() {
    fuzz_level_files(0..1000);
}

#[test]
fn wild_geometry_bakes_or_is_refused() {
    fuzz_geometry(0..100);
}

#[test]
#[ignore = "long"]
fn mutated_mesh_files_are_refused_or_usable_for_many_seeds() {
    fuzz_mesh_files(3000..60_000);
}

#[test]
#[ignore = "long"]
fn mutated_level_files_are_refused_or_usable_for_many_seeds() {
    fuzz_level_files(1000..15_000);
}

#[test]
#[ignore = "long"]
fn wild_geometry_bakes_or_is_refused_for_many_seeds() {
    fuzz_geometry(100..1500);
}
