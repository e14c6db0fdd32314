//! Changing and reading a crowd's settings.

use std::sync::Arc;

use throng_avoidance::{AvoidanceError, Simd};

use super::crowd::Crowd;
use crate::model::{CrowdError, CrowdSettings, check_range};

const MOST_THREADS: usize = 1024;

/// Below this many agents, waking another thread costs more than it saves.
const SMALLEST_PARALLEL_CROWD: usize = 1024;

impl Crowd {
    /// Changes how it does its work, from the next step on.
    ///
    /// ```
    /// # let mut crowd = throng::Crowd::without_mesh();
    /// let settings = crowd.settings().clone().with_threads(1);
    /// crowd.configure(&settings)?;
    /// assert_eq!(crowd.threads(), 1);
    /// # Ok::<(), throng::CrowdError>(())
    /// ```
    pub fn configure(&mut self, settings: &CrowdSettings) -> Result<(), CrowdError> {
        if let Some(simd) = settings.simd.filter(|simd| !simd.is_supported()) {
            return Err(AvoidanceError::UnsupportedSimd(simd).into());
        }
        check_range("threads", settings.threads.unwrap_or(1) as f32, 1.0, MOST_THREADS as f32)?;
        check_range("search_budget", settings.search_budget.unwrap_or(1) as f32, 1.0, u32::MAX as f32)?;
        if settings.threads != self.settings.threads {
            let start = |threads| {
                rayon::ThreadPoolBuilder::new()
                    .num_threads(threads)
                    .thread_name(|index| format!("throng-{index}"))
                    .build()
            };
            let pool = settings.threads.filter(|&threads| threads > 1).map(start).transpose();
            self.pool = pool.map_err(|error| CrowdError::Threads(error.to_string()))?.map(Arc::new);
        }
        if settings.planner != self.settings.planner {
            self.world.routing.queue.restart();
            self.scratch.workers.unload();
        }
        self.settings = settings.clone();
        Ok(())
    }

    /// How it does its work.
    pub fn settings(&self) -> &CrowdSettings {
        &self.settings
    }

    /// The instruction set in use.
    pub fn simd(&self) -> Simd {
        self.settings.simd.unwrap_or_else(Simd::best)
    }

    /// The threads that a step can use. Small crowds use one.
    pub fn threads(&self) -> usize {
        self.settings.threads.unwrap_or_else(rayon::current_num_threads)
    }

    pub(super) fn is_worth_threads(&self) -> bool {
        self.len() >= SMALLEST_PARALLEL_CROWD && self.threads() > 1
    }

    /// Parallel iterators in `work` run on the crowd's threads.
    pub(super) fn in_pool(&self, work: impl FnOnce() + Send) {
        match &self.pool {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }
}
