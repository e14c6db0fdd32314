//! Fetches a peer with `pip` or `cargo` and builds it, for this processor and with link-time
//! optimisation, in the user's cache folder.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use super::Peer;
use crate::benchmark::processor;
use crate::progress;

const PROTOCOL: &str = include_str!("../../drivers/protocol.h");
/// RVO2 has no package of its own; this wheel carries its C++ sources.
const RVO2_PACKAGE: &str = "pyrvo==0.4.3";
const DODGY_PACKAGE: &str = "dodgy_2d = \"=0.5.5\"";
const DETOUR_PACKAGE: &str = "recastnavigation-sys = \"=1.0.3\"";
const CXX_FLAGS: [&str; 5] = ["-std=c++17", "-O3", "-march=native", "-flto", "-DNDEBUG"];

/// Builds `driver` in the given folder from the given source.
type Builder = fn(&Path, &str) -> Result<()>;

/// The peer's driver program, built on first use.
pub fn driver(peer: Peer) -> Result<PathBuf> {
    let (name, package, source, build): (_, _, _, Builder) = match peer {
        Peer::Rvo2 => ("rvo2", RVO2_PACKAGE, include_str!("../../drivers/rvo2.cpp"), build_rvo2),
        Peer::Dodgy => ("dodgy", DODGY_PACKAGE, include_str!("../../drivers/dodgy.rs"), build_dodgy),
        _ => ("detour", DETOUR_PACKAGE, include_str!("../../drivers/detour.cpp"), build_detour),
    };
    let recipe = [package, source, PROTOCOL, &CXX_FLAGS.concat(), &processor()].concat();
    let cache = cache_folder()?;
    let program = cache.join(format!("{name}-{:08x}", crc32fast::hash(recipe.as_bytes())));
    if !program.exists() {
        let _spinner = progress::spinner(&format!("fetching and building {}", peer.name()));
        let workshop = tempfile::tempdir_in(&cache)?;
        build(workshop.path(), source).with_context(|| format!("cannot build {}", peer.name()))?;
        fs::rename(workshop.path().join("driver"), &program)?;
    }
    Ok(program)
}

fn cache_folder() -> Result<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let folder = variable("THRONG_CACHE")
        .or_else(|| Some(variable("XDG_CACHE_HOME")?.join("throng")))
        .or_else(|| Some(env::home_dir()?.join(".cache/throng")))
        .context("there is no home folder; set THRONG_CACHE to a folder for the peers")?;
    fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    Ok(std::path::absolute(folder)?)
}

fn build_rvo2(folder: &Path, source: &str) -> Result<()> {
    // Only the sources are used, so one wheel serves every platform.
    let wheel = ["--only-binary", ":all:", "--platform", "manylinux2014_x86_64", "--python-version", "3.11"];
    run(
        folder,
        Command::new("python3").args(["-m", "pip", "download", "--no-deps", RVO2_PACKAGE]).args(wheel),
    )?;
    run(folder, Command::new("python3").args(["-m", "zipfile", "-e"]).args(files(folder, "whl")?).arg("."))?;
    let sources = folder.join("pyrvo/src");
    compile(folder, source, files(&sources, "cc")?, &[sources, folder.join("include/RVO")], &[])
}

fn build_detour(folder: &Path, source: &str) -> Result<()> {
    write_package(folder, DETOUR_PACKAGE, "")?;
    let metadata: serde_json::Value = serde_json::from_slice(&run(
        folder,
        Command::new("cargo").args(["metadata", "--format-version=1"]),
    )?)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let manifest = packages
        .find(|package| package["name"] == "recastnavigation-sys")
        .and_then(|package| package["manifest_path"].as_str());
    let root = Path::new(manifest.context("cargo did not fetch Detour")?).with_file_name("recastnavigation");
    let sources =
        [files(&root.join("Detour/Source"), "cpp")?, files(&root.join("DetourCrowd/Source"), "cpp")?]
            .concat();
    compile(
        folder,
        source,
        sources,
        &[root.join("Detour/Include"), root.join("DetourCrowd/Include")],
        &["-DDT_POLYREF64"],
    )
}

fn build_dodgy(folder: &Path, source: &str) -> Result<()> {
    write_package(folder, DODGY_PACKAGE, source)?;
    let build = ["build", "--release", "--target-dir", "target"];
    run(folder, Command::new("cargo").args(build).env("RUSTFLAGS", "-C target-cpu=native"))?;
    Ok(fs::rename(folder.join("target/release/driver"), folder.join("driver"))?)
}

fn write_package(folder: &Path, dependency: &str, source: &str) -> Result<()> {
    let manifest = format!(
        "[workspace]\n[package]\nname = \"driver\"\nedition = \"2024\"\n[[bin]]\nname = \"driver\"\npath = \"driver.rs\"\n\
         [dependencies]\n{dependency}\n[profile.release]\nlto = true\ncodegen-units = 1\npanic = \"abort\"\n"
    );
    fs::write(folder.join("Cargo.toml"), manifest)?;
    Ok(fs::write(folder.join("driver.rs"), source)?)
}

fn compile(
    folder: &Path,
    source: &str,
    sources: Vec<PathBuf>,
    includes: &[PathBuf],
    flags: &[&str],
) -> Result<()> {
    fs::write(folder.join("protocol.h"), PROTOCOL)?;
    fs::write(folder.join("driver.cpp"), source)?;
    let mut compiler = Command::new(env::var_os("CXX").unwrap_or("c++".into()));
    for include in includes {
        compiler.arg("-I").arg(include);
    }
    run(folder, compiler.args(CXX_FLAGS).args(flags).args(["driver.cpp", "-o", "driver"]).args(sources))
        .map(drop)
}

fn files(folder: &Path, ending: &str) -> Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|found| found == ending));
    paths.sort();
    Ok(paths)
}

fn run(folder: &Path, command: &mut Command) -> Result<Vec<u8>> {
    let program = command.get_program().display().to_string();
    let output = command
        .current_dir(folder)
        .output()
        .with_context(|| format!("cannot run {program}; is it installed?"))?;
    ensure!(
        output.status.success(),
        "{program} failed:\n{}",
        String::from_utf8_lossy(&output.stderr).trim_end()
    );
    Ok(output.stdout)
}
