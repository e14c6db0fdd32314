//! Jumps, ladders, doors and lifts: ways between two points of the mesh.

use std::sync::Arc;

use glam::Vec3;

use super::{Edit, NavMesh};
use crate::bake::settings::setters;
use crate::codec::fields;
use crate::error::{InvalidValue, require, valid_area, valid_point, within};
use crate::{AgentType, Bounds, EditError, LinkId, SurfaceId, area};

/// A straight way between two points, of any length, within a surface or between two.
///
/// Each end attaches to the nearest polygon within the default snap distance. While an end finds
/// none, the link is not used.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavMeshLink {
    /// Where it starts, in world space or in that of its platform.
    pub from: Vec3,
    /// Where it ends, likewise.
    pub to: Vec3,
    /// How wide it is, in metres: routes cross it where it suits them. Default 0.
    pub width: f32,
    /// Whether it can also be crossed from its end to its start. Default true.
    pub two_way: bool,
    /// Its [`area`], which filters can forbid. Default [`area::JUMP`].
    pub area: u8,
    /// What a metre of it costs, at least 1. By default, what its area costs.
    pub cost: Option<f32>,
    /// Whether routes may use it. Default true.
    pub enabled: bool,
    /// The one agent type that may use it. By default, all.
    pub agent_type: Option<AgentType>,
    /// A filter uses the link if it shares one of these bits. By default, all are set.
    pub route_layers: u32,
    /// How many agents may be on it at once. By default, any number.
    pub capacity: Option<u32>,
    /// How long a crossing takes, in seconds. By default, agents cross at their own speed.
    pub duration: Option<f32>,
    /// The [platform](crate::NavMeshSurface::is_platform) that its start is on. `from` is then in that one's space. By
    /// default it is in world space, and attaches to no platform.
    pub from_platform: Option<SurfaceId>,
    /// The same for its end.
    pub to_platform: Option<SurfaceId>,
    /// Agents enter it only while its ends are at most this many metres apart, and wait for that. Routes use it either
    /// way. By default there is no limit.
    #[doc(alias("dock", "gangway"))]
    pub max_length: Option<f32>,
    /// The surface whose bake made it. Only the mesh sets this.
    pub(super) surface: Option<crate::SurfaceId>,
}

fields!(NavMeshLink {
    from, to, width, two_way, area, cost, enabled, agent_type, route_layers, capacity, duration;
    from_platform, to_platform, max_length, surface
});

impl NavMeshLink {
    /// A two-way link.
    pub fn new(from: impl Into<Vec3>, to: impl Into<Vec3>) -> Self {
        Self {
            from: from.into(),
            to: to.into(),
            width: 0.0,
            two_way: true,
            area: area::JUMP,
            cost: None,
            enabled: true,
            agent_type: None,
            route_layers: u32::MAX,
            capacity: None,
            duration: None,
            from_platform: None,
            to_platform: None,
            max_length: None,
            surface: None,
        }
    }

    setters!(
        with_width(width: f32),
        with_two_way(two_way: bool),
        with_area(area: u8),
        with_cost(cost: f32),
        with_enabled(enabled: bool),
        with_agent_type(agent_type: AgentType),
        with_route_layers(route_layers: u32),
        with_capacity(capacity: u32),
        with_duration(duration: f32),
        with_from_platform(from_platform: SurfaceId),
        with_to_platform(to_platform: SurfaceId),
        with_max_length(max_length: f32)
    );

    /// Whether one of its ends is on a platform.
    #[inline]
    pub fn has_platform(&self) -> bool {
        self.from_platform.or(self.to_platform).is_some()
    }

    pub(super) fn validate(&self) -> Result<(), InvalidValue> {
        valid_point("the link's start", self.from)?;
        valid_point("the link's end", self.to)?;
        within("link width", self.width, 0.0, 1000.0)?;
        let is_rigid = self.from_platform == self.to_platform;
        require(is_rigid || self.width == 0.0, "link width", self.width, "0 if its ends move apart")?;
        within("link max_length", self.max_length.unwrap_or(0.0), 0.0, 1e6)?;
        valid_area(self.area)?;
        within("link cost", self.cost.unwrap_or(1.0), 1.0, area::MAX_COST)?;
        require(self.capacity != Some(0), "link capacity", 0, "at least 1")?;
        within("link duration", self.duration.unwrap_or(0.0), 0.0, 1e6)
    }
}

