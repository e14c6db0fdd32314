//! The records that lanes load and transpose. Here x and y span the ground, and z is up.

use bytemuck::{Pod, Zeroable};

use crate::lanes::Quad;
use crate::{Agent, MAX_NEIGHBOURS, Model, Space};

/// Where empty slots stand: out of every range, yet with a finite square.
pub(crate) const FAR: f32 = 1e18;

/// Agents within this many of their summed radii are beside each other.
pub(crate) const BESIDE: f32 = 1.4;

/// The bits of [`Body::rank_and_flags`] that hold the agent's flags.
pub(crate) const FLAGS: u32 = 0xff;

/// The bits above those: it walks through agents of a higher rank, walls can hide it, it is in a queue, and it gives way.
pub(crate) const PLAIN_ORCA: u32 = 1 << 8;
pub(crate) const CONFINED: u32 = 1 << 9;
pub(crate) const QUEUEING: u32 = 1 << 10;
pub(crate) const GIVING_WAY: u32 = 1 << 11;

/// The next count the further steps for which it keeps its velocity.
pub(crate) const EXTRA_STEP: u32 = 1 << 12;
pub(crate) const EXTRA_STEPS: u32 = RANK_STEP - EXTRA_STEP;

/// The rest hold its rank.
pub(crate) const RANK_STEP: u32 = 1 << 20;
pub(crate) const RANK: u32 = !(RANK_STEP - 1);

/// All that a walker needs to know of a neighbour, in half a cache line.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Body {
    pub x: f32,
    pub y: f32,
    pub velocity: [f32; 2],

    pub wish: [f32; 2],
    pub radius: f32,
    /// Its kind's rank, its [`FLAGS`], and the bits between.
    pub rank_and_flags: u32,
}

impl Body {
    pub const EMPTY: Self =
        Self { x: FAR, y: FAR, velocity: [0.0; 2], wish: [0.0; 2], radius: 1.0, rank_and_flags: 0 };
}

/// What a sphere needs to know besides: z, velocity z and wish z.
pub(crate) type Vertical = [Quad; 2];

/// The settings that many agents share.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Kind {
    /// 0 for a sphere.
    pub height: f32,
    pub layers: u32,
    pub mask: u32,
    /// Within the bits of [`RANK`]. It rises with the priority, and is 0 for an immovable agent.
    pub rank: u32,
    pub neighbours: u32,
    pub range: f32,
    /// In the agent's own radii.
    pub shortest_range: f32,
    unused: u32,

    /// 0 is no limit.
    pub acceleration: f32,
    pub time_horizon: f32,
    pub time_gap: f32,
    pub wall_time_horizon: f32,
    pub is_orca: u32,
    pub is_pedestrian: u32,
    also_unused: [u32; 2],
}

impl Kind {
    /// The quads at which what the search reads and what the solver reads begin.
    pub const SEARCH: usize = 0;
    pub const LIMITS: usize = 2;

    /// That of an empty slot.
    pub fn nobody() -> Self {
        Self { time_horizon: 1.0, wall_time_horizon: 1.0, ..Self::zeroed() }
    }

    pub fn new(agent: &Agent, space: Space) -> Self {
        Self {
            height: if space == Space::Flat { agent.height } else { 0.0 },
            layers: agent.layers.0,
            mask: agent.mask.0,
            rank: if agent.immovable { 0 } else { (u32::from(agent.priority) + 1) * RANK_STEP },
            neighbours: if agent.immovable { 0 } else { agent.neighbours.min(MAX_NEIGHBOURS) },
            range: agent.neighbour_range,
            shortest_range: if agent.model == Model::Orca { 0.0 } else { 4.0 },
            acceleration: agent.acceleration,
            time_horizon: agent.time_horizon,
            time_gap: agent.time_gap,
            wall_time_horizon: agent.wall_time_horizon,
            is_orca: u32::from(agent.model == Model::Orca),
            is_pedestrian: u32::from(agent.model == Model::Pedestrian),
            ..Self::zeroed()
        }
    }
}
