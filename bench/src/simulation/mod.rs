//! Plays a scene on a crowd: appearances, obstacles, arrivals and exits.

mod checkpoint;
mod entering;
mod leaving;
mod member;
mod places;
mod room;

use std::collections::BTreeSet;
use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use throng::{AgentId, CarverId, Crowd, CrowdSettings, EventKind, Movement, ObstacleId};

use crate::body::{Body, STATUS_NAMES};
use crate::random::Random;
use crate::scene::OnArrival;
use crate::setup::{Barrier, Setup};
use member::{LAST_TICK, Mark, Member, Record, Records};

/// A scene in progress.
pub struct Simulation<'a> {
    setup: &'a Setup,
    /// The crowd that it drives.
    pub crowd: Crowd,
    tick: u64,
    /// By scene id.
    members: Vec<Member>,
    records: Records,
    /// Scene ids by [`AgentId::index`].
    scene_ids: Vec<u32>,
    /// By the obstacle's place in the scene.
    obstacles: Vec<Option<Standing>>,
    /// By group: the ids of those who have yet to appear, and how many appeared where there was no room.
    waiting: Vec<Range<usize>>,
    crowded: Vec<usize>,
    /// The tick on which each delay ends, and whose it is.
    standing: BTreeSet<(u64, usize)>,
}

/// The ticks on which things have happened to an agent so far.
#[derive(Clone, Copy)]
pub struct Journey {
    /// It came into the crowd.
    pub appeared: Option<u64>,
    /// Its delay ended.
    pub set_off: Option<u64>,
    /// It first arrived, or left by an exit.
    pub arrival: Option<u64>,
    /// It was removed.
    pub left: Option<u64>,
    /// The exit that it took, by its place in the scene.
    pub exit: Option<usize>,
}

#[derive(Clone, Copy)]
enum Standing {
    Carved(CarverId),
    Avoided(ObstacleId),
}

impl<'a> Simulation<'a> {
    /// The scene at tick 0. The scene says which side to keep to, whatever `settings` has.
    pub fn new(setup: &'a Setup, settings: &CrowdSettings) -> Result<Self> {
        let mut crowd = setup.mesh.clone().map_or_else(Crowd::without_mesh, Crowd::new);
        crowd.configure(&settings.clone().with_keep_left(setup.scene.keep_left))?;
        for &(area, speed) in &setup.area_speeds {
            crowd.set_area_speed(area, speed)?;
        }
        let mut simulation = Self {
            setup,
            crowd,
            tick: 0,
            members: vec![Member::default(); setup.agents.len()],
            records: Records::new(setup.agents.len()),
            scene_ids: Vec::new(),
            obstacles: vec![None; setup.obstacles.len()],
            waiting: setup.groups.iter().map(|group| group.agents.clone()).collect(),
            crowded: vec![0; setup.groups.len()],
            standing: BTreeSet::new(),
        };
        simulation.follow_schedule().with_context(|| setup.scene.source.clone())?;
        if !setup.obstacles.is_empty() {
            simulation.crowd.nav_mesh_mut().flush();
        }
        Ok(simulation)
    }

    /// Takes one tick, and returns the wall time of the crowd's step alone.
    pub fn advance(&mut self) -> Result<Duration> {
        ensure!(self.tick < LAST_TICK, "a run cannot go on after tick {LAST_TICK}");
        let started = Instant::now();
        let stepped = self.crowd.step(self.setup.dt());
        let elapsed = started.elapsed();
        self.tick += 1;
        stepped
            .map_err(anyhow::Error::from)
            .and_then(|()| self.handle_arrivals())
            .and_then(|()| self.pass_waypoints())
            .and_then(|()| self.handle_exits())
            .and_then(|()| self.follow_schedule())
            .with_context(|| format!("{}: tick {}", self.setup.scene.source, self.tick))?;
        Ok(elapsed)
    }

    fn follow_schedule(&mut self) -> Result<()> {
        let (setup, tick) = (self.setup, self.tick);
        // The next step carries the riders.
        for travel in &setup.travels {
            let pose = travel.pose_at(self.tick as f64 * f64::from(setup.dt()));
            self.crowd.nav_mesh_mut().set_surface_pose(travel.surface, pose)?;
        }
        self.admit()?;
        self.end_delays()?;
        for (index, group) in setup.groups.iter().enumerate() {
            let first = group.agents.clone().next().map(|id| setup.agents.get(id));
            if first.is_some_and(|agent| agent.due.saturating_add(agent.delay) == tick) {
                self.form_up(index).with_context(|| format!("[[group]] number {}", index + 1))?;
            }
        }
        self.review_exits()?;
        for index in 0..setup.obstacles.len() {
            self.time_obstacle(index).with_context(|| format!("[[obstacle]] number {}", index + 1))?;
        }
        Ok(())
    }

