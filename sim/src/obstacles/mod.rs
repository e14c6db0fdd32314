//! Things that agents steer round and routes know nothing of.

use glam::Vec3;
use throng_avoidance::MAX_MAGNITUDE;

use crate::base::archive::Archive;
use crate::base::handle::Slots;
use crate::model::{CrowdError, Obstacle, ObstacleId, ObstacleShape};

#[derive(Clone, Default)]
pub(crate) struct Obstacles {
    slots: Slots,
    ids: Vec<ObstacleId>,
    all: Vec<Obstacle>,
}

impl Obstacles {
    #[inline]
    pub fn ids(&self) -> &[ObstacleId] {
        &self.ids
    }

    /// In the order of [`ids`](Self::ids).
    #[inline]
    pub fn all(&self) -> &[Obstacle] {
        &self.all
    }

    fn row_of(&self, id: ObstacleId) -> Result<usize, CrowdError> {
        self.slots.row(id.0).ok_or(CrowdError::StaleObstacle(id))
    }

    pub fn get(&self, id: ObstacleId) -> Result<&Obstacle, CrowdError> {
        Ok(&self.all[self.row_of(id)?])
    }

    pub fn add(&mut self, obstacle: &Obstacle) -> Result<ObstacleId, CrowdError> {
        self.all.push(obstacle.checked()?);
        let id = ObstacleId(self.slots.insert(self.ids.len()));
        self.ids.push(id);
        Ok(id)
    }

    /// Returns the old one.
    pub fn replace(&mut self, id: ObstacleId, obstacle: &Obstacle) -> Result<Obstacle, CrowdError> {
        let row = self.row_of(id)?;
        Ok(std::mem::replace(&mut self.all[row], obstacle.checked()?))
    }

    pub fn remove(&mut self, id: ObstacleId) -> Result<Obstacle, CrowdError> {
        let row = self.row_of(id)?;
        self.slots.remove(id.0);
        self.ids.swap_remove(row);
        if let Some(moved) = self.ids.get(row) {
            self.slots.set_row(moved.0, row);
        }
        Ok(self.all.swap_remove(row))
    }

    /// Moves discs and spheres by their velocities.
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

    pub fn archive(&mut self, archive: &mut Archive<'_>) {
        archive.value("obstacle.id", &mut self.ids);
        archive.value("obstacle.shape", &mut self.all);
        self.slots.archive(archive, "obstacles.generations", "obstacles.free_slots");
    }

    pub fn finish_loading(&mut self) -> bool {
        self.ids.len() == self.all.len() && self.slots.link(self.ids.iter().map(|id| id.0))
    }
}
