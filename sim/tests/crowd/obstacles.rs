//! Ways on for those who are caught on obstacles, which route searches do not see.

use throng::{AgentId, AgentSettings, AvoidanceLayers, EventKind, Keep, Obstacle, Outline, Vec3};

use crate::trial::{Random, Trial, at, floor, person, rectangle};

/// From its lowest and highest x and z.
fn crate_at([left, near, right, far]: [f32; 4]) -> Obstacle {
    let corners = [at(left, near), at(right, near), at(right, far), at(left, far)];
    Obstacle::outline(Outline::new(corners, 2.0, Keep::Out).unwrap())
}

fn yard_with(reach: f32, crates: &[[f32; 4]]) -> Trial {
    let mut trial = Trial::new(floor(&[rectangle(-reach, -reach, reach, reach)], 0.3));
    crates.iter().for_each(|&bounds| _ = trial.crowd.add_obstacle(&crate_at(bounds)).unwrap());
    trial
}

/// Three crates that are open towards a walker from the left.
fn pocket(size: f32) -> [[f32; 4]; 3] {
    [[0.0, -size, 0.5, size], [-size, -size, 0.0, 0.5 - size], [-size, size - 0.5, 0.0, size]]
}

#[test]
fn a_walker_leaves_a_notch_between_crates_or_beside_a_wall() {
    let (pair, by_wall) = ([[0.0, 0.2, 1.0, 1.2], [0.0, -1.2, 1.0, -0.2]], [[0.0, -11.6, 1.0, -10.6]]);
    for (crates, line, deadline) in
        [(&pair[..], 0.0, 12.0), (&by_wall, -11.4, 12.0), (&pocket(3.0), 0.0, 24.0)]
    {
        let mut trial = yard_with(12.0, crates);
        let agent = trial.send(at(-5.0, line), at(5.0, line), &person());
        trial.assert_arrives_by(agent, deadline);
        assert_eq!(trial.count(agent, EventKind::Blocked), 0);
    }
}

#[test]
fn a_crowd_leaves_a_pocket_of_any_size() {
    for (size, deadline) in [(3.0, 50.0), (15.0, 130.0)] {
        let mut trial = yard_with(30.0, &pocket(size));
        trial.exit = Some(Box::new(|position| position.x > 3.0));
        for index in 0..25 {
            let offset = at((index % 5) as f32, (index / 5 - 2) as f32);
            trial.send(offset + at(-size - 7.0, 0.0), offset + at(6.0, 0.0), &person());
        }
        trial.assert_through_by(deadline);
        trial.assert_overlap_as_stated();
    }
}

#[test]
fn a_walker_threads_crates_and_those_who_hold_their_ground() {
    let mesh = floor(&[rectangle(-12.0, -8.0, 12.0, 8.0)], 0.3);
    let is_stuck = |&seed: &u64| {
        let (mut trial, mut random) = (Trial::new(mesh.clone()), Random(seed));
        for _ in 0..random.below(9) + 4 {
            let (low, size) = (random.point(3.5), [0; 2].map(|_| random.between(0.5, 2.5)));
            if seed % 2 == 1 && random.chance(0.5) {
                trial.stand(low, &person().with_immovable(true));
            } else {
                trial
                    .crowd
                    .add_obstacle(&crate_at([low.x, low.z, low.x + size[0], low.z + size[1]]))
                    .unwrap();
            }
        }
        let agent = trial.send(at(-9.0, random.between(-2.0, 2.0)), at(9.0, 0.0), &person());
        !trial.reaches(40.0, |trial| trial.agent(agent).has_arrived())
    };
    assert_eq!((0..200).filter(is_stuck).collect::<Vec<_>>(), [0; 0]);
}

#[test]
fn a_walker_is_led_through_crates_that_it_need_not_avoid() {
    let above = Outline::new(
        [at(-3.0, -9.0), at(3.0, -9.0), at(0.0, -0.5)].map(|at| at + Vec3::Y * 3.0),
        1.0,
        Keep::Out,
    );
    let ignored = crate_at([-3.0, -9.0, 3.0, -0.5]).with_layers(AvoidanceLayers::NONE);
    for obstacle in [Obstacle::outline(above.unwrap()), ignored] {
        // The only way round these is where that one lies.
        let mut trial = yard_with(8.0, &[[0.0, 0.2, 1.0, 8.0], [0.0, -1.2, 1.0, -0.2]]);
        trial.crowd.add_obstacle(&obstacle).unwrap();
        let agent = trial.send(at(-5.0, 0.0), at(5.0, 0.0), &person());
        trial.assert_arrives_by(agent, 12.0);
    }
}

#[test]
fn a_walker_that_avoidance_takes_past_a_crate_keeps_its_corners() {
    let mut trial = yard_with(12.0, &[[0.0, -1.5, 2.0, 1.5]]);
    let agent = trial.send(at(-6.0, 0.1), at(6.0, 0.0), &person());
    assert!(trial.reaches(12.0, |trial| {
        assert!(trial.agent(agent).corners().len() <= 1);
        trial.agent(agent).has_arrived()
    }));
}

/// A walker that is bound through the plugged one of two doors, with the other so many metres along the wall.
fn plugged_door(plug: &Obstacle, apart: f32) -> (Trial, AgentId) {
    let walls = [[-14.9, -0.8], [0.8, apart - 0.8], [apart + 0.8, apart + 6.9]];
    let mut rings = vec![rectangle(-15.0, -15.0, 15.0, apart + 7.0)];
    rings.extend(walls.map(|[near, far]| rectangle(-0.1, near, 0.1, far)));
    let mut trial = Trial::new(floor(&rings, 0.3));
    trial.crowd.add_obstacle(plug).unwrap();
    let agent = trial.send(at(-5.0, 0.0), at(5.0, 0.0), &person());
    (trial, agent)
}

#[test]
fn a_plugged_door_is_given_up_for_one_nearby_before_the_walker_is_blocked() {
    for plug in [Obstacle::disc(Vec3::ZERO, 0.6, 2.0), crate_at([-0.6, -0.6, 0.6, 0.6])] {
        let (mut trial, agent) = plugged_door(&plug, 8.0);
        trial.assert_arrives_by(agent, 25.0);
        assert_eq!(trial.count(agent, EventKind::Blocked), 0);
    }
}

#[test]
fn a_plugged_door_is_given_up_for_one_beyond_the_search_of_the_ground() {
    let (mut trial, agent) = plugged_door(&crate_at([-0.6, -0.6, 0.6, 0.6]), 60.0);
    trial.assert_arrives_by(agent, 180.0);
    assert_eq!([EventKind::Blocked, EventKind::Unblocked].map(|kind| trial.count(agent, kind)), [1, 1]);
}

#[test]
fn a_walker_that_is_caught_between_a_disc_and_a_wall_takes_the_other_side() {
    let mesh = floor(&[rectangle(-10.0, -1.5, 10.0, 1.5)], 0.3);
    for side in [-0.8, -0.7, 0.7, 0.8] {
        let mut trial = Trial::new(mesh.clone());
        trial.crowd.add_obstacle(&Obstacle::disc(at(0.0, side), 0.3, 2.0)).unwrap();
        let line = 1.15_f32.copysign(side);
        let agent = trial.send(at(-8.0, line), at(8.0, line), &AgentSettings::default().with_radius(0.3));
        trial.assert_arrives_by(agent, 12.0);
    }
}
