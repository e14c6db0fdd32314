//! The subcommands, one to a file.

mod bake;
mod bench;
mod engine;
mod floor;
mod level;
mod paths;
mod run;

use anyhow::Result;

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
