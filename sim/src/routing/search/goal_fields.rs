//! One search for everybody with the same destination.

use std::sync::Arc;

use rayon::prelude::*;
use throng_nav::{GoalField, Location, NavMesh, NavMeshQueryFilter};

use crate::base::archive::Archive;
use crate::base::profiler::zone;

/// Each field takes memory by the size of the mesh. Other destinations get a search per agent.
pub(super) const MOST_FIELDS: usize = 64;

#[derive(Clone, Default)]
struct SharedGoal {
    goal: Location,
    filter: NavMeshQueryFilter,
    /// Whether the budget has paid for its field, which a snapshot's bytes leave out.
    is_built: bool,
    field: Option<Arc<GoalField>>,
}

impl SharedGoal {
    /// Returns the work that it took.
    fn build(&mut self, nav: &NavMesh) -> u64 {
        zone!("goal field task");
        self.is_built = true;
        u64::from(self.field.insert(Arc::new(GoalField::new(nav, self.goal, &self.filter))).work())
    }
}

/// Those that are built come first.
#[derive(Clone, Default)]
pub(super) struct GoalFields(Vec<SharedGoal>);

impl GoalFields {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline]
    fn entry(&self, goal: Location, filter: &NavMeshQueryFilter) -> Option<&SharedGoal> {
        self.0.iter().find(|shared| shared.goal == goal && shared.filter == *filter)
    }

    #[inline]
    pub fn find(&self, goal: Location, filter: &NavMeshQueryFilter) -> Option<&GoalField> {
        self.entry(goal, filter)?.field.as_deref()
    }

    /// Asks for a field, unless there is one or there are too many.
    pub fn add(&mut self, goal: Location, filter: &NavMeshQueryFilter) {
        if self.entry(goal, filter).is_none() && self.len() < MOST_FIELDS {
            self.0.push(SharedGoal { goal, filter: filter.clone(), is_built: false, field: None });
        }
    }

    pub fn are_built(&self) -> bool {
        self.0.iter().all(|shared| shared.is_built)
    }

    /// Builds up to `count` more, and returns the work that it took.
    pub fn build(&mut self, nav: &NavMesh, count: usize, parallel: bool) -> u64 {
        let first = self.0.iter().take_while(|shared| shared.is_built).count();
        let end = self.len().min(first + count);
        let tasks = self.0[first..end].par_iter_mut().with_min_len(if parallel { 1 } else { usize::MAX });
        tasks.map(|shared| shared.build(nav)).sum()
    }

    /// Builds those that a snapshot's bytes left out.
    pub fn rebuild(&mut self, nav: &NavMesh) {
        for shared in self.0.iter_mut().filter(|shared| shared.is_built && shared.field.is_none()) {
            shared.build(nav);
        }
    }

    pub fn archive(&mut self, archive: &mut Archive<'_>) {
        archive.key_column("goal_field.goal", &mut self.0, SharedGoal::default(), |shared| &mut shared.goal);
        archive.column("goal_field.filter", &mut self.0, |shared| &mut shared.filter);
        archive.column("goal_field.built", &mut self.0, |shared| &mut shared.is_built);
    }
}
