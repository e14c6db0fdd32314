//! Files that released builds wrote. They are never written again: a release that cannot open one has lost
//! somebody's saved game. A new format version gets a folder of its own.

mod describe;
mod town;

use throng::{AgentStatus, Body, Crowd, NavMesh, NavMeshData, Snapshot, Vec3};

const DT: f32 = 1.0 / 30.0;

/// A snapshot, and what the build that wrote it could read of its crowd.
struct Save {
    name: &'static str,
    bytes: &'static [u8],
    text: &'static str,
}

macro_rules! save {
    ($name:literal) => {
        Save {
            name: $name,
            bytes: include_bytes!(concat!($name, ".snapshot")),
            text: include_str!(concat!($name, ".txt")),
        }
    };
}

/// Followers, a group at rest, outlines, carvers with tiles still to cut, a flyer, watches, every setting and
/// every kind of order.
const ORDERS: Save = save!("v1/orders");
/// One agent gives way in a passage, one is on a link, and others queue for it.
const NARROWS: Save = save!("v1/narrows");
/// A goal field, and searches that are half done.
const SEARCHES: Save = save!("v1/searches");
/// A group makes room for newcomers, and an idle agent walks back to where it stood.
const GATHERING: Save = save!("v1/gathering");
/// Flyers and a sphere, without a mesh.
const AIR: Save = save!("v1/air");

const ON_THE_TOWN: [Save; 4] = [ORDERS, NARROWS, SEARCHES, GATHERING];
const MESHES: [&[u8]; 3] =
    [include_bytes!("v1/town.navmesh"), include_bytes!("v1/wide.navmesh"), include_bytes!("v1/wall.navmesh")];
const MESH_STATE: &[u8] = include_bytes!("v1/town.state");

impl Save {
    fn snapshot(&self) -> Snapshot {
        Snapshot::from_bytes(self.bytes).unwrap()
    }

    fn open(&self, mesh: NavMesh) -> Crowd {
        Crowd::from_snapshot(mesh, &self.snapshot()).unwrap_or_else(|error| panic!("{}: {error}", self.name))
    }
}

fn stored_mesh() -> NavMesh {
    town::assemble(MESHES.map(|bytes| NavMeshData::from_bytes(bytes).unwrap()))
}

/// Plays the game's part until everyone who has a destination is there.
#[track_caller]
fn assert_finishes(name: &str, crowd: &mut Crowd) {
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
        let is_near = agent.position().distance(agent.destination().unwrap_or(Vec3::MAX)) < 5.0;
        assert!(agent.status() == AgentStatus::Arrived && is_near, "{name}: {agent:?}");
    }
}

#[track_caller]
fn assert_same_lines(name: &str, actual: &str, expected: &str) {
    for (actual, expected) in actual.lines().zip(expected.lines()) {
        assert_eq!(actual, expected, "{name}");
    }
    assert_eq!(actual.lines().count(), expected.lines().count(), "{name}");
}

#[test]
fn the_stored_files_are_as_their_release_wrote_them() {
    let mut hasher = crc32fast::Hasher::new();
    for save in ON_THE_TOWN.iter().chain([&AIR]) {
        assert_eq!(save.bytes[8..12], 1_u32.to_le_bytes());
        // A snapshot ends in its own checksum, which would cancel its bytes out of this one.
        hasher.update(&save.bytes[..save.bytes.len() - 4]);
        hasher.update(save.text.as_bytes());
    }
    MESHES.into_iter().chain([MESH_STATE]).for_each(|bytes| hasher.update(bytes));
    assert_eq!(hasher.finalize(), 0xc525_6162);
}

#[test]
fn every_snapshot_opens_as_it_was_saved_and_its_crowd_finishes() {
    for (save, mesh) in
        ON_THE_TOWN.map(|save| (save, stored_mesh())).into_iter().chain([(AIR, NavMesh::new())])
    {
        let mut crowd = save.open(mesh);
        assert_same_lines(save.name, &describe::crowd(&crowd), save.text);
        assert_finishes(save.name, &mut crowd);
    }
}

#[test]
fn a_mesh_state_opens_as_it_was_saved() {
    let mesh = stored_mesh().with_state(MESH_STATE).unwrap();
    assert_same_lines("town.state", &describe::mesh(&mesh), include_str!("v1/town.state.txt"));
    assert!(mesh.pending_tiles() > 0);
    assert!(mesh.locate([-7.0, 0.0, -8.0], &Default::default()).is_err(), "the carver's hole is open");
}

#[test]
fn every_snapshot_opens_on_the_level_baked_at_load() {
    for save in ON_THE_TOWN {
        let mut crowd = save.open(town::assemble(town::bake(&town::town(), &town::settings())));
        assert_finishes(save.name, &mut crowd);
    }
}
