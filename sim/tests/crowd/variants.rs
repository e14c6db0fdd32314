//! Scenes that jam, in any size.

use std::f32::consts::TAU;

use throng::{AgentSettings, Crowd, Level, NavMesh, NavMeshBuildSettings, NavMeshLink, Vec3};

use crate::getting_there::two_rooms;
use crate::trial::{Random, Trial, at, floor, rectangle, ring};

#[derive(Clone, Copy, Debug)]
pub struct Variant {
    pub count: usize,
    pub radius: f32,
    pub speed: f32,
    /// The narrowest place, in diameters.
    pub width: f32,
    pub dt: f32,
    pub seed: u64,
    pub has_traffic: bool,
}

impl Variant {
    pub const PEOPLE: Self =
        Self { count: 200, radius: 0.3, speed: 1.4, width: 0.0, dt: 1.0 / 30.0, seed: 1, has_traffic: true };

    pub fn settings(&self, random: &mut Random) -> AgentSettings {
        // Odd seeds get identical agents, which is worst for symmetry, and even ones a mix.
        let mut mix = |least| if self.seed % 2 == 1 { 1.0 } else { random.between(least, 1.0) };
        AgentSettings::default()
            .with_radius(self.radius * mix(0.8))
            .with_speed(self.speed * mix(0.7))
            .with_reroute_round_jams(self.has_traffic)
    }

    pub fn trial(&self, rings: &[String]) -> (Trial, Random) {
        let mut trial = if rings.is_empty() {
            Trial::of(Crowd::without_mesh())
        } else {
            Trial::new(floor(rings, self.radius))
        };
        trial.dt = self.dt;
        (trial, Random(self.seed))
    }

    /// Jittered places in rows `breadth` metres wide, from x = 0 backwards.
    pub fn block(&self, count: usize, breadth: f32, pitch: f32, random: &mut Random) -> Vec<Vec3> {
        let pitch = pitch * self.radius * 2.0;
        let abreast = ((breadth - self.radius * 0.6) / pitch).max(1.0) as usize;
        let place = |index: usize| {
            at(-((index / abreast) as f32), (index % abreast) as f32 - (abreast - 1) as f32 / 2.0) * pitch
        };
        (0..count).map(|index| place(index) + random.point((pitch - self.radius * 2.0) * 0.33)).collect()
    }

    pub fn circle(self) -> Trial {
        let (mut trial, mut random) = self.trial(&[]);
        let radius = (self.count as f32 * self.radius * if self.count > 100 { 0.533 } else { 0.667 })
            .max(self.radius * 10.0);
        for angle in (0..self.count).map(|index| TAU * index as f32 / self.count as f32) {
            let from = at(angle.cos(), angle.sin()) * radius;
            trial.send(from, -from, &self.settings(&mut random));
        }
        trial
    }

    pub fn counterflow(self) -> Trial {
        let (side, end) = (self.width * self.radius, self.radius * 100.0);
        let (mut trial, mut random) = self.trial(&[rectangle(-end, -side, end, side)]);
        trial.removes_arrivals = true;
        let places = self.block(self.count / 2, side * 2.0, 1.27, &mut random);
        let front = -end * 0.97 - places[places.len() - 1].x;
        for (place, sign) in places.iter().flat_map(|place| [(place, 1.0), (place, -1.0)]) {
            let settings = self.settings(&mut random).with_stopping_distance(self.radius * 6.67);
            let z = place.z * sign + random.between(-0.03, 0.03) * self.radius;
            trial.send(at((front + place.x) * sign, z), at(end * 0.98 * sign, z), &settings);
        }
        trial
    }

    pub fn door(self) -> Trial {
        let (gap, unit) = (self.width * self.radius, self.radius / 0.3);
        let half = [
            (-22.0 * unit, 10.0 * unit),
            (0.0, 10.0 * unit),
            (0.0, gap),
            (0.2, gap),
            (0.2, 10.0 * unit),
            (12.0 * unit, 10.0 * unit),
        ];
        let outline: Vec<_> = half.iter().copied().chain(half.iter().rev().map(|&(x, z)| (x, -z))).collect();
        let (mut trial, mut random) = self.trial(&[ring(&outline)]);
        trial.exit = Some(Box::new(move |position| position.x > 3.5 * unit));
        for place in self.block(self.count, 19.0 * unit, 2.08, &mut random) {
            trial.send(place - at(1.5 * unit, 0.0), at(8.0 * unit, 0.0), &self.settings(&mut random));
        }
        trial
    }

