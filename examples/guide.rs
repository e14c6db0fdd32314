//! The code of the manual's guide, played from start to end.

use std::error::Error;

use throng::{
    AgentId, AgentSettings, AgentType, CarverId, Crowd, EventKind, Level, NavMesh, NavMeshBuildSettings,
    NavMeshData, NavMeshQueryFilter, Snapshot, Vec3, Volume,
};

const SOLDIER: AgentType = AgentType(0);
const TANK: AgentType = AgentType(1);

fn bake_level() -> Result<NavMesh, Box<dyn Error>> {
    let mut level = Level::new();
    level.add_box([-20.0, -1.0, -20.0], [20.0, 0.0, 20.0]); // the floor
    level.add_box([-0.5, 0.0, -20.0], [0.5, 3.0, -0.75]); // a wall, with a door of 1.5 m at z = 0
    level.add_box([-0.5, 0.0, 0.75], [0.5, 3.0, 14.0]); // and a gate of 6 m at its end

    let mut mesh = NavMesh::new();
    for (agent_type, radius) in [(SOLDIER, 0.4), (TANK, 1.5)] {
        let bake = NavMeshBuildSettings::default().with_agent_type(agent_type).with_radius(radius);
        mesh.add_surface(NavMeshData::bake(&level, &bake)?)?;
    }
    Ok(mesh)
}

fn settings_for(agent_type: AgentType, radius: f32, speed: f32) -> AgentSettings {
    let filter = NavMeshQueryFilter::default().with_agent_type(agent_type);
    AgentSettings::default().with_filter(filter).with_radius(radius).with_speed(speed)
}

struct Game {
    crowd: Crowd,
    door: CarverId,
    /// Seconds that have passed and have not been stepped yet.
    owed: f32,
    arrivals: u32,
}

const DT: f32 = 1.0 / 30.0;

fn frame(game: &mut Game, seconds: f32) -> Result<(), Box<dyn Error>> {
    game.owed = (game.owed + seconds).min(8.0 * DT); // after a long hitch, do not try to catch up
    while game.owed >= DT {
        game.owed -= DT;
        game.crowd.step(DT)?;
        handle_events(game); // after every step, as the next one replaces them
    }
    for agent in game.crowd.agents() {
        draw(agent.id(), agent.position() + agent.velocity() * game.owed, agent.forward());
    }
    Ok(())
}

fn handle_events(game: &mut Game) {
    for event in game.crowd.events() {
        match event.kind {
            EventKind::Arrived => game.arrivals += 1,
            EventKind::PartialRouteEnded => println!("{:?} can get no nearer", event.agent),
            EventKind::Blocked => println!("{:?} is stuck, and keeps trying", event.agent),
            _ => {}
        }
    }
}

fn save(game: &Game) -> (Vec<u8>, u64) {
    (game.crowd.snapshot().to_bytes(), game.door.to_bits())
}

fn load(bytes: &[u8], door: u64) -> Result<Game, Box<dyn Error>> {
    let crowd = Crowd::from_snapshot(bake_level()?, &Snapshot::from_bytes(bytes)?)?;
    Ok(Game { crowd, door: CarverId::from_bits(door), owed: 0.0, arrivals: 0 })
}

fn draw(_agent: AgentId, position: Vec3, _forward: Vec3) {
    assert!(position.x.abs() < 20.0 && position.z.abs() < 20.0);
}

fn play(game: &mut Game, seconds: u32) -> Result<(), Box<dyn Error>> {
    (0..seconds * 60).try_for_each(|_| frame(game, 1.0 / 60.0))
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut crowd = Crowd::new(bake_level()?);
    let (soldier, tank) = (settings_for(SOLDIER, 0.4, 3.5), settings_for(TANK, 1.5, 2.5));
    let mut squad = Vec::new();
    for row in 0..6 {
        squad.push(crowd.spawn([-10.0, 0.0, row as f32 - 3.0], &soldier)?);
    }
    let tank = crowd.spawn([-10.0, 0.0, 8.0], &tank)?;

    crowd.agent_mut(tank)?.set_destination([12.0, 0.0, 8.0])?;
    crowd.send_group(squad.iter().copied(), [12.0, 0.0, -4.0])?;

    let door = crowd.nav_mesh_mut().add_carver(Volume::cuboid([0.0, 1.5, 0.0], [1.0, 3.0, 1.5]))?;
    crowd.nav_mesh_mut().set_carver_enabled(door, false)?; // it starts open

    let mut game = Game { crowd, door, owed: 0.0, arrivals: 0 };
    let goes_by_the_gate = |game: &Game, agent| {
        game.crowd.agent(agent).is_ok_and(|agent| agent.corners().any(|corner| corner.z > 14.0))
    };
    play(&mut game, 1)?;
    assert!(goes_by_the_gate(&game, tank) && !goes_by_the_gate(&game, squad[0]));

    game.crowd.nav_mesh_mut().set_carver_enabled(game.door, true)?; // shut it
    play(&mut game, 1)?;
    assert!(squad.iter().all(|&soldier| goes_by_the_gate(&game, soldier)));

    let (bytes, door) = save(&game);
    let mut game = load(&bytes, door)?;

    game.crowd.agent_mut(tank)?.halt();
    game.crowd.agent_mut(tank)?.set_watched(true);
    game.crowd.step(DT)?;
    if let Some(hand_off) = game.crowd.agent(tank)?.hand_off() {
        println!("{hand_off}");
    }
    game.crowd.agent_mut(tank)?.resume();

    game.crowd.agent_mut(tank)?.change_settings(|settings| {
        settings.acceleration = 2.0; // heavy
        settings.angular_speed = 45.0;
        settings.stopping_distance = 1.0;
    })?;

    play(&mut game, 40)?;
    assert!(game.arrivals >= 7 && game.crowd.agents().all(|agent| agent.has_arrived()));
    println!("the squad and the tank arrived");
    Ok(())
}
