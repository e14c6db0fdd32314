//! Small levels and checks that many tests share.

use std::path::PathBuf;

pub use glam::{Quat, Vec2, Vec3};
use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
pub use throng_nav::*;

/// How far above flat ground the mesh lies at the default settings.
pub const LIFT: f32 = 0.5 / 6.0;

#[track_caller]
pub fn assert_near(actual: f32, expected: f32, tolerance: f32) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}

#[track_caller]
pub fn assert_at(actual: Vec3, expected: [f32; 3], tolerance: f32) {
    assert!(
        actual.distance(expected.into()) <= tolerance,
        "{actual} is not within {tolerance} of {expected:?}"
    );
}

#[track_caller]
pub fn assert_says(error: impl std::fmt::Display, parts: &[&str]) {
    let message = error.to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}

pub fn settings() -> NavMeshBuildSettings {
    NavMeshBuildSettings::default()
}

pub fn any() -> NavMeshQueryFilter {
    NavMeshQueryFilter::default()
}

/// A square floor about the origin, with its top at y = 0.
pub fn floor(side: f32) -> Level {
    let mut level = Level::new();
    level.add_box([-side / 2.0, -0.5, -side / 2.0], [side / 2.0, 0.0, side / 2.0]);
    level
}

/// The same geometry as triangle meshes, which are always baked through voxels.
pub fn as_meshes(level: &Level) -> Level {
    let mut meshes = level.clone();
    for source in &mut meshes.sources {
        *source = soup(source.triangles());
    }
    meshes
}

pub fn soup(triangles: Vec<[Vec3; 3]>) -> NavMeshBuildSource {
    let indices = (0..triangles.len() as u32).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]);
    NavMeshBuildSource::mesh(triangles.concat(), indices)
}

/// A sheet that rises along x, from `from` to `to`, both given as (x, y).
pub fn ramp(from: [f32; 2], to: [f32; 2], half_width: f32) -> NavMeshBuildSource {
    let corner = |[x, y]: [f32; 2], side: f32| [x, y, side * half_width];
    let corners = [corner(from, -1.0), corner(from, 1.0), corner(to, 1.0), corner(to, -1.0)];
    NavMeshBuildSource::mesh(corners, [[0, 1, 2], [0, 2, 3]])
}

/// A 40 m floor with a wall at x = 0 that has doors, each given by its middle and width.
pub fn wall_with_doors(doors: &[(f32, f32)]) -> Level {
    let mut level = floor(40.0);
    let mut start = -20.0;
    for &(middle, width) in doors.iter().chain(&[(21.0, 2.0)]) {
        level.add_box([-0.1, 0.0, start], [0.1, 3.0, middle - width / 2.0]);
        start = middle + width / 2.0;
    }
    level
}

/// A 120 m floor with seeded pillars, turned every way.
pub fn pillars(seed: u64) -> Level {
    let (mut level, mut random) = (floor(120.0), Seeded::new(seed));
    for _ in 0..150 {
        let half = Vec3::new(random.between(0.2, 4.0), 0.0, random.between(0.2, 4.0));
        let place = Vec3::new(random.between(-58.0, 58.0), 0.0, random.between(-58.0, 58.0));
        let transform =
            glam::Mat4::from_rotation_translation(Quat::from_rotation_y(random.between(0.0, 3.0)), place);
        let pillar = NavMeshBuildSource::cuboid(-half, half + Vec3::Y * 3.0).with_area(area::NOT_WALKABLE);
        level.add_source(pillar.with_transform(transform));
    }
    level
}

#[track_caller]
pub fn bake(level: &Level) -> NavMesh {
    NavMesh::bake(level, &settings()).unwrap()
}

pub fn only_surface(nav: &NavMesh) -> SurfaceId {
    nav.surfaces().next().unwrap().0
}

/// Whether the mesh is right beneath or above the point, within 30 cm.
pub fn covers(nav: &NavMesh, point: [f32; 3]) -> bool {
    nav.locate(point, &any().with_snap_distance(0.0, 0.3).unwrap()).is_ok()
}

#[track_caller]
pub fn status(nav: &NavMesh, from: [f32; 3], to: [f32; 3]) -> PathStatus {
    nav.find_path(from, to, &any()).unwrap().status()
}

pub fn connects(nav: &NavMesh, from: [f32; 3], to: [f32; 3]) -> bool {
    nav.find_strict_path(from, to, &any(), None).is_ok()
}

