//! Holes that come, move and go.

use proptest::collection::vec;
use proptest::sample::select;

use crate::support::*;

fn reach(nav: &NavMesh, from: [f32; 3]) -> f32 {
    nav.raycast(from, [0.0; 3], &any()).unwrap().position.with_y(0.0).length()
}

fn crate_at(x: f32) -> Volume {
    Volume::cuboid([x, 1.0, 0.0], [2.0; 3])
}

#[test]
fn each_shape_cuts_a_hole_that_grows_by_the_radius() {
    let triangle = [[-2.0, 0.0, -1.0], [2.0, 0.0, -1.0], [0.0, 0.0, 3.0]];
    let shapes = [
        (crate_at(0.0), [1.5, 1.5], 8.82),
        (Volume::cylinder([0.0, 1.0, 0.0], 2.0, 2.0), [2.5, 2.5], 20.1),
        (Volume::outline(triangle, 1.0), [2.06, 1.5], 15.29),
    ];
    for (volume, [along_x, along_z], hole) in shapes {
        let mut nav = bake(&floor(20.0));
        nav.add_carver(volume).unwrap();
        assert!(covers(&nav, [0.0; 3]));
        nav.update(0.1);
        assert_near(reach(&nav, [8.0, 0.0, 0.0]), along_x, 0.005);
        assert_near(reach(&nav, [0.0, 0.0, -8.0]), along_z, 0.005);
        assert_near(19.0 * 19.0 - area_of(&nav), hole, 0.05);
    }
}

#[test]
fn removing_carvers_restores_the_mesh_exactly() {
    let mut level = pillars(3);
    level.add_source(ramp([3.0, 0.0], [19.0, 4.0], 2.0));
    let mut nav = bake(&level);
    let (before, walls, mut random) = (shape_of(&nav), nav.walls(), Seeded::new(1));
    let ids: Vec<_> =
        (0..40).map(|_| nav.add_carver(Volume::cylinder(random.point(40.0), 2.0, 9.0)).unwrap()).collect();
    nav.flush();
    assert_ne!(shape_of(&nav), before);
    for &id in &ids {
        nav.remove_carver(id).unwrap();
        nav.update(0.1);
    }
    assert!(shape_of(&nav) == before && nav.walls() == walls);
    assert_eq!(nav.remove_carver(ids[0]), Err(EditError::Stale));
}

#[test]
fn only_touched_tiles_are_rebuilt_and_only_within_the_budget() {
    let mut nav = NavMesh::bake(&floor(40.0), &settings().with_tile_size(48)).unwrap();
    let [near, beside] = [4.0, 12.0].map(|x| nav.locate([x, 0.0, 4.0], &any()).unwrap().polygon);
    nav.set_rebuild_budget(1);
    nav.add_carver(crate_at(0.0)).unwrap();
    for left in (0..4).rev() {
        nav.update(0.1);
        assert_eq!(nav.pending_tiles(), left);
    }
    assert!(!nav.is_current(near) && nav.is_current(beside));
    let revision = nav.revision();
    nav.update(0.1);
    assert_eq!(nav.revision(), revision);
}

#[test]
fn a_moving_carver_cuts_again_after_a_tenth_of_a_metre() {
    let mut nav = bake(&floor(20.0));
    let id = nav.add_carver(crate_at(0.0)).unwrap();
    for (x, cut_at) in [(0.0, 0.0), (0.06, 0.0), (0.09, 0.0), (0.12, 0.12), (0.2, 0.12)] {
        nav.move_carver(id, Pose::at([x, 1.0, 0.0])).unwrap();
        nav.update(0.1);
        assert_near(reach(&nav, [8.0, 0.0, 0.0]), 1.5 + cut_at, 1e-3);
    }
}

#[test]
fn a_stationary_carver_cuts_only_after_standing_for_half_a_second() {
    let mut nav = bake(&floor(20.0));
    let id = nav.add_carver(Carver::from(crate_at(0.0)).with_mode(CarveMode::WhenStationary)).unwrap();
    for x in [0.0, 0.5] {
        nav.move_carver(id, Pose::at([x, 1.0, 0.0])).unwrap();
        [f32::NAN, -1.0, f32::INFINITY].into_iter().for_each(|dt| nav.update(dt));
        for tick in 1..=30 {
            nav.update(1.0 / 60.0);
            assert_eq!(covers(&nav, [x, 0.0, 0.0]), tick < 30, "tick {tick}");
        }
    }
}

#[test]
fn a_point_in_a_new_hole_moves_out_on_its_own_floor() {
    let mut level = floor(60.0);
    level.add_box([-30.0, 2.3, -30.0], [30.0, 2.5, 30.0]);
    for (own, other) in [(0.0, 2.5), (2.5, 0.0)] {
        let mut nav = bake(&level);
        nav.add_carver(Volume::from_corners([-20.0, own, -20.0], [20.0, own + 2.0, 20.0])).unwrap();
        nav.flush();
        assert!(covers(&nav, [1.0, other, 0.0]));
        assert_at(
            nav.relocate([1.0, own + LIFT, 0.0], &any()).unwrap().position,
            [20.5, own + LIFT, 0.0],
            1e-3,
        );
    }
}

#[test]
fn closing_doors_reroutes_and_then_cuts_off() {
    let mut nav = bake(&wall_with_doors(&[(0.0, 2.0), (8.0, 2.0)]));
    let path = |nav: &NavMesh| nav.find_path([-10.0, 0.0, 0.0], [10.0, 0.0, 0.0], &any()).unwrap();
    assert_near(path(&nav).length(), 20.0, 1e-3);
    let door = |z| Volume::cuboid([0.0, 1.0, z], [0.2, 2.0, 2.0]);
    nav.add_carver(door(0.0)).unwrap();
    nav.update(0.1);
    assert_near(path(&nav).length(), 25.1, 0.1);
    nav.add_carver(door(8.0)).unwrap();
    nav.update(0.1);
    assert_eq!(path(&nav).status(), PathStatus::Partial);
    assert_at(path(&nav).corners().last().unwrap().position, [-0.6, LIFT, 0.0], 1e-3);
}

