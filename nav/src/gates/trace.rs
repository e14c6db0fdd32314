//! The gates and links that a route passes.

use glam::{Vec2, Vec3};
use smallvec::SmallVec;

use super::gate::{Passage, nudge};
use super::map::GateMap;
use crate::ids::Place;
use crate::math::{max, raised};
use crate::query::End;
use crate::{Corner, Location, NavMesh, NavMeshQueryFilter};

/// The cosine of a turn that is sharp enough to hold a stream up.
const SHARP_TURN: f32 = 0.94;

/// Where a route passes a gate or enters a link.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Crossing {
    /// What is crossed.
    pub passage: Passage,
    /// Which way.
    pub is_forward: bool,
    /// Metres along the route.
    pub distance: f32,
    /// Metres from the gate's first end.
    pub along: f32,
}

/// What [`GateMap::trace`] found. Reuse it, and a trace allocates nothing.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// In the order of the route, those of every area mask.
    pub crossings: Vec<Crossing>,
    /// Metres that were followed.
    pub length: f32,
    /// The same, weighted by area costs.
    pub cost: f32,
    /// Where the trace ended.
    pub end: Location,
    /// How many of the corners it reached.
    pub corners: usize,
    /// For each sharp turn: where it is, the way out from its wall, and the metres along the route.
    pub turns: Vec<(Location, Vec3, f32)>,
    /// The tiles on the way that have not been surveyed.
    pub unsurveyed: SmallVec<[u32; 6]>,
    /// About one unit for each polygon.
    pub work: u32,
}

impl Trace {
    /// Heap bytes.
    pub fn memory_bytes(&self) -> usize {
        self.crossings.capacity() * size_of::<Crossing>()
            + self.turns.capacity() * size_of::<(Location, Vec3, f32)>()
    }
}

impl GateMap {
    /// Follows a route from `from` through `corners` for at most `reach` metres, and no further than the corner after
    /// `most_crossings`. After each crossing, `enough` may name a nearer place at which to give up; then only the
    /// crossings are of use.
    #[inline(always)]
    pub fn trace(
        &self,
        nav: &NavMesh,
        filter: &NavMeshQueryFilter,
        (from, corners): (Location, impl Iterator<Item = Corner>),
        (reach, most_crossings): (f32, usize),
        enough: impl Fn(&[Crossing]) -> Option<f32>,
        trace: &mut Trace,
    ) {
        trace.crossings.clear();
        trace.turns.clear();
        trace.unsurveyed.clear();
        (trace.length, trace.cost, trace.end, trace.corners, trace.work) = (0.0, 0.0, from, 0, 1);
        let (mut corners, mut start_nudge, mut limit) = (corners.peekable(), Vec2::ZERO, f32::INFINITY);
        while trace.crossings.len() < most_crossings
            && let Some(corner) = corners.next()
            && let Some((tile, at)) = nav.resolve(trace.end.polygon)
        {
            let frame = nav.frame(tile);
            let (start, mut end) = (frame.plan(trace.end.position), frame.plan(corner.position));
            let (direction, length) = (end - start).normalize_and_length();
            let is_cut = trace.length + length > reach;
            let (mut outward, mut is_sharp) = (Vec2::ZERO, false);
            if is_cut {
                end = start + direction * max(reach - trace.length, 0.0);
            } else if let Some(after) = corners.peek().filter(|_| corner.link.is_none()) {
                let onward = (frame.plan(after.position) - end).normalize_or_zero();
                (outward, is_sharp) =
                    ((direction - onward).normalize_or_zero(), direction.dot(onward) < SHARP_TURN);
            }
            let (end_nudge, first) = (outward * nudge(nav, at), trace.crossings.len());
            let step = [start + std::mem::replace(&mut start_nudge, end_nudge), end + end_nudge];
            let visit = |at, along| {
                let known = trace.crossings.len();
                self.note_polygon(at, filter.area_mask, step, first, trace);
                if trace.crossings.len() > known {
                    let order = |crossing: &Crossing| (crossing.distance.to_bits(), crossing.passage);
                    trace.crossings[first..].sort_unstable_by_key(order);
                    limit = enough(&trace.crossings).unwrap_or(limit);
                }
                trace.length + along <= limit
            };
            let walk = nav.walk_visiting(at, start, end, filter, true, visit);
            trace.work += walk.work + 1;
            trace.length += start.distance(end);
            if trace.length > limit {
                return;
            } else if matches!(walk.end, End::Wall(..)) {
                // The agent has been pushed behind a wall, and will find its way back to the corner.
                let Some(ground) = nav.locate(corner.position, filter).ok().filter(|_| !is_cut) else {
                    return;
                };
                (trace.end, trace.cost) = (ground, trace.cost + length);
            } else {
                (trace.end, trace.cost) = (nav.location(walk.at, end), trace.cost + walk.cost);
            }
            if is_cut {
                return;
            }
            trace.corners += 1;
            if is_sharp {
                trace.turns.push((trace.end, frame.world_vector(raised(outward, 0.0)), trace.length));
            }
            if corner.link.is_some() && cross_link(nav, filter, corner, corners.next(), trace).is_none() {
                return;
            }
        }
    }

