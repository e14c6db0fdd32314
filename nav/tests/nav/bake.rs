//! What a bake keeps, leaves out and marks.

use std::sync::atomic::{AtomicUsize, Ordering};

use glam::Mat4;

use crate::support::*;

fn both_ways(level: &Level) -> [NavMesh; 2] {
    [bake(level), bake(&as_meshes(level))]
}

fn area_at(nav: &NavMesh, point: [f32; 3]) -> u8 {
    nav.sample(point, 0.5, &any()).unwrap().area
}

#[test]
fn default_settings_follow_from_the_radius() {
    let defaults = settings();
    let NavMeshBuildSettings { radius, height, slope, climb, min_region_area, .. } = defaults;
    assert_eq!([radius, height, slope, climb, min_region_area], [0.5, 2.0, 45.0, 0.75, 2.0]);
    assert_near(defaults.voxel_width(), 0.16667, 1e-5);
    assert_near(defaults.voxel_height(), 0.08333, 1e-5);
    assert_near(defaults.tile_width(), 42.667, 1e-3);

    let custom = defaults.with_cell_size(0.25).with_cell_height(0.2).with_tile_size(32);
    let data = NavMeshData::bake(&floor(30.0), &custom).unwrap();
    assert_eq!(data.tile_cells().count(), 16);
    assert_near(NavMesh::from(data).bounds().unwrap().max.y, 0.2, 1e-6);
}

#[test]
fn the_mesh_shrinks_by_the_radius_and_lies_one_voxel_above_the_ground() {
    let [exact, voxels] = both_ways(&floor(10.0)).map(|nav| nav.bounds().unwrap());
    assert_at(exact.min, [-4.5, LIFT, -4.5], 1e-3);
    assert_at(exact.max, [4.5, LIFT, 4.5], 1e-3);
    for edge in [-voxels.min.x, -voxels.min.z, voxels.max.x, voxels.max.z] {
        assert!((4.33..=4.501).contains(&edge), "{edge}");
    }
    assert_near(voxels.min.y, LIFT, 1e-4);
    assert_near(voxels.max.y, LIFT, 1e-4);
}

#[test]
fn steps_connect_up_to_the_climb() {
    for (rise, climbable) in [(0.3, true), (0.7, true), (0.9, false)] {
        let mut level = floor(20.0);
        level.add_box([0.0, 0.0, -10.0], [10.0, rise, 10.0]);
        for nav in both_ways(&level) {
            assert_eq!(connects(&nav, [-5.0, 0.0, 0.0], [5.0, rise, 0.0]), climbable, "{rise}");
            assert!(covers(&nav, [5.0, rise, 0.0]));
        }
    }
}

#[test]
fn slopes_are_walkable_up_to_the_limit() {
    for (degrees, limit, walkable) in [(40.0f32, 45.0, true), (50.0, 45.0, false), (50.0, 55.0, true)] {
        let top = 8.0 * degrees.to_radians().tan();
        let mut level = floor(20.0);
        level.add_source(ramp([0.0, 0.0], [8.0, top], 3.0));
        let nav = NavMesh::bake(&level, &settings().with_slope(limit)).unwrap();
        assert_eq!(covers(&nav, [4.0, top / 2.0, 0.0]), walkable, "{degrees} under {limit}");
        assert_eq!(connects(&nav, [-5.0, 0.0, 0.0], [6.0, top * 0.75, 0.0]), walkable);
    }
}

#[test]
fn ground_under_a_low_ceiling_is_left_out() {
    for (ceiling, fits) in [(1.8, false), (2.2, true)] {
        let mut level = floor(20.0);
        level.add_box([0.0, ceiling, -10.0], [10.0, ceiling + 0.2, 10.0]);
        for nav in both_ways(&level) {
            assert_eq!(covers(&nav, [5.0, 0.0, 0.0]), fits);
            assert!(covers(&nav, [-5.0, 0.0, 0.0]) && covers(&nav, [5.0, ceiling + 0.2, 0.0]));
        }
    }
}

