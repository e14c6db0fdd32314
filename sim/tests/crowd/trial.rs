//! A crowd under observation: every step checks what must always hold, and measures overlap.

use std::collections::{HashMap, HashSet};

use throng::{
    AgentId, AgentSettings, AgentStatus, Crowd, Event, EventKind, GroupEvent, GroupEventKind, GroupId,
    GroupSettings, Level, NavMesh, NavMeshAgent, NavMeshAgentMut, NavMeshBuildSettings, Order, Vec3,
};

/// The 2% of their summed radii by which the README says that bodies give, and a little for rounding.
pub const STATED_OVERLAP: f32 = 0.0201;

pub fn at(x: f32, z: f32) -> Vec3 {
    Vec3::new(x, 0.0, z)
}

pub fn flat_distance(a: Vec3, b: Vec3) -> f32 {
    (a - b).with_y(0.0).length()
}

/// Radius 0.5 and 2 m/s.
pub fn walker() -> AgentSettings {
    AgentSettings::default().with_speed(2.0)
}

pub fn person() -> AgentSettings {
    AgentSettings::default().with_radius(0.3).with_speed(1.4)
}

pub fn ring(points: &[(f32, f32)]) -> String {
    let points: Vec<_> = points.iter().chain(&points[..1]).map(|(x, z)| format!("{x} {z}")).collect();
    format!("({})", points.join(", "))
}

pub fn rectangle(left: f32, near: f32, right: f32, far: f32) -> String {
    ring(&[(left, near), (right, near), (right, far), (left, far)])
}

/// A floor with the first ring as its outline and the others as holes.
pub fn floor(rings: &[String], radius: f32) -> NavMesh {
    let level = Level::from_wkt(&format!("POLYGON ({})", rings.join(", "))).unwrap();
    NavMesh::bake(&level, &NavMeshBuildSettings::default().with_radius(radius)).unwrap()
}

pub fn open_floor() -> NavMesh {
    floor(&[rectangle(-20.0, -20.0, 20.0, 20.0)], 0.5)
}

pub struct Random(pub u64);

impl Random {
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        low + (high - low) * ((mixed >> 40) as f32 / (1 << 24) as f32)
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.between(0.0, count as f32) as usize
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub fn chance(&mut self, share: f32) -> bool {
        self.between(0.0, 1.0) < share
    }

    pub fn point(&mut self, reach: f32) -> Vec3 {
        at(self.between(-reach, reach), self.between(-reach, reach))
    }
}

pub struct Trial {
    pub crowd: Crowd,
    pub dt: f32,
    pub removes_arrivals: bool,
    /// Agents for whose position this holds are removed.
    pub exit: Option<Box<dyn Fn(Vec3) -> bool>>,
    pub events: Vec<Event>,
    pub group_events: Vec<GroupEvent>,
    /// Those whose route failed, and who have had none since.
    gave_up: HashSet<AgentId>,
    /// Metres.
    pub worst_overlap: f32,
    /// Each agent's deepest overlap on each tick, as a share of the summed radii.
    pub overlaps: Vec<f32>,
    /// Metres per second squared, summed over agents and ticks.
    pub acceleration: f64,
}

impl Trial {
    pub fn new(mesh: NavMesh) -> Self {
        Self::of(Crowd::new(mesh))
    }

    pub fn of(crowd: Crowd) -> Self {
        Self {
            crowd,
            dt: 1.0 / 30.0,
            removes_arrivals: false,
            exit: None,
            events: Vec::new(),
            group_events: Vec::new(),
            gave_up: HashSet::new(),
            worst_overlap: 0.0,
            overlaps: Vec::new(),
            acceleration: 0.0,
        }
    }

    pub fn stand(&mut self, position: Vec3, settings: &AgentSettings) -> AgentId {
        self.crowd.spawn(position, settings).unwrap()
    }

    pub fn send(&mut self, from: Vec3, to: Vec3, settings: &AgentSettings) -> AgentId {
        let agent = self.stand(from, settings);
        self.order(agent).set_destination(to).unwrap();
        agent
    }

