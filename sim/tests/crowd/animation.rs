//! Motion as an animator sees it: turning, reversals and dead stops. With `--nocapture`, it prints the manual's figures.

use std::collections::BTreeMap;

use throng::{AgentId, AgentSettings, Crowd, Formation, GroupSettings, Order, Vec3};

use crate::trial::{Random, Trial, at, floor, rectangle};
use crate::variants::Variant;

/// Below this many metres per second, an agent stands.
const STANDING: f32 = 0.05;

/// One agent's past.
#[derive(Default)]
struct Track {
    positions: Vec<Vec3>,
    velocity: Vec3,
    forward: Vec3,
    /// The last velocity that was more than standing.
    travel: Vec3,
}

#[derive(Default)]
struct Meter {
    tracks: BTreeMap<AgentId, Track>,
    moving_seconds: f32,
    reversals: u32,
    /// Metres per second squared, for each agent and tick of motion.
    accelerations: Vec<f32>,
    /// From over half its top speed to under a quarter of that, in one tick.
    dead_stops: u32,
    /// For walkers at under a fifth of their speed: degrees a second, and how many face away from their corner.
    queue_turns: Vec<f32>,
    backwards: u32,
}

fn percentiles<const N: usize>(mut values: Vec<f32>, shares: [f32; N]) -> [f32; N] {
    values.sort_by(f32::total_cmp);
    shares.map(|share| values[((values.len() - 1) as f32 * share) as usize])
}

impl Meter {
    fn observe(&mut self, crowd: &Crowd, dt: f32) {
        for agent in crowd.agents() {
            let (velocity, forward, top) = (agent.velocity(), agent.forward(), agent.settings().speed);
            let track = self.tracks.entry(agent.id()).or_default();
            let before = track.velocity.length();
            if velocity.length().max(before) > STANDING {
                self.moving_seconds += dt;
                self.accelerations.push(velocity.distance(track.velocity) / dt);
            }
            self.dead_stops += u32::from(before > top * 0.5 && velocity.length() < before * 0.25);
            if velocity.length() > STANDING {
                self.reversals +=
                    u32::from(velocity.dot(std::mem::replace(&mut track.travel, velocity)) < 0.0);
            }
            // They spawn facing anywhere.
            let has_settled = crowd.tick() as f32 * dt > 4.0;
            if let Some(corner) = agent.next_corner().filter(|_| has_settled && agent.speed() < top * 0.2) {
                self.queue_turns.push(forward.cross(track.forward).length().asin().to_degrees() / dt);
                self.backwards += u32::from(forward.dot(corner - agent.position()) < 0.0);
            }
            (track.velocity, track.forward) = (velocity, forward);
            track.positions.extend(agent.has_path().then(|| agent.position()));
        }
    }

    fn play(&mut self, mut trial: Trial) {
        self.tracks.clear();
        assert!(trial.reaches(120.0, |trial| {
            self.observe(&trial.crowd, trial.dt);
            trial.is_through()
        }));
    }

    /// As measured people are: velocities over one second, and their changes from one such second to the next.
    fn over_strides(&self) -> String {
        let (mut speeds, mut accelerations, mut turns) = (Vec::new(), Vec::new(), Vec::new());
        for window in self.tracks.values().flat_map(|track| track.positions.windows(61)) {
            let (before, after) = (window[30] - window[0], window[60] - window[30]);
            speeds.push(after.length());
            accelerations.push(after.distance(before));
            turns.extend(
                (before.length().min(after.length()) > 0.3).then(|| before.angle_between(after).to_degrees()),
            );
        }
        let (speed, shares) = (speeds.iter().sum::<f32>() / speeds.len() as f32, [0.5, 0.95, 0.99]);
        format!(
            "{speed:.2} m/s, {:.2?} m/s², {:.0?} degrees a second",
            percentiles(accelerations, shares),
            percentiles(turns, shares)
        )
    }

    fn reversals_per_minute(&self) -> f32 {
        self.reversals as f32 * 60.0 / self.moving_seconds
    }

    fn dead_stops_per_minute(&self) -> f32 {
        self.dead_stops as f32 * 60.0 / self.moving_seconds
    }

    /// The mean degrees a second, and the share that faces backwards.
    fn in_queues(&self) -> (f32, f32) {
        let count = self.queue_turns.len().max(1) as f32;
        (self.queue_turns.iter().sum::<f32>() / count, self.backwards as f32 / count)
    }
}

/// Three seeds. The strides are those of the last.
fn measure(name: &str, scene: impl Fn(u64) -> Trial) -> Meter {
    let mut meter = Meter::default();
    [1, 3, 5].into_iter().for_each(|seed| meter.play(scene(seed)));
    println!(
        "{name}: {}; by tick {:.1?} m/s²; {:.2} reversals and {:.3} dead stops a minute; in queues {:.3?}",
        meter.over_strides(),
        percentiles(meter.accelerations.clone(), [0.5, 0.99, 0.999, 1.0]),
        meter.reversals_per_minute(),
        meter.dead_stops_per_minute(),
        meter.in_queues(),
    );
    meter
}

/// A hundred default agents go 80 m to one point.
fn march(seed: u64) -> Trial {
    let (mut trial, mut random) =
        (Trial::new(floor(&[rectangle(-60.0, -30.0, 60.0, 30.0)], 0.5)), Random(seed));
    for place in 0..100 {
        let start =
            at(-50.0 + 1.4 * (place / 10) as f32, 1.4 * (place % 10) as f32 - 7.0) + random.point(0.15);
        trial.send(start, at(30.0, 0.0), &AgentSettings::default());
    }
    trial
}

fn march_in_formation(seed: u64) -> Trial {
    let mut trial = march(seed);
    let (members, grid) =
        (trial.crowd.ids().to_vec(), GroupSettings::default().with_formation(Formation::Grid));
    trial.squad(&members, &grid, &Order::move_to(at(30.0, 0.0)));
    trial
}

#[test]
fn a_queue_at_a_door_faces_forward_and_does_not_shuffle() {
    let meter = measure("door", |seed| Variant { width: 1.6 / 0.6, seed, ..Variant::PEOPLE }.door());
    let (turning, backwards) = meter.in_queues();
    assert!(meter.queue_turns.len() > 10_000 && turning <= 10.0 && backwards < 0.03);
    assert!(meter.reversals_per_minute() <= 3.0);
}

#[test]
fn a_march_keeps_to_its_acceleration_and_seldom_stops_dead() {
    let counterflow = |seed| Variant { count: 200, width: 8.0 / 0.6, seed, ..Variant::PEOPLE }.counterflow();
    for meter in [
        measure("march", march),
        measure("formation", march_in_formation),
        measure("counterflow", counterflow),
    ] {
        assert!(percentiles(meter.accelerations.clone(), [0.995])[0] <= 8.01);
        assert!(meter.dead_stops_per_minute() < 0.1);
    }
}
