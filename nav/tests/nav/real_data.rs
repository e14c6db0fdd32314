//! Levels and benchmark maps that other people made. See `real_file` for how these tests are run.

use crate::support::*;

/// Where a vertical line through a point meets the level: each height, and whether it faces up.
fn column(triangles: &[[Vec3; 3]], point: Vec3) -> Vec<(f32, bool)> {
    let meet = |&[a, b, c]: &[Vec3; 3]| {
        let weights = [(b, c), (c, a), (a, b)].map(|(u, v)| (u - point).cross(v - point).y);
        let total: f32 = weights.iter().sum();
        let inside = total != 0.0 && weights.iter().all(|weight| weight / total >= 0.0);
        inside.then(|| ((weights[0] * a.y + weights[1] * b.y + weights[2] * c.y) / total, total > 0.0))
    };
    triangles.iter().filter_map(meet).collect()
}

/// `ends` are points on floors that a walker can get between.
fn check_level(file: &str, ends: [[f32; 3]; 2]) {
    let level = Level::load(real_file(file)).unwrap();
    assert_eq!(Baker::new(&level, &settings()).suspicion(), None);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| NavMeshData::bake(&level, &settings()).unwrap())
    });
    assert!(one.to_bytes() == three.to_bytes());
    let nav = NavMesh::from(one);
    let triangles: Vec<[Vec3; 3]> = level.sources.iter().flat_map(NavMeshBuildSource::triangles).collect();
    let around = Bounds::new(Vec3::from(ends[0]) - 120.0, Vec3::from(ends[0]) + 120.0);
    for seed in 0..1000 {
        let from = nav.random_point_within(around, seed, &any()).unwrap();
        let (y, hits) = (from.position.y, column(&triangles, from.position));
        let ground = hits.iter().filter(|hit| hit.0 <= y + 0.75).map(|hit| hit.0).fold(f32::MIN, f32::max);
        assert!(y - ground <= 0.75 + LIFT, "{from:?} hangs {} above the ground", y - ground);
        assert!(
            !hits.iter().any(|hit| (y + 0.75..ground + 1.8).contains(&hit.0)),
            "{from:?} is inside {hits:?}"
        );
        if seed < 200 {
            let (progress, corners) =
                search(&nav, from, nav.random_reachable_point(from, !seed, &any()).unwrap(), &any());
            assert_eq!(progress.status, Some(PathStatus::Complete));
            assert_walkable(&nav, from, &corners, &any());
        }
    }
    // Ground right behind a wall would mean that two polygons which touch were not joined.
    for ([a, b], _) in nav.walls().into_iter().filter(|([a, b], _)| a.distance(*b) > 0.3) {
        let behind = a.midpoint(b) - (b - a).cross(Vec3::Y).normalize() * 0.01;
        assert!(!covers(&nav, behind.into()), "the wall from {a} to {b} has ground on both sides");
    }
    assert_eq!(status(&nav, ends[0], ends[1]), PathStatus::Complete);
}

#[test]
#[ignore = "needs the real data"]
fn the_dungeon_bakes_onto_its_floors() {
    check_level("levels/dungeon.obj", [[-10.5, 0.1, -1.5], [19.6, 19.6, -81.0]]);
}

#[test]
#[ignore = "needs the real data"]
fn the_test_yard_bakes_onto_its_floors() {
    check_level("levels/nav_test.obj", [[57.9, -3.8, -8.0], [43.1, 7.8, 16.2]]);
}

#[test]
#[ignore = "needs the real data"]
fn far_terrain_bakes_onto_its_hills() {
    check_level("levels/undulating.obj", [[5033.2, -3.1, 5012.4], [5045.7, 3.1, 5086.3]]);
}

#[test]
#[ignore = "needs the real data"]
fn the_arena_bakes_onto_its_floors() {
    check_level("levels/zdm2.glb", [[-22.3, -8.3, -9.5], [-21.9, 1.3, 6.9]]);
}

#[test]
#[ignore = "needs the real data"]
fn the_town_bakes_onto_its_ground() {
    check_level("levels/truck_town/town_model.gltf", [[-99.6, 0.1, -71.1], [-20.3, 5.3, 15.4]]);
}

#[test]
#[ignore = "needs the real data"]
fn the_links_of_the_arena_pass_through_nothing() {
    let level = Level::load(real_file("levels/zdm2.glb")).unwrap();
    let nav = NavMesh::bake(&level, &settings().with_drop_height(5.0).with_jump_distance(3.0)).unwrap();
    let triangles: Vec<[Vec3; 3]> = level.sources.iter().flat_map(NavMeshBuildSource::triangles).collect();
    let is_blocked = |p: Vec3, q: Vec3| {
        triangles.iter().any(|&[a, b, c]| {
            let sides = [(a, b), (b, c), (c, a)].map(|(u, v)| (u - p).cross(v - p).dot(q - p) > 0.0);
            let [before, after] = [p, q].map(|end| (b - a).cross(c - a).dot(end - a));
            before * after < 0.0 && (sides == [true; 3] || sides == [false; 3])
        })
    };
    assert!(nav.links().count() > 100);
    for (id, link) in nav.links() {
        assert!(nav.is_link_attached(id), "{link:?}");
        let across = (link.to - link.from).cross(Vec3::Y).normalize() * link.width;
        for (share, up) in
            [-0.5, -0.2, 0.0, 0.3, 0.5].into_iter().flat_map(|share| [(share, 0.8), (share, 1.4)])
        {
            let [from, to] = [link.from, link.to].map(|end| end + across * share + Vec3::Y * up);
            let corner = to.with_y(from.y);
            assert!(!is_blocked(from, corner) && !is_blocked(corner, to), "{link:?}");
        }
    }
}

/// Checks every `stride`-th query of a scenario against its length over eight neighbours.
fn check_map(name: &str, stride: usize, mean_limit: f32) {
    let map = real_file(&format!("movingai/{name}.map"));
    let scenario = real_file(&format!("movingai/{name}.map.scen"));
    let nav = NavMesh::bake(&Level::load(map).unwrap(), &settings().with_radius(0.25)).unwrap();
    let mut shares = Vec::new();
    for line in std::fs::read_to_string(scenario).unwrap().lines().skip(1).step_by(stride) {
        let numbers: Vec<f32> = line.split_whitespace().skip(4).map(|word| word.parse().unwrap()).collect();
        let [sx, sz, gx, gz, octile] = numbers[..] else { continue };
        let path =
            nav.find_strict_path([sx + 0.5, 0.0, sz + 0.5], [gx + 0.5, 0.0, gz + 0.5], &any(), None).unwrap();
        assert!(octile <= 10.0 || path.length() <= 1.1 * octile, "{line}: {}", path.length());
        shares.extend((octile > 0.0).then(|| path.length() / octile));
    }
    let mean = shares.iter().sum::<f32>() / shares.len() as f32;
    assert!((0.5..=mean_limit).contains(&mean), "{mean}");
}

#[test]
#[ignore = "needs the real data"]
fn paths_through_a_city_are_short() {
    check_map("Berlin_0_512", 1, 0.97);
}

#[test]
#[ignore = "needs the real data"]
fn paths_over_a_strategy_map_are_short() {
    check_map("Aurora", 1, 0.96);
}

#[test]
#[ignore = "needs the real data"]
fn paths_through_many_rooms_are_short() {
    check_map("8room_000", 1, 0.99);
}

#[test]
#[ignore = "needs the real data"]
fn paths_through_a_maze_are_whole() {
    check_map("maze512-1-0", 20, 1.0);
}
