//! Crowds that cross a link from both sides.

use throng::{AgentSettings, Crowd, CrowdSettings, EventKind, Level, NavMesh, NavMeshLink, Snapshot, Vec3};

use crate::levels::{bake, slabs};
use crate::trial::{Random, Trial, at};

/// `count` from each side swap places. The side with x > 0 is `rise` metres higher.
fn swap_sides(mesh: NavMesh, count: usize, rise: f32) -> Trial {
    let (mut trial, mut random) = (Trial::new(mesh), Random(5));
    trial.removes_arrivals = true;
    for index in 0..count {
        let place = at(8.0 + (index / 5) as f32 * 2.0, (index % 5) as f32 * 2.5 - 5.0) + random.point(0.4);
        let [high, low] = [place + Vec3::Y * rise, -place];
        trial.send(high, low - at(10.0, 0.0), &AgentSettings::default());
        trial.send(low, high + at(10.0, 0.0), &AgentSettings::default());
    }
    trial
}

fn linked(level: &Level, links: &[NavMeshLink]) -> NavMesh {
    let mut mesh = bake(level);
    links.iter().for_each(|link| _ = mesh.add_link(link.clone()).unwrap());
    mesh
}

/// Nobody lands on anybody, and neither side has to wait until the other is through.
#[track_caller]
fn assert_they_take_turns(mut trial: Trial, deadline: f32) {
    trial.assert_through_by(deadline);
    assert!(trial.worst_share() <= 0.05, "{}", trial.worst_share());
    let eastward = trial.events.iter().filter_map(|event| match event.kind {
        EventKind::LinkEntered(way) => Some(way.to.x > way.from.x),
        _ => None,
    });
    let eastward: Vec<_> = eastward.collect();
    let changes = eastward.windows(2).filter(|pair| pair[0] != pair[1]).count();
    assert!(changes >= 3, "{eastward:?}");
}

const BANKS: [[f32; 4]; 2] = [[-30.0, -15.0, -2.0, 15.0], [2.0, -15.0, 30.0, 15.0]];

#[test]
fn two_crowds_take_turns_at_a_jump() {
    let jump = NavMeshLink::new(at(-3.0, 0.0), at(3.0, 0.0));
    for link in [jump.clone().with_capacity(1).with_duration(0.5), jump.clone().with_capacity(3), jump] {
        assert_they_take_turns(swap_sides(linked(&slabs(&BANKS), &[link]), 25, 0.0), 120.0);
    }
}

#[test]
fn a_fast_agent_stays_behind_a_slow_one_on_a_long_link() {
    let mut trial = Trial::new(linked(&slabs(&BANKS), &[NavMeshLink::new(at(-5.0, 0.0), at(5.0, 0.0))]));
    let [slow, fast] = [(-6.0, 1.0, 8.0), (-16.0, 4.0, -8.0)].map(|(x, speed, z)| {
        trial.send(at(x, 0.0), at(20.0, z), &AgentSettings::default().with_speed(speed))
    });
    let mut together = 0;
    assert!(trial.reaches(40.0, |trial| {
        let [slow, fast] = [slow, fast].map(|agent| trial.agent(agent));
        together += usize::from(slow.link().is_some() && fast.link().is_some());
        assert!(slow.position().distance(fast.position()) > 0.95);
        slow.has_arrived() && fast.has_arrived()
    }));
    assert!(together > 100, "{together}");
}

#[test]
fn two_crowds_take_turns_at_a_ladder() {
    let mut level = slabs(&[[-30.0, -15.0, 0.0, 15.0]]);
    level.add_box([0.0, 0.0, -15.0], [30.0, 5.0, 15.0]);
    let ladder = NavMeshLink::new(at(-0.7, 0.0), [0.7, 5.0, 0.0]);
    for link in [ladder.clone().with_capacity(1).with_duration(2.0), ladder] {
        assert_they_take_turns(swap_sides(linked(&level, &[link]), 20, 5.0), 150.0);
    }
}

