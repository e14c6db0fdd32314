//! Things that agents steer round and routes know nothing of.

use glam::Vec3;
use throng_avoidance::{Agent, AvoidanceLayers, Keep, Outline, Space};

use super::error::{CrowdError, check_range, check_vector};
use crate::base::stored::{DecodeError, Stored};

/// The form of an [`Obstacle`]. Lengths are in metres.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ObstacleShape {
    /// A static outline that walkers do not cross. Flyers do not see it.
    Outline(Outline),
    /// An upright cylinder that walkers steer round.
    Disc {
        /// The middle of its base.
        center: Vec3,
        /// Its radius.
        radius: f32,
        /// Its height.
        height: f32,
    },
    /// A ball that flyers steer round.
    Sphere {
        /// Its middle.
        center: Vec3,
        /// Its radius.
        radius: f32,
    },
}

/// Something to steer round. Route searches do not see it, and a moving one can be pressed into in a crush:
/// carve the mesh for whatever must block.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Obstacle {
    /// Its form and place.
    pub shape: ObstacleShape,
    /// Metres per second. Each step moves a disc or a sphere by it; an outline cannot have one.
    pub velocity: Vec3,
    /// The avoidance layers that it is on.
    pub layers: AvoidanceLayers,
}

impl Obstacle {
    /// A static outline, on the outline's layers.
    pub fn outline(outline: Outline) -> Self {
        Self { layers: outline.layers(), shape: ObstacleShape::Outline(outline), velocity: Vec3::ZERO }
    }

    /// A cylinder that stands on `center`.
    pub fn disc(center: impl Into<Vec3>, radius: f32, height: f32) -> Self {
        Self::at_rest(ObstacleShape::Disc { center: center.into(), radius, height })
    }

    /// A ball round `center`.
    pub fn sphere(center: impl Into<Vec3>, radius: f32) -> Self {
        Self::at_rest(ObstacleShape::Sphere { center: center.into(), radius })
    }

    fn at_rest(shape: ObstacleShape) -> Self {
        Self { shape, velocity: Vec3::ZERO, layers: AvoidanceLayers::DEFAULT }
    }

    /// Sets [`velocity`](Self::velocity).
    #[must_use]
    pub fn with_velocity(mut self, velocity: impl Into<Vec3>) -> Self {
        self.velocity = velocity.into();
        self
    }

    /// Sets [`layers`](Self::layers).
    #[must_use]
    pub fn with_layers(mut self, layers: AvoidanceLayers) -> Self {
        self.layers = layers;
        self
    }

    pub(crate) fn checked(&self) -> Result<Self, CrowdError> {
        check_vector("velocity", self.velocity)?;
        let mut checked = self.clone();
        if let ObstacleShape::Outline(outline) = &mut checked.shape {
            if self.velocity != Vec3::ZERO {
                return Err(CrowdError::WrongState("an outline cannot have a velocity"));
            }
            *outline = outline.clone().with_layers(self.layers);
        } else if let Some((_, body)) = self.as_agent() {
            check_vector("center", body.position)?;
            check_range("radius", body.radius, 1e-3, 1e4)?;
            check_range("height", body.height, 1e-3, 1e4)?;
        }
        Ok(checked)
    }

    /// To avoidance, a disc or a sphere is an agent that never gives way.
    pub(crate) fn as_agent(&self) -> Option<(Space, Agent)> {
        let (space, center, radius, height) = match self.shape {
            ObstacleShape::Outline(_) => return None,
            ObstacleShape::Disc { center, radius, height } => (Space::Flat, center, radius, height),
            ObstacleShape::Sphere { center, radius } => (Space::Volume, center, radius, radius),
        };
        let mut agent = Agent::at(center);
        (agent.radius, agent.height, agent.layers, agent.immovable) = (radius, height, self.layers, true);
        (agent.velocity, agent.desired_velocity, agent.max_speed) = (self.velocity, self.velocity, 0.0);
        Some((space, agent))
    }

    pub(crate) fn as_outline(&self) -> Option<&Outline> {
        if let ObstacleShape::Outline(outline) = &self.shape { Some(outline) } else { None }
    }
}

impl Stored for Obstacle {
    /// The shape's number, its points, radius and height, and then the velocity and the layers.
    type Wire = (u8, Vec<<Vec3 as Stored>::Wire>, u32, u32, <Vec3 as Stored>::Wire, u32);

    fn to_wire(&self) -> Self::Wire {
        let (number, points, radius, height) = match self.shape {
            ObstacleShape::Disc { center, radius, height } => (0, vec![center], radius, height),
            ObstacleShape::Sphere { center, radius } => (1, vec![center], radius, 0.0),
            ObstacleShape::Outline(ref outline) => (
                if outline.keep() == Keep::Out { 2 } else { 3 },
                outline.points().to_vec(),
                0.0,
                outline.height(),
            ),
        };
        (number, points.to_wire(), radius.to_wire(), height.to_wire(), self.velocity.to_wire(), self.layers.0)
    }

    fn from_wire(
        (number, points, radius, height, velocity, layers): Self::Wire,
    ) -> Result<Self, DecodeError> {
        const INVALID: DecodeError = DecodeError("an obstacle is invalid");
        let (points, radius, height) =
            (Vec::<Vec3>::from_wire(points)?, f32::from_wire(radius)?, f32::from_wire(height)?);
        let outline = |keep| Outline::new(points.iter().copied(), height, keep).map_err(|_| INVALID);
        let shape = match (number, points.as_slice()) {
            (0, &[center]) => ObstacleShape::Disc { center, radius, height },
            (1, &[center]) => ObstacleShape::Sphere { center, radius },
            (2, _) => ObstacleShape::Outline(outline(Keep::Out)?),
            (3, _) => ObstacleShape::Outline(outline(Keep::In)?),
            _ => return Err(INVALID),
        };
        let obstacle = Self { shape, velocity: Vec3::from_wire(velocity)?, layers: AvoidanceLayers(layers) };
        obstacle.checked().map_err(|_| INVALID)
    }
}
