//! Crossing links, by the crowd and by the host.

use throng::nav::NavMeshSurface;
use throng::{AgentId, AgentStatus, Body, EventKind, NavMesh, NavMeshData, NavMeshLink, PathStatus, Vec3};

use crate::levels::*;
use crate::trial::*;

fn entries(trial: &Trial, agent: AgentId) -> usize {
    trial.kinds(agent).iter().filter(|kind| matches!(kind, EventKind::LinkEntered(_))).count()
}

#[track_caller]
fn enter(trial: &mut Trial, agent: AgentId) {
    assert!(trial.reaches(trial.seconds() + 5.0, |trial| trial.agent(agent).is_on_link()));
}

#[test]
fn a_long_link_is_crossed_while_its_far_tile_is_loaded() {
    for order in [[0, 1], [1, 0]] {
        let mut mesh = bake_tiled(&slabs(&[[0.0, 0.0, 8.0, 8.0], [104.0, 0.0, 112.0, 8.0]]), 8);
        let surface = mesh.surfaces().next().unwrap().0;
        let cells = [4.0, 108.0].map(|x| mesh.tile_cell(surface, at(x, 4.0)).unwrap());
        cells.iter().for_each(|&cell| mesh.set_tile_loaded(surface, cell, false).unwrap());
        mesh.add_link(NavMeshLink::new(at(6.0, 4.0), at(106.0, 4.0)).with_duration(1.0)).unwrap();
        order.iter().for_each(|&index| mesh.set_tile_loaded(surface, cells[index], true).unwrap());
        let mut trial = Trial::new(mesh);
        let agent = trial.send(at(3.0, 4.0), at(109.0, 4.0), &walker());
        for (loaded, status) in
            [(true, PathStatus::Complete), (false, PathStatus::Partial), (true, PathStatus::Complete)]
        {
            trial.crowd.nav_mesh_mut().set_tile_loaded(surface, cells[1], loaded).unwrap();
            trial.step();
            assert_eq!(trial.agent(agent).path_status(), Some(status));
        }
        trial.assert_arrives_by(agent, 6.0);
    }
}

#[test]
fn a_one_way_link_is_crossed_in_its_direction_only() {
    let (mut trial, _) = linked_platforms();
    let agent = trial.send(at(-5.25, 0.0), at(5.25, 0.0), &walker());
    trial.assert_arrives_by(agent, 7.0);
    trial.order(agent).set_destination(at(-5.25, 0.0)).unwrap();
    trial.run_for(20.0);
    assert_eq!((trial.agent(agent).status(), entries(&trial, agent)), (AgentStatus::Partial, 1));
}

#[test]
fn an_agent_changes_surface_only_by_a_link() {
    let mut mesh = NavMesh::new();
    let [_, far] = [[-8.0, -4.0, 1.0, 4.0], [-1.0, -4.0, 8.0, 4.0]].map(|slab| {
        let data = NavMeshData::bake(&slabs(&[slab]), &Default::default()).unwrap();
        mesh.add_surface(NavMeshSurface::from(data)).unwrap()
    });
    let mut trial = Trial::new(mesh);
    let agent = trial.send(at(-5.0, 0.0), at(5.0, 0.0), &walker());
    trial.run_for(5.0);
    assert_eq!(trial.agent(agent).status(), AgentStatus::Partial);
    trial.crowd.nav_mesh_mut().add_link(NavMeshLink::new(at(-2.0, 2.0), at(2.0, 2.0))).unwrap();
    trial.assert_arrives_by(agent, 13.0);
    assert_eq!((trial.agent(agent).surface(), entries(&trial, agent)), (Some(far), 1));
}

#[test]
fn agents_queue_for_a_link() {
    for (capacity, deadline) in [(Some(1), 80.0), (None, 40.0)] {
        let mut mesh = bake(&slabs(&[[-16.0, -7.5, -1.0, 7.5], [1.0, -7.5, 16.0, 7.5]]));
        let mut link = NavMeshLink::new(at(-2.0, 0.0), at(2.0, 0.0)).with_duration(2.0);
        link.capacity = capacity;
        mesh.add_link(link).unwrap();
        let mut trial = Trial::new(mesh);
        for index in 0..20 {
            let (x, z) = ((index / 5) as f32 * 2.0, (index % 5) as f32 * 2.4 - 4.8);
            trial.send(at(-6.0 - x, z), at(13.0 - x, z), &walker());
        }
        let mut most = 0;
        assert!(trial.reaches(deadline, |trial| {
            most = most.max(trial.crowd.agents().filter(|agent| agent.is_on_link()).count());
            trial.is_through()
        }));
        assert_eq!(most == 1, capacity.is_some());
        trial.assert_overlap_as_stated();
    }
}

#[test]
fn agents_on_links_that_cross_do_not_meet_in_the_air() {
    let mut mesh = bake(&platforms());
    for z in [-2.0, 2.0] {
        mesh.add_link(NavMeshLink::new(at(-2.25, z), at(2.25, -z)).with_two_way(false)).unwrap();
    }
    let mut trial = Trial::new(mesh);
    let agents = [-3.0, 3.0].map(|z| trial.send(at(-4.0, z), at(4.0, -z), &walker()));
    assert!(trial.reaches(12.0, |trial| {
        let [one, other] = agents.map(|agent| trial.agent(agent));
        assert!(one.position().distance(other.position()) > 0.95, "{one:?} meets {other:?}");
        trial.is_through()
    }));
}

