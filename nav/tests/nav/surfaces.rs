//! Several surfaces at once, and their tiles.

use crate::support::*;

fn square() -> NavMeshSurface {
    NavMeshData::bake(&floor(10.0), &settings()).unwrap().into()
}

#[test]
fn surfaces_can_be_added_disabled_and_removed() {
    let mut nav = NavMesh::new();
    assert_eq!((nav.revision(), nav.bounds()), (0, None));
    let first = nav.add_surface(square()).unwrap();
    let at = nav.locate([0.0; 3], &any()).unwrap();
    assert_eq!((nav.revision(), nav.surface_of(at.polygon)), (1, Some(first)));

    nav.set_surface_enabled(first, false).unwrap();
    assert!(!covers(&nav, [0.0; 3]) && !nav.is_current(at.polygon));
    nav.set_surface_enabled(first, true).unwrap();
    assert!(covers(&nav, [0.0; 3]) && !nav.is_current(at.polygon));

    let at = nav.locate([0.0; 3], &any()).unwrap();
    nav.remove_surface(first).unwrap();
    let second = nav.add_surface(square()).unwrap();
    assert_eq!(nav.revision(), 5);
    assert!(first != second && nav.surface(first).is_none() && !nav.is_current(at.polygon));
    assert_eq!(nav.set_surface_enabled(first, false), Err(EditError::Stale));
    assert!(
        nav.sample_on(first, [0.0; 3], 1.0, &any()).is_none()
            && nav.surface(SurfaceId::from_bits(0)).is_none()
    );
}

#[test]
fn only_links_join_surfaces() {
    let mut nav = NavMesh::new();
    nav.add_surface(square()).unwrap();
    nav.add_surface(square().with_pose(Pose::at([9.0, 0.0, 0.0]))).unwrap();
    assert_eq!(status(&nav, [0.0; 3], [9.0, 0.0, 0.0]), PathStatus::Partial);
    nav.add_link(NavMeshLink::new([4.0, 0.0, 0.0], [5.0, 0.0, 0.0])).unwrap();
    assert_near(nav.find_strict_path([0.0; 3], [9.0, 0.0, 0.0], &any(), None).unwrap().length(), 9.0, 1e-3);
}

#[test]
fn route_layers_choose_the_surface() {
    let mut nav = NavMesh::new();
    let low = nav.add_surface(square().with_route_layers(1)).unwrap();
    let high =
        nav.add_surface(square().with_route_layers(1 << 31).with_pose(Pose::at([0.0, 0.5, 0.0]))).unwrap();
    let found = |layers| {
        nav.locate([0.0; 3], &any().with_route_layers(layers)).ok().and_then(|at| nav.surface_of(at.polygon))
    };
    assert_eq!([u32::MAX, 1 << 31, 2].map(found), [Some(low), Some(high), None]);
    assert_near(nav.sample_on(high, [0.0; 3], 1.0, &any()).unwrap().position.y, 0.5 + LIFT, 1e-5);
}

#[test]
fn a_surface_can_stand_on_its_side() {
    let mut nav = NavMesh::new();
    nav.add_surface(square()).unwrap();
    // Its up is world -x, and its own x runs up the world.
    let pose = Pose::at([6.0, 5.0, 0.0]).with_rotation(Quat::from_rotation_z(std::f32::consts::FRAC_PI_2));
    nav.add_surface(square().with_pose(pose)).unwrap();
    let at = nav.locate([5.5, 5.0, 1.0], &any()).unwrap();
    assert_at(at.position, [6.0 - LIFT, 5.0, 1.0], 1e-4);
    assert_at(nav.up_axis(at.polygon).unwrap(), [-1.0, 0.0, 0.0], 1e-6);
    assert_at(nav.slide(at, [3.0, 9.0, -2.0], &any()).unwrap().position, [6.0 - LIFT, 9.5, -1.0], 1e-3);
    assert_at(nav.raycast(at.position, [6.0, 20.0, 1.0], &any()).unwrap().normal, [0.0, -1.0, 0.0], 1e-4);

    nav.add_link(NavMeshLink::new([4.0, 0.0, 0.0], [6.0, 1.0, 0.0])).unwrap();
    nav.add_carver(Volume::cuboid([5.5, 5.0, 0.0], [1.0, 2.0, 2.0])).unwrap();
    nav.flush();
    let path = nav.find_strict_path([0.0; 3], [6.0, 9.0, 0.0], &any(), None).unwrap();
    assert!(path.corners().iter().any(|corner| (corner.position.z.abs() - 1.5).abs() < 1e-3));
}

