//! Agents that are steered less often.

use throng::{AgentSettings, Crowd, Detail, Keep, Obstacle, Outline, Snapshot, Vec3};

use crate::trial::{Random, Trial, at, floor, open_floor, rectangle, walker};

const LOWER: [(Detail, usize); 3] = [(Detail::Half, 2), (Detail::Quarter, 4), (Detail::Eighth, 8)];

fn set_all(trial: &mut Trial, detail: impl Fn(usize) -> Detail) {
    for agent in trial.crowd.ids().to_vec() {
        trial.order(agent).set_detail(detail(agent.index()));
    }
}

/// Two blocks of 60 that swap ends in a street with pillars.
fn street() -> Trial {
    let pillars = [-8.0, 6.0].map(|x| rectangle(x, -1.0, x + 2.0, 1.0));
    let mut trial = Trial::new(floor(&[&[rectangle(-40.0, -6.0, 40.0, 6.0)], &pillars[..]].concat(), 0.3));
    let settings = AgentSettings::default().with_radius(0.3).with_speed(1.4);
    for side in [-1.0, 1.0] {
        for agent in trial.block(at(side * 25.0, 0.0), 60, &settings) {
            let start = trial.agent(agent).position();
            trial.order(agent).set_destination(start.with_x(-start.x)).unwrap();
        }
    }
    trial.removes_arrivals = true;
    trial
}

#[test]
fn it_moves_on_every_step_and_is_steered_on_its_share() {
    for (detail, period) in LOWER {
        let mut trial = Trial::of(Crowd::without_mesh());
        // It gains speed in every step in which it is steered.
        let agent = trial.send(at(1.0, 1.0), at(5000.0, 1.0), &walker().with_acceleration(0.25));
        trial.order(agent).set_detail(detail);
        trial.run_for(2.0);
        let mut changes = 0;
        for _ in 0..120 {
            let (position, velocity) = (trial.agent(agent).position(), trial.agent(agent).velocity());
            trial.step();
            assert!(trial.agent(agent).position().distance(position + velocity * trial.dt) < 1e-5);
            changes += usize::from(trial.agent(agent).velocity() != velocity);
        }
        assert_eq!(changes, 120 / period, "{detail:?}");
        assert!((trial.agent(agent).speed() - 1.5).abs() < 0.08, "{:?}", trial.agent(agent));
    }
}

#[test]
fn a_long_step_is_not_kept_for_longer_than_the_limit() {
    let mut trial = Trial::of(Crowd::without_mesh());
    trial.dt = 0.1;
    let agent = trial.send(at(1.0, 1.0), at(5000.0, 1.0), &walker().with_acceleration(0.25));
    trial.order(agent).set_detail(Detail::Eighth);
    for _ in 0..20 {
        let before = trial.agent(agent).velocity();
        trial.run_for(0.3);
        assert!(trial.agent(agent).speed() > before.length());
    }
}

#[test]
fn alone_it_rounds_walls_and_arrives_as_soon() {
    let walls = [
        rectangle(-20.0, -20.0, 20.0, 20.0),
        rectangle(-8.0, -18.0, -7.8, 12.0),
        rectangle(4.0, -12.0, 4.2, 18.0),
    ];
    let seconds = |detail| {
        let mut trial = Trial::new(floor(&walls, 0.5));
        let agent = trial.send(at(-15.0, 2.0), at(15.0, 3.0), &AgentSettings::default());
        trial.order(agent).set_detail(detail);
        trial.assert_arrives_by(agent, 60.0);
        trial.seconds()
    };
    let full = seconds(Detail::Full);
    for (detail, _) in LOWER {
        assert!(seconds(detail) < full * 1.03, "{detail:?}: {} s against {full}", seconds(detail));
    }
}

#[test]
fn it_keeps_out_of_an_outline() {
    let mut random = Random(3);
    for (detail, _) in LOWER {
        let mut trial = Trial::new(open_floor());
        let square = [at(-2.0, -2.0), at(2.0, -2.0), at(2.0, 2.0), at(-2.0, 2.0)];
        trial.crowd.add_obstacle(&Obstacle::outline(Outline::new(square, 2.0, Keep::Out).unwrap())).unwrap();
        for agent in trial.block(at(-12.0, 0.0), 25, &AgentSettings::default()) {
            trial.order(agent).set_destination(at(14.0, 0.0) + random.point(4.0)).unwrap();
        }
        set_all(&mut trial, |_| detail);
        trial.removes_arrivals = true;
        let is_through = trial.reaches(40.0, |trial| {
            for &position in trial.crowd.positions() {
                let outside = (position.abs() - 2.0).max(Vec3::ZERO).length();
                assert!(outside > 0.47, "{detail:?}: {position}");
            }
            trial.is_through()
        });
        assert!(is_through, "{detail:?}");
    }
}

