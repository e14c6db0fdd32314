//! Obstacles that come and go.

use anyhow::{Result, bail, ensure};
use glam::Vec3;
use throng::nav::Volume;
use throng::{Keep, Obstacle, Outline};

use crate::scene::{self, Bounds, Scene};

/// Metres, for a round obstacle that gives none.
const DEFAULT_HEIGHT: f32 = 2.0;

/// An obstacle and the ticks during which it stands.
#[derive(Clone)]
pub struct TimedObstacle {
    /// What it does.
    pub barrier: Barrier,
    /// The box round it.
    pub bounds: Bounds,
    /// Whether it is a cylinder.
    pub is_round: bool,
    /// The tick on which it appears.
    pub start: u64,
    /// The tick on which it goes.
    pub end: Option<u64>,
}

/// How an obstacle keeps agents out.
#[derive(Clone)]
pub enum Barrier {
    /// It cuts a hole in the mesh.
    Carved(Volume),
    /// Agents steer round it, and routes ignore it.
    Avoided(Obstacle),
}

impl TimedObstacle {
    pub(super) fn new(keys: &scene::Obstacle, scene: &Scene) -> Result<Self> {
        let carves = keys.carve.unwrap_or(scene.has_level());
        ensure!(scene.has_level() || !carves, "there is no [level] to carve; say `carve = false`");
        let (bounds, barrier) = match (keys.min, keys.max, keys.center, keys.radius) {
            (Some(min), Some(max), None, None) if keys.height.is_none() => {
                let bounds = Bounds::checked(min.0, max.0).map_err(anyhow::Error::msg)?;
                (bounds, cuboid(bounds, carves)?)
            }
            (None, None, Some(center), Some(radius)) => {
                let height = keys.height.map_or(DEFAULT_HEIGHT, |height| height.0);
                let bounds =
                    Bounds::new(center.0, center.0).grown(Vec3::new(radius.0, height / 2.0, radius.0));
                let barrier = if carves {
                    Barrier::Carved(Volume::cylinder(center.0, radius.0, height))
                } else {
                    Barrier::Avoided(Obstacle::disc(center.0.with_y(bounds.min.y), radius.0, height))
                };
                (bounds, barrier)
            }
            _ => bail!("give either `min` and `max`, or `center`, `radius` and perhaps `height`"),
        };
        let start = scene.tick_at(keys.start.map_or(0.0, |start| start.0));
        let end = keys.end.map(|end| scene.tick_at(end.0));
        ensure!(end.is_none_or(|end| end > start), "`end` must be at least a tick after `start`");
        Ok(Self { barrier, bounds, is_round: keys.center.is_some(), start, end })
    }

    /// Whether it is there on `tick`.
    pub fn stands(&self, tick: u64) -> bool {
        self.start <= tick && self.end.is_none_or(|end| tick < end)
    }

    /// Whether a body that stands at `foot` reaches well into it. One at the rim of the hole that it carves does not.
    pub fn touches(&self, foot: Vec3, radius: f32, height: f32) -> bool {
        let Bounds { min, max } = self.bounds;
        let distance = if self.is_round {
            (foot - (min + max) / 2.0).with_y(0.0).length() - self.bounds.size().x / 2.0
        } else {
            (foot - foot.clamp(min, max)).with_y(0.0).length()
        };
        foot.y < max.y && foot.y + height > min.y && distance < radius * 0.98
    }
}

fn cuboid(Bounds { min, max }: Bounds, carves: bool) -> Result<Barrier> {
    if carves {
        return Ok(Barrier::Carved(Volume::from_corners(min, max)));
    }
    let base = [min, min.with_x(max.x), max.with_y(min.y), min.with_z(max.z)];
    Ok(Barrier::Avoided(Obstacle::outline(Outline::new(base, max.y - min.y, Keep::Out)?)))
}
