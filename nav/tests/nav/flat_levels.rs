//! Floor plans keep their shape.

use crate::support::*;

/// Two rooms joined by a door in a wall along z, all turned about the origin.
fn rooms(door: f32, thickness: f32, angle: f32) -> Level {
    let (h, t) = (door / 2.0, thickness);
    let half = [(0.0, -9.0), (0.0, -h), (t, -h), (t, -9.0), (9.0, -9.0)];
    let outline = [(-9.0, -9.0)].into_iter().chain(half).chain(half.into_iter().rev().map(|(x, z)| (x, -z)));
    let points = outline.chain([(-9.0, 9.0)]).map(|point| Vec2::from_angle(angle).rotate(point.into()));
    let points: Vec<String> = points.map(|point| format!("{} {}", point.x, point.y)).collect();
    Level::from_wkt(&format!("POLYGON (({}))", points.join(", "))).unwrap()
}

fn turned(x: f32, z: f32, angle: f32) -> [f32; 3] {
    let point = Vec2::from_angle(angle).rotate(Vec2::new(x, z));
    [point.x, 0.0, point.y]
}

#[test]
fn a_door_keeps_its_width_less_the_diameter_at_any_angle() {
    let mut random = Seeded::new(3);
    for case in 0..60 {
        let (radius, angle) =
            (random.between(0.15, 0.8), if case < 10 { 0.0 } else { random.between(0.0, 3.0) });
        let door = 2.0 * radius + radius / 3.0 * random.between(0.5, 9.0);
        let nav = NavMesh::bake(&rooms(door, 0.2, angle), &settings().with_radius(radius)).unwrap();
        assert!(connects(&nav, turned(-5.0, 4.0, angle), turned(5.0, 4.0, angle)));
        let side =
            |z: f32| nav.raycast(turned(0.1, 0.0, angle), turned(0.1, z, angle), &any()).unwrap().distance;
        assert_near(side(5.0) + side(-5.0), door - 2.0 * radius, 2e-3);
    }
}

#[test]
fn a_door_no_wider_than_the_agent_is_shut() {
    for door in [0.9, 1.0] {
        assert_eq!(
            status(&bake(&rooms(door, 0.2, 0.0)), [-5.0, 0.0, 0.0], [5.0, 0.0, 0.0]),
            PathStatus::Partial
        );
    }
}

#[test]
fn a_wall_one_millimetre_thin_stays() {
    for angle in [0.0, 0.3, 0.785] {
        let nav = bake(&rooms(2.0, 0.001, angle));
        let hit = nav.raycast(turned(-5.0, 5.0, angle), turned(5.0, 5.0, angle), &any()).unwrap();
        assert_near(hit.distance, 4.5, 1e-3);
    }
}

#[test]
fn a_diagonal_wall_is_straight_across_tiles() {
    let level = Level::from_wkt("POLYGON ((0 0, 100 0, 100 37, 0 0))").unwrap();
    let nav = NavMesh::bake(&level, &settings().with_tile_size(64)).unwrap();
    let normal = Vec3::new(37.0, 0.0, -100.0).normalize();
    for x in 10..95 {
        let hit = nav.raycast([x as f32, 0.0, 1.0], [x as f32, 0.0, 50.0], &any()).unwrap();
        assert_near(hit.position.dot(normal), 0.5, 1e-3);
        assert!(hit.normal.dot(normal) > 0.9999);
    }
    assert!(nav.polygon_count() < 40);
}