#[test]
fn a_counterflow_gets_through_at_any_mix_of_details() {
    let mut full = street();
    full.assert_through_by(60.0);
    let mixed = |index: usize| [Detail::Full, Detail::Half, Detail::Quarter, Detail::Eighth][index % 4];
    for case in 0..4 {
        let mut trial = street();
        set_all(&mut trial, |index| LOWER.get(case).map_or(mixed(index), |lower| lower.0));
        trial.assert_through_by(full.seconds() * 1.25);
        assert!(trial.usual_share() < 0.03 && trial.worst_share() < 0.25, "{case}: {}", trial.worst_share());
    }
}

#[test]
fn a_new_destination_is_heeded_at_once() {
    for wait in 0..8 {
        let mut trial = Trial::new(open_floor());
        let agent = trial.send(at(-15.0, 0.0), at(19.0, 0.0), &walker());
        trial.order(agent).set_detail(Detail::Eighth);
        (0..60 + wait).for_each(|_| trial.step());
        trial.order(agent).set_destination(at(-10.0, 18.0)).unwrap();
        trial.step();
        assert!(trial.agent(agent).velocity().z > 0.0, "after {wait}");
    }
}

#[test]
fn an_outline_that_appears_ahead_is_heeded_at_once() {
    for wait in 0..8 {
        let mut trial = Trial::new(open_floor());
        let agent = trial.send(at(-15.0, 0.0), at(19.0, 0.0), &AgentSettings::default());
        trial.order(agent).set_detail(Detail::Eighth);
        (0..60 + wait).for_each(|_| trial.step());
        let x = trial.agent(agent).position().x + 0.65;
        let door = [at(x, -30.0), at(x + 0.05, -30.0), at(x + 0.05, 30.0), at(x, 30.0)];
        trial.crowd.add_obstacle(&Obstacle::outline(Outline::new(door, 2.0, Keep::Out).unwrap())).unwrap();
        trial.run_for(0.5);
        assert!(trial.agent(agent).position().x < x - 0.47, "after {wait}");
    }
}

#[test]
fn calls_and_uneven_steps_give_it_no_more_acceleration() {
    let mut random = Random(5);
    let mut trial = Trial::of(Crowd::without_mesh());
    let agent = trial.send(at(1.0, 1.0), at(5000.0, 1.0), &walker().with_acceleration(0.25));
    trial.order(agent).set_detail(Detail::Eighth);
    let (mut seconds, mut unsteered) = (0.0, 0.0);
    for tick in 0..150 {
        trial.dt = random.between(0.025, 0.05);
        if tick % 50 < 20 {
            trial.order(agent).set_heading(0.0).unwrap();
        }
        let before = trial.agent(agent).velocity();
        trial.step();
        seconds += trial.dt;
        unsteered = if trial.agent(agent).velocity() == before { unsteered + trial.dt } else { 0.0 };
        assert!(unsteered <= 0.3 && trial.agent(agent).speed() <= seconds * 0.25 * 1.1, "tick {tick}");
    }
    assert!(trial.agent(agent).speed() > seconds * 0.25 * 0.85);
}

#[test]
fn a_snapshot_in_mid_coast_goes_on_bit_for_bit() {
    let mut trial = street();
    set_all(&mut trial, |index| LOWER[index % 3].0);
    trial.run_for(15.0);
    for _ in 0..8 {
        let saved = Snapshot::from_bytes(&trial.crowd.snapshot().to_bytes()).unwrap();
        let mut copy = Crowd::from_snapshot(trial.crowd.nav_mesh().clone(), &saved).unwrap();
        for _ in 0..9 {
            [&mut trial.crowd, &mut copy].into_iter().for_each(|crowd| crowd.step(1.0 / 30.0).unwrap());
            assert_eq!(copy.state_hash(), trial.crowd.state_hash());
        }
    }
}
