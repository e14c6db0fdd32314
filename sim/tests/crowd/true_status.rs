//! What an agent says of itself is so.

use throng::{
    AgentSettings, AgentStatus, AgentType, CrowdError, EventKind, NavMeshBuildSettings, NavMeshData,
    Obstacle, Vec3,
};

use crate::getting_there::two_rooms;
use crate::levels::{assert_at, assert_near, bake, open, wall_with_doors};
use crate::trial::{Trial, at, flat_distance, floor, person, rectangle, walker};

fn gather(trial: &mut Trial, count: usize, corner: Vec3, goal: Vec3) {
    for index in 0..count {
        trial.send(corner + at((index / 10) as f32, (index % 10) as f32) * 1.3, goal, &walker());
    }
}

#[test]
fn those_whom_a_new_wall_cuts_off_have_arrived_no_longer() {
    let mut trial = open();
    gather(&mut trial, 100, at(-18.0, -6.0), Vec3::ZERO);
    trial.assert_through_by(40.0);
    let wall = trial.carve(at(2.0, 0.0), 0.2, 42.0);
    trial.run_for(30.0);
    for agent in trial.crowd.agents() {
        let truth = if agent.position().x < 2.0 { AgentStatus::Arrived } else { AgentStatus::Partial };
        assert_eq!(agent.status(), truth, "{agent:?}");
    }
    assert!(trial.crowd.agents().filter(|agent| !agent.has_arrived()).count() >= 15);
    trial.uncarve(wall);
    trial.assert_through_by(100.0);
}

#[test]
fn a_host_can_tell_the_destination_from_as_near_as_the_crowd_allows() {
    let mut trial = open();
    gather(&mut trial, 30, at(-15.0, -6.0), Vec3::ZERO);
    trial.step();
    assert!(trial.crowd.agents().all(|agent| !agent.is_at_destination()));
    trial.assert_through_by(30.0);
    for agent in trial.crowd.agents() {
        let distance = flat_distance(agent.position(), Vec3::ZERO);
        assert!(if agent.is_at_destination() { distance <= 0.52 } else { distance >= 0.5 }, "{agent:?}");
    }
    let lone = trial.send(at(10.0, 10.0), at(14.0, 10.0), &walker().with_stopping_distance(2.0));
    trial.assert_through_by(40.0);
    assert!(trial.agent(lone).is_at_destination());
}

#[test]
fn the_corners_stay_true_while_the_host_drives_an_agent_behind_a_wall() {
    let mut trial = Trial::new(bake(&wall_with_doors(&[(0.0, 2.0)])));
    let agent = trial.send(at(-8.0, 0.0), at(8.0, 0.0), &walker());
    trial.step();
    trial.order(agent).set_velocity(at(0.0, 2.0)).unwrap();
    trial.run_for(4.0);
    assert!(trial.agent(agent).next_corner().unwrap().x < 1.0, "{:?}", trial.agent(agent));
    trial.order(agent).clear_velocity();
    trial.assert_arrives_by(agent, 15.0);
}

#[test]
fn the_corners_stay_true_when_a_dodge_puts_a_far_wall_in_the_way() {
    for side in [-1.0, 1.0] {
        // Its route just misses a house. A disc that the mesh does not know takes it 6 m to the side of that.
        let house = rectangle(10.0, side, 20.0, 15.0 * side);
        let mut trial = Trial::new(floor(&[rectangle(-70.0, -20.0, 70.0, 20.0), house], 0.3));
        trial.crowd.add_obstacle(&Obstacle::disc(at(-50.0, -side), 7.0, 2.0)).unwrap();
        let (goal, settings) = (at(60.0, 0.0), person());
        let agent = trial.send(at(-65.0, 0.0), goal, &settings);
        assert!(trial.reaches(40.0, |trial| trial.agent(agent).position().x > -40.0));
        let agent = trial.agent(agent);
        let truth = trial.crowd.nav_mesh().find_path(agent.position(), goal, &settings.filter).unwrap();
        assert!(agent.position().z * side > 4.0 && truth.corners().len() > 2, "{agent:?}");
        assert_at(agent.next_corner().unwrap(), truth.corners()[1].position, 0.5);
        assert_near(agent.remaining_distance().unwrap(), truth.length(), 0.01);
    }
}

#[test]
fn nobody_arrives_further_out_than_the_group_needs() {
    // One that will not move plugs the passage, so the others can only heap up far from the destination.
    let mut trial = Trial::new(floor(&[two_rooms(30.0, 1.4)], 0.5));
    let goal = at(20.0, 0.0);
    let plug = trial.send(at(0.0, 0.0), goal, &walker().with_stopping_distance(25.0).with_immovable(true));
    gather(&mut trial, 20, at(-20.0, -6.0), goal);
    trial.run_for(200.0);
    assert!(trial.agent(plug).has_arrived());
    assert!(trial.crowd.agents().all(|agent| agent.id() == plug || !agent.has_arrived()));
}

