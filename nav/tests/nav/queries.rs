//! Points, rays, walls and moves.

use crate::support::*;

/// A 20 m floor with a block whose mesh outline is x and z within ±2.5, less its corners.
fn yard() -> NavMesh {
    bake(floor(20.0).add_box([-2.0, 0.0, -2.0], [2.0, 6.0, 2.0]))
}

#[test]
fn a_point_must_be_within_the_snap_distance() {
    let nav = bake(&floor(10.0));
    // The mesh ends at 4.5, and the default reach is 0.5 + 2 / 6 beside it and 1 above or below.
    assert_at(nav.locate([5.3, 0.0, 0.0], &any()).unwrap().position, [4.5, LIFT, 0.0], 1e-3);
    assert!(nav.locate([0.0, 1.05, 0.0], &any()).is_ok() && nav.locate([0.0, -0.9, 0.0], &any()).is_ok());
    for far in [[5.36, 0.0, 0.0], [5.2, 0.0, 5.2], [0.0, 1.12, 0.0], [0.0, -0.95, 0.0], [1e30; 3]] {
        let error = nav.locate(far, &any()).unwrap_err();
        assert!(matches!(error, QueryError::OffMesh { point, .. } if point == far.into()));
        assert_eq!(nav.find_path([0.0; 3], far, &any()), Err(nav.explain(error, &any())));
    }
    assert_eq!(nav.locate([f32::NAN; 3], &any()), Err(QueryError::NotFinite));
    let path =
        nav.find_path([0.0; 3], [7.0, 2.0, 0.0], &any().with_snap_distance(3.0, 3.0).unwrap()).unwrap();
    assert_at(path.corners()[1].position, [4.5, LIFT, 0.0], 1e-3);
    assert!(any().with_snap_distance(-1.0, 1.0).is_err());
}

#[test]
fn a_point_off_the_mesh_is_told_the_snap_distance_and_the_nearest_ground() {
    let nav = bake(Level::new().add_box([-5.0, 9.0, -5.0], [5.0, 10.0, 5.0]));
    let error = nav.locate([1.0, 0.0, 2.0], &any()).unwrap_err();
    let brief =
        "(1, 0, 2) is too far from the mesh: the snap distance is 0.83 m beside it and 1.00 m above or below";
    assert_eq!(error.to_string(), brief);
    let explained = nav.explain(error, &any());
    assert_eq!(explained.to_string(), format!("{brief}; the nearest ground is at (1.00, 10.08, 2.00)"));
    assert_eq!(nav.find_strict_path([1.0, 0.0, 2.0], [0.0, 10.0, 0.0], &any(), None), Err(explained));
    assert_eq!(nav.explain(QueryError::NotFinite, &any()), QueryError::NotFinite);

    let far = nav.find_path([0.0, -41.0, 0.0], [0.0; 3], &any().with_snap_distance(2.0, 3.0).unwrap());
    assert!(matches!(far, Err(QueryError::OffMesh { snap_distance: Some((2.0, 3.0)), nearest: None, .. })));
    let other_type = any().with_agent_type(AgentType(3));
    assert_says(
        nav.locate([0.0, 10.0, 0.0], &other_type).unwrap_err(),
        &["no enabled surface", "agent type"],
    );
}

#[test]
fn points_land_on_the_floor_that_is_meant() {
    let nav = bake(floor(40.0).add_source(ramp([0.0, 0.0], [12.0, 4.0], 3.0)));
    let mut walker = nav.locate([7.75, 0.1, 0.0], &any()).unwrap();
    for x in (31..45).map(|quarter| quarter as f32 / 4.0) {
        for y in [0.0, x / 3.0] {
            assert_at(nav.locate([x, y + 0.1, 0.0], &any()).unwrap().position, [x, y, 0.0], 0.3);
            assert_near(nav.sample([x, y + 0.1, 0.0], 5.0, &any()).unwrap().position.y, y, 0.3);
        }
        walker = nav.slide(walker, [0.25, 0.0, 0.0], &any()).unwrap();
        assert_near(walker.position.y, LIFT, 0.01);
    }
    assert!(
        nav.sight(walker, [9.0, 0.0, 0.0], &any()).is_some()
            && nav.sight(walker, [9.0, 3.0, 0.0], &any()).is_none()
    );
}

