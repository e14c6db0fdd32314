//! Whose turn it is at a link, and keeping the landings clear.
//!
//! Whoever crosses a link, or waits for one, claims the place where it will land. One whose entry is claimed waits
//! beside that. Whoever has been held longest claims first, so two directions take turns. A route that goes straight on to
//! another link claims that landing too, so nobody is met on a stepping stone.

use glam::Vec3;
use throng_nav::internal::is_on_platform;
use throng_nav::{Corner, LinkId, NavMesh};

use super::airspace::Airspace;
use super::crossings::{Links, Waiter};
use crate::agents::{Agents, Occupancy, Traits};
use crate::base::clock::Step;
use crate::base::grid::Grid;
use crate::base::math::{max, min};
use crate::model::AgentId;
use crate::routing::{LINK_QUEUE, RouteFlags, RouteTable, waits_for_platform};
use crate::yielding::{HOPELESS_AFTER, STAND_OFF_AFTER, YieldTable};

/// In summed radii: the ground that is kept clear round a landing, and to each side of the way out from it.
pub(super) const CLEAR: f32 = 1.4;
const WAY_OUT: f32 = 1.15;

/// In radii of the largest who uses a link: how far from a landing anybody is looked at.
pub(super) const REACH: f32 = 8.0;

/// A direction has the turn for these seconds while others wait, or for two crossings if those take longer.
const BATCH: f32 = 6.0;

/// While nobody uses the turn, it runs out this many times slower.
const UNUSED: f32 = 4.0;

/// The seconds that one who has landed between two links counts as having waited. It has nowhere to step aside to.
pub(super) const FIRST_IN_LINE: f32 = 1e4;

/// The share of its top speed at which an agent steps aside, and for how many seconds.
const STEPPING_ASIDE: f32 = 0.6;
const ASIDE_SECONDS: f32 = 0.2;

/// A place where someone is going to land.
#[derive(Clone, Copy)]
struct Claim {
    row: usize,
    link: LinkId,
    at: Vec3,
    /// Where it goes from there.
    onward: Option<Corner>,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// It waits for those who cross the other way to land.
    Next,
    /// It may set off.
    Open,
    /// It is on its way, which takes these seconds.
    Crossing(f32),
}

impl Claim {
    fn is_crossing(&self) -> bool {
        matches!(self.stage, Stage::Crossing(_))
    }

    /// How fast it uses up its direction's turn.
    fn pace(&self) -> f32 {
        match self.stage {
            Stage::Next => 0.0,
            Stage::Open => 1.0 / UNUSED,
            Stage::Crossing(seconds) => min(BATCH / (seconds * 2.0), 1.0),
        }
    }
}

/// One who waits for a link.
struct Claimant {
    /// In the queue.
    place: usize,
    row: usize,
    link: LinkId,
    /// The entry and the exit.
    ends: [Corner; 2],
    /// In seconds of waiting.
    seniority: f32,
    rides: bool,
    is_obliging: bool,
}

/// What has been decided for this step.
pub(super) struct Turns {
    /// Who stands round the landings.
    pub occupancy: Occupancy,
    /// Who is crossing, and who of those has had to stop in this step.
    pub airspace: Airspace,
    pub halted: Airspace,
    /// Those who may not enter their links, sorted.
    pub held: Vec<AgentId>,
    /// The rows of those at rest who keep somebody from landing, each with the landing.
    pub on_landings: Vec<(usize, Vec3)>,
}

struct Claims {
    all: Vec<Claim>,
    grid: Grid,
    /// The largest radius of a claimant.
    largest: f32,
}

