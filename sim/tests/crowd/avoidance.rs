//! Who steers round whom and what.

use throng::nav::NavMeshSurface;
use throng::{
    AgentSettings, AvoidanceLayers, CrowdSettings, Keep, Movement, NavMesh, NavMeshData, NavMeshQueryFilter,
    Obstacle, Outline, Vec3,
};

use crate::levels::*;
use crate::trial::*;

/// Sends two agents head-on, and returns whether each left its line.
fn dodges(mut trial: Trial, settings: [&AgentSettings; 2]) -> [bool; 2] {
    let pair = [(-5.0, 0), (5.0, 1)].map(|(x, index)| trial.send(at(x, 0.0), at(-x, 0.0), settings[index]));
    let mut dodged = [false; 2];
    assert!(trial.reaches(9.0, |trial| {
        for (dodged, agent) in dodged.iter_mut().zip(pair) {
            let position = trial.agent(agent).position();
            *dodged |= position.z.abs() > 1e-3 || position.y.abs() > 0.2;
        }
        trial.is_through()
    }));
    assert_eq!(trial.worst_share() <= STATED_OVERLAP, dodged != [false; 2], "{}", trial.worst_share());
    dodged
}

fn flyer() -> AgentSettings {
    walker().with_movement(Movement::Fly)
}

#[test]
fn a_head_on_pair_passes_on_the_side_that_the_crowd_keeps_to() {
    for settings in [walker(), flyer()] {
        // The z of each as they draw level. For the first, who goes along +X, +Z is to the right.
        let [right, left] = [false, true].map(|keep_left| {
            let mut trial = open();
            trial.crowd.configure(&CrowdSettings::default().with_keep_left(keep_left)).unwrap();
            let pair = [-5.0, 5.0].map(|x| trial.send(at(x, 0.0), at(-x, 0.0), &settings));
            assert!(trial.reaches(5.0, |trial| trial.agent(pair[0]).position().x >= 0.0));
            let sides = pair.map(|agent| trial.agent(agent).position().z);
            trial.assert_through_by(9.0);
            trial.assert_overlap_as_stated();
            sides
        });
        assert!(right[0] > 0.4 && right[1] < -0.4, "{right:?}");
        assert!(left[0] < -0.4 && left[1] > 0.4, "{left:?}");
    }
}

#[test]
fn masks_and_priorities_are_one_sided() {
    let top = AvoidanceLayers(1 << 31);
    let blind = walker().with_avoidance_mask(top);
    assert_eq!(dodges(open(), [&walker(), &walker()]), [true, true]);
    assert_eq!(dodges(open(), [&blind, &walker()]), [false, true]);
    assert_eq!(dodges(open(), [&blind, &blind]), [false, false]);
    assert_eq!(dodges(open(), [&blind, &walker().with_avoidance_layers(top)]), [true, true]);
    assert_eq!(dodges(open(), [&walker(), &walker().with_priority(49)]), [true, false]);
}

#[test]
fn agents_meet_only_where_their_heights_do() {
    for (y, count) in [(1.9, 1), (2.1, 0)] {
        let mut trial = meshless();
        let low = trial.stand(Vec3::ZERO, &walker());
        trial.stand(Vec3::new(2.0, y, 0.0), &walker());
        trial.step();
        assert_eq!(trial.agent(low).neighbours().count(), count);
    }
}

#[test]
fn ignored_agents_take_no_place_among_the_nearest() {
    let mut trial = meshless();
    let agent = trial.stand(Vec3::ZERO, &walker().with_neighbours(2));
    trial.stand(at(1.5, 0.0), &walker().with_priority(51));
    trial.stand(at(-1.5, 0.0), &walker().with_avoidance_layers(AvoidanceLayers::NONE));
    let seen = [at(0.0, 2.0), at(0.0, -3.0), at(4.0, 0.0)].map(|point| trial.stand(point, &walker()));
    let mut sees = |change: fn(&mut AgentSettings), count: usize| {
        trial.order(agent).change_settings(change).unwrap();
        trial.step();
        assert_eq!(trial.agent(agent).neighbours().collect::<Vec<_>>(), seen[..count]);
    };
    sees(|_| {}, 2);
    sees(|settings| settings.neighbours = 10, 3);
    sees(|settings| settings.neighbour_range = 2.5, 1);
}

#[test]
fn avoidance_can_be_off_and_an_agent_immovable() {
    assert_eq!(dodges(open(), [&walker().with_avoidance(false), &walker()]), [false, false]);
    assert_eq!(dodges(open(), [&walker().with_immovable(true), &walker()]), [false, true]);
}

