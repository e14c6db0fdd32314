//! Revisions, and where each changed the mesh.

use std::collections::VecDeque;
use std::sync::Arc;

use super::NavMesh;
use crate::codec::{Codec, Reader};
use crate::{Bounds, DataError};

const KEPT_BOXES: usize = 256;

/// One place where the mesh has changed, in world space.
#[derive(Clone, Copy, Debug)]
pub struct Edit {
    /// Round the tile, link end or surface.
    pub bounds: Bounds,
    /// Round what could be walked before and may no longer be.
    pub closed: Option<Bounds>,
}

impl Edit {
    /// A change that may have closed all of `bounds`.
    pub fn anywhere_in(bounds: Bounds) -> Self {
        Self { bounds, closed: Some(bounds) }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct ChangeLog {
    revision: u64,
    /// The log is whole for every revision after this one.
    forgotten: u64,
    boxes: VecDeque<(u64, Bounds)>,
    /// For each box.
    closed: VecDeque<Option<Bounds>>,
    /// The last revision that may have changed what can be reached, outside its boxes.
    rewired: u64,
    /// For the last changes of the baked data: the revision before each, and the mesh's identity until then.
    identities: VecDeque<(u64, u64)>,
}

impl ChangeLog {
    pub fn record(&mut self, edits: Vec<Edit>, rewires: bool) {
        self.revision += 1;
        self.rewired = if rewires { self.revision } else { self.rewired };
        for edit in edits.into_iter().filter(|edit| !edit.bounds.is_empty()) {
            self.boxes.push_back((self.revision, edit.bounds));
            self.closed.push_back(edit.closed);
            if self.boxes.len() > KEPT_BOXES {
                self.forgotten = self.boxes.pop_front().map_or(self.forgotten, |oldest| oldest.0);
                self.closed.pop_front();
            }
        }
    }

    pub fn has_identities(&self) -> bool {
        !self.identities.is_empty()
    }

    pub fn put(&self, out: &mut Vec<u8>, version: u32) {
        (self.revision, self.forgotten).put(out);
        self.boxes.put(out);
        self.closed.put(out);
        self.rewired.put(out);
        if version > 2 {
            self.identities.put(out);
        }
    }

    /// Version 1 ends after the boxes, and version 2 before the identities.
    pub fn take(input: &mut Reader, version: u32) -> Result<Self, DataError> {
        let ((revision, forgotten), boxes): (_, VecDeque<(u64, Bounds)>) = input.take()?;
        let (closed, rewired) = if version == 1 {
            (boxes.iter().map(|entry| Some(entry.1)).collect(), revision)
        } else {
            input.take()?
        };
        let identities = if version > 2 { input.take()? } else { VecDeque::new() };
        Ok(Self { revision, forgotten, boxes, closed, rewired, identities })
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
        counts_fit
            && self.closed.len() == self.boxes.len()
            && self.identities.len() <= KEPT_BOXES
            && self.rewired <= self.revision
            && self.boxes.iter().all(fits)
            && self.boxes.iter().is_sorted_by_key(|entry| entry.0)
    }
}

impl NavMesh {
    /// Rises with every change that a query could see. It is 0 until the first surface is added.
    #[inline]
    pub fn revision(&self) -> u64 {
        self.log.revision
    }

    /// World-space boxes round all that has changed since `revision`: rebuilt tiles, link ends and
    /// surfaces, but not the moves of platforms. `None` means that anything may have changed, because the last 256 boxes, which is
    /// what the mesh keeps, do not reach back that far.
    pub fn changes_since(&self, revision: u64) -> Option<impl Iterator<Item = Bounds> + Clone> {
        edits_since(self, revision).map(|edits| edits.map(|edit| edit.bounds))
    }

    /// To be called before a surface comes, goes or gets other data.
    pub(super) fn note_identity(&mut self) {
        if self.revision() > 0 {
            let (identity, log) = (self.identity(), Arc::make_mut(&mut self.log));
            log.identities.push_back((log.revision, identity));
            log.identities.drain(..log.identities.len().saturating_sub(KEPT_BOXES));
        }
    }
}

/// What [`NavMesh::identity`] was at a recent revision. That tells an edited mesh from another one.
pub fn identity_at(nav: &NavMesh, revision: u64) -> u64 {
    let since = nav.log.identities.iter().rev().take_while(|entry| entry.0 >= revision);
    since.last().map_or_else(|| nav.identity(), |entry| entry.1)
}

/// As [`NavMesh::changes_since`].
pub fn edits_since(nav: &NavMesh, revision: u64) -> Option<impl Iterator<Item = Edit> + Clone> {
    let log = &nav.log;
    let first = log.boxes.partition_point(|entry| entry.0 <= revision);
    let edits = log.boxes.range(first..).zip(log.closed.range(first..));
    (log.forgotten..=log.revision)
        .contains(&revision)
        .then(|| edits.map(|(entry, &closed)| Edit { bounds: entry.1, closed }))
}

/// Whether the changes since `revision` may have joined or parted places that lie outside their boxes.
pub fn is_rewired_since(nav: &NavMesh, revision: u64) -> bool {
    nav.log.rewired > revision
}
