//! Scenes made by our own code. Each grows with its crowd and keeps its density.

mod city;
mod open;
mod rooms;

use super::{AgentKeys, NonNegative, Point, Positive, Scene};
use crate::random::Random;

/// Makes a scene for so many agents.
type Maker = fn(usize, &mut Random) -> Scene;

/// Name, usual number of agents, maker.
const SCENES: [(&str, usize, Maker); 9] = [
    ("city", 10_000, city::city),
    ("plaza", 10_000, |agents, random| open::plaza(agents, 0.25, random)),
    ("plaza-dense", 10_000, |agents, random| open::plaza(agents, 0.6, random)),
    ("yard", 8, rooms::yard),
    ("swarm", 10_000, open::swarm),
    ("circle", 100, open::circle),
    ("counterflow", 300, rooms::counterflow),
    ("door", 200, rooms::door),
    ("shared-goal", 500, open::shared_goal),
];

/// The names that [`make`] knows.
pub fn names() -> [&'static str; SCENES.len()] {
    SCENES.map(|(name, ..)| name)
}

/// The built-in scene called `name`, with its usual number of agents unless `agents` is given.
pub fn make(name: &str, agents: Option<usize>, seed: u64) -> Option<Scene> {
    let (_, usual, maker) = SCENES.into_iter().find(|&(known, ..)| known == name)?;
    let scene = maker(agents.unwrap_or(usual), &mut Random::keyed(&[seed]));
    Some(Scene { source: name.to_owned(), name: name.to_owned(), seed, ..scene })
}

/// People of `radius` metres at an ordinary walking pace.
fn walkers(radius: f32) -> AgentKeys {
    AgentKeys {
        radius: Some(Positive(radius).into()),
        speed: Some(NonNegative(1.4).into()),
        ..AgentKeys::default()
    }
}

/// A grid that fills row by row along z and grows along x from `x`, centred on z = 0.
struct JitteredGrid {
    x: f32,
    /// Metres from row to row; negative to grow towards -x.
    step: f32,
    per_row: usize,
    /// The most that a point strays along each axis, in metres.
    jitter: f32,
}

impl JitteredGrid {
    /// A square of about `count` points round the origin.
    fn square(count: usize, step: f32, jitter: f32) -> Self {
        let per_row = ((count as f32).sqrt().ceil() as usize).max(1);
        Self { x: -step * (per_row - 1) as f32 / 2.0, step, per_row, jitter }
    }

    fn width(&self) -> f32 {
        self.per_row as f32 * self.step.abs()
    }

    fn points(&self, count: usize, random: &mut Random) -> Vec<Point> {
        let point = |index: usize| {
            let x = self.x + (index / self.per_row) as f32 * self.step;
            let z = ((index % self.per_row) as f32 + 0.5) * self.step.abs() - self.width() / 2.0;
            let mut stray = || random.between(-self.jitter, self.jitter);
            Point::ground(x + stray(), z + stray())
        };
        (0..count).map(point).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_scene_holds_the_number_of_agents_asked_for() {
        for name in names() {
            for agents in [0, 1, 2, 7, 1001] {
                assert_eq!(make(name, Some(agents), 1).unwrap().agent_count(), agents, "{name}");
            }
        }
    }
}
