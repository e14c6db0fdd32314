//! Finding agents by where they are.

use std::mem::MaybeUninit;

use throng::{Bounds, Traffic, Vec3};

use crate::crowd::CROWDS;
use crate::error::{ThrongResult, guard, invalid};
use crate::growable::{self, Growable};
use crate::memory::{fill, give};
use crate::query::{check_distance, check_ray};
use crate::values::{ThrongAgentId, ThrongCrowd, ThrongVec3};

/// Copies out the agents whose positions are within `distance` metres of `point`, in the order of
/// `throng_crowd_get_ids`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_get_agents_near(
    crowd: ThrongCrowd,
    point: ThrongVec3,
    distance: f32,
    buffer: *mut ThrongAgentId,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> ThrongResult {
    guard(|| {
        let point = Vec3::from(point);
        if !point.is_finite() {
            return Err(invalid("point", point, "finite"));
        }
        check_distance("distance", distance)?;
        let found: Vec<_> = CROWDS.read(crowd, |crowd| {
            Ok(crowd.agents_near(point, distance).map(|agent| agent.id().into()).collect())
        })?;
        // SAFETY: the caller passes null or an array that is as long as it says.
        unsafe { fill(found.into_iter(), buffer, capacity, count) }
    })
}

/// Copies out the agents whose positions are in the box from `min` to `max`, in metres, in the order of
/// `throng_crowd_get_ids`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_get_agents_in(
    crowd: ThrongCrowd,
    min: ThrongVec3,
    max: ThrongVec3,
    buffer: *mut ThrongAgentId,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> ThrongResult {
    guard(|| {
        let bounds = Bounds::new(min, max);
        if !bounds.min.cmple(bounds.max).all() {
            return Err(invalid("min", bounds.min, &format!("at most `max`, {}, on each axis", bounds.max)));
        }
        let found: Vec<_> = CROWDS
            .read(crowd, |crowd| Ok(crowd.agents_in(bounds).map(|agent| agent.id().into()).collect()))?;
        // SAFETY: the caller passes null or an array that is as long as it says.
        unsafe { fill(found.into_iter(), buffer, capacity, count) }
    })
}

/// Finds the first agent that a ray, such as a click from a camera, meets within `max_distance` metres, and
/// the metres to it. Walls do not stop the ray. If it meets nobody, the handle is 0 and the distance -1.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_pick(
    crowd: ThrongCrowd,
    origin: ThrongVec3,
    direction: ThrongVec3,
    max_distance: f32,
    agent: Option<&mut MaybeUninit<ThrongAgentId>>,
    distance: Option<&mut MaybeUninit<f32>>,
) -> ThrongResult {
    guard(|| {
        check_ray(origin, direction, max_distance)?;
        let found = CROWDS.read(crowd, |crowd| Ok(crowd.pick(origin, direction, max_distance)))?;
        let (id, metres) = found.map_or((ThrongAgentId::default(), -1.0), |(id, metres)| (id.into(), metres));
        give("agent", agent, || give("distance", distance, || Ok(metres)).map(|()| id))
    })
}

/// As `throng_crowd_pick`, but copies out every agent that the ray meets, nearest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_get_agents_along(
    crowd: ThrongCrowd,
    origin: ThrongVec3,
    direction: ThrongVec3,
    max_distance: f32,
    buffer: *mut ThrongAgentId,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> ThrongResult {
    guard(|| {
        check_ray(origin, direction, max_distance)?;
        CROWDS.read(crowd, |crowd| {
            let found = crowd.agents_along(origin, direction, max_distance).map(|hit| hit.0.id().into());
            // SAFETY: the caller passes null or an array that is as long as it says.
            unsafe { fill(found, buffer, capacity, count) }
        })
    })
}

/// How full a disc is, and how those on it move. All is 0 where there is nobody.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongTraffic {
    /// `sizeof` this struct.
    pub size: u32,
    /// Agents per square metre of the whole disc, walkable or not.
    pub density: f32,
    /// The density times the mean velocity, in agents per metre per second. Opposite streams cancel.
    pub flow: ThrongVec3,
    /// The mean speed, in metres per second. It tells opposite streams from a standing crowd.
    pub speed: f32,
}

// SAFETY: it is `repr(C)`, starts with its size, has no padding, and any bits are valid.
unsafe impl Growable for ThrongTraffic {}

/// Measures the traffic on the level disc of `radius` metres, at least 0.001, round `point`. An agent counts
/// if its feet are less than its own height above or below `point`, unless it flies, is disabled or has
/// avoidance off.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_get_traffic_at(
    crowd: ThrongCrowd,
    point: ThrongVec3,
    radius: f32,
    traffic: *mut ThrongTraffic,
) -> ThrongResult {
    guard(|| {
        let Traffic { density, flow, speed, .. } =
            CROWDS.read(crowd, |crowd| Ok(crowd.traffic_at(point, radius)?))?;
        let size = size_of::<ThrongTraffic>() as u32;
        // SAFETY: the caller passes null or a struct that is as long as its `size` says.
        unsafe {
            growable::write("traffic", traffic, ThrongTraffic { size, density, flow: flow.into(), speed })
        }
    })
}
