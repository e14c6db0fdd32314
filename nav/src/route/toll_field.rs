//! The cheapest ways from many places to a few goals that lie together, with tolls at gates and links.
//!
//! It holds polygon ids and nothing else of the mesh, so it goes on through an edit. A way through a tile that has
//! changed is then no longer offered.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use glam::{Vec2, Vec3};
use hashbrown::HashTable;

use super::funnel::Portal;
use super::search::STEPS_PER_WORK;
use super::{PathStatus, RouteSearch};
use crate::codec::{Codec, Reader, fields};
use crate::gates::{GateMap, Passage, notch_width};
use crate::ids::Place;
use crate::lists::push_tightly;
use crate::math::{cross, max, min, mix, ring};
use crate::mesh::{Connection, Edge};
use crate::{Bounds, DataError, Location, NavMesh, NavMeshQueryFilter, PolygonId};

/// In [`Node::via`]: the number is a connection's, or there is none as the node is a goal.
const CONNECTION: u32 = 1 << 31;
const GOAL: u32 = u32::MAX;

/// Otherwise its low bits are an edge's number, and those above them a place on that edge in so many parts. No way is
/// offered through an edge with a higher number.
const EDGE_BITS: u32 = 16;
const PARTS: f32 = (1 << (31 - EDGE_BITS)) as f32;

/// That place is at least this share of the edge from its ends.
const INSET: f32 = 0.05;

/// A toll that cannot be avoided makes an exact search try all ground within that many metres. So from this many nodes
/// on, the distance that is left counts so many times.
const EXACT_NODES: usize = 1024;
const HASTE: f32 = 4.0;

/// A node's place in its search, which ends when these run out.
type Index = u16;

/// A way out of a polygon.
#[derive(Clone, Copy, Debug)]
struct Node {
    polygon: PolygonId,
    /// The node of the polygon that it leads into, which is an earlier one.
    parent: Index,
    /// Whether it has yet to be expanded.
    is_open: bool,
    /// An edge of the parent's polygon, with the place on it where gates are taken to be passed.
    via: u32,
    /// The next corner of the way, and the cost from there with all tolls up to here.
    apex: Vec2,
    cost: f32,
}

fields!(Node { polygon, parent, is_open, via, apex, cost });

impl Node {
    #[inline(always)]
    fn edge(&self) -> Option<usize> {
        (self.via < CONNECTION).then_some(self.via as u16 as usize)
    }

    /// Where it leaves its polygon, given the ends of its edge if it has one.
    #[inline(always)]
    fn point(&self, window: Option<[Vec2; 2]>) -> Vec2 {
        window.map_or(self.apex, |ends| point_on(ends, self.via))
    }
}

#[inline(always)]
fn point_on([first, last]: [Vec2; 2], via: u32) -> Vec2 {
    first + (last - first) * ((via >> EDGE_BITS) as f32 / PARTS)
}

impl Codec for PolygonId {
    fn put(&self, out: &mut Vec<u8>) {
        self.to_bits().put(out);
    }

    fn take(input: &mut Reader) -> Result<Self, DataError> {
        input.take().map(Self)
    }
}

/// What a field is searched on.
#[derive(Clone, Copy)]
pub struct TollGround<'a, F> {
    /// The mesh.
    pub nav: &'a NavMesh,
    /// Its gates.
    pub gates: &'a GateMap,
    /// What the ways may use.
    pub filter: &'a NavMeshQueryFilter,
    /// The metres that a passage adds, forward or back.
    pub toll: F,
}

/// A search backward from its goals, a little at a time.
#[derive(Clone, Debug)]
pub struct TollField {
    nodes: Vec<Node>,
    /// Where the ways are to start. The search heads there.
    starts: Bounds,
    /// It ends when no way can be cheaper than this.
    limit: f32,
    /// The open nodes by the bits of their rank. One that has been bettered stays in it, behind its better.
    queue: BinaryHeap<Reverse<(u32, Index)>>,
    by_polygon: HashTable<Index>,
}

