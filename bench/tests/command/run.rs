//! What a run does and reports.

use throng::{Simd, Vec3};

use crate::support::Folder;

const FLOOR: &str = "[level]\nboxes = [{ min = [-10, -1, -10], max = [10, 0, 10] }]\n";

#[test]
fn the_hash_is_the_same_for_any_threads_and_simd_level() {
    let folder = Folder::with(&[]);
    for scene in ["city", "swarm"] {
        let run = |options: &str| {
            folder.json(&format!("run {scene} --agents 1500 --ticks 40 --no-quality {options}"))
        };
        let reference = run("--threads 1 --simd scalar");
        assert_ne!(run("--seed 2")["hash"], reference["hash"]);
        let levels = Simd::available().into_iter().map(|simd| (2, simd.to_string()));
        for (threads, simd) in levels.chain([(7, "portable".to_owned())]) {
            let report = run(&format!("--threads {threads} --simd {simd}"));
            assert_eq!(report["hash"], reference["hash"], "{scene}, {threads} threads, {simd}");
            assert!(report["threads"] == threads && report["simd"] == simd.as_str());
        }
    }
}

#[test]
fn the_csv_gives_the_velocity_that_the_next_step_applies() {
    let scene =
        "dt = 0.05\n[[group]]\nat = [[0, 0, 0]]\nto = [[9, 0, 0]]\n[[group]]\nat = [[0, 0, 50]]\nstart = 0.5";
    let folder = Folder::with(&[("a.toml", scene)]);
    folder.succeed("run a.toml --ticks 20 --csv a.csv");
    let (walker, late): (Vec<_>, Vec<_>) = folder.rows("a.csv").into_iter().partition(|row| row.id == 0);
    assert_eq!((walker.len(), walker[0].position, walker[20].status.as_str()), (21, Vec3::ZERO, "moving"));
    for pair in walker.windows(2) {
        assert!((pair[0].position + pair[0].velocity * 0.05).distance(pair[1].position) < 1e-5);
    }
    assert_eq!((late[0].tick, late[0].status.as_str()), (10, "idle"));
    folder.succeed("run a.toml --ticks 9 --csv a.csv --every 4");
    assert_eq!(folder.rows("a.csv").iter().map(|row| row.tick).collect::<Vec<_>>(), [0, 4, 8]);
}

#[test]
fn the_run_ends_when_everyone_has_arrived_or_left() {
    let scene = "[[group]]\nat = [[0, 0, 0]]\nto = [[5, 0, 0]]\non_arrival = 'remove'\n\
                 [[group]]\nat = [[0, 0, 20]]\nto = [[50, 0, 20]]\n[[exit]]\nmin = [7, -1, 19]\nmax = [9, 1, 21]";
    let report = Folder::with(&[("a.toml", scene)]).json("run a.toml");
    assert!(report["arrived"] == 2 && report["remaining"] == 0, "{report}");
    // Seven metres at 3.5 m/s, after a moment to speed up.
    let seconds = report["time_to_clear"].as_f64().unwrap();
    assert!(
        (2.0..2.5).contains(&seconds) && (report["ticks"].as_f64().unwrap() / 30.0 - seconds).abs() < 1e-3,
        "{report}"
    );
}

#[test]
fn routes_go_round_carved_costly_and_forbidden_ground() {
    let block = "min = [-2, -1, -5]\nmax = [2, 2, 5]\n";
    let mud = format!("[[volume]]\n{block}area = 'mud'\n[[area]]\nname = 'mud'\n");
    let cases = [
        (format!("[[obstacle]]\n{block}"), true),
        (format!("{mud}cost = 20"), true),
        (format!("forbidden_areas = ['mud']\n{mud}"), true),
        (mud, false),
    ];
    for (extra, goes_round) in cases {
        let folder = Folder::with(&[(
            "a.toml",
            &format!("{FLOOR}[[group]]\nat = [[-8, 0, 1]]\nto = [[8, 0, 1]]\n{extra}"),
        )]);
        assert_eq!(folder.json("run a.toml --ticks 400 --csv a.csv")["arrived"], 1, "{extra}");
        assert_eq!(folder.rows("a.csv").iter().any(|row| row.position.z > 4.5), goes_round, "{extra}");
    }
}

