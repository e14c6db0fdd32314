//! What a strategy game asks for: selecting, group orders, attacks and saved games.

use throng::{
    AgentId, AgentSettings, AgentStatus, Bounds, Crowd, CrowdError, CrowdSettings, EventKind, Movement,
    NavMesh, Obstacle, Snapshot, Vec3,
};

use crate::levels::{assert_near, meshless, open};
use crate::trial::{Trial, at, flat_distance, floor, open_floor, rectangle, walker};

fn block(trial: &mut Trial, corner: Vec3, count: usize, settings: &AgentSettings) -> Vec<AgentId> {
    let place = |index: usize| corner + at((index % 8) as f32, (index / 8) as f32) * settings.radius * 2.4;
    (0..count).map(|index| trial.stand(place(index), settings)).collect()
}

#[test]
fn agents_are_found_in_a_box_and_round_a_point() {
    let mut trial = meshless();
    let ids = [at(0.0, 0.0), at(3.0, 4.0), at(-3.0, 1.0)].map(|point| trial.stand(point, &walker()));
    let within = Bounds::new([-1.0, -1.0, -1.0], [3.0, 1.0, 4.0]);
    assert!(trial.crowd.agents_in(within).map(|agent| agent.id()).eq([ids[0], ids[1]]));
    let near =
        |distance| trial.crowd.agents_near(Vec3::ZERO, distance).map(|agent| agent.id()).collect::<Vec<_>>();
    assert_eq!((near(4.9), near(5.0)), (vec![ids[0], ids[2]], ids.to_vec()));
    assert!(near(-1.0).is_empty() && near(f32::NAN).is_empty());
}

#[test]
fn a_ray_picks_the_first_body_that_it_meets() {
    let mut trial = meshless();
    let [near, far] = [5.0, 9.0].map(|x| trial.stand(at(x, 0.0), &walker()));
    let flyer = trial.stand(Vec3::new(9.0, 6.0, 0.0), &walker().with_movement(Movement::Fly));
    let pick = |origin: [f32; 3], direction: [f32; 3], reach| trial.crowd.pick(origin, direction, reach);
    assert_eq!(pick([0.0, 1.0, 0.0], [3.0, 0.0, 0.0], f32::INFINITY), Some((near, 4.5)));
    assert_eq!(pick([5.2, 10.0, 0.0], [0.0, -1.0, 0.0], 100.0), Some((near, 8.0)));
    assert_eq!(pick([9.0, 10.0, 0.0], [0.0, -1.0, 0.0], 100.0), Some((flyer, 3.5)));
    assert_eq!(pick([9.0, 1.0, 0.0], [0.0, 1.0, 0.0], 100.0), Some((far, 0.0)));
    // Over the first one's head, and into the second one's side at a height of 1.5 m.
    let (agent, distance) = pick([0.5, 7.5, 0.0], [4.0, -3.0, 0.0], 100.0).unwrap();
    assert_eq!(agent, far);
    assert_near(distance, 10.0, 1e-4);
    for (origin, direction, reach) in [
        ([0.0, 1.0, 0.0], [1.0, 0.0, 0.0], 4.0),
        ([0.0, 1.0, 0.6], [1.0, 0.0, 0.0], 99.0),
        ([0.0, 2.1, 0.0], [1.0, 0.0, 0.0], 99.0),
        ([0.0, 1.0, 0.0], [-1.0, 0.0, 0.0], 99.0),
        ([0.0, 1.0, 0.0], [0.0; 3], 99.0),
        ([f32::NAN, 1.0, 0.0], [1.0, 0.0, 0.0], 99.0),
    ] {
        assert_eq!(pick(origin, direction, reach), None, "{origin:?} {direction:?}");
    }
}

#[test]
fn a_group_order_skips_the_dead_resumes_the_stopped_and_takes_a_click_on_a_wall() {
    let mut trial =
        Trial::new(floor(&[rectangle(-20.0, -20.0, 20.0, 20.0), rectangle(2.0, -9.0, 19.0, 9.0)], 0.5));
    let units = block(&mut trial, at(-15.0, 0.0), 4, &walker());
    trial.crowd.remove(units[0]).unwrap();
    trial.order(units[1]).set_enabled(false);
    trial.order(units[2]).halt();
    assert!(trial.crowd.send_group(units.clone(), Vec3::NAN).is_err());
    assert!(trial.agent(units[2]).is_stopped());
    assert_eq!(trial.crowd.send_group(units.clone(), at(7.0, 0.0)), Ok(2));
    trial.assert_through_by(20.0);
    for &unit in &units[2..] {
        assert_near(flat_distance(trial.agent(unit).destination().unwrap(), at(1.5, 0.0)), 0.0, 0.02);
    }
}

