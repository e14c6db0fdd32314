//! Adding agents and telling them what to do.

use anyhow::{Context, Result};
use godot::prelude::*;
use throng::{AgentId, CrowdError, Detail, Facing, Movement, NavMeshAgentMut, Vec3};

use crate::server::ThrongServer;
use crate::settings;
use crate::values::{agent, agents, done, ids, paired, point, points, told};

impl ThrongServer {
    fn order(
        &mut self,
        name: &str,
        id: i64,
        call: impl FnOnce(&mut NavMeshAgentMut<'_>) -> Result<(), CrowdError>,
    ) -> bool {
        done(name, || Ok(call(&mut self.crowd.agent_mut(agent(id))?)?))
    }

    fn plain_order(&mut self, name: &str, id: i64, call: impl FnOnce(&mut NavMeshAgentMut<'_>)) -> bool {
        self.order(name, id, |agent| {
            call(agent);
            Ok(())
        })
    }

    /// Godot takes a target anywhere, and means the nearest ground.
    fn on_ground(&self, agent: AgentId, target: Vec3) -> Result<Vec3> {
        let (settings, mesh) = (self.crowd.agent(agent)?.settings(), self.crowd.nav_mesh());
        if settings.movement != Movement::Walk
            || !target.is_finite()
            || mesh.locate(target, &settings.filter).is_ok()
        {
            return Ok(target);
        }
        Ok(mesh.relocate(target, &settings.filter).context("there is no ground for this agent")?.position)
    }
}

#[godot_api(secondary)]
impl ThrongServer {
    /// Adds an agent at each position, and returns their ids. The keys are the fields of Rust's `AgentSettings`, with
    /// `preset`, `movement` and `body` in lower case, and `agent_type`, `route_layers` and `area_mask` for its filter.
    #[func]
    fn spawn(&mut self, positions: PackedVector3Array, settings: VarDictionary) -> PackedInt64Array {
        told("spawn", || {
            Ok(ids(self.crowd.spawn_many(points(&positions), &settings::agent(&settings, None)?)?))
        })
    }

    /// Whether `spawn` would find ground there. It pushes no error for a position that has none.
    #[func]
    fn has_ground(&self, position: Vector3, settings: VarDictionary) -> bool {
        told("has_ground", || {
            let (settings, mesh) = (settings::agent(&settings, None)?, self.crowd.nav_mesh());
            let is_ground =
                |below: f32| mesh.locate(point(position) - Vec3::Y * below, &settings.filter).is_ok();
            Ok(settings.movement != Movement::Walk || is_ground(0.0) || is_ground(settings.base_offset))
        })
    }

    /// Takes agents out for good.
    #[func]
    fn remove(&mut self, ids: PackedInt64Array) -> bool {
        done("remove", || Ok(self.crowd.remove_many(agents(&ids))?))
    }

    /// Changes those of an agent's settings that are given.
    #[func]
    fn set_settings(&mut self, id: i64, settings: VarDictionary) -> bool {
        done("set_settings", || {
            let mut agent = self.crowd.agent_mut(agent(id))?;
            Ok(agent.set_settings(&settings::agent(&settings, Some(agent.view().settings()))?)?)
        })
    }

    /// Sends each agent to its target, or to the ground that is nearest to that.
    #[func]
    fn set_targets(&mut self, ids: PackedInt64Array, targets: PackedVector3Array) -> bool {
        done("set_targets", || {
            let mut orders = paired(&ids, &targets)?;
            for (agent, target) in &mut orders {
                *target = self.on_ground(*agent, *target)?;
            }
            Ok(self.crowd.set_destinations(orders)?)
        })
    }

    /// Sets the velocity that each desires in place of its route's. Avoidance still applies. It holds until
    /// `clear_velocity` or a new target.
    #[func]
    fn set_velocities(&mut self, ids: PackedInt64Array, velocities: PackedVector3Array) -> bool {
        done("set_velocities", || Ok(self.crowd.set_velocities(paired(&ids, &velocities)?)?))
    }

    /// Tells each where its body is now. One that is refused holds up no other.
    #[func]
    fn set_positions(&mut self, ids: PackedInt64Array, positions: PackedVector3Array) -> bool {
        done("set_positions", || {
            let place = |(agent, position)| self.crowd.agent_mut(agent)?.set_position(position);
            Ok(paired(&ids, &positions)?.into_iter().map(place).fold(Ok(()), Result::and)?)
        })
    }

    /// Lets its route steer it again.
    #[func]
    fn clear_velocity(&mut self, id: i64) -> bool {
        self.plain_order("clear_velocity", id, |agent| agent.clear_velocity())
    }

    /// Replaces the velocity that it has, as after a teleport.
    #[func]
    fn force_velocity(&mut self, id: i64, velocity: Vector3) -> bool {
        self.order("force_velocity", id, |agent| agent.force_velocity(point(velocity)))
    }

    /// Puts it at rest on the ground at `position`, and drops its target.
    #[func]
    fn warp(&mut self, id: i64, position: Vector3) -> bool {
        self.order("warp", id, |agent| agent.warp(point(position)))
    }

    /// Drops its target. It brakes to rest.
    #[func]
    fn stop(&mut self, id: i64) -> bool {
        self.plain_order("stop", id, |agent| agent.reset_path())
    }

    /// Stops these agents at once, or lets them go on. They keep their routes.
    #[func]
    fn set_halted(&mut self, ids: PackedInt64Array, halted: bool) -> bool {
        done("set_halted", || {
            agents(&ids).try_for_each(|agent| self.crowd.agent(agent).map(drop))?;
            for agent in agents(&ids) {
                let mut agent = self.crowd.agent_mut(agent)?;
                if halted { agent.halt() } else { agent.resume() }
            }
            Ok(())
        })
    }

    /// Makes another agent its target, until it is within `distance` of it.
    #[func]
    fn follow(&mut self, id: i64, target: i64, distance: f32) -> bool {
        self.order("follow", id, |own| own.follow_within(agent(target), distance))
    }

    /// Has it face along `direction`, or with zero the way that it goes.
    #[func]
    fn set_facing(&mut self, id: i64, direction: Vector3) -> bool {
        let facing =
            if direction == Vector3::ZERO { Facing::Travel } else { Facing::Direction(point(direction)) };
        self.order("set_facing", id, |agent| agent.set_facing(facing))
    }

    /// Turns it at once, to `radians` from +Z towards +X.
    #[func]
    fn set_heading(&mut self, id: i64, radians: f32) -> bool {
        self.order("set_heading", id, |agent| agent.set_heading(radians))
    }

    /// Says that the game has carried it to the far end of its link.
    #[func]
    fn complete_link(&mut self, id: i64) -> bool {
        self.order("complete_link", id, |agent| agent.complete_link())
    }

    /// Gives it 32 flags for `find_agents`, and a number that `get_events` gives back. Those with 0 have no events there.
    #[func]
    fn set_labels(&mut self, id: i64, tags: u32, owner: i64) -> bool {
        self.plain_order("set_labels", id, |agent| {
            agent.set_tags(tags);
            agent.set_user_data(owner as u64);
        })
    }

    /// Has them steered on every step, or with `detail` 1, 2 or 3 on one step in two, four or eight. That suits those who are
    /// far from the camera. They still move on every step and stay off walls.
    #[func]
    fn set_detail(&mut self, ids: PackedInt64Array, detail: i64) -> bool {
        done("set_detail", || {
            let all = [Detail::Full, Detail::Half, Detail::Quarter, Detail::Eighth];
            let chosen = usize::try_from(detail).ok().and_then(|index| all.get(index));
            let &detail = chosen.with_context(|| format!("`detail` is {detail}, and not 0 to 3"))?;
            agents(&ids).try_for_each(|id| self.crowd.agent(id).map(drop))?;
            for id in agents(&ids) {
                self.crowd.agent_mut(id)?.set_detail(detail);
            }
            Ok(())
        })
    }

    /// Starts or stops recording what `get_hand_off` reads.
    #[func]
    fn set_watched(&mut self, id: i64, watched: bool) -> bool {
        self.plain_order("set_watched", id, |agent| agent.set_watched(watched))
    }
}
