//! Ways past a heap in the open.

use throng::nav::NavMeshModifierVolume;
use throng::{
    AgentId, AgentSettings, AvoidanceLayers, Crowd, Level, NavMesh, NavMeshBuildSettings, NavMeshQueryFilter,
    Snapshot, Vec3, Volume,
};

use crate::trial::{Trial, at, floor, rectangle, walker};

const START: Vec3 = Vec3::new(-32.0, 0.0, 0.0);
const GOAL: Vec3 = Vec3::new(40.0, 0.0, 0.0);

/// A square with a wall on the right of the way, so that bearing right is no help. The ground on the left is area 3.
fn square() -> NavMesh {
    let mut level = Level::new();
    level.add_box([-60.0, -1.0, -70.0], [60.0, 0.0, 5.0]);
    level
        .add_volume(NavMeshModifierVolume::set_area(Volume::cuboid([0.0, 0.0, -24.0], [30.0, 2.0, 40.0]), 3));
    NavMesh::bake(&level, &NavMeshBuildSettings::default()).unwrap()
}

/// A hundred creep towards the start, from the middle of the way.
fn heap() -> Trial {
    let mut trial = Trial::new(square());
    for index in 0..100 {
        let place = at((index / 10) as f32 * 1.1 - 15.0, 4.3 - (index % 10) as f32 * 1.1);
        trial.send(place, place.with_x(-55.0), &walker().with_speed(0.1).with_reroute_round_jams(false));
    }
    trial
}

/// The metres by which an agent has gone left before it comes near the heap.
fn swing(order: impl FnOnce(&mut Trial) -> AgentId) -> f32 {
    let mut trial = heap();
    let agent = order(&mut trial);
    let position = |trial: &Trial| trial.crowd.agent(agent).unwrap().position();
    assert!(trial.reaches(20.0, |trial| position(trial).x > -19.0));
    -position(&trial).z
}

fn swing_of(settings: AgentSettings) -> f32 {
    swing(|trial| trial.send(START, GOAL, &settings))
}

#[test]
fn a_walker_goes_round_a_heap_at_full_speed_and_keeps_its_route() {
    let mut trial = heap();
    let (agent, mut furthest) = (trial.send(START, GOAL, &walker()), 0.0_f32);
    assert!(trial.reaches(START.distance(GOAL) / walker().speed * 1.2, |trial| {
        let agent = trial.crowd.agent(agent).unwrap();
        furthest = furthest.max(-agent.position().z);
        agent.has_arrived()
    }));
    assert!((6.0..20.0).contains(&furthest), "{furthest}");
    assert_eq!(trial.crowd.stats().reroutes, 0);
}

#[test]
fn a_quick_walker_gets_round_and_swings_no_wider_than_the_deepest_bow() {
    for (speed, wait) in
        [14.0, 30.0].into_iter().flat_map(|speed| [1.0, 1.5, 2.0, 2.5].map(|wait| (speed, wait)))
    {
        let mut trial = heap();
        trial.run_for(wait);
        let settings = walker().with_speed(speed).with_acceleration(200.0);
        let (agent, mut furthest) = (trial.send(START.with_x(-58.0), GOAL, &settings), 0.0_f32);
        assert!(trial.reaches(20.0, |trial| {
            furthest = furthest.max(-trial.agent(agent).position().z);
            trial.agent(agent).has_arrived()
        }));
        assert!(furthest < 22.0, "{furthest} m at {speed} m/s after {wait} s");
    }
}

#[test]
fn only_those_who_may_leave_their_line_take_a_bypass() {
    let free = swing_of(walker());
    assert!(free > 4.0, "{free}");
    let filter = NavMeshQueryFilter::default;
    let bound = [
        swing_of(walker().with_reroute_round_jams(false)),
        swing_of(walker().with_avoidance_mask(AvoidanceLayers(2))),
        swing_of(walker().with_filter(filter().with_area_mask(!(1 << 3)))),
        swing_of(walker().with_filter(filter().with_area_cost(3, 100.0).unwrap())),
        swing(|trial| {
            let agent = trial.stand(START, &walker());
            trial.order(agent).set_destination_strict(GOAL, Default::default()).unwrap();
            agent
        }),
    ];
    assert!(bound.iter().all(|&metres| metres < 3.0), "{bound:?}");
}

#[test]
fn a_bypass_goes_on_from_a_snapshot_bit_for_bit() {
    let mut trial = heap();
    let agent = trial.send(START, GOAL, &walker());
    let step = |crowd: &mut Crowd| (0..37).for_each(|_| crowd.step(1.0 / 30.0).unwrap());
    for _ in 0..8 {
        let saved = Snapshot::from_bytes(&trial.crowd.snapshot().to_bytes()).unwrap();
        let mut loaded = Crowd::from_snapshot(trial.crowd.nav_mesh().clone(), &saved).unwrap();
        [&mut trial.crowd, &mut loaded].into_iter().for_each(step);
        assert!(loaded.snapshot().to_bytes() == trial.crowd.snapshot().to_bytes(), "tick {}", loaded.tick());
    }
    assert!(trial.crowd.agent(agent).unwrap().position().z < -4.0);
}

#[test]
fn an_army_that_sets_off_does_not_try_to_get_past_itself() {
    let mut trial = Trial::new(floor(&[rectangle(-50.0, -60.0, 150.0, 60.0)], 0.5));
    for agent in trial.block(at(0.0, 0.0), 900, &walker()) {
        let start = trial.crowd.agent(agent).unwrap().position();
        trial.order(agent).set_destination(start + Vec3::X * 120.0).unwrap();
    }
    for _ in 0..24 {
        trial.run_for(0.25);
        assert!(trial.crowd.velocities().iter().all(|velocity| velocity.z.abs() < 0.6));
    }
}
