//! What a game can read of a crowd, as text. The release wrote the stored texts with this, so it names each field
//! and gains none.

use throng::{AgentSettings, Crowd, NavMesh, NavMeshAgent, ObstacleShape};

macro_rules! listed {
    ($of:expr; $($($member:ident).+ $(($($argument:expr),*))?),+) => {
        [$(format!("{}={:?}", stringify!($($member).+), $of.$($member).+ $(($($argument),*))?)),+].join(" ")
    };
}

pub fn settings(settings: &AgentSettings) -> String {
    listed!(settings; radius, height, base_offset, speed, acceleration, angular_speed, stopping_distance,
        auto_brake, auto_repath, auto_traverse_links, reroute_round_jams, holds_post, movement, body, preset,
        avoidance, immovable, priority, avoidance_layers, avoidance_mask, neighbours, neighbour_range,
        time_horizon, wall_time_horizon, filter.agent_type(), filter.area_mask(), filter.route_layers(),
        filter.area_cost(3))
}

fn agent(agent: NavMeshAgent<'_>) -> String {
    let state = listed!(agent; id(), status(), position(), velocity(), heading(), up(), destination(), target(),
        is_target_in_range(), path_status(), is_stopped(), is_enabled(), is_on_mesh(), surface());
    let corners: Vec<_> = agent.corners().collect();
    let link = agent.link().map(|way| listed!(way; link, from, to));
    let watch = agent.hand_off().map(|hand_off| hand_off.to_string());
    format!("{state} corners={corners:?} link={link:?} watch={watch:?}\n  {}\n", settings(&agent.settings()))
}

pub fn mesh(mesh: &NavMesh) -> String {
    let mut text = listed!(mesh; rebuild_budget(), area_cost(3)) + "\n";
    for (id, surface) in mesh.surfaces() {
        text +=
            &format!("{id:?} {}\n", listed!(surface; pose.position, pose.rotation, route_layers, enabled));
    }
    for (id, link) in mesh.links() {
        let fields = listed!(link; from, to, width, two_way, area, cost, enabled, agent_type, route_layers,
            capacity, duration);
        text += &format!("{id:?} {fields}\n");
    }
    for (id, carver) in mesh.carvers() {
        let fields = listed!(carver; volume.bounds(), mode, move_threshold, stationary_time, enabled);
        text += &format!("{id:?} {fields}\n");
    }
    text
}

pub fn obstacles(crowd: &Crowd) -> String {
    let line = |(id, obstacle): (_, &throng::Obstacle)| {
        let shape = match &obstacle.shape {
            ObstacleShape::Outline(outline) => listed!(outline; points(), height(), keep()),
            round => format!("{round:?}"),
        };
        format!("{id:?} {shape} {}\n", listed!(obstacle; velocity, layers))
    };
    crowd.obstacles().map(line).collect()
}

pub fn crowd(crowd: &Crowd) -> String {
    let events: String = crowd.events().iter().map(|event| listed!(event; agent, kind) + "\n").collect();
    let agents: String = crowd.agents().map(agent).collect();
    let head = format!("tick={} {}", crowd.tick(), listed!(crowd.settings(); search_budget));
    format!("{head}\n{}{}{events}{agents}", mesh(crowd.nav_mesh()), obstacles(crowd))
}
