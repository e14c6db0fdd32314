//! A search ends on the mesh that it began on, or edits could keep it from ever ending. Its route is then checked
//! against what has changed.

use throng_nav::{LevelMatch, NavMesh};

use crate::base::archive::Archive;

/// The revisions that unfinished searches and goal fields are for. A clone of a mesh shares nearly all of it.
#[derive(Clone, Default)]
pub(super) struct OldMeshes {
    meshes: Vec<NavMesh>,
    /// Their states, from when a snapshot's bytes are read until it is restored.
    states: Vec<Vec<u8>>,
}

impl OldMeshes {
    #[inline]
    pub fn at<'a>(&'a self, revision: u64, current: &'a NavMesh) -> Option<&'a NavMesh> {
        std::iter::once(current).chain(&self.meshes).find(|mesh| mesh.revision() == revision)
    }

    /// Keeps the `wanted` revisions. That includes the current one, as the host can edit it before the next step.
    pub fn keep(&mut self, wanted: impl Iterator<Item = u64> + Clone, current: &NavMesh) {
        let is_wanted = |mesh: &NavMesh| wanted.clone().any(|revision| revision == mesh.revision());
        self.meshes.retain(is_wanted);
        if is_wanted(current) && self.meshes.last().is_none_or(|last| last.revision() != current.revision()) {
            self.meshes.push(current.clone());
        }
    }

    /// Makes the meshes from their states, where `current` has their baked data.
    pub fn rebuild(&mut self, current: &NavMesh) {
        let carried = self.states.drain(..).filter_map(|state| current.carry_state(&state, None, false).ok());
        self.meshes
            .extend(carried.filter(|(_, level)| *level == LevelMatch::Identical).map(|(mesh, _)| mesh));
    }

    pub fn archive(&mut self, archive: &mut Archive<'_>) {
        for mesh in self.meshes.drain(..) {
            let mut state = Vec::new();
            mesh.write_state(&mut state);
            self.states.push(state);
        }
        archive.value("searches.old_meshes", &mut self.states);
    }
}