impl Claims {
    /// `corners` is the route from the exit of `link` on, the next corner last.
    fn add(
        &mut self,
        (agents, nav): (&Agents, &NavMesh),
        row: usize,
        mut link: LinkId,
        mut corners: &[Corner],
        stage: Stage,
    ) {
        while let [rest @ .., exit] = corners {
            let from_entry = if exit.link.is_some() { corners } else { rest };
            let onward = from_entry.last().copied();
            self.grid.insert(exit.position, self.all.len() as u32);
            self.all.push(Claim { row, link, at: exit.position, onward, stage });
            let is_near = |entry: &Corner| {
                entry.position.distance(exit.position) <= agents.bodies[row].radius() * LINK_QUEUE
            };
            let Some(next) =
                onward.filter(is_near).and_then(|entry| entry.link).filter(|&next| nav.is_link_docked(next))
            else {
                break;
            };
            (link, corners) = (next, &from_entry[..from_entry.len() - 1]);
        }
    }

    /// The claims on `entry` of those who do not go the same way as the agent.
    fn on<'a>(
        &'a self,
        agents: &'a Agents,
        row: usize,
        [entry, exit]: [Corner; 2],
    ) -> impl Iterator<Item = &'a Claim> {
        let radius = agents.bodies[row].radius();
        let near =
            self.grid.near(entry.position, (radius + self.largest) * CLEAR).map(|index| &self.all[index]);
        near.filter(move |claim| {
            let distance = claim.at.distance(entry.position);
            let is_ahead = Some(claim.link) == entry.link && claim.at.distance(exit.position) < distance;
            let is_behind = claim.onward.is_some_and(|onward| onward.link == entry.link)
                && Some(claim.link) != entry.link;
            distance < (radius + agents.bodies[claim.row].radius()) * CLEAR
                && !(is_ahead || is_behind)
                && agents.keep_apart(row, claim.row)
        })
    }
}

/// What taking turns changes. Of `agents`, that is only who sleeps.
pub(super) struct Arbiter<'a> {
    pub links: &'a mut Links,
    pub agents: &'a mut Agents,
    pub routes: &'a RouteTable,
    pub yielding: &'a mut YieldTable,
    pub nav: &'a NavMesh,
    pub step: Step,
}

