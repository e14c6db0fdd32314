//! Heap use, as a counting allocator sees it.

use std::alloc::{GlobalAlloc, Layout, System};
use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use throng::{AgentSettings, Crowd, CrowdSettings, Level, NavMesh, NavMeshLink, Obstacle, Vec3, Volume};

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);
static LIVE_BYTES: AtomicUsize = AtomicUsize::new(0);

/// The counters are the whole process's, so one test runs at a time.
static TURN: Mutex<()> = Mutex::new(());

struct Counting;

#[allow(unsafe_code)]
// SAFETY: every call is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Relaxed);
        LIVE_BYTES.fetch_add(layout.size(), Relaxed);
        // SAFETY: the caller's promises about `layout` are the ones that this needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE_BYTES.fetch_sub(layout.size(), Relaxed);
        // SAFETY: `pointer` came from `System.alloc` with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn crowd_on(level: &Level, threads: usize) -> Crowd {
    let mut crowd = Crowd::new(NavMesh::bake(level, &Default::default()).unwrap());
    crowd.configure(&CrowdSettings::default().with_threads(threads)).unwrap();
    crowd
}

#[test]
fn a_steady_tick_allocates_nothing() {
    let _turn = TURN.lock();
    let mut level = Level::new();
    level.add_box([0.0, -1.0, 0.0], [400.0, 0.0, 40.0]);
    // Rayon's queue for work from outside a pool takes a new block for every 63 jobs, and a step is one job.
    for (threads, allowed) in [(1, 0), (2, 2)] {
        let mut crowd = crowd_on(&level, threads);
        for index in 0..1200 {
            let start = Vec3::new((index / 30) as f32 * 1.5 + 1.0, 0.0, (index % 30) as f32 * 1.34 + 0.55);
            let agent = crowd.spawn(start, &AgentSettings::default()).unwrap();
            crowd.agent_mut(agent).unwrap().set_destination(start + Vec3::X * 330.0).unwrap();
        }
        (0..300).for_each(|_| crowd.step(1.0 / 30.0).unwrap());
        let before = ALLOCATIONS.load(Relaxed);
        (0..120).for_each(|_| crowd.step(1.0 / 30.0).unwrap());
        let allocations = ALLOCATIONS.load(Relaxed) - before;
        assert!(allocations <= allowed, "{allocations} allocations on {threads} threads");
        assert!(crowd.agents().all(|agent| agent.has_path() && agent.is_moving()));
    }
}

#[test]
fn walkers_on_open_ground_take_under_550_bytes_each() {
    const AGENTS: usize = 40_000;
    let _turn = TURN.lock();
    let mut level = Level::new();
    level.add_box([0.0, -1.0, 0.0], [420.0, 0.0, 420.0]);
    let mut crowd = crowd_on(&level, 1);
    let before = LIVE_BYTES.load(Relaxed);
    assert!(crowd.try_reserve(usize::MAX).is_err());
    crowd.try_reserve(AGENTS).unwrap();
    for index in 0..AGENTS {
        let start = Vec3::new((index / 200) as f32 * 2.0 + 1.0, 0.0, (index % 200) as f32 * 2.0 + 1.0);
        let agent = crowd.spawn(start, &AgentSettings::default()).unwrap();
        crowd.agent_mut(agent).unwrap().set_destination(start + Vec3::new(19.0, 0.0, 19.0)).unwrap();
    }
    (0..60).for_each(|_| crowd.step(1.0 / 30.0).unwrap());
    assert!(crowd.agents().all(|agent| agent.is_moving()));
    let bytes = (LIVE_BYTES.load(Relaxed) - before) / AGENTS;
    assert!(bytes < 550, "{bytes}");
}

#[test]
fn a_large_crowd_shares_the_corners_of_its_routes() {
    let _turn = TURN.lock();
    let mut level = Level::new();
    level.add_box([0.0, -1.0, 0.0], [200.0, 0.0, 12.0]);
    for wall in 0..30 {
        let (x, z) = (10.0 + wall as f32 * 6.0, (wall % 2) as f32 * 4.0);
        level.add_box([x, 0.0, z], [x + 1.0, 3.0, z + 8.0]);
    }
    let (mut crowd, mut copy) = (crowd_on(&level, 2), crowd_on(&level, 1));
    let starts =
        (0..17_000).map(|index| [1.0 + (index / 130) as f32 * 0.06, 0.0, 1.0 + (index % 130) as f32 * 0.07]);
    let agents = crowd.spawn_many(starts, &AgentSettings::default().with_avoidance(false)).unwrap();
    crowd.step(1.0 / 30.0).unwrap();
    let before = LIVE_BYTES.load(Relaxed);
    crowd.set_destinations(agents.iter().map(|&agent| (agent, [197.0, 0.0, 6.0]))).unwrap();
    (0..100).for_each(|_| crowd.step(1.0 / 30.0).unwrap());
    assert!(crowd.agents().all(|agent| agent.corners().len() > 50));
    let corners: usize = crowd.agents().map(|agent| agent.corners().len()).sum();
    let bytes = LIVE_BYTES.load(Relaxed) - before;
    assert!(bytes < corners * size_of::<Vec3>() / 2, "{bytes} bytes for {corners} corners");

    // A restored crowd starts with corners of its own.
    copy.restore(&crowd.snapshot()).unwrap();
    for crowd in [&mut crowd, &mut copy] {
        crowd.nav_mesh_mut().add_carver(Volume::cuboid([70.5, 0.0, 8.0], [2.0; 3])).unwrap();
        crowd.set_destinations(agents.iter().step_by(7).map(|&agent| (agent, [197.0, 0.0, 6.2]))).unwrap();
        (0..20).for_each(|_| crowd.step(1.0 / 30.0).unwrap());
    }
    assert_eq!(crowd.state_hash(), copy.state_hash());
    assert!(crowd.agents().zip(copy.agents()).all(|(one, other)| one.corners().eq(other.corners())));
}

