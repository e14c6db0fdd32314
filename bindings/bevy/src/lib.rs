//! Throng's crowds in Bevy: add [`ThrongPlugin`], then put components on entities.
//!
//! A [`NavMeshSurface`] bakes every mesh that has a [`NavMeshSource`]. A [`NavMeshAgent`] walks on it to its
//! [`Destination`], over each [`NavMeshLink`] and round each [`NavMeshObstacle`]. Units are metres and seconds.

mod agent;
mod detail;
mod following;
mod interpolation;
mod messages;
mod parts;
mod prop;
mod saved;
mod sources;
mod space;
mod squad;
mod surface;

use std::ops::{Deref, DerefMut};

use bevy_app::{App, FixedUpdate, Plugin, RunFixedMainLoop, RunFixedMainLoopSystems};
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};
use throng::{Crowd, NavMesh};

pub use agent::{AgentEntities, AgentState, DesiredVelocity, Destination, NavMeshAgent};
pub use detail::LevelOfDetail;
pub use following::Follow;
pub use interpolation::Interpolated;
pub use messages::{AgentEvent, BakeWarning, GroupEvent, Refusal, ThrongError};
pub use prop::{Gangway, NavMeshLink, NavMeshObstacle};
pub use saved::SavedCrowd;
pub use sources::NavMeshSource;
pub use squad::{Face, GroupMember, GroupState, NavMeshGroup, Orders, Tags};
pub use surface::{NavMeshSurface, SurfaceEntities};
pub use throng;

/// Steps one crowd in `FixedUpdate`.
#[derive(Clone, Copy, Debug, Default)]
pub struct ThrongPlugin;

/// The plugin's work in `FixedUpdate`, in order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ThrongSystems {
    /// Bakes, and hands changed components to the crowd.
    Read,
    /// Steps the crowd by the fixed time step.
    Step,
    /// Writes transforms and [`AgentState`]s, and sends [`AgentEvent`]s and [`GroupEvent`]s.
    Write,
}

/// The crowd, for queries and for orders that have no component. Insert your own before adding the plugin
/// to start from baked data, without a mesh, or with other settings.
#[derive(Resource, Debug)]
pub struct ThrongCrowd(pub Crowd);

impl Default for ThrongCrowd {
    fn default() -> Self {
        Self(Crowd::new(NavMesh::new()))
    }
}

impl Deref for ThrongCrowd {
    type Target = Crowd;

    fn deref(&self) -> &Crowd {
        &self.0
    }
}

impl DerefMut for ThrongCrowd {
    fn deref_mut(&mut self) -> &mut Crowd {
        &mut self.0
    }
}

impl Plugin for ThrongPlugin {
    fn build(&self, app: &mut App) {
        let read =
            (surface::bake, prop::follow::<NavMeshLink>, prop::follow::<NavMeshObstacle>, agent::follow);
        let squads = (
            following::follow,
            squad::follow_groups,
            squad::follow_looks,
            detail::follow,
            squad::pass_on_orders,
        );
        app.init_resource::<ThrongCrowd>()
            .init_resource::<agent::AgentEntities>()
            .init_resource::<surface::SurfaceEntities>()
            .init_resource::<prop::Props<NavMeshLink>>()
            .init_resource::<prop::Props<NavMeshObstacle>>()
            .init_resource::<interpolation::Frame>()
            .add_message::<AgentEvent>()
            .add_message::<GroupEvent>()
            .add_message::<Refusal>()
            .add_message::<BakeWarning>()
            .add_observer(agent::remove)
            .add_observer(agent::disable)
            .add_observer(detail::remove)
            .add_observer(following::remove)
            .add_observer(squad::remove_group)
            .add_observer(squad::remove_member)
            .add_observer(squad::remove_face)
            .add_observer(squad::remove_tags)
            .configure_sets(
                FixedUpdate,
                (ThrongSystems::Read, ThrongSystems::Step, ThrongSystems::Write).chain(),
            )
            .add_systems(
                RunFixedMainLoop,
                (
                    interpolation::place::<false>.in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
                    interpolation::place::<true>.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
                )
                    .distributive_run_if(resource_exists::<Time<Fixed>>),
            )
            .add_systems(
                FixedUpdate,
                (
                    (read.chain(), squads.chain()).chain().in_set(ThrongSystems::Read),
                    step.in_set(ThrongSystems::Step),
                    (agent::write_back, agent::send_events, squad::write_back)
                        .chain()
                        .in_set(ThrongSystems::Write),
                ),
            );
    }
}

fn step(mut crowd: ResMut<ThrongCrowd>, time: Res<Time>) -> Result {
    Ok(crowd.step(time.delta_secs())?)
}
