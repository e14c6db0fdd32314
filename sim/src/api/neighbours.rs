//! Finding the agents round a point, round an agent, or round every agent at once.

use std::ops::Range;

use glam::Vec3;
use rayon::prelude::*;
use throng_avoidance::internal::PointGrid;

use super::agent::NavMeshAgent;
use super::crowd::Crowd;
use crate::base::profiler::zone;
use crate::model::{AgentId, AgentQuery};
use crate::spatial::{Ball, Leaf, pick};

/// The agents of one task, which fill whole leaves of the tree.
const ASKERS: usize = 256;

/// The lists of one task, end to end.
#[derive(Clone, Debug, Default)]
struct Part {
    found: Vec<AgentId>,
    /// Each asker, and where its list starts and ends.
    askers: Vec<(AgentId, usize, usize)>,
}

/// A list of agents for each that asked, filled by [`Crowd::find_agents_for_all`]. Keep one, so that its memory is reused.
#[derive(Clone, Debug, Default)]
pub struct AgentLists {
    parts: Vec<Part>,
    /// By slot: the part, and the place among its askers.
    places: Vec<(u32, u32)>,
}

impl AgentLists {
    /// What `agent` has found. Empty if it did not ask.
    pub fn of(&self, agent: AgentId) -> &[AgentId] {
        let list = self.places.get(agent.index()).and_then(|&(part, place)| {
            let part = self.parts.get(part as usize)?;
            let &(asker, start, end) = part.askers.get(place as usize)?;
            (asker == agent).then(|| &part.found[start..end])
        });
        list.unwrap_or_default()
    }

    /// Each agent that asked, with what it has found. The order is the same on every run.
    pub fn iter(&self) -> impl Iterator<Item = (AgentId, &[AgentId])> {
        self.parts
            .iter()
            .flat_map(|part| part.askers.iter().map(|&(asker, start, end)| (asker, &part.found[start..end])))
    }
}

/// Out of line, where the compiler knows that writing one list does not change the others.
#[inline(never)]
fn push_ids(found: &mut Vec<AgentId>, rows: &[u32], ids: &[AgentId]) {
    found.extend(rows.iter().map(|&row| ids[row as usize]));
}

impl Crowd {
    fn find(
        &self,
        point: Vec3,
        query: &AgentQuery,
        except: Option<u32>,
    ) -> impl ExactSizeIterator<Item = NavMeshAgent<'_>> + use<'_> {
        let (agents, spatial) = (&self.world.agents, &self.world.spatial);
        let rows = if let Some(count) = query.max_count {
            let mut best = Vec::new();
            spatial.nearest(
                agents,
                Ball::new(point, query.max_distance),
                query.tags,
                except,
                count,
                &mut best,
            );
            best.into_iter().map(|(_, row)| row).collect()
        } else {
            let mut rows = spatial.rows_near(agents, self.simd(), point, query.max_distance, query.tags);
            rows.retain(|&row| Some(row) != except);
            rows
        };
        rows.into_iter().map(|row| NavMeshAgent::new(self, row as usize))
    }

    /// The agents round `point` that `query` asks for: nearest first if it has a count, or else in the order of
    /// [`ids`](Self::ids).
    ///
    /// ```
    /// # use throng::AgentQuery;
    /// # let mut crowd = throng::Crowd::without_mesh();
    /// const ENEMY: u32 = 1 << 1;
    /// let orc = crowd.spawn([9.0, 0.0, 0.0], &Default::default())?;
    /// crowd.agent_mut(orc)?.set_tags(ENEMY);
    /// let nearest = crowd.find_agents([0.0, 0.0, 0.0], &AgentQuery::nearest(1).with_tags(ENEMY)).next();
    /// assert_eq!(nearest.map(|agent| agent.id()), Some(orc));
    /// # Ok::<(), throng::CrowdError>(())
    /// ```
    #[doc(alias("nearest", "k_nearest", "overlap_sphere"))]
    pub fn find_agents<P: Into<Vec3>>(
        &self,
        point: P,
        query: &AgentQuery,
    ) -> impl ExactSizeIterator<Item = NavMeshAgent<'_>> + use<'_, P> {
        self.find(point.into(), query, None)
    }

