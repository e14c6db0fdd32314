//! Walking on floors, slopes, tiles, areas and rotated surfaces.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::Quat;
use throng::nav::{NavMeshModifierVolume, NavMeshSurface, Pose, Volume};
use throng::{
    AgentType, Body, CrowdSettings, Level, NavMesh, NavMeshBuildSettings, NavMeshData, NavMeshLink,
    NavMeshQueryFilter, PathStatus, Vec3,
};

use crate::levels::*;
use crate::trial::*;

#[test]
fn stacked_floors_do_not_see_each_other() {
    let mut level = square(40.0);
    level.add_box([-20.0, 2.8, -20.0], [20.0, 3.0, 20.0]);
    let upstairs = Vec3::Y * 3.0;
    let mut trial = Trial::new(bake(&level));
    trial.send(at(-5.0, 0.0), at(5.0, 0.0), &walker());
    trial.send(at(5.0, 0.0) + upstairs, at(-5.0, 0.0) + upstairs, &walker());
    assert!(trial.reaches(6.0, |trial| {
        assert!(trial.crowd.positions().iter().all(|position| position.z.abs() <= 0.001));
        trial.is_through()
    }));

    let mut trial = Trial::new(bake(&level));
    for index in 0..30 {
        trial.stand(at((index % 6) as f32 * 1.2 - 3.0, (index / 6) as f32 * 1.2 - 2.4) + upstairs, &walker());
    }
    let pair = [-5.0, 5.0].map(|x| trial.send(at(x, 0.0), at(-x, 0.0), &walker()));
    trial.run_for(2.5);
    assert_eq!(trial.agent(pair[0]).neighbours().collect::<Vec<_>>(), [pair[1]]);
    trial.assert_through_by(8.0);
    trial.assert_overlap_as_stated();
}

#[test]
fn placements_stay_on_the_floor_that_was_meant() {
    let mut level = square(40.0);
    level.add_source(ramp([0.0, 0.0], [12.0, 4.0], 3.0));
    let mut trial = Trial::new(bake(&level));
    let mover = trial.stand(at(-5.0, 0.0), &lone());
    for x in (31..46).map(|step| step as f32 * 0.25) {
        for y in [0.0, x / 3.0] {
            let point = Vec3::new(x, y + 0.1, 0.0);
            let spawned = trial.stand(point, &lone());
            trial.order(mover).set_destination(point).unwrap();
            assert_near(trial.agent(mover).destination().unwrap().y, y, 0.3);
            trial.order(mover).set_position(point).unwrap();
            assert_near(trial.agent(mover).position().y, y, 0.3);
            assert_near(trial.agent(spawned).position().y, y, 0.3);
            trial.order(spawned).warp(point).unwrap();
            assert_near(trial.agent(spawned).position().y, y, 0.3);
        }
    }
    let under = trial.send(at(9.0, -6.0), at(11.0, 6.0), &walker());
    assert!(trial.track(under, 7.0).iter().all(|point| point.y.abs() <= 0.1));
}

fn climb(level: &Level, ground: impl Fn(f32) -> f32, run: f32, tolerance: f32) {
    let settings =
        NavMeshBuildSettings::default().with_cell_size(0.1).with_cell_height(0.05).with_height_mesh(true);
    let mesh = NavMesh::bake(level, &settings).unwrap();
    let ends = [-3.0, run + 3.0].map(|x| Vec3::new(x, ground(x), 0.0));
    for (from, to) in [(ends[0], ends[1]), (ends[1], ends[0])] {
        for body in [Body::Crowd, Body::Host] {
            let mut trial = Trial::new(mesh.clone());
            let agent = trial.send(from, to, &walker().with_body(body));
            while !trial.agent(agent).has_arrived() {
                let before = trial.agent(agent).position();
                if body == Body::Host {
                    let moved = before + trial.agent(agent).velocity() * trial.dt;
                    trial.order(agent).set_position(moved.with_y(ground(moved.x) + 0.5)).unwrap();
                }
                trial.step();
                let now = trial.agent(agent).position();
                assert!(body == Body::Host || (now.y - ground(now.x)).abs() <= tolerance, "{now}");
                assert!(!(0.0..run).contains(&now.x) || flat_distance(now, before) * 30.0 >= 1.6, "{now}");
                assert!(trial.seconds() < 8.0);
            }
        }
    }
}

