//! Surfaces that carry those on them.

use glam::Quat;
use throng::nav::{Carver, NavMeshSurface, Pose, Volume};
use throng::{
    AgentId, AgentSettings, Crowd, CrowdSettings, EventKind, NavMesh, NavMeshData, NavMeshLink, Snapshot,
    SurfaceId, Vec3,
};

use crate::levels::{LIFT, assert_at, bake, slabs, square};
use crate::trial::{Trial, at, walker};

fn add_deck(mesh: &mut NavMesh, side: f32, pose: Pose) -> SurfaceId {
    let data = NavMeshData::bake(&square(side), &Default::default()).unwrap();
    mesh.add_surface(NavMeshSurface::from(data).with_platform(true).with_pose(pose)).unwrap()
}

fn local(pose: Pose, point: Vec3) -> Vec3 {
    pose.rotation.inverse() * (point - pose.position)
}

/// Two cross a deck with a pillar on it and one stands by. Returns where they are on it after each step.
fn walk_on_deck(pose_at: impl Fn(f32) -> Pose) -> Vec<[Vec3; 3]> {
    let (mut mesh, start) = (NavMesh::new(), pose_at(0.0));
    let deck = add_deck(&mut mesh, 20.0, start);
    mesh.add_carver(Carver::from(Volume::cuboid([0.0, 1.0, 0.3], [2.0, 2.0, 4.0])).with_platform(deck))
        .unwrap();
    mesh.flush();
    let world = |x, z| start.position + start.rotation * at(x, z);
    let mut trial = Trial::new(mesh);
    let settings = walker().with_reroute_round_jams(false);
    let agents = [
        trial.send(world(-8.0, 0.0), world(8.0, 0.0), &settings),
        trial.send(world(8.0, -0.5), world(-8.0, -3.0), &settings),
        trial.stand(world(5.0, 7.0), &settings),
    ];
    let polygon = trial.crowd.nav_mesh().locate(world(5.0, 7.0), &Default::default()).unwrap().polygon;
    let track = (1..=450).map(|tick| {
        let pose = pose_at(tick as f32 / 30.0);
        trial.crowd.nav_mesh_mut().set_surface_pose(deck, pose).unwrap();
        trial.step();
        assert_at(trial.agent(agents[2]).forward(), pose.rotation * start.rotation.inverse() * Vec3::Z, 0.01);
        agents.map(|agent| local(pose, trial.agent(agent).position()))
    });
    let track = track.collect();
    assert!(trial.is_through() && trial.crowd.nav_mesh().is_current(polygon));
    assert_eq!(trial.searches(), 2);
    assert_at(
        local(pose_at(15.0), trial.agent(agents[0]).destination().unwrap()),
        Vec3::new(8.0, LIFT, 0.0),
        0.01,
    );
    track
}

#[test]
fn riders_walk_and_avoid_as_on_ground_that_stands_still() {
    let still = walk_on_deck(|_| Pose::IDENTITY);
    let rides: [fn(f32) -> Pose; 4] = [
        |seconds| Pose::at([seconds * 30.0, 0.0, 5.0]),
        |seconds| Pose::at([0.0, seconds * 3.0, 0.0]),
        |seconds| Pose::at([seconds * 4.0, 0.0, 0.0]).with_rotation(Quat::from_rotation_y(seconds * 0.5)),
        |seconds| {
            Pose::at([0.0, seconds.sin(), seconds]).with_rotation(Quat::from_rotation_x(seconds.sin() * 0.1))
        },
    ];
    for ride in rides {
        let track = walk_on_deck(ride);
        for (moving, still) in track.iter().zip(&still) {
            assert_at(moving[2], still[2], 0.01);
            (0..2).for_each(|agent| assert_at(moving[agent], still[agent], 0.3));
            assert!(moving[0].distance(moving[1]) >= 0.95);
        }
    }
}