#[test]
fn small_islands_are_left_out_even_across_tiles() {
    // The table stands on the corner of four tiles. Its top shrinks to 1 or to 4 square metres.
    for (half, kept) in [(1.0, false), (1.5, true)] {
        let mut level = floor(20.0);
        level.add_box([-half, 0.0, -half], [half, 1.5, half]);
        for nav in both_ways(&level) {
            assert_eq!(covers(&nav, [0.1, 1.5, 0.1]), kept);
        }
    }
}

#[test]
fn a_height_mesh_gives_each_stair_its_true_height() {
    let mut level = floor(20.0);
    for step in 0..12 {
        level.add_box([step as f32 * 0.3, 0.0, -2.0], [8.0, (step + 1) as f32 * 0.18, 2.0]);
    }
    let fine = settings().with_cell_size(0.1).with_cell_height(0.05);
    for (settings, tolerance) in [(fine.clone().with_height_mesh(true), 0.01), (fine, 0.3)] {
        let nav = NavMesh::bake(&level, &settings).unwrap();
        let mut at = nav.locate([-0.15, 0.0, 0.0], &any()).unwrap();
        assert_near(at.position.y, 0.0, tolerance);
        for step in 1..=12 {
            at = nav.slide(at, [0.3, 0.0, 0.0], &any()).unwrap();
            assert_near(at.position.y, step as f32 * 0.18, tolerance);
        }
    }
}

#[test]
fn spheres_capsules_and_boxes_are_solid() {
    let mut level = floor(40.0);
    level.add_source(NavMeshBuildSource::sphere([-10.0, 0.0, 0.0], 5.0));
    level.add_source(NavMeshBuildSource::capsule([3.0, 3.0, 0.0], 2.0, 12.0));
    let turned = Mat4::from_rotation_translation(Quat::from_rotation_y(0.785), Vec3::X * 13.0);
    level.add_source(NavMeshBuildSource::cuboid([-3.0, 0.0, -3.0], [3.0, 6.0, 3.0]).with_transform(turned));
    let nav = bake(&level);
    for (middle, reach) in [(-10.0, 5.0), (3.0, 2.0), (13.0, 3.0 * 2f32.sqrt())] {
        assert!(!covers(&nav, [middle, 0.0, 0.0]), "there is ground inside the solid at {middle}");
        let hit = nav.raycast([middle, 0.0, 15.0], [middle, 0.0, 0.0], &any()).unwrap();
        assert_near(hit.position.z, reach + 0.5, 0.35);
    }
    assert!(covers(&nav, [-10.0, 5.0, 0.0]) && covers(&nav, [13.0, 6.0, 0.0]));
}

#[test]
fn the_mesh_follows_a_height_field_over_its_hills() {
    let ground = |x: f32, z: f32| 1.5 * (x * 0.3).sin() * (z * 0.3).cos();
    let heights: Vec<f32> = (0..81 * 81).map(|i| ground((i % 81) as f32, (i / 81) as f32)).collect();
    let mut level = Level::new();
    let terrain = NavMeshBuildSource::height_field(81, [1.0, 1.0], heights).with_area(5);
    level.add_source(terrain.with_transform(Mat4::from_translation(Vec3::Y * 10.0)));
    let nav = bake(&level);
    for seed in 0..2000 {
        let Location { position, polygon } = nav.random_point(seed, &any()).unwrap();
        assert_near(position.y, 10.0 + ground(position.x, position.z) + LIFT, 0.25);
        assert_eq!(nav.area_of(polygon), Some(5));
    }
}

