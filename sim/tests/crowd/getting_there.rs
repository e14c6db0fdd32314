//! Small scenes in which other crowds deadlock, overlap or never rest.

use std::f32::consts::TAU;

use throng::{AgentSettings, Crowd, EventKind, Keep, Obstacle, Outline, Vec3};

use crate::levels::{bake, platforms};
use crate::trial::{Random, Trial, at, flat_distance, floor, open_floor, rectangle, ring, walker};

fn on_circle(count: usize, radius: f32) -> impl Iterator<Item = Vec3> {
    (0..count)
        .map(move |index| TAU * index as f32 / count as f32)
        .map(move |angle| at(angle.cos(), angle.sin()) * radius)
}

#[test]
fn an_agent_whose_route_failed_is_not_through() {
    let mut trial = Trial::new(bake(&platforms()));
    let agent = trial.stand(at(-8.0, 0.0), &walker());
    trial.order(agent).set_destination_strict(at(-3.0, 0.0), Default::default()).unwrap();
    trial.run_for(0.5);
    trial.order(agent).set_position(at(8.0, 0.0)).unwrap();
    assert!(!trial.reaches(20.0, Trial::is_through));
    assert_eq!((trial.count(agent, EventKind::RouteFailed), trial.agent(agent).destination()), (1, None));
    trial.order(agent).set_destination(at(3.0, 0.0)).unwrap();
    trial.assert_through_by(30.0);
}

#[test]
fn an_exact_head_on_pair_passes() {
    for (start, range) in [
        (at(5.0, 0.0), 5.0),
        (at(0.0, 5.0), 5.0),
        (at(1.0, 1.0).normalize() * 5.0, 5.0),
        (at(5.0, 0.0), 10.0),
    ] {
        let mut trial = Trial::new(open_floor());
        for agent in
            [start, -start].map(|from| trial.send(from, -from, &walker().with_neighbour_range(range)))
        {
            trial.assert_arrives_by(agent, 8.0);
        }
        trial.assert_overlap_as_stated();
    }
}

#[test]
fn a_symmetric_circle_clears() {
    for (count, deadline) in [(8, 25.0), (32, 40.0)] {
        let mut trial = Trial::new(open_floor());
        let agents: Vec<_> = on_circle(count, 10.0).map(|from| trial.send(from, -from, &walker())).collect();
        agents.into_iter().for_each(|agent| trial.assert_arrives_by(agent, deadline));
        trial.assert_overlap_as_stated();
    }
}

/// Two rooms `room` metres square, joined by a passage from x = -3 to 3.
pub fn two_rooms(room: f32, passage: f32) -> String {
    let (far, side, lane) = (3.0 + room, room / 2.0, passage / 2.0);
    let half = [(-far, -side), (-3.0, -side), (-3.0, -lane), (3.0, -lane), (3.0, -side), (far, -side)];
    ring(&[half, half.map(|(x, z)| (-x, -z))].concat())
}

#[test]
fn one_of_two_backs_out_of_a_one_lane_passage() {
    let mut trial = Trial::new(floor(&[two_rooms(8.0, 1.4)], 0.5));
    for agent in [-6.0, 6.0].map(|x| trial.send(at(x, 0.0), at(-x, 0.0), &walker())) {
        trial.assert_arrives_by(agent, 30.0);
    }
    trial.assert_overlap_as_stated();
}

#[test]
fn backing_out_follows_a_winding_passage() {
    let outline = [
        (-11.0, -4.0),
        (-3.0, -4.0),
        (-3.0, -0.7),
        (0.7, -0.7),
        (0.7, 5.3),
        (4.0, 5.3),
        (4.0, 2.0),
        (12.0, 2.0),
        (12.0, 10.0),
        (4.0, 10.0),
        (4.0, 6.7),
        (-0.7, 6.7),
        (-0.7, 0.7),
        (-3.0, 0.7),
        (-3.0, 4.0),
        (-11.0, 4.0),
    ];
    let mut trial = Trial::new(floor(&[ring(&outline)], 0.5));
    let ends = [at(-7.0, 0.0), at(8.0, 6.0)];
    for agent in [0, 1].map(|end| trial.send(ends[end], ends[1 - end], &walker())) {
        trial.assert_arrives_by(agent, 40.0);
    }
    trial.assert_overlap_as_stated();
}

#[test]
fn a_walker_goes_round_a_pillar_that_routes_do_not_know() {
    for turn in [0.0, TAU / 32.0] {
        let mut trial = Trial::new(open_floor());
        let corners = on_circle(16, 2.0).map(|corner| corner.rotate_y(turn));
        trial.crowd.add_obstacle(&Obstacle::outline(Outline::new(corners, 2.0, Keep::Out).unwrap())).unwrap();
        let agent = trial.send(at(-8.0, 0.0), at(8.0, 0.0), &walker());
        assert!(trial.reaches(14.0, |trial| {
            let apothem = 2.0 * (TAU / 32.0).cos();
            assert!(flat_distance(trial.agent(agent).position(), Vec3::ZERO) >= apothem + 0.5 - 0.05);
            trial.agent(agent).has_arrived()
        }));
    }
}

