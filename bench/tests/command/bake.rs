//! `throng bake` and `throng paths`: what they report, draw and refuse.

use crate::support::Folder;

/// A floor of 20 m, and a roof of 6 m that is 4 m above it.
const HOUSE: &str =
    "v 0 0 0\nv 0 0 20\nv 20 0 20\nv 20 0 0\nf 1 2 3 4\nv 2 4 2\nv 2 4 8\nv 8 4 8\nv 8 4 2\nf 5 6 7 8\n";

#[test]
fn a_bake_lists_its_islands_and_keeps_those_in_reach() {
    let folder = Folder::with(&[("a.obj", HOUSE)]);
    let text = folder.succeed("bake a.obj -o a.navmesh");
    assert!(text.contains("2 islands") && text.contains("m² at 5.00,4.08,5.00"), "{text}");
    let areas = |line: &str| -> Vec<f64> {
        folder.json(line)["islands"].as_array().unwrap().iter().map(|i| i["area"].as_f64().unwrap()).collect()
    };
    let all = areas("bake a.obj -o a.navmesh");
    assert!((345.0..362.0).contains(&all[0]) && (21.0..26.0).contains(&all[1]), "{all:?}");
    assert_eq!(areas("bake a.obj -o b.navmesh --reachable-from 5,0,5"), all[..1]);
    assert_eq!(areas("bake a.navmesh -o b.navmesh --reachable-from 5,4,5"), all[1..]);
    assert_eq!(areas("bake a.obj -o b.navmesh --reachable-from 5,4,5 --reachable-from 5,0,5"), all);
    folder.fail(
        "bake a.obj -o b.navmesh --reachable-from -9,0,5",
        1,
        &["--reachable-from", "nearest ground"],
    );
    folder.fail("bake a.obj -o b.navmesh --reachable-from 5,5", 2, &["three numbers"]);
}

#[test]
fn a_picture_shows_one_floor_in_the_frame_of_all() {
    let folder = Folder::with(&[("a.obj", HOUSE)]);
    let covered = |floor: &str| {
        folder.succeed(&format!("bake a.obj -o a.navmesh --png a.png --floor {floor}"));
        let picture = tiny_skia::Pixmap::load_png(folder.path("a.png")).unwrap();
        picture.pixels().iter().filter(|&pixel| *pixel != picture.pixels()[0]).count() as f32
    };
    let (ground, roof) = (covered("0"), covered("4"));
    assert!((13.0..17.0).contains(&(ground / roof)) && covered("-1,9") == ground, "{ground} and {roof}");
    folder.fail("bake a.obj -o a.navmesh --png a.png --floor 9", 1, &["no ground", "4.08"]);
}

#[test]
fn no_output_replaces_an_input() {
    let gltf = r#"{"asset":{"version":"2.0"},"nodes":[{"mesh":0}],"meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],
        "accessors":[{"bufferView":0,"componentType":5121,"count":3,"type":"VEC3"}],
        "bufferViews":[{"buffer":0,"byteLength":9}],"buffers":[{"byteLength":9,"uri":"g.bin"}]}"#;
    let scene = "[level]\nfile = \"a.obj\"\n[[group]]\nat = [[9, 0, 9]]";
    let files = [("a.obj", HOUSE), ("s.toml", scene), ("g.gltf", gltf), ("g.bin", "AAAAAZZAA")];
    let folder = Folder::with(&files);
    std::fs::create_dir(folder.path("sub")).unwrap();
    for line in [
        "bake a.obj -o a.obj",
        "bake a.obj -o m.navmesh --png sub/../a.obj",
        "bake g.gltf -o g.bin",
        "run s.toml --ticks 1 --csv ./s.toml",
        "run s.toml --ticks 1 --save a.obj",
        "run a.obj --ticks 1 --agents 2 --html a.obj",
        "bench s.toml --ticks 1 --save s.toml",
    ] {
        folder.fail(line, 1, &["cannot write", "also reads it"]);
        assert!(
            files.iter().all(|(name, text)| folder.read(name) == *text) && folder.file_count() == 5,
            "{line}"
        );
    }
    folder.fail("bake a.obj -o m --png sub/../m", 1, &["two outputs"]);
    folder.succeed("run s.toml --ticks 1 --save a.run");
    folder.fail("run s.toml --ticks 1 --resume a.run --csv a.run", 1, &["only --save"]);
    folder.succeed("run s.toml --ticks 1 --resume a.run --save a.run");
}

#[test]
fn a_scenario_for_a_map_of_another_size_is_refused() {
    let map = "type octile\nheight 3\nwidth 4\nmap\n....\n....\n@@@@\n";
    let files = [
        ("a.map", map),
        ("a.scen", "version 1\n0 a.map 4 3 0 0 3 0 3"),
        ("b.scen", "version 1\n0 a.map 8 6 0 0 3 0 3"),
    ];
    let folder = Folder::with(&files);
    assert!(folder.succeed("paths a.map --radius 0.25 --queries a.scen").contains("0,complete,3.0000"));
    folder.fail("paths a.map --radius 0.25 --queries b.scen", 1, &["b.scen", "8 x 6", "4 x 3"]);
}

#[test]
fn a_suspect_level_bakes_with_a_warning() {
    let folder = Folder::with(&[(
        "a.obj",
        "v 0 0 0\nv 30 0 0\nv 0 0 30\nv 0 20 0\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n",
    )]);
    folder.fail("bake a.obj -o a.navmesh", 0, &["warning: ", "inside out"]);
}

#[test]
fn a_crowd_takes_baked_drops_unless_their_area_is_forbidden() {
    let scene = "duration = 20\n[level]\nfile = \"a.obj\"\n[bake]\ndrop_height = 4.5\n\
        [[group]]\nat = [[4, 4, 4], [6, 4, 4], [5, 4, 6]]\nto = [[15, 0, 15], [17, 0, 15], [15, 0, 17]]\n";
    let careful = format!("{scene}forbidden_areas = [\"drop\"]\n");
    let folder = Folder::with(&[("a.obj", HOUSE), ("a.toml", scene), ("b.toml", &careful)]);
    assert_eq!(folder.json("run a.toml")["arrived"], 3);
    assert_eq!(folder.json("run b.toml")["arrived"], 0);
    assert!(folder.succeed("bake a.obj -o a.navmesh --drop-height 4.5").contains("4 drops and 0 jumps"));
}
