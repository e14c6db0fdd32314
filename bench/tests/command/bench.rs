//! `throng bench`. No test here depends on how fast anything is.

use serde_json::Value;

use crate::support::Folder;

#[test]
fn a_slowdown_against_saved_results_fails() {
    let folder = Folder::with(&[]);
    let results = folder.json("bench plaza --agents 50 --save a.json");
    assert_eq!(results["speed"][0]["hash"], folder.json("run plaza --agents 50 --ticks 156")["hash"]);
    let [median, p99, worst] =
        ["median", "p99", "worst"].map(|key| results["speed"][0]["tick_ms"][key].as_f64().unwrap());
    assert!(0.0 < median && median <= p99 && p99 <= worst);
    let save_with_time = |nanoseconds: f64| {
        let mut saved: Value = serde_json::from_str(&folder.read("a.json")).unwrap();
        saved["speed"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(|row| row["ns_per_agent_tick"] = nanoseconds.into());
        std::fs::write(folder.path("b.json"), saved.to_string()).unwrap();
    };
    save_with_time(1e15);
    assert!(folder.succeed("bench plaza --agents 50 --compare b.json").contains("same"));
    save_with_time(1e-6);
    folder.fail("bench plaza --agents 50 --compare b.json", 1, &["slower"]);
    folder.fail("bench plaza --agents 51 --compare b.json", 1, &["no saved row"]);
}

#[test]
fn a_build_takes_turns_with_another() {
    let folder = Folder::with(&[]);
    let mut command = folder.command("bench plaza --agents 50 --ticks 5 --json --against");
    let output = command.arg(env!("CARGO_BIN_EXE_throng")).output().unwrap();
    let row = &serde_json::from_slice::<Value>(&output.stdout).unwrap()["builds"][0];
    assert!(row["agents"] == 50 && row["same_hash"] == true, "{row}");
    assert_eq!(row["speedups"].as_array().unwrap().len(), 3);
    folder.fail("bench plaza --agents 50 --ticks 5 --against ./absent", 1, &["cannot start ./absent"]);
}

#[test]
#[ignore = "fetches and builds the peers; ./dev test --long runs it"]
fn every_peer_gets_a_few_agents_through_a_door() {
    let results = Folder::with(&[]).json("bench door --agents 12 --peers --quality");
    let rows = results["quality"].as_array().unwrap();
    assert_eq!(rows.len(), 5);
    for row in &rows[1..] {
        // The nearest agent is 5 m from the exit and walks at 1.4 m/s.
        assert!(row["arrived"] == 12 && row["time_to_clear"].as_f64().unwrap() > 3.5, "{row}");
    }
}

#[test]
#[ignore = "fetches and builds the peers; ./dev test --long runs it"]
fn every_target_is_judged_and_those_that_are_no_timings_are_met() {
    let folder = Folder::with(&[(
        "a.wkt",
        "POLYGON ((0 0, 60 0, 60 60, 0 60, 0 0), (20 20, 20 40, 40 40, 40 20, 20 20))",
    )]);
    let results = folder.json("bench --targets --level a.wkt --shrink 500");
    let rows = results["targets"].as_array().unwrap();
    assert_eq!(rows.len(), 88);
    for row in rows {
        let (measured, bound) = (row["measured"].as_f64().unwrap(), &row["bound"]);
        let is_met = match bound["at_least"].as_f64() {
            Some(least) => measured >= least,
            None => measured <= bound["at_most"].as_f64().unwrap(),
        };
        // One is a count that should be 0, and three are a difference of two times.
        let may_be_zero =
            ["stand still", "less the bare"].iter().any(|what| row["what"].as_str().unwrap().contains(what));
        assert!((measured > 0.0 || may_be_zero) && row["met"] == is_met, "{row}");
    }
    for what in ["share with a route", "length against", "ticks to route"] {
        let row = rows.iter().find(|row| row["what"].as_str().unwrap().contains(what)).unwrap();
        assert!(row["met"] == true, "{row}");
    }
}
