//! Whether an agent has room where it is to land.

use glam::Vec3;
use throng_nav::{Corner, NavMesh};

use super::airspace::Airspace;
use super::claims::CLEAR;
use super::crossings::{Crossing, Links};
use super::turns::REACH;
use crate::agents::{Agents, Occupancy};
use crate::base::math::{limited, max, min};
use crate::routing::{RouteFlags, RouteTable};
use crate::yielding::{HOPELESS_AFTER, STAND_OFF_AFTER, YieldTable};

/// Agents follow each other onto a link this many radii apart, so that they do not land on each other.
pub(super) const SPACING: f32 = 2.6;

/// An agent lands at most this many radii from where its route does.
const OFF_TARGET: f32 = 4.0;

/// Seconds for which it waits at its link for those on the landing to make way, before it aims beside them.
const PATIENCE: f32 = 2.0;

/// In summed radii, and a little nearer than two who touch.
const BRUSHING: f32 = 0.97;

/// In summed radii: how near it passes others on its way to a place beside them.
const SQUEEZING: f32 = 0.9;

/// The seconds that a walker needs to dodge one who appears beside it, and at how many moments of those the two are compared.
const REACTION: f32 = 0.5;
const MOMENTS: u32 = 6;

/// The crowd round the landings, to read.
pub(super) struct Landings<'a> {
    pub links: &'a Links,
    pub agents: &'a Agents,
    pub routes: &'a RouteTable,
    pub yielding: &'a YieldTable,
    pub nav: &'a NavMesh,
    pub occupancy: &'a Occupancy,
    pub airspace: &'a Airspace,
}

