//! No mesh and no destinations: two agents ask for velocities once, and pass each other.

use throng::{AgentSettings, Crowd, Vec3};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut crowd = Crowd::without_mesh();
    let east = crowd.spawn([-5.0, 0.0, 0.0], &AgentSettings::default())?;
    let west = crowd.spawn([5.0, 0.0, 0.0], &AgentSettings::default())?;
    crowd.set_velocities([(east, Vec3::X * 2.0), (west, Vec3::X * -2.0)])?;

    let mut nearest = f32::MAX;
    for _ in 0..6 * 30 {
        crowd.step(1.0 / 30.0)?;
        nearest = nearest.min(crowd.agent(east)?.position().distance(crowd.agent(west)?.position()));
    }

    assert!(nearest >= 0.95 && crowd.agent(east)?.position().x > 5.0);
    println!("they passed {nearest:.2} m apart");
    Ok(())
}
