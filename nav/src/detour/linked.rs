//! A tile with its links written in, which every revision of a mesh shares until the tile changes.
//!
//! `addTile` writes links into a tile's neighbours too, in an order that depends on which came first.
//! Here a tile's links follow from its surroundings alone. They are those, and in that order, which
//! `addTile` makes for an exported tile set, but for the way out of a polygon's narrow tip.

use std::cmp::Reverse;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::Vec2;
use smallvec::SmallVec;

use super::layout::{Layout, Piece};
use super::outline::Behind;
use crate::NavMesh;
use crate::ffi::{GraphTile, Link, PolygonRef, TileBuilder};
use crate::ids::Place;
use crate::math::{flat, max, min};

/// The directions of a tile's neighbours, from the last that a tile set adds to the first.
const LINK_ORDER: [u8; 4] = [0, 2, 6, 4];
/// `addTile` links no opening on a rim that is narrower than this, in metres.
const NARROWEST: f32 = 0.02;

/// Each tile slot is two of Detour's tiles: its ground, and the connections that start on it.
pub(super) fn ground_ref(slot: u32, piece: u32) -> PolygonRef {
    PolygonRef { tile: 2 * slot, polygon: piece }
}

fn connection_ref(slot: u32, index: u32) -> PolygonRef {
    PolygonRef { tile: 2 * slot + 1, polygon: index }
}

/// The slot of a polygon, and whether the polygon is a connection.
pub(super) fn slot_of(polygon: PolygonRef) -> (u32, bool) {
    (polygon.tile / 2, polygon.tile % 2 == 1)
}

/// What has been worked out for one tile since its polygons or edges last changed.
#[derive(Debug, Default)]
pub(crate) struct TileCache {
    layout: OnceLock<Option<Arc<Layout>>>,
    linked: Mutex<Option<Arc<LinkedTile>>>,
}

impl TileCache {
    pub(super) fn layout(nav: &NavMesh, slot: u32) -> Option<Arc<Layout>> {
        nav.tiles[slot as usize].detour.layout.get_or_init(|| Layout::new(nav, slot).map(Arc::new)).clone()
    }

    /// `layouts` has one for each slot that is not left out. `entries` are the pieces on which the
    /// tile's connections start.
    pub(super) fn linked(
        nav: &NavMesh,
        slot: u32,
        layouts: &[Option<Arc<Layout>>],
        entries: Vec<u32>,
    ) -> Option<Arc<LinkedTile>> {
        let layout = layouts[slot as usize].as_ref()?;
        let beside = || layout.neighbours.iter().map(|&slot| &layouts[slot as usize]);
        let address = |layout: &Option<Arc<Layout>>| layout.as_ref().map(Arc::as_ptr);
        let mut known = nav.tiles[slot as usize].detour.linked.lock().unwrap_or_else(PoisonError::into_inner);
        let holds = |known: &Arc<LinkedTile>| {
            known.entries == entries && known.beside.iter().map(address).eq(beside().map(address))
        };
        if !known.as_ref().is_some_and(holds) {
            let (graph, portals) = link(nav, slot, layout, layouts, &entries);
            let (layout, beside) = (layout.clone(), beside().cloned().collect());
            *known = Some(Arc::new(LinkedTile { layout, graph, portals, beside, entries }));
        }
        known.clone()
    }
}

#[derive(Debug)]
pub(super) struct LinkedTile {
    pub layout: Arc<Layout>,
    /// In world space, so that costs and estimates hold across surfaces.
    pub graph: GraphTile,
    /// For each link that leads onto ground, the right and left ends of what it crosses.
    portals: Vec<Option<[Vec2; 2]>>,
    /// What the links were made for.
    beside: SmallVec<[Option<Arc<Layout>>; 4]>,
    entries: Vec<u32>,
}

