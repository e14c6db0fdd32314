//! One search for everybody with the same goal.

use glam::Vec2;

use super::cone::Pivot;
use super::frontier::{Everywhere, Frontier, Ground, Node, Via};
use super::search::{STEPS_PER_WORK, is_straight, portal};
use super::{PathStatus, RouteSearch, SearchProgress};
use crate::{Location, NavMesh, NavMeshQueryFilter};

const NONE: u32 = u32::MAX;

/// The way to one goal from every polygon that can reach it. It holds until the mesh changes.
#[derive(Clone, Debug)]
pub struct GoalField {
    goal: Location,
    point: Vec2,
    filter: NavMeshQueryFilter,
    revision: u64,
    work: u32,
    nodes: Vec<Node>,
    pivots: Vec<Pivot>,
    /// For each polygon, its last node; for each node, the one before it in the same polygon.
    last_in_polygon: Vec<u32>,
    earlier: Vec<u32>,
}

/// A [`GoalField`] in the making.
#[derive(Clone, Debug)]
pub struct FieldSearch {
    field: GoalField,
    frontier: Frontier,
}

impl FieldSearch {
    /// The work is done by [`advance`](Self::advance).
    pub fn new(nav: &NavMesh, to: Location, filter: &NavMeshQueryFilter) -> Self {
        let (nodes, pivots, last_in_polygon, earlier, mut frontier): (_, _, _, _, Frontier) =
            Default::default();
        let (filter, revision) = (filter.clone(), nav.revision());
        let mut field = GoalField {
            goal: to,
            point: Vec2::ZERO,
            filter,
            revision,
            work: 1,
            nodes,
            pivots,
            last_in_polygon,
            earlier,
        };
        let usable = |&(_, at): &_| to.position.is_finite() && field.filter.allows(nav.area(at));
        if let Some((tile, at)) = nav.resolve(to.polygon).filter(usable) {
            field.point = nav.frame(tile).plan(to.position);
            field.last_in_polygon = vec![NONE; nav.table_sizes()[0]];
            frontier.start(
                Ground { nav, topology: nav.topology(), filter: &field.filter, jams: &[] },
                at,
                field.point,
            );
        }
        Self { field, frontier }
    }

    /// Goes on until it has done `total` units of work in all, on the mesh that it began with. Returns whether it is
    /// finished.
    pub fn advance(&mut self, nav: &NavMesh, total: u32) -> bool {
        let Self { field, frontier } = self;
        let ground = Ground { nav, topology: nav.topology(), filter: &field.filter, jams: &[] };
        while field.work < total {
            let Some(index) = frontier.pop() else { return true };
            field.work += 1;
            field.earlier.resize(frontier.nodes.len(), NONE);
            let last = &mut field.last_in_polygon[nav.polygon_index(frontier.nodes[index as usize].at)];
            field.earlier[index as usize] = std::mem::replace(last, index);
            frontier.expand(ground, &Everywhere, index);
        }
        false
    }

    /// The work done so far.
    pub fn work(&self) -> u32 {
        self.field.work
    }

    /// For a search that has finished.
    pub fn into_field(self) -> GoalField {
        GoalField { nodes: self.frontier.nodes, pivots: self.frontier.pivots, ..self.field }
    }
}

impl GoalField {
    /// Searches the whole mesh outward from `to`. That takes about two units of work a polygon.
    pub fn new(nav: &NavMesh, to: Location, filter: &NavMeshQueryFilter) -> Self {
        let mut search = FieldSearch::new(nav, to, filter);
        search.advance(nav, u32::MAX);
        search.into_field()
    }

    /// The work that the search took, in the units of [`RouteSearch::advance`].
    pub fn work(&self) -> u32 {
        self.work
    }

    /// The goal.
    pub fn goal(&self) -> Location {
        self.goal
    }

    /// Whether the mesh is still at the revision that was searched.
    pub fn is_current(&self, nav: &NavMesh) -> bool {
        self.revision == nav.revision()
            && self.last_in_polygon.len() == nav.table_sizes()[0]
            && nav.is_current(self.goal.polygon)
    }

    /// Puts the route from `from` into [`search.corners()`](RouteSearch::corners). The status is
    /// never `None`. Where the field does not reach, or is no longer current, this runs a whole
    /// ordinary search, which gives a partial route if the goal is out of reach. Only that search
    /// follows [`RouteSearch::set_planner`]: a field is always Throng's own.
    pub fn route(&self, nav: &NavMesh, from: Location, search: &mut RouteSearch) -> SearchProgress {
        let start = nav.resolve(from.polygon).filter(|_| self.is_current(nav) && from.position.is_finite());
        let node_in = |at| self.nodes.get(self.last_in_polygon[nav.polygon_index(at)] as usize);
        let Some((tile, at)) = start.filter(|&(_, at)| node_in(at).is_some_and(|node| node.at == at)) else {
            search.begin(nav, from, self.goal, &self.filter, &[]);
            return search.advance(nav, u32::MAX);
        };
        let (filter, goal) = (&self.filter, self.goal.polygon.place());
        let point = nav.frame(tile).plan(from.position);
        let rate = nav.cost(filter, nav.area(at));
        let (mut index, mut cost) = (NONE, f32::INFINITY);
        let mut candidate = self.last_in_polygon[nav.polygon_index(at)];
        while candidate != NONE {
            let through = self.nodes[candidate as usize].cone.cost_to(&self.pivots, point, rate);
            if index == NONE || through < cost {
                (index, cost) = (candidate, through);
            }
            candidate = self.earlier[candidate as usize];
        }

        search.funnel.begin(point);
        // The straight line is worth a try only if the field's own way is hardly longer.
        let may_be_straight =
            tile.shares_plane_with(nav.tile(goal)) && cost <= point.distance(self.point) * 1.02;
        let (straight, steps) =
            if may_be_straight { is_straight(nav, from, self.goal, filter) } else { (false, 0) };
        let mut node = &self.nodes[index as usize];
        while !straight && node.via != Via::Start {
            match node.via {
                Via::Connection(connection) => search.funnel.cross_connection(
                    nav,
                    filter,
                    &nav.topology().connections[connection as usize],
                ),
                _ => search
                    .funnel
                    .portals
                    .extend(portal(nav, &self.nodes, node).map(|portal| portal.reversed())),
            }
            node = &self.nodes[node.parent as usize];
        }
        search.funnel.finish(nav, filter, goal, self.point);
        search.conclude(PathStatus::Complete, 1 + (steps + search.funnel.effort) / STEPS_PER_WORK)
    }
}