#[test]
fn two_crowds_take_turns_at_a_stepping_stone_with_room_for_one() {
    let level = slabs(&[BANKS[0], BANKS[1], [-0.8, -0.8, 0.8, 0.8]]);
    let settings = throng::NavMeshBuildSettings::default().with_min_region_area(0.0);
    let mut mesh = NavMesh::bake(&level, &settings).unwrap();
    for x in [-3.0, 3.0] {
        mesh.add_link(NavMeshLink::new(at(x, 0.0), Vec3::ZERO).with_duration(0.6)).unwrap();
    }
    assert_they_take_turns(swap_sides(mesh, 20, 0.0), 150.0);
}

#[test]
fn one_who_stands_on_the_landing_is_not_landed_on() {
    for is_immovable in [false, true] {
        let mut trial = Trial::new(linked(&slabs(&BANKS), &[NavMeshLink::new(at(-3.0, 0.0), at(3.0, 0.0))]));
        trial.stand(at(3.0, 0.0), &AgentSettings::default().with_immovable(is_immovable));
        let agent = trial.send(at(-8.0, 0.0), at(10.0, 0.0), &AgentSettings::default());
        trial.assert_arrives_by(agent, 15.0);
        trial.assert_overlap_as_stated();
    }
}

#[test]
fn one_who_drops_from_a_ledge_does_not_fall_through_one_who_walks_below() {
    let mut level = slabs(&[[-30.0, -15.0, 30.0, 15.0]]);
    level.add_box([0.0, 3.8, -15.0], [30.0, 4.0, 15.0]);
    let drop = NavMeshLink::new([0.6, 4.0, 0.0], at(-2.4, 0.0)).with_two_way(false);
    let (mesh, mut worst) = (linked(&level, &[drop]), 0.0_f32);
    for start in (0..24).map(|index| 2.0 + index as f32 * 0.2) {
        let mut trial = Trial::new(mesh.clone());
        let pair = [(Vec3::new(3.0, 4.0, 0.0), at(-8.0, 0.0)), (at(-1.0, -start), at(-1.0, 8.0))]
            .map(|(from, to)| trial.send(from, to, &AgentSettings::default()));
        let is_through = trial.reaches(10.0, |trial| {
            let offset = trial.agent(pair[0]).position() - trial.agent(pair[1]).position();
            worst = worst.max(if offset.y.abs() < 2.0 { 1.0 - offset.with_y(0.0).length() } else { 0.0 });
            trial.is_through()
        });
        assert!(is_through, "{start}");
    }
    assert!(worst <= 0.05, "{worst}");
}

#[test]
fn a_thousand_at_many_links_take_the_same_turns_on_any_threads_and_after_a_restore() {
    const LINKS: usize = 70;
    let jump =
        |link| NavMeshLink::new(at(-3.0, link as f32 * 4.0), at(3.0, link as f32 * 4.0)).with_capacity(2);
    let level = slabs(&[[-30.0, -5.0, -2.0, 285.0], [2.0, -5.0, 30.0, 285.0]]);
    let mesh = linked(&level, &(0..LINKS).map(jump).collect::<Vec<_>>());
    let mut trial = Trial::new(mesh.clone());
    trial.crowd.configure(&CrowdSettings::default().with_threads(1)).unwrap();
    for (link, place) in (0..LINKS * 16).map(|index| (index / 16, index % 16)) {
        let x = (4.0 + (place / 4) as f32 * 1.2) * if place % 2 == 0 { 1.0 } else { -1.0 };
        let z = link as f32 * 4.0 + (place / 2 % 2) as f32 * 1.2 - 0.6;
        trial.send(at(x, z), at(-x * 3.0, z), &AgentSettings::default());
    }
    let mut most = 0;
    for _ in 0..6 {
        let mut copy = Crowd::new(mesh.clone());
        copy.restore(&Snapshot::from_bytes(&trial.crowd.snapshot().to_bytes()).unwrap()).unwrap();
        copy.configure(&CrowdSettings::default().with_threads(3)).unwrap();
        for _ in 0..25 {
            trial.crowd.step(trial.dt).unwrap();
            copy.step(trial.dt).unwrap();
            most = most.max(copy.agents().filter(|agent| agent.is_on_link()).count());
        }
        assert_eq!(copy.state_hash(), trial.crowd.state_hash());
    }
    assert!((LINKS + 1..=LINKS * 2).contains(&most), "{most}");
}
