//! `throng paths`.

mod compare;
mod limits;
mod queries;

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use throng_nav::{Level, NavMesh, NavMeshQueryFilter, PathStatus, Planner};

use self::limits::LimitsMet;
use self::queries::Query;
use super::level::LevelArguments;
use crate::scene::Geometry;
use crate::{output, progress};

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Arguments {
    #[command(flatten)]
    level: LevelArguments,
    /// A Moving AI .scen, or a CSV with the columns sx,sy,sz,gx,gy,gz
    #[arg(long, value_name = "FILE", required_unless_present = "random")]
    queries: Option<PathBuf>,
    /// Ask about this many seeded pairs of connected points instead
    #[arg(long, value_name = "N", conflicts_with = "queries", value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    random: Option<u32>,
    /// Print lengths and times beside those of Detour's findPath on the same polygons, instead of the rows
    #[arg(long)]
    compare: bool,
    /// Who finds the paths: throng, or detour for Detour's findPath
    #[arg(long, value_name = "NAME", default_value_t, conflicts_with = "compare")]
    planner: Planner,
}

pub fn execute(arguments: &Arguments) -> Result<()> {
    let read = |path: &PathBuf| {
        queries::read(path, arguments.level.scale()).with_context(|| path.display().to_string())
    };
    let listed = arguments.queries.as_ref().map(read).transpose()?;
    let geometry = arguments.level.geometry()?;
    if let (Geometry::Raw(level, _), Some(file), Some(queries)) = (&geometry, &arguments.queries, &listed) {
        check_map_size(level, queries).with_context(|| file.display().to_string())?;
    }
    let data = arguments.level.mesh(&geometry)?;
    let filter = NavMeshQueryFilter::default().with_agent_type(data.settings().agent_type);
    let mesh = NavMesh::from(data.clone());
    let queries = listed.unwrap_or_else(|| random_queries(&mesh, &filter, arguments.random.unwrap_or(0)));
    if arguments.compare {
        return output::print(&compare::report(&data, &mesh, &filter, &queries)?);
    }
    let mut table = String::from("index,status,length,corners\n");
    let mut limits = LimitsMet::of_mesh(&mesh, arguments.planner);
    let bar = progress::bar("searching", queries.len() as u64);
    for (index, query) in bar.wrap_iter(queries.iter()).enumerate() {
        let path =
            mesh.find_path_with(arguments.planner, query.start, query.goal, &filter).unwrap_or_default();
        limits.count(index, &path);
        let status = match path.status() {
            PathStatus::Complete => "complete",
            PathStatus::Partial => "partial",
            _ => "invalid",
        };
        writeln!(table, "{index},{status},{:.4},{}", path.length(), path.corners().len())?;
    }
    limits.warn();
    output::print(&table)
}

fn check_map_size(level: &Level, queries: &[Query]) -> Result<()> {
    let Some([width, height]) = level.grid_size() else { return Ok(()) };
    let mut sizes = queries.iter().filter_map(|query| Some(query.octile?.map_size));
    if let Some([across, down]) = sizes.find(|&size| size != [width as f32, height as f32]) {
        bail!("its queries are for a map of {across} x {down} cells, but the level has {width} x {height}");
    }
    Ok(())
}

fn random_queries(mesh: &NavMesh, filter: &NavMeshQueryFilter, count: u32) -> Vec<Query> {
    let query = |seed: u64| {
        let start = mesh.random_point(seed, filter)?;
        let goal = mesh.random_reachable_point(start, !seed, filter)?;
        Some(Query { start: start.position, goal: goal.position, octile: None })
    };
    (0..u64::from(count)).filter_map(query).collect()
}