const EVENTFUL: &str = "[[surface]]\nwkt = 'POLYGON ((0 0, 8 0, 8 8, 0 8, 0 0))'\nposition = [20, 3, 0]\nrotation = [0, 30, 0]\n\
    [[link]]\nfrom = [9, 0, 0]\nto = [24, 3, 1]\ntwo_way = true\nduration = 1\n\
    [[group]]\ncount = 25\nto = 'random'\non_arrival = 'wander'\n\
    [[group]]\nat = [[-8, 0, -8]]\nto = [[-8, 0, 9]]\nstart = 3\nradius = 0.3\n\
    [[exit]]\nmin = [-10, -1, 7]\nmax = [-7, 1, 10]\n\
    [[obstacle]]\ncenter = [0, 0, 0]\nradius = 1.5\nstart = 1\nend = 6\n\
    [[obstacle]]\nmin = [3, 0, 3]\nmax = [4, 2, 4]\ncarve = false\nend = 7";

#[test]
fn a_resumed_run_equals_an_unbroken_one() {
    let folder = Folder::with(&[("a.toml", &format!("{FLOOR}{EVENTFUL}"))]);
    let unbroken = folder.json("run a.toml --ticks 300 --csv whole.csv");
    assert!(folder.read("whole.csv").contains("on_link"));
    for pause in [0, 30, 77, 200] {
        folder.succeed(&format!("run a.toml --ticks {pause} --save a.run --html watched.html"));
        let resumed =
            folder.json(&format!("run a.toml --resume a.run --ticks {} --csv rest.csv", 300 - pause));
        assert_eq!(
            (&resumed["hash"], &resumed["arrived"]),
            (&unbroken["hash"], &unbroken["arrived"]),
            "from tick {pause}"
        );
        assert!(folder.read("whole.csv").ends_with(folder.read("rest.csv").split_once('\n').unwrap().1));
    }
    folder.fail("run a.toml --resume a.run --seed 9", 1, &["a.run", "another scene"]);
    let saved = std::fs::read(folder.path("a.run")).unwrap();
    std::fs::write(folder.path("a.run"), &saved[..saved.len() / 2]).unwrap();
    folder.fail("run a.toml --resume a.run", 1, &["a.run", "damaged"]);
}

#[test]
fn detour_plans_a_run_and_a_saved_run_keeps_its_planner() {
    let folder = Folder::with(&[("a.toml", &format!("{FLOOR}{EVENTFUL}"))]);
    assert_eq!(folder.json("run a.toml --ticks 1")["planner"], "throng");
    let unbroken = folder.json("run a.toml --ticks 300 --planner detour --csv a.csv");
    assert!(unbroken["planner"] == "detour" && folder.read("a.csv").contains("on_link"));
    folder.succeed("run a.toml --ticks 40 --planner detour --save a.run");
    let resumed = folder.json("run a.toml --resume a.run --ticks 260");
    assert_eq!((&resumed["planner"], &resumed["hash"]), (&unbroken["planner"], &unbroken["hash"]));
    folder.fail("run a.toml --planner recast", 2, &["recast", "throng or detour"]);
}

#[test]
fn a_scene_can_keep_left_and_a_resumed_run_still_does() {
    let pair = "[[group]]\nat = [[-8, 0, 0], [8, 0, 0]]\nto = [[8, 0, 0], [-8, 0, 0]]";
    let folder = Folder::with(&[("right.toml", pair), ("left.toml", &format!("keep_left = true\n{pair}"))]);
    for (scene, side) in [("right", 1.0), ("left", -1.0)] {
        let unbroken = folder.json(&format!("run {scene}.toml --ticks 150"));
        folder.succeed(&format!("run {scene}.toml --ticks 5 --save a.run"));
        let resumed = folder.json(&format!("run {scene}.toml --resume a.run --ticks 145 --csv a.csv"));
        assert_eq!(resumed["hash"], unbroken["hash"]);
        assert!(folder.rows("a.csv").iter().any(|row| row.id == 0 && row.position.z * side > 0.4), "{scene}");
    }
    folder.fail("run right.toml --resume a.run", 1, &["another scene", "keep_left = true"]);
}

#[test]
fn a_group_wider_than_its_mesh_gives_a_warning() {
    let scene =
        format!("{FLOOR}[bake]\nradius = 0.5\n[[group]]\nname = \"tanks\"\ncount = 1\nradius = 1.2\n");
    Folder::with(&[("a.toml", &scene)]).fail("run a.toml --ticks 1", 0, &["warning: ", "tanks", "1.2 m"]);
}