    pub fn shared_goal(self) -> Trial {
        let (mut trial, mut random) = self.trial(&[]);
        for place in self.block(self.count, self.radius * 105.0, 2.08, &mut random) {
            trial.send(place - at(self.radius * 50.0, 0.0), Vec3::ZERO, &self.settings(&mut random));
        }
        trial
    }

    /// Four streams through a crossroads.
    pub fn crossing(self) -> Trial {
        let (side, end) = (self.width * self.radius, self.radius * 90.0);
        let arm = [(side, side), (end, side), (end, -side)];
        let outline =
            [arm, arm.map(|(x, z)| (z, -x)), arm.map(|(x, z)| (-x, -z)), arm.map(|(x, z)| (-z, x))].concat();
        let (mut trial, mut random) = self.trial(&[ring(&outline)]);
        trial.removes_arrivals = true;
        for quarter in 0..4 {
            for place in self.block(self.count / 4, side * 2.0, 1.4, &mut random) {
                // Every third agent turns a corner.
                let way = if random.below(3) == 0 { 1 + 2 * random.below(2) } else { 0 };
                let [from, to] = [quarter, quarter + way].map(|quarter| TAU / 4.0 * quarter as f32);
                let settings = self.settings(&mut random).with_stopping_distance(self.radius * 6.0);
                trial.send(
                    (place - at(end * 0.3, 0.0)).rotate_y(from),
                    at(end * 0.95, place.z * 0.8).rotate_y(to),
                    &settings,
                );
            }
        }
        trial
    }

    /// Two groups swap rooms through one passage.
    pub fn passage(self) -> Trial {
        let room = self.radius * 36.0;
        let (mut trial, mut random) = self.trial(&[two_rooms(room, self.width * self.radius * 2.0)]);
        for sign in [1.0, -1.0] {
            for place in self.block(self.count / 2, room * 0.9, 2.0, &mut random) {
                let from = (place - at(3.0 + room * 0.45, 0.0)) * sign;
                trial.send(from, from.with_x(-from.x), &self.settings(&mut random));
            }
        }
        trial
    }

    /// A hall with a wall from x = 0 to `depth` radii, open at each of `gaps` radii from the middle.
    fn hall(&self, depth: f32, gaps: &[f32]) -> (Trial, Random) {
        let (unit, mut near) = (self.radius, -59.9);
        let mut rings = vec![rectangle(-100.0 * unit, -60.0 * unit, (depth + 100.0) * unit, 60.0 * unit)];
        for far in gaps.iter().map(|gap| gap - self.width).chain([59.9]) {
            rings.push(rectangle(0.0, near * unit, depth * unit, far * unit));
            near = far + self.width * 2.0;
        }
        let (mut trial, random) = self.trial(&rings);
        trial.removes_arrivals = true;
        (trial, random)
    }

    /// Three doors, of which the middle one is the nearest for all.
    pub fn doors(self) -> Trial {
        let (mut trial, mut random) = self.hall(1.0, &[-24.0, 0.0, 32.0]);
        trial.exit = Some(Box::new(move |position| position.x > self.radius * 10.0));
        for place in self.block(self.count, self.radius * 50.0, 1.5, &mut random) {
            let (from, to) = (place - at(self.radius * 10.0, 0.0), at(self.radius * 30.0, 0.0));
            trial.send(from, to, &self.settings(&mut random));
        }
        trial
    }

    /// Two groups swap ends, and there is a second street beside the straight one.
    pub fn streets(self) -> Trial {
        let (mut trial, mut random) = self.hall(60.0, &[0.0, 26.0]);
        for sign in [1.0, -1.0] {
            for place in self.block(self.count / 2, self.radius * 30.0, 1.5, &mut random) {
                let [from, to] = [place - at(self.radius * 45.0, 0.0), at(self.radius * 115.0, place.z)]
                    .map(|point| point * sign + at(self.radius * 30.0, 0.0));
                trial.send(from, to, &self.settings(&mut random).with_stopping_distance(self.radius * 6.0));
            }
        }
        trial
    }