#[test]
fn calls_between_a_move_and_the_next_step_are_not_carried_twice() {
    let mut mesh = NavMesh::new();
    let deck = add_deck(&mut mesh, 20.0, Pose::IDENTITY);
    let mut trial = Trial::new(mesh);
    let early = trial.stand(at(-3.0, 0.0), &walker());
    trial.crowd.nav_mesh_mut().set_surface_pose(deck, Pose::at([100.0, 0.0, 0.0])).unwrap();
    let late = trial.stand(at(103.0, 0.0), &walker());
    trial.order(early).set_destination(at(97.0, 5.0)).unwrap();
    trial.assert_through_by(5.0);
    assert_at(trial.agent(early).position(), Vec3::new(97.0, LIFT, 5.0), 0.02);
    assert_at(trial.agent(late).position(), Vec3::new(103.0, LIFT, 0.0), 0.001);
}

/// Banks up to x = 0 and from x = 40, and a ferry of 10 m that waits 8 s at each.
struct River {
    trial: Trial,
    ferry: SurfaceId,
}

impl River {
    fn mesh() -> (NavMesh, SurfaceId) {
        let mut mesh = bake(&slabs(&[[-20.0, -10.0, 0.0, 10.0], [40.0, -10.0, 60.0, 10.0]]));
        let ferry = add_deck(&mut mesh, 10.0, Self::pose_at(0));
        for (ashore, aboard) in [(-1.0, -4.0), (41.0, 4.0)] {
            let gangway = NavMeshLink::new(at(ashore, 0.0), at(aboard, 0.0));
            mesh.add_link(gangway.with_to_platform(ferry).with_max_length(2.02)).unwrap();
        }
        (mesh, ferry)
    }

    fn new(each_way: [usize; 2]) -> Self {
        let (mesh, ferry) = Self::mesh();
        let mut trial = Trial::new(mesh);
        for (count, sign) in each_way.into_iter().zip([1.0, -1.0]) {
            for index in 0..count {
                let place = at(-28.0 - (index / 8) as f32 * 2.0, (index % 8) as f32 * 2.0 - 7.0) * sign;
                trial.send(
                    place + at(20.0, 0.0),
                    -place + at(20.0 + 3.0 * sign, 0.0),
                    &AgentSettings::default(),
                );
            }
        }
        Self { trial, ferry }
    }

    fn pose_at(tick: u64) -> Pose {
        let gone = ((tick % 480).saturating_sub(240) as f32) / 240.0;
        Pose::at([5.0 + 30.0 * if tick % 960 < 480 { gone } else { 1.0 - gone }, 0.0, 0.0])
    }

    fn sail(crowd: &mut Crowd, ferry: SurfaceId) {
        let pose = Self::pose_at(crowd.tick());
        crowd.nav_mesh_mut().set_surface_pose(ferry, pose).unwrap();
    }

    /// Nobody is ever over the water, except for a stride from the deck or a bank.
    fn step(&mut self) {
        let deck = Self::pose_at(self.trial.crowd.tick()).position.x;
        Self::sail(&mut self.trial.crowd, self.ferry);
        self.trial.step();
        for agent in self.trial.crowd.agents() {
            let x = agent.position().x;
            assert!(
                if agent.is_on_link() {
                    !(3.5..36.5).contains(&x) || (x - deck).abs() < 7.5
                } else {
                    agent.is_on_mesh()
                },
                "{agent:?}"
            );
        }
        for event in self.trial.crowd.events() {
            assert!(
                !matches!(event.kind, EventKind::LinkEntered(way) if way.from.distance(way.to) > 4.1),
                "{event:?}"
            );
        }
    }

    #[track_caller]
    fn assert_across_by(&mut self, seconds: f32) {
        while !self.trial.is_through() && self.trial.seconds() < seconds {
            self.step();
        }
        self.trial.assert_through_by(seconds);
        assert!(self.trial.worst_share() <= 0.05, "{}", self.trial.worst_share());
    }
}

#[test]
fn one_who_comes_late_waits_at_the_gangway_for_the_next_ferry() {
    let mut river = River::new([0, 0]);
    (0..240).for_each(|_| river.step());
    let agent: AgentId = river.trial.send(at(-10.0, 0.0), at(50.0, 0.0), &walker());
    (0..700).for_each(|_| river.step());
    assert_at(river.trial.agent(agent).position(), Vec3::new(-1.0, LIFT, 0.0), 0.6);
    river.assert_across_by(58.0);
    assert_eq!(river.trial.searches(), 1);
}

