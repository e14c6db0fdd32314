//! The quickest of several destinations, and speed by area.

use throng::nav::{NavMeshModifierVolume, Volume};
use throng::{
    AgentSettings, AreaSpeed, Crowd, CrowdError, Level, NavMesh, NavMeshBuildSettings, Preset, Snapshot, Vec3,
};

use crate::trial::{at, floor, rectangle, ring};

const DT: f32 = 1.0 / 30.0;
const STAIRS: u8 = 3;

fn person() -> AgentSettings {
    AgentSettings::from_preset(Preset::Pedestrian)
}

fn play(crowd: &mut Crowd, seconds: f32) {
    (0..(seconds / DT) as u32).for_each(|_| crowd.step(DT).unwrap());
}

/// Twenty steps from x = 0 to 6, between two floors 3.5 m apart.
fn stairs(height_mesh: bool) -> Crowd {
    let mut level = Level::new();
    level.add_box([-10.0, -0.3, 0.0], [6.0, 0.0, 2.0]).add_box([6.0, 0.0, 0.0], [16.0, 3.5, 2.0]);
    for step in (0..20).map(|step| step as f32) {
        level.add_box([step * 0.3, 0.0, 0.0], [step * 0.3 + 0.3, 0.175 * (step + 1.0), 2.0]);
    }
    level.volumes.push(NavMeshModifierVolume::set_area(
        Volume::from_corners([0.0, -1.0, -1.0], [6.0, 5.0, 3.0]),
        STAIRS,
    ));
    let mut settings = NavMeshBuildSettings::default();
    (settings.radius, settings.height_mesh) = (0.2, height_mesh);
    let mut crowd = Crowd::new(NavMesh::bake(&level, &settings).unwrap());
    crowd.set_area_speed(STAIRS, AreaSpeed::sloped(0.4, 0.6)).unwrap();
    crowd
}

/// A room of 20 by 12 m with a passage 1 m wide at each end, and the points beyond those.
fn room() -> (Crowd, [Vec3; 2]) {
    let half = [(-10.0, -6.0), (10.0, -6.0), (10.0, -0.5), (14.0, -0.5), (14.0, 0.5), (10.0, 0.5)];
    let outline: Vec<_> = half.into_iter().chain(half.map(|(x, z): (f32, f32)| (-x, -z))).collect();
    (Crowd::new(floor(&[ring(&outline)], 0.185)), [at(-13.0, 0.0), at(13.0, 0.0)])
}

/// 150 people at the room's west end.
fn fill(crowd: &mut Crowd, exits: &[Vec3]) {
    for place in (0..150).map(|index| at(-9.0 + (index / 15) as f32 * 0.6, -4.2 + (index % 15) as f32 * 0.6))
    {
        let agent = crowd.spawn(place, &person()).unwrap();
        crowd.agent_mut(agent).unwrap().set_quickest_destination(exits.iter().copied()).unwrap();
    }
}

/// The seconds until all are out, and how many left to the east.
fn empty(crowd: &mut Crowd) -> (f32, usize) {
    let (mut seconds, mut east) = (0.0, 0);
    while !crowd.is_empty() {
        crowd.step(DT).unwrap();
        seconds += DT;
        assert!(seconds < 200.0, "{} are left", crowd.len());
        let out = crowd.agents().filter(|agent| agent.position().x.abs() > 12.0);
        for (agent, x) in out.map(|agent| (agent.id(), agent.position().x)).collect::<Vec<_>>() {
            east += usize::from(x > 0.0);
            crowd.remove(agent).unwrap();
        }
    }
    (seconds, east)
}

#[test]
fn stairs_have_one_speed_up_and_another_down() {
    let (low, high) = (at(-8.0, 1.0), Vec3::new(14.0, 3.5, 1.0));
    for (height_mesh, from, to, share) in
        [false, true].into_iter().flat_map(|is| [(is, low, high, 0.4), (is, high, low, 0.6)])
    {
        let mut crowd = stairs(height_mesh);
        let id = crowd.spawn(from, &person()).unwrap();
        crowd.agent_mut(id).unwrap().set_destination(to).unwrap();
        for _ in 0..900 {
            let before = crowd.agent(id).unwrap().speed();
            crowd.step(DT).unwrap();
            let agent = crowd.agent(id).unwrap();
            let (x, speed) = (agent.position().x, agent.speed());
            assert!(!(1.0..5.0).contains(&x) || (speed - 1.34 * share).abs() < 0.01, "{agent:?}");
            assert!(!(4.0..9.0).contains(&(x - 3.0).abs()) || (speed - 1.34).abs() < 0.01, "{agent:?}");
            assert!(agent.has_arrived() || (speed - before).abs() <= 8.0 * DT * 1.01, "{agent:?}");
            assert_eq!(agent.settings().speed, 1.34);
        }
        assert!(crowd.agent(id).unwrap().has_arrived());
    }
}

