//! What the solver is told about each agent.

use glam::{Vec2, Vec3};

use crate::AvoidanceError;

/// The most neighbours that one agent can ask for.
pub const MAX_NEIGHBOURS: u32 = 64;

/// The largest coordinate, length, speed or time that is accepted, in metres and seconds.
pub const MAX_MAGNITUDE: f32 = 1e6;

/// How an agent chooses its velocity among its neighbours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Model {
    /// ORCA half-planes with some give, inside hard limits that keep bodies apart. Agents pass on the
    /// right unless the solver [keeps left](crate::Solver::set_keep_left), and whoever is behind does most of
    /// the dodging.
    #[default]
    Crowd,
    /// The algorithm of van den Berg, Guy, Lin and Manocha, "Reciprocal n-Body Collision Avoidance".
    /// In 3D it is the same as [`Model::Crowd`].
    Orca,
    /// [`Model::Crowd`], but it follows as measured people do: it slows gradually as the gap ahead closes, and is not
    /// hurried from behind. In 3D it is the same as that.
    Pedestrian,
}

/// One agent's state and wish for one step. Y is up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Agent {
    /// Metres: the feet of a flat agent, the centre of a sphere.
    pub position: Vec3,
    /// The velocity that it has now, in metres per second.
    pub velocity: Vec3,
    /// The velocity that it would take if it were alone, in metres per second.
    pub desired_velocity: Vec3,
    /// Metres.
    pub radius: f32,
    /// Metres. Flat agents avoid each other only where their heights meet.
    pub height: f32,
    /// Metres per second.
    pub max_speed: f32,
    /// Metres per second squared; 0 is no limit. Not hitting anything comes first.
    pub acceleration: f32,
    /// How many of the nearest agents it avoids, up to [`MAX_NEIGHBOURS`].
    pub neighbours: u32,
    /// Metres between centres. A body more than twice this agent's radius counts as nearer by the excess.
    /// Except for [`Model::Orca`], one of under half its radius counts as further by three times the shortfall.
    /// A [`Model::Crowd`] agent sees at least four of its radii far, and whoever it could run into in one step at its own
    /// speed.
    pub neighbour_range: f32,
    /// How far it looks ahead for other agents, in seconds.
    pub time_horizon: f32,
    /// How far it looks ahead for walls, in seconds.
    pub wall_time_horizon: f32,
    /// The seconds that it leaves to whoever walks ahead. Spheres and [`Model::Orca`] ignore it.
    pub time_gap: f32,
    /// It dodges only agents whose number is the same or lower. A [`Model::Crowd`] agent still stops at the bodies of
    /// the others.
    pub priority: u8,
    /// It keeps its desired velocity, and everyone whose mask allows takes the whole dodge.
    pub immovable: bool,
    /// The layers that it is on.
    pub layers: AvoidanceLayers,
    /// The layers that it avoids.
    pub mask: AvoidanceLayers,
    /// How it chooses.
    pub model: Model,
}

impl Default for Agent {
    #[inline]
    fn default() -> Self {
        Self {
            position: Vec3::ZERO,
            velocity: Vec3::ZERO,
            desired_velocity: Vec3::ZERO,
            radius: 0.5,
            height: 2.0,
            max_speed: 3.5,
            acceleration: 0.0,
            neighbours: 10,
            neighbour_range: 5.0,
            time_horizon: 2.0,
            wall_time_horizon: 0.25,
            time_gap: 0.07,
            priority: 50,
            immovable: false,
            layers: AvoidanceLayers::DEFAULT,
            mask: AvoidanceLayers::ALL,
            model: Model::Crowd,
        }
    }
}

impl Agent {
    /// A default agent at rest at `position`.
    pub fn at(position: impl Into<Vec3>) -> Self {
        Self { position: position.into(), ..Self::default() }
    }

    /// The name of the first field that is not finite or is out of range.
    pub(crate) fn invalid_field(&self) -> Option<&'static str> {
        let vector = |value: Vec3| value.abs().cmple(Vec3::splat(MAX_MAGNITUDE)).all();
        let size = |value: f32| (0.0..=MAX_MAGNITUDE).contains(&value);
        let positive = |value: f32| (1e-4..=MAX_MAGNITUDE).contains(&value);
        let checks = [
            ("position", vector(self.position)),
            ("velocity", vector(self.velocity)),
            ("desired_velocity", vector(self.desired_velocity)),
            ("radius", positive(self.radius)),
            ("height", positive(self.height)),
            ("max_speed", size(self.max_speed)),
            ("acceleration", size(self.acceleration)),
            ("neighbours", self.neighbours <= MAX_NEIGHBOURS),
            ("neighbour_range", size(self.neighbour_range)),
            ("time_horizon", positive(self.time_horizon)),
            ("wall_time_horizon", positive(self.wall_time_horizon)),
            ("time_gap", size(self.time_gap)),
        ];
        checks.into_iter().find(|(_, valid)| !valid).map(|(field, _)| field)
    }

    pub(crate) fn validate(&self, index: usize) -> Result<(), AvoidanceError> {
        self.invalid_field().map_or(Ok(()), |field| Err(AvoidanceError::InvalidAgent { index, field }))
    }
}

/// 32 bits that say who steers round whom. They have nothing to do with routes or physics.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AvoidanceLayers(pub u32);

impl AvoidanceLayers {
    /// No layer.
    pub const NONE: Self = Self(0);
    /// The first layer, which agents and obstacles start on.
    pub const DEFAULT: Self = Self(1);
    /// Every layer.
    pub const ALL: Self = Self(u32::MAX);

    /// Whether the two share a layer.
    #[inline]
    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// A segment that one flat agent must not cross, in (x, z).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Wall {
    /// One end, in metres. The open side is to the right when looking from here to `to`, seen from above.
    pub from: Vec2,
    /// The other end, in metres.
    pub to: Vec2,
    /// The metres that the agent's centre stays away: 0 for the edge of a navigation mesh, which has
    /// the radius built in, and the agent's radius for anything else.
    pub clearance: f32,
}

impl Wall {
    /// Nearer than this to a wall or its end, the direction to it is noise: metres, and a share of the distance from the
    /// origin if that is more.
    #[doc(hidden)]
    pub const TOUCHING: [f32; 2] = [2e-3, 1e-6];

    /// See the fields for units and sides.
    #[inline]
    pub fn new(from: impl Into<Vec2>, to: impl Into<Vec2>, clearance: f32) -> Self {
        Self { from: from.into(), to: to.into(), clearance }
    }
}
