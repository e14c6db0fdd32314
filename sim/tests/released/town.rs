//! The level of the stored files. It must stay as it is, as they are also opened on a new bake of it.

use throng::nav::{NavMeshBuildSource, NavMeshModifierVolume, NavMeshSurface};
use throng::{AgentType, Level, NavMesh, NavMeshBuildSettings, NavMeshData, Pose, Volume};

pub const MUD: u8 = 3;
pub const WIDE: AgentType = AgentType(1);

/// A square with pillars and mud, a deck up a ramp, a passage for one body at z = 10, and an island.
pub fn town() -> Level {
    let mut level = Level::new();
    level.add_box([-24.0, -0.5, -16.0], [8.0, 0.0, 16.0]).add_box([11.0, -0.5, -6.0], [20.0, 0.0, 6.0]);
    for pillar in 0..6 {
        let (x, z) = (-20.0 + (pillar % 3) as f32 * 5.0, -12.0 + (pillar / 3) as f32 * 6.0);
        level.add_box([x, 0.0, z], [x + 1.5, 3.0, z + 2.5]);
    }
    level.add_box([-4.0, 0.0, 4.0], [2.0, 3.0, 9.1]).add_box([-4.0, 0.0, 10.9], [2.0, 3.0, 16.0]);
    level.add_box([-24.0, 2.8, 11.0], [-18.0, 3.0, 16.0]);
    let ramp = [[-18.0, 3.0, 12.0], [-18.0, 3.0, 15.0], [-11.0, 0.0, 15.0], [-11.0, 0.0, 12.0]];
    level.add_source(NavMeshBuildSource::mesh(ramp, [[0, 1, 2], [0, 2, 3]]));
    let mud = Volume::cuboid([0.0, 0.0, -10.0], [4.0, 2.0, 5.0]);
    level.add_volume(NavMeshModifierVolume::set_area(mud, MUD));
    level
}

pub fn settings() -> NavMeshBuildSettings {
    NavMeshBuildSettings::default().with_tile_size(96)
}

/// The town for two sizes of agent, and a wall to walk on.
pub fn bake(town: &Level, settings: &NavMeshBuildSettings) -> [NavMeshData; 3] {
    let mut wall = Level::new();
    wall.add_box([-4.0, -0.5, -4.0], [4.0, 0.0, 4.0]);
    let wide = settings.clone().with_radius(1.0).with_agent_type(WIDE);
    [(town, settings), (town, &wide), (&wall, settings)]
        .map(|(level, settings)| NavMeshData::bake(level, settings).unwrap())
}

pub fn assemble([town, wide, wall]: [NavMeshData; 3]) -> NavMesh {
    let mut mesh = NavMesh::from(town);
    mesh.add_surface(wide).unwrap();
    let upright = Pose::at([0.0, 4.0, -17.0]).with_rotation([1.0, 0.0, 0.0, 1.0]);
    mesh.add_surface(NavMeshSurface::from(wall).with_pose(upright)).unwrap();
    mesh
}
