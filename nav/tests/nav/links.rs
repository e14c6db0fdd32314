//! Ways between points of the mesh.

use crate::support::*;

/// Two 8 m platforms with their near edges at x = 0 and x = `gap`.
fn platforms(gap: f32) -> NavMesh {
    let mut level = Level::new();
    level.add_box([-8.0, -1.0, -4.0], [0.0, 0.0, 4.0]).add_box([gap, -1.0, -4.0], [gap + 8.0, 0.0, 4.0]);
    NavMesh::bake(&level, &settings().with_tile_size(48)).unwrap()
}

fn bridge(gap: f32) -> NavMeshLink {
    NavMeshLink::new([-1.0, 0.0, 0.0], [gap + 1.0, 0.0, 0.0])
}

const WEST: [f32; 3] = [-4.0, 0.0, 0.0];
const EAST: [f32; 3] = [7.0, 0.0, 0.0];

#[test]
fn a_long_link_works_whichever_tile_loads_first() {
    let mut nav = platforms(100.0);
    let (link, surface, goal) = (nav.add_link(bridge(100.0)).unwrap(), only_surface(&nav), [105.0, 0.0, 0.0]);
    let cells: Vec<_> = nav.surface(surface).unwrap().data.tile_cells().collect();
    for order in [cells.clone(), cells.iter().rev().copied().collect()] {
        for loaded in [false, true] {
            order.iter().for_each(|&cell| nav.set_tile_loaded(surface, cell, loaded).unwrap());
        }
        let path = nav.find_strict_path(WEST, goal, &any(), None).unwrap();
        assert_near(path.length(), 109.0, 1e-3);
        assert_eq!(
            path.corners().iter().map(|corner| corner.link).collect::<Vec<_>>(),
            [None, Some(link), None, None]
        );
    }
    for (loaded, expected) in [(false, PathStatus::Partial), (true, PathStatus::Complete)] {
        [[12, 0], [12, -1]].into_iter().for_each(|cell| nav.set_tile_loaded(surface, cell, loaded).unwrap());
        assert_eq!((status(&nav, WEST, goal), nav.is_link_attached(link)), (expected, loaded));
    }
}

#[test]
fn a_one_way_link_leads_one_way() {
    let mut nav = platforms(3.0);
    nav.add_link(bridge(3.0).with_two_way(false)).unwrap();
    let [west, east] = [WEST, EAST].map(|point| nav.locate(point, &any()).unwrap());
    assert!(nav.is_reachable(west, east, &any()) && !nav.is_reachable(east, west, &any()));
    let back = nav.find_path(EAST, WEST, &any()).unwrap();
    assert_eq!(back.status(), PathStatus::Partial);
    assert_at(back.corners()[1].position, [3.5, LIFT, 0.0], 1e-3);

    let mut routed = RouteSearch::new();
    assert_eq!(
        GoalField::new(&nav, east, &any()).route(&nav, west, &mut routed).status,
        Some(PathStatus::Complete)
    );
    assert_eq!(routed.corners(), search(&nav, west, east, &any()).1);
    assert_eq!(
        GoalField::new(&nav, west, &any()).route(&nav, east, &mut routed).status,
        Some(PathStatus::Partial)
    );
    assert!((0..50).all(|seed| nav.random_reachable_point(east, seed, &any()).unwrap().position.x > 3.0));
}

#[test]
fn what_links_lead_to_is_reachable_and_nothing_else() {
    const ISLANDS: usize = 12;
    let middle = |island: usize| Vec3::X * island as f32 * 8.0;
    let mut level = Level::new();
    for island in 0..ISLANDS {
        level.add_box(middle(island) - Vec3::new(2.0, 1.0, 2.0), middle(island) + Vec3::new(2.0, 0.0, 2.0));
    }
    let (bare, filter) = (bake(&level), any().with_area_mask(!(1 << 5)));
    for seed in 0..30 {
        let (mut nav, mut random) = (bare.clone(), Seeded::new(seed));
        let mut leads = [[false; ISLANDS]; ISLANDS];
        for _ in 0..16 {
            let (from, is_allowed, two_way) =
                (random.below(ISLANDS), random.below(4) > 0, random.below(3) == 0);
            let to = (from + 1 + random.below(ISLANDS - 1)) % ISLANDS;
            let link = NavMeshLink::new(middle(from), middle(to)).with_two_way(two_way);
            nav.add_link(link.with_area(if is_allowed { 4 } else { 5 })).unwrap();
            leads[from][to] |= is_allowed;
            leads[to][from] |= is_allowed && two_way;
        }
        nav.flush();
        let on = |island: usize| nav.locate(middle(island), &filter).unwrap();
        for from in 0..ISLANDS {
            let mut reached = [false; ISLANDS];
            reached[from] = true;
            for _ in 0..ISLANDS {
                reached = std::array::from_fn(|to| {
                    reached[to] || (0..ISLANDS).any(|via| reached[via] && leads[via][to])
                });
            }
            assert_eq!(
                std::array::from_fn(|to| nav.is_reachable(on(from), on(to), &filter)),
                reached,
                "seed {seed}"
            );
            // Each draw asks about several islands in turn.
            let mut drawn = [false; ISLANDS];
            for draw in 0..200 {
                let point = nav.random_reachable_point(on(from), draw, &filter).unwrap().position;
                drawn[(point.x / 8.0).round() as usize] = true;
            }
            assert_eq!(drawn, reached, "seed {seed}");
        }
    }
}

