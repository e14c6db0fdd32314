//! A large body goes through a crowd at rest as a ship goes through water.
//!
//! It touches more of them than it can see, and asking those would only press them into the rest. So all who rest
//! round it take the velocity of an ideal fluid round a moving cylinder, which presses nobody together. Between walls
//! there is no room to flow, and those who clear the way go on doing so.

use super::contacts::Contacts;
use super::stance::YieldTable;
use crate::agents::{Agents, Occupancy};
use crate::base::math::{limited, max};
use crate::routing::Route;

/// A body is large beside those with less than this share of its radius.
const SMALL: f32 = 0.5;

/// In summed radii. The flow falls with the square of the distance.
const REACH: f32 = 3.0;

/// The seconds that the flow outlasts the push.
const SECONDS: f32 = 0.4;

impl Contacts<'_> {
    /// Whether a walker that is held up has a small one at rest beside it.
    pub fn ploughs(&self, row: usize) -> bool {
        let is_small = |other: usize| self.bodies[other].radius() < self.bodies[row].radius() * SMALL;
        self.routes[row].is_walking()
            && self.stances[row].is_normal()
            && self
                .neighbours(row)
                .next()
                .is_some_and(|other| is_small(other) && !self.routes[other].is_walking())
    }
}

/// Has the crowd flow round each of `ploughs`. Of `agents`, it changes only who sleeps.
pub(crate) fn part_before(
    ploughs: impl Iterator<Item = usize> + Clone,
    agents: &mut Agents,
    routes: &[Route],
    yielding: &mut YieldTable,
) {
    let reach = |row: usize| agents.bodies[row].radius() * (1.0 + SMALL) * REACH;
    let Some(furthest) = ploughs.clone().map(reach).reduce(max) else { return };
    let occupancy = Occupancy::survey(agents, ploughs.clone().map(|row| agents.bodies[row].foot()), furthest);
    let mut woken = Vec::new();
    for row in ploughs {
        let (large, wish) = (&agents.bodies[row], agents.intents[row].velocity);
        for other in occupancy.near(agents, large.foot(), reach(row)) {
            let (body, profile) =
                (&agents.bodies[other], agents.profiles.get(agents.bodies[other].profile()));
            let flows = body.radius() < large.radius() * SMALL
                && !routes[other].is_walking()
                && !body.is_overridden()
                && !yielding.stances[other].clears_way(&yielding.maneuvers, other)
                && profile.is_sociable();
            let spacing =
                agents.spacing(row, large.foot(), other).filter(|&spacing| flows && spacing < REACH);
            let Some(spacing) = spacing.map(|spacing| max(spacing, 1.0)) else { continue };
            let away = body.flatten(body.foot() - large.foot()).normalize_or_zero();
            let flow = (away * (2.0 * away.dot(wish)) - wish) / (spacing * spacing);
            yielding.row(other).make_room(limited(flow / max(body.speed(), 1e-3), 1.0), SECONDS);
            woken.push(other);
        }
    }
    woken.into_iter().for_each(|row| agents.table.sleeps[row].wake());
}