impl Landings<'_> {
    /// Where an agent that stands at its link can land, if it may set off.
    pub fn for_departure(&self, row: usize) -> Option<Vec3> {
        let corners = &self.routes.corner_lists[row];
        let [entry, exit] = corners.next_two()?;
        let (agents, to) = (self.agents, exit.position);
        let is_next_entry = |corner: Corner| {
            corner.link.is_some_and(|link| self.nav.is_link_docked(link))
                && corner.position.distance(to) < agents.bodies[row].radius() * 2.0 * CLEAR
        };
        let mut in_the_way = self.occupancy.in_the_way(agents, row, to);
        // It may have to wait where it lands, so that is for one at a time.
        if corners.ahead().skip(1).take(2).any(is_next_entry) {
            let radius = agents.bodies[row].radius();
            let is_taken = self.crossings_near(to, radius).any(|(other, crossing)| {
                crossing.way.to.distance(to) < radius + agents.bodies[other].radius()
                    && agents.keep_apart(row, other)
            });
            if is_taken || self.occupancy.in_the_way(agents, row, to).any(|other| self.is_queueing(other)) {
                return None;
            }
        }
        let waited = self.routes.routes[row].stalled();
        let is_impatient = waited > PATIENCE;
        let to = if in_the_way.all(|other| self.is_leaving(other)) {
            to
        } else if is_impatient {
            self.beside(row, to, waited)?
        } else {
            return None;
        };
        let is_further_on = |&other: &usize| {
            let (route, theirs) = (&self.routes.routes[other], &agents.bodies[other]);
            let is_next = self.routes.corner_lists[other].ahead().next() == Some(entry)
                && theirs.foot().distance(route.corner()) <= theirs.radius() * 2.0
                && theirs.foot().distance(to) < agents.bodies[row].foot().distance(to)
                && !theirs.is_overridden();
            self.is_queueing(other) && (is_next || route.stalled() <= PATIENCE)
        };
        let is_clear = self.on_runway(row, to).all(|other| is_impatient && !is_further_on(&other));
        (is_clear && !self.meets_in_the_air(row, entry, to)).then_some(to)
    }

    /// Whether, if it set off for `to` now, it would run into one who is crossing: on a wide link, or on another beside it.
    fn meets_in_the_air(&self, row: usize, entry: Corner, to: Vec3) -> bool {
        let (agents, body) = (self.agents, &self.agents.bodies[row]);
        let given = entry.link.and_then(|link| self.nav.link(link)?.duration);
        let duration = max(given.unwrap_or(body.foot().distance(to) / max(body.speed(), 1e-3)), 1e-3);
        let velocity = (to - body.foot()) / duration;
        let reach = body.foot().distance(to) * 0.5 + body.radius();
        self.crossings_near(body.foot().midpoint(to), reach).any(|(other, crossing)| {
            // One that follows to the same landing keeps its headway, and slows down for that.
            if Some(crossing.way.link) == entry.link && crossing.way.to.distance(to) < body.radius() * SPACING
            {
                return false;
            }
            let theirs = &agents.bodies[other];
            let (offset, closing) = (theirs.foot() - body.foot(), velocity - crossing.velocity());
            let nearest = min(
                offset.dot(closing) / max(closing.length_squared(), 1e-9),
                min(duration, crossing.duration - crossing.elapsed),
            );
            nearest > 0.0
                && (offset - closing * nearest).length() < (body.radius() + theirs.radius()) * BRUSHING
                && agents.keep_apart(row, other)
        })
    }

    /// The rows and crossings of at least those who will come within `reach` metres of `point`.
    fn crossings_near(&self, point: Vec3, reach: f32) -> impl Iterator<Item = (usize, &Crossing)> {
        let crossing = |row: usize| Some((row, self.links.crossing(self.agents.ids[row])?));
        self.airspace.near(point, reach).filter_map(crossing)
    }

    /// Those whom it would brush past as it sets off for `to`.
    fn on_runway(&self, row: usize, to: Vec3) -> impl Iterator<Item = usize> {
        let body = &self.agents.bodies[row];
        let point = move |radii: f32| body.foot() + limited(to - body.foot(), body.radius() * radii);
        let near = self.occupancy.near(self.agents, point(2.0), body.radius() * 2.0);
        near.filter(move |&other| {
            let spacing = |radii| self.agents.spacing(row, point(radii), other);
            [0.5, 1.0, 2.0, 3.0].into_iter().filter_map(spacing).any(|spacing| spacing < BRUSHING)
        })
    }

    /// The one who stands on the landing `to`, if a crossing agent would run into it at `foot`.
    pub fn blocker(&self, row: usize, foot: Vec3, to: Vec3) -> Option<usize> {
        self.occupancy
            .in_the_way(self.agents, row, to)
            .find(|&other| self.agents.would_overlap(row, foot, other))
    }

    /// Whether a step to `foot` brings a crossing agent down to the height of a walker, who has not seen it until then and
    /// could not dodge in time. It has `seconds` left to `to`.
    pub fn surprises_a_walker(&self, row: usize, foot: Vec3, to: Vec3, seconds: f32) -> bool {
        let (agents, body) = (self.agents, &self.agents.bodies[row]);
        let comes_into_view = |other: usize| {
            agents.spacing(row, body.foot(), other).is_none() && agents.spacing(row, foot, other).is_some()
        };
        let meets = |other: usize| {
            (0..=MOMENTS).map(|moment| min(REACTION, seconds) * moment as f32 / MOMENTS as f32).any(|time| {
                let ahead = if seconds > 0.0 { foot + (to - foot) * (time / seconds) } else { to };
                agents.would_overlap(row, ahead - agents.velocities[other] * time, other)
            })
        };
        let mut near = self.occupancy.near(agents, foot, body.radius() * REACH);
        foot.dot(body.up()) < body.foot().dot(body.up())
            && near.any(|other| comes_into_view(other) && self.is_leaving(other) && meets(other))
    }

    /// The nearest free ground to the landing `to` that it has a clear way to. It has `waited` so many seconds.
    pub fn beside(&self, row: usize, to: Vec3, waited: f32) -> Option<Vec3> {
        let body = &self.agents.bodies[row];
        let ground = self.agents.query(self.nav, row).locate(body, to).ok()?;
        // In the end it goes through them, or it might never land.
        let others = if waited > HOPELESS_AFTER { Vec::new() } else { self.round_landing(row, to) };
        let suits = |place: Vec3| others.iter().all(|&other| self.gets_past(row, place, other));
        Some(
            self.occupancy
                .room(self.agents, self.nav, row, ground, body.radius() * OFF_TARGET, suits)?
                .position,
        )
    }

    /// The others round the landing `to`, each with a place. One who is crossing counts where it is, and where it will land.
    fn round_landing(&self, row: usize, to: Vec3) -> Vec<(usize, Vec3)> {
        let (agents, reach) = (self.agents, self.agents.bodies[row].radius() * REACH);
        let where_it_is = |other: usize| (other, agents.bodies[other].foot());
        let landers =
            self.crossings_near(to, reach).filter(|(_, crossing)| crossing.way.to.distance(to) < reach);
        let landers = landers.flat_map(|(other, crossing)| [where_it_is(other), (other, crossing.way.to)]);
        let walkers = self.occupancy.near(agents, to, reach).map(where_it_is);
        walkers.chain(landers).filter(|&(other, _)| other != row).collect()
    }

    /// Whether its straight way to `place` is clear of `other`, if that one is `at` a point.
    fn gets_past(&self, row: usize, place: Vec3, (other, at): (usize, Vec3)) -> bool {
        let (agents, foot) = (self.agents, self.agents.bodies[row].foot());
        let way = place - foot;
        let share = (at - foot).dot(way) / max(way.length_squared(), 1e-9);
        let nearest = foot + way * min(share, 1.0) + (agents.bodies[other].foot() - at);
        share <= 0.0 || agents.spacing(row, nearest, other).is_none_or(|spacing| spacing >= SQUEEZING)
    }

    /// Whether it is getting on its way.
    pub fn is_leaving(&self, row: usize) -> bool {
        let (body, route) = (&self.agents.bodies[row], &self.routes.routes[row]);
        route.is_walking()
            && route.stalled() <= STAND_OFF_AFTER
            && !body.is_stopped()
            && self.yielding.stances[row].is_normal()
    }

    fn is_queueing(&self, row: usize) -> bool {
        self.routes.routes[row].is(RouteFlags::LINK_AHEAD)
    }
}
