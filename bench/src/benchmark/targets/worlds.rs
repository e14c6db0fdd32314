//! Targets about how the cost of a mesh grows with its size and its links.

use std::time::Instant;

use anyhow::{Context, Result};
use throng::nav::{NavMeshSurface, Pose, RouteSearch, Volume};
use throng::{Level, NavMesh, NavMeshBuildSettings, NavMeshData, NavMeshLink, Vec3};

use super::Bound::AtMost;
use super::{Conditions, TargetRow};

const EDITS: usize = 200;

/// The seconds of the usual `edit` of each mesh, which take turns, with a short route after it. Returns the second
/// against the first.
fn growth(
    mut meshes: [NavMesh; 2],
    volume: &Volume,
    edit: impl Fn(&mut NavMesh, throng::CarverId, usize) -> Result<()>,
) -> Result<f64> {
    let carvers = [meshes[0].add_carver(volume.clone())?, meshes[1].add_carver(volume.clone())?];
    let (mut times, filter) = ([Vec::new(), Vec::new()], Default::default());
    for number in 0..EDITS {
        for ((mesh, carver), times) in meshes.iter_mut().zip(carvers).zip(&mut times) {
            let started = Instant::now();
            edit(mesh, carver, number)?;
            mesh.flush();
            mesh.find_path([2.0, 0.0, 2.0], [2.0, 0.0, 18.0], &filter)?;
            times.push(started.elapsed());
        }
    }
    let [small, large] = times.map(|mut times| times.select_nth_unstable(EDITS / 2).1.as_secs_f64());
    Ok(large / small)
}

/// Twenty metres square. A wall with one door parts it.
fn room() -> Result<NavMeshData> {
    let mut room = Level::new();
    room.add_box([0.0, -1.0, 0.0], [20.0, 0.0, 20.0]);
    room.add_box([9.8, 0.0, 0.0], [10.2, 3.0, 9.0]).add_box([9.8, 0.0, 11.0], [10.2, 3.0, 20.0]);
    Ok(NavMeshData::bake(&room, &NavMeshBuildSettings::default().with_joinable(true))?)
}

/// In rows of ten, with no gaps.
fn joined_rooms(count: usize) -> Result<NavMesh> {
    let (piece, mut mesh) = (NavMeshSurface::from(room()?).with_join(true), NavMesh::new());
    for index in 0..count {
        let corner = Vec3::new((index % 10) as f32, 0.0, (index / 10) as f32) * 20.0;
        mesh.add_surface(piece.clone().with_pose(Pose::at(corner)))?;
    }
    Ok(mesh)
}

/// In rows of ten, each with links to the next two.
fn rooms(count: usize) -> Result<NavMesh> {
    let (data, mut mesh) = (room()?, NavMesh::new());
    for index in 0..count {
        let corner = Vec3::new((index % 10) as f32, 0.0, (index / 10) as f32) * 22.0;
        mesh.add_surface(NavMeshSurface::from(data.clone()).with_pose(Pose::at(corner)))?;
        for (from, across) in [(Vec3::new(19.0, 0.0, 10.0), Vec3::X), (Vec3::new(5.0, 0.0, 19.0), Vec3::Z)] {
            mesh.add_link(NavMeshLink::new(corner + from, corner + from + across * 4.0))?;
        }
    }
    Ok(mesh)
}

/// Blocks of 60 m between streets of 20 m.
fn town(side: f32) -> Result<NavMesh> {
    let (mut level, blocks) = (Level::new(), ((side / 80.0) as usize).max(1));
    level.add_box([0.0, -1.0, 0.0], [blocks as f32 * 80.0, 0.0, blocks as f32 * 80.0]);
    for index in 0..blocks * blocks {
        let corner = Vec3::new((index % blocks) as f32, 0.0, (index / blocks) as f32) * 80.0;
        level.add_box(corner + Vec3::new(20.0, 0.0, 20.0), corner + Vec3::new(79.0, 10.0, 79.0));
    }
    Ok(NavMesh::bake(&level, &NavMeshBuildSettings::default())?)
}

pub fn size(conditions: &Conditions) -> Result<Vec<TargetRow>> {
    let count = (100 / conditions.shrink).max(1);
    let door = Volume::cuboid([10.0, 1.0, 10.0], [0.4, 3.0, 2.0]);
    let toggle =
        |mesh: &mut NavMesh, door, number: usize| Ok(mesh.set_carver_enabled(door, number % 2 == 1)?);
    let of_door = growth([rooms(count)?, rooms(count * 10)?], &door, toggle)?;

    let stream = |mesh: &mut NavMesh, _, _| {
        let (first, _) = mesh.surfaces().next().context("the mesh is empty")?;
        let piece = mesh.remove_surface(first)?;
        Ok(mesh.add_surface(piece).map(drop)?)
    };
    let of_piece = growth([joined_rooms(count)?, joined_rooms(count * 10)?], &door, stream)?;

    let (side, place) = (8000.0 / (conditions.shrink as f32).sqrt(), Vec3::new(10.0, 1.0, 30.0));
    let shift = |mesh: &mut NavMesh, carver, number: usize| {
        Ok(mesh.move_carver(carver, Pose::at(place + Vec3::X * (number % 8) as f32 * 0.2))?)
    };
    let of_crate =
        growth([town(side / 10_f32.sqrt())?, town(side)?], &Volume::cuboid(place, [1.0, 2.0, 1.0]), shift)?;
    Ok(vec![
        TargetRow::of_mesh("a door among 1,000 linked surfaces against 100", "rooms", of_door, AtMost(1.25)),
        TargetRow::of_mesh("a piece goes and comes among 1,000 against 100", "rooms", of_piece, AtMost(1.25)),
        TargetRow::of_mesh("a crate in a town of 8 km against a tenth of it", "town", of_crate, AtMost(1.25)),
    ])
}

/// Each link joins two places that are at most 10 m apart.
pub fn links(conditions: &Conditions) -> Result<Vec<TargetRow>> {
    let setup = conditions.on_level(2000)?;
    let (plain, filter) = (setup.mesh.as_ref().context("the level has no mesh")?, Default::default());
    let mut linked = plain.clone();
    for seed in 0..(1000 / conditions.shrink).max(1) as u64 {
        let from = plain.random_point(seed, &filter).context("the mesh is empty")?.position;
        let to = plain.random_point_within(throng::nav::Bounds::new(from - 7.0, from + 7.0), !seed, &filter);
        linked.add_link(NavMeshLink::new(from, to.map_or(from, |to| to.position)))?;
    }
    linked.flush();
    let (mut search, mut seconds) = (RouteSearch::new(), [0.0; 2]);
    for turn in setup.agents.iter().collect::<Vec<_>>().chunks(200) {
        for (mesh, seconds) in [plain, &linked].into_iter().zip(&mut seconds) {
            for (from, to) in turn.iter().filter_map(|agent| Some((agent.start, agent.goal?))) {
                let (from, to, started) =
                    (mesh.locate(from, &filter)?, mesh.locate(to, &filter)?, Instant::now());
                search.begin(mesh, from, to, &filter, &[]);
                search.advance(mesh, u32::MAX);
                *seconds += started.elapsed().as_secs_f64();
            }
        }
    }
    Ok(vec![TargetRow::new(
        "a search with 1,000 links against none",
        &setup,
        seconds[1] / seconds[0],
        AtMost(2.5),
        None,
    )])
}
