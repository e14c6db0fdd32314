//! One search for everybody with the same destination.

use std::sync::Arc;

use rayon::prelude::*;
use throng_nav::{GoalField, Location, NavMesh, NavMeshQueryFilter};

use super::{LEAST_BUDGET, SearchQueue};
use crate::profiler::zone;
use crate::snapshot::{Damage, Reader, Record, record};
use crate::state::{Marks, State, Traits};

/// Each field takes memory by the size of the mesh. Other destinations get a search per agent.
const MOST_FIELDS: usize = 64;
const SMALLEST_GROUP: usize = 16;

/// Costly fields are built over this many steps, during which the queue waits.
const STEPS_TO_BUILD: usize = 4;

/// The new requests of one step: a hash of the destination, and the row.
pub(super) type Tally = Vec<(u64, u32)>;

#[derive(Clone)]
struct Shared {
    goal: Location,
    filter: NavMeshQueryFilter,
    /// Whether the budget has paid for its field, which a snapshot's bytes leave out.
    is_built: bool,
    field: Option<Arc<GoalField>>,
}

impl Shared {
    /// Returns the work that it took.
    fn build(&mut self, nav: &NavMesh) -> u64 {
        zone!("goal field task");
        self.is_built = true;
        u64::from(self.field.insert(Arc::new(GoalField::new(nav, self.goal, &self.filter))).work())
    }
}

impl Record for Shared {
    fn write(&self, out: &mut Vec<u8>) {
        self.goal.write(out);
        Record::write(&self.filter, out);
        self.is_built.write(out);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, Damage> {
        let (goal, filter) = (Record::read(reader)?, Record::read(reader)?);
        Ok(Self { goal, filter, is_built: Record::read(reader)?, field: None })
    }
}

#[derive(Clone, Default)]
pub(super) struct Fields(Vec<Shared>);

record!(Fields { 0 });

impl Fields {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline]
    pub fn find(&self, goal: Location, filter: &NavMeshQueryFilter) -> Option<&GoalField> {
        self.0.iter().find(|shared| shared.goal == goal && shared.filter == *filter)?.field.as_deref()
    }

    pub fn revive(&mut self, nav: &NavMesh) {
        self.0.truncate(MOST_FIELDS);
        for shared in self.0.iter_mut().filter(|shared| shared.is_built && shared.field.is_none()) {
            shared.build(nav);
        }
    }
}

/// Builds this step's share of the fields that are wanted, and returns whether searches can go on.
pub(super) fn build(queue: &mut SearchQueue, nav: &NavMesh, is_automatic: bool, parallel: bool) -> bool {
    let fields = &mut queue.fields.0;
    let Some(first) = fields.iter().position(|shared| !shared.is_built) else { return true };
    // A fixed budget has let in only as many as it can pay for at once.
    let affordable = (LEAST_BUDGET / (2 * nav.polygon_count() as u64 + 1)) as usize;
    let share =
        if is_automatic { fields.len().div_ceil(STEPS_TO_BUILD).max(affordable) } else { MOST_FIELDS };
    let end = fields.len().min(first + share);
    let tasks = fields[first..end].par_iter_mut().with_min_len(if parallel { 1 } else { usize::MAX });
    queue.last_work += tasks.map(|shared| shared.build(nav)).sum::<u64>();
    if is_automatic {
        queue.last_budget = queue.last_work + LEAST_BUDGET;
    }
    end == fields.len()
}

/// Looks among the last `newcomers` of the queue for destinations that are worth a field.
pub(super) fn add_for_shared_goals(
    state: &mut State,
    nav: &NavMesh,
    newcomers: usize,
    tally: &mut Tally,
    is_automatic: bool,
) {
    let State { agents, rest } = state;
    let queue = &mut rest.searches;
    if newcomers < SMALLEST_GROUP || !rest.has_mesh {
        return;
    }
    tally.clear();
    for row in queue.waiting.iter().rev().take(newcomers).filter_map(|agent| rest.slots.row(agent.0)) {
        let (goal, footing) = (agents.orders[row].goal.position, &agents.footings[row]);
        if footing.is(Traits::USES_MESH) && !agents.walkers[row].is(Marks::JAMMED | Marks::GOAL_GONE) {
            let [x, y, z] = goal.to_array().map(|value| u64::from(value.to_bits()));
            tally.push((
                (x << 32 | z) ^ (y << 32 | u64::from(footing.profile)).wrapping_mul(0x9e37_79b9_7f4a_7c15),
                row as u32,
            ));
        }
    }
    tally.sort_unstable();
    let (before, field_work) = (queue.fields.0.len(), nav.polygon_count() as u64);
    for group in tally.chunk_by(|a, b| a.0 == b.0).filter(|group| group.len() >= SMALLEST_GROUP) {
        let row = group[0].1 as usize;
        let (goal, filter) =
            (agents.orders[row].goal, &rest.profiles.get(agents.footings[row].profile).settings.filter);
        let is_known = queue.fields.0.iter().any(|shared| shared.goal == goal && shared.filter == *filter);
        let pays = group.len() as u64 * queue.mean_work().max(super::FIRST_GUESS) >= field_work;
        // A field is built in one go, and can come back to a polygon more than once.
        let fits =
            is_automatic || (queue.fields.0.len() - before + 1) as u64 * field_work * 4 <= queue.last_budget;
        if !is_known && pays && fits && queue.fields.0.len() < MOST_FIELDS {
            queue.fields.0.push(Shared { goal, filter: filter.clone(), is_built: false, field: None });
        }
    }
}
