//! Where links attach to polygons.

use glam::{Vec2, Vec3};
use smallvec::SmallVec;

use super::{NavMesh, Surface};
use crate::ids::Place;
use crate::query::Spot;
use crate::{Bounds, LinkId, NavMeshLink, NavMeshQueryFilter, SurfaceId};

/// A wide link is crossed along one of several connections, about this many metres apart.
const CONNECTION_SPACING: f32 = 0.5;
const MAX_CONNECTIONS_PER_SIDE: f32 = 8.0;

/// One way across a link, from a point of one polygon to a point of another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Connection {
    pub link: LinkId,
    /// The entry and the exit.
    pub ends: [(Place, Vec2); 2],
    pub length: f32,
    pub area: u8,
    pub cost: Option<f32>,
    route_layers: u32,
}

impl Connection {
    /// What crossing it costs.
    #[inline]
    pub fn fare(&self, nav: &NavMesh, filter: &NavMeshQueryFilter) -> f32 {
        self.length * self.cost.unwrap_or_else(|| nav.cost(filter, self.area))
    }

    /// Whether the filter allows the link and the ground at the given end.
    pub fn is_open(&self, nav: &NavMesh, filter: &NavMeshQueryFilter, end: usize) -> bool {
        let at = self.ends[end].0;
        let allowed = filter.allows(self.area) && self.route_layers & filter.route_layers != 0;
        allowed && filter.allows(nav.area(at)) && nav.surface_at(nav.tile(at)).suits(filter)
    }
}

/// The connections of those of `links` that can be used.
pub(super) fn attach_links(nav: &NavMesh, links: impl Iterator<Item = LinkId>) -> Vec<Connection> {
    let (types, mut connections) = (&nav.surface_index.agent_types, Vec::new());
    let links = links.filter_map(|id| Some((id, nav.link(id)?)));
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
                        let length = length_of(link, a.distance(b));
                        let connection = Connection { link: id, ends, length, area, cost, route_layers };
                        connections.push(connection);
                        connections.extend(
                            link.two_way.then_some(Connection { ends: [ends[1], ends[0]], ..connection }),
                        );
                    }
                }
            }
        }
    }
    connections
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
    let surfaces = nav.surfaces_near(Bounds::new(point, point)).filter(|(_, surface)| {
        !surface.public.is_platform && surface.settings().agent_type == filter.agent_type
    });
    let mut spots: SmallVec<[Spot; 2]> =
        surfaces.filter_map(|(_, surface)| nav.snap_to(surface, point, filter)).collect();
    let distance = |spot: &Spot| nav.location(spot.at, spot.point).position.distance(point);
    let nearest = spots.iter().map(distance).fold(f32::INFINITY, crate::math::min);
    spots.retain(|spot| distance(spot) <= nearest + TIE);
    spots
}
