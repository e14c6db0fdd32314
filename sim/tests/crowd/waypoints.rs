//! Waypoints, patrols and queues of orders.

use throng::{
    AgentId, AgentSettings, AgentStatus, EventKind, Formation, GroupEventKind, GroupSettings, Order, Vec3,
    Volume,
};

use crate::trial::{Random, Trial, at, flat_distance, floor, person, rectangle};

fn yard() -> Trial {
    Trial::new(floor(&[rectangle(-40.0, -40.0, 40.0, 40.0)], 0.5))
}

/// 60 m from (-20, -10).
fn tour() -> Order {
    Order::move_along([at(0.0, -10.0), at(0.0, 10.0), at(20.0, 10.0)])
}

/// Its waypoints and arrivals.
fn story(trial: &Trial, agent: AgentId) -> Vec<EventKind> {
    let kinds = trial.events.iter().filter(|event| event.agent == agent).map(|event| event.kind);
    kinds
        .filter(|kind| {
            !matches!(
                kind,
                EventKind::RouteReady | EventKind::CornerReached | EventKind::Blocked | EventKind::Unblocked
            )
        })
        .collect()
}

#[test]
fn a_waypoint_is_passed_without_braking() {
    let mut trial = yard();
    let agent = trial.stand(at(-30.0, 0.0), &AgentSettings::default());
    trial.order(agent).give_order(&Order::move_along([at(-15.0, 0.0), at(0.0, 1.0)])).unwrap();
    trial.order(agent).queue_order(&Order::move_to(at(15.0, 0.0))).unwrap();
    assert_eq!((trial.agent(agent).status(), trial.agent(agent).orders_left()), (AgentStatus::Pending, 2));
    assert_eq!(trial.agent(agent).waypoints().count(), 3);
    trial.run_for(1.0);
    assert!(trial.reaches(14.0, |trial| {
        assert!(trial.agent(agent).speed() > 3.45 && trial.agent(agent).status() == AgentStatus::Moving);
        trial.agent(agent).position().x > 13.0
    }));
    trial.assert_arrives_by(agent, 15.0);
    trial.step();
    assert_eq!(
        story(&trial, agent),
        [EventKind::WaypointPassed(0), EventKind::WaypointPassed(1), EventKind::Arrived]
    );
    assert_eq!(trial.agent(agent).orders_left(), 0);
}

#[test]
fn fifty_take_at_most_twice_as_long_as_one_alone_or_as_a_group() {
    let seconds = |count: usize, settings: Option<GroupSettings>| {
        let mut trial = yard();
        let members = trial.block(at(-20.0, -10.0), count, &AgentSettings::default());
        if let Some(settings) = settings {
            let group = trial.squad(&members, &settings, &tour());
            trial.assert_formed_by(group, 60.0);
            assert_eq!(
                trial.story_of(group),
                [
                    GroupEventKind::WaypointPassed(0),
                    GroupEventKind::WaypointPassed(1),
                    GroupEventKind::Arrived
                ]
            );
        } else {
            members.iter().for_each(|&agent| trial.order(agent).give_order(&tour()).unwrap());
            trial.assert_through_by(60.0);
            let expected = [EventKind::WaypointPassed(0), EventKind::WaypointPassed(1), EventKind::Arrived];
            assert!(members.iter().all(|&agent| story(&trial, agent).starts_with(&expected)));
        }
        trial.assert_overlap_as_stated();
        trial.seconds()
    };
    let alone = seconds(1, None);
    for settings in
        [None, Some(GroupSettings::default()), Some(GroupSettings::default().with_formation(Formation::Grid))]
    {
        assert!(seconds(50, settings) <= alone * 2.0);
    }
}

#[test]
fn a_patrol_goes_round_until_another_order_is_queued() {
    let (mut trial, points) = (yard(), [at(10.0, 0.0), at(10.0, 10.0), at(0.0, 5.0)]);
    let (guard, members) = (
        trial.stand(at(0.0, 0.0), &AgentSettings::default()),
        trial.block(at(0.0, -25.0), 9, &AgentSettings::default()),
    );
    trial.order(guard).give_order(&Order::patrol(points)).unwrap();
    let group = trial.squad(
        &members,
        &GroupSettings::default(),
        &Order::patrol(points.map(|point| point - at(0.0, 25.0))),
    );
    assert!(trial.reaches(30.0, |trial| story(trial, guard).len() == 7));
    trial.order(guard).queue_order(&Order::move_to(at(-9.0, 0.0))).unwrap();
    trial.assert_arrives_by(guard, 40.0);
    let rounds = [0, 1, 2].repeat(3);
    assert!(
        story(&trial, guard)
            .into_iter()
            .eq(rounds.iter().map(|&index| EventKind::WaypointPassed(index)).chain([EventKind::Arrived]))
    );
    assert!(
        trial
            .story_of(group)
            .into_iter()
            .take(7)
            .eq(rounds[..7].iter().map(|&index| GroupEventKind::WaypointPassed(index)))
    );
}

