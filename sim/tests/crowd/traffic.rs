//! Ways through a crowd: what traffic changes, and what it must leave alone.

use throng::{
    AgentId, AgentSettings, AgentType, AvoidanceLayers, Crowd, CrowdSettings, Level, NavMesh,
    NavMeshBuildSettings, NavMeshData, NavMeshQueryFilter, Planner, Snapshot, Vec3, Volume,
};

use crate::getting_there::two_rooms;
use crate::trial::{Random, Trial, at, floor, person, rectangle, ring};

/// A wall at x = 0, with doors 1.6 m wide at z = 0 and z = 8.
fn two_doors() -> [String; 4] {
    [
        rectangle(-30.0, -15.0, 15.0, 15.0),
        rectangle(-0.1, -14.9, 0.1, -0.8),
        rectangle(-0.1, 0.8, 0.1, 7.2),
        rectangle(-0.1, 8.8, 0.1, 14.9),
    ]
}

/// 120 who are all nearest to the door at z = 0, on a floor at this height.
fn send_crowd(trial: &mut Trial, height: f32, settings: &AgentSettings) -> Vec<AgentId> {
    trial.exit = Some(Box::new(|position| position.x > 4.0));
    let place =
        |index: usize| Vec3::new(-2.0 - (index / 10) as f32 * 0.8, height, (index % 10) as f32 * 0.8 - 5.0);
    (0..120).map(|index| trial.send(place(index), Vec3::new(10.0, height, 0.0), settings)).collect()
}

fn takes_far_door(trial: &Trial, agent: AgentId) -> bool {
    trial.crowd.agent(agent).is_ok_and(|agent| agent.corners().any(|corner| corner.z > 6.0))
}

/// Whether an agent that comes up behind that crowd is sent through the other door.
fn is_diverted(mut trial: Trial, order: impl FnOnce(&mut Trial) -> AgentId) -> bool {
    let agent = order(&mut trial);
    trial.reaches(12.0, |trial| takes_far_door(trial, agent))
}

fn jammed_door(settings: &AgentSettings) -> Trial {
    let mut trial = Trial::new(floor(&two_doors(), 0.3));
    send_crowd(&mut trial, 0.0, &settings.clone().with_reroute_round_jams(false));
    trial
}

const BEHIND: Vec3 = Vec3::new(-16.0, 0.0, 0.0);
const BEYOND: Vec3 = Vec3::new(10.0, 0.0, 0.0);

/// Each route passes dozens of doors, and a search of its whole length would cover the map.
#[test]
fn among_thousands_of_rooms_the_budget_still_serves_those_who_queue() {
    const ROOMS: usize = 48;
    let (side, mut random) = (ROOMS * 8, Random(1));
    let cell = |x: usize, z: usize| if x.is_multiple_of(8) || z.is_multiple_of(8) { '@' } else { '.' };
    let mut rows: Vec<Vec<_>> = (0..side).map(|z| (0..side).map(|x| cell(x, z)).collect()).collect();
    for (wall, room) in (1..ROOMS).flat_map(|wall| (0..ROOMS).map(move |room| (wall * 8, room * 8 + 1))) {
        rows[wall][room + random.below(7)] = '.';
        rows[room + random.below(7)][wall] = '.';
    }
    let rows: Vec<_> = rows.into_iter().map(String::from_iter).collect();
    let map = format!("type octile\nheight {side}\nwidth {side}\nmap\n{}\n", rows.join("\n"));
    let settings = NavMeshBuildSettings::default().with_radius(0.3);
    let mut crowd = Crowd::new(NavMesh::bake(&Level::from_grid_map(&map).unwrap(), &settings).unwrap());
    let middle = |x: usize, z: usize| at(x as f32 * 8.0 + 4.5, z as f32 * 8.0 + 4.5);
    for (room, place) in (0..16).flat_map(|room| (0..36).map(move |place| (room, place))) {
        let from =
            middle(22 + room % 4, 22 + room / 4) + at((place % 6) as f32 - 2.5, (place / 6) as f32 - 2.5);
        let (agent, edge) = (crowd.spawn(from, &person()).unwrap(), random.pick(&[0, ROOMS - 1]));
        crowd.agent_mut(agent).unwrap().set_destination(middle(edge, random.below(ROOMS))).unwrap();
    }
    (0..1200).for_each(|_| crowd.step(0.05).unwrap());
    assert!(crowd.stats().reroutes >= 250, "{}", crowd.stats().reroutes);
}

