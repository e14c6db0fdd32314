//! The same bits on every run, thread count, SIMD level, build profile and processor.
//!
//! After a deliberate change of behaviour, `THRONG_REPIN=1 cargo test -p throng --test crowd pinned`
//! writes `tests/data/hashes.txt` anew, and no other file.

use std::path::PathBuf;

use throng::*;

use crate::calls::{call, move_host_bodies, playground};
use crate::levels::*;
use crate::trial::*;

const DT: f32 = 1.0 / 30.0;

/// A crowd, and what the game does to it before each step. That depends on the crowd's state alone.
struct Scene {
    name: &'static str,
    start: fn() -> Crowd,
    search_budget: Option<u32>,
    script: fn(&mut Crowd),
    ticks: u64,
}

fn on_mesh(crowd: &Crowd, seed: u64) -> Vec3 {
    crowd.nav_mesh().random_point(seed, &Default::default()).unwrap().position
}

/// Two yards with pillars, joined by two links.
fn yards(agents: u64) -> Crowd {
    let mut level = slabs(&[[-40.0, -30.0, -1.0, 30.0], [1.0, -30.0, 40.0, 30.0]]);
    for pillar in 0..48 {
        let corner = at((pillar % 8) as f32 * 10.0 - 36.5, (pillar / 8) as f32 * 9.0 - 25.0);
        level.add_box(corner, corner + Vec3::new(2.0, 3.0, 3.5));
    }
    let mut mesh = bake_tiled(&level, 8);
    mesh.add_link(NavMeshLink::new(at(-2.0, -9.0), at(2.0, -9.0)).with_capacity(1).with_duration(2.0))
        .unwrap();
    mesh.add_link(NavMeshLink::new(at(-2.0, 9.0), at(2.0, 9.0)).with_width(4.0)).unwrap();
    mesh.set_rebuild_budget(1);
    let mut crowd = Crowd::new(mesh);
    for seed in 0..agents {
        crowd.spawn(on_mesh(&crowd, seed), &AgentSettings::default()).unwrap();
    }
    crowd
}

fn send(crowd: &mut Crowd, goal_seed: impl Fn(u64) -> Option<u64>) {
    let order = |&id: &AgentId| Some((id, on_mesh(crowd, 10_000 + goal_seed(id.index() as u64)?)));
    let orders: Vec<_> = crowd.ids().iter().filter_map(order).collect();
    crowd.set_destinations(orders).unwrap();
}

const LINKS_AND_CARVING: Scene = Scene {
    name: "links_and_carving",
    start: || yards(200),
    search_budget: Some(600),
    script: |crowd| match crowd.tick() {
        0 => send(crowd, Some),
        98 => send(crowd, |index| (index % 2 == 0).then_some(index + 500)),
        120 => {
            crowd.nav_mesh_mut().add_carver(Volume::cuboid([-8.0, 1.0, 0.0], [5.0, 3.0, 18.0])).unwrap();
        }
        _ => {}
    },
    ticks: 400,
};

/// Large enough to be stepped in parallel and sorted. A part of it sleeps, and a part shares goals.
const PENDING_SEARCHES: Scene = Scene {
    name: "pending_searches",
    start: || yards(1100),
    search_budget: None,
    script: |crowd| match crowd.tick() {
        40 => send(crowd, |index| (index % 3 != 0).then_some(if index % 2 == 0 { index } else { index % 4 })),
        _ if crowd.tick() % 16 == 15 => crowd.remove(crowd.ids()[7]).unwrap(),
        _ => {}
    },
    ticks: 100,
};

const FLYERS: Scene = Scene {
    name: "flyers",
    start: || {
        let (mut crowd, mut random) = (Crowd::without_mesh(), Random(3));
        crowd.add_obstacle(&Obstacle::sphere(Vec3::ZERO, 3.0).with_velocity(Vec3::X)).unwrap();
        for _ in 0..1100 {
            let start = random.point(12.0).with_y(random.between(-12.0, 12.0));
            let agent = crowd.spawn(start, &walker().with_movement(Movement::Fly)).unwrap();
            crowd.agent_mut(agent).unwrap().set_destination(-start).unwrap();
        }
        crowd
    },
    search_budget: None,
    script: |_| {},
    ticks: 60,
};

const EVERY_CALL: Scene = Scene {
    name: "every_call",
    start: || Crowd::new(playground()),
    search_budget: Some(8),
    script: |crowd| {
        let mut random = Random(crowd.tick() << 32);
        (0..if crowd.tick() == 0 { 150 } else { 2 }).for_each(|_| drop(call(crowd, &mut random)));
        move_host_bodies(crowd, DT);
    },
    ticks: 600,
};