#[test]
fn the_host_is_told_of_an_agent_wider_than_its_mesh() {
    let mut trial = open();
    let [fitting, tank] =
        [(-5.0, 0.5), (5.0, 1.2)].map(|(x, radius)| trial.stand(at(x, 0.0), &walker().with_radius(radius)));
    trial.run_for(1.0);
    let told = |trial: &Trial, agent| {
        (trial.agent(agent).is_wider_than_mesh(), trial.count(agent, EventKind::WiderThanMesh))
    };
    assert_eq!([told(&trial, fitting), told(&trial, tank)], [(false, 0), (true, 1)]);
    trial.order(fitting).change_settings(|settings| settings.radius = 0.6).unwrap();
    trial.run_for(1.0);
    assert_eq!(told(&trial, fitting), (true, 1));
}

#[test]
fn a_spawn_can_pick_the_agent_type_that_fits() {
    let level = wall_with_doors(&[(0.0, 1.4), (12.0, 5.0)]);
    let mut mesh = bake(&level);
    for (kind, radius) in [(1, 2.0), (2, 1.25)] {
        let settings = NavMeshBuildSettings::default().with_agent_type(AgentType(kind)).with_radius(radius);
        mesh.add_surface(NavMeshData::bake(&level, &settings).unwrap()).unwrap();
    }
    let mut trial = Trial::new(mesh);
    let mut spawn =
        |z, radius| trial.crowd.spawn_fitting(at(-8.0, z), &AgentSettings::default().with_radius(radius));
    assert_eq!(spawn(0.0, 2.1), Err(CrowdError::NoFittingSurface { radius: 2.1, height: 2.0 }));
    let agents = [(-15.0, 0.3), (0.0, 1.2), (-8.0, 1.3)].map(|(z, radius)| spawn(z, radius).unwrap());
    assert_eq!(agents.map(|agent| trial.agent(agent).settings().filter.agent_type().0), [0, 2, 1]);
    assert!(trial.crowd.agents().all(|agent| !agent.is_wider_than_mesh()));
    trial.order(agents[1]).set_destination(at(8.0, 0.0)).unwrap();
    assert!(trial.track(agents[1], 15.0).iter().all(|point| point.x.abs() > 0.5 || point.z > 10.0));
}

#[test]
fn a_body_that_the_hosts_physics_holds_up_says_blocked_in_time() {
    let mut trial = open();
    let agent =
        trial.send(at(-5.0, 0.0), at(5.0, 0.0), &walker().with_speed(3.5).with_body(throng::Body::Host));
    (0..100).for_each(|_| trial.crowd.step(1.0 / 30.0).unwrap());
    assert_eq!(trial.agent(agent).status(), AgentStatus::Blocked);
}

/// Two crowds meet at a passage. Returns the steps that agents walked briskly, and those of them in which they were blocked.
fn brisk_steps(count: usize) -> [u32; 2] {
    let walls = [rectangle(-10.0, -29.9, 10.0, -3.0), rectangle(-10.0, 3.0, 10.0, 29.9)];
    let mut trial = Trial::new(floor(&[&[rectangle(-70.0, -30.0, 70.0, 30.0)][..], &walls].concat(), 0.5));
    trial.removes_arrivals = true;
    for side in [-1.0, 1.0] {
        for agent in trial.block(at(30.0 * side, 0.0), count, &AgentSettings::default()) {
            let across = trial.agent(agent).position().z;
            trial.order(agent).set_destination(at(-60.0 * side, across)).unwrap();
        }
    }
    // For each, the steps in a row in which it has gone where it wants to at over a third of its speed. One who
    // backs off is blocked at any speed, so that does not count.
    let (mut streaks, mut brisk, mut blocked) = (vec![0; count * 2], 0, 0);
    for _ in 0..1800 {
        trial.step();
        for agent in trial.crowd.agents() {
            let streak = &mut streaks[agent.id().index()];
            let wish = agent.desired_velocity();
            let to_corner = agent.next_corner().map_or(wish, |corner| corner - agent.position());
            let goes_on = agent.velocity().dot(wish) > 4.0 && wish.angle_between(to_corner) < 1.8;
            *streak = if goes_on { *streak + 1 } else { 0 };
            brisk += u32::from(*streak > 15);
            blocked += u32::from(*streak > 15 && agent.is_blocked());
        }
    }
    [brisk, blocked]
}

#[test]
fn one_who_walks_briskly_to_its_lane_is_not_blocked() {
    let runs = [380, 400, 420].map(brisk_steps);
    let [brisk, blocked] = [0, 1].map(|part| runs.iter().map(|run| run[part]).sum::<u32>());
    assert!(brisk > 150_000 && blocked * 2500 < brisk, "{blocked} of {brisk}");
}
