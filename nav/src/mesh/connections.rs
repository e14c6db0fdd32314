//! Where links attach to polygons.

use std::collections::BTreeSet;

use glam::{Vec2, Vec3};
use smallvec::SmallVec;

use super::{NavMesh, Surface};
use crate::ids::Place;
use crate::query::Spot;
use crate::{AgentType, Bounds, LinkId, NavMeshLink, NavMeshQueryFilter, SurfaceId};

/// A wide link is crossed along one of several connections, about this many metres apart.
const CONNECTION_SPACING: f32 = 0.5;
const MAX_CONNECTIONS_PER_SIDE: f32 = 8.0;

/// One way across a link, from a point of one polygon to a point of another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Connection {
    pub link: LinkId,
    /// The entry and the exit.
    pub ends: [(Place, Vec2); 2],
    /// Those of their tiles.
    salts: [u32; 2],
    pub length: f32,
    pub area: u8,
    pub cost: Option<f32>,
    route_layers: u32,
}

impl Connection {
    /// Whether the filter allows the link and the ground at the given end.
    pub fn is_open(&self, nav: &NavMesh, filter: &NavMeshQueryFilter, end: usize) -> bool {
        let at = self.ends[end].0;
        let allowed = filter.allows(self.area) && self.route_layers & filter.route_layers != 0;
        allowed && filter.allows(nav.area(at)) && nav.surface_at(nav.tile(at)).suits(filter)
    }
}

/// The connections of every link that can be used, in order of their entries. Given those of an `earlier` revision and
/// where the mesh has changed since, it looks only at the links there, and returns `None` if there is none.
pub(super) fn attach_links(
    nav: &NavMesh,
    earlier: Option<(&[Connection], &[Bounds])>,
) -> Option<Vec<Connection>> {
    let (known, reach) = (earlier.map_or(&[][..], |earlier| earlier.0), nav.link_reach());
    let is_stale = |connection: &&Connection| {
        let salts = connection.ends.map(|(at, _)| nav.tile(at).salt);
        salts != connection.salts || nav.link(connection.link).is_none()
    };
    let is_near = |link: &NavMeshLink| {
        // A box may be from when its platform was elsewhere.
        let touches = |changed: &Bounds| {
            link.has_platform() || nav.end_boxes(link, reach).iter().any(|end| changed.intersects(end))
        };
        earlier.is_none_or(|(_, changed)| changed.iter().any(touches))
    };
    let near = nav.links().filter(|(_, link)| is_near(link)).map(|(id, _)| id);
    let touched: BTreeSet<LinkId> =
        known.iter().filter(is_stale).map(|connection| connection.link).chain(near).collect();
    if touched.is_empty() {
        return None;
    }
    let mut types: Vec<AgentType> =
        nav.surfaces.iter().map(|(_, surface)| surface.settings().agent_type).collect();
    types.sort_unstable();
    types.dedup();
    let mut connections: Vec<_> =
        known.iter().filter(|connection| !touched.contains(&connection.link)).copied().collect();
    let links = touched.iter().filter_map(|&id| Some((id, nav.link(id)?)));
    for (id, link) in links.filter(|(_, link)| link.enabled && link.area != crate::area::NOT_WALKABLE) {
        for &agent_type in types.iter().filter(|&&kind| link.agent_type.is_none_or(|only| only == kind)) {
            let filter = NavMeshQueryFilter::default().with_agent_type(agent_type);
            let per_side =
                (link.width * 0.5 / CONNECTION_SPACING).ceil().clamp(0.0, MAX_CONNECTIONS_PER_SIDE) as i32;
            let across = across(nav, link, &filter) * (link.width * 0.5 / per_side.max(1) as f32);
            for offset in (-per_side..=per_side).map(|connection| across * connection as f32) {
                let exits = anchors(nav, link.to + offset, link.to_platform, &filter);
                for entry in anchors(nav, link.from + offset, link.from_platform, &filter) {
                    for exit in &exits {
                        let ends = [&entry, exit].map(|spot| (spot.at, spot.point));
                        let [a, b] = ends.map(|(at, point)| nav.location(at, point).position);
                        let NavMeshLink { area, cost, route_layers, .. } = *link;
                        let (salts, length) =
                            (ends.map(|(at, _)| nav.tile(at).salt), length_of(link, a.distance(b)));
                        let connection =
                            Connection { link: id, ends, salts, length, area, cost, route_layers };
                        connections.push(connection);
                        connections.extend(link.two_way.then_some(Connection {
                            ends: [ends[1], ends[0]],
                            salts: [salts[1], salts[0]],
                            ..connection
                        }));
                    }
                }
            }
        }
    }
    connections.sort_by_key(|connection| (connection.ends[0].0, connection.link.0 as u32));
    Some(connections)
}

/// What a link is priced by. It must not depend on where platforms are.
fn length_of(link: &NavMeshLink, between_anchors: f32) -> f32 {
    match link.has_platform() {
        false => between_anchors,
        true if link.from_platform == link.to_platform => link.from.distance(link.to),
        true => link.max_length.unwrap_or(0.0),
    }
}

/// The unit vector along a link's width.
fn across(nav: &NavMesh, link: &NavMeshLink, filter: &NavMeshQueryFilter) -> Vec3 {
    let start = (link.width > 0.0 && !link.has_platform())
        .then(|| anchors(nav, link.from, None, filter).first().copied())
        .flatten();
    let axes = start.map_or(glam::Mat3::IDENTITY, |spot| nav.frame(nav.tile(spot.at)).axes);
    (link.to - link.from).cross(axes.y_axis).try_normalize().unwrap_or(axes.x_axis)
}

/// The nearest polygon, or one on each surface where several lie on top of each other.
fn anchors(
    nav: &NavMesh,
    point: Vec3,
    platform: Option<SurfaceId>,
    filter: &NavMeshQueryFilter,
) -> SmallVec<[Spot; 2]> {
    const TIE: f32 = 0.01;
    if let Some(id) = platform {
        let suits = |on: &&Surface| on.public.is_platform && on.settings().agent_type == filter.agent_type;
        let unplaced = nav
            .surfaces
            .get(id.0)
            .filter(suits)
            .map(|on| Surface { frame: on.frame_of_edits(), ..on.clone() });
        return unplaced.and_then(|on| nav.snap_to(&on, point, filter)).into_iter().collect();
    }
    let surfaces = nav.surfaces.iter().filter(|(_, surface)| {
        surface.reach.contains(point)
            && !surface.public.is_platform
            && surface.settings().agent_type == filter.agent_type
    });
    let mut spots: SmallVec<[Spot; 2]> =
        surfaces.filter_map(|(_, surface)| nav.snap_to(surface, point, filter)).collect();
    let distance = |spot: &Spot| nav.location(spot.at, spot.point).position.distance(point);
    let nearest = spots.iter().map(distance).fold(f32::INFINITY, crate::math::min);
    spots.retain(|spot| distance(spot) <= nearest + TIE);
    spots
}
