//! Holes in the mesh that come, move and go.

use std::mem::MaybeUninit;

use throng::nav::{CarveMode, Carver, CutOffError, EditError, Volume};
use throng::{Crowd, Vec3};

use crate::crowd::{CROWDS, edit_mesh};
use crate::error::{Outcome, ThrongResult, guard, invalid};
use crate::filter::{ThrongFilter, read_filter};
use crate::growable::{self, Growable};
use crate::memory::{array, give};
use crate::values::{ThrongCarverId, ThrongCrowd, ThrongQuat, ThrongSurfaceId, ThrongVec3, pose};

/// A box.
pub const THRONG_CARVER_BOX: u32 = 0;
/// A cylinder about its own Y axis.
pub const THRONG_CARVER_CYLINDER: u32 = 1;

/// A solid that cuts a hole in every surface it touches, grown by that surface's agent radius.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongCarver {
    /// `sizeof` this struct.
    pub size: u32,
    /// A `THRONG_CARVER_` constant; a box.
    pub shape: u32,
    /// Its middle, in metres.
    pub center: ThrongVec3,
    /// About its middle; none.
    pub rotation: ThrongQuat,
    /// Its full size, in metres; 1. A cylinder's diameter is x, and z is not used.
    pub dimensions: ThrongVec3,
    /// Whether there is no hole until it has stood for `stationary_time`; 0.
    pub only_when_stationary: u32,
    /// How far it must move to count as moved, in metres; 0.1.
    pub move_threshold: f32,
    /// Seconds; 0.5.
    pub stationary_time: f32,
    /// Whether it cuts at all; 1.
    pub enabled: u32,
}

// SAFETY: it is `repr(C)`, starts with its size, has no padding, and any bits are valid.
unsafe impl Growable for ThrongCarver {}

impl Default for ThrongCarver {
    fn default() -> Self {
        let carver = Carver::from(Volume::cuboid(Vec3::ZERO, Vec3::ONE));
        Self {
            size: size_of::<Self>() as u32,
            shape: THRONG_CARVER_BOX,
            center: ThrongVec3::default(),
            rotation: ThrongQuat { x: 0.0, y: 0.0, z: 0.0, w: 1.0 },
            dimensions: Vec3::ONE.into(),
            only_when_stationary: 0,
            move_threshold: carver.move_threshold,
            stationary_time: carver.stationary_time,
            enabled: carver.enabled.into(),
        }
    }
}

impl ThrongCarver {
    fn to_rust(self) -> Outcome<Carver> {
        let volume = match self.shape {
            THRONG_CARVER_BOX => Volume::cuboid(self.center, self.dimensions),
            THRONG_CARVER_CYLINDER => {
                Volume::cylinder(self.center, self.dimensions.x * 0.5, self.dimensions.y)
            }
            other => return Err(invalid("shape", other, "one of its constants")),
        };
        let mode =
            if self.only_when_stationary == 0 { CarveMode::WhileMoving } else { CarveMode::WhenStationary };
        Ok(Carver::from(volume.with_pose(pose(self.center, self.rotation)))
            .with_mode(mode)
            .with_move_threshold(self.move_threshold)
            .with_stationary_time(self.stationary_time)
            .with_enabled(self.enabled != 0))
    }
}

/// Sets the defaults. `size` is the struct's `sizeof`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_carver_init(carver: *mut ThrongCarver, size: usize) -> ThrongResult {
    // SAFETY: the caller passes null or `size` bytes to write.
    guard(|| unsafe { growable::write_sized("carver", carver, size, ThrongCarver::default()) })
}

/// Adds a carver. The steps that follow cut its hole, a few tiles in each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_carver_add(
    crowd: ThrongCrowd,
    carver: *const ThrongCarver,
    id: Option<&mut MaybeUninit<ThrongCarverId>>,
) -> ThrongResult {
    guard(|| {
        // SAFETY: the caller passes null or a struct that is as long as its `size` says.
        let carver = unsafe { growable::read("carver", carver) }?.to_rust()?;
        give("id", id, || Ok(edit_mesh(crowd, |mesh| mesh.add_carver(carver))?.into()))
    })
}

