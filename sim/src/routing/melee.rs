//! Several attackers at one target: each gets a post round it, and the target stands its ground.

use glam::Vec3;
use throng_nav::NavMesh;

use super::ring::{Attacker, Ring};
use super::route::{Mode, RouteFlags};
use super::table::RouteTable;
use crate::agents::{Agents, Control, Traits};
use crate::base::math::{max, min};
use crate::base::profiler::zone;
use crate::model::AgentId;

/// A pursuer stops this many times the summed radii from its target.
pub(super) const BESIDE: f32 = 1.25;

/// Attackers take posts from this many of their radii outside their range, and more as their number grows.
const APPROACH: f32 = 8.0;

/// A target that is faster than this share of its attackers' speed is chased, and not surrounded.
const FLEEING: f32 = 0.4;

/// The share of their range within which they stand at the most.
const FULL_RANGE: f32 = 0.97;

/// In summed radii: an attacker this near, or near enough to be avoided, has its target stand its ground.
const THREAT: f32 = 4.0;

/// Somebody with a range, and its target.
#[derive(Clone, Copy)]
pub(super) struct Attack {
    target: usize,
    range: f32,
    /// Its place among the pursuers, and its row.
    index: usize,
    row: usize,
}

/// By target and range.
pub(super) fn attacks(pursuers: &[AgentId], routes: &RouteTable, agents: &Agents) -> Vec<Attack> {
    let attack = |(index, &pursuer): (usize, &AgentId)| {
        let row = agents.find(pursuer).filter(|&row| routes.pursuits[row].range > 0.0)?;
        Some(Attack {
            target: agents.find(routes.pursuits[row].target)?,
            range: routes.pursuits[row].range,
            index,
            row,
        })
    };
    let mut attacks: Vec<_> = pursuers.iter().enumerate().filter_map(attack).collect();
    attacks.sort_unstable_by_key(|attack| (attack.target, attack.range.to_bits(), attack.row));
    attacks
}

/// The posts of those who share their target and range with others, by their place among the pursuers.
pub(super) fn posts(
    attacks: &[Attack],
    routes: &RouteTable,
    agents: &Agents,
    nav: &NavMesh,
) -> Vec<(usize, Vec3)> {
    zone!("melee posts");
    let (mut posts, mut attackers) = (Vec::new(), Vec::new());
    let parties = attacks.chunk_by(|a, b| (a.target, a.range) == (b.target, b.range));
    for party in parties.filter(|party| party.len() > 1) {
        let (target, range) = (&agents.bodies[party[0].target], party[0].range);
        let (speed, depth) = (agents.velocities[party[0].target].length(), (party.len() as f32).sqrt() * 2.0);
        let is_engaged = |attack: &&Attack| {
            let (body, route) = (&agents.bodies[attack.row], &routes.routes[attack.row]);
            let reach = range + target.radius() + body.radius() * (APPROACH + depth);
            !body.is(Traits::FLIES | Traits::ON_LINK)
                && !target.is(Traits::FLIES | Traits::ON_LINK)
                && speed <= body.speed() * FLEEING
                && !route.is(RouteFlags::PARTIAL)
                && body.foot().distance(target.foot()) <= reach
                && agents.query(nav, attack.row).is_in_view(body, target.foot())
        };
        let engaged: Vec<_> = party.iter().filter(is_engaged).collect();
        let widest = engaged
            .iter()
            .max_by(|a, b| agents.bodies[a.row].radius().total_cmp(&agents.bodies[b.row].radius()));
        let Some(widest) = widest.filter(|_| engaged.len() > 1) else { continue };
        attackers.clear();
        attackers
            .extend(engaged.iter().map(|attack| Attacker::new(attack.index, agents, attack.row, target)));
        attackers.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        let attacker = &agents.bodies[widest.row];
        let beside = (attacker.radius() + target.radius()) * BESIDE;
        let furthest = max(range * FULL_RANGE, beside);
        let radii = [min(max(range - attacker.radius(), beside), furthest), furthest];
        let ring = Ring { target, attacker, query: agents.query(nav, widest.row) };
        ring.share_out(&mut attackers, radii, |index, post| posts.push((index, post)));
    }
    posts.sort_unstable_by_key(|post| post.0);
    posts
}

/// Those at rest whom an attacker is near stand their ground, as they would otherwise make way for it without end.
pub(super) fn brace_targets(
    besieged: &mut Vec<AgentId>,
    attacks: &[Attack],
    routes: &RouteTable,
    agents: &mut Agents,
) {
    let is_threat = |attack: &&Attack| {
        let (body, target) = (&agents.bodies[attack.row], &agents.bodies[attack.target]);
        let profile = agents.profiles.get(target.profile());
        let near = max((body.radius() + target.radius()) * THREAT, profile.settings.neighbour_range);
        matches!(routes.routes[attack.target].mode(), Mode::Idle | Mode::Done)
            && !target.is_driven()
            && profile.is_sociable()
            && body.foot().distance(target.foot()) <= near
    };
    let mut now: Vec<_> = attacks.iter().filter(is_threat).map(|attack| agents.ids[attack.target]).collect();
    now.sort_unstable();
    now.dedup();
    for freed in besieged.iter().filter(|agent| now.binary_search(agent).is_err()) {
        if let Some(row) = agents.find(*freed) {
            agents.table.row(row).unbrace(Control::BESIEGED);
        }
    }
    for &agent in &now {
        if let Some(row) = agents.find(agent) {
            agents.table.row(row).brace(Control::BESIEGED);
        }
    }
    *besieged = now;
}