impl Default for TollField {
    fn default() -> Self {
        let (nodes, queue, by_polygon) = Default::default();
        Self { nodes, starts: Bounds::new(Vec3::ZERO, Vec3::ZERO), limit: 0.0, queue, by_polygon }
    }
}

impl TollField {
    /// Starts a search for ways from within `starts` that cost less than `limit` metres.
    pub fn begin(
        &mut self,
        nav: &NavMesh,
        goals: impl Iterator<Item = Location>,
        starts: Bounds,
        limit: f32,
    ) {
        self.nodes.clear();
        self.queue.clear();
        self.by_polygon.clear();
        (self.starts, self.limit) = (starts, limit);
        for Location { position, polygon } in goals {
            if let Some((tile, _)) = nav.resolve(polygon).filter(|_| self.nodes_in(polygon).next().is_none())
            {
                let (apex, rank) = (nav.frame(tile).plan(position), starts.gap(position).length());
                self.push(Node { polygon, parent: 0, is_open: true, via: GOAL, apex, cost: 0.0 }, rank);
            }
        }
    }

    fn push(&mut self, node: Node, rank: f32) {
        if let Ok(index) = Index::try_from(self.nodes.len()) {
            push_tightly(&mut self.nodes, node);
            self.queue.push(Reverse((rank.to_bits(), index)));
            self.list(index);
        }
    }

    fn list(&mut self, index: Index) {
        let hash = |&index: &Index| mix(self.nodes[index as usize].polygon.0);
        self.by_polygon.insert_unique(hash(&index), index, hash);
    }

    /// In no fixed order.
    #[inline(always)]
    fn nodes_in(&self, polygon: PolygonId) -> impl Iterator<Item = (Index, &Node)> {
        let nodes =
            self.by_polygon.iter_hash(mix(polygon.0)).map(|&index| (index, &self.nodes[index as usize]));
        nodes.filter(move |(_, node)| node.polygon == polygon)
    }

    /// The weight of the distance to the starts in a new node's rank.
    fn haste(&self) -> f32 {
        if self.nodes.len() < EXACT_NODES { 1.0 } else { HASTE }
    }

    /// Whether it is not worth searching on for a better way from `from`.
    pub fn is_done_with<F: Fn(Passage, bool) -> f32>(
        &mut self,
        ground: &TollGround<F>,
        from: Location,
    ) -> bool {
        let is_stale = |top: &mut PeekMut<Reverse<(u32, Index)>>| !self.nodes[top.0.1 as usize].is_open;
        while self.queue.peek_mut().take_if(is_stale).map(PeekMut::pop).is_some() {}
        let (Some(&Reverse((least, _))), Some((_, at))) =
            (self.queue.peek(), ground.nav.resolve(from.polygon))
        else {
            return true;
        };
        self.way_from(ground, from)
            .map_or_else(|| is_in_notch(ground.nav, at), |(_, cost)| cost <= f32::from_bits(least))
    }

    /// Searches until it has ended or has done `budget` units of work, and returns how many it did. It ends early at
    /// 65,536 ways.
    pub fn advance<F: Fn(Passage, bool) -> f32>(&mut self, ground: &TollGround<F>, budget: u32) -> u32 {
        let mut work = 0;
        while work < budget
            && let Some(Reverse((rank, index))) = self.queue.pop()
        {
            if !std::mem::replace(&mut self.nodes[index as usize].is_open, false) {
                continue;
            }
            if f32::from_bits(rank) > self.limit * self.haste() || self.nodes.len() > Index::MAX.into() {
                self.queue.clear();
                break;
            }
            work += 1 + self.expand(ground, index);
        }
        work
    }

