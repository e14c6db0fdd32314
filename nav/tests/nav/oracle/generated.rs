//! Levels that need no data: with storeys, areas, carving and links.

use super::judge::Judge;
use crate::support::*;

const MUD: u8 = 3;
const WATER: u8 = 20;
/// No path of ours costs more than Detour's by more than this share: on ground of one cost, with links,
/// and across areas of different cost.
const LONGER: f32 = 0.10;
const LONGER_WITH_LINKS: f32 = 0.15;
const DEARER: f32 = 0.15;

/// The queries of the long test on which the two are known to disagree, all on carved ground.
const KNOWN: &[&str] = &[
    // Among slivers under a millimetre wide, our `sight` refuses a leg of Detour's path that its raycast accepts.
    "no sight from [-2.3883772, 0.083333336, -50.15313]",
];

/// Pillars, a ramp to an upper floor, a roof that nothing leads to, and patches of two areas.
fn yard(seed: u64) -> Level {
    let (mut level, mut random) = (pillars(seed), Seeded::new(!seed));
    level.add_source(ramp([3.0, 0.0], [19.0, 4.0], 2.0));
    level.add_box([19.0, 3.8, -10.0], [40.0, 4.0, 10.0]).add_box([-40.0, 0.0, -40.0], [-25.0, 5.0, -25.0]);
    for area in [MUD, WATER].repeat(5) {
        let patch = Volume::cylinder(random.point(55.0), random.between(3.0, 12.0), 1.0);
        level.add_volume(NavMeshModifierVolume::set_area(patch, area));
    }
    level
}

fn carve(nav: &mut NavMesh, random: &mut Seeded) {
    for _ in 0..40 {
        let hole = Volume::cuboid(random.point(55.0), [random.between(1.0, 25.0), 2.0, 1.0]);
        nav.add_carver(hole.with_rotation(Quat::from_rotation_y(random.between(0.0, 3.0)))).unwrap();
    }
    nav.flush();
}

fn judge(nav: &NavMesh, filter: &NavMeshQueryFilter, count: usize, share: f32) {
    let mut judge = Judge::new(nav, filter);
    judge.paths(count, share);
    judge.points_rays_and_slides(5 * count);
    judge.conclude(KNOWN);
}

fn baked(seed: u64, count: usize) {
    judge(&bake(&yard(seed)), &any(), count, LONGER);
    judge(&NavMesh::bake(&pillars(seed), &settings().with_tile_size(48)).unwrap(), &any(), count, LONGER);
}

fn carved_and_masked(seed: u64, count: usize) {
    let mut nav = bake(&yard(seed));
    carve(&mut nav, &mut Seeded::new(seed));
    nav.set_tile_loaded(only_surface(&nav), [-1, 1], false).unwrap();
    judge(&nav, &any(), count, LONGER);
    judge(&nav, &any().with_area_mask(!(1 << WATER)), count, LONGER);
}

fn linked(seed: u64, count: usize) {
    let (mut nav, mut random) = (bake(&yard(seed)), Seeded::new(seed));
    carve(&mut nav, &mut random);
    for index in 0..24 {
        let [from, to] = [(); 2].map(|()| nav.random_point(random.next(), &any()).unwrap().position);
        let link = NavMeshLink::new(from, to).with_two_way(index % 2 == 0).with_enabled(index % 7 != 0);
        let link =
            link.with_width((index % 3) as f32).with_area(if index % 5 == 0 { WATER } else { area::JUMP });
        nav.add_link(if index % 4 == 0 { link.with_cost(1.5) } else { link }).unwrap();
    }
    for filter in [any(), any().with_area_mask(!(1 << WATER))] {
        let mut judge = Judge::new(&nav, &filter);
        judge.paths(count, LONGER_WITH_LINKS);
        judge.conclude(KNOWN);
    }
}

fn weighted(seed: u64, count: usize) {
    let (mut nav, filter) = (bake(&yard(seed)), any().with_area_cost(WATER, 5.0).unwrap());
    nav.set_area_cost(MUD, 2.0).unwrap();
    let mut judge = Judge::new(&nav, &filter);
    judge.paths(count, DEARER);
    judge.conclude(KNOWN);
}

#[test]
fn detour_agrees_on_baked_ground() {
    baked(6, 300);
}

#[test]
fn detour_agrees_on_carved_and_forbidden_ground() {
    carved_and_masked(7, 300);
}

#[test]
fn detour_agrees_over_links() {
    linked(8, 300);
}

#[test]
fn detour_agrees_across_dear_ground() {
    weighted(9, 300);
}

/// The route crosses a rim of 34 m near its end, where the landmarks' own search comes by a longer way.
#[test]
fn a_long_side_does_not_mislead_the_landmarks() {
    let (nav, from, to) = (bake(&yard(19)), [14.7, 0.0, 41.0], [43.9, 0.0, -38.0]);
    let [ours, theirs] = [Planner::Throng, Planner::Detour]
        .map(|planner| nav.find_path_with(planner, from, to, &any()).unwrap().length());
    assert!(ours <= theirs * 1.01, "{ours} against {theirs}");
}

#[test]
#[ignore = "long"]
fn detour_agrees_on_many_levels() {
    for seed in 10..20 {
        for (index, check) in [baked, carved_and_masked, linked, weighted].iter().enumerate() {
            println!("seed {seed}, check {index}");
            check(seed, 500);
        }
    }
}
