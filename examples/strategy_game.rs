//! The loop of a strategy game: select, order, chase, shut a door, save and restore.

use throng::{
    AgentId, AgentSettings, Bounds, Crowd, CrowdError, EventKind, Level, NavMesh, Snapshot, Vec3, Volume,
};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

const DT: f32 = 1.0 / 30.0;

/// Two yards, and a wall with a gate between them.
fn bake() -> Outcome<NavMesh> {
    let mut level = Level::new();
    level.add_box([-30.0, -1.0, -15.0], [30.0, 0.0, 15.0]);
    level.add_box([-0.5, 0.0, -15.0], [0.5, 3.0, -2.0]).add_box([-0.5, 0.0, 2.0], [0.5, 3.0, 15.0]);
    Ok(NavMesh::bake(&level, &Default::default())?)
}

/// The raider chases the nearest unit, and strikes it down once it is in range.
fn play(crowd: &mut Crowd, raider: AgentId, seconds: u32) -> Result<(), CrowdError> {
    for _ in 0..seconds * 30 {
        let here = crowd.agent(raider)?.position();
        if crowd.agent(raider)?.target().is_none() {
            let units = crowd.agents_near(here, 8.0).filter(|unit| unit.id() != raider);
            let nearest =
                units.min_by(|a, b| a.position().distance(here).total_cmp(&b.position().distance(here)));
            if let Some(prey) = nearest.map(|unit| unit.id()) {
                crowd.agent_mut(raider)?.follow_within(prey, 1.5)?;
            }
        }
        crowd.step(DT)?;
        for event in crowd.events().to_vec() {
            if let EventKind::TargetInRange(prey) = event.kind {
                crowd.remove(prey)?;
            }
        }
    }
    Ok(())
}

fn main() -> Outcome<()> {
    let mut crowd = Crowd::new(bake()?);
    for place in 0..40 {
        crowd.spawn(
            [-20.0 + 1.2 * (place % 8) as f32, 0.0, 1.2 * (place / 8) as f32],
            &AgentSettings::default(),
        )?;
    }
    let raider = crowd.spawn([-5.0, 0.0, -12.0], &AgentSettings::default().with_speed(1.0))?;

    // The player drags a box round the army, and clicks on the far yard.
    let army: Vec<_> =
        crowd.agents_in(Bounds::new([-21.0, -1.0, -1.0], [-10.0, 1.0, 6.0])).map(|unit| unit.id()).collect();
    let (camera, click) = (Vec3::new(0.0, 40.0, 0.0), Vec3::new(20.0, -40.0, 0.0));
    let ground =
        crowd.nav_mesh().pick(camera, click, f32::INFINITY, &Default::default()).ok_or("no ground")?;
    assert_eq!(crowd.send_group(army.iter().copied(), ground.position)?, 40);
    play(&mut crowd, raider, 8)?;

    // The gate shuts on half of them.
    let gate = crowd.nav_mesh_mut().add_carver(Volume::cuboid([0.0, 1.0, 0.0], [1.0, 2.0, 4.0]))?;
    play(&mut crowd, raider, 1)?;
    let through = |crowd: &Crowd| crowd.positions().iter().filter(|position| position.x > 0.0).count();
    let first_wave = through(&crowd);
    play(&mut crowd, raider, 5)?;
    assert!(first_wave > 0 && through(&crowd) == first_wave && crowd.len() > first_wave + 1);

    // Handles hold across a save, and `to_bits` turns each into a number for your own file.
    let file = crowd.snapshot().to_bytes();
    let mut loaded = Crowd::from_snapshot(bake()?, &Snapshot::from_bytes(&file)?)?;
    for crowd in [&mut crowd, &mut loaded] {
        crowd.nav_mesh_mut().set_carver_enabled(gate, false)?;
        play(crowd, raider, 25)?;
    }

    let survivors: Vec<_> = army.iter().filter_map(|&unit| crowd.agent(unit).ok()).collect();
    assert!(survivors.len() < army.len() && survivors.iter().all(|unit| unit.has_arrived()));
    assert_eq!(loaded.state_hash(), crowd.state_hash());
    println!("{} of {} arrived, and the saved game went the same way", survivors.len(), army.len());
    Ok(())
}
