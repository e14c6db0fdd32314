//! The walls that are listed for a polygon, against those that a walk through the polygons finds.

use throng_nav::internal::{WallList, walls_from_above};

use crate::support::*;

/// Compares the two at seeded points. Returns how many of those a list served, and how many had a wall in range.
fn compare(nav: &NavMesh, filter: &NavMeshQueryFilter, points: u64) -> [u64; 2] {
    let (mut served, mut by_walls) = (0, 0);
    for seed in 0..points {
        let (mut at, mut random) = (nav.random_point(seed, filter).unwrap(), Seeded::new(seed));
        if seed % 2 == 0 {
            at = nav.slide(at, random.point(9.0), filter).unwrap();
        }
        let (range, mut listed, mut walked) = (random.between(0.1, 0.95), Vec::new(), Vec::new());
        let list = WallList::new(nav, at.polygon);
        let Some(bound) = list.near(at.position, range, filter, |a, b| listed.push([a, b])) else { continue };
        let truth =
            (nav.nearest_edge(at.position, filter).unwrap().position - at.position).with_y(0.0).length();
        assert!(bound <= truth + 0.01 && bound >= truth.min(2.9) - 0.01, "{bound} against {truth} at {at:?}");
        walls_from_above(nav, at, range - 1e-3, filter, |a, b| walked.push([a, b]));
        assert!(walked.iter().all(|wall| listed.contains(wall)), "{walked:?} are not all in {listed:?}");
        by_walls += u64::from(!walked.is_empty());
        // No obstacle is thinner than this range, so no wall that faces the point lies behind one.
        walls_from_above(nav, at, range + 1e-3, filter, |a, b| walked.push([a, b]));
        assert!(listed.iter().all(|wall| walked.contains(wall)), "{listed:?} are not all in {walked:?}");
        served += 1;
    }
    [served, by_walls]
}

#[test]
fn on_level_ground_a_list_has_the_walls_that_a_walk_finds() {
    let [served, by_walls] = compare(&bake(&pillars(3)), &any(), 3000);
    assert!(served > 2900 && by_walls > 500, "{served}, {by_walls}");
}

#[test]
fn a_list_serves_a_slope() {
    let mut level = Level::new();
    level.add_source(ramp([-10.0, 0.0], [10.0, 8.0], 4.0));
    let [served, by_walls] =
        compare(&NavMesh::bake(&level, &settings().with_tile_size(32)).unwrap(), &any(), 500);
    assert!(served > 450 && by_walls > 100, "{served}, {by_walls}");
}

#[test]
fn a_list_has_no_wall_of_the_floor_above() {
    let mut level = floor(30.0);
    level.add_source(ramp([-8.0, 0.0], [0.0, 3.0], 1.5));
    level.add_box([0.0, 2.8, -6.0], [3.0, 3.0, 6.0]).add_box([-9.0, 2.8, 3.0], [0.0, 3.0, 6.0]);
    let [served, by_walls] = compare(&bake(&level), &any(), 3000);
    assert!((300..2900).contains(&served) && by_walls > 100, "{served}, {by_walls}");
}

#[test]
fn a_list_leaves_the_edge_of_a_forbidden_area_and_a_long_range_to_a_walk() {
    let mut level = floor(40.0);
    let pond = Volume::from_corners([0.0, -1.0, -4.0], [4.0, 1.0, 4.0]);
    level.add_volume(NavMeshModifierVolume::set_area(pond, 3));
    let (nav, dry) = (bake(&level), any().with_area_mask(!(1 << 3)));
    let at = nav.locate([-0.4, 0.0, 1.0], &dry).unwrap();
    let near = |range, filter: &NavMeshQueryFilter| {
        WallList::new(&nav, at.polygon).near(at.position, range, filter, |_, _| {})
    };
    assert_eq!((near(1.0, &dry), near(3.5, &any())), (None, None));
    assert_near(near(1.0, &any()).unwrap(), 3.0, 0.01);
}
