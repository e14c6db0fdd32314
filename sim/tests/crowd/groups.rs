//! Groups: their members, their one order and route, their pace, and what they say of themselves.

use throng::{
    AgentId, AgentSettings, Crowd, CrowdError, Facing, Formation, GroupEventKind, GroupSettings, GroupStatus,
    NavMeshLink, Order, Snapshot, Vec3, Volume,
};

use crate::trial::{Trial, at, flat_distance, floor, rectangle};

fn yard(holes: &[String]) -> Trial {
    Trial::new(floor(&[&[rectangle(-40.0, -25.0, 40.0, 25.0)], holes].concat(), 0.5))
}

fn grid() -> GroupSettings {
    GroupSettings::default().with_formation(Formation::Grid)
}

#[test]
fn a_group_searches_once_and_arrives_once() {
    let mut trial = yard(&[rectangle(-2.0, -20.0, 2.0, 2.0)]);
    let members = trial.block(at(-25.0, 0.0), 25, &AgentSettings::default());
    let group = trial.squad(&members, &grid(), &Order::move_to(at(25.0, 0.0)));
    let mut statuses = vec![trial.crowd.group(group).unwrap().status()];
    for _ in 0..900 {
        trial.step();
        statuses.push(trial.crowd.group(group).unwrap().status());
    }
    statuses.dedup();
    assert_eq!(
        statuses,
        [GroupStatus::Pending, GroupStatus::Moving, GroupStatus::Forming, GroupStatus::Arrived]
    );
    assert_eq!(trial.story_of(group), [GroupEventKind::Arrived]);
    assert!(trial.crowd.stats().searches < 13, "{:?}", trial.crowd.stats());
    assert!(
        members
            .iter()
            .all(|&agent| trial.agent(agent).has_arrived() && trial.agent(agent).group() == Some(group))
    );
}

#[test]
fn many_groups_set_off_over_several_steps_and_orders_on_every_step_starve_none() {
    let mut trial = Trial::new(floor(&[rectangle(-10.0, -10.0, 60.0, 410.0)], 0.5));
    let order = |index: usize| Order::move_to(at(50.0, index as f32 * 4.0));
    let groups: Vec<_> = (0..100)
        .map(|index| {
            let members = trial.block(at(0.0, index as f32 * 4.0), 2, &AgentSettings::default());
            trial.squad(&members, &grid(), &order(index))
        })
        .collect();
    let moves = |trial: &Trial, index: usize| {
        trial.crowd.group(groups[index]).unwrap().status() == GroupStatus::Moving
    };
    for expected in [32, 64, 96, 100] {
        trial.step();
        assert_eq!((0..100).filter(|&index| moves(&trial, index)).count(), expected);
    }
    let mut has_moved = [false; 100];
    for _ in 0..30 {
        (0..100).for_each(|index| {
            trial.crowd.group_mut(groups[index]).unwrap().give_order(&order(index)).unwrap()
        });
        trial.step();
        (0..100).for_each(|index| has_moved[index] |= moves(&trial, index));
    }
    assert_eq!(has_moved, [true; 100]);
}

#[test]
fn the_fast_keep_to_the_pace_of_the_slow_unless_told_not_to() {
    for keeps_pace in [true, false] {
        let mut trial = yard(&[]);
        let members = trial.block(at(-30.0, 0.0), 9, &AgentSettings::default().with_speed(5.0));
        trial.order(members[0]).change_settings(|settings| settings.speed = 1.5).unwrap();
        let group = trial.squad(&members, &grid().with_keep_pace(keeps_pace), &Order::move_to(at(30.0, 0.0)));
        trial.run_for(10.0);
        let slow = trial.agent(members[0]).position();
        let lead =
            trial.crowd.positions().iter().map(|&position| flat_distance(position, slow)).fold(0.0, f32::max);
        assert!(if keeps_pace { lead < 4.5 } else { lead > 25.0 }, "{lead}");
        trial.assert_formed_by(group, 45.0);
    }
}

