//! Streets, blocks, squares and a footbridge.
//!
//! Only the paving is built: a block is the gap between streets, so it has no roof to walk on.

use super::walkers;
use crate::random::Random;
use crate::scene::{Bake, Bounds, Group, NonNegative, Positive, Scene, Surface};

/// Metres from one street to the next.
const PITCH: f32 = 40.0;
const STREET_WIDTH: f32 = 12.0;
const BLOCK_WIDTH: f32 = PITCH - STREET_WIDTH;
/// About one agent to 9 m² of paving.
const AGENTS_PER_BLOCK: f32 = 110.0;

/// A grid of blocks with wanderers at three paces.
pub fn city(agents: usize, random: &mut Random) -> Scene {
    let blocks = agents as f32 / AGENTS_PER_BLOCK;
    let columns = (blocks.sqrt().ceil() as usize).max(2);
    let rows = ((blocks / columns as f32).round() as usize).max(1);
    let mut boxes = streets(columns, rows);
    let bridge = (columns / 2 - 1, rows / 2);
    for row in 0..rows {
        for column in 0..columns {
            let (x, z) = (column as f32 * PITCH + STREET_WIDTH, row as f32 * PITCH + STREET_WIDTH);
            if (column, row) == bridge {
                boxes.extend(footbridge(x, z));
            } else if (column, row) != (bridge.0 + 1, bridge.1) {
                boxes.extend(block(x, z, random));
            }
        }
    }
    let group = |name: &str, count: usize, speed: f32| Group {
        name: Some(name.to_owned()),
        speed: Some(NonNegative(speed).into()),
        ..Group::wanderers(count)
    };
    let quarter = agents / 4;
    Scene {
        level: Some(Surface { boxes, ..Surface::default() }),
        bake: Bake { cell_size: Some(Positive(0.2)), ..Bake::default() },
        agent: walkers(0.35),
        groups: vec![
            group("walking", agents - 2 * quarter, 1.4),
            group("hurrying", quarter, 1.8),
            group("strolling", quarter, 1.1),
        ],
        ..Scene::default()
    }
}

fn paving(x: f32, z: f32, length: f32, depth: f32) -> Bounds {
    Bounds::new([x, -0.5, z], [x + length, 0.0, z + depth])
}

fn streets(columns: usize, rows: usize) -> Vec<Bounds> {
    let span = |blocks: usize| blocks as f32 * PITCH + STREET_WIDTH;
    let along_z = (0..=columns).map(|column| paving(column as f32 * PITCH, 0.0, STREET_WIDTH, span(rows)));
    let along_x = (0..=rows).map(|row| paving(0.0, row as f32 * PITCH, span(columns), STREET_WIDTH));
    along_z.chain(along_x).collect()
}

/// The paving inside the block whose corner is at `x`, `z`: a square, a lane, a forecourt or none.
fn block(x: f32, z: f32, random: &mut Random) -> Option<Bounds> {
    const LANE_WIDTH: f32 = 5.0;
    let offset = 6.0 + random.below(12) as f32;
    match random.below(10) {
        0 => Some(paving(x, z, BLOCK_WIDTH, BLOCK_WIDTH)),
        1 => Some(paving(x + offset, z, LANE_WIDTH, BLOCK_WIDTH)),
        2 => Some(paving(x, z + offset, BLOCK_WIDTH, LANE_WIDTH)),
        3 => Some(paving(x, z, offset, offset)),
        _ => None,
    }
}

/// Stairs up through the block at `x`, `z`, a deck over the street, and stairs down through the next.
fn footbridge(x: f32, z: f32) -> Vec<Bounds> {
    const STEPS: usize = 28;
    const RISE: f32 = 0.16;
    const TREAD: f32 = 0.75;
    const WIDTH: f32 = 8.0;
    let (near, far) = (z + (BLOCK_WIDTH - WIDTH) / 2.0, z + (BLOCK_WIDTH + WIDTH) / 2.0);
    let slab = |from: f32, to: f32, top: f32| Bounds::new([from, top - 0.5, near], [to, top, far]);
    let end = x + PITCH + BLOCK_WIDTH;
    let flight = STEPS as f32 * TREAD;
    let mut boxes = vec![slab(x + flight, end - flight, STEPS as f32 * RISE)];
    for step in 0..STEPS {
        let (run, top) = (step as f32 * TREAD, step as f32 * RISE);
        boxes.extend([slab(x + run, x + run + TREAD, top), slab(end - run - TREAD, end - run, top)]);
    }
    boxes
}