    /// The ends of the edge that a node leaves its polygon by.
    #[inline(always)]
    fn window(&self, nav: &NavMesh, node: &Node) -> Option<[Vec2; 2]> {
        let (_, at) = nav.resolve(self.nodes[node.parent as usize].polygon)?;
        let (edges, edge) = (nav.edges(at), node.edge()?);
        Some([edges.get(edge)?.a, edges.get(edge + 1).unwrap_or(&edges[0]).a])
    }

    fn expand<F: Fn(Passage, bool) -> f32>(&mut self, ground: &TollGround<F>, index: Index) -> u32 {
        let (TollGround { nav, filter, .. }, node) = (ground, self.nodes[index as usize]);
        let Some((tile, at)) = nav.resolve(node.polygon) else { return 0 };
        let (window, rate, frame) =
            (self.window(nav, &node), nav.cost(filter, nav.area(at)), nav.frame(tile));
        let came_from = window.map(|_| self.nodes[node.parent as usize].polygon.place());
        let starts = frame.local_bounds(self.starts);
        let (low, high) = (Vec2::new(starts.min.x, starts.min.z), Vec2::new(starts.max.x, starts.max.z));
        let nearest_start =
            |point: Vec2| Vec2::new(min(max(point.x, low.x), high.x), min(max(point.y, low.y), high.y));
        let notch = widest_notch(nav, at);
        let leads_to_notch = |edge: &Edge, following: &Edge| {
            edge.to_dead_end && edge.a.distance_squared(following.a) < notch * notch
        };
        let (mut work, haste) = (0, self.haste());
        for (number, (edge, following)) in (0..1 << EDGE_BITS).zip(ring(nav.edges(at))) {
            if !edge.is_open(filter.area_mask)
                || Some(edge.to) == came_from
                || leads_to_notch(edge, following)
            {
                continue;
            }
            let polygon = PolygonId::new(edge.to, nav.tile(edge.to).salt);
            let middle = (edge.a + following.a) * 0.5;
            let (start, span) = (nearest_start(middle), following.a - edge.a);
            let share = if start == middle {
                0.5
            } else {
                let (before, beyond) =
                    (edge.normal.dot(middle - node.apex).abs(), edge.normal.dot(start - middle).abs());
                let aim = node.apex + (start - node.apex) * (before / max(before + beyond, 1e-9));
                min(max((aim - edge.a).dot(span) / max(span.length_squared(), 1e-18), INSET), 1.0 - INSET)
            };
            let via = ((share * PARTS) as u32) << EDGE_BITS | number;
            let point = point_on([edge.a, following.a], via);
            let (mut apex, mut cost) = way_to(ground, at, &node, window, point, rate);
            if nav.cost(filter, edge.to_area) != rate {
                (apex, cost) = (point, cost + apex.distance(point) * rate);
            }
            self.offer(Node { polygon, parent: index, is_open: true, via, apex, cost }, |node| {
                let point = point_on([edge.a, following.a], node.via);
                node.cost + node.apex.distance(point) * rate + point.distance(nearest_start(point)) * haste
            });
            work += 1;
        }
        let topology = nav.topology();
        if topology.tile_has_connections(at.tile) {
            for number in topology.connections_at(at, 1) {
                let connection = &topology.connections[number as usize];
                if connection.is_open(nav, filter, 0) {
                    let [(entry, point), (_, exit)] = connection.ends;
                    let (apex, cost) = way_to(ground, at, &node, window, exit, rate);
                    let cost = cost + apex.distance(exit) * rate + fare(ground, connection);
                    let Location { position, polygon } = nav.location(entry, point);
                    let (via, gap) = (CONNECTION | number, self.starts.gap(position).length());
                    let node = Node { polygon, parent: index, is_open: true, via, apex: point, cost };
                    self.offer(node, |node| node.cost + gap * haste);
                    work += 2;
                }
            }
        }
        work
    }

