//! Dead ends, where whoever backs off can go no further.

use throng::{AgentSettings, Crowd, Level, NavMesh, NavMeshBuildSettings, NavMeshData, Vec3};

use crate::trial::{Random, Trial, at, floor, ring, walker};

/// Those in the nook back away from whoever is bound for it, until each is pinned by walls and by the others.
#[test]
fn several_agents_that_are_backed_into_a_nook_get_out() {
    let wall = [
        (3.0, -12.0),
        (3.0, 2.0),
        (4.0, 2.0),
        (4.0, 4.0),
        (5.0, 4.0),
        (5.0, 5.0),
        (6.0, 5.0),
        (6.0, 6.0),
        (4.0, 6.0),
        (4.0, 7.0),
    ];
    let mesh =
        floor(&[ring(&[&wall[..], &[(3.0, 7.0), (3.0, 12.0), (-30.0, 12.0), (-30.0, -12.0)]].concat())], 0.5);
    let mut stuck = Vec::new();
    for seed in 0..12 {
        let (mut trial, mut random) = (Trial::new(mesh.clone()), Random(seed));
        trial.removes_arrivals = true;
        let settings = AgentSettings::default();
        let inside = [at(3.81, 5.5), at(4.79, 5.5), at(4.5, 4.5)].map(|start| trial.stand(start, &settings));
        trial.send(at(3.52, 4.41), at(3.66, 4.66) + random.point(0.1), &settings);
        trial.send(at(3.48, 3.28), at(4.25, 5.19) + random.point(0.2), &settings);
        trial.run_for(random.between(0.5, 1.9));
        for agent in inside {
            trial.order(agent).set_destination(at(-25.0, random.between(-10.0, 0.0))).unwrap();
        }
        stuck.extend((!trial.reaches(60.0, Trial::is_through)).then_some(seed));
    }
    assert!(stuck.is_empty(), "{stuck:?}");
}

/// A yard with ragged walls and scattered blocks, full of nooks, and goals that are in each other's way.
fn is_ragged_yard_cleared(seed: u64) -> bool {
    const SIDE: usize = 14;
    let mut random = Random(seed);
    let mut map = format!("type octile\nheight {SIDE}\nwidth {SIDE}\nmap\n");
    for z in 0..SIDE {
        let from_rim = |x: usize| x.min(z).min(SIDE - 1 - x).min(SIDE - 1 - z);
        map.extend(
            (0..SIDE).map(|x| if random.below(100) < [50, 30, 8][from_rim(x).min(2)] { '@' } else { '.' }),
        );
        map.push('\n');
    }
    let radius = random.between(0.3, 0.5);
    let level = Level::from_grid_map(&map).unwrap();
    let mesh = NavMesh::bake(&level, &NavMeshBuildSettings::default().with_radius(radius)).unwrap();
    let (mut trial, filter) = (Trial::new(mesh.clone()), Default::default());
    trial.removes_arrivals = true;
    for draw in (seed * 1000..).take(60 + seed as usize % 3 * 70) {
        let from = mesh.random_point(draw, &filter).unwrap();
        let to = mesh.random_reachable_point(from, !draw, &filter).unwrap();
        if trial.crowd.agents_near(from.position, radius * 2.0).next().is_none() {
            trial.send(from.position, to.position, &AgentSettings::default().with_radius(radius));
        }
    }
    trial.reaches(240.0, Trial::is_through)
}

fn assert_ragged_yards_clear(seeds: impl Iterator<Item = u64>) {
    let stuck: Vec<_> = seeds.filter(|&seed| !is_ragged_yard_cleared(seed)).collect();
    assert!(stuck.is_empty(), "{stuck:?}");
}

#[test]
fn nobody_sticks_in_ragged_yards() {
    // In the last five, someone backs off into a hollow corner.
    assert_ragged_yards_clear((0..20).chain([122, 653, 672, 1679, 2974]));
}

#[test]
#[ignore = "long"]
fn nobody_sticks_in_many_ragged_yards() {
    assert_ragged_yards_clear(0..1500);
}

/// A route counts a corner as passed a few millimetres before it, where its two walls still hold the agent.
#[test]
fn one_who_stands_just_short_of_a_corner_gets_round_it() {
    let mut stuck = Vec::new();
    for seed in 0..2000 {
        let mut random = Random(seed);
        let (far, dt) =
            (random.pick(&[0.0, 3000.0, 8000.0]), random.pick(&[1.0 / 30.0, 1.0 / 60.0, 1.0 / 144.0]));
        let (tip, slant) = (at(far + 5.0, far * 0.5 + 5.0), random.between(0.3, 1.57));
        // One wall comes up to the tip along `back`, and the other leaves it along x.
        let back = at(-slant.cos(), slant.sin());
        let ground = [
            vec![tip, tip + back * 2.0, tip + at(-4.0, 0.0), tip + at(0.0, -2.0)],
            vec![tip, tip + at(0.0, -2.0), tip + at(3.0, -2.0), tip + at(3.0, 0.0)],
        ];
        let data =
            NavMeshData::from_polygons(ground.map(|corners| (corners, 0)), &Default::default()).unwrap();
        let mut mesh = NavMesh::new();
        mesh.add_surface(data).unwrap();
        let mut crowd = Crowd::new(mesh);
        crowd.spawn(tip + at(random.between(-0.3, 0.3), -random.between(1.1, 1.3)), &walker()).unwrap();
        let start = tip + back * random.between(0.001, 0.012) - Vec3::X * random.between(0.0, 0.005);
        let agent = crowd.spawn(start, &walker().with_radius(random.between(0.1, 0.5))).unwrap();
        crowd.agent_mut(agent).unwrap().set_destination(tip + Vec3::X * random.between(0.3, 2.0)).unwrap();
        (0..(3.0 / dt) as u32).for_each(|_| crowd.step(dt).unwrap());
        if crowd.agent(agent).unwrap().position().x < tip.x + 0.1 {
            stuck.push((seed, far, dt, slant, crowd.agent(agent).unwrap().position() - tip));
        }
    }
    assert!(stuck.is_empty(), "{} are stuck: {stuck:?}", stuck.len());
}