impl Arbiter<'_> {
    /// `None` if nobody who avoids others is at a link.
    pub fn run(mut self) -> Option<Turns> {
        let agents = &*self.agents;
        let avoider =
            |agent| agents.find(agent).filter(|&row| !agents.bodies[row].is(Traits::IGNORES_OTHERS));
        let users = self
            .links
            .crossings
            .iter()
            .map(|crossing| crossing.agent)
            .chain(self.links.queue.iter().map(|waiter| waiter.agent));
        let largest = users.filter_map(avoider).map(|row| agents.bodies[row].radius()).reduce(max)?;
        let mut claims = Claims { all: Vec::new(), grid: Grid::new(largest * 2.0 * CLEAR), largest };
        let (mut airspace, mut corners) = (Airspace::default(), Vec::new());
        for crossing in &self.links.crossings {
            let Some(row) = avoider(crossing.agent) else { continue };
            airspace.note(agents, row, crossing);
            // It may have lost its route, or have another place to land.
            corners.clear();
            corners.extend(self.routes.corner_lists[row].iter());
            let link = corners.pop().and_then(|exit| exit.link);
            corners.push(Corner { position: crossing.way.to, link });
            claims.add(
                (agents, self.nav),
                row,
                crossing.way.link,
                &corners,
                Stage::Crossing(crossing.duration),
            );
        }
        let mut held = self.hold(&mut claims);
        let early = self.links.queue.iter().filter(|waiter| waiter.was_early);
        let early: Vec<_> = early
            .filter_map(|waiter| self.agents.find(waiter.agent))
            .filter(|&row| self.waits_for_platform(row))
            .collect();
        let rows = claims.all.iter().map(|claim| claim.row).chain(early.iter().copied());
        let entries = rows.map(|row| self.agents.bodies[row].foot());
        let occupancy = Occupancy::survey(
            self.agents,
            claims.all.iter().map(|claim| claim.at).chain(entries),
            largest * REACH,
        );
        let mut standing: Vec<_> =
            early.into_iter().filter(|&row| self.is_near_enough(row, &occupancy)).collect();
        let mut moved: Vec<_> = standing.iter().map(|&row| (row, Vec3::ZERO)).collect();
        standing.sort_unstable();
        let stands = |row: usize| standing.binary_search(&row).is_ok();
        held.retain(|&(row, _)| {
            self.is_within(row, LINK_QUEUE) || !self.waits_for_platform(row) || stands(row)
        });
        moved.extend(held.iter().map(|&(row, claim)| (row, self.way_aside(row, &claim).unwrap_or_default())));
        let mut on_landings = Vec::new();
        for claim in claims.all.iter().filter(|claim| claim.is_crossing() || self.is_within(claim.row, 2.0)) {
            let agents = &*self.agents;
            let near = occupancy.near(agents, claim.at, agents.bodies[claim.row].radius() * 2.0);
            let is_in_the_way = |&row: &usize| {
                (!self.routes.routes[row].is_walking() || stands(row))
                    && self.is_obliging(row)
                    && agents.spacing(claim.row, claim.at, row).is_some_and(|spacing| spacing < CLEAR)
            };
            for row in near.filter(is_in_the_way) {
                moved.extend(self.way_aside(row, claim).map(|way| (row, way)));
                if self.is_kept_waiting(claim) {
                    on_landings.push((row, claim.at));
                }
            }
        }
        for (row, way) in moved {
            if !self.yielding.stances[row].backs_off() {
                self.yielding.row(row).make_room(way * STEPPING_ASIDE, ASIDE_SECONDS + self.step.dt);
                self.agents.table.sleeps[row].wake();
            }
        }
        let mut held: Vec<_> = held.into_iter().map(|(row, _)| self.agents.ids[row]).collect();
        held.sort_unstable();
        Some(Turns { occupancy, airspace, halted: Airspace::default(), held, on_landings })
    }

    /// After a while, the landing is taken to be as clear as it can get.
    fn is_kept_waiting(&self, claim: &Claim) -> bool {
        match self.links.index_of(self.agents.ids[claim.row]) {
            Ok(index) => {
                self.agents.velocities[claim.row] == Vec3::ZERO
                    && self.links.crossings[index].halted < HOPELESS_AFTER
            }
            Err(_) => (STAND_OFF_AFTER..HOPELESS_AFTER).contains(&self.routes.routes[claim.row].stalled()),
        }
    }

    /// Those of the queue who take turns, the one who claims first at the front. It is a pass of its own so that the
    /// loads from memory do not wait for each other.
    fn claimants(&self) -> Vec<Claimant> {
        let claimant = |(place, waiter): (usize, &Waiter)| {
            let row = self.agents.find(waiter.agent)?;
            let is_waiting = self.routes.routes[row].is(RouteFlags::LINK_AHEAD)
                && !self.agents.bodies[row].is(Traits::ON_LINK | Traits::IGNORES_OTHERS);
            let (true, &[.., exit, entry @ Corner { link: Some(link), .. }]) =
                (is_waiting, self.routes.corner_lists[row].with_links())
            else {
                return None;
            };
            // Riders get off before others get on.
            let rides = self.rides(row);
            let seniority = waiter.waited
                + if waiter.is_open { BATCH } else { 0.0 }
                + if rides { FIRST_IN_LINE } else { 0.0 };
            Some(Claimant {
                place,
                row,
                link,
                ends: [entry, exit],
                seniority,
                rides,
                is_obliging: self.is_obliging(row),
            })
        };
        let mut claimants: Vec<_> = self.links.queue.iter().enumerate().filter_map(claimant).collect();
        radsort::sort_by_cached_key(&mut claimants, |claimant| -claimant.seniority);
        claimants
    }

    /// Lets the queue make its claims. Returns the rows that have to wait, each with whom for.
    fn hold(&mut self, claims: &mut Claims) -> Vec<(usize, Claim)> {
        let (mut held, mut rivals) = (Vec::new(), Vec::new());
        for Claimant { place, row, link, ends, rides, is_obliging, .. } in self.claimants() {
            rivals.clear();
            rivals.extend(claims.on(self.agents, row, ends).copied());
            // Those who wait come first: behind one of them it claims nothing.
            let rival = rivals.iter().copied().filter(|_| is_obliging).min_by_key(Claim::is_crossing);
            let mut claim = |stage| {
                let corners = self.routes.corner_lists[row].with_links();
                claims.add((self.agents, self.nav), row, link, &corners[..corners.len() - 1], stage);
            };
            let waiter = &mut self.links.queue[place];
            // A rider claims its landing during the ride, as a crowd could not clear that in the time of a stop.
            if waiter.was_early {
                if rides {
                    claim(Stage::Next);
                } else {
                    held.extend(rival.map(|claim| (row, claim)));
                }
                continue;
            }
            held.extend(rival.map(|claim| (row, claim)));
            match rival {
                None => {
                    claim(Stage::Open);
                    (waiter.waited, waiter.is_open) =
                        (if waiter.waited < FIRST_IN_LINE { 0.0 } else { waiter.waited }, true)
                }
                Some(rival) if rival.is_crossing() => claim(Stage::Next),
                Some(_) => {
                    let pace = rivals.iter().map(Claim::pace).fold(0.0, max);
                    (waiter.waited, waiter.is_open) = (waiter.waited + self.step.dt * pace, false);
                }
            }
        }
        held
    }

    fn waits_for_platform(&self, row: usize) -> bool {
        waits_for_platform(&self.routes.corner_lists[row], self.nav)
            && !self.agents.bodies[row].is(Traits::ON_LINK | Traits::IGNORES_OTHERS)
    }

    /// One who waits for a platform stands once it is at its link, or held up behind another.
    fn is_near_enough(&self, row: usize, occupancy: &Occupancy) -> bool {
        let (agents, route, body) = (&*self.agents, &self.routes.routes[row], &self.agents.bodies[row]);
        let ahead = body.foot() + (route.corner() - body.foot()).normalize_or_zero() * body.radius();
        route.corner().distance(body.foot()) <= body.radius()
            || route.stalled() > STAND_OFF_AFTER * 0.5
                && occupancy.in_the_way(agents, row, ahead).next().is_some()
    }

    fn is_obliging(&self, row: usize) -> bool {
        let body = &self.agents.bodies[row];
        !body.is_overridden() && self.agents.profiles.get(body.profile()).is_sociable()
    }

    fn rides(&self, row: usize) -> bool {
        is_on_platform(self.nav, self.agents.bodies[row].polygon())
    }

    /// Whether it is no more than so many of its radii from its link.
    fn is_within(&self, row: usize, radii: f32) -> bool {
        let body = &self.agents.bodies[row];
        body.foot().distance(self.routes.routes[row].corner()) <= body.radius() * radii
    }

    /// The direction that takes the agent off the landing and the way out from it, if it is on those.
    fn way_aside(&self, row: usize, claim: &Claim) -> Option<Vec3> {
        let (body, lander) = (&self.agents.bodies[row], &self.agents.bodies[claim.row]);
        let (offset, contact) = (body.flatten(body.foot() - claim.at), body.radius() + lander.radius());
        let onward = claim.onward.and_then(|onward| body.flatten(onward.position - claim.at).try_normalize());
        let out =
            onward.or_else(|| offset.try_normalize()).unwrap_or_else(|| body.up().any_orthonormal_vector());
        // It faces those who come out, so this is the side that it keeps to.
        let kept_side = body.up().cross(out) * self.step.hand;
        let (along, aside, is_on_landing) =
            (offset.dot(out), offset.dot(kept_side), offset.length() < contact * CLEAR);
        let side = if aside < -body.radius() * 0.5 { -kept_side } else { kept_side };
        let is_in_way_out = onward.is_some() && along > 0.0 && aside.abs() < contact * WAY_OUT;
        // Where walls leave no room beside the way, it backs along that.
        (is_on_landing || is_in_way_out)
            .then(|| (side + out * if is_on_landing { 0.7 } else { 0.2 }).normalize())
    }
}
