//! All that a renderer needs, in one call.

use std::f32::consts::{PI, TAU};

use glam::Vec3;

use super::crowd::Crowd;
use crate::base::frame::Frame;
use crate::base::profiler::zone;
use crate::model::{AgentId, AgentStatus, CrowdError, check_range};

/// Every agent as it is to be drawn, filled by [`Crowd::read_frame`]. Keep one, so that its memory is reused.
///
/// An agent's entry in each list is at [`AgentId::index`] for as long as it lives. Entries that are nobody's have no id,
/// are idle, and are otherwise all zeros, so their transforms draw nothing.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RenderFrame {
    /// Whose each entry is.
    pub ids: Vec<Option<AgentId>>,
    /// Metres.
    pub positions: Vec<Vec3>,
    /// Radians about the up axis, from +Z towards +X.
    pub headings: Vec<f32>,
    /// Metres per second.
    pub speeds: Vec<f32>,
    /// As they are now.
    pub statuses: Vec<AgentStatus>,
    /// For a model that faces +Z: the three rows of a 3×4 matrix, with the position in the last column. Empty unless the
    /// frame was made [`with_transforms`](Self::with_transforms).
    pub transforms: Vec<[f32; 12]>,
    has_transforms: bool,
}

impl RenderFrame {
    /// An empty frame that is to get [`transforms`](Self::transforms) too.
    pub fn with_transforms() -> Self {
        Self { has_transforms: true, ..Self::default() }
    }

    fn blank(&mut self, len: usize) {
        fn fill<T: Clone>(list: &mut Vec<T>, len: usize, blank: T) {
            list.clear();
            list.resize(len, blank);
        }
        fill(&mut self.ids, len, None);
        fill(&mut self.positions, len, Vec3::ZERO);
        fill(&mut self.headings, len, 0.0);
        fill(&mut self.speeds, len, 0.0);
        fill(&mut self.statuses, len, AgentStatus::Idle);
        fill(&mut self.transforms, if self.has_transforms { len } else { 0 }, [0.0; 12]);
    }
}

impl Crowd {
    /// Fills `frame` with the agents as they were `blend` of the way from the step before the last, at 0, to the last, at 1.
    /// One that was spawned or warped since is simply where it is.
    ///
    /// A crowd keeps that earlier step only from the first call on, so one that is never drawn does not pay for it.
    ///
    /// ```
    /// # let mut crowd = throng::Crowd::without_mesh();
    /// # let agent = crowd.spawn([0.0, 0.0, 0.0], &Default::default())?;
    /// # let (mut owed, frame_seconds) = (0.0, 0.05);
    /// const DT: f32 = 1.0 / 30.0;
    /// let mut frame = throng::RenderFrame::with_transforms();
    /// // Once a frame:
    /// owed += frame_seconds;
    /// while owed >= DT {
    ///     crowd.step(DT)?;
    ///     owed -= DT;
    /// }
    /// crowd.read_frame(owed / DT, &mut frame)?;
    /// assert_eq!(frame.ids[agent.index()], Some(agent));
    /// # Ok::<(), throng::CrowdError>(())
    /// ```
    #[doc(alias("interpolate", "instances", "render"))]
    pub fn read_frame(&self, blend: f32, frame: &mut RenderFrame) -> Result<(), CrowdError> {
        check_range("blend", blend, 0.0, 1.0)?;
        zone!("read frame");
        self.trail.want();
        frame.blank(self.world.agents.slots.end() as usize);
        for agent in self.agents() {
            let ([before, after], index) =
                (self.trail.ends(&self.world.agents, agent.row), agent.id().index());
            let wrapped = |angle: f32| if angle.abs() > PI { angle - TAU.copysign(angle) } else { angle };
            // Measured from the last step, so that a blend of 1 and an agent at rest are exact.
            let back = 1.0 - blend;
            let position = after.position + (before.position - after.position) * back;
            let heading = wrapped(after.heading + wrapped(before.heading - after.heading) * back);
            (frame.ids[index], frame.positions[index], frame.headings[index]) =
                (Some(agent.id()), position, heading);
            frame.speeds[index] = after.speed + (before.speed - after.speed) * back;
            frame.statuses[index] = agent.status();
            if let Some(transform) = frame.transforms.get_mut(index) {
                let ((sine, cosine), y) = (libm::sincosf(heading), agent.up());
                let z = Frame::new(y).to_world(Vec3::new(sine, 0.0, cosine));
                let x = y.cross(z);
                *transform =
                    [x.x, y.x, z.x, position.x, x.y, y.y, z.y, position.y, x.z, y.z, z.z, position.z];
            }
        }
        Ok(())
    }
}
