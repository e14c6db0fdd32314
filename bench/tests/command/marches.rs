//! Waypoints, patrols and formations in scene files.

use crate::support::Folder;

const SIXTEEN: &str = "[[group]]\ncount = 16\nwithin = { min = [-5, 0, -5], max = [5, 0, 5] }\n";

fn scene(keys: &str) -> Folder {
    Folder::with(&[("a.toml", &format!("{SIXTEEN}{keys}"))])
}

#[test]
fn a_formation_passes_its_waypoints_and_stands_at_its_spacing_also_after_a_resume() {
    let folder = scene(
        "via = [[0, 0, 20]]\nto = [[20, 0, 20]]\nformation = 'grid'\nspacing = 2\nfiles = 8\nfacing = [0, 0, 1]",
    );
    let report = folder.json("run a.toml --ticks 600 --csv a.csv");
    assert_eq!(report["arrived"], 16);
    let rows = folder.rows("a.csv");
    assert!(rows.iter().any(|row| row.position.x < 1.0 && row.position.z > 19.0));
    let mut slots: Vec<_> = rows
        .iter()
        .filter(|row| row.tick == 600)
        .map(|row| [row.position.x, row.position.z].map(|metres| metres.round() as i32))
        .collect();
    slots.sort_unstable();
    assert!(slots.into_iter().eq((0..16).map(|slot| [13 + slot / 2 * 2, 19 + slot % 2 * 2])));

    folder.succeed("run a.toml --ticks 100 --save a.run");
    assert_eq!(folder.json("run a.toml --resume a.run --ticks 500")["hash"], report["hash"]);
}

#[test]
fn a_patrol_goes_round_and_never_arrives() {
    for keys in ["", "formation = 'wedge'", "via = [[0, 0, 0]]"] {
        let folder = scene(&format!("to = [[30, 0, 0]]\non_arrival = 'patrol'\n{keys}"));
        assert_eq!(folder.json("run a.toml --ticks 1200 --csv a.csv")["arrived"], 0);
        let mut sides: Vec<_> =
            folder.rows("a.csv").iter().filter(|row| row.id == 0).map(|row| row.position.x > 15.0).collect();
        sides.dedup();
        assert!(sides.len() >= 4, "{keys}");
    }
}

#[test]
fn keys_that_do_not_go_together_are_named() {
    for (keys, cause) in [
        ("via = [[1, 0, 1]]", "`via` needs `to`"),
        ("to = 'random'\nformation = 'line'", "needs one point in `to`"),
        ("to = [[9, 0, 9]]\nspacing = 2", "`spacing` needs `formation`"),
        ("to = [[9, 0, 9]]\nformation = 'line'\nfiles = 2", "`files` needs"),
        ("to = [[9, 0, 9]]\nformation = 'phalanx'", "phalanx"),
        ("facing = [0, 0, 0]", "cannot be zero"),
        (
            "to = [[1, 0, 1]]\nvia = [[90, 0, 0]]\n[level]\nboxes = [{ min = [-9, -1, -9], max = [9, 0, 9] }]",
            "point 1 of `via`",
        ),
    ] {
        scene(keys).fail("run a.toml", 1, &[cause]);
    }
}
