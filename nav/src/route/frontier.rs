//! The best-first search over polygon edges that routes, goal fields and landmarks share.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec2;
use smallvec::SmallVec;

use super::Jam;
use super::cone::{Cone, Pivot, refraction};
use crate::ids::Place;
use crate::math::{max, min};
use crate::mesh::Topology;
use crate::{NavMesh, NavMeshQueryFilter};

/// How a node's polygon was entered.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Via {
    Start,
    /// Through this edge of the parent's polygon, counted within its tile.
    Edge(u32),
    Connection(u32),
    /// Not a step: the goal itself, in the parent's polygon.
    Goal,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub cone: Cone,
    pub at: Place,
    pub via: Via,
    pub parent: u32,
    /// The mark of the edge or connection, and what this node set it to.
    mark: u32,
    pub score: f32,
}

/// An edge as a node has just crossed it.
pub(super) struct Crossing<'a> {
    pub pivots: &'a [Pivot],
    pub cone: Cone,
    pub left: Vec2,
    pub right: Vec2,
    pub normal: Vec2,
    /// What a metre costs since the cone's apex.
    pub rate: f32,
    /// The polygon that is left.
    pub from: Place,
    /// The landmark rows of the right and the left end.
    pub rows: [u32; 2],
    pub parent_score: f32,
}

/// What a search is after.
pub(super) trait Aim {
    /// The end of a connection that is entered: 1 for a search that runs backward from its goal.
    const CONNECTION_END: usize;
    /// Whether an edge that has been expanded can be taken again by a node with a better score. If not, it is
    /// taken again only by one that is much cheaper at one of its ends.
    const REOPENS: bool;

    /// A node's place in the queue, and its score. Of two nodes on one edge, the lower score stays.
    fn rank_edge(&self, nav: &NavMesh, crossing: &Crossing) -> (f32, f32);
    fn rank_point(&self, nav: &NavMesh, at: Place, point: Vec2, cost: f32) -> f32;
    /// The point that routes head for, in the plane of a polygon's surface.
    fn heading(&self, nav: &NavMesh, at: Place) -> Option<Vec2>;
    /// Whether a polygon is of interest for its own sake, not only as a way to others.
    fn wants(&self, polygon: Place) -> bool;
    /// Whether a tile holds such a polygon.
    fn wants_tile(&self, slot: u32) -> bool;
}

/// Plain Dijkstra, run backward.
pub(super) struct Everywhere;

impl Aim for Everywhere {
    const CONNECTION_END: usize = 1;
    const REOPENS: bool = true;

    #[inline(always)]
    fn rank_edge(&self, _: &NavMesh, crossing: &Crossing) -> (f32, f32) {
        let Crossing { pivots, cone, left, right, rate, .. } = *crossing;
        let [at_right, at_left] = cone.end_costs(pivots);
        let at_middle = cone.cost_to(pivots, (left + right) * 0.5, rate);
        (min(at_middle, min(at_left, at_right)), at_middle)
    }

    fn rank_point(&self, _: &NavMesh, _: Place, _: Vec2, cost: f32) -> f32 {
        cost
    }

    fn heading(&self, _: &NavMesh, _: Place) -> Option<Vec2> {
        None
    }

    fn wants_tile(&self, _: u32) -> bool {
        true
    }

    fn wants(&self, _: Place) -> bool {
        true
    }
}

/// What a search runs on.
#[derive(Clone, Copy)]
pub(super) struct Ground<'a> {
    pub nav: &'a NavMesh,
    pub topology: &'a Topology,
    pub filter: &'a NavMeshQueryFilter,
    pub jams: &'a [Jam],
}

#[derive(Clone, Debug, Default)]
pub(super) struct Frontier {
    pub nodes: Vec<Node>,
    pub pivots: Vec<Pivot>,
    /// The rank's bits above the node's number, so that ties go to the older node.
    queue: BinaryHeap<Reverse<u64>>,
    /// For each edge, then each connection: a stamp, and its best score. A stamp below `search` is of an earlier
    /// search, and one above it counts into `end_costs`, from 1.
    marks: Vec<(u32, f32)>,
    search: u32,
    /// For each wide edge that is closed, the least costs at which its right and its left end were reached.
    end_costs: Vec<[f32; 2]>,
    /// A node that is next without a rank, because its parent had no other way to go.
    forced: Option<u32>,
    first_connection_mark: u32,
}

