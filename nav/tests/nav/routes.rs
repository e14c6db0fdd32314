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

/// Lanes of 120 m with pillars, which one walks to and fro. `gap` is where the wall after the first is open.
fn switchbacks(gap: f32) -> NavMeshData {
    let mut level = floor(120.0);
    for lane in 1..8 {
        let (z, open) = (lane as f32 * 15.0 - 60.0, if lane == 1 { gap } else { [-56.0, 56.0][lane % 2] });
        level
            .add_box([-61.0, 0.0, z], [open - 3.0, 3.0, z + 0.5])
            .add_box([open + 3.0, 0.0, z], [61.0, 3.0, z + 0.5]);
        for x in (0..12).map(|pillar| pillar as f32 * 9.0 - 50.0) {
            level.add_box([x, 0.0, z + 6.0], [x + 1.0, 3.0, z + 8.0]);
        }
    }
    NavMeshData::bake(&level, &settings().with_tile_size(64)).unwrap()
}

/// Checks 150 routes against those of goal fields, which no landmark guides. Returns the work and the links taken.
#[track_caller]
fn assert_short_with_links(nav: &NavMesh) -> (u32, usize) {
    let (mut work, mut links, mut routed) = (0, 0, RouteSearch::new());
    for (from, to) in pairs(nav, 150) {
        let (progress, corners) = search(nav, from, to, &any());
        GoalField::new(nav, to, &any()).route(nav, from, &mut routed);
        let lengths = [route_length(from, &corners), route_length(from, routed.corners())];
        assert!(
            lengths[0] <= lengths[1] * 1.07 + 1.0,
            "{lengths:?} from {from:?} to {to:?} with {} links",
            nav.links().count()
        );
        (work, links) =
            (work + progress.work, links + corners.iter().filter(|corner| corner.link.is_some()).count());
    }
    (work, links)
}

#[test]
fn long_routes_take_the_links_that_are_short_cuts() {
    for count in [1, 6, 40, 300] {
        let (mut nav, mut random) = (NavMesh::from(switchbacks(56.0)), Seeded::new(count));
        let deck = NavMeshData::bake(&floor(6.0), &settings()).unwrap();
        nav.add_surface(NavMeshSurface::from(deck).with_pose(Pose::at([30.0, 4.0, 15.0]))).unwrap();
        for z in [-2.0, 2.0] {
            nav.add_link(NavMeshLink::new([30.0, 0.0, 15.0 + z * 2.0], [30.0, 4.0, 15.0 + z])).unwrap();
        }
        for _ in 0..count {
            let (x, z) = (random.between(-55.0, 55.0), random.below(7) as f32 * 15.0 - 45.0);
            let over_wall = NavMeshLink::new([x, 0.0, z - 1.0], [x, 0.0, z + 1.5]);
            nav.add_link(over_wall.with_two_way(random.below(3) > 0)).unwrap();
            nav.add_carver(Volume::cuboid([x + 2.0, 0.0, z - 3.0], [0.3; 3])).unwrap();
        }
        nav.flush();
        assert!(assert_short_with_links(&nav).1 > 40);
    }
}

#[test]
fn a_link_becomes_a_short_cut_when_a_rebake_shuts_the_door_beside_it() {
    let mut nav = NavMesh::from(switchbacks(-35.0));
    nav.add_link(NavMeshLink::new([-31.5, 0.0, -45.8], [-31.5, 0.0, -43.8])).unwrap();
    nav.add_link(NavMeshLink::new([-50.0, 0.0, -46.0], [-50.0, 0.0, -43.5])).unwrap();
    assert_short_with_links(&nav);
    nav.set_surface(only_surface(&nav), switchbacks(56.0)).unwrap();
    assert!(assert_short_with_links(&nav).1 > 10);
    assert_eq!(
        assert_short_with_links(&nav),
        assert_short_with_links(
            &NavMesh::from(switchbacks(56.0)).with_state(&crate::state::state_of(&nav)).unwrap()
        )
    );
}

#[test]
fn links_that_save_nothing_hardly_add_to_the_work_of_a_search() {
    let (mut nav, mut random) = (NavMesh::from(switchbacks(56.0)), Seeded::new(5));
    let plain = assert_short_with_links(&nav).0;
    for _ in 0..300 {
        let from = Vec3::new(random.between(-55.0, 55.0), 0.0, random.below(8) as f32 * 15.0 - 57.0);
        nav.add_link(NavMeshLink::new(from, from + Vec3::X)).unwrap();
    }
    let linked = assert_short_with_links(&nav).0;
    assert!(linked * 4 <= plain * 5, "{linked} against {plain}");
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
