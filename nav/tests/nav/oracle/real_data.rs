//! Levels and benchmark maps that other people made.

use super::judge::Judge;
use crate::support::*;

/// No path of ours is longer than Detour's by more than this share.
const LONGER: f32 = 0.10;

fn judge(file: &str, radius: f32, paths: usize) {
    let level = Level::load(real_file(file)).unwrap();
    let (nav, filter) = (NavMesh::bake(&level, &settings().with_radius(radius)).unwrap(), any());
    let mut judge = Judge::new(&nav, &filter);
    judge.paths(paths, LONGER);
    judge.points_rays_and_slides(5000);
    judge.conclude(&[]);
}

#[test]
#[ignore = "needs the real data"]
fn detour_agrees_in_the_dungeon() {
    judge("levels/dungeon.obj", 0.5, 1000);
}

#[test]
#[ignore = "needs the real data"]
fn detour_agrees_in_the_test_yard() {
    judge("levels/nav_test.obj", 0.5, 1000);
}

#[test]
#[ignore = "needs the real data"]
fn detour_agrees_on_far_hills() {
    judge("levels/undulating.obj", 0.5, 1000);
}

#[test]
#[ignore = "needs the real data"]
fn detour_agrees_in_the_arena() {
    judge("levels/zdm2.glb", 0.5, 1000);
}

#[test]
#[ignore = "needs the real data"]
fn detour_agrees_in_the_town() {
    judge("levels/truck_town/town_model.gltf", 0.5, 1000);
}

#[test]
#[ignore = "needs the real data"]
fn detour_agrees_in_a_city() {
    judge("movingai/Berlin_0_512.map", 0.25, 1000);
}

#[test]
#[ignore = "needs the real data"]
fn detour_agrees_on_a_strategy_map() {
    judge("movingai/Aurora.map", 0.25, 1000);
}

#[test]
#[ignore = "needs the real data"]
fn detour_agrees_in_many_rooms() {
    judge("movingai/8room_000.map", 0.25, 1000);
}

#[test]
#[ignore = "needs the real data"]
fn detour_agrees_in_a_hall() {
    judge("movingai/arena.map", 0.25, 1000);
}

#[test]
#[ignore = "needs the real data"]
fn detour_agrees_in_a_warehouse() {
    judge("movingai/warehouse-10-20-10-2-1.map", 0.25, 1000);
}

#[test]
#[ignore = "needs the real data"]
fn detour_agrees_in_a_maze() {
    judge("movingai/maze512-1-0.map", 0.25, 100);
}
