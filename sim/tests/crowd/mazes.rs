//! Corridors one body wide, where two can change places only at a side passage.

use std::f32::consts::SQRT_2;

use throng::{AgentSettings, Crowd, Level, NavMesh, NavMeshBuildSettings, Snapshot};

use crate::trial::{Random, Trial, at, flat_distance};

fn bake(level: &Level, radius: f32) -> NavMesh {
    NavMesh::bake(level, &NavMeshBuildSettings::default().with_radius(radius)).unwrap()
}

fn grid(rows: &[impl AsRef<str>]) -> Level {
    let rows: Vec<_> = rows.iter().map(AsRef::as_ref).collect();
    let (height, width) = (rows.len(), rows[0].len());
    Level::from_grid_map(&format!("type octile\nheight {height}\nwidth {width}\nmap\n{}\n", rows.join("\n")))
        .unwrap()
}

/// Corridors of 1 m, with exactly one way between any two places.
fn maze(seed: u64) -> Level {
    const SIDE: usize = 17;
    let (mut rows, mut path, mut random) = ([['@'; SIDE]; SIDE], vec![(1_usize, 1_usize)], Random(seed));
    rows[1][1] = '.';
    while let Some(&(x, z)) = path.last() {
        let mut ways = vec![(x + 2, z), (x.wrapping_sub(2), z), (x, z + 2), (x, z.wrapping_sub(2))];
        ways.retain(|&(x, z)| x < SIDE && z < SIDE && rows[z][x] == '@');
        if ways.is_empty() {
            path.pop();
        } else {
            let to = ways[random.below(ways.len())];
            (rows[to.1][to.0], rows[(z + to.1) / 2][(x + to.0) / 2]) = ('.', '.');
            path.push(to);
        }
    }
    grid(&rows.map(String::from_iter))
}

fn random_trips(level: &Level, radius: f32, count: usize, seed: u64) -> Trial {
    let (mesh, filter) = (bake(level, radius), Default::default());
    let mut trial = Trial::new(mesh.clone());
    trial.removes_arrivals = true;
    for draw in (seed * 1000..).take(count) {
        let from = mesh.random_point(draw, &filter).unwrap();
        let to = mesh.random_reachable_point(from, !draw, &filter).unwrap();
        if trial.crowd.agents_near(from.position, radius * 2.0).next().is_none() {
            trial.send(from.position, to.position, &AgentSettings::default().with_radius(radius));
        }
    }
    trial
}

#[track_caller]
fn assert_mazes_clear(radius: f32, count: usize, seeds: std::ops::Range<u64>, deadline: f32) {
    let is_stuck =
        |&seed: &u64| !random_trips(&maze(seed), radius, count, seed).reaches(deadline, Trial::is_through);
    let stuck: Vec<_> = seeds.filter(is_stuck).collect();
    assert!(stuck.is_empty(), "{count} of radius {radius}: {stuck:?}");
}

#[test]
fn one_of_two_backs_into_the_first_side_passage_on_either_hand() {
    let mut rows = [format!("{0}.{0}", "@".repeat(20)), ".".repeat(41), "@".repeat(41)];
    for _ in 0..2 {
        let mut trial = Trial::new(bake(&grid(&rows), 0.3));
        let settings = AgentSettings::default().with_radius(0.3);
        trial.send(at(10.0, 1.5), at(25.0, 1.5), &settings);
        let second = trial.send(at(17.0, 1.5), at(0.5, 1.5), &settings);
        assert!(trial.reaches(20.0, |trial| {
            assert!(trial.agent(second).position().x < 21.5, "it has missed the side passage");
            trial.is_through()
        }));
        trial.assert_overlap_as_stated();
        rows.reverse();
    }
}

#[test]
fn whoever_is_backed_into_a_long_dead_end_gets_out() {
    let rows = [format!("@@.{}", "@".repeat(37)), ".".repeat(40)];
    let mut trial = Trial::new(bake(&grid(&rows), 0.3));
    let settings = AgentSettings::default().with_radius(0.3);
    trial.send(at(36.0, 1.5), at(39.6, 1.5), &settings);
    trial.send(at(39.0, 1.5), at(0.5, 1.5), &settings);
    trial.assert_through_by(50.0);
}

