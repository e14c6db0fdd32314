//! Taking turns where only one fits.

use throng::{AgentType, EventKind, Level, NavMesh, NavMeshQueryFilter};

use crate::getting_there::two_rooms;
use crate::traffic::{bake_for, swap_rooms};
use crate::trial::{Random, Trial, at, floor, person, rectangle, ring};

#[test]
fn where_one_fits_the_two_sides_take_turns_in_batches() {
    let mut trial = Trial::new(floor(&[two_rooms(18.0, 0.9)], 0.3));
    swap_rooms(&mut trial, 40);
    let (mut order, mut seen, mut mixed_ticks) = (Vec::new(), Vec::new(), 0);
    assert!(trial.reaches(160.0, |trial| {
        let inside: Vec<_> = trial.crowd.agents().filter(|agent| agent.position().x.abs() < 2.5).collect();
        let goes_east = |agent: &throng::NavMeshAgent| agent.destination().unwrap().x > 0.0;
        mixed_ticks += u32::from(inside.iter().any(goes_east) && !inside.iter().all(goes_east));
        for agent in inside.iter().filter(|agent| !seen.contains(&agent.id())).collect::<Vec<_>>() {
            seen.push(agent.id());
            order.push(goes_east(agent));
        }
        trial.is_through()
    }));
    let batches: Vec<_> = order.chunk_by(|a, b| a == b).map(<[_]>::len).collect();
    assert!(
        (3..=10).contains(&batches.len()) && mixed_ticks < 60,
        "{batches:?}, mixed for {mixed_ticks} ticks"
    );
}

#[test]
fn a_door_for_one_has_one_turn_at_a_time_however_thick_its_wall() {
    for half in [0.05, 0.15, 0.3, 0.5, 1.0] {
        let walls = [[-6.9, -0.5], [0.5, 6.9]].map(|[near, far]| rectangle(-half, near, half, far));
        let mut trial = Trial::new(floor(&[&[rectangle(-20.0, -7.0, 20.0, 7.0)], &walls[..]].concat(), 0.3));
        swap_rooms(&mut trial, 20);
        trial.assert_through_by(62.0);
    }
}

#[test]
fn turns_are_taken_at_a_door_in_the_corner_of_a_room() {
    let (room, wall) = (rectangle(-20.0, -7.0, 20.0, 7.0), rectangle(-0.15, -6.99, 0.15, 6.0));
    let mut trial = Trial::new(floor(&[room, wall], 0.3));
    swap_rooms(&mut trial, 20);
    trial.assert_through_by(70.0);
}

#[test]
fn turns_are_taken_at_a_door_in_a_corridor_for_two() {
    for (width, door) in [(1.5, 0.0), (1.5, 0.25), (2.0, -0.5)] {
        let half = width / 2.0;
        let side = |sign: f32| {
            let west = [
                (-20.0, 7.0 * sign),
                (-5.0, 7.0 * sign),
                (-5.0, half * sign),
                (-0.5, half * sign),
                (-0.5, door + 0.5 * sign),
            ];
            west.into_iter().chain(west.into_iter().rev().map(|(x, z)| (-x, z)))
        };
        let outline: Vec<_> = side(-1.0).chain(side(1.0).rev()).collect();
        let mut trial = Trial::new(floor(&[ring(&outline)], 0.3));
        swap_rooms(&mut trial, 20);
        trial.assert_through_by(95.0);
    }
}

#[test]
fn passages_with_only_a_pocket_between_them_share_their_turns() {
    for (half, length) in [(1.0, 0.3), (1.0, 4.0), (1.5, 4.0)] {
        let (room, door) = (-half - length, -half);
        let side = [(-20.0, -7.0), (room, -7.0), (room, -0.5), (door, -0.5), (door, -half)];
        let south: Vec<_> = side.into_iter().chain(side.into_iter().rev().map(|(x, z)| (-x, z))).collect();
        let outline: Vec<_> = south.iter().copied().chain(south.iter().map(|&(x, z)| (-x, -z))).collect();
        let mut trial = Trial::new(floor(&[ring(&outline)], 0.3));
        swap_rooms(&mut trial, 20);
        trial.assert_through_by(85.0);
    }
}

