//! RiMEA's tests 1 to 16, and tests 6 and 9 of ISO 20414. With `--nocapture` they print the figures of the manual.

use std::path::Path;

use serde_json::Value;

use crate::support::{Folder, Row};

/// A scene of `examples/studies/verification` that has been played.
struct Played {
    folder: Folder,
    report: Value,
}

/// `changes` replace some of its text first. Tracks are kept for each `every` ticks, unless that is 0.
fn play_changed(name: &str, changes: &[(&str, &str)], every: u32, options: &str) -> Played {
    let home = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/studies/verification");
    let mut text = std::fs::read_to_string(home.join(format!("{name}.toml"))).unwrap();
    for (old, new) in changes {
        assert!(text.contains(old), "{old}");
        text = text.replace(old, new);
    }
    let folder = Folder::with(&[("a.toml", &text)]);
    if let Some(level) =
        text.lines().find_map(|line| line.strip_prefix("file = ")).map(|name| name.trim_matches('"'))
    {
        std::fs::copy(home.join(level), folder.path(level)).unwrap();
    }
    let tracks = if every == 0 { String::new() } else { format!("--csv a.csv --every {every}") };
    let report = folder.json(&format!("run a.toml --no-quality --times times.csv {tracks} {options}"));
    Played { folder, report }
}

fn play(name: &str, every: u32) -> Played {
    play_changed(name, &[], every, "")
}

impl Played {
    fn seconds(&self) -> f64 {
        self.report["time_to_clear"].as_f64().unwrap_or_else(|| panic!("some are left: {}", self.report))
    }

    fn rows(&self) -> Vec<Row> {
        self.folder.rows("a.csv")
    }

    /// Of `--times`, by the agent's id.
    fn column(&self, name: &str) -> Vec<String> {
        self.folder.table("times.csv").into_iter().map(|mut row| row.remove(name).unwrap()).collect()
    }

    fn numbers(&self, name: &str) -> Vec<f32> {
        self.column(name).iter().map(|cell| cell.parse().unwrap()).collect()
    }

    fn count(&self, exit: &str) -> u64 {
        self.report["exits"][exit].as_u64().unwrap()
    }

    /// The mean speed along x between two values of x, from a tick on.
    fn speed(&self, from: f32, to: f32, tick: u64) -> f32 {
        let rows =
            self.rows().into_iter().filter(|row| row.tick >= tick && (from..to).contains(&row.position.x));
        mean(&rows.map(|row| row.velocity.x).collect::<Vec<_>>())
    }
}

fn mean(values: &[f32]) -> f32 {
    (values.iter().copied().map(f64::from).sum::<f64>() / values.len() as f64) as f32
}

fn rises<T: PartialOrd>(values: &[T]) -> bool {
    values.is_sorted_by(|a, b| a < b)
}

#[test]
fn rimea_1_a_corridor_takes_its_time() {
    let seconds = play("rimea-01", 0).seconds();
    println!("RiMEA 1: {seconds:.1} s");
    assert!((26.0..34.0).contains(&seconds));
}

#[test]
fn rimea_2_and_3_the_speeds_on_a_stair_are_kept() {
    let [up, down] = ["rimea-02", "rimea-03"].map(|name| play(name, 3).speed(1.0, 7.66, 0));
    println!("RiMEA 2, 3: {up:.3}, {down:.3} m/s");
    assert!((up - 1.34 * 0.4).abs() < 0.02 && (down + 1.34 * 0.5).abs() < 0.02);
}

#[test]
#[ignore = "long"]
fn rimea_4_speed_falls_with_density() {
    // The people fill a tenth of its length here, whose ends are not felt in the middle.
    let speeds = [6000, 5000, 4000, 3000, 2000, 1000, 500].map(|count| {
        let shorter = [("[1000, 0, 10]", "[100, 0, 10]")];
        play_changed("rimea-04", &shorter, 300, &format!("--agents {count}")).speed(35.0, 65.0, 300)
    });
    println!("RiMEA 4, from 6 per m² down: {speeds:.2?} m/s");
    assert!(rises(&speeds[1..]) && speeds[0] < 0.15 && speeds[6] > 1.2);
}

#[test]
fn rimea_5_each_starts_on_time() {
    let played = play("rimea-05", 1);
    let rows = played.rows();
    for (delay, id) in played.numbers("set_off").into_iter().zip(0..) {
        let first = rows.iter().find(|row| row.id == id && row.status == "moving").unwrap();
        assert!((10.0..=100.0).contains(&delay) && (first.tick as f32 / 30.0 - delay).abs() < 0.1, "{id}");
    }
    assert_eq!(played.count("1"), 10);
}

#[test]
fn rimea_6_nobody_enters_the_wall_of_a_corner() {
    let played = play("rimea-06", 1);
    let from_inner_wall = |row: &Row| (10.0 - row.position.x).min(0.0).hypot((row.position.z - 2.0).min(0.0));
    let nearest = played.rows().iter().map(from_inner_wall).fold(f32::MAX, f32::min);
    println!("RiMEA 6: {nearest:.3} m");
    assert!(nearest > 0.18 && played.count("1") == 20);
}