/// Four who touch in a square, each with a corner of a crossing at its back. None can move unless all do.
fn wedged_in_a_crossing(seed: u64) -> Trial {
    let (mut rows, mut random) = (vec![format!("{0}.{0}", "@".repeat(6)); 13], Random(seed));
    rows[6] = ".".repeat(13);
    let (radius, hand) = (random.between(0.3, 0.33), random.pick(&[-1.0, 1.0]));
    let mesh = bake(&grid(&rows), radius);
    let place = |degrees: f32, distance: f32| {
        let (sin, cos) = (degrees * hand).to_radians().sin_cos();
        at(6.5 + cos * distance, 6.5 + sin * distance)
    };
    let square = |turn: f32| [0.0, 90.0, 180.0, 270.0].map(|arm| place(arm + turn, radius * 0.98 * SQRT_2));
    let is_on_mesh =
        |&point: &_| flat_distance(mesh.locate(point, &Default::default()).unwrap().position, point) < 1e-5;
    let turns = (0..4500).map(|step| step as f32 / 100.0);
    let turn = turns.take_while(|&turn| square(turn).iter().all(is_on_mesh)).last().unwrap();
    assert!(turn < 44.0, "the square turns freely");
    let mut trial = Trial::new(mesh);
    trial.removes_arrivals = true;
    for from in square(turn) {
        let to = place(90.0 * random.below(4) as f32, random.between(3.0, 6.0));
        trial.send(from, to, &AgentSettings::default().with_radius(radius));
    }
    trial
}

#[test]
fn four_who_wedge_each_other_in_a_crossing_get_loose() {
    for seed in 0..300 {
        let mut trial = wedged_in_a_crossing(seed);
        assert!(trial.reaches(60.0, Trial::is_through), "seed {seed}");
        // The usual 2%, and the 1% by which they draw themselves in.
        assert!(trial.worst_share() <= 0.03, "seed {seed}: {}", trial.worst_share());
    }
}

#[test]
fn a_few_get_through_mazes() {
    assert_mazes_clear(0.3, 4, 0..30, 100.0);
}

#[test]
fn crowds_get_through_mazes() {
    assert_mazes_clear(0.3, 20, 0..10, 150.0);
    assert_mazes_clear(0.3, 40, 0..3, 200.0);
}

#[test]
fn bodies_that_almost_pass_or_barely_fit_get_through_mazes() {
    for radius in [0.26, 0.45] {
        assert_mazes_clear(radius, 12, 0..5, 200.0);
    }
}

#[test]
#[ignore = "long"]
fn nobody_sticks_in_many_mazes() {
    assert_mazes_clear(0.3, 4, 30..1000, 100.0);
    assert_mazes_clear(0.3, 20, 10..300, 150.0);
}

#[test]
fn restoring_changes_no_bit_of_giving_way() {
    let [mut straight, mut restored] = [0, 1].map(|_| random_trips(&maze(1), 0.3, 40, 1));
    for _ in 0..100 {
        straight.run_for(0.5);
        restored.run_for(0.5);
        let snapshot = Snapshot::from_bytes(&restored.crowd.snapshot().to_bytes()).unwrap();
        restored.crowd = Crowd::from_snapshot(restored.crowd.nav_mesh().clone(), &snapshot).unwrap();
        assert_eq!(straight.crowd.positions(), restored.crowd.positions());
    }
}

mod real_data {
    use std::path::PathBuf;

    use super::*;

    #[test]
    #[ignore = "needs the real data"]
    fn a_hundred_get_through_a_large_maze() {
        let beside = || PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../shared/data");
        let data = std::env::var_os("THRONG_DATA").map_or_else(beside, PathBuf::from);
        let level = Level::load(data.join("movingai/maze512-1-0.map")).unwrap();
        random_trips(&level, 0.3, 100, 0).assert_through_by(2000.0);
    }
}