impl LinkedTile {
    /// The right and left ends of what Detour crosses from a piece to a neighbour, without its rounding.
    pub fn portal(&self, piece: u32, to: PolygonRef) -> Option<[Vec2; 2]> {
        self.portals[self.graph.first_link(piece, to)?]
    }
}

fn link(
    nav: &NavMesh,
    slot: u32,
    layout: &Layout,
    layouts: &[Option<Arc<Layout>>],
    entries: &[u32],
) -> (GraphTile, Vec<Option<[Vec2; 2]>>) {
    let tile = &nav.tiles[slot as usize];
    let mut builder =
        TileBuilder::new(layout.vertices.iter().map(|&vertex| nav.frame(tile).world(vertex).into()));
    let mut entries: Vec<(u32, u32)> = entries.iter().copied().zip(0..).collect();
    entries.sort_unstable();
    let mut entries = entries.into_iter().peekable();
    let mut crossed = Vec::new();
    for (index, piece) in (0..).zip(&layout.pieces) {
        let at = Place { tile: slot, polygon: piece.face };
        let mut links = rim_links(nav, at, layout, piece, layouts);
        while let Some((_, connection)) = entries.next_if(|entry| entry.0 == index) {
            links.push((Link::inner(connection_ref(slot, connection), 0), None));
        }
        for (number, side) in (0..).zip(&piece.sides) {
            let (piece, ends) = match &side.behind {
                Behind::Chord { piece, ends } => (*piece, *ends),
                Behind::Inner(opening) => (layout.piece_behind(opening), opening.ends),
                Behind::Wall | Behind::Rim { .. } => continue,
            };
            links.push((Link::inner(ground_ref(slot, piece), number), Some(ends)));
        }
        crossed.extend(links.iter().map(|link| link.1));
        let vertices = piece.sides.iter().map(|side| side.vertex);
        builder.add_ground(vertices, nav.area(at), links.iter().map(|link| link.0));
    }
    (builder.finish(), crossed)
}

/// A piece's links into other tiles, each with the ends of what it crosses.
fn rim_links(
    nav: &NavMesh,
    at: Place,
    layout: &Layout,
    piece: &Piece,
    layouts: &[Option<Arc<Layout>>],
) -> SmallVec<[(Link, Option<[Vec2; 2]>); 8]> {
    let corners = layout.corners(piece);
    let mut links: SmallVec<[(Link, Option<[Vec2; 2]>); 8]> = SmallVec::new();
    for (number, side) in piece.sides.iter().enumerate() {
        let Behind::Rim { direction, openings } = &side.behind else { continue };
        let [start, end] = [number, (number + 1) % corners.len()].map(|corner| flat(corners[corner]));
        let axis = usize::from(direction % 4 == 0);
        let share = |point: Vec2| (point[axis] - start[axis]) / (end[axis] - start[axis]);
        for opening in openings {
            // The tip of a polygon keeps its one way out, so that no agent is trapped on it.
            let is_narrow = (opening.ends[0] - opening.ends[1])[axis].abs() < NARROWEST;
            if is_narrow && !is_tip(nav, at) && !is_tip(nav, opening.to) {
                continue;
            }
            let slot = opening.to.tile;
            let Some(Some(other)) = layouts.get(slot as usize) else { continue };
            let [a, b] = opening.ends.map(share);
            let span = [min(a, b), max(a, b)].map(|share| (share * 255.0).round() as u8);
            let to = ground_ref(slot, other.piece_behind(opening));
            links.push((
                Link { to, side: number as u8, direction: Some(*direction), span },
                Some(opening.ends),
            ));
        }
    }
    links.sort_by_key(|(link, _)| {
        let turn = LINK_ORDER.iter().position(|&direction| Some(direction) == link.direction);
        (turn, Reverse((link.side, link.to.polygon)))
    });
    links
}

fn is_tip(nav: &NavMesh, at: Place) -> bool {
    nav.edges(at).iter().filter(|edge| edge.to != Place::NONE).count() == 1
}
