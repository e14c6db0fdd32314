//! Several attackers at one target, lines of sight, and holding a position.

use throng::{AgentId, AgentSettings, Order, Vec3};

use crate::getting_there::two_rooms;
use crate::trial::{Trial, at, flat_distance, floor, open_floor, rectangle};

fn attack(trial: &mut Trial, from: Vec3, count: usize, target: AgentId, range: f32) -> Vec<AgentId> {
    let attackers = trial.block(from, count, &AgentSettings::default());
    attackers.iter().for_each(|&agent| trial.order(agent).follow_within(target, range).unwrap());
    attackers
}

fn in_range(trial: &Trial) -> usize {
    trial.crowd.agents().filter(|agent| agent.is_target_in_range()).count()
}

#[test]
fn attackers_fill_the_ring_and_the_rest_wait_behind() {
    // A circle of 1.65 m has room for ten bodies of a metre, and one of 2.4 m for fourteen.
    for (count, range, least) in
        [(6, 1.5, 6), (12, 1.65, 9), (12, 1.75, 9), (30, 1.65, 9), (20, 2.4, 13), (25, 8.0, 25)]
    {
        let mut trial = Trial::new(open_floor());
        let target = trial.stand(at(5.0, 0.0), &AgentSettings::default());
        attack(&mut trial, at(-12.0, 1.0), count, target, range);
        trial.run_for(15.0);
        assert!(in_range(&trial) >= least, "{} of {count} within {range} m", in_range(&trial));
        assert_eq!(trial.top_speed(), 0.0);
        assert!(flat_distance(trial.agent(target).position(), at(5.0, 0.0)) < 0.1);
        trial.assert_overlap_as_stated();
    }
}

#[test]
fn one_who_waits_takes_the_place_of_one_who_falls() {
    let mut trial = Trial::new(open_floor());
    let target = trial.stand(at(5.0, 0.0), &AgentSettings::default());
    let attackers = attack(&mut trial, at(-8.0, 0.0), 16, target, 1.65);
    trial.run_for(12.0);
    let (before, front) = (
        in_range(&trial),
        attackers.iter().copied().filter(|&agent| trial.agent(agent).is_target_in_range()),
    );
    let fallen: Vec<_> = front.take(3).collect();
    trial.crowd.remove_many(fallen).unwrap();
    assert!(trial.reaches(18.0, |trial| in_range(trial) >= before));
}

#[test]
fn a_target_with_its_back_to_a_wall_is_attacked_from_the_open_side() {
    let mut trial = Trial::new(open_floor());
    let target = trial.stand(at(19.5, 0.0), &AgentSettings::default());
    attack(&mut trial, at(5.0, 4.0), 9, target, 1.65);
    trial.run_for(15.0);
    assert!(in_range(&trial) >= 5, "{}", in_range(&trial));
    assert_eq!(trial.top_speed(), 0.0);
}

#[test]
fn a_besieged_target_can_still_be_ordered_away_and_is_chased() {
    let mut trial = Trial::new(open_floor());
    let target = trial.stand(at(0.0, 0.0), &AgentSettings::default().with_speed(2.5));
    attack(&mut trial, at(-8.0, 0.0), 3, target, 1.5);
    trial.run_for(6.0);
    trial.order(target).set_destination(at(15.0, 0.0)).unwrap();
    trial.assert_arrives_by(target, 16.0);
    assert!(trial.reaches(20.0, |trial| in_range(trial) == 3));
}

#[test]
fn an_attack_in_sight_goes_round_a_wall_that_a_plain_one_shoots_through() {
    let mut trial =
        Trial::new(floor(&[rectangle(-20.0, -20.0, 20.0, 20.0), rectangle(0.0, -6.0, 0.5, 6.0)], 0.5));
    let target = trial.stand(at(3.0, 0.0), &AgentSettings::default());
    let [plain, sighted] = [-1.0, 1.0].map(|z| trial.stand(at(-3.0, z), &AgentSettings::default()));
    trial.order(plain).give_order(&Order::attack(target, 10.0)).unwrap();
    trial.order(sighted).give_order(&Order::attack_in_sight(target, 10.0)).unwrap();
    trial.run_for(0.5);
    assert!(trial.agent(plain).is_target_in_range() && !trial.agent(sighted).is_target_in_range());
    let mut speed = trial.agent(sighted).speed();
    assert!(trial.reaches(6.0, |trial| {
        let before = std::mem::replace(&mut speed, trial.agent(sighted).speed());
        assert!(before - speed < 1.2, "from {before} to {speed} m/s");
        trial.agent(sighted).is_target_in_range() && speed == 0.0
    }));
    trial.run_for(2.0);
    let offset = trial.agent(target).position() - trial.agent(sighted).position();
    assert!(trial.agent(sighted).forward().dot(offset.normalize()) > 0.999);
    assert!(trial.agent(sighted).position().x > 0.0);
}

#[test]
fn a_line_that_holds_is_not_moved_by_a_crowd_that_walks_through() {
    let mut trial = Trial::new(open_floor());
    let posts = [-3.0, 0.0, 3.0].map(|z| at(0.0, z));
    let line = trial.crowd.spawn_many(posts, &AgentSettings::default()).unwrap();
    line.iter().for_each(|&agent| trial.order(agent).give_order(&Order::hold()).unwrap());
    for agent in trial.block(at(-10.0, 0.0), 36, &AgentSettings::default()) {
        let start = trial.agent(agent).position();
        trial.order(agent).set_destination(start + at(20.0, 0.0)).unwrap();
    }
    trial.assert_through_by(25.0);
    assert!(line.iter().zip(posts).all(|(&agent, post)| trial.agent(agent).is_holding()
        && flat_distance(trial.agent(agent).position(), post) == 0.0));
    trial.assert_overlap_as_stated();
    trial.order(line[0]).set_destination(at(-9.0, 0.0)).unwrap();
    trial.assert_arrives_by(line[0], 30.0);
}

#[test]
fn a_leader_that_turns_back_is_not_driven_off_by_its_followers() {
    for (width, count) in [1.7, 1.8, 1.9].into_iter().flat_map(|width| [2, 4].map(|count| (width, count))) {
        let mut trial = Trial::new(floor(&[two_rooms(14.0, width)], 0.5));
        let leader = trial.stand(Vec3::ZERO, &AgentSettings::default().with_speed(3.0));
        for follower in trial.block(at(-10.0, -3.0), count, &AgentSettings::default()) {
            trial.order(follower).follow(leader).unwrap();
        }
        trial.run_for(3.0);
        trial.order(leader).set_destination(at(-7.0, 5.0)).unwrap();
        trial.assert_arrives_by(leader, 20.0);
        trial.run_for(10.0);
        assert!(
            trial.top_speed() < 0.1 && flat_distance(trial.agent(leader).position(), at(-7.0, 5.0)) < 1.0
        );
    }
}
