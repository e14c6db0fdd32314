//! Warnings about the limits of a planner.

use throng_nav::{NavMesh, NavMeshPath, PathStatus, Planner, PlannerLimit};

use crate::output;

/// Each limit, with the queries that met it and whether their paths are complete.
#[derive(Default)]
pub struct LimitsMet(Vec<(PlannerLimit, Vec<(usize, bool)>)>);

impl LimitsMet {
    /// The limits that hold before any query.
    pub fn of_mesh(mesh: &NavMesh, planner: Planner) -> Self {
        Self(mesh.planner_limits(planner).into_iter().map(|limit| (limit, Vec::new())).collect())
    }

    pub fn count(&mut self, index: usize, path: &NavMeshPath) {
        let Some(limit) = path.limit() else { return };
        let query = (index, path.status() == PathStatus::Complete);
        match self.0.iter_mut().find(|(known, _)| *known == limit) {
            Some((_, queries)) => queries.push(query),
            None => self.0.push((limit, vec![query])),
        }
    }

    /// Writes one line for each limit to standard error.
    pub fn warn(&self) {
        for (limit, queries) in &self.0 {
            let partial = queries.iter().filter(|(_, complete)| !complete).count();
            let tally = queries.first().map(|(first, _)| {
                format!(" (queries affected: {}, from index {first}; left partial: {partial})", queries.len())
            });
            output::warn(format_args!("{limit}{}", tally.unwrap_or_default()));
        }
    }
}
