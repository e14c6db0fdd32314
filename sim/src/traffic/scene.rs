//! The crowd as traffic sees it.

use glam::Vec3;
use prefetch_index::prefetch_index;
use throng_avoidance::Simd;
use throng_nav::internal::{Crossing, GateMap, Trace};
use throng_nav::{Corner, NavMesh, NavMeshQueryFilter};

use super::ledger::Ledger;
use super::standers::Standers;
use crate::agents::{AgentBody, Agents, Profile, Traits};
use crate::base::math::max;
use crate::model::Preset;
use crate::routing::{CornerList, Mode, Route, RouteFlags, RouteTable};

/// Routes are looked at for this many seconds of walking.
const HORIZON: f32 = 200.0;

/// And for this many gates and links. Where those are close together so are the other ways, and looking further would
/// spend the budget on few agents.
const MOST_CROSSINGS: usize = 16;

/// The slowest that an agent is taken to walk, in metres per second.
const CRAWL: f32 = 0.01;

/// The least distance between two who pass each other, in body widths. Bodies give a little.
const TWO_ABREAST: f32 = 0.99;

/// All that traffic reads.
#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub nav: &'a NavMesh,
    pub agents: &'a Agents,
    pub routes: &'a RouteTable,
    pub gates: &'a GateMap,
    pub ledger: &'a Ledger,
    pub standers: &'a Standers,
    /// Whether there has been time to find the gates that the crowd is bound for.
    pub is_counted: bool,
    pub simd: Simd,
}

/// An agent that follows a route on the mesh, and that others avoid.
#[derive(Clone, Copy)]
pub(super) struct Walker<'a> {
    pub body: &'a AgentBody,
    pub profile: &'a Profile,
    pub route: &'a Route,
    pub corners: &'a CornerList,
    /// The diameter of those whom it has to get past: its own, or that of a larger body for which a signal stands.
    pub oncoming: f32,
}

impl<'a> Scene<'a> {
    #[inline(always)]
    pub fn walker(&self, row: usize) -> Option<Walker<'a>> {
        let (body, route) = (&self.agents.bodies[row], &self.routes.routes[row]);
        let is_traffic = route.is_walking()
            && body.is(Traits::USES_MESH)
            && !body.is(Traits::IGNORES_OTHERS | Traits::DISABLED | Traits::ON_LINK)
            && !body.is_overridden()
            && !self.routes.goals[row].has_platform();
        is_traffic.then(|| Walker {
            body,
            profile: self.agents.profiles.get(body.profile()),
            route,
            corners: &self.routes.corner_lists[row],
            oncoming: body.radius() * 2.0,
        })
    }

    /// Asks for what [`walker`](Self::walker) reads.
    #[inline(always)]
    pub fn prefetch(&self, row: usize) {
        prefetch_index(&self.agents.bodies, row);
        prefetch_index(&self.routes.routes, row);
        prefetch_index(&self.routes.goals, row);
        prefetch_index(&self.routes.corner_lists, row);
    }

    #[inline]
    pub fn stands(&self, row: usize) -> bool {
        let body = &self.agents.bodies[row];
        let has_no_way =
            matches!(self.routes.routes[row].mode(), Mode::Idle | Mode::Done) || body.is_stopped();
        let is_absent = body.is(Traits::IGNORES_OTHERS | Traits::DISABLED | Traits::FLIES | Traits::ON_LINK);
        !is_absent
            && if body.is_driven() {
                self.agents.drives[row] == Vec3::ZERO
            } else {
                has_no_way || body.speed() == 0.0
            }
    }

    /// Follows `corners`, the next one first, as far as traffic looks.
    pub fn trace(&self, walker: &Walker<'_>, corners: impl Iterator<Item = Corner>, trace: &mut Trace) {
        self.trace_until(walker, corners, (walker.speed() * HORIZON, MOST_CROSSINGS), |_| None, trace);
    }

    /// [`GateMap::trace`] from where the walker stands.
    pub fn trace_until(
        &self,
        walker: &Walker<'_>,
        corners: impl Iterator<Item = Corner>,
        reach: (f32, usize),
        enough: impl Fn(&[Crossing]) -> Option<f32>,
        trace: &mut Trace,
    ) {
        let route = (walker.body.location(), corners);
        self.simd.run(
            #[inline(always)]
            || self.gates.trace(self.nav, walker.filter(), route, reach, enough, trace),
        );
    }
}

impl<'a> Walker<'a> {
    #[inline(always)]
    pub fn filter(&self) -> &'a NavMeshQueryFilter {
        &self.profile.settings.filter
    }

    #[inline(always)]
    pub fn speed(&self) -> f32 {
        max(self.body.speed(), CRAWL)
    }

    #[inline(always)]
    pub fn diameter(&self) -> f32 {
        self.body.radius() * 2.0
    }

    /// Itself, where it may meet a body of this `diameter`.
    #[inline(always)]
    pub fn meeting(self, diameter: f32) -> Self {
        Self { oncoming: max(self.diameter(), diameter), ..self }
    }

    /// Whether it cannot pass one who is oncoming in so many metres of its mesh.
    #[inline(always)]
    pub fn is_single_file(&self, width: f32) -> bool {
        width < self.oncoming * TWO_ABREAST
    }

    #[inline(always)]
    pub fn is_person(&self) -> bool {
        self.profile.settings.preset == Preset::Pedestrian
    }

    /// The corners to come, the next one first.
    #[inline(always)]
    pub fn ahead(&self) -> impl Iterator<Item = Corner> + Clone + use<'a> {
        self.corners.ahead()
    }

    /// Whether traffic may give it other corners.
    #[inline]
    pub fn may_change_route(&self) -> bool {
        self.profile.heeds_traffic()
            && !self.route.is(RouteFlags::STRICT | RouteFlags::GIVEN | RouteFlags::WANTS_ROUTE)
    }
}
