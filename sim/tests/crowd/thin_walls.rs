//! Walls with ground close behind them, which hide agents from each other.

use throng::{AgentSettings, Level, Vec3};

use crate::levels::{bake_tiled, on, square};
use crate::trial::{Random, Trial};

/// Walls along z, each 8 m long, by the x and z of their middles.
const BUILT: [[f32; 2]; 4] = [[-12.0, -9.0], [-3.0, 5.0], [6.0, -4.0], [14.9, 10.0]];

/// The second is inside one tile, and hides those in the next.
const CARVED: [[f32; 2]; 2] = [[-18.0, 8.0], [1.6, -15.0]];

fn level() -> Level {
    let mut level = square(44.0);
    BUILT.iter().for_each(|&[x, z]| _ = level.add_box([x - 0.15, 0.0, z - 4.0], [x + 0.15, 3.0, z + 4.0]));
    level
}

/// Whether the two face each other through the wall, well away from its ends.
fn is_between([x, z]: [f32; 2], [a, b]: [Vec3; 2]) -> bool {
    (a.x < x) != (b.x < x) && (a.z - z).abs() < 3.0 && (b.z - z).abs() < 3.0
}

#[test]
fn nobody_avoids_a_neighbour_behind_a_wall_that_was_baked_or_is_carved_later() {
    let (mut trial, mut random) = (Trial::new(bake_tiled(&level(), 10)), Random(5));
    let settings = AgentSettings::default().with_speed(1.0);
    let point = |trial: &Trial, random: &mut Random| {
        let seed = random.below(1 << 20) as u64;
        trial.crowd.nav_mesh().random_point(seed, &settings.filter).unwrap().position
    };
    for _ in 0..160 {
        let (from, to) = (point(&trial, &mut random), point(&trial, &mut random));
        trial.send(from, to, &settings);
    }
    let flank = |trial: &mut Trial, [x, z]: [f32; 2]| {
        for side in [-1.9, 0.9] {
            trial.send(on(x + side, z - 3.0), on(x + side, z + 3.0), &settings);
        }
    };
    BUILT.into_iter().for_each(|wall| flank(&mut trial, wall));
    let (mut walls, mut close_pairs) = (BUILT.to_vec(), [0; 6]);
    for tick in 0..600 {
        if tick == 300 {
            CARVED.iter().for_each(|&[x, z]| _ = trial.carve(on(x, z), 0.3, 8.0));
            trial.crowd.nav_mesh_mut().flush();
            walls.extend(CARVED);
            CARVED.into_iter().for_each(|wall| flank(&mut trial, wall));
        }
        trial.crowd.step(1.0 / 30.0).unwrap();
        for agent in trial.crowd.agents().filter(|agent| agent.speed() > 0.1) {
            let is_parted = |wall: [f32; 2], other: Vec3| is_between(wall, [agent.position(), other]);
            for (&wall, close_pairs) in walls.iter().zip(&mut close_pairs) {
                let seen = agent.neighbours().find(|&other| is_parted(wall, trial.agent(other).position()));
                assert_eq!(seen, None, "tick {tick}: through {wall:?} from {}", agent.position());
                let close =
                    trial.crowd.positions().iter().filter(|other| other.distance(agent.position()) < 3.0);
                *close_pairs += close.filter(|&&other| is_parted(wall, other)).count();
            }
        }
    }
    assert!(close_pairs.iter().all(|&pairs| pairs > 0), "{close_pairs:?}");
}

/// Two alone are solved in a pack, and sixteen as a whole leaf.
#[test]
fn one_who_walks_at_a_wall_ignores_another_behind_it_in_a_crowd_of_any_size() {
    let [x, z] = BUILT[1];
    let walk = |has_rival: bool, bystanders: usize| {
        let (mut trial, settings) = (Trial::new(bake_tiled(&level(), 10)), AgentSettings::default());
        let walker = trial.send(on(x - 6.0, z), on(x - 1.0, z), &settings);
        if has_rival {
            trial.send(on(x + 6.0, z), on(x + 1.0, z), &settings);
        }
        for place in 0..bystanders {
            trial.crowd.spawn(on(-20.0 + 2.0 * place as f32, 20.0), &settings).unwrap();
        }
        Vec::from_iter((0..60).map(|_| {
            trial.step();
            trial.agent(walker).position()
        }))
    };
    let alone = walk(false, 0);
    assert!(walk(true, 0) == alone && walk(true, 14) == alone);
}