const NO_MARK: u32 = u32::MAX;
const CLOSED: f32 = f32::NEG_INFINITY;

/// A score is that of an edge's most promising point, and the way on may lead through its other end. So a node
/// that has lost an edge goes on all the same, if it saves this share of the whole route at either end.
const WORTHWHILE: f32 = 0.02;

#[inline(always)]
fn worthwhile(score: f32) -> f32 {
    score * WORTHWHILE + 1e-3
}

/// Whether an edge is long enough for that. Along it, the cost so far and the estimate each change by at most `rate`.
#[inline(always)]
fn is_wide(left: Vec2, right: Vec2, rate: f32, score: f32) -> bool {
    left.distance_squared(right) * (4.0 * rate * rate) > worthwhile(score) * worthwhile(score)
}

impl Frontier {
    pub fn start(&mut self, ground: Ground, at: Place, point: Vec2) {
        self.nodes.clear();
        self.pivots.clear();
        self.queue.clear();
        self.forced = None;
        self.search += self.end_costs.len() as u32 + 1;
        self.end_costs.clear();
        if self.search > u32::MAX / 2 {
            self.marks.clear();
            self.search = 1;
        }
        self.first_connection_mark = ground.nav.table_sizes()[1] as u32;
        let needed = self.first_connection_mark as usize + ground.topology.connections.len();
        if self.marks.len() < needed {
            // An edit adds a few edges, so there is room for some. Zeros cost nothing until a search comes to them.
            self.marks = vec![(0, 0.0); needed + needed / 16];
        }
        let cone = Cone::at(&mut self.pivots, inset(ground.nav, at, point), 0.0);
        self.push(0.0, Node { cone, at, via: Via::Start, parent: 0, mark: NO_MARK, score: 0.0 });
    }

    pub fn push_goal(&mut self, parent: u32, cost: f32) {
        self.push(cost, Node { via: Via::Goal, parent, mark: NO_MARK, ..self.nodes[parent as usize] });
    }

    #[inline(always)]
    fn push(&mut self, rank: f32, node: Node) {
        self.queue.push(Reverse(u64::from(rank.to_bits()) << 32 | self.nodes.len() as u64));
        self.nodes.push(node);
    }

    #[inline(always)]
    fn best(&self, mark: u32) -> f32 {
        let (stamp, score) = self.marks[mark as usize];
        if stamp >= self.search { score } else { f32::INFINITY }
    }

    #[inline(always)]
    fn end_costs_index(&self, mark: u32) -> Option<usize> {
        self.marks[mark as usize].0.checked_sub(self.search + 1).map(|index| index as usize)
    }

    /// Closes an edge or a connection. `end_costs` are given for a wide edge.
    #[inline(always)]
    fn close(&mut self, mark: u32, end_costs: Option<[f32; 2]>) {
        match (self.end_costs_index(mark), end_costs) {
            (Some(index), Some([right, left])) => {
                let known = &mut self.end_costs[index];
                *known = [min(known[0], right), min(known[1], left)];
            }
            (Some(_), None) => {}
            (None, _) => {
                self.end_costs.extend(end_costs);
                let index = if end_costs.is_some() { self.end_costs.len() as u32 } else { 0 };
                self.marks[mark as usize] = (self.search + index, CLOSED);
            }
        }
    }

    /// Whether a cone is [worth](WORTHWHILE) taking across an edge that is closed.
    #[inline(always)]
    fn gains_an_end(&self, mark: u32, cone: Cone, score: f32) -> bool {
        self.end_costs_index(mark).is_some_and(|index| {
            let ([right, left], known) = (cone.end_costs(&self.pivots), self.end_costs[index]);
            max(known[0] - right, known[1] - left) > worthwhile(score)
        })
    }