#[test]
fn modifiers_ignore_sources_or_set_their_area_for_some_agent_types() {
    let mut level = floor(20.0);
    level.add_source(NavMeshBuildSource::cuboid([-1.0, 0.0, -10.0], [1.0, 3.0, 10.0]).with_tag(1));
    level.add_source(
        NavMeshBuildSource::cuboid([10.0, -0.5, -10.0], [20.0, 0.0, 10.0]).with_tag(2).with_area(3),
    );
    level.add_modifier(NavMeshModifier::ignore(1).with_agent_types([AgentType(7)]));
    level.add_modifier(NavMeshModifier::set_area(2, 4).with_agent_types([AgentType(7)]));
    let nav = bake(&level);
    assert!(
        !connects(&nav, [-5.0, 0.0, 0.0], [5.0, 0.0, 0.0])
            && connects(&nav, [5.0, 0.0, 0.0], [15.0, 0.0, 0.0])
    );
    assert_eq!([9.9, 10.1].map(|x| area_at(&nav, [x, 0.0, 0.0])), [0, 3]);

    let ghost = any().with_agent_type(AgentType(7));
    let nav = NavMesh::bake(&level, &settings().with_agent_type(AgentType(7))).unwrap();
    assert_near(nav.find_path([-5.0, 0.0, 0.0], [15.0, 0.0, 0.0], &ghost).unwrap().length(), 20.0, 1e-3);
    assert_eq!(nav.sample([15.0, 0.0, 0.0], 1.0, &ghost).unwrap().area, 4);
}

#[test]
fn ground_that_is_not_walkable_is_left_out_with_a_margin() {
    for needs_voxels in [false, true] {
        let mut level = floor(20.0);
        let lava =
            NavMeshBuildSource::cuboid([-2.0, -0.1, -2.0], [2.0, if needs_voxels { 0.05 } else { 0.0 }, 2.0]);
        level.add_source(lava.with_area(area::NOT_WALKABLE));
        let hit = bake(&level).raycast([-8.0, 0.0, 0.3], [0.0, 0.0, 0.3], &any()).unwrap();
        assert_near(hit.position.x, -2.5, 0.17);
    }
}

#[test]
fn a_modifier_volume_marks_exactly_its_inside_on_its_own_floor() {
    let mut level = floor(20.0);
    level.add_box([-10.0, 2.8, -10.0], [10.0, 3.0, 10.0]);
    let diamond = Volume::cuboid([0.0, 0.0, 0.0], [4.0, 1.0, 4.0])
        .with_rotation(Quat::from_rotation_y(std::f32::consts::FRAC_PI_4));
    level.add_volume(NavMeshModifierVolume::set_area(diamond.clone(), 9));
    level.add_volume(NavMeshModifierVolume::set_area(diamond, 10).with_agent_types([AgentType(3)]));
    for nav in both_ways(&level) {
        assert_eq!([[2.8, 0.0, 0.0], [1.4, 0.0, 1.4]].map(|point| area_at(&nav, point)), [9; 2]);
        assert_eq!(
            [[2.86, 0.0, 0.0], [1.43, 0.0, 1.43], [0.0, 3.0, 0.0]].map(|point| area_at(&nav, point)),
            [0; 3]
        );
        assert_near(nav.find_path([-8.0, 0.0, 1.0], [8.0, 0.0, 1.0], &any()).unwrap().length(), 16.0, 1e-3);
    }
}

#[test]
fn a_modifier_volume_marks_only_the_part_of_a_ramp_inside_it() {
    let mut level = Level::new();
    level.add_source(ramp([0.0, 0.0], [20.0, 5.0], 4.0));
    level.add_volume(NavMeshModifierVolume::set_area(
        Volume::from_corners([-1.0, -1.0, -9.0], [30.0, 2.0, 9.0]),
        6,
    ));
    let nav = bake(&level);
    assert_eq!([6.0, 10.0].map(|x| area_at(&nav, [x, x / 4.0, 0.0])), [6, 0]);
}

#[test]
fn a_baked_obstacle_grows_by_the_radius_and_a_cutout_does_not() {
    let volume = Volume::from_corners([-1.0, 0.0, -1.0], [1.0, 1.0, 1.0]);
    let holes = [
        (NavMeshModifierVolume::obstacle(volume.clone()), 1.5),
        (NavMeshModifierVolume::set_area(volume.clone(), area::NOT_WALKABLE), 1.5),
        (NavMeshModifierVolume::cutout(volume), 1.0),
    ];
    for (hole, reach) in holes {
        for nav in both_ways(floor(20.0).add_volume(hole)) {
            assert_near(
                nav.raycast([8.0, 0.0, 0.2], [0.0, 0.0, 0.2], &any()).unwrap().position.x,
                reach,
                1e-3,
            );
        }
    }
}

