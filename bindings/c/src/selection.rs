//! Finding agents by where they are.

use std::mem::MaybeUninit;

use throng::{Bounds, Vec3};

use crate::crowd::CROWDS;
use crate::error::{ThrongResult, guard, invalid};
use crate::memory::{fill, give};
use crate::query::{check_distance, check_ray};
use crate::values::{ThrongAgentId, ThrongCrowd, ThrongVec3};

/// Copies out the agents whose positions are within `distance` metres of `point`, in the order of
/// `throng_crowd_get_ids`. It looks at every agent.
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
/// `throng_crowd_get_ids`. It looks at every agent.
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
