//! The pedestrian preset against measurements of people.
//!
//! The figures are from the Hermes corridor runs in the Pedestrian Dynamics Data Archive of
//! Forschungszentrum Jülich (doi:10.34735/ped.da).

use throng::{AgentSettings, Preset, Vec3};

use crate::trial::{Random, Trial, at, floor, rectangle, ring};

/// People per square metre, and their speed, in a corridor 1.8 m wide.
const SPEEDS: [(f32, f32); 6] =
    [(0.50, 1.34), (1.14, 1.20), (1.56, 0.99), (1.68, 0.96), (2.06, 0.66), (3.06, 0.34)];

/// The width of an exit from that corridor, and people per second.
const FLOWS: [(f32, f32); 2] = [(0.7, 1.64), (1.2, 2.32)];

fn person() -> AgentSettings {
    AgentSettings::from_preset(Preset::Pedestrian)
}

fn venue(rings: &[String]) -> Trial {
    Trial::new(floor(rings, person().radius))
}

/// Random places in a rectangle, at least a body apart and off its edges.
fn scatter(count: usize, low: Vec3, high: Vec3, seed: u64) -> Vec<Vec3> {
    let (mut places, mut random, radius) = (Vec::<Vec3>::new(), Random(seed), person().radius);
    while places.len() < count {
        let place = at(
            random.between(low.x + radius, high.x - radius),
            random.between(low.z + radius, high.z - radius),
        );
        if places.iter().all(|other| other.distance(place) >= radius * 2.0) {
            places.push(place);
        }
    }
    places
}

/// The density and the mean speed in the middle of a long corridor, before its ends make themselves felt.
fn corridor(density: f32, seed: u64) -> (f32, f32) {
    let mut trial = venue(&[rectangle(-50.0, 0.0, 200.0, 1.8)]);
    for place in scatter((density * 1.8 * 100.0) as usize, at(-50.0, 0.0), at(50.0, 1.8), seed) {
        trial.send(place, at(190.0, place.z), &person());
    }
    trial.run_for(10.0);
    let mut speeds = Vec::new();
    for _ in 0..100 {
        trial.run_for(0.1);
        speeds.extend(
            trial
                .crowd
                .agents()
                .filter(|agent| agent.position().x.abs() < 15.0)
                .map(|agent| agent.velocity().x),
        );
    }
    (speeds.len() as f32 / (100.0 * 30.0 * 1.8), speeds.iter().sum::<f32>() / speeds.len() as f32)
}

/// The seconds at which each agent passes `line`, until all have or `deadline` comes.
fn passing_times(trial: &mut Trial, line: f32, deadline: f32) -> Vec<f32> {
    let (count, mut times) = (trial.crowd.len(), Vec::new());
    let is_through = trial.reaches(deadline, |trial| {
        let behind = trial.crowd.positions().iter().filter(|position| position.x < line).count();
        times.resize(times.len().max(count - behind), trial.seconds());
        behind == 0
    });
    assert!(
        is_through,
        "{} of {count} are through: {:?}",
        times.len(),
        trial.crowd.agents().filter(|agent| agent.position().x > line - 1.0).collect::<Vec<_>>()
    );
    times
}

/// People per second, leaving out the first and last tenth.
fn steady_flow(times: &[f32]) -> f32 {
    let (first, last) = (times.len() / 10, times.len() * 9 / 10);
    (last - first) as f32 / (times[last] - times[first])
}

fn mirrored(half: &[(f32, f32)]) -> String {
    ring(&half.iter().copied().chain(half.iter().rev().map(|&(x, z)| (x, -z))).collect::<Vec<_>>())
}

fn exit_flow(width: f32, seed: u64) -> f32 {
    let side = width / 2.0;
    let mut trial =
        venue(&[mirrored(&[(-45.0, 0.9), (0.0, 0.9), (0.0, side), (0.2, side), (0.2, 1.9), (10.0, 1.9)])]);
    trial.exit = Some(Box::new(|position| position.x > 2.5));
    for place in scatter(150, at(-44.0, -0.9), at(-1.0, 0.9), seed) {
        trial.send(place, at(9.0, place.z), &person());
    }
    steady_flow(&passing_times(&mut trial, 0.1, 300.0))
}

/// The mean over three seeds.
fn mean(measure: impl Fn(u64) -> f32) -> f32 {
    (1..=3).map(measure).sum::<f32>() / 3.0
}

