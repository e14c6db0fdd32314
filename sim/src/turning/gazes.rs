//! Agents that face something other than the way that they go.

use std::collections::BTreeMap;

use glam::Vec3;
use throng_nav::internal::Carry;

use crate::agents::{Agents, Traits, angle_to};
use crate::base::archive::Archive;
use crate::base::math::{max, min};
use crate::base::profiler::zone;
use crate::base::stored::{is_in_range, stored_as_tuple};
use crate::model::{AgentId, Facing};
use crate::routing::{Mode, RouteTable};

/// Per second: the share of the angle left that is turned at the most, so that a turn ends softly.
const EASING: f32 = 10.0;

/// Radians that are turned without easing.
const LAST_BIT: f32 = 2e-3;

#[derive(Clone, Copy, Default, PartialEq)]
struct Gaze {
    facing: Facing,
    /// What its last order has it face while it stands, if it faces nothing else.
    at_rest: Facing,
}

stored_as_tuple!(Gaze { facing: Facing, at_rest: Facing });

#[derive(Clone, Default)]
pub(crate) struct Gazes(BTreeMap<AgentId, Gaze>);

impl Gazes {
    fn change(&mut self, agent: AgentId, change: impl FnOnce(&mut Gaze)) {
        let mut gaze = self.0.remove(&agent).unwrap_or_default();
        change(&mut gaze);
        if gaze != Gaze::default() {
            self.0.insert(agent, gaze);
        }
    }

    pub fn facing(&self, agent: AgentId) -> Facing {
        self.0.get(&agent).map_or(Facing::Travel, |gaze| gaze.facing)
    }

    pub fn set_facing(&mut self, agent: AgentId, facing: Facing) {
        self.change(agent, |gaze| gaze.facing = facing);
    }

    pub fn set_at_rest(&mut self, agent: AgentId, facing: Facing) {
        if facing != Facing::Travel || !self.0.is_empty() {
            self.change(agent, |gaze| gaze.at_rest = facing);
        }
    }

    pub fn remove(&mut self, agent: AgentId) {
        self.0.remove(&agent);
    }

    /// The platform under the agent has moved.
    pub fn carry(&mut self, agent: AgentId, carry: &Carry) {
        if let Some(Gaze { at_rest: Facing::Direction(direction), .. }) = self.0.get_mut(&agent) {
            *direction = carry.vector(*direction);
        }
    }

    /// Fills `yaws` with the rows that face something, and their headings after `dt` seconds.
    pub fn turn(&self, agents: &Agents, routes: &RouteTable, dt: f32, yaws: &mut Vec<(usize, f32)>) {
        zone!("facing");
        yaws.clear();
        yaws.extend(self.0.iter().filter_map(|(&agent, gaze)| {
            let row = agents.find(agent)?;
            let (body, yaw) = (&agents.bodies[row], agents.headings[row].yaw());
            let settings = &agents.profiles.get(body.profile()).settings;
            let towards = |other| Some(agents.bodies[agents.find(other)?].foot() - body.foot());
            let stands = matches!(routes.routes[row].mode(), Mode::Idle | Mode::Done) && !body.is_driven();
            let direction = |facing| match facing {
                Facing::Travel => None,
                Facing::Point(point) => Some(point - body.foot()),
                Facing::Direction(direction) => Some(direction),
                Facing::Target => towards(routes.pursuits[row].target()),
                Facing::Agent(other) => towards(other),
            };
            let can_turn = !body.is(Traits::DISABLED)
                && (!settings.vehicle
                    || settings.turning_radius == 0.0 && stands && agents.velocities[row] == Vec3::ZERO);
            let left = angle_to(
                direction(gaze.facing).or(direction(gaze.at_rest).filter(|_| stands)).filter(|_| can_turn)?,
                yaw,
                body.up(),
            );
            let eased = max(left.abs() * min(dt * EASING, 1.0), min(left.abs(), LAST_BIT));
            Some((row, yaw + min(eased, settings.angular_speed.to_radians() * dt).copysign(left)))
        }));
    }

    pub fn memory_bytes(&self) -> usize {
        self.0.len() * size_of::<(AgentId, Gaze)>()
    }

    pub fn archive(&mut self, archive: &mut Archive<'_>) {
        archive.value_unless("turning.gazes", self.0.is_empty(), &mut self.0);
    }

    pub fn is_sound(&self) -> bool {
        let is_sound = |facing| match facing {
            Facing::Point(vector) | Facing::Direction(vector) => is_in_range(vector),
            _ => true,
        };
        self.0.values().all(|gaze| is_sound(gaze.facing) && is_sound(gaze.at_rest))
    }
}