    /// A square of `count` round `middle`, 2.8 radii apart and a little untidy.
    pub fn block(&mut self, middle: Vec3, count: usize, settings: &AgentSettings) -> Vec<AgentId> {
        let (files, mut random) = ((count as f32).sqrt().ceil() as usize, Random(count as u64));
        let place = |index: usize| {
            let cell = at((index / files) as f32, (index % files) as f32) - at(0.5, 0.5) * (files - 1) as f32;
            middle + (cell * 2.8 + random.point(0.3)) * settings.radius
        };
        self.crowd.spawn_many((0..count).map(place), settings).unwrap()
    }

    pub fn squad(&mut self, members: &[AgentId], settings: &GroupSettings, order: &Order) -> GroupId {
        let group = self.crowd.add_group(members.iter().copied(), settings).unwrap();
        self.crowd.group_mut(group).unwrap().give_order(order).unwrap();
        group
    }

    pub fn story_of(&self, group: GroupId) -> Vec<GroupEventKind> {
        self.group_events.iter().filter(|event| event.group == group).map(|event| event.kind).collect()
    }

    /// It says so once, and each member stands within half its radius of a slot.
    #[track_caller]
    pub fn assert_formed_by(&mut self, group: GroupId, deadline: f32) {
        let arrivals = |trial: &Self| {
            trial.story_of(group).iter().filter(|&&kind| kind == GroupEventKind::Arrived).count()
        };
        let before = arrivals(self);
        assert!(self.reaches(deadline, |trial| arrivals(trial) > before), "{:?}", self.crowd.group(group));
        for agent in self.crowd.group(group).unwrap().members().map(|agent| self.agent(agent)) {
            let is_there =
                |slot| agent.has_arrived() && flat_distance(slot, agent.position()) <= agent.radius() * 0.5;
            assert!(agent.slot().is_none_or(is_there), "{agent:?} is not at {:?}", agent.slot());
        }
    }