    /// `first` is where the crossings of this step begin.
    #[inline(always)]
    fn note_polygon(
        &self,
        at: Place,
        area_mask: u32,
        [from, to]: [Vec2; 2],
        first: usize,
        trace: &mut Trace,
    ) {
        let is_surveyed =
            self.tiles.get(at.tile as usize).is_some_and(|tile| tile.surveyed.contains(&area_mask));
        if !is_surveyed && !trace.unsurveyed.contains(&at.tile) {
            trace.unsurveyed.push(at.tile);
        }
        for number in self.in_polygon(at) {
            let passage = Passage::Gate(number);
            if let Some((is_forward, share, along)) =
                self.get(number).and_then(|gate| gate.crossing(from, to))
                && trace.crossings[first..].iter().all(|crossing| crossing.passage != passage)
            {
                let distance = trace.length + from.distance(to) * share;
                trace.crossings.push(Crossing { passage, is_forward, distance, along });
            }
        }
    }
}

/// `None` if the link or the ground at its exit is gone.
fn cross_link(
    nav: &NavMesh,
    filter: &NavMeshQueryFilter,
    entry: Corner,
    exit: Option<Corner>,
    trace: &mut Trace,
) -> Option<()> {
    let (id, exit) = (entry.link?, nav.locate(exit?.position, filter).ok()?);
    let (link, length) = (nav.link(id)?, entry.position.distance(exit.position));
    let is_forward = (link.to - link.from).dot(exit.position - entry.position) >= 0.0;
    trace.crossings.push(Crossing {
        passage: Passage::Link(id),
        is_forward,
        distance: trace.length,
        along: 0.0,
    });
    trace.cost += length * link.cost.unwrap_or_else(|| nav.cost(filter, link.area));
    (trace.length, trace.end, trace.corners) = (trace.length + length, exit, trace.corners + 1);
    trace.work += 4;
    Some(())
}

#[cfg(test)]
mod tests {
    use crate::gates::{GateMap, Passage, Trace};
    use crate::math::{flat, mix};
    use crate::{Level, NavMesh, NavMeshBuildSettings, NavMeshQueryFilter};

    /// Blocks on a grid have many corners in line, which legs graze.
    #[test]
    fn a_trace_reaches_the_end_and_finds_every_gate_that_its_legs_cross() {
        let cell = |index: u64| if mix(mix(index + 1)).is_multiple_of(5) { '@' } else { '.' };
        let rows: Vec<String> = (0..48).map(|z| (0..48).map(|x| cell(z * 48 + x)).collect()).collect();
        let map = format!("type octile\nheight 48\nwidth 48\nmap\n{}\n", rows.join("\n"));
        let settings = NavMeshBuildSettings::default().with_radius(0.25);
        let nav = NavMesh::bake(&Level::from_grid_map(&map).unwrap(), &settings).unwrap();
        let (mut gates, mut trace, filter) =
            (GateMap::default(), Trace::default(), NavMeshQueryFilter::default());
        (0..nav.tiles.len() as u32).for_each(|tile| gates.request_survey(&nav, tile, filter.area_mask));
        gates.survey(&nav, u32::MAX);
        let mut crossed = 0;
        for seed in 0..300 {
            let [from, to] = [0, 1000].map(|more| nav.random_point(seed + more, &filter).unwrap());
            let path = nav.find_path(from.position, to.position, &filter).unwrap();
            let (corners, reach) = (path.corners(), (f32::INFINITY, usize::MAX));
            gates.trace(&nav, &filter, (from, corners[1..].iter().copied()), reach, |_| None, &mut trace);
            assert!(
                trace.corners == corners.len() - 1 && (trace.cost - path.length()).abs() < 0.01,
                "{seed}"
            );
            for (leg, number) in
                corners.windows(2).flat_map(|leg| (0..gates.end()).map(move |number| (leg, number)))
            {
                let Some(gate) = gates.get(number) else { continue };
                let crossing = gate.crossing(flat(leg[0].position), flat(leg[1].position));
                if crossing.is_some_and(|(_, share, along)| {
                    (0.1..0.9).contains(&share) && (0.1..0.9).contains(&(along / gate.width))
                }) {
                    assert!(
                        trace.crossings.iter().any(|found| found.passage == Passage::Gate(number)),
                        "{seed}"
                    );
                    crossed += 1;
                }
            }
        }
        assert!(crossed > 1000, "{crossed}");
    }
}
