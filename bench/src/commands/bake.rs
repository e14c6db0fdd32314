//! `throng bake`.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use throng_nav::NavMesh;

use super::level::LevelArguments;
use crate::output::{self, OutputFile};
use crate::view::{self, Backdrop};

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Arguments {
    #[command(flatten)]
    level: LevelArguments,
    /// The mesh file to write
    #[arg(short, long, value_name = "FILE.navmesh")]
    output: PathBuf,
    /// Draw the mesh from above
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
}

pub fn execute(arguments: &Arguments) -> Result<()> {
    let mut mesh_file = OutputFile::create(&arguments.output)?;
    let mut picture = arguments.png.as_deref().map(OutputFile::create).transpose()?;
    let started = Instant::now();
    let data = arguments.level.mesh()?;
    let seconds = started.elapsed().as_secs_f64();
    mesh_file.append_bytes(&data.to_bytes())?;
    if let Some(picture) = &mut picture {
        picture.append_bytes(&view::mesh_png(&Backdrop::of_mesh(&NavMesh::from(data.clone())))?)?;
    }
    OutputFile::commit(picture.into_iter().chain([mesh_file]))?;
    let (polygons, tiles) = (data.polygon_count(), data.tile_cells().count());
    output::print(&format!("{polygons} polygons in {tiles} tiles, {seconds:.2} s\n"))
}
