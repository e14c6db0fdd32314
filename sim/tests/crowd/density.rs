//! Reading the density and flow at a point.

use std::f32::consts::PI;

use throng::{CrowdError, Movement, Traffic, Vec3};

use crate::levels::*;
use crate::trial::*;

#[test]
fn a_stream_opposite_streams_and_a_standing_crowd_differ() {
    for (velocities, sum, speed) in [([1.0, 2.0], 3.0, 1.5), ([1.5, -1.5], 0.0, 1.5), ([0.0, 0.0], 0.0, 0.0)]
    {
        let mut trial = meshless();
        for (z, velocity) in [-3.0, 3.0].into_iter().zip(velocities) {
            let agent = trial.stand(at(0.0, z), &walker());
            trial.order(agent).set_velocity(Vec3::X * velocity).unwrap();
        }
        trial.run_for(1.0);
        let traffic = trial.crowd.traffic_at(Vec3::ZERO, 5.0).unwrap();
        assert_near(traffic.density, 2.0 / (25.0 * PI), 1e-6);
        assert_at(traffic.flow, Vec3::X * sum / (25.0 * PI), 1e-4);
        assert_near(traffic.speed, speed, 1e-3);
        assert_eq!(trial.crowd.traffic_at(at(50.0, 0.0), 5.0), Ok(Traffic::default()));
    }
}

#[test]
fn only_those_who_take_up_that_floor_count() {
    let mut level = square(20.0);
    level.add_box([-10.0, 2.8, -10.0], [10.0, 3.0, 10.0]);
    let (upstairs, mut trial) = (Vec3::Y * 3.0, Trial::new(bake(&level)));
    let counts = |trial: &Trial, radius: f32| {
        [Vec3::ZERO, upstairs].map(|point| {
            (trial.crowd.traffic_at(point, radius).unwrap().density * PI * radius * radius).round()
        })
    };
    trial.stand(at(3.9, 0.0), &walker());
    trial.stand(at(-4.1, 0.0), &walker());
    trial.stand(upstairs, &walker());
    assert_eq!((counts(&trial, 4.0), counts(&trial, 5.0)), ([1.0, 1.0], [2.0, 1.0]));

    trial.stand(at(0.0, 2.0), &walker().with_movement(Movement::Fly));
    trial.stand(at(0.0, -2.0), &walker().with_avoidance(false));
    let disabled = trial.stand(at(2.0, 0.0), &walker());
    trial.order(disabled).set_enabled(false);
    assert_eq!(counts(&trial, 4.0), [1.0, 1.0]);

    // Its position is at the height of the upper floor, and its feet on the lower.
    let raised = trial.stand(at(0.0, 3.5), &walker());
    trial.order(raised).set_settings(&walker().with_base_offset(3.0)).unwrap();
    trial.step();
    assert_near(trial.agent(raised).position().y, 3.0, 0.2);
    assert_eq!(counts(&trial, 4.0), [2.0, 1.0]);
}

#[test]
fn a_bad_point_or_radius_is_named() {
    let crowd = meshless().crowd;
    let culprit = |point, radius| match crowd.traffic_at(point, radius) {
        Err(CrowdError::OutOfRange { name, .. }) => name,
        other => panic!("{other:?}"),
    };
    for point in [Vec3::NAN, Vec3::new(0.0, f32::INFINITY, 0.0)] {
        assert_eq!(culprit(point, 1.0), "point");
    }
    for radius in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        assert_eq!(culprit(Vec3::ZERO, radius), "radius");
    }
}