#[test]
fn the_mesh_keeps_the_radius_from_every_wall_and_little_more() {
    let level = pillars(5);
    let nav = bake(&level);
    let sides: Vec<[Vec2; 2]> = (level.sources.iter().flat_map(NavMeshBuildSource::triangles))
        .filter(|[a, b, c]| (b - a).cross(c - a).normalize().y.abs() < 0.5)
        .flat_map(|[a, b, c]| [[a, b], [b, c]].map(|ends| ends.map(|end| Vec2::new(end.x, end.z))))
        .filter(|[a, b]| a != b)
        .collect();
    for ([a, b], _) in nav.walls() {
        let point = Vec2::new(a.x + b.x, a.z + b.z) / 2.0;
        let distance = |&[a, b]: &[Vec2; 2]| {
            point.distance(a.lerp(b, ((point - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0)))
        };
        let clearance = sides.iter().map(distance).fold(f32::INFINITY, f32::min);
        assert!((0.499..0.545).contains(&clearance), "a wall at {point} is {clearance} from the level's");
    }
}

#[test]
fn grid_cells_are_unit_squares_and_do_not_connect_at_corners() {
    let level =
        Level::from_grid_map("type octile\nheight 4\nwidth 7\nmap\n...@...\n.T.....\n...@...\n@@@.@@@\n")
            .unwrap();
    let nav = NavMesh::bake(&level, &settings().with_radius(0.25).with_min_region_area(0.0)).unwrap();
    assert!(connects(&nav, [0.5, 0.0, 1.5], [6.5, 0.0, 0.5]));
    assert_eq!(status(&nav, [2.5, 0.0, 2.5], [3.5, 0.0, 3.5]), PathStatus::Partial);
    let door = [0.0, 9.0].map(|z| nav.raycast([3.5, 0.0, 1.5], [3.5, 0.0, z], &any()).unwrap().position.z);
    assert_near(door[0], 1.25, 1e-3);
    assert_near(door[1], 1.75, 1e-3);
}

#[test]
fn a_crack_between_two_floors_is_closed_and_a_gap_is_not() {
    for (gap, joined) in [(0.0, true), (0.02, true), (0.6, false)] {
        let mut level = floor(10.0);
        level.add_box([5.0 + gap, -0.5, -5.0], [15.0, 0.0, 5.0]);
        assert_eq!(connects(&bake(&level), [0.0; 3], [10.0, 0.0, 0.0]), joined, "{gap}");
    }
}

#[test]
fn a_random_grid_keeps_exactly_its_free_cells_and_their_connections() {
    const SIDE: usize = 60;
    for seed in 0..6 {
        let mut random = Seeded::new(seed);
        let blocked = |cell: usize, random: &mut Seeded| {
            random.below(100) < 4 + 7 * seed as usize || cell % SIDE * 3 < cell / SIDE
        };
        let free: Vec<bool> = (0..SIDE * SIDE).map(|cell| !blocked(cell, &mut random)).collect();
        let rows: String = free
            .chunks(SIDE)
            .flat_map(|row| row.iter().map(|&free| if free { '.' } else { '@' }).chain(['\n']))
            .collect();
        let level = Level::from_grid_map(&format!("height {SIDE}\nwidth {SIDE}\nmap\n{rows}")).unwrap();
        let nav = NavMesh::bake(&level, &settings().with_radius(0.25).with_min_region_area(0.0)).unwrap();
        let centre = |cell: usize| [(cell % SIDE) as f32 + 0.5, 0.0, (cell / SIDE) as f32 + 0.5];
        for cell in 0..SIDE * SIDE {
            assert_eq!(covers(&nav, centre(cell)), free[cell], "seed {seed}, cell {cell}");
            for next in [cell + 1, cell + SIDE]
                .into_iter()
                .filter(|&next| next < free.len() && next % SIDE >= cell % SIDE)
            {
                if free[cell] && free[next] {
                    assert_near(
                        nav.find_strict_path(centre(cell), centre(next), &any(), Some(2)).unwrap().length(),
                        1.0,
                        1e-4,
                    );
                }
            }
        }
        for pair in 0..100 {
            let from = nav.random_point(pair, &any()).unwrap();
            let (progress, corners) =
                search(&nav, from, nav.random_reachable_point(from, !pair, &any()).unwrap(), &any());
            assert_eq!(progress.status, Some(PathStatus::Complete));
            assert_walkable(&nav, from, &corners, &any());
        }
    }
}

#[test]
fn in_voxels_a_door_three_voxels_wider_than_the_agent_stays_open() {
    let mut random = Seeded::new(9);
    for case in 0..90 {
        let door = 1.0 + (3 + case % 3) as f32 / 6.0;
        let mut level = floor(12.0);
        level
            .add_box([-0.1, 0.0, -6.0], [0.1, 3.0, -door / 2.0])
            .add_box([-0.1, 0.0, door / 2.0], [0.1, 3.0, 6.0]);
        let angle = if case < 30 { 0.0 } else { random.between(0.0, 3.0) };
        let pose = Pose::at(random.point(1.0)).with_rotation(Quat::from_rotation_y(-angle));
        let nav = bake(&as_meshes(&level).placed(pose));
        let at = |x, z| Vec3::from(turned(x, z, angle)) + pose.position;
        assert!(connects(&nav, at(-3.0, 3.0).into(), at(3.0, 3.0).into()), "case {case}");
        let side = |z: f32| nav.raycast(at(0.0, 0.0), at(0.0, z), &any()).unwrap().distance;
        assert_near(side(5.0) + side(-5.0), door - 1.0, 3.0 / 6.0);
    }
}
