//! The census: agent after agent, each route is counted at the gates and links that it will pass, and those who are
//! in for a wait are noted.

use glam::Vec3;
use prefetch_index::prefetch_index;
use throng_nav::internal::{Crossing, Passage, Trace, make_room};
use throng_nav::{Corner, Location};

use super::lane::{Lane, Note};
use super::ledger::Visit;
use super::roll::Roll;
use super::scene::{Scene, Walker};
use super::seekers::Seeker;
use super::standers::{Standing, cell_of};
use super::threading;
use super::way_round::{Obstruction, WayRound};
use crate::base::archive::Archive;
use crate::base::math::min;
use crate::obstacles::Obstacles;

/// A sharp turn has a gate if there is one within this many body widths along the route.
const AT_TURN: f32 = 4.0;

/// A turn is worth a gate of its own from this many seconds before it is reached.
const TURN_AHEAD: f32 = 32.0;

/// But not within this many body widths: one who is pressed against a ragged wall turns at every tooth of it.
const TURN_AT_HAND: f32 = 8.0;

/// The front of a queue is within this many body widths of its passage.
const FRONT: f32 = 6.0;

/// Seconds without progress after which an agent is held.
pub(super) const HELD_AFTER: f32 = 2.0;

/// Those within this many seconds of a passage show what it lets through, if they have this share of their speed.
const PASSING_WITHIN: f32 = 8.0;
const PASSING_PACE: f32 = 0.4;

/// An agent seeks another way once its tolls are this many times the least gain that it would change for.
const TROUBLE: f32 = 2.5;

/// A task stops after this much work, which is many times its usual. One who meets a standing army can take more alone.
const MOST_TASK_WORK: u32 = 4096;

/// How far the count under way has got.
#[derive(Clone, Default)]
pub(super) struct Census {
    pub round: u64,
    pub roll: Roll,
    pub seconds: f32,
    /// The share of the crowd that it may have counted by now.
    pub allowed: f32,
}

impl Census {
    pub fn archive(&mut self, archive: &mut Archive<'_>) {
        archive.value("census.round", &mut self.round);
        self.roll.archive(archive);
        archive.value("census.seconds", &mut self.seconds);
        archive.value("census.allowed", &mut self.allowed);
    }
}

#[derive(Clone, Copy)]
pub(super) struct Progress {
    pub passage: Passage,
    pub is_forward: bool,
    /// Seconds of free walking, and its pace as a share of its speed.
    pub walk: f32,
    pub pace: f32,
    /// If it is at the front, the seconds for which it has got nowhere.
    pub stalled: Option<f32>,
}

/// What the count of one agent has shown besides its visits.
#[derive(Clone, Copy)]
pub(super) enum Notice {
    /// A sharp turn with no gate, and the way out from its wall.
    Turn(Vec3, Vec3),
    /// Those who stand block its way.
    Blocked(Obstruction),
    /// The place just ahead of an agent that is stuck by a wall, and its way.
    Stuck(Location, Vec3),
    /// Its next passage and how it gets on towards that.
    Bound(Progress),
}

/// What one task has found. It takes effect when all are done, in the order of the roll.
#[derive(Default)]
pub(super) struct Findings {
    pub visits: Vec<Visit>,
    /// Each with the row that it is from.
    pub notices: Vec<(u32, Notice)>,
    /// The tiles on the routes whose gates are not known, each with an area mask.
    pub unsurveyed: Vec<[u32; 2]>,
    pub standing: Vec<(u32, Standing)>,
    /// New routes past those who stand, the next corner first.
    pub routes: Vec<(u32, Vec<Corner>)>,
    pub seekers: Vec<Seeker>,
    pub work: u32,
    /// How many of its slots it has come to.
    pub counted: usize,
    trace: Trace,
    way_round: WayRound,
}