    /// [`NavMeshAgent::find_agents`] for every agent, or for the query's [`askers`](AgentQuery::askers), on the crowd's
    /// threads. Without a count, each list is in an order of its own that is the same on every run.
    ///
    /// ```
    /// # use throng::{AgentLists, AgentQuery};
    /// # let mut crowd = throng::Crowd::without_mesh();
    /// # crowd.spawn_many([[0.0, 0.0, 0.0], [3.0, 0.0, 0.0]], &Default::default())?;
    /// let mut lists = AgentLists::default();
    /// crowd.find_agents_for_all(&AgentQuery::within(5.0), &mut lists);
    /// for (agent, near) in lists.iter() {
    ///     assert!(near.len() == 1 && near[0] != agent);
    /// }
    /// # Ok::<(), throng::CrowdError>(())
    /// ```
    pub fn find_agents_for_all(&self, query: &AgentQuery, lists: &mut AgentLists) {
        zone!("find agents for all");
        let (agents, spatial, AgentLists { parts, places }) =
            (&self.world.agents, &self.world.spatial, lists);
        let suits_grid = query.max_count.is_none() && query.tags.is_none() && query.max_distance >= 0.0;
        let grid = suits_grid.then(|| spatial.grid(agents)).flatten();
        let leaves = if grid.is_some() { &[][..] } else { &spatial.tree(agents).leaves };
        parts.resize_with(agents.len().div_ceil(ASKERS), Part::default);
        let fill = |(number, part): (usize, &mut Part)| {
            part.found.clear();
            part.askers.clear();
            let (first, end) = (number * ASKERS, agents.len().min((number + 1) * ASKERS));
            match grid {
                Some(grid) => self.find_on_grid(grid, first..end, query, part),
                None => {
                    self.find_for_leaves(&leaves[first / Leaf::SIZE..end.div_ceil(Leaf::SIZE)], query, part)
                }
            }
        };
        if self.is_worth_threads() {
            self.in_pool(|| parts.par_iter_mut().enumerate().for_each(fill));
        } else {
            parts.iter_mut().enumerate().for_each(fill);
        }
        places.resize(self.world.agents.slots.end() as usize, (0, 0));
        for (part, number) in parts.iter().zip(0..) {
            part.askers.iter().zip(0..).for_each(|(asker, place)| places[asker.0.index()] = (number, place));
        }
    }

    fn find_on_grid(&self, grid: &PointGrid, places: Range<usize>, query: &AgentQuery, part: &mut Part) {
        let (agents, squared) = (&self.world.agents, Ball::new(Vec3::ZERO, query.max_distance).squared);
        let (ids, Part { found, askers }) = (&agents.ids[..], part);
        let asks =
            |row: u32| query.askers.is_none_or(|tags| agents.labels.tags(ids[row as usize]) & tags != 0);
        grid.for_each_within(self.simd(), places, squared, asks, |row, others| {
            askers.push((ids[row as usize], found.len(), found.len() + others.len()));
            push_ids(found, others, ids);
        });
    }

    fn find_for_leaves(&self, leaves: &[Leaf], query: &AgentQuery, Part { found, askers }: &mut Part) {
        let (agents, spatial, any) =
            (&self.world.agents, &self.world.spatial, Ball::new(Vec3::ZERO, query.max_distance));
        let (mut near, mut best) = (Vec::new(), Vec::new());
        for leaf in leaves.iter().filter(|leaf| leaf.with(query.askers) != 0) {
            // Those of one leaf have much the same leaves near them, so the tree is walked once for all.
            if query.max_count.is_none() {
                let (low, high) = leaf.bounds();
                near.clear();
                spatial.tree(agents).visit(&any.round(low, high), query.tags, &mut |other| {
                    near.push((other, other.with(query.tags)))
                });
            }
            for lane in (0..Leaf::SIZE).filter(|lane| leaf.with(query.askers) >> lane & 1 == 1) {
                let (start, ball) = (found.len(), any.round(leaf.position(lane), leaf.position(lane)));
                if let Some(count) = query.max_count {
                    spatial.nearest(agents, ball, query.tags, Some(leaf.rows[lane]), count, &mut best);
                    found.extend(best.iter().map(|&(_, row)| agents.ids[row as usize]));
                }
                for &(other, wanted) in &near {
                    let own = u32::from(std::ptr::eq(other, leaf)) << lane;
                    pick(found, &other.ids, other.held_by(&ball, None) & wanted & !own);
                }
                askers.push((leaf.ids[lane], start, found.len()));
            }
        }
    }
}

impl<'a> NavMeshAgent<'a> {
    /// As [`Crowd::find_agents`], round its position and without itself.
    pub fn find_agents(
        &self,
        query: &AgentQuery,
    ) -> impl ExactSizeIterator<Item = NavMeshAgent<'a>> + use<'a> {
        self.crowd.find(self.position(), query, Some(self.row as u32))
    }
}