#[test]
fn a_waypoint_that_is_walled_off_is_reported_and_left_out() {
    let mut trial = yard();
    let agent = trial.stand(at(0.0, 0.0), &AgentSettings::default());
    trial.order(agent).give_order(&Order::move_along([at(20.0, 0.0), at(0.0, 9.0)])).unwrap();
    trial.crowd.nav_mesh_mut().add_carver(Volume::cuboid([10.0, 1.0, 0.0], [1.0, 4.0, 90.0])).unwrap();
    trial.assert_arrives_by(agent, 10.0);
    assert_eq!(story(&trial, agent), [EventKind::WaypointMissed(0), EventKind::Arrived]);
}

#[test]
fn somebody_who_holds_on_a_waypoint_does_not_stop_a_patrol() {
    let mut trial = yard();
    let (guard, statue) = (
        trial.stand(at(0.0, 0.0), &AgentSettings::default()),
        trial.stand(at(10.0, 0.0), &AgentSettings::default().with_radius(2.0)),
    );
    trial.order(statue).give_order(&Order::hold()).unwrap();
    trial.order(guard).give_order(&Order::patrol([at(10.0, 0.0), at(0.0, 0.0)])).unwrap();
    assert!(trial.reaches(25.0, |trial| trial.count(guard, EventKind::WaypointPassed(1)) == 2));
    assert_eq!(trial.agent(statue).position().with_y(0.0), at(10.0, 0.0));
}

#[test]
fn an_order_queues_behind_a_plain_destination_and_any_direct_call_ends_the_queue() {
    let mut trial = yard();
    let agent = trial.send(at(0.0, 0.0), at(10.0, 0.0), &AgentSettings::default());
    trial.run_for(1.0);
    trial.order(agent).queue_order(&Order::wait(1.0).with_facing(Vec3::NEG_Z)).unwrap();
    trial.order(agent).queue_order(&Order::move_to(at(10.0, 10.0))).unwrap();
    trial.assert_arrives_by(agent, 4.0);
    trial.run_for(0.95);
    assert!(
        flat_distance(trial.agent(agent).position(), at(10.0, 0.0)) < 0.02
            && trial.agent(agent).forward().z < -0.99
    );
    assert!(trial.reaches(9.0, |trial| trial.count(agent, EventKind::Arrived) == 2));

    let calls: [fn(&mut throng::NavMeshAgentMut<'_>); 5] = [
        |agent| agent.set_destination(at(0.0, 0.0)).unwrap(),
        |agent| agent.reset_path(),
        |agent| agent.warp(at(0.0, 0.0)).unwrap(),
        |agent| agent.set_velocity(Vec3::ZERO).unwrap(),
        |agent| agent.set_enabled(false),
    ];
    for call in calls {
        trial.order(agent).give_order(&Order::patrol([at(30.0, 0.0), at(30.0, 30.0)])).unwrap();
        trial.run_for(0.5);
        call(&mut trial.order(agent));
        assert_eq!(trial.agent(agent).orders_left(), 0);
        trial.assert_through_by(trial.seconds() + 8.0);
    }
}

#[test]
fn those_who_hold_at_one_point_keep_apart() {
    let mesh = floor(&[rectangle(-12.0, -7.0, 12.0, 7.0)], 0.3);
    for seed in 0..60 {
        let (mut trial, mut random) = (Trial::new(mesh.clone()), Random(seed));
        for index in 0..20 {
            let place =
                at(-10.0 + (index / 5) as f32 * 1.3, (index % 5 - 2) as f32 * 1.3) + random.point(0.3);
            let agent = trial.stand(place, &person());
            trial.order(agent).give_order(&Order::move_to(at(5.0, 0.0))).unwrap();
            trial.order(agent).queue_order(&Order::hold()).unwrap();
        }
        trial.run_for(25.0);
        trial.assert_overlap_as_stated();
    }
}
