//! Between the host and the crowd: bodies, velocities and the four boundaries.

use throng::{AgentId, AgentStatus, Body, Boundary, HandOff, Vec3, Withheld};

use crate::levels::*;
use crate::trial::*;

#[track_caller]
fn assert_boundary(boundary: Boundary, value: Option<Vec3>, withheld: Option<Withheld>) {
    assert_eq!((boundary.value.is_some(), boundary.withheld), (value.is_some(), withheld), "{boundary:?}");
    assert_at(boundary.value.unwrap_or_default(), value.unwrap_or_default(), 1e-3);
}

/// Steps, and checks the two boundaries that follow from the desired velocity.
#[track_caller]
fn step_watched(trial: &mut Trial, agent: AgentId) -> HandOff {
    let before = trial.agent(agent).velocity();
    trial.step();
    let hand_off = trial.agent(agent).hand_off().unwrap();
    let desired = hand_off.desired_velocity.value.unwrap();
    let safe = if trial.agent(agent).has_arrived() {
        Vec3::ZERO
    } else {
        before.move_towards(desired, 8.0 * trial.dt)
    };
    let most = trial.agent(agent).remaining_distance().map_or(f32::MAX, |left| left / trial.dt);
    let reason = if safe.length() > most { Withheld::AtRouteEnd } else { Withheld::Accelerating };
    let safe = safe.clamp_length_max(most);
    let withheld = (safe.distance(desired) > 3e-4).then_some(reason);
    assert_boundary(hand_off.safe_velocity, Some(safe), withheld);
    assert_boundary(hand_off.movement, Some(before * trial.dt), None);
    hand_off
}

fn walk_watched(trial: &mut Trial, agent: AgentId, goal: Vec3) {
    trial.order(agent).set_destination(goal).unwrap();
    assert_boundary(trial.agent(agent).hand_off().unwrap().target, Some(goal), Some(Withheld::Pending));
    let (deadline, mut rested) = (trial.seconds() + 8.0, 0);
    while rested < 10 {
        let hand_off = step_watched(trial, agent);
        assert_boundary(hand_off.target, Some(goal), None);
        let ahead = (goal - trial.agent(agent).position()).with_y(0.0);
        if ahead.length() <= 0.01 {
            assert_boundary(hand_off.desired_velocity, Some(Vec3::ZERO), Some(Withheld::AtRouteEnd));
            rested += 1;
        } else {
            let is_braking = ahead.length() <= 2.0 * 2.0 / (2.0 * 6.0);
            let speed = if is_braking { hand_off.desired_velocity.value.unwrap().length() } else { 2.0 };
            assert_boundary(hand_off.desired_velocity, Some(ahead.normalize() * speed), None);
        }
        assert!(trial.seconds() < deadline);
    }
}

#[test]
fn all_four_boundaries_are_true_through_order_arrival_velocity_and_second_order() {
    let mut trial = open();
    let agent = trial.stand(at(0.0, 0.0), &walker());
    assert_eq!(trial.agent(agent).hand_off(), None);
    trial.order(agent).set_watched(true);
    let idle = step_watched(&mut trial, agent);
    assert_boundary(idle.target, None, Some(Withheld::NoOrder));
    assert_boundary(idle.desired_velocity, Some(Vec3::ZERO), Some(Withheld::NoOrder));
    walk_watched(&mut trial, agent, at(4.0, 3.0));

    trial.order(agent).set_velocity(at(0.0, -1.5)).unwrap();
    for _ in 0..60 {
        let hand_off = step_watched(&mut trial, agent);
        assert_boundary(hand_off.target, None, Some(Withheld::NoOrder));
        assert_boundary(hand_off.desired_velocity, Some(at(0.0, -1.5)), None);
        assert_eq!(trial.agent(agent).status(), AgentStatus::Moving);
    }
    walk_watched(&mut trial, agent, at(4.0, 3.0));
}

