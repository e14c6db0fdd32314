//! A small battle. Red marches through a gate and round the rocks, and Blue holds the field behind them. Given a file name,
//! it draws four moments of that as SVG.

mod picture;

use throng::{
    AgentId, AgentLists, AgentQuery, AgentSettings, Crowd, CrowdError, Facing, Formation, GroupSettings,
    GroupStatus, Level, NavMesh, NavMeshBuildSettings, Order, RenderFrame, Snapshot, Vec3,
};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

const DT: f32 = 1.0 / 30.0;

/// A unit's tags are its side and its kind, and its user data is its health.
const RED: u32 = 1;
const BLUE: u32 = 1 << 1;
const SWORD: u32 = 1 << 2;
const BOW: u32 = 1 << 3;
const CHARIOT: u32 = 1 << 4;

/// The lowest and highest x and z of a wall with two gaps, and of two rocks.
const WALLS: [[f32; 4]; 5] = [
    [-16.0, -28.0, -14.0, -24.0],
    [-16.0, -16.0, -14.0, -3.0],
    [-16.0, 3.0, -14.0, 28.0],
    [4.0, -1.0, 7.0, 2.0],
    [8.0, 12.0, 12.0, 15.0],
];

fn at(x: f32, z: f32) -> Vec3 {
    Vec3::new(x, 0.0, z)
}

fn bake() -> Outcome<NavMesh> {
    let mut level = Level::new();
    level.add_box([-55.0, -1.0, -28.0], [55.0, 0.0, 28.0]);
    for [left, near, right, far] in WALLS {
        level.add_box([left, 0.0, near], [right, 3.0, far]);
    }
    Ok(NavMesh::bake(&level, &NavMeshBuildSettings::default().with_radius(0.9))?)
}

/// Spawns a block of units, and makes them a group with these orders.
fn muster(
    crowd: &mut Crowd,
    tags: u32,
    count: usize,
    corner: Vec3,
    shape: GroupSettings,
    orders: &[Order],
) -> Result<(), CrowdError> {
    let (settings, health) = match tags & CHARIOT {
        0 => (AgentSettings::default().with_radius(0.45).with_speed(2.5), 12),
        _ => (AgentSettings::default().with_radius(0.9).with_speed(4.0).with_vehicle(true), 40),
    };
    let places =
        (0..count).map(|unit| corner + at((unit / 6) as f32, (unit % 6) as f32) * settings.radius * 2.6);
    let units = crowd.spawn_many(places, &settings)?;
    for &unit in &units {
        let mut unit = crowd.agent_mut(unit)?;
        unit.set_tags(tags);
        unit.set_user_data(health);
        unit.set_facing(Facing::Target)?;
    }
    let group = crowd.add_group(units, &shape)?;
    orders.iter().try_for_each(|order| crowd.group_mut(group)?.queue_order(order))
}

fn deploy(crowd: &mut Crowd) -> Result<(), CrowdError> {
    let shape = |formation| GroupSettings::default().with_formation(formation);
    let (east, west) = (Vec3::X, Vec3::NEG_X);
    let flank = [Order::wait(12.0), Order::move_along([at(-15.0, -20.0), at(30.0, -20.0), at(36.0, 0.0)])];
    muster(
        crowd,
        RED | SWORD,
        64,
        at(-42.0, -3.0),
        shape(Formation::Grid),
        &[Order::move_to(at(24.0, 0.0)).with_facing(east)],
    )?;
    muster(
        crowd,
        RED | BOW,
        18,
        at(-50.0, -3.0),
        shape(Formation::Grid).with_files(9),
        &[Order::wait(6.0), Order::move_to(at(16.0, 0.0))],
    )?;
    muster(crowd, RED | CHARIOT, 6, at(-46.0, -24.0), shape(Formation::Wedge), &flank)?;

    let stand = |point| [Order::move_to(point).with_facing(west), Order::hold().with_facing(west)];
    muster(
        crowd,
        BLUE | SWORD,
        48,
        at(36.0, -3.0),
        shape(Formation::Grid).with_files(16),
        &stand(at(26.0, 0.0)),
    )?;
    muster(crowd, BLUE | BOW, 18, at(48.0, -3.0), shape(Formation::Line), &stand(at(32.0, 0.0)))?;
    muster(
        crowd,
        BLUE | SWORD,
        6,
        at(30.0, 16.0),
        shape(Formation::Column),
        &[Order::patrol([at(0.0, 22.0), at(30.0, 22.0), at(18.0, 10.0)])],
    )?;
    Ok(())
}

