//! Questions to a crowd's mesh.

use std::mem::MaybeUninit;

use throng::nav::QueryError;
use throng::{NavMesh, NavMeshHit, NavMeshQueryFilter, PathStatus, Vec3};

use crate::crowd::CROWDS;
use crate::error::{Outcome, ThrongResult, guard, invalid};
use crate::filter::{ThrongFilter, read_filter};
use crate::growable::{self, Growable};
use crate::memory::{fill, give};
use crate::planner::{THRONG_PLANNER_THRONG, planner_limit, read_planner};
use crate::values::{ThrongCrowd, ThrongVec3};

/// There is no route yet.
pub const THRONG_PATH_NONE: u32 = 0;
/// The route ends at its target.
pub const THRONG_PATH_COMPLETE: u32 = 1;
/// The target cannot be reached, and the route ends at the nearest point that can.
pub const THRONG_PATH_PARTIAL: u32 = 2;
/// No route was found.
pub const THRONG_PATH_INVALID: u32 = 3;

pub fn path_status(status: PathStatus) -> u32 {
    match status {
        PathStatus::Complete => THRONG_PATH_COMPLETE,
        PathStatus::Partial => THRONG_PATH_PARTIAL,
        _ => THRONG_PATH_INVALID,
    }
}

/// A point that a query found on the mesh.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongHit {
    /// `sizeof` this struct.
    pub size: u32,
    /// Metres.
    pub position: ThrongVec3,
    /// The wall's normal, if it is on one.
    pub normal: ThrongVec3,
    /// Metres from the point that was given.
    pub distance: f32,
    /// The area there.
    pub area: u32,
    /// Whether a wall stopped the ray.
    pub blocked: u32,
}

// SAFETY: it is `repr(C)`, starts with its size, has no padding, and any bits are valid.
unsafe impl Growable for ThrongHit {}

/// # Safety
/// `filter` and `hit` are each null or as long as their size says.
unsafe fn find_hit(
    crowd: ThrongCrowd,
    filter: *const ThrongFilter,
    hit: *mut ThrongHit,
    query: impl FnOnce(&NavMesh, &NavMeshQueryFilter) -> Outcome<NavMeshHit>,
) -> Outcome {
    // SAFETY: the caller passes null or a struct that is as long as its `size` says.
    let filter = unsafe { read_filter(filter) }?;
    let found = CROWDS.read(crowd, |crowd| query(crowd.nav_mesh(), &filter))?;
    let found = ThrongHit {
        size: size_of::<ThrongHit>() as u32,
        position: found.position.into(),
        normal: found.normal.into(),
        distance: found.distance,
        area: found.area.into(),
        blocked: found.blocked.into(),
    };
    // SAFETY: the caller passes null or a struct that is as long as its `size` says.
    unsafe { growable::write("hit", hit, found) }
}

pub fn check_distance(name: &str, metres: f32) -> Outcome {
    if metres >= 0.0 { Ok(()) } else { Err(invalid(name, metres, "zero or more")) }
}

/// Tells a ray that is no ray from one that misses, which Rust's queries do not.
pub fn check_ray(origin: ThrongVec3, direction: ThrongVec3, max_distance: f32) -> Outcome {
    let (origin, direction) = (Vec3::from(origin), Vec3::from(direction));
    if !origin.is_finite() {
        return Err(invalid("origin", origin, "finite"));
    }
    if !direction.is_finite() || direction == Vec3::ZERO {
        return Err(invalid("direction", direction, "finite and not zero"));
    }
    check_distance("max_distance", max_distance)
}

/// Finds a path and copies out its corners, both ends included. `status` gets a `THRONG_PATH_` constant.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_query_path(
    crowd: ThrongCrowd,
    from: ThrongVec3,
    to: ThrongVec3,
    filter: *const ThrongFilter,
    buffer: *mut ThrongVec3,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
    status: Option<&mut MaybeUninit<u32>>,
) -> ThrongResult {
    let (planner, limit) = (THRONG_PLANNER_THRONG, &mut MaybeUninit::uninit());
    // SAFETY: the conditions are the same.
    unsafe {
        throng_query_path_with(crowd, planner, from, to, filter, buffer, capacity, count, status, Some(limit))
    }
}

/// As `throng_query_path`, by the planner that a `THRONG_PLANNER_` constant names. `limit` gets a
/// `THRONG_PLANNER_LIMIT_` constant.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_query_path_with(
    crowd: ThrongCrowd,
    planner: u32,
    from: ThrongVec3,
    to: ThrongVec3,
    filter: *const ThrongFilter,
    buffer: *mut ThrongVec3,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
    status: Option<&mut MaybeUninit<u32>>,
    limit: Option<&mut MaybeUninit<u32>>,
) -> ThrongResult {
    guard(|| {
        // SAFETY: the caller passes null or a struct that is as long as its `size` says.
        let (planner, filter) = (read_planner(planner)?, unsafe { read_filter(filter) }?);
        let path =
            CROWDS.read(crowd, |crowd| Ok(crowd.nav_mesh().find_path_with(planner, from, to, &filter)?))?;
        give("limit", limit, || Ok(planner_limit(path.limit())))?;
        give("status", status, || Ok(path_status(path.status())))?;
        // SAFETY: the caller passes null or an array that is as long as it says.
        unsafe { fill(path.corners().iter().map(|corner| corner.position.into()), buffer, capacity, count) }
    })
}