#[test]
fn longer_horizons_react_sooner() {
    let first_reaction = |settings: AgentSettings, post: bool| {
        let mut trial = open();
        if post {
            trial.stand(at(19.0, 0.1), &walker().with_immovable(true));
        }
        let agent = trial.stand(at(5.0, 0.0), &settings.with_neighbour_range(15.0));
        trial.order(agent).set_velocity(at(2.0, 0.0)).unwrap();
        trial.run_for(0.5);
        assert!(trial.reaches(9.0, |trial| trial.agent(agent).velocity().distance(at(2.0, 0.0)) > 0.02));
        trial.agent(agent).position().x
    };
    let with_walls = |seconds| first_reaction(walker().with_wall_time_horizon(seconds), false);
    let with_agents = |seconds| first_reaction(walker().with_time_horizon(seconds), true);
    assert_near(with_walls(0.25), 19.0, 0.15);
    assert_near(with_walls(2.0), 15.5, 0.15);
    assert!(with_agents(4.0) < with_agents(1.0) - 2.0);
}

#[test]
fn a_forced_velocity_is_applied_by_the_next_step() {
    let mut trial = meshless();
    let agent = trial.stand(Vec3::ZERO, &walker());
    trial.order(agent).force_velocity(at(0.0, 9.0)).unwrap();
    trial.step();
    assert_at(trial.agent(agent).position(), at(0.0, 2.0 / 30.0), 1e-6);
}

#[test]
fn avoidance_needs_no_route_and_no_mesh() {
    for mut trial in [open(), meshless()] {
        let pair =
            [-1.0, 1.0].map(|side| (trial.stand(at(5.0, -0.1) * side, &walker()), at(-2.0 * side, 0.0)));
        trial.crowd.set_velocities(pair).unwrap();
        trial.run_for(6.0);
        for (agent, request) in pair {
            assert_at(trial.agent(agent).velocity(), request, 0.1);
            assert!(trial.agent(agent).position().dot(request) > 2.0);
        }
        trial.assert_overlap_as_stated();
        assert_eq!(trial.searches(), 0);
    }
}

#[test]
fn flat_avoidance_passes_the_vertical_speed_through() {
    let mut trial = meshless();
    let pair =
        [-1.0, 1.0].map(|side| (trial.stand(at(3.0 * side, 0.0), &walker()), Vec3::new(-side, 0.5, 0.0)));
    trial.crowd.set_velocities(pair).unwrap();
    trial.run_for(0.5);
    for _ in 0..180 {
        trial.step();
        trial.crowd.velocities().iter().for_each(|velocity| assert_near(velocity.y, 0.5, 1e-5));
    }
    trial.assert_overlap_as_stated();
}

#[test]
fn flyers_and_walkers_do_not_see_each_other() {
    assert_eq!(dodges(open(), [&flyer(), &walker()]), [false, false]);
}

#[test]
fn flyers_swap_places_across_a_sphere() {
    let corners =
        (0..27).map(|index| Vec3::new((index % 3) as f32, (index / 3 % 3) as f32, (index / 9) as f32));
    let starts: Vec<_> =
        corners.filter_map(|corner| (corner - 1.0).try_normalize()).map(|way| way * 8.0).collect();
    for starts in [&starts[..], &[Vec3::Y * 8.0, Vec3::Y * -8.0], &[Vec3::X * 8.0, Vec3::X * -8.0]] {
        let mut trial = meshless();
        let flyers: Vec<_> = starts.iter().map(|&start| trial.send(start, -start, &flyer())).collect();
        let mut nearest = f32::MAX;
        assert!(trial.reaches(30.0, |trial| {
            let positions = trial.crowd.positions();
            for (index, a) in positions.iter().enumerate() {
                nearest = positions[..index].iter().fold(nearest, |nearest, b| nearest.min(a.distance(*b)));
            }
            trial.is_through()
        }));
        assert!(nearest >= 0.9, "{nearest}");
        flyers
            .iter()
            .zip(starts)
            .for_each(|(&id, &start)| assert_at(trial.agent(id).position(), -start, 0.25));
    }
}

