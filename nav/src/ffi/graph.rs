//! Detour's `findPath` on tiles that Rust owns and has linked, and that nothing writes to afterwards.
//!
//! A tile holds only what `findPath` reads: vertices, polygons and links. Detour checks no index, so
//! the constructors here do.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::sync::Arc;

use recastnavigation_sys::*;
use smallvec::SmallVec;

use super::{MAX_NODES, Owned, succeeded};

/// The number of Detour's areas.
pub(crate) const AREA_COUNT: usize = 64;

const NO_LINK: u32 = u32::MAX;
const NOT_ON_RIM: u8 = 0xff;
const OFF_MESH: u8 = 1 << 6;
/// The flag of the polygons that a search may enter.
const OPEN: u16 = 1;
/// A reference holds a salt of 1 above 28 bits of tile and 20 of polygon.
const POLYGON_BITS: u32 = 20;
const TILE_BITS: u32 = 28;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PolygonRef {
    pub tile: u32,
    pub polygon: u32,
}

impl PolygonRef {
    fn encode(self) -> dtPolyRef {
        assert!(self.tile >> TILE_BITS == 0 && self.polygon >> POLYGON_BITS == 0);
        (1 << TILE_BITS | u64::from(self.tile)) << POLYGON_BITS | u64::from(self.polygon)
    }

    fn decode(bits: dtPolyRef) -> Self {
        Self {
            tile: (bits >> POLYGON_BITS) as u32 & ((1 << TILE_BITS) - 1),
            polygon: bits as u32 & ((1 << POLYGON_BITS) - 1),
        }
    }
}

/// A way out of a polygon.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub to: PolygonRef,
    /// The number of the side that is crossed.
    pub side: u8,
    /// Toward the next tile, if the side is on the rim.
    pub direction: Option<u8>,
    /// The stretch of such a side that is open, in 255ths.
    pub span: [u8; 2],
}

impl Link {
    pub fn inner(to: PolygonRef, side: u8) -> Self {
        Self { to, side, direction: None, span: [0; 2] }
    }
}

pub(crate) struct TileBuilder {
    vertices: Arc<[[f32; 3]]>,
    polygons: Vec<dtPoly>,
    links: Vec<dtLink>,
}

impl TileBuilder {
    pub fn new(vertices: impl Iterator<Item = [f32; 3]>) -> Self {
        Self { vertices: vertices.collect(), polygons: Vec::new(), links: Vec::new() }
    }

    /// Detour tries the links in this order.
    pub fn add_ground(
        &mut self,
        vertices: impl Iterator<Item = u16>,
        area: u8,
        links: impl Iterator<Item = Link>,
    ) {
        self.add(vertices, area, OPEN, links);
    }

    /// A one-way off-mesh connection from one polygon to another. Without them it is closed.
    pub fn add_connection(&mut self, vertices: [u16; 2], area: u8, ends: Option<[PolygonRef; 2]>) {
        let links = ends.into_iter().flatten().zip(0..).map(|(to, end)| Link::inner(to, end));
        self.add(vertices.into_iter(), area | OFF_MESH, if ends.is_some() { OPEN } else { 0 }, links);
    }

    fn add(
        &mut self,
        vertices: impl Iterator<Item = u16>,
        kind: u8,
        flags: u16,
        links: impl Iterator<Item = Link>,
    ) {
        let mut polygon = dtPoly {
            firstLink: NO_LINK,
            verts: [0; 6],
            neis: [0; 6],
            flags,
            vertCount: 0,
            areaAndtype: kind,
        };
        for vertex in vertices {
            assert!(usize::from(vertex) < self.vertices.len());
            polygon.verts[usize::from(polygon.vertCount)] = vertex;
            polygon.vertCount += 1;
        }
        let first = self.links.len();
        for Link { to, side, direction, span: [bmin, bmax] } in links {
            assert!(side < polygon.vertCount);
            let (next, direction) = (self.links.len() as u32 + 1, direction.unwrap_or(NOT_ON_RIM));
            self.links.push(dtLink { ref_: to.encode(), next, edge: side, side: direction, bmin, bmax });
        }
        if let Some(last) = self.links[first..].last_mut() {
            (polygon.firstLink, last.next) = (first as u32, NO_LINK);
        }
        self.polygons.push(polygon);
    }