#[test]
fn a_queue_shares_the_doors_and_does_not_dither() {
    let seconds = [false, true].map(|reroutes| {
        let mut trial = Trial::new(floor(&two_doors(), 0.3));
        let agents = send_crowd(&mut trial, 0.0, &person().with_reroute_round_jams(reroutes));
        let (mut doors, mut changes) = (vec![false; agents.len()], vec![0; agents.len()]);
        assert!(trial.reaches(60.0, |trial| {
            for (index, &id) in agents.iter().enumerate() {
                let Some(agent) = trial.crowd.agent(id).ok().filter(|agent| agent.has_path()) else {
                    continue;
                };
                let corners: Vec<_> = agent.corners().collect();
                let legs = [agent.position()].into_iter().chain(corners.clone()).zip(&corners);
                let length: f32 = legs.map(|(from, &to)| from.distance(to)).sum();
                assert!((length - agent.remaining_distance().unwrap()).abs() < 0.01, "{agent:?}");
                if agent.position().x < -1.0 {
                    let is_far = takes_far_door(trial, id);
                    changes[index] += u32::from(std::mem::replace(&mut doors[index], is_far) != is_far);
                }
            }
            trial.is_through()
        }));
        let (all, most) = (changes.iter().sum::<u32>(), changes.iter().copied().max().unwrap());
        assert!(
            if reroutes { (30..80).contains(&all) && most <= 2 } else { all == 0 },
            "{all}, at most {most}"
        );
        assert_eq!(trial.crowd.stats().reroutes > 0, reroutes);
        trial.seconds()
    });
    assert!(seconds[1] < seconds[0] * 0.85, "{seconds:?}");
}

#[test]
fn only_those_who_heed_a_crowd_go_round_it() {
    let send = |settings: AgentSettings| move |trial: &mut Trial| trial.send(BEHIND, BEYOND, &settings);
    assert!(is_diverted(jammed_door(&person()), send(person())));
    for settings in [person().with_reroute_round_jams(false), person().with_avoidance(false)] {
        assert!(!is_diverted(jammed_door(&person()), send(settings)));
    }
    assert!(!is_diverted(jammed_door(&person().with_avoidance(false).with_speed(0.3)), send(person())));
    let on_second_layer = person().with_avoidance_layers(AvoidanceLayers(2));
    assert!(is_diverted(jammed_door(&on_second_layer), send(person())));
    assert!(!is_diverted(
        jammed_door(&on_second_layer),
        send(person().with_avoidance_mask(AvoidanceLayers(1)))
    ));
}

#[test]
fn strict_given_and_detour_routes_stay() {
    assert!(!is_diverted(jammed_door(&person()), |trial| {
        let agent = trial.stand(BEHIND, &person());
        trial.order(agent).set_destination_strict(BEYOND, Default::default()).unwrap();
        agent
    }));
    assert!(!is_diverted(jammed_door(&person()), |trial| {
        let (agent, filter) = (trial.stand(BEHIND, &person()), NavMeshQueryFilter::default());
        let path = trial.crowd.nav_mesh().find_path(BEHIND, BEYOND, &filter).unwrap();
        trial.order(agent).set_path(&path).unwrap();
        agent
    }));
    assert!(!is_diverted(jammed_door(&person()), |trial| {
        trial.crowd.configure(&CrowdSettings::default().with_planner(Planner::Detour)).unwrap();
        trial.send(BEHIND, BEYOND, &person())
    }));
}

#[test]
fn an_agent_far_from_the_crowd_walks_as_if_alone() {
    let walk = |mut trial: Trial| {
        trial.exit = None;
        let agent = trial.send(at(-28.0, 13.0), at(-2.0, 14.0), &person());
        let step = |_| {
            trial.step();
            trial.agent(agent).position()
        };
        (0..300).map(step).collect::<Vec<_>>()
    };
    assert_eq!(walk(jammed_door(&person())), walk(Trial::new(floor(&two_doors(), 0.3))));
}

