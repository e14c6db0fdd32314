//! The drops and jumps that a bake makes.

use std::f32::consts::TAU;

use crate::support::*;

const MESH_V2: &[u8] = include_bytes!("../data/v2.navmesh");

fn leaping() -> NavMeshBuildSettings {
    settings().with_drop_height(3.0).with_jump_distance(2.0)
}

/// Two platforms of this height with a gap from x = 0, on a floor.
fn platforms(height: f32, gap: f32) -> Level {
    let mut level = floor(30.0);
    level.add_box([-6.0, 0.0, -3.0], [0.0, height, 3.0]).add_box([gap, 0.0, -3.0], [gap + 6.0, height, 3.0]);
    level
}

/// The level as boxes and as triangles, each turned and moved, with a test of whether a route is complete.
fn at_any_pose(
    level: &Level,
    settings: &NavMeshBuildSettings,
    check: impl Fn(&dyn Fn([f32; 3], [f32; 3]) -> bool),
) {
    let mut random = Seeded::new(1);
    for round in 0..8 {
        let turn = Quat::from_rotation_y(if round < 2 { 0.0 } else { random.between(0.0, TAU) });
        let pose = Pose::at(random.point(4.0)).with_rotation(turn);
        let level = if round % 2 == 0 { level.clone() } else { as_meshes(level) };
        let nav = NavMesh::bake(&level.placed(pose), &settings.clone().with_tile_size(64)).unwrap();
        assert!(nav.links().all(|(id, _)| nav.is_link_attached(id)));
        let placed = |point: [f32; 3]| (pose.position + turn * Vec3::from(point)).to_array();
        check(&|from, to| connects(&nav, placed(from), placed(to)));
    }
}

#[test]
fn a_drop_goes_down_only_and_no_further_than_its_limit() {
    for (height, drops) in [(1.0, true), (3.0, true), (3.3, false)] {
        at_any_pose(&platforms(height, 4.0), &leaping(), |connects| {
            assert_eq!(connects([-3.0, height, 0.0], [0.0, 0.0, 10.0]), drops, "{height}");
            assert!(!connects([0.0, 0.0, 10.0], [-3.0, height, 0.0]));
        });
    }
    assert_eq!(bake(&platforms(2.0, 1.0)).links().count(), 0);
}

#[test]
fn a_jump_goes_both_ways_and_no_further_than_its_limit() {
    for (gap, jumps) in [(0.5, true), (1.95, true), (2.1, false)] {
        at_any_pose(&platforms(5.0, gap), &leaping(), |connects| {
            let (left, right) = ([-3.0, 5.0, 0.0], [gap + 3.0, 5.0, 0.0]);
            assert_eq!([connects(left, right), connects(right, left)], [jumps; 2], "{gap}");
        });
    }
}

#[test]
fn no_link_passes_through_a_wall_a_railing_or_a_lintel() {
    for (low, high, thickness) in [(0.0, 9.0, 0.2), (5.9, 6.0, 0.01), (6.6, 9.0, 0.2), (0.0, 5.5, 0.05)] {
        let mut level = platforms(5.0, 1.5);
        let barrier = NavMeshBuildSource::cuboid([0.7, low, -9.0], [0.7 + thickness, high, 9.0]);
        at_any_pose(level.add_source(barrier), &leaping(), |connects| {
            assert!(!connects([-3.0, 5.0, 0.0], [4.0, 5.0, 0.0]), "{low} to {high}");
        });
    }
    // An awning too narrow to land on, and an obstacle, are in the way down.
    let mut level = Level::new();
    level.add_box([-6.0, 0.0, -3.0], [0.0, 3.0, 3.0]).add_box([0.0, -1.0, -3.0], [9.0, 0.0, 3.0]);
    let only_drops = settings().with_drop_height(3.0);
    let count = |level: &Level| NavMeshData::bake(level, &only_drops).unwrap().links().count();
    assert_eq!(count(&level), 2);
    assert_eq!(count(level.clone().add_box([0.0, 2.1, -3.0], [0.9, 2.15, 3.0])), 0);
    let screen = Volume::from_corners([0.55, 3.0, -4.0], [0.6, 5.0, 4.0]);
    assert_eq!(count(level.add_volume(NavMeshModifierVolume::obstacle(screen))), 0);

    let plan = Level::from_wkt("POLYGON ((0 0, 20 0, 20 9, 0 9), (9 1, 10 1, 10 8, 9 8))").unwrap();
    assert_eq!(NavMeshData::bake(&plan, &leaping()).unwrap().links().count(), 0);
}

#[test]
fn an_edge_gets_one_wide_link_with_the_area_of_its_kind() {
    let level = platforms(2.0, 1.0).placed(Pose::at([20.0, 0.0, 20.0]));
    let data = NavMeshData::bake(&level, &leaping().with_jump_area(5)).unwrap();
    let (jumps, drops): (Vec<_>, Vec<_>) = data.links().partition(|link| link.two_way);
    assert!(matches!(&jumps[..], [jump] if jump.area == 5 && jump.width > 4.4), "{jumps:?}");
    assert!(
        drops.len() == 6 && drops.iter().all(|drop| drop.area == area::DROP && drop.width > 4.4),
        "{drops:?}"
    );
    let (nav, careful) = (NavMesh::from(data), any().with_area_mask(!(1 << area::DROP)));
    assert!(nav.find_strict_path([17.0, 2.0, 20.0], [24.0, 2.0, 20.0], &careful, None).is_ok());
    assert!(nav.find_strict_path([17.0, 2.0, 20.0], [20.0, 0.0, 30.0], &careful, None).is_err());
}

