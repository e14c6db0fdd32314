//! Flat scenes with walls.

use super::{JitteredGrid, walkers};
use crate::random::Random;
use crate::scene::{Bounds, Group, NonNegative, OnArrival, Point, Scene, Surface};

/// A floor from its outline, followed by the outlines of its holes.
pub fn flat_level(rings: &[&[[f32; 2]]]) -> Option<Surface> {
    let ring_text = |ring: &&[[f32; 2]]| {
        let points: Vec<String> = ring.iter().chain(ring.first()).map(|[x, z]| format!("{x} {z}")).collect();
        format!("({})", points.join(", "))
    };
    let rings: Vec<String> = rings.iter().map(ring_text).collect();
    Some(Surface { wkt: Some(format!("POLYGON ({})", rings.join(", "))), ..Surface::default() })
}

/// A handful of wanderers in an L-shaped enclosure with a shed and a well.
pub fn yard(agents: usize, _: &mut Random) -> Scene {
    let scale = (agents as f32 / 8.0).sqrt().max(1.0);
    let scaled = |ring: &[[f32; 2]]| ring.iter().map(|point| point.map(|v| v * scale)).collect::<Vec<_>>();
    let fence = scaled(&[[-9.0, -6.0], [9.0, -6.0], [9.0, 2.0], [4.0, 2.0], [4.0, 6.0], [-9.0, 6.0]]);
    let shed = scaled(&[[-6.0, -2.5], [-6.0, 2.0], [-3.0, 2.0], [-3.0, -2.5]]);
    let well = scaled(&[[2.0, -2.0], [3.0, -1.0], [4.0, -2.0], [3.0, -3.0]]);
    Scene {
        level: flat_level(&[&fence, &shed, &well]),
        agent: walkers(0.3),
        groups: vec![Group::wanderers(agents)],
        ..Scene::default()
    }
}

/// Two packed crowds that swap ends of a corridor 60 m long. It widens as they grow.
pub fn counterflow(agents: usize, random: &mut Random) -> Scene {
    const ROWS: usize = 15;
    const STEP: f32 = 0.75;
    let per_row = agents.div_ceil(2 * ROWS).max(2);
    let side = per_row as f32 * STEP / 2.0 + 0.25;
    let mut group = |name: &str, count: usize, direction: f32| {
        let grid = JitteredGrid { x: -29.0 * direction, step: STEP * direction, per_row, jitter: 0.05 };
        let starts = grid.points(count, random);
        let goals = starts.iter().map(|start| Point::ground(29.5 * direction, start.0.z)).collect();
        Group {
            name: Some(name.to_owned()),
            on_arrival: OnArrival::Remove,
            stopping_distance: Some(NonNegative(2.0).into()),
            ..Group::travelling(starts, goals)
        }
    };
    Scene {
        duration: NonNegative(180.0),
        level: flat_level(&[&[[-30.0, -side], [30.0, -side], [30.0, side], [-30.0, side]]]),
        agent: walkers(0.3),
        groups: vec![group("eastbound", agents.div_ceil(2), 1.0), group("westbound", agents / 2, -1.0)],
        ..Scene::default()
    }
}

/// A room that empties through one door 1.6 m wide.
pub fn door(agents: usize, random: &mut Random) -> Scene {
    const STEP: f32 = 1.25;
    let per_row = JitteredGrid::square(agents, STEP, 0.0).per_row;
    let grid = JitteredGrid { x: -1.5, step: -STEP, per_row, jitter: 0.25 };
    let (side, back) = (grid.width() / 2.0 + 1.0, -grid.width() - 2.0);
    let south = [[back, -side], [0.0, -side], [0.0, -0.8], [0.2, -0.8], [0.2, -side], [12.0, -side]];
    let outline: Vec<[f32; 2]> =
        south.into_iter().chain(south.into_iter().rev().map(|[x, z]| [x, -z])).collect();
    Scene {
        duration: NonNegative(60.0 + 0.6 * agents as f32),
        level: flat_level(&[&outline]),
        agent: walkers(0.3),
        groups: vec![Group::travelling(grid.points(agents, random), vec![Point::ground(8.0, 0.0)])],
        exits: vec![Bounds::new([3.5, -1.0, -side], [12.0, 1.0, side]).into()],
        ..Scene::default()
    }
}
