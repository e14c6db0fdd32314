//! How one agent moves, stops and is moved.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use throng::{AgentStatus, CrowdError, EventKind, PathStatus, StrictRoute, Vec3};

use crate::levels::*;
use crate::trial::*;

#[test]
fn velocity_lags_one_step_and_is_full_on_the_27th() {
    let mut trial = open().at_60_hertz();
    let agent = trial.send(at(-15.0, 0.0), at(15.0, 0.0), &lone());
    let mut x = -15.0;
    for step in 1..=40 {
        x += trial.agent(agent).speed() * trial.dt;
        trial.step();
        assert_near(trial.agent(agent).position().x, x, 1e-4);
        assert_near(trial.agent(agent).speed(), (step as f32 * 8.0 / 60.0).min(3.5), 1e-4);
        assert_eq!(trial.agent(agent).speed() > 3.499, step >= 27);
    }
}

#[test]
fn without_an_acceleration_limit_speed_is_constant() {
    for settings in [walker(), walker().with_auto_brake(false), walker().with_avoidance(false)] {
        let mut trial = open();
        let agent = trial.send(at(0.0, 0.0), at(10.0, 0.0), &settings.with_acceleration(0.0));
        let track = trial.track(agent, 6.0);
        let speeds: Vec<_> =
            track.windows(2).map(|step| length(step) * 30.0).filter(|&speed| speed > 0.0).collect();
        assert!((149..=151).contains(&speeds.len()), "{}", speeds.len());
        speeds[..speeds.len() - 1].iter().for_each(|&speed| assert_near(speed, 2.0, 0.02));
        trial.run_for(2.0);
        assert!(flat_distance(trial.agent(agent).position(), at(10.0, 0.0)) <= 0.01);
    }
}

#[test]
fn braking_starts_at_three_quarters_of_the_acceleration() {
    for auto_brake in [true, false] {
        let mut trial = open().at_60_hertz();
        let agent = trial.send(at(0.0, 0.0), at(10.0, 0.0), &lone().with_auto_brake(auto_brake));
        trial.run_for(1.0);
        while trial.agent(agent).remaining_distance().unwrap() > 0.12 {
            let before = trial.agent(agent).speed();
            trial.step();
            let left = 10.0 - trial.agent(agent).position().x;
            let needed = (before * before / (2.0 * left)).min(8.0);
            let slowing = if auto_brake && left <= 1.021 { needed / 60.0 } else { 0.0 };
            assert_near(trial.agent(agent).speed(), before - slowing, 1e-3);
        }
        trial.assert_arrives_by(agent, 4.0);
    }
}

#[test]
fn heading_turns_toward_the_motion_unless_left_to_the_host() {
    let mut trial = open().at_60_hertz();
    let agent = trial.send(at(0.0, 0.0), at(-15.0, 0.0), &lone());
    let by_host = trial.send(at(0.0, 5.0), at(-15.0, 5.0), &lone().with_angular_speed(0.0));
    trial.order(by_host).set_heading(1.0 + TAU).unwrap();
    trial.step();
    for _ in 0..150 {
        let (heading, speed) = (trial.agent(agent).heading(), trial.agent(agent).speed());
        trial.step();
        let turn = (120_f32.to_radians() / 60.0).min((heading + FRAC_PI_2) / 60.0 * (1.0 + speed));
        assert_near(trial.agent(agent).heading(), heading - turn, 1e-5);
    }
    assert_at(trial.agent(agent).forward(), Vec3::NEG_X, 0.01);
    assert_near(trial.agent(by_host).heading(), 1.0, 1e-5);
}

#[test]
fn only_the_end_of_a_route_uses_the_stopping_distance() {
    let (level, end) = winding(3, 12.0);
    let mut trial = Trial::new(bake(&level));
    let agent = trial.send(at(1.5, 1.5), end, &lone().with_stopping_distance(4.0));
    trial.step();
    let corners = trial.agent(agent).corners().len();
    assert!(trial.reaches(20.0, |trial| trial.agent(agent).has_arrived()));
    assert_eq!(trial.count(agent, EventKind::CornerReached), corners - 1);
    assert_near(flat_distance(trial.agent(agent).position(), end), 4.0, 0.05);
}

#[test]
fn a_corner_is_dropped_once_the_next_is_in_view() {
    let mut trial = Trial::new(bake(&wall_with_doors(&[(8.0, 4.0)])));
    let agent = trial.send(at(-10.0, 0.0), at(10.0, 0.0), &lone());
    trial.step();
    assert!(trial.agent(agent).corners().len() > 1);
    trial.order(agent).move_by(at(0.0, 18.0)).unwrap();
    trial.step();
    assert_eq!(trial.agent(agent).corners().collect::<Vec<_>>(), [trial.agent(agent).destination().unwrap()]);
}