#[test]
fn moving_surface_and_geometry_together_gives_the_same_mesh() {
    let mut level = wall_with_doors(&[(3.0, 2.0)]);
    level.add_source(ramp([3.0, 0.0], [9.0, 2.0], 2.0));
    let pose =
        Pose::at([107.3, -11.0, 55.55]).with_rotation(Quat::from_euler(glam::EulerRot::XYZ, 0.4, 1.0, 2.0));
    let moved = Baker::new(&level.clone().placed(pose), &settings()).with_pose(pose).bake().unwrap();
    let mut nav = NavMesh::new();
    nav.add_surface(NavMeshSurface::from(moved).with_pose(Pose::IDENTITY)).unwrap();
    assert_eq!(shape_of(&nav), shape_of(&bake(&level)));
}

#[test]
fn progress_counts_every_tile_and_can_cancel() {
    let (level, settings) = (floor(100.0), settings().with_tile_size(64));
    let calls = AtomicUsize::new(0);
    let count = |progress: BakeProgress| {
        assert!(progress.total == 100 && progress.done <= 100);
        calls.fetch_add(1, Ordering::Relaxed);
        true
    };
    Baker::new(&level, &settings).with_progress(count).bake().unwrap();
    assert_eq!(calls.swap(0, Ordering::Relaxed), 100);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    let cancel = |progress| count(progress) && progress.done < 3;
    let cancelled = pool.install(|| Baker::new(&level, &settings).with_progress(cancel).bake());
    assert_eq!(cancelled.unwrap_err(), BakeError::Cancelled);
    assert!(calls.into_inner() <= 4);
}

#[test]
fn changing_a_source_rebuilds_only_its_tiles() {
    let (mut level, settings) = (floor(100.0), settings().with_tile_size(64));
    let before = NavMeshData::bake(&level, &settings).unwrap();
    level.add_box([4.0, 0.0, 4.0], [6.0, 3.0, 6.0]);
    let built = AtomicUsize::new(0);
    let baker = Baker::new(&level, &settings).reusing(&before);
    let after = baker.with_progress(|_| built.fetch_add(1, Ordering::Relaxed) < 99).bake().unwrap();
    assert_eq!(built.load(Ordering::Relaxed), 1);
    assert_eq!(after.to_bytes(), NavMeshData::bake(&level, &settings).unwrap().to_bytes());

    let mut nav = NavMesh::from(before.clone());
    let [near, beside] = [2.0, 12.0].map(|x| nav.locate([x, 0.0, 2.0], &any()).unwrap().polygon);
    let revision = nav.revision();
    nav.set_surface(only_surface(&nav), after).unwrap();
    assert!(!nav.is_current(near) && nav.is_current(beside) && !covers(&nav, [5.0, 0.0, 5.0]));
    assert_eq!(nav.changes_since(revision).unwrap().count(), 1);
}

#[test]
fn any_number_of_threads_bakes_the_same_bytes() {
    let mut level = pillars(1);
    level.add_source(ramp([3.0, 0.0], [19.0, 4.0], 2.0));
    let [one, two, seven] = [1, 2, 7].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| NavMeshData::bake(&level, &settings()).unwrap().to_bytes())
    });
    assert!(one == two && one == seven);
}

