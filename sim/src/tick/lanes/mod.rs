//! The long view: walkers bear right before they meet a stream or a tangle, and give a busy corner a wide berth.
//!
//! About twice a second, every walker adds its direction to a cell of a coarse grid and then reads the
//! cells ahead.

use glam::Vec3;
use prefetch_index::prefetch_index;
use throng_nav::NavMesh;

mod berths;
mod flows;
mod table;
use super::Step;
use super::chunks::{self, Shortlist};
use crate::Crowd;
use crate::frame::{Frame, greater, lesser};
use crate::profiler::zone;
use crate::state::{CHUNK, Columns, Footing, Marks, Mode, Profiles, State, Traits, Walker};
use berths::Berths;
use flows::Flows;

/// The side of a cell, in mean radii.
const CELL: f32 = 5.0;

/// How many cells ahead a walker looks.
const SAMPLES: [f32; 5] = [1.0, 2.5, 4.5, 7.0, 10.0];

/// A cell with fewer oncoming walkers than this is left to ordinary avoidance.
const STRAGGLERS: f32 = 1.2;

/// The tangent of the swerve for each further oncoming walker, and at most.
const SWERVE: f32 = 0.3;
const SHARPEST: f32 = 0.8;

/// Seconds without progress over which a swerve fades, or two groups could wait beside a door for ever.
const FADE: f32 = 10.0;

/// Walkers count as held up below this share of their top speed.
const BRISK: f32 = 0.6;

/// A cell is tangled by its held-up walkers, less those who go the reader's way. This is the weight of one who crosses,
/// and the sum that is left to ordinary avoidance.
const CROSSING: f32 = 0.3;
const SLIGHT_TANGLE: f32 = 0.2;

/// The tangent of the swerve round a tangle for each walker in it, and at most. Everyone circling one way unwinds it.
const CIRCLING: f32 = 1.2;
const SHARPEST_CIRCLING: f32 = 2.0;

#[derive(Default)]
pub(super) struct Survey {
    flows: Flows,
    berths: Berths,
}

/// A walker as the grid sees it, in its own plane.
struct Walk {
    position: Vec3,
    direction: Vec3,
    distance: f32,
    /// Only agents that would avoid each other share cells.
    class: u64,
}

#[inline(always)]
fn walk_of(footing: &Footing, walker: &Walker, profiles: &Profiles) -> Option<Walk> {
    let is_walking = walker.mode == Mode::Walking
        && !walker.is(Marks::STOPPED | Marks::DRIVEN)
        && !footing.is(Traits::FLIES | Traits::ON_LINK);
    let mut class = profiles.get(footing.profile).stream_class.filter(|_| is_walking)?;
    let (mut position, mut ahead) = (footing.foot, walker.corner - footing.foot);
    if footing.is(Traits::TILTED) {
        let frame = Frame::new(footing.up);
        (position, ahead) = (frame.to_local(position), frame.to_local(ahead));
        class = footing
            .up
            .to_array()
            .iter()
            .fold(class, |class, axis| class.rotate_left(21) ^ u64::from(axis.to_bits()));
    }
    let distance = (ahead.x * ahead.x + ahead.z * ahead.z).sqrt();
    Some(Walk { position, direction: ahead / greater(distance, 1e-6), distance, class })
}

fn walking(agents: &Columns) -> impl Iterator<Item = usize> {
    let walks = |walker: &Walker| walker.mode == Mode::Walking && !walker.is(Marks::STOPPED | Marks::DRIVEN);
    // Sleepers do not walk, and are quicker to tell.
    (0..agents.len()).filter(move |&row| agents.calms[row] == 0 && walks(&agents.walkers[row]))
}

/// Returns false if nobody walks.
fn fill_flows(flows: &mut Flows, agents: &Columns, profiles: &Profiles) -> bool {
    zone!("flows task");
    let (mut count, mut millimetres, mut lowest) = (0, 0, f32::MAX);
    for footing in walking(agents).map(|row| &agents.footings[row]) {
        (count, millimetres) = (count + 1, millimetres + (footing.radius * 1e3) as u64);
        lowest = lesser(lowest, profiles.get(footing.profile).settings.height);
    }
    if count == 0 {
        return false;
    }
    flows.clear(greater((millimetres / count) as f32, 1.0) * 1e-3 * CELL, lowest);
    for row in walking(agents) {
        let (footing, walker) = (&agents.footings[row], &agents.walkers[row]);
        let Some(walk) = walk_of(footing, walker, profiles) else { continue };
        let direction = turned(walk.direction, Vec3::Y, walker.swerve);
        let progress = agents.velocities[row].dot(agents.wishes[row].velocity);
        let briskness = lesser(progress / greater(footing.speed * footing.speed, 1e-6), 1.0);
        let slowness = (1.0 - briskness / BRISK).clamp(0.0, 1.0);
        let cell = flows.enter(walk.position, walk.class);
        cell.flow = [cell.flow[0] + direction.x, cell.flow[1] + direction.z];
        cell.held_up += slowness;
        cell.held_flow = [
            cell.held_flow[0] + walk.direction.x * slowness,
            cell.held_flow[1] + walk.direction.z * slowness,
        ];
    }
    true
}