#[test]
fn crowds_cross_by_ferry_in_both_directions() {
    River::new([40, 0]).assert_across_by(200.0);
    River::new([24, 24]).assert_across_by(300.0);
}

#[test]
fn those_who_wait_for_a_ferry_with_riders_keep_off_the_landing() {
    let mut river = River::new([8, 24]);
    // It is about to dock at the far bank.
    (0..475).for_each(|_| river.step());
    let ashore = |agent: &throng::NavMeshAgent| agent.position().x > 40.0;
    let nearest =
        river.trial.crowd.agents().filter(ashore).map(|agent| agent.position().distance(at(41.0, 0.0)));
    assert!(nearest.fold(f32::MAX, f32::min) > 1.0);
}

#[test]
fn a_crowd_waits_at_a_fixed_link_that_is_too_long_as_it_does_for_a_ferry() {
    let gangway = NavMeshLink::new(at(-1.0, 0.0), at(31.0, 0.0)).with_max_length(2.0);
    let places = [false, true].map(|is_ferry| {
        let mut mesh = bake(&slabs(&[[-30.0, -10.0, 0.0, 10.0]]));
        let deck = NavMeshSurface::from(
            NavMeshData::bake(&slabs(&[[30.0, -5.0, 40.0, 5.0]]), &Default::default()).unwrap(),
        );
        let deck = mesh.add_surface(deck.with_platform(is_ferry)).unwrap();
        mesh.add_link(if is_ferry { gangway.clone().with_to_platform(deck) } else { gangway.clone() })
            .unwrap();
        let mut trial = Trial::new(mesh);
        for index in 0..30 {
            trial.send(
                at(-10.0 - (index / 3) as f32 * 1.5, (index % 3) as f32 * 1.5),
                at(35.0, 0.0),
                &AgentSettings::default(),
            );
        }
        trial.run_for(20.0);
        assert!(trial.top_speed() < 0.05, "{is_ferry}: {}", trial.top_speed());
        trial.crowd.agents().map(|agent| agent.position().x).fold(f32::MIN, f32::max)
    });
    assert!(places.iter().all(|x| (-1.6..-0.4).contains(x)), "{places:?}");
}

#[test]
fn a_route_over_an_island_that_becomes_a_ferry_moves_with_it() {
    let mut mesh = bake(&slabs(&[[-30.0, -10.0, 0.0, 10.0], [10.0, -10.0, 30.0, 10.0]]));
    let data = NavMeshData::bake(&square(10.0), &Default::default()).unwrap();
    let deck = NavMeshSurface::from(data).with_pose(Pose::at([5.0, 0.0, 0.0]));
    let island = mesh.add_surface(deck.clone()).unwrap();
    let ends = [(-1.0, -4.0), (11.0, 4.0)];
    let links = ends.map(|(ashore, aboard)| {
        mesh.add_link(NavMeshLink::new(at(ashore, 0.0), at(aboard + 5.0, 0.0))).unwrap()
    });
    let mut trial = Trial::new(mesh);
    let agent = trial.send(at(-25.0, 0.0), at(20.0, 0.0), &walker());
    trial.run_for(0.2);

    let mesh = trial.crowd.nav_mesh_mut();
    mesh.remove_surface(island).unwrap();
    let ferry = mesh.add_surface(deck.with_platform(true)).unwrap();
    for (id, (ashore, aboard)) in links.into_iter().zip(ends) {
        let gangway = NavMeshLink::new(at(ashore, 0.0), at(aboard, 0.0));
        mesh.set_link(id, gangway.with_to_platform(ferry).with_max_length(2.02)).unwrap();
    }
    trial.run_for(0.2);
    trial.crowd.nav_mesh_mut().set_surface_pose(ferry, Pose::at([5.0, 0.0, 3.0])).unwrap();
    trial.step();
    let aboard = trial.agent(agent).corners().filter(|corner| (corner.z - 3.0).abs() < 0.01).count();
    assert_eq!((aboard, trial.searches()), (2, 1));
}

