//! Agents arrive whatever their speed, their size and their distance from the origin.

use throng::nav::Pose;
use throng::{AgentSettings, AgentStatus, Level, NavMesh, NavMeshBuildSettings, Vec3};

use crate::levels::length;
use crate::trial::{Random, Trial, at, floor, person, rectangle, ring};

#[test]
fn a_lone_agent_gets_round_corners_at_any_speed_and_acceleration() {
    let pillar = ring(&[(11.0, 3.2), (13.0, 3.4), (12.8, 5.4), (10.8, 5.2)]);
    let mesh = floor(&[rectangle(0.0, 0.0, 20.0, 10.0), rectangle(5.0, 3.0, 7.0, 5.0), pillar], 0.5);
    let (filter, mut random) = (Default::default(), Random(1));
    let drawn =
        (0..).map(|seed| [seed, !seed].map(|seed| mesh.random_point(seed, &filter).unwrap().position));
    let trips = std::iter::repeat_n([at(2.215, 0.765), at(14.213, 9.177)], 200).chain(drawn.take(6000));
    for [from, to] in trips {
        let (speed, acceleration) =
            (random.pick(&[1.0, 3.5, 6.0, 20.0]), random.pick(&[0.0, 1.0, 8.0, 100.0]));
        let settings = AgentSettings::default().with_speed(speed).with_acceleration(acceleration);
        let mut trial = Trial::new(mesh.clone());
        trial.dt = random.pick(&[1.0 / 60.0, 1.0 / 30.0, 0.1]);
        let agent = trial.send(from, to, &settings.with_avoidance(random.chance(0.5)));
        let route = mesh.find_path(from, to, &filter).unwrap().length();
        // From rest to rest over the whole route, and some for the corners.
        let fastest =
            route / speed + if acceleration > 0.0 { 2.0 * (route / acceleration).sqrt() } else { 0.0 };
        let walked = length(&trial.track(agent, fastest * 1.5 + 1.0));
        let overshoot = if acceleration > 0.0 { (speed * speed / acceleration).min(route) } else { 0.0 };
        assert!(
            walked <= route * 1.1 + overshoot + speed * trial.dt * 2.0,
            "{walked} m for {route} m from {from} to {to} at {speed}, {acceleration}"
        );
    }
}

/// Two rooms, and a passage for one from x = 0 to 10.
fn lane() -> Trial {
    let half = [(-10.0, -5.0), (0.0, -5.0), (0.0, -0.45), (10.0, -0.45), (10.0, -5.0), (20.0, -5.0)];
    Trial::new(floor(&[ring(&[half, half.map(|(x, z)| (10.0 - x, -z))].concat())], 0.3))
}

#[test]
fn two_whose_goals_cross_in_one_lane_come_to_rest_and_tell_the_truth() {
    for goals in [[7.0, 3.0], [5.5, 4.5], [9.0, 1.0], [3.0, 1.0]] {
        let mut trial = lane();
        let pair = [(-3.0, goals[0]), (13.0, goals[1])]
            .map(|(x, goal)| trial.send(at(x, 0.0), at(goal, 0.0), &person()));
        trial.run_for(90.0);
        assert!(!trial.reaches(150.0, |trial| trial.top_speed() > 0.0), "{goals:?}");
        for agent in pair.map(|agent| trial.agent(agent)) {
            let truth = if agent.is_at_destination() { AgentStatus::Arrived } else { AgentStatus::Partial };
            assert_eq!(agent.status(), truth, "{agent:?}");
        }
        trial.assert_overlap_as_stated();

        let (short, other) =
            if trial.agent(pair[0]).has_arrived() { (pair[1], pair[0]) } else { (pair[0], pair[1]) };
        trial.crowd.remove(other).unwrap();
        trial.assert_arrives_by(short, 165.0);
    }
}

#[test]
fn a_large_body_crosses_an_idle_crowd() {
    for (radius, seed) in [(2.5, 1), (2.5, 2), (1.2, 3), (4.0, 4)] {
        let (mut trial, mut random) =
            (Trial::new(floor(&[rectangle(-22.0, -10.0, 22.0, 10.0)], 0.3)), Random(seed));
        for index in 0..486 {
            trial.stand(
                at((index / 27) as f32 * 0.69 - 6.0, (index % 27) as f32 * 0.69 - 9.0) + random.point(0.03),
                &person(),
            );
        }
        let giant = trial.send(at(-15.0, 0.0), at(15.0, 0.0), &person().with_radius(radius));
        trial.assert_arrives_by(giant, 90.0);
        assert!(trial.worst_share() <= 0.05, "{} with a radius of {radius}", trial.worst_share());
    }
}

/// Both sides fill a corridor for three while its gate is shut, so one has to back out as a whole.
#[test]
fn two_crowds_that_waited_at_a_gate_get_past_each_other() {
    let side = [(18.0, -7.0), (18.0, 7.0), (8.0, 7.0), (8.0, 1.0)];
    let half = [&[(8.0, -1.0), (8.0, -7.0)], &side[..]].concat();
    let mesh = floor(&[ring(&[half.clone(), half.iter().map(|&(x, z)| (-x, -z)).collect()].concat())], 0.3);
    for seed in 0..3 {
        let (mut trial, mut random) = (Trial::new(mesh.clone()), Random(seed));
        trial.removes_arrivals = true;
        for x in [-13.0, 13.0] {
            for agent in trial.block(at(x, 0.0), 70, &person().with_speed(3.5)) {
                trial.order(agent).set_destination(at(-x, 0.0) + random.point(4.0)).unwrap();
            }
        }
        let gate = trial.carve(Vec3::ZERO, 0.6, 6.0);
        trial.run_for(30.0);
        trial.uncarve(gate);
        trial.assert_through_by(150.0);
    }
}

#[test]
fn a_door_far_from_the_origin_is_passed_as_at_the_origin() {
    let walls =
        [rectangle(-10.0, -5.0, 10.0, 5.0), rectangle(-0.1, -4.9, 0.1, -0.8), rectangle(-0.1, 0.8, 0.1, 4.9)];
    let (level, mut random) =
        (Level::from_wkt(&format!("POLYGON ({})", walls.join(", "))).unwrap(), Random(2));
    for _ in 0..60 {
        let turn = glam::Quat::from_rotation_y(random.between(0.0, 6.3));
        let trips: Vec<_> = (0..5)
            .map(|_| [-2.5, 2.5].map(|x| at(x, random.between(-4.0, 4.0)) + random.point(0.6)))
            .collect();
        let seconds = |origin: Vec3| {
            let placed = level.clone().placed(Pose::at(origin).with_rotation(turn));
            let mesh = NavMesh::bake(&placed, &NavMeshBuildSettings::default().with_radius(0.3)).unwrap();
            let walk = |trip: &[Vec3; 2]| {
                let mut trial = Trial::new(mesh.clone());
                let agent = trial.send(origin + turn * trip[0], origin + turn * trip[1], &person());
                trial.assert_arrives_by(agent, 30.0);
                trial.seconds()
            };
            trips.iter().map(walk).collect::<Vec<_>>()
        };
        let near = seconds(Vec3::ZERO);
        for origin in [at(5e3, -5e3), at(1e4, 1e4), at(-49_980.0, 49_980.0)] {
            let far = seconds(origin);
            assert!(
                far.iter().zip(&near).all(|(far, near)| *far <= near * 1.1 + 0.2),
                "{far:?} at {origin} for {near:?}"
            );
        }
    }
}
