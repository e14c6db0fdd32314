//! Exits, when they are open, and the points that agents make for.

use anyhow::{Context, Result, bail, ensure};
use glam::Vec3;
use throng::nav::{self, RegionSampler};
use throng::{AgentSettings, Movement, NavMesh};

use crate::scene::{self, Bounds, Goals, Group, Scene};

/// Points of an exit's ground that are tried, if its middle will not do.
const SAMPLES: u64 = 200;

/// An exit and the ticks during which it is open.
#[derive(Clone)]
pub struct TimedExit {
    /// Its own, or its number from 1.
    pub name: String,
    /// Whoever is in this box has left.
    pub bounds: Bounds,
    /// The tick on which it opens.
    pub start: u64,
    /// The tick on which it closes.
    pub end: Option<u64>,
}

impl TimedExit {
    pub(super) fn all(scene: &Scene) -> Result<Vec<Self>> {
        let mut exits: Vec<Self> = Vec::new();
        for (number, keys) in (1..).zip(&scene.exits) {
            let name = keys.name.clone().unwrap_or_else(|| format!("{number}"));
            let start = scene.tick_at(keys.start.map_or(0.0, |start| start.0));
            let end = keys.end.map(|end| scene.tick_at(end.0));
            let place = format!("[[exit]] number {number}");
            ensure!(exits.iter().all(|exit| exit.name != name), "{place}: another exit is called {name:?}");
            ensure!(
                keys.start.is_none() || end.is_none_or(|end| end > start),
                "{place}: `end` must be at least a tick after `start`"
            );
            exits.push(Self { name, bounds: keys.bounds, start, end });
        }
        Ok(exits)
    }

    /// Whether agents can leave by it on `tick`.
    pub fn is_open(&self, tick: u64) -> bool {
        self.start <= tick && self.end.is_none_or(|end| tick < end)
    }

    /// The ground in the box that is nearest to its middle, of that which can be reached from one of the `starts` if any can.
    fn point(&self, mesh: Option<&NavMesh>, settings: &AgentSettings, starts: &[Vec3]) -> Option<Vec3> {
        let (Bounds { min, max }, filter) = (self.bounds, &settings.filter);
        let middle = (min + max) / 2.0;
        let Some(mesh) = mesh.filter(|_| settings.movement != Movement::Fly) else { return Some(middle) };
        let sampler = RegionSampler::new(mesh, nav::Bounds::new(min, max), filter);
        let samples: Vec<_> = (0..SAMPLES).filter_map(|seed| sampler.point(mesh, seed)).collect();
        let off_middle = |point: Vec3| (point - middle).with_y(0.0).length();
        let nearest = samples
            .iter()
            .map(|sample| sample.position)
            .min_by(|a, b| off_middle(*a).total_cmp(&off_middle(*b)));
        let central = nearest.and_then(|nearest| mesh.locate(middle.with_y(nearest.y), filter).ok());
        let inside =
            central.into_iter().chain(samples).filter(|ground| self.bounds.contains(ground.position));
        let starts: Vec<_> = starts.iter().filter_map(|&start| mesh.locate(start, filter).ok()).collect();
        let ranked = inside.map(|ground| {
            let is_cut_off = !starts.iter().any(|&start| mesh.is_reachable(start, ground, filter));
            (is_cut_off, off_middle(ground.position).to_bits(), ground.position)
        });
        Some(ranked.min_by_key(|&(is_cut_off, distance, _)| (is_cut_off, distance))?.2)
    }
}

/// The exits that a group chooses among, each with the point to make for. `starts` are those of some of its agents.
pub(super) fn of_group(
    keys: &Group,
    exits: &[TimedExit],
    mesh: Option<&NavMesh>,
    settings: &AgentSettings,
    starts: &[Vec3],
) -> Result<Vec<(usize, Vec3)>> {
    if keys.to != Some(Goals::Exit) {
        ensure!(keys.exits.is_none(), "`exits` needs `to = \"exit\"`");
        return Ok(Vec::new());
    }
    let names: Vec<&str> = exits.iter().map(|exit| exit.name.as_str()).collect();
    if let Some(name) = keys.exits.iter().flatten().find(|name| !names.contains(&name.as_str())) {
        bail!(scene::unknown("exit", name, &names));
    }
    let is_allowed =
        |exit: &TimedExit| keys.exits.as_ref().is_none_or(|allowed| allowed.contains(&exit.name));
    ensure!(exits.iter().any(is_allowed), "`to = \"exit\"` needs at least one [[exit]] to choose");
    let allowed = exits.iter().enumerate().filter(|(_, exit)| is_allowed(exit));
    let points = allowed.map(|(index, exit)| {
        let cause = || {
            format!(
                "the exit {:?} holds no ground for these agents; its box must reach above the floor",
                exit.name
            )
        };
        Ok((index, exit.point(mesh, settings, starts).with_context(cause)?))
    });
    points.collect()
}
