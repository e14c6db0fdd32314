//! The agents of a scene. A million of them differ in little but their points.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;

use crate::scene::Point;

/// One agent's errand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AgentSetup {
    /// An index into [`Setup::groups`](super::Setup::groups).
    pub group: u32,
    /// Where it appears, if there is room at the time.
    pub start: Vec3,
    /// Its first goal.
    pub goal: Option<Vec3>,
    /// The first tick on which it may appear.
    pub due: u64,
    /// The ticks for which it stands before it sets off.
    pub delay: u64,
    /// Metres.
    pub radius: f32,
    /// Metres.
    pub height: f32,
    /// Its top speed, in metres per second.
    pub speed: f32,
}

/// Agents by id.
#[derive(Clone, Default)]
pub struct Roster {
    /// The first id of each run of agents that are alike, and one of them with its points at zero.
    runs: Vec<(usize, AgentSetup)>,
    /// The first id of each batch that was added, and its starts and goals.
    batches: Vec<(usize, [Arc<[Point]>; 2])>,
    len: usize,
}

fn holder<T>(runs: &[(usize, T)], id: usize) -> &(usize, T) {
    &runs[runs.partition_point(|&(first, _)| first <= id) - 1]
}

impl Roster {
    /// How many there are.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The agent with an id below [`len`](Self::len).
    pub fn get(&self, id: usize) -> AgentSetup {
        let ((_, agent), (first, [starts, goals])) = (holder(&self.runs, id), holder(&self.batches, id));
        let goal = agent.goal.map(|_| goals[(id - first) % goals.len()].0);
        AgentSetup { start: starts[id - first].0, goal, ..*agent }
    }

    /// All of them, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = AgentSetup> + Clone {
        (0..self.len).map(|id| self.get(id))
    }

    /// Those of `ids` who are due by `tick`. The ids are of one group, whose agents come in the order in which they are due.
    pub fn due_by(&self, ids: Range<usize>, tick: u64) -> Range<usize> {
        let runs = &self.runs[..self.runs.partition_point(|&(first, _)| first < ids.end)];
        // The run that holds the first id may begin before it.
        let runs = &runs[runs.partition_point(|&(first, _)| first <= ids.start).saturating_sub(1)..];
        let later = runs.get(runs.partition_point(|(_, agent)| agent.due <= tick));
        ids.start..later.map_or(ids.end, |&(first, _)| first.max(ids.start))
    }

    /// Adds `agents`. If the scene lists their starts or their goals, those lists are `given`, and are not copied.
    pub(super) fn append(&mut self, agents: &[AgentSetup], given: [Option<&Arc<[Point]>>; 2]) {
        let list = |given: Option<&Arc<[Point]>>, point: fn(&AgentSetup) -> Vec3| {
            given.cloned().unwrap_or_else(|| agents.iter().map(point).map(Point).collect())
        };
        let points =
            [list(given[0], |agent| agent.start), list(given[1], |agent| agent.goal.unwrap_or_default())];
        self.batches.push((self.len, points));
        for agent in agents {
            let alike = AgentSetup { start: Vec3::ZERO, goal: agent.goal.map(|_| Vec3::ZERO), ..*agent };
            if self.runs.last().is_none_or(|&(_, last)| last != alike) {
                self.runs.push((self.len, alike));
            }
            self.len += 1;
        }
    }

    /// Lends them as a list to change.
    pub fn edit<T>(&mut self, change: impl FnOnce(&mut Vec<AgentSetup>) -> T) -> T {
        let mut agents = std::mem::take(self).iter().collect();
        let result = change(&mut agents);
        self.append(&agents, [None; 2]);
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agents_come_back_as_they_were_added() {
        let agent = |id: u32| AgentSetup {
            group: id / 10,
            start: Vec3::splat(id as f32),
            goal: if id < 10 { Some(Vec3::X) } else { (id != 13).then_some(Vec3::Z * id as f32) },
            due: (id / 7).into(),
            delay: 0,
            radius: 0.5,
            height: 2.0,
            speed: 1.0,
        };
        let (agents, mut roster) = ((0..20).map(agent).collect::<Vec<_>>(), Roster::default());
        roster.append(&agents[..10], [None, Some(&[Point(Vec3::X)].into())]);
        roster.append(&[], [None; 2]);
        roster.append(&agents[10..], [None; 2]);
        assert_eq!((roster.iter().collect::<Vec<_>>(), roster.runs.len()), (agents.clone(), 5));
        for (start, tick) in (0..=20).flat_map(|start| (0..4).map(move |tick| (start, tick))) {
            let end = (start / 10 * 10 + 10).min(20);
            let due = agents[start..end].partition_point(|agent| agent.due <= tick);
            assert_eq!(roster.due_by(start..end, tick), start..start + due);
        }
        roster.edit(|agents| agents.reverse());
        assert!(roster.iter().eq(agents.into_iter().rev()));
    }
}
