//! A search ends on the mesh that it began on, or edits could keep it from ever ending. Its route is then checked
//! against what has changed.

use std::collections::BTreeMap;

use throng_nav::{LevelMatch, NavMesh, NavMeshData, NavMeshSurface};

use crate::base::archive::Archive;

/// The revisions that unfinished searches and goal fields are for. A clone of a mesh shares nearly all of it.
#[derive(Clone, Default)]
pub(super) struct OldMeshes {
    meshes: Vec<NavMesh>,
    /// Their states, from when a snapshot's bytes are read until it is restored.
    states: Vec<Vec<u8>>,
    /// Likewise, the mesh files of the surfaces that they have and the saved mesh has lost.
    lost_data: Vec<Vec<u8>>,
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

    /// To be called before saving: whoever restores `current` need not have what was removed from it or baked anew.
    pub fn note_lost_data(&mut self, current: &NavMesh) {
        let surfaces = self.meshes.iter().flat_map(NavMesh::surfaces);
        let mut lost: BTreeMap<_, _> =
            surfaces.map(|(_, surface)| (surface.data.identity(), &surface.data)).collect();
        current.surfaces().for_each(|(_, surface)| _ = lost.remove(&surface.data.identity()));
        self.lost_data = lost.into_values().map(NavMeshData::to_bytes).collect();
    }

    /// Makes the meshes from their states, where their baked data are at hand. Searches on any other start again.
    pub fn rebuild(&mut self, current: &NavMesh) {
        let mut library = current.clone();
        for data in self.lost_data.drain(..).filter_map(|bytes| NavMeshData::from_bytes(&bytes).ok()) {
            library.add_surface(NavMeshSurface::from(data).with_enabled(false)).ok();
        }
        let carried = self.states.drain(..).filter_map(|state| library.carry_state(&state, None, false).ok());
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
        archive.value("searches.old_data", &mut self.lost_data);
    }
}
