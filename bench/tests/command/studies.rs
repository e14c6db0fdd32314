//! The keys and results of a study: drawn settings, delays, inflows, exits, area speeds, tables and tracks.

use std::collections::HashMap;
use std::process::Command;

use serde_json::{Value, json};
use throng::Vec3;

use crate::support::{Folder, Row};

/// A floor of 20 by 10 m, whose people are those of the keys that follow.
const HALL: &str =
    "[level]\nwkt = 'POLYGON ((0 0, 20 0, 20 10, 0 10, 0 0))'\n[agent]\npreset = 'pedestrian'\n";
const WEST: &str = "[[exit]]\nname = 'west'\nmin = [0, -1, 4]\nmax = [1, 1, 6]\n";
const EAST: &str = "[[exit]]\nname = 'east'\nmin = [19, -1, 4]\nmax = [20, 1, 6]\n";
const PEOPLE: &str = "[[group]]\ncount = 30\nwithin = { min = [4, 0, 1], max = [8, 0, 9] }\nto = 'exit'\n";

fn scene(parts: &[&str]) -> Folder {
    Folder::with(&[("a.toml", &parts.concat())])
}

fn examples() -> Folder {
    Folder::with(&[
        ("building.toml", include_str!("../../../examples/studies/building.toml")),
        ("building.obj", include_str!("../../../examples/studies/building.obj")),
        ("station.toml", include_str!("../../../examples/studies/station.toml")),
        ("station.wkt", include_str!("../../../examples/studies/station.wkt")),
    ])
}

fn number(row: &HashMap<String, String>, column: &str) -> f32 {
    row[column].parse().unwrap()
}

/// Each agent's first row, after checking that it is `apart` metres in plan from all who are there.
#[track_caller]
fn appearances(rows: &[Row], apart: f32) -> Vec<&Row> {
    let mut first: Vec<&Row> = Vec::new();
    for tick in rows.chunk_by(|a, b| a.tick == b.tick) {
        for row in tick {
            if first.iter().all(|seen| seen.id != row.id) {
                let is_clear = |other: &Row| (other.position - row.position).with_y(0.0).length() > apart;
                assert!(tick.iter().all(|other| other.id == row.id || is_clear(other)), "agent {}", row.id);
                first.push(row);
            }
        }
    }
    first
}

#[test]
fn each_agent_stands_out_its_own_delay_and_then_walks_at_its_own_speed() {
    let starts: Vec<_> = (0..9).map(|lane| [2, 0, 1 + lane]).collect();
    let goals: Vec<_> = (0..9).map(|lane| [18, 0, 1 + lane]).collect();
    let group = format!("[[group]]\nat = {starts:?}\nto = {goals:?}\navoidance = false\n");
    let folder = scene(&[HALL, &group, "delay = { min = 1, max = 6 }\nspeed = { mean = 1.3, sd = 0.2 }"]);
    folder.succeed("run a.toml --ticks 300 --csv a.csv --times times.csv");
    let (rows, times) = (folder.rows("a.csv"), folder.table("times.csv"));
    for (id, agent) in (0..).zip(&times) {
        let own: Vec<_> = rows.iter().filter(|row| row.id == id).collect();
        let moves = own.iter().position(|row| row.velocity != Vec3::ZERO).unwrap() as f32 / 30.0;
        assert!((1.0..6.1).contains(&moves) && (moves - number(agent, "set_off")).abs() < 0.05, "{agent:?}");
        assert!(
            own.len() == 301 && (own[300].velocity.length() - number(agent, "speed")).abs() < 0.01,
            "{agent:?}"
        );
    }
    assert!(
        times
            .windows(2)
            .all(|pair| pair[0]["speed"] != pair[1]["speed"] && pair[0]["set_off"] != pair[1]["set_off"])
    );
}

