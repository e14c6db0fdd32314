//! The replay page.

use std::process::Command;

use crate::support::Folder;

const NAME: &str = "</script><b>{{data}} & {{imports}}</b>";

fn two_floors() -> Folder {
    let scene = format!(
        "name = '{NAME}'\nduration = 3\n\
         [level]\nboxes = [{{ min = [-9, -1, -9], max = [9, 0, 9] }}, {{ min = [-9, 4.5, 4], max = [9, 5, 9] }}]\n\
         [[group]]\nname = '{NAME}'\nat = [[0, 0, 0]]\n[[group]]\nat = [[-7, 5, 6]]\nto = [[7, 5, 6]]"
    );
    let folder = Folder::with(&[("a.toml", &scene)]);
    folder.succeed("run a.toml --html a.html");
    folder
}

#[test]
fn names_from_a_scene_are_never_markup() {
    assert!(!two_floors().read("a.html").contains("<b>"));
}

#[test]
fn a_long_run_is_thinned_to_the_size_asked_for() {
    let folder = Folder::with(&[]);
    folder.succeed("run plaza --agents 2000 --ticks 200 --no-quality --html a.html --html-size 0.4");
    let page = folder.read("a.html");
    assert!((150_000..=400_000).contains(&page.len()), "{} bytes", page.len());
    assert!(page.contains(r#"{"tick":0,"#) && page.contains(r#"{"tick":200,"#));
    folder.fail("run yard --html a.html --html-size 0.001", 1, &["--html-size"]);
}

#[test]
#[ignore = "needs Chromium and Node.js; ./dev test --long runs it"]
fn the_page_plays_in_a_browser() {
    let (folder, script) = (two_floors(), concat!(env!("CARGO_MANIFEST_DIR"), "/replay/browser-test.js"));
    let output = Command::new("node").arg(script).arg(folder.path("a.html")).arg(NAME).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
