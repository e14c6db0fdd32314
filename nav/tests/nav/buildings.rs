//! No ground is lost: seeded towers, stairwells, car parks, slopes and doors, at any pose.

use std::f32::consts::TAU;

use glam::Mat4;

use crate::support::*;

/// A level, and points of it that must all be connected.
struct Building {
    level: Level,
    settings: NavMeshBuildSettings,
    stops: Vec<Vec3>,
}

impl Building {
    /// Turned and moved anywhere, which often lays it across the seams of tiles.
    fn assert_connected(self, random: &mut Seeded, name: &str) {
        let turn = if random.below(4) == 0 { random.below(8) as f32 / 8.0 } else { random.between(0.0, 1.0) };
        let pose = Pose::at(random.point(30.0).with_y(random.between(-5.0, 5.0)))
            .with_rotation(Quat::from_rotation_y(turn * TAU));
        let settings = self.settings.with_tile_size([256, 256, 64, 37][random.below(4)]);
        let nav =
            NavMesh::bake(&self.level.placed(pose), &settings).unwrap_or_else(|e| panic!("{name}: {e}"));
        let slack = 0.3 + 3.0 * settings.voxel_height();
        let filter = any().with_snap_distance(2.0 * settings.voxel_width(), slack).unwrap();
        let stops: Vec<Vec3> = self.stops.iter().map(|&stop| pose.position + pose.rotation * stop).collect();
        for &stop in &stops {
            let path = nav.find_strict_path(stops[0], stop, &filter, None);
            assert!(path.is_ok(), "{name}: from {} to {stop}: {path:?} with {settings:?}", stops[0]);
        }
    }
}

fn person() -> NavMeshBuildSettings {
    settings().with_radius(0.25).with_height(1.8).with_climb(0.4).with_min_region_area(0.0)
}

fn quad([a, b, c, d]: [Vec3; 4]) -> [[Vec3; 3]; 2] {
    let up = |[a, b, c]: [Vec3; 3]| if (b - a).cross(c - a).y < 0.0 { [a, c, b] } else { [a, b, c] };
    [up([a, b, c]), up([a, c, d])]
}

fn tower(random: &mut Seeded) -> Building {
    let (inner, width) = (random.between(0.6, 3.0), random.between(1.2, 4.0));
    let (pitch, turns) = (random.between(2.6, 3.4), random.between(2.0, 5.0));
    let (has_steps, hand) = (random.below(2) == 0, [-1.0, 1.0][random.below(2)]);
    let per_turn = if has_steps { 16.0 } else { 48.0 };
    let at = |step: f32, radius: f32, level: f32| {
        let (sine, cosine) = (hand * TAU * step / per_turn).sin_cos();
        Vec3::new(radius * cosine, level * pitch / per_turn, radius * sine)
    };
    let (mut triangles, mut stops) = (Vec::new(), vec![Vec3::X * (inner + width + 1.0)]);
    let count = (turns * per_turn) as usize;
    for step in (0..count).map(|step| step as f32) {
        let (next, low) = (step + 1.0, if has_steps { step + 1.0 } else { step });
        let outer = inner + width;
        triangles.extend(quad([
            at(step, inner, low),
            at(step, outer, low),
            at(next, outer, next),
            at(next, inner, next),
        ]));
        stops.push(at(step + 0.5, inner + width / 2.0, (low + next) / 2.0));
    }
    stops.truncate(stops.len() - per_turn as usize / 8);
    let mut level = floor(2.0 * (inner + width) + 4.0);
    level.add_source(soup(triangles));
    if random.below(2) == 0 {
        level.add_source(NavMeshBuildSource::capsule([0.0; 3], inner, 2.0 * turns * pitch + 10.0));
    }
    Building { level, settings: person(), stops }
}

