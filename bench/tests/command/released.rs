//! A scene file and a saved run from a released build. They are never written again.

use crate::support::Folder;

const SCENE: &str = include_str!("../data/v1.toml");
const SAVED_RUN: &[u8] = include_bytes!("../data/v1.run");
/// The last tick of that run.
const TRACKS: &str = include_str!("../data/v1.csv");

fn folder_with(scene: &str) -> Folder {
    let folder = Folder::with(&[("a.toml", scene), ("saved.csv", TRACKS)]);
    std::fs::write(folder.path("a.run"), SAVED_RUN).unwrap();
    folder
}

#[test]
fn a_run_saved_in_version_1_resumes_where_it_was_and_finishes() {
    assert!(SAVED_RUN.starts_with(b"THRONG-RUN-1"));
    let folder = folder_with(SCENE);
    folder.succeed("run a.toml --resume a.run --ticks 0 --csv now.csv");
    assert_eq!(folder.read("now.csv"), TRACKS);
    let report = folder.json("run a.toml --resume a.run");
    assert_eq!((&report["arrived"], &report["remaining"]), (&18.into(), &0.into()));
}
