//! The long view: walkers that see a stream coming bear right before they meet it.
//!
//! About twice a second, every walker adds its direction to a cell of a coarse grid and then reads the
//! cells ahead. The sums are whole numbers, so their order cannot matter.

use glam::Vec3;

use super::{Step, chunks};
use crate::Crowd;
use crate::frame::{Frame, greater, lesser};
use crate::profiler::zone;
use crate::state::{Footing, Marks, Mode, Profiles, State, Traits, Walker};

/// The side of a cell, in mean radii.
const CELL: f32 = 5.0;

/// How many cells ahead a walker looks.
const SAMPLES: [f32; 5] = [1.0, 2.5, 4.5, 7.0, 10.0];

/// A cell with fewer oncoming walkers than this is left to ordinary avoidance.
const STRAGGLERS: f32 = 1.2;

/// The tangent of the swerve for each further oncoming walker, and at most.
const SWERVE: f32 = 0.3;
const SHARPEST: f32 = 0.8;

/// Seconds without progress over which a swerve fades, or two groups could wait beside a door for ever.
const FADE: f32 = 4.0;

/// Steps of a unit direction.
const UNIT: f32 = 64.0;

#[derive(Clone, Copy, Default)]
struct Cell {
    /// 0 in an empty cell.
    key: u64,
    flow: [i32; 2],
}

#[derive(Default)]
pub(super) struct Grid {
    /// Open addressing; at most half full.
    cells: Vec<Cell>,
    /// Cells per metre, along the ground and upwards.
    scale: Vec3,
}

impl Grid {
    pub fn memory_bytes(&self) -> usize {
        self.cells.capacity() * size_of::<Cell>()
    }

    /// The cell's key and where its search starts. Cells near each other stay near in memory.
    #[inline(always)]
    fn key(&self, point: Vec3, class: u64) -> (u64, usize) {
        const OFFSET: f32 = (1 << 22) as f32;
        let [x, y, z] = (point * self.scale + OFFSET).to_array().map(|cell| u64::from(cell as i32 as u32));
        let block = ((x >> 2) << 40 ^ (z >> 2) << 19 ^ y ^ class).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let within = (x & 3) << 2 | z & 3;
        (block << 5 ^ block >> 59 << 5 | within << 1 | 1, ((block >> 32) + within) as usize)
    }

    #[inline(always)]
    fn place(&self, (key, mut index): (u64, usize)) -> usize {
        let mask = self.cells.len() - 1;
        while self.cells[index & mask].key != key && self.cells[index & mask].key != 0 {
            index += 1;
        }
        index & mask
    }
}

/// A walker as the grid sees it, in its own plane.
struct Walk {
    position: Vec3,
    direction: Vec3,
    distance: f32,
    /// Only agents that would avoid each other share cells.
    class: u64,
}

#[inline(always)]
fn walk_of(footing: &Footing, walker: &Walker, profiles: &Profiles) -> Option<Walk> {
    let is_walking = walker.mode == Mode::Walking
        && !walker.is(Marks::STOPPED | Marks::DRIVEN)
        && !footing.is(Traits::FLIES | Traits::ON_LINK);
    let mut class = profiles.get(footing.profile).stream_class.filter(|_| is_walking)?;
    let (mut position, mut ahead) = (footing.foot, walker.corner - footing.foot);
    if footing.is(Traits::TILTED) {
        let frame = Frame::new(footing.up);
        (position, ahead) = (frame.to_local(position), frame.to_local(ahead));
        class = footing
            .up
            .to_array()
            .iter()
            .fold(class, |class, axis| class.rotate_left(21) ^ u64::from(axis.to_bits()));
    }
    let distance = (ahead.x * ahead.x + ahead.z * ahead.z).sqrt();
    Some(Walk { position, direction: ahead / greater(distance, 1e-6), distance, class })
}

pub(super) fn choose(crowd: &mut Crowd, step: Step) {
    if !step.is_turn_of(0, step.turn_period() * 4) {
        return;
    }
    zone!("lanes");
    let (State { agents, rest }, grid) = (&mut crowd.state, &mut crowd.scratch.lanes);
    let profiles = &rest.profiles;
    let awake = || {
        agents
            .footings
            .iter()
            .zip(&agents.walkers)
            .zip(&agents.calms)
            .filter(|(_, calm)| **calm == 0)
            .map(|(row, _)| row)
    };
    let (mut count, mut millimetres, mut lowest) = (0_usize, 0, f32::MAX);
    for (footing, _) in awake().filter(|(_, walker)| walker.mode == Mode::Walking) {
        (count, millimetres) = (count + 1, millimetres + (footing.radius * 1e3) as u64);
        lowest = lesser(lowest, profiles.get(footing.profile).settings.height);
    }
    if count == 0 {
        return;
    }
    let side = greater((millimetres / count as u64) as f32, 1.0) * 1e-3 * CELL;
    grid.scale = Vec3::new(1.0 / side, 1.0 / lowest, 1.0 / side);
    grid.cells.clear();
    grid.cells.resize((count * 2).next_power_of_two(), Cell::default());
    for walk in awake().filter_map(|(footing, walker)| walk_of(footing, walker, profiles)) {
        let key = grid.key(walk.position, walk.class);
        let index = grid.place(key);
        let cell = &mut grid.cells[index];
        cell.key = key.0;
        cell.flow = [
            cell.flow[0].wrapping_add((walk.direction.x * UNIT) as i32),
            cell.flow[1].wrapping_add((walk.direction.z * UNIT) as i32),
        ];
    }

    let grid = &*grid;
    chunks::for_each(agents, &mut crowd.scratch.chunks, &mut rest.outbox, step.parallel, |rows, _| {
        for (footing, walker) in rows.footings.iter().zip(rows.walkers) {
            let Some(walk) = walk_of(footing, walker, profiles) else { continue };
            let mut oncoming = 0.0;
            for metres in SAMPLES
                .into_iter()
                .map(|cells| cells * side)
                .take_while(|&metres| metres < walk.distance + lesser(walker.beyond, side))
            {
                let [x, z] = grid.cells
                    [grid.place(grid.key(walk.position + walk.direction * metres, walk.class))]
                .flow;
                oncoming += greater(
                    -(x as f32 * walk.direction.x + z as f32 * walk.direction.z) / UNIT - STRAGGLERS,
                    0.0,
                );
            }
            // Half of the old swerve stays, so that it fades and does not flick.
            let blend = (walker.swerve
                + lesser(oncoming * SWERVE, SHARPEST * greater(1.0 - walker.stalled / FADE, 0.0)))
                * 0.5;
            walker.swerve = if blend > 0.02 { blend } else { 0.0 };
        }
    });
}

/// `direction`, turned right by the walker's swerve.
#[inline(always)]
pub(super) fn swerved(direction: Vec3, footing: &Footing, walker: &Walker) -> Vec3 {
    if walker.swerve == 0.0 {
        return direction;
    }
    (direction + direction.cross(footing.up) * walker.swerve) / (1.0 + walker.swerve * walker.swerve).sqrt()
}
