//! The stored files, and what each must do.

use throng::{AgentStatus, Body, Crowd, NavMesh, NavMeshAgent, NavMeshData, Snapshot, Vec3};

use crate::town;

pub const DT: f32 = 1.0 / 30.0;

/// A snapshot, and what the build that wrote it could read of its crowd.
pub struct Save {
    pub name: &'static str,
    pub bytes: &'static [u8],
    pub text: &'static str,
}

macro_rules! save {
    ($name:literal) => {
        save!($name, $name)
    };
    ($name:literal, $text:literal) => {
        Save {
            name: $name,
            bytes: include_bytes!(concat!($name, ".snapshot")),
            text: include_str!(concat!($text, ".txt")),
        }
    };
}

/// Followers, a group at rest, outlines, carvers with tiles still to cut, a flyer, watches, every setting and
/// every kind of order.
pub const ORDERS: Save = save!("v1/orders");
/// One agent gives way in a passage, one is on a link, and others queue for it.
pub const NARROWS: Save = save!("v1/narrows");
/// A goal field, and searches that wait.
pub const SEARCHES: Save = save!("v1/searches");
/// Searches that are half done.
pub const HALF_DONE: Save = save!("v1/half_done");
/// A group makes room for newcomers, and an idle agent walks back to where it stood.
pub const GATHERING: Save = save!("v1/gathering");
/// Flyers and a sphere, without a mesh.
pub const AIR: Save = save!("v1/air");

pub const ON_THE_TOWN: [Save; 5] = [ORDERS, NARROWS, SEARCHES, GATHERING, HALF_DONE];
/// The first four in version 2.
pub const VERSION_2: [Save; 4] = [
    save!("v2/orders", "v1/orders"),
    save!("v2/narrows", "v1/narrows"),
    save!("v2/searches", "v1/searches"),
    save!("v2/gathering", "v1/gathering"),
];

pub const MESHES: [&[u8]; 3] =
    [include_bytes!("v1/town.navmesh"), include_bytes!("v1/wide.navmesh"), include_bytes!("v1/wall.navmesh")];
pub const MESH_STATE: &[u8] = include_bytes!("v1/town.state");

impl Save {
    pub fn snapshot(&self) -> Snapshot {
        Snapshot::from_bytes(self.bytes).unwrap()
    }

    pub fn open(&self, mesh: NavMesh) -> Crowd {
        Crowd::from_snapshot(mesh, &self.snapshot()).unwrap_or_else(|error| panic!("{}: {error}", self.name))
    }
}

pub fn stored_mesh() -> NavMesh {
    town::assemble(MESHES.map(|bytes| NavMeshData::from_bytes(bytes).unwrap()))
}

/// Plays the game's part until everyone who has a destination is there.
#[track_caller]
pub fn assert_finishes(name: &str, crowd: &mut Crowd) {
    let sent: Vec<_> =
        crowd.agents().filter(|agent| agent.destination().is_some()).map(|agent| agent.id()).collect();
    sent.iter().for_each(|&id| crowd.agent_mut(id).unwrap().resume());
    for _ in 0..(60.0 / DT) as usize {
        crowd.step(DT).unwrap();
        for &id in &sent {
            let mut agent = crowd.agent_mut(id).unwrap();
            if agent.view().settings().body == Body::Host {
                agent.set_position(agent.view().position() + agent.view().velocity() * DT).unwrap();
            }
        }
    }
    assert!(!sent.is_empty());
    for agent in sent.iter().map(|&id| crowd.agent(id).unwrap()) {
        let destination = agent.destination().unwrap_or(Vec3::MAX);
        let is_bound_there =
            |other: &NavMeshAgent| other.destination().is_some_and(|own| own.distance(destination) < 0.5);
        let others = crowd.agents().filter(is_bound_there).count() as f32 - 1.0;
        // One who has arrived may be pushed by four radii, a group needs room, and a follower has a range of 4 m.
        let reach =
            if agent.target().is_some() { 4.0 } else { (agent.radius() * 4.0).max(1.25 * others.sqrt()) };
        let is_near = agent.position().distance(destination) < reach;
        assert!(agent.status() == AgentStatus::Arrived && is_near, "{name}: {agent:?}");
    }
}

#[track_caller]
pub fn assert_same_lines(name: &str, actual: &str, expected: &str) {
    for (actual, expected) in actual.lines().zip(expected.lines()) {
        assert_eq!(actual, expected, "{name}");
    }
    assert_eq!(actual.lines().count(), expected.lines().count(), "{name}");
}
