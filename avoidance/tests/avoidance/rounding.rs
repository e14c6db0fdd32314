//! Far from the origin, where positions are millimetres apart.

use throng_avoidance::{Agent, Solver, Vec3};

use crate::{Random, advance};

#[test]
fn one_who_has_sunk_into_another_does_not_slide_deeper() {
    let mut random = Random::new(1);
    for _ in 0..500 {
        let (centre, outward) = (Vec3::new(-30_005.0, 0.0, 26_651.0), random.flat(1.0).normalize());
        let mut agents = [centre, centre + outward * 0.22].map(Agent::at);
        agents.iter_mut().for_each(|agent| (agent.radius, agent.acceleration) = (0.115, 0.0));
        // The first stands, as it has no speed, and the second presses on it and to one side.
        agents[0].max_speed = 0.0;
        agents[1].max_speed = random.between(0.03, 0.3);
        agents[1].desired_velocity =
            (outward.cross(Vec3::Y) - outward * random.between(0.0, 1.0)).normalize() * agents[1].max_speed;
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
