//! The places where agents are going to land.

use glam::Vec3;
use throng_nav::{Corner, LinkId, NavMesh};

use crate::agents::Agents;
use crate::base::grid::Grid;
use crate::routing::LINK_QUEUE;

/// In summed radii: the ground that is kept clear round a landing.
pub(super) const CLEAR: f32 = 1.4;

#[derive(Clone, Copy)]
pub(super) struct Claim {
    pub row: usize,
    pub radius: f32,
    pub link: LinkId,
    pub at: Vec3,
    /// Where it goes from there.
    pub onward: Option<Corner>,
    /// Whether that is straight onto another link.
    pub is_stepping_stone: bool,
    pub stage: Stage,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    /// It waits for those who cross the other way to land.
    Next,
    /// It may set off.
    Open,
    /// It is on its way, which takes these seconds.
    Crossing(f32),
}

impl Claim {
    /// On the `exit` of `link`. The route goes on to `next`.
    pub fn new(
        nav: &NavMesh,
        (row, radius): (usize, f32),
        link: LinkId,
        exit: Corner,
        next: Option<Corner>,
    ) -> Self {
        let onward = if exit.link.is_some() { Some(exit) } else { next };
        let is_stepping_stone = onward.is_some_and(|entry| {
            entry.position.distance(exit.position) <= radius * LINK_QUEUE
                && entry.link.is_some_and(|link| nav.is_link_docked(link))
        });
        Self { row, radius, link, at: exit.position, onward, is_stepping_stone, stage: Stage::Next }
    }

    pub fn is_crossing(&self) -> bool {
        matches!(self.stage, Stage::Crossing(_))
    }
}

pub(super) struct Claims {
    pub all: Vec<Claim>,
    grid: Grid,
    /// The largest radius of a claimant.
    largest: f32,
}

impl Claims {
    pub fn new(largest: f32, count: usize) -> Self {
        Self {
            all: Vec::with_capacity(count),
            grid: Grid::with_capacity(largest * 2.0 * CLEAR, count),
            largest,
        }
    }

    /// Adds a claim, and one on each landing that follows over stepping stones. `from_onward` is then asked for the route,
    /// with the claim's onward corner last.
    pub fn add<'a>(&mut self, nav: &NavMesh, mut claim: Claim, from_onward: impl FnOnce() -> &'a [Corner]) {
        let mut corners = if claim.is_stepping_stone { from_onward() } else { &[] };
        loop {
            self.grid.insert(claim.at, self.all.len() as u32);
            self.all.push(claim);
            let (true, &[ref rest @ .., exit, Corner { link: Some(link), .. }]) =
                (claim.is_stepping_stone, corners)
            else {
                return;
            };
            claim = Claim {
                stage: claim.stage,
                ..Claim::new(nav, (claim.row, claim.radius), link, exit, rest.last().copied())
            };
            corners = from_onward_of(&corners[..corners.len() - 1]);
        }
    }

    /// For a claim there, or a question.
    pub fn prefetch(&self, point: Vec3) {
        self.grid.prefetch(point);
    }

    /// The numbers of the claims on `entry` of those who do not go the same way as whoever is to make the claim `own`.
    pub fn on<'a>(&'a self, agents: &'a Agents, entry: Vec3, own: &'a Claim) -> impl Iterator<Item = usize> {
        self.grid.near(entry, (own.radius + self.largest) * CLEAR).filter(move |&number| {
            let claim = &self.all[number];
            let distance = claim.at.distance(entry);
            let is_ahead = claim.link == own.link && claim.at.distance(own.at) < distance;
            let is_behind =
                claim.onward.is_some_and(|onward| onward.link == Some(own.link)) && claim.link != own.link;
            distance < (own.radius + claim.radius) * CLEAR
                && !(is_ahead || is_behind)
                && agents.keep_apart(own.row, claim.row)
        })
    }
}

/// Of a route with a link's exit last, the part up to where it goes from there.
pub(super) fn from_onward_of(corners: &[Corner]) -> &[Corner] {
    match corners {
        [rest @ .., Corner { link: None, .. }] => rest,
        _ => corners,
    }
}
