//! How a crowd does its work: threads, SIMD, searches and the side that it keeps to.

use throng_avoidance::Simd;
use throng_nav::Planner;

/// How a crowd does its work.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CrowdSettings {
    /// `None` shares the current rayon pool, 1 stays on the calling thread, and more starts a pool of its own.
    /// It never changes a result.
    pub threads: Option<usize>,
    /// `None` takes the widest that the CPU has. It never changes a result.
    pub simd: Option<Simd>,
    /// The most search work in one step, in node expansions. Goal fields and taking orders count too. With `None` it
    /// grows with the queue, so that orders are routed in about 20 steps, and very large ones over more. It changes
    /// results, so a snapshot holds it.
    pub search_budget: Option<u32>,
    /// Who searches for routes. It changes results, so a snapshot holds it. [`Stats`](crate::Stats) counts the
    /// searches that run into one of its limits.
    pub planner: Planner,
    /// Whether agents keep left and not right when they meet. Walkers of [`Preset::Orca`](crate::Preset::Orca)
    /// prefer no side. It changes results, so a snapshot holds it.
    pub keep_left: bool,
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

    /// Sets [`planner`](Self::planner).
    #[must_use]
    pub fn with_planner(mut self, planner: Planner) -> Self {
        self.planner = planner;
        self
    }

    /// Sets [`keep_left`](Self::keep_left).
    #[must_use]
    pub fn with_keep_left(mut self, keep_left: bool) -> Self {
        self.keep_left = keep_left;
        self
    }
}
