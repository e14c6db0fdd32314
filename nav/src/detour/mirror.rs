//! One revision of a whole mesh, as Detour searches it.
//!
//! All surfaces are in one graph. Links are off-mesh connections which are joined to their polygons
//! here, since `addTile` would drop those that reach past the next tile.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use smallvec::SmallVec;

use super::layout::Layout;
use super::linked::{LinkedTile, TileCache, ground_ref};
use crate::ffi::{AREA_COUNT, Graph, GraphTile, PolygonRef, TileBuilder};
use crate::ids::Place;
use crate::mesh::Connection;
use crate::{NavMesh, NavMeshQueryFilter, Planner, PlannerLimit, SurfaceId, area};

/// Detour has no cost for a single link, so link costs take the areas that we do not have.
const MAX_LINK_COSTS: usize = AREA_COUNT - area::COUNT;
/// A connection has two vertices, which a tile numbers in 16 bits.
const MAX_TILE_CONNECTIONS: usize = 1 << 15;
/// The graphs of this many filters are kept.
const MAX_GRAPHS: usize = 64;

/// All that decides which polygons and connections a filter may use.
#[derive(Debug, PartialEq)]
struct Access {
    area_mask: u32,
    route_layers: u32,
    surfaces: SmallVec<[bool; 16]>,
}

#[derive(Debug)]
pub(crate) struct Mirror {
    /// By slot; `None` where the tile is too large.
    tiles: Vec<Option<Arc<LinkedTile>>>,
    /// In rising order.
    link_costs: Vec<f32>,
    /// Detour's filter has 16 flags, too few for our areas and layers, so each has a graph with
    /// its own flags. They share everything else. The oldest is first.
    graphs: Mutex<Vec<(Access, Arc<Graph>)>>,
}

impl NavMesh {
    /// What a planner cannot hold of this mesh as it is now: tiles that it leaves out, and links whose
    /// cost it rounds. No link is left out for its length, or for joining two surfaces.
    pub fn planner_limits(&self, planner: Planner) -> Vec<PlannerLimit> {
        if planner == Planner::Throng {
            return Vec::new();
        }
        let mirror = Mirror::of(self);
        let mut rounded: Vec<&Connection> =
            self.topology().connections.iter().filter(|connection| mirror.rounds(connection)).collect();
        rounded.sort_by_key(|connection| connection.link);
        rounded.dedup_by_key(|connection| connection.link);
        let links = rounded.iter().map(|connection| PlannerLimit::LinkCost { link: connection.link });
        mirror.left_out().map(|slot| tile_limit(self, slot)).chain(links).collect()
    }
}

impl Mirror {
    pub(super) fn of(nav: &NavMesh) -> &Self {
        nav.mirror().get_or_init(|| Self::new(nav))
    }

    fn new(nav: &NavMesh) -> Self {
        let (slots, connections) = (0..nav.tiles.len() as u32, &nav.topology().connections);
        let layout = |slot| {
            TileCache::layout(nav, slot).filter(|_| starting_in(nav, slot).len() <= MAX_TILE_CONNECTIONS)
        };
        let layouts: Vec<Option<Arc<Layout>>> = slots.clone().map(layout).collect();
        let linked = |slot: u32| {
            let layout = layouts[slot as usize].as_ref()?;
            let entries = connections[starting_in(nav, slot)].iter().map(|connection| connection.ends[0]);
            let entries = entries.map(|(at, point)| layout.piece_at(at.polygon, point)).collect();
            TileCache::linked(nav, slot, &layouts, entries)
        };
        Self {
            tiles: slots.map(linked).collect(),
            link_costs: link_costs(connections),
            graphs: Mutex::default(),
        }
    }

    pub(super) fn tile(&self, slot: u32) -> Option<&LinkedTile> {
        self.tiles[slot as usize].as_deref()
    }