    /// Sends off a group of the scene whose time has come, if it goes in formation.
    fn form_up(&mut self, index: usize) -> Result<()> {
        let (setup, tick, group) = (self.setup, self.tick, &self.setup.groups[index]);
        let Some(formation) = &group.march.formation else { return Ok(()) };
        let Some(first) = group.agents.clone().next().map(|id| setup.agents.get(id)) else { return Ok(()) };
        let members = self.members[group.agents.clone()].iter().filter_map(|member| member.handle());
        let handle = self.crowd.add_group(members, formation)?;
        let (mut squad, place) =
            (self.crowd.group_mut(handle)?, |point| setup.place_at(point, &group.settings, tick));
        let orders = group.march.orders(place(first.start), first.goal.map(place), place);
        Ok(orders.iter().try_for_each(|order| squad.queue_order(order))?)
    }

    fn enrol(&mut self, id: usize, handle: AgentId) {
        self.members[id].set_handle(Some(handle));
        self.scene_ids.resize(self.scene_ids.len().max(handle.index() + 1), 0);
        self.scene_ids[handle.index()] = id as u32;
    }

    fn time_obstacle(&mut self, index: usize) -> Result<()> {
        let obstacle = &self.setup.obstacles[index];
        if obstacle.start == self.tick {
            self.obstacles[index] = Some(match &obstacle.barrier {
                Barrier::Carved(volume) => {
                    Standing::Carved(self.crowd.nav_mesh_mut().add_carver(volume.clone())?)
                }
                Barrier::Avoided(shape) => Standing::Avoided(self.crowd.add_obstacle(shape)?),
            });
        }
        match self.obstacles[index].take_if(|_| obstacle.end == Some(self.tick)) {
            Some(Standing::Carved(id)) => drop(self.crowd.nav_mesh_mut().remove_carver(id)?),
            Some(Standing::Avoided(id)) => self.crowd.remove_obstacle(id)?,
            None => {}
        }
        Ok(())
    }

