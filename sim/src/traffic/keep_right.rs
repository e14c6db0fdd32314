//! Walkers bear right before they meet a stream or a gridlock, and spread out beside a busy corner.
//!
//! About twice a second, every walker adds its direction to a cell of a coarse grid and then reads the
//! cells ahead.

use glam::Vec3;
use prefetch_index::prefetch_index;
use throng_nav::NavMesh;

use super::bias::{LateralBias, TrafficTable};
use super::corner_spread::{self, CornerSpread};
use super::flow_grid::FlowGrid;
use crate::agents::{AgentBody, Agents, Profiles, Traits};
use crate::base::chunks::{self, CHUNK, Shortlist};
use crate::base::clock::Step;
use crate::base::frame::Frame;
use crate::base::math::{max, min};
use crate::base::profiler::zone;
use crate::model::AgentId;
use crate::routing::{Route, RouteFlags, RouteTable};

/// The side of a cell, in mean radii.
const CELL: f32 = 5.0;

/// How many cells ahead a walker looks.
const SAMPLES: [f32; 5] = [1.0, 2.5, 4.5, 7.0, 10.0];

/// A cell with fewer oncoming walkers than this is left to ordinary avoidance.
const STRAGGLERS: f32 = 1.2;

/// The bias for each further oncoming walker, and at most.
const PASSING: f32 = 0.3;
const SHARPEST_PASSING: f32 = 0.8;

/// Seconds without progress over which a bias fades, or two groups could wait beside a door for ever.
const FADE: f32 = 10.0;

/// Walkers count as held up below this share of their top speed.
const BRISK: f32 = 0.6;

/// A cell's gridlock is its held-up walkers, less those who go the reader's way. This is the weight of one who
/// crosses, and the sum that is left to ordinary avoidance.
const CROSSING: f32 = 0.3;
const SLIGHT_GRIDLOCK: f32 = 0.2;

/// The bias round a gridlock for each walker in it, and at most. Everyone circling one way unwinds it.
const CIRCLING: f32 = 1.2;
const SHARPEST_CIRCLING: f32 = 2.0;

/// Filled and read within one step.
#[derive(Default)]
pub(crate) struct TrafficGrid {
    flows: FlowGrid,
    corners: CornerSpread,
}

/// A walker as the grid sees it, in its own plane.
struct Sample {
    position: Vec3,
    direction: Vec3,
    /// Metres to its corner.
    distance: f32,
    /// Only agents that would avoid each other share cells.
    class: u64,
}

#[inline(always)]
fn walks(body: &AgentBody, route: &Route) -> bool {
    route.is_walking() && !body.is_overridden()
}

#[inline(always)]
fn sample(body: &AgentBody, route: &Route, profiles: &Profiles) -> Option<Sample> {
    let counts = walks(body, route) && !body.is(Traits::FLIES | Traits::ON_LINK);
    let mut class = profiles.get(body.profile()).stream_class.filter(|_| counts)?;
    let (mut position, mut ahead) = (body.foot(), route.corner() - body.foot());
    if body.is(Traits::TILTED) {
        let frame = Frame::new(body.up());
        (position, ahead) = (frame.to_local(position), frame.to_local(ahead));
        class = body
            .up()
            .to_array()
            .iter()
            .fold(class, |class, axis| class.rotate_left(21) ^ u64::from(axis.to_bits()));
    }
    let distance = (ahead.x * ahead.x + ahead.z * ahead.z).sqrt();
    Some(Sample { position, direction: ahead / max(distance, 1e-6), distance, class })
}

/// Returns false if nobody walks.
fn count_flows(flows: &mut FlowGrid, agents: &Agents, routes: &[Route], biases: &[LateralBias]) -> bool {
    zone!("flow grid task");
    // Sleepers do not walk, and are quicker to tell.
    let walkers = (0..agents.len())
        .filter(|&row| agents.sleeps[row].is_active() && walks(&agents.bodies[row], &routes[row]));
    let (mut count, mut millimetres, mut lowest) = (0, 0, f32::MAX);
    for body in walkers.clone().map(|row| &agents.bodies[row]) {
        (count, millimetres) = (count + 1, millimetres + (body.radius() * 1e3) as u64);
        lowest = min(lowest, agents.profiles.get(body.profile()).settings.height);
    }
    if count == 0 {
        return false;
    }
    flows.clear(max((millimetres / count) as f32, 1.0) * 1e-3 * CELL, lowest);
    for row in walkers {
        let body = &agents.bodies[row];
        let Some(walker) = sample(body, &routes[row], &agents.profiles) else { continue };
        let direction = biases[row].turn(walker.direction, Vec3::Y);
        let progress = agents.velocities[row].dot(agents.intents[row].velocity);
        let briskness = min(progress / max(body.speed() * body.speed(), 1e-6), 1.0);
        let slowness = (1.0 - briskness / BRISK).clamp(0.0, 1.0);
        let cell = flows.enter(walker.position, walker.class);
        cell.flow = [cell.flow[0] + direction.x, cell.flow[1] + direction.z];
        cell.held_up += slowness;
        cell.held_flow = [
            cell.held_flow[0] + walker.direction.x * slowness,
            cell.held_flow[1] + walker.direction.z * slowness,
        ];
    }
    true
}

