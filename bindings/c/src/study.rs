//! The quickest of several destinations, and speed by area.

use std::mem::MaybeUninit;

use throng::AreaSpeed;

use crate::crowd::{self, CROWDS, read_agent};
use crate::error::{ThrongResult, guard, invalid};
use crate::memory::{array, fill, give};
use crate::values::{ThrongAgentId, ThrongCrowd, ThrongVec3};

/// Sends it to whichever of `count` points it gets to soonest. It sets off on the quickest walk, and changes over when
/// queues or a closed way make another point quicker. Any call that gives or drops a destination ends that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_agent_set_quickest_destination(
    crowd: ThrongCrowd,
    agent: ThrongAgentId,
    points: *const ThrongVec3,
    count: usize,
) -> ThrongResult {
    crowd::order(crowd, agent, |agent| {
        // SAFETY: the caller passes null or an array that is as long as it says.
        let points = unsafe { array("points", points, count) }?;
        Ok(agent.set_quickest_destination(points.iter().copied())?)
    })
}

/// Copies out the points that it chooses among. There are none once it has arrived or been sent elsewhere.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_agent_get_destination_choices(
    crowd: ThrongCrowd,
    agent: ThrongAgentId,
    buffer: *mut ThrongVec3,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> ThrongResult {
    guard(|| {
        read_agent(crowd, agent, |agent| {
            let points = agent.destination_choices().iter().map(|&point| point.into());
            // SAFETY: the caller passes null or an array that is as long as it says.
            unsafe { fill(points, buffer, capacity, count) }
        })
    })
}

/// Gives agents in `area` these shares of their top speed, each from 0.01 to 10: `up` while they climb, `down` while
/// they descend, and the mean on level ground.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_set_area_speed(
    crowd: ThrongCrowd,
    area: u32,
    up: f32,
    down: f32,
) -> ThrongResult {
    guard(|| {
        let area = u8::try_from(area).map_err(|_| invalid("area", area, "from 0 to 31"))?;
        CROWDS.write(crowd, |crowd| Ok(crowd.set_area_speed(area, AreaSpeed::sloped(up, down))?))
    })
}

/// Reads those shares, which are 1 unless they were set.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_get_area_speed(
    crowd: ThrongCrowd,
    area: u32,
    up: Option<&mut MaybeUninit<f32>>,
    down: Option<&mut MaybeUninit<f32>>,
) -> ThrongResult {
    guard(|| {
        CROWDS.read(crowd, |crowd| {
            let speed = u8::try_from(area).ok().and_then(|area| crowd.area_speed(area));
            let speed = speed.ok_or_else(|| invalid("area", area, "from 0 to 31"))?;
            give("up", up, || give("down", down, || Ok(speed.down)).map(|()| speed.up))
        })
    })
}
