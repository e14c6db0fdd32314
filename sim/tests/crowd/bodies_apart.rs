//! Bodies stay apart whatever their priorities and the steps, and walls keep them apart by themselves.

use throng::nav::Volume;
use throng::{AgentSettings, Crowd, Preset};

use crate::getting_there::two_rooms;
use crate::levels::{bake, open, wall_with_doors};
use crate::trial::{Random, Trial, at, floor, rectangle, walker};
use crate::variants::Variant;

/// The README's bound for a crush.
const CRUSH: f32 = 0.05;

/// Thirty from each side swap rooms through a door of 2 m.
fn swap_rooms(sides: [&AgentSettings; 2], seed: u64) -> Trial {
    let (mut trial, mut random) = (Trial::new(bake(&wall_with_doors(&[(0.0, 2.0)]))), Random(seed));
    trial.removes_arrivals = true;
    for (index, (sign, settings)) in
        (0..30).flat_map(|index| [(index, (1.0, sides[0])), (index, (-1.0, sides[1]))])
    {
        let place = at(6.0 + (index / 6) as f32 * 2.0, (index % 6) as f32 * 2.5 - 6.0) + random.point(0.4);
        trial.send(place * sign, (place + at(4.0, 0.0)) * -sign, settings);
    }
    trial
}

#[test]
fn priority_says_who_backs_out_of_a_passage() {
    for priorities in [[10, 50], [50, 49], [0, 99]] {
        let mut trial = Trial::new(floor(&[two_rooms(8.0, 1.4)], 0.5));
        let pair = [(-5.0, priorities[0]), (5.0, priorities[1])].map(|(x, priority)| {
            trial.send(at(x, 0.0), at(-x * 1.6, 0.0), &walker().with_priority(priority))
        });
        let winner = pair[usize::from(priorities[1] < priorities[0])];
        assert!(trial.reaches(30.0, |trial| pair.iter().any(|&agent| trial.agent(agent).has_arrived())));
        assert!(trial.agent(winner).has_arrived(), "{priorities:?}");
        trial.assert_through_by(30.0);
        trial.assert_overlap_as_stated();
    }
}

#[test]
fn crowds_of_two_priorities_share_a_door() {
    let mut trial =
        swap_rooms([49, 50].map(|priority| AgentSettings::default().with_priority(priority)).each_ref(), 3);
    trial.assert_through_by(120.0);
    assert!(trial.worst_share() <= CRUSH, "{}", trial.worst_share());
}

#[test]
fn in_plain_orca_the_one_with_priority_does_not_see_the_other() {
    for (preset, walks_through) in [(Preset::Orca, true), (Preset::Default, false)] {
        let (mut trial, settings) = (open(), walker().with_preset(preset));
        trial.stand(at(0.0, 0.0), &settings.clone().with_speed(0.0));
        trial.send(at(-5.0, 0.0), at(5.0, 0.0), &settings.with_priority(10));
        trial.run_for(8.0);
        assert_eq!(trial.worst_share() > 0.9, walks_through);
        assert!(walks_through || trial.worst_share() <= CRUSH);
    }
}

#[test]
fn one_with_priority_gets_past_one_who_cannot_dodge() {
    let mut trial = open();
    trial.stand(at(0.0, 0.0), &walker().with_speed(0.0));
    let agent = trial.send(at(-5.0, 0.0), at(5.0, 0.0), &walker().with_priority(10));
    trial.assert_arrives_by(agent, 12.0);
}

#[test]
fn a_long_frame_among_short_ones_presses_nobody_together() {
    let sequences: [fn(u64) -> f32; 3] = [
        |tick| if tick % 60 == 59 { 0.1 } else { 1.0 / 60.0 },
        |tick| if tick % 2 == 1 { 0.1 } else { 0.001 },
        |tick| 0.002 * 500_f32.powf(Random(tick).between(0.0, 1.0).powi(3)),
    ];
    for sequence in sequences {
        let fast = Variant { count: 80, speed: 3.5, width: 5.0, ..Variant::PEOPLE };
        for mut trial in [fast.circle(), fast.door(), fast.counterflow()] {
            let mut seconds = 0.0;
            while !trial.is_through() {
                trial.dt = sequence(trial.crowd.tick());
                trial.step();
                seconds += trial.dt;
                assert!(seconds < 90.0);
            }
            assert!(trial.worst_share() <= CRUSH, "{}", trial.worst_share());
        }
    }
}

