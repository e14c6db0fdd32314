//! Keeping left is keeping right in a mirror.

use throng_avoidance::{Agent, Simd, Solver, Space, Vec3};

use crate::{DT, Random, solver, walkers};

const MIRROR: Vec3 = Vec3::new(-1.0, 1.0, 1.0);

fn stepped(mut agents: Vec<Agent>, mut solver: Solver, keep_left: bool) -> Vec<Vec3> {
    solver.set_keep_left(keep_left);
    solver.step(&mut agents, &[], DT).unwrap();
    agents.iter().map(|agent| agent.velocity).collect()
}

#[test]
fn a_mirrored_crowd_that_keeps_left_gets_mirrored_velocities() {
    for space in [Space::Flat, Space::Volume] {
        let mut random = Random::new(3);
        let mut agents = walkers(300, 16.0, &mut random);
        for agent in &mut agents {
            agent.time_gap = random.between(0.0, 1.0);
            agent.position.y = random.between(0.0, 1.0);
            agent.desired_velocity.y = random.between(-0.5, 0.5);
        }
        let mut mirrored = agents.clone();
        for agent in &mut mirrored {
            agent.position *= MIRROR;
            agent.velocity *= MIRROR;
            agent.desired_velocity *= MIRROR;
        }
        let right = stepped(agents, solver(space, Simd::Scalar), false);
        for simd in Simd::available() {
            let misfits = |keep_left| {
                let velocities = stepped(mirrored.clone(), solver(space, simd), keep_left);
                velocities.iter().zip(&right).filter(|(a, b)| a.distance(**b * MIRROR) > 1e-4).count()
            };
            assert_eq!(misfits(true), 0, "{space:?} on {simd}");
            assert!(misfits(false) > 100, "{space:?} on {simd}");
        }
    }
}
