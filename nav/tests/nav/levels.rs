//! Level files, as people and their tools save them.

use crate::support::*;

pub const OBJ: &str =
    "# a floor\nmtllib absent.mtl\nv 0 0 0\nv 0 0 8\nv 9 0 8\nv 9 0 0\nusemtl stone\nf 1 2 3 4\n";
pub const MAP: &str = "type octile\nheight 3\nwidth 4\nmap\n....\n.@..\n...T\n";
pub const WKT: &str = "POLYGON ((0 0, 9 0, 9 8, 0 8, 0 0),\n (3 3, 4 3, 4 4, 3 3))\n";
/// The floats of the four corners of `OBJ`, then the indices 0 1 2 0 2 3 and 2, as bytes.
const BUFFER: &str = "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAABBAAAQQQAAAAAAAABBAAAQQQAAAAAAAAAAAAECAAIDAg==";

fn triangles(level: &Level) -> Vec<[Vec3; 3]> {
    level.sources.iter().flat_map(NavMeshBuildSource::triangles).collect()
}

/// The square metres that face up, less those that face down, and the sum of both.
fn facing(level: &Level) -> (f32, f32) {
    let areas = || triangles(level).into_iter().map(|[a, b, c]| (b - a).cross(c - a).y / 2.0);
    (areas().sum(), areas().map(f32::abs).sum())
}

pub fn gltf(nodes: &str, primitive: &str) -> String {
    format!(
        r#"{{"asset":{{"version":"2.0"}},"extensionsRequired":["EXT_texture_webp"],"scenes":[{{"nodes":[0]}}],
"nodes":[{nodes}],"meshes":[{{"primitives":[{{{primitive},"material":4}}]}}],"images":[{{"uri":"absent.png"}}],
"buffers":[{{"byteLength":55,"uri":"data:application/octet-stream;base64,{BUFFER}"}}],
"bufferViews":[{{"buffer":0,"byteLength":48}},{{"buffer":0,"byteOffset":48,"byteLength":7}}],
"accessors":[{{"bufferView":0,"componentType":5126,"count":4,"type":"VEC3"}},
{{"bufferView":1,"componentType":5121,"count":6,"type":"SCALAR"}},
{{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3","sparse":{{"count":1,
"indices":{{"bufferView":1,"byteOffset":6,"componentType":5121}},"values":{{"bufferView":0,"byteOffset":36}}}}}}]}}"#
    )
}

pub const INDEXED: &str = r#""attributes":{"POSITION":0},"indices":1"#;

