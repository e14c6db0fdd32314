//! Whole crowds in seeded variants of the scenes that jam.

use std::f32::consts::TAU;

use throng::{AgentSettings, Crowd, Vec3};

use crate::getting_there::two_rooms;
use crate::trial::{Random, STATED_OVERLAP, Trial, at, floor, rectangle, ring};

#[derive(Clone, Copy, Debug)]
struct Variant {
    count: usize,
    radius: f32,
    speed: f32,
    /// The narrowest place, in diameters.
    width: f32,
    dt: f32,
    seed: u64,
}

impl Variant {
    const PEOPLE: Self = Self { count: 200, radius: 0.3, speed: 1.4, width: 0.0, dt: 1.0 / 30.0, seed: 1 };

    fn settings(&self, random: &mut Random) -> AgentSettings {
        // Odd seeds get identical agents, which is worst for symmetry, and even ones a mix.
        let mut mix = |least| if self.seed % 2 == 1 { 1.0 } else { random.between(least, 1.0) };
        AgentSettings::default().with_radius(self.radius * mix(0.8)).with_speed(self.speed * mix(0.7))
    }

    fn trial(&self, rings: &[String]) -> (Trial, Random) {
        let mut trial = if rings.is_empty() {
            Trial::of(Crowd::without_mesh())
        } else {
            Trial::new(floor(rings, self.radius))
        };
        trial.dt = self.dt;
        (trial, Random(self.seed))
    }

    /// Jittered places in rows `breadth` metres wide, from x = 0 backwards.
    fn block(&self, count: usize, breadth: f32, pitch: f32, random: &mut Random) -> Vec<Vec3> {
        let pitch = pitch * self.radius * 2.0;
        let abreast = ((breadth - self.radius * 0.6) / pitch).max(1.0) as usize;
        let place = |index: usize| {
            at(-((index / abreast) as f32), (index % abreast) as f32 - (abreast - 1) as f32 / 2.0) * pitch
        };
        (0..count).map(|index| place(index) + random.point((pitch - self.radius * 2.0) * 0.33)).collect()
    }

    fn circle(self) -> Trial {
        let (mut trial, mut random) = self.trial(&[]);
        let radius = (self.count as f32 * self.radius * if self.count > 100 { 0.533 } else { 0.667 })
            .max(self.radius * 10.0);
        for angle in (0..self.count).map(|index| TAU * index as f32 / self.count as f32) {
            let from = at(angle.cos(), angle.sin()) * radius;
            trial.send(from, -from, &self.settings(&mut random));
        }
        trial
    }

    fn counterflow(self) -> Trial {
        let (side, end) = (self.width * self.radius, self.radius * 100.0);
        let (mut trial, mut random) = self.trial(&[rectangle(-end, -side, end, side)]);
        trial.removes_arrivals = true;
        let places = self.block(self.count / 2, side * 2.0, 1.27, &mut random);
        let front = -end * 0.97 - places[places.len() - 1].x;
        for (place, sign) in places.iter().flat_map(|place| [(place, 1.0), (place, -1.0)]) {
            let settings = self.settings(&mut random).with_stopping_distance(self.radius * 6.67);
            let z = place.z * sign + random.between(-0.03, 0.03) * self.radius;
            trial.send(at((front + place.x) * sign, z), at(end * 0.98 * sign, z), &settings);
        }
        trial
    }

    fn door(self) -> Trial {
        let (gap, unit) = (self.width * self.radius, self.radius / 0.3);
        let half = [
            (-22.0 * unit, 10.0 * unit),
            (0.0, 10.0 * unit),
            (0.0, gap),
            (0.2, gap),
            (0.2, 10.0 * unit),
            (12.0 * unit, 10.0 * unit),
        ];
        let outline: Vec<_> = half.iter().copied().chain(half.iter().rev().map(|&(x, z)| (x, -z))).collect();
        let (mut trial, mut random) = self.trial(&[ring(&outline)]);
        trial.exit = Some(Box::new(move |position| position.x > 3.5 * unit));
        for place in self.block(self.count, 19.0 * unit, 2.08, &mut random) {
            trial.send(place - at(1.5 * unit, 0.0), at(8.0 * unit, 0.0), &self.settings(&mut random));
        }
        trial
    }

