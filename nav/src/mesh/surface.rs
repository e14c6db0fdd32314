//! A surface as the host gives it, and as the mesh keeps it.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::seams::Joint;
use crate::bake::settings::setters;
use crate::error::{InvalidValue, require, valid_pose, within};
use crate::limits::MAX_COORDINATE;
use crate::math::{flat, magnitude, max, raised, weld_distance};
use crate::space::Frame;
use crate::{Bounds, NavMeshBuildSettings, NavMeshData, NavMeshQueryFilter, Pose};

/// Baked data, placed in the world.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NavMeshSurface {
    /// The polygons, and the agent type that they are for.
    pub data: NavMeshData,
    /// Where the surface is. By default, where it was baked.
    pub pose: Pose,
    /// A filter uses the surface if it shares one of these bits. Default 1.
    pub route_layers: u32,
    /// Whether queries see the surface. Default true.
    pub enabled: bool,
    /// Whether it carries those on it when its pose changes, as a lift or a ferry does. Moving it then rebuilds nothing.
    /// Only the links and carvers that name it apply to it. Default false.
    #[doc(alias("carries", "moving_platform", "lift", "elevator"))]
    pub is_platform: bool,
    /// Whether it is walkable across the edges that its ground shares with other surfaces that have this set, and the same
    /// agent type and route layers. It must be upright, and no platform. Bake it
    /// [`joinable`](NavMeshBuildSettings::joinable) if thin walls stand on those edges. Default false.
    #[doc(alias("use_edge_connections", "stitch", "streaming", "chunk"))]
    pub join: bool,
    /// The widest crack between its ground and another's that joining closes, from 0 to 10 metres. The larger of the two
    /// counts. Default 0.05.
    #[doc(alias = "edge_connection_margin")]
    pub join_margin: f32,
}

impl From<NavMeshData> for NavMeshSurface {
    fn from(data: NavMeshData) -> Self {
        Self {
            pose: data.pose(),
            data,
            route_layers: 1,
            enabled: true,
            is_platform: false,
            join: false,
            join_margin: Self::DEFAULT_JOIN_MARGIN,
        }
    }
}

impl NavMeshSurface {
    setters!(with_pose(pose: Pose), with_route_layers(route_layers: u32), with_enabled(enabled: bool), with_platform(is_platform: bool), with_join(join: bool), with_join_margin(join_margin: f32));

    /// What [`join_margin`](Self::join_margin) starts as.
    pub const DEFAULT_JOIN_MARGIN: f32 = 0.05;
}

pub(super) fn valid_placing(
    pose: Pose,
    is_platform: bool,
    join: bool,
    margin: f32,
) -> Result<(), InvalidValue> {
    valid_pose(&pose)?;
    within("join_margin", margin, 0.0, 10.0)?;
    require(!(join && is_platform), "join", join, "false for a platform, which only links lead onto")?;
    let is_upright = || pose.frame().axes.y_axis.abs_diff_eq(Vec3::Y, 1e-5);
    require(!join || is_upright(), "the rotation of a joined surface", pose.rotation, "about the y axis only")
}

/// One baked tile of a surface.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TileEntry {
    pub cell: [i32; 2],
    pub slot: u32,
    pub loaded: bool,
}

/// A number in the order of the cells, which is compared without a branch.
#[inline(always)]
fn order([x, z]: [i32; 2]) -> i64 {
    i64::from(x) << 32 | i64::from(z.abs_diff(i32::MIN))
}

#[derive(Clone, Debug)]
pub(crate) struct Surface {
    pub public: NavMeshSurface,
    /// Its tiles, and the space that they are in. For a joined surface that is the world's, and they include its seams.
    pub data: NavMeshData,
    pub frame: Frame,
    pub joint: Option<Joint>,
    /// In world space, and at any height along its up axis: no carver, link or agent outside this box concerns it.
    pub reach: Bounds,
    /// In the order of the data's tiles.
    pub entries: Arc<Vec<TileEntry>>,
}

impl Surface {
    /// One that is not joined, or not yet.
    pub(super) fn new(public: NavMeshSurface, entries: impl Into<Arc<Vec<TileEntry>>>) -> Self {
        Self::laid(public, None, entries)
    }

