//! One route, found a little at a time.

use super::frontier::{Frontier, Ground, Node, Via};
use super::funnel::{Funnel, Portal};
use super::short_cuts::Ways;
use super::target::{Guided, Target};
use super::{Corner, Jam, PathStatus, SearchProgress};
use crate::detour::{self, Step};
use crate::{Location, NavMesh, NavMeshQueryFilter, Planner, PlannerLimit};

/// Edges that can be walked or string-pulled, or connections tried, in the time of one expansion.
pub(super) const STEPS_PER_WORK: u32 = 4;

/// Polygons whose zones can be looked up in that time.
const LOOKS_PER_WORK: u32 = 12;

/// Up to this many metres, trying the straight line costs less than asking the landmarks about it.
const NEAR: f32 = 30.0;

/// The scratch space of a route search. Reuse it: a search then allocates nothing, and a short one
/// costs about a microsecond however large the mesh.
#[derive(Clone, Debug, Default)]
pub struct RouteSearch {
    frontier: Frontier,
    pub(super) funnel: Funnel,
    pub(super) chain: Vec<u32>,
    filter: NavMeshQueryFilter,
    jams: Vec<Jam>,
    ways: Ways,
    ends: [Location; 2],
    /// The revision of the mesh, and its size, which tells two meshes at one revision apart.
    mesh: (u64, usize),
    stage: Stage,
    /// Work that has been done in one piece and not yet reported.
    owed: u32,
    /// The planner of searches to come, and of the one that has begun.
    planner: Planner,
    current_planner: Planner,
    limit: Option<PlannerLimit>,
}

#[derive(Clone, Debug)]
enum Stage {
    Begun,
    Searching(Target, PathStatus),
    Finished(PathStatus),
}

impl Default for Stage {
    fn default() -> Self {
        Self::Finished(PathStatus::Invalid)
    }
}

impl RouteSearch {
    /// Scratch space with no search in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses who finds the routes, from the next [`begin`](Self::begin) on.
    ///
    /// [`Planner::Detour`] ignores [`Jam`]s, since Detour has no cost for an edge. Its `findPath` cannot
    /// pause either: the first [`advance`](Self::advance) with any work to spend runs the whole search,
    /// and the nodes that it expanded are then reported over as many slices as they take.
    pub fn set_planner(&mut self, planner: Planner) {
        self.planner = planner;
    }

    /// Who finds the route of the next search.
    pub fn planner(&self) -> Planner {
        self.planner
    }

    /// The limit of the planner that the finished search ran into. A partial route may then have
    /// stopped short of ground that can be reached, and a complete one may not be the planner's best.
    pub fn limit(&self) -> Option<PlannerLimit> {
        self.limit.filter(|_| self.is_reported())
    }

    /// Starts a search and drops any earlier one. The work is done by [`advance`](Self::advance).
    pub fn begin(
        &mut self,
        nav: &NavMesh,
        from: Location,
        to: Location,
        filter: &NavMeshQueryFilter,
        jams: &[Jam],
    ) {
        self.filter.clone_from(filter);
        self.jams.clear();
        self.jams.extend(jams.iter().filter(|jam| jam.is_valid()));
        self.ends = [from, to];
        self.current_planner = self.planner;
        self.restart(nav);
    }

    /// Does at most `max_work` units of work, each about one step from a polygon to its neighbours.
    /// The route, and the sum of the work, do not depend on how the work is divided.
    ///
    /// If the mesh has changed since the search began, it starts again. A stale polygon at either
    /// end gives [`PathStatus::Invalid`].
    pub fn advance(&mut self, nav: &NavMesh, max_work: u32) -> SearchProgress {
        if self.mesh != (nav.revision(), nav.table_sizes()[1]) && !self.is_reported() {
            self.restart(nav);
        }
        let mut work = 0;
        loop {
            let paid = self.owed.min(max_work - work);
            self.owed -= paid;
            work += paid;
            match self.stage {
                Stage::Finished(status) if self.owed == 0 => {
                    return SearchProgress { work, status: Some(status) };
                }
                _ if work == max_work => return SearchProgress { work, status: None },
                Stage::Begun => self.prepare(nav),
                _ => self.search(nav, max_work - work),
            }
        }
    }

    /// The route of the finished search, without its start. The last corner is its end.
    pub fn corners(&self) -> &[Corner] {
        if self.is_reported() { &self.funnel.corners } else { &[] }
    }

    fn is_reported(&self) -> bool {
        matches!(self.stage, Stage::Finished(_)) && self.owed == 0
    }

    /// Ends the search with the corners that it has now.
    pub(super) fn conclude(&mut self, status: PathStatus, work: u32) -> SearchProgress {
        (self.stage, self.owed, self.limit) = (Stage::Finished(status), 0, None);
        SearchProgress { work, status: Some(status) }
    }

    fn restart(&mut self, nav: &NavMesh) {
        (self.mesh, self.stage, self.owed) = ((nav.revision(), nav.table_sizes()[1]), Stage::Begun, 0);
        self.funnel.corners.clear();
        self.limit = None;
    }

