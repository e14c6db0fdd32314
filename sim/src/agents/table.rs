//! The columns that every agent has.

use glam::Vec3;
use throng_nav::SurfaceId;

use super::body::{AgentBody, Clearance};
use super::cadence::{Beat, Cadence};
use super::expiry::Expiry;
use super::heading::Heading;
use super::sleep::Sleep;
use crate::base::columns::columns;
use crate::model::AgentId;

/// What the `steer` phase hands to avoidance.
#[derive(Clone, Copy, Default)]
pub(crate) struct Intent {
    /// The desired velocity.
    pub velocity: Vec3,
    /// Its walls, among those of its chunk.
    pub first_wall: u32,
    pub wall_count: u32,
    /// What it shows those who touch it, as [`crate::yielding::neighbour_flags`] has it.
    pub neighbour_flags: u8,
    /// Whether traffic has it in the queue of a doorway.
    pub is_queueing: bool,
    pub beat: Beat,
}

columns! {
    AgentTable, AgentRows, AgentRow {
        ids / id: AgentId = AgentId::NOBODY,
        positions / position: Vec3 = Vec3::ZERO,
        /// What the next step applies.
        velocities / velocity: Vec3 = Vec3::ZERO,
        expiries / expiry: Expiry = Expiry::default(),
        bodies / body: AgentBody = AgentBody::BLANK,
        clearances / clearance: Clearance = Clearance::default(),
        /// On uneven ground, the triangle that it was last on.
        triangles / triangle: u32 = 0,
        intents / intent: Intent = Intent::default(),
        headings / heading: Heading = Heading::default(),
        /// Whether somebody all but touched it in the last step.
        in_company / is_in_company: bool = false,
        sleeps / sleep: Sleep = Sleep::default(),
        cadences / cadence: Cadence = Cadence::default(),
        /// The host's velocity, while it drives the agent.
        drives / drive: Vec3 = Vec3::ZERO,
        /// The surface that it last stood on.
        surfaces / surface: Option<SurfaceId> = None,
    }
}