fn count_corners(spread: &mut CornerSpread, agents: &Agents, table: &RouteTable, nav: &NavMesh) {
    zone!("corner spread task");
    spread.clear();
    for first in (0..agents.len()).step_by(CHUNK) {
        let mut near = Shortlist::new();
        for row in first..agents.len().min(first + CHUNK) {
            let has_corner = agents.sleeps[row].is_active() && table.corner_lists[row].len() > 1;
            near.push_if(
                row - first,
                has_corner && corner_spread::is_due(&agents.bodies[row], table.routes[row].corner()),
            );
        }
        let rows = near.iter().map(|index| first + index);
        // Routes lie anywhere in memory, with the next corners last.
        for corners in rows.clone().map(|row| &table.corner_lists[row]) {
            [1, 3].into_iter().for_each(|back| prefetch_index(corners, corners.len().wrapping_sub(back)));
        }
        for row in rows {
            let body = &agents.bodies[row];
            if let Some(walker) = sample(body, &table.routes[row], &agents.profiles) {
                spread.add(
                    body,
                    &table.corner_lists[row],
                    walker.class,
                    nav,
                    agents.query(nav, row).filter(),
                );
            }
        }
    }
    spread.close();
}

impl TrafficGrid {
    pub fn memory_bytes(&self) -> usize {
        self.flows.memory_bytes() + self.corners.memory_bytes()
    }

    /// On the steps when it is due, gives every walker a new bias.
    pub fn choose_sides(
        &mut self,
        traffic: &mut TrafficTable,
        agents: &Agents,
        routes: &RouteTable,
        nav: &NavMesh,
        step: Step,
    ) {
        if !step.is_turn_of(0, step.turn_period() * 4) {
            return;
        }
        zone!("traffic");
        let mut flows = || count_flows(&mut self.flows, agents, &routes.routes, &traffic.biases);
        let mut corners = || count_corners(&mut self.corners, agents, routes, nav);
        let (anyone_walks, ()) =
            if step.parallel { rayon::join(flows, corners) } else { (flows(), corners()) };
        if !anyone_walks {
            return;
        }
        let rows = (&agents.ids[..], &agents.bodies[..], &routes.routes[..], &mut traffic.biases[..]);
        chunks::for_each(agents.len(), rows, step.parallel, |_, (ids, bodies, routes, biases)| {
            for (((&id, body), route), bias) in ids.iter().zip(bodies).zip(routes).zip(biases) {
                if let Some(walker) = sample(body, route, &agents.profiles) {
                    // Some of the old bias stays, so that it does not flick.
                    let blend = bias.0 + (self.wanted_bias(id, body, route, &walker) - bias.0) * 0.5;
                    bias.0 = if blend.abs() > 0.02 { blend } else { 0.0 };
                }
            }
        });
    }

    #[inline(always)]
    fn wanted_bias(&self, id: AgentId, body: &AgentBody, route: &Route, walker: &Sample) -> f32 {
        let spread = if route.is(RouteFlags::LAST_LEG | RouteFlags::LINK_AHEAD) {
            0.0
        } else {
            self.corners.turn(id, body, route.corner(), route.corner_normal(), walker.class)
        };
        let direction = LateralBias(spread).turn(walker.direction, Vec3::Y);
        let (oncoming, gridlock) = self.look_ahead(walker, direction, route.after_corner());
        let eagerness = max(1.0 - route.stalled() / FADE, 0.0);
        let circling = min(gridlock * CIRCLING, SHARPEST_CIRCLING * eagerness);
        let spread = if spread < 0.0 { spread * max(1.0 - circling, 0.0) } else { spread };
        // Tangents do not add as angles do, but near enough.
        spread + max(min(oncoming * PASSING, SHARPEST_PASSING * eagerness), circling)
    }

    /// How many come along `direction` and how many are in gridlock there, as far as the walker goes that way.
    #[inline(always)]
    fn look_ahead(&self, walker: &Sample, direction: Vec3, after_corner: f32) -> (f32, f32) {
        let side = self.flows.side();
        let reach = walker.distance + min(after_corner, side);
        let along = |[x, z]: [f32; 2]| x * direction.x + z * direction.z;
        let (mut oncoming, mut gridlock) = (0.0, 0.0);
        for metres in SAMPLES.map(|cells| cells * side) {
            let cell = self.flows.shared(walker.position + direction * metres, walker.class, metres < reach);
            oncoming += max(-along(cell.flow) - STRAGGLERS, 0.0);
            let [x, z] = cell.held_flow;
            // A stream that all comes one way is no gridlock.
            let agreement = max(along(cell.held_flow), (x * x + z * z).sqrt() * 0.5);
            let locked = max(cell.held_up * CROSSING - agreement * 0.5 - SLIGHT_GRIDLOCK, 0.0);
            gridlock += locked * f32::from(metres < walker.distance - side * 0.5);
        }
        (oncoming, gridlock)
    }
}