    fn shared_goal(self) -> Trial {
        let (mut trial, mut random) = self.trial(&[]);
        for place in self.block(self.count, self.radius * 105.0, 2.08, &mut random) {
            trial.send(place - at(self.radius * 50.0, 0.0), Vec3::ZERO, &self.settings(&mut random));
        }
        trial
    }

    /// Four streams through a crossroads.
    fn crossing(self) -> Trial {
        let (side, end) = (self.width * self.radius, self.radius * 90.0);
        let arm = [(side, side), (end, side), (end, -side)];
        let outline =
            [arm, arm.map(|(x, z)| (z, -x)), arm.map(|(x, z)| (-x, -z)), arm.map(|(x, z)| (-z, x))].concat();
        let (mut trial, mut random) = self.trial(&[ring(&outline)]);
        trial.removes_arrivals = true;
        for quarter in 0..4 {
            for place in self.block(self.count / 4, side * 2.0, 1.4, &mut random) {
                // Every third agent turns a corner.
                let way = if random.below(3) == 0 { 1 + 2 * random.below(2) } else { 0 };
                let [from, to] = [quarter, quarter + way].map(|quarter| TAU / 4.0 * quarter as f32);
                let settings = self.settings(&mut random).with_stopping_distance(self.radius * 6.0);
                trial.send(
                    (place - at(end * 0.3, 0.0)).rotate_y(from),
                    at(end * 0.95, place.z * 0.8).rotate_y(to),
                    &settings,
                );
            }
        }
        trial
    }

    /// Two groups swap rooms through one passage.
    fn passage(self) -> Trial {
        let room = self.radius * 36.0;
        let (mut trial, mut random) = self.trial(&[two_rooms(room, self.width * self.radius * 2.0)]);
        for sign in [1.0, -1.0] {
            for place in self.block(self.count / 2, room * 0.9, 2.0, &mut random) {
                let from = (place - at(3.0 + room * 0.45, 0.0)) * sign;
                trial.send(from, from.with_x(-from.x), &self.settings(&mut random));
            }
        }
        trial
    }
}

fn seeded(seed: u64) -> (&'static str, Variant, Trial) {
    let mut random = Random(seed * 7919);
    let mut variant = Variant {
        count: 0,
        radius: random.between(0.2, 0.6),
        speed: random.between(1.0, 4.0),
        width: 0.0,
        dt: [1.0 / 60.0, 1.0 / 30.0, 1.0 / 20.0, 1.0 / 10.0][random.below(4)],
        seed: seed / 6,
    };
    let (name, build, counts, widths): (_, fn(Variant) -> Trial, _, _) = match seed % 6 {
        0 => ("circle", Variant::circle, (4.0, 120.0), (0.0, 0.0)),
        1 => ("counterflow", Variant::counterflow, (8.0, 16.0), (2.5, 14.0)),
        2 => ("door", Variant::door, (20.0, 150.0), (1.3, 4.0)),
        3 => ("shared goal", Variant::shared_goal, (5.0, 300.0), (0.0, 0.0)),
        4 => ("crossing", Variant::crossing, (10.0, 20.0), (3.0, 9.0)),
        _ => ("passage", Variant::passage, (2.0, 40.0), (1.3, 3.5)),
    };
    variant.width = random.between(widths.0, widths.1);
    let per_width = if matches!(name, "counterflow" | "crossing") { variant.width } else { 1.0 };
    variant.count = (random.between(counts.0, counts.1) * per_width) as usize;
    (name, variant, build(variant))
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

fn assert_nobody_sticks(seeds: std::ops::Range<u64>) {
    for seed in seeds {
        let (name, variant, mut trial) = seeded(seed);
        // A door's flow goes by the time to walk a radius, or by the step if that is longer. The slowest needs 1,112 of them.
        let is_through =
            trial.reaches(1500.0 * variant.dt.max(variant.radius / variant.speed), Trial::is_through);
        let (usual, worst) = (trial.usual_share(), trial.worst_share());
        let limit = if variant.dt <= 1.0 / 30.0 { 0.03 } else { 0.09 };
        assert!(
            is_through && usual <= STATED_OVERLAP && worst <= limit,
            "seed {seed}, {name}, {variant:?}: through {is_through}, overlap {usual}, {worst}"
        );
    }
}

#[test]
fn nobody_sticks_in_a_few_variants() {
    assert_nobody_sticks(0..12);
}

#[test]
#[ignore = "long"]
fn nobody_sticks_in_many_variants() {
    assert_nobody_sticks(12..300);
}