/// The level of [`two_doors`] as boxes, on a floor at this height.
fn add_storey(level: &mut Level, y: f32) {
    level.add_box([-30.0, y - 0.3, -15.0], [15.0, y, 15.0]);
    for (from, to) in [(-15.0, -0.9), (0.9, 7.1), (8.9, 15.0)] {
        level.add_box([-0.1, y, from], [0.1, y + 3.7, to]);
    }
}

pub fn bake_for(level: &Level, radius: f32, agent_type: u16) -> NavMeshData {
    let settings = NavMeshBuildSettings::default().with_radius(radius).with_agent_type(AgentType(agent_type));
    NavMeshData::bake(level, &settings).unwrap()
}

#[test]
fn a_queue_counts_on_its_own_floor() {
    let mut level = Level::new();
    [0.0, 4.0].into_iter().for_each(|y| add_storey(&mut level, y));
    let mesh = NavMesh::from(bake_for(&level, 0.3, 0));
    for (height, is_in_the_way) in [(0.0, false), (4.0, true)] {
        let mut trial = Trial::new(mesh.clone());
        send_crowd(&mut trial, 4.0, &person().with_reroute_round_jams(false));
        let send = |trial: &mut Trial| trial.send(BEHIND.with_y(height), BEYOND.with_y(height), &person());
        assert_eq!(is_diverted(trial, send), is_in_the_way);
    }
}

#[test]
fn a_queue_counts_for_another_agent_type_and_another_filter() {
    let mut level = Level::new();
    add_storey(&mut level, 0.0);
    let mut mesh = NavMesh::from(bake_for(&level, 0.3, 0));
    mesh.add_surface(bake_for(&level, 0.5, 1)).unwrap();
    let filter = NavMeshQueryFilter::default();
    let large = person().with_radius(0.5).with_filter(filter.clone().with_agent_type(AgentType(1)));
    for settings in [large, person().with_filter(filter.with_area_mask(!8))] {
        let mut trial = Trial::new(mesh.clone());
        send_crowd(&mut trial, 0.0, &person().with_reroute_round_jams(false));
        assert!(is_diverted(trial, |trial| trial.send(BEHIND, BEYOND, &settings)), "{settings:?}");
    }
}

#[test]
fn no_way_round_leads_over_forbidden_ground() {
    let mut level = Level::new();
    add_storey(&mut level, 0.0);
    level.add_volume(throng::nav::NavMeshModifierVolume::set_area(
        Volume::cuboid([0.0, 0.0, 8.0], [3.0; 3]),
        3,
    ));
    let mesh = NavMesh::from(bake_for(&level, 0.3, 0));
    for (mask, may_pass) in [(u32::MAX, true), (!8, false)] {
        let mut trial = Trial::new(mesh.clone());
        send_crowd(&mut trial, 0.0, &person().with_reroute_round_jams(false));
        let settings = person().with_filter(NavMeshQueryFilter::default().with_area_mask(mask));
        assert_eq!(is_diverted(trial, |trial| trial.send(BEHIND, BEYOND, &settings)), may_pass);
    }
}

#[test]
fn a_queue_from_one_side_fills_the_width_of_a_street() {
    for (side, keeps_left) in [(1.0, false), (-1.0, false), (1.0, true)] {
        // A street of 10 m leaves a square along its edge.
        let outline = [(-30.0, 0.0), (40.0, 0.0), (40.0, 10.0), (0.0, 10.0), (0.0, 50.0), (-30.0, 50.0)];
        let mut trial = Trial::new(floor(&[ring(&outline.map(|(x, z)| (x, z * side)))], 0.5));
        trial.crowd.configure(&CrowdSettings::default().with_keep_left(keeps_left)).unwrap();
        trial.exit = Some(Box::new(|position| position.x > 8.0));
        for index in 0..450 {
            let from = at(-1.0 - (index % 18) as f32 * 1.2, (16.0 + (index / 18) as f32 * 1.2) * side);
            trial.send(from, at(38.0, 5.0 * side), &AgentSettings::default());
        }
        let mut halves = [0, 0];
        assert!(trial.reaches(45.0, |trial| {
            for position in trial.crowd.positions().iter().filter(|position| (0.0..2.0).contains(&position.x))
            {
                halves[usize::from(position.z * side < 5.0)] += 1;
            }
            trial.is_through()
        }));
        let [inner, outer] = halves;
        assert!(outer * 4 > inner * 3, "{halves:?} on side {side}");
        trial.assert_overlap_as_stated();
    }
}

