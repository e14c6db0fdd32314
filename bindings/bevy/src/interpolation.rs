//! Transforms between two steps.

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_time::{Fixed, Time};
use bevy_transform::components::Transform;
use throng::{Body, RenderFrame};

use crate::{AgentState, NavMeshAgent, ThrongCrowd};

/// Has an agent's `Transform` move smoothly from frame to frame, by being up to one step behind. In the fixed schedules it
/// is that of the last step. A body that the game moves is left alone.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Interpolated;

#[derive(Resource)]
pub(crate) struct Frame(RenderFrame);

impl Default for Frame {
    fn default() -> Self {
        Self(RenderFrame::with_transforms())
    }
}

/// With `IS_FOR_DRAWING`, as far behind as the clock says. Without, as of the last step.
pub(crate) fn place<const IS_FOR_DRAWING: bool>(
    crowd: Res<ThrongCrowd>,
    time: Res<Time<Fixed>>,
    mut frame: ResMut<Frame>,
    mut agents: Query<(&NavMeshAgent, &mut Transform, &mut AgentState), With<Interpolated>>,
) -> Result {
    if agents.is_empty() {
        return Ok(());
    }
    let frame = &mut frame.0;
    crowd.read_frame(if IS_FOR_DRAWING { time.overstep_fraction().min(1.0) } else { 1.0 }, frame)?;
    for (NavMeshAgent(settings), mut transform, mut state) in &mut agents {
        let Some(id) = state.id().filter(|&id| frame.ids.get(id.index()) == Some(&Some(id))) else {
            continue;
        };
        // What the game has written waits for the next step.
        if settings.body == Body::Host
            || (transform.translation, transform.rotation) != (state.translation, state.rotation)
        {
            continue;
        }
        let rows = &frame.transforms[id.index()];
        let [up, forward, position] =
            [1, 2, 3].map(|column| Vec3::new(rows[column], rows[column + 4], rows[column + 8]));
        let mut placed = transform.with_translation(position);
        if settings.angular_speed > 0.0 {
            placed.look_to(forward, up);
        }
        transform.set_if_neq(placed);
        (state.translation, state.rotation) = (placed.translation, placed.rotation);
    }
    Ok(())
}