#[test]
fn a_search_that_takes_many_steps_finds_the_deck_where_it_is_then() {
    let mut river = River::new([0, 0]);
    (0..250).for_each(|_| river.step());
    river.trial.crowd.configure(&CrowdSettings::default().with_search_budget(1)).unwrap();
    let deck = River::pose_at(249).position;
    let agents = [(deck, at(50.0, 3.0)), (at(-5.0, 0.0), deck + at(0.0, 3.0))]
        .map(|(from, to)| river.trial.send(from, to, &walker()));
    river.assert_across_by(45.0);
    let end = river.trial.agent(agents[1]).position() - River::pose_at(river.trial.crowd.tick() - 1).position;
    assert_at(end, Vec3::new(0.0, LIFT, 3.0), 0.05);
}

#[test]
fn a_crossing_survives_snapshots() {
    let mut river = River::new([16, 8]);
    for _ in 0..30 {
        (0..23).for_each(|_| river.step());
        River::sail(&mut river.trial.crowd, river.ferry);
        let mut copy = Crowd::new(River::mesh().0);
        copy.restore(&Snapshot::from_bytes(&river.trial.crowd.snapshot().to_bytes()).unwrap()).unwrap();
        for _ in 0..40 {
            river.step();
            River::sail(&mut copy, river.ferry);
            copy.step(river.trial.dt).unwrap();
            assert_eq!(copy.state_hash(), river.trial.crowd.state_hash());
        }
    }
}

#[test]
fn only_links_and_carvers_that_name_a_platform_apply_to_it() {
    let (mut mesh, ferry) = River::mesh();
    let bank = mesh.surfaces().next().unwrap().0;
    let loose = mesh.add_link(NavMeshLink::new(at(-1.0, 3.0), at(1.0, 3.0))).unwrap();
    mesh.add_carver(Volume::cuboid(at(5.0, 0.0), [2.0; 3])).unwrap();
    mesh.flush();
    assert!(!mesh.is_link_attached(loose) && mesh.sample(at(5.0, 0.0), 0.2, &Default::default()).is_some());

    let link = NavMeshLink::new(at(-1.0, 3.0), at(-4.0, 3.0));
    let refusals = [
        (mesh.add_link(link.clone().with_to_platform(bank)).unwrap_err(), "is_platform"),
        (mesh.add_link(link.with_to_platform(ferry).with_width(2.0)).unwrap_err(), "width"),
        (
            mesh.add_carver(Carver::from(Volume::cuboid(Vec3::ZERO, [1.0; 3])).with_platform(bank))
                .unwrap_err(),
            "is_platform",
        ),
    ];
    refusals.iter().for_each(|(error, word)| assert!(error.to_string().contains(word), "{error}"));
}

#[test]
fn whoever_finds_no_room_on_a_lift_that_leaves_goes_back() {
    let mut mesh = bake(&slabs(&[[-20.0, -10.0, 0.0, 10.0]]));
    let mut upstairs = throng::Level::new();
    upstairs.add_box([3.0, 7.0, -10.0], [23.0, 8.0, 10.0]);
    mesh.add_surface(NavMeshData::bake(&upstairs, &Default::default()).unwrap()).unwrap();
    let pose_at = |tick| Pose::at([1.5, (River::pose_at(tick).position.x - 5.0) * 8.0 / 30.0, 0.0]);
    let lift = add_deck(&mut mesh, 3.0, pose_at(0));
    for (ashore, aboard) in [(at(-1.0, 0.0), -0.5), (Vec3::new(4.0, 8.0, 0.0), 0.5)] {
        for z in [-1.0, 0.0, 1.0].map(|z| at(0.0, z)) {
            let gangway = NavMeshLink::new(ashore + z, at(aboard, 0.0) + z).with_to_platform(lift);
            mesh.add_link(gangway.with_max_length(2.02)).unwrap();
        }
    }
    let mut trial = Trial::new(mesh);
    for index in 0..30 {
        let place = at((index / 6) as f32, (index % 6) as f32 - 2.5) * 2.0;
        trial.send(place - at(14.0, 0.0), place + Vec3::new(12.0, 8.0, 0.0), &AgentSettings::default());
    }
    while !trial.is_through() {
        let (before, pose): (Vec<_>, _) = (
            trial.crowd.agents().map(|agent| (agent.id(), agent.position())).collect(),
            pose_at(trial.crowd.tick()),
        );
        trial.crowd.nav_mesh_mut().set_surface_pose(lift, pose).unwrap();
        trial.step();
        for (agent, position) in before.into_iter().map(|(agent, position)| (trial.agent(agent), position)) {
            assert!(
                agent.position().distance(position) < 0.5 && trial.seconds() < 400.0,
                "from {position}: {agent:?}"
            );
        }
    }
    assert!(trial.worst_share() <= 0.05, "{}", trial.worst_share());
}