#[test]
fn members_come_go_and_take_orders_of_their_own_on_the_march() {
    let mut trial = yard(&[]);
    let members = trial.block(at(-30.0, 0.0), 12, &AgentSettings::default());
    let latecomer = trial.stand(at(-20.0, 12.0), &AgentSettings::default());
    let group = trial.squad(&members, &grid(), &Order::move_to(at(30.0, 0.0)));
    trial.run_for(3.0);
    trial.crowd.remove_many([members[5], members[6], members[5]]).unwrap();
    trial.order(members[0]).set_destination(at(-30.0, -20.0)).unwrap();
    let mut orders = trial.crowd.group_mut(group).unwrap();
    orders.remove_member(members[1]).unwrap();
    orders.add_member(latecomer).unwrap();
    trial.assert_formed_by(group, 30.0);
    assert_eq!(trial.crowd.group(group).unwrap().members().len(), 10);
    assert_eq!(trial.crowd.agents_near(at(30.0, 0.0), 3.0).count(), 9);
    assert!(trial.agent(members[0]).is_at_destination() && trial.agent(members[0]).slot().is_none());
    assert!(trial.agent(members[1]).position().x < -10.0 && trial.agent(members[1]).group().is_none());

    trial.crowd.group_mut(group).unwrap().give_order(&Order::move_to(at(0.0, 0.0))).unwrap();
    trial.assert_formed_by(group, 60.0);
    assert_eq!(trial.crowd.agents_near(at(0.0, 0.0), 3.5).count(), 10);
}

#[test]
fn a_group_goes_round_a_door_that_shuts_and_says_when_there_is_no_way() {
    let wall = |trial: &mut Trial, near: f32, far: f32| {
        let volume = Volume::cuboid([0.0, 1.0, (near + far) * 0.5], [1.0, 4.0, far - near]);
        trial.crowd.nav_mesh_mut().add_carver(volume).unwrap();
    };
    let mut trial = yard(&[]);
    let members = trial.block(at(-30.0, 0.0), 16, &AgentSettings::default());
    let group = trial.squad(&members, &grid(), &Order::move_to(at(20.0, 0.0)));
    trial.run_for(3.0);
    wall(&mut trial, -26.0, 15.0);
    trial.run_for(1.5);
    assert!(trial.crowd.group(group).unwrap().corners().iter().any(|corner| corner.z > 15.0));
    trial.assert_formed_by(group, 30.0);

    wall(&mut trial, 14.0, 26.0);
    trial.step();
    trial.crowd.group_mut(group).unwrap().give_order(&Order::move_to(at(-20.0, 0.0))).unwrap();
    assert!(trial.reaches(55.0, |trial| trial.crowd.group(group).unwrap().status() == GroupStatus::Partial));
    assert_eq!(trial.story_of(group), [GroupEventKind::Arrived, GroupEventKind::PartialRouteEnded]);
    assert!(trial.crowd.positions().iter().all(|position| (0.0..6.0).contains(&position.x)));
}

#[test]
fn a_group_crosses_a_link_and_forms_beyond_it() {
    let mut trial = yard(&[]);
    trial.crowd.nav_mesh_mut().add_carver(Volume::cuboid([0.0, 1.0, 0.0], [2.0, 4.0, 60.0])).unwrap();
    trial.crowd.nav_mesh_mut().add_link(NavMeshLink::new(at(-2.0, 0.0), at(2.0, 0.0))).unwrap();
    trial.step();
    let members = trial.block(at(-15.0, 0.0), 9, &AgentSettings::default());
    let group = trial.squad(&members, &grid(), &Order::move_along([at(10.0, 0.0), at(10.0, 15.0)]));
    trial.assert_formed_by(group, 40.0);
    assert_eq!(trial.story_of(group), [GroupEventKind::WaypointPassed(0), GroupEventKind::Arrived]);
}