#[test]
fn a_plugged_door_is_walked_round_or_reported() {
    let walls = [
        rectangle(-20.0, -20.0, 20.0, 20.0),
        rectangle(-0.1, -19.9, 0.1, -0.7),
        rectangle(-0.1, 0.7, 0.1, 7.3),
        rectangle(-0.1, 8.7, 0.1, 19.9),
    ];
    for reroutes in [true, false] {
        let mut trial = Trial::new(floor(&walls, 0.5));
        trial.stand(Vec3::ZERO, &walker().with_immovable(true));
        let agent = trial.send(at(-5.0, 0.0), at(5.0, 0.0), &walker().with_reroute_round_jams(reroutes));
        assert_eq!(trial.reaches(8.0, |trial| trial.agent(agent).is_blocked()), !reroutes);
        assert_eq!(trial.reaches(15.0, |trial| trial.agent(agent).has_arrived()), reroutes);
        trial.run_for(10.0);
        assert_eq!(
            [EventKind::Blocked, EventKind::Unblocked].map(|kind| trial.count(agent, kind)),
            [usize::from(!reroutes), 0]
        );
    }
}

#[test]
fn an_idle_crowd_makes_way_and_returns() {
    let mut trial = Trial::new(floor(&[rectangle(-20.0, -3.5, 20.0, 3.5)], 0.5));
    let posts: Vec<_> =
        (0..25).map(|index| at((index % 5 - 2) as f32, (index / 5 - 2) as f32) * 1.3).collect();
    let idlers: Vec<_> = posts.iter().map(|&post| trial.stand(post, &walker())).collect();
    let agent = trial.send(at(-8.0, 0.0), at(8.0, 0.0), &walker());
    trial.assert_arrives_by(agent, 25.0);
    trial.run_for(10.0);
    trial.assert_overlap_as_stated();
    for (idler, post) in idlers.into_iter().zip(posts) {
        assert!(
            flat_distance(trial.agent(idler).position(), post) <= 0.5,
            "{:?} for {post}",
            trial.agent(idler)
        );
    }
    assert_eq!(trial.top_speed(), 0.0);
}

#[test]
fn an_idler_in_a_one_lane_passage_is_no_wall() {
    let mut trial = Trial::new(floor(&[two_rooms(8.0, 1.4)], 0.5));
    let idler = trial.send(at(1.0, 0.0), at(0.0, 0.0), &walker());
    let agent = trial.send(at(-6.0, 0.0), at(9.0, 0.0), &walker());
    trial.assert_arrives_by(agent, 20.0);
    trial.run_for(10.0);
    trial.assert_arrives_by(idler, 30.0);
    trial.assert_overlap_as_stated();
}

#[test]
fn an_immovable_agent_stays_put() {
    let (mut trial, mut random) = (Trial::new(open_floor()), Random(8));
    trial.removes_arrivals = true;
    let post = trial.stand(Vec3::ZERO, &walker().with_immovable(true));
    let (start, mut walkers) = (trial.agent(post).position(), Vec::new());
    for second in 0..34 {
        if second < 20 {
            let z = random.between(-0.4, 0.4);
            walkers.push(trial.send(at(-8.0, z), at(8.0, z), &walker()));
        }
        trial.run_for(1.0);
        assert!(second < 13 || walkers.get(second - 13).is_none_or(|&agent| !trial.crowd.contains(agent)));
        assert_eq!(trial.agent(post).position(), start);
    }
    trial.assert_overlap_as_stated();
}

#[test]
fn a_group_comes_to_rest_at_a_shared_goal() {
    for (count, reach) in [(2, 1.5), (50, 6.0)] {
        let mut trial = Trial::new(open_floor());
        let agents: Vec<_> =
            on_circle(count, 12.0).map(|from| trial.send(from, Vec3::ZERO, &walker())).collect();
        trial.run_for(25.0);
        assert!(
            !trial.reaches(30.0, |trial| !trial.is_through() || trial.top_speed() >= 0.05),
            "{count} at {} s",
            trial.seconds()
        );
        trial.assert_overlap_as_stated();
        for agent in agents {
            assert!(
                flat_distance(trial.agent(agent).position(), Vec3::ZERO) <= reach,
                "{:?}",
                trial.agent(agent)
            );
            assert_eq!(trial.count(agent, EventKind::Arrived), 1);
        }
    }
}