fn stairwell(random: &mut Seeded) -> Building {
    let (width, well, landing) =
        (random.between(0.9, 2.0), random.between(0.0, 0.6), random.between(1.0, 2.5));
    let (riser, tread, steps) = (random.between(0.16, 0.2), random.between(0.25, 0.32), 8 + random.below(4));
    let (run, across) = (tread * steps as f32, 2.0 * width + well);
    let (mut level, mut stops) = (Level::new(), Vec::new());
    let flights = 4 + random.below(6);
    for flight in 0..=flights {
        let (y, is_out) = ((flight * steps) as f32 * riser, flight % 2 == 0);
        let (x, z) = if is_out { (-landing, 0.0) } else { (run, width + well) };
        level.add_box([x, y - 0.2, 0.0], [x + landing, y, across]);
        stops.push(Vec3::new(x + landing / 2.0, y, across / 2.0));
        for step in (0..steps).filter(|_| flight < flights) {
            let x = tread * if is_out { step } else { steps - 1 - step } as f32;
            let top = y + (step + 1) as f32 * riser;
            level.add_box([x, top - 0.3, z], [x + tread, top, z + width]);
        }
    }
    Building {
        level: if random.below(2) == 0 { as_meshes(&level) } else { level },
        settings: person(),
        stops,
    }
}

fn car_park(random: &mut Seeded) -> Building {
    let (length, depth, storey) =
        (random.between(10.0, 25.0), random.between(6.0, 14.0), random.between(2.6, 3.5));
    let (mut level, mut stops) = (Level::new(), Vec::new());
    let decks = 3 + random.below(3);
    for deck in 0..decks {
        let y = deck as f32 * storey;
        level.add_box([-4.0, y - 0.3, 2.0], [length + 4.0, y, 2.0 + depth]);
        level
            .add_box([-4.0, y - 0.3, -2.0], [0.0, y, 2.0])
            .add_box([length, y - 0.3, -2.0], [length + 4.0, y, 2.0]);
        stops.extend([Vec3::new(-2.0, y, 0.0), Vec3::new(length + 2.0, y, depth)]);
        if deck + 1 < decks {
            level.add_source(ramp([0.0, y], [length, y + storey], 2.0));
            stops.push(Vec3::new(length / 2.0, y + storey / 2.0, 0.0));
        }
        for _ in 0..8 {
            let at = Vec3::new(random.between(0.0, length - 1.0), y, random.between(4.5, 1.5 + depth));
            level.add_box(at, at + Vec3::new(0.5, storey - 0.3, 0.5));
        }
    }
    Building { level, settings: settings(), stops }
}

fn slope(random: &mut Seeded) -> Building {
    let (radius, climb) = ([0.2, 0.5, 2.0][random.below(3)], [0.0, 0.05, 0.2, 0.75][random.below(4)]);
    let limit = [10.0, 30.0, 45.0, 60.0, 75.0][random.below(5)];
    let degrees: f32 = limit * [0.1, 0.7, 0.999][random.below(3)];
    let (run, half) = (12.0 * radius, 4.0 * radius);
    let top = run * degrees.to_radians().tan();
    let mut level = Level::new();
    for (from, to) in [([-run, 0.0], [0.0, 0.0]), ([0.0, 0.0], [run, top]), ([run, top], [2.0 * run, top])] {
        level.add_source(ramp(from, to, half));
    }
    let settings = settings().with_radius(radius).with_climb(climb).with_slope(limit);
    Building { level, settings, stops: vec![Vec3::X * -run / 2.0, Vec3::new(1.5 * run, top, 0.0)] }
}

/// Three voxels wider than the body, which for one of 0.5 m is 0.75 m.
fn door(random: &mut Seeded) -> Building {
    let radius = [0.25, 0.5][random.below(2)];
    let half = 1.5 * radius + [0.0, 0.025][random.below(2)];
    let thickness = [0.02, 0.2, random.between(0.1, 3.0)][random.below(3)];
    let mut level = floor(8.0);
    level.add_box([-thickness / 2.0, 0.0, half], [thickness / 2.0, 3.0, 4.0]);
    level.add_box([-thickness / 2.0, 0.0, -4.0], [thickness / 2.0, 3.0, -half]);
    let stops = vec![Vec3::new(-2.8, 0.0, 2.0), Vec3::new(2.8, 0.0, -1.0)];
    Building { level: as_meshes(&level), settings: settings().with_radius(radius), stops }
}

fn sweep(name: &str, seeds: std::ops::Range<u64>, make: fn(&mut Seeded) -> Building) {
    for seed in seeds {
        let mut random = Seeded::new(seed);
        make(&mut random).assert_connected(&mut random, &format!("{name} {seed}"));
    }
}

