//! Saving, restoring and cloning what changes at run time.

use crate::support::*;

pub fn state_of(nav: &NavMesh) -> Vec<u8> {
    let mut bytes = Vec::new();
    nav.write_state(&mut bytes);
    bytes
}

/// Everything that a crowd could notice: ids, heights, routes and work.
pub fn observe(nav: &NavMesh) -> String {
    let points: Vec<Location> = (0..6).filter_map(|seed| nav.random_point(seed, &any())).collect();
    let routes: Vec<_> = points.windows(2).map(|ends| search(nav, ends[0], ends[1], &any())).collect();
    let mut walls = Vec::new();
    for &at in &points {
        let moved = nav.slide(at, [7.0, 0.0, 3.0], &any()).unwrap();
        nav.walls_near(moved, 3.0, &any(), |a, b| walls.push([a, b]));
    }
    let changes = nav.changes_since(nav.revision().saturating_sub(3)).map(Vec::from_iter);
    format!("{points:?} {routes:?} {walls:?} {changes:?} {} {}", nav.revision(), nav.pending_tiles())
}

/// One random change, then a tick.
pub fn stir(nav: &mut NavMesh, random: &mut Seeded) {
    let mut pick = |ids: Vec<u64>| ids.get(random.below(ids.len().max(1))).copied().unwrap_or(0);
    let carver = CarverId::from_bits(pick(nav.carvers().map(|(id, _)| id.to_bits()).collect()));
    let link = LinkId::from_bits(pick(nav.links().map(|(id, _)| id.to_bits()).collect()));
    let surface = SurfaceId::from_bits(pick(nav.surfaces().map(|(id, _)| id.to_bits()).collect()));
    let (point, volume) = (random.point(55.0), Volume::cuboid(random.point(55.0), [3.0; 3]));
    let copy = nav.surface(surface).unwrap().clone().with_pose(Pose::at(point + Vec3::Y * 9.0));
    // Refusals are part of the history too.
    let _ = match random.below(17) {
        0..=2 => nav.add_carver(volume).map(drop),
        3 => nav.add_carver(Carver::from(volume).with_mode(CarveMode::WhenStationary)).map(drop),
        4 | 5 => nav.move_carver(carver, Pose::at(point)),
        6 => nav.remove_carver(carver).map(drop),
        7 | 8 => nav.add_link(NavMeshLink::new(point, random.point(55.0)).with_width(1.0)).map(drop),
        9 => nav.remove_link(link).map(drop),
        10 => nav.set_tile_loaded(surface, [random.below(3) as i32 - 1, 0], random.below(2) == 0),
        11 => nav.set_surface_enabled(surface, random.below(4) > 0),
        12 => nav.set_surface_pose(
            surface,
            Pose::at(point * 0.1).with_rotation(Quat::from_xyzw(0.0, 0.1, 0.0, 1.0)),
        ),
        13 if nav.surfaces().count() < 3 => nav.add_surface(copy).map(drop),
        14 if nav.surfaces().count() > 1 => nav.remove_surface(surface).map(drop),
        15 => nav.set_carver_enabled(carver, random.below(2) == 0),
        _ => nav.set_area_cost(area::JUMP, random.between(1.0, 3.0)),
    };
    nav.update(0.1);
}

#[test]
fn a_restored_or_cloned_mesh_goes_on_bit_for_bit() {
    let data = NavMeshData::bake(&pillars(2), &settings().with_tile_size(128)).unwrap();
    let reloaded = NavMesh::from(NavMeshData::from_bytes(&data.to_bytes()).unwrap());
    let mut nav = NavMesh::from(data);
    assert_eq!(nav.identity(), reloaded.identity());
    nav.set_rebuild_budget(1);
    for seed in 0..40 {
        let (saved, seen, clone) = (state_of(&nav), observe(&nav), nav.clone());
        let run = |nav: &mut NavMesh| {
            let mut random = Seeded::new(seed);
            (0..5).for_each(|_| stir(nav, &mut random));
            (observe(nav), state_of(nav))
        };
        let future = run(&mut nav);
        for mut copy in [clone, nav.with_state(&saved).unwrap(), reloaded.with_state(&saved).unwrap()] {
            assert!(observe(&copy) == seen && state_of(&copy) == saved, "seed {seed}");
            assert!(run(&mut copy) == future, "seed {seed}");
        }
    }
}

#[test]
fn the_state_of_another_mesh_is_refused() {
    let [one, other] = [10.0, 11.0].map(|side| bake(&floor(side)));
    assert_ne!(one.identity(), other.identity());
    assert!(matches!(one.with_state(&state_of(&other)), Err(DataError::OtherMesh)));
}

#[test]
fn a_filter_survives_its_bytes() {
    let filter = any().with_agent_type(AgentType(3)).with_area_mask(77).with_route_layers(5);
    let filter = filter.with_area_cost(4, 2.5).unwrap().with_snap_distance(1.0, 2.0).unwrap();
    let mut bytes = Vec::new();
    [&filter, &any()].iter().for_each(|filter| filter.write(&mut bytes));
    let mut rest = &bytes[..];
    assert_eq!([(); 2].map(|()| NavMeshQueryFilter::read(&mut rest).unwrap()), [filter, any()]);
    assert!(rest.is_empty() && NavMeshQueryFilter::read(&mut &bytes[..20]).is_err());
}
