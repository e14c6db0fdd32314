//! The plain types of the public API: settings, events, statuses and errors.

mod agent_query;
mod area_speed;
mod crowd_settings;
mod detail;
mod error;
mod event;
mod facing;
mod group;
mod hand_off;
mod ids;
mod obstacle;
mod order;
mod settings;
mod stats;
mod status;
mod traffic;

pub use agent_query::AgentQuery;
pub use area_speed::AreaSpeed;
pub use crowd_settings::CrowdSettings;
pub use detail::Detail;
pub use error::CrowdError;
pub(crate) use error::{check_direction, check_range, check_vector};
pub use event::{Event, EventKind};
pub use facing::Facing;
pub use group::{Formation, GroupEvent, GroupEventKind, GroupSettings, GroupStatus};
pub use hand_off::{Boundary, HandOff, Withheld};
pub use ids::{AgentId, GroupId, ObstacleId};
pub use obstacle::{Obstacle, ObstacleShape};
pub use order::Order;
pub(crate) use order::OrderKind;
pub use settings::{AgentSettings, Body, Movement, Preset};
pub use stats::{Phase, Stats, Timings};
pub use status::{AgentStatus, LinkCrossing};
pub use traffic::Traffic;
