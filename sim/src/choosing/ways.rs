//! The ways from one agent to each of its destinations.

use glam::Vec3;
use throng_nav::{Corner, Location, PathStatus, Planner};

use crate::agents::{AgentBody, NavQuery, Traits};
use crate::model::AgentId;
use crate::pacing::AreaSpeeds;
use crate::routing::with_search;

/// A complete route to one of the points.
pub(crate) struct Way {
    pub point: Vec3,
    pub goal: Location,
    pub corners: Vec<Corner>,
}

#[derive(Clone, Copy)]
pub(crate) struct Chooser<'a> {
    pub agent: AgentId,
    pub body: &'a AgentBody,
    pub query: NavQuery<'a>,
    pub speeds: &'a AreaSpeeds,
    pub planner: Planner,
}

impl Chooser<'_> {
    pub fn seconds_along(&self, corners: impl Iterator<Item = Corner>, work: &mut u32) -> f32 {
        let (seconds, spent) = self.speeds.seconds_along(self.query, (self.agent, self.body), corners);
        *work = work.saturating_add(spent);
        seconds
    }

    /// The quickest way from `start` that takes less than `limit` seconds, with the `tolls` that the crowd adds. Of two
    /// that are as quick, it is the one whose point is nearer, or else first.
    pub fn quickest(
        &self,
        start: Location,
        points: impl Iterator<Item = Vec3>,
        mut limit: f32,
        work: &mut u32,
        tolls: impl Fn(&[Corner], &mut u32) -> f32,
    ) -> Option<Way> {
        let goals = points.filter_map(|point| Some((point, self.query.locate(self.body, point).ok()?)));
        let distance = |goal: Location| self.body.flatten(goal.position - start.position).length();
        let mut goals: Vec<_> = goals.collect();
        goals.sort_by(|a, b| distance(a.1).total_cmp(&distance(b.1)));
        *work = work.saturating_add(goals.len() as u32);
        // A link can be quicker than the straight line.
        let (has_links, mut best) = (self.query.nav.links().next().is_some(), None);
        for (point, goal) in goals {
            if !has_links && self.speeds.least_seconds(self.agent, self.body, distance(goal)) >= limit {
                break;
            }
            let Some(corners) = self.search(start, goal, work) else { continue };
            let walk = self.seconds_along(corners.iter().copied(), work);
            let seconds = if walk < limit { walk + tolls(&corners, work) } else { walk };
            if seconds < limit {
                (limit, best) = (seconds, Some(Way { point, goal, corners }));
            }
        }
        best
    }

    fn search(&self, start: Location, goal: Location, work: &mut u32) -> Option<Vec<Corner>> {
        let (nav, filter) = (self.query.nav, self.query.filter());
        if !self.body.is(Traits::USES_MESH) {
            return Some(vec![Corner { position: goal.position, link: None }]);
        }
        if !nav.is_reachable(start, goal, filter) {
            return None;
        }
        with_search(self.planner, |search| {
            search.begin(nav, start, goal, filter, &[]);
            let progress = search.advance(nav, u32::MAX);
            *work = work.saturating_add(progress.work);
            (progress.status == Some(PathStatus::Complete)).then(|| search.corners().to_vec())
        })
    }
}