#[test]
fn a_ramp_is_walked_at_its_height_and_at_full_pace() {
    let top = 6.0 * 30_f32.to_radians().tan();
    let mut level = slabs(&[[-6.0, -3.0, 0.0, 3.0]]);
    level.add_source(ramp([0.0, 0.0], [6.0, top], 3.0)).add_box([6.0, 0.0, -3.0], [12.0, top, 3.0]);
    climb(&level, |x| (x / 6.0).clamp(0.0, 1.0) * top, 6.0, 0.2);
}

#[test]
fn stairs_are_walked_at_their_height_and_at_full_pace() {
    let mut level = slabs(&[[-6.0, -3.0, 0.0, 3.0]]);
    for stair in 0..12 {
        level.add_box([stair as f32 * 0.3, 0.0, -3.0], [10.0, (stair + 1) as f32 * 0.18, 3.0]);
    }
    climb(&level, |x| (x / 0.3).ceil().clamp(0.0, 12.0) * 0.18, 3.6, 0.3);
}

#[test]
fn tile_seams_cause_no_detours() {
    for tile in [8, 2] {
        let (mut trial, mut random) = (Trial::new(bake_tiled(&square(64.0), tile)), Random(41));
        let pairs = std::iter::repeat_with(|| [random.point(31.0), random.point(31.0)]);
        for [from, to] in pairs.filter(|[from, to]| from.distance(*to) >= 20.0).take(100) {
            let agent = trial.send(from, to, &walker());
            assert!(length(&trial.track(agent, trial.seconds() + 50.0)) <= from.distance(to) * 1.02);
            trial.crowd.remove(agent).unwrap();
        }
    }
}

fn patch() -> NavMesh {
    let mut level = square(40.0);
    level.add_volume(NavMeshModifierVolume::set_area(Volume::cuboid(Vec3::ZERO, [10.0, 2.0, 6.0]), 3));
    bake(&level)
}

#[test]
fn agents_respect_their_own_area_costs() {
    for (cost, longest) in [(10.0, 24.0), (1.0, 20.4)] {
        let (mut trial, filter) =
            (Trial::new(patch()), NavMeshQueryFilter::default().with_area_cost(3, cost));
        let agent = trial.send(at(-10.0, 0.0), at(10.0, 0.0), &walker().with_filter(filter.unwrap()));
        let track = trial.track(agent, 14.0);
        let inside = track.windows(2).filter(|step| step[0].x.abs() < 4.99 && step[0].z.abs() < 2.99);
        assert!(cost == 1.0 || inside.map(length).sum::<f32>() <= 0.5);
        assert!(length(&track) <= longest, "{}", length(&track));
    }
}

#[test]
fn the_edge_of_a_forbidden_area_is_a_wall() {
    let mut trial = Trial::new(patch());
    let barred = walker().with_filter(NavMeshQueryFilter::default().with_area_mask(!(1 << 3)));
    let agents = [(-2.0, &barred), (2.0, &walker())].map(|(z, settings)| trial.stand(at(-8.0, z), settings));
    trial.crowd.set_velocities(agents.map(|agent| (agent, at(2.0, 0.0)))).unwrap();
    trial.run_for(20.0);
    assert_near(trial.agent(agents[0]).position().x, -5.0, 0.1);
    assert_near(trial.agent(agents[1]).position().x, 19.5, 0.1);
    assert!(trial.top_speed() < 0.01, "they avoid the walls, and do not just press on them");
}

#[test]
fn agents_of_two_sizes_take_their_own_gaps_and_avoid_each_other() {
    let (level, mut mesh) = (wall_with_doors(&[(0.0, 1.4), (8.0, 3.5)]), NavMesh::new());
    let [small, big] = [(AgentType(0), 0.3), (AgentType(1), 1.0)].map(|(kind, radius)| {
        let settings =
            NavMeshBuildSettings::default().with_agent_type(kind).with_radius(radius).with_cell_size(0.1);
        mesh.add_surface(NavMeshData::bake(&level, &settings).unwrap()).unwrap();
        walker().with_radius(radius).with_filter(NavMeshQueryFilter::default().with_agent_type(kind))
    });
    let mut trial = Trial::new(mesh.clone());
    let agent = trial.send(at(-6.0, 0.0), at(6.0, 0.0), &small);
    assert!(trial.track(agent, 9.0).iter().all(|point| point.z.abs() < 0.7));
    let mut trial = Trial::new(mesh.clone());
    let agent = trial.send(at(-9.0, 0.0), at(9.0, 0.0), &big);
    let from_wall =
        |point: &Vec3| (point.x.abs() - 0.1).max(0.0).hypot((1.75 - (point.z - 8.0).abs()).max(0.0));
    assert!(trial.track(agent, 20.0).iter().all(|point| from_wall(point) >= 0.85));

    let mut trial = Trial::new(mesh);
    trial.send(at(-10.0, -5.0), at(-10.0, 5.0), &small);
    trial.send(at(-10.0, 5.0), at(-10.0, -5.0), &big);
    trial.assert_through_by(9.0);
    trial.assert_overlap_as_stated();
}

