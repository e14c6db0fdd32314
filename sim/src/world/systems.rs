//! One field for each system. A system with columns is named in each method here.

use std::collections::TryReserveError;

use throng_nav::internal::Carry;
use throng_nav::{NavMesh, Planner, SurfaceId};

use super::platforms::Platforms;
use super::row::{Row, Rows};
use crate::agents::{Agents, Control, Outbox, Profiles, Traits};
use crate::base::archive::Archive;
use crate::base::clock::Step;
use crate::base::columns::Column;
use crate::base::profiler::zone;
use crate::choosing::Choices;
use crate::groups::Groups;
use crate::links::{Links, Traversal};
use crate::model::Facing;
use crate::obstacles::Obstacles;
use crate::orders::{Crew, SoloOrders};
use crate::pacing::AreaSpeeds;
use crate::resting::{RestTable, ShortStops};
use crate::routing::Routing;
use crate::spatial::Spatial;
use crate::traffic::{Traffic, TrafficStep};
use crate::turning::{Gazes, Vehicles};
use crate::watch::Watches;
use crate::yielding::YieldTable;

#[derive(Default)]
pub(crate) struct World {
    pub agents: Agents,
    pub obstacles: Obstacles,
    pub routing: Routing,
    pub area_speeds: AreaSpeeds,
    pub traffic: Traffic,
    pub choices: Choices,
    pub yielding: YieldTable,
    pub resting: RestTable,
    pub short_stops: ShortStops,
    pub gazes: Gazes,
    pub vehicles: Vehicles,
    pub orders: SoloOrders,
    pub groups: Groups,
    pub links: Links,
    pub platforms: Platforms,
    pub watches: Watches,
    /// It only saves looking, so a snapshot leaves it out.
    pub spatial: Spatial,
    /// What calls since the last step have to report.
    pub outbox: Outbox,
    /// Calls of `step`, and the further parts that the long ones were cut into.
    pub tick: u64,
    pub extra_parts: u64,
    /// The seconds for which the velocities were chosen.
    pub last_dt: f32,
    pub has_mesh: bool,
    /// The revision and the identity of the mesh that polygons and routes were last checked against.
    pub mesh_seen: (u64, u64),
    /// How scattered the rows were just after they were last sorted.
    pub jumps_when_sorted: u64,
}

impl World {
    pub fn note_mesh(&mut self, nav: &NavMesh) {
        self.mesh_seen = (nav.revision(), nav.identity());
    }

    pub fn has_seen(&self, nav: &NavMesh) -> bool {
        self.mesh_seen == (nav.revision(), nav.identity())
    }

    /// To be called before anything is looked up on a mesh that the host may have changed.
    #[inline]
    pub fn follow_platforms(&mut self, nav: &NavMesh) {
        if !self.platforms.are_current(nav) {
            for index in 0..self.platforms.look(nav) {
                if let Some((platform, carry)) = self.platforms.last_move(index) {
                    self.carry(nav, platform, &carry);
                }
            }
        }
    }

    fn carry(&mut self, nav: &NavMesh, platform: SurfaceId, carry: &Carry) {
        zone!("platform");
        self.spatial.forget();
        self.orders.carry(platform, carry);
        self.groups.carry(platform, carry);
        for index in 0..self.agents.len() {
            let stands_on_it = self.agents.surfaces[index].get() == Some(platform);
            if !stands_on_it && !self.routing.goals[index].has_platform() {
                continue;
            }
            let (id, body) = (self.agents.ids[index], self.agents.bodies[index]);
            let remaining = self.routing.routes[index].remaining(body.foot());
            let [comes_from_it, is_bound_for_it] = if body.is(Traits::ON_LINK) {
                self.links.carry(id, platform, carry)
            } else {
                [stands_on_it; 2]
            };
            if comes_from_it && is_bound_for_it {
                self.gazes.carry(id, carry);
            }
            let mut row = self.row(index, nav);
            if comes_from_it && is_bound_for_it {
                row.agent.carry(carry);
                row.resting.carry(carry);
            }
            row.route(|router| router.carry(platform, carry, is_bound_for_it, remaining));
        }
    }

    /// Makes room for `len` rows in all.
    pub fn reserve(&mut self, len: usize) -> Result<(), TryReserveError> {
        self.agents.table.reserve(len)?;
        self.agents.slots.reserve(len)?;
        self.routing.table.reserve(len)?;
        self.traffic.table.reserve(len)?;
        self.yielding.reserve(len)?;
        self.resting.reserve(len)
    }

