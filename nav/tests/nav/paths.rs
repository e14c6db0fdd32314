//! Whole paths: their status, length and corners.

use rayon::prelude::*;

use crate::support::*;

fn patch_level() -> NavMesh {
    let patch = Volume::from_corners([-5.0, -1.0, -3.0], [5.0, 1.0, 3.0]);
    bake(floor(40.0).add_volume(NavMeshModifierVolume::set_area(patch, 3)))
}

#[test]
fn a_path_bends_only_at_the_corners_of_walls() {
    let wall = NavMeshModifierVolume::cutout(Volume::from_corners([-1.0, -1.0, -4.0], [1.0, 1.0, 9.0]));
    let nav = bake(floor(30.0).add_volume(wall));
    let path = nav.find_path([-4.0, 0.0, 0.0], [4.0, 0.0, 0.0], &any()).unwrap();
    assert_eq!((path.status(), path.corners().len()), (PathStatus::Complete, 4));
    for (corner, (x, z)) in path.corners().iter().zip([(-4.0, 0.0), (-1.0, -4.0), (1.0, -4.0), (4.0, 0.0)]) {
        assert_at(corner.position, [x, LIFT, z], 1e-4);
    }
    assert_near(path.length(), 12.0, 1e-4);
    assert_eq!(nav.find_path([4.0, 0.0, 0.0], [4.0, 0.0, 0.0], &any()).unwrap().length(), 0.0);

    let strict = |limit| nav.find_strict_path([-4.0, 0.0, 0.0], [4.0, 0.0, 0.0], &any(), Some(limit));
    assert_eq!((strict(4), strict(3)), (Ok(path), Err(QueryError::TooManyCorners { needed: 4, limit: 3 })));
}

#[test]
fn a_partial_path_ends_at_the_nearest_reachable_point() {
    let nav = bake(floor(10.0).add_box([8.0, -1.0, -5.0], [14.0, 0.0, 5.0]));
    let path = nav.find_path([0.0, 0.0, -3.0], [10.0, 0.0, 2.0], &any()).unwrap();
    assert_eq!(path.status(), PathStatus::Partial);
    assert_at(path.corners()[1].position, [4.5, LIFT, 2.0], 1e-3);
    assert_eq!(nav.find_strict_path([0.0; 3], [10.0, 0.0, 2.0], &any(), None), Err(QueryError::Unreachable));
}

#[test]
fn an_unreachable_goal_does_not_flood_the_mesh() {
    let nav = bake(pillars(4).add_box([-3.0, 8.0, -3.0], [3.0, 9.0, 3.0]));
    let from = nav.sample([6.0, 0.0, 6.0], 8.0, &any()).unwrap().location();
    let (progress, _) = search(&nav, from, nav.locate([0.0, 9.0, 0.0], &any()).unwrap(), &any());
    assert_eq!(progress.status, Some(PathStatus::Partial));
    assert!(progress.work < 60 && nav.polygon_count() > 600, "{progress:?}");
}

#[test]
fn tile_seams_do_not_bend_paths() {
    for tile_size in [48, 12] {
        let nav = NavMesh::bake(&floor(64.0), &settings().with_tile_size(tile_size)).unwrap();
        // A jam anywhere keeps the search from simply trying the straight line.
        let jams = [Jam { center: Vec3::X * 99.0, radius: 1.0, cost: 1.0 }];
        let (mut random, mut search) = (Seeded::new(2), RouteSearch::new());
        for case in 0..100 {
            let mut point =
                || if case % 2 == 0 { random.point(30.0) } else { (random.point(15.0)).round() * 2.0 };
            let [from, to] = [point(), point()].map(|point| nav.locate(point, &any()).unwrap());
            assert_eq!(nav.find_path(from.position, to.position, &any()).unwrap().corners().len(), 2);
            search.begin(&nav, from, to, &any(), &jams);
            search.advance(&nav, u32::MAX);
            assert_eq!(search.corners(), [Corner { position: to.position, link: None }]);
        }
    }
}