#[test]
fn speeds_and_flows_are_as_measured() {
    let speeds = SPEEDS.map(|(density, _)| {
        let runs = [1, 2, 3].map(|seed| corridor(density, seed));
        (mean(|seed| runs[seed as usize - 1].0), mean(|seed| runs[seed as usize - 1].1))
    });
    let flows = FLOWS.map(|(width, _)| (width, mean(|seed| exit_flow(width, seed))));
    println!("speeds {speeds:.2?}, flows {flows:.2?}");
    if let Some(path) = std::env::var_os("THRONG_PLOT") {
        let left = panel(0.0, "people per m²", "m/s", (3.5, 1.5), &SPEEDS, &speeds);
        let right = panel(380.0, "exit width, m", "people per s", (1.5, 3.0), &FLOWS, &flows);
        let page = r#"xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 300" font-family="sans-serif" font-size="12""#;
        let key =
            r##"<text x="250" y="18">○ measured</text><text x="340" y="18" fill="#d9480f">● Throng</text>"##;
        std::fs::write(
            path,
            format!(r#"<svg {page}><rect width="760" height="300" fill="white"/>{key}{left}{right}</svg>"#),
        )
        .unwrap();
    }
    for ((density, measured), (reached, speed)) in SPEEDS.into_iter().zip(speeds) {
        assert!((reached / density - 1.0).abs() < 0.1 && (speed - measured).abs() <= 0.15, "at {density}");
    }
    for ((width, measured), (_, flow)) in FLOWS.into_iter().zip(flows) {
        assert!((flow / measured - 1.0).abs() <= 0.15, "through {width} m");
    }
}

/// One half of the manual's plot.
fn panel(
    left: f32,
    x_name: &str,
    y_name: &str,
    most: (f32, f32),
    measured: &[(f32, f32)],
    ours: &[(f32, f32)],
) -> String {
    let place = |(x, y): (f32, f32)| (left + 50.0 + x / most.0 * 310.0, 255.0 - y / most.1 * 210.0);
    let mut svg = format!(
        r#"<text x="{}" y="292">{x_name}</text><text x="{}" y="34">{y_name}</text>"#,
        left + 170.0,
        left + 20.0
    );
    for tick in (0..8).map(|step| step as f32 * 0.5) {
        let (x, y) = place((tick, tick));
        if tick <= most.0 {
            svg += &format!(
                r##"<path d="M{x} 45V255" stroke="#ddd"/><text x="{}" y="272">{tick}</text>"##,
                x - 6.0
            );
        }
        if tick <= most.1 {
            svg += &format!(
                r##"<path d="M{} {y}h310" stroke="#ddd"/><text x="{}" y="{}">{tick}</text>"##,
                left + 50.0,
                left + 24.0,
                y + 4.0
            );
        }
    }
    for (points, style) in
        [(measured, r#"r="6" fill="none" stroke="black""#), (ours, r##"r="4" fill="#d9480f""##)]
    {
        svg.extend(
            points
                .iter()
                .map(|&point| place(point))
                .map(|(x, y)| format!(r#"<circle cx="{x:.1}" cy="{y:.1}" {style}/>"#)),
        );
    }
    svg + "\n"
}

#[test]
fn a_plain_door_passes_no_more_than_the_end_of_a_corridor() {
    let flow = mean(|seed| {
        let half = [(-10.0, 6.0), (0.0, 6.0), (0.0, 0.6), (0.2, 0.6), (0.2, 6.0), (4.0, 6.0)];
        let mut trial = venue(&[mirrored(&half)]);
        trial.exit = Some(Box::new(|position| position.x > 2.0));
        for place in scatter(150, at(-8.0, -5.0), at(-1.0, 5.0), seed) {
            trial.send(place, at(3.0, 0.0), &person());
        }
        steady_flow(&passing_times(&mut trial, 0.1, 200.0))
    });
    println!("a plain door of 1.2 m: {flow:.2} a second");
    assert!((flow / FLOWS[1].1 - 1.0).abs() <= 0.15);
}

#[test]
fn people_stay_in_a_queue_rather_than_walk_a_long_way_round() {
    let go_round = |settings: &AgentSettings| {
        let walls = [rectangle(0.0, 0.3, 0.2, 12.0), rectangle(0.0, -13.9, 0.2, -0.3)];
        let mut trial = venue(&[&[rectangle(-8.0, -14.0, 8.0, 14.0)][..], &walls].concat());
        trial.exit = Some(Box::new(|position| position.distance(at(3.0, 0.0)) < 1.0));
        for place in scatter(100, at(-6.0, -3.0), at(-1.0, 3.0), 1) {
            trial.send(place, at(3.0, 0.0), settings);
        }
        let mut is_taken = false;
        assert!(trial.reaches(150.0, |trial| {
            is_taken |= trial.crowd.positions().iter().any(|position| position.z > 12.0);
            trial.crowd.is_empty()
        }));
        is_taken
    };
    assert_eq!([person(), person().with_preset(Preset::Default)].each_ref().map(go_round), [false, true]);
}

#[test]
#[ignore = "long"]
fn no_exit_clogs() {
    for seed in 4..24 {
        assert!(exit_flow(0.5 + 0.03 * seed as f32, seed) > 0.5);
    }
}