pub fn area_of(nav: &NavMesh) -> f32 {
    let area = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a).y * 0.5;
    nav.triangles().iter().map(|triangle| area(triangle.vertices)).sum()
}

pub fn shape_of(nav: &NavMesh) -> Vec<([Vec3; 3], u8)> {
    nav.triangles().iter().map(|triangle| (triangle.vertices, triangle.area)).collect()
}

pub fn route_length(from: Location, corners: &[Corner]) -> f32 {
    let ends = corners.iter().map(|corner| corner.position);
    [from.position].into_iter().chain(ends.clone()).zip(ends).map(|(a, b)| a.distance(b)).sum()
}

pub fn search(
    nav: &NavMesh,
    from: Location,
    to: Location,
    filter: &NavMeshQueryFilter,
) -> (SearchProgress, Vec<Corner>) {
    let mut search = RouteSearch::new();
    search.begin(nav, from, to, filter, &[]);
    (search.advance(nav, u32::MAX), search.corners().to_vec())
}

/// Checks that each leg of a route without links is in sight, and can be walked in small steps.
#[track_caller]
pub fn assert_walkable(nav: &NavMesh, from: Location, corners: &[Corner], filter: &NavMeshQueryFilter) {
    let mut at = from;
    for corner in corners {
        let sight = nav.sight(at, corner.position, filter);
        let end = sight.unwrap_or_else(|| panic!("{corner:?} is not in sight from {at:?}")).end;
        let mut walker = at;
        for _ in 0..(at.position.distance(corner.position) / 0.37) as usize + 3 {
            let step = (corner.position - walker.position).with_y(0.0).clamp_length_max(0.37);
            walker = nav.slide(walker, step, filter).unwrap();
        }
        let gap = (walker.position - corner.position).with_y(0.0).length();
        assert!(gap < 0.02, "from {at:?} to {corner:?}, the walk sticks at {walker:?}");
        at = end;
    }
}

/// A file of the real test data, at `$THRONG_DATA` or in `../shared/data` beside the checkout.
///
/// A test that calls this is `#[ignore]`d and lies in a module named `real_data`, by which
/// `./dev test --long` leaves it out where there are no data.
#[track_caller]
pub fn real_file(name: &str) -> PathBuf {
    let beside = || PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../shared/data");
    let path = std::env::var_os("THRONG_DATA").map_or_else(beside, PathBuf::from).join(name);
    assert!(path.exists(), "{} is missing: set THRONG_DATA to the folder of the real data", path.display());
    path
}

/// Loads a level from a file with this name and these contents.
pub fn load(name: &str, contents: impl AsRef<[u8]>) -> Result<Level, LevelError> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), contents).unwrap();
    Level::load(folder.path().join(name))
}

/// Makes the checksum and length of a mesh file or saved state fit its contents again.
pub fn reseal(bytes: &mut [u8]) {
    if bytes.len() >= 24 {
        let (length, checksum) = (bytes.len() as u64 - 24, crc32fast::hash(&bytes[24..]));
        bytes[12..20].copy_from_slice(&length.to_le_bytes());
        bytes[20..24].copy_from_slice(&checksum.to_le_bytes());
    }
}

/// Checks a property on `cases` inputs, the same on every run, and reports a failure at its smallest.
#[track_caller]
pub fn check<S: Strategy>(cases: u32, inputs: S, property: impl Fn(S::Value)) {
    let mut config = Config::with_cases(cases);
    (config.rng_seed, config.failure_persistence) = (RngSeed::Fixed(cases.into()), None);
    (config.max_shrink_iters, config.max_shrink_time) = (100_000, 60_000);
    let outcome = TestRunner::new(config).run(&inputs, |input| {
        property(input);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

pub struct Seeded(SplitMix64);

impl Seeded {
    pub fn new(seed: u64) -> Self {
        Self(SplitMix64::seed_from_u64(seed))
    }

    pub fn next(&mut self) -> u64 {
        self.0.next_u64()
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.next() % count as u64) as usize
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * (self.next() >> 40) as f32 / (1 << 24) as f32
    }

    /// A point at y = 0 within `half` of the origin on x and z.
    pub fn point(&mut self, half: f32) -> Vec3 {
        Vec3::new(self.between(-half, half), 0.0, self.between(-half, half))
    }
}
