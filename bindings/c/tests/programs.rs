//! Compiles the C programs beside this file against the libraries, and runs them.

#![cfg(unix)]

use std::path::Path;
use std::process::Command;

#[path = "../examples/crossing/scene.rs"]
mod scene;

const C: [&str; 4] = ["cc", "-std=c99", "-x", "c"];
const CPP: [&str; 4] = ["c++", "-std=c++11", "-x", "c++"];

#[derive(Clone, Copy, Debug)]
enum Linking {
    Shared,
    Static,
}

fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn run(name: &str, [compiler, language @ ..]: [&str; 4], linking: Linking) -> String {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    // Cargo leaves the libraries beside the test.
    let test = std::env::current_exe().unwrap();
    let libraries = test.parent().unwrap();
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}-{compiler}-{linking:?}"));
    let mut compile = Command::new(compiler);
    compile.args(["-Wall", "-Wextra", "-Wpadded", "-pedantic", "-Werror", "-I"]).arg(root.join("include"));
    compile.args(language).arg(root.join(format!("tests/{name}.c"))).args(["-x", "none", "-o"]).arg(&program);
    match linking {
        Linking::Shared => compile
            .arg("-L")
            .arg(libraries)
            .args(["-lthrong_c", "-lm"])
            .arg(format!("-Wl,-rpath,{}", libraries.display())),
        Linking::Static => {
            let cpp_runtime = if cfg!(target_vendor = "apple") { "-lc++" } else { "-lstdc++" };
            compile.arg(libraries.join("libthrong_c.a")).args([cpp_runtime, "-lm", "-lpthread", "-ldl"])
        }
    };
    output_of(&mut compile);
    // Cargo's search path may lead to an older copy of the library.
    output_of(Command::new(program).current_dir(env!("CARGO_TARGET_TMPDIR")).env_remove("LD_LIBRARY_PATH"))
}

#[test]
fn c_and_rust_agree_on_the_hash_of_every_step() {
    let expected = scene::hashes().unwrap();
    for (language, linking) in [(C, Linking::Shared), (C, Linking::Static), (CPP, Linking::Shared)] {
        assert!(run("crossing", language, linking) == expected, "{language:?}, {linking:?}");
    }
}

#[test]
fn calls_do_what_they_say_and_refuse_bad_arguments() {
    run("calls", C, Linking::Shared);
}

#[test]
fn orders_and_edits_take_effect() {
    run("orders", C, Linking::Shared);
}

#[test]
fn groups_march_and_agents_are_found_and_drawn() {
    run("squads", C, Linking::Shared);
}

#[test]
fn detour_plans_and_a_save_opens_on_an_edited_level() {
    run("levels", C, Linking::Shared);
}

#[test]
fn the_quickest_destination_is_taken_and_areas_have_speeds() {
    run("study", C, Linking::Shared);
}

#[test]
fn joined_pieces_are_walked_across() {
    run("pieces", C, Linking::Shared);
}

#[test]
fn files_are_read_tiles_streamed_paths_given_and_the_hand_off_told() {
    run("world", C, Linking::Shared);
}

#[test]
fn a_handle_of_another_kind_does_not_compile() {
    for [compiler, language @ ..] in [C, CPP] {
        let compiles = |handle: &str| {
            let mut compile = Command::new(compiler);
            compile.current_dir(env!("CARGO_MANIFEST_DIR")).args(language).arg(format!("-DHANDLE={handle}"));
            compile.args(["-fsyntax-only", "-Iinclude", "tests/mix_up.c"]).output().unwrap().status.success()
        };
        assert!(compiles("ThrongAgentId"));
        assert_eq!(["ThrongLinkId", "ThrongCrowd", "uint64_t"].map(compiles), [false; 3]);
    }
}
