//! How work is shared between threads.

use crate::Simd;

/// Below this many agents, waking another thread costs more than it saves.
const SMALLEST_PARALLEL_CROWD: usize = 1024;

#[derive(Clone, Copy)]
pub(crate) struct Workers {
    pub simd: Simd,
    pub groups_per_task: usize,
}

impl Workers {
    pub fn new(simd: Simd, parallel: bool, agents: usize) -> Self {
        Self {
            simd,
            groups_per_task: if parallel && agents >= SMALLEST_PARALLEL_CROWD { 1 } else { usize::MAX },
        }
    }

    pub fn is_parallel(self) -> bool {
        self.groups_per_task != usize::MAX
    }
}

/// A Tracy zone to the end of the block, if a client is running.
macro_rules! zone {
    ($name:literal) => {
        #[cfg(feature = "tracy")]
        let _zone =
            tracy_client::Client::running().map(|client| client.span(tracy_client::span_location!($name), 0));
    };
}

pub(crate) use zone;
