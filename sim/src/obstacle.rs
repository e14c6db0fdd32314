//! Things that agents steer round and routes know nothing of.

use glam::Vec3;
use throng_avoidance::{Agent, AvoidanceLayers, MAX_MAGNITUDE, Outline, Space};

use crate::error::{check_range, check_vector};
use crate::snapshot::record;
use crate::state::{Slots, handle};
use crate::{Crowd, CrowdError};

handle! {
    /// Names one obstacle. After the obstacle is removed it is refused, and never names another.
    ObstacleId
}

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

/// Something to steer round. It never changes a route, and a moving one can be pressed into in a crush:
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

record!(Obstacle { shape, velocity, layers });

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

    fn checked(&self) -> Result<Self, CrowdError> {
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

#[derive(Clone, Default)]
pub(crate) struct Obstacles {
    slots: Slots,
    pub ids: Vec<ObstacleId>,
    pub all: Vec<Obstacle>,
}

record!(Obstacles { slots, ids, all });

impl Obstacles {
    fn row_of(&self, obstacle: ObstacleId) -> Result<usize, CrowdError> {
        self.slots.row(obstacle.0).ok_or(CrowdError::StaleObstacle(obstacle))
    }

    pub fn advance(&mut self, dt: f32) {
        for obstacle in &mut self.all {
            if let ObstacleShape::Disc { center, .. } | ObstacleShape::Sphere { center, .. } =
                &mut obstacle.shape
            {
                *center = (*center + obstacle.velocity * dt)
                    .clamp(Vec3::splat(-MAX_MAGNITUDE), Vec3::splat(MAX_MAGNITUDE));
            }
        }
    }

    pub fn is_sound(&self) -> bool {
        self.ids.len() == self.all.len()
            && self.slots.matches(self.ids.iter().map(|id| id.0))
            && self.all.iter().all(|obstacle| obstacle.checked().is_ok())
    }
}

impl Crowd {
    /// Adds an obstacle for avoidance.
    pub fn add_obstacle(&mut self, obstacle: &Obstacle) -> Result<ObstacleId, CrowdError> {
        let obstacle = obstacle.checked()?;
        self.wake_for(&obstacle);
        let obstacles = &mut self.state.rest.obstacles;
        let id = ObstacleId(obstacles.slots.insert(obstacles.all.len()));
        obstacles.ids.push(id);
        obstacles.all.push(obstacle);
        Ok(id)
    }

    /// An obstacle as it is now.
    pub fn obstacle(&self, obstacle: ObstacleId) -> Result<&Obstacle, CrowdError> {
        let obstacles = &self.state.rest.obstacles;
        Ok(&obstacles.all[obstacles.row_of(obstacle)?])
    }

    /// Every obstacle.
    pub fn obstacles(&self) -> impl ExactSizeIterator<Item = (ObstacleId, &Obstacle)> {
        self.state.rest.obstacles.ids.iter().copied().zip(&self.state.rest.obstacles.all)
    }

    /// Moves or otherwise changes an obstacle.
    pub fn set_obstacle(&mut self, id: ObstacleId, obstacle: &Obstacle) -> Result<(), CrowdError> {
        let (row, obstacle) = (self.state.rest.obstacles.row_of(id)?, obstacle.checked()?);
        self.wake_for(&obstacle);
        let old = std::mem::replace(&mut self.state.rest.obstacles.all[row], obstacle);
        self.wake_for(&old);
        Ok(())
    }

    /// Takes an obstacle out for good.
    pub fn remove_obstacle(&mut self, obstacle: ObstacleId) -> Result<(), CrowdError> {
        let obstacles = &mut self.state.rest.obstacles;
        let row = obstacles.row_of(obstacle)?;
        obstacles.slots.remove(obstacle.0);
        obstacles.ids.swap_remove(row);
        let old = obstacles.all.swap_remove(row);
        if let Some(moved) = obstacles.ids.get(row) {
            obstacles.slots.set_row(moved.0, row);
        }
        self.wake_for(&old);
        Ok(())
    }

    /// Outlines reach avoidance as the agents' own walls, so a change to one is a change to them.
    fn wake_for(&mut self, obstacle: &Obstacle) {
        if obstacle.as_outline().is_some() {
            self.state.agents.calms.fill(0);
        }
    }
}
