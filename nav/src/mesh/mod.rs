//! The navigation world: surfaces, their tiles, links and carvers.

mod atlas;
mod baked_links;
mod carve;
mod census;
mod changes;
mod connections;
mod cut;
mod derived;
mod holes;
mod index;
mod install;
mod join;
mod link;
mod platform;
mod readout;
mod rebuild;
mod regions;
mod seams;
mod shares;
mod state;
mod stitch;
mod surface;
mod surface_edits;
mod tile;
mod topology;
mod what_if;
mod zones;

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use glam::{Vec2, Vec3};

use self::carve::Carving;
pub use self::carve::{CarveMode, Carver};
use self::census::Census;
use self::changes::ChangeLog;
pub use self::changes::{Edit, edits_since, identity_at, is_rewired_since};
pub(crate) use self::connections::Connection;
pub(crate) use self::cut::Cutter;
use self::derived::Derived;
pub use self::holes::{Hole, Holes, is_unloaded};
use self::index::{LinkIndex, SurfaceIndex};
pub use self::link::NavMeshLink;
pub use self::platform::{Carry, has_fixed_gangways, is_on_platform, platforms};
pub use self::readout::NavMeshTriangle;
pub(crate) use self::seams::walls_as_rim;
pub use self::seams::{is_one_ground, joined_surface_of};
pub(crate) use self::shares::Share;
pub use self::state::LevelMatch;
pub(crate) use self::stitch::TileShape;
pub use self::surface::NavMeshSurface;
pub(crate) use self::surface::Surface;
pub(crate) use self::tile::{Edge, Polygon, Tile, mark_edges, polygon_bit};
pub(crate) use self::topology::Topology;
pub(crate) use self::zones::Zone;
use crate::error::{valid_area, within};
use crate::ids::{Place, Slots};
use crate::math::raised;
use crate::space::Frame;
use crate::{
    BakeError, Bounds, EditError, Level, LinkId, Location, NavMeshBuildSettings, NavMeshData,
    NavMeshQueryFilter, PolygonId, SurfaceId, area,
};

/// Everything that agents can walk on: surfaces, the links between them and the holes carved in them.
///
/// Queries take `&self` and can run on many threads at once. A clone shares all that neither side
/// changes, and behaves bit for bit as the original does.
#[derive(Clone)]
pub struct NavMesh {
    pub(crate) tiles: Arc<Vec<Tile>>,
    pub(crate) surfaces: Arc<Slots<Surface>>,
    links: Arc<Slots<NavMeshLink>>,
    carvers: Arc<Slots<Carving>>,
    /// Whether any carver is waiting to have stood still.
    carvers_waiting: bool,
    /// Tile slots that wait for a rebuild, oldest first, each with whether it must happen even if
    /// nothing has changed.
    dirty: VecDeque<(u32, bool)>,
    rebuild_budget: u32,
    area_costs: [f32; area::COUNT],
    log: Arc<ChangeLog>,
    /// False only for the mesh that landmarks are measured on.
    has_landmarks: bool,
    /// These follow from the rest.
    census: Census,
    surface_index: Arc<SurfaceIndex>,
    link_index: Arc<LinkIndex>,
    /// The slots of the tiles in which two areas touch, or one touches another across the rim.
    mixed_tiles: Arc<BTreeSet<u32>>,
    last_zone: Zone,
    derived: Arc<Derived>,
}

impl Default for NavMesh {
    fn default() -> Self {
        Self {
            tiles: Arc::default(),
            surfaces: Arc::default(),
            links: Arc::default(),
            carvers: Arc::default(),
            carvers_waiting: false,
            dirty: VecDeque::new(),
            rebuild_budget: 8,
            area_costs: [1.0; area::COUNT],
            log: Arc::default(),
            has_landmarks: true,
            census: Census::default(),
            surface_index: Arc::default(),
            link_index: Arc::default(),
            mixed_tiles: Arc::default(),
            last_zone: 0,
            derived: Arc::default(),
        }
    }
}

impl From<NavMeshData> for NavMesh {
    /// A mesh with one surface, where it was baked.
    fn from(data: NavMeshData) -> Self {
        let mut mesh = Self::new();
        mesh.insert_surface(data.into());
        mesh
    }
}

impl std::fmt::Debug for NavMesh {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("NavMesh");
        fields
            .field("revision", &self.revision())
            .field("polygons", &self.polygon_count())
            .finish_non_exhaustive()
    }
}

impl NavMesh {
    /// A mesh with no surface.
    pub fn new() -> Self {
        Self::default()
    }

    /// Bakes a level into a mesh with one surface.
    ///
    /// # Errors
    /// If a setting or source is invalid, the level is too large, or nothing in it is walkable.
    pub fn bake(level: &Level, settings: &NavMeshBuildSettings) -> Result<Self, BakeError> {
        NavMeshData::bake(level, settings).map(Self::from)
    }

    /// The number of polygons that queries can see.
    pub fn polygon_count(&self) -> usize {
        self.census.counts[0] as usize
    }

    /// Whether the polygon is still as it was when its id was handed out.
    #[inline]
    pub fn is_current(&self, polygon: PolygonId) -> bool {
        self.resolve(polygon).is_some()
    }

