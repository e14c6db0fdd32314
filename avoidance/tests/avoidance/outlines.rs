use throng_avoidance::{Agent, AvoidanceError, AvoidanceLayers, Keep, Model, Outline, Solver, Space, Vec3};

use crate::{DT, Random, advance, walkers};

const SQUARE: [[f32; 3]; 4] = [[-4.0, 0.0, -4.0], [4.0, 0.0, -4.0], [4.0, 0.0, 4.0], [-4.0, 0.0, 4.0]];

#[test]
fn a_fence_holds_a_pressing_crowd_whichever_way_it_is_wound() {
    for (model, is_reversed) in [(Model::Crowd, false), (Model::Crowd, true), (Model::Orca, false)] {
        let mut points = SQUARE;
        if is_reversed {
            points.reverse();
        }
        let fence = [Outline::new(points, 2.0, Keep::In).unwrap()];
        let (mut agents, mut solver) = (walkers(30, 3.4, &mut Random::new(1)), Solver::default());
        agents.iter_mut().for_each(|agent| agent.model = model);
        let mut furthest = 0.0_f32;
        for _ in 0..400 {
            solver.step(&mut agents, &fence, DT).unwrap();
            advance(&mut agents);
            furthest = agents.iter().map(|agent| agent.position.abs().max_element()).fold(furthest, f32::max);
        }
        assert!((3.49..3.501).contains(&furthest), "{model:?}: {furthest}");
    }
}

#[test]
fn a_pillar_stops_only_those_on_its_layers_and_at_its_height() {
    let pillar = [Outline::new(SQUARE, 2.0, Keep::Out).unwrap().with_layers(AvoidanceLayers(2))];
    let mut agents = [Agent::at([-8.0, 0.0, -3.0]), Agent::at([-8.0, 0.0, 3.0]), Agent::at([-8.0, 2.5, 0.0])];
    agents[1].mask = AvoidanceLayers(1);
    agents.iter_mut().for_each(|agent| (agent.desired_velocity, agent.neighbours) = (Vec3::X * 2.0, 0));
    let mut solver = Solver::default();
    for _ in 0..240 {
        solver.step(&mut agents, &pillar, DT).unwrap();
        advance(&mut agents);
    }
    for (agent, expected) in agents.iter().zip([-4.5, 8.0, 8.0]) {
        assert!((agent.position.x - expected).abs() < 0.01, "{}", agent.position);
    }
}

#[test]
fn outlines_that_cannot_work_are_refused() {
    assert!(Outline::new([[0.0; 3], [1.0, 0.0, 0.0], [2.0, 0.0, 0.0]], 2.0, Keep::Out).is_err());
    assert!(Outline::new([[0.0; 3]; 0], 2.0, Keep::Out).is_err());
    assert!(Outline::new(SQUARE, f32::NAN, Keep::Out).is_err());
    let square = [Outline::new(SQUARE, 2.0, Keep::Out).unwrap()];
    assert_eq!(Solver::new(Space::Volume).step(&mut [], &square, DT), Err(AvoidanceError::OutlineIn3d));
}