#[test]
fn a_sample_is_the_nearest_point_in_three_dimensions() {
    let nav = yard();
    let hit = nav.sample([12.5, 4.0 + LIFT, 0.0], 5.01, &any()).unwrap();
    assert_at(hit.position, [9.5, LIFT, 0.0], 1e-3);
    assert_near(hit.distance, 5.0, 1e-3);
    assert!(
        [4.99, -1.0, f32::NAN]
            .iter()
            .all(|&reach| nav.sample([12.5, 4.0 + LIFT, 0.0], reach, &any()).is_none())
    );

    let roof = nav.sample([0.0, 5.0, 0.0], f32::INFINITY, &any()).unwrap();
    assert_at(roof.position, [0.0, 6.0 + LIFT, 0.0], 1e-4);
    assert!(!nav.is_reachable(hit.location(), roof.location(), &any()));

    let slope = bake(Level::new().add_source(ramp([0.0, 0.0], [16.0, 12.0], 4.0)));
    // Straight down it is 6.25 m to the slope, and along its normal 5, less what the mesh floats.
    assert_near(slope.sample([5.0, 10.0, 0.0], 9.0, &any()).unwrap().distance, 4.9, 0.1);
}

#[test]
fn a_ray_gives_position_normal_distance_and_area() {
    let nav = yard();
    let hit = nav.raycast([-6.5, 0.0, -2.0], [1.5, 0.0, 4.0], &any()).unwrap();
    assert_at(hit.position, [-2.5, LIFT, 1.0], 1e-3);
    assert_at(hit.normal, [-1.0, 0.0, 0.0], 1e-5);
    assert_near(hit.distance, 5.0, 1e-3);
    assert!(hit.blocked && hit.area == area::WALKABLE);
    let clear = nav.raycast([-6.0, 0.0, 5.0], [6.0, 0.0, 5.0], &any()).unwrap();
    assert!(!clear.blocked && clear.position == Vec3::new(6.0, LIFT, 5.0) && clear.distance == 12.0);
}

#[test]
fn the_nearest_edge_gives_position_normal_distance_and_area() {
    let hit = yard().nearest_edge([1.0, 0.0, 5.0], &any()).unwrap();
    assert_at(hit.position, [1.0, LIFT, 2.5], 1e-3);
    assert_at(hit.normal, [0.0, 0.0, 1.0], 1e-5);
    assert_near(hit.distance, 2.5, 1e-3);
    let open = NavMesh::bake(&floor(200.0), &settings().with_tile_size(24)).unwrap();
    assert_near(open.nearest_edge([1.0, 0.0, 5.0], &any()).unwrap().distance, 94.5, 1e-3);
}

#[test]
fn the_edge_of_a_forbidden_area_is_a_wall() {
    let pond = Volume::from_corners([0.0, -1.0, -3.0], [4.0, 1.0, 3.0]);
    let nav = bake(floor(20.0).add_volume(NavMeshModifierVolume::set_area(pond, 31)));
    let dry = any().with_area_mask(!(1 << 31));
    let at = nav.locate([-0.4, 0.0, 1.0], &dry).unwrap();
    assert_at(nav.slide(at, [2.0, 0.0, 1.0], &dry).unwrap().position, [0.0, LIFT, 2.0], 1e-3);
    assert_near(nav.nearest_edge(at.position, &dry).unwrap().distance, 0.4, 1e-4);
    assert_near(nav.walls_near(at, 1.0, &dry, |_, _| {}), 0.4, 1e-4);
    assert!(nav.sight(at, [6.0, 0.0, 1.0], &dry).is_none());
    let wading = any().with_area_cost(31, 3.0).unwrap();
    assert_near(nav.sight(at, [6.0, 0.0, 1.0], &wading).unwrap().cost, 2.4 + 4.0 * 3.0, 1e-3);
    let shore = nav.locate([0.0, 0.0, -5.0], &wading).unwrap();
    assert_near(nav.sight(shore, [0.0, 0.0, 5.0], &wading).unwrap().cost, 10.0, 1e-2);
}

#[test]
fn a_move_slides_along_walls_and_stops_in_corners() {
    let nav = yard();
    let moved = |from: [f32; 3], delta: [f32; 3]| {
        nav.slide(nav.locate(from, &any()).unwrap(), delta, &any()).unwrap().position
    };
    assert_at(moved([-3.5, 0.0, -1.0], [3.0, 5.0, 2.0]), [-2.5, LIFT, 1.0], 1e-3);
    assert_at(moved([8.0, 0.0, 6.0], [50.0, 0.0, 20.0]), [9.5, LIFT, 9.5], 1e-3);
    assert_at(moved([-5.0, 0.0, 0.5], [10.0, 0.0, 0.0]), [-2.5, LIFT, 0.5], 1e-3);
    for bad in [f32::NAN, f32::INFINITY] {
        assert_at(moved([5.0, 0.0, 5.0], [bad; 3]), [5.0, LIFT, 5.0], 0.0);
    }
}