fn fill_berths(berths: &mut Berths, agents: &Columns, profiles: &Profiles, nav: &NavMesh) {
    zone!("berths task");
    berths.clear();
    for first in (0..agents.len()).step_by(CHUNK) {
        let mut near = Shortlist::new();
        for row in first..agents.len().min(first + CHUNK) {
            let has_corner = agents.calms[row] == 0 && agents.routes[row].len() > 1;
            near.push_if(
                row - first,
                has_corner && berths::is_due(&agents.footings[row], agents.walkers[row].corner),
            );
        }
        let rows = near.iter().map(|index| first + index);
        // Routes lie anywhere in memory, with the next corners last.
        for route in rows.clone().map(|row| &agents.routes[row]) {
            [1, 3].into_iter().for_each(|back| prefetch_index(route, route.len().wrapping_sub(back)));
        }
        for row in rows {
            let (footing, route) = (&agents.footings[row], &agents.routes[row]);
            if let Some(walk) = walk_of(footing, &agents.walkers[row], profiles) {
                berths.add(footing, route, walk.class, nav, &profiles.get(footing.profile).settings.filter);
            }
        }
    }
    berths.close();
}

impl Survey {
    pub fn memory_bytes(&self) -> usize {
        self.flows.memory_bytes() + self.berths.memory_bytes()
    }

    /// Returns false if nobody walks.
    fn fill(&mut self, agents: &Columns, profiles: &Profiles, nav: &NavMesh, parallel: bool) -> bool {
        let mut flows = || fill_flows(&mut self.flows, agents, profiles);
        let mut berths = || fill_berths(&mut self.berths, agents, profiles, nav);
        if parallel { rayon::join(flows, berths).0 } else { (flows(), berths()).0 }
    }

    /// How many come along `direction` and how many are tangled there, as far as the walker goes that way.
    #[inline(always)]
    fn oncoming(&self, walk: &Walk, direction: Vec3, beyond: f32) -> (f32, f32) {
        let side = self.flows.side();
        let reach = walk.distance + lesser(beyond, side);
        let along = |[x, z]: [f32; 2]| x * direction.x + z * direction.z;
        let (mut oncoming, mut tangled) = (0.0, 0.0);
        for metres in SAMPLES.map(|cells| cells * side) {
            let cell = self.flows.shared(walk.position + direction * metres, walk.class, metres < reach);
            oncoming += greater(-along(cell.flow) - STRAGGLERS, 0.0);
            let [x, z] = cell.held_flow;
            // A stream that all comes one way is for lanes to sort out.
            let agreement = greater(along(cell.held_flow), (x * x + z * z).sqrt() * 0.5);
            let tangle = greater(cell.held_up * CROSSING - agreement * 0.5 - SLIGHT_TANGLE, 0.0);
            tangled += tangle * f32::from(metres < walk.distance - side * 0.5);
        }
        (oncoming, tangled)
    }
}

pub(super) fn choose(crowd: &mut Crowd, step: Step) {
    if !step.is_turn_of(0, step.turn_period() * 4) {
        return;
    }
    zone!("lanes");
    let (State { agents, rest }, survey) = (&mut crowd.state, &mut crowd.scratch.lanes);
    let profiles = &rest.profiles;
    if !survey.fill(agents, profiles, &crowd.nav, step.parallel) {
        return;
    }
    let survey = &*survey;
    chunks::for_each(agents, &mut crowd.scratch.chunks, &mut rest.outbox, step.parallel, |rows, _| {
        for ((&id, footing), walker) in rows.ids.iter().zip(&*rows.footings).zip(rows.walkers) {
            let Some(walk) = walk_of(footing, walker, profiles) else { continue };
            let has_corner = !walker.is(Marks::LAST_LEG | Marks::LINK_AHEAD);
            let berth = if has_corner {
                survey.berths.turn(id, footing, walker.corner, walker.approach, walk.class)
            } else {
                0.0
            };
            let (oncoming, tangled) =
                survey.oncoming(&walk, turned(walk.direction, Vec3::Y, berth), walker.beyond);
            let eagerness = greater(1.0 - walker.stalled / FADE, 0.0);
            let circling = lesser(tangled * CIRCLING, SHARPEST_CIRCLING * eagerness);
            let berth = if berth < 0.0 { berth * greater(1.0 - circling, 0.0) } else { berth };
            let aside = greater(lesser(oncoming * SWERVE, SHARPEST * eagerness), circling);
            // Tangents do not add as angles do, but near enough. Some of the old swerve stays, so that it does not flick.
            let blend = walker.swerve + (berth + aside - walker.swerve) * 0.5;
            walker.swerve = if blend.abs() > 0.02 { blend } else { 0.0 };
        }
    });
}

/// `direction`, turned right by the angle with this tangent.
#[inline(always)]
pub(super) fn turned(direction: Vec3, up: Vec3, tangent: f32) -> Vec3 {
    if tangent == 0.0 {
        direction
    } else {
        (direction + direction.cross(up) * tangent) / (1.0 + tangent * tangent).sqrt()
    }
}