const SKIRMISH: Scene = Scene {
    name: "skirmish",
    start: || crate::groups::skirmish().crowd,
    search_budget: None,
    script: |_| {},
    ticks: 450,
};

const EVERY_ORDER: Scene = Scene {
    name: "every_order",
    script: |crowd| {
        let mut random = Random(crowd.tick() << 32);
        crate::squad_calls::give_any_orders(crowd, &mut random);
    },
    search_budget: Some(60),
    ..EVERY_CALL
};

const SCENES: [Scene; 6] = [LINKS_AND_CARVING, PENDING_SEARCHES, FLYERS, EVERY_CALL, SKIRMISH, EVERY_ORDER];

impl Scene {
    fn crowd(&self, threads: usize, simd: Simd) -> Crowd {
        let (mut crowd, mut settings) =
            ((self.start)(), CrowdSettings::default().with_threads(threads).with_simd(simd));
        settings.search_budget = self.search_budget;
        crowd.configure(&settings).unwrap();
        crowd
    }

    /// Runs to tick `end`, and returns a digest of the state, the order of the agents and the events of every tick.
    fn run(&self, crowd: &mut Crowd, end: u64, mut before_step: impl FnMut(&mut Crowd)) -> u64 {
        let mut digest = 0_u64;
        while crowd.tick() < end {
            (self.script)(crowd);
            before_step(crowd);
            crowd.step(DT).unwrap();
            let events = format!("{:?}", crowd.events());
            let words = crowd.ids().iter().map(|id| id.to_bits()).chain(events.bytes().map(u64::from));
            for word in words.chain([crowd.state_hash()]) {
                digest = (digest.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            }
        }
        digest
    }
}

#[test]
fn scenes_give_their_pinned_hashes() {
    let line = |scene: &Scene| {
        format!("{} {:016x}\n", scene.name, scene.run(&mut scene.crowd(2, Simd::best()), scene.ticks, |_| {}))
    };
    let hashes: String = SCENES.iter().map(line).collect();
    let path = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/data/hashes.txt");
    if std::env::var_os("THRONG_REPIN").is_some() {
        std::fs::write(&path, &hashes).unwrap();
    }
    let pinned = std::fs::read_to_string(path).unwrap().replace('\r', "");
    assert_eq!(hashes, pinned, "if behaviour was meant to change, run this with THRONG_REPIN=1");
}

#[test]
fn a_pinned_snapshot_of_the_first_format_still_loads_and_goes_on() {
    let mesh = NavMesh::from(NavMeshData::from_bytes(include_bytes!("../data/v1.navmesh")).unwrap());
    let bytes = include_bytes!("../data/v1.snapshot");
    assert_eq!(bytes[8..12], 1_u32.to_le_bytes());
    let mut trial = Trial::new(mesh);
    trial.crowd.restore(&Snapshot::from_bytes(bytes).unwrap()).unwrap();
    let statuses: Vec<_> = trial.crowd.agents().map(|agent| agent.status()).collect();
    assert_eq!(statuses, [AgentStatus::OnLink, AgentStatus::Moving, AgentStatus::Pending]);
    assert_eq!(
        (trial.crowd.tick(), trial.crowd.obstacles().len(), trial.crowd.nav_mesh().carvers().count()),
        (30, 1, 1)
    );
    trial.assert_through_by(15.0);
}

#[test]
fn threads_simd_levels_and_restoring_change_no_bit() {
    for scene in SCENES {
        let expected = scene.run(&mut scene.crowd(1, Simd::best()), scene.ticks, |_| {});
        for (simd, threads) in Simd::available().into_iter().zip([2, 7, 2, 3]) {
            let digest = scene.run(&mut scene.crowd(threads, simd), scene.ticks, |_| {});
            assert_eq!(digest, expected, "{} on {threads} threads with {simd:?}", scene.name);
        }
        let through_bytes = |crowd: &mut Crowd| {
            crowd.restore(&Snapshot::from_bytes(&crowd.snapshot().to_bytes()).unwrap()).unwrap();
        };
        assert_eq!(
            scene.run(&mut scene.crowd(1, Simd::best()), scene.ticks, through_bytes),
            expected,
            "{}",
            scene.name
        );
    }
}

/// A crowd of this size pools its corners, deals out its flood of searches, and takes its census by row.
#[test]
#[ignore = "long"]
fn threads_and_restoring_change_no_bit_of_a_large_crowd() {
    let mut level = square(400.0);
    for block in 0..400 {
        let corner = at((block % 20) as f32 * 20.0 - 195.0, (block / 20) as f32 * 20.0 - 195.0);
        level.add_box(corner, corner + Vec3::new(9.0 + (block % 3) as f32, 1.5, 10.0));
    }
    for z in (-200..200).step_by(40).map(|z| z as f32) {
        level.add_box(at(0.0, z + 3.0), Vec3::new(1.0, 1.5, z + 40.0));
    }
    let mesh = NavMesh::bake(&level, &Default::default()).unwrap();
    let play = |threads: usize, restores: bool| {
        let mut crowd = Crowd::new(mesh.clone());
        crowd.configure(&CrowdSettings::default().with_threads(threads)).unwrap();
        let points = (0..).map(|seed| on_mesh(&crowd, seed)).filter(|point| point.y < 1.0);
        let points: Vec<_> = points.take(72_000).collect();
        let (starts, goals) = points.split_at(36_000);
        let agents = crowd.spawn_many(starts.iter().copied(), &AgentSettings::default()).unwrap();
        crowd.set_destinations(agents.iter().copied().zip(goals.iter().copied())).unwrap();
        for (tick, &agent) in agents[..1800].iter().enumerate() {
            if restores && tick % 130 == 5 {
                let saved = Snapshot::from_bytes(&crowd.snapshot().to_bytes()).unwrap();
                crowd = Crowd::from_snapshot(mesh.clone(), &saved).unwrap();
            }
            crowd.remove(agent).unwrap();
            crowd.step(DT).unwrap();
        }
        (crowd.state_hash(), crowd.stats().reroutes)
    };
    let expected = play(2, false);
    assert!(expected.1 > 0, "no census was finished");
    assert_eq!(play(3, true), expected);
}

/// A chunk with an outline near it is steered row by row, and this outline is on no layer.
#[test]
fn steering_four_at_a_time_gives_the_bits_of_one_at_a_time() {
    for scene in [LINKS_AND_CARVING, PENDING_SEARCHES] {
        let [mut by_fours, mut by_ones] = [(); 2].map(|()| scene.crowd(1, Simd::best()));
        let fence = Outline::new([at(-99.0, -99.0), at(99.0, -99.0), at(0.0, 199.0)], 2.0, Keep::In).unwrap();
        by_ones.add_obstacle(&Obstacle::outline(fence).with_layers(AvoidanceLayers::NONE)).unwrap();
        let digests = [&mut by_fours, &mut by_ones].map(|crowd| scene.run(crowd, scene.ticks, |_| {}));
        assert_eq!(digests[0], digests[1], "{}", scene.name);
    }
}

#[test]
fn with_detour_as_the_planner_threads_and_restoring_change_no_bit() {
    for scene in [LINKS_AND_CARVING, PENDING_SEARCHES, EVERY_CALL] {
        let digest = |planner, threads, before_step: fn(&mut Crowd)| {
            let mut crowd = scene.crowd(threads, Simd::best());
            crowd.configure(&crowd.settings().clone().with_planner(planner)).unwrap();
            scene.run(&mut crowd, scene.ticks, before_step)
        };
        let in_a_new_crowd = |crowd: &mut Crowd| {
            let saved = Snapshot::from_bytes(&crowd.snapshot().to_bytes()).unwrap();
            *crowd = Crowd::from_snapshot(crowd.nav_mesh().clone(), &saved).unwrap();
        };
        let expected = digest(Planner::Detour, 1, |_| {});
        assert_ne!(digest(Planner::Throng, 1, |_| {}), expected, "{}", scene.name);
        assert_eq!(digest(Planner::Detour, 3, |_| {}), expected, "{}", scene.name);
        assert_eq!(digest(Planner::Detour, 1, in_a_new_crowd), expected, "{}", scene.name);
    }
}

#[test]
fn a_rollback_in_mid_link_search_and_carve_repeats_every_tick() {
    let scene = LINKS_AND_CARVING;
    for tick in [100, 121] {
        let mut crowd = scene.crowd(1, Simd::best());
        let mut snapshot = crowd.snapshot();
        scene.run(&mut crowd, tick, |_| {});
        assert!(crowd.agents().any(|agent| agent.is_on_link()));
        assert!(if tick == 100 {
            crowd.stats().pending_searches > 0
        } else {
            crowd.nav_mesh().pending_tiles() > 0
        });
        crowd.snapshot_into(&mut snapshot);
        let (ids, first) = (crowd.ids().to_vec(), scene.run(&mut crowd, 400, |_| {}));
        crowd.remove(ids[0]).unwrap();
        crowd.restore(&snapshot).unwrap();
        assert!(ids.iter().all(|&id| crowd.contains(id)));
        assert_eq!(scene.run(&mut crowd, 400, |_| {}), first);

        let mut elsewhere = scene.crowd(3, Simd::Scalar);
        elsewhere.restore(&Snapshot::from_bytes(&snapshot.to_bytes()).unwrap()).unwrap();
        assert_eq!(scene.run(&mut elsewhere, 400, |_| {}), first);
    }
}