#[test]
fn an_aborted_crossing_frees_the_link() {
    let (mut trial, link) = linked_platforms();
    let narrow = trial.crowd.nav_mesh().link(link).unwrap().clone().with_capacity(1);
    trial.crowd.nav_mesh_mut().set_link(link, narrow).unwrap();
    let agent = trial.send(at(-5.25, 0.0), at(5.25, 0.0), &walker().with_auto_traverse_links(false));
    enter(&mut trial, agent);
    trial.order(agent).set_position([-1.0, 1.0, 0.0]).unwrap();
    trial.run_for(0.5);
    trial.order(agent).abort_link().unwrap();
    trial.order(agent).set_destination(at(-5.25, 0.0)).unwrap();
    trial.step();
    assert!(trial.agent(agent).is_on_mesh() && trial.agent(agent).position().x <= -2.0);
    trial.assert_arrives_by(agent, trial.seconds() + 3.0);
    let next = trial.send(at(-4.0, 3.0), at(5.25, 0.0), &walker());
    trial.assert_arrives_by(next, trial.seconds() + 7.0);
}

#[test]
fn the_host_carries_an_agent_over_a_link() {
    let (mut trial, link) = linked_platforms();
    let agent = trial.send(at(-5.25, 0.0), at(5.25, 0.0), &walker().with_auto_traverse_links(false));
    assert!(trial.order(agent).complete_link().is_err());
    enter(&mut trial, agent);
    let crossing = trial.agent(agent).link().unwrap();
    assert_at(crossing.from, on(-2.25, 0.0), 0.01);
    assert_at(crossing.to, on(2.25, 0.0), 0.01);
    for share in (1..=45).map(|step| step as f32 / 45.0) {
        let point = crossing.from.lerp(crossing.to, share) + Vec3::Y * 8.0 * share * (1.0 - share);
        trial.order(agent).set_position(point).unwrap();
        trial.step();
        assert_eq!(
            (trial.agent(agent).position(), trial.agent(agent).status()),
            (point, AgentStatus::OnLink)
        );
    }
    trial.order(agent).complete_link().unwrap();
    assert_at(trial.agent(agent).position(), crossing.to, 0.1);
    trial.assert_arrives_by(agent, trial.seconds() + 3.0);
    let expected = [
        EventKind::RouteReady,
        EventKind::LinkEntered(crossing),
        EventKind::LinkLeft(link),
        EventKind::Arrived,
    ];
    assert_eq!(trial.kinds(agent), expected);
}

#[test]
fn the_host_can_begin_a_link_early() {
    let (mut trial, link) = linked_platforms();
    let agent = trial.send(at(-5.25, 0.0), at(5.25, 0.0), &walker());
    assert!(trial.order(agent).begin_link().is_err());
    trial.step();
    assert_eq!(trial.order(agent).begin_link().unwrap().link, link);
    trial.assert_arrives_by(agent, 7.0);
}

#[test]
fn the_crowd_does_not_move_a_hosts_body_at_a_link() {
    let (mut trial, _) = linked_platforms();
    let agent = trial.send(at(-2.5, 0.0), at(5.25, 0.0), &walker().with_body(Body::Host));
    enter(&mut trial, agent);
    trial.run_for(4.0);
    assert_eq!(trial.agent(agent).position(), at(-2.5, 0.0));
    trial.order(agent).set_position(at(2.4, 0.1)).unwrap();
    trial.order(agent).complete_link().unwrap();
    trial.step();
    assert_eq!(trial.agent(agent).position(), at(2.4, 0.1));
    assert!(trial.agent(agent).is_on_mesh() && trial.agent(agent).has_path());
}

#[test]
fn a_link_can_be_removed_while_in_use() {
    for removed_at in [0.0, 2.15, 2.25] {
        let (mut trial, link) = linked_platforms();
        let first = trial.send(at(-3.25, 0.0), at(5.25, 0.0), &walker());
        // Slow, or it would be on the link before the first is off.
        let second = trial.send(at(-6.25, 0.0), at(5.25, 2.0), &walker().with_speed(1.0));
        assert!(trial.reaches(5.0, |trial| trial.agent(first).position().x >= removed_at - 1e-3));
        trial.crowd.nav_mesh_mut().remove_link(link).unwrap();
        trial.run_for(0.5);
        assert_eq!(trial.agent(second).path_status(), Some(PathStatus::Partial));
        trial.run_for(1.5);
        assert!(trial.agent(first).is_on_mesh());
        trial.assert_arrives_by(first, 8.0);
        trial.run_for(3.0);
        assert_eq!((entries(&trial, second), trial.count(first, EventKind::LinkLeft(link))), (0, 1));
    }
}

#[test]
fn an_order_given_on_a_link_is_taken_up_after_landing() {
    let (mut trial, _) = linked_platforms();
    let agent = trial.send(at(-5.25, 0.0), at(8.0, 3.0), &walker());
    enter(&mut trial, agent);
    trial.order(agent).set_destination(at(4.0, -3.0)).unwrap();
    trial.assert_arrives_by(agent, 7.0);
    assert_at(trial.agent(agent).position(), on(4.0, -3.0), 0.02);
}

#[test]
fn a_link_that_is_no_longer_for_the_agent_is_not_used() {
    let (mut trial, link) = linked_platforms();
    let path = trial.crowd.nav_mesh().find_path(at(-8.0, 0.0), at(5.0, 0.0), &Default::default()).unwrap();
    let agent = trial.stand(at(-8.0, 0.0), &walker());
    trial.order(agent).set_path(&path).unwrap();
    let for_others = trial.crowd.nav_mesh().link(link).unwrap().clone().with_agent_type(throng::AgentType(1));
    trial.crowd.nav_mesh_mut().set_link(link, for_others).unwrap();
    assert!(trial.order(agent).set_path(&path).is_err());
    trial.run_for(6.0);
    assert_eq!((trial.agent(agent).status(), entries(&trial, agent)), (AgentStatus::Partial, 0));
}
