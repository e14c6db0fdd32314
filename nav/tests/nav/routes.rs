//! Searches in slices, jams and shared goals.

use crate::support::*;

fn pairs(nav: &NavMesh, count: u64) -> impl Iterator<Item = (Location, Location)> {
    (0..count).map(|seed| {
        let from = nav.random_point(seed, &any()).unwrap();
        (from, nav.random_reachable_point(from, !seed, &any()).unwrap())
    })
}

#[test]
fn slicing_a_search_changes_neither_its_route_nor_its_work() {
    let nav = bake(&pillars(1));
    let mut sliced = RouteSearch::new();
    for ((from, to), slice) in pairs(&nav, 100).zip([1, 2, 7, 30].into_iter().cycle()) {
        sliced.begin(&nav, from, to, &any(), &[]);
        assert_eq!(sliced.advance(&nav, 0), SearchProgress { work: 0, status: None });
        let mut total = SearchProgress { work: 0, status: None };
        while total.status.is_none() {
            assert!(sliced.corners().is_empty());
            let progress = sliced.advance(&nav, slice);
            assert!((1..=slice).contains(&progress.work));
            total = SearchProgress { work: total.work + progress.work, ..progress };
        }
        assert_eq!((total, sliced.corners().to_vec()), search(&nav, from, to, &any()));
    }
}

#[test]
fn a_search_starts_again_when_the_mesh_changes_under_it() {
    let mut nav =
        NavMesh::bake(&wall_with_doors(&[(4.0, 2.0), (12.0, 2.0)]), &settings().with_tile_size(24)).unwrap();
    let [from, to] = [-15.0, 15.0].map(|x| nav.locate([x, 0.0, 0.0], &any()).unwrap());
    let mut pending = RouteSearch::new();
    pending.begin(&nav, from, to, &any(), &[]);
    assert_eq!(pending.advance(&nav, 8).status, None);
    let field = GoalField::new(&nav, to, &any());
    nav.add_carver(Volume::cuboid([0.0, 1.0, 4.0], [2.0; 3])).unwrap();
    nav.flush();
    assert_eq!(pending.advance(&nav, u32::MAX).status, Some(PathStatus::Complete));
    assert_walkable(&nav, from, pending.corners(), &any());
    assert!(!field.is_current(&nav));
    field.route(&nav, from, &mut pending);
    assert!(pending.corners()[0].position.z > 11.0);
}

#[test]
fn every_leg_can_be_seen_and_walked_also_far_from_the_origin() {
    for (seed, offset) in [(1, 0.0), (2, 10_000.0), (3, -10_000.0)] {
        let level = pillars(seed).placed(Pose::at([offset, 0.0, offset]));
        for nav in [bake(&level), bake(&as_meshes(&level))] {
            let mut routed = RouteSearch::new();
            for (index, (from, to)) in pairs(&nav, 150).enumerate() {
                let (progress, corners) = search(&nav, from, to, &any());
                assert_eq!(progress.status, Some(PathStatus::Complete));
                assert_walkable(&nav, from, &corners, &any());
                if index % 5 == 0 {
                    GoalField::new(&nav, to, &any()).route(&nav, from, &mut routed);
                    assert_walkable(&nav, from, routed.corners(), &any());
                }
            }
        }
    }
}

/// The true shortest length, by Dijkstra over every pair of wall corners that see each other.
fn shortest(nav: &NavMesh, corners: &[Location], sees: &[Vec<bool>], from: Location, to: Location) -> f32 {
    let direct =
        |a: Location, b: Location| nav.sight(a, b.position, &any()).map_or(f32::INFINITY, |sight| sight.cost);
    let mut lengths: Vec<f32> = corners.iter().map(|&corner| direct(from, corner)).collect();
    let mut open: Vec<usize> = (0..corners.len()).collect();
    while let Some(place) = (0..open.len()).min_by(|&a, &b| lengths[open[a]].total_cmp(&lengths[open[b]])) {
        let next = open.swap_remove(place);
        for &other in open.iter().filter(|&&other| sees[next][other]) {
            lengths[other] =
                lengths[other].min(lengths[next] + corners[next].position.distance(corners[other].position));
        }
    }
    corners
        .iter()
        .zip(lengths)
        .map(|(&corner, length)| length + direct(to, corner))
        .fold(direct(from, to), f32::min)
}

#[test]
fn routes_are_close_to_the_true_shortest() {
    let nav = bake(&pillars(11));
    let corners: Vec<Location> =
        nav.walls().iter().map(|(ends, _)| nav.locate(ends[0], &any()).unwrap()).collect();
    let row = |&a: &Location| corners.iter().map(|b| nav.sight(a, b.position, &any()).is_some()).collect();
    let sees: Vec<Vec<bool>> = corners.iter().map(row).collect();
    let (mut totals, mut routed) = ([0.0; 3], RouteSearch::new());
    for (from, to) in pairs(&nav, 100) {
        GoalField::new(&nav, to, &any()).route(&nav, from, &mut routed);
        let best = shortest(&nav, &corners, &sees, from, to);
        let lengths = [
            best,
            route_length(from, &search(&nav, from, to, &any()).1),
            route_length(from, routed.corners()),
        ];
        assert!(lengths.iter().all(|length| (best - 0.01..=best * 1.07).contains(length)), "{lengths:?}");
        totals = [0, 1, 2].map(|i| totals[i] + lengths[i]);
    }
    assert!(totals[1] < totals[0] * 1.01 && totals[2] < totals[0] * 1.01, "{totals:?}");
}

#[test]
fn a_jam_sends_the_route_through_the_other_door_if_that_is_cheaper() {
    let nav = bake(&wall_with_doors(&[(0.0, 1.4), (8.0, 1.4)]));
    let [from, to] = [-5.0, 5.0].map(|x| nav.locate([x, 0.0, 0.0], &any()).unwrap());
    let mut search = RouteSearch::new();
    for (y, cost, expected) in [(0.0, 30.0, 18.8), (0.0, 0.5, 10.0), (3.0, 30.0, 10.0), (0.0, f32::NAN, 10.0)]
    {
        search.begin(&nav, from, to, &any(), &[Jam { center: Vec3::Y * y, radius: 1.0, cost }]);
        assert_eq!(search.advance(&nav, u32::MAX).status, Some(PathStatus::Complete));
        assert_near(route_length(from, search.corners()), expected, 0.2);
    }
}
