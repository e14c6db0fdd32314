//! The replay page.

use std::process::Command;

use crate::support::Folder;

const NAME: &str = "</script><b>{{data}} & {{imports}}</b>";

const FERRY: &str = "duration = 7\n[level]\nboxes = [{ min = [-9, -1, -8], max = [0, 0, 8] }, { min = [30, -1, -8], max = [39, 0, 8] }]\n\
    [[surface]]\nboxes = [{ min = [-5, -1, -5], max = [5, 0, 5] }]\ntravel = [[5, 0, 0], [25, 0, 0]]\nspeed = 4\nwait = 1\n\
    [[link]]\nfrom = [-1, 0, 0]\nto = [1, 0, 0]\n[[group]]\nat = [[-5, 0, 0]]";

fn two_floors() -> Folder {
    let scene = format!(
        "name = '{NAME}'\nduration = 3\n\
         [level]\nboxes = [{{ min = [-9, -1, -9], max = [9, 0, 9] }}, {{ min = [-9, 4.5, 4], max = [9, 5, 9] }}]\n\
         [[group]]\nname = '{NAME}'\nat = [[0, 0, 0]]\n[[group]]\nat = [[-7, 5, 6]]\nto = [[7, 5, 6]]"
    );
    let folder = Folder::with(&[("a.toml", &scene), ("ferry.toml", FERRY)]);
    folder.succeed("run a.toml --html floors.html");
    folder
}

#[test]
fn names_from_a_scene_are_never_markup() {
    assert!(!two_floors().read("floors.html").contains("<b>"));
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
fn a_page_counts_those_who_left_and_takes_no_start_for_a_jam() {
    let folder = two_floors();
    assert!(folder.read("floors.html").contains(r#""cells":[]"#));
    folder.succeed("run door --agents 30 --no-quality --html door.html");
    let page = folder.read("door.html");
    assert!(page.contains(r#""totals":[0,0,30,30,"#) && page.contains(r#""cells":[["#));
}

#[test]
fn a_page_holds_formations_and_when_each_agent_of_an_inflow_appeared() {
    let scene = "[[group]]\nat = [[-1, 0, 0], [1, 0, 0]]\nto = [[0, 0, 20]]\nformation = 'line'\n[[group]]\ncount = 3\nrate = 1";
    let folder = Folder::with(&[("a.toml", scene)]);
    folder.succeed("run a.toml --ticks 45 --html a.html");
    let page = folder.read("a.html");
    assert!(page.contains(r#""appearedAt":[0,0,0,30,null]"#) && page.contains(r#""squads":[[[0.0,0.0,"#));
}

#[test]
#[ignore = "needs Chromium and Node.js; ./dev test --long runs it"]
fn the_page_plays_in_a_browser() {
    let (folder, script) = (two_floors(), concat!(env!("CARGO_MANIFEST_DIR"), "/replay/browser-test.js"));
    folder.succeed("run door --no-quality --html door.html --html-size 3");
    folder.succeed("run city --agents 3000 --ticks 90 --no-quality --html city.html --html-size 1.2");
    folder.succeed("run ferry.toml --html ferry.html");
    let output = Command::new("node").arg(script).arg(folder.path("")).arg(NAME).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