#[test]
fn an_inflow_keeps_its_rate_and_waits_for_room() {
    let folder = scene(&[HALL, EAST, PEOPLE, "rate = 4\nstart = 1"]);
    assert_eq!(folder.json("run a.toml --csv a.csv")["exits"], json!({"east": 30}));
    for row in appearances(&folder.rows("a.csv"), 0.369) {
        assert!((row.tick as f32 / 30.0 - 1.0 - row.id as f32 / 4.0).abs() < 0.04, "agent {}", row.id);
    }
    let narrow =
        "[[group]]\ncount = 30\nrate = 100\nwithin = { min = [4, 0, 5], max = [4.3, 0, 5.3] }\nto = 'exit'";
    let folder = scene(&[HALL, EAST, narrow]);
    assert_eq!(folder.json("run a.toml --csv a.csv")["arrived"], 30);
    assert!(appearances(&folder.rows("a.csv"), 0.369)[29].tick > 60);
    folder.fail("run a.toml --ticks 15", 0, &["warning: ", "waiting for room"]);
}

#[test]
fn counted_agents_appear_clear_of_obstacles_and_of_each_other_also_late_and_on_a_slope() {
    let late = "[[group]]\ncount = 150\nto = 'random'\n[[group]]\ncount = 150\nto = 'random'\nstart = 1\n";
    for carve in [true, false] {
        let obstacle = format!("[[obstacle]]\ncenter = [10, 1, 5]\nradius = 3\nstart = 0.5\ncarve = {carve}");
        let folder = scene(&[HALL, late, &obstacle]);
        folder.succeed("run a.toml --ticks 30 --every 30 --csv a.csv");
        let rows = folder.rows("a.csv");
        let first = appearances(&rows, 0.369);
        assert!(first[150..300].iter().all(|row| row.position.distance(Vec3::new(10.0, 0.0, 5.0)) > 3.17));
    }
    let slope = "[level]\nfile = 'a.obj'\n[[group]]\ncount = 40\n[[group]]\nat = [[5, 4, 5]]";
    let folder = Folder::with(&[
        ("a.toml", slope),
        ("a.obj", "v 0 0 0\nv 0 0 12\nv 12 9.6 12\nv 12 9.6 0\nf 1 2 3 4"),
    ]);
    folder.succeed("run a.toml --ticks 0 --csv a.csv");
    assert_eq!(appearances(&folder.rows("a.csv"), 0.99).len(), 41);
}

#[test]
fn too_many_agents_run_with_a_warning_and_given_points_are_kept() {
    scene(&[HALL, "[[group]]\ncount = 2000"]).fail(
        "run a.toml --ticks 2",
        0,
        &["warning: ", "no room", "2000"],
    );
    let folder = scene(&[HALL, "[[group]]\nat = [[5, 0, 5], [5.125, 0, 5]]"]);
    folder.succeed("run a.toml --ticks 0 --csv a.csv");
    assert_eq!(folder.rows("a.csv").iter().map(|row| row.position.x).collect::<Vec<_>>(), [5.0, 5.125]);
}

#[test]
fn agents_take_the_quickest_exit_that_is_open_and_theirs() {
    for (west, people, expected) in [
        ("", "", [30, 0]),
        ("", "exits = ['east']", [0, 30]),
        ("", "via = [[16, 0, 5]]", [0, 30]),
        ("", "stopping_distance = 2", [30, 0]),
        ("end = 1\n", "", [0, 30]),
        ("start = 1\n", "", [30, 0]),
        ("start = 5\n", "exits = ['west']", [30, 0]),
    ] {
        let report = scene(&[HALL, EAST, WEST, west, PEOPLE, people]).json("run a.toml");
        assert_eq!(report["exits"], json!({"west": expected[0], "east": expected[1]}), "{west}{people}");
        assert!(report["time_to_clear"].is_f64());
    }
}

#[test]
fn an_area_slows_those_who_are_in_it() {
    let mud = "[[area]]\nname = 'mud'\nspeed = 0.5\n[[volume]]\narea = 'mud'\nmin = [8, -1, 0]\nmax = [12, 1, 10]\n";
    let folder = scene(&[HALL, mud, "[[group]]\nat = [[1, 0, 5]]\nto = [[19, 0, 5]]"]);
    folder.succeed("run a.toml --ticks 600 --csv a.csv");
    for (x, speed) in [(5.0, 1.34), (10.0, 0.67), (15.0, 1.34)] {
        let rows = folder.rows("a.csv");
        assert!((rows.iter().find(|row| row.position.x > x).unwrap().velocity.x - speed).abs() < 0.01);
    }
}

