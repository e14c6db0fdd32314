//! Seeded calls to everything public, with bad arguments and stale handles among them.

use std::error::Error;

use throng::nav::{Bounds, CarveMode, Carver, NavMeshModifierVolume, NavMeshSurface};
use throng::*;

use crate::levels::{bake_tiled, ramp, slabs, square};
use crate::trial::{Random, at};

type Outcome = Result<(), Box<dyn Error>>;

/// Rooms, mud, a deck with a ramp and an island, and a second surface that stands on edge.
pub fn playground() -> NavMesh {
    let mut level = slabs(&[[-12.0, -12.0, 7.0, 12.0], [9.0, -5.0, 13.0, 5.0]]);
    level.add_box([-0.1, 0.0, -12.0], [0.1, 3.0, -1.0]).add_box([-0.1, 0.0, 1.0], [0.1, 3.0, 5.0]);
    level.add_box([-12.0, 2.8, 7.0], [-6.0, 3.0, 12.0]);
    level.add_source(
        ramp([-6.0, 3.0], [1.0, 0.0], 1.5).with_transform(glam::Mat4::from_translation(at(0.0, 9.5))),
    );
    level.add_volume(NavMeshModifierVolume::set_area(Volume::cuboid([-5.0, 0.0, -4.0], [4.0, 2.0, 5.0]), 3));
    let mut mesh = bake_tiled(&level, 8);
    let wall = NavMeshSurface::from(NavMeshData::bake(&square(8.0), &Default::default()).unwrap());
    mesh.add_surface(wall.with_pose(Pose::at([0.0, 4.0, -13.0]).with_rotation([1.0, 0.0, 0.0, 1.0])))
        .unwrap();
    mesh.add_link(NavMeshLink::new(at(6.0, 0.0), at(10.0, 0.0)).with_capacity(1)).unwrap();
    mesh.add_link(NavMeshLink::new(at(-2.0, -11.0), [-2.0, 1.0, -13.0])).unwrap();
    mesh
}

impl Random {
    fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    /// One of `live`, or now and then a made-up handle.
    fn handle<T>(&mut self, live: impl Iterator<Item = T>, from_bits: fn(u64) -> T) -> T {
        let mut live: Vec<_> = live.collect();
        if live.is_empty() || self.one_in(20) {
            return from_bits((self.below(6) as u64) << 32 | self.below(40) as u64);
        }
        live.swap_remove(self.below(live.len()))
    }

    fn number(&mut self, low: f32, high: f32) -> f32 {
        match self.below(60) {
            0 => self.pick(&[f32::NAN, f32::INFINITY, f32::MIN, -1.0, 1e-30]),
            1 | 2 => 0.0,
            _ => self.between(low, high),
        }
    }

    fn vector(&mut self, reach: f32) -> Vec3 {
        Vec3::new(self.number(-reach, reach), self.number(-0.3, 0.3), self.number(-reach, reach))
    }

    fn place(&mut self, crowd: &Crowd) -> Vec3 {
        let on_mesh = crowd.nav_mesh().random_point(self.below(1 << 20) as u64, &Default::default());
        match self.below(8) {
            0 => self.pick(&[at(4.0, 4.0), at(11.0, 0.0), Vec3::new(1.0, 4.0, -13.0)]),
            1 | 2 => self.vector(14.0),
            _ => on_mesh.map_or_else(|| self.vector(14.0), |location| location.position),
        }
    }

    fn settings(&mut self, movement: Movement) -> AgentSettings {
        let usual =
            AgentSettings::from_preset(self.pick(&[Preset::Default, Preset::Pedestrian, Preset::Orca]));
        if self.one_in(2) {
            return AgentSettings::default().with_movement(movement);
        }
        let filter = NavMeshQueryFilter::default();
        let filters = [
            filter.clone().with_area_mask(!(1 << 3)),
            filter.clone().with_area_cost(3, 6.0).unwrap(),
            filter,
        ];
        usual
            .with_movement(movement)
            .with_filter(filters[self.below(3)].clone())
            .with_radius(self.number(0.1, 1.0))
            .with_speed(self.number(0.2, 9.0))
            .with_acceleration(self.number(1.0, 30.0))
            .with_base_offset(self.pick(&[0.0, 0.0, 0.9]))
            .with_stopping_distance(self.pick(&[0.0, 0.0, 1.5]))
            .with_priority(self.pick(&[50, 50, 50, 50, 0, 10, 99, 100]))
            .with_neighbours(self.pick(&[0, 3, 10, 10, 64]))
            .with_avoidance_mask(AvoidanceLayers(self.pick(&[u32::MAX, u32::MAX, 2])))
            .with_body(if self.one_in(5) { Body::Host } else { Body::Crowd })
            .with_auto_brake(!self.one_in(4))
            .with_auto_repath(!self.one_in(4))
            .with_auto_traverse_links(!self.one_in(4))
            .with_avoidance(!self.one_in(8))
            .with_immovable(self.one_in(8))
    }

