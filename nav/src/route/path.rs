//! Whole paths in one call.

use std::cell::RefCell;

use glam::Vec3;

use super::{Corner, PathStatus, RouteSearch};
use crate::{Location, NavMesh, NavMeshQueryFilter, Planner, PlannerLimit, QueryError};

/// A straightened path. Every point of it is on the mesh.
#[derive(Clone, Debug, PartialEq)]
pub struct NavMeshPath {
    corners: Vec<Corner>,
    status: PathStatus,
    limit: Option<PlannerLimit>,
}

impl NavMeshPath {
    /// The corners, from the start to the end, both included. An invalid path has none.
    pub fn corners(&self) -> &[Corner] {
        &self.corners
    }

    /// Whether it reaches its target.
    pub fn status(&self) -> PathStatus {
        self.status
    }

    /// The limit of the planner that its search ran into, as in [`RouteSearch::limit`].
    pub fn limit(&self) -> Option<PlannerLimit> {
        self.limit
    }

    /// The sum of the distances from corner to corner, links included, in metres.
    pub fn length(&self) -> f32 {
        let legs = self.corners.windows(2).map(|leg| f64::from(leg[0].position.distance(leg[1].position)));
        legs.fold(0.0, |total, leg| total + leg) as f32
    }
}

impl Default for NavMeshPath {
    /// An invalid path.
    fn default() -> Self {
        Self { corners: Vec::new(), status: PathStatus::Invalid, limit: None }
    }
}

impl NavMesh {
    /// The cheapest path that the search finds, however long. If `to` cannot be reached, the path is
    /// partial, and ends at the nearest point that can.
    ///
    /// ```
    /// # use throng_nav::{Level, NavMesh, NavMeshBuildSettings, NavMeshQueryFilter, PathStatus};
    /// # let mut level = Level::new();
    /// # level.add_box([-10.0, -0.5, -10.0], [10.0, 0.0, 10.0]);
    /// level.add_box([-1.0, 0.0, -4.0], [1.0, 3.0, 6.0]); // a wall on a floor of 20 m
    /// let nav = NavMesh::bake(&level, &NavMeshBuildSettings::default())?;
    /// let path = nav.find_path([-5.0, 0.0, 0.0], [5.0, 0.0, 0.0], &NavMeshQueryFilter::default())?;
    /// assert_eq!(path.status(), PathStatus::Complete);
    /// assert!(path.length() > 14.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If either end is not finite, or farther from the mesh than the filter's snap distance.
    pub fn find_path(
        &self,
        from: impl Into<Vec3>,
        to: impl Into<Vec3>,
        filter: &NavMeshQueryFilter,
    ) -> Result<NavMeshPath, QueryError> {
        self.find_path_with(Planner::Throng, from, to, filter)
    }

    /// As [`find_path`](Self::find_path), by the given planner. Detour ends a partial path in the
    /// polygon whose way in is nearest to `to`, which need not hold the nearest point.
    ///
    /// ```
    /// # use throng_nav::{Level, NavMesh, NavMeshBuildSettings, NavMeshQueryFilter, PathStatus, Planner};
    /// # let mut level = Level::new();
    /// # level.add_box([-10.0, -0.5, -10.0], [10.0, 0.0, 10.0]);
    /// # let nav = NavMesh::bake(&level, &NavMeshBuildSettings::default())?;
    /// let filter = NavMeshQueryFilter::default();
    /// let path = nav.find_path_with(Planner::Detour, [-5.0, 0.0, 0.0], [5.0, 0.0, 0.0], &filter)?;
    /// assert_eq!((path.status(), path.limit()), (PathStatus::Complete, None));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// As [`find_path`](Self::find_path).
    pub fn find_path_with(
        &self,
        planner: Planner,
        from: impl Into<Vec3>,
        to: impl Into<Vec3>,
        filter: &NavMeshQueryFilter,
    ) -> Result<NavMeshPath, QueryError> {
        thread_local!(static SEARCH: RefCell<RouteSearch> = RefCell::default());
        let (from, to) = (self.locate_end(from, filter)?, self.locate_end(to, filter)?);
        // Taken out rather than borrowed, since rayon may run another query on this thread meanwhile.
        let mut search = SEARCH.take();
        search.set_planner(planner);
        search.begin(self, from, to, filter, &[]);
        let path = match search.advance(self, u32::MAX).status {
            Some(status) if status != PathStatus::Invalid => {
                let start = Corner { position: from.position, link: None };
                NavMeshPath { corners: [&[start], search.corners()].concat(), status, limit: search.limit() }
            }
            _ => NavMeshPath::default(),
        };
        SEARCH.set(search);
        Ok(path)
    }

    /// A complete path or nothing. `max_corners` counts both ends; a longer path is never cut to fit.
    ///
    /// # Errors
    /// As [`find_path`](Self::find_path), and if `to` cannot be reached or the path has too many corners.
    pub fn find_strict_path(
        &self,
        from: impl Into<Vec3>,
        to: impl Into<Vec3>,
        filter: &NavMeshQueryFilter,
        max_corners: Option<usize>,
    ) -> Result<NavMeshPath, QueryError> {
        self.find_strict_path_with(Planner::Throng, from, to, filter, max_corners)
    }

    /// As [`find_strict_path`](Self::find_strict_path), by the given planner.
    ///
    /// # Errors
    /// As [`find_strict_path`](Self::find_strict_path), and if a limit of the planner stops it short.
    pub fn find_strict_path_with(
        &self,
        planner: Planner,
        from: impl Into<Vec3>,
        to: impl Into<Vec3>,
        filter: &NavMeshQueryFilter,
        max_corners: Option<usize>,
    ) -> Result<NavMeshPath, QueryError> {
        let (from, to) = (from.into(), to.into());
        if !self.is_reachable(self.locate_end(from, filter)?, self.locate_end(to, filter)?, filter) {
            return Err(QueryError::Unreachable);
        }
        let path = self.find_path_with(planner, from, to, filter)?;
        match max_corners {
            _ if path.status != PathStatus::Complete => {
                Err(path.limit.map_or(QueryError::Unreachable, QueryError::Limit))
            }
            Some(limit) if path.corners.len() > limit => {
                Err(QueryError::TooManyCorners { needed: path.corners.len(), limit })
            }
            _ => Ok(path),
        }
    }

    fn locate_end(
        &self,
        point: impl Into<Vec3>,
        filter: &NavMeshQueryFilter,
    ) -> Result<Location, QueryError> {
        self.locate(point, filter).map_err(|error| self.explain(error, filter))
    }
}
