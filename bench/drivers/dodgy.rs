//! Runs dodgy_2d for `throng bench --peers`, over the pipe that `src/peers/process.rs` describes.
//! dodgy_2d leaves the neighbour search to its caller; here it is a counting sort into a grid.

use std::borrow::Cow;
use std::io::{Read, Write, stdin, stdout};
use std::time::Instant;

use dodgy_2d::{Agent, AvoidanceOptions, Obstacle, Vec2};

const STEER: f32 = 1.0;
const REMOVE: f32 = 3.0;

struct Walker {
    agent: Agent,
    y: f32,
    speed: f32,
    neighbours: usize,
    range: f32,
    horizon: f32,
    wall_horizon: f32,
    wish: Vec2,
    is_present: bool,
}

/// The end of the input is how a driver is told to stop.
fn receive(words: usize) -> Vec<f32> {
    let mut bytes = vec![0; 4 * words];
    stdin().read_exact(&mut bytes).unwrap_or_else(|_| std::process::exit(0));
    bytes.as_chunks().0.iter().copied().map(f32::from_ne_bytes).collect()
}

fn receive_list(words_each: usize) -> Vec<f32> {
    receive(receive(1)[0].to_bits() as usize * words_each)
}

#[derive(Default)]
struct Grid {
    low: Vec2,
    cell: f32,
    columns: usize,
    rows: usize,
    starts: Vec<usize>,
    entries: Vec<(Vec2, usize)>,
}

impl Grid {
    fn build(&mut self, walkers: &[Walker]) {
        let present =
            || (walkers.iter().enumerate()).filter(|(_, w)| w.is_present).map(|(i, w)| (w.agent.position, i));
        self.low = present().map(|(position, _)| position).reduce(Vec2::min).unwrap_or_default();
        let size = present().map(|(position, _)| position).fold(self.low, Vec2::max) - self.low + 1.0;
        self.cell = (2.0 * size.x * size.y / walkers.len() as f32).sqrt().max(0.5);
        (self.columns, self.rows) = ((size.x / self.cell) as usize + 1, (size.y / self.cell) as usize + 1);
        self.starts.clear();
        self.starts.resize(self.columns * self.rows + 1, 0);
        for (position, _) in present() {
            let (column, row) = self.place(position);
            self.starts[row * self.columns + column] += 1;
        }
        for cell in 1..self.starts.len() {
            self.starts[cell] += self.starts[cell - 1];
        }
        self.entries.resize(self.starts[self.columns * self.rows], (Vec2::ZERO, 0));
        for entry in present() {
            let (column, row) = self.place(entry.0);
            self.starts[row * self.columns + column] -= 1;
            self.entries[self.starts[row * self.columns + column]] = entry;
        }
    }

    fn place(&self, position: Vec2) -> (usize, usize) {
        let cell = (position - self.low) / self.cell;
        ((cell.x as usize).min(self.columns - 1), (cell.y as usize).min(self.rows - 1))
    }

    /// The nearest neighbours, nearest first. A small circle is tried before the whole range.
    fn nearest(&self, index: usize, walker: &Walker, found: &mut Vec<(f32, usize)>) {
        let centre = walker.agent.position;
        for reach in [walker.range.min(1.6 * self.cell), walker.range] {
            found.clear();
            let ((left, top), (right, bottom)) = (self.place(centre - reach), self.place(centre + reach));
            for row in (top..=bottom).map(|row| row * self.columns) {
                let entries = self.entries[self.starts[row + left]..self.starts[row + right + 1]].iter();
                let distances = entries.map(|&(position, other)| (position.distance_squared(centre), other));
                found.extend(
                    distances.filter(|&(distance, other)| distance < reach * reach && other != index),
                );
            }
            if found.len() >= walker.neighbours || reach == walker.range {
                break;
            }
        }
        found.sort_unstable_by_key(|&(distance, _)| distance.to_bits());
        found.truncate(walker.neighbours);
    }
}

fn is_near(ring: &[Vec2], point: Vec2, reach: f32) -> bool {
    let mut edges = ring.iter().zip(ring.iter().cycle().skip(1));
    edges.any(|(a, b)| point.clamp(a.min(*b), a.max(*b)).distance_squared(point) < reach * reach)
}

fn step(walkers: &mut [Walker], walls: &[(Vec<Vec2>, Obstacle)], grid: &mut Grid, dt: f32) {
    grid.build(walkers);
    let (mut found, mut neighbours, mut obstacles) = (Vec::new(), Vec::new(), Vec::new());
    let choose = |&(position, index): &(Vec2, usize)| {
        let walker = &walkers[index];
        let Walker { ref agent, speed, horizon, wall_horizon, wish, .. } = *walker;
        grid.nearest(index, walker, &mut found);
        neighbours.clear();
        neighbours.extend(found.iter().map(|&(_, other)| Cow::Borrowed(&walkers[other].agent)));
        obstacles.clear();
        let near =
            walls.iter().filter(|(ring, _)| is_near(ring, position, wall_horizon * speed + agent.radius));
        obstacles.extend(near.map(|(_, obstacle)| Cow::Borrowed(obstacle)));
        let options = AvoidanceOptions {
            obstacle_margin: agent.radius,
            time_horizon: horizon,
            obstacle_time_horizon: wall_horizon,
        };
        agent.compute_avoiding_velocity(&neighbours, &obstacles, wish, speed, dt, &options)
    };
    let velocities: Vec<Vec2> = grid.entries.iter().map(choose).collect();
    for (&(_, index), velocity) in grid.entries.iter().zip(velocities) {
        walkers[index].agent.velocity = velocity;
        walkers[index].agent.position += velocity * dt;
    }
}

fn main() -> std::io::Result<()> {
    let dt = receive(1)[0];
    let walker =
        |&[x, y, z, radius, _, speed, _, neighbours, range, horizon, wall_horizon]: &[f32; 11]| Walker {
            agent: Agent {
                position: Vec2::new(x, z),
                velocity: Vec2::ZERO,
                radius,
                avoidance_responsibility: 1.0,
            },
            y,
            speed,
            neighbours: neighbours as usize,
            range,
            horizon,
            wall_horizon,
            wish: Vec2::ZERO,
            is_present: true,
        };
    let mut walkers: Vec<Walker> = receive_list(11).as_chunks().0.iter().map(walker).collect();
    let walls: Vec<(Vec<Vec2>, Obstacle)> = std::iter::repeat_with(|| receive_list(2))
        .take_while(|numbers| !numbers.is_empty())
        .map(|numbers| numbers.chunks(2).map(Vec2::from_slice).collect::<Vec<_>>())
        .map(|ring| (ring.clone(), Obstacle::Closed { vertices: ring }))
        .collect();
    let _empty_tile_set = receive_list(0);
    let mut grid = Grid::default();
    loop {
        for (order, walker) in receive(4 * walkers.len()).chunks(4).zip(&mut walkers) {
            walker.is_present &= order[0] != REMOVE;
            if order[0] == STEER {
                walker.wish = Vec2::new(order[1], order[3]);
            }
        }
        let started = Instant::now();
        step(&mut walkers, &walls, &mut grid, dt);
        let seconds = started.elapsed().as_secs_f32();
        let states = walkers.iter().flat_map(|Walker { agent, y, .. }| {
            [agent.position.x, *y, agent.position.y, agent.velocity.x, 0.0, agent.velocity.y]
        });
        stdout().write_all(
            &std::iter::once(seconds).chain(states).flat_map(f32::to_ne_bytes).collect::<Vec<u8>>(),
        )?;
        stdout().flush()?;
    }
}
