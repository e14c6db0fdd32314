//! Bad input gets a message that names the file, the place and the cause.

use crate::support::Folder;

#[test]
fn bad_levels_are_named() {
    let wall = "v 0 0 0\nv 9 0 0\nv 9 9 0\nf 1 2 3\n";
    let folder = Folder::with(&[
        ("empty.obj", ""),
        ("bad.obj", "v 0 0 0\nf 1 2 3"),
        ("bad.wkt", "POLYGON ((0"),
        ("wall.obj", wall),
    ]);
    for level in ["absent.obj", "empty.obj", "bad.obj", "bad.wkt", "wall.obj"] {
        folder.fail(&format!("run {level}"), 1, &[level]);
        folder.fail(&format!("bake {level} -o a.navmesh"), 1, &[level]);
    }
    folder.fail("run wall.obj", 1, &["walkable"]);
    folder.fail("run cty", 1, &["did you mean `city`"]);
    assert_eq!(folder.file_count(), 4);
}

#[test]
fn bad_scenes_are_named_with_place_and_cause() {
    let floor = "[level]\nwkt = 'POLYGON ((0 0, 9 0, 9 9, 0 9, 0 0))'\n";
    let cases = [
        ("", "empty"),
        ("dt = ", "a.toml:1:"),
        ("[agent]\nradius = -1", "a.toml:2:10: `radius`"),
        ("duration = inf", "`duration`: must be a finite"),
        ("[[group]]\ncount = 1\npriority = 100", "priority"),
        ("[[group]]\ncount = 99999999999", "more than"),
        ("[[group]]\nto = 'random'", "[[group]] number 1: give either"),
        ("[[group]]\ncount = 3\nto = [[0, 0, 0], [1, 0, 0]]", "2 points for 3 agents"),
        ("[[obstacle]]\nradius = 1", "[[obstacle]] number 1"),
        (&format!("{floor}[[group]]\nat = [[4, 0, 4], [40, 0, 4]]"), "point 2 of `at`"),
        (&format!("{floor}[[link]]\nfrom = [4, 0, 4]\nto = [40, 0, 4]"), "[[link]] number 1"),
        (
            &format!("{floor}[[volume]]\nmin = [0, 0, 0]\nmax = [1, 1, 1]\narea = 'jmp'"),
            "did you mean `jump`",
        ),
    ];
    for (scene, cause) in cases {
        Folder::with(&[("a.toml", scene)]).fail("run a.toml", 1, &["a.toml", cause]);
    }
}

#[test]
fn a_wrong_call_exits_with_two() {
    let calls = [
        "",
        "run",
        "run yard --threads 0",
        "run yard --agents -1",
        "run yard --simd mmx",
        "bake a.obj -o b --radius nan",
    ];
    for call in calls {
        Folder::with(&[]).fail(call, 2, &[]);
    }
}
