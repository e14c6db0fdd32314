//! Steps, snapshots, bakes and queries on the built-in scenes.
#![allow(missing_docs, reason = "criterion's macros make undocumented functions")]

use std::hint::black_box;

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use throng::nav::Volume;
use throng::{CrowdSettings, NavMeshBuildSettings};
use throng_bench::benchmark::speed::warm_up;
use throng_bench::scene::{Geometry, builtin};
use throng_bench::setup::Setup;
use throng_bench::simulation::Simulation;

const AGENTS: usize = 10_000;
/// Steps from one restored state, so that the crowd stays the same however long criterion samples.
const STEPS: u64 = 10;

fn setup(name: &str) -> Setup {
    Setup::new(builtin::make(name, Some(AGENTS), 1).unwrap()).unwrap()
}

fn under_way(setup: &Setup) -> Simulation<'_> {
    let mut simulation = Simulation::new(setup, &CrowdSettings::default().with_threads(1)).unwrap();
    warm_up(&mut simulation).unwrap();
    simulation
}

fn step(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("step");
    group.sample_size(10).throughput(Throughput::Elements(AGENTS as u64 * STEPS));
    for name in ["plaza", "plaza-dense", "city", "swarm"] {
        let setup = setup(name);
        let mut simulation = under_way(&setup);
        let saved = simulation.save();
        let mut turn = || {
            simulation.resume(&saved).unwrap();
            (0..STEPS).map(|_| simulation.advance().unwrap()).sum::<std::time::Duration>()
        };
        group.bench_function(name, |bencher| bencher.iter_custom(|turns| (0..turns).map(|_| turn()).sum()));
    }
}

fn city(criterion: &mut Criterion) {
    let setup = setup("city");
    let (mesh, filter) = (setup.mesh.as_ref().unwrap(), &setup.groups[0].settings.filter);
    let mut crowd = under_way(&setup).crowd;
    let mut group = criterion.benchmark_group("city");
    group.sample_size(10);
    group.bench_function("snapshot and restore", |bencher| {
        bencher.iter(|| {
            let snapshot = crowd.snapshot();
            crowd.restore(&snapshot).unwrap();
        });
    });
    let mut errands = setup.agents.iter().filter_map(|agent| Some((agent.start, agent.goal?))).cycle();
    group.bench_function("snapshot into an old one and restore", |bencher| {
        let mut snapshot = crowd.snapshot();
        bencher.iter(|| {
            crowd.snapshot_into(&mut snapshot);
            crowd.restore(&snapshot).unwrap();
        });
    });
    group.bench_function("path", |bencher| {
        bencher.iter(|| errands.next().map(|(from, to)| mesh.find_path(from, to, filter).unwrap()));
    });
    group.bench_function("carve a 2 m box", |bencher| {
        let carve = |mesh: &mut throng::NavMesh| {
            mesh.add_carver(Volume::cuboid([46.0, 1.0, 60.0], [2.0; 3])).unwrap();
            mesh.flush();
        };
        bencher.iter_batched_ref(|| mesh.clone(), carve, BatchSize::LargeInput);
    });
    let geometry = Geometry::load(setup.scene.level.as_ref().unwrap()).unwrap();
    let settings = setup.scene.bake.settings(NavMeshBuildSettings::default());
    group.bench_function("bake", |bencher| bencher.iter(|| black_box(geometry.bake(&settings).unwrap())));
}

criterion_group!(benches, step, city);
criterion_main!(benches);
