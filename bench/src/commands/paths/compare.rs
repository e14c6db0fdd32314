//! Our search beside Detour's, on the same polygons.

use std::time::{Duration, Instant};

use anyhow::Result;
use throng_nav::{
    DetourBaseline, NavMesh, NavMeshData, NavMeshQueryFilter, PathStatus, Planner, RouteSearch,
};

use super::limits::LimitsMet;
use super::queries::Query;
use crate::{progress, table};

/// The two sides take turns at this many queries, so that both feel the same load on the machine.
const TURN: usize = 500;
/// The worst share is taken over queries longer than this many cells.
const SHORT_QUERY: f32 = 10.0;

#[derive(Default)]
struct Side {
    /// For each query, its length if the path is complete.
    lengths: Vec<Option<f32>>,
    time: Duration,
}

pub fn report(
    data: &NavMeshData,
    mesh: &NavMesh,
    filter: &NavMeshQueryFilter,
    queries: &[Query],
) -> Result<String> {
    let mut detour = DetourBaseline::new(data)?;
    let (mut ours, mut theirs, mut search) = (Side::default(), Side::default(), RouteSearch::new());
    let bar = progress::bar("searching", queries.len() as u64);
    for turn in queries.chunks(TURN) {
        for query in turn {
            let locate = |point| mesh.locate(point, filter).unwrap_or_default();
            let (start, goal) = (locate(query.start), locate(query.goal));
            let started = Instant::now();
            search.begin(mesh, start, goal, filter, &[]);
            let status = search.advance(mesh, u32::MAX).status;
            ours.time += started.elapsed();
            let ends = || search.corners().iter().map(|corner| corner.position);
            let length: f64 = [start.position]
                .into_iter()
                .chain(ends())
                .zip(ends())
                .map(|(a, b)| f64::from(a.distance(b)))
                .sum();
            ours.lengths.push((status == Some(PathStatus::Complete)).then_some(length as f32));
        }
        for query in turn {
            let path = detour.find_path(query.start, query.goal);
            theirs.time += path.search_time;
            theirs.lengths.push((path.status == PathStatus::Complete).then(|| path.length()));
        }
        bar.inc(turn.len() as u64);
    }
    bar.finish_and_clear();
    // The baseline does not say why it stopped short; the same search as a planner does.
    let mut limits = LimitsMet::default();
    for (index, query) in queries.iter().enumerate() {
        if ours.lengths[index].is_some() && theirs.lengths[index].is_none() {
            limits.count(index, &mesh.find_path_with(Planner::Detour, query.start, query.goal, filter)?);
        }
    }
    limits.warn();
    let both: Vec<usize> =
        (0..queries.len()).filter(|&i| ours.lengths[i].and(theirs.lengths[i]).is_some()).collect();
    let rows = [("throng", &ours), ("findPath", &theirs)].map(|(name, side)| side.row(name, queries, &both));
    let header = ["search", "complete", "mean length", "mean / octile", "worst / octile", "µs per query"];
    Ok(format!(
        "{}{} queries on {} polygons; throng is {:.1} times as fast.\n\
         Mean length is over the {} that both complete. Only throng's time includes straightening the path.\n",
        table::render(&header, &rows, 1),
        queries.len(),
        mesh.polygon_count(),
        theirs.time.as_secs_f64() / ours.time.as_secs_f64(),
        both.len(),
    ))
}

impl Side {
    fn row(&self, name: &str, queries: &[Query], both: &[usize]) -> Vec<String> {
        let mean =
            |values: Vec<f64>| (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64);
        let shares = |least_cells: f32| {
            let known =
                queries.iter().zip(&self.lengths).filter_map(|(query, length)| query.octile.zip(*length));
            let long = known.filter(move |(octile, _)| octile.cells > least_cells);
            long.map(|(octile, length)| f64::from(length / octile.metres))
        };
        vec![
            name.to_owned(),
            self.lengths.iter().flatten().count().to_string(),
            table::figure(mean(both.iter().filter_map(|&i| self.lengths[i].map(f64::from)).collect()), 2),
            table::figure(mean(shares(0.0).collect()), 4),
            table::figure(shares(SHORT_QUERY).reduce(f64::max), 4),
            table::figure(Some(self.time.as_secs_f64() * 1e6 / queries.len() as f64), 1),
        ]
    }
}