    /// A full corridor turns a right angle, to the left or to the right.
    pub fn corner(self) -> Trial {
        let (side, end) = (self.width * self.radius, self.radius * 50.0);
        let sign = if self.seed % 4 < 2 { 1.0 } else { -1.0 };
        let outline = [
            (-end * 3.0, -side),
            (side, -side),
            (side, end),
            (-side, end),
            (-side, side),
            (-end * 3.0, side),
        ];
        let (mut trial, mut random) = self.trial(&[ring(&outline.map(|(x, z)| (x, z * sign)))]);
        trial.exit = Some(Box::new(move |position| position.z.abs() > end * 0.7));
        for place in self.block(self.count, side * 2.0, 1.15, &mut random) {
            trial.send(place - at(side * 1.5, 0.0), at(0.0, end * 0.9 * sign), &self.settings(&mut random));
        }
        trial
    }

    /// A group meets a line of immovable agents, `width` of them to each side.
    pub fn standing_line(self) -> Trial {
        let end = self.radius * 100.0;
        let (mut trial, mut random) = self.trial(&[rectangle(-end, -end, end, end)]);
        trial.removes_arrivals = true;
        for index in -self.width as i32..=self.width as i32 {
            trial.stand(
                at(0.0, index as f32 * self.radius * 2.8),
                &self.settings(&mut random).with_immovable(true),
            );
        }
        for place in self.block(self.count, self.radius * 26.0, 1.6, &mut random) {
            trial.send(place - at(end * 0.3, 0.0), place + at(end * 0.7, 0.0), &self.settings(&mut random));
        }
        trial
    }

    /// A row of links for one at a time, `width` of them to each side.
    pub fn turnstiles(self) -> Trial {
        let (unit, mut random) = (self.radius, Random(self.seed));
        let sides = [(-70.0, 0.0), (6.0, 60.0)]
            .map(|(from, to)| rectangle(from * unit, -40.0 * unit, to * unit, 40.0 * unit));
        let level = Level::from_wkt(&format!("MULTIPOLYGON (({}), ({}))", sides[0], sides[1])).unwrap();
        let mut mesh = NavMesh::bake(&level, &NavMeshBuildSettings::default().with_radius(unit)).unwrap();
        for z in (-self.width as i32..=self.width as i32).map(|index| index as f32 * unit * 6.0) {
            let mut link = NavMeshLink::new(at(-unit * 1.5, z), at(unit * 7.5, z));
            (link.two_way, link.capacity, link.duration) = (false, Some(1), Some(unit * 16.0 / self.speed));
            mesh.add_link(link).unwrap();
        }
        let mut trial = Trial::new(mesh);
        trial.dt = self.dt;
        trial.exit = Some(Box::new(move |position| position.x > unit * 30.0));
        for place in self.block(self.count, unit * 24.0, 1.8, &mut random) {
            trial.send(place - at(unit * 20.0, 0.0), at(unit * 50.0, 0.0), &self.settings(&mut random));
        }
        trial
    }

    /// Shelves with aisles between them, and open ground at both ends. Everybody has a goal of their own.
    pub fn aisles(self) -> Trial {
        let (aisle, shelf) = (self.width * self.radius * 2.0, [self.radius * 30.0, self.radius * 6.0]);
        let (length, depth) = ((shelf[0] + aisle) * 3.0 - aisle, (shelf[1] + aisle) * 6.0 + aisle);
        let mut rings = vec![rectangle(-shelf[0], 0.0, length + shelf[0], depth)];
        for (column, row) in (0..18).map(|index| ((index / 6) as f32, (index % 6) as f32)) {
            let (x, z) = (column * (shelf[0] + aisle), row * (shelf[1] + aisle) + aisle);
            rings.push(rectangle(x, z, x + shelf[0], z + shelf[1]));
        }
        let (mut trial, mut random) = self.trial(&rings);
        trial.removes_arrivals = true;
        let mesh = trial.crowd.nav_mesh().clone();
        let mut places =
            (self.seed << 20..).map(|seed| mesh.random_point(seed, &Default::default()).unwrap().position);
        while trial.crowd.len() < self.count {
            let (from, to) = (places.next().unwrap(), places.next().unwrap());
            if trial.crowd.positions().iter().all(|other| other.distance(from) > self.radius * 2.1) {
                trial.send(from, to, &self.settings(&mut random));
            }
        }
        trial
    }
}
