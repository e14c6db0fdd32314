//! The game's physics moves the body; the crowd only advises. Prints the hand-off once a second.

use throng::{AgentSettings, Body, Crowd, Level, NavMesh, NavMeshBuildSettings, Vec3};

const DT: f32 = 1.0 / 30.0;
const WIND: Vec3 = Vec3::new(0.0, 0.0, 0.3);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut level = Level::new();
    level.add_box([-10.0, -1.0, -10.0], [10.0, 0.0, 10.0]).add_box([-1.0, 0.0, -2.0], [1.0, 3.0, 4.0]);
    let mut crowd = Crowd::new(NavMesh::bake(&level, &NavMeshBuildSettings::default())?);

    let (mut body, goal) = (Vec3::new(-7.0, 0.0, 0.0), Vec3::new(7.0, 0.0, 0.0));
    let agent =
        crowd.spawn(body, &AgentSettings::default().with_body(Body::Host).with_stopping_distance(0.2))?;
    crowd.agent_mut(agent)?.set_watched(true);
    crowd.agent_mut(agent)?.set_destination(goal)?;

    while !crowd.agent(agent)?.has_arrived() && crowd.tick() < 300 {
        body += (crowd.agent(agent)?.velocity() + WIND) * DT;
        crowd.agent_mut(agent)?.set_position(body)?;
        crowd.step(DT)?;
        if let Some(hand_off) = crowd.agent(agent)?.hand_off().filter(|_| crowd.tick() % 30 == 1) {
            println!("{hand_off}");
        }
    }

    assert!(crowd.agent(agent)?.has_arrived() && body.distance(goal) < 0.25);
    assert_eq!(crowd.agent(agent)?.position(), body);
    Ok(())
}