#[test]
fn a_study_resumes_bit_for_bit() {
    let folder = scene(&[HALL, EAST, WEST, "end = 7\n", PEOPLE, "rate = 4\ndelay = { min = 0, max = 2 }"]);
    let whole = folder.json("run a.toml --ticks 300 --times whole.csv");
    folder.succeed("run a.toml --ticks 180 --save a.run");
    assert_eq!(folder.json("run a.toml --ticks 120 --resume a.run --times parts.csv")["hash"], whole["hash"]);
    assert!(
        whole["exits"]["west"].as_u64() > Some(0) && folder.read("whole.csv") == folder.read("parts.csv")
    );
}

#[test]
fn the_tables_and_the_summary_agree_with_the_reports_and_names_stay_text() {
    let exit = EAST.replace("'east'", r#"'=1+1,"a"'"#);
    let folder = scene(&[HALL, &exit, PEOPLE, "name = '@all'"]);
    let all =
        folder.json("run a.toml --seed 4 --seeds 3 --times times.csv --flows flows.csv --flow-interval 2");
    assert_eq!(all["runs"][1]["time_to_clear"], folder.json("run a.toml --seed 5")["time_to_clear"]);
    let (times, flows) = (folder.table("times.csv"), folder.table("flows.csv"));
    assert!(
        times.len() == 90 && times.iter().all(|row| row["group"] == "'@all" && row["exit"] == "'=1+1,\"a\"")
    );
    for row in &flows {
        let is_within = |left: f32| number(row, "from") < left && left <= number(row, "to");
        let count = times
            .iter()
            .filter(|agent| agent["seed"] == row["seed"] && is_within(number(agent, "left")))
            .count();
        assert_eq!(count as f32, number(row, "count"), "{row:?}");
    }
    assert_eq!(flows.iter().map(|row| number(row, "count")).sum::<f32>(), 90.0);
    let [a, b, c] = [0, 1, 2].map(|run| all["runs"][run]["time_to_clear"].as_f64().unwrap());
    let sd = (((a - b).powi(2) + (b - c).powi(2) + (a - c).powi(2)) / 6.0).sqrt();
    let figure = |key: &str| all["summary"]["time_to_clear"][key].as_f64().unwrap();
    assert!(
        sd > 0.0 && (figure("sd") - sd).abs() < 1e-9 && (figure("mean") - (a + b + c) / 3.0).abs() < 1e-9
    );
    assert_eq!(all["summary"]["exits"]["=1+1,\"a\""]["mean"], 30.0);
    folder.fail("run a.toml --seeds 2 --csv a.csv", 2, &["--seeds", "--csv"]);
}

#[test]
fn density_is_counted_on_each_floor_by_itself() {
    let block = |y: f32| {
        (0..16).map(move |index| [0.25 + (index % 4) as f32 * 0.5, y, 4.25 + (index / 4) as f32 * 0.5])
    };
    let starts: Vec<_> = block(0.0).take(12).chain(block(3.0)).collect();
    let folder = scene(&[&format!("[[group]]\nradius = 0.2\nat = {starts:?}")]);
    let report = folder.json("run a.toml --ticks 0");
    assert_eq!((&report["peak_density"], &report["peak_density_at"]), (&json!(4.0), &json!([1.0, 3.0, 5.0])));
    // The colour of 4 per square metre, beyond its patch in the key.
    let orange = |floor: &str| {
        folder.succeed(&format!("run a.toml --ticks 0 --density-png a.png --floor {floor}"));
        let picture = tiny_skia::Pixmap::load_png(folder.path("a.png")).unwrap();
        picture.pixels().iter().filter(|pixel| [pixel.red(), pixel.green()] == [250, 150]).count() > 1000
    };
    assert_eq!(["0", "3"].map(orange), [false, true]);
}

#[test]
fn the_sqlite_tracks_are_those_of_the_csv() {
    let folder = scene(&["name = \"'); DROP TABLE metadata; --\"\n", HALL, EAST, PEOPLE]);
    folder.succeed("run a.toml --ticks 60 --every 3 --csv a.csv --sqlite a.db");
    let database = rusqlite::Connection::open(folder.path("a.db")).unwrap();
    let mut query =
        database.prepare("SELECT frame, id, pos_x, pos_y FROM trajectory_data ORDER BY frame, id").unwrap();
    let tracks: Vec<(u32, u32, f32, f32)> =
        query.query_map((), |row| row.try_into()).unwrap().map(Result::unwrap).collect();
    let rows = folder
        .rows("a.csv")
        .into_iter()
        .map(|row| (row.tick as u32 / 3, row.id, row.position.x, row.position.z));
    assert!(tracks.len() == 21 * 30 && rows.eq(tracks));
    let value = |key| {
        database.query_row("SELECT value FROM metadata WHERE key = ?", [key], |row| row.get::<_, String>(0))
    };
    assert_eq!(
        ["version", "fps", "scene"].map(|key| value(key).unwrap()),
        ["2", "10", "'); DROP TABLE metadata; --"]
    );
    assert_eq!(folder.file_count(), 3);
}

#[test]
fn a_study_s_mistakes_are_named() {
    for (keys, cause) in [
        ("speed = { min = 2, max = 1 }", "min 2 lies above max 1"),
        ("speed = { mean = 1 }", "`mean` and `sd`"),
        ("speed = { mean = 3, sd = 1, max = 2 }", "lies outside"),
        ("radius = { mean = 0.2, sd = 0.1 }", "give a `min`"),
        ("priority = { min = 1, max = 120 }", "`priority` must be between"),
        ("rate = 0", "above 0"),
        ("exits = ['eats']", "did you mean `east`?"),
        ("exits = []", "at least one"),
        ("on_arrival = 'wander'", "leave by an exit"),
        (EAST, "another exit is called"),
        ("[[exit]]\nmin = [50, 0, 0]\nmax = [51, 1, 1]", "holds no ground"),
        ("[[area]]\nname = 'a'\nspeed = { up = 0, down = 1 }", "between 0.01 and 10"),
    ] {
        scene(&[HALL, EAST, PEOPLE, keys]).fail("run a.toml", 1, &["a.toml", cause]);
    }
}

#[test]
#[ignore = "slow"]
fn the_example_building_empties_by_all_its_exits() {
    let folder = examples();
    assert!(["building.toml", "station.toml"].iter().all(|name| folder.read(name).lines().count() < 60));
    let report = folder.json("run building.toml --no-quality");
    assert_eq!((&report["arrived"], &report["remaining"]), (&2000.into(), &0.into()));
    assert!(
        report["exits"].as_object().unwrap().values().all(|count| count.as_u64() > Some(100)),
        "{report}"
    );
    assert!(report["exit_flows"]["east"]["last"].as_f64().unwrap() < 90.0);
}

#[test]
#[ignore = "fetches PedPy"]
fn pedpy_opens_the_tracks_and_the_ground_of_the_example_station() {
    let (folder, packages) = (examples(), concat!(env!("CARGO_TARGET_TMPDIR"), "/pedpy-1.5.1"));
    assert_eq!(folder.json("run station.toml --no-quality --every 6 --sqlite a.db")["arrived"], 460);
    let python = |arguments: &[&str]| {
        let mut command = Command::new("python3");
        let output = command
            .args(arguments)
            .env("PYTHONPATH", packages)
            .current_dir(folder.path(""))
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    };
    if !std::path::Path::new(packages).join("pedpy").exists() {
        python(&["-m", "pip", "install", "--quiet", "--no-compile", "--target", packages, "pedpy==1.5.1"]);
    }
    let found: Value =
        serde_json::from_slice(&python(&["-c", include_str!("open_in_pedpy.py"), "a.db"])).unwrap();
    let expected =
        json!({"fps": 5.0, "agents": 460, "crossed": 460, "inside": true, "holes": 5, "area": found["area"]});
    assert_eq!(found, expected);
    // Two halls of 768 m², two passages of 12 and six gates of 1.12.
    assert!((found["area"].as_f64().unwrap() / 798.72 - 1.0).abs() < 0.02, "{found}");
}
