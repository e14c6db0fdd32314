//! The plain types of the public API: settings, events, statuses and errors.

mod crowd_settings;
mod error;
mod event;
mod hand_off;
mod ids;
mod obstacle;
mod settings;
mod stats;
mod status;
mod traffic;

pub use crowd_settings::CrowdSettings;
pub use error::CrowdError;
pub(crate) use error::{check_range, check_vector};
pub use event::{Event, EventKind};
pub use hand_off::{Boundary, HandOff, Withheld};
pub use ids::{AgentId, ObstacleId};
pub use obstacle::{Obstacle, ObstacleShape};
pub use settings::{AgentSettings, Body, Movement, Preset};
pub use stats::{Phase, Stats, Timings};
pub use status::{AgentStatus, LinkCrossing};
pub use traffic::Traffic;