#[test]
fn a_route_of_a_kilometre_meets_no_hidden_cap() {
    let (level, end) = winding(20, 50.0);
    let mesh = bake_tiled(&level, 2);
    let route = mesh.find_path(at(1.5, 1.5), end, &Default::default()).unwrap().length();
    assert!(route > 880.0 && mesh.polygon_count() > 500);
    let mut trial = Trial::new(mesh.clone());
    let agent = trial.send(at(1.5, 1.5), end, &walker());
    trial.assert_arrives_by(agent, 1.15 * route / 2.0);

    let mut trial = Trial::new(mesh);
    trial.crowd.configure(&CrowdSettings::default().with_search_budget(10)).unwrap();
    let agent = trial.send(at(1.5, 1.5), end, &walker());
    trial.run_for(0.5);
    assert_eq!((trial.agent(agent).is_pending(), trial.agent(agent).path_status()), (true, None));
    assert!(trial.reaches(100.0, |trial| !trial.agent(agent).is_pending()));
    assert_eq!(trial.agent(agent).path_status(), Some(PathStatus::Complete));
}

fn placed(level: &Level, pose: Pose) -> NavMeshSurface {
    NavMeshSurface::from(NavMeshData::bake(level, &Default::default()).unwrap()).with_pose(pose)
}

#[test]
fn on_a_rotated_surface_agents_route_turn_and_avoid_in_its_plane() {
    let turns = [Quat::from_rotation_z(FRAC_PI_2), Quat::from_rotation_x(PI), Quat::from_rotation_y(0.7)];
    for rotation in turns.into_iter().chain([Quat::from_axis_angle(Vec3::new(0.6, 0.0, 0.8), 2.0)]) {
        let (pose, mut mesh) = (Pose::at([3.0, 30.0, -7.0]).with_rotation(rotation), NavMesh::new());
        mesh.add_surface(placed(&wall_with_doors(&[(6.0, 5.0)]), pose)).unwrap();
        let (mut trial, world) = (Trial::new(mesh), |point| pose.position + rotation * point);
        let settings = walker().with_base_offset(0.5);
        let pair = [-8.0, 8.0].map(|x| trial.send(world(at(x, 0.0)), world(at(-x, 0.0)), &settings));
        assert!(trial.reaches(15.0, |trial| {
            let [a, b] = pair.map(|agent| trial.agent(agent));
            assert!(a.position().distance(b.position()) >= 0.95);
            assert_near((a.position() - pose.position).dot(rotation * Vec3::Y), 0.5 + LIFT, 0.01);
            assert!(a.velocity().dot(a.up()).abs() < 1e-3 && a.forward().dot(a.up()).abs() < 1e-3);
            trial.is_through()
        }));
        assert!(trial.agent(pair[0]).forward().dot(rotation * at(8.0, -4.0).normalize()) > 0.9);
    }
}

#[test]
fn a_link_leads_from_a_floor_onto_a_wall_where_floor_walkers_are_not_seen() {
    let mut mesh = bake(&square(10.0));
    let wall = Pose::at([5.0, 5.0, 0.0]).with_rotation(Quat::from_rotation_z(FRAC_PI_2));
    mesh.add_surface(placed(&square(10.0), wall)).unwrap();
    mesh.add_link(NavMeshLink::new(at(3.5, 0.0), [5.0, 1.5, 0.0])).unwrap();
    let mut trial = Trial::new(mesh);
    let bystander = trial.stand(at(4.0, 3.0), &walker());
    let climber = trial.send(at(0.0, 0.0), Vec3::new(5.0, 1.5, 3.0), &walker());
    trial.assert_arrives_by(climber, 7.0);
    assert_at(trial.agent(climber).up(), Vec3::NEG_X, 1e-5);
    assert_eq!(trial.agent(climber).neighbours().chain(trial.agent(bystander).neighbours()).count(), 0);
}
