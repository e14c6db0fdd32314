//! Taking a step, on the threads that it is worth.

use super::crowd::Crowd;
use crate::base::clock::Step;
use crate::model::{CrowdError, check_range};
use crate::step::Stepper;

/// From this many searches, a small crowd is worth several threads too.
const SMALLEST_PARALLEL_QUEUE: usize = 32;

impl Crowd {
    /// Advances every agent by `dt` seconds, which must be between 0.000001 and 1000. A paused game takes no step.
    ///
    /// A step of over 0.1 s is cut into equal parts of at most 0.05 s, and costs as much as they do. In a step that is
    /// longer than the last, an agent moves no further than it can without running into a neighbour.
    ///
    /// A fixed `dt` is fastest, and replays need one:
    ///
    /// ```
    /// # let (mut crowd, frame_seconds) = (throng::Crowd::without_mesh(), 0.07);
    /// const DT: f32 = 1.0 / 30.0;
    /// let mut owed = 0.0;
    /// // Once a frame:
    /// owed += frame_seconds;
    /// while owed >= DT {
    ///     crowd.step(DT)?;
    ///     owed -= DT;
    /// }
    /// # assert_eq!(crowd.tick(), 2);
    /// # Ok::<(), throng::CrowdError>(())
    /// ```
    #[doc(alias = "update")]
    pub fn step(&mut self, dt: f32) -> Result<(), CrowdError> {
        check_range("dt", dt, 1e-6, 1e3)?;
        let searches = self.world.routing.queue.len() + self.world.outbox.searches.len();
        let parallel = self.is_worth_threads() || searches >= SMALLEST_PARALLEL_QUEUE && self.threads() > 1;
        let hand = if self.settings.keep_left { -1.0 } else { 1.0 };
        let step = Step { dt, last_dt: dt, tick: self.tick(), hand, parallel, simd: self.simd() };
        self.trail.before_step(&self.world.agents);
        let Self { world, nav, scratch, events, settings, .. } = self;
        let stepper = Stepper { world, nav, scratch, events, settings, step };
        // Running the whole step inside the pool keeps its threads awake between phases.
        self.timings = match &self.pool {
            Some(pool) if step.parallel => pool.install(|| stepper.run()),
            None if step.parallel => rayon::join(|| stepper.run(), || ()).0,
            _ => stepper.run(),
        };
        self.trail.after_step(&self.world.agents);
        #[cfg(feature = "tracy")]
        self.end_tracy_frame();
        Ok(())
    }

    #[cfg(feature = "tracy")]
    fn end_tracy_frame(&self) {
        use tracy_client::{Client, frame_name, plot_name};
        let Some(client) = Client::running() else { return };
        let stats = self.stats();
        client.plot(plot_name!("agents"), self.len() as f64);
        client.plot(plot_name!("pending searches"), stats.pending_searches as f64);
        client
            .plot(plot_name!("infeasible share"), stats.infeasible_agents as f64 / self.len().max(1) as f64);
        client.plot(plot_name!("memory bytes"), stats.memory_bytes as f64);
        // The main frames are the game's.
        client.secondary_frame_mark(frame_name!("crowd step"));
    }
}
