//! Refused calls change nothing.

use throng::{
    AgentId, AgentSettings, Crowd, CrowdError, CrowdSettings, Movement, Obstacle, StrictRoute, Vec3,
};

use crate::levels::*;
use crate::trial::*;

#[track_caller]
fn refusal<T: std::fmt::Debug>(
    crowd: &mut Crowd,
    call: impl FnOnce(&mut Crowd) -> Result<T, CrowdError>,
) -> String {
    let before = crowd.snapshot().to_bytes();
    let message = call(crowd).unwrap_err().to_string();
    assert!(crowd.snapshot().to_bytes() == before, "{message}");
    message
}

#[test]
fn a_stale_handle_never_names_another_agent_or_obstacle() {
    let (mut trial, disc) = (open(), Obstacle::disc(at(9.0, 9.0), 1.0, 2.0));
    let (gone, crowd) = (trial.stand(at(0.0, 0.0), &walker()), &mut trial.crowd);
    crowd.remove(gone).unwrap();
    let heir = crowd.spawn(at(0.0, 0.0), &walker()).unwrap();
    assert_eq!((heir.index(), AgentId::from_bits(heir.to_bits())), (gone.index(), heir));
    for stale in [gone, AgentId::from_bits(0), AgentId::from_bits(u64::MAX)] {
        assert_eq!(crowd.agent(stale).unwrap_err(), CrowdError::StaleAgent(stale));
        refusal(crowd, |crowd| crowd.remove(stale));
        refusal(crowd, |crowd| crowd.agent_mut(heir)?.follow(stale));
        refusal(crowd, |crowd| crowd.set_destinations([(heir, Vec3::X), (stale, Vec3::X)]));
        refusal(crowd, |crowd| crowd.set_velocities([(heir, Vec3::X), (stale, Vec3::X)]));
    }
    let gone = crowd.add_obstacle(&disc).unwrap();
    crowd.remove_obstacle(gone).unwrap();
    crowd.add_obstacle(&disc).unwrap();
    refusal(crowd, |crowd| crowd.set_obstacle(gone, &disc));
    refusal(crowd, |crowd| crowd.remove_obstacle(gone));
}

#[test]
fn numbers_that_are_not_finite_are_refused() {
    for mut trial in [open(), meshless()] {
        let agent = trial.send(at(0.0, 0.0), at(9.0, 0.0), &walker());
        trial.run_for(1.0);
        let crowd = &mut trial.crowd;
        for bad in [f32::NAN, f32::INFINITY, -1e30].map(|value| Vec3::new(1.0, value, 0.0)) {
            assert!(refusal(crowd, |crowd| crowd.spawn(bad, &walker())).contains("position"));
            assert!(refusal(crowd, |crowd| crowd.agent_mut(agent)?.set_velocity(bad)).contains("velocity"));
            refusal(crowd, |crowd| crowd.agent_mut(agent)?.set_destination(bad));
            refusal(crowd, |crowd| {
                crowd.agent_mut(agent)?.set_destination_strict(bad, StrictRoute::default())
            });
            refusal(crowd, |crowd| crowd.agent_mut(agent)?.force_velocity(bad));
            refusal(crowd, |crowd| crowd.agent_mut(agent)?.set_position(bad));
            refusal(crowd, |crowd| crowd.agent_mut(agent)?.warp(bad));
            refusal(crowd, |crowd| crowd.agent_mut(agent)?.move_by(bad));
            refusal(crowd, |crowd| crowd.agent_mut(agent)?.set_heading(bad.y));
            refusal(crowd, |crowd| crowd.add_obstacle(&Obstacle::sphere(bad, 1.0)));
            refusal(crowd, |crowd| crowd.add_obstacle(&Obstacle::sphere(Vec3::ZERO, 1.0).with_velocity(bad)));
        }
    }
}

#[test]
fn a_setting_out_of_range_is_named() {
    let mut trial = open();
    let (agent, crowd) = (trial.stand(at(0.0, 0.0), &walker()), &mut trial.crowd);
    let bad = [
        ("radius", walker().with_radius(0.0)),
        ("height", walker().with_height(-2.0)),
        ("speed", walker().with_speed(f32::NAN)),
        ("acceleration", walker().with_acceleration(-1.0)),
        ("base_offset", walker().with_base_offset(f32::INFINITY)),
        ("priority", walker().with_priority(100)),
        ("neighbours", walker().with_neighbours(65)),
        ("time_horizon", walker().with_time_horizon(0.0)),
    ];
    for (name, settings) in &bad {
        assert!(refusal(crowd, |crowd| crowd.spawn(Vec3::X, settings)).contains(name));
        assert!(refusal(crowd, |crowd| crowd.agent_mut(agent)?.set_settings(settings)).contains(name));
    }
    refusal(crowd, |crowd| crowd.agent_mut(agent)?.set_settings(&walker().with_movement(Movement::Fly)));
    refusal(crowd, |crowd| crowd.configure(&CrowdSettings::default().with_threads(0)));
    refusal(crowd, |crowd| crowd.configure(&CrowdSettings::default().with_search_budget(0)));
}

#[test]
fn an_agent_with_extreme_settings_does_not_spoil_its_neighbours() {
    let extremes = [
        AgentSettings::default().with_speed(1e4).with_acceleration(1e6).with_time_horizon(1e3),
        walker().with_radius(1e-3).with_height(1e-3).with_time_horizon(1e-3),
        walker().with_speed(0.0).with_neighbours(64).with_neighbour_range(1e6),
    ];
    for settings in extremes {
        let mut trial = open();
        trial.send(at(0.0, 2.0), at(0.0, 15.0), &settings);
        let pair = [-5.0, 5.0].map(|x| trial.send(at(x, 0.0), at(-x, 0.0), &walker()));
        pair.iter().for_each(|&agent| trial.assert_arrives_by(agent, 9.0));
    }
}

#[test]
fn a_bad_time_step_is_refused_and_a_long_one_is_harmless() {
    let mut trial = open();
    for angle in (0..50).map(|index| index as f32 * std::f32::consts::TAU / 50.0) {
        trial.send(at(angle.cos(), angle.sin()) * 12.0, Vec3::ZERO, &walker());
    }
    trial.run_for(30.0);
    let agent = trial.send(at(-7.0, 15.0), at(5.0, 15.0), &walker());
    trial.run_for(1.2);
    for dt in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        refusal(&mut trial.crowd, |crowd| crowd.step(dt));
    }
    let settled = trial.crowd.positions()[..50].to_vec();
    for _ in 0..2 {
        trial.crowd.step(5.0).unwrap();
        settled.iter().zip(trial.crowd.positions()).for_each(|(&before, &now)| assert_at(now, before, 0.1));
        assert!(trial.agent(agent).position().x <= 5.001);
    }
}

#[test]
fn a_point_far_under_the_floor_is_told_where_that_is() {
    let mut trial = open();
    let (agent, below) = (trial.stand(at(0.0, 0.0), &walker()), Vec3::new(3.0, -10.0, 4.0));
    let errors = [
        trial.crowd.spawn(below, &walker()).map(drop),
        trial.order(agent).set_destination(below),
        trial.order(agent).set_destination_strict(below, Default::default()),
        trial.order(agent).warp(below),
        trial.order(agent).set_position(below),
    ];
    for error in errors {
        let Err(CrowdError::Query(throng::QueryError::OffMesh { nearest: Some(nearest), .. })) = error else {
            panic!("{error:?}")
        };
        assert!(nearest.distance(at(3.0, 4.0)) < 0.2, "{nearest}");
    }
}