    /// Adds blank rows.
    pub fn grow_to(&mut self, len: usize) {
        self.spatial.forget();
        self.agents.table.grow_to(len);
        self.routing.table.grow_to(len);
        self.traffic.table.grow_to(len);
        self.yielding.grow_to(len);
        self.resting.grow_to(len);
    }

    pub fn columns(&mut self) -> impl Iterator<Item = &mut dyn Column> {
        let columns = self
            .agents
            .table
            .columns()
            .chain(self.routing.table.columns())
            .chain(self.traffic.table.columns());
        columns.chain(self.yielding.columns()).chain(self.resting.columns())
    }

    /// The last agent takes its row.
    pub fn remove(&mut self, row: usize) {
        let agent = self.agents.ids[row];
        self.spatial.forget();
        self.area_speeds.forget(agent);
        self.choices.cancel(agent);
        self.gazes.remove(agent);
        self.orders.cancel(agent);
        self.groups.dismiss(agent);
        self.links.remove_agent(agent);
        self.watches.stop(agent);
        self.agents.release(row);
        self.columns().for_each(|column| column.swap_remove(row));
    }

    /// Every row to change, and what they share to read.
    pub fn rows(&mut self) -> (Rows<'_>, &Profiles, &Obstacles) {
        let rows = Rows {
            agents: self.agents.table.rows(),
            routing: self.routing.table.rows(),
            traffic: self.traffic.table.rows(),
            yielding: self.yielding.rows(),
            resting: self.resting.rows(),
        };
        (rows, &self.agents.profiles, &self.obstacles)
    }

    #[inline(always)]
    pub fn row<'a>(&'a mut self, row: usize, nav: &'a NavMesh) -> Row<'a> {
        Row {
            query: self.agents.profiles.query(nav, &self.agents.table.bodies[row]),
            agent: self.agents.table.row(row),
            routing: self.routing.table.row(row),
            traffic: self.traffic.table.row(row),
            yielding: self.yielding.row(row),
            resting: self.resting.row(row),
            outbox: &mut self.outbox,
        }
    }

    /// To be called after each system that may drop routes.
    pub fn forget_dropped_routes(&mut self, nav: &NavMesh) {
        while let Some(agent) = self.outbox.dropped_routes.pop() {
            if let Some(row) = self.agents.find(agent) {
                self.row(row, nav).forget_route();
            }
        }
    }