#[test]
fn no_step_carries_past_the_end() {
    for dt in [1.0 / 60.0, 0.1, 0.7] {
        let mut trial = open();
        trial.dt = dt;
        let agent = trial.send(at(0.0, 0.0), at(7.3, 0.0), &lone().with_auto_brake(false).with_speed(9.0));
        assert!(trial.track(agent, 5.0).iter().all(|point| point.x <= 7.3001));
    }
}

#[test]
fn remaining_distance_is_measured_from_where_the_agent_is() {
    let (level, end) = winding(4, 12.0);
    let mut trial = Trial::new(bake(&level));
    let agent = trial.send(at(1.5, 1.5), end, &lone());
    assert_eq!(trial.agent(agent).remaining_distance(), None);
    assert_eq!(trial.agent(agent).remaining_distance_in_view(), f32::INFINITY);
    trial.step();
    assert!(trial.agent(agent).corners().len() > 3);
    while !trial.agent(agent).has_arrived() {
        let view = trial.agent(agent);
        let route: Vec<_> = [view.position()].into_iter().chain(view.corners()).collect();
        let remaining = view.remaining_distance().unwrap();
        assert_near(remaining, length(&route), 1e-3);
        assert_eq!(
            view.remaining_distance_in_view(),
            if route.len() > 4 { f32::INFINITY } else { remaining }
        );
        assert!(trial.seconds() < 20.0);
        trial.step();
    }
}

#[test]
fn halt_and_pause_keep_the_route_and_reset_drops_it() {
    let mut trial = open().at_60_hertz();
    let [halted, paused, reset] = [0.0, 5.0, 10.0].map(|z| trial.send(at(-10.0, z), at(10.0, z), &lone()));
    trial.run_for(1.0);
    let x = trial.agent(halted).position().x;
    trial.order(halted).halt();
    trial.order(paused).pause();
    trial.order(reset).reset_path();
    assert_eq!(trial.agent(halted).speed(), 0.0);
    for step in 1..60 {
        trial.step();
        for agent in [paused, reset] {
            assert_near(trial.agent(agent).speed(), (3.5 - step as f32 * 8.0 / 60.0).max(0.0), 1e-4);
        }
    }
    assert_eq!(trial.agent(halted).position().x, x);
    assert_eq!((trial.agent(reset).status(), trial.agent(reset).destination()), (AgentStatus::Idle, None));
    for agent in [halted, paused] {
        assert!(trial.agent(agent).status() == AgentStatus::Stopped && trial.agent(agent).has_path());
        trial.order(agent).resume();
    }
    trial.assert_through_by(8.0);
    trial.order(halted).halt();
    assert!(trial.agent(halted).has_arrived() && trial.agent(paused).has_arrived());
    assert_eq!(trial.searches(), 3);
}

#[test]
fn a_warp_drops_the_route_and_a_relative_move_slides_and_keeps_it() {
    let mut trial = Trial::new(bake(&wall_with_doors(&[(8.0, 4.0)])));
    let agent = trial.send(at(-3.0, 0.0), at(10.0, 0.0), &lone().with_base_offset(1.5));
    trial.step();
    trial.order(agent).move_by(at(6.0, -2.0)).unwrap();
    assert_at(trial.agent(agent).position(), on(-0.6, -2.0) + Vec3::Y * 1.5, 0.1);
    assert!(trial.agent(agent).has_path());
    trial.run_for(1.0);

    assert!(matches!(trial.order(agent).warp(at(90.0, 0.0)), Err(CrowdError::Query(_))));
    assert!(trial.agent(agent).has_path());
    trial.order(agent).warp(at(5.0, -5.0)).unwrap();
    trial.run_for(1.0);
    assert_at(trial.agent(agent).position(), on(5.0, -5.0) + Vec3::Y * 1.5, 1e-3);
    assert_eq!((trial.agent(agent).status(), trial.agent(agent).corners().len()), (AgentStatus::Idle, 0));
}

#[test]
fn a_pose_written_on_every_tick_needs_one_search() {
    let (mut trial, mut random) = (open(), Random(14));
    let agent = trial.send(at(-10.0, 0.0), at(10.0, 0.0), &walker());
    while !trial.agent(agent).has_arrived() {
        let position = trial.agent(agent).position() + random.point(0.01);
        trial.order(agent).set_position(position).unwrap();
        trial.order(agent).set_heading(random.between(-PI, PI)).unwrap();
        trial.step();
        assert!(trial.seconds() <= 11.5);
    }
    assert_eq!(trial.searches(), 1);
}

#[test]
fn a_teleported_agent_keeps_its_goal() {
    let mut trial = open();
    let agent = trial.send(at(-10.0, 0.0), at(10.0, 0.0), &walker());
    trial.run_for(3.0);
    let aside = trial.agent(agent).position() + at(0.0, 5.0);
    trial.order(agent).set_position(aside).unwrap();
    trial.assert_arrives_by(agent, 13.0);
    assert!(flat_distance(trial.agent(agent).position(), at(10.0, 0.0)) <= 0.25);
}