    /// The next node that no better one has replaced.
    #[inline]
    pub fn pop(&mut self) -> Option<u32> {
        if self.forced.is_some() {
            return self.forced.take();
        }
        loop {
            let index = self.queue.pop()?.0 as u32;
            let node = &self.nodes[index as usize];
            if node.mark == NO_MARK
                || self.best(node.mark) >= node.score
                || self.gains_an_end(node.mark, node.cone, node.score)
            {
                return Some(index);
            }
        }
    }

    /// Returns how many connections it has tried.
    #[inline]
    pub fn expand<A: Aim>(&mut self, ground: Ground, aim: &A, index: u32) -> u32 {
        let Ground { nav, filter, .. } = ground;
        let node = self.nodes[index as usize];
        let came_from =
            if matches!(node.via, Via::Edge(_)) { self.nodes[node.parent as usize].at } else { Place::NONE };
        let tile = nav.tile(node.at);
        let polygon = &tile.polygons[node.at.polygon as usize];
        let edges = tile.edges_of(polygon);
        let rate = nav.cost(filter, polygon.area);
        let [right, left] = node.cone.ends(&self.pivots);
        let end_costs = (!A::REOPENS && is_wide(left, right, rate, node.score))
            .then(|| node.cone.end_costs(&self.pivots));
        match node.mark {
            NO_MARK => {}
            mark if A::REOPENS => self.marks[mark as usize] = (self.search, node.score),
            mark => self.close(mark, end_costs),
        }
        let mut ways: SmallVec<[u32; 16]> = SmallVec::new();
        let mut choices = 0;
        let connected = ground.topology.connected_polygons(node.at.tile);
        let near_connections = connected != 0 && tile.behind[node.at.polygon as usize] & connected != 0;
        let looks_at_all = near_connections || polygon.through_edges == 0 || aim.wants_tile(node.at.tile);
        let (mut bits, mut all) =
            if looks_at_all { (0, 0..polygon.edge_count) } else { (polygon.through_edges, 0..0) };
        while let Some(number) = (bits != 0).then(|| bits.trailing_zeros()).or_else(|| all.next()) {
            bits &= bits.wrapping_sub(1);
            let edge = &edges[number as usize];
            if !edge.is_open(filter.area_mask) {
                continue;
            }
            let mark = tile.edges_before + polygon.first_edge + number;
            if edge.to == came_from {
                // The way back is no better than the way here.
                if A::REOPENS {
                    self.marks[mark as usize] = (self.search, min(self.best(mark), node.score));
                } else {
                    self.close(mark, end_costs.map(|[right, left]| [left, right]));
                }
            } else if !edge.to_dead_end
                || near_connections && tile.behind[edge.to.polygon as usize] & connected != 0
                || aim.wants(edge.to)
                || !edge.to_leaf && aim.wants_tile(edge.to.tile)
            {
                choices += 1;
                if self.best(mark) != CLOSED || self.end_costs_index(mark).is_some() {
                    ways.push(number);
                }
            }
        }
        let has_connections = near_connections && ground.topology.has_connections(node.at);
        let is_passage = !A::REOPENS
            && choices == 1
            && came_from != Place::NONE
            && !has_connections
            && !aim.wants(node.at);
        for &number in &ways {
            let (in_tile, number) = (polygon.first_edge + number, number as usize);
            let (edge, mark) = (&edges[number], tile.edges_before + in_tile);
            let following = if number + 1 == edges.len() { 0 } else { number + 1 };
            let (left, right) = (edges[following].a, edge.a);
            let mut cone = node.cone.through(&mut self.pivots, left, right, rate);
            if !ground.jams.is_empty() {
                cone.toll += ground.jams.iter().map(|jam| jam.toll(nav, node.at, left, right)).sum::<f32>();
            }
            if !A::REOPENS && self.best(mark) == CLOSED && !self.gains_an_end(mark, cone, node.score) {
                continue;
            }
            let (from, normal, at, via) = (node.at, edge.normal, edge.to, Via::Edge(in_tile));
            nav.tile(at).prefetch_edges(at.polygon);
            let rows = [edge.landmark_row, edges[following].landmark_row];
            let next_rate = if edge.to_area == polygon.area { rate } else { nav.cost(filter, edge.to_area) };
            let is_bent = next_rate != rate;
            if is_bent {
                cone = self.bend(nav, cone, [left, right], at, aim.heading(nav, from), [rate, next_rate]);
            } else if is_passage && rate == 1.0 && ground.jams.is_empty() && !aim.wants(at) {
                self.forced = Some(self.nodes.len() as u32);
                self.nodes.push(Node { cone, at, via, parent: index, mark, score: node.score });
                return 0;
            }
            let (pivots, rate, parent_score) = (&self.pivots[..], next_rate, node.score);
            let (rank, score) = aim.rank_edge(
                nav,
                &Crossing { pivots, cone, left, right, normal, rate, from, rows, parent_score },
            );
            // Nodes that are better only by rounding would reopen edges without end.
            let margin = if A::REOPENS { 1e-3 + score * 1e-5 } else { 0.0 };
            if score + margin < self.best(mark) {
                self.marks[mark as usize] = (self.search, score);
            } else if A::REOPENS || is_bent || !is_wide(left, right, rate, score) {
                continue;
            }
            self.push(rank, Node { cone, at, via, parent: index, mark, score });
        }
        let mut tried = 0;
        if has_connections {
            for connection in ground.topology.connections_at(node.at, A::CONNECTION_END) {
                self.take_connection(ground, aim, index, connection);
                tried += 1;
            }
        }
        tried
    }