#[test]
fn a_group_works_through_its_queue() {
    let mut trial = yard(&[]);
    let members = trial.block(at(-20.0, 0.0), 6, &AgentSettings::default());
    let enemy = trial.stand(at(15.0, 10.0), &AgentSettings::default());
    let group = trial.squad(&members, &grid(), &Order::move_to(at(-10.0, 0.0)));
    for order in [Order::wait(2.0), Order::attack(enemy, 2.0), Order::move_to(at(0.0, 0.0)), Order::hold()] {
        trial.crowd.group_mut(group).unwrap().queue_order(&order).unwrap();
    }
    let is = |status| move |trial: &Trial| trial.crowd.group(group).unwrap().status() == status;
    assert!(trial.reaches(6.0, is(GroupStatus::Waiting)));
    let since = trial.seconds();
    assert!(trial.reaches(9.0, is(GroupStatus::Attacking)) && (trial.seconds() - since - 2.0).abs() < 0.1);
    assert!(
        trial.reaches(25.0, |trial| members.iter().all(|&agent| trial.agent(agent).is_target_in_range()))
    );
    trial.crowd.remove(enemy).unwrap();
    assert!(trial.reaches(40.0, is(GroupStatus::Holding)));
    trial.run_for(1.0);
    assert!(members.iter().all(|&agent| trial.agent(agent).is_holding()));
    trial.crowd.remove_group(group).unwrap();
    assert!(
        members.iter().all(|&agent| !trial.agent(agent).is_holding() && trial.agent(agent).group().is_none())
    );
}

#[test]
fn a_bad_order_names_its_cause_and_changes_nothing() {
    let mut trial = yard(&[]);
    let members = trial.block(at(-20.0, 0.0), 4, &AgentSettings::default());
    let (ghost, loner) = (
        trial.stand(at(0.0, 9.0), &AgentSettings::default()),
        trial.stand(at(0.0, -9.0), &AgentSettings::default()),
    );
    let gone = trial.crowd.add_group([ghost], &grid()).unwrap();
    trial.crowd.remove_group(gone).unwrap();
    trial.crowd.remove(ghost).unwrap();
    let own = |slots: usize| {
        grid().with_formation(Formation::Offsets((0..slots).map(|slot| [slot as f32 * 2.0, 0.0]).collect()))
    };
    let group = trial.squad(&members, &own(4), &Order::move_to(at(20.0, 0.0)));
    trial.order(loner).give_order(&Order::patrol([at(0.0, -20.0), at(9.0, -20.0)])).unwrap();
    trial.run_for(1.0);
    let (crowd, says) = (&mut trial.crowd, |error: CrowdError, cause: &str| {
        assert!(error.to_string().contains(cause), "{error}")
    });
    let before = crowd.snapshot().to_bytes();

    assert_eq!(crowd.group_mut(gone).unwrap_err(), CrowdError::StaleGroup(gone));
    assert_eq!(crowd.remove_group(gone), Err(CrowdError::StaleGroup(gone)));
    assert_eq!(crowd.add_group([members[0], ghost], &grid()), Err(CrowdError::StaleAgent(ghost)));
    assert_eq!(crowd.remove_many([members[0], ghost]), Err(CrowdError::StaleAgent(ghost)));
    says(crowd.spawn_many([at(0.0, 0.0), at(99.0, 0.0)], &AgentSettings::default()).unwrap_err(), "99");
    says(crowd.add_group([], &grid()).unwrap_err(), "needs a member");
    says(crowd.add_group([loner], &own(0)).unwrap_err(), "has 0 slots");
    says(crowd.add_group([loner], &grid().with_spacing(f32::NAN)).unwrap_err(), "spacing");
    says(crowd.group_mut(group).unwrap().set_settings(&own(3)).unwrap_err(), "3 slots, for 4 members");
    says(crowd.group_mut(group).unwrap().add_member(loner).unwrap_err(), "4 slots, for 5 members");
    says(crowd.group_mut(group).unwrap().remove_member(loner).unwrap_err(), "not in this group");
    says(
        crowd.group_mut(group).unwrap().give_order(&Order::attack(members[1], 2.0)).unwrap_err(),
        "its own member",
    );
    says(crowd.agent_mut(loner).unwrap().give_order(&Order::attack(loner, 2.0)).unwrap_err(), "itself");
    says(crowd.agent_mut(loner).unwrap().set_facing(Facing::Agent(ghost)).unwrap_err(), "not in this crowd");
    for (order, cause) in [
        (Order::move_along([at(0.0, 0.0), at(99.0, 0.0)]), "point 1 of the order"),
        (Order::move_to(Vec3::NAN), "waypoint"),
        (Order::move_along([Vec3::ZERO; 0]), "needs a point"),
        (Order::patrol([Vec3::ZERO]), "two points"),
        (Order::attack(ghost, 2.0), "not in this crowd"),
        (Order::wait(-1.0), "seconds"),
        (Order::hold().with_facing(Vec3::ZERO), "cannot be zero"),
    ] {
        says(crowd.group_mut(group).unwrap().give_order(&order).unwrap_err(), cause);
        says(crowd.group_mut(group).unwrap().queue_order(&order).unwrap_err(), cause);
        says(crowd.agent_mut(loner).unwrap().give_order(&order).unwrap_err(), cause);
        says(crowd.agent_mut(loner).unwrap().queue_order(&order).unwrap_err(), cause);
    }
    assert!(crowd.snapshot().to_bytes() == before);
}