#[test]
fn bad_settings_and_sources_are_named() {
    let refusal = |level: &Level, settings| NavMesh::bake(level, &settings).unwrap_err();
    for bad in [-1.0, f32::NAN, f32::INFINITY] {
        assert_says(refusal(&floor(9.0), settings().with_radius(bad)), &["radius"]);
        assert_says(refusal(&floor(9.0), settings().with_height(bad)), &["height"]);
        assert_says(refusal(&floor(9.0), settings().with_climb(bad)), &["climb"]);
        assert_says(refusal(&floor(9.0), settings().with_slope(bad)), &["slope"]);
        assert_says(refusal(&floor(9.0), settings().with_cell_size(bad)), &["cell_size"]);
        assert_says(refusal(&floor(9.0), settings().with_cell_height(bad)), &["cell_height"]);
    }
    assert_says(refusal(&floor(9.0), settings().with_tile_size(0)), &["tile_size"]);
    let with = |source| refusal(floor(9.0).add_source(source), settings());
    assert_says(with(NavMeshBuildSource::mesh([[0.0; 3]], [[0, 0, 4]])), &["source 1", "vertex index is 4"]);
    assert_says(with(NavMeshBuildSource::mesh([[f32::NAN; 3]], [[0; 3]])), &["source 1", "finite"]);
    assert_says(with(NavMeshBuildSource::cuboid([1.0; 3], [0.0; 3])), &["lowest corner first"]);
    assert_says(with(NavMeshBuildSource::sphere([0.0; 3], 1.0).with_area(32)), &["area is 32"]);
    assert_says(with(NavMeshBuildSource::height_field(0, [1.0; 2], vec![0.0; 4])), &["heights"]);
}

#[test]
fn a_level_with_no_ground_gets_its_likely_cause() {
    let refusal = |level: &Level| NavMesh::bake(level, &settings()).unwrap_err();
    let mut sheet = Level::new();
    sheet.add_source(ramp([0.0, 0.0], [20.0, 0.0], 10.0));
    assert_says(refusal(&Level::new()), &["no geometry"]);
    assert_says(refusal(&sheet.clone().flipped()), &["--flip"]);
    assert_says(refusal(&sheet.clone().scaled(0.01)), &["--scale", "--radius"]);
    let lying = sheet.z_up().z_up().z_up();
    assert_says(refusal(&lying), &["--z-up"]);
    assert!(covers(&bake(&lying.z_up()), [10.0, 0.0, 0.0]));
}

#[test]
fn a_level_over_the_limits_is_refused() {
    let far = floor(40.0).placed(Pose::at([0.0, 0.0, 49_000.0])).scaled(2.0);
    assert_says(NavMesh::bake(&far, &settings()).unwrap_err(), &["50000", "--scale"]);
    assert_says(NavMesh::bake(&floor(99_000.0), &settings()).unwrap_err(), &["1000000 tiles", "--scale"]);
    let mut tower = as_meshes(&floor(9.0));
    tower.add_box([-4.0, 900.0, -4.0], [4.0, 901.0, 4.0]);
    assert_says(NavMesh::bake(&tower, &settings()).unwrap_err(), &["tile (-1, -1)", "cell_height"]);
}

#[test]
fn two_floors_far_apart_cost_only_their_own_tiles() {
    let mut level = floor(20.0);
    level.add_box([40_000.0, -1.0, 40_000.0], [40_010.0, 0.0, 40_010.0]);
    let few = |progress: BakeProgress| progress.total <= 8;
    let nav = NavMesh::from(Baker::new(&level, &settings()).with_progress(few).bake().unwrap());
    assert_eq!(status(&nav, [0.0; 3], [40_005.0, 0.0, 40_005.0]), PathStatus::Partial);
}

#[test]
fn a_refusal_for_small_islands_names_the_setting() {
    assert_says(NavMesh::bake(&floor(2.0), &settings()).unwrap_err(), &["min_region_area is 2", "1.00 m²"]);
    let refusal = NavMesh::bake(&floor(20.0), &settings().with_min_region_area(500.0)).unwrap_err();
    assert_says(refusal, &["min_region_area is 500", "--min-region-area"]);
}