#[test]
fn a_spiral_can_be_climbed_to_its_top() {
    sweep("tower", 0..25, tower);
}

#[test]
fn a_stairwell_leads_to_every_landing() {
    sweep("stairwell", 0..25, stairwell);
}

#[test]
fn a_car_park_leads_to_every_deck() {
    sweep("car park", 0..15, car_park);
}

#[test]
fn the_slope_limit_holds_for_any_climb_and_radius() {
    sweep("slope", 0..80, slope);
}

#[test]
fn a_door_three_voxels_wider_than_the_body_is_open_at_any_angle() {
    sweep("door", 0..100, door);
}

#[test]
#[ignore = "long"]
fn many_more_buildings_are_connected() {
    sweep("door", 100..2000, door);
    sweep("slope", 80..800, slope);
    sweep("tower", 25..300, tower);
    sweep("stairwell", 25..400, stairwell);
    sweep("car park", 15..150, car_park);
}

#[test]
fn a_steep_limit_makes_no_step_climbable_and_a_low_one_no_slope() {
    for (rise, climbable) in [(0.15, true), (0.3, false), (0.6, false)] {
        let mut level = floor(20.0);
        level.add_box([0.0, 0.0, -10.0], [10.0, rise, 10.0]);
        let nav = NavMesh::bake(&as_meshes(&level), &settings().with_climb(0.2).with_slope(80.0)).unwrap();
        assert_eq!(connects(&nav, [-5.0, 0.0, 0.0], [5.0, rise, 0.0]), climbable, "{rise}");
    }
    let mut level = floor(40.0);
    level.add_source(ramp([0.0, 0.0], [8.0, 5.6], 8.0)).add_source(ramp([8.0, 5.6], [20.0, 5.6], 8.0));
    for (limit, walkable) in [(34.0, false), (36.0, true)] {
        let nav = NavMesh::bake(&level, &settings().with_climb(0.1).with_slope(limit)).unwrap();
        assert_eq!(connects(&nav, [-5.0, 0.0, 0.0], [14.0, 5.6, 0.0]), walkable, "{limit}");
    }
}

#[test]
fn a_door_narrower_than_the_body_is_shut_at_any_angle() {
    for degrees in (0..90).step_by(5) {
        let turn = Quat::from_rotation_y((degrees as f32).to_radians());
        let nav =
            bake(&as_meshes(&wall_with_doors(&[(0.3, 0.8)])).placed(Pose::IDENTITY.with_rotation(turn)));
        assert!(!connects(&nav, (turn * Vec3::X * -3.0).into(), (turn * Vec3::X * 3.0).into()), "{degrees}");
    }
}

/// Tilted slabs in a heap give every kind of overlap, pinch and sliver.
#[test]
fn rubble_bakes_into_polygons_that_have_heights_everywhere() {
    for seed in 0..40 {
        let (mut random, mut level) = (Seeded::new(seed), floor(16.0));
        for _ in 0..60 {
            let half =
                Vec3::new(random.between(0.05, 2.0), random.between(0.02, 0.3), random.between(0.05, 2.0));
            let tilt = Quat::from_rotation_y(random.between(0.0, TAU))
                * Quat::from_rotation_x(random.between(0.0, 0.7));
            let place =
                Mat4::from_rotation_translation(tilt, random.point(7.0).with_y(random.between(0.0, 3.0)));
            let area = [0, 0, 0, 3][random.below(4)];
            level.add_source(NavMeshBuildSource::cuboid(-half, half).with_transform(place).with_area(area));
        }
        let small =
            settings().with_radius([0.0, 0.1, 0.2][random.below(3)]).with_cell_size(0.1).with_height(0.5);
        let data = NavMeshData::bake(&level, &small.with_climb(random.between(0.0, 0.8))).unwrap();
        let nav = NavMesh::from(NavMeshData::from_bytes(&data.to_bytes()).unwrap());
        for point in (0..200).map(|seed| nav.random_point(seed, &any()).unwrap().position) {
            assert!((-1.5..5.5).contains(&point.y), "seed {seed}: {point}");
        }
    }
}