pub fn glb() -> Vec<u8> {
    let mut json = gltf(r#"{"mesh":0}"#, INDEXED)
        .replace(&format!(r#","uri":"data:application/octet-stream;base64,{BUFFER}""#), "");
    json += &" ".repeat(json.len().next_multiple_of(4) - json.len());
    let corners =
        [0f32, 0.0, 0.0, 0.0, 0.0, 8.0, 9.0, 0.0, 8.0, 9.0, 0.0, 0.0].map(f32::to_le_bytes).concat();
    let word = |value: usize| (value as u32).to_le_bytes();
    let head = [*b"glTF", word(2), word(json.len() + 84), word(json.len()), *b"JSON"].concat();
    [&head, json.as_bytes(), &word(56), b"BIN\0", &corners, &[0, 1, 2, 0, 2, 3, 2, 0]].concat()
}

#[test]
fn text_levels_read_the_same_however_they_were_saved() {
    for (ending, text) in [("obj", OBJ), ("map", MAP), ("wkt", WKT)] {
        let clean = triangles(&load(&format!("level.{ending}"), text).unwrap());
        let variants: [Vec<u8>; 10] = [
            text.replace('\n', "\r\n").into(),
            text.replace('\n', "\r").into(),
            format!("\u{feff}{text}").into(),
            text.replace(' ', "\t").into(),
            text.replace('\n', " \n\n").into(),
            text.trim_end().into(),
            [b"# caf\xe9\n", text.as_bytes()].concat(),
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
            text.replace('\n', "\n\u{feff}").into(),
        ];
        for (index, variant) in variants.iter().enumerate() {
            let level = load(&format!("LEVEL.{}", ending.to_uppercase()), variant).unwrap();
            assert_eq!(triangles(&level), clean, "variant {index} of .{ending}");
        }
    }
}

#[test]
fn utf_16_without_its_mark_is_refused() {
    for (name, text) in [("a.obj", OBJ), ("a.map", MAP), ("a.wkt", WKT), ("a.gltf", "{}")] {
        for unit in [u16::to_le_bytes, u16::to_be_bytes] {
            let bytes: Vec<u8> = text.encode_utf16().flat_map(unit).collect();
            assert_says(load(name, bytes).unwrap_err(), &[name, "byte-order mark", "save it as UTF-8"]);
        }
    }
}

#[test]
fn obj_faces_may_use_negative_indices_and_other_attributes() {
    let clean = triangles(&load("a.obj", OBJ).unwrap());
    for face in ["f -4 -3 -2 -1", "f 1/1/1 2//5 3/2 4 # quad", "f 1 2 \\\n 3 4"] {
        assert_eq!(triangles(&load("a.obj", OBJ.replace("f 1 2 3 4", face)).unwrap()), clean);
    }
}

#[test]
fn a_concave_obj_face_covers_only_itself_from_whichever_corner() {
    let corners = [(0, 0), (0, 6), (2, 6), (2, 2), (4, 2), (4, 6), (6, 6), (6, 0), (3, 0)];
    let vertices: String = corners.iter().map(|(x, z)| format!("v {x} 0 {z}\n")).collect();
    for start in 0..9 {
        let face: String = (0..9).map(|i| format!(" {}", (start + i) % 9 + 1)).collect();
        assert_eq!(facing(&load("u.obj", format!("{vertices}f{face}")).unwrap()), (28.0, 28.0));
    }
}

#[test]
fn wkt_takes_holes_collections_and_either_winding() {
    assert_eq!(facing(&Level::from_wkt(WKT).unwrap()), (71.5, 71.5));
    let two =
        "SRID=3857;MultiPolygon Z (((0 0 1, 0 2 1, 2 2 1, 2 0 1)), ((1 1 0, 3 1 0, 3 3 0, 1 3 0)), EMPTY)";
    assert_eq!(facing(&Level::from_wkt(two).unwrap()), (7.0, 7.0));
    let collection = Level::from_wkt(&format!("GEOMETRYCOLLECTION ({WKT})")).unwrap();
    assert_eq!(collection.bounds(), Some(Bounds::new([0.0; 3], [9.0, 0.0, 8.0])));
}

#[test]
fn gltf_takes_transforms_strips_fans_and_sparse_or_no_indices() {
    let read = |nodes: &str, primitive: &str| load("a.gltf", gltf(nodes, primitive)).unwrap();
    let plain = read(r#"{"mesh":0}"#, INDEXED);
    assert_eq!(triangles(&plain), triangles(&load("a.obj", OBJ).unwrap()));
    assert_eq!(triangles(&plain), triangles(&load("a.GLB", glb()).unwrap()));

    let mirrored = read(r#"{"children":[1],"translation":[1,2,3]},{"mesh":0,"scale":[-2,1,1]}"#, INDEXED);
    assert_eq!(
        (facing(&mirrored), mirrored.bounds()),
        ((144.0, 144.0), Some(Bounds::new([-17.0, 2.0, 3.0], [1.0, 2.0, 11.0])))
    );
    let turned = read(r#"{"mesh":0,"matrix":[0,0,-1,0, 0,1,0,0, 1,0,0,0, 0,5,0,1]}"#, INDEXED);
    assert_eq!(turned.bounds(), Some(Bounds::new([0.0, 5.0, -9.0], [8.0, 5.0, 0.0])));

    let unindexed = |mode: u8, accessor: u8| {
        read(r#"{"mesh":0}"#, &format!(r#""attributes":{{"POSITION":{accessor}}},"mode":{mode}"#))
    };
    let [a, b, c, d] = [[0.0, 0.0], [0.0, 8.0], [9.0, 8.0], [9.0, 0.0]].map(|[x, z]| Vec3::new(x, 0.0, z));
    assert_eq!(triangles(&unindexed(5, 0)), [[a, b, c], [b, d, c]]);
    assert_eq!(triangles(&unindexed(6, 0)), [[a, b, c], [a, c, d]]);
    assert_eq!(triangles(&unindexed(4, 2)), [[a, b, d]]);
}

#[test]
fn a_malformed_level_names_the_file_the_place_and_the_cause() {
    let plain = gltf(r#"{"mesh":0}"#, INDEXED);
    let cases: [(&str, String, &[&str]); 19] = [
        ("a.obj", String::new(), &["empty"]),
        ("a.fbx", OBJ.into(), &[".gltf"]),
        ("a.obj", "v 0 0 0\n".into(), &["no faces"]),
        ("a.obj", OBJ.replace("v 9 0 8", "v 9,5 0 8"), &["line 5", "decimal comma"]),
        ("a.obj", OBJ.replace("v 9 0 8", "v 9 nan 8"), &["line 5", "finite"]),
        ("a.obj", OBJ.replace("3 4", "3 5"), &["line 8", "vertex 5"]),
        ("a.obj", OBJ.replace("f 1", "f 0"), &["line 8", "counts from 1"]),
        ("a.map", MAP.replace(".@..", ".@."), &["line 6", "3 cells"]),
        ("a.map", MAP.replace('@', "?"), &["line 6, column 2"]),
        ("a.map", MAP.replace("height 3", "height 4"), &["after 3 rows"]),
        ("a.map", MAP.replace("height 3", "height 99999999999"), &["line 4", "limit"]),
        ("a.wkt", WKT.replace("4 4,", "4 x,"), &["line 2, column 15", "`x`"]),
        ("a.wkt", "LINESTRING (0 0, 1 1)".into(), &["POLYGON"]),
        ("a.wkt", "GEOMETRYCOLLECTION (".repeat(100_000), &["nested"]),
        (
            "a.gltf",
            plain.replace("EXT_texture_webp", "KHR_draco_mesh_compression"),
            &["Draco", "without compression"],
        ),
        ("a.gltf", plain.replace("\"count\":4", "\"count\":40"), &["mesh 0", "buffer view 0"]),
        ("a.gltf", plain.replace("data:application/octet-stream;base64,", "absent"), &["buffer 0", "absent"]),
        ("a.gltf", gltf(r#"{"mesh":0,"children":[0]}"#, INDEXED), &["node 0", "ancestor"]),
        ("a.gltf", plain[..200].into(), &["line 2"]),
    ];
    for (name, contents, parts) in cases {
        assert_says(load(name, contents).unwrap_err(), &[&[name], parts].concat());
    }
    assert_says(Level::load("absent/level.obj").unwrap_err(), &["absent/level.obj"]);
}

#[test]
fn an_unknown_height_in_wkt_is_dropped() {
    let level = Level::from_wkt("POLYGON ZM ((0 0 NaN 1, 2 0 nan inf, 2 2 -NaN 0, 0 0 NaN NaN))").unwrap();
    assert_eq!(facing(&level), (2.0, 2.0));
    assert_says(Level::from_wkt("POLYGON Z ((0 NaN 0, 2 0 0, 2 2 0))").unwrap_err(), &["finite"]);
}

#[test]
fn gltf_is_read_whatever_else_the_specification_allows_in_it() {
    let plain = gltf(r#"{"mesh":0}"#, INDEXED);
    let clean = triangles(&load("a.gltf", &plain).unwrap());
    let edits = [
        (r#"{"nodes":[0]}"#, r#"{"nodes":[0]},{"name":"spare"}"#),
        (r#"{"nodes":[0]}"#, r#"{},{"nodes":[0.0]}"#),
        (r#""count":4"#, r#""count":4.0"#),
        ("5126", "5.126e3"),
        (r#""images""#, r#""animations":[{"channels":[{"target":{"path":"pointer"}}]}],"images""#),
        (r#""images""#, r#""textures":[{}],"cameras":[{"type":"new"}],"extras":7,"images""#),
        (r#""POSITION":0"#, r#""POSITION":0,"_MINE":1,"KHR_other:THING":1"#),
    ];
    for (old, new) in edits {
        let level = load("a.gltf", plain.replace(old, new)).unwrap();
        assert!(plain.contains(old) && triangles(&level) == clean && level.warnings().is_empty(), "{new}");
    }
    assert_says(
        load("a.gltf", plain.replace(r#""count":4"#, r#""count":4.5"#)).unwrap_err(),
        &["4.5", "line"],
    );
    let unknown = load("a.gltf", plain.replace("EXT_texture_webp", "EXT_new_shapes")).unwrap();
    assert_says(&Baker::new(&unknown, &settings()).warnings()[0], &["a.gltf", "EXT_new_shapes"]);
}

#[test]
fn gltf_meshes_take_their_skins_morph_weights_and_instances() {
    use base64::Engine;
    let bounds = |text: String| load("a.gltf", text).unwrap().bounds().unwrap();
    let morphing = format!(r#"{INDEXED},"targets":[{{"POSITION":0}}]"#);
    assert_eq!(bounds(gltf(r#"{"mesh":0}"#, &morphing)).max, Vec3::new(9.0, 0.0, 8.0));
    assert_eq!(bounds(gltf(r#"{"mesh":0,"weights":[0.5]}"#, &morphing)).max, Vec3::new(13.5, 0.0, 12.0));

    let copied = r#"{"mesh":0,"scale":[2,1,1],"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"TRANSLATION":0}}}}"#;
    assert_eq!(bounds(gltf(copied, INDEXED)), Bounds::new([0.0; 3], [36.0, 0.0, 16.0]));

    // Four vertices that follow joint 0, which was bound 2 m up and is now 5 m up.
    let bind = glam::Mat4::from_translation(Vec3::Y * -2.0).to_cols_array();
    let numbers: Vec<u8> = [[1.0, 0.0, 0.0, 0.0].repeat(4), bind.into()]
        .concat()
        .into_iter()
        .flat_map(f32::to_le_bytes)
        .collect();
    let data = base64::engine::general_purpose::STANDARD.encode(numbers);
    let nodes = r#"{"children":[1,2],"translation":[0,1,0]},{"mesh":0,"skin":0,"translation":[100,0,0]},{"translation":[0,4,0]}"#;
    let mut skinned: serde_json::Value =
        gltf(nodes, r#""attributes":{"POSITION":0,"JOINTS_0":3,"WEIGHTS_0":4},"indices":1"#).parse().unwrap();
    let mut add = |list: &str, item: &str| skinned[list].as_array_mut().unwrap().push(item.parse().unwrap());
    add("buffers", &format!(r#"{{"byteLength":128,"uri":"data:application/gltf-buffer;base64,{data}"}}"#));
    add("bufferViews", r#"{"buffer":1,"byteLength":128}"#);
    add("accessors", r#"{"componentType":5121,"count":4,"type":"VEC4"}"#);
    add("accessors", r#"{"bufferView":2,"componentType":5126,"count":4,"type":"VEC4"}"#);
    add("accessors", r#"{"bufferView":2,"byteOffset":64,"componentType":5126,"count":1,"type":"MAT4"}"#);
    skinned["skins"] = r#"[{"joints":[2],"inverseBindMatrices":5}]"#.parse().unwrap();
    assert_eq!(bounds(skinned.to_string()), Bounds::new([0.0, 3.0, 0.0], [9.0, 3.0, 8.0]));
}