    /// Lends what orders work on.
    pub fn command<T>(
        &mut self,
        nav: &NavMesh,
        step: Step,
        work: impl FnOnce(&mut SoloOrders, &mut Groups, &mut Crew<'_>) -> T,
    ) -> T {
        let Self { orders, groups, agents, routing, gazes, outbox, .. } = self;
        let result = work(orders, groups, &mut Crew { agents, routing, gazes, outbox, nav, step });
        self.forget_dropped_routes(nav);
        result
    }

    /// Ends the orders that an agent follows, its own or its group's. Returns whether it had any.
    #[inline]
    pub fn cancel_orders(&mut self, row: usize) -> bool {
        let agent = self.agents.ids[row];
        self.agents.table.row(row).unbrace(Control::HOLDS);
        self.gazes.set_at_rest(agent, Facing::Travel);
        self.choices.cancel(agent);
        self.orders.cancel(agent) | self.groups.detach(agent)
    }

    pub fn traverse_links<T>(&mut self, nav: &NavMesh, work: impl FnOnce(&mut Traversal<'_>) -> T) -> T {
        self.spatial.forget();
        let Self { links, agents, routing, yielding, outbox, .. } = self;
        let result =
            work(&mut Traversal { links, agents, routes: &mut routing.table, yielding, outbox, nav });
        self.forget_dropped_routes(nav);
        result
    }

    pub fn traffic_step<'a>(&'a mut self, nav: &'a NavMesh, planner: Planner, step: Step) -> TrafficStep<'a> {
        let Self { traffic, routing, agents, outbox, obstacles, .. } = self;
        TrafficStep { traffic, routes: &mut routing.table, outbox, agents, obstacles, nav, planner, step }
    }

    /// Has some of the agents that have several destinations think again.
    pub fn choose(&mut self, nav: &NavMesh, planner: Planner, step: Step) {
        let Self { choices, area_speeds, traffic, routing, agents, outbox, obstacles, .. } = self;
        let routes = &mut routing.table;
        choices.advance(
            &mut TrafficStep { traffic, routes, outbox, agents, obstacles, nav, planner, step },
            area_speeds,
        );
        self.forget_dropped_routes(nav);
    }

    /// Reuses this one's memory.
    pub fn copy_all_but_corners_from(&mut self, source: &Self) {
        let Self {
            agents,
            obstacles,
            routing,
            area_speeds,
            traffic,
            choices,
            yielding,
            resting,
            short_stops,
            gazes,
            vehicles,
            orders,
            groups,
            links,
            platforms,
            watches,
            spatial: _,
            outbox,
            tick,
            extra_parts,
            last_dt,
            has_mesh,
            mesh_seen,
            jumps_when_sorted,
        } = source;
        self.agents.copy_from(agents);
        self.obstacles.clone_from(obstacles);
        self.routing.copy_all_but_corners_from(routing);
        self.area_speeds.clone_from(area_speeds);
        self.traffic.copy_from(traffic);
        self.choices.clone_from(choices);
        self.yielding.copy_plain_from(yielding);
        self.resting.copy_plain_from(resting);
        self.short_stops.clone_from(short_stops);
        self.gazes.clone_from(gazes);
        self.vehicles.clone_from(vehicles);
        self.orders.clone_from(orders);
        self.groups.clone_from(groups);
        self.spatial.forget();
        self.links.clone_from(links);
        self.platforms.clone_from(platforms);
        self.watches.clone_from(watches);
        self.outbox.clone_from(outbox);
        (self.tick, self.extra_parts, self.last_dt, self.has_mesh) =
            (*tick, *extra_parts, *last_dt, *has_mesh);
        (self.mesh_seen, self.jumps_when_sorted) = (*mesh_seen, *jumps_when_sorted);
    }

    pub fn memory_bytes(&self) -> usize {
        self.agents.memory_bytes()
            + self.routing.memory_bytes()
            + self.area_speeds.memory_bytes()
            + self.traffic.memory_bytes()
            + self.choices.memory_bytes()
            + self.yielding.memory_bytes()
            + self.resting.memory_bytes()
            + self.gazes.memory_bytes()
            + self.orders.memory_bytes()
            + self.groups.memory_bytes()
            + self.spatial.memory_bytes()
    }

    /// Saves it, or loads it if it is empty. Loading ends with [`finish_loading`](Self::finish_loading).
    pub fn archive(&mut self, archive: &mut Archive<'_>) {
        archive.value("crowd.tick", &mut self.tick);
        archive.value("crowd.extra_parts", &mut self.extra_parts);
        archive.value("crowd.last_dt", &mut self.last_dt);
        archive.value("crowd.has_mesh", &mut self.has_mesh);
        archive.value("crowd.jumps_when_sorted", &mut self.jumps_when_sorted);
        archive.value("mesh.seen_revision", &mut self.mesh_seen.0);
        archive.value("mesh.seen_identity", &mut self.mesh_seen.1);
        self.agents.archive(archive);
        self.grow_to(self.agents.len());
        self.obstacles.archive(archive);
        self.routing.archive(archive);
        self.area_speeds.archive(archive);
        self.traffic.archive(archive);
        self.choices.archive(archive);
        self.yielding.archive(archive);
        self.resting.archive(archive);
        self.short_stops.archive(archive);
        self.gazes.archive(archive);
        self.vehicles.archive(archive);
        self.orders.archive(archive);
        self.groups.archive(archive);
        self.links.archive(archive);
        self.platforms.archive(archive);
        self.watches.archive(archive);
        self.outbox.archive(archive);
    }

    /// Whether stepping it is safe: every index leads somewhere, and every size is in range.
    pub fn finish_loading(&mut self) -> bool {
        self.routing.assume_revision(self.mesh_seen.0);
        self.tick.max(self.extra_parts) < 1 << 62
            && self.last_dt >= 0.0
            && self.jumps_when_sorted < 1 << 32
            && self.agents.finish_loading()
            && self.obstacles.finish_loading()
            && self.routing.is_sound()
            && self.area_speeds.is_sound()
            && self.traffic.finish_loading()
            && self.choices.is_sound()
            && self.yielding.is_sound()
            && self.resting.is_sound()
            && self.gazes.is_sound()
            && self.orders.is_sound()
            && self.groups.finish_loading(&self.agents)
            && self.links.is_sound(&self.agents)
            && self.platforms.is_sound()
            && self.watches.is_sound()
    }
}
