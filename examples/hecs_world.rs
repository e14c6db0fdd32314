//! A hecs world: a floor, a crate that carves it, and a courier who is despawned on arrival.

use throng::ecs::{Geometry, NavMeshAgent, NavMeshObstacle, NavMeshSurface, Navigation, Pose, hecs};
use throng::{EventKind, Volume};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = hecs::World::new();
    world.spawn((NavMeshSurface::default(), Geometry::cuboid([-10.0, -1.0, -10.0], [10.0, 0.0, 10.0])));
    world.spawn((Pose::at([0.0, 1.0, 0.5]), NavMeshObstacle::carving(Volume::cuboid([0.0; 3], [2.0; 3]))));
    world.spawn((Pose::at([-8.0, 0.0, 0.0]), NavMeshAgent::default().with_destination([8.0, 0.0, 0.0])));

    let mut navigation = Navigation::new();
    for _ in 0..8 * 30 {
        // The game's update goes here, and its late update below.
        navigation.update(&mut world, 1.0 / 30.0)?;
        assert_eq!(navigation.problems(), []);
        for (courier, _) in navigation.events().filter(|&(_, event)| event == EventKind::Arrived) {
            println!("delivered at {:.1}", world.get::<&Pose>(courier)?.position);
            world.despawn(courier)?;
        }
    }

    assert!(navigation.crowd().is_empty() && world.len() == 2);
    Ok(())
}
