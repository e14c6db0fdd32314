use throng_avoidance::{
    Agent, AgentSource, AvoidanceLayers, Keep, Model, Motion, Outline, Simd, Solver, Space, Vec3,
};

use crate::{DT, Random, advance, solver, vary, walkers};

fn bits(agents: &[Agent]) -> Vec<[u32; 3]> {
    agents.iter().map(|agent| agent.velocity.to_array().map(f32::to_bits)).collect()
}

pub fn assert_same_bits(start: &[Agent], outlines: &[Outline], space: Space, steps: usize) {
    let run = |simd, threads, forgets: bool| {
        let (mut agents, mut kept) = (start.to_vec(), solver(space, simd));
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            for _ in 0..steps {
                if forgets {
                    kept = solver(space, simd);
                }
                kept.step(&mut agents, outlines, DT).unwrap();
                advance(&mut agents);
            }
        });
        assert!(agents.iter().all(|agent| agent.velocity.is_finite()));
        bits(&agents)
    };
    let expected = run(Simd::Scalar, 1, true);
    for (simd, threads) in Simd::available().into_iter().zip([2, 7, 1, 2]) {
        assert!(run(simd, threads, false) == expected, "{space:?} on {simd} and {threads} threads");
    }
}

#[test]
fn at_every_width_and_thread_count_and_in_a_new_solver() {
    let pillar =
        Outline::new([[-9.0, 0.0, -3.0], [4.0, 0.0, -5.0], [0.0, 0.0, 0.0], [3.0, 0.0, 8.0]], 9.0, Keep::Out)
            .unwrap();
    for (space, outlines, is_varied) in [
        (Space::Flat, &[pillar.clone()][..], true),
        (Space::Flat, &[pillar], false),
        (Space::Volume, &[], true),
    ] {
        let mut random = Random::new(7);
        let mut start = walkers(1300, 22.0, &mut random);
        if is_varied {
            vary(&mut start, 12, &mut random);
        }
        for (index, agent) in start.iter_mut().enumerate() {
            agent.model = [Model::Orca, Model::Crowd, Model::Pedestrian][index % 3];
            agent.desired_velocity *= f32::from(index % 5 != 0);
            agent.position *= f32::from(index % 97 != 0);
            (agent.acceleration, agent.time_gap) = ((index % 2 * 8) as f32, (index % 4) as f32 * 0.2);
        }
        assert_same_bits(&start, outlines, space, 25);
    }
}

/// Alone, the few who can move are packed. Among many on another layer, their leaves are solved whole.
#[test]
fn among_the_immovable_with_and_without_strangers() {
    let mut random = Random::new(11);
    let fence = [[-12.0, 0.0, -1.0], [12.0, 0.0, -1.0], [12.0, 0.0, 1.0], [-12.0, 0.0, 1.0]];
    let outlines = [Outline::new(fence, 9.0, Keep::Out).unwrap()];
    let mut start = walkers(600, 15.0, &mut random);
    for (index, agent) in start.iter_mut().enumerate() {
        agent.model = [Model::Orca, Model::Crowd, Model::Pedestrian][index % 3];
        (agent.immovable, agent.acceleration) = (index % 4 != 0, random.between(4.0, 12.0));
        (agent.max_speed, agent.time_horizon) = (random.between(1.0, 2.0), random.between(1.0, 3.0));
        agent.desired_velocity.y = random.between(-1.0, 1.0);
        (agent.layers, agent.mask) = (AvoidanceLayers(1), AvoidanceLayers(1));
    }
    let mut strangers = walkers(6000, 15.0, &mut random);
    strangers
        .iter_mut()
        .for_each(|agent| (agent.layers, agent.mask) = (AvoidanceLayers(2), AvoidanceLayers(0)));
    let step = |mut agents: Vec<Agent>, simd| {
        solver(Space::Flat, simd).step(&mut agents, &outlines, DT).unwrap();
        bits(&agents[..start.len()])
    };
    let expected = step([&start[..], &strangers].concat(), Simd::Scalar);
    for simd in Simd::available() {
        assert!(step(start.clone(), simd) == expected, "{simd}");
    }
}

struct Remembered {
    now: Vec<Agent>,
    before: Vec<Agent>,
}

impl AgentSource for Remembered {
    fn count(&self) -> usize {
        self.now.len()
    }

    fn motion(&self, index: usize) -> Option<Motion> {
        Some(Motion::new(&self.now[index], 0, index as u32))
    }

    fn kind_count(&self) -> usize {
        1
    }

    fn kind(&self, _kind: usize) -> Agent {
        Agent::default()
    }

    fn is_unchanged(&self, index: usize) -> bool {
        self.before.get(index) == self.now.get(index)
    }
}

#[test]
fn resting_agents_wake_when_someone_comes_or_goes() {
    let mut now: Vec<_> = (0..1600)
        .map(|index| Agent::at([(index % 40) as f32 * 1.7, 0.0, (index / 40) as f32 * 1.9]))
        .collect();
    now[0].desired_velocity = Vec3::new(2.0, 0.0, 1.5);
    let (mut source, mut sleeper) = (Remembered { now, before: Vec::new() }, Solver::default());
    for step in 0..200 {
        if step % 20 == 19 {
            source.now[step * 7].position += Vec3::new(20.3, 0.0, 0.0);
        }
        sleeper.find_neighbours(&source, DT).unwrap();
        sleeper.avoid(&source);
        source.before.clone_from(&source.now);
        let mut fresh = Solver::default();
        fresh.step(&mut source.now, &[], DT).unwrap();
        for (index, agent) in source.now.iter().enumerate() {
            assert_eq!(sleeper.safe_velocity(index), Some(agent.velocity), "step {step}, agent {index}");
            assert!(sleeper.neighbours(index).eq(fresh.neighbours(index)), "step {step}, agent {index}");
        }
        advance(&mut source.now);
    }
    assert!(source.now.iter().zip(&source.before).filter(|(now, before)| now == before).count() > 1400);
}

#[test]
fn unchanged_agents_get_new_answers_when_the_side_changes() {
    let now = walkers(40, 6.0, &mut Random::new(5));
    let (source, mut kept) = (Remembered { before: now.clone(), now }, Solver::default());
    let answers = |solver: &mut Solver, keep_left| {
        solver.set_keep_left(keep_left);
        solver.find_neighbours(&source, DT).unwrap();
        solver.avoid(&source);
        (0..source.count()).map(|index| solver.safe_velocity(index)).collect::<Vec<_>>()
    };
    let (right, left) = (answers(&mut kept, false), answers(&mut kept, true));
    assert_ne!(left, right);
    assert_eq!(left, answers(&mut Solver::default(), true));
}