    /// Keeps a node, unless there is a better one for the same edge or connection. `rank_of` holds for all of those.
    #[inline(always)]
    fn offer(&mut self, node: Node, rank_of: impl Fn(&Node) -> f32) {
        let (onward, rank) = (self.nodes[node.parent as usize].polygon, rank_of(&node));
        let is_same = |(_, other): &(Index, &Node)| {
            (other.via == node.via || other.edge().is_some() && other.edge() == node.edge())
                && self.nodes[other.parent as usize].polygon == onward
        };
        // A node takes the place of a worse one only if that keeps parents before their children.
        match self.nodes_in(node.polygon).filter(is_same).max_by_key(|(index, _)| *index) {
            Some((_, other)) if !other.is_open || rank_of(other) <= rank => {}
            Some((index, _)) if index > node.parent => {
                self.nodes[index as usize] = node;
                self.queue.push(Reverse((rank.to_bits(), index)));
            }
            Some((index, _)) => {
                self.nodes[index as usize].is_open = false;
                self.push(node, rank);
            }
            None => {
                let is_way_back = |(_, other): (Index, &Node)| {
                    other.via < CONNECTION
                        && !other.is_open
                        && self.nodes[other.parent as usize].polygon == node.polygon
                };
                if node.via >= CONNECTION || !self.nodes_in(onward).any(is_way_back) {
                    self.push(node, rank);
                }
            }
        }
    }

    /// The cheapest way from `from` that the search has found, and its cost in metres.
    pub fn way_from<F: Fn(Passage, bool) -> f32>(
        &self,
        ground: &TollGround<F>,
        from: Location,
    ) -> Option<(u16, f32)> {
        let TollGround { nav, filter, .. } = ground;
        let (tile, at) = nav.resolve(from.polygon)?;
        let (point, rate) = (nav.frame(tile).plan(from.position), nav.cost(filter, nav.area(at)));
        let ways = self.nodes_in(from.polygon).map(|(index, node)| {
            let (apex, cost) = way_to(ground, at, node, self.window(nav, node), point, rate);
            (index, cost + apex.distance(point) * rate)
        });
        ways.min_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)))
    }

    /// Puts the corners of a way from [`way_from`](Self::way_from) into `search`, and returns the work that it took.
    /// They end at one of the goals. `None` if the mesh has changed along it.
    pub fn corners(
        &self,
        nav: &NavMesh,
        filter: &NavMeshQueryFilter,
        (from, way): (Location, u16),
        search: &mut RouteSearch,
    ) -> Option<u32> {
        let (tile, mut at) = nav.resolve(from.polygon)?;
        let mut node = self.nodes.get(way as usize)?;
        search.funnel.begin(nav.frame(tile).plan(from.position));
        while node.via != GOAL {
            let parent = &self.nodes[node.parent as usize];
            let (_, onward) = nav.resolve(parent.polygon)?;
            if let Some(number) = node.edge() {
                let edges = nav.edges(onward);
                edges.get(number).filter(|edge| edge.to == at && filter.allows(nav.area(onward)))?;
                search.funnel.portals.push(Portal::new(onward, edges, number).reversed());
            } else {
                let connection = nav.topology().connections.get((node.via - CONNECTION) as usize)?;
                let joins =
                    connection.ends.map(|end| end.0) == [at, onward] && connection.is_open(nav, filter, 1);
                search.funnel.cross_connection(nav, filter, joins.then_some(connection)?);
            }
            (node, at) = (parent, onward);
        }
        let steps = search.funnel.portals.len() as u32;
        search.funnel.finish(nav, filter, at, nav.tile(at).nearest(at.polygon, node.apex));
        Some(search.conclude(PathStatus::Complete, 1 + (steps + search.funnel.effort) / STEPS_PER_WORK).work)
    }

    /// Heap bytes.
    pub fn memory_bytes(&self) -> usize {
        self.nodes.capacity() * size_of::<Node>()
            + self.queue.capacity() * 8
            + self.by_polygon.allocation_size()
    }

    /// The search as bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        (self.starts, self.limit).put(&mut out);
        self.nodes.put(&mut out);
        Vec::from_iter(self.queue.clone().into_sorted_vec().into_iter().map(|entry| entry.0)).put(&mut out);
        out
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    ///
    /// # Errors
    /// If the bytes are cut, or their parts do not fit together.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, DataError> {
        let input = &mut Reader::new(bytes);
        let ((starts, limit), nodes): ((Bounds, f32), Vec<Node>) = input.take()?;
        let queue: BinaryHeap<Reverse<(u32, Index)>> =
            input.take::<Vec<_>>()?.into_iter().map(Reverse).collect();
        let is_listed = queue.iter().all(|entry| usize::from(entry.0.1) < nodes.len());
        input.check(is_listed && nodes.len() <= 1 << Index::BITS, "a way is missing")?;
        let mut field = Self { nodes, starts, limit, queue, ..Self::default() };
        for index in (0..=Index::MAX).take(field.nodes.len()) {
            let node = field.nodes[usize::from(index)];
            let is_finite = node.apex.is_finite() && node.cost.is_finite();
            let is_rooted = if node.via == GOAL { node.parent == 0 } else { node.parent < index };
            input.check(is_finite && is_rooted, "a way leads nowhere")?;
            field.list(index);
        }
        input.finish().map(|()| field)
    }
}