#[test]
fn costs_from_the_mesh_or_the_filter_steer_a_path_round_a_patch() {
    let mut nav = patch_level();
    let length =
        |nav: &NavMesh, filter| nav.find_path([-10.0, 0.0, 0.0], [10.0, 0.0, 0.0], &filter).unwrap().length();
    let round = 10.0 + 2.0 * 34f32.sqrt();
    assert_near(length(&nav, any()), 20.0, 1e-3);
    assert_near(length(&nav, any().with_area_cost(3, 1.1).unwrap()), 20.0, 0.01);
    assert_near(length(&nav, any().with_area_cost(3, 10.0).unwrap()), round, 0.01);
    assert_near(length(&nav, any().with_area_mask(1)), round, 1e-3);
    nav.set_area_cost(3, 10.0).unwrap();
    assert_near(length(&nav, any()), round, 0.01);
    assert_near(length(&nav, any().with_area_cost(3, 1.0).unwrap()), 20.0, 1e-3);
    assert!(nav.set_area_cost(3, 0.9).is_err() && nav.set_area_cost(32, 1.0).is_err());
    assert!(any().with_area_cost(3, f32::NAN).is_err());
}

#[test]
fn a_path_refracts_where_the_cost_changes() {
    let marsh = Volume::from_corners([0.0, -1.0, -30.0], [30.0, 1.0, 30.0]);
    let nav = bake(floor(40.0).add_volume(NavMeshModifierVolume::set_area(marsh, 3)));
    // The sines on either side are 4/5 and 3/5, so the best crossing at a cost of 4/3 is at z = 10.
    let path = nav
        .find_path([-6.0, 0.0, 2.0], [8.0, 0.0, 16.0], &any().with_area_cost(3, 4.0 / 3.0).unwrap())
        .unwrap();
    assert_eq!(path.corners().len(), 3);
    assert_at(path.corners()[1].position, [0.0, LIFT, 10.0], 0.02);
}

#[test]
fn routes_over_random_costs_are_walkable_and_never_much_dearer_than_the_straight_line() {
    let (mut level, mut random) = (floor(80.0), Seeded::new(6));
    for area in 0..30 {
        let volume = Volume::cuboid(random.point(35.0), random.point(14.0).abs() + 1.0);
        let turned = volume.with_rotation(Quat::from_rotation_y(random.between(0.0, 2.0)));
        level.add_volume(NavMeshModifierVolume::set_area(turned, 3 + area % 2));
    }
    let (nav, filter) = (bake(&level), any().with_area_cost(3, 1.5).unwrap().with_area_cost(4, 6.0).unwrap());
    let cost = |mut at: Location, corners: &[Corner]| -> f32 {
        let legs = corners
            .iter()
            .map(|corner| nav.sight(at, corner.position, &filter).inspect(|sight| at = sight.end));
        legs.map(|sight| sight.unwrap().cost).sum()
    };
    let mut routed = RouteSearch::new();
    for seed in 0..200 {
        let [from, to] = [seed, seed + 1000].map(|seed| nav.random_point(seed, &filter).unwrap());
        let straight = nav.sight(from, to.position, &filter).unwrap().cost;
        GoalField::new(&nav, to, &filter).route(&nav, from, &mut routed);
        for corners in [&search(&nav, from, to, &filter).1, routed.corners()] {
            assert_walkable(&nav, from, corners, &filter);
            assert!(
                cost(from, corners) <= straight * 1.05,
                "seed {seed}: {} against {straight}",
                cost(from, corners)
            );
        }
    }
}

#[test]
fn a_path_of_a_kilometre_through_small_tiles_is_whole() {
    let mut level = Level::new();
    level.add_box([0.0, -1.0, 0.0], [50.0, 0.0, 69.5]);
    for wall in 1..20 {
        let (x, z) = (if wall % 2 == 1 { 0.0 } else { 3.0 }, wall as f32 * 3.5);
        level.add_box([x, 0.0, z - 0.5], [x + 47.0, 3.0, z]);
    }
    let nav = NavMesh::bake(&level, &settings().with_tile_size(12)).unwrap();
    let path = nav.find_strict_path([1.0, 0.0, 1.5], [1.0, 0.0, 68.0], &any(), None).unwrap();
    assert!((900.0..960.0).contains(&path.length()), "{}", path.length());
    assert_eq!(path.corners().len(), 2 + 19 * 4);
}

#[test]
fn queries_from_many_threads_agree_with_one() {
    let nav = bake(&pillars(9));
    let path = |seed: u64| {
        let [from, to] = [seed, !seed].map(|seed| nav.random_point(seed, &any()).unwrap().position);
        nav.find_path(from, to, &any()).unwrap()
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(7).build().unwrap();
    let together: Vec<_> = pool.install(|| (0..300).into_par_iter().map(path).collect());
    assert_eq!(together, (0..300).map(path).collect::<Vec<_>>());
}