    fn obstacle(&mut self) -> Result<Obstacle, Box<dyn Error>> {
        let (center, size) = (self.vector(12.0), self.number(0.2, 2.0));
        let corners = [at(-size, -size), at(size, -size), at(0.0, size)].map(|corner| corner + center);
        Ok(match self.below(3) {
            0 => Obstacle::disc(center, size, 2.0).with_velocity(self.vector(1.0)),
            1 => Obstacle::sphere(center, size).with_velocity(self.vector(1.0)),
            _ => Obstacle::outline(Outline::new(corners, 2.0, self.pick(&[Keep::Out, Keep::Out, Keep::In]))?),
        })
    }
}

/// Makes one call. The same crowd and seed give the same call.
pub fn call(crowd: &mut Crowd, random: &mut Random) -> Outcome {
    match random.below(20) {
        0..=2 => change_cast(crowd, random),
        3 => change_obstacles(crowd, random),
        4 => change_mesh(crowd, random),
        _ => give_order(crowd, random),
    }
}

fn change_cast(crowd: &mut Crowd, random: &mut Random) -> Outcome {
    if crowd.len() > 10 + random.below(30) {
        return Ok(crowd.remove(random.handle(crowd.ids().iter().copied(), AgentId::from_bits))?);
    }
    let movement =
        if random.one_in(5) { random.pick(&[Movement::Free, Movement::Fly]) } else { Movement::Walk };
    crowd.spawn(random.place(crowd), &random.settings(movement))?;
    Ok(())
}

fn change_obstacles(crowd: &mut Crowd, random: &mut Random) -> Outcome {
    let id = random.handle(crowd.obstacles().map(|(id, _)| id), ObstacleId::from_bits);
    match random.below(3) {
        0 if crowd.obstacles().len() < 5 => drop(crowd.add_obstacle(&random.obstacle()?)?),
        1 => crowd.set_obstacle(id, &random.obstacle()?)?,
        _ => crowd.remove_obstacle(id)?,
    }
    Ok(())
}

fn change_mesh(crowd: &mut Crowd, random: &mut Random) -> Outcome {
    let (from, to) = (random.place(crowd), random.place(crowd));
    let mesh = crowd.nav_mesh_mut();
    let link = random.handle(mesh.links().map(|(id, _)| id), LinkId::from_bits);
    let carver = random.handle(mesh.carvers().map(|(id, _)| id), CarverId::from_bits);
    let surface = random.handle(mesh.surfaces().map(|(id, _)| id), SurfaceId::from_bits);
    let mut new_link =
        NavMeshLink::new(from, to).with_width(random.pick(&[0.0, 2.0])).with_two_way(random.one_in(2));
    (new_link.capacity, new_link.duration) = (random.pick(&[None, Some(1)]), random.pick(&[None, Some(0.4)]));
    let volume = Volume::cuboid(from, [random.number(0.3, 5.0), 3.0, random.number(0.3, 5.0)]);
    let mode = random.pick(&[CarveMode::WhileMoving, CarveMode::WhenStationary]);
    match random.below(17) {
        0 | 1 if mesh.links().count() < 6 => drop(mesh.add_link(new_link)?),
        0 | 1 => mesh.remove_link(link).map(drop)?,
        2 if random.one_in(2) => {
            mesh.set_link(link, new_link.with_to_platform(surface).with_max_length(9.0))?
        }
        2 => mesh.set_link(link, new_link)?,
        3 => mesh.set_link_enabled(link, !random.one_in(3))?,
        4 | 5 if mesh.carvers().count() < 4 => drop(mesh.add_carver(Carver::from(volume).with_mode(mode))?),
        4..=6 => drop(mesh.remove_carver(carver)?),
        7 => mesh.move_carver(carver, Pose::at(from))?,
        8 => mesh.set_surface_enabled(surface, !random.one_in(5))?,
        9 => mesh.set_tile_loaded(surface, [random.below(2) as i32 - 1, 0], !random.one_in(3))?,
        10 => mesh.set_area_cost(3, random.number(1.0, 9.0))?,
        11 => mesh.set_rebuild_budget(random.pick(&[1, 8])),
        12 if random.one_in(2) => {
            let changed = mesh.surface(surface).ok_or("stale")?.clone();
            let is_platform = random.one_in(2);
            mesh.set_surface(
                surface,
                changed.with_platform(is_platform).with_join(!is_platform && !random.one_in(3)),
            )?;
        }
        12 => mesh.flush(),
        13 => {
            let pose = mesh.surface(surface).ok_or("stale")?.pose;
            mesh.set_surface_pose(surface, Pose { position: pose.position + random.vector(0.3), ..pose })?;
        }
        // Only copies come and go, as a snapshot's bytes need the baked data to be there.
        14 if mesh.surfaces().count() == 2 => {
            let copy = mesh.surface(surface).ok_or("stale")?.clone();
            let place = if copy.join { from.with_y(0.0) * 2.0 } else { from + Vec3::Y * 5.0 };
            mesh.add_surface(copy.with_pose(Pose::at(place)))?;
        }
        14 | 15 if mesh.surfaces().count() == 3 => {
            let copy = mesh.surfaces().last().ok_or("none")?.0;
            mesh.remove_surface(copy)?;
        }
        16 if random.one_in(2) => mesh.set_carver_enabled(carver, random.one_in(2))?,
        _ => mesh.invalidate(Bounds::new(from, to)),
    }
    Ok(())
}