impl Findings {
    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>()
            + self.visits.capacity() * size_of::<Visit>()
            + self.notices.capacity() * size_of::<(u32, Notice)>()
            + self.unsurveyed.capacity() * size_of::<[u32; 2]>()
            + self.standing.capacity() * size_of::<(u32, Standing)>()
            + self.routes.capacity() * size_of::<(u32, Vec<Corner>)>()
            + self.seekers.capacity() * size_of::<Seeker>()
            + self.trace.memory_bytes()
            + self.way_round.memory_bytes()
    }

    /// If agents may seek other ways, it is given their lanes and the round of the census.
    pub fn count(
        &mut self,
        (scene, obstacles): (&Scene<'_>, &Obstacles),
        slots: &[u32],
        seeking: Option<(&[Lane], u64)>,
    ) {
        (self.work, self.counted) = (0, 0);
        // Slots may lie all over the rows. Each of these loops asks for what the next one reads.
        let rows = slots.iter().filter_map(|&slot| scene.agents.slots.row_in(slot));
        for row in rows.clone() {
            prefetch_index(&scene.agents.velocities, row);
            prefetch_index(&scene.agents.intents, row);
            scene.prefetch(row);
        }
        rows.clone().for_each(|row| scene.routes.corner_lists[row].prefetch_ahead());
        scene.nav.prefetch(rows.map(|row| scene.agents.bodies[row].polygon()));
        while let Some(&slot) = slots.get(self.counted).filter(|_| self.work < MOST_TASK_WORK) {
            self.counted += 1;
            let row = scene.agents.slots.row_in(slot);
            let standing =
                row.filter(|&row| scene.stands(row)).map_or(0, |row| cell_of(&scene.agents.bodies[row]));
            self.work += 1;
            if standing != scene.standers.standing(slot) {
                self.standing.push((slot, standing));
            }
            if let Some((row, walker)) = row.and_then(|row| Some((row, scene.walker(row)?))) {
                self.count_walker((scene, obstacles), row, &walker, seeking);
            }
        }
    }

    fn count_walker(
        &mut self,
        (scene, obstacles): (&Scene<'_>, &Obstacles),
        row: usize,
        walker: &Walker<'_>,
        seeking: Option<(&[Lane], u64)>,
    ) {
        let Self { visits, notices, trace, way_round, .. } = self;
        scene.trace(walker, walker.ahead(), trace);
        let first = visits.len();
        make_room(visits, first + trace.crossings.len());
        let mut toll = scene.tolls(walker, &trace.crossings, &trace.crossings, |visit| visits.push(visit));
        let wish = scene.agents.intents[row].velocity.normalize_or_zero();
        let pace = scene.agents.velocities[row].dot(wish) / walker.speed();
        let reach = if pace > PASSING_PACE { walker.speed() * PASSING_WITHIN } else { 0.0 };
        let near = trace.crossings.iter().take_while(|crossing| crossing.distance < reach).count();
        for visit in visits[first..].iter_mut().take(near) {
            visit.passing = visit.seconds * pace / PASSING_WITHIN;
        }
        self.work += trace.work + trace.crossings.len() as u32 + 4;
        let mut note = |notice| notices.push((row as u32, notice));
        self.unsurveyed.extend(trace.unsurveyed.iter().map(|&tile| [tile, walker.filter().area_mask()]));
        if let Some(next) = trace.crossings.first() {
            let ahead = (walker.route.corner() - walker.body.foot()).normalize_or_zero();
            let pace = scene.agents.velocities[row].dot(ahead) / walker.speed();
            let stalled = (next.distance < walker.diameter() * FRONT).then_some(walker.route.stalled());
            let (passage, is_forward, walk) = (next.passage, next.is_forward, next.distance / walker.speed());
            note(Notice::Bound(Progress { passage, is_forward, walk, pace, stalled }));
        }
        if !walker.profile.heeds_traffic() {
            return;
        }
        let is_beside_end = |crossing: &Crossing| {
            let Passage::Gate(number) = crossing.passage else { return true };
            let width = scene.gates.get(number).map_or(0.0, |gate| gate.width);
            min(crossing.along, width - crossing.along) < walker.diameter() * AT_TURN
        };
        let is_bare = |distance: f32| {
            let is_near =
                |crossing: &&Crossing| (crossing.distance - distance).abs() < walker.diameter() * AT_TURN;
            (walker.diameter() * TURN_AT_HAND..walker.speed() * TURN_AHEAD).contains(&distance)
                && !trace.crossings.iter().filter(is_near).any(is_beside_end)
        };
        if let Some(&(at, outward, _)) = trace.turns.iter().find(|turn| is_bare(turn.2))
            && trace.unsurveyed.is_empty()
            && !scene.gates.is_surveying()
        {
            note(Notice::Turn(at, outward));
        }
        if !walker.may_change_route() {
            return;
        }
        let is_stuck = walker.route.stalled() > HELD_AFTER
            && scene.agents.clearances[row].wall_distance() < walker.diameter()
            && trace.crossings.first().is_none_or(|next| next.distance >= walker.diameter() * FRONT);
        let ahead = (walker.route.corner() - walker.body.foot()).normalize_or_zero() * walker.diameter();
        if is_stuck && let Some(at) = scene.nav.slide(walker.body.location(), ahead, walker.filter()) {
            note(Notice::Stuck(at, ahead));
        }
        let outcome = way_round.find(scene, walker, walker.ahead());
        self.work += outcome.work;
        if let Some(obstruction) = outcome.obstruction {
            toll += obstruction.seconds;
            note(Notice::Blocked(obstruction));
        }
        let corners = threading::find((scene, obstacles), (row, walker), &mut self.work)
            .or_else(|| outcome.is_changed.then(|| way_round.corners().to_vec()));
        self.routes.extend(corners.map(|corners| (row as u32, corners)));
        if let Some((lanes, round)) = seeking
            && toll > walker.margin(trace.cost / walker.speed()) * TROUBLE
        {
            let need = Seeker::need(toll, lanes[row].is(Note::WasServed));
            self.seekers.push(Seeker::new(scene.agents.ids[row], walker, trace, need, round));
        }
    }
}