    /// Settles where the route will end, and tries the straight line there.
    fn prepare(&mut self, nav: &NavMesh) {
        let [from, mut to] = self.ends;
        self.owed = 1;
        let finite = from.position.is_finite() && to.position.is_finite();
        let Some(((tile, start), (_, goal))) =
            nav.resolve(from.polygon).zip(nav.resolve(to.polygon)).filter(|_| finite)
        else {
            self.stage = Stage::Finished(PathStatus::Invalid);
            return;
        };
        if self.current_planner == Planner::Detour {
            return self.ask_detour(nav);
        }
        let (topology, filter) = (nav.topology(), &self.filter);
        let mut status = PathStatus::Complete;
        if !nav.connects(start, goal, filter) {
            let (spot, looks) = nav.nearest_reachable(start, to.position, filter);
            to = spot.map_or(from, |spot| nav.location(spot.at, spot.point));
            status = PathStatus::Partial;
            self.owed += 8 + looks / LOOKS_PER_WORK;
        }
        let (at, origin) = (to.polygon.place(), nav.frame(tile).plan(from.position));
        let (is_level, point) =
            (tile.shares_plane_with(nav.tile(at)), nav.frame(nav.tile(at)).plan(to.position));
        self.funnel.begin(origin);
        let ground = Ground { nav, topology, filter, jams: &self.jams };
        let is_near = origin.distance_squared(point) < NEAR * NEAR;
        let target = (!is_near).then(|| Target::new(nav, from, to));
        if self.jams.is_empty() && is_level && !target.as_ref().is_some_and(Target::is_hidden) {
            let (straight, steps) = is_straight(nav, from, to, filter);
            self.owed += steps / STEPS_PER_WORK;
            if straight {
                self.funnel.finish(nav, filter, at, point);
                self.stage = Stage::Finished(status);
                return;
            }
        }
        self.frontier.start(ground, start, origin);
        let target = target.unwrap_or_else(|| Target::new(nav, from, to));
        self.owed += self.ways.find(ground, [from, to], &target.goal);
        self.stage = Stage::Searching(target, status);
    }

    /// Straightens Detour's corridor here, since Detour rounds the portals on a tile's rim and
    /// cannot straighten a route on a tilted surface.
    fn ask_detour(&mut self, nav: &NavMesh) {
        let ([from, to], filter, funnel) = (self.ends, &self.filter, &mut self.funnel);
        funnel.begin_in_fixed_corridor(nav.frame(nav.tile(from.polygon.place())).plan(from.position));
        let outcome = detour::find_corridor(nav, from, to, filter, |step| match step {
            Step::Portal(at, ends) => funnel.portals.push(Portal::fixed(at, ends)),
            Step::Connection(connection) => funnel.cross_connection(nav, filter, connection),
        });
        funnel.finish(nav, filter, outcome.at, outcome.point);
        self.owed += outcome.expansions + funnel.effort / STEPS_PER_WORK;
        self.limit = outcome.limit;
        self.stage =
            Stage::Finished(if outcome.complete { PathStatus::Complete } else { PathStatus::Partial });
    }

    fn search(&mut self, nav: &NavMesh, budget: u32) {
        let Stage::Searching(target, status) = &self.stage else { return };
        let ground = Ground { nav, topology: nav.topology(), filter: &self.filter, jams: &self.jams };
        let aim = Guided::new(nav, target, &self.ways);
        while self.owed < budget {
            self.owed += 1;
            let Some(index) = self.frontier.pop() else {
                // All that joined the two ends was a sliver too thin to have an edge.
                let from = self.ends[0];
                let at = from.polygon.place();
                self.funnel.finish(nav, &self.filter, at, nav.frame(nav.tile(at)).plan(from.position));
                self.stage = Stage::Finished(PathStatus::Partial);
                return;
            };
            let node = &self.frontier.nodes[index as usize];
            if node.via == Via::Goal {
                trace(&self.frontier.nodes, node.parent, &mut self.chain);
                for &step in self.chain.iter().rev() {
                    let node = &self.frontier.nodes[step as usize];
                    match node.via {
                        Via::Connection(connection) => self.funnel.cross_connection(
                            nav,
                            &self.filter,
                            &ground.topology.connections[connection as usize],
                        ),
                        _ => self.funnel.portals.extend(portal(nav, &self.frontier.nodes, node)),
                    }
                }
                self.funnel.finish(nav, &self.filter, target.at, target.goal.point);
                self.owed += self.funnel.effort / STEPS_PER_WORK;
                self.stage = Stage::Finished(*status);
                return;
            }
            if node.at == target.at {
                let cost = node.cone.cost_to(
                    &self.frontier.pivots,
                    target.goal.point,
                    nav.cost(&self.filter, nav.area(node.at)),
                );
                self.frontier.push_goal(index, cost);
            }
            self.owed += self.frontier.expand(ground, &aim, index) / STEPS_PER_WORK;
        }
    }
}

/// Whether the straight line is open and on ground that nothing is cheaper than, and how many
/// polygons that took to find.
pub(super) fn is_straight(
    nav: &NavMesh,
    from: Location,
    to: Location,
    filter: &NavMeshQueryFilter,
) -> (bool, u32) {
    let (sight, steps) = nav.sight_counting(from, to.position, filter);
    let frame = nav.frame(nav.tile(from.polygon.place()));
    let length = frame.plan(from.position).distance(frame.plan(to.position));
    (sight.is_some_and(|sight| sight.cost <= length * 1.0001 + 1e-3), steps)
}

/// The nodes from `last` back to the start, which is left out.
fn trace(nodes: &[Node], mut last: u32, chain: &mut Vec<u32>) {
    chain.clear();
    while nodes[last as usize].via != Via::Start {
        chain.push(last);
        last = nodes[last as usize].parent;
    }
}

/// The edge through which a node was entered, if it was.
#[inline]
pub(super) fn portal(nav: &NavMesh, nodes: &[Node], node: &Node) -> Option<Portal> {
    let Via::Edge(edge) = node.via else { return None };
    let from = nodes[node.parent as usize].at;
    let tile = nav.tile(from);
    let polygon = &tile.polygons[from.polygon as usize];
    Some(Portal::new(from, tile.edges_of(polygon), (edge - polygon.first_edge) as usize))
}
