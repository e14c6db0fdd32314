//! Ten agents cross a floor.

use throng::{AgentSettings, Crowd, Level, NavMesh, NavMeshBuildSettings};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut level = Level::new();
    level.add_box([-20.0, -1.0, -20.0], [20.0, 0.0, 20.0]);
    let mut crowd = Crowd::new(NavMesh::bake(&level, &NavMeshBuildSettings::default())?);

    for z in (-5..5).map(|lane| lane as f32 * 2.0) {
        let agent = crowd.spawn([-15.0, 0.0, z], &AgentSettings::default())?;
        crowd.agent_mut(agent)?.set_destination([15.0, 0.0, -z])?;
    }
    for _ in 0..15 * 30 {
        crowd.step(1.0 / 30.0)?;
    }

    assert!(crowd.agents().all(|agent| agent.has_arrived() && agent.position().x > 14.0));
    println!("{} agents arrived", crowd.len());
    Ok(())
}