#[test]
fn a_free_move_adds_exactly_its_delta_across_tiles() {
    let data = NavMeshData::bake(&floor(60.0), &settings().with_tile_size(12)).unwrap();
    for origin in [Vec3::ZERO, Vec3::new(700.3, 2.0, -91.7)] {
        let mut nav = NavMesh::new();
        nav.add_surface(NavMeshSurface::from(data.clone()).with_pose(Pose::at(origin))).unwrap();
        let (mut at, mut random) = (nav.locate(origin, &any()).unwrap(), Seeded::new(4));
        for step in 0..3000 {
            let delta = random.point([1e-4, 0.05, 1.0][step % 3]) - (at.position - origin).with_y(0.0) * 0.01;
            let expected = at.position + delta;
            at = nav.slide(at, delta, &any()).unwrap();
            assert_eq!(at.position, expected);
        }
    }
}

#[test]
fn far_from_the_origin_pressing_on_a_wall_makes_no_jump() {
    let offset = Vec3::new(30_000.0, 0.0, 30_000.0);
    let nav = bake(&floor(20.0).placed(Pose::at(offset)));
    let mut at = nav.locate(offset + Vec3::new(9.0, 0.0, -5.0), &any()).unwrap();
    // Positions are 2 mm apart here.
    let step = Vec3::new(0.002, 0.0, 0.004);
    for _ in 0..1000 {
        let next = nav.slide(at, step, &any()).unwrap();
        assert!(next.position.distance(at.position) < step.length() + 0.002, "{at:?} to {next:?}");
        at = next;
    }
    assert_at(at.position - offset, [9.5, LIFT, -1.0], 0.15);
}

#[test]
fn random_moves_stay_on_the_mesh_and_see_every_wall_in_range() {
    for offset in [0.0, 10_000.0] {
        let nav = bake(&pillars(7).placed(Pose::at([offset, 0.0, offset])));
        let (mut at, mut random) = (nav.random_point(1, &any()).unwrap(), Seeded::new(8));
        let mut heading = Vec3::ZERO;
        for step in 0..20_000 {
            heading = if step % 40 == 0 { random.point([0.05, 0.3, 3.0][step % 3]) } else { heading };
            let next = nav.slide(at, heading, &any()).unwrap();
            assert!(next.position.distance(at.position) <= heading.length() + 0.01);
            assert!(nav.sample(next.position, 0.01, &any()).is_some(), "{next:?} is off the mesh");
            at = next;
            let truth = nav.nearest_edge(at.position, &any()).unwrap().distance;
            let mut nearest = f32::INFINITY;
            let bound = nav.walls_near(at, 0.8, &any(), |a, b| {
                let share = ((at.position - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0);
                nearest = nearest.min(((at.position - a) - (b - a) * share).length());
            });
            assert!(bound <= truth + 0.01 && bound >= truth.min(2.0) - 0.01, "{bound} against {truth}");
            assert!(if truth < 0.79 { (nearest - truth).abs() < 0.01 } else { nearest > 0.78 });
        }
    }
}

#[test]
fn random_points_are_seeded_and_even_by_area() {
    // The meshes measure 9 x 9, and 27 x 9 at another height, where a third is marked.
    let mut level = floor(10.0);
    level.add_box([10.0, 3.0, -5.0], [38.0, 4.0, 5.0]);
    level.add_volume(NavMeshModifierVolume::set_area(
        Volume::from_corners([28.5, 0.0, -9.0], [40.0, 9.0, 9.0]),
        3,
    ));
    let nav = NavMesh::bake(&level, &settings().with_tile_size(40)).unwrap();
    let share = |draw: &dyn Fn(u64) -> Option<Location>, limit: f32| {
        let points: Vec<Location> = (0..4000).map(|seed| draw(seed).unwrap()).collect();
        assert!(points[7] == draw(7).unwrap() && points.iter().all(|at| covers(&nav, at.position.into())));
        points.iter().filter(|at| at.position.x < limit).count() as f32 / 4000.0
    };
    assert_near(share(&|seed| nav.random_point(seed, &any()), 5.0), 0.25, 0.025);
    assert_near(share(&|seed| nav.random_point(seed, &any().with_area_mask(1)), 5.0), 0.333, 0.025);
    let upstairs = nav.locate([20.0, 4.0, 0.0], &any()).unwrap();
    assert_near(share(&|seed| nav.random_reachable_point(upstairs, seed, &any()), 19.5), 0.333, 0.025);
    for depth in [9.0, 0.01] {
        let bounds = Bounds::new([3.5, -1.0, -depth], [14.5, 9.0, depth]);
        assert_near(share(&|seed| nav.random_point_within(bounds, seed, &any()), 5.0), 0.2, 0.025);
        let sampler = RegionSampler::new(&nav, bounds, &any());
        assert_near(share(&|seed| sampler.point(&nav, seed), 5.0), 0.2, 0.025);
    }
    assert!(nav.random_point_within(Bounds::new([6.0; 3], [7.0; 3]), 1, &any()).is_none());
    assert!(
        nav.random_point(1, &any().with_area_mask(0)).is_none()
            && NavMesh::new().random_point(1, &any()).is_none()
    );
}
