//! Rays from a camera.

use crate::support::*;

const DOWN: [f32; 3] = [0.0, -1.0, 0.0];

fn pick(nav: &NavMesh, origin: [f32; 3], direction: [f32; 3]) -> Option<Vec3> {
    nav.pick(origin, direction, f32::INFINITY, &any()).map(|hit| hit.position)
}

#[test]
fn a_ray_meets_the_floor_within_its_distance() {
    let nav = bake(&floor(20.0));
    let origin = [0.0, 4.0 + LIFT, 0.0];
    for scale in [1e-30, 1.0, 1e30] {
        let hit = nav.pick(origin, Vec3::new(3.0, -4.0, 0.0) * scale, 5.01, &any()).unwrap();
        assert_at(hit.position, [3.0, LIFT, 0.0], 1e-4);
        assert_near(hit.distance, 5.0, 1e-4);
        assert!(hit.normal == Vec3::Y && !hit.blocked && nav.is_current(hit.polygon));
    }
    assert_eq!(nav.pick(origin, [3.0, -4.0, 0.0], 4.99, &any()), None);
    assert_at(pick(&nav, [1.0, 1e6, 2.0], DOWN).unwrap(), [1.0, LIFT, 2.0], 1e-4);
    for away in [[0.0, 1.0, 0.0], [1.0, 0.0, 0.0], [10.0, -4.0, 0.0]] {
        assert_eq!(pick(&nav, origin, away), None);
    }
}

#[test]
fn a_ray_that_is_not_usable_finds_nothing() {
    let nav = bake(&floor(20.0));
    for bad in [[f32::NAN; 3], [0.0, f32::NEG_INFINITY, 0.0], [f32::MAX; 3]] {
        assert_eq!((pick(&nav, [0.0, 4.0, 0.0], bad), pick(&nav, bad, DOWN)), (None, None));
    }
    assert_eq!((pick(&nav, [0.0, LIFT, 0.0], [0.0; 3]), pick(&NavMesh::new(), [0.0; 3], DOWN)), (None, None));
    for distance in [-1.0, f32::NAN] {
        assert_eq!(nav.pick([0.0, 4.0, 0.0], DOWN, distance, &any()), None);
    }
}

#[test]
fn the_first_floor_that_the_filter_allows_is_met() {
    let mut level = floor(20.0);
    level.add_source(NavMeshBuildSource::cuboid([-4.0, 4.5, -4.0], [4.0, 5.0, 4.0]).with_area(7));
    let mut nav = bake(&level);
    assert_at(pick(&nav, [1.0, 9.0, 1.0], DOWN).unwrap(), [1.0, 5.0 + LIFT, 1.0], 0.1);
    assert_at(pick(&nav, [1.0, 3.0, 1.0], DOWN).unwrap(), [1.0, LIFT, 1.0], 0.1);
    assert_at(pick(&nav, [1.0, 3.0, 1.0], [0.0, 1.0, 0.0]).unwrap(), [1.0, 5.0 + LIFT, 1.0], 0.1);
    let beneath = nav.pick([1.0, 9.0, 1.0], DOWN, 20.0, &any().with_area_mask(!(1 << 7))).unwrap();
    assert_at(beneath.position, [1.0, LIFT, 1.0], 0.1);
    assert_eq!(nav.pick([1.0, 9.0, 1.0], DOWN, 20.0, &any().with_route_layers(2)), None);

    nav.add_carver(Volume::cuboid([1.0, 5.5, 1.0], [1.0; 3])).unwrap();
    nav.flush();
    assert_at(pick(&nav, [1.0, 9.0, 1.0], DOWN).unwrap(), [1.0, LIFT, 1.0], 0.1);
}

#[test]
fn a_surface_on_its_side_is_met_before_the_floor_behind_it() {
    let mut nav = bake(&floor(40.0));
    let pose = Pose::at([6.0, 5.0, 0.0]).with_rotation(Quat::from_rotation_z(std::f32::consts::FRAC_PI_2));
    let wall = NavMeshSurface::from(NavMeshData::bake(&floor(10.0), &settings()).unwrap());
    let wall = nav.add_surface(wall.with_pose(pose)).unwrap();
    let hit = nav.pick([-LIFT, 9.0, 1.0], [1.0, -1.0, 0.0], 99.0, &any()).unwrap();
    assert_at(hit.position, [6.0 - LIFT, 3.0, 1.0], 1e-4);
    assert_at(hit.normal, [-1.0, 0.0, 0.0], 1e-6);
    nav.set_surface_enabled(wall, false).unwrap();
    assert_at(pick(&nav, [0.0, 9.0 + LIFT, 1.0], [1.0, -1.0, 0.0]).unwrap(), [9.0, LIFT, 1.0], 1e-4);
}

#[test]
fn a_level_ray_meets_a_slope_and_the_riser_of_a_step() {
    let exact = settings().with_height_mesh(true);
    let nav = NavMesh::bake(floor(40.0).add_source(ramp([0.0, 0.0], [12.0, 4.0], 3.0)), &exact).unwrap();
    assert_at(pick(&nav, [-9.0, 2.0, 0.0], [1.0, 0.0, 0.0]).unwrap(), [6.0, 2.0, 0.0], 1e-3);
    let nav = NavMesh::bake(floor(20.0).add_box([0.0, 0.0, -10.0], [10.0, 0.3, 10.0]), &exact).unwrap();
    assert_near(pick(&nav, [-9.0, 0.15, 1.0], [1.0, 0.0, 0.0]).unwrap().x, 0.0, 0.01);
}

#[test]
fn no_ray_slips_between_polygons_or_tiles() {
    let mut level = floor(30.0);
    level.add_box([0.0, 0.0, -15.0], [15.0, 0.3, 15.0]).add_box([4.0, 0.0, -15.0], [15.0, 0.6, 15.0]);
    for (level, height_mesh) in [(as_meshes(&level), false), (as_meshes(&level), true), (level, false)] {
        let nav =
            NavMesh::bake(&level, &settings().with_tile_size(32).with_height_mesh(height_mesh)).unwrap();
        let mut random = Seeded::new(5);
        let corners = nav.triangles().into_iter().flat_map(|triangle| triangle.vertices);
        let mut targets: Vec<Vec3> = corners.filter(|corner| corner.abs().max_element() < 12.0).collect();
        targets.extend((0..3000).map(|_| random.point(10.0)));
        for target in targets {
            for back in [Vec3::Y * 20.0, random.point(40.0).with_y(20.0)] {
                let hit = nav.pick(target + back, -back, f32::INFINITY, &any());
                let hit = hit.unwrap_or_else(|| panic!("the ray to {target} from {back} slips through"));
                let aside = (hit.position - target).reject_from(back).length();
                assert!(aside < 0.35, "the ray to {target} from {back} gives {hit:?}");
            }
        }
    }
}
