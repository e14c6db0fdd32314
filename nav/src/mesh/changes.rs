//! Revisions, and where each changed the mesh.

use std::collections::VecDeque;

use super::NavMesh;
use crate::Bounds;
use crate::codec::fields;

const KEPT_BOXES: usize = 256;

#[derive(Clone, Debug, Default)]
pub(super) struct ChangeLog {
    revision: u64,
    /// The log is whole for every revision after this one.
    forgotten: u64,
    boxes: VecDeque<(u64, Bounds)>,
}

fields!(ChangeLog { revision, forgotten, boxes });

impl ChangeLog {
    pub fn record(&mut self, boxes: impl IntoIterator<Item = Bounds>) {
        self.revision += 1;
        for bounds in boxes.into_iter().filter(|bounds| !bounds.is_empty()) {
            self.boxes.push_back((self.revision, bounds));
            if self.boxes.len() > KEPT_BOXES {
                self.forgotten = self.boxes.pop_front().map_or(self.forgotten, |oldest| oldest.0);
            }
        }
    }

    pub fn boxes(&self) -> impl Iterator<Item = Bounds> {
        self.boxes.iter().map(|entry| entry.1)
    }

    /// Whether it reaches back to when the mesh was made.
    pub fn is_whole(&self) -> bool {
        self.forgotten == 0
    }

    pub fn is_valid(&self) -> bool {
        let fits = |(revision, bounds): &(u64, Bounds)| *revision <= self.revision && !bounds.is_empty();
        let counts_fit =
            self.revision < 1 << 62 && self.forgotten <= self.revision && self.boxes.len() <= KEPT_BOXES;
        counts_fit && self.boxes.iter().all(fits) && self.boxes.iter().is_sorted_by_key(|entry| entry.0)
    }
}

impl NavMesh {
    /// Rises with every change that a query could see. It is 0 until the first surface is added.
    #[inline]
    pub fn revision(&self) -> u64 {
        self.log.revision
    }

    /// World-space boxes round all that has changed since `revision`: rebuilt tiles, link ends and
    /// surfaces. `None` means that anything may have changed, because the last 256 boxes, which is
    /// what the mesh keeps, do not reach back that far.
    pub fn changes_since(&self, revision: u64) -> Option<impl Iterator<Item = Bounds> + Clone> {
        let log = &self.log;
        let first = log.boxes.partition_point(|entry| entry.0 <= revision);
        (log.forgotten..=log.revision)
            .contains(&revision)
            .then(|| log.boxes.range(first..).map(|entry| entry.1))
    }
}
