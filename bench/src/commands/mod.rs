//! The subcommands, one to a file.

mod bake;
mod bench;
mod engine;
mod floor;
mod level;
mod paths;
mod run;

use std::ffi::OsString;

use anyhow::{Result, bail};
use clap::Parser;

use crate::output::{self, ReaderLeft};

/// Steps, draws and measures very large crowds on navigation meshes.
#[derive(clap::Parser)]
#[command(name = "throng", version)]
pub enum Command {
    /// Run a scene, and report its speed and how well the crowd moved
    Run(Box<run::Arguments>),
    /// Bake a level into a navigation mesh file
    Bake(bake::Arguments),
    /// Answer a file of path queries on a level
    Paths(paths::Arguments),
    /// Time scenes, alone or beside other crowd simulators
    Bench(bench::Arguments),
}

impl Command {
    /// Does what was asked.
    pub fn execute(&self) -> Result<()> {
        match self {
            Self::Run(arguments) => run::execute(arguments),
            Self::Bench(arguments) => bench::execute(arguments),
            Self::Bake(arguments) => bake::execute(arguments),
            Self::Paths(arguments) => paths::execute(arguments),
        }
    }
}

/// The whole command, for its `words` with its own name first. Returns the exit code, but for a wrong call, for help and
/// for Ctrl-C, which end the process.
pub fn main(words: impl IntoIterator<Item = OsString>) -> u8 {
    let command = Command::parse_from(words);
    match output::discard_on_interrupt().and_then(|()| command.execute()) {
        Err(error) if !error.is::<ReaderLeft>() => {
            output::remark(&format!("{error:#}"));
            1
        }
        _ => 0,
    }
}

/// What `throng run --json` prints for these further `words`. It fails once `goes_on`, which is asked on every tick, says no.
pub fn report(words: Vec<OsString>, goes_on: &mut dyn FnMut() -> bool) -> Result<String> {
    match Command::try_parse_from(["throng", "run", "--json"].map(OsString::from).into_iter().chain(words))? {
        Command::Run(arguments) => run::results(&arguments, goes_on),
        _ => bail!("this is no call of `throng run`"),
    }
}