/// Groups, queues, melee, a hold, facing, tags and both kinds of vehicle, all under way.
pub fn skirmish() -> Trial {
    let (mut trial, foot) = (yard(&[rectangle(-3.0, -2.0, 1.0, 2.0)]), AgentSettings::default());
    let (guards, raiders) = (trial.block(at(-20.0, 0.0), 20, &foot), trial.block(at(25.0, 12.0), 9, &foot));
    let group = trial.squad(
        &guards,
        &grid(),
        &Order::move_along([at(10.0, 0.0), at(12.0, -14.0)]).with_facing(Vec3::X),
    );
    trial.crowd.group_mut(group).unwrap().queue_order(&Order::hold()).unwrap();
    let victim = trial.stand(at(10.0, 15.0), &foot);
    for (&raider, number) in raiders.iter().zip(1..) {
        let mut raider = trial.order(raider);
        raider.give_order(&Order::attack_in_sight(victim, 1.4)).unwrap();
        raider.set_facing(Facing::Target).unwrap();
        raider.set_tags(2);
        raider.set_user_data(number);
    }
    for (z, circle) in [(-20.0, 0.0), (20.0, 4.0)] {
        let vehicle = trial.stand(at(-20.0, z), &foot.clone().with_vehicle(true).with_turning_radius(circle));
        trial
            .order(vehicle)
            .give_order(&Order::patrol([at(-30.0, z), at(-10.0, z), at(-12.0, z * 0.8)]))
            .unwrap();
    }
    trial
}

#[test]
fn all_of_it_goes_on_bit_for_bit_from_a_snapshot_at_any_moment() {
    let mut trial = skirmish();
    let labels = |crowd: &Crowd| -> Vec<(AgentId, u32, u64)> {
        crowd.agents().map(|agent| (agent.id(), agent.tags(), agent.user_data())).collect()
    };
    for _ in 0..24 {
        let snapshot = Snapshot::from_bytes(&trial.crowd.snapshot().to_bytes()).unwrap();
        let mut copy = Crowd::from_snapshot(trial.crowd.nav_mesh().clone(), &snapshot).unwrap();
        assert_eq!(labels(&copy), labels(&trial.crowd));
        for _ in 0..29 {
            trial.step();
            copy.step(trial.dt).unwrap();
            assert_eq!(copy.state_hash(), trial.crowd.state_hash(), "at tick {}", copy.tick());
            assert_eq!(
                (copy.events(), copy.group_events()),
                (trial.crowd.events(), trial.crowd.group_events())
            );
        }
    }
    assert_eq!(trial.crowd.groups().next().unwrap().status(), GroupStatus::Holding);
}
