//! One agent's search, from when it leaves the queue to when its route is taken.

use throng_nav::{Corner, Jam, Location, PathStatus};

use crate::agents::Traits;
use crate::base::stored::stored_as_tuple;
use crate::model::AgentId;
use crate::routing::route::RouteFlags;
use crate::routing::router::Router;

#[derive(Clone, Copy)]
pub(super) struct Job {
    pub agent: AgentId,
    /// That of the agent's goal when the search began.
    generation: u32,
    pub profile: u32,
    pub from: Location,
    pub to: Location,
    /// Only a search from a version 1 snapshot has one.
    pub jam: Option<Jam>,
    /// The work done so far. Searches are repeatable, so this is all that a snapshot needs.
    pub done: u32,
}

stored_as_tuple!(Job {
    agent: AgentId,
    generation: u32,
    profile: u32,
    from: Location,
    to: Location,
    jam: Option<Jam>,
    done: u32
});

impl Job {
    /// The search that an agent at the head of the queue needs now, if any.
    pub fn new(router: &mut Router<'_>) -> Option<Self> {
        let (body, query) = (router.body, router.query);
        let is_wanted = router.route.is(RouteFlags::WANTS_ROUTE) && !body.is(Traits::ON_LINK);
        if is_wanted && !body.is(Traits::USES_MESH) {
            router.adopt(&[Corner { position: router.goal.location.position, link: None }], true);
        } else if is_wanted && !body.has_lost_ground() {
            if !query.nav.is_current(router.goal.location.polygon) {
                router.find_goal_again();
            }
            let to = if router.route.is(RouteFlags::GOAL_GONE) {
                query.nav.relocate(router.goal.location.position, query.filter())
            } else {
                Some(router.goal.location)
            };
            if let Some(to) = to {
                let (agent, generation) = (router.id, router.goal.generation);
                return Some(Self {
                    agent,
                    generation,
                    profile: body.profile(),
                    from: body.location(),
                    to,
                    jam: None,
                    done: 0,
                });
            }
            router.fail();
        }
        // An agent on a link or off the mesh asks again when it is back.
        router.route.flags.remove(RouteFlags::QUEUED);
        None
    }

    /// Whether the agent still wants this search.
    pub fn is_for(&self, router: &Router<'_>) -> bool {
        self.generation == router.goal.generation
            && self.profile == router.body.profile()
            && router.route.is(RouteFlags::WANTS_ROUTE)
            && !router.body.is(Traits::ON_LINK)
    }

    pub fn deliver(&self, router: &mut Router<'_>, status: PathStatus, corners: &[Corner]) {
        router.route.flags.remove(RouteFlags::QUEUED);
        router.adopt(corners, status == PathStatus::Complete);
        if !router.route.is_walking() {
            return;
        }
        // The agent and its destination may have moved while the search ran.
        if router.body.foot() != self.from.position {
            router.route.check_sight();
        }
        let goal = router.goal.location;
        if goal.position != self.to.position && !router.route.is(RouteFlags::GOAL_GONE) {
            let history = *router.history;
            router.goal.location = self.to;
            router.move_goal(goal);
            router.history.set(history);
        }
    }
}