    /// The surface of a current polygon.
    #[inline]
    pub fn surface_of(&self, polygon: PolygonId) -> Option<SurfaceId> {
        self.resolve(polygon).map(|(tile, _)| SurfaceId(self.surfaces.key(tile.surface)))
    }

    /// The [`area`] of a current polygon.
    #[inline]
    pub fn area_of(&self, polygon: PolygonId) -> Option<u8> {
        self.resolve(polygon).map(|(tile, at)| tile.polygons[at.polygon as usize].area)
    }

    /// The unit vector that is up on a current polygon's surface.
    #[inline]
    pub fn up_axis(&self, polygon: PolygonId) -> Option<Vec3> {
        self.resolve(polygon)
            .map(|(tile, _)| if tile.in_world_space { Vec3::Y } else { self.frame(tile).axes.y_axis })
    }

    /// What a metre of an area costs, unless a filter overrides it. It starts at 1.
    pub fn area_cost(&self, area: u8) -> Option<f32> {
        self.area_costs.get(usize::from(area)).copied()
    }

    /// Sets what a metre of an area costs, unless a filter overrides it.
    ///
    /// # Errors
    /// If the area is above 31, or the cost below 1 or above [`area::MAX_COST`].
    pub fn set_area_cost(&mut self, area: u8, cost: f32) -> Result<(), EditError> {
        valid_area(area)?;
        within("area cost", cost, 1.0, area::MAX_COST)?;
        if std::mem::replace(&mut self.area_costs[usize::from(area)], cost) != cost {
            self.record_change(self.bounds());
        }
        Ok(())
    }

    /// One surface in its own space.
    pub(crate) fn unplaced(data: &NavMeshData) -> Self {
        let mut mesh = Self { has_landmarks: false, ..Self::new() };
        mesh.insert_surface(NavMeshSurface::from(data.clone()).with_pose(crate::Pose::IDENTITY));
        mesh
    }

    #[inline]
    pub(crate) fn resolve(&self, polygon: PolygonId) -> Option<(&Tile, Place)> {
        let at = polygon.place();
        let tile = self.tiles.get(at.tile as usize)?;
        (tile.salt == polygon.salt() && (at.polygon as usize) < tile.polygons.len()).then_some((tile, at))
    }

    #[inline]
    pub(crate) fn tile(&self, at: Place) -> &Tile {
        &self.tiles[at.tile as usize]
    }

    #[inline]
    pub(crate) fn edges(&self, at: Place) -> &[Edge] {
        let tile = self.tile(at);
        tile.edges_of(&tile.polygons[at.polygon as usize])
    }

    #[inline]
    pub(crate) fn area(&self, at: Place) -> u8 {
        self.tile(at).polygons[at.polygon as usize].area
    }

    /// A number below the first of [`table_sizes`](Self::table_sizes). It holds until the next change, and may differ
    /// in a restored mesh.
    #[inline]
    pub(crate) fn polygon_index(&self, at: Place) -> usize {
        (self.tile(at).polygons_before + at.polygon) as usize
    }

    /// The lengths of a table by polygon, and of one by edge.
    pub(crate) fn table_sizes(&self) -> [usize; 2] {
        self.census.ends.map(|end| end as usize)
    }

    #[inline]
    pub(crate) fn surface_at(&self, tile: &Tile) -> &Surface {
        self.surfaces.at(tile.surface).expect("a tile with polygons has a surface")
    }

    #[inline]
    pub(crate) fn frame(&self, tile: &Tile) -> &Frame {
        &self.surface_at(tile).frame
    }

    #[inline]
    pub(crate) fn cost(&self, filter: &NavMeshQueryFilter, area: u8) -> f32 {
        let area = usize::from(area & 31);
        if filter.costs[area] == 0.0 { self.area_costs[area] } else { filter.costs[area] }
    }

    /// A point of a polygon's plane, raised to its height, in world space.
    #[inline]
    pub(crate) fn location(&self, at: Place, point: Vec2) -> Location {
        let tile = self.tile(at);
        let local = raised(point, tile.height(at.polygon, point));
        let position = if tile.in_world_space { local } else { self.frame(tile).world(local) };
        Location { position, polygon: PolygonId::new(at, tile.salt) }
    }

    /// One bit for each area that some polygon has.
    pub(crate) fn areas(&self) -> u32 {
        self.census.areas()
    }

    /// For a change of which nothing more is known than where it was.
    fn record_change(&mut self, boxes: impl IntoIterator<Item = Bounds>) {
        self.record_edits(boxes.into_iter().map(Edit::anywhere_in).collect(), true);
    }

    fn record_edits(&mut self, edits: Vec<Edit>, rewires: bool) {
        let places = edits.iter().map(|edit| edit.bounds).filter(|bounds| !bounds.is_empty());
        self.record_for_links(places.flat_map(|bounds| self.links_near(bounds)).collect(), edits, rewires);
    }

    /// For edits after which only these links may attach otherwise.
    fn record_for_links(&mut self, links: Vec<LinkId>, edits: Vec<Edit>, rewires: bool) {
        self.derive_again(links);
        // Until there is a surface, no query can see a change.
        if self.revision() > 0 || self.surfaces.iter().next().is_some() {
            Arc::make_mut(&mut self.log).record(edits, rewires);
        }
    }
}
