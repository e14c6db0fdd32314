//! Hilly ground baked on one thread, by Throng and by plain Recast on the same tiles.

mod recast;

use std::time::Instant;

use glam::Vec3;
use throng_nav::{Level, NavMeshBuildSettings, NavMeshBuildSource, NavMeshData};

/// Six tiles at the default settings, in metres.
const SIDE: usize = 256;

/// Hills of this height and about 140 m across, with bumps a sixth as high, sampled every 2 m.
fn hills(height: f32) -> Level {
    let columns = SIDE / 2 + 1;
    let ground =
        |x: f32, z: f32| height * ((x * 0.05).sin() * (z * 0.04).cos() + (x * 0.21 + z * 0.13).sin() / 6.0);
    let heights: Vec<f32> = (0..columns * columns)
        .map(|i| ground((i % columns) as f32 * 2.0, (i / columns) as f32 * 2.0))
        .collect();
    let mut level = Level::new();
    level.add_source(NavMeshBuildSource::height_field(columns, [2.0, 2.0], heights));
    level
}

/// The seconds for which this thread has run, where the system tells. Other work on the machine does not count.
fn processor_seconds() -> Option<f64> {
    let nanoseconds = std::fs::read_to_string("/proc/thread-self/schedstat").ok()?;
    Some(nanoseconds.split(' ').next()?.parse::<f64>().ok()? / 1e9).filter(|&seconds| seconds > 0.0)
}

/// The polygons, and the seconds for a square kilometre in the quickest of three runs.
fn time(bake: impl Fn() -> usize) -> (usize, f64) {
    let run = |_| {
        let (started, before, polygons) = (Instant::now(), processor_seconds(), bake());
        let used = processor_seconds().zip(before).map(|(after, before)| after - before);
        (polygons, used.unwrap_or(started.elapsed().as_secs_f64()) * 1e6 / (SIDE * SIDE) as f64)
    };
    (0..3).map(run).min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
}

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread starts").install(compare);
}

fn compare() {
    let settings = NavMeshBuildSettings::default();
    println!("hills    Throng s/km²  polygons   Recast s/km²  polygons   times as fast");
    for height in [1.0, 6.0] {
        let level = hills(height);
        let bake = || NavMeshData::bake(&level, &settings).expect("hills are walkable");
        let triangles: Vec<[Vec3; 3]> = level.sources[0].triangles();
        let cells: Vec<[i32; 2]> = bake().tile_cells().collect();
        let (own_polygons, own) = time(|| bake().polygon_count());
        let (polygons, plain) =
            time(|| cells.iter().map(|&cell| recast::bake(&triangles, cell, &settings)).sum());
        println!(
            "{height:>3} m {own:>15.1} {own_polygons:>9} {plain:>14.1} {polygons:>9} {:>15.1}",
            plain / own
        );
    }
}
