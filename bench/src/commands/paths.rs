//! `throng paths`.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use glam::Vec3;
use throng_nav::{NavMesh, NavMeshQueryFilter, PathStatus};

use super::level::LevelArguments;
use crate::scene::Finite;
use crate::{output, progress};

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Arguments {
    #[command(flatten)]
    level: LevelArguments,
    /// A Moving AI .scen, or a CSV with the columns sx,sy,sz,gx,gy,gz
    #[arg(long, value_name = "FILE")]
    queries: PathBuf,
}

pub fn execute(arguments: &Arguments) -> Result<()> {
    let queries = read_queries(&arguments.queries, arguments.level.scale())
        .with_context(|| arguments.queries.display().to_string())?;
    let mesh = NavMesh::from(arguments.level.mesh()?);
    let filter = NavMeshQueryFilter::default();
    let mut table = String::from("index,status,length,corners\n");
    let bar = progress::bar("searching", queries.len() as u64);
    for (index, &[start, goal]) in bar.wrap_iter(queries.iter()).enumerate() {
        let path = mesh.find_path(start, goal, &filter).ok();
        let status = match path.as_ref().map(|path| path.status()) {
            Some(PathStatus::Complete) => "complete",
            Some(PathStatus::Partial) => "partial",
            _ => "invalid",
        };
        let (length, corners) = path.map_or((0.0, 0), |path| (path.length(), path.corners().len()));
        writeln!(table, "{index},{status},{length:.4},{corners}")?;
    }
    output::print(&table)
}

/// Start and goal of each query. The cells of a `.scen` are `cell_width` metres wide.
fn read_queries(path: &Path, cell_width: f32) -> Result<Vec<[Vec3; 2]>> {
    let bytes = std::fs::read(path)?;
    let text = String::from_utf8_lossy(&bytes);
    let text = text.trim_start_matches('\u{feff}');
    ensure!(!text.trim().is_empty(), "the file is empty");
    let is_scenario = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("scen"));
    if is_scenario { scenario_queries(text, cell_width) } else { csv_queries(text) }
}

fn number(field: &str, line: u64) -> Result<f32> {
    field.parse().map(|Finite(value)| value).map_err(|cause| anyhow!("line {line}: `{field}` {cause}"))
}

fn scenario_queries(text: &str, cell_width: f32) -> Result<Vec<[Vec3; 2]>> {
    let rows =
        (1..).zip(text.lines()).filter(|(_, row)| !row.trim().is_empty() && !row.starts_with("version"));
    rows.map(|(line, row)| {
        // Counted from the end, because the map's name may hold spaces.
        let fields: Vec<&str> = row.split_whitespace().collect();
        let [_, _, _, _, .., start_x, start_z, goal_x, goal_z, _] = fields[..] else {
            return Err(anyhow!("line {line}: a query has 9 fields, and this has {}", fields.len()));
        };
        let centre = |x: &str, z: &str| {
            anyhow::Ok(Vec3::new(number(x, line)? + 0.5, 0.0, number(z, line)? + 0.5) * cell_width)
        };
        Ok([centre(start_x, start_z)?, centre(goal_x, goal_z)?])
    })
    .collect()
}

fn csv_queries(text: &str) -> Result<Vec<[Vec3; 2]>> {
    let header = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let delimiter = [b';', b'\t'].into_iter().find(|byte| header.as_bytes().contains(byte)).unwrap_or(b',');
    let mut reader =
        csv::ReaderBuilder::new().delimiter(delimiter).trim(csv::Trim::All).from_reader(text.as_bytes());
    let titles = reader.headers()?.clone();
    let column = |name: &str| {
        let found = titles.iter().position(|title| title.eq_ignore_ascii_case(name));
        found.with_context(|| format!("line 1: no column `{name}`; the columns are sx,sy,sz,gx,gy,gz"))
    };
    let columns = ["sx", "sy", "sz", "gx", "gy", "gz"].into_iter().map(column).collect::<Result<Vec<_>>>()?;
    reader
        .records()
        .map(|record| {
            let record = record?;
            let line = record.position().map_or(0, csv::Position::line);
            let values =
                columns.iter().map(|&column| number(&record[column], line)).collect::<Result<Vec<_>>>()?;
            Ok([Vec3::from_slice(&values[..3]), Vec3::from_slice(&values[3..])])
        })
        .collect()
}
