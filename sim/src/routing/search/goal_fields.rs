//! One search for everybody with the same destination.

use std::collections::VecDeque;
use std::sync::Arc;

use rayon::prelude::*;
use throng_nav::internal::FieldSearch;
use throng_nav::{GoalField, Location, NavMesh, NavMeshQueryFilter};

use super::old_meshes::OldMeshes;
use crate::base::archive::Archive;
use crate::base::profiler::zone;
use crate::model::AgentId;

/// Each field takes memory by the size of the mesh. Other destinations get a search per agent.
pub(super) const MOST_FIELDS: usize = 64;

/// So many are searched at a time.
const UNDER_WAY: usize = 8;

#[derive(Clone, Default)]
struct SharedGoal {
    goal: Location,
    filter: NavMeshQueryFilter,
    /// Of the mesh that it is searched on.
    revision: u64,
    /// The work done so far. Searches are repeatable, so a snapshot's bytes leave out the search and the field.
    done: u32,
    is_built: bool,
    search: Option<Arc<FieldSearch>>,
    field: Option<Arc<GoalField>>,
    /// Those who wait for it.
    waiting: Vec<AgentId>,
}

impl SharedGoal {
    /// Searches until `total` units of work are done in all.
    fn advance(&mut self, nav: &NavMesh, total: u32) {
        zone!("goal field task");
        let begun = self.search.take().map(Arc::unwrap_or_clone);
        let mut search = begun.unwrap_or_else(|| FieldSearch::new(nav, self.goal, &self.filter));
        (self.is_built, self.done) = (search.advance(nav, total), search.work());
        if self.is_built {
            self.field = Some(Arc::new(search.into_field()));
        } else {
            self.search = Some(Arc::new(search));
        }
    }

    fn is_for(&self, goal: Location, filter: &NavMeshQueryFilter) -> bool {
        self.goal.position == goal.position && self.filter == *filter
    }
}

#[derive(Clone, Default)]
pub(super) struct GoalFields(Vec<SharedGoal>);

impl GoalFields {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn unbuilt(&self) -> usize {
        self.0.iter().filter(|shared| !shared.is_built).count()
    }

    /// How many agents wait for one.
    pub fn waiting(&self) -> usize {
        self.0.iter().map(|shared| shared.waiting.len()).sum()
    }

    pub fn revisions(&self) -> impl Iterator<Item = u64> + Clone {
        self.0.iter().map(|shared| shared.revision)
    }

    /// Drops those of the revisions that `is_dropped` picks. Whoever waited for them goes back to `queue`.
    pub fn drop_if(&mut self, is_dropped: impl Fn(u64) -> bool, queue: &mut VecDeque<AgentId>) {
        for shared in self.0.extract_if(.., |shared| is_dropped(shared.revision)) {
            shared.waiting.into_iter().rev().for_each(|agent| queue.push_front(agent));
        }
    }

    /// A field that is built, and the revision that it is for.
    #[inline]
    pub fn find(&self, goal: Location, filter: &NavMeshQueryFilter) -> Option<(&GoalField, u64)> {
        let shared = self.0.iter().find(|shared| shared.is_for(goal, filter))?;
        Some((shared.field.as_deref()?, shared.revision))
    }

    /// Lets the agent wait for its field, if that is being searched.
    #[inline]
    pub fn let_wait(&mut self, agent: AgentId, goal: Location, filter: &NavMeshQueryFilter) -> bool {
        let shared = self.0.iter_mut().find(|shared| !shared.is_built && shared.is_for(goal, filter));
        shared.map(|shared| shared.waiting.push(agent)).is_some()
    }

    /// Asks for a field, unless there is one or there are too many.
    pub fn add(&mut self, goal: Location, filter: &NavMeshQueryFilter, nav: &NavMesh) {
        if !self.0.iter().any(|shared| shared.is_for(goal, filter)) && self.len() < MOST_FIELDS {
            self.0.push(SharedGoal {
                goal,
                filter: filter.clone(),
                revision: nav.revision(),
                ..SharedGoal::default()
            });
        }
    }

    /// Searches a field again, if it is that of a `revision` whose route the mesh has cut since.
    pub fn renew(&mut self, goal: Location, filter: &NavMeshQueryFilter, revision: u64, nav: &NavMesh) {
        let is_outdated = |shared: &&mut SharedGoal| {
            shared.is_built && shared.revision == revision && shared.is_for(goal, filter)
        };
        if let Some(shared) = self.0.iter_mut().find(is_outdated) {
            *shared = SharedGoal {
                goal,
                filter: filter.clone(),
                revision: nav.revision(),
                ..SharedGoal::default()
            };
        }
    }

    /// Does at most `budget` units of work, and returns how many. Those whose field is done go back to `queue`.
    pub fn advance(
        &mut self,
        (nav, old): (&NavMesh, &OldMeshes),
        budget: u64,
        parallel: bool,
        queue: &mut VecDeque<AgentId>,
    ) -> u64 {
        let mut work = 0;
        while work < budget && self.unbuilt() > 0 {
            let most = UNDER_WAY.min((budget - work) as usize);
            let mut under_way: Vec<_> =
                self.0.iter_mut().filter(|shared| !shared.is_built).take(most).collect();
            let share = ((budget - work) / under_way.len() as u64).min(1 << 30) as u32;
            let advance = |shared: &mut &mut SharedGoal| {
                let before = shared.done;
                shared.advance(old.at(shared.revision, nav).unwrap_or(nav), before.saturating_add(share));
                u64::from(shared.done.saturating_sub(before).max(1))
            };
            let tasks = under_way.par_iter_mut().with_min_len(if parallel { 1 } else { usize::MAX });
            work += tasks.map(advance).sum::<u64>();
            for shared in under_way.into_iter().filter(|shared| shared.is_built) {
                std::mem::take(&mut shared.waiting)
                    .into_iter()
                    .rev()
                    .for_each(|agent| queue.push_front(agent));
            }
        }
        work
    }

    /// Searches again as far as a snapshot's bytes say.
    pub fn rebuild(&mut self, nav: &NavMesh, old: &OldMeshes) {
        for shared in self.0.iter_mut().filter(|shared| shared.field.is_none() && shared.search.is_none()) {
            let total = if shared.is_built { u32::MAX } else { shared.done };
            if let Some(mesh) = old.at(shared.revision, nav).filter(|_| total > 0) {
                shared.advance(mesh, total);
            }
        }
    }

    /// For those of a snapshot that does not say which revision they are for.
    pub fn assume_revision(&mut self, revision: u64) {
        self.0.iter_mut().filter(|shared| shared.revision == 0).for_each(|shared| shared.revision = revision);
    }

    pub fn is_sound(&self) -> bool {
        self.len() <= MOST_FIELDS && self.0.iter().all(|shared| shared.waiting.is_empty() || !shared.is_built)
    }

    pub fn archive(&mut self, archive: &mut Archive<'_>) {
        archive.key_column("goal_field.goal", &mut self.0, SharedGoal::default(), |shared| &mut shared.goal);
        archive.column("goal_field.filter", &mut self.0, |shared| &mut shared.filter);
        archive.column("goal_field.built", &mut self.0, |shared| &mut shared.is_built);
        archive.column("goal_field.revision", &mut self.0, |shared| &mut shared.revision);
        archive.column("goal_field.work", &mut self.0, |shared| &mut shared.done);
        archive.column("goal_field.waiting", &mut self.0, |shared| &mut shared.waiting);
    }
}