#[test]
fn an_area_s_speed_follows_settings_and_snapshots_and_can_be_taken_back() {
    let mut crowd = stairs(false);
    let id = crowd.spawn([0.5, 0.35, 1.0], &person()).unwrap();
    crowd.agent_mut(id).unwrap().set_destination([14.0, 3.5, 1.0]).unwrap();
    play(&mut crowd, 1.0);
    crowd.agent_mut(id).unwrap().change_settings(|settings| settings.speed += 0.66).unwrap();
    play(&mut crowd, 1.0);
    let mut copy = Crowd::new(crowd.nav_mesh().clone());
    copy.restore(&Snapshot::from_bytes(&crowd.snapshot().to_bytes()).unwrap()).unwrap();
    for crowd in [&mut crowd, &mut copy] {
        play(crowd, 0.5);
        assert!((crowd.agent(id).unwrap().speed() - 0.8).abs() < 0.01);
        crowd.set_area_speed(STAIRS, AreaSpeed::default()).unwrap();
        play(crowd, 0.5);
        assert!((crowd.agent(id).unwrap().speed() - 2.0).abs() < 0.01);
    }
    assert_eq!(crowd.state_hash(), copy.state_hash());
    for (area, share) in [(32, 0.5), (3, 0.0), (3, f32::NAN)] {
        assert!(matches!(
            crowd.set_area_speed(area, AreaSpeed::new(share)),
            Err(CrowdError::OutOfRange { .. })
        ));
    }
}

#[test]
fn the_quickest_destination_is_by_the_walk_and_not_by_the_straight_line() {
    let mut walled =
        Crowd::new(floor(&[rectangle(-20.0, -20.0, 20.0, 20.0), rectangle(1.0, -15.0, 2.0, 15.0)], 0.2));
    for (crowd, from, points) in [
        (&mut walled, at(0.0, 0.0), [at(3.0, 0.0), at(-12.0, 0.0)]),
        (&mut stairs(false), at(-0.5, 1.0), [Vec3::new(6.5, 3.5, 1.0), at(-9.5, 1.0)]),
    ] {
        let id = crowd.spawn(from, &person()).unwrap();
        crowd.agent_mut(id).unwrap().set_quickest_destination(points).unwrap();
        play(crowd, 12.0);
        let agent = crowd.agent(id).unwrap();
        assert!(agent.has_arrived() && agent.position().distance(points[1]) < 0.3, "{agent:?}");
        assert!(agent.destination_choices().is_empty());
    }
}

#[test]
fn a_queue_sends_some_to_the_far_exit_and_all_are_out_sooner() {
    let [(near_only, _), (both, east)] = [1, 2].map(|count| {
        let (mut crowd, exits) = room();
        fill(&mut crowd, &exits[..count]);
        empty(&mut crowd)
    });
    println!("{near_only} s by one exit; {both} s with {east} by the far one");
    assert!(both < near_only * 0.72 && (35..80).contains(&east), "{near_only} s, {both} s, {east}");
}

#[test]
fn a_way_that_is_cut_is_given_up_and_a_plain_destination_ends_the_choice() {
    let (mut crowd, exits) = room();
    let [free, bound] = [-2.0, 2.0].map(|z| crowd.spawn(at(-3.0, z), &person()).unwrap());
    for agent in [free, bound] {
        crowd.agent_mut(agent).unwrap().set_quickest_destination(exits).unwrap();
    }
    crowd.set_destinations([(bound, exits[0])]).unwrap();
    assert!(crowd.agent_mut(free).unwrap().set_quickest_destination([at(90.0, 0.0)]).is_err());
    assert!(crowd.agent_mut(free).unwrap().set_quickest_destination(Vec::<Vec3>::new()).is_err());
    assert_eq!(crowd.agent(free).unwrap().destination_choices(), exits);
    play(&mut crowd, 1.0);
    crowd.nav_mesh_mut().add_carver(Volume::cuboid([-11.0, 0.0, 0.0], [1.0, 2.0, 3.0])).unwrap();
    play(&mut crowd, 25.0);
    assert!(
        crowd.agent(free).unwrap().position().x > 12.9 && crowd.agent(bound).unwrap().position().x < -9.0
    );
}

#[test]
fn choices_go_on_bit_for_bit_from_a_snapshot() {
    let (mut crowd, exits) = room();
    fill(&mut crowd, &exits);
    play(&mut crowd, 0.7);
    let mut copy = Crowd::new(crowd.nav_mesh().clone());
    copy.restore(&Snapshot::from_bytes(&crowd.snapshot().to_bytes()).unwrap()).unwrap();
    for _ in 0..200 {
        crowd.step(DT).and_then(|()| copy.step(DT)).unwrap();
        assert_eq!(crowd.state_hash(), copy.state_hash());
    }
    assert!(copy.agents().any(|agent| agent.destination().is_some_and(|point| point.x > 0.0)));
}