    /// The slots of the tiles that are too large.
    pub(super) fn left_out(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.tiles).filter(|(_, tile)| tile.is_none()).map(|(slot, _)| slot)
    }

    pub(super) fn polygon_at(&self, (at, point): (Place, glam::Vec2)) -> Option<PolygonRef> {
        Some(ground_ref(at.tile, self.tile(at.tile)?.layout.piece_at(at.polygon, point)))
    }

    pub(super) fn rounds(&self, connection: &Connection) -> bool {
        connection.cost.is_some_and(|cost| !self.link_costs.contains(&cost))
    }

    /// What a metre costs in each of Detour's areas.
    pub(super) fn costs(&self, nav: &NavMesh, filter: &NavMeshQueryFilter) -> [f32; AREA_COUNT] {
        std::array::from_fn(|index| match index.checked_sub(area::COUNT) {
            None => nav.cost(filter, index as u8),
            Some(spare) => self.link_costs.get(spare).copied().unwrap_or(1.0),
        })
    }

    /// `None` only if Detour is out of memory.
    pub(super) fn graph(&self, nav: &NavMesh, filter: &NavMeshQueryFilter) -> Option<Arc<Graph>> {
        let surfaces = nav.surfaces.iter().map(|(_, surface)| surface.suits(filter)).collect();
        let access = Access { area_mask: filter.area_mask, route_layers: filter.route_layers, surfaces };
        let mut graphs = self.graphs.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, graph)) = graphs.iter().find(|(known, _)| *known == access) {
            return Some(graph.clone());
        }
        let both = |(slot, tile): (u32, &Option<Arc<LinkedTile>>)| match tile {
            Some(tile) => {
                [Some(tile.graph.with_areas(filter.area_mask)), self.connections(nav, slot, filter)]
            }
            None => [None, None],
        };
        let graph = Arc::new(Graph::new((0..).zip(&self.tiles).flat_map(both).collect())?);
        if graphs.len() == MAX_GRAPHS {
            graphs.remove(0);
        }
        graphs.push((access, graph.clone()));
        Some(graph)
    }

    /// The tile of the connections that start in a slot, if any do.
    fn connections(&self, nav: &NavMesh, slot: u32, filter: &NavMeshQueryFilter) -> Option<GraphTile> {
        let own = Some(&nav.topology().connections[starting_in(nav, slot)]).filter(|own| !own.is_empty())?;
        let ends = own.iter().flat_map(|connection| connection.ends);
        let mut builder = TileBuilder::new(ends.map(|(at, point)| nav.location(at, point).position.into()));
        for (index, connection) in (0..=u16::MAX).step_by(2).zip(own) {
            let [entry, exit] = connection.ends.map(|end| self.polygon_at(end));
            let joined = entry.zip(exit).filter(|_| connection.is_open(nav, filter, 1));
            let area = connection.cost.map_or(connection.area, |cost| {
                (area::COUNT + self.link_costs.partition_point(|&known| known < cost)) as u8
            });
            builder.add_connection([index, index + 1], area, joined.map(Into::into));
        }
        Some(builder.finish())
    }
}

/// The numbers of the connections whose entries are in a slot.
pub(super) fn starting_in(nav: &NavMesh, slot: u32) -> Range<usize> {
    let before =
        |slot| nav.topology().connections.partition_point(|connection| connection.ends[0].0.tile < slot);
    before(slot)..before(slot + 1)
}

pub(super) fn tile_limit(nav: &NavMesh, slot: u32) -> PlannerLimit {
    let tile = &nav.tiles[slot as usize];
    let cell = tile.shape.as_ref().map_or([0; 2], |shape| shape.baked.cell);
    PlannerLimit::TileSize { surface: SurfaceId(nav.surfaces.key(tile.surface)), cell }
}

/// The links' own costs or, of too many, an even choice that includes the highest.
fn link_costs(connections: &[Connection]) -> Vec<f32> {
    let mut costs: Vec<f32> = connections.iter().filter_map(|connection| connection.cost).collect();
    costs.sort_by(f32::total_cmp);
    costs.dedup();
    let kept = costs.len().min(MAX_LINK_COSTS);
    (1..=kept).map(|rank| costs[rank * costs.len() / kept - 1]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Level, NavMeshBuildSettings, Volume};

    #[test]
    fn the_mirror_is_made_on_demand_and_a_carve_renews_only_the_tiles_near_it() {
        let mut level = Level::new();
        level.add_box([0.0, -0.5, 0.0], [80.0, 0.0, 80.0]);
        let settings = NavMeshBuildSettings::default().with_cell_size(0.25).with_tile_size(32);
        let mut nav = NavMesh::bake(&level, &settings).unwrap();
        nav.find_path([1.0, 0.0, 1.0], [70.0, 0.0, 70.0], &NavMeshQueryFilter::default()).unwrap();
        assert!(nav.mirror().get().is_none());

        let before = Mirror::of(&nav).tiles.clone();
        nav.add_carver(Volume::cuboid([44.0, 0.0, 44.0], [1.0; 3])).unwrap();
        nav.flush();
        let pairs = || before.iter().flatten().zip(Mirror::of(&nav).tiles.iter().flatten());
        assert!(pairs().count() >= 100);
        // The carved tile and the four beside it are divided again, and their neighbours linked again.
        assert_eq!(pairs().filter(|(old, new)| !Arc::ptr_eq(&old.layout, &new.layout)).count(), 5);
        assert_eq!(pairs().filter(|(old, new)| !Arc::ptr_eq(old, new)).count(), 13);
    }
}
