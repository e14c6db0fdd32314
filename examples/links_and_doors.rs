//! A door closes on an agent's route, so it jumps through the window.

use throng::{AgentSettings, Crowd, EventKind, Level, NavMesh, NavMeshBuildSettings, NavMeshLink, Volume};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut level = Level::new();
    level.add_box([-10.0, -1.0, -10.0], [10.0, 0.0, 10.0]);
    level.add_box([-0.1, 0.0, -10.0], [0.1, 3.0, -1.0]).add_box([-0.1, 0.0, 1.0], [0.1, 3.0, 10.0]);
    let mut mesh = NavMesh::bake(&level, &NavMeshBuildSettings::default())?;
    let window = mesh.add_link(NavMeshLink::new([-1.0, 0.0, 6.0], [1.0, 0.0, 6.0]).with_duration(0.5))?;

    let mut crowd = Crowd::new(mesh);
    let agent = crowd.spawn([-8.0, 0.0, 0.0], &AgentSettings::default())?;
    crowd.agent_mut(agent)?.set_destination([8.0, 0.0, 0.0])?;

    let mut has_jumped = false;
    for tick in 0..10 * 30 {
        if tick == 30 {
            crowd.nav_mesh_mut().add_carver(Volume::cuboid([0.0, 1.0, 0.0], [0.2, 2.0, 2.0]))?;
        }
        crowd.step(1.0 / 30.0)?;
        for event in crowd.events() {
            println!("tick {tick}: {:?}", event.kind);
            has_jumped |= event.kind == EventKind::LinkLeft(window);
        }
    }

    assert!(has_jumped && crowd.agent(agent)?.has_arrived());
    Ok(())
}
