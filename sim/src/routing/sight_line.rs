//! Noticing that lanes and pushes have put a wall between a walker and its corner, before it comes near that wall.

use std::f32::consts::TAU;

use super::route::Route;
use crate::agents::AgentBody;
use crate::base::frame::Frame;

/// The parts of a full turn in a [`SightLine`].
const STEPS: f32 = 65_536.0;

/// Radians. Without this, the longest legs would need the most looks, which are also the dearest.
const LEEWAY: f32 = 1.0 / 256.0;

/// The direction in which a walker last looked for its corner. While it keeps to that line, it need not look again.
#[derive(Clone, Copy, Default)]
pub(crate) struct SightLine(pub(super) u16);

impl SightLine {
    /// If the walker has strayed from this line by more than its radius and the leeway, takes the one that it is on and says so.
    #[inline(always)]
    pub fn renew(&mut self, route: &Route, body: &AgentBody) -> bool {
        let line = Frame::new(body.up()).to_ground(route.corner - body.foot());
        let bearing = (libm::atan2f(line.y, line.x) * (STEPS / TAU)) as i32 as u16;
        let radians = f32::from((bearing.wrapping_sub(self.0) as i16).unsigned_abs()) * (TAU / STEPS);
        let has_strayed = radians > LEEWAY && radians * line.length() > body.radius();
        self.0 = if has_strayed { bearing } else { self.0 };
        has_strayed
    }
}
