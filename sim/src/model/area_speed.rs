//! How fast agents go on one kind of ground.

use super::error::{CrowdError, check_range};
use crate::base::stored::stored_as_tuple;

/// The shares of its top speed that an agent has in an [area](crate::nav::area), each from 0.01 to 10. On level ground
/// it has their mean. For [`Crowd::set_area_speed`](crate::Crowd::set_area_speed).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AreaSpeed {
    /// While it climbs by one in ten or more; 1.
    pub up: f32,
    /// While it descends as steeply; 1.
    pub down: f32,
}

stored_as_tuple!(AreaSpeed { up: f32, down: f32 });

impl Default for AreaSpeed {
    fn default() -> Self {
        Self::new(1.0)
    }
}

impl AreaSpeed {
    /// One share, whichever way the ground slopes.
    pub const fn new(share: f32) -> Self {
        Self { up: share, down: share }
    }

    /// One share for the way up, and one for the way down.
    pub const fn sloped(up: f32, down: f32) -> Self {
        Self { up, down }
    }

    /// Names the first share that is out of range.
    pub fn validate(&self) -> Result<(), CrowdError> {
        check_range("up", self.up, 0.01, 10.0).and(check_range("down", self.down, 0.01, 10.0)).map(drop)
    }
}