#[test]
fn a_destination_stays_with_its_ground_while_a_carver_covers_it() {
    for is_on_deck in [false, true] {
        let mut mesh = bake(&square(60.0));
        let deck = add_deck(&mut mesh, 10.0, Pose::at([0.0, 0.3, if is_on_deck { 0.0 } else { -20.0 }]));
        let (mut trial, lift) = (Trial::new(mesh), if is_on_deck { Vec3::Y * 0.3 } else { Vec3::ZERO });
        let agent = trial.send(at(-4.0, 0.0) + lift, at(3.0, 0.0) + lift, &walker().with_speed(0.5));
        let mut cover = Carver::from(Volume::cuboid(at(3.0, 0.0), [2.0; 3]));
        cover.platform = is_on_deck.then_some(deck);
        let cover = trial.crowd.nav_mesh_mut().add_carver(cover).unwrap();
        for tick in 0..80 {
            let pose = Pose::at([0.0, 0.3, tick as f32 * 0.5 - if is_on_deck { 0.0 } else { 20.0 }]);
            let mesh = trial.crowd.nav_mesh_mut();
            mesh.set_surface_pose(deck, pose).unwrap();
            mesh.set_carver_enabled(cover, tick < 40).unwrap();
            trial.step();
        }
        trial.assert_arrives_by(agent, 25.0);
        assert_at(trial.agent(agent).position(), at(3.0, if is_on_deck { 39.5 } else { 0.0 }) + lift, 0.1);
    }
}

#[test]
fn a_new_order_on_the_gangway_still_ends_on_the_deck() {
    let mut river = River::new([0, 0]);
    (0..225).for_each(|_| river.step());
    let agent = river.trial.send(at(-1.0, 0.0), at(50.0, 0.0), &walker());
    (0..5).for_each(|_| river.step());
    assert!(river.trial.agent(agent).is_on_link());
    river.trial.order(agent).set_destination(at(-10.0, 0.0)).unwrap();
    (0..60).for_each(|_| river.step());
    assert_eq!(river.trial.agent(agent).surface(), Some(river.ferry));
    river.assert_across_by(45.0);
}

#[test]
fn a_group_follows_its_orders_on_a_deck_that_moves_and_turns() {
    use throng::{Formation, GroupEventKind, GroupSettings, Order};

    let mut mesh = NavMesh::new();
    let deck = add_deck(&mut mesh, 20.0, Pose::IDENTITY);
    let mut trial = Trial::new(mesh);
    let members = trial.block(at(-6.0, -6.0), 4, &walker());
    let order = Order::move_along([at(5.0, -5.0), at(5.0, 5.0)]).with_facing(Vec3::Z);
    let group = trial.squad(&members, &GroupSettings::default().with_formation(Formation::Line), &order);
    let mut pose = Pose::IDENTITY;
    for tick in 1..=600 {
        pose = Pose::at(at(0.1, 0.0) * tick as f32).with_rotation(Quat::from_rotation_y(tick as f32 * 0.004));
        trial.crowd.nav_mesh_mut().set_surface_pose(deck, pose).unwrap();
        trial.step();
    }
    assert_eq!(trial.story_of(group), [GroupEventKind::WaypointPassed(0), GroupEventKind::Arrived]);
    for agent in trial.crowd.agents() {
        assert!(
            (local(pose, agent.position()).z - 5.0).abs() < 0.25
                && agent.forward().dot(pose.rotation * Vec3::Z) > 0.999
        );
    }
}