    pub fn finish(self) -> GraphTile {
        let mut targets: Vec<PolygonRef> =
            self.links.iter().map(|link| PolygonRef::decode(link.ref_)).collect();
        targets.sort_unstable_by_key(|to| (to.tile, std::cmp::Reverse(to.polygon)));
        targets.dedup_by_key(|to| to.tile);
        // SAFETY: the header holds only numbers, for which zero is valid.
        let header =
            dtMeshHeader { polyCount: self.polygons.len() as c_int, ..unsafe { std::mem::zeroed() } };
        GraphTile {
            header: Arc::new(header),
            areas: self.polygons.iter().fold(0, |areas, polygon| areas | area_bit(polygon)),
            vertices: self.vertices,
            polygons: self.polygons.into(),
            links: self.links.into(),
            targets: SmallVec::from_slice(&targets),
        }
    }
}

fn area_bit(polygon: &dtPoly) -> u64 {
    1 << (polygon.areaAndtype % OFF_MESH)
}

/// Cloning shares its contents.
#[derive(Clone, Debug)]
pub(crate) struct GraphTile {
    header: Arc<dtMeshHeader>,
    vertices: Arc<[[f32; 3]]>,
    polygons: Arc<[dtPoly]>,
    links: Arc<[dtLink]>,
    /// One bit for each area that some polygon has.
    areas: u64,
    /// The highest polygon that a link leads to, in each tile that any does.
    targets: SmallVec<[PolygonRef; 6]>,
}

impl GraphTile {
    /// The same tile, with the polygons of all other areas closed.
    pub fn with_areas(&self, mask: u32) -> Self {
        let closed = self.areas & !u64::from(mask);
        let close = |polygon: &dtPoly| dtPoly {
            flags: if area_bit(polygon) & closed == 0 { polygon.flags } else { 0 },
            ..*polygon
        };
        let polygons =
            if closed == 0 { self.polygons.clone() } else { self.polygons.iter().map(close).collect() };
        Self { polygons, ..self.clone() }
    }

    /// The link that Detour takes from a polygon to another, counted in the order of their adding.
    pub fn first_link(&self, polygon: u32, to: PolygonRef) -> Option<usize> {
        let mut index = self.polygons[polygon as usize].firstLink as usize;
        while self.links.get(index)?.ref_ != to.encode() {
            index = self.links[index].next as usize;
        }
        Some(index)
    }
}

pub(crate) struct Graph {
    mesh: Owned<dtNavMesh>,
    /// What the mesh points into.
    tiles: Vec<Option<GraphTile>>,
}

// SAFETY: the mesh is plain memory that belongs to no thread.
unsafe impl Send for Graph {}
// SAFETY: nothing writes to the mesh or its tiles after `new`. A search writes only to its own query.
unsafe impl Sync for Graph {}

impl std::fmt::Debug for Graph {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Graph").field("tiles", &self.tiles.len()).finish_non_exhaustive()
    }
}

/// What `findPath` found.
pub(crate) struct Found {
    pub corridor: Vec<PolygonRef>,
    pub out_of_nodes: bool,
    pub expansions: u32,
}

