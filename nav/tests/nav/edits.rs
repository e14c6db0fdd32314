//! What is kept up edit by edit is what the same mesh has when it is built in one go.

use crate::support::*;

/// Small tiles, walls with doors, and a strip of another area.
fn maze() -> NavMeshData {
    let mut level = floor(40.0);
    for line in [-10.0, 0.0, 10.0] {
        for (from, to) in [(-20.0, -16.0), (-14.0, 4.0), (6.0, 20.0)] {
            level
                .add_box([line, 0.0, from], [line + 0.2, 3.0, to])
                .add_box([from, 0.0, line], [to, 3.0, line + 0.2]);
        }
    }
    level.add_volume(NavMeshModifierVolume::set_area(Volume::cuboid([5.0, 0.0, 0.0], [3.0, 2.0, 50.0]), 3));
    NavMeshData::bake(&level, &settings().with_tile_size(32)).unwrap()
}

fn built_in_one_go(edited: &NavMesh, data: &NavMeshData, unloaded: &[[i32; 2]]) -> NavMesh {
    let mut nav = NavMesh::new();
    edited.carvers().for_each(|(_, carver)| _ = nav.add_carver(carver.clone()).unwrap());
    edited.links().for_each(|(_, link)| _ = nav.add_link(link.clone()).unwrap());
    let surface = nav.add_surface(data.clone()).unwrap();
    unloaded.iter().for_each(|&cell| nav.set_tile_loaded(surface, cell, false).unwrap());
    nav
}

/// Who reaches whom, by a search through the polygons too, and some random points.
fn answers(nav: &NavMesh) -> impl PartialEq + std::fmt::Debug + use<> {
    let points: Vec<_> = (0..14).map(|seed| nav.random_point(seed, &any()).unwrap()).collect();
    let mut lengths = Vec::new();
    for filter in [any(), any().with_area_mask(!(1 << 3))] {
        let open = || {
            points.iter().filter(|point| filter.area_mask() >> nav.area_of(point.polygon).unwrap() & 1 == 1)
        };
        for (&from, &to) in open().flat_map(|from| open().map(move |to| (from, to))) {
            let (progress, corners) = search(nav, from, to, &filter);
            assert_eq!(
                progress.status == Some(PathStatus::Complete),
                nav.is_reachable(from, to, &filter),
                "{from:?} {to:?}"
            );
            lengths.push((nav.is_reachable(from, to, &filter), route_length(from, &corners)));
        }
    }
    let attached: Vec<_> = nav.links().map(|(link, _)| nav.is_link_attached(link)).collect();
    (points.iter().map(|point| point.position).collect::<Vec<_>>(), lengths, attached, nav.polygon_count())
}

#[test]
fn any_order_of_edits_gives_the_mesh_that_is_built_in_one_go() {
    let data = maze();
    let cells: Vec<_> = data.tile_cells().collect();
    for seed in 0..4 {
        let (mut nav, mut random, mut unloaded) =
            (NavMesh::from(data.clone()), Seeded::new(seed), Vec::new());
        let mut saved = Vec::new();
        for _ in 0..60 {
            let carvers: Vec<_> = nav.carvers().map(|(id, _)| id).collect();
            let links: Vec<_> = nav.links().map(|(id, _)| id).collect();
            match random.below(9) {
                0..3 => {
                    let size = if random.below(2) == 0 { [0.3, 2.0, 25.0] } else { [25.0, 2.0, 0.3] };
                    nav.add_carver(Volume::cuboid(random.point(18.0).with_y(0.5), size)).unwrap();
                }
                3 | 4 if !carvers.is_empty() => {
                    _ = nav.remove_carver(carvers[random.below(carvers.len())]).unwrap()
                }
                5 => {
                    let [from, to] = [random.point(19.0), random.point(19.0)].map(|end| end.with_y(0.0));
                    nav.add_link(NavMeshLink::new(from, to).with_two_way(random.below(2) == 0)).unwrap();
                }
                6 if !links.is_empty() => _ = nav.remove_link(links[random.below(links.len())]).unwrap(),
                7 => {
                    let cell = unloaded
                        .first()
                        .copied()
                        .filter(|_| random.below(2) == 0)
                        .unwrap_or(cells[random.below(cells.len())]);
                    let is_loaded = unloaded.extract_if(.., |other| *other == cell).count() > 0;
                    unloaded.extend((!is_loaded).then_some(cell));
                    nav.set_tile_loaded(only_surface(&nav), cell, is_loaded).unwrap();
                }
                _ if random.below(2) == 0 || saved.is_empty() => {
                    saved.push((crate::state::state_of(&nav), unloaded.clone()))
                }
                _ => {
                    let (state, cells) = saved.swap_remove(random.below(saved.len()));
                    (nav, unloaded) = (nav.with_state(&state).unwrap(), cells);
                }
            }
            nav.flush();
            assert_eq!(answers(&nav), answers(&built_in_one_go(&nav, &data, &unloaded)), "seed {seed}");
        }
    }
}

#[test]
fn asking_before_building_agrees_with_building_and_changes_nothing() {
    let (nav, mut random, mut counts) = (NavMesh::from(maze()), Seeded::new(9), [0; 2]);
    let (state, ends) =
        (crate::state::state_of(&nav), [[-18.0, 0.0, -18.0], [18.0, 0.0, -18.0], [-5.0, 0.0, 8.0]]);
    for _ in 0..300 {
        let wall = Volume::cuboid(
            random.point(18.0).with_y(0.5),
            [random.between(0.2, 12.0), 2.0, random.between(0.2, 12.0)],
        );
        let mut built = nav.clone();
        built.add_carver(wall.clone()).unwrap();
        built.flush();
        let is_kept = |to| {
            covers(&built, ends[0])
                && covers(&built, to)
                && connects(&built, ends[0], to) == connects(&nav, ends[0], to)
        };
        let is_cut = !ends.into_iter().all(is_kept);
        assert_eq!(nav.would_cut_off(&wall, ends, &any()), Ok(is_cut), "{wall:?}");
        counts[usize::from(is_cut)] += 1;
    }
    assert!(counts[0] > 20 && counts[1] > 20 && crate::state::state_of(&nav) == state, "{counts:?}");

    let wall = Volume::cuboid([0.0; 3], [1.0; 3]);
    assert_says(
        nav.would_cut_off(&wall, [[99.0, 0.0, 0.0]], &any()).unwrap_err(),
        &["too far from the mesh"],
    );
    let broken = Volume::cuboid([f32::NAN, 0.0, 0.0], [1.0; 3]);
    assert!(matches!(nav.would_cut_off(&broken, ends, &any()), Err(CutOffError::Volume(_))));
}
