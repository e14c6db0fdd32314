//! How a crowd does its work: threads, lanes and the search budget.

use std::sync::Arc;

use throng_avoidance::{AvoidanceError, Simd};

use crate::error::check_range;
use crate::{Crowd, CrowdError};

const MOST_THREADS: usize = 1024;

/// How a crowd does its work.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CrowdSettings {
    /// `None` shares the current rayon pool, 1 stays on the calling thread, and more starts a pool of its own.
    /// It never changes a result.
    pub threads: Option<usize>,
    /// `None` takes the widest that the CPU has. It never changes a result.
    pub simd: Option<Simd>,
    /// The most search work in one step, in node expansions. With `None` it grows with the queue, so that
    /// any number of orders is routed within about thirty steps. It changes results, so a snapshot holds it.
    pub search_budget: Option<u32>,
}

impl CrowdSettings {
    /// Sets [`threads`](Self::threads).
    #[must_use]
    pub fn with_threads(mut self, threads: usize) -> Self {
        self.threads = Some(threads);
        self
    }

    /// Sets [`simd`](Self::simd).
    #[must_use]
    pub fn with_simd(mut self, simd: Simd) -> Self {
        self.simd = Some(simd);
        self
    }

    /// Sets [`search_budget`](Self::search_budget).
    #[must_use]
    pub fn with_search_budget(mut self, search_budget: u32) -> Self {
        self.search_budget = Some(search_budget);
        self
    }
}

impl Crowd {
    /// Changes how it does its work, from the next step on.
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
}
