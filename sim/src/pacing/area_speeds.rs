//! The areas that have a speed of their own, and the agents that are in them.

use std::collections::BTreeMap;

use glam::Vec3;
use throng_nav::{Corner, Location, NavMesh};

use crate::agents::{AgentBody, Agents, NavQuery, Traits};
use crate::base::archive::Archive;
use crate::base::math::{limited, max, min};
use crate::base::profiler::zone;
use crate::model::{AgentId, AreaSpeed};
use crate::routing::Route;

/// The slope is measured from this many metres behind to as many ahead, which spans several treads of a stair.
const STRIDE: f32 = 0.5;

/// The rise per metre from which a walk is wholly up or down.
const STEEP: f32 = 0.1;

/// A route is timed in pieces of this many metres, or longer ones if a leg would have more than so many.
const PIECE: (f32, f32) = (1.0, 64.0);

/// Metres per second: the most that an agent may have, and the least that a walk is timed at.
const FASTEST: f32 = 1e4;
const CRAWL: f32 = 0.01;

#[derive(Clone, Default)]
pub(crate) struct AreaSpeeds {
    /// None of them is the default.
    areas: BTreeMap<u8, AreaSpeed>,
    /// The speed in the settings of each agent whose top speed is another for now.
    own_speeds: BTreeMap<AgentId, f32>,
}

fn share_at(speed: AreaSpeed, rise: f32, run: f32) -> f32 {
    let upward = (rise / max(run * STEEP, 1e-4)).clamp(-1.0, 1.0);
    speed.down + (speed.up - speed.down) * (upward + 1.0) * 0.5
}

impl AreaSpeeds {
    pub fn get(&self, area: u8) -> AreaSpeed {
        self.areas.get(&area).copied().unwrap_or_default()
    }

    pub fn set(&mut self, area: u8, speed: AreaSpeed) {
        self.areas.insert(area, speed);
        self.areas.retain(|_, speed| *speed != AreaSpeed::default());
    }

    #[inline]
    pub fn own_speed(&self, agent: AgentId, body: &AgentBody) -> f32 {
        self.own_speeds.get(&agent).copied().unwrap_or(body.speed())
    }

    /// The agent is gone, or has the speed of new settings.
    pub fn forget(&mut self, agent: AgentId) {
        self.own_speeds.remove(&agent);
    }

    fn at(&self, nav: &NavMesh, location: Location) -> Option<AreaSpeed> {
        self.areas.get(&nav.area_of(location.polygon)?).copied()
    }

    /// Gives every agent the top speed of the ground under it. One that is too fast for that brakes.
    pub fn apply(&mut self, agents: &mut Agents, routes: &[Route], nav: &NavMesh, dt: f32) {
        if self.areas.is_empty() && self.own_speeds.is_empty() {
            return;
        }
        zone!("area speeds");
        for (row, route) in routes.iter().enumerate() {
            let (agent, body, velocity) = (agents.ids[row], &agents.bodies[row], agents.velocities[row]);
            if !body.is(Traits::USES_MESH) || body.is(Traits::ON_LINK) {
                continue;
            }
            let (query, own) = (agents.query(nav, row), self.own_speed(agent, body));
            let way = if body.is_driven() {
                agents.drives[row]
            } else if route.is_walking() {
                route.corner() - body.foot()
            } else {
                Vec3::ZERO
            };
            let wanted = min(own * self.share(query, body, way), FASTEST);
            if wanted == body.speed() {
                continue;
            }
            let braking = body.acceleration() * dt;
            let braked = if braking > 0.0 { min(body.speed(), velocity.length()) - braking } else { 0.0 };
            let speed = max(wanted, braked);
            agents.table.bodies[row].set_speed(speed);
            agents.table.velocities[row] = limited(velocity, speed);
            agents.table.sleeps[row].wake();
            if speed == own {
                self.own_speeds.remove(&agent);
            } else {
                self.own_speeds.insert(agent, own);
            }
        }
    }

    fn share(&self, query: NavQuery<'_>, body: &AgentBody, way: Vec3) -> f32 {
        let Some(speed) = self.at(query.nav, body.location()) else { return 1.0 };
        if speed.up == speed.down {
            return speed.up;
        }
        let stride = body.flatten(way).normalize_or_zero() * STRIDE;
        let [behind, ahead] = [-stride, stride]
            .map(|delta| query.slide(body, body.location(), delta).map_or(body.foot(), |end| end.position));
        share_at(speed, (ahead - behind).dot(body.up()), body.flatten(ahead - behind).length())
    }

    /// No walk of this many `metres` takes an agent less.
    pub fn least_seconds(&self, agent: AgentId, body: &AgentBody, metres: f32) -> f32 {
        let fastest = self.areas.values().fold(1.0, |most, speed| max(most, max(speed.up, speed.down)));
        metres / (max(self.own_speed(agent, body), CRAWL) * fastest)
    }

    /// The seconds in which an agent that is alone walks through `corners`, and the work that it took to tell.
    pub fn seconds_along(
        &self,
        query: NavQuery<'_>,
        (agent, body): (AgentId, &AgentBody),
        corners: impl Iterator<Item = Corner>,
    ) -> (f32, u32) {
        let speed = max(self.own_speed(agent, body), CRAWL);
        let (mut from, mut seconds, mut work) = (Corner { position: body.foot(), link: None }, 0.0, 0);
        for to in corners {
            let leg = to.position - from.position;
            seconds += if let Some(link) = from.link {
                query.nav.link(link).and_then(|link| link.duration).unwrap_or(leg.length() / speed)
            } else {
                self.weighted_length(query, body, from.position, body.flatten(leg), &mut work) / speed
            };
            (from, work) = (to, work + 1);
        }
        (seconds, work)
    }

    /// The metres of ordinary ground that take as long as this leg.
    fn weighted_length(
        &self,
        query: NavQuery<'_>,
        body: &AgentBody,
        from: Vec3,
        leg: Vec3,
        work: &mut u32,
    ) -> f32 {
        let is_plain = self.areas.is_empty() || !body.is(Traits::USES_MESH);
        let Some(mut at) = (!is_plain).then(|| query.locate(body, from).ok()).flatten() else {
            return leg.length();
        };
        let pieces = (leg.length() / PIECE.0).ceil().clamp(1.0, PIECE.1);
        let (run, mut metres) = (leg.length() / pieces, 0.0);
        for _ in 0..pieces as u32 {
            let next = query.slide(body, at, leg / pieces).unwrap_or(at);
            let rise = (next.position - at.position).dot(body.up());
            for end in [at, next] {
                metres += run * 0.5 / self.at(query.nav, end).map_or(1.0, |speed| share_at(speed, rise, run));
            }
            (at, *work) = (next, *work + 1);
        }
        metres
    }

    pub fn memory_bytes(&self) -> usize {
        self.own_speeds.len() * size_of::<(AgentId, f32)>()
    }

    pub fn archive(&mut self, archive: &mut Archive<'_>) {
        archive.value_unless("pacing.areas", self.areas.is_empty(), &mut self.areas);
        archive.value_unless("pacing.own_speeds", self.own_speeds.is_empty(), &mut self.own_speeds);
    }

    pub fn is_sound(&self) -> bool {
        self.areas.values().all(|speed| speed.validate().is_ok())
            && self.own_speeds.values().all(|speed| (0.0..=FASTEST).contains(speed))
    }
}
