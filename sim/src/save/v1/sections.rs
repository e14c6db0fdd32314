//! Where each field of version 1 goes in version 2.

use borsh::BorshSerialize;
use borsh::io::Result;

use super::layout::{Deference, Filter, Profile, Slots, Snapshot, Walker, unknown};
use crate::base::archive::write_wire_section;
use crate::base::stored::write_wire;

const WALKING: u8 = 2;
const NOBODY: u64 = u32::MAX as u64;

/// From the lowest bit.
const TRAITS: [&str; 8] = [
    "agent.uses_mesh",
    "agent.flies",
    "agent.host_moves",
    "agent.ignores_others",
    "agent.disabled",
    "agent.on_link",
    "agent.tilted",
    "agent.strayed",
];

/// The bits of a walker's marks that are a section each.
const MARKS: [(u32, &str); 18] = [
    (0, "agent.stopped"),
    (1, "agent.driven"),
    (2, "route.queued"),
    (3, "route.failed"),
    (4, "route.pursuer"),
    (8, "route.strict"),
    (9, "route.goal_gone"),
    (10, "route.going_back"),
    (11, "route.wanted"),
    (12, "route.jammed"),
    (13, "route.in_range"),
    (16, "route.partial"),
    (17, "route.last_leg"),
    (18, "route.link_ahead"),
    (19, "route.check_sight"),
    (20, "route.blocked"),
    (CROWDED_OUT, "route.crowded_out"),
    (31, "route.braking"),
];
const YIELDS: u32 = 21;
const HAS_POST: u32 = 22;
const RETURNING: u32 = 23;
const CROWDED_OUT: u32 = 24;
const CORNERED: u32 = 25;

impl Walker {
    fn has(&self, bit: u32) -> bool {
        self.marks >> bit & 1 == 1
    }
}

/// The sections of version 2 for what follows the version in a snapshot of version 1.
pub(in crate::save) fn to_sections(body: &[u8]) -> Result<Vec<u8>> {
    let old: Snapshot = borsh::from_slice(body)?;
    if old.footings.iter().any(|footing| footing.traits >> TRAITS.len() != 0) {
        return Err(unknown("a flag"));
    }
    let mut out = Sections(Vec::new());
    out.crowd(&old);
    out.agents(&old);
    out.profiles(&old);
    out.routes(&old);
    out.searches(&old);
    out.rest_and_right_of_way(&old);
    out.links_and_watches(&old);
    Ok(out.0)
}

fn filter_bytes(filter: &Filter) -> Vec<u8> {
    let mut bytes = Vec::new();
    write_wire(filter, &mut bytes);
    bytes
}

struct Sections(Vec<u8>);

/// A section for each of these fields of the rows.
macro_rules! copy {
    ($out:ident, $rows:expr, $($tag:expr => $field:tt),+ $(,)?) => {
        $($out.column($tag, &$rows, |row| row.$field);)+
    };
}

impl Sections {
    fn value(&mut self, tag: &str, value: &impl BorshSerialize) {
        write_wire_section(&mut self.0, tag, value);
    }

    fn column<'a, R, T: BorshSerialize>(&mut self, tag: &str, rows: &'a [R], field: impl Fn(&'a R) -> T) {
        self.value(tag, &rows.iter().map(field).collect::<Vec<_>>());
    }

    fn slots(&mut self, generations: &str, free: &str, slots: &Slots) {
        self.column(generations, &slots.entries, |entry| entry.0);
        self.value(free, &slots.free);
    }

    fn crowd(&mut self, old: &Snapshot) {
        self.value("crowd.tick", &old.tick);
        self.value("crowd.has_mesh", &old.has_mesh);
        self.value("crowd.jumps_when_sorted", &old.jumps_when_sorted);
        self.value("crowd.search_budget", &old.search_budget);
        self.column("crowd.events", &old.events, |event| event.0);
        self.column("crowd.pending_events", &old.pending_events, |event| event.0);
        self.value("mesh.seen_revision", &old.mesh_revision);
        self.value("mesh.seen_identity", &old.mesh_identity);
        self.value("mesh.state", &old.mesh_state);
        self.value("obstacle.id", &old.obstacle_ids);
        self.column("obstacle.shape", &old.obstacles, |(shape, velocity, layers)| {
            (shape.0, &shape.1, shape.2, shape.3, velocity, layers)
        });
        self.slots("obstacles.generations", "obstacles.free_slots", &old.obstacle_slots);
    }

    fn agents(&mut self, old: &Snapshot) {
        self.value("agent.id", &old.ids);
        self.value("agent.position", &old.positions);
        self.value("agent.velocity", &old.velocities);
        copy!(self, old.wishes, "agent.desired_velocity" => 0);
        copy!(self, old.headings, "agent.heading" => 0);
        copy!(self, old.footings, "agent.foot" => foot, "agent.radius" => radius, "agent.polygon" => polygon);
        copy!(self, old.footings, "agent.speed" => speed, "agent.profile" => profile, "agent.up" => up);
        copy!(self, old.walkers, "agent.wall_clearance" => clearance, "agent.polygon_clearance" => room);
        copy!(self, old.orders, "agent.host_velocity" => drive, "agent.surface" => surface);
        for (bit, tag) in TRAITS.into_iter().enumerate() {
            self.column(tag, &old.footings, |footing| footing.traits >> bit & 1 == 1);
        }
        self.slots("agents.generations", "agents.free_slots", &old.slots);
    }