#[test]
fn each_size_of_agent_uses_the_gaps_that_it_fits() {
    let level = wall_with_doors(&[(0.0, 1.4), (8.0, 3.5)]);
    for level in [as_meshes(&level), level] {
        let mut nav = NavMesh::new();
        for (kind, radius) in [(1, 0.3), (2, 1.0)] {
            let settings =
                settings().with_agent_type(AgentType(kind)).with_radius(radius).with_cell_size(0.1);
            nav.add_surface(NavMeshData::bake(&level, &settings).unwrap()).unwrap();
        }
        let path = |kind, x: f32| {
            nav.find_strict_path([-x, 0.0, 0.0], [x, 0.0, 0.0], &any().with_agent_type(AgentType(kind)), None)
        };
        assert_near(path(1, 6.0).unwrap().length(), 12.0, 1e-3);
        let big = path(2, 9.0).unwrap();
        assert!(big.corners().iter().any(|corner| corner.position.z > 7.0));
        for leg in big.corners().windows(2) {
            let points = (0..100).map(|i| leg[0].position.lerp(leg[1].position, i as f32 / 100.0));
            let to_wall =
                |point: Vec3| Vec2::new(point.x.abs() - 0.1, point.z - 6.25).max(Vec2::ZERO).length();
            assert!(points.map(to_wall).all(|distance| distance >= 0.85));
        }
        assert!(matches!(path(0, 6.0), Err(QueryError::OffMesh { .. })));
    }
}

#[test]
fn an_unloaded_tile_is_a_hole_until_it_is_loaded_again() {
    let mut nav = NavMesh::bake(&floor(40.0), &settings().with_tile_size(48)).unwrap();
    let (surface, whole) = (only_surface(&nav), shape_of(&nav));
    let cell = nav.tile_cell(surface, [4.0, 0.0, -4.0]).unwrap();
    assert_eq!(cell, [0, -1]);
    nav.set_tile_loaded(surface, cell, false).unwrap();
    assert_near(nav.raycast([-9.0, 0.0, -4.0], [15.0, 0.0, -4.0], &any()).unwrap().position.x, 0.0, 1e-3);
    nav.set_tile_loaded(surface, cell, true).unwrap();
    assert!(!nav.raycast([-9.0, 0.0, -4.0], [15.0, 0.0, -4.0], &any()).unwrap().blocked);
    assert_eq!(shape_of(&nav), whole);
    assert_eq!(nav.set_tile_loaded(surface, [99, 0], true), Err(EditError::NoSuchTile([99, 0])));
}

#[test]
fn a_polygon_from_before_a_rebuild_is_refused_everywhere() {
    let mut nav = bake(&floor(40.0));
    let old = nav.locate([3.0, 0.0, 3.0], &any()).unwrap();
    for _ in 0..30 {
        nav.invalidate(Bounds::new([2.0; 3], [4.0; 3]));
        nav.update(0.1);
        assert!(!nav.is_current(old.polygon));
    }
    let new = nav.relocate(old.position, &any()).unwrap();
    assert_eq!(new.position, old.position);
    for stale in [
        old,
        Location { polygon: PolygonId::NONE, ..old },
        Location { polygon: PolygonId::from_bits(0), ..old },
    ] {
        assert!(
            nav.slide(stale, Vec3::X, &any()).is_none() && nav.sight(stale, new.position, &any()).is_none()
        );
        assert!(!nav.is_reachable(stale, new, &any()) && nav.surface_of(stale.polygon).is_none());
        assert_eq!(search(&nav, new, stale, &any()).0.status, Some(PathStatus::Invalid));
        assert_eq!(
            GoalField::new(&nav, stale, &any()).route(&nav, new, &mut RouteSearch::new()).status,
            Some(PathStatus::Invalid)
        );
    }
}

#[test]
fn changes_are_boxed_until_the_log_runs_out() {
    let mut nav = NavMesh::bake(&floor(40.0), &settings().with_tile_size(48)).unwrap();
    let start = nav.revision();
    assert_eq!(nav.changes_since(start).unwrap().count(), 0);
    nav.add_carver(Volume::cuboid([4.0, 0.0, 4.0], [1.0; 3])).unwrap();
    nav.flush();
    let boxes: Vec<Bounds> = nav.changes_since(start).unwrap().collect();
    assert!(boxes.len() == 1 && boxes[0].contains([4.0, LIFT, 4.0]) && !boxes[0].contains([9.0, LIFT, 4.0]));
    let link = nav.add_link(NavMeshLink::new([-9.0, 0.0, 0.0], [-3.0, 0.0, 0.0])).unwrap();
    (0..100).for_each(|turn| nav.set_link_enabled(link, turn % 2 == 1).unwrap());
    assert!(nav.changes_since(start).is_none() && nav.changes_since(nav.revision() + 1).is_none());
    assert!(nav.changes_since(nav.revision() - 1).unwrap().any(|bounds| bounds.contains([-9.0, LIFT, 0.0])));
}