#[test]
fn an_agent_moved_out_of_reach_of_its_goal_says_so() {
    let mut trial = Trial::new(bake(&platforms()));
    let queued = trial.send(at(-8.0, 2.0), at(-3.0, 2.0), &walker());
    let strict = trial.stand(at(-8.0, -2.0), &walker());
    trial.order(strict).set_destination_strict(at(-3.0, -2.0), StrictRoute::default()).unwrap();
    trial.run_for(0.5);
    trial.order(queued).set_position(at(8.0, 2.0)).unwrap();
    trial.order(strict).set_position(at(8.0, -2.0)).unwrap();
    trial.step();
    assert_eq!(trial.agent(strict).path_status(), Some(PathStatus::Invalid));
    assert_eq!(trial.agent(queued).path_status(), Some(PathStatus::Partial));
    trial.run_for(5.0);
    assert_eq!(trial.kinds(strict), [EventKind::RouteReady, EventKind::RouteFailed]);
    assert!(!trial.agent(strict).is_moving() && trial.agent(strict).position().x > 7.9);
    assert_eq!(trial.agent(queued).status(), AgentStatus::Partial);
}

#[test]
fn a_disabled_agent_stops_is_not_avoided_and_waits_once_enabled() {
    let mut trial = open();
    let agent = trial.send(at(0.0, -1.0), at(0.0, 10.0), &walker());
    trial.run_for(0.6);
    trial.order(agent).set_enabled(false);
    let place = trial.agent(agent).position();
    assert!(trial.order(agent).set_destination(at(1.0, 1.0)).is_err());
    let passer = trial.send(at(-5.0, 0.0), at(5.0, 0.0), &walker());
    assert!(trial.track(passer, 7.0).iter().all(|point| point.z.abs() < 1e-4));
    trial.order(agent).set_enabled(true);
    trial.run_for(1.0);
    assert_eq!((trial.agent(agent).position(), trial.agent(agent).status()), (place, AgentStatus::Idle));
    trial.order(agent).set_destination(at(0.0, 10.0)).unwrap();
    trial.assert_arrives_by(agent, 15.0);
}

#[test]
fn settings_change_while_it_walks() {
    let mut trial = open();
    let agent = trial.send(at(-15.0, 0.0), at(15.0, 0.0), &walker());
    trial.run_for(1.0);
    let changed = walker().with_speed(5.0).with_base_offset(1.0).with_stopping_distance(3.0).with_radius(0.3);
    trial.order(agent).set_settings(&changed).unwrap();
    trial.run_for(1.0);
    assert_eq!(trial.agent(agent).settings(), changed);
    assert_near(trial.agent(agent).speed(), 5.0, 0.01);
    assert!(trial.reaches(9.0, |trial| trial.agent(agent).has_arrived()));
    assert_at(trial.agent(agent).position(), at(12.0, 0.0) + Vec3::Y * (1.0 + LIFT), 0.1);
    assert_eq!(trial.searches(), 1);
}

fn turn_back_to_a_near_goal(mut trial: Trial, origin: Vec3, deadline: f32) {
    let goal = origin + at(0.0, 2.0);
    let agent = trial.send(origin, goal, &walker().with_speed(6.0).with_acceleration(4.0));
    trial.order(agent).force_velocity(at(6.0, 0.0)).unwrap();
    let track = trial.track(agent, deadline);
    let bearings: Vec<_> =
        track.iter().map(|&point| (point - goal).with_y(0.0)).filter(|arm| arm.length() > 0.05).collect();
    assert!(track.iter().any(|point| point.x - origin.x > 4.0), "it kept its first velocity");
    assert!(bearings.windows(2).map(|pair| pair[0].angle_between(pair[1])).sum::<f32>() < TAU);
    trial.run_for(1.0);
    assert!(!trial.agent(agent).is_moving() && trial.agent(agent).has_arrived());
}

#[test]
fn a_fast_agent_does_not_orbit_its_goal() {
    turn_back_to_a_near_goal(open(), Vec3::ZERO, 7.0);
}

#[test]
fn far_from_the_origin_agents_still_arrive_or_the_bake_is_refused() {
    let level = |far: f32| slabs(&[[far - 20.0, far - 20.0, far + 20.0, far + 20.0]]);
    let refusal = throng::NavMesh::bake(&level(1e5), &Default::default()).unwrap_err().to_string();
    assert!(refusal.contains("50000"), "{refusal}");
    for (far, has_mesh) in [(1e4, true), (1e4, false), (1e5, false)] {
        let start = || if has_mesh { Trial::new(bake(&level(far))) } else { meshless() };
        let origin = at(far, far);
        turn_back_to_a_near_goal(start(), origin, 7.5);
        let mut trial = start();
        for side in [-5.0, 5.0] {
            trial.send(origin + at(side, 0.0), origin - at(side, 0.0), &walker());
        }
        trial.assert_through_by(8.5);
        trial.assert_overlap_as_stated();
    }
}