#[test]
fn each_boundary_says_why_it_held_a_value_back() {
    let mut trial = open();
    let agent = trial.send(at(0.0, 0.0), at(15.0, 0.0), &walker());
    trial.order(agent).set_watched(true);
    let reasons = |trial: &mut Trial| {
        trial.step();
        let all = trial.agent(agent).hand_off().unwrap();
        [all.target, all.desired_velocity, all.safe_velocity, all.movement].map(|boundary| boundary.withheld)
    };
    trial.order(agent).set_destination(at(99.0, 0.0)).unwrap_err();
    assert_eq!(reasons(&mut trial)[0], Some(Withheld::Refused));
    trial.order(agent).set_destination(at(15.0, 0.0)).unwrap();
    trial.order(agent).set_velocity(at(9.0, 0.0)).unwrap();
    assert_eq!(reasons(&mut trial)[..2], [Some(Withheld::Overridden), Some(Withheld::Limited)]);
    trial.order(agent).halt();
    assert_eq!(reasons(&mut trial), [None, Some(Withheld::Stopped), None, None]);
    trial.order(agent).resume();
    trial.stand(at(2.0, 0.0), &walker().with_immovable(true));
    assert!((0..30).any(|_| reasons(&mut trial)[2] == Some(Withheld::Avoiding)));
    trial.order(agent).warp(at(19.49, 0.0)).unwrap();
    trial.order(agent).force_velocity(at(2.0, 0.0)).unwrap();
    assert_eq!(reasons(&mut trial)[3], Some(Withheld::Wall));
    trial.order(agent).change_settings(|settings| settings.body = Body::Host).unwrap();
    assert_eq!(reasons(&mut trial)[3], Some(Withheld::HostBody));
    trial.order(agent).set_enabled(false);
    assert_eq!(reasons(&mut trial), [Some(Withheld::Disabled); 4]);
}

#[test]
fn a_hosts_body_moves_only_when_the_host_moves_it() {
    let mut trial = Trial::new(bake(&wall_with_doors(&[(4.0, 4.0)])));
    let mut body = at(-5.0, 0.0);
    let agent = trial.send(body, at(5.0, 0.0), &walker().with_body(Body::Host));
    trial.run_for(1.0);
    assert_eq!(trial.agent(agent).position(), body);
    assert_near(trial.agent(agent).speed(), 2.0, 0.01);
    trial.send(at(5.0, 0.0), at(-5.0, 0.0), &walker());
    while !trial.is_through() {
        body += trial.agent(agent).velocity() * trial.dt;
        trial.order(agent).set_position(body).unwrap();
        trial.crowd.step(trial.dt).unwrap();
        assert_eq!(trial.agent(agent).position(), body);
        assert!(
            trial.crowd.positions()[0].distance(trial.crowd.positions()[1]) >= 0.95 && trial.seconds() < 11.0
        );
    }
    assert!(flat_distance(body, at(5.0, 0.0)) < 0.05);

    trial.order(agent).set_position(at(30.0, 0.0)).unwrap();
    trial.step();
    assert!(!trial.agent(agent).is_on_mesh() && !trial.agent(agent).has_arrived());
    assert_eq!(trial.agent(agent).position(), at(30.0, 0.0));
}

#[test]
fn a_velocity_holds_over_a_route_and_past_its_end() {
    let mut trial = open();
    let agent = trial.send(at(0.0, 0.0), at(3.0, 0.0), &walker().with_stopping_distance(0.5));
    trial.order(agent).set_velocity(at(0.0, 1.0)).unwrap();
    trial.run_for(1.0);
    assert_at(trial.agent(agent).velocity(), at(0.0, 1.0), 1e-4);
    trial.order(agent).clear_velocity();
    assert!(trial.reaches(4.0, |trial| trial.agent(agent).has_arrived()));

    trial.order(agent).warp(at(0.0, 0.0)).unwrap();
    trial.order(agent).set_destination(at(3.0, 0.0)).unwrap();
    trial.order(agent).set_velocity(at(1.0, 0.0)).unwrap();
    trial.run_for(6.0);
    assert_near(trial.agent(agent).position().x, 5.9, 0.1);
    assert_eq!(trial.agent(agent).status(), AgentStatus::Moving);
}
