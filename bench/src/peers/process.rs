//! The pipe to a driver. Numbers are native `f32`; a list is a `u32` count and then its items.
//!
//! First go the time step, the list of agents, each wall as a list of corners (solid on the left),
//! an empty list, and a Detour tile set as a list of bytes. Then, for each tick, an order for every
//! agent goes in; back come the seconds that the step took and every agent's position and velocity.

use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use glam::Vec3;

use super::{Peer, Range, Sampling, build};
use crate::setup::{AgentSetup, Setup};

/// What one agent is told before a step.
#[derive(Clone, Copy)]
pub enum Order {
    Keep,
    Steer(Vec3),
    GoTo(Vec3),
    Remove,
}

pub struct Driver {
    peer: Peer,
    child: Child,
}

impl Driver {
    pub fn start(peer: Peer, setup: &Setup, walls: &[Vec<[f32; 2]>], tile_set: &[u8]) -> Result<Self> {
        let mut command = Command::new(build::driver(peer)?);
        if let Peer::Detour(sampling, range) = peer {
            command.args([
                if sampling == Sampling::High { "high" } else { "medium" },
                if range == Range::Demo { "12" } else { "5" },
            ]);
        }
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut driver =
            Self { peer, child: child.with_context(|| format!("cannot start {}", peer.name()))? };
        let describe = |agent: AgentSetup| {
            let (at, own) = (agent.start, &setup.group_of(&agent).settings);
            let neighbours = own.neighbours as f32;
            [
                at.x,
                at.y,
                at.z,
                own.radius,
                own.height,
                own.speed,
                own.acceleration,
                neighbours,
                own.neighbour_range,
                own.time_horizon,
                own.wall_time_horizon,
            ]
        };
        driver.send(&[setup.dt()])?;
        driver.send_list(&setup.agents.iter().map(describe).collect::<Vec<_>>())?;
        for ring in walls.iter().chain([&Vec::new()]) {
            driver.send_list(ring)?;
        }
        driver.send_list(tile_set)?;
        Ok(driver)
    }

    /// Takes a step, and returns its time with each agent's position and velocity.
    pub fn step(&mut self, orders: &[Order]) -> Result<(Duration, Vec<[[f32; 3]; 2]>)> {
        let encode = |order: &Order| match *order {
            Order::Keep => [0.0; 4],
            Order::Steer(velocity) => [1.0, velocity.x, velocity.y, velocity.z],
            Order::GoTo(goal) => [2.0, goal.x, goal.y, goal.z],
            Order::Remove => [3.0, 0.0, 0.0, 0.0],
        };
        self.send(&orders.iter().map(encode).collect::<Vec<[f32; 4]>>())?;
        let mut answer = vec![0.0_f32; 1 + 6 * orders.len()];
        let pipe = self.child.stdout.as_mut().context("the driver has no output")?;
        pipe.read_exact(bytemuck::cast_slice_mut(&mut answer))
            .with_context(|| format!("{} stopped", self.peer.name()))?;
        Ok((Duration::try_from_secs_f32(answer[0])?, bytemuck::cast_slice(&answer[1..]).to_vec()))
    }

    fn send_list<T: bytemuck::Pod>(&mut self, items: &[T]) -> Result<()> {
        self.send(&[u32::try_from(items.len())?])?;
        self.send(items)
    }

    fn send<T: bytemuck::Pod>(&mut self, items: &[T]) -> Result<()> {
        let pipe = self.child.stdin.as_mut().context("the driver has no input")?;
        pipe.write_all(bytemuck::cast_slice(items)).with_context(|| format!("{} stopped", self.peer.name()))
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