    pub(super) fn laid(
        public: NavMeshSurface,
        laid: Option<(NavMeshData, Joint)>,
        entries: impl Into<Arc<Vec<TileEntry>>>,
    ) -> Self {
        let frame = if laid.is_some() { Pose::IDENTITY } else { public.pose }.frame();
        let (data, joint) =
            laid.map_or_else(|| (public.data.clone(), None), |(data, joint)| (data, Some(joint)));
        Self { public, data, frame, joint, reach: Bounds::EMPTY, entries: Arc::default() }
            .with_entries(entries)
    }

    pub(super) fn with_entries(self, entries: impl Into<Arc<Vec<TileEntry>>>) -> Self {
        let (grid, settings, entries) = (self.data.grid(), self.settings(), entries.into());
        let ends =
            entries.iter().flat_map(|entry| grid.corners(entry.cell)).map(|corner| raised(corner, 0.0));
        let margin = settings.radius * 2.0 + settings.voxel_width() * 4.0 + 1.0;
        let reach =
            self.frame.world_bounds(Bounds::of(ends).grown(Vec3::new(margin, MAX_COORDINATE * 4.0, margin)));
        let reach = self.joint.iter().fold(reach, |reach, joint| reach.union(joint.bounds));
        Self { reach, entries, ..self }
    }

    /// About how far it is from the origin, in metres. For a platform, that changes seldom.
    pub(super) fn distance(&self) -> f32 {
        let distance = max(magnitude(flat(self.frame.origin)), self.frame.origin.y.abs());
        if self.public.is_platform { (distance as u32).max(256).next_power_of_two() as f32 } else { distance }
    }

    /// That of the tile in `cell`.
    pub(super) fn tolerance(&self, cell: [i32; 2]) -> f32 {
        let [low, high] = self.data.grid().corners(cell);
        3.0 * weld_distance(max(magnitude(low), magnitude(high)) + self.distance())
    }

    /// The frame in which links and carvers that apply to it are given.
    pub(super) fn frame_of_edits(&self) -> Frame {
        if self.public.is_platform { Pose::IDENTITY.frame() } else { self.frame }
    }

    #[inline]
    pub fn settings(&self) -> &NavMeshBuildSettings {
        self.public.data.settings()
    }

    #[inline]
    pub fn suits(&self, filter: &NavMeshQueryFilter) -> bool {
        self.public.route_layers & filter.route_layers != 0 && self.settings().agent_type == filter.agent_type
    }

    /// How far from the surface, along and across it, a point may be by default.
    pub fn snap_distance(&self) -> (f32, f32) {
        let settings = self.settings();
        (settings.radius + 2.0 * settings.voxel_width(), settings.height * 0.5)
    }

    pub fn slots_beside(&self, [x, z]: [i32; 2]) -> impl Iterator<Item = u32> {
        let cells = [[x - 1, z], [x, z - 1], [x, z + 1], [x + 1, z]].into_iter();
        cells.filter_map(|cell| self.entry_index(cell)).map(|index| self.entries[index].slot)
    }

    #[inline]
    pub fn entry_index(&self, cell: [i32; 2]) -> Option<usize> {
        self.entries.binary_search_by_key(&order(cell), |entry| order(entry.cell)).ok()
    }

    /// The indices of the entries whose tiles touch a rectangle of the surface's plane.
    pub fn entries_within(&self, low: Vec2, high: Vec2) -> impl Iterator<Item = usize> {
        const ROUNDING: f32 = 0.05;
        let grid = self.data.grid();
        let (low, high) = (grid.cell(low - ROUNDING), grid.cell(high + ROUNDING));
        let mut next = self.entries.partition_point(|entry| order(entry.cell) < order(low));
        std::iter::from_fn(move || {
            loop {
                let [x, z] = self.entries.get(next).filter(|entry| entry.cell <= high)?.cell;
                if (low[1]..=high[1]).contains(&z) {
                    next += 1;
                    return Some(next - 1);
                }
                let resume = [x + i32::from(z > high[1]), low[1]];
                next +=
                    self.entries[next..].partition_point(|entry| order(entry.cell) < order(resume)).max(1);
            }
        })
    }
}
