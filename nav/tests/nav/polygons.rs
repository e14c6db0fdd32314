//! Meshes that another tool has baked.

use crate::support::*;

#[test]
fn a_mesh_taken_from_its_triangles_has_the_same_ground_and_routes_on_any_tiles() {
    for seed in 0..4 {
        let mut level = pillars(seed);
        level.add_source(ramp([-12.0, 0.0], [-4.0, 2.0], 2.0));
        let (baked, mut random) = (bake(&level), Seeded::new(seed));
        let triangles = baked.triangles().into_iter().enumerate().map(|(index, triangle)| {
            let [a, b, c] = triangle.vertices;
            (if index % 2 == 0 { [a, b, c] } else { [c, b, a] }, triangle.area)
        });
        let data =
            NavMeshData::from_polygons(triangles, &settings().with_tile_size(20 + 70 * seed as u32)).unwrap();
        let taken = NavMesh::from(NavMeshData::from_bytes(&data.to_bytes()).unwrap());
        assert_near(area_of(&taken), area_of(&baked), 0.2);
        for _ in 0..30 {
            let [from, to] = [(); 2].map(|()| baked.random_point(random.next(), &any()).unwrap().position);
            let [before, after] = [&baked, &taken].map(|nav| nav.find_path(from, to, &any()).unwrap());
            assert_eq!(before.status(), after.status());
            if before.status() == PathStatus::Complete {
                assert_near(after.length(), before.length(), before.length() * 0.1 + 0.01);
            }
        }
    }
}

#[test]
fn a_round_polygon_is_divided_and_bad_ones_are_named() {
    let take = |corners: Vec<Vec3>| NavMeshData::from_polygons([(corners, 0)], &settings());
    let round = (0..60).map(|index| Vec3::X.rotate_y((index as f32 * 6.0).to_radians()) * 10.0);
    let islands = take(round.collect()).unwrap().islands();
    assert_eq!(islands.len(), 1);
    assert_near(islands[0].area, 313.6, 0.1);

    let dart = vec![Vec3::ZERO, Vec3::X * 4.0, Vec3::new(1.0, 0.0, 1.0), Vec3::Z * 4.0];
    assert_says(take(dart).unwrap_err(), &["source 0", "convex"]);
    assert_says(take(vec![Vec3::ZERO; 2]).unwrap_err(), &["corners"]);
    assert_says(take(vec![Vec3::ZERO, Vec3::X, Vec3::NAN]).unwrap_err(), &["finite"]);
    assert_says(take(vec![Vec3::ZERO, Vec3::X, Vec3::Y]).unwrap_err(), &["no polygon has an area"]);
    assert_says(take(vec![Vec3::ZERO, Vec3::X * 5e4, Vec3::Z * 5e4]).unwrap_err(), &["tile_size"]);
}
