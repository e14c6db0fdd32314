//! Counting arrivals and exits.

use crate::support::Folder;

/// After its first goal it goes 10 m further, and wanders there.
const WANDERER: &str = "[[group]]\nat = [[0, 0, 0]]\nto = [[10, 0, 0]]\non_arrival = 'wander'\n\
                        to_within = { min = [20, 0, -2], max = [24, 0, 2] }\n";

fn counts(folder: &Folder, options: &str) -> [u64; 2] {
    let report = folder.json(&format!("run a.toml {options}"));
    ["arrived", "trips"].map(|key| report[key].as_u64().unwrap())
}

#[test]
fn each_trip_of_a_wanderer_counts() {
    let folder = Folder::with(&[("a.toml", WANDERER)]);
    assert_eq!(counts(&folder, "--ticks 30"), [0, 0]);
    assert_eq!(counts(&folder, "--ticks 150"), [1, 1]);
    assert!(!folder.succeed("run a.toml --ticks 150").contains("trips"));

    let [arrived, trips] = counts(&folder, "--ticks 900 --csv a.csv");
    // A new order shows in the tick of each arrival, and in tick 0.
    let orders = folder.rows("a.csv").iter().filter(|row| row.status == "pending").count() as u64;
    assert!(arrived == 1 && trips > 5, "{trips}");
    assert_eq!(trips, orders - 1);
    assert!(folder.succeed("run a.toml --ticks 900").contains(&format!("\ntrips          {trips}\n")));
}

#[test]
fn an_exit_ends_the_trip_that_a_wanderer_is_on() {
    let folder =
        Folder::with(&[("a.toml", &format!("{WANDERER}[[exit]]\nmin = [15, -1, -9]\nmax = [17, 1, 9]"))]);
    assert_eq!(counts(&folder, ""), [1, 2]);
}

#[test]
fn an_agent_that_is_pushed_from_its_goal_counts_once() {
    // The giant has no need to dodge, and sweeps the first agent far aside.
    let scene = "[[group]]\nat = [[-2, 0, 0]]\nto = [[0, 0, 0]]\nradius = 0.3\n\
                 [[group]]\nat = [[-20, 0, 0]]\nto = [[90, 0, 0]]\nradius = 4\npriority = 0\n";
    let folder = Folder::with(&[("a.toml", scene)]);
    assert_eq!(counts(&folder, "--ticks 600 --csv a.csv"), [1, 1]);
    let mut is_there: Vec<_> =
        folder.rows("a.csv").iter().filter(|row| row.id == 0).map(|row| row.status == "arrived").collect();
    is_there.dedup();
    assert!(is_there.starts_with(&[false, true, false, true]), "{is_there:?}");

    let exits =
        "[[exit]]\nmin = [-9, -1, 2]\nmax = [9, 1, 9]\n[[exit]]\nmin = [-9, -1, -9]\nmax = [9, 1, -2]";
    let folder = Folder::with(&[("a.toml", &format!("{scene}{exits}"))]);
    let report = folder.json("run a.toml --ticks 600");
    assert!(report["trips"] == 1 && report["remaining"] == 1, "{report}");
}

#[test]
fn a_route_that_falls_short_is_no_trip_even_after_resuming() {
    let islands = "[level]\nboxes = [{ min = [-5, -1, -5], max = [5, 0, 5] }, { min = [8, -1, -5], max = [14, 0, 5] }]\n\
                   [[group]]\nat = [[0, 0, 0]]\nto = [[10, 0, 0]]\non_arrival = 'wander'";
    let folder = Folder::with(&[("a.toml", islands)]);
    let unbroken = counts(&folder, "--ticks 900 --csv a.csv");
    let orders = folder.rows("a.csv").iter().filter(|row| row.status == "pending").count() as u64;
    assert!(unbroken[1] > 5 && unbroken[1] == orders - 2, "{unbroken:?} of {orders}");
    for pause in [70, 500] {
        folder.succeed(&format!("run a.toml --ticks {pause} --save a.run"));
        assert_eq!(counts(&folder, &format!("--resume a.run --ticks {}", 900 - pause)), unbroken);
    }
}
