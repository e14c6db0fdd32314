//! Things that agents steer round and routes know nothing of.

use std::mem::MaybeUninit;

use throng::{AvoidanceLayers, Keep, Obstacle, Outline};

use crate::crowd::CROWDS;
use crate::error::{Outcome, ThrongResult, guard, invalid};
use crate::growable::{self, Growable};
use crate::memory::{array, give};
use crate::values::{ThrongCrowd, ThrongObstacleId, ThrongVec3};

/// An upright cylinder that walkers steer round.
pub const THRONG_OBSTACLE_DISC: u32 = 0;
/// A ball that flyers steer round.
pub const THRONG_OBSTACLE_SPHERE: u32 = 1;

/// Something to steer round. It never changes a route: carve the mesh for whatever must block.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongObstacle {
    /// `sizeof` this struct.
    pub size: u32,
    /// A `THRONG_OBSTACLE_` constant; a disc.
    pub shape: u32,
    /// The middle of a disc's base, or of a sphere, in metres.
    pub center: ThrongVec3,
    /// Metres; 0.5.
    pub radius: f32,
    /// A disc's height, in metres; 2.
    pub height: f32,
    /// Each step moves it by this, in metres per second; 0.
    pub velocity: ThrongVec3,
    /// The avoidance layers that it is on; 1.
    pub avoidance_layers: u32,
}

// SAFETY: it is `repr(C)`, starts with its size, has no padding, and any bits are valid.
unsafe impl Growable for ThrongObstacle {}

impl Default for ThrongObstacle {
    fn default() -> Self {
        Self {
            size: size_of::<Self>() as u32,
            shape: THRONG_OBSTACLE_DISC,
            center: ThrongVec3::default(),
            radius: 0.5,
            height: 2.0,
            velocity: ThrongVec3::default(),
            avoidance_layers: AvoidanceLayers::DEFAULT.0,
        }
    }
}

impl ThrongObstacle {
    fn to_rust(self) -> Outcome<Obstacle> {
        let obstacle = match self.shape {
            THRONG_OBSTACLE_DISC => Obstacle::disc(self.center, self.radius, self.height),
            THRONG_OBSTACLE_SPHERE => Obstacle::sphere(self.center, self.radius),
            other => return Err(invalid("shape", other, "one of its constants")),
        };
        Ok(obstacle.with_velocity(self.velocity).with_layers(AvoidanceLayers(self.avoidance_layers)))
    }
}

fn add(crowd: ThrongCrowd, obstacle: &Obstacle, id: Option<&mut MaybeUninit<ThrongObstacleId>>) -> Outcome {
    give("id", id, || CROWDS.write(crowd, |crowd| Ok(crowd.add_obstacle(obstacle)?.into())))
}

/// Sets the defaults. `size` is the struct's `sizeof`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_obstacle_init(obstacle: *mut ThrongObstacle, size: usize) -> ThrongResult {
    // SAFETY: the caller passes null or `size` bytes to write.
    guard(|| unsafe { growable::write_sized("obstacle", obstacle, size, ThrongObstacle::default()) })
}

/// Adds a disc or a sphere.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_obstacle_add(
    crowd: ThrongCrowd,
    obstacle: *const ThrongObstacle,
    id: Option<&mut MaybeUninit<ThrongObstacleId>>,
) -> ThrongResult {
    // SAFETY: the caller passes null or a struct that is as long as its `size` says.
    guard(|| add(crowd, &unsafe { growable::read("obstacle", obstacle) }?.to_rust()?, id))
}

/// Adds a static outline that rises `height` metres. Walkers stay outside it, or with `keep_in` inside.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_obstacle_add_outline(
    crowd: ThrongCrowd,
    points: *const ThrongVec3,
    count: usize,
    height: f32,
    keep_in: u32,
    avoidance_layers: u32,
    id: Option<&mut MaybeUninit<ThrongObstacleId>>,
) -> ThrongResult {
    guard(|| {
        // SAFETY: the caller passes null or an array that is as long as it says.
        let points = unsafe { array("points", points, count) }?;
        let keep = if keep_in == 0 { Keep::Out } else { Keep::In };
        let outline = Outline::new(points.iter().copied(), height, keep)?;
        add(crowd, &Obstacle::outline(outline.with_layers(AvoidanceLayers(avoidance_layers))), id)
    })
}

/// Moves an obstacle, or changes anything else about it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_obstacle_set(
    crowd: ThrongCrowd,
    id: ThrongObstacleId,
    obstacle: *const ThrongObstacle,
) -> ThrongResult {
    guard(|| {
        // SAFETY: the caller passes null or a struct that is as long as its `size` says.
        let obstacle = unsafe { growable::read("obstacle", obstacle) }?.to_rust()?;
        CROWDS.write(crowd, |crowd| Ok(crowd.set_obstacle(id.into(), &obstacle)?))
    })
}

/// Takes an obstacle out for good.
#[unsafe(no_mangle)]
pub extern "C" fn throng_obstacle_remove(crowd: ThrongCrowd, id: ThrongObstacleId) -> ThrongResult {
    guard(|| CROWDS.write(crowd, |crowd| Ok(crowd.remove_obstacle(id.into())?)))
}
