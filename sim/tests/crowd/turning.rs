//! Facing something, and vehicles.

use throng::{AgentId, AgentSettings, Facing, Formation, GroupSettings, Order, Vec3};

use crate::trial::{Random, Trial, at, flat_distance, floor, open_floor, rectangle};

fn vehicle(turning_radius: f32) -> AgentSettings {
    AgentSettings::default().with_vehicle(true).with_turning_radius(turning_radius).with_angular_speed(60.0)
}

/// Steps until all have arrived, and checks that none slides or turns too sharply. Returns the metres driven backwards.
#[track_caller]
fn drive(trial: &mut Trial, vehicles: &[AgentId], deadline: f32) -> f32 {
    let (mut backwards, mut before) =
        (0.0, vehicles.iter().map(|&agent| trial.agent(agent).forward()).collect::<Vec<_>>());
    let is_through = trial.reaches(deadline, |trial| {
        for (agent, before) in vehicles.iter().map(|&agent| trial.agent(agent)).zip(&mut before) {
            let (turn, settings) = (before.cross(agent.forward()).length() / trial.dt, agent.settings());
            assert!(agent.velocity().cross(agent.forward()).length() < 1e-3, "{agent:?} slides");
            assert!(
                turn <= settings.angular_speed.to_radians() * 1.01
                    && turn * settings.turning_radius <= agent.speed() * 1.02 + 0.02,
                "{agent:?}"
            );
            (backwards, *before) =
                (backwards - agent.velocity().dot(agent.forward()).min(0.0) * trial.dt, agent.forward());
        }
        trial.is_through()
    });
    assert!(is_through, "{:?}", trial.crowd.agents().find(|agent| !agent.has_arrived()));
    backwards
}

#[test]
fn an_agent_faces_what_it_is_told_to_while_it_stands_and_while_it_walks() {
    let mut trial = Trial::new(open_floor());
    let [agent, other] =
        [at(0.0, 0.0), at(0.0, -12.0)].map(|place| trial.stand(place, &AgentSettings::default()));
    let faces =
        |trial: &Trial, direction: Vec3| trial.agent(agent).forward().dot(direction.normalize()) > 0.995;
    trial.order(agent).set_facing(Facing::Point(at(-5.0, 0.0))).unwrap();
    trial.run_for(0.5);
    assert!((trial.agent(agent).heading().to_degrees() + 60.0).abs() < 0.1);
    trial.run_for(1.0);
    assert!(faces(&trial, Vec3::NEG_X));

    trial.order(agent).set_facing(Facing::Agent(other)).unwrap();
    trial.order(agent).set_destination(at(15.0, 0.0)).unwrap();
    trial.run_for(3.0);
    assert!(
        trial.agent(agent).speed() > 3.4
            && faces(&trial, trial.agent(other).position() - trial.agent(agent).position())
    );

    trial.order(agent).set_facing(Facing::Target).unwrap();
    trial.order(agent).follow_within(other, 30.0).unwrap();
    trial.order(other).warp(at(10.0, 15.0)).unwrap();
    trial.run_for(3.0);
    assert!(faces(&trial, at(10.0, 15.0) - trial.agent(agent).position()));

    trial.order(agent).set_destination(at(-15.0, 0.0)).unwrap();
    trial.run_for(4.0);
    assert!(faces(&trial, Vec3::NEG_X));
}

#[test]
fn a_tank_that_is_ordered_about_turns_before_it_moves() {
    let mut trial = Trial::new(open_floor());
    let tank = trial.send(at(0.0, 0.0), at(0.0, -15.0), &vehicle(0.0));
    trial.run_for(2.0);
    assert_eq!(trial.agent(tank).position().with_y(0.0), at(0.0, 0.0));
    trial.run_for(3.0);
    trial.order(tank).set_destination(at(1.0, 10.0)).unwrap();
    assert_eq!(drive(&mut trial, &[tank], 15.0), 0.0);
}

#[test]
fn a_car_keeps_its_turning_circle_and_reaches_any_point() {
    let mut random = Random(1);
    for reach in [2.0, 6.0, 18.0].repeat(8) {
        let mut trial = Trial::new(open_floor());
        let car = trial.send(at(0.0, 0.0), random.point(reach), &vehicle(random.between(2.0, 5.0)));
        drive(&mut trial, &[car], 30.0);
    }
}

#[test]
fn a_car_that_faces_a_wall_backs_out() {
    let mut trial = Trial::new(floor(&[rectangle(-30.0, -4.0, 30.0, 4.0)], 0.5));
    let car = trial.send(at(0.0, 3.0), at(-20.0, -2.0), &vehicle(4.0));
    assert!(drive(&mut trial, &[car], 20.0) > 0.5);
}

#[test]
fn vehicles_pass_each_other_and_round_buildings() {
    for circle in [0.0, 2.5] {
        let mut trial =
            Trial::new(floor(&[rectangle(-40.0, -20.0, 40.0, 20.0), rectangle(-3.0, 3.0, 3.0, 9.0)], 0.5));
        let lanes = (0..12).map(|index| at([-25.0, 25.0][index % 2], (index / 2) as f32 * 3.0 - 7.0));
        let vehicles: Vec<_> =
            lanes.map(|start| trial.send(start, start.with_x(-start.x * 1.2), &vehicle(circle))).collect();
        drive(&mut trial, &vehicles, 40.0);
        trial.assert_overlap_as_stated();
    }
}

#[test]
fn tanks_drive_in_formation() {
    let mut trial =
        Trial::new(floor(&[rectangle(-40.0, -20.0, 40.0, 20.0), rectangle(-1.0, -1.0, 1.0, 1.0)], 0.5));
    let tanks = trial.block(at(-25.0, 0.0), 9, &vehicle(0.0));
    let settings = GroupSettings::default().with_formation(Formation::Grid).with_spacing(2.0);
    let group = trial.squad(&tanks, &settings, &Order::move_to(at(25.0, 0.0)).with_facing(Vec3::Z));
    trial.assert_formed_by(group, 35.0);
    trial.run_for(4.0);
    assert!(tanks.iter().all(|&tank| trial.agent(tank).forward().z > 0.99));
    trial.assert_overlap_as_stated();
}

#[test]
fn a_car_parks_at_a_kerb_at_the_first_try() {
    let mesh = floor(&[rectangle(0.0, -30.0, 12.0, 30.0)], 1.0);
    for along in [5.0, 7.0, 9.0, 11.0, 13.0] {
        let mut trial = Trial::new(mesh.clone());
        let car = trial.send(at(6.0, 0.0), at(1.0, along), &vehicle(4.0).with_radius(1.0).with_speed(1.4));
        drive(&mut trial, &[car], 14.0);
        assert!(flat_distance(trial.agent(car).position(), at(1.0, along)) <= 0.11);
    }
}

#[test]
fn a_car_that_cannot_back_up_pulls_forward() {
    let mesh = floor(&[rectangle(0.0, 0.0, 14.0, 10.0)], 1.0);
    for along in [3.0, 5.0, 7.0] {
        let mut trial = Trial::new(mesh.clone());
        let car = trial.send(at(1.1, 1.1), at(along, 1.4), &vehicle(4.0).with_radius(1.0));
        drive(&mut trial, &[car], 25.0);
    }
}
