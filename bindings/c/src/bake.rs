//! Baking, and baked data as bytes.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use throng::nav::Baker;
use throng::{AgentType, NavMeshBuildSettings, NavMeshData};

use crate::error::{Outcome, ThrongResult, guard, invalid};
use crate::growable::{self, Growable};
use crate::level::LEVELS;
use crate::memory::{array, fill, give};
use crate::registry::Registry;
use crate::values::{ThrongLevel, ThrongMeshData, ThrongVec3, narrow, unless_zero};

pub static MESH_DATA: Registry<ThrongMeshData, NavMeshData> = Registry::new("baked mesh");

/// The agent that a mesh is baked for, and how finely.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongBakeSettings {
    /// `sizeof` this struct.
    pub size: u32,
    /// The number under which filters find the mesh, up to 65535; 0.
    pub agent_type: u32,
    /// How far the mesh keeps from walls and drops, in metres; 0.5.
    pub radius: f32,
    /// The headroom needed, in metres; 2.
    pub height: f32,
    /// The highest step, in metres; 0.75.
    pub climb: f32,
    /// The steepest ground, in degrees; 45.
    pub slope: f32,
    /// Smaller islands are left out, in square metres; 2.
    pub min_region_area: f32,
    /// The width of a voxel, in metres; 0, for a third of the radius.
    pub cell_size: f32,
    /// The height of a voxel, in metres; 0, to derive it from the width.
    pub cell_height: f32,
    /// The side of a tile, in voxels; 0, for 256.
    pub tile_size: u32,
    /// Whether heights follow the true ground, stair by stair; 0.
    pub height_mesh: u32,
    /// One-way links are made down from ledges up to this high, in metres; 0, for none.
    pub drop_height: f32,
    /// Two-way links are made across gaps up to this wide, in metres; 0, for none.
    pub jump_distance: f32,
    /// The area of those drops; 31.
    pub drop_area: u32,
    /// The area of those jumps; 2.
    pub jump_area: u32,
    /// Whether the bake notes where the ground ends, so that no thin wall is lost when the surface is joined; 0.
    pub joinable: u32,
}

// SAFETY: it is `repr(C)`, starts with its size, has no padding, and any bits are valid.
unsafe impl Growable for ThrongBakeSettings {}

impl Default for ThrongBakeSettings {
    fn default() -> Self {
        let settings = NavMeshBuildSettings::default();
        Self {
            size: size_of::<Self>() as u32,
            agent_type: settings.agent_type.0.into(),
            radius: settings.radius,
            height: settings.height,
            climb: settings.climb,
            slope: settings.slope,
            min_region_area: settings.min_region_area,
            cell_size: 0.0,
            cell_height: 0.0,
            tile_size: 0,
            height_mesh: settings.height_mesh.into(),
            drop_height: settings.drop_height,
            jump_distance: settings.jump_distance,
            drop_area: settings.drop_area.into(),
            jump_area: settings.jump_area.into(),
            joinable: settings.joinable.into(),
        }
    }
}

impl ThrongBakeSettings {
    pub(crate) fn to_rust(self) -> Outcome<NavMeshBuildSettings> {
        let mut settings = NavMeshBuildSettings::default();
        settings.agent_type = AgentType(narrow("agent_type", self.agent_type)?);
        settings.radius = self.radius;
        settings.height = self.height;
        settings.climb = self.climb;
        settings.slope = self.slope;
        settings.min_region_area = self.min_region_area;
        settings.cell_size = unless_zero(self.cell_size);
        settings.cell_height = unless_zero(self.cell_height);
        settings.tile_size = unless_zero(self.tile_size);
        settings.height_mesh = self.height_mesh != 0;
        settings.drop_height = self.drop_height;
        settings.jump_distance = self.jump_distance;
        settings.drop_area = narrow("drop_area", self.drop_area)?;
        settings.jump_area = narrow("jump_area", self.jump_area)?;
        settings.joinable = self.joinable != 0;
        Ok(settings)
    }
}

/// Sets the defaults. `size` is the struct's `sizeof`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_bake_settings_init(
    settings: *mut ThrongBakeSettings,
    size: usize,
) -> ThrongResult {
    // SAFETY: the caller passes null or `size` bytes to write.
    guard(|| unsafe { growable::write_sized("settings", settings, size, ThrongBakeSettings::default()) })
}

/// Bakes a level on all cores. Null settings stand for the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_level_bake(
    level: ThrongLevel,
    settings: *const ThrongBakeSettings,
    data: Option<&mut MaybeUninit<ThrongMeshData>>,
) -> ThrongResult {
    guard(|| {
        // SAFETY: the caller passes null or a struct that is as long as its `size` says.
        let settings = unsafe { growable::read_or_default("settings", settings) }?.to_rust()?;
        give("data", data, || {
            LEVELS.read(level, |level| Ok(MESH_DATA.insert(NavMeshData::bake(level, &settings)?)))
        })
    })
}