/// Finds the nearest point of the mesh within `max_distance` metres, or fails with `THRONG_RESULT_OFF_MESH`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_query_sample(
    crowd: ThrongCrowd,
    point: ThrongVec3,
    max_distance: f32,
    filter: *const ThrongFilter,
    hit: *mut ThrongHit,
) -> ThrongResult {
    guard(|| {
        check_distance("max_distance", max_distance)?;
        let point = Vec3::from(point);
        if !point.is_finite() {
            return Err(QueryError::NotFinite.into());
        }
        let miss = || {
            ThrongResult::OffMesh.because(format_args!("there is no mesh within {max_distance} m of {point}"))
        };
        // SAFETY: the caller passes null or a struct that is as long as its `size` says.
        unsafe {
            find_hit(crowd, filter, hit, |mesh, filter| {
                mesh.sample(point, max_distance, filter).ok_or_else(miss)
            })
        }
    })
}

/// Finds the first point at which a ray in three dimensions, such as a click from a camera, meets the mesh
/// within `max_distance` metres, which may be infinite. A miss fails with `THRONG_RESULT_OFF_MESH`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_query_pick(
    crowd: ThrongCrowd,
    origin: ThrongVec3,
    direction: ThrongVec3,
    max_distance: f32,
    filter: *const ThrongFilter,
    hit: *mut ThrongHit,
) -> ThrongResult {
    guard(|| {
        check_ray(origin, direction, max_distance)?;
        let miss = || ThrongResult::OffMesh.because("the ray does not meet the mesh");
        // SAFETY: the caller passes null or a struct that is as long as its `size` says.
        unsafe {
            find_hit(crowd, filter, hit, |mesh, filter| {
                mesh.pick(origin, direction, max_distance, filter).ok_or_else(miss)
            })
        }
    })
}

/// Finds where a straight walk along the ground ends. For a ray from a camera, use `throng_query_pick`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_query_raycast(
    crowd: ThrongCrowd,
    from: ThrongVec3,
    to: ThrongVec3,
    filter: *const ThrongFilter,
    hit: *mut ThrongHit,
) -> ThrongResult {
    // SAFETY: the caller passes null or a struct that is as long as its `size` says.
    guard(|| unsafe {
        find_hit(crowd, filter, hit, |mesh, filter| {
            Ok(mesh.raycast(from, to, filter).map_err(|error| mesh.explain(error, filter))?)
        })
    })
}

/// Finds the nearest wall of the floor that `point` is on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_query_nearest_edge(
    crowd: ThrongCrowd,
    point: ThrongVec3,
    filter: *const ThrongFilter,
    hit: *mut ThrongHit,
) -> ThrongResult {
    // SAFETY: the caller passes null or a struct that is as long as its `size` says.
    guard(|| unsafe {
        find_hit(crowd, filter, hit, |mesh, filter| {
            Ok(mesh.nearest_edge(point, filter).map_err(|error| mesh.explain(error, filter))?)
        })
    })
}

/// Picks a point of the mesh, evenly by area. The same seed gives the same point.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_query_random_point(
    crowd: ThrongCrowd,
    seed: u64,
    filter: *const ThrongFilter,
    point: Option<&mut MaybeUninit<ThrongVec3>>,
) -> ThrongResult {
    guard(|| {
        give("point", point, || {
            // SAFETY: the caller passes null or a struct that is as long as its `size` says.
            let filter = unsafe { read_filter(filter) }?;
            let found = CROWDS.read(crowd, |crowd| Ok(crowd.nav_mesh().random_point(seed, &filter)))?;
            let found =
                found.ok_or_else(|| ThrongResult::OffMesh.because("the filter allows none of the mesh"))?;
            Ok(found.position.into())
        })
    })
}

/// Copies out the whole mesh for drawing: three vertices for each triangle, in metres.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_query_triangles(
    crowd: ThrongCrowd,
    buffer: *mut ThrongVec3,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> ThrongResult {
    guard(|| {
        let triangles = CROWDS.read(crowd, |crowd| Ok(crowd.nav_mesh().triangles()))?;
        let vertices: Vec<_> = triangles.iter().flat_map(|triangle| triangle.vertices).collect();
        // SAFETY: the caller passes null or an array that is as long as it says.
        unsafe { fill(vertices.into_iter().map(Into::into), buffer, capacity, count) }
    })
}