fn ends(nav: &NavMesh) -> Vec<[[u32; 3]; 2]> {
    let mut ends: Vec<_> = nav
        .links()
        .map(|(_, link)| [link.from, link.to].map(|end| end.to_array().map(f32::to_bits)))
        .collect();
    ends.sort_unstable();
    ends
}

#[test]
fn links_are_rebaked_with_their_tiles_and_follow_their_surface() {
    let (mut level, settings) = (platforms(2.0, 1.0), leaping().with_tile_size(16));
    let before = NavMeshData::bake(&level, &settings).unwrap();
    level.add_box([7.3, 0.0, -9.0], [7.5, 9.0, 9.0]);
    let after = Baker::new(&level, &settings).reusing(&before).bake().unwrap();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    assert!(after.to_bytes() == pool.install(|| NavMeshData::bake(&level, &settings)).unwrap().to_bytes());
    assert!(after.links().count() < before.links().count());

    let mut nav = NavMesh::from(before);
    let surface = only_surface(&nav);
    let far = nav.links().find(|(_, link)| link.from.x < -5.0).unwrap().0;
    nav.set_link_enabled(far, false).unwrap();
    let mut state = Vec::new();
    nav.write_state(&mut state);
    let restored = NavMesh::from(after.clone()).with_state(&state).unwrap();
    nav.set_surface(surface, after.clone()).unwrap();
    for nav in [&nav, &restored] {
        assert_eq!(ends(nav), ends(&NavMesh::from(after.clone())));
        assert!(!nav.link(far).unwrap().enabled && nav.link(far).unwrap().baked_with() == Some(surface));
    }

    let own = nav.add_link(nav.link(far).unwrap().clone()).unwrap();
    nav.set_surface_pose(surface, Pose::at([100.0, 0.0, 0.0])).unwrap();
    assert!(nav.link(far).unwrap().from.x > 90.0 && connects(&nav, [97.0, 2.0, 0.0], [100.0, 0.0, 10.0]));
    nav.remove_surface(surface).unwrap();
    assert_eq!(nav.links().map(|(id, _)| id).collect::<Vec<_>>(), [own]);
}

#[test]
fn the_links_of_a_platform_ride_on_it_and_keep_their_handles() {
    let data = NavMeshData::bake(&platforms(2.0, 1.0), &leaping()).unwrap();
    let mut nav = NavMesh::from(data.clone());
    let surface = only_surface(&nav);
    let before: Vec<_> = nav.links().map(|(id, _)| (id, nav.link_ends(id).unwrap())).collect();
    nav.set_surface(surface, nav.surface(surface).unwrap().clone().with_platform(true)).unwrap();
    nav.set_surface_pose(surface, Pose::at([100.0, 0.0, 0.0])).unwrap();
    let mut state = Vec::new();
    nav.write_state(&mut state);
    for nav in [&nav, &NavMesh::from(data).with_state(&state).unwrap()] {
        assert_eq!(nav.links().count(), before.len());
        for &(id, ends) in &before {
            assert_eq!(nav.link(id).unwrap().from_platform, Some(surface));
            assert_eq!(nav.link_ends(id), Some(ends.map(|end| end + Vec3::X * 100.0)));
        }
        assert!(connects(nav, [97.0, 2.0, 0.0], [100.0, 0.0, 10.0]));
    }
}

#[test]
fn what_is_reachable_follows_links_in_their_direction() {
    let data = NavMeshData::bake(&platforms(2.0, 1.0), &leaping()).unwrap();
    assert!(data.reachable_from([[-3.0, 2.0, 0.0]]).unwrap().to_bytes() == data.to_bytes());
    let ground = data.reachable_from([[0.0, 0.0, 10.0]]).unwrap();
    assert_eq!((ground.islands().len(), ground.links().count()), (1, 0));
}

#[test]
fn links_are_saved_in_files_of_version_2() {
    let data = NavMeshData::bake(&platforms(2.0, 1.0), &leaping().with_drop_area(9)).unwrap();
    let loaded = NavMeshData::from_bytes(&data.to_bytes()).unwrap();
    assert!(loaded.settings() == data.settings() && loaded.links().eq(data.links()));

    let stored = NavMeshData::from_bytes(MESH_V2).unwrap();
    assert!(stored.to_bytes() == MESH_V2 && MESH_V2[8] == 2 && stored.settings() == data.settings());
    let nav = NavMesh::from(stored);
    assert!(
        connects(&nav, [-3.0, 2.0, 0.0], [4.0, 2.0, 0.0]) && connects(&nav, [4.0, 2.0, 0.0], [0.0, 0.0, 9.0])
    );
    for at in 24..MESH_V2.len() {
        let mut damaged = MESH_V2.to_vec();
        damaged[at] ^= 0x7f;
        reseal(&mut damaged);
        let Ok(data) = NavMeshData::from_bytes(&damaged) else { continue };
        assert!(data.links().all(|link| link.from.is_finite() && link.to.is_finite() && link.width >= 0.0));
    }
}

#[test]
fn bad_settings_for_links_are_named() {
    assert_says(leaping().with_drop_height(-1.0).validate().unwrap_err(), &["drop_height"]);
    assert_says(leaping().with_jump_distance(f32::NAN).validate().unwrap_err(), &["jump_distance"]);
    assert_says(leaping().with_drop_area(1).validate().unwrap_err(), &["drop_area"]);
    assert_says(leaping().with_jump_area(32).validate().unwrap_err(), &["jump_area"]);
}
