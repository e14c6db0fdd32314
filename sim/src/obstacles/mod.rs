//! Things that agents steer round and route searches know nothing of.

mod index;

use std::sync::{Arc, OnceLock};

use glam::Vec3;
use throng_avoidance::MAX_MAGNITUDE;

pub(crate) use self::index::OutlineIndex;
use crate::base::archive::Archive;
use crate::base::handle::Slots;
use crate::model::{CrowdError, Obstacle, ObstacleId, ObstacleShape};

#[derive(Clone, Default)]
pub(crate) struct Obstacles {
    slots: Slots,
    ids: Vec<ObstacleId>,
    all: Vec<Obstacle>,
    /// Both follow from that: the rows of the discs and spheres, and where the outlines are.
    round: Vec<u32>,
    index: Arc<OnceLock<OutlineIndex>>,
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

    /// The rows of the discs and spheres.
    #[inline]
    pub fn round(&self) -> &[u32] {
        &self.round
    }

    #[inline]
    pub fn outlines(&self) -> &OutlineIndex {
        self.index.get_or_init(|| OutlineIndex::new(&self.all))
    }

    /// Lists what is in `row` now. `was_outline` is about what it held before.
    fn note(&mut self, row: usize, was_outline: bool) {
        let is_outline = self.all.get(row).map(|obstacle| obstacle.as_outline().is_some());
        if was_outline || is_outline == Some(true) {
            self.index = Arc::default();
        }
        match (self.round.binary_search(&(row as u32)), is_outline == Some(false)) {
            (Ok(place), false) => _ = self.round.remove(place),
            (Err(place), true) => self.round.insert(place, row as u32),
            _ => {}
        }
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
        self.note(self.all.len() - 1, false);
        Ok(id)
    }

    /// Returns the old one.
    pub fn replace(&mut self, id: ObstacleId, obstacle: &Obstacle) -> Result<Obstacle, CrowdError> {
        let row = self.row_of(id)?;
        let old = std::mem::replace(&mut self.all[row], obstacle.checked()?);
        self.note(row, old.as_outline().is_some());
        Ok(old)
    }

    pub fn remove(&mut self, id: ObstacleId) -> Result<Obstacle, CrowdError> {
        let row = self.row_of(id)?;
        self.slots.remove(id.0);
        self.ids.swap_remove(row);
        if let Some(moved) = self.ids.get(row) {
            self.slots.set_row(moved.0, row);
        }
        let old = self.all.swap_remove(row);
        self.note(self.all.len(), false);
        self.note(row, old.as_outline().is_some());
        Ok(old)
    }

    /// Moves discs and spheres by their velocities.
    pub fn advance(&mut self, dt: f32) {
        for &row in &self.round {
            let obstacle = &mut self.all[row as usize];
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
        (0..self.all.len()).for_each(|row| self.note(row, false));
        self.ids.len() == self.all.len() && self.slots.link(self.ids.iter().map(|id| id.0))
    }
}
