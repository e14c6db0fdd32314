use throng_avoidance::{Agent, AvoidanceError, Model, Simd, Solver, Space, Vec3};

use crate::reference::{distance, flat, half_plane, least_slack, nearest, worst_violation};
use crate::{DT, Random, solver, walkers};

#[test]
fn plain_orca_agrees_with_the_reference() {
    let (mut feasible, mut infeasible, mut elsewhere) = (0, 0, 0);
    for (seed, reach) in [(1, 60.0), (2, 40.0), (3, 30.0), (4, 22.0), (5, 16.0)] {
        let mut random = Random::new(seed);
        let mut before = walkers(1200, reach, &mut random);
        for agent in &mut before {
            (agent.model, agent.radius, agent.time_horizon) =
                (Model::Orca, random.between(0.2, 0.4), random.between(1.0, 4.0));
        }
        let (mut after, mut solver) = (before.clone(), solver(Space::Flat, Simd::best()));
        solver.step(&mut after, &[], DT).unwrap();
        let infeasible_before = infeasible;
        for (index, agent) in before.iter().enumerate() {
            let planes: Vec<_> =
                solver.neighbours(index).map(|other| half_plane(agent, &before[other], DT.into())).collect();
            let (ours, wish, top) =
                (flat(after[index].velocity), flat(agent.desired_velocity), agent.max_speed.into());
            assert!(distance(ours, (0.0, 0.0)) <= top + 1e-3);
            if let Some(expected) = nearest(&planes, wish, top, 0.0) {
                feasible += 1;
                assert!(
                    distance(ours, expected) < 1e-3,
                    "seed {seed}, agent {index}: {ours:?} for {expected:?}"
                );
            } else {
                infeasible += 1;
                let (slack, expected) = least_slack(&planes, wish, top);
                assert!(worst_violation(&planes, ours) < slack + 1e-3, "seed {seed}, agent {index}");
                elsewhere += usize::from(distance(ours, expected) > 1e-2);
            }
        }
        assert_eq!(solver.infeasible_count(), infeasible - infeasible_before);
    }
    assert!(feasible > 2000 && infeasible > 1500, "{feasible} feasible, {infeasible} infeasible");
    // Between two nearly parallel planes, many velocities are as good as the best.
    assert!(elsewhere * 200 < infeasible, "{elsewhere} of {infeasible}");
}

/// Agents 4 m apart with 3 m between their bodies may close 1.5 m/s over a horizon of 2 s.
fn pair_at_rest() -> [Agent; 2] {
    let mut agents = [Agent::at([0.0, 0.0, 0.0]), Agent::at([4.0, 0.0, 0.0])];
    agents[0].desired_velocity = Vec3::new(3.0, 0.25, 0.0);
    agents.map(|mut agent| {
        agent.model = Model::Orca;
        agent
    })
}

#[test]
fn a_mutual_pair_shares_the_dodge_and_vertical_speed_passes_through() {
    let mut agents = pair_at_rest();
    Solver::default().step(&mut agents, &[], DT).unwrap();
    assert_eq!(agents[0].velocity, Vec3::new(0.75, 0.25, 0.0));
}

#[test]
fn whoever_is_ignored_takes_the_whole_dodge() {
    let ignore: [fn(&mut Agent); 3] =
        [|other| other.priority = 10, |other| other.immovable = true, |other| other.mask.0 = 2];
    for ignore in ignore {
        let mut agents = pair_at_rest();
        ignore(&mut agents[1]);
        Solver::default().step(&mut agents, &[], DT).unwrap();
        assert_eq!((agents[0].velocity.x, agents[1].velocity), (1.5, Vec3::ZERO));
    }
}

#[test]
fn bad_input_is_refused_and_changes_nothing() {
    let mut agents = pair_at_rest();
    for dt in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        assert!(matches!(
            Solver::default().step(&mut agents, &[], dt),
            Err(AvoidanceError::InvalidTimeStep(_))
        ));
    }
    agents[1].position.z = f32::NAN;
    let error = Solver::default().step(&mut agents, &[], DT);
    assert_eq!(error, Err(AvoidanceError::InvalidAgent { index: 1, field: "position" }));
    assert_eq!(agents[0], pair_at_rest()[0]);
}