/// As `throng_level_bake`, but takes each tile whose geometry is the same from an earlier bake with the same settings.
/// Null settings stand for the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_level_rebake(
    level: ThrongLevel,
    previous: ThrongMeshData,
    settings: *const ThrongBakeSettings,
    data: Option<&mut MaybeUninit<ThrongMeshData>>,
) -> ThrongResult {
    guard(|| {
        // SAFETY: the caller passes null or a struct that is as long as its `size` says.
        let settings = unsafe { growable::read_or_default("settings", settings) }?.to_rust()?;
        let previous = MESH_DATA.read(previous, |data| Ok(data.clone()))?;
        let bake = |level: &_| Ok(MESH_DATA.insert(Baker::new(level, &settings).reusing(&previous).bake()?));
        give("data", data, || LEVELS.read(level, bake))
    })
}

/// Takes a finished mesh, such as an engine's own, as it is: three indices for each triangle, in either winding. `areas`
/// has one for each triangle, or none. The settings tell what it was baked for, and null stands for the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_mesh_data_from_triangles(
    vertices: *const ThrongVec3,
    vertex_count: usize,
    indices: *const u32,
    index_count: usize,
    areas: *const u8,
    area_count: usize,
    settings: *const ThrongBakeSettings,
    data: Option<&mut MaybeUninit<ThrongMeshData>>,
) -> ThrongResult {
    guard(|| {
        // SAFETY: the caller passes null, or arrays and a struct that are as long as it says.
        let (vertices, indices, areas, settings) = unsafe {
            (
                array("vertices", vertices, vertex_count)?,
                array("indices", indices, index_count)?,
                array("areas", areas, area_count)?,
                growable::read_or_default("settings", settings)?.to_rust()?,
            )
        };
        let (triangles, []) = indices.as_chunks::<3>() else {
            return Err(invalid("index_count", index_count, "a multiple of 3"));
        };
        if let Some(index) = indices.iter().find(|&&index| index as usize >= vertex_count) {
            return Err(invalid("indices", index, "below `vertex_count`"));
        }
        if area_count != 0 && area_count != triangles.len() {
            return Err(invalid("area_count", area_count, "0, or the number of triangles"));
        }
        let corners = triangles.iter().map(|triangle| triangle.map(|index| vertices[index as usize]));
        let polygons = corners.zip(areas.iter().copied().chain(std::iter::repeat(0)));
        give("data", data, || Ok(MESH_DATA.insert(NavMeshData::from_polygons(polygons, &settings)?)))
    })
}

/// Copies out likely mistakes in a level that bakes all the same, such as a closed mesh that is inside out:
/// UTF-8, one to a line, with a zero at the end. `count` includes the zero, so it is 1 if there are none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_level_get_warnings(
    level: ThrongLevel,
    settings: *const ThrongBakeSettings,
    buffer: *mut c_char,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> ThrongResult {
    guard(|| {
        // SAFETY: the caller passes null or a struct that is as long as its `size` says.
        let settings = unsafe { growable::read_or_default("settings", settings) }?.to_rust()?;
        settings.validate()?;
        let text =
            LEVELS.read(level, |level| Ok(Baker::new(level, &settings).warnings().join("\n") + "\0"))?;
        // SAFETY: the caller passes null or an array that is as long as it says.
        unsafe { fill(text.bytes().map(|byte| byte as c_char), buffer, capacity, count) }
    })
}

/// Frees baked data. Surfaces made from them stay.
#[unsafe(no_mangle)]
pub extern "C" fn throng_mesh_data_destroy(data: ThrongMeshData) -> ThrongResult {
    guard(|| MESH_DATA.remove(data))
}

/// Copies out baked data as the bytes of a `.navmesh` file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_mesh_data_to_bytes(
    data: ThrongMeshData,
    buffer: *mut u8,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> ThrongResult {
    guard(|| {
        let bytes = MESH_DATA.read(data, |data| Ok(data.to_bytes()))?;
        // SAFETY: the caller passes null or an array that is as long as it says.
        unsafe { fill(bytes.into_iter(), buffer, capacity, count) }
    })
}

/// Reads the bytes of a `.navmesh` file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_mesh_data_from_bytes(
    bytes: *const u8,
    count: usize,
    data: Option<&mut MaybeUninit<ThrongMeshData>>,
) -> ThrongResult {
    guard(|| {
        // SAFETY: the caller passes null or an array that is as long as it says.
        let bytes = unsafe { array("bytes", bytes, count) }?;
        give("data", data, || Ok(MESH_DATA.insert(NavMeshData::from_bytes(bytes)?)))
    })
}