    fn take_connection<A: Aim>(
        &mut self,
        Ground { nav, topology, filter, .. }: Ground,
        aim: &A,
        parent: u32,
        number: u32,
    ) {
        let (connection, node) = (&topology.connections[number as usize], &self.nodes[parent as usize]);
        if !connection.is_open(nav, filter, 1 - A::CONNECTION_END) {
            return;
        }
        let ((_, entry), (at, exit)) =
            (connection.ends[A::CONNECTION_END], connection.ends[1 - A::CONNECTION_END]);
        let (fare, rate) = (connection.fare(nav, filter), nav.cost(filter, nav.area(node.at)));
        if at == node.at && fare >= entry.distance(exit) * rate {
            return;
        }
        // The least fare keeps a route off links that lead back to where it is.
        let cost = node.cone.cost_to(&self.pivots, entry, rate) + max(fare, 0.01);
        let (mark, score) = (self.first_connection_mark + number, aim.rank_point(nav, at, exit, cost));
        if score < self.best(mark) {
            self.marks[mark as usize] = (self.search, score);
            let cone = Cone::at(&mut self.pivots, inset(nav, at, exit), cost);
            self.push(score, Node { cone, at, via: Via::Connection(number), parent, mark, score });
        }
    }

    /// Starts a new cone on an edge, since a straight line is not the cheapest across two costs.
    #[cold]
    fn bend(
        &mut self,
        nav: &NavMesh,
        cone: Cone,
        [left, right]: [Vec2; 2],
        into: Place,
        heading: Option<Vec2>,
        rates: [f32; 2],
    ) -> Cone {
        let middle = (left + right) * 0.5;
        let corner = cone.pivot_for(&self.pivots, middle).point;
        // With no goal to head for, the middle serves best, as far as cheaper ground leads there.
        let point =
            refraction(right, left, corner, heading.unwrap_or(middle), [rates[0], min(rates[0], rates[1])]);
        let cost = cone.cost_to(&self.pivots, point, rates[0]);
        Cone::at(&mut self.pivots, inset(nav, into, point), cost)
    }
}

/// Moves a point just off its polygon's outline, from where a cone would be undefined.
fn inset(nav: &NavMesh, at: Place, point: Vec2) -> Vec2 {
    let tile = nav.tile(at);
    let inward = tile.middle(at.polygon) - point;
    point + inward * min(4.0 * tile.tolerance / max(inward.length(), 1e-9), 1.0)
}
