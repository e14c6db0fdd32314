//! The solver against independent references, and against itself at every width.

mod neighbours;
mod orca;
mod outlines;
mod properties;
mod reference;
mod rounding;
mod same_bits;
mod sides;

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use throng_avoidance::{Agent, AvoidanceLayers, Simd, Solver, Space, Vec3};

const DT: f32 = 1.0 / 30.0;

struct Random(SplitMix64);

impl Random {
    fn new(seed: u64) -> Self {
        Self(SplitMix64::seed_from_u64(seed))
    }

    fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * ((self.0.next_u64() >> 40) as f32 / (1 << 24) as f32)
    }

    fn below(&mut self, count: u32) -> u32 {
        self.between(0.0, count as f32) as u32
    }

    fn flat(&mut self, reach: f32) -> Vec3 {
        Vec3::new(self.between(-reach, reach), 0.0, self.between(-reach, reach))
    }
}

fn solver(space: Space, simd: Simd) -> Solver {
    let mut solver = Solver::new(space);
    solver.set_simd(simd).unwrap();
    solver
}

fn walkers(count: usize, reach: f32, random: &mut Random) -> Vec<Agent> {
    let walker = |_| {
        let mut agent = Agent::at(random.flat(reach));
        (agent.velocity, agent.desired_velocity, agent.max_speed) = (random.flat(1.0), random.flat(1.4), 1.5);
        agent
    };
    (0..count).map(walker).collect()
}

/// Gives the agents every kind of difference that the search has to respect.
fn vary(agents: &mut [Agent], most_neighbours: u32, random: &mut Random) {
    for agent in agents {
        agent.position.y = random.between(0.0, 6.0);
        agent.radius = if random.below(200) == 0 { 6.0 } else { random.between(0.2, 0.6) };
        agent.neighbours = random.below(most_neighbours + 1);
        agent.neighbour_range = random.between(0.0, 8.0);
        agent.priority = 49 + random.below(3) as u8;
        agent.immovable = random.below(30) == 0;
        (agent.layers, agent.mask) = (AvoidanceLayers(random.below(8)), AvoidanceLayers(random.below(8)));
    }
}

fn advance(agents: &mut [Agent]) {
    for agent in agents {
        agent.position += agent.velocity * DT;
    }
}