#[test]
fn outlines_keep_agents_out_or_in_and_change_no_route() {
    let corners = [(-3.0, -3.0), (3.0, -3.0), (3.0, 0.0), (0.0, 0.0), (0.0, 3.0), (-3.0, 3.0)];
    let is_inside = |point: Vec3, margin: f32| {
        point.x.abs().max(point.z.abs()) < 3.0 + margin && point.x.min(point.z) < margin
    };
    for (keep, start) in [(Keep::Out, at(2.0, 2.0)), (Keep::In, at(-1.5, -1.5))] {
        let (mut trial, mut random) = (open(), Random(7));
        let outline = Outline::new(corners.map(|(x, z)| at(x, z)), 2.0, keep).unwrap();
        trial.crowd.add_obstacle(&Obstacle::outline(outline)).unwrap();
        let agent = trial.send(start, at(-10.0, -10.0), &walker());
        let passer = trial.send(start, at(-10.0, -10.0), &flyer());
        trial.step();
        assert_eq!(trial.agent(agent).corners().len(), 1);
        for step in 0..900 {
            if step % 60 == 59 {
                let push = random.point(2.0) - trial.agent(agent).position() * 0.3;
                trial.order(agent).set_velocity(push).unwrap();
            }
            trial.step();
            let position = trial.agent(agent).position();
            assert!(if keep == Keep::Out { !is_inside(position, 0.3) } else { is_inside(position, -0.3) });
        }
        assert!(trial.agent(passer).has_arrived());
    }
}

#[test]
fn moving_discs_and_spheres_are_dodged_by_those_whose_mask_has_them() {
    for (settings, obstacle) in
        [(walker(), Obstacle::disc(at(6.0, 0.0), 1.0, 2.0)), (flyer(), Obstacle::sphere(at(6.0, 0.0), 1.0))]
    {
        for mask in [AvoidanceLayers::ALL, AvoidanceLayers::DEFAULT] {
            let mut trial = meshless();
            let obstacle = obstacle.clone().with_velocity(Vec3::NEG_X).with_layers(AvoidanceLayers(2));
            trial.crowd.add_obstacle(&obstacle).unwrap();
            let agent = trial.send(at(-6.0, 0.0), at(8.0, 0.0), &settings.clone().with_avoidance_mask(mask));
            let track = trial.track(agent, 11.0);
            let gaps =
                track.iter().zip(0..).map(|(point, step)| point.distance(at(6.0 - step as f32 / 30.0, 0.0)));
            let nearest = gaps.fold(f32::MAX, f32::min);
            assert!(if mask == AvoidanceLayers::ALL { nearest >= 1.4 } else { nearest < 0.1 }, "{nearest}");
        }
    }
}

#[test]
fn route_layers_and_avoidance_layers_have_nothing_to_do_with_each_other() {
    let mut mesh = NavMesh::new();
    let [first, second] = [1, 2].map(|layers| {
        let data = NavMeshData::bake(&square(20.0), &Default::default()).unwrap();
        mesh.add_surface(NavMeshSurface::from(data).with_route_layers(layers)).unwrap();
        walker().with_filter(NavMeshQueryFilter::default().with_route_layers(layers))
    });
    assert_eq!(dodges(Trial::new(mesh), [&first, &second]), [true, true]);

    let mut trial = Trial::new(bake(&wall_with_doors(&[(8.0, 4.0)])));
    let apart = walker().with_avoidance_layers(AvoidanceLayers(4)).with_avoidance_mask(AvoidanceLayers::NONE);
    let pair = [walker(), apart].map(|settings| trial.send(at(-5.0, 0.0), at(5.0, 0.0), &settings));
    trial.step();
    assert!(
        trial.agent(pair[0]).corners().len() > 1
            && trial.agent(pair[0]).corners().eq(trial.agent(pair[1]).corners())
    );
}

/// Near an outline, agents are steered one by one instead of four at a time.
#[test]
fn an_outline_that_nobody_avoids_changes_no_bit() {
    let run = |has_outline: bool| {
        let mut trial =
            Trial::new(floor(&[rectangle(-20.0, -20.0, 20.0, 20.0), rectangle(-2.0, -6.0, 1.0, 5.0)], 0.5));
        for side in [-1.0, 1.0] {
            for place in 0..40 {
                let start = at(side * 13.0 - 4.0 + (place % 8) as f32 * 1.2, (place / 8) as f32 * 1.2 - 3.0);
                trial.send(start, at(side * -14.0, 1.0), &walker());
            }
        }
        if has_outline {
            let outline =
                Outline::new([at(-19.0, -19.0), at(19.0, -19.0), at(0.0, 19.0)], 2.0, Keep::Out).unwrap();
            trial.crowd.add_obstacle(&Obstacle::outline(outline).with_layers(AvoidanceLayers::NONE)).unwrap();
        }
        trial.run_for(25.0);
        trial.crowd.state_hash()
    };
    assert_eq!(run(true), run(false));
}
