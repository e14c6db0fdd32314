//! A bake that runs while the game goes on.

use std::num::NonZero;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use super::Baker;
use crate::{BakeError, Level, NavMeshBuildSettings, NavMeshData, Pose};

type Outcome = Result<(NavMeshData, Vec<String>), BakeError>;

/// A bake on threads of its own, half as many as there are cores, so that no step waits behind it. Dropping it cancels it.
///
/// ```
/// # use throng_nav::{BakeTask, Level, Pose};
/// # let mut level = Level::new();
/// # level.add_box([-10.0, -0.5, -10.0], [10.0, 0.0, 10.0]);
/// let task = BakeTask::start(level, Default::default(), Pose::IDENTITY, None);
/// while !task.is_done() {
///     // A frame of the game.
/// }
/// let (data, warnings) = task.finish()?;
/// # assert!(data.polygon_count() > 0 && warnings.is_empty());
/// # Ok::<(), throng_nav::BakeError>(())
/// ```
#[derive(Debug)]
pub struct BakeTask {
    thread: std::io::Result<JoinHandle<Outcome>>,
    _is_wanted: Arc<()>,
}

impl BakeTask {
    /// Starts a bake [at `pose`](Baker::with_pose), [reusing](Baker::reusing) the tiles of `previous`.
    pub fn start(
        level: Level,
        settings: NavMeshBuildSettings,
        pose: Pose,
        previous: Option<NavMeshData>,
    ) -> Self {
        let owner = Arc::new(());
        let is_wanted = Arc::downgrade(&owner);
        let bake = move || {
            let baker = previous.iter().fold(Baker::new(&level, &settings).with_pose(pose), Baker::reusing);
            let baker = baker.with_progress(|_| is_wanted.strong_count() > 0);
            let data = baker.bake()?;
            // Or the step that first searches on it would find them.
            data.landmarks();
            Ok((data, baker.warnings()))
        };
        let thread = thread::Builder::new().name("throng bake".into()).spawn(|| {
            let threads = thread::available_parallelism().map_or(1, NonZero::get).div_ceil(2);
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
            pool.map_err(|error| BakeError::Threads(error.to_string()))?.install(bake)
        });
        Self { thread, _is_wanted: owner }
    }

    /// Whether [`finish`](Self::finish) would return at once.
    pub fn is_done(&self) -> bool {
        self.thread.as_ref().ok().is_none_or(JoinHandle::is_finished)
    }

    /// Waits for the data, and the bake's [warnings](Baker::warnings).
    ///
    /// # Errors
    /// As [`Baker::bake`], or if the system has refused a thread.
    pub fn finish(self) -> Result<(NavMeshData, Vec<String>), BakeError> {
        let thread = self.thread.map_err(|error| BakeError::Threads(error.to_string()))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