/// Notches of a wall up to these metres are not searched: whoever is in one will be out of it by the next search.
#[inline]
fn widest_notch(nav: &NavMesh, at: Place) -> f32 {
    if nav.topology().connections.is_empty() { notch_width(nav, at) } else { 0.0 }
}

/// Whether the only way out of a polygon leads through a mouth that is not searched.
fn is_in_notch(nav: &NavMesh, mut at: Place) -> bool {
    loop {
        let mut ways = ring(nav.edges(at)).filter(|(edge, _)| edge.is_open(u32::MAX) && !edge.to_dead_end);
        let (Some((edge, following)), None) = (ways.next(), ways.next()) else { return false };
        if !nav.edges(edge.to).iter().any(|back| back.to == at && back.to_dead_end) {
            return false;
        } else if edge.a.distance(following.a) < widest_notch(nav, at) {
            return true;
        }
        at = edge.to;
    }
}

/// The next corner from a point of a node's polygon, and the cost from there with the tolls on the way. Only the
/// last edge can hide the apex, which makes a way seem a little shorter than it is.
#[inline(always)]
fn way_to<F: Fn(Passage, bool) -> f32>(
    ground: &TollGround<F>,
    at: Place,
    node: &Node,
    window: Option<[Vec2; 2]>,
    point: Vec2,
    rate: f32,
) -> (Vec2, f32) {
    let apex = match window {
        Some([first, _]) if cross(first - node.apex, point - node.apex) < 0.0 => first,
        Some([_, last]) if cross(last - node.apex, point - node.apex) > 0.0 => last,
        _ => node.apex,
    };
    let mut cost = node.cost + node.apex.distance(apex) * rate;
    for number in ground.gates.in_polygon(at) {
        let gate = ground.gates.get(number).filter(|gate| gate.area_mask == ground.filter.area_mask);
        if let Some((is_forward, ..)) = gate.and_then(|gate| gate.crossing(point, node.point(window))) {
            cost += (ground.toll)(Passage::Gate(number), is_forward);
        }
    }
    (apex, cost)
}