    pub fn agent(&self, agent: AgentId) -> NavMeshAgent<'_> {
        self.crowd.agent(agent).unwrap()
    }

    pub fn order(&mut self, agent: AgentId) -> NavMeshAgentMut<'_> {
        self.crowd.agent_mut(agent).unwrap()
    }

    pub fn seconds(&self) -> f32 {
        self.crowd.tick() as f32 * self.dt
    }

    pub fn step(&mut self) {
        let before: HashMap<_, _> =
            self.crowd.ids().iter().copied().zip(self.crowd.velocities().iter().copied()).collect();
        self.crowd.step(self.dt).unwrap();
        self.events.extend(self.crowd.events());
        self.group_events.extend(self.crowd.group_events());
        for event in self.crowd.events() {
            match event.kind {
                EventKind::RouteFailed => _ = self.gave_up.insert(event.agent),
                EventKind::RouteReady => _ = self.gave_up.remove(&event.agent),
                _ => {}
            }
        }
        let mut leaving = Vec::new();
        for agent in self.crowd.agents() {
            assert!(agent.position().is_finite() && agent.velocity().is_finite(), "{agent:?}");
            self.acceleration += f64::from(agent.velocity().distance(before[&agent.id()]) / self.dt);
            if agent.is_on_mesh() && (self.crowd.tick() as usize + agent.id().index()).is_multiple_of(4) {
                let settings = agent.settings();
                let foot = agent.position() - agent.up() * settings.base_offset;
                let nearest = self.crowd.nav_mesh().locate(foot, &settings.filter).unwrap().position;
                let off = (nearest - agent.position()).reject_from(agent.up()).length();
                assert!(off <= 0.01 && agent.speed() <= settings.speed * 1.001, "{agent:?}");
            }
            if (self.removes_arrivals && agent.has_arrived())
                || self.exit.as_ref().is_some_and(|exit| exit(agent.position()))
            {
                leaving.push(agent.id());
            }
        }
        self.measure_overlap();
        leaving.into_iter().for_each(|agent| self.crowd.remove(agent).unwrap());
    }

    fn measure_overlap(&mut self) {
        let mut bodies: Vec<_> = self
            .crowd
            .agents()
            .filter(|agent| !agent.is_on_link())
            .map(|agent| (agent.position(), agent.radius()))
            .collect();
        bodies.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
        let largest = bodies.iter().map(|body| body.1).fold(0.0, f32::max);
        let mut deepest = vec![0.0_f32; bodies.len()];
        for (first, &(position, radius)) in bodies.iter().enumerate() {
            let near = bodies
                .iter()
                .enumerate()
                .skip(first + 1)
                .take_while(|(_, other)| other.0.x - position.x < radius + largest);
            for (second, &(other, other_radius)) in
                near.filter(|(_, other)| (other.0.y - position.y).abs() < 2.0)
            {
                let overlap = radius + other_radius - flat_distance(position, other);
                self.worst_overlap = self.worst_overlap.max(overlap);
                for body in [first, second] {
                    deepest[body] = deepest[body].max(overlap / (radius + other_radius));
                }
            }
        }
        self.overlaps.extend(deepest);
    }

    /// The 99th percentile of the overlaps.
    pub fn usual_share(&self) -> f32 {
        let place = self.overlaps.len() * 99 / 100;
        *self.overlaps.clone().select_nth_unstable_by(place, f32::total_cmp).1
    }

    /// The deepest overlap, as a share of the summed radii.
    pub fn worst_share(&self) -> f32 {
        self.overlaps.iter().copied().fold(0.0, f32::max)
    }

    /// Steps until `is_done`, and returns whether that came by `deadline` seconds from the start.
    #[must_use]
    pub fn reaches(&mut self, deadline: f32, mut is_done: impl FnMut(&Self) -> bool) -> bool {
        while !is_done(self) {
            if self.seconds() >= deadline {
                return false;
            }
            self.step();
        }
        true
    }

    pub fn run_for(&mut self, seconds: f32) {
        (0..(seconds / self.dt).round() as usize).for_each(|_| self.step());
    }

    /// Whether nobody is still on the way, and nobody has given up.
    pub fn is_through(&self) -> bool {
        self.gave_up.is_empty()
            && self.crowd.agents().all(|agent| {
                agent.status() == AgentStatus::Idle || (agent.has_arrived() && self.exit.is_none())
            })
    }

    #[track_caller]
    pub fn assert_through_by(&mut self, deadline: f32) {
        let is_through = self.reaches(deadline, Self::is_through);
        let late: Vec<_> = self
            .crowd
            .agents()
            .filter(|agent| agent.destination().is_some() && !agent.has_arrived())
            .take(4)
            .collect();
        assert!(
            is_through,
            "after {deadline} s, {:?} have given up and these are late: {late:?}",
            self.gave_up
        );
    }

    /// Within 0.25 m of its goal, and saying so.
    #[track_caller]
    pub fn assert_arrives_by(&mut self, agent: AgentId, deadline: f32) {
        assert!(
            self.reaches(deadline, |trial| trial.agent(agent).has_arrived()),
            "after {deadline} s: {:?}",
            self.agent(agent)
        );
        assert!(self.agent(agent).remaining_distance().unwrap() <= 0.25, "{:?}", self.agent(agent));
    }

    #[track_caller]
    pub fn assert_overlap_as_stated(&self) {
        let worst = self.worst_share();
        assert!(worst <= STATED_OVERLAP, "overlap of {worst} of the summed radii");
    }

    /// For the cases that the manual excepts from the stated overlap.
    #[track_caller]
    pub fn assert_overlap_within(&self, metres: f32) {
        assert!(self.worst_overlap <= metres, "overlap of {} m", self.worst_overlap);
    }

    pub fn count(&self, agent: AgentId, kind: EventKind) -> usize {
        self.events.iter().filter(|event| event.agent == agent && event.kind == kind).count()
    }

    pub fn top_speed(&self) -> f32 {
        self.crowd.velocities().iter().map(|velocity| velocity.length()).fold(0.0, f32::max)
    }
}