/// Adds a carver that is given in a platform's space. It cuts that alone, and moves with it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_carver_add_on_platform(
    crowd: ThrongCrowd,
    carver: *const ThrongCarver,
    platform: ThrongSurfaceId,
    id: Option<&mut MaybeUninit<ThrongCarverId>>,
) -> ThrongResult {
    guard(|| {
        // SAFETY: the caller passes null or a struct that is as long as its `size` says.
        let carver = unsafe { growable::read("carver", carver) }?.to_rust()?.with_platform(platform.into());
        give("id", id, || Ok(edit_mesh(crowd, |mesh| mesh.add_carver(carver))?.into()))
    })
}

/// Whether the carver would cut one of `count` points off from another that it can reach now, or bury it. Nothing is
/// changed. A null `filter` stands for the default.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_carver_would_cut_off(
    crowd: ThrongCrowd,
    carver: *const ThrongCarver,
    points: *const ThrongVec3,
    count: usize,
    filter: *const ThrongFilter,
    would_cut_off: Option<&mut MaybeUninit<u32>>,
) -> ThrongResult {
    guard(|| {
        // SAFETY: the caller passes null, or structs that are as long as their `size` says and `count` points.
        let (carver, points, filter) = unsafe {
            (
                growable::read("carver", carver)?.to_rust()?,
                array("points", points, count)?,
                read_filter(filter)?,
            )
        };
        let ask = |crowd: &Crowd| match crowd.nav_mesh().would_cut_off(
            &carver.volume,
            points.iter().copied(),
            &filter,
        ) {
            Ok(answer) => Ok(answer.into()),
            Err(CutOffError::Point(error)) => Err(error.into()),
            Err(error) => Err(ThrongResult::InvalidArgument.because(error)),
        };
        give("would_cut_off", would_cut_off, || CROWDS.read(crowd, ask))
    })
}

/// Moves a carver, or changes anything else about it. It stays on its platform.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_carver_set(
    crowd: ThrongCrowd,
    id: ThrongCarverId,
    carver: *const ThrongCarver,
) -> ThrongResult {
    guard(|| {
        // SAFETY: the caller passes null or a struct that is as long as its `size` says.
        let mut carver = unsafe { growable::read("carver", carver) }?.to_rust()?;
        edit_mesh(crowd, |mesh| {
            carver.platform = mesh.carver(id.into()).and_then(|old| old.platform);
            mesh.set_carver(id.into(), carver)
        })
    })
}

/// Switches a carver's hole on or off, as when a door shuts or opens. The steps that follow change the mesh.
#[unsafe(no_mangle)]
pub extern "C" fn throng_carver_set_enabled(
    crowd: ThrongCrowd,
    id: ThrongCarverId,
    enabled: u32,
) -> ThrongResult {
    guard(|| edit_mesh(crowd, |mesh| mesh.set_carver_enabled(id.into(), enabled != 0)))
}

/// Reads a carver's switch.
#[unsafe(no_mangle)]
pub extern "C" fn throng_carver_get_enabled(
    crowd: ThrongCrowd,
    id: ThrongCarverId,
    enabled: Option<&mut MaybeUninit<u32>>,
) -> ThrongResult {
    guard(|| {
        give("enabled", enabled, || {
            CROWDS.read(crowd, |crowd| {
                Ok(crowd.nav_mesh().carver(id.into()).ok_or(EditError::Stale)?.enabled.into())
            })
        })
    })
}

/// Takes a carver out for good. The steps that follow close its hole.
#[unsafe(no_mangle)]
pub extern "C" fn throng_carver_remove(crowd: ThrongCrowd, id: ThrongCarverId) -> ThrongResult {
    guard(|| edit_mesh(crowd, |mesh| mesh.remove_carver(id.into()).map(drop)))
}

/// Does all outstanding carving now, so that queries see it without a step.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_flush_carving(crowd: ThrongCrowd) -> ThrongResult {
    guard(|| {
        CROWDS.write(crowd, |crowd| {
            crowd.nav_mesh_mut().flush();
            Ok(())
        })
    })
}
