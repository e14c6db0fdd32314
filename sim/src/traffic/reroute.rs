//! Other ways for those who are in for a wait. One search serves all who are bound for about the same place. It only
//! proposes: an agent changes when the new route, priced for its own times of arrival, is clearly the better.

use glam::Vec3;
use throng_nav::internal::{Crossing, Passage, TollField, TollGround, Trace};
use throng_nav::{Bounds, Corner, Location, PathStatus, Planner, RouteSearch};

use super::lane::Lane;
use super::scene::{Scene, Walker};
use super::seekers::ZONE;
use super::way_round::WayRound;
use crate::base::archive::Archive;
use crate::base::clock::Step;
use crate::base::math::max;
use crate::routing::with_search;

/// The work of a search between two looks at whether it has reached the agent who is next.
const SLICE: u32 = 64;

/// How many of a batch have their routes followed to tell where all are bound.
const SAMPLED: usize = 16;

/// The most work for the way from where a search's route is left to an agent's own goal.
const LAST_STRETCH_WORK: u32 = 1000;

/// A route that seemed better when it was found.
pub(super) struct Proposal {
    pub row: u32,
    /// The next one first.
    pub corners: Vec<Corner>,
    pub old: Vec<Crossing>,
    pub new: Vec<Crossing>,
    /// The seconds that the tolls must be lower by.
    pub least_gain: f32,
    /// The part of that which keeps it from changing for a trifle.
    pub margin: f32,
}

/// One search, and those whom it is for.
#[derive(Clone, Default)]
pub(super) struct Batch {
    /// The slots of those who have not been looked at yet, and of those who wait for the search.
    pub unseen: Vec<u32>,
    waiting: Vec<u32>,
    goals: Vec<Location>,
    /// The corners of the box that they are in.
    starts: [Vec3; 2],
    /// The most metres that a route of theirs costs.
    limit: f32,
    is_begun: bool,
    field: TollField,
}

#[derive(Default)]
pub(super) struct BatchScratch {
    /// The rows that it has looked for.
    pub served: Vec<u32>,
    pub proposals: Vec<Proposal>,
    traces: [Trace; 2],
    corners: Vec<Corner>,
    way_round: WayRound,
}

