//! Whole crowds in seeded variants of the scenes that jam.

use crate::trial::{Random, STATED_OVERLAP, Trial, at, rectangle};
use crate::variants::Variant;

/// A name, a scene, and the ranges of its count and its width.
type Kind = (&'static str, fn(Variant) -> Trial, (f32, f32), (f32, f32));

/// Those with one way to go.
const ONE_WAY: [Kind; 6] = [
    ("circle", Variant::circle, (4.0, 120.0), (0.0, 0.0)),
    ("counterflow", Variant::counterflow, (8.0, 16.0), (2.5, 14.0)),
    ("door", Variant::door, (20.0, 150.0), (1.3, 4.0)),
    ("shared goal", Variant::shared_goal, (5.0, 300.0), (0.0, 0.0)),
    ("crossing", Variant::crossing, (10.0, 20.0), (3.0, 9.0)),
    ("passage", Variant::passage, (2.0, 40.0), (1.3, 3.5)),
];

/// Those in which the shortest route is not the quickest.
const WITH_CHOICE: [Kind; 6] = [
    ("doors", Variant::doors, (80.0, 200.0), (1.8, 3.0)),
    ("streets", Variant::streets, (60.0, 200.0), (2.2, 4.5)),
    ("corner", Variant::corner, (15.0, 25.0), (4.0, 9.0)),
    ("standing line", Variant::standing_line, (1.0, 60.0), (1.0, 12.0)),
    ("turnstiles", Variant::turnstiles, (30.0, 60.0), (1.0, 4.0)),
    ("aisles", Variant::aisles, (60.0, 160.0), (1.3, 1.9)),
];

fn seeded(kinds: &[Kind; 6], seed: u64) -> (Kind, Variant) {
    let (mut random, kind) = (Random(seed * 7919), kinds[seed as usize % 6]);
    let mut variant = Variant {
        radius: random.between(0.2, 0.6),
        speed: random.between(1.0, 4.0),
        dt: [1.0 / 60.0, 1.0 / 30.0, 1.0 / 20.0, 1.0 / 10.0][random.below(4)],
        seed: seed / 6,
        ..Variant::PEOPLE
    };
    let (name, _, counts, widths) = kind;
    variant.width = random.between(widths.0, widths.1);
    let per_width = if matches!(name, "counterflow" | "crossing" | "corner") { variant.width } else { 1.0 };
    variant.count = (random.between(counts.0, counts.1) * per_width) as usize;
    (kind, variant)
}

/// Seeds that give identical agents, as in the manual's results.
const SEEDS: [u64; 5] = [1, 3, 5, 7, 9];

/// The deadlines and limits in this file are those that the README and docs/avoidance.md state.
#[track_caller]
fn assert_clears(trial: &mut Trial, deadline: f32, overlap: f32) {
    trial.assert_through_by(deadline);
    let (usual, worst) = (trial.usual_share(), trial.worst_share());
    assert!(usual <= STATED_OVERLAP && worst <= overlap, "overlap {usual}, at worst {worst}");
}

#[test]
fn large_circles_clear() {
    for (count, deadline) in [(100, 44.0), (250, 89.0)] {
        assert_clears(&mut Variant { count, ..Variant::PEOPLE }.circle(), deadline, STATED_OVERLAP);
    }
}

#[test]
fn four_hundred_in_counterflow_split_into_lanes() {
    for seed in SEEDS {
        let variant = Variant { count: 400, width: 8.0 / 0.6, seed, ..Variant::PEOPLE };
        assert_clears(&mut variant.counterflow(), 64.0, STATED_OVERLAP);
    }
}

#[test]
fn a_room_empties_through_a_door() {
    for seed in SEEDS {
        assert_clears(&mut Variant { width: 1.6 / 0.6, seed, ..Variant::PEOPLE }.door(), 72.0, 0.022);
    }
}

#[test]
fn five_hundred_rest_at_one_goal() {
    for seed in SEEDS {
        let mut trial = Variant { count: 500, seed, ..Variant::PEOPLE }.shared_goal();
        trial.assert_through_by(43.0);
        trial.run_for(45.0 - trial.seconds());
        assert_clears(&mut trial, 45.0, STATED_OVERLAP);
        assert!(trial.top_speed() < 0.02, "seed {seed}");
        assert!(trial.crowd.positions().iter().all(|position| position.length() <= 11.0), "seed {seed}");
    }
}

/// A door's flow goes by the time to walk a radius, or by the step if that is longer. This is 1,500 of those.
fn deadline(variant: Variant) -> f32 {
    1500.0 * variant.dt.max(variant.radius / variant.speed)
}

/// Returns the seconds that it took.
fn assert_nobody_sticks(kinds: &[Kind; 6], seed: u64) -> f32 {
    let ((name, build, ..), variant) = seeded(kinds, seed);
    let mut trial = build(variant);
    let is_through = trial.reaches(deadline(variant), Trial::is_through);
    let (usual, worst) = (trial.usual_share(), trial.worst_share());
    let limit = if variant.dt <= 1.0 / 30.0 { 0.03 } else { 0.05 };
    assert!(
        is_through && usual <= STATED_OVERLAP && worst <= limit,
        "seed {seed}, {name}, {variant:?}: through {is_through}, overlap {usual}, {worst}"
    );
    trial.seconds()
}

#[test]
fn nobody_sticks_in_a_few_variants() {
    (0..12).for_each(|seed| _ = assert_nobody_sticks(&ONE_WAY, seed));
    (0..6).for_each(|seed| _ = assert_nobody_sticks(&WITH_CHOICE, seed));
}

#[test]
#[ignore = "long"]
fn nobody_sticks_in_many_variants() {
    (12..300).for_each(|seed| _ = assert_nobody_sticks(&ONE_WAY, seed));
}

#[test]
#[ignore = "long"]
fn nobody_sticks_where_there_is_a_choice_and_traffic_saves_time() {
    let mut sums = [[0.0; 2]; 6];
    for seed in 0..120 {
        let ((_, build, ..), variant) = seeded(&WITH_CHOICE, seed);
        let mut plain = build(Variant { has_traffic: false, ..variant });
        _ = plain.reaches(deadline(variant), Trial::is_through);
        let [with, without] = &mut sums[seed as usize % 6];
        (*with, *without) = (*with + assert_nobody_sticks(&WITH_CHOICE, seed), *without + plain.seconds());
    }
    let shares = sums.map(|[with, without]| with / without);
    assert!(shares.iter().all(|&share| share < 0.9), "{shares:?}");
}

#[test]
fn a_crowd_leaves_its_queue_at_speed() {
    let variant = Variant { radius: 0.5, speed: 3.5, ..Variant::PEOPLE };
    let walls = [
        rectangle(-60.0, -30.0, 40.0, 30.0),
        rectangle(0.0, -29.9, 20.0, -5.0),
        rectangle(0.0, 5.0, 20.0, 29.9),
    ];
    let (mut trial, mut random) = variant.trial(&walls);
    trial.exit = Some(Box::new(|position| position.x > 20.0));
    for place in variant.block(600, 50.0, 1.5, &mut random) {
        trial.send(place - at(2.0, 0.0), at(38.0, place.z * 0.15), &variant.settings(&mut random));
    }
    trial.run_for(10.0);
    let before = trial.crowd.len();
    trial.run_for(20.0);
    let flow = (before - trial.crowd.len()) as f32 / 20.0;
    assert!(flow > 15.0, "{flow} a second through 10 m");
}
