//! Eight agents pass a pillar, jump a gap and go round a carved wall.

use throng::nav::Volume;
use throng::{AgentSettings, Crowd, Level, NavMesh, NavMeshBuildSettings, NavMeshLink, Obstacle};

/// A line for each step.
pub fn hashes() -> Result<String, Box<dyn std::error::Error>> {
    let mut level = Level::new();
    level.add_box([-20.0, -1.0, -10.0], [-1.0, 0.0, 10.0]).add_box([1.0, -1.0, -10.0], [20.0, 0.0, 10.0]);
    let mut crowd = Crowd::new(NavMesh::bake(&level, &NavMeshBuildSettings::default())?);
    crowd.nav_mesh_mut().add_link(NavMeshLink::new([-2.0, 0.0, 0.0], [2.0, 0.0, 0.0]).with_width(12.0))?;
    crowd.nav_mesh_mut().add_carver(Volume::cuboid([8.0, 1.0, 0.0], [1.0, 2.0, 4.0]))?;
    crowd.add_obstacle(&Obstacle::disc([-8.0, 0.0, 1.0], 1.0, 2.0))?;
    for lane in 0..8 {
        let z = lane as f32 * 2.0 - 7.0;
        let agent = crowd.spawn([-15.0, 0.0, z], &AgentSettings::default().with_speed(4.0))?;
        crowd.agent_mut(agent)?.set_destination([15.0, 0.0, -z])?;
    }
    let mut hashes = String::new();
    for _ in 0..800 {
        crowd.step(1.0 / 32.0)?;
        hashes += &format!("{:016x}\n", crowd.state_hash());
    }
    Ok(hashes)
}