impl Batch {
    pub fn is_free(&self) -> bool {
        self.unseen.is_empty() && self.waiting.is_empty()
    }

    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>()
            + (self.unseen.capacity() + self.waiting.capacity()) * size_of::<u32>()
            + self.goals.capacity() * size_of::<Location>()
            + self.field.memory_bytes()
    }

    pub fn archive(batches: &mut Vec<Self>, archive: &mut Archive<'_>) {
        archive.key_column("reroute.limit", batches, Self::default(), |batch| &mut batch.limit);
        archive.column("reroute.unseen", batches, |batch| &mut batch.unseen);
        archive.column("reroute.waiting", batches, |batch| &mut batch.waiting);
        archive.column("reroute.goals", batches, |batch| &mut batch.goals);
        archive.column("reroute.starts", batches, |batch| &mut batch.starts);
        archive.column("reroute.begun", batches, |batch| &mut batch.is_begun);
        archive.full_column("reroute.search", batches, |batch| &mut batch.field);
    }

    /// Goes on until it is free or has done `budget` units of work, and returns how many it did.
    pub fn advance(
        &mut self,
        scene: &Scene<'_>,
        (lanes, step): (&[Lane], Step),
        budget: u32,
        scratch: &mut BatchScratch,
    ) -> u32 {
        let seeker = |slot: u32| {
            let row = scene.agents.slots.row_in(slot).filter(|&row| lanes[row].reluctance(step).is_some())?;
            Some((row, scene.walker(row).filter(Walker::may_change_route)?))
        };
        let mut work = 0;
        while work < budget
            && let Some(slot) = self.unseen.pop()
        {
            work += 2 + seeker(slot)
                .map_or(0, |(_, walker)| self.enrol(scene, slot, &walker, &mut scratch.traces[0]));
        }
        while work < budget
            && let Some(&slot) = self.waiting.last()
        {
            let Some((row, walker)) = seeker(slot) else {
                self.waiting.pop();
                continue;
            };
            let ([low, high], mask) = (self.starts, walker.profile.template.mask);
            let toll = |passage: Passage, is_forward: bool| {
                let Some(load) = scene.ledger.load(passage, is_forward, mask) else { return 0.0 };
                let place = match passage {
                    Passage::Gate(number) => scene.gates.get(number).map(|gate| gate.middle()),
                    Passage::Link(id) => scene.nav.link(id).map(|link| link.from),
                };
                let Some((place, (share, _))) = place.zip(scene.share(&walker, passage)) else { return 0.0 };
                let farthest = (place - low).abs().max((high - place).abs()).length();
                let nearest = (low - place).max(place - high).max(Vec3::ZERO).length();
                load.mean_toll([nearest, farthest * 1.5].map(|metres| metres / walker.speed()), share)
                    * walker.speed()
            };
            let ground = TollGround { nav: scene.nav, gates: scene.gates, filter: walker.filter(), toll };
            if !std::mem::replace(&mut self.is_begun, true) {
                work += self.goals.len() as u32;
                self.field.begin(scene.nav, self.goals.drain(..), Bounds::new(low, high), self.limit);
            } else if !self.field.is_done_with(&ground, walker.body.location()) {
                work += 1 + self.field.advance(&ground, ((budget - work) * 2).min(SLICE)) / 2;
            } else {
                self.waiting.pop();
                scratch.served.push(row as u32);
                work += 4;
                if let Some((way, _)) = self.field.way_from(&ground, walker.body.location()) {
                    work += scratch.propose(scene, &self.field, way, row, &walker);
                }
            }
        }
        work
    }

    /// Whether the search sets out from about `end`, for one who stands at `foot`.
    fn is_in_zone(&self, end: Vec3, foot: Vec3) -> bool {
        self.goals.first().is_some_and(|goal| goal.position.distance(end) < foot.distance(end) * ZONE * 1.5)
    }

    fn enrol(&mut self, scene: &Scene<'_>, slot: u32, walker: &Walker<'_>, trace: &mut Trace) -> u32 {
        let (foot, remaining) = (walker.body.foot(), walker.route.remaining(walker.body.foot()));
        if self.waiting.is_empty() {
            (self.starts, self.limit, self.is_begun) = ([foot; 2], 0.0, false);
            self.goals.clear();
        }
        let is_sampled = self.waiting.len() < SAMPLED;
        if is_sampled {
            scene.trace(walker, walker.ahead(), trace);
            let tolls = scene.tolls(walker, &trace.crossings, &trace.crossings, |_| {});
            let blocked = trace.crossings.iter().filter_map(|crossing| {
                Some(
                    scene
                        .ledger
                        .load(crossing.passage, crossing.is_forward, walker.profile.template.mask)?
                        .along
                        .blocked,
                )
            });
            self.limit = max(
                self.limit,
                trace.cost + blocked.fold(tolls, |sum, seconds| sum + seconds) * walker.speed(),
            );
            self.goals.extend(trace.find_ground(scene.nav, walker.filter()));
        } else if walker.corners.end().is_some_and(|end| self.is_in_zone(end, foot)) {
            self.limit = max(self.limit, remaining * 1.5);
        }
        self.starts = [self.starts[0].min(foot), self.starts[1].max(foot)];
        self.waiting.push(slot);
        if is_sampled { trace.work + trace.crossings.len() as u32 } else { 0 }
    }
}

