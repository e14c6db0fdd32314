//! Putting a restored crowd on another bake of its level.

use throng_nav::{Location, NavMesh};

use super::level::Tolerance;
use crate::agents::Traits;
use crate::model::AgentId;
use crate::routing::RouteFlags;
use crate::world::{Row, World};

/// On an edited level, an agent whose place is gone steps aside by at most this many radii, or metres if that is more.
const REACH_RADII: f32 = 4.0;
const REACH_METRES: f32 = 2.0;

/// The agents that did not fit the level that a snapshot was restored onto, in the order of
/// [`Crowd::ids`](crate::Crowd::ids). All of them are still in the crowd, with their orders.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RestoreReport {
    /// Those who were put on ground more than their radius from where they had stood.
    pub moved: Vec<AgentId>,
    /// Those who found no ground within two metres, or four radii if that is more. They wait where they were, off
    /// the mesh, for you to [`warp`](crate::NavMeshAgentMut::warp) or remove them.
    pub off_mesh: Vec<AgentId>,
    /// Those whose destination is no longer on the mesh. They get a partial route to the nearest ground.
    pub lost_destination: Vec<AgentId>,
}

pub(super) fn refit(world: &mut World, nav: &NavMesh, tolerance: Tolerance) -> RestoreReport {
    let mut report = RestoreReport::default();
    world.note_mesh(nav);
    world.routing.queue.restart();
    world.routing.recheck.skip_to(nav.revision());
    world.traffic.forget_mesh();
    for index in 0..world.agents.len() {
        let mut row = world.row(index, nav);
        let (id, body, was_gone) =
            (*row.agent.id, *row.agent.body, row.routing.route.is(RouteFlags::GOAL_GONE));
        if !body.is(Traits::USES_MESH) {
            continue;
        }
        row.agent.forget_clearance();
        if !body.is(Traits::ON_LINK) {
            let ground = find_ground(&row, tolerance);
            row.take_ground(ground);
            match ground {
                Some(ground) if ground.position.distance(body.foot()) > body.radius() => {
                    report.moved.push(id)
                }
                None if !body.has_lost_ground() => report.off_mesh.push(id),
                _ => {}
            }
        }
        row.resting.refit(row.agent.body, row.query);
        row.route(|router| router.refit());
        if row.routing.route.is(RouteFlags::GOAL_GONE) && !was_gone {
            report.lost_destination.push(id);
        }
    }
    report
}

fn find_ground(row: &Row<'_>, tolerance: Tolerance) -> Option<Location> {
    let (body, query, nav) = (&*row.agent.body, row.query, row.query.nav);
    if body.has_lost_ground() {
        return query.locate(body, body.foot()).ok();
    }
    let reach = (body.radius() * REACH_RADII).max(REACH_METRES);
    let at_its_height = query.locate_at_height(body.foot(), reach);
    // Its own surface comes first, as another may meet it here.
    let is_own = |ground: &Location| nav.surface_of(ground.polygon) == row.agent.surface.get();
    let on_own_surface =
        || nav.sample_on(row.agent.surface.get()?, body.foot(), body.radius(), query.filter());
    // On the same level nobody is told of an agent that is left behind, so it takes ground however far.
    let is_in_reach =
        |ground: &Location| tolerance == Tolerance::Rebaked || ground.position.distance(body.foot()) <= reach;
    at_its_height
        .filter(is_own)
        .or_else(|| on_own_surface().map(|hit| hit.location()))
        .or(at_its_height)
        .or_else(|| nav.relocate(body.foot(), query.filter()).filter(is_in_reach))
}
