//! Detour as the planner.

use std::panic::{RefUnwindSafe, UnwindSafe};

use rayon::prelude::*;

use crate::support::*;

#[track_caller]
fn by_detour(nav: &NavMesh, from: [f32; 3], to: [f32; 3], filter: &NavMeshQueryFilter) -> NavMeshPath {
    nav.find_path_with(Planner::Detour, from, to, filter).unwrap()
}

fn links_of(path: &NavMeshPath) -> Vec<LinkId> {
    path.corners().iter().filter_map(|corner| corner.link).collect()
}

/// The status, corners and work of a search that is given `slice` units at a time.
fn run(
    search: &mut RouteSearch,
    nav: &NavMesh,
    [from, to]: [Location; 2],
    slice: u32,
) -> (PathStatus, Vec<Corner>, u32) {
    search.set_planner(Planner::Detour);
    search.begin(nav, from, to, &any(), &[]);
    let mut work = 0;
    loop {
        assert!(search.corners().is_empty());
        let progress = search.advance(nav, slice);
        assert!((1..=slice).contains(&progress.work));
        work += progress.work;
        if let Some(status) = progress.status {
            return (status, search.corners().to_vec(), work);
        }
    }
}

fn pairs(nav: &NavMesh, count: u64) -> Vec<[Location; 2]> {
    (0..count).map(|seed| [seed, !seed].map(|seed| nav.random_point(seed, &any()).unwrap())).collect()
}

/// Two floors of 10 m, this many metres apart along x, in tiles of 4 m.
fn islands(gap: f32) -> NavMesh {
    let mut level = Level::new();
    level.add_box([-10.0, -0.5, -5.0], [0.0, 0.0, 5.0]).add_box([gap, -0.5, -5.0], [gap + 10.0, 0.0, 5.0]);
    NavMesh::bake(&level, &settings().with_tile_size(24)).unwrap()
}

#[test]
fn planners_have_names_and_searches_keep_their_traits() {
    fn shareable<T: Clone + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe>() {}
    shareable::<(RouteSearch, NavMesh, NavMeshPath)>();
    for (planner, name) in [(Planner::default(), "throng"), (Planner::Detour, "detour")] {
        assert_eq!((planner.to_string().as_str(), name.parse()), (name, Ok(planner)));
    }
    assert_says("recast".parse::<Planner>().unwrap_err(), &["recast", "throng or detour"]);
}

#[test]
fn neither_slices_nor_threads_nor_earlier_searches_change_a_route_or_its_work() {
    let nav = bake(&pillars(1));
    let pairs = pairs(&nav, 100);
    let whole: Vec<_> =
        pairs.par_iter().map(|&ends| run(&mut RouteSearch::new(), &nav, ends, u32::MAX)).collect();
    let mut reused = RouteSearch::new();
    for ((&ends, whole), slice) in pairs.iter().zip(&whole).rev().zip([1, 2, 7, 30].into_iter().cycle()) {
        assert_eq!(run(&mut reused, &nav, ends, slice), *whole);
    }
    assert!(whole.iter().any(|(_, _, work)| *work > 100), "the work does not follow the search");
}

#[test]
fn a_planner_holds_from_the_next_search_on_and_detour_ignores_jams() {
    let nav = bake(&wall_with_doors(&[(0.0, 1.4), (8.0, 1.4)]));
    let [from, to] = [-5.0, 5.0].map(|x| nav.locate([x, 0.0, 0.0], &any()).unwrap());
    let mut search = RouteSearch::new();
    for expected in [18.8, 10.0] {
        search.begin(&nav, from, to, &any(), &[Jam { center: Vec3::ZERO, radius: 1.0, cost: 30.0 }]);
        search.set_planner(Planner::Detour);
        assert_eq!(search.advance(&nav, u32::MAX).status, Some(PathStatus::Complete));
        assert_near(route_length(from, search.corners()), expected, 0.2);
    }
    assert_eq!(search.planner(), Planner::Detour);
}

