//! Far from the origin, where positions are millimetres apart.

use throng_avoidance::{Agent, Solver, Vec3};

use crate::{Random, advance};

#[test]
fn one_who_has_sunk_into_another_does_not_slide_deeper() {
    let mut random = Random::new(1);
    for _ in 0..3000 {
        let (centre, outward) = (Vec3::new(-30_005.0, 0.0, 26_651.0), random.flat(1.0).normalize());
        // It is between two who stand, and the gap opens a little to the side that it wants to go.
        let (side, between) = (outward.cross(Vec3::Y), centre + outward * 0.221);
        let behind = between + (outward - side * random.between(0.15, 0.4)).normalize() * 0.2222;
        let mut agents = [centre, between, behind].map(Agent::at);
        for agent in &mut agents {
            (agent.radius, agent.acceleration, agent.max_speed) = (0.115, 0.0, 0.0);
        }
        agents[1].max_speed = random.between(0.03, 0.15);
        agents[1].desired_velocity = side * agents[1].max_speed;
        let mut solver = Solver::default();
        for _ in 0..10 {
            let before = agents[0].position.distance(agents[1].position);
            solver.step(&mut agents, &[], crate::DT).unwrap();
            advance(&mut agents);
            let after = agents[0].position.distance(agents[1].position);
            assert!(before > 0.23 * 0.964 || after >= before, "from {before} to {after}");
        }
    }
}