    fn profiles(&mut self, old: &Snapshot) {
        macro_rules! settings {
            ($($field:ident)+) => {
                $(self.column(concat!("profile.", stringify!($field)), &old.profiles, |row: &Profile| row.$field);)+
            };
        }
        settings!(users radius height base_offset speed acceleration angular_speed stopping_distance auto_brake);
        settings!(auto_repath auto_traverse_links reroute_round_jams holds_post movement body preset avoidance);
        settings!(immovable priority avoidance_layers avoidance_mask neighbours neighbour_range time_horizon);
        settings!(wall_time_horizon);
        self.column("profile.filter", &old.profiles, |profile| filter_bytes(&profile.filter));
        self.value("profiles.free", &old.free_profiles);
        self.value("profiles.last", &old.last_profile);
    }

    fn routes(&mut self, old: &Snapshot) {
        self.value("route.corners", &old.routes);
        copy!(self, old.walkers, "route.mode" => mode, "route.corner" => corner, "route.corner_normal" => approach);
        copy!(self, old.walkers, "route.after_corner" => beyond, "route.stop" => stop, "route.look_again" => look_again);
        copy!(self, old.walkers, "traffic.bias" => swerve);
        let if_walking = |walker: &Walker, value: f32| if walker.mode == WALKING { value } else { 0.0 };
        self.column("route.best_remaining", &old.walkers, |walker| if_walking(walker, walker.milestone));
        self.column("route.stalled", &old.walkers, |walker| if_walking(walker, walker.stalled));
        for (bit, tag) in MARKS {
            self.column(tag, &old.walkers, |walker| walker.has(bit));
        }
        copy!(self, old.requests, "goal.request" => 0);
        copy!(self, old.orders, "goal.location" => goal, "goal.target" => target, "goal.range" => range);
        copy!(self, old.orders, "goal.drift" => drift, "goal.generation" => ticket);
        self.value("routes.pursuers", &old.followers);
    }

    fn searches(&mut self, old: &Snapshot) {
        let searches = &old.searches;
        self.value("searches.requested", &old.requested_searches);
        self.value("searches.waiting", &searches.waiting);
        self.value("searches.unfinished", &searches.unfinished);
        self.value("searches.backlog", &searches.backlog);
        self.value("searches.recent_work", &searches.recent_work);
        self.value("searches.recent_count", &searches.recent_count);
        self.value("searches.finished", &searches.finished);
        self.value("searches.last_budget", &searches.last_budget);
        self.value("searches.last_work", &searches.last_work);
        copy!(self, searches.fields, "goal_field.goal" => 0, "goal_field.built" => 2);
        self.column("goal_field.filter", &searches.fields, |field| filter_bytes(&field.1));
    }

    fn rest_and_right_of_way(&mut self, old: &Snapshot) {
        // A gathering made room by giving way to nobody.
        let stance = |(walker, deference): (&Walker, &Deference)| match deference.leader {
            _ if walker.has(CORNERED) => 3_u8,
            _ if !walker.has(YIELDS) => 0,
            NOBODY => 2,
            _ => 1,
        };
        self.value("yield.stance", &old.walkers.iter().zip(&old.deferences).map(stance).collect::<Vec<_>>());
        copy!(self, old.deferences, "yield.seconds_left" => seconds_left, "yield.direction" => direction);
        copy!(self, old.deferences, "yield.leader" => leader, "yield.hops" => hops);

        let milestone_if = |walker: &Walker, bit| if walker.has(bit) { walker.milestone } else { 0.0 };
        self.column("home.state", &old.walkers, |walker| {
            if walker.has(RETURNING) { 2 } else { u8::from(walker.has(HAS_POST)) }
        });
        self.column(
            "home.waited",
            &old.walkers,
            |walker| if walker.mode == WALKING { 0.0 } else { walker.stalled },
        );
        self.column("home.best_distance", &old.walkers, |walker| milestone_if(walker, RETURNING));
        self.column("group.reach", &old.walkers, |walker| milestone_if(walker, CROWDED_OUT));
        copy!(self, old.orders, "home.position" => post, "home.returns" => returns, "home.last_return" => last_return);
    }

    fn links_and_watches(&mut self, old: &Snapshot) {
        copy!(self, old.crossings, "crossing.agent" => agent, "crossing.link" => link, "crossing.from" => from);
        copy!(self, old.crossings, "crossing.to" => to, "crossing.start" => start, "crossing.elapsed" => elapsed);
        copy!(self, old.crossings, "crossing.duration" => duration, "crossing.headway" => headway);
        self.value("links.waiting", &old.at_links);
        copy!(self, old.watches, "watch.agent" => agent, "watch.position_before" => position_before);
        copy!(self, old.watches, "watch.velocity_before" => velocity_before, "watch.moved" => moved);
        copy!(self, old.watches, "watch.dt" => dt, "watch.was_on_link" => was_on_link);
        self.column("watch.refused", &old.watches, |watch| watch.was_refused.then_some(watch.refused));
    }
}
