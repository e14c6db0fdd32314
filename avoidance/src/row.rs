//! An agent as the kernels read it.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::lanes::Quad;
use crate::{Agent, MAX_NEIGHBOURS, Model, Space};

/// Where empty slots stand: out of every range, yet with a finite square.
pub(crate) const FAR: f32 = 1e18;

/// The quads of a [`Row`], as lanes load them.
pub(crate) mod part {
    /// x, y, velocity x, velocity y.
    pub const MOTION: usize = 0;
    /// Wish x, wish y, radius, rank.
    pub const INTENT: usize = 1;
    /// Bottom, top, layers, mask.
    pub const PRESENCE: usize = 2;
    /// Neighbours, range, key, whether it is plain ORCA.
    pub const SEARCH: usize = 3;
    /// Top speed, acceleration, time horizon, time gap.
    pub const LIMITS: usize = 4;
    /// Velocity z, wish z, wall time horizon, whether the slot is filled.
    pub const VERTICAL: usize = 5;
}

pub(crate) type Table = [[Quad; 6]];

/// Here x and y span the ground, and z is up.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Row {
    pub x: f32,
    pub y: f32,
    pub velocity: [f32; 2],

    pub wish: [f32; 2],
    pub radius: f32,
    /// The priority, or -1 for an immovable agent.
    pub rank: f32,

    /// For a sphere, both are its centre.
    pub bottom: f32,
    pub top: f32,
    pub layers: u32,
    pub mask: u32,

    pub neighbours: u32,
    pub range: f32,
    pub key: u32,
    pub is_orca: u32,

    pub max_speed: f32,
    pub acceleration: f32,
    pub time_horizon: f32,
    pub time_gap: f32,

    pub velocity_z: f32,
    pub wish_z: f32,
    pub wall_time_horizon: f32,
    pub is_filled: u32,
}

impl Row {
    pub const EMPTY: Self = Self {
        x: FAR,
        y: FAR,
        velocity: [0.0; 2],
        wish: [0.0; 2],
        radius: 1.0,
        rank: -1.0,
        bottom: 0.0,
        top: 0.0,
        layers: 0,
        mask: 0,
        neighbours: 0,
        range: 0.0,
        key: 0,
        is_orca: 0,
        max_speed: 0.0,
        acceleration: 0.0,
        time_horizon: 1.0,
        time_gap: 0.0,
        velocity_z: 0.0,
        wish_z: 0.0,
        wall_time_horizon: 1.0,
        is_filled: 0,
    };

    #[inline(always)]
    pub fn new(agent: &Agent, key: u32, space: Space) -> Self {
        let Vec3 { x, y: bottom, z: y } = agent.position;
        Self {
            x,
            y,
            velocity: [agent.velocity.x, agent.velocity.z],
            wish: [agent.desired_velocity.x, agent.desired_velocity.z],
            radius: agent.radius,
            rank: if agent.immovable { -1.0 } else { f32::from(agent.priority) },
            bottom,
            top: if space == Space::Flat { bottom + agent.height } else { bottom },
            layers: agent.layers.0,
            mask: agent.mask.0,
            neighbours: if agent.immovable { 0 } else { agent.neighbours.min(MAX_NEIGHBOURS) },
            range: agent.neighbour_range,
            key,
            is_orca: u32::from(agent.model == Model::Orca),
            max_speed: agent.max_speed,
            acceleration: if agent.acceleration > 0.0 { agent.acceleration } else { FAR },
            time_horizon: agent.time_horizon,
            time_gap: agent.time_gap,
            velocity_z: agent.velocity.y,
            wish_z: agent.desired_velocity.y,
            wall_time_horizon: agent.wall_time_horizon,
            is_filled: 1,
        }
    }
}
