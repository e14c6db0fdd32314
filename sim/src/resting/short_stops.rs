//! Those who rest short of their destination because of another agent, and go on when that has left.

use glam::Vec3;
use throng_nav::NavMesh;

use crate::agents::{Agents, Outbox};
use crate::base::archive::Archive;
use crate::base::stored::stored_as_tuple;
use crate::model::AgentId;
use crate::routing::{Mode, RouteFlags, RouteTable};

/// The other has left once it is this many of its radii from where it stood.
const LEFT: f32 = 6.0;

#[derive(Clone, Copy)]
struct ShortStop {
    agent: AgentId,
    behind: AgentId,
    /// Where that one stood.
    place: Vec3,
}

stored_as_tuple!(ShortStop { agent: AgentId, behind: AgentId, place: Vec3 });

#[derive(Clone, Default)]
pub(crate) struct ShortStops(Vec<ShortStop>);

impl ShortStops {
    pub(super) fn add(&mut self, agents: &Agents, row: usize, behind: usize) {
        let (agent, place) = (agents.ids[row], agents.bodies[behind].foot());
        self.0.push(ShortStop { agent, behind: agents.ids[behind], place });
    }

    pub(super) fn release(
        &mut self,
        routes: &mut RouteTable,
        agents: &Agents,
        nav: &NavMesh,
        outbox: &mut Outbox,
    ) {
        self.0.retain(|stop| {
            let is_short = |&row: &usize| {
                routes.routes[row].mode() == Mode::Done && routes.routes[row].is(RouteFlags::PARTIAL)
            };
            let Some(row) = agents.find(stop.agent).filter(is_short) else { return false };
            let is_there = agents.find(stop.behind).is_some_and(|other| {
                let body = &agents.bodies[other];
                agents.keep_apart(row, other) && body.foot().distance(stop.place) < body.radius() * LEFT
            });
            if !is_there {
                routes.router(row, agents, nav, outbox).await_route();
            }
            is_there
        });
    }

    pub fn archive(&mut self, archive: &mut Archive<'_>) {
        archive.value("groups.short_stops", &mut self.0);
    }
}