#[test]
fn a_goal_under_an_immovable_agent_is_reached_as_nearly_as_can_be() {
    let mut trial = Trial::new(open_floor());
    trial.stand(Vec3::ZERO, &walker().with_immovable(true));
    let agent = trial.send(at(-5.0, 0.0), at(0.1, 0.0), &walker());
    trial.assert_through_by(12.0);
    assert!(trial.agent(agent).remaining_distance().unwrap() < 1.4);
}

fn elbow(width: f32, leg: f32) -> String {
    ring(&[(0.0, 0.0), (leg, 0.0), (leg, width), (width, width), (width, leg), (0.0, leg)])
}

#[test]
fn opposing_files_pass_on_a_walkway_with_a_bend() {
    let mut trial = Trial::new(floor(&[elbow(4.0, 20.0)], 0.5));
    trial.removes_arrivals = true;
    for place in (0..6).map(|index| 19.0 - 2.0 * index as f32) {
        trial.send(at(place, 2.0), at(2.0, 19.0), &walker());
        trial.send(at(2.0, place), at(19.0, 2.0), &walker());
    }
    trial.assert_through_by(60.0);
}

#[test]
fn a_jam_at_a_door_presses_nobody_through_the_wall() {
    let outline = [
        (-10.0, -5.0),
        (0.0, -5.0),
        (0.0, -0.6),
        (0.2, -0.6),
        (0.2, -5.0),
        (8.0, -5.0),
        (8.0, 5.0),
        (0.2, 5.0),
        (0.2, 0.6),
        (0.0, 0.6),
        (0.0, 5.0),
        (-10.0, 5.0),
    ];
    let mut trial = Trial::new(floor(&[ring(&outline)], 0.25));
    trial.exit = Some(Box::new(|position| position.x > 3.2));
    let settings = walker().with_radius(0.25).with_speed(1.3);
    for index in 0..100 {
        trial.send(at(-9.5 + (index % 10) as f32, -4.5 + (index / 10) as f32), at(6.0, 0.0), &settings);
    }
    assert!(trial.reaches(150.0, |trial| {
        assert!(
            trial
                .crowd
                .positions()
                .iter()
                .all(|position| (position.x - 0.1).abs() > 0.1 || position.z.abs() < 0.6)
        );
        trial.crowd.is_empty()
    }));
}

#[test]
fn walls_do_not_make_a_lone_walker_timid() {
    let mut trial = Trial::new(floor(&[rectangle(-10.0, -0.7, 10.0, 0.7)], 0.5));
    let agent = trial.send(at(-9.4, 0.0), at(9.4, 0.0), &walker());
    assert!(trial.reaches(12.0, |trial| {
        assert!(trial.agent(agent).position().x.abs() > 8.0 || trial.agent(agent).speed() >= 1.9);
        trial.agent(agent).has_arrived()
    }));

    let mut trial = Trial::new(floor(&[elbow(2.0, 10.0)], 0.5));
    let agent = trial.send(at(9.0, 1.0), at(1.0, 9.0), &walker());
    trial.step();
    trial.assert_arrives_by(agent, 1.15 * trial.agent(agent).remaining_distance().unwrap() / 2.0 + 0.5);

    let mut trial = Trial::new(open_floor());
    let agent = trial.send(at(14.45, 0.0), at(19.45, 0.0), &walker());
    trial.assert_arrives_by(agent, 4.0);
}

#[test]
fn agents_spawned_on_one_point_part() {
    for (count, seconds, overlap) in [(2, 2.0, 0.04), (100, 20.0, 0.1)] {
        let mut trial = Trial::new(open_floor());
        (0..count).for_each(|_| _ = trial.stand(Vec3::ZERO, &walker()));
        let bystander = trial.stand(at(18.0, 0.0), &walker());
        trial.run_for(seconds);
        trial.worst_overlap = 0.0;
        trial.run_for(5.0);
        trial.assert_overlap_within(overlap);
        assert_eq!(trial.agent(bystander).position().with_y(0.0), at(18.0, 0.0));
    }
}

#[test]
fn a_dense_crowd_sent_to_its_own_centre_does_not_collapse() {
    let mut trial = Trial::of(Crowd::without_mesh());
    let settings = AgentSettings::default().with_radius(0.25).with_speed(1.3);
    for index in 0..400 {
        trial.send(at((index % 20) as f32 - 9.5, (index / 20) as f32 - 9.5) * 0.6, Vec3::ZERO, &settings);
    }
    for _ in 0..30 {
        trial.run_for(1.0);
        for agent in trial.crowd.agents() {
            let distance = |other: Vec3| agent.position().distance_squared(other);
            let mut nearest: Vec<_> = trial.crowd.positions().iter().copied().map(distance).collect();
            nearest.sort_by(f32::total_cmp);
            assert!(
                agent
                    .neighbours()
                    .map(|other| distance(trial.agent(other).position()))
                    .eq(nearest[1..=10].iter().copied())
            );
        }
    }
    trial.assert_overlap_as_stated();
}
