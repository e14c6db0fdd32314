//! The levels of the runs. The generated ones are drawn in radii, and then scaled and moved.

use glam::Quat;
use throng::nav::{Location, Pose};
use throng::{Level, NavMesh, NavMeshLink, Vec3};

use super::mix::Mix;
use crate::levels::ramp;
use crate::trial::{Random, at, rectangle, ring};

pub struct Site {
    /// Without the links.
    pub ground: NavMesh,
    pub links: Vec<NavMeshLink>,
    /// Agents start and end where a walk from here leads, within 100 radii.
    pub middle: Location,
}

fn link(from: Vec3, to: Vec3, random: &mut Random) -> NavMeshLink {
    let mut link = NavMeshLink::new(from, to);
    link.capacity = random.pick(&[None, Some(1), Some(3)]);
    link.duration = random.pick(&[None, Some(0.5), Some(2.0)]);
    link
}

fn site(level: Level, links: &[[Vec3; 2]], middle: Vec3, mix: &Mix, random: &mut Random) -> Site {
    let turn = Quat::from_rotation_y(random.pick(&[0.0, 1.0]) * random.between(0.0, 6.0));
    let level = level.scaled(mix.radius).placed(Pose::at(mix.origin).with_rotation(turn));
    let place = |point: Vec3| mix.origin + turn * point * mix.radius;
    let ground = NavMesh::bake(&level, &mix.bake_settings()).unwrap();
    let links =
        links.iter().filter(|_| mix.has_links).map(|ends| link(place(ends[0]), place(ends[1]), random));
    let middle = ground.locate(place(middle), &Default::default()).unwrap();
    Site { ground, links: links.collect(), middle }
}

/// Three rooms in a row, with pillars. Thin walls with doors part them, and links lead over the walls and by way of a
/// stepping stone to an island.
pub fn rooms(mix: &Mix) -> Site {
    let mut random = Random(mix.seed << 32 | 1);
    let mut rings = vec![rectangle(-45.0, -22.0, 45.0, 22.0)];
    for x in [-15.0, 15.0] {
        let (depth, mut near) = (random.pick(&[0.2, 1.0, 6.0]), -21.9);
        for middle in [random.between(-15.0, -6.0), random.between(6.0, 15.0)] {
            let half = random.between(1.5, 4.0);
            rings.push(rectangle(x - depth / 2.0, near, x + depth / 2.0, middle - half));
            near = middle + half;
        }
        rings.push(rectangle(x - depth / 2.0, near, x + depth / 2.0, 21.9));
    }
    for place in [-32.0, 0.0, 32.0].into_iter().flat_map(|x| [at(x, -10.0), at(x, 10.0)]) {
        let (middle, corner) = (place + random.point(3.0), random.point(3.0) + at(0.1, 0.0));
        let corners = [0.0_f32, 1.7, 3.1, 4.6].map(|angle| middle + corner.rotate_y(angle));
        rings.push(ring(&corners.map(|corner| (corner.x, corner.z))));
    }
    let [stone, island] = [rectangle(-1.6, 25.0, 1.6, 28.2), rectangle(-14.0, 31.0, 14.0, 50.0)];
    let text = format!("MULTIPOLYGON (({}), ({stone}), ({island}))", rings.join(", "));
    let links = [(-20.0, 0.0, -10.0, 0.0), (0.0, 20.0, 0.0, 26.6), (0.0, 26.6, 0.0, 33.0)]
        .map(|(x, z, to_x, to_z)| [at(x, z), at(to_x, to_z)]);
    site(Level::from_wkt(&text).unwrap(), &links, Vec3::ZERO, mix, &mut random)
}

/// A hall with a gallery over half of it. A ramp leads up, and so does a ladder.
pub fn storeys(mix: &Mix) -> Site {
    let mut random = Random(mix.seed << 32 | 1);
    let (mut level, up) = (Level::new(), random.between(5.5, 8.0));
    level.add_box([-36.0, -1.0, -22.0], [36.0, 0.0, 22.0]).add_box([0.0, up - 0.5, -22.0], [36.0, up, 22.0]);
    level.add_source(ramp([-22.0, 0.0], [0.0, up], random.between(3.0, 6.0)));
    for floor in [0.0, up] {
        let (x, door, half) =
            (random.between(12.0, 24.0), random.between(-12.0, 12.0), random.between(2.2, 4.0));
        level.add_box([x, floor, -22.0], [x + 0.4, floor + 5.0, door - half]);
        level.add_box([x, floor, door + half], [x + 0.4, floor + 5.0, 22.0]);
    }
    for z in [-14.0, 14.0] {
        let (middle, half) = (at(-22.0, z) + random.point(3.0), random.between(0.5, 3.0));
        level.add_box(middle - at(half, half), middle + Vec3::new(half, 5.0, half));
    }
    let ladder = [at(-1.0, 14.0), Vec3::new(2.0, up, 14.0)];
    site(level, &[ladder], at(-30.0, 0.0), mix, &mut random)
}

/// Somewhere in the largest part of a level, with links between places that are near each other.
pub fn modelled(level: &Level, mix: &Mix) -> Site {
    let (mut random, filter) = (Random(mix.seed << 32 | 1), Default::default());
    let ground = NavMesh::bake(level, &mix.bake_settings()).unwrap();
    let places: Vec<_> =
        (0..400).map(|draw| ground.random_point(mix.seed << 20 | draw, &filter).unwrap()).collect();
    let company = |&&place: &&Location| {
        places.iter().filter(|&&other| ground.is_reachable(place, other, &filter)).count()
    };
    let middle = *places[..20].iter().max_by_key(company).unwrap();
    let is_near = |place: &&Location| place.position.distance(middle.position) < mix.radius * 100.0;
    let near = places.iter().filter(is_near).filter(|&&place| ground.is_reachable(middle, place, &filter));
    let ends: Vec<_> = near.map(|place| place.position).take(if mix.has_links { 4 } else { 0 }).collect();
    let links = ends.chunks_exact(2).map(|ends| link(ends[0], ends[1], &mut random)).collect();
    Site { ground, links, middle }
}
