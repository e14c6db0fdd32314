//! What every agent has, whatever it is doing: a handle, a body on the ground, a velocity and settings.

mod body;
mod cadence;
mod expiry;
mod four_bodies;
mod heading;
mod labels;
mod occupancy;
mod outbox;
mod placing;
mod profile;
mod query;
mod sleep;
mod store;
mod table;

pub(crate) use body::{AgentBody, Clearance, Control, Traits};
pub(crate) use cadence::{Beat, Cadence};
pub(crate) use expiry::Expiry;
pub(crate) use four_bodies::FourBodies;
pub(crate) use heading::{Courses, angle_to};
pub(crate) use occupancy::Occupancy;
pub(crate) use outbox::Outbox;
pub(crate) use profile::{Profile, Profiles};
pub(crate) use query::NavQuery;
pub(crate) use sleep::Sleep;
pub(crate) use store::Agents;
pub(crate) use table::{AgentRow, AgentRows, Intent};
