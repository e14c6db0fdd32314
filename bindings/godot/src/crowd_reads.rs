//! Reading agents and their events.

use anyhow::{Context, Result};
use godot::prelude::*;
use throng::{AgentQuery, Boundary, EventKind, NavMeshAgent, PathStatus};

use crate::server::ThrongServer;
use crate::values::{agent, agents, ids, name_of, point, told, vector, vectors};

impl ThrongServer {
    fn each<T>(&self, ids: &PackedInt64Array, read: impl Fn(NavMeshAgent<'_>) -> T) -> Result<Vec<T>> {
        agents(ids).map(|agent| Ok(read(self.crowd.agent(agent)?))).collect()
    }
}

fn boundary(Boundary { value, withheld, .. }: Boundary) -> VarDictionary {
    let mut entry = VarDictionary::new();
    entry.set("value", &value.map_or(Variant::nil(), |value| vector(value).to_variant()));
    entry.set("withheld", &withheld.map(name_of).unwrap_or_default());
    entry
}

#[godot_api(secondary)]
impl ThrongServer {
    /// Whether the id is that of an agent in the crowd.
    #[func]
    fn has_agent(&self, id: i64) -> bool {
        self.crowd.contains(agent(id))
    }

    /// Where each is.
    #[func]
    fn get_positions(&self, ids: PackedInt64Array) -> PackedVector3Array {
        told("get_positions", || Ok(vectors(self.each(&ids, |agent| agent.position())?)))
    }

    /// The safe velocity of each, which the next step applies, or the game should.
    #[func]
    fn get_velocities(&self, ids: PackedInt64Array) -> PackedVector3Array {
        told("get_velocities", || Ok(vectors(self.each(&ids, |agent| agent.velocity())?)))
    }

    /// Which way each faces, in radians from +Z towards +X.
    #[func]
    fn get_headings(&self, ids: PackedInt64Array) -> PackedFloat32Array {
        told("get_headings", || Ok(self.each(&ids, |agent| agent.heading())?.as_slice().into()))
    }

    /// A buffer for a `MultiMesh` whose model faces +Z, as the agents were `blend` of the way from the step before the last
    /// to the last. With `custom_data`, each also has its speed, and a number from 0 to 1 that stays its own.
    #[func]
    fn get_transforms(&mut self, ids: PackedInt64Array, blend: f32, custom_data: bool) -> PackedFloat32Array {
        told("get_transforms", || {
            self.crowd.read_frame(blend, &mut self.frame)?;
            let (mut buffer, stride) = (PackedFloat32Array::new(), if custom_data { 16 } else { 12 });
            buffer.resize(ids.len() * stride);
            for (instance, agent) in buffer.as_mut_slice().chunks_exact_mut(stride).zip(agents(&ids)) {
                // One that is gone stays all zeros, and so is not drawn.
                if self.frame.ids.get(agent.index()) == Some(&Some(agent)) {
                    instance[..12].copy_from_slice(&self.frame.transforms[agent.index()]);
                    if let [speed, own, ..] = &mut instance[12..] {
                        (*speed, *own) =
                            (self.frame.speeds[agent.index()], (agent.index() as f32 * 0.618_034).fract());
                    }
                }
            }
            Ok(buffer)
        })
    }

    /// `idle`, `pending`, `moving`, `blocked`, `on_link`, `stopped`, `arrived` or `partial`.
    #[func]
    fn get_status(&self, id: i64) -> GString {
        told("get_status", || Ok(self.crowd.agent(agent(id))?.status().name().into()))
    }

    /// The corners still to come, with the end of the route last.
    #[func]
    fn get_corners(&self, id: i64) -> PackedVector3Array {
        told("get_corners", || Ok(vectors(self.crowd.agent(agent(id))?.corners())))
    }

    /// The next of those, the far end of the link that it is on, or else where it is.
    #[func]
    fn get_next_corner(&self, id: i64) -> Vector3 {
        told("get_next_corner", || {
            let agent = self.crowd.agent(agent(id))?;
            Ok(vector(agent.link().map(|link| link.to).or(agent.next_corner()).unwrap_or(agent.position())))
        })
    }

    /// Whether it has a route that leads all the way.
    #[func]
    fn has_complete_route(&self, id: i64) -> bool {
        told("has_complete_route", || {
            Ok(self.crowd.agent(agent(id))?.path_status() == Some(PathStatus::Complete))
        })
    }

    /// Why a watched agent moves as it does: `target`, `desired_velocity`, `safe_velocity` and `movement`, each with its
    /// `value` and, in `withheld`, why that is not what went in.
    #[func]
    fn get_hand_off(&self, id: i64) -> VarDictionary {
        told("get_hand_off", || {
            let record = self.crowd.agent(agent(id))?.hand_off().context("the agent is not watched")?;
            let mut all = VarDictionary::new();
            all.set("target", &boundary(record.target));
            all.set("desired_velocity", &boundary(record.desired_velocity));
            all.set("safe_velocity", &boundary(record.safe_velocity));
            all.set("movement", &boundary(record.movement));
            Ok(all)
        })
    }

    /// The nearest `count` agents within `distance`, or with 0 all. Unless `tags` is 0, they must have one of those.
    #[func]
    fn find_agents(&self, position: Vector3, distance: f32, count: u32, tags: u32) -> PackedInt64Array {
        let mut query = AgentQuery::within(distance);
        (query.max_count, query.tags) = ((count > 0).then_some(count as usize), (tags != 0).then_some(tags));
        ids(self.crowd.find_agents(point(position), &query).map(|agent| agent.id()))
    }

    /// The first agent that a ray meets, or 0.
    #[func]
    fn pick_agent(&self, origin: Vector3, direction: Vector3, distance: f32) -> i64 {
        self.crowd
            .pick(point(origin), point(direction), distance)
            .map_or(0, |(agent, _)| agent.to_bits() as i64)
    }

    /// Those whose routes ended in the last step: complete, short or failed.
    #[func]
    fn get_finished(&self) -> PackedInt64Array {
        use EventKind::{Arrived, PartialRouteEnded, RouteFailed};
        let ends = self
            .crowd
            .events()
            .iter()
            .filter(|event| matches!(event.kind, Arrived | PartialRouteEnded | RouteFailed));
        ids(ends.map(|event| event.agent))
    }

    /// What happened in the last step to agents that have an owner: its `owner` and the `kind`, which is the name of Rust's
    /// `EventKind` in snake case. `link_entered` also has `link`, `from` and `to`.
    #[func]
    fn get_events(&self) -> Array<VarDictionary> {
        let mut events = Array::new();
        for event in self.crowd.events() {
            let owner = self.crowd.agent(event.agent).map_or(0, |agent| agent.user_data());
            if owner == 0 {
                continue;
            }
            let mut entry = VarDictionary::new();
            entry.set("owner", owner as i64);
            entry.set("kind", &name_of(event.kind));
            if let EventKind::LinkEntered(crossing) = event.kind {
                entry.set("link", crossing.link.to_bits() as i64);
                entry.set("from", vector(crossing.from));
                entry.set("to", vector(crossing.to));
            }
            events.push(&entry);
        }
        events
    }
}