#[test]
fn a_wide_link_is_crossed_where_it_suits_the_route() {
    let mut nav = platforms(3.0);
    nav.add_link(bridge(3.0).with_width(4.0)).unwrap();
    for (z, crossing) in [(1.5, 1.5), (-1.0, -1.0), (3.4, 2.0)] {
        let path = nav.find_strict_path([-4.0, 0.0, z], [7.0, 0.0, z], &any(), None).unwrap();
        assert_at(path.corners()[1].position, [-1.0, LIFT, crossing], 1e-3);
        assert_at(path.corners()[2].position, [4.0, LIFT, crossing], 1e-3);
    }
}

#[test]
fn a_link_is_taken_only_if_allowed_and_cheaper() {
    let mut nav = bake(&wall_with_doors(&[(8.0, 2.0)]));
    let over = NavMeshLink::new([-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]).with_area(5);
    let id = nav.add_link(over.clone()).unwrap();
    let mut takes = |link: NavMeshLink, filter: NavMeshQueryFilter| {
        nav.set_link(id, link).unwrap();
        nav.find_path(WEST, EAST, &filter).unwrap().corners().iter().any(|corner| corner.link == Some(id))
    };
    // The way through the door is about 8 m longer, so the 2 m link pays up to a cost of about 5.
    assert!(takes(over.clone(), any()) && takes(over.clone().with_cost(4.0), any()));
    assert!(
        !takes(over.clone().with_cost(6.0), any())
            && !takes(over.clone(), any().with_area_cost(5, 6.0).unwrap())
    );
    assert!(
        !takes(over.clone(), any().with_area_mask(!(1 << 5)))
            && !takes(over.clone().with_enabled(false), any())
    );
    assert!(!takes(over.clone().with_route_layers(2), any().with_route_layers(1)));
    assert!(!takes(over.with_agent_type(AgentType(4)), any()));
}

#[test]
fn a_link_can_be_moved_and_removed() {
    let mut nav = platforms(3.0);
    let id = nav.add_link(bridge(3.0)).unwrap();
    nav.set_link(id, NavMeshLink::new([-1.0, 0.0, 3.0], [4.0, 0.0, 3.0])).unwrap();
    assert_at(nav.find_path(WEST, EAST, &any()).unwrap().corners()[1].position, [-1.0, LIFT, 3.0], 1e-3);
    assert_says(nav.set_link(id, bridge(3.0).with_cost(0.5)).unwrap_err(), &["link cost is 0.5"]);
    assert!(nav.add_link(NavMeshLink::new([f32::NAN; 3], EAST)).is_err());
    nav.remove_link(id).unwrap();
    assert_eq!(status(&nav, WEST, EAST), PathStatus::Partial);
    let next = nav.add_link(bridge(3.0)).unwrap();
    assert!(next != id && nav.link(id).is_none());
    assert_eq!(nav.remove_link(id), Err(EditError::Stale));
}

#[test]
fn a_long_route_finds_a_link_that_cuts_it_short() {
    let mut level = pillars(2);
    level.add_box([-1.0, 0.0, -60.0], [1.0, 5.0, 50.0]);
    let mut nav = NavMesh::bake(&level, &settings().with_radius(0.25)).unwrap();
    let spot = |point: [f32; 3]| nav.sample(point, 2.4, &any()).unwrap().position;
    let [from, entry, exit, to] =
        [[-40.0, 0.0, -30.0], [-4.0, 0.0, -55.0], [4.0, 0.0, -55.0], [40.0, 0.0, -30.0]].map(spot);
    let length = |nav: &NavMesh, from, to| nav.find_strict_path(from, to, &any(), None).unwrap().length();
    let over = length(&nav, from, entry) + entry.distance(exit) + length(&nav, exit, to);
    assert!(length(&nav, from, to) > 1.5 * over);
    nav.add_link(NavMeshLink::new(entry, exit)).unwrap();
    assert!(length(&nav, from, to) < 1.05 * over);
}