impl NavMesh {
    /// Adds a link.
    ///
    /// ```
    /// # use throng_nav::{Level, NavMesh, NavMeshBuildSettings, NavMeshQueryFilter, NavMeshLink};
    /// # let mut level = Level::new();
    /// # level.add_box([-10.0, -0.5, -10.0], [10.0, 0.0, 10.0]);
    /// level.add_box([13.0, -0.5, -10.0], [30.0, 0.0, 10.0]); // a second floor, across a gap from x = 10
    /// let mut nav = NavMesh::bake(&level, &NavMeshBuildSettings::default())?;
    /// let jump = nav.add_link(NavMeshLink::new([9.0, 0.0, 0.0], [14.0, 0.0, 0.0]).with_two_way(false))?;
    /// let path = nav.find_path([0.0, 0.0, 0.0], [20.0, 0.0, 0.0], &NavMeshQueryFilter::default())?;
    /// assert!(path.corners().iter().any(|corner| corner.link == Some(jump)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If one of its values is out of range, or one of its platforms is stale or is none.
    pub fn add_link(&mut self, link: NavMeshLink) -> Result<LinkId, EditError> {
        self.check_link(&link)?;
        Ok(self.insert_link(NavMeshLink { surface: None, ..link }))
    }

    pub(super) fn insert_link(&mut self, link: NavMeshLink) -> LinkId {
        let id = LinkId(Arc::make_mut(&mut self.links).insert(link));
        self.record_link(id, None);
        id
    }

    /// For a link that has come, changed or gone.
    fn record_link(&mut self, id: LinkId, old: Option<&NavMeshLink>) {
        let new = self.links.get(id.0);
        Arc::make_mut(&mut self.link_index).set(id, old, new);
        let boxes = old.into_iter().chain(new).flat_map(|link| self.boxes_round(link));
        self.record_for_links(vec![id], boxes.map(Edit::anywhere_in).collect(), true);
    }

    /// A link, unless the handle is stale.
    #[inline]
    pub fn link(&self, id: LinkId) -> Option<&NavMeshLink> {
        self.links.get(id.0)
    }

    /// Every link, whether or not it is enabled.
    pub fn links(&self) -> impl Iterator<Item = (LinkId, &NavMeshLink)> {
        self.links.iter().map(|(key, link)| (LinkId(key), link))
    }

    /// Whether a link is enabled and both of its ends have found a polygon.
    pub fn is_link_attached(&self, id: LinkId) -> bool {
        self.topology().has_link(id)
    }

    /// Moves a link, or changes anything else about it.
    ///
    /// # Errors
    /// If the handle is stale, or a value is out of range.
    pub fn set_link(&mut self, id: LinkId, link: NavMeshLink) -> Result<(), EditError> {
        self.check_link(&link)?;
        let surface = self.link(id).ok_or(EditError::Stale)?.surface;
        self.replace_link(id, NavMeshLink { surface, ..link });
        Ok(())
    }

    pub(super) fn replace_link(&mut self, id: LinkId, link: NavMeshLink) {
        if self.link(id) != Some(&link)
            && let Some(stored) = Arc::make_mut(&mut self.links).get_mut(id.0)
        {
            let old = std::mem::replace(stored, link);
            self.record_link(id, Some(&old));
        }
    }

    /// Switches a link on or off.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn set_link_enabled(&mut self, id: LinkId, enabled: bool) -> Result<(), EditError> {
        self.set_link(id, self.link(id).ok_or(EditError::Stale)?.clone().with_enabled(enabled))
    }

    /// Removes a link and hands it back.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn remove_link(&mut self, id: LinkId) -> Result<NavMeshLink, EditError> {
        let link = Arc::make_mut(&mut self.links).remove(id.0).ok_or(EditError::Stale)?;
        self.record_link(id, Some(&link));
        Ok(link)
    }

    pub(super) fn has_links_in(&self, edits: &[Edit]) -> bool {
        edits.iter().any(|edit| {
            let mut ends = self
                .links_near(edit.bounds)
                .filter_map(|id| self.link(id))
                .flat_map(|link| self.boxes_round(link));
            ends.any(|end| edit.bounds.intersects(&end))
        })
    }

    /// Boxes that hold wherever a link can attach.
    fn boxes_round(&self, link: &NavMeshLink) -> [Bounds; 2] {
        let ends = self.ends_of(link).unwrap_or([link.from, link.to]);
        ends.map(|end| {
            Bounds::new(end, end).grown(Vec3::splat(link.width * 0.5 + self.surface_index.link_reach))
        })
    }

    fn check_link(&self, link: &NavMeshLink) -> Result<(), EditError> {
        link.validate()?;
        [link.from_platform, link.to_platform]
            .into_iter()
            .try_for_each(|platform| self.check_platform(platform))
    }
}
