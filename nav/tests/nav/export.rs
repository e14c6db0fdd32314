//! The tiles that are exported, as plain Detour links and searches them.

use crate::support::*;

/// Where the first tile ends at the default settings.
const RIM: f32 = 256.0 / 6.0;

fn plain_detour(level: &Level) -> DetourBaseline {
    DetourBaseline::new(&NavMeshData::bake(level, &settings()).unwrap()).unwrap()
}

fn quarter_turns() -> impl Iterator<Item = Pose> {
    let turns = [[0.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0], [0.0, 1.0, 0.0, 0.0], [0.0, -1.0, 0.0, 1.0]];
    turns.into_iter().map(|turn| Pose::IDENTITY.with_rotation(Quat::from_array(turn).normalize()))
}

/// Where Detour's ray from one point to another ends.
fn ray(detour: &mut DetourBaseline, from: Vec3, to: Vec3) -> Vec3 {
    let start = detour.nearest(from, Vec3::splat(0.5)).unwrap();
    detour.raycast(start, to).unwrap().0.position
}

#[test]
fn a_walk_goes_straight_through_each_gap_in_a_row_of_posts_behind_a_rim() {
    for (pose, (gaps, behind)) in quarter_turns().zip([(9, 0.6), (7, 0.8), (10, 1.2), (8, 0.55)]) {
        let (mut level, pitch) = (Level::new(), 38.0 / gaps as f32);
        level.add_box([-10.0, -0.5, -10.0], [65.0, 0.0, 55.0]);
        for z in (0..=gaps).map(|post| 2.0 + post as f32 * pitch) {
            level.add_box([RIM + behind, 0.0, z - 0.4], [RIM + behind + 0.8, 3.0, z + 0.4]);
        }
        let mut detour = plain_detour(&level.placed(pose));
        let lengths = (0..gaps).map(|gap| {
            let z = 2.0 + (gap as f32 + 0.5) * pitch;
            let [from, to] = [RIM - 4.0, RIM + 6.0].map(|x| pose.rotation * Vec3::new(x, 0.0, z));
            detour.find_path(from, to).length()
        });
        // Detour's corridor may still graze the corner of a piece. Another gap would add over a metre.
        let lengths: Vec<f32> = lengths.collect();
        assert!(lengths.iter().all(|length| (9.99..10.3).contains(length)), "{lengths:?}");
    }
}

#[test]
fn one_side_on_a_rim_keeps_any_number_of_neighbours() {
    for (pose, count) in quarter_turns().zip([3, 5, 9, 20]) {
        let (mut level, pitch) = (Level::new(), 40.0 / count as f32);
        level.add_box([-10.0, -0.5, -10.0], [65.0, 0.0, 55.0]);
        for z in (0..count).map(|band| 1.0 + band as f32 * pitch) {
            let band = Volume::from_corners([RIM, -1.0, z], [RIM + 15.0, 1.0, z + pitch / 2.0]);
            level.add_volume(NavMeshModifierVolume::set_area(band, 3));
        }
        let mut detour = plain_detour(&level.placed(pose));
        for z in (0..2 * count).map(|half| 1.0 + (half as f32 + 0.5) * pitch / 2.0) {
            let [from, to] = [RIM - 4.0, RIM + 6.0].map(|x| pose.rotation * Vec3::new(x, LIFT, z));
            assert_at(ray(&mut detour, from, to), to.into(), 0.01);
            assert_at(ray(&mut detour, to, from), from.into(), 0.01);
        }
    }
}

#[test]
fn a_ray_under_a_ramp_along_a_rim_stays_on_the_ground() {
    let mut level = floor(100.0);
    level.add_source(ramp([3.0, 0.0], [19.0, 4.0], 2.0));
    level.add_box([19.0, 3.8, -10.0], [40.0, 4.0, 10.0]);
    let mut detour = plain_detour(&level);
    for (x, side) in (13..39).flat_map(|x| [(x as f32, 1.0), (x as f32, -1.0)]) {
        let [from, to] = [side, -side].map(|z| Vec3::new(x, LIFT, z));
        assert_at(ray(&mut detour, from, to), to.into(), 0.01);
    }
}