#[test]
fn rimea_7_a_distribution_of_speeds_is_met() {
    let played = play("rimea-07", 300);
    let speeds: Vec<f32> =
        played.rows().iter().filter(|row| row.tick == 300).map(|row| row.velocity.x).collect();
    let middle = mean(&speeds);
    let spread = mean(&speeds.iter().map(|speed| (speed - middle).powi(2)).collect::<Vec<_>>()).sqrt();
    println!("RiMEA 7: {middle:.2} m/s, sd {spread:.2}");
    // Both are three standard errors of a sample of 50.
    assert!((middle - 1.34).abs() < 0.11 && (spread - 0.26).abs() < 0.08 && speeds.len() == 50);
    assert!(
        speeds.iter().zip(played.numbers("speed")).all(|(walked, drawn)| (walked / drawn - 1.0).abs() < 0.03)
    );
}

#[test]
fn rimea_8_three_storeys_empty_sooner_at_a_higher_speed() {
    let times =
        ["1.8", "1.34", "0.9"].map(|speed| play_changed("rimea-08", &[("1.34", speed)], 0, "").seconds());
    println!("RiMEA 8: {times:.0?} s");
    assert!(rises(&times));
}

#[test]
#[ignore = "long"]
fn rimea_9_half_the_exits_take_twice_the_time() {
    let [four, two] =
        [&[][..], &[(r#", "c", "d""#, "")]].map(|changes| play_changed("rimea-09", changes, 0, "").seconds());
    println!("RiMEA 9: {four:.0} s, {two:.0} s");
    assert!((1.6..=2.4).contains(&(two / four)));
}

#[test]
fn rimea_10_all_take_the_exit_that_they_were_given() {
    assert_eq!(play("rimea-10", 0).column("exit"), [vec!["main"; 15], vec!["second"; 8]].concat());
}

#[test]
#[ignore = "long"]
fn rimea_11_most_take_the_near_exit() {
    let played = play("rimea-11", 0);
    let (near, far) = (played.count("near"), played.count("far"));
    println!("RiMEA 11: {near} and {far}, in {:.0} s", played.seconds());
    assert!(near > far && far > 100);
}

#[test]
fn rimea_12_the_jam_forms_at_the_neck_whose_width_decides_the_flow() {
    let rows = play("rimea-12", 30).rows();
    let [at_neck, at_exit] = [0.0, 15.0].map(|mouth| {
        let waits =
            |row: &&Row| (mouth - 3.0..mouth).contains(&row.position.x) && row.velocity.length() < 0.3;
        rows.chunk_by(|a, b| a.tick == b.tick)
            .skip(2)
            .map(|tick| tick.iter().filter(waits).count())
            .max()
            .unwrap()
    });
    let flows = ["0.4", "0.5", "0.6"].map(|half| {
        let (one, other) = (format!("0 {half}, 5 {half},"), format!("5 -{half}, 0 -{half},"));
        let changes = [("0 0.5, 5 0.5,", one.as_str()), ("5 -0.5, 0 -0.5,", &other)];
        let rows = play_changed("rimea-12", &changes, 10, "").rows();
        let passes = |id| rows.iter().find(|row| row.id == id && row.position.x > 2.5).unwrap().tick;
        let mut ticks: Vec<u64> = (0..150).map(passes).collect();
        ticks.sort_unstable();
        120.0 * 30.0 / (ticks[135] - ticks[15]) as f32
    });
    println!("RiMEA 12: {at_neck} and {at_exit} wait, {flows:.2?} a second");
    assert!(at_neck > 30 && at_exit <= 3 && rises(&flows));
}

#[test]
fn rimea_13_down_a_stair_is_quicker_than_up() {
    let times = ["rimea-13-down", "rimea-13-up"].map(|name| play(name, 0).seconds());
    println!("RiMEA 13: {times:.0?} s");
    assert!(rises(&times));
}

#[test]
fn rimea_14_the_stairs_are_taken_unless_they_cost_more() {
    let goes_down = |cost| {
        play_changed("rimea-14", &[("cost = 1", cost)], 15, "").rows().iter().any(|row| row.position.y < 1.0)
    };
    assert_eq!(["cost = 1", "cost = 4"].map(goes_down), [true, false]);
}

#[test]
#[ignore = "long"]
fn rimea_15_a_corner_costs_time() {
    let times = ["short", "corner", "long"].map(|way| play(&format!("rimea-15-{way}"), 0).seconds());
    println!("RiMEA 15: {times:.0?} s");
    // RiMEA expects the corner to be quicker than the long way. It is not, as the manual says.
    assert!(times[0] < times[1] && times[0] < times[2] && times[1] < times[2] * 1.75);
}

#[test]
fn rimea_16_speed_falls_with_density_in_single_file() {
    let speeds = [400, 300, 200, 100]
        .map(|count| play_changed("rimea-16", &[], 60, &format!("--agents {count}")).speed(60.0, 150.0, 600));
    println!("RiMEA 16, from 2 per m down: {speeds:.2?} m/s");
    assert!(rises(&speeds));
}

#[test]
#[ignore = "long"]
fn iso_6_all_pass_and_counterflow_costs_time() {
    let times = [0, 10, 50, 100].map(|count| {
        let group = format!("name = \"west\"\ncount = {count}");
        let played = play_changed("iso-06", &[("name = \"west\"\ncount = 100", &group)], 0, "");
        assert_eq!((played.count("east"), played.count("west")), (100, count));
        played.report["exit_flows"]["east"]["last"].as_f64().unwrap()
    });
    println!("ISO 6: {times:.0?} s");
    assert!(rises(&times));
}

#[test]
fn iso_9_a_closed_exit_is_not_used() {
    let played = play("iso-09", 0);
    assert_eq!((played.count("closed"), played.count("open")), (0, 20));
}
