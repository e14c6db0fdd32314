//! Whose turn it is at a link, and keeping the landings clear.
//!
//! Whoever crosses a link, or waits for one, claims the place where it will land. One whose entry is claimed waits
//! beside that. Whoever has been held longest claims first, so two directions take turns. A route that goes straight on to
//! another link claims that landing too, so nobody is met on a stepping stone.

use glam::Vec3;
use prefetch_index::prefetch_index;
use throng_nav::internal::is_on_platform;
use throng_nav::{Corner, NavMesh};

use super::airspace::Airspace;
use super::claims::{CLEAR, Claim, Claims, Stage, from_onward_of};
use super::crossings::{Crossing, Links, Waiter};
use crate::agents::{Agents, Occupancy, Traits};
use crate::base::chunks::flat_map;
use crate::base::clock::Step;
use crate::base::math::{max, min};
use crate::model::AgentId;
use crate::routing::{LINK_QUEUE, RouteFlags, RouteTable, waits_for_platform};
use crate::yielding::{HOPELESS_AFTER, STAND_OFF_AFTER, YieldTable};

/// In summed radii: the ground that is kept clear to each side of the way out from a landing.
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

/// How far down a list agents are asked into the cache.
const AHEAD: usize = 6;

/// How fast a claim uses up its direction's turn.
fn pace(stage: Stage) -> f32 {
    match stage {
        Stage::Next => 0.0,
        Stage::Open => 1.0 / UNUSED,
        Stage::Crossing(seconds) => min(BATCH / (seconds * 2.0), 1.0),
    }
}

/// One who waits for a link, with all that deciding its turn needs. The rows and routes of a queue lie all over memory.
struct Claimant {
    /// In the queue.
    place: usize,
    entry: Vec3,
    claim: Claim,
    /// In seconds of waiting.
    seniority: f32,
    rides: bool,
    is_obliging: bool,
}

/// One who has to wait: its place in the queue, its row, and the number of the claim that it waits for.
#[derive(Clone, Copy)]
struct Held {
    place: usize,
    row: usize,
    claim: usize,
}

