//! A scene file and saved runs from released builds. They are never written again.

use crate::support::Folder;

const SCENE: &str = include_str!("../data/v1.toml");
/// By version, from 1.
const SAVED_RUNS: [&[u8]; 2] = [include_bytes!("../data/v1.run"), include_bytes!("../data/v2.run")];
/// The last tick of those runs.
const TRACKS: &str = include_str!("../data/v1.csv");

fn folder_with(scene: &str, saved_run: &[u8]) -> Folder {
    let folder = Folder::with(&[("a.toml", scene), ("saved.csv", TRACKS)]);
    std::fs::write(folder.path("a.run"), saved_run).unwrap();
    folder
}

#[track_caller]
fn assert_finishes(folder: &Folder) {
    let report = folder.json("run a.toml --resume a.run");
    assert_eq!((&report["arrived"], &report["remaining"]), (&18.into(), &0.into()));
    assert_eq!(report["trips"], 18);
}

#[test]
fn a_saved_run_resumes_where_it_was_and_finishes() {
    for (saved_run, version) in SAVED_RUNS.into_iter().zip(1..) {
        assert!(saved_run.starts_with(format!("THRONG-RUN-{version}").as_bytes()));
        let folder = folder_with(SCENE, saved_run);
        folder.succeed("run a.toml --resume a.run --ticks 0 --csv now.csv");
        assert_eq!(folder.read("now.csv"), TRACKS);
        assert_eq!(folder.json("run a.toml --resume a.run --ticks 0")["trips"], 1);
        assert_finishes(&folder);
        folder.fail("run a.toml --resume a.run --seed 8", 1, &["another scene"]);
    }
}

#[test]
fn a_saved_run_resumes_on_another_bake_with_a_warning() {
    for saved_run in SAVED_RUNS {
        let folder = folder_with(&format!("{SCENE}\n[bake]\ncell_size = 0.1\ntile_size = 64\n"), saved_run);
        folder.fail("run a.toml --resume a.run --ticks 0 --csv now.csv", 0, &["warning: ", "bit for bit"]);
        let (now, saved) = (folder.rows("now.csv"), folder.rows("saved.csv"));
        assert_eq!(now.len(), saved.len());
        for (now, saved) in now.iter().zip(&saved) {
            assert!(now.id == saved.id && now.position.distance(saved.position) < 0.2, "agent {}", now.id);
        }
        assert_finishes(&folder);
        folder.fail("run a.toml --resume a.run --agents 17", 1, &["another scene"]);
    }
}

#[test]
fn a_saved_run_is_refused_on_another_level() {
    for saved_run in SAVED_RUNS {
        // A wall fills most of both rooms.
        let wall = "{ min = [-3.9, 0, -9], max = [9, 3, 9] },\n  { min = [-0.2, 0, -10]";
        let folder = folder_with(&SCENE.replacen("{ min = [-0.2, 0, -10]", wall, 1), saved_run);
        folder.fail("run a.toml --resume a.run", 1, &["a.run", "another navigation mesh"]);
    }
}

#[test]
fn a_saved_run_is_refused_in_a_scene_with_other_obstacles() {
    for scene in
        [SCENE.replace("carve = false", ""), format!("{SCENE}[[obstacle]]\ncenter = [8, 0, 5]\nradius = 1\n")]
    {
        folder_with(&scene, SAVED_RUNS[1]).fail("run a.toml --resume a.run", 1, &["another scene"]);
    }
}