    fn handle_arrivals(&mut self) -> Result<()> {
        let ends_route =
            |kind| matches!(kind, EventKind::Arrived | EventKind::PartialRouteEnded | EventKind::RouteFailed);
        let mut endings: Vec<(usize, bool)> = (self.crowd.events().iter())
            .filter(|event| ends_route(event.kind))
            .map(|event| (self.scene_id(event.agent) as usize, matches!(event.kind, EventKind::Arrived)))
            .collect();
        endings.sort_unstable();
        for (id, has_arrived) in endings {
            let Some(handle) = self.members[id].handle() else { continue };
            if !self.setup.group_of(&self.setup.agents.get(id)).exits.is_empty() {
                if has_arrived {
                    self.end_leg(id, handle)?;
                }
                continue;
            }
            let on_arrival = self.on_arrival(id);
            if has_arrived {
                self.records[id].end_trip(self.tick, on_arrival);
            }
            match on_arrival {
                OnArrival::Remove if has_arrived => self.remove(id)?,
                OnArrival::Wander => self.wander(id, handle)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn on_arrival(&self, id: usize) -> OnArrival {
        self.setup.group_of(&self.setup.agents.get(id)).on_arrival
    }

    fn wander(&mut self, id: usize, handle: AgentId) -> Result<()> {
        let group = self.setup.group_of(&self.setup.agents.get(id));
        self.records[id].draws += 1;
        let mut random = Random::keyed(&[self.setup.scene.seed, id as u64, self.records[id].draws.into()]);
        let from = self.crowd.agent(handle)?.position();
        if let Some(goal) = group.goals.goal(self.crowd.nav_mesh(), from, &group.settings.filter, &mut random)
        {
            self.crowd.agent_mut(handle)?.set_destination(goal)?;
        }
        Ok(())
    }

    fn handle_exits(&mut self) -> Result<()> {
        let (setup, tick) = (self.setup, self.tick);
        for (index, exit) in setup.exits.iter().enumerate().filter(|(_, exit)| exit.is_open(tick)) {
            let rows = self.crowd.ids().iter().zip(self.crowd.positions());
            let inside = rows.filter(|(_, position)| exit.bounds.contains(**position));
            let mut leavers: Vec<usize> = inside.map(|(&handle, _)| self.scene_id(handle) as usize).collect();
            leavers.retain(|&id| {
                let own = &setup.group_of(&setup.agents.get(id)).exits;
                own.is_empty() || own.iter().any(|&(exit, _)| exit == index)
            });
            leavers.sort_unstable();
            leavers.into_iter().try_for_each(|id| self.leave(id, index))?;
        }
        Ok(())
    }

    fn remove(&mut self, id: usize) -> Result<()> {
        let handle = self.members[id].handle();
        self.members[id].set_handle(None);
        self.records[id].left = Mark::at(self.tick);
        Ok(handle.map_or(Ok(()), |handle| self.crowd.remove(handle))?)
    }

    /// What it plays.
    pub fn setup(&self) -> &'a Setup {
        self.setup
    }

    /// Steps taken since the scene began.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// Whether there were agents, and every one of them has been removed.
    pub fn is_over(&self) -> bool {
        self.crowd.is_empty()
            && !self.members.is_empty()
            && self.waiting.iter().all(Range::is_empty)
            && self.setup.groups.iter().all(|group| group.start <= self.tick)
    }

    /// The scene id of an agent that is in the crowd.
    pub fn scene_id(&self, handle: AgentId) -> u32 {
        self.scene_ids[handle.index()]
    }

    /// The handle of the agent with scene id `id`, while it is in the crowd.
    pub fn handle(&self, id: u32) -> Option<AgentId> {
        self.members.get(id as usize)?.handle()
    }

    /// What has happened to the agent with scene id `id`.
    pub fn journey(&self, id: usize) -> Journey {
        let (Record { appeared_late, arrival, left, exit, .. }, planned) =
            (self.records[id], self.setup.agents.get(id));
        let [appeared_late, arrival, left, exit] = [appeared_late, arrival, left, exit].map(Mark::get);
        let appeared =
            (id < self.waiting[planned.group as usize].start).then(|| appeared_late.unwrap_or(planned.due));
        let set_off = appeared.map(|tick| tick.saturating_add(planned.delay));
        Journey {
            appeared,
            set_off: set_off.filter(|&tick| tick <= left.unwrap_or(self.tick)),
            arrival,
            left,
            exit: exit.map(|exit| exit as usize),
        }
    }

    /// How many agents have yet to appear.
    pub fn still_to_come(&self) -> usize {
        self.waiting.iter().map(Range::len).sum()
    }

    /// For a group: how many appeared inside something for want of room, and how many still wait for room.
    pub fn short_of_room(&self, group: usize) -> (usize, usize) {
        (self.crowded[group], self.due(&self.waiting[group]).len())
    }

    /// For each agent, the tick of its first arrival or of its exit.
    pub fn arrivals(&self) -> impl Iterator<Item = Option<u64>> + Clone {
        self.records.iter().map(|record| record.arrival.get())
    }

    /// Arrivals and exits since the scene began: one for each trip of a wanderer, and at most one for any other agent.
    pub fn trips(&self) -> u64 {
        self.records.iter().map(|record| u64::from(record.trips)).sum()
    }

    /// Fills `bodies` with the agents that are in the crowd, in order of id.
    pub fn read_bodies(&self, bodies: &mut Vec<Body>) {
        bodies.clear();
        bodies.extend(self.bodies());
    }

    /// The same agents, one by one.
    pub fn bodies(&self) -> impl Iterator<Item = Body> + Clone {
        (0..).zip(self.members.iter().zip(self.setup.agents.iter())).filter_map(|(id, (member, planned))| {
            let agent = self.crowd.agent(member.handle()?).ok()?;
            let (settings, status) = (&self.setup.group_of(&planned).settings, agent.status().name());
            Some(Body {
                id,
                group: planned.group,
                position: agent.position(),
                velocity: agent.velocity(),
                radius: planned.radius,
                height: planned.height,
                flies: settings.movement == Movement::Fly,
                status: STATUS_NAMES.iter().position(|&name| name == status).unwrap_or(0) as u8,
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_save_without_trips_has_them_from_the_goals_drawn() {
        let text = "[[group]]\ncount = 12\nwithin = { min = [0, 0, 0], max = [20, 0, 20] }\nto = 'random'\n\
                    on_arrival = 'wander'\n[[exit]]\nmin = [0, -1, 0]\nmax = [5, 1, 20]";
        let setup = Setup::new(crate::scene::parse(text, "a.toml").unwrap()).unwrap();
        let mut simulation = Simulation::new(&setup, &CrowdSettings::default()).unwrap();
        (0..150).for_each(|_| _ = simulation.advance().unwrap());
        let trips = simulation.trips();
        assert!(trips > 12 && (1..12).contains(&simulation.crowd.len()), "{trips}");
        (0..12).for_each(|id| simulation.records[id].trips = 0);
        simulation.resume(&simulation.save()).unwrap();
        assert_eq!(simulation.trips(), trips);
    }
}