/// What has been decided for this step.
pub(super) struct Turns {
    /// Who stands round the landings.
    pub occupancy: Occupancy,
    /// Who is crossing.
    pub airspace: Airspace,
    /// Who of those has had to stop before, so that its headway says nothing.
    pub late: Airspace,
    /// Who has stopped in this step, or is late and has moved in it.
    pub halted: Airspace,
    /// Those who may not enter their links, sorted.
    pub held: Vec<AgentId>,
    /// The rows of those at rest who keep somebody from landing, each with the landing.
    pub on_landings: Vec<(usize, Vec3)>,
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
        let (crossing, claimants) = (self.crossing(), self.claimants());
        let of_queue = self.links.queue.iter().filter_map(|waiter| self.avoider(waiter.agent));
        let radii = crossing
            .iter()
            .map(|(claim, _)| claim.radius)
            .chain(of_queue.map(|row| self.agents.bodies[row].radius()));
        let largest = radii.reduce(max)?;
        let (mut claims, mut airspace) =
            (Claims::new(largest, crossing.len() + claimants.len()), Airspace::default());
        let (mut corners, mut late) = (Vec::new(), Airspace::default());
        for (claim, crossing) in crossing {
            airspace.note(self.agents, claim.row, crossing);
            if crossing.halted > 0.0 {
                late.note(self.agents, claim.row, crossing);
            }
            claims.add(self.nav, claim, || {
                corners.clear();
                corners.extend(self.routes.corner_lists[claim.row].iter());
                corners.last_mut().into_iter().for_each(|exit| exit.position = claim.at);
                from_onward_of(&corners)
            });
        }
        let mut held = self.hold(&claimants, &mut claims);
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
        held.retain(|held| {
            !self.links.queue[held.place].was_early
                || self.is_within(held.row, LINK_QUEUE)
                || stands(held.row)
        });
        radsort::sort_by_key(&mut held, |held| held.place as u32);
        let parallel = self.step.parallel;
        moved.extend(flat_map(&held, parallel, |_, held| {
            [(held.row, self.way_aside(held.row, &claims.all[held.claim]).unwrap_or_default())]
        }));
        let in_the_way = flat_map(&claims.all, parallel, |_, claim| {
            let agents = &*self.agents;
            let is_due = claim.is_crossing() || self.is_within(claim.row, 2.0);
            let near =
                is_due.then(|| occupancy.round(agents, claim.row, claim.at, CLEAR)).into_iter().flatten();
            let is_in_the_way = |&row: &usize| {
                (!self.routes.routes[row].is_walking() || stands(row))
                    && self.is_obliging(row)
                    && agents.spacing(claim.row, claim.at, row).is_some_and(|spacing| spacing < CLEAR)
            };
            near.filter(is_in_the_way).map(|row| (row, claim)).collect::<Vec<_>>()
        });
        let mut on_landings = Vec::new();
        for (row, claim) in in_the_way {
            moved.extend(self.way_aside(row, claim).map(|way| (row, way)));
            if self.is_kept_waiting(claim) {
                on_landings.push((row, claim.at));
            }
        }
        for (row, way) in moved {
            if !self.yielding.stances[row].backs_off() {
                self.yielding.row(row).make_room(way * STEPPING_ASIDE, ASIDE_SECONDS + self.step.dt);
                self.agents.table.sleeps[row].wake();
            }
        }
        let held = held.into_iter().map(|held| self.links.queue[held.place].agent).collect();
        Some(Turns { occupancy, airspace, late, halted: Airspace::default(), held, on_landings })
    }

    /// After a while, the landing is taken to be as clear as it can get.
    fn is_kept_waiting(&self, claim: &Claim) -> bool {
        match self.links.crossing(self.agents.ids[claim.row]) {
            Some(crossing) => {
                self.agents.velocities[claim.row] == Vec3::ZERO && crossing.halted < HOPELESS_AFTER
            }
            None => (STAND_OFF_AFTER..HOPELESS_AFTER).contains(&self.routes.routes[claim.row].stalled()),
        }
    }

    fn avoider(&self, agent: AgentId) -> Option<usize> {
        self.agents.find(agent).filter(|&row| !self.agents.bodies[row].is(Traits::IGNORES_OTHERS))
    }

    /// Asks for the rows of agents so many places ahead, and for the corners of nearer ones.
    #[inline(always)]
    fn prefetch(&self, agent: impl Fn(usize) -> Option<AgentId>) {
        let row = |ahead| self.agents.find(agent(ahead)?);
        if let (Some(next), Some(soon), Some(later)) = (row(AHEAD), row(AHEAD * 2), row(AHEAD * 3)) {
            prefetch_index(&self.agents.bodies, later);
            prefetch_index(&self.routes.routes, later);
            prefetch_index(&self.routes.corner_lists, later);
            self.routes.corner_lists[soon].prefetch(0);
            let corners = self.routes.corner_lists[next].with_links();
            (1..4).for_each(|ahead| prefetch_index(corners, corners.len().saturating_sub(ahead)));
        }
    }

    /// The claims of those who are on links.
    fn crossing(&self) -> Vec<(Claim, &Crossing)> {
        let crossings: Vec<_> = self.links.crossings().collect();
        flat_map(&crossings, self.step.parallel, |place, &crossing| {
            self.prefetch(|ahead| Some(crossings.get(place + ahead)?.agent));
            let row = self.avoider(crossing.agent)?;
            // It may have lost its route, or have another place to land.
            let mut ahead = self.routes.corner_lists[row].ahead();
            let exit = Corner { position: crossing.way.to, link: ahead.next().and_then(|exit| exit.link) };
            let claim = Claim::new(
                self.nav,
                (row, self.agents.bodies[row].radius()),
                crossing.way.link,
                exit,
                ahead.next(),
            );
            Some((Claim { stage: Stage::Crossing(crossing.duration), ..claim }, crossing))
        })
    }

    /// Those of the queue who take turns.
    fn claimants(&self) -> Vec<Claimant> {
        flat_map(&self.links.queue, self.step.parallel, |place, waiter: &Waiter| {
            self.prefetch(|ahead| Some(self.links.queue.get(place + ahead)?.agent));
            let row = self.agents.find(waiter.agent)?;
            let is_waiting = self.routes.routes[row].is(RouteFlags::LINK_AHEAD)
                && !self.agents.bodies[row].is(Traits::ON_LINK | Traits::IGNORES_OTHERS);
            let (true, &[ref rest @ .., exit, entry @ Corner { link: Some(link), .. }]) =
                (is_waiting, self.routes.corner_lists[row].with_links())
            else {
                return None;
            };
            // Riders get off before others get on.
            let rides = self.rides(row);
            let seniority = waiter.waited
                + if waiter.is_open { BATCH } else { 0.0 }
                + if rides { FIRST_IN_LINE } else { 0.0 };
            let claim = Claim::new(
                self.nav,
                (row, self.agents.bodies[row].radius()),
                link,
                exit,
                rest.last().copied(),
            );
            Some(Claimant {
                place,
                entry: entry.position,
                claim,
                seniority,
                rides,
                is_obliging: self.is_obliging(row),
            })
        })
    }

    /// Lets the queue make its claims, by seniority.
    fn hold(&mut self, claimants: &[Claimant], claims: &mut Claims) -> Vec<Held> {
        let mut order: Vec<_> = claimants.iter().map(|claimant| -claimant.seniority).zip(0_u32..).collect();
        radsort::sort_by_key(&mut order, |&(seniority, _)| seniority);
        let (mut held, mut rivals) = (Vec::new(), Vec::new());
        for (turn, &(_, number)) in order.iter().enumerate() {
            if let Some(&[(_, soon), .., (_, later)]) = order.get(turn + AHEAD..turn + AHEAD * 2) {
                let soon = &claimants[soon as usize];
                [soon.entry, soon.claim.at].into_iter().for_each(|point| claims.prefetch(point));
                prefetch_index(&self.agents.bodies, soon.claim.row);
                prefetch_index(claimants, later as usize);
            }
            let &Claimant { place, entry, claim: ref own, rides, is_obliging, .. } =
                &claimants[number as usize];
            rivals.clear();
            rivals
                .extend(claims.on(self.agents, entry, own).map(|number| (number, claims.all[number].stage)));
            // Those who wait come first: behind one of them it claims nothing.
            let rival = rivals
                .iter()
                .copied()
                .filter(|_| is_obliging)
                .min_by_key(|rival| matches!(rival.1, Stage::Crossing(_)));
            let wait = rival.map(|(claim, _)| Held { place, row: own.row, claim });
            let mut claim = |stage| {
                claims.add(self.nav, Claim { stage, ..*own }, || {
                    let corners = self.routes.corner_lists[own.row].with_links();
                    from_onward_of(&corners[..corners.len() - 1])
                });
            };
            let waiter = &mut self.links.queue[place];
            // A rider claims its landing during the ride, as a crowd could not clear that in the time of a stop.
            if waiter.was_early {
                if rides {
                    claim(Stage::Next);
                } else {
                    held.extend(wait);
                }
                continue;
            }
            held.extend(wait);
            match rival {
                None => {
                    claim(Stage::Open);
                    (waiter.waited, waiter.is_open) =
                        (if waiter.waited < FIRST_IN_LINE { 0.0 } else { waiter.waited }, true)
                }
                Some((_, Stage::Crossing(_))) => claim(Stage::Next),
                Some(_) => {
                    let pace = rivals.iter().map(|rival| pace(rival.1)).fold(0.0, max);
                    (waiter.waited, waiter.is_open) = (waiter.waited + self.step.dt * pace, false);
                }
            }
        }
        held
    }

    fn waits_for_platform(&self, row: usize) -> bool {
        waits_for_platform(&self.routes.goals[row], &self.routes.corner_lists[row], self.nav)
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
        let body = &self.agents.bodies[row];
        let (offset, contact) = (body.flatten(body.foot() - claim.at), body.radius() + claim.radius);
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
