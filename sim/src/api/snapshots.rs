//! Saving a crowd and going back.

use throng_nav::NavMesh;
use throng_nav::internal::has_same_tiles;

use super::crowd::Crowd;
use crate::model::CrowdError;
use crate::save::{RestoreReport, Snapshot, Tolerance};

impl Crowd {
    /// A copy of the state, from which [`restore`](Self::restore) goes on bit for bit.
    ///
    /// ```
    /// # let mut crowd = throng::Crowd::without_mesh();
    /// # let agent = crowd.spawn([0.0, 0.0, 0.0], &Default::default())?;
    /// # crowd.agent_mut(agent)?.set_destination([8.0, 0.0, 0.0])?;
    /// let before = crowd.snapshot();
    /// crowd.step(1.0 / 30.0)?;
    /// let hash = crowd.state_hash();
    ///
    /// crowd.restore(&before)?;
    /// crowd.step(1.0 / 30.0)?;
    /// assert_eq!(crowd.state_hash(), hash);
    /// # Ok::<(), throng::CrowdError>(())
    /// ```
    #[doc(alias = "save")]
    pub fn snapshot(&self) -> Snapshot {
        let mut snapshot = Snapshot::empty();
        self.snapshot_into(&mut snapshot);
        snapshot
    }

    /// Like [`snapshot`](Self::snapshot), and faster, as it reuses an old one's memory.
    pub fn snapshot_into(&self, snapshot: &mut Snapshot) {
        snapshot.take(&self.world, &self.events, &self.settings, &self.nav, &self.token);
    }

    /// A crowd that goes on from a saved game, as after [`restore`](Self::restore). For a crowd that had no mesh,
    /// pass an empty one.
    #[doc(alias = "load")]
    pub fn from_snapshot(nav_mesh: NavMesh, snapshot: &Snapshot) -> Result<Self, CrowdError> {
        let is_meshless = !snapshot.has_mesh() && nav_mesh.surfaces().next().is_none();
        let mut crowd = if is_meshless { Self::without_mesh() } else { Self::new(nav_mesh) };
        crowd.restore(snapshot)?;
        Ok(crowd)
    }

    /// Goes back to a snapshot. Handles that were valid then are valid again; those made since may come
    /// to name other agents.
    ///
    /// Unless this crowd took the snapshot and kept it in memory, its mesh must be of the same level. On the
    /// [same bake](Snapshot::has_same_bake) it goes on bit for bit. On another, such as a later release makes, the
    /// agents are put on the new ground, and those whose routes no longer fit search again.
    #[doc(alias = "rollback")]
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), CrowdError> {
        self.restore_within(snapshot, Tolerance::Rebaked).map(drop)
    }

    /// As [`restore`](Self::restore), also if the level has been edited since the snapshot, as by a patch. The crowd
    /// keeps the baked data that it has, and takes the snapshot's links, carvers, area costs and poses of surfaces.
    /// A wholly different level is refused.
    ///
    /// ```
    /// # use throng::{Crowd, Level, NavMesh};
    /// let mut level = Level::new();
    /// level.add_box([-20.0, -1.0, -20.0], [20.0, 0.0, 20.0]);
    /// let mut crowd = Crowd::new(NavMesh::bake(&level, &Default::default())?);
    /// let guard = crowd.spawn([0.0, 0.0, 0.0], &Default::default())?;
    /// let saved = crowd.snapshot();
    ///
    /// level.add_box([-0.5, 0.0, -5.0], [0.5, 3.0, 5.0]); // a wall, where the guard stood
    /// let mut crowd = Crowd::new(NavMesh::bake(&level, &Default::default())?);
    /// let report = crowd.restore_onto_edited_level(&saved)?;
    /// assert_eq!((report.moved, report.off_mesh), (vec![guard], vec![]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn restore_onto_edited_level(&mut self, snapshot: &Snapshot) -> Result<RestoreReport, CrowdError> {
        self.restore_within(snapshot, Tolerance::Edited)
    }

    fn restore_within(
        &mut self,
        snapshot: &Snapshot,
        tolerance: Tolerance,
    ) -> Result<RestoreReport, CrowdError> {
        let last_stepped_on = self.world.has_seen(&self.nav).then(|| self.nav.clone());
        let report = snapshot.restore(&mut self.world, &mut self.nav, &self.token, tolerance)?;
        snapshot.events().clone_into(&mut self.events);
        self.settings.search_budget = snapshot.settings().search_budget;
        self.settings.planner = snapshot.settings().planner;
        self.settings.keep_left = snapshot.settings().keep_left;
        self.trail.clear();
        self.scratch.forget(last_stepped_on.is_some_and(|before| has_same_tiles(&before, &self.nav)));
        self.scratch.workers.unload();
        Ok(report)
    }
}
