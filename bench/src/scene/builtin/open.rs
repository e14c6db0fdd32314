//! Scenes with nothing in the way but other agents.

use std::f32::consts::TAU;

use glam::Vec3;

use super::rooms::flat_level;
use super::{JitteredGrid, walkers};
use crate::random::Random;
use crate::scene::{AgentKeys, Bake, Bounds, Group, MovementName, NonNegative, Point, Positive, Scene};

/// A jittered grid at `density` agents per m², each bound for a point at least half the plaza away.
pub fn plaza(agents: usize, density: f32, random: &mut Random) -> Scene {
    const RADIUS: f32 = 0.5;
    const MARGIN: f32 = 8.0;
    let step = 1.0 / density.sqrt();
    let grid = JitteredGrid::square(agents, step, 0.45 * (step - 2.0 * RADIUS));
    let starts = grid.points(agents, random);
    let half = grid.width() / 2.0;
    let far_goal = |start: &Point| loop {
        let goal = Point::ground(random.between(-half, half), random.between(-half, half));
        if goal.0.distance(start.0) >= half {
            break goal;
        }
    };
    let goals = starts.iter().map(far_goal).collect();
    let edge = half + MARGIN;
    Scene {
        level: flat_level(&[&[[-edge, -edge], [edge, -edge], [edge, edge], [-edge, edge]]]),
        // Open ground needs no fine voxels; these make tiles of 32 m.
        bake: Bake { cell_size: Some(Positive(0.5)), tile_size: Some(64), ..Bake::default() },
        agent: AgentKeys {
            neighbours: Some(10.into()),
            neighbour_range: Some(NonNegative(5.0).into()),
            time_horizon: Some(Positive(2.0).into()),
            ..walkers(RADIUS)
        },
        groups: vec![Group::travelling(starts, goals)],
        ..Scene::default()
    }
}

/// Flyers that wander through a cube of air.
pub fn swarm(agents: usize, _: &mut Random) -> Scene {
    const CUBIC_METRES_EACH: f32 = 20.0;
    let half = Vec3::splat(libm::cbrtf(agents.max(8) as f32 * CUBIC_METRES_EACH) / 2.0);
    Scene {
        agent: AgentKeys { movement: Some(MovementName::Fly), ..AgentKeys::default() },
        groups: vec![Group { within: Some(Bounds::new(-half, half)), ..Group::wanderers(agents) }],
        ..Scene::default()
    }
}

/// An exact ring of agents, each bound for the opposite point.
pub fn circle(agents: usize, _: &mut Random) -> Scene {
    const SPACING: f32 = 1.2;
    let radius = (agents as f32 * SPACING / TAU).max(5.0);
    let on_ring = |index: usize| {
        let (sin, cos) = libm::sincosf(TAU * index as f32 / agents as f32);
        Point::ground(radius * cos, radius * sin)
    };
    let starts: Vec<Point> = (0..agents).map(on_ring).collect();
    let goals = starts.iter().map(|start| Point::ground(-start.0.x, -start.0.z)).collect();
    Scene {
        duration: NonNegative(40.0 + 4.0 * radius),
        agent: walkers(0.3),
        groups: vec![Group::travelling(starts, goals)],
        ..Scene::default()
    }
}

/// A square of agents that all make for its centre.
pub fn shared_goal(agents: usize, random: &mut Random) -> Scene {
    let grid = JitteredGrid::square(agents, 1.3, 0.25);
    Scene {
        duration: NonNegative(30.0 + grid.width()),
        agent: walkers(0.3),
        groups: vec![Group::travelling(grid.points(agents, random), vec![Point::default()])],
        ..Scene::default()
    }
}