#[test]
fn a_closed_mesh_that_is_inside_out_gets_a_warning_unless_it_is_a_room() {
    let warnings = |sources: &[&Level]| {
        let mut level = Level::new();
        level.sources.extend(sources.iter().flat_map(|level| level.sources.clone()));
        Baker::new(&level, &settings()).warnings()
    };
    let solid = |min: [f32; 3], max: [f32; 3]| as_meshes(Level::new().add_box(min, max));
    let (slab, chest) = (solid([0.0, -3.0, 0.0], [20.0, 0.0, 20.0]), solid([5.0, 0.0, 5.0], [8.0, 1.0, 8.0]));
    let (hollow, room) = (slab.clone().flipped(), solid([1.0, 0.0, 1.0], [19.0, 4.0, 19.0]).flipped());
    assert_says(&warnings(&[&hollow])[0], &["inside out", "[0.00, -3.00, 0.00]", "--flip"]);
    assert_says(&warnings(&[&hollow, &chest])[0], &["inside out", "[20.00, 0.00, 20.00]"]);
    assert_says(&warnings(&[&slab, &chest.clone().flipped()])[0], &["inside out", "[5.00, 0.00, 5.00]"]);
    let mut sheet = Level::new();
    sheet.add_source(ramp([0.0, 0.0], [9.0, 2.0], 4.0));
    sheet.sources =
        vec![soup([sheet.sources[0].triangles(), sheet.clone().flipped().sources[0].triangles()].concat())];
    let house = solid([0.0, -1.0, 0.0], [20.0, 5.0, 20.0]);
    for sound in [[&slab, &chest], [&room, &chest], [&room, &house], [&sheet, &slab]] {
        assert_eq!(warnings(&sound), [""; 0]);
    }
}

#[test]
fn islands_are_listed_and_those_out_of_reach_can_be_left_out() {
    let mut level = floor(100.0);
    level.add_box([-5.0, 0.0, -5.0], [6.0, 4.0, 6.0]).add_box([20.0, 0.0, 20.0], [25.0, 3.0, 25.0]);
    let pose = Pose::at([7.0, 50.0, 0.0]);
    let data = Baker::new(&level.placed(pose), &settings()).with_pose(pose).bake().unwrap();
    let [ground, large, small] = data.islands()[..] else { panic!("{:?}", data.islands()) };
    assert_near(large.area, 100.0, 0.01);
    assert_near(small.area, 16.0, 0.01);
    assert_at(small.point, [29.5, 53.0 + LIFT, 22.5], 0.01);
    assert_eq!(ground.polygon_count + large.polygon_count + small.polygon_count, data.polygon_count());

    let kept = data.reachable_from([[-20.0, 50.0, 0.0], small.point.into()]).unwrap();
    let kept = NavMeshData::from_bytes(&kept.to_bytes()).unwrap();
    assert_eq!(kept.islands(), [ground, small]);
    assert_eq!(kept.reachable_from([small.point]).unwrap().islands(), [small]);
    assert_says(data.reachable_from([[-20.0, 45.0, 0.0]]).unwrap_err(), &["(-20, 45, 0)", "nearest ground"]);
    assert!(data.reachable_from([Vec3::ZERO; 0]).is_err());
}

/// Whether another platform bakes the same bytes. Change them only with `BAKER_REVISION`.
#[test]
fn pinned_bakes() {
    let mut random = Seeded::new(4);
    let heights: Vec<f32> = (0..30 * 30).map(|_| random.between(0.0, 1.2)).collect();
    let mut flat = floor(100.0);
    for _ in 0..100 {
        let low = random.point(45.0);
        flat.add_box(low, low + Vec3::new(random.between(0.3, 6.0), 2.5, random.between(0.3, 6.0)));
    }
    let mut hills = as_meshes(&flat);
    hills.add_source(NavMeshBuildSource::height_field(30, [2.0, 2.0], heights));
    let settings = settings().with_drop_height(3.0).with_jump_distance(2.0);
    let identities = [flat, hills].map(|level| NavMeshData::bake(&level, &settings).unwrap().identity());
    assert_eq!(identities, [12_349_243_297_517_630_851, 2_183_844_737_180_517_132]);
}
