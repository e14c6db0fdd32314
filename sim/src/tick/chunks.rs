//! Runs work over the rows, a chunk to a task.

use bitflags::bitflags;
use throng_avoidance::Wall;

use super::company::{self, Response};
use crate::state::{ASLEEP, CHUNK, Columns, Outbox, Rows, Traits};
use crate::{AgentId, Event, profiler};

/// How far ahead a pass over the rows asks them into the cache. That goes past the end of its chunk, into the next.
pub(super) const ROWS_AHEAD: usize = 32;

bitflags! {
    /// What steering tells the hand-off about a row, which then need not read the row again.
    #[derive(Clone, Copy)]
    pub(super) struct Cues: u8 {
        /// It walks. This and the next are the signs that it heeds.
        const WALKS = company::NOT_WALKING_ON;
        /// It walks, and has got nowhere for long enough to give way.
        const STALLED = company::STALLED;
        const BACKS_OFF = 1 << 6;
        /// It takes its safe velocity as it comes.
        const PLAIN = 1 << 7;
    }
}

/// What one chunk's task writes besides its own rows.
#[derive(Default)]
pub(super) struct Chunk {
    pub outbox: Outbox,
    pub walls: Vec<Wall>,
    /// The rows of the obstacles that are outlines near this chunk.
    pub outlines: Vec<u32>,
    pub at_links: Vec<AgentId>,
    pub responses: Vec<(u32, Response)>,
    /// For each row.
    pub cues: Vec<Cues>,
    /// Every trait that some agent here has.
    pub traits: Traits,
}

impl Chunk {
    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>()
            + self.walls.capacity() * size_of::<Wall>()
            + self.outbox.events.capacity() * size_of::<Event>()
            + (self.outbox.searches.capacity() + self.at_links.capacity()) * size_of::<AgentId>()
            + self.responses.capacity() * size_of::<(u32, Response)>()
    }
}

/// Some rows of one chunk, chosen without a branch.
pub(super) struct Shortlist {
    indices: [u8; CHUNK],
    len: usize,
}

impl Shortlist {
    pub fn new() -> Self {
        Self { indices: [0; CHUNK], len: 0 }
    }

    /// Each index may be offered once.
    #[inline(always)]
    pub fn push_if(&mut self, index: usize, is_wanted: bool) {
        self.indices[self.len % CHUNK] = index as u8;
        self.len += usize::from(is_wanted);
    }

    #[inline(always)]
    pub fn retain(&mut self, is_wanted: impl Fn(usize) -> bool) {
        for place in 0..std::mem::take(&mut self.len) {
            let index = usize::from(self.indices[place]);
            self.push_if(index, is_wanted(index));
        }
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = usize> + Clone {
        self.indices[..self.len].iter().map(|&index| usize::from(index))
    }
}

#[inline]
pub(super) fn are_all_asleep(calms: &[u8]) -> bool {
    calms.iter().fold(ASLEEP, |least, &calm| least.min(calm)) >= ASLEEP
}

/// Afterwards, what the chunks report is in `outbox`, in row order.
pub(super) fn for_each(
    agents: &mut Columns,
    chunks: &mut Vec<Chunk>,
    outbox: &mut Outbox,
    parallel: bool,
    work: impl Fn(Rows<'_>, &mut Chunk) + Sync,
) {
    chunks.resize_with(agents.len().div_ceil(CHUNK), Chunk::default);
    split(agents.rows(), chunks, parallel, &work);
    for chunk in chunks {
        outbox.take_from(&mut chunk.outbox);
    }
}

fn split(
    rows: Rows<'_>,
    chunks: &mut [Chunk],
    parallel: bool,
    work: &(impl Fn(Rows<'_>, &mut Chunk) + Sync),
) {
    match chunks {
        [] => {}
        [chunk] => {
            profiler::name_thread();
            work(rows, chunk);
        }
        _ => {
            let (first_chunks, other_chunks) = chunks.split_at_mut(chunks.len() / 2);
            let (first_rows, other_rows) = rows.split_at(first_chunks.len() * CHUNK);
            let first = || split(first_rows, first_chunks, parallel, work);
            let others = || split(other_rows, other_chunks, parallel, work);
            if parallel {
                rayon::join(first, others);
            } else {
                first();
                others();
            }
        }
    }
}
