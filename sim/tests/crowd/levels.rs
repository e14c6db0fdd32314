//! Small levels that several modules share.

use throng::nav::{NavMeshBuildSource, Volume};
use throng::{
    AgentSettings, CarverId, Crowd, Level, LinkId, NavMesh, NavMeshBuildSettings, NavMeshLink, Vec3,
};

use crate::trial::{Trial, at, open_floor};

/// How far above flat ground the mesh lies at the default settings.
pub const LIFT: f32 = 0.5 / 6.0;

#[track_caller]
pub fn assert_near(actual: f32, expected: f32, tolerance: f32) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}

#[track_caller]
pub fn assert_at(actual: Vec3, expected: Vec3, tolerance: f32) {
    assert!(actual.distance(expected) <= tolerance, "{actual} is not within {tolerance} of {expected}");
}

/// The point of the mesh over flat ground at y = 0.
pub fn on(x: f32, z: f32) -> Vec3 {
    Vec3::new(x, LIFT, z)
}

/// The defaults, with avoidance off.
pub fn lone() -> AgentSettings {
    AgentSettings::default().with_avoidance(false)
}

/// Floors at y = 0, each given as left, near, right and far.
pub fn slabs(slabs: &[[f32; 4]]) -> Level {
    let mut level = Level::new();
    for &[left, near, right, far] in slabs {
        level.add_box([left, -0.5, near], [right, 0.0, far]);
    }
    level
}

pub fn square(side: f32) -> Level {
    slabs(&[[-side / 2.0, -side / 2.0, side / 2.0, side / 2.0]])
}

pub fn bake(level: &Level) -> NavMesh {
    NavMesh::bake(level, &NavMeshBuildSettings::default()).unwrap()
}

/// With tiles `metres` wide.
pub fn bake_tiled(level: &Level, metres: u32) -> NavMesh {
    NavMesh::bake(level, &NavMeshBuildSettings::default().with_tile_size(metres * 6)).unwrap()
}

/// A sheet that rises along x, from `from` to `to`, both given as (x, y).
pub fn ramp(from: [f32; 2], to: [f32; 2], half_width: f32) -> NavMeshBuildSource {
    let corner = |[x, y]: [f32; 2], side: f32| [x, y, side * half_width];
    let corners = [corner(from, -1.0), corner(from, 1.0), corner(to, 1.0), corner(to, -1.0)];
    NavMeshBuildSource::mesh(corners, [[0, 1, 2], [0, 2, 3]])
}

/// A 40 m floor with a wall at x = 0 that has doors, each given by its middle and width.
pub fn wall_with_doors(doors: &[(f32, f32)]) -> Level {
    let (mut level, mut start) = (square(40.0), -20.0);
    for &(middle, width) in doors.iter().chain(&[(21.0, 2.0)]) {
        level.add_box([-0.1, 0.0, start], [0.1, 3.0, middle - width / 2.0]);
        start = middle + width / 2.0;
    }
    level
}

/// A corridor 3 m wide that runs to and fro along x, from (1.5, 1.5). Returns its other end too.
pub fn winding(lanes: usize, length: f32) -> (Level, Vec3) {
    let mut level = slabs(&[[0.0, 0.0, length, lanes as f32 * 3.2 - 0.2]]);
    for wall in 1..lanes {
        let (z, left) = (wall as f32 * 3.2, if wall % 2 == 1 { 0.0 } else { 3.0 });
        level.add_box([left, 0.0, z - 0.2], [left + length - 3.0, 3.0, z]);
    }
    (level, at(if lanes % 2 == 1 { length - 1.5 } else { 1.5 }, lanes as f32 * 3.2 - 1.7))
}

/// Two platforms of 8 m with a gap from x = -1.5 to 1.5.
pub fn platforms() -> Level {
    slabs(&[[-9.5, -4.0, -1.5, 4.0], [1.5, -4.0, 9.5, 4.0]])
}

/// The platforms, with a one-way link from x = -2.25 to 2.25.
pub fn linked_platforms() -> (Trial, LinkId) {
    let mut mesh = bake(&platforms());
    let link = mesh.add_link(NavMeshLink::new(at(-2.25, 0.0), at(2.25, 0.0)).with_two_way(false)).unwrap();
    (Trial::new(mesh), link)
}

pub fn open() -> Trial {
    Trial::new(open_floor())
}

pub fn meshless() -> Trial {
    Trial::of(Crowd::without_mesh())
}

impl Trial {
    pub fn at_60_hertz(mut self) -> Self {
        self.dt = 1.0 / 60.0;
        self
    }

    /// Carves a box that stands on `center`.
    pub fn carve(&mut self, center: Vec3, width: f32, depth: f32) -> CarverId {
        self.crowd.nav_mesh_mut().add_carver(Volume::cuboid(center + Vec3::Y, [width, 3.0, depth])).unwrap()
    }

    pub fn uncarve(&mut self, carver: CarverId) {
        self.crowd.nav_mesh_mut().remove_carver(carver).unwrap();
    }

    /// The agent's position now and after each step, until it arrives.
    #[track_caller]
    pub fn track(&mut self, agent: throng::AgentId, deadline: f32) -> Vec<Vec3> {
        let mut track = Vec::new();
        let _ = self.reaches(deadline, |trial| {
            track.push(trial.agent(agent).position());
            trial.agent(agent).has_arrived()
        });
        self.assert_arrives_by(agent, deadline);
        track
    }

    pub fn kinds(&self, agent: throng::AgentId) -> Vec<throng::EventKind> {
        self.events.iter().filter(|event| event.agent == agent).map(|event| event.kind).collect()
    }

    pub fn searches(&self) -> u64 {
        self.crowd.stats().searches
    }
}

pub fn length(track: &[Vec3]) -> f32 {
    track.windows(2).map(|step| step[0].distance(step[1])).sum()
}