#[test]
fn malformed_carvers_are_refused() {
    let mut nav = bake(&floor(20.0));
    let dented = [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [1.0, 0.0, 1.0], [0.0, 0.0, 4.0]];
    assert_says(nav.add_carver(Volume::outline(dented, 1.0)).unwrap_err(), &["concave"]);
    let bad = [
        Volume::cuboid([0.0; 3], [-1.0, 1.0, 1.0]),
        Volume::cuboid([f32::NAN; 3], [1.0; 3]),
        Volume::cuboid([0.0; 3], [f32::INFINITY; 3]),
        Volume::cylinder([0.0; 3], -1.0, 1.0),
        Volume::outline([[0.0; 3]; 0], 1.0),
        crate_at(0.0).with_rotation([0.0; 4]),
    ];
    assert!(bad.into_iter().all(|volume| nav.add_carver(volume).is_err()) && nav.pending_tiles() == 0);
}

/// Overlapping carvers leave slivers and corners in the middle of edges; none may become a wall.
fn carve_at_random(cases: u32) {
    let cylinders = vec((-28f32..28.0, -28f32..28.0, 0.1f32..2.0, 0f32..1.0), 0..120);
    check(
        cases,
        (select(&[0f32, 300.0, 10_000.0]), cylinders, 0..u64::MAX),
        |(distance, cylinders, seed)| {
            let offset = Vec3::new(1.0, 0.0, -1.0) * distance;
            let level = floor(60.0).placed(Pose::at(offset));
            let mut nav = NavMesh::bake(&level, &settings().with_tile_size(100)).unwrap();
            let mut random = Seeded::new(seed);
            let mut discs = Vec::new();
            for (x, z, radius, angle) in cylinders {
                let (center, turn) = (Vec3::new(x, 0.0, z) + offset, Quat::from_rotation_y(angle));
                nav.add_carver(Volume::cylinder(center, radius, 1.0).with_rotation(turn)).unwrap();
                discs.push((center, radius + 0.5));
            }
            nav.flush();
            for ([a, b], _) in nav.walls().into_iter().filter(|([a, b], _)| a.distance(*b) > 0.02) {
                let middle = a.midpoint(b).with_y(0.0);
                let at_rim = (middle - offset).abs().max_element() > 29.49;
                let at_disc =
                    discs.iter().any(|&(center, radius)| middle.distance(center) < radius * 1.04 + 0.01);
                assert!(at_rim || at_disc, "a wall from {a} to {b} stands in the open");
            }
            for _ in 0..40 {
                let from = nav.random_point(random.next(), &any()).unwrap();
                assert!(discs.iter().all(|&(center, radius)| from.position.distance(center) > radius - 0.01));
                let to = nav.random_reachable_point(from, random.next(), &any()).unwrap();
                let (progress, corners) = search(&nav, from, to, &any());
                assert_eq!(progress.status, Some(PathStatus::Complete));
                assert_walkable(&nav, from, &corners, &any());
            }
        },
    );
}

#[test]
fn many_overlapping_carvers_leave_a_sound_mesh() {
    carve_at_random(30);
}

#[test]
#[ignore = "long"]
fn many_overlapping_carvers_leave_a_sound_mesh_in_many_cases() {
    carve_at_random(1470);
}

#[test]
fn a_door_opens_and_shuts_by_its_switch() {
    let mut nav = bake(&wall_with_doors(&[(0.0, 2.0)]));
    let is_open = |nav: &mut NavMesh| {
        nav.flush();
        connects(nav, [-5.0, 0.0, 0.0], [5.0, 0.0, 0.0])
    };
    let whole = shape_of(&nav);
    let door = nav.add_carver(Carver::from(crate_at(0.0)).with_enabled(false)).unwrap();
    assert!(nav.pending_tiles() == 0 && is_open(&mut nav));
    nav.set_carver_enabled(door, true).unwrap();
    assert!(nav.carver(door).unwrap().enabled && !is_open(&mut nav));
    nav.set_carver_enabled(door, true).unwrap();
    assert_eq!(nav.pending_tiles(), 0);

    nav.set_carver_enabled(door, false).unwrap();
    let mut restored = nav.with_state(&crate::state::state_of(&nav)).unwrap();
    assert!(!restored.carver(door).unwrap().enabled && is_open(&mut restored));
    nav.move_carver(door, Pose::at([9.0, 1.0, 0.0])).unwrap();
    assert!(is_open(&mut nav) && shape_of(&nav) == whole);
    nav.set_carver_enabled(door, true).unwrap();
    assert!(is_open(&mut nav) && !covers(&nav, [9.0, 0.0, 0.0]));
    nav.remove_carver(door).unwrap();
    assert_eq!(nav.set_carver_enabled(door, true), Err(EditError::Stale));
}

#[test]
fn a_carver_counts_its_stationary_time_while_it_is_off() {
    let mut nav = bake(&floor(20.0));
    let carver = Carver::from(crate_at(0.0)).with_mode(CarveMode::WhenStationary).with_enabled(false);
    let id = nav.add_carver(carver).unwrap();
    nav.update(1.0);
    assert!(covers(&nav, [0.0; 3]));
    nav.set_carver_enabled(id, true).unwrap();
    nav.flush();
    assert!(!covers(&nav, [0.0; 3]));
}
