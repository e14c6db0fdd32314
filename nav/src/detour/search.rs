//! Detour's `findPath`, with its corridor put back into our polygons and connections.

use glam::Vec2;

use super::linked::slot_of;
use super::mirror::{Mirror, starting_in, tile_limit};
use crate::ids::Place;
use crate::mesh::Connection;
use crate::{Location, NavMesh, NavMeshQueryFilter, PlannerLimit};

/// How a corridor leaves a polygon.
pub(crate) enum Step<'a> {
    /// Between these right and left ends, into another polygon or another part of itself.
    Portal(Place, [Vec2; 2]),
    Connection(&'a Connection),
}

pub(crate) struct Outcome {
    /// Where the route ends.
    pub at: Place,
    pub point: Vec2,
    pub complete: bool,
    pub expansions: u32,
    pub limit: Option<PlannerLimit>,
}

/// Calls `visit` with each step from the start on. Both ends must be current.
pub(crate) fn find_corridor<'a>(
    nav: &'a NavMesh,
    from: Location,
    to: Location,
    filter: &NavMeshQueryFilter,
    mut visit: impl FnMut(Step<'a>),
) -> Outcome {
    let mirror = Mirror::of(nav);
    let in_plane = |at: Place, end: Location| (at, nav.frame(nav.tile(at)).plan(end.position));
    let [start, goal] = [from, to].map(|end| in_plane(end.polygon.place(), end));
    let stay =
        |limit| Outcome { at: start.0, point: start.1, complete: false, expansions: 0, limit: Some(limit) };
    let (first, last) = match [start, goal].map(|end| mirror.polygon_at(end)) {
        [Some(first), Some(last)] => (first, last),
        [None, _] => return stay(tile_limit(nav, start.0.tile)),
        [_, None] => return stay(tile_limit(nav, goal.0.tile)),
    };
    let ends = [(first, from.position.into()), (last, to.position.into())];
    let found = mirror.graph(nav, filter).and_then(|graph| graph.find_path(ends, mirror.costs(nav, filter)));
    // With valid ends, Detour fails only for want of memory.
    let Some(mut found) = found else { return stay(PlannerLimit::NodePool) };
    // A partial corridor may end on a connection, which is no place to stop.
    found.corridor.pop_if(|polygon| slot_of(*polygon).1);

    let mut limit = found.out_of_nodes.then_some(PlannerLimit::NodePool);
    for pair in found.corridor.windows(2) {
        let (slot, is_connection) = slot_of(pair[0]);
        if is_connection {
            let connection =
                &nav.topology().connections[starting_in(nav, slot).start + pair[0].polygon as usize];
            limit = limit
                .or(mirror.rounds(connection).then_some(PlannerLimit::LinkCost { link: connection.link }));
            visit(Step::Connection(connection));
        } else if let Some(tile) = mirror.tile(slot)
            && let Some(ends) = tile.portal(pair[0].polygon, pair[1])
        {
            let polygon = tile.layout.pieces[pair[0].polygon as usize].face;
            visit(Step::Portal(Place { tile: slot, polygon }, ends));
        }
    }

    let reached = found.corridor.last().copied().unwrap_or(first);
    let (complete, slot) = (reached == last, slot_of(reached).0);
    let (mut at, mut point) = goal;
    if let Some(tile) = mirror.tile(slot).filter(|_| !complete) {
        at = Place { tile: slot, polygon: tile.layout.pieces[reached.polygon as usize].face };
        point = nav.tile(at).nearest(at.polygon, tile.layout.nearest(reached.polygon, in_plane(at, to).1));
        if !found.out_of_nodes && filter.allows(nav.area(start.0)) && nav.is_reachable(from, to, filter) {
            // Detour has tried all that it can reach, so it lacks a tile or an opening.
            limit =
                Some(mirror.left_out().next().map_or(PlannerLimit::NarrowGap, |slot| tile_limit(nav, slot)));
        }
    }
    Outcome { at, point, complete, expansions: found.expansions, limit }
}
