//! Tracks in version 2 of JuPedSim's SQLite layout, which PedPy reads. Our z is its y.

use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::Result;
use glam::{Vec2, Vec3, Vec3Swizzles};
use rusqlite::Connection;

use crate::body::Body;
use crate::scene::Bounds;
use crate::setup::Setup;
use crate::simulation::Simulation;

/// The file is a draft until it is whole, so it needs no journal.
const TABLES: &str = "
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    BEGIN;
    CREATE TABLE trajectory_data (frame INTEGER NOT NULL, id INTEGER NOT NULL, pos_x REAL NOT NULL, pos_y REAL NOT NULL,
        ori_x REAL NOT NULL, ori_y REAL NOT NULL);
    CREATE INDEX frame_id_idx ON trajectory_data (frame, id);
    CREATE TABLE metadata (key TEXT NOT NULL PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE geometry (hash INTEGER NOT NULL PRIMARY KEY, wkt TEXT NOT NULL);
    CREATE TABLE frame_data (frame INTEGER NOT NULL, geometry_hash INTEGER NOT NULL);";

/// The key of the one geometry that all frames have.
const GEOMETRY: i64 = 1;

/// The ground is widened by this share of the radius that it was baked for, which keeps the thinnest wall open, and by
/// at least these metres, which closes the cracks between triangles.
const WIDENING: (f32, f32) = (0.95, 0.005);

/// A file of tracks being written.
pub struct Tracks {
    database: Connection,
    every: u64,
    floor: RangeInclusive<f32>,
    bounds: Option<Bounds>,
    /// Where each agent was first recorded.
    starts: Vec<Option<Vec3>>,
}

impl Tracks {
    /// Fills the empty file at `path` with `every` so-manieth tick, of the agents at the heights of `floor`.
    pub fn create(path: &Path, setup: &Setup, every: u64, floor: RangeInclusive<f32>) -> Result<Self> {
        let database = Connection::open(path)?;
        database.execute_batch(TABLES)?;
        Ok(Self { database, every, floor, bounds: None, starts: vec![None; setup.agents.len()] })
    }

    /// Takes in the state between two steps.
    pub fn record(&mut self, simulation: &Simulation, bodies: &[Body]) -> Result<()> {
        if !simulation.tick().is_multiple_of(self.every) {
            return Ok(());
        }
        let frame = i64::try_from(simulation.tick() / self.every)?;
        self.database.execute("INSERT INTO frame_data VALUES (?, ?)", (frame, GEOMETRY))?;
        let mut insert = self.database.prepare("INSERT INTO trajectory_data VALUES (?, ?, ?, ?, ?, ?)")?;
        for &Body { id, position, .. } in bodies.iter().filter(|body| self.floor.contains(&body.position.y)) {
            let Some(handle) = simulation.handle(id) else { continue };
            let forward = simulation.crowd.agent(handle)?.forward();
            insert.execute((frame, id, position.x, position.z, forward.x, forward.z))?;
            self.bounds =
                self.bounds.into_iter().chain([Bounds::new(position, position)]).reduce(Bounds::union);
            self.starts[id as usize].get_or_insert(position);
        }
        Ok(())
    }

    /// Adds the ground and the metadata, and closes the file.
    pub fn finish(self, setup: &Setup) -> Result<()> {
        let mut pieces = self.ground(setup);
        if pieces.is_empty() {
            let Bounds { min, max } =
                self.bounds.unwrap_or(Bounds::new(Vec3::ZERO, Vec3::ZERO)).grown(Vec3::ONE);
            pieces.push(vec![min.xz(), Vec2::new(max.x, min.z), max.xz(), Vec2::new(min.x, max.z)]);
        }
        let polygon = |ring: &Vec<Vec2>| {
            let points: Vec<_> =
                ring.iter().chain(ring.first()).map(|point| format!("{} {}", point.x, point.y)).collect();
            format!("POLYGON (({}))", points.join(", "))
        };
        let wkt =
            format!("GEOMETRYCOLLECTION ({})", pieces.iter().map(polygon).collect::<Vec<_>>().join(", "));
        self.database.execute("INSERT INTO geometry VALUES (?, ?)", (GEOMETRY, wkt))?;
        let [low, high] = [Vec2::min, Vec2::max]
            .map(|pick| pieces.iter().flatten().copied().reduce(pick).unwrap_or_default());
        // Rounded as the time step is, so that 1/30 s gives 30.
        let fps = (1.0 / setup.seconds(self.every) * 1e5).round() / 1e5;
        let sides = [("xmin", low.x), ("xmax", high.x), ("ymin", low.y), ("ymax", high.y)];
        let texts =
            [("version", "2".to_owned()), ("fps", fps.to_string()), ("scene", setup.scene.name.clone())];
        for entry in texts.into_iter().chain(sides.map(|(key, metres)| (key, metres.to_string()))) {
            self.database.execute("INSERT INTO metadata VALUES (?, ?)", entry)?;
        }
        self.database.execute_batch("COMMIT")?;
        Ok(self.database.close().map_err(|(_, error)| error)?)
    }

    /// Convex outlines that overlap, and together cover the ground on which the recorded agents can walk.
    fn ground(&self, setup: &Setup) -> Vec<Vec<Vec2>> {
        let Some(mesh) = &setup.mesh else { return Vec::new() };
        let mut islands = Vec::new();
        for (agent, start) in setup.agents.iter().zip(&self.starts) {
            let filter = &setup.group_of(&agent).settings.filter;
            let Some(start) = start.and_then(|start| mesh.locate(start, filter).ok()) else { continue };
            if !islands.iter().any(|&(known, its)| its == filter && mesh.is_reachable(known, start, filter)) {
                islands.push((start, filter));
            }
        }
        let widened = |triangle: throng::nav::NavMeshTriangle| {
            let [low, high] =
                [f32::min, f32::max].map(|pick| triangle.vertices.iter().map(|corner| corner.y).reduce(pick));
            let is_on_floor = low? <= *self.floor.end() && high? >= *self.floor.start();
            let place = throng::Location { position: triangle.vertices[0], polygon: triangle.polygon };
            let is_used = islands.iter().any(|&(start, filter)| mesh.is_reachable(start, place, filter));
            let radius = mesh.surface(triangle.surface)?.data.settings().radius;
            widen(triangle.vertices.map(|corner| corner.xz()), (radius * WIDENING.0).max(WIDENING.1))
                .filter(|_| is_on_floor && is_used)
        };
        mesh.triangles().into_iter().filter_map(widened).collect()
    }
}

/// The triangle with a margin that is cut off at its corners. `None` if it has no area.
fn widen([a, b, c]: [Vec2; 3], margin: f32) -> Option<Vec<Vec2>> {
    let area = (b - a).perp_dot(c - a);
    let [a, b, c] = if area > 0.0 { [a, b, c] } else { [a, c, b] };
    let outward = |from: Vec2, to: Vec2| -(to - from).normalize_or_zero().perp();
    let round = |[before, corner, after]: [Vec2; 3]| {
        let (first, last) = (outward(before, corner), outward(corner, after));
        let middle = (first + last + first.perp() - last.perp()).normalize_or_zero();
        [first, middle, last].map(|direction| corner + direction * margin)
    };
    (area.abs() > 1e-6).then(|| [[c, a, b], [a, b, c], [b, c, a]].into_iter().flat_map(round).collect())
}