/// Whoever has no target goes for the nearest enemy that is near enough. A group that has no orders left hunts the rest.
fn choose_targets(crowd: &mut Crowd, nearest: &mut AgentLists) -> Result<(), CrowdError> {
    for (side, enemy) in [(RED, BLUE), (BLUE, RED)] {
        crowd.find_agents_for_all(&AgentQuery::nearest(1).with_tags(enemy).with_askers(side), nearest);
        for (id, found) in nearest.iter() {
            let (unit, Some(&target)) = (crowd.agent(id)?, found.first()) else { continue };
            let reach = unit.radius() + crowd.agent(target)?.radius() + 0.7;
            let (alert, order) = match unit.tags() & BOW {
                0 => (5.0, Order::attack(target, reach)),
                _ => (12.0, Order::attack_in_sight(target, 12.0)),
            };
            let is_free = !unit.follows_group()
                || unit.group().is_some_and(|group| {
                    crowd.group(group).is_ok_and(|group| group.status() == GroupStatus::Arrived)
                });
            let is_near = unit.position().distance(crowd.agent(target)?.position()) < alert;
            if !unit.is_target_in_range() && unit.target() != Some(target) && (is_near || is_free) {
                crowd.agent_mut(id)?.give_order(&order)?;
            }
        }
    }
    Ok(())
}

fn strike(crowd: &mut Crowd) -> Result<(), CrowdError> {
    let hits: Vec<AgentId> =
        crowd.agents().filter(|unit| unit.is_target_in_range()).filter_map(|unit| unit.target()).collect();
    for &hit in &hits {
        let health = crowd.agent(hit)?.user_data();
        crowd.agent_mut(hit)?.set_user_data(health.saturating_sub(1));
    }
    let fallen: Vec<_> = crowd.agents().filter(|unit| unit.user_data() == 0).map(|unit| unit.id()).collect();
    crowd.remove_many(fallen)
}

fn play(crowd: &mut Crowd, seconds: u32) -> Result<(), CrowdError> {
    let mut nearest = AgentLists::default();
    for _ in 0..seconds * 30 {
        crowd.step(DT)?;
        match crowd.tick() % 30 {
            0 | 15 => choose_targets(crowd, &mut nearest)?,
            10 => strike(crowd)?,
            _ => {}
        }
    }
    Ok(())
}

fn main() -> Outcome<()> {
    let mut crowd = Crowd::new(bake()?);
    deploy(&mut crowd)?;
    let (mut frame, mut moments) = (RenderFrame::default(), Vec::new());
    for seconds in [9, 12, 9, 6] {
        play(&mut crowd, seconds)?;
        crowd.read_frame(1.0, &mut frame)?;
        moments.push(picture::moment(&crowd, &frame, &WALLS, |tags| (tags & RED != 0, tags & BOW != 0))?);
    }
    if let Some(file) = std::env::args_os().nth(1) {
        std::fs::write(file, picture::sheet(&moments))?;
    }

    // Groups, orders, tags and health are all in the save, and handles hold across it.
    let file = crowd.snapshot().to_bytes();
    let mut loaded = Crowd::from_snapshot(bake()?, &Snapshot::from_bytes(&file)?)?;
    play(&mut crowd, 60)?;
    play(&mut loaded, 60)?;
    assert_eq!(loaded.state_hash(), crowd.state_hash());

    let [red, blue] = [RED, BLUE].map(|side| crowd.agents().filter(|unit| unit.tags() & side != 0).count());
    assert!((red == 0) != (blue == 0), "the battle is not over: {red} against {blue}");
    println!("{red} red and {blue} blue are left, and the saved game went the same way");
    Ok(())
}
