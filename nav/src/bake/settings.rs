//! What a mesh is baked for, and how finely.

use crate::codec::{Codec, Reader};
use crate::error::{InvalidValue, require, within};
use crate::math::max;
use crate::{AgentType, DataError, area};

/// The agent that a mesh is baked for, and the resolution of the bake.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavMeshBuildSettings {
    /// The name under which filters find the mesh.
    pub agent_type: AgentType,
    /// How far the mesh keeps from walls and drops, in metres. Default 0.5.
    pub radius: f32,
    /// The headroom needed, in metres. Default 2.
    pub height: f32,
    /// The highest step, in metres. Default 0.75.
    pub climb: f32,
    /// The steepest ground, in degrees. Default 45.
    pub slope: f32,
    /// Islands smaller than this are left out, in square metres. Default 2.
    pub min_region_area: f32,
    /// The width of a voxel, in metres. By default a third of the radius.
    pub cell_size: Option<f32>,
    /// The height of a voxel, in metres. By default half its width, or a 250th of the agent's height
    /// if that is more.
    pub cell_height: Option<f32>,
    /// The side of a tile, in voxels. By default 256.
    pub tile_size: Option<u32>,
    /// Whether heights follow the true ground, stair by stair, rather than the polygons. Default off.
    pub height_mesh: bool,
    /// One-way links are made down from ledges up to this high, in metres. Default 0: none.
    pub drop_height: f32,
    /// Two-way links are made across gaps up to this wide, in metres. Default 0: none.
    pub jump_distance: f32,
    /// The area of those drops. Default [`area::DROP`].
    pub drop_area: u8,
    /// The area of those jumps. Default [`area::JUMP`].
    pub jump_area: u8,
    /// Whether the bake notes where the ground ends and what stands there, so that no thin wall is lost when the surface
    /// is [joined](crate::NavMeshSurface::join) to another. Default off.
    pub joinable: bool,
}

/// What decides the polygons. A mesh file stores the settings of links apart, from version 2 on.
impl Codec for NavMeshBuildSettings {
    fn put(&self, out: &mut Vec<u8>) {
        (self.agent_type, [self.radius, self.height, self.climb, self.slope, self.min_region_area]).put(out);
        ([self.cell_size, self.cell_height], (self.tile_size, self.height_mesh)).put(out);
    }

    fn take(input: &mut Reader) -> Result<Self, DataError> {
        let (agent_type, [radius, height, climb, slope, min_region_area]) = input.take()?;
        let ([cell_size, cell_height], (tile_size, height_mesh)) = input.take()?;
        let agent = Self { agent_type, radius, height, climb, slope, ..Self::default() };
        Ok(Self { min_region_area, cell_size, cell_height, tile_size, height_mesh, ..agent })
    }
}

impl Default for NavMeshBuildSettings {
    fn default() -> Self {
        Self {
            agent_type: AgentType::default(),
            radius: 0.5,
            height: 2.0,
            climb: 0.75,
            slope: 45.0,
            min_region_area: 2.0,
            cell_size: None,
            cell_height: None,
            tile_size: None,
            height_mesh: false,
            drop_height: 0.0,
            jump_distance: 0.0,
            drop_area: area::DROP,
            jump_area: area::JUMP,
            joinable: false,
        }
    }
}

macro_rules! setters {
    ($($name:ident($field:ident: $type:ty)),*) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](Self::", stringify!($field), ").")]
        #[must_use]
        pub fn $name(mut self, $field: $type) -> Self {
            self.$field = $field.into();
            self
        }
    )*};
}
pub(crate) use setters;

impl NavMeshBuildSettings {
    setters!(
        with_agent_type(agent_type: AgentType),
        with_radius(radius: f32),
        with_height(height: f32),
        with_climb(climb: f32),
        with_slope(slope: f32),
        with_min_region_area(min_region_area: f32),
        with_cell_size(cell_size: f32),
        with_cell_height(cell_height: f32),
        with_tile_size(tile_size: u32),
        with_height_mesh(height_mesh: bool),
        with_drop_height(drop_height: f32),
        with_jump_distance(jump_distance: f32),
        with_drop_area(drop_area: u8),
        with_jump_area(jump_area: u8),
        with_joinable(joinable: bool)
    );

    /// The width of a voxel as the bake uses it, in metres.
    pub fn voxel_width(&self) -> f32 {
        self.cell_size.unwrap_or(self.radius / 3.0)
    }

    /// The height of a voxel as the bake uses it, in metres. The mesh lies this far above flat
    /// ground, unless it has a height mesh.
    pub fn voxel_height(&self) -> f32 {
        self.cell_height.unwrap_or(max(self.voxel_width() * 0.5, self.height / 250.0))
    }

    /// The side of a tile, in metres.
    pub fn tile_width(&self) -> f32 {
        self.voxel_width() * self.tile_voxels() as f32
    }

    pub(crate) fn tile_voxels(&self) -> u32 {
        self.tile_size.unwrap_or(256)
    }

    pub(crate) fn makes_links(&self) -> bool {
        self.drop_height > 0.0 || self.jump_distance > 0.0
    }

    /// How far above flat ground the mesh lies.
    pub(crate) fn lift(&self) -> f32 {
        if self.height_mesh { 0.0 } else { self.voxel_height() }
    }

    /// The difference in height up to which two polygons that touch are joined.
    pub(crate) fn step(&self) -> f32 {
        max(self.climb, 2.5 * self.voxel_height())
    }

    /// Checks every setting, as a bake does first.
    ///
    /// # Errors
    /// Names the first setting that is out of range.
    pub fn validate(&self) -> Result<(), InvalidValue> {
        within("radius", self.radius, 0.0, 100.0)?;
        within("height", self.height, 0.001, 1000.0)?;
        within("climb", self.climb, 0.0, 1000.0)?;
        within("slope", self.slope, 0.0, 89.0)?;
        within("min_region_area", self.min_region_area, 0.0, 1e10)?;
        within("drop_height", self.drop_height, 0.0, 1000.0)?;
        within("jump_distance", self.jump_distance, 0.0, 50.0)?;
        for (name, area) in [("drop_area", self.drop_area), ("jump_area", self.jump_area)] {
            let is_usable = usize::from(area) < area::COUNT && area != area::NOT_WALKABLE;
            require(is_usable, name, area, "0, or from 2 to 31")?;
        }
        let sized = self.cell_size.is_some() || self.radius >= 0.015;
        require(sized, "radius", self.radius, "at least 0.015 unless cell_size is set")?;
        // Recast counts the radius, doubled, and the headroom in 8 bits.
        within("cell_size", self.voxel_width(), max(0.004, self.radius / 120.0), 40.0)?;
        within("cell_height", self.voxel_height(), self.height / 255.0, 40.0)?;
        require(
            (8..=1024).contains(&self.tile_voxels()),
            "tile_size",
            self.tile_voxels(),
            "from 8 to 1024 voxels",
        )
    }
}