#[test]
#[ignore = "long"]
fn memory_stays_flat_over_a_million_ticks_of_coming_and_going() {
    let _turn = TURN.lock();
    let mut level = Level::new();
    level.add_box([-12.0, -1.0, -8.0], [-1.0, 0.0, 8.0]).add_box([1.0, -1.0, -8.0], [12.0, 0.0, 8.0]);
    let mut crowd = crowd_on(&level, 1);
    let (mut agents, mut props) = (VecDeque::new(), VecDeque::new());
    let (mut peaks, mut arrivals) = ([0; 10], 0);
    for tick in 0..1_000_000_u64 {
        let place = |crowd: &Crowd, salt| {
            crowd.nav_mesh().random_point(tick * 4 + salt, &Default::default()).unwrap().position
        };
        if tick % 25 == 0 {
            // No two agents share their settings, so those come and go too.
            let settings = AgentSettings::default().with_time_horizon(2.0 + tick as f32 * 1e-6);
            let (id, goal) = (crowd.spawn(place(&crowd, 0), &settings).unwrap(), place(&crowd, 1));
            let mut agent = crowd.agent_mut(id).unwrap();
            agent.set_watched(true);
            match agents.back() {
                Some(&leader) if tick % 100 == 0 => agent.follow(leader).unwrap(),
                _ => agent.set_destination(goal).unwrap(),
            }
            agents.push_back(id);
            if agents.len() > 8 {
                let oldest = agents.pop_front().unwrap();
                arrivals += u32::from(crowd.agent(oldest).unwrap().has_arrived());
                crowd.remove(oldest).unwrap();
            }
        }
        if tick % 110 == 0 {
            let (point, obstacle) = (place(&crowd, 2), Obstacle::disc(place(&crowd, 3), 0.5, 2.0));
            let link = NavMeshLink::new([-2.0, 0.0, point.z], [2.0, 0.0, point.z]);
            let (obstacle, mesh) = (crowd.add_obstacle(&obstacle).unwrap(), crowd.nav_mesh_mut());
            props.push_back((
                obstacle,
                mesh.add_link(link).unwrap(),
                mesh.add_carver(Volume::cuboid(point, [1.0; 3])).unwrap(),
            ));
            if props.len() > 3 {
                let (obstacle, link, carver) = props.pop_front().unwrap();
                mesh.remove_link(link).unwrap();
                mesh.remove_carver(carver).unwrap();
                crowd.remove_obstacle(obstacle).unwrap();
            }
        }
        crowd.step(1.0 / 30.0).unwrap();
        let peak = &mut peaks[tick as usize / 100_000];
        *peak = LIVE_BYTES.load(Relaxed).max(*peak);
    }
    assert!(arrivals > 10_000, "{arrivals}");
    // Scratch space grows to the worst case met. A leak of one byte for each agent would show.
    assert!(peaks[9] <= peaks[1] + 30_000, "{peaks:?}");
}

#[test]
fn a_rollback_keeps_the_walls_unless_the_ground_has_changed() {
    let _turn = TURN.lock();
    let mut level = Level::new();
    level.add_box([0.0, -1.0, 0.0], [400.0, 0.0, 3.0]);
    let mut crowd = crowd_on(&level, 1);
    for x in (5..390).step_by(20) {
        let agent = crowd.spawn([x as f32, 0.0, 0.6], &AgentSettings::default()).unwrap();
        crowd.agent_mut(agent).unwrap().set_destination([x as f32 + 9.0, 0.0, 0.6]).unwrap();
    }
    (0..10).for_each(|_| crowd.step(1.0 / 30.0).unwrap());
    let snapshot = crowd.snapshot();
    let mut bytes_after = |carves: bool| {
        if carves {
            crowd.nav_mesh_mut().add_carver(Volume::cuboid([399.0, 0.0, 1.0], [1.0; 3])).unwrap();
        }
        crowd.step(1.0 / 30.0).unwrap();
        crowd.restore(&snapshot).unwrap();
        crowd.stats().memory_bytes
    };
    let (kept, dropped) = (bytes_after(false), bytes_after(true));
    assert!(kept > dropped + 1000, "{kept}, {dropped}");
}
