//! `throng bake`.

use std::fmt::Write;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use glam::Vec3;
use serde_json::json;
use throng_nav::{Island, NavMesh, NavMeshData, NavMeshLink};

use super::floor::{self, Floor};
use super::level::LevelArguments;
use crate::output::{self, OutputFile};
use crate::scene::Finite;
use crate::view::{self, Backdrop};

/// The text lists this many islands, and sums up the rest.
const LISTED_ISLANDS: usize = 10;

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
    /// Draw only the floor at this height: the ground within half an agent's height of it, or between two heights
    #[arg(long, value_name = "Y|LOW,HIGH", requires = "png", allow_hyphen_values = true)]
    floor: Option<Floor>,
    /// Keep only the ground that can be reached from this point. Give it again for more points
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    reachable_from: Vec<Vec3>,
    /// Print the results, with every island and link, as one JSON object
    #[arg(long)]
    json: bool,
}

fn numbers(text: &str) -> Result<Vec<f32>, String> {
    text.split(',').map(|number| Ok(number.trim().parse::<Finite>()?.0)).collect()
}

fn point(text: &str) -> Result<Vec3, String> {
    Ok(Vec3::from_array(
        numbers(text)?.try_into().map_err(|_| "must be three numbers with commas between them")?,
    ))
}

pub fn execute(arguments: &Arguments) -> Result<()> {
    let mut mesh_file = OutputFile::create(&arguments.output)?;
    let mut picture = arguments.png.as_deref().map(OutputFile::create).transpose()?;
    let started = Instant::now();
    let mut data = arguments.level.mesh(&arguments.level.geometry()?)?;
    if !arguments.reachable_from.is_empty() {
        data = data.reachable_from(arguments.reachable_from.iter().copied()).context("--reachable-from")?;
    }
    let seconds = started.elapsed().as_secs_f64();
    mesh_file.append_bytes(&data.to_bytes())?;
    if let Some(picture) = &mut picture {
        picture.append_bytes(&draw(&data, arguments.floor)?)?;
    }
    OutputFile::commit(picture.into_iter().chain([mesh_file]))?;
    output::print(&if arguments.json { json_report(&data, seconds) } else { text_report(&data, seconds)? })
}

fn draw(data: &NavMeshData, floor: Option<Floor>) -> Result<Vec<u8>> {
    let mesh = NavMesh::from(data.clone());
    let whole = Backdrop::of_mesh(&mesh);
    let Some(floor) = floor else { return view::mesh_png(&whole, &whole) };
    let part = floor::ground(&mesh, floor.heights(data.settings().height))?;
    view::mesh_png(&part, &whole)
}

fn text_report(data: &NavMeshData, seconds: f64) -> Result<String> {
    let (polygons, tiles, islands) = (data.polygon_count(), data.tile_cells().count(), data.islands());
    let area = |islands: &[Island]| islands.iter().map(|island| f64::from(island.area)).sum::<f64>();
    let mut text = format!("{polygons} polygons in {tiles} tiles, {seconds:.2} s\n");
    if data.settings().drop_height > 0.0 || data.settings().jump_distance > 0.0 {
        let jumps = data.links().filter(|link| link.two_way).count();
        writeln!(text, "{} drops and {jumps} jumps", data.links().count() - jumps)?;
    }
    let noun = if islands.len() == 1 { "island" } else { "islands" };
    writeln!(text, "{} {noun}, {:.1} m²", islands.len(), area(&islands))?;
    let (listed, rest) = islands.split_at(islands.len().min(LISTED_ISLANDS));
    for Island { area, point, bounds, .. } in listed {
        let (Vec3 { x, y, z }, low, high) = (point, bounds.min.y, bounds.max.y);
        writeln!(text, "{area:>12.1} m² at {x:.2},{y:.2},{z:.2}, from y = {low:.2} to {high:.2}")?;
    }
    if !rest.is_empty() {
        writeln!(text, "{:>12.1} m² in {} more, which --json lists", area(rest), rest.len())?;
    }
    Ok(text)
}

fn json_report(data: &NavMeshData, seconds: f64) -> String {
    let island = |island: Island| {
        json!({
            "area": island.area,
            "polygons": island.polygon_count,
            "point": island.point.to_array(),
            "min": island.bounds.min.to_array(),
            "max": island.bounds.max.to_array(),
        })
    };
    let link = |link: NavMeshLink| {
        let kind = if link.two_way { "jump" } else { "drop" };
        json!({"kind": kind, "from": link.from.to_array(), "to": link.to.to_array(), "width": link.width})
    };
    let report = json!({
        "polygons": data.polygon_count(),
        "tiles": data.tile_cells().count(),
        "seconds": seconds,
        "islands": data.islands().into_iter().map(island).collect::<Vec<_>>(),
        "links": data.links().map(link).collect::<Vec<_>>(),
    });
    format!("{report}\n")
}