fn give_order(crowd: &mut Crowd, random: &mut Random) -> Outcome {
    let [id, other] = [0, 1].map(|_| random.handle(crowd.ids().iter().copied(), AgentId::from_bits));
    let (point, nudge, view) = (random.place(crowd), random.vector(1.0), crowd.agent(id)?);
    let (position, destination, settings) = (view.position(), view.destination(), view.settings());
    match random.below(24) {
        0 => return Ok(crowd.set_destinations([(id, point), (other, point), (id, point + nudge)])?),
        1 => return Ok(crowd.set_velocities([(id, nudge), (other, -nudge)])?),
        2 => {
            let path = crowd.nav_mesh().find_path(position + nudge, point, &Default::default())?;
            return Ok(crowd.agent_mut(id)?.set_path(&path)?);
        }
        3 => return Ok(crowd.send_group([id, other, id], point).map(drop)?),
        _ => {}
    }
    let mut agent = crowd.agent_mut(id)?;
    match random.below(38) {
        0 => agent.set_destination_strict(point, StrictRoute::default().with_max_corners(random.below(9)))?,
        1 => agent.set_destination_strict(point, StrictRoute::default().with_from_rest(true))?,
        2 => agent.follow(other)?,
        3 => agent.repath(),
        4 => agent.reset_path(),
        5 => agent.set_velocity(nudge * 5.0)?,
        6 => agent.clear_velocity(),
        7 => agent.force_velocity(nudge * 9.0)?,
        8 => agent.pause(),
        9 => agent.halt(),
        10..=14 => agent.resume(),
        15 => agent.warp(point)?,
        16 => agent.move_by(nudge * 6.0)?,
        17 => agent.set_position(point)?,
        18 => agent.set_position(position + nudge)?,
        19 => agent.set_heading(random.number(-9.0, 9.0))?,
        20 => agent.set_enabled(!random.one_in(4)),
        21 => agent.set_settings(&random.settings(settings.movement))?,
        22 => agent.set_watched(random.one_in(3)),
        23 => drop(agent.begin_link()?),
        24 => agent.complete_link()?,
        25 => agent.abort_link()?,
        26 | 27 => agent.set_destination(destination.unwrap_or(point) + nudge)?,
        28 => agent.follow_within(other, random.number(0.1, 6.0))?,
        29 | 30 => {
            agent.set_detail([Detail::Full, Detail::Half, Detail::Quarter, Detail::Eighth][random.below(4)])
        }
        _ => agent.set_destination(point)?,
    }
    Ok(())
}

/// What a game does on every tick for the bodies that it moves.
pub fn move_host_bodies(crowd: &mut Crowd, dt: f32) {
    for id in crowd.ids().to_vec() {
        let mut agent = crowd.agent_mut(id).unwrap();
        if agent.view().settings().body == Body::Host {
            agent.set_position(agent.view().position() + agent.view().velocity() * dt).unwrap();
        }
    }
}