#[test]
fn two_flights_for_one_and_their_landing_are_one_passage() {
    let lower = [(-10.0, -10.0), (0.0, -10.0), (0.0, 0.0), (6.0, 0.0), (6.0, 2.3), (0.0, 2.3), (0.0, 12.0)];
    let upper = [(-10.0, 12.0), (-10.0, 1.3), (4.0, 1.3), (4.0, 1.0), (-10.0, 1.0)];
    let mut trial = Trial::new(floor(&[ring(&[&lower[..], &upper[..]].concat())], 0.3));
    trial.removes_arrivals = true;
    for index in 0..16 {
        let offset = at((index % 4) as f32, (index / 4) as f32) * 1.3;
        let ends = [at(-8.0, -8.0) + offset, at(-8.0, 6.0) + offset];
        trial.send(ends[0], ends[1] + at(0.6, 0.6), &person());
        trial.send(ends[1], ends[0] + at(0.6, 0.6), &person());
    }
    trial.assert_through_by(70.0);
}

#[test]
fn agents_of_two_types_take_turns_with_each_other() {
    let walls = [[-6.9, -0.5], [0.5, 6.9]].map(|[near, far]| rectangle(-0.15, near, 0.15, far));
    let outline = rectangle(-20.0, -7.0, 20.0, 7.0);
    let level = Level::from_wkt(&format!("POLYGON ({outline}, {})", walls.join(", "))).unwrap();
    let mut mesh = NavMesh::from(bake_for(&level, 0.3, 0));
    mesh.add_surface(bake_for(&level, 0.28, 1)).unwrap();
    let mut trial = Trial::new(mesh);
    trial.removes_arrivals = true;
    let slim =
        person().with_radius(0.28).with_filter(NavMeshQueryFilter::default().with_agent_type(AgentType(1)));
    for index in 0..40 {
        let z = (index % 10) as f32 * 1.2 - 5.4;
        for (sign, settings) in [(1.0, &person()), (-1.0, &slim)] {
            trial.send(at(-6.0 - (index / 10) as f32, z) * sign, at(19.0, z) * sign, settings);
        }
    }
    trial.assert_through_by(90.0);
}

#[test]
fn two_pass_each_other_in_a_passage_of_just_their_width() {
    let mut trial = Trial::new(floor(&[two_rooms(18.0, 1.2)], 0.3));
    for agent in [-9.0, 9.0].map(|x| trial.send(at(x, 0.0), at(-x, 0.0), &person())) {
        trial.assert_arrives_by(agent, 16.0);
        assert_eq!(trial.count(agent, EventKind::Blocked), 0);
    }
}

#[test]
fn one_against_a_steady_stream_gets_its_turn() {
    let half = [(0.0, 0.5), (0.0, 5.0), (-10.0, 5.0), (-10.0, -5.0), (0.0, -5.0), (0.0, -0.5)];
    let mesh = floor(&[ring(&[half, half.map(|(x, z)| (8.0 - x, -z))].concat())], 0.3);
    for seed in 0..12 {
        let (mut trial, mut random, mut lone) = (Trial::new(mesh.clone()), Random(seed), None);
        trial.exit = Some(Box::new(|position| position.x > 16.0 || position.x < -9.0));
        for index in 0..55 {
            trial.send(at(-6.0, 2.5) + random.point(1.5), at(17.0, random.between(1.0, 4.0)), &person());
            if index == 15 {
                lone = Some(trial.send(at(13.0, 2.5) + random.point(1.5), at(-9.5, -3.0), &person()));
            }
            trial.run_for(2.0);
        }
        assert!(trial.crowd.agent(lone.unwrap()).is_err(), "seed {seed}");
    }
}