fn fare<F: Fn(Passage, bool) -> f32>(ground: &TollGround<F>, connection: &Connection) -> f32 {
    let TollGround { nav, filter, toll, .. } = ground;
    let [entry, exit] = connection.ends.map(|(at, point)| nav.location(at, point).position);
    let is_forward =
        nav.link(connection.link).is_none_or(|link| (link.to - link.from).dot(exit - entry) >= 0.0);
    let rate = connection.cost.unwrap_or_else(|| nav.cost(filter, connection.area));
    max(connection.length * rate, 0.01) + toll(Passage::Link(connection.link), is_forward)
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use crate::gates::{GateMap, Passage};
    use crate::route::toll_field::EXACT_NODES;
    use crate::route::{TollField, TollGround};
    use crate::{Bounds, Level, NavMesh, NavMeshBuildSettings, NavMeshQueryFilter};

    #[test]
    fn a_toll_that_cannot_be_avoided_does_not_make_a_search_cover_the_map() {
        // Rooms of 4 m with a door in each wall.
        let cell = |x: usize, z: usize| {
            if matches!((x % 5, z % 5), (0, 0 | 1 | 3 | 4) | (1 | 3 | 4, 0)) { '@' } else { '.' }
        };
        let rows: Vec<String> = (0..150).map(|z| (0..150).map(|x| cell(x, z)).collect()).collect();
        let map = format!("type octile\nheight 150\nwidth 150\nmap\n{}\n", rows.join("\n"));
        let settings = NavMeshBuildSettings::default().with_radius(0.3);
        let nav = NavMesh::bake(&Level::from_grid_map(&map).unwrap(), &settings).unwrap();
        let (gates, filter) = (GateMap::surveyed(&nav), NavMeshQueryFilter::default());
        let [from, to] = [57.5, 92.5].map(|x| nav.locate(Vec3::new(x, 0.0, 72.5), &filter).unwrap());
        // Each door of the first room has a gate at both mouths.
        let is_near = |number| gates.get(number).unwrap().middle().distance(from.position) < 4.0;
        let toll =
            |passage, _| if matches!(passage, Passage::Gate(number) if is_near(number)) { 50.0 } else { 0.0 };
        let ground = TollGround { nav: &nav, gates: &gates, filter: &filter, toll };
        let mut field = TollField::default();
        field.begin(&nav, [to].into_iter(), Bounds::new(from.position, from.position), 300.0);
        while !field.is_done_with(&ground, from) {
            field.advance(&ground, 64);
        }
        let (_, cost) = field.way_from(&ground, from).unwrap();
        assert!((cost - 135.0).abs() < 1.0, "{cost}");
        assert!(field.nodes.len() < 2 * EXACT_NODES, "{}", field.nodes.len());
    }

    #[test]
    fn no_search_is_spent_on_one_who_is_deep_in_a_notch() {
        // A ring round a block, and a winding notch below it.
        let rows = ["........", "..@@@@..", "........", "@.@@@@@@", "@....@@@", "@@@@.@@@", "@@@@...@"];
        let map = format!("type octile\nheight 7\nwidth 8\nmap\n{}\n", rows.join("\n"));
        let settings = NavMeshBuildSettings::default().with_radius(0.3);
        let nav = NavMesh::bake(&Level::from_grid_map(&map).unwrap(), &settings).unwrap();
        let (gates, filter) = (GateMap::default(), NavMeshQueryFilter::default());
        let ground = TollGround { nav: &nav, gates: &gates, filter: &filter, toll: |_, _| 0.0 };
        let place = |x: f32, z: f32| nav.locate(Vec3::new(x, 0.0, z), &filter).unwrap();
        let mut field = TollField::default();
        field.begin(&nav, [place(7.5, 0.5)].into_iter(), Bounds::new(Vec3::ZERO, Vec3::splat(8.0)), 100.0);
        let (in_ring, in_notch) = (place(0.5, 2.5), [place(3.0, 4.5), place(4.5, 5.5), place(6.5, 6.5)]);
        assert!(in_notch.into_iter().all(|from| field.is_done_with(&ground, from)));
        assert!(!field.is_done_with(&ground, in_ring));
        field.advance(&ground, 1000);
        assert!(field.way_from(&ground, in_ring).is_some());
        assert!(in_notch.into_iter().all(|from| field.way_from(&ground, from).is_none()));
    }
}
