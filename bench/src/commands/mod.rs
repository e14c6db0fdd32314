//! The subcommands, one to a file.

mod bake;
mod level;
mod paths;

use anyhow::Result;

/// Steps, draws and measures very large crowds on navigation meshes.
#[derive(clap::Parser)]
#[command(name = "throng", version)]
pub enum Command {
    /// Bake a level into a navigation mesh file
    Bake(bake::Arguments),
    /// Answer a file of path queries on a level
    Paths(paths::Arguments),
}

impl Command {
    /// Does what was asked.
    pub fn execute(&self) -> Result<()> {
        match self {
            Self::Bake(arguments) => bake::execute(arguments),
            Self::Paths(arguments) => paths::execute(arguments),
        }
    }
}