#[test]
fn the_history_of_a_mesh_does_not_change_a_route_or_its_work() {
    let data = NavMeshData::bake(&pillars(2), &settings().with_tile_size(64)).unwrap();
    let (mut nav, mut random) = (NavMesh::from(data.clone()), Seeded::new(5));
    let (surface, mut carvers) = (only_surface(&nav), Vec::new());
    for round in 0..12 {
        carvers.push(nav.add_carver(Volume::cuboid(random.point(50.0), [9.0, 2.0, 3.0])).unwrap());
        nav.add_link(NavMeshLink::new(random.point(50.0), random.point(50.0)).with_width(1.0)).unwrap();
        nav.set_tile_loaded(surface, [round / 3, 1], round % 3 == 2).unwrap();
        if round % 4 == 3 {
            nav.remove_carver(carvers.remove(0)).unwrap();
        }
        nav.flush();
        let mut state = Vec::new();
        nav.write_state(&mut state);
        let restored = NavMesh::from(data.clone()).with_state(&state).unwrap();
        let search = &mut RouteSearch::new();
        for ends in pairs(&nav, 30) {
            assert_eq!(run(search, &nav, ends, u32::MAX), run(search, &restored, ends, u32::MAX));
        }
    }
}

#[test]
fn a_search_follows_carving_and_unloading_and_a_clone_does_not() {
    let mut nav =
        NavMesh::bake(&wall_with_doors(&[(2.0, 2.0), (14.0, 2.0)]), &settings().with_tile_size(24)).unwrap();
    let [from, to] = [-15.0, 15.0].map(|x| nav.locate([x, 0.0, 2.0], &any()).unwrap());
    let mut pending = RouteSearch::new();
    pending.set_planner(Planner::Detour);
    pending.begin(&nav, from, to, &any(), &[]);
    assert_eq!(pending.advance(&nav, 2).status, None);
    let untouched = nav.clone();
    nav.add_carver(Volume::cuboid([0.0, 1.0, 2.0], [2.0; 3])).unwrap();
    nav.flush();
    assert_eq!(pending.advance(&nav, u32::MAX).status, Some(PathStatus::Complete));
    assert_walkable(&nav, from, pending.corners(), &any());
    assert!(pending.corners().iter().any(|corner| corner.position.z > 13.0));

    nav.set_tile_loaded(only_surface(&nav), [0, 3], false).unwrap();
    let cut_off = by_detour(&nav, from.position.into(), to.position.into(), &any());
    assert_eq!((cut_off.status(), cut_off.limit()), (PathStatus::Partial, None));
    assert_near(by_detour(&untouched, from.position.into(), to.position.into(), &any()).length(), 30.0, 0.01);

    pending.begin(&nav, from, Location::default(), &any(), &[]);
    assert_eq!(pending.advance(&nav, u32::MAX).status, Some(PathStatus::Invalid));
}

#[test]
fn masks_and_costs_hold_for_every_area() {
    for area in [3, 16, 31] {
        let mut level = wall_with_doors(&[(0.0, 2.0), (8.0, 2.0)]);
        level.add_volume(NavMeshModifierVolume::set_area(Volume::cuboid([0.0; 3], [3.0; 3]), area));
        let mut nav = bake(&level);
        let goes_round = |nav: &NavMesh, filter: NavMeshQueryFilter| {
            let path = by_detour(nav, [-5.0, 0.0, 0.0], [5.0, 0.0, 0.0], &filter);
            assert_eq!(path.status(), PathStatus::Complete);
            path.length() > 17.0
        };
        assert!(goes_round(&nav, any().with_area_mask(!(1 << area))));
        assert!(!goes_round(&nav, any()));
        assert!(goes_round(&nav, any().with_area_cost(area, 50.0).unwrap()));
        nav.set_area_cost(area, 50.0).unwrap();
        assert!(goes_round(&nav, any()));
        assert!(!goes_round(&nav, any().with_area_cost(area, 1.0).unwrap()));
    }
}