impl Graph {
    /// `None` if Detour is out of memory.
    pub fn new(tiles: Vec<Option<GraphTile>>) -> Option<Self> {
        let exists = |to: &PolygonRef| matches!(tiles.get(to.tile as usize), Some(Some(tile)) if (to.polygon as usize) < tile.polygons.len());
        assert!(tiles.iter().flatten().flat_map(|tile| &tile.targets).all(exists));
        let params = dtNavMeshParams {
            orig: [0.0; 3],
            tileWidth: 1.0,
            tileHeight: 1.0,
            maxTiles: tiles.len().max(1).try_into().ok()?,
            maxPolys: 1 << 16,
        };
        // SAFETY: the mesh is fresh from its allocator. It is not dropped after a failed `init`, when
        // its destructor would read tiles that are not there. `init` makes `maxTiles` empty tiles with
        // a salt of 1. Their flags stay 0, so Detour frees nothing that they point to.
        unsafe {
            let mesh = std::mem::ManuallyDrop::new(Owned::new(dtAllocNavMesh(), dtFreeNavMesh).ok()?);
            if !succeeded((*mesh.as_ptr()).init(&params)) {
                return None;
            }
            for (index, tile) in tiles.iter().enumerate() {
                let Some(tile) = tile else { continue };
                let own = &mut *(*mesh.as_ptr()).m_tiles.add(index);
                own.header = Arc::as_ptr(&tile.header).cast_mut();
                own.verts = tile.vertices.as_ptr().cast::<f32>().cast_mut();
                own.polys = tile.polygons.as_ptr().cast_mut();
                own.links = tile.links.as_ptr().cast_mut();
            }
            Some(Self { mesh: std::mem::ManuallyDrop::into_inner(mesh), tiles })
        }
    }

    /// Searches from one point of a polygon to another. `None` if an end is invalid, or Detour is
    /// out of memory.
    pub fn find_path(&self, ends: [(PolygonRef, [f32; 3]); 2], costs: [f32; AREA_COUNT]) -> Option<Found> {
        // A node pool takes megabytes, and nothing in it outlasts a search, so a thread has one.
        thread_local!(static QUERY: Cell<Option<Query>> = const { Cell::new(None) });
        let mut query = QUERY.try_with(Cell::take).ok().flatten().or_else(Query::new)?;
        let found = query.find_path(self, ends, costs);
        QUERY.try_with(|kept| kept.set(Some(query))).ok();
        found
    }
}

/// `dtNodePool` and `dtNodeQueue` as in DetourNode.h, which the bindings leave out.
#[repr(C)]
struct NodePool {
    arrays: [*const c_void; 3],
    capacity: c_int,
    hash_size: c_int,
    count: c_int,
}

#[repr(C)]
struct NodeQueue {
    heap: *const c_void,
    capacity: c_int,
    count: c_int,
}

struct Query {
    raw: Owned<dtNavMeshQuery>,
    /// A corridor has no more polygons than the pool has nodes, so it always fits.
    corridor: Vec<dtPolyRef>,
}

impl Query {
    fn new() -> Option<Self> {
        // SAFETY: the query is fresh from its allocator.
        let raw = unsafe { Owned::new(dtAllocNavMeshQuery(), dtFreeNavMeshQuery) }.ok()?;
        Some(Self { raw, corridor: vec![0; MAX_NODES] })
    }

    fn find_path(
        &mut self,
        graph: &Graph,
        [from, to]: [(PolygonRef, [f32; 3]); 2],
        costs: [f32; AREA_COUNT],
    ) -> Option<Found> {
        let filter = dtQueryFilter { m_areaCost: costs, m_includeFlags: OPEN, m_excludeFlags: 0 };
        let mut length = 0;
        // SAFETY: `init` points the query at a graph that outlives this call, and makes or empties the
        // pool and the queue, whose layouts are as above. Detour checks both ends, every other index
        // was checked when the graph was made, and the corridor has room for `MAX_NODES`.
        let (status, expansions) = unsafe {
            let query = &mut *self.raw.as_ptr();
            if !succeeded(query.init(graph.mesh.as_ptr(), MAX_NODES as c_int)) {
                return None;
            }
            let status = query.findPath(
                from.0.encode(),
                to.0.encode(),
                from.1.as_ptr(),
                to.1.as_ptr(),
                &filter,
                self.corridor.as_mut_ptr(),
                &mut length,
                MAX_NODES as c_int,
            );
            let (pool, open) =
                (&*query.m_nodePool.cast::<NodePool>(), &*query.m_openList.cast::<NodeQueue>());
            debug_assert_eq!([pool.capacity, open.capacity], [MAX_NODES as c_int; 2]);
            (status, pool.count - open.count)
        };
        succeeded(status).then(|| Found {
            corridor: self.corridor[..length as usize].iter().copied().map(PolygonRef::decode).collect(),
            out_of_nodes: status & DT_OUT_OF_NODES != 0,
            expansions: expansions as u32,
        })
    }
}