#[test]
fn members_of_a_group_that_are_pushed_far_off_come_back() {
    let mut trial = open();
    let units = block(&mut trial, at(-12.0, -2.0), 24, &walker());
    trial.crowd.send_group(units.clone(), at(-8.0, 0.0)).unwrap();
    trial.assert_through_by(30.0);
    let furthest = |trial: &Trial| {
        let arrived = trial.crowd.agents().filter(|agent| agent.has_arrived());
        arrived.map(|agent| flat_distance(agent.position(), at(-8.0, 0.0))).fold(0.0, f32::max)
    };
    // A wide plough sweeps through them. Twenty-four need a disc of 4 m, and may stand four radii outside it.
    let plough = Obstacle::disc(at(-24.0, 0.0), 10.0, 2.0).with_velocity(at(1.0, 0.0));
    let plough = trial.crowd.add_obstacle(&plough).unwrap();
    let mut widest = 0.0_f32;
    for _ in 0..15 * 30 {
        trial.step();
        widest = trial.crowd.positions().iter().map(|&at| at.distance(Vec3::X * -8.0)).fold(widest, f32::max);
    }
    trial.crowd.remove_obstacle(plough).unwrap();
    trial.run_for(30.0);
    assert!(widest > 10.0 && trial.is_through() && furthest(&trial) < 6.2, "{widest} {}", furthest(&trial));
}

#[test]
fn an_attacker_gets_within_range_of_a_target_that_walks_away() {
    for (range, speed) in [(1.4, 0.0), (1.4, 0.5), (1.4, 2.0), (6.0, 0.0), (6.0, 3.0)] {
        let mut trial = meshless();
        let prey = trial.send(at(12.0, 0.0), at(500.0, 0.0), &walker().with_speed(speed));
        let hunter = trial.stand(at(0.0, 0.0), &AgentSettings::default().with_stopping_distance(9.0));
        trial.order(hunter).follow_within(prey, range).unwrap();
        let gap = |trial: &Trial| trial.agent(hunter).position().distance(trial.agent(prey).position());
        for _ in 0..30 * 30 {
            trial.step();
            assert_eq!(trial.agent(hunter).is_target_in_range(), gap(&trial) <= range);
        }
        assert!(
            gap(&trial) <= range && gap(&trial) > (range - 1.2).max(0.97),
            "{range} {speed}: {}",
            gap(&trial)
        );
        assert_eq!(trial.count(hunter, EventKind::TargetInRange(prey)), 1, "{range} {speed}");

        trial.crowd.remove(prey).unwrap();
        assert!(!trial.agent(hunter).is_target_in_range());
        trial.step();
        let kinds: Vec<_> = trial.crowd.events().iter().map(|event| event.kind).collect();
        assert_eq!(kinds[..2], [EventKind::TargetOutOfRange(prey), EventKind::TargetLost(prey)]);
    }
}

#[test]
fn attackers_at_the_back_move_up_when_those_in_front_are_gone() {
    let mut trial = open();
    let prey = trial.stand(at(8.0, 0.0), &walker().with_immovable(true));
    let mut pack = block(&mut trial, at(-10.0, -2.0), 30, &walker());
    pack.iter().for_each(|&hunter| trial.order(hunter).follow_within(prey, 1.5).unwrap());
    assert!(matches!(trial.order(pack[0]).follow_within(prey, -1.0), Err(CrowdError::OutOfRange { .. })));
    trial.run_for(20.0);
    while !pack.is_empty() {
        let (front, back): (Vec<_>, Vec<_>) =
            pack.iter().partition(|&&hunter| trial.agent(hunter).is_target_in_range());
        assert!((1..=10).contains(&front.len()), "{} of {}", front.len(), pack.len());
        front.into_iter().for_each(|hunter| trial.crowd.remove(hunter).unwrap());
        pack = back;
        trial.run_for(5.0);
    }
}

#[test]
fn a_saved_game_keeps_its_search_budget_and_says_which_mesh_it_lacks() {
    let mut trial = Trial::new(open_floor());
    trial.crowd.configure(&CrowdSettings::default().with_search_budget(2)).unwrap();
    let units = block(&mut trial, at(-10.0, 0.0), 12, &walker());
    trial.crowd.send_group(units, at(10.0, 0.0)).unwrap();
    let saved = Snapshot::from_bytes(&trial.crowd.snapshot().to_bytes()).unwrap();
    let mut loaded = Trial::of(Crowd::from_snapshot(open_floor(), &saved).unwrap());
    trial.run_for(0.1);
    loaded.run_for(0.1);
    assert!(loaded.crowd.agents().any(|agent| agent.status() == AgentStatus::Pending));
    assert_eq!(loaded.crowd.state_hash(), trial.crowd.state_hash());

    let refusal = |mesh, saved| Crowd::from_snapshot(mesh, saved).unwrap_err().to_string();
    assert!(
        refusal(floor(&[rectangle(-20.0, -20.0, 20.0, 20.0)], 0.4), &saved)
            .contains("baked for other agents")
    );
    let meshless = Crowd::without_mesh().snapshot();
    assert!(refusal(open_floor(), &meshless).contains("had no mesh"));
    assert!(Crowd::from_snapshot(NavMesh::new(), &meshless).unwrap().spawn([900.0; 3], &walker()).is_ok());
}