#[test]
fn a_link_of_any_length_gives_the_same_corners_as_our_search() {
    for gap in [1.0, 100.0] {
        let mut nav = islands(gap);
        let (near, far) = ([-8.0, 0.0, 3.0], [gap + 8.0, 0.0, -3.0]);
        let link = NavMeshLink::new([-0.2, 0.0, 0.0], [gap + 0.2, 0.0, 0.0]);
        let id = nav.add_link(link.clone()).unwrap();
        for (from, to) in [(near, far), (far, near), (link.from.into(), link.to.into())] {
            let [theirs, ours] =
                [by_detour(&nav, from, to, &any()), nav.find_path(from, to, &any()).unwrap()];
            let crossing = |path: &NavMeshPath| {
                path.corners().windows(2).find(|leg| leg[0].link == Some(id)).unwrap().to_vec()
            };
            assert_eq!((theirs.status(), crossing(&theirs)), (PathStatus::Complete, crossing(&ours)));
        }
        assert_eq!(nav.planner_limits(Planner::Detour), []);

        let cases = [
            (link.clone().with_two_way(false), any(), [true, false]),
            (link.clone().with_enabled(false), any(), [false; 2]),
            (link.clone().with_width(6.0), any(), [true; 2]),
            (link.clone().with_area(20).with_cost(2.0), any().with_area_mask(!(1 << 20)), [false; 2]),
            (link.clone().with_route_layers(1 << 31), any().with_route_layers(1), [false; 2]),
            (link.clone().with_route_layers(1 << 31), any(), [true; 2]),
            (link.clone().with_agent_type(AgentType(1)), any(), [false; 2]),
        ];
        for (link, filter, expected) in cases {
            nav.set_link(id, link.clone()).unwrap();
            let paths = [by_detour(&nav, near, far, &filter), by_detour(&nav, far, near, &filter)];
            assert_eq!(
                paths.each_ref().map(|path| path.status() == PathStatus::Complete),
                expected,
                "{link:?}"
            );
            assert_eq!(paths.each_ref().map(|path| links_of(path) == [id]), expected, "{link:?}");
        }
    }
}

#[test]
fn a_link_is_taken_only_if_it_is_cheaper() {
    let mut nav = bake(&wall_with_doors(&[(15.0, 2.0)]));
    let link = NavMeshLink::new([-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]);
    let id = nav.add_link(link.clone()).unwrap();
    let dear_jumps = any().with_area_cost(area::JUMP, 100.0).unwrap();
    let cases = [
        (link.clone(), any(), true),
        (link.clone(), dear_jumps.clone(), false),
        (link.clone().with_cost(100.0), any(), false),
        (link.clone().with_cost(2.0), dear_jumps, true),
    ];
    for (link, filter, taken) in cases {
        nav.set_link(id, link).unwrap();
        let path = by_detour(&nav, [-3.0, 0.0, 0.0], [3.0, 0.0, 0.0], &filter);
        assert_eq!((path.status(), links_of(&path) == [id]), (PathStatus::Complete, taken));
    }
}

#[test]
fn a_link_leads_onto_a_surface_that_stands_on_its_side() {
    let data = NavMeshData::bake(&wall_with_doors(&[(8.0, 2.0)]), &settings()).unwrap();
    let pose = Pose::at([100.0, 30.0, 0.0]).with_rotation(Quat::from_rotation_z(std::f32::consts::FRAC_PI_2));
    let on_wall = |x: f32| pose.position + pose.rotation * Vec3::new(x, 0.0, 0.0);
    let mut nav = NavMesh::from(data.clone());
    let wall = nav.add_surface(NavMeshSurface::from(data).with_pose(pose).with_route_layers(2)).unwrap();
    let id = nav.add_link(NavMeshLink::new([15.0, 0.0, 0.0], on_wall(-15.0))).unwrap();
    let (from, to) = ([-15.0, 0.0, 0.0], on_wall(15.0).into());
    let path = by_detour(&nav, from, to, &any());
    assert_eq!((path.status(), links_of(&path)), (PathStatus::Complete, vec![id]));
    assert_near(path.length(), nav.find_path(from, to, &any()).unwrap().length(), 0.01);

    // Two meshes that differ only in a surface's layers share what they have worked out.
    let ends = [from, to].map(|end| nav.locate(end, &any()).unwrap());
    let mut state = Vec::new();
    let mut relayered = nav.clone();
    relayered.set_surface(wall, nav.surface(wall).unwrap().clone().with_route_layers(1)).unwrap();
    relayered.write_state(&mut state);
    let mut search = RouteSearch::new();
    search.set_planner(Planner::Detour);
    for (nav, expected) in
        [(&nav, PathStatus::Partial), (&nav.with_state(&state).unwrap(), PathStatus::Complete)]
    {
        let [from, to] = ends.map(|end| nav.locate(end.position, &any()).unwrap());
        search.begin(nav, from, to, &any().with_route_layers(1), &[]);
        assert_eq!(search.advance(nav, u32::MAX).status, Some(expected));
    }
}

#[test]
fn each_agent_type_keeps_to_its_own_surface() {
    let level = wall_with_doors(&[(0.0, 1.4), (12.0, 4.0)]);
    let mut nav = bake(&level);
    nav.add_surface(
        NavMeshData::bake(&level, &settings().with_radius(1.0).with_agent_type(AgentType(1))).unwrap(),
    )
    .unwrap();
    let length = |kind| {
        by_detour(&nav, [-5.0, 0.0, 0.0], [5.0, 0.0, 0.0], &any().with_agent_type(AgentType(kind))).length()
    };
    assert_near(length(0), 10.0, 0.01);
    assert!(length(1) > 23.0);
}

