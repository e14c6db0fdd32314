//! Baking, carving, routes and the calls that a crowd makes for every agent.
//!
//! The `berlin` group needs the real test data, and is skipped without it.

use std::hint::black_box;
use std::path::PathBuf;
use std::time::Duration;

use criterion::Criterion;
use glam::Vec3;
use throng_nav::*;

/// Streets 12 m wide round ten by ten blocks, and a stair that needs voxels.
fn streets() -> Level {
    let mut level = Level::new();
    for at in (0..=10).map(|street| street as f32 * 40.0) {
        level
            .add_box([at, -0.5, 0.0], [at + 12.0, 0.0, 412.0])
            .add_box([0.0, -0.5, at], [412.0, 0.0, at + 12.0]);
    }
    for step in (0..20).map(|step| step as f32) {
        level.add_box([12.0 + step, -0.5, 20.0], [13.0 + step, step * 0.16, 28.0]);
    }
    level
}

/// Times `call` on each of many inputs in turn.
fn each<T, R>(criterion: &mut Criterion, name: &str, inputs: &[T], mut call: impl FnMut(&T) -> R) {
    let mut inputs = inputs.iter().cycle();
    criterion
        .bench_function(name, |bencher| bencher.iter(|| inputs.next().map(|input| call(black_box(input)))));
}

fn measure(criterion: &mut Criterion, name: &str, level: &Level, settings: &NavMeshBuildSettings) {
    let named = |what: &str| format!("{name}/{what}");
    criterion.bench_function(&named("bake"), |bencher| bencher.iter(|| NavMesh::bake(level, settings)));
    let (nav, filter) =
        (NavMesh::bake(level, settings).expect("the level bakes"), NavMeshQueryFilter::default());
    let goal = nav.random_point(1, &filter).expect("there is ground");
    let points: Vec<Location> =
        (0..1024).filter_map(|seed| nav.random_reachable_point(goal, seed, &filter)).collect();
    let pairs: Vec<[Location; 2]> = points.windows(2).map(|pair| [pair[0], pair[1]]).collect();
    let nearby = |at: &Location| Some([*at, nav.slide(*at, [4.0, 0.0, 3.0], &filter)?]);
    let near_pairs: Vec<[Location; 2]> = points.iter().filter_map(nearby).collect();

    each(criterion, &named("locate"), &points, |at| nav.locate(at.position, &filter));
    each(criterion, &named("slide"), &points, |at| nav.slide(*at, Vec3::new(0.04, 0.0, 0.03), &filter));
    each(criterion, &named("sight 5 m"), &near_pairs, |[from, to]| nav.sight(*from, to.position, &filter));
    each(criterion, &named("walls_near"), &points, |at| {
        nav.walls_near(*at, 0.5, &filter, |a, b| _ = black_box((a, b)))
    });
    each(criterion, &named("random_point"), &Vec::from_iter(0..1024), |&seed| {
        nav.random_point(seed, &filter)
    });

    let mut search = RouteSearch::new();
    for (what, pairs) in [("route 5 m", &near_pairs), ("route", &pairs)] {
        each(criterion, &named(what), pairs, |&[from, to]| {
            search.begin(&nav, from, to, &filter, &[]);
            search.advance(&nav, u32::MAX)
        });
    }
    each(criterion, &named("goal field"), &points, |goal| GoalField::new(&nav, *goal, &filter));
    let field = GoalField::new(&nav, goal, &filter);
    each(criterion, &named("route from field"), &points, |from| field.route(&nav, *from, &mut search));

    let mut carved = nav.clone();
    each(criterion, &named("carve and restore 2 m box"), &points, |at| {
        let id = carved.add_carver(Volume::cuboid(at.position, [2.0; 3])).expect("the box is valid");
        carved.flush();
        carved.remove_carver(id).expect("the carver is there");
        carved.flush();
    });
    let mut state = Vec::new();
    criterion.bench_function(&named("save and restore state"), |bencher| {
        bencher.iter(|| {
            state.clear();
            nav.write_state(&mut state);
            nav.with_state(&state)
        })
    });
}

fn main() {
    let quick = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(200));
    let mut criterion = quick.measurement_time(Duration::from_secs(1)).configure_from_args();
    measure(
        &mut criterion,
        "streets",
        &streets(),
        &NavMeshBuildSettings::default().with_radius(0.35).with_cell_size(0.2),
    );

    let beside = || PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../shared/data");
    let berlin =
        std::env::var_os("THRONG_DATA").map_or_else(beside, PathBuf::from).join("movingai/Berlin_0_512.map");
    match Level::load(berlin) {
        Ok(level) => {
            measure(&mut criterion, "berlin", &level, &NavMeshBuildSettings::default().with_radius(0.25))
        }
        Err(_) => eprintln!("skipped: berlin needs movingai/Berlin_0_512.map"),
    }
    criterion.final_summary();
}