/// `count` each way through a passage from x = -3 to 3.
pub fn swap_rooms(trial: &mut Trial, count: usize) {
    trial.removes_arrivals = true;
    for (index, sign) in (0..count).flat_map(|index| [(index, 1.0), (index, -1.0)]) {
        let z = (index % 10) as f32 * 1.2 - 5.4;
        trial.send(at(-6.0 - (index / 10) as f32, z) * sign, at(19.0, z) * sign, &person());
    }
}

#[test]
fn opposite_streams_keep_to_the_side_that_is_set() {
    // One run can take 59 to 67 s by chance.
    let mut seconds = 0.0;
    for (keeps_left, width) in
        [3.0, 3.001, 3.002].into_iter().flat_map(|width| [(false, width), (true, width)])
    {
        let mut trial = Trial::new(floor(&[two_rooms(18.0, width)], 0.3));
        trial.crowd.configure(&CrowdSettings::default().with_keep_left(keeps_left)).unwrap();
        swap_rooms(&mut trial, 80);
        let mut sides = [0, 0];
        assert!(trial.reaches(70.0, |trial| {
            for agent in trial.crowd.agents().filter(|agent| agent.position().x.abs() < 3.0) {
                // Whoever walks towards +x has +z on the right.
                let is_on_left = agent.position().z * agent.destination().unwrap().x < 0.0;
                sides[usize::from(is_on_left == keeps_left)] += 1;
            }
            trial.is_through()
        }));
        assert!(sides[1] > sides[0] * 9, "{sides:?}");
        seconds += trial.seconds() / 6.0;
    }
    assert!(seconds <= 64.5, "{seconds}");
}

#[test]
fn doors_are_shared_while_the_mesh_changes_on_every_step() {
    let mut trial = Trial::new(floor(&two_doors(), 0.3));
    send_crowd(&mut trial, 0.0, &person());
    let crate_at = |tick: u64| Volume::cuboid([-25.0 + (tick % 8) as f32, 0.0, -12.0], [1.0; 3]);
    while !trial.is_through() {
        assert!(trial.seconds() < 38.0);
        let volume = crate_at(trial.crowd.tick());
        let carver = trial.crowd.nav_mesh_mut().add_carver(volume).unwrap();
        trial.step();
        trial.crowd.nav_mesh_mut().remove_carver(carver).unwrap();
    }
}

#[test]
fn traffic_goes_on_from_a_snapshot_bit_for_bit() {
    let mesh = || floor(&[two_doors().as_slice(), &[rectangle(-0.5, 0.3, -0.11, 0.79)]].concat(), 0.3);
    let mut trial = Trial::new(mesh());
    send_crowd(&mut trial, 0.0, &person());
    for index in 0..30 {
        trial.send(at(2.0 + (index / 10) as f32 * 0.8, (index % 10) as f32 - 6.0), at(-25.0, 0.0), &person());
    }
    (0..6).for_each(|index| {
        _ = trial.stand(at(-18.0, index as f32 * 0.8 - 2.0), &person().with_immovable(true))
    });
    let step = |crowd: &mut Crowd| (0..67).for_each(|_| crowd.step(1.0 / 30.0).unwrap());
    for _ in 0..12 {
        let saved = Snapshot::from_bytes(&trial.crowd.snapshot().to_bytes()).unwrap();
        let mut loaded = Crowd::from_snapshot(mesh(), &saved).unwrap();
        [&mut trial.crowd, &mut loaded].into_iter().for_each(step);
        assert!(loaded.snapshot().to_bytes() == trial.crowd.snapshot().to_bytes(), "tick {}", loaded.tick());
    }
    assert!(trial.crowd.stats().reroutes > 20);
}