#[test]
fn link_costs_beyond_detours_room_are_rounded_up_and_reported() {
    let mut nav = islands(2.0);
    let link =
        |cost: f32| NavMeshLink::new([-1.0, 0.0, 0.0], [3.0, 0.0, 0.0]).with_cost(cost).with_route_layers(2);
    for cost in 1..=32 {
        nav.add_link(link(cost as f32)).unwrap();
    }
    assert_eq!(nav.planner_limits(Planner::Detour), []);
    nav.add_link(link(33.0)).unwrap();
    let limits = nav.planner_limits(Planner::Detour);
    let [PlannerLimit::LinkCost { link: id, .. }] = limits[..] else { panic!("{limits:?}") };
    assert_eq!(nav.planner_limits(Planner::Throng), []);
    nav.set_link(id, nav.link(id).unwrap().clone().with_route_layers(1)).unwrap();
    let path = by_detour(&nav, [-5.0, 0.0, 0.0], [7.0, 0.0, 0.0], &any().with_route_layers(1));
    assert_eq!((path.status(), links_of(&path)), (PathStatus::Complete, vec![id]));
    assert_eq!(path.limit(), Some(limits[0]));
}

#[test]
fn a_tile_that_detour_cannot_number_is_left_out_and_reported() {
    let mut level = Level::new();
    level.add_box([0.0, -0.5, 0.0], [120.0, 0.0, 40.0]);
    let mut nav = bake(&level);
    // Each is 34 connections.
    for _ in 0..1000 {
        nav.add_link(NavMeshLink::new([50.0, 0.0, 20.0], [60.0, 0.0, 20.0]).with_width(8.0)).unwrap();
    }
    let limits = nav.planner_limits(Planner::Detour);
    assert!(matches!(limits[..], [PlannerLimit::TileSize { cell: [1, 0], .. }]), "{limits:?}");
    for (from, to, status) in [
        (5.0, 30.0, PathStatus::Complete),
        (5.0, 110.0, PathStatus::Partial),
        (5.0, 55.0, PathStatus::Partial),
        (55.0, 5.0, PathStatus::Partial),
    ] {
        let path = by_detour(&nav, [from, 0.0, 20.0], [to, 0.0, 20.0], &any());
        assert_eq!(
            (path.status(), path.limit()),
            (status, (status == PathStatus::Partial).then_some(limits[0]))
        );
    }
}

#[test]
fn an_opening_too_narrow_for_detour_is_reported() {
    // The wall stands on a rim, and the agent's radius leaves 1 cm or 5 cm of its door.
    for (door, limit) in [(1.01, Some(PlannerLimit::NarrowGap)), (1.05, None)] {
        let nav = bake(&wall_with_doors(&[(5.0, door)]));
        let (from, to) = ([-5.0, 0.0, 5.0], [5.0, 0.0, 5.0]);
        assert!(connects(&nav, from, to));
        let path = by_detour(&nav, from, to, &any());
        assert_eq!((path.status() == PathStatus::Complete, path.limit()), (limit.is_none(), limit));
    }
}

#[test]
fn running_out_of_nodes_is_reported() {
    // 22,500 tiles, each of which Detour enters from up to four sides. A wall makes it try them all.
    let mut level = floor(600.0);
    level.add_box([289.0, 0.0, -300.0], [290.0, 3.0, 295.0]);
    let nav = NavMesh::bake(&level, &settings().with_cell_size(0.5).with_tile_size(8)).unwrap();
    let (from, to) = ([280.0, 0.0, -290.0], [295.0, 0.0, -290.0]);
    let path = by_detour(&nav, from, to, &any());
    assert_eq!((path.status(), path.limit()), (PathStatus::Partial, Some(PlannerLimit::NodePool)));
    assert_eq!(
        nav.find_strict_path_with(Planner::Detour, from, to, &any(), None),
        Err(QueryError::Limit(PlannerLimit::NodePool))
    );
    assert_eq!(nav.find_strict_path(from, to, &any(), None).unwrap().limit(), None);
    assert_eq!(by_detour(&nav, from, [270.0, 0.0, -290.0], &any()).limit(), None);
}