impl BatchScratch {
    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>()
            + self.served.capacity() * size_of::<u32>()
            + self.proposals.capacity() * size_of::<Proposal>()
            + self.traces.iter().map(Trace::memory_bytes).sum::<usize>()
            + self.corners.capacity() * size_of::<Corner>()
            + self.way_round.memory_bytes()
    }

    /// Returns the work that it took.
    fn propose(
        &mut self,
        scene: &Scene<'_>,
        field: &TollField,
        way: u16,
        row: usize,
        walker: &Walker<'_>,
    ) -> u32 {
        let Self { proposals, traces: [old, new], corners, way_round, .. } = self;
        let (mut work, from) = (0, walker.body.location());
        let is_found = with_search(Planner::Throng, |search| {
            work += field.corners(scene.nav, walker.filter(), (from, way), search)?;
            search.corners().clone_into(corners);
            if is_same_way(walker, corners) {
                return None;
            }
            scene.trace(walker, walker.ahead(), old);
            // A route that goes on beyond the horizon is rejoined at its next corner.
            let (aim, mut end) = (old.end, None);
            if let Some(corner) = walker.ahead().nth(old.corners) {
                end = Some(scene.nav.locate(corner.position, walker.filter()).ok()?);
                (old.cost, old.corners) = (old.cost + aim.distance(corner.position), old.corners + 1);
            }
            let end = end.or_else(|| old.find_ground(scene.nav, walker.filter()))?;
            work += old.work + old.crossings.len() as u32;
            lead_to(scene, walker, (aim, end), corners, search, &mut work)
        });
        if is_found.is_none() {
            return work;
        }
        let mut seconds_blocked = |corners: &mut dyn Iterator<Item = Corner>,
                                   changed: &mut Option<Vec<Corner>>| {
            let outcome = way_round.find(scene, walker, corners);
            (work, *changed) =
                (work + outcome.work, outcome.is_changed.then(|| way_round.corners().to_vec()));
            outcome.obstruction.map_or(0.0, |obstruction| obstruction.seconds)
        };
        let mut changed = None;
        let blocked = -seconds_blocked(&mut walker.ahead(), &mut changed);
        let blocked = blocked + seconds_blocked(&mut corners.iter().copied(), &mut changed);
        if let Some(changed) = changed {
            *corners = changed;
        }
        let traced = corners.len();
        corners.pop();
        corners.extend(walker.ahead().skip(old.corners.saturating_sub(1)));
        if corners.iter().copied().eq(walker.ahead()) {
            return work;
        }
        let (route, speed) = (corners[..traced].iter().copied(), walker.speed());
        scene.trace_until(walker, route, (f32::INFINITY, usize::MAX), |_| None, new);
        work += new.work + new.crossings.len() as u32;
        let margin = walker.margin(old.cost / speed);
        let least_gain = walker.detour(old.cost, new.cost) + blocked + margin;
        let tolls = |trace: &Trace| scene.tolls(walker, &trace.crossings, &old.crossings, |_| {});
        if new.corners == traced && tolls(old) - tolls(new) > least_gain {
            let (old, new) = (old.crossings.clone(), new.crossings.clone());
            proposals.push(Proposal {
                row: row as u32,
                corners: corners.clone(),
                old,
                new,
                least_gain,
                margin,
            });
        }
        work
    }
}

/// Makes `corners`, which end near `aim`, go to `end`: from a corner close by they go on by the shortest way.
fn lead_to(
    scene: &Scene<'_>,
    walker: &Walker<'_>,
    (aim, end): (Vec3, Location),
    corners: &mut Vec<Corner>,
    search: &mut RouteSearch,
    work: &mut u32,
) -> Option<()> {
    let (nav, filter, miss) = (scene.nav, walker.filter(), corners.last()?.position.distance(aim));
    if miss <= walker.body.tolerance() && aim.distance(end.position) <= walker.body.tolerance() {
        corners.last_mut()?.position = end.position;
        return Some(());
    }
    corners.pop();
    let is_near = |corner: &Corner| corner.position.distance(aim) < miss;
    corners.truncate(corners.iter().position(is_near).map_or(corners.len(), |first| first + 1));
    let place = |corner: Option<&Corner>| {
        corner.map_or(Some(walker.body.location()), |corner| nav.locate(corner.position, filter).ok())
    };
    search.begin(nav, place(corners.last())?, end, filter, &[]);
    let progress = search.advance(nav, LAST_STRETCH_WORK);
    *work += progress.work + 4;
    let next = search.corners().first().filter(|_| progress.status == Some(PathStatus::Complete))?.position;
    // The corners before the seam were turns towards another goal, and may be none now.
    while let Some((last, earlier)) = corners.split_last()
        && earlier.last().is_none_or(|before| before.link.is_none())
        && let Some(before) = place(earlier.last())
        && let Some(sight) = nav.sight(before, next, filter)
        && sight.cost <= (before.position.distance(last.position) + last.position.distance(next)) * 1.001
    {
        corners.pop();
        *work += 8;
    }
    if let Some(last) = corners.last_mut() {
        last.link = None;
    }
    corners.extend_from_slice(search.corners());
    Some(())
}

/// Whether `corners` and the walker's own differ only where it stands and near their ends. Most seekers have no better
/// way, and this tells so without pricing one.
fn is_same_way(walker: &Walker<'_>, corners: &[Corner]) -> bool {
    let Some((end, goal)) = corners.last().zip(walker.corners.iter().next()) else { return false };
    let (miss, near) = (end.position.distance(goal.position), walker.diameter() * 4.0);
    let counts = |corner: &Corner| {
        corner.link.is_some()
            || corner.position.distance(goal.position) > miss
                && corner.position.distance(walker.body.foot()) > near
    };
    let (own, new) = (walker.ahead().filter(counts), corners.iter().copied().filter(counts));
    own.clone().next().is_some() && own.eq(new)
}