const FERRY: &str = r#"
duration = 200
[level]
boxes = [{ min = [-20, -1, -8], max = [0, 0, 8] }, { min = [30, 4, -8], max = [50, 5, 8] }]
[[surface]]
boxes = [{ min = [-5, -1, -5], max = [5, 0, 5] }]
travel = [[5, 0, 0], [25, 0, 0], [25, 5, 0]]
speed = 4
wait = 8
[[link]]
from = [-1, 0, 0]
to = [1, 0, 0]
width = 4
[[link]]
from = [31, 5, 0]
to = [29, 5, 0]
[[group]]
count = 20
within = { min = [-18, 0, -6], max = [-5, 0, 6] }
to = [[45, 5, 0]]
on_arrival = "remove"
"#;

#[test]
fn a_surface_that_travels_takes_a_crowd_across() {
    let late = format!("{FERRY}[[group]]\nstart = 11\nat = [[4, 0, 4]]\nto = [[2, 0, 4]]\n");
    let folder =
        Folder::with(&[("a.toml", FERRY), ("c.toml", &late), ("b.toml", &FERRY.replace("travel = ", "# "))]);
    let summary = folder.json("run a.toml");
    assert_eq!(summary["arrived"], 20);
    // It waits for 8 s, and then has 25 m to go.
    assert!(summary["time_to_clear"].as_f64().unwrap() > 14.25);
    folder.succeed("run a.toml --ticks 330 --save half.save");
    assert_eq!(
        folder.json("run a.toml --ticks 200 --resume half.save")["hash"],
        folder.json("run a.toml --ticks 530")["hash"]
    );
    assert_eq!(folder.json("run c.toml")["arrived"], 21);
    folder.fail("run b.toml", 1, &["[[surface]] number 1", "need `travel`"]);
}

const PIECES: &str = r#"
[level]
boxes = [{ min = [-20, -1, -8], max = [0, 0, 8] }]
join = true
[[surface]]
boxes = [{ min = [-8, -1, 0], max = [8, 0, 20] }]
position = [0.1, 0, 0]
rotation = [0, 90, 0]
join = true
join_margin = 0.2
[[group]]
at = [[-15, 0, -6], [-15, 0, 0], [-15, 0, 6], [15, 0, 3]]
to = [[15, 0, 6], [15, 0, 0], [15, 0, -6], [-15, 0, 3]]
on_arrival = "remove"
"#;

#[test]
fn a_crowd_walks_across_joined_surfaces() {
    let folder = Folder::with(&[
        ("a.toml", PIECES),
        ("b.toml", &PIECES.replace("join_margin", "# ")),
        ("c.toml", &PIECES.replace("join = true\njoin_margin", "join_margin")),
        ("d.toml", &PIECES.replace("join_margin = 0.2", "travel = [[0, 0, 0], [9, 0, 0]]")),
    ]);
    assert_eq!(folder.json("run a.toml")["arrived"], 4);
    assert_eq!(folder.json("run b.toml --ticks 600")["arrived"], 0);
    folder.succeed("run a.toml --ticks 90 --save half.save");
    assert_eq!(
        folder.json("run a.toml --ticks 60 --resume half.save")["hash"],
        folder.json("run a.toml --ticks 150")["hash"]
    );
    folder.fail("run c.toml", 1, &["[[surface]] number 1", "needs `join = true`"]);
    folder.fail("run d.toml", 1, &["[[surface]] number 1", "`travel` cannot have `join`"]);
}

#[test]
fn a_limit_of_detour_gives_a_warning() {
    let link = |cost| format!("[[link]]\nfrom = [1, 0, 1]\nto = [3, 0, 3]\ncost = {cost}\n");
    let scene = format!("{FLOOR}{}", (2..36).map(link).collect::<String>());
    Folder::with(&[("a.toml", &scene)]).fail(
        "run a.toml --ticks 1 --planner detour",
        0,
        &["warning: ", "link costs"],
    );
}

#[test]
fn a_baked_mesh_answers_queries_and_carries_a_crowd() {
    let queries = "gx;gy;gz;sx;sy;sz\r\n5;0;6;2;0;2\r\n99;0;0;2;0;2\r\n";
    let folder = Folder::with(&[("a.wkt", "POLYGON ((0 0, 10 0, 10 10, 0 10, 0 0))"), ("q.csv", queries)]);
    folder.succeed("bake a.wkt -o a.navmesh --radius 0.3 --png a.png");
    let answers = folder.succeed("paths a.navmesh --queries q.csv");
    assert!(answers.starts_with("index,status,length,corners\n0,complete,5.0000,2\n1,invalid,"), "{answers}");
    assert_eq!(folder.json("run a.navmesh --agents 3 --ticks 600")["arrived"], 3);
}
