//! Adding, changing and removing obstacles.

use super::crowd::Crowd;
use crate::model::{CrowdError, Obstacle, ObstacleId};

impl Crowd {
    /// Adds an obstacle for avoidance.
    ///
    /// ```
    /// # let mut crowd = throng::Crowd::without_mesh();
    /// let cart = throng::Obstacle::disc([0.0, 0.0, 0.0], 1.0, 2.0).with_velocity([2.0, 0.0, 0.0]);
    /// let cart = crowd.add_obstacle(&cart)?;
    /// crowd.step(0.5)?; // it rolls on by itself
    /// crowd.remove_obstacle(cart)?;
    /// # Ok::<(), throng::CrowdError>(())
    /// ```
    pub fn add_obstacle(&mut self, obstacle: &Obstacle) -> Result<ObstacleId, CrowdError> {
        let id = self.world.obstacles.add(obstacle)?;
        self.wake_for(obstacle);
        Ok(id)
    }

    /// An obstacle as it is now.
    pub fn obstacle(&self, obstacle: ObstacleId) -> Result<&Obstacle, CrowdError> {
        self.world.obstacles.get(obstacle)
    }

    /// Every obstacle.
    pub fn obstacles(&self) -> impl ExactSizeIterator<Item = (ObstacleId, &Obstacle)> {
        self.world.obstacles.ids().iter().copied().zip(self.world.obstacles.all())
    }

    /// Moves or otherwise changes an obstacle.
    pub fn set_obstacle(&mut self, id: ObstacleId, obstacle: &Obstacle) -> Result<(), CrowdError> {
        let old = self.world.obstacles.replace(id, obstacle)?;
        self.wake_for(&old);
        self.wake_for(obstacle);
        Ok(())
    }

    /// Takes an obstacle out for good.
    pub fn remove_obstacle(&mut self, obstacle: ObstacleId) -> Result<(), CrowdError> {
        let old = self.world.obstacles.remove(obstacle)?;
        self.wake_for(&old);
        Ok(())
    }

    /// Outlines reach avoidance as the agents' own walls, so a change to one is a change to them.
    fn wake_for(&mut self, obstacle: &Obstacle) {
        if let Some((low, high)) = obstacle.as_outline().map(|outline| outline.bounds()) {
            self.world.agents.stop_coasting_near(low, high);
            self.world.agents.wake_all();
        }
    }
}
