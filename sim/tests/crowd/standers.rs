//! Ways past those who stand.

use throng::{AgentSettings, AgentType, Crowd, Level, NavMesh, NavMeshQueryFilter, Snapshot, Vec3};

use crate::traffic::bake_for;
use crate::trial::{Random, Trial, at, flat_distance, floor, open_floor, person, rectangle, walker};

#[test]
fn a_walker_goes_round_those_who_hold_their_ground() {
    let pair = [at(0.0, -0.6), at(0.0, 0.6)].to_vec();
    // Open towards the walker, who starts inside it.
    let sides = (0..9).flat_map(|x| [-4.0, 4.0].map(|z| at(-1.0 - x as f32, z)));
    let pocket: Vec<_> = (-4..=4).map(|z| at(0.0, z as f32)).chain(sides).collect();
    for (places, deadline) in [(pair, 9.0), (pocket, 22.0)] {
        let mut trial = Trial::new(open_floor());
        places.iter().for_each(|&place| _ = trial.stand(place, &walker().with_immovable(true)));
        let agent = trial.send(at(-6.0, 0.0), at(6.0, 0.0), &walker());
        trial.assert_arrives_by(agent, deadline);
        trial.assert_overlap_as_stated();
    }
}

#[test]
fn a_walker_leaves_an_idle_or_halted_block_in_peace() {
    for is_halted in [false, true] {
        let mut trial = Trial::new(open_floor());
        let posts: Vec<_> =
            (0..25).map(|index| at((index % 5 - 2) as f32, (index / 5 - 2) as f32) * 1.2).collect();
        let block: Vec<_> = posts.iter().map(|&post| trial.stand(post, &walker())).collect();
        for &agent in block.iter().filter(|_| is_halted) {
            trial.order(agent).set_destination(at(15.0, 15.0)).unwrap();
            trial.order(agent).halt();
        }
        let agent = trial.send(at(-15.0, 0.2), at(15.0, 0.0), &walker());
        assert!(trial.reaches(17.5, |trial| {
            let shift = |(&agent, &post)| flat_distance(trial.agent(agent).position(), post);
            assert!(block.iter().zip(&posts).map(shift).all(|shift| shift < 0.1));
            trial.agent(agent).has_arrived()
        }));
    }
}

/// Immovable agents stand at random round a stall, and leave a strip free along the yard's walls. Returns the seeds on which
/// a walker takes over 40 s, where alone it takes 12.
fn stuck_in_markets(seeds: std::ops::Range<u64>) -> Vec<u64> {
    let mesh = floor(&[rectangle(-10.0, -6.0, 10.0, 6.0), rectangle(-1.5, 0.0, 1.5, 2.0)], 0.3);
    let is_stuck = |&seed: &u64| {
        let (mut trial, mut random) = (Trial::new(mesh.clone()), Random(seed));
        let (count, reach) = [(6, 2.5), (20, 4.0)][seed as usize % 2];
        while trial.crowd.len() < count {
            let place = at(random.between(-reach, reach), random.between(-reach, reach - 1.5));
            let is_apart = |other: &Vec3| flat_distance(*other, place) > 0.62;
            let is_in_stall = place.x.abs() < 1.85 && (place.z - 1.0).abs() < 1.35;
            if !is_in_stall && trial.crowd.positions().iter().all(is_apart) {
                trial.stand(place, &person().with_immovable(true));
            }
        }
        let agent = trial.send(at(-8.0, random.between(-2.0, 0.0)), at(8.0, 0.0), &person());
        !trial.reaches(40.0, |trial| trial.agent(agent).has_arrived())
    };
    seeds.filter(is_stuck).collect()
}

#[test]
fn a_walker_threads_a_market() {
    assert_eq!(stuck_in_markets(0..100), [0; 0]);
}

#[test]
#[ignore = "long"]
fn a_walker_threads_many_markets() {
    assert_eq!(stuck_in_markets(100..2000), [0; 0]);
}

#[test]
fn a_goal_just_behind_two_who_are_immovable_is_reached() {
    for behind in [1.0, 1.3, 1.6] {
        let mut trial = Trial::new(open_floor());
        for side in [-0.95, 0.95] {
            trial.stand(at(0.0, side), &AgentSettings::default().with_radius(0.8).with_immovable(true));
        }
        let agent = trial.send(at(-8.0, 0.1), at(behind, 0.0), &AgentSettings::default().with_radius(0.3));
        trial.assert_arrives_by(agent, 15.0);
    }
}

#[test]
fn a_small_one_leaves_a_corridor_ahead_of_a_large_one_that_it_cannot_let_by() {
    for (width, side) in
        [2.1, 2.2, 2.3].into_iter().flat_map(|width| [0.0, 0.3, 0.7].map(|side| (width, side)))
    {
        let walls =
            [[-6.9, -width / 2.0], [width / 2.0, 6.9]].map(|[near, far]| rectangle(-8.0, near, 8.0, far));
        let outline = rectangle(-18.0, -7.0, 18.0, 7.0);
        let level = Level::from_wkt(&format!("POLYGON ({outline}, {})", walls.join(", "))).unwrap();
        let mut mesh = NavMesh::from(bake_for(&level, 0.3, 0));
        mesh.add_surface(bake_for(&level, 0.9, 1)).unwrap();
        let (mut trial, filter) =
            (Trial::new(mesh), NavMeshQueryFilter::default().with_agent_type(AgentType(1)));
        trial.stand(at(0.0, side), &AgentSettings::default().with_radius(0.3));
        let large = AgentSettings::default().with_radius(0.9).with_filter(filter);
        let agent = trial.send(at(-12.0, 0.0), at(12.0, 0.0), &large);
        trial.assert_arrives_by(agent, 15.0);
    }
}

#[test]
fn a_count_that_a_standing_army_interrupts_goes_on_after_a_restore() {
    let mesh = floor(&[rectangle(-60.0, -40.0, 60.0, 40.0)], 0.5);
    let mut trial = Trial::new(mesh.clone());
    for index in 0..625 {
        trial.stand(
            at((index / 25 - 12) as f32, (index % 25 - 12) as f32) * 1.1,
            &walker().with_immovable(true),
        );
    }
    for index in 0..12 {
        let place = at(-30.0 - (index / 6) as f32 * 2.0, (index % 6) as f32 * 2.0 - 5.0);
        trial.send(place, place + at(60.0, 0.0), &walker());
    }
    let is_interrupted = |trial: &Trial| {
        let (bytes, tag) = (trial.crowd.snapshot().to_bytes(), b"census.put_back");
        bytes.windows(tag.len()).any(|window| window == tag)
    };
    assert!(trial.reaches(3.0, is_interrupted));
    let mut copy = Crowd::new(mesh);
    copy.restore(&Snapshot::from_bytes(&trial.crowd.snapshot().to_bytes()).unwrap()).unwrap();
    for _ in 0..60 {
        trial.step();
        copy.step(trial.dt).unwrap();
    }
    assert_eq!(copy.state_hash(), trial.crowd.state_hash());
    trial.assert_through_by(40.0);
}