#[test]
fn long_steps_take_about_as_long_as_short_ones() {
    let run = |dt, seed| {
        let mut trial = swap_rooms([&AgentSettings::default(); 2], seed);
        trial.dt = dt;
        trial.assert_through_by(200.0);
        assert!(trial.worst_share() <= CRUSH, "{} at {dt}", trial.worst_share());
        trial.seconds()
    };
    let seconds = |dt| (0..24).map(|seed| run(dt, seed)).sum::<f32>() / 24.0;
    let short = seconds(1.0 / 30.0);
    for dt in [0.25, 0.4, 1.0] {
        let long = seconds(dt);
        assert!(long <= short * 1.2, "{long} s at {dt}, and {short} s with short steps");
    }
}

#[test]
fn those_on_two_sides_of_a_thin_wall_do_not_notice_each_other() {
    let mesh = floor(&[rectangle(-20.0, -5.0, 20.0, 5.0), rectangle(-19.0, -0.05, 19.0, 0.05)], 0.3);
    for ways in [[-1.0, 1.0], [1.0, 1.0]] {
        let tracks = [true, false].map(|has_company| {
            let (mut trial, settings) = (Trial::new(mesh.clone()), walker().with_radius(0.3));
            let agent = trial.send(at(-10.0 * ways[0], 0.36), at(10.0 * ways[0], 0.36), &settings);
            if has_company {
                trial.send(
                    at(-9.5 * ways[1], -0.36),
                    at(10.0 * ways[1], -0.36),
                    &settings.clone().with_speed(1.5),
                );
                trial.stand(at(3.0, -0.36), &settings);
            }
            trial.track(agent, 12.0)
        });
        assert!(tracks[0] == tracks[1], "{ways:?}: {} and {} steps", tracks[0].len(), tracks[1].len());
    }
}

#[test]
fn one_who_has_sunk_into_a_large_body_moves_out_though_a_small_one_is_nearer() {
    let mut trial = open();
    let post = |radius: f32| AgentSettings::default().with_radius(radius).with_immovable(true);
    let large = trial.stand(at(0.85, 0.0), &post(0.5));
    for side in [-1.0, 1.0] {
        trial.stand(at(0.1, side * 0.7), &post(0.2));
    }
    let agent = trial.stand(at(0.0, 0.0), &AgentSettings::default());
    trial.order(agent).set_velocity([3.0, 0.0, 0.0]).unwrap();
    trial.run_for(1.0);
    let distance = trial.agent(agent).position().distance(trial.agent(large).position());
    assert!(distance > 0.95, "{distance}");
}

#[test]
fn two_large_bodies_see_each_other_among_many_small() {
    let mut trial = Trial::of(Crowd::without_mesh());
    let (large, small) = (walker().with_radius(1.5), walker().with_radius(0.4));
    let pair = [-1.55, 1.55].map(|x| trial.stand(at(x, 0.0), &large));
    // Two rows behind each, all nearer to its centre than the other is.
    for (side, row, place) in (0..28).map(|index| ([-1.0, 1.0][index % 2], index / 2 % 2, index / 4)) {
        let angle = (place as f32 - 3.0) * 0.45;
        let offset = at(angle.cos(), angle.sin()) * (1.95 + 0.85 * row as f32);
        trial.stand((at(1.55, 0.0) + offset) * side, &small);
    }
    trial.order(pair[0]).set_destination(at(20.0, 0.0)).unwrap();
    trial.order(pair[1]).set_destination(at(-20.0, 0.0)).unwrap();
    trial.step();
    assert!(trial.agent(pair[0]).neighbours().any(|other| other == pair[1]));
    trial.assert_through_by(40.0);
    trial.assert_overlap_as_stated();
}

#[test]
fn a_carver_in_a_full_room_puts_nobody_on_top_of_another() {
    let mut trial = Trial::new(floor(&[rectangle(-5.1, -5.1, 5.1, 5.1)], 0.5));
    for place in 0..100 {
        trial.stand(at((place % 10) as f32 - 4.5, (place / 10) as f32 - 4.5), &AgentSettings::default());
    }
    trial.step();
    let hole = Volume::cuboid(at(0.2, 0.1), [1.6, 3.0, 1.6]);
    trial.crowd.nav_mesh_mut().add_carver(hole).unwrap();
    trial.step();
    let places = trial.crowd.positions();
    assert!(places.iter().all(|place| (*place - at(0.2, 0.1)).abs().max_element() > 1.2));
    let gaps = (0..100).flat_map(|one| (0..one).map(move |other| places[one].distance(places[other])));
    // The middle of four who touch is 0.71 m from each.
    let nearest = gaps.fold(f32::MAX, f32::min);
    assert!(nearest > 0.6, "{nearest}");
}
