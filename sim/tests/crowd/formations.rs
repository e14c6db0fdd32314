//! Formations: their shapes, and how they get past what is in the way.

use throng::{AgentId, AgentSettings, Formation, GroupId, GroupSettings, GroupStatus, NavMesh, Order, Vec3};

use crate::trial::{Random, Trial, at, flat_distance, floor, rectangle, ring};

fn field(holes: &[String]) -> Trial {
    Trial::new(floor(&[&[rectangle(-65.0, -30.0, 65.0, 30.0)], holes].concat(), 0.5))
}

fn shaped(formation: Formation) -> GroupSettings {
    GroupSettings::default().with_formation(formation)
}

/// How many stand in each rank along `forward`, from the front.
fn ranks(trial: &Trial, members: &[AgentId], forward: Vec3) -> Vec<usize> {
    let mut depths: Vec<_> =
        members.iter().map(|&agent| -trial.agent(agent).position().dot(forward)).collect();
    depths.sort_by(f32::total_cmp);
    depths.chunk_by(|a, b| b - a < 0.6).map(<[f32]>::len).collect()
}

fn width(trial: &Trial, members: &[AgentId]) -> f32 {
    let sides = members.iter().map(|&agent| trial.agent(agent).position().z);
    sides.clone().fold(f32::MIN, f32::max) - sides.fold(f32::MAX, f32::min)
}

#[test]
fn each_formation_stands_in_its_shape_with_its_middle_at_the_destination() {
    for (settings, expected) in [
        (shaped(Formation::Grid), vec![4, 4, 4, 3]),
        (shaped(Formation::Grid).with_files(5).with_spacing(1.0), vec![5, 5, 5]),
        (shaped(Formation::Line), vec![15]),
        (shaped(Formation::Column), vec![1; 15]),
        (shaped(Formation::Wedge), vec![1, 2, 3, 4, 5]),
    ] {
        let mut trial = field(&[]);
        let members = trial.block(at(-20.0, 3.0), 15, &AgentSettings::default());
        let group = trial.squad(&members, &settings, &Order::move_to(at(20.0, 0.0)).with_facing(Vec3::Z));
        trial.assert_formed_by(group, 22.0);
        trial.run_for(3.0);
        assert_eq!(ranks(&trial, &members, Vec3::Z), expected);
        assert!(flat_distance(trial.crowd.group(group).unwrap().position().unwrap(), at(20.0, 0.0)) < 0.1);
        assert!(members.iter().all(|&agent| trial.agent(agent).forward().z > 0.999));
        assert_eq!(trial.top_speed(), 0.0);
        trial.assert_overlap_as_stated();
    }
}

#[test]
fn a_kept_formation_and_the_hosts_own_come_out_as_given() {
    let mut trial = field(&[]);
    let starts = [at(-20.0, 0.0), at(-24.0, 1.0), at(-22.0, 6.0), at(-18.0, -3.0)];
    let members = trial.crowd.spawn_many(starts, &AgentSettings::default()).unwrap();
    let group = trial.squad(&members, &shaped(Formation::Keep), &Order::move_to(at(9.0, 11.0)));
    trial.assert_formed_by(group, 14.0);
    for (&agent, start) in members.iter().zip(starts) {
        assert!(flat_distance(trial.agent(agent).position(), start + at(30.0, 10.0)) < 0.25);
    }

    let offsets = vec![[0.0, 0.0], [3.0, 0.0], [0.0, 5.0], [-2.0, -2.0], [9.0, 9.0]];
    let mut orders = trial.crowd.group_mut(group).unwrap();
    orders.set_settings(&shaped(Formation::Offsets(offsets.clone()))).unwrap();
    orders.give_order(&Order::move_to(at(30.0, 0.0)).with_facing(Vec3::NEG_Z)).unwrap();
    trial.assert_formed_by(group, 30.0);
    for [right, ahead] in &offsets[..4] {
        assert_eq!(trial.crowd.agents_near(at(30.0 + right, -ahead), 0.25).count(), 1);
    }
}

#[test]
fn a_block_parts_round_a_pillar_and_forms_again() {
    for (half, aside) in [(2.0, 0.0), (1.0, 2.5), (3.0, -1.0)] {
        let mut trial = field(&[rectangle(-half, aside - half, half, aside + half)]);
        let members = trial.block(at(-45.0, 0.0), 144, &AgentSettings::default());
        let group = trial.squad(&members, &shaped(Formation::Grid), &Order::move_to(at(45.0, 0.0)));
        assert!(trial.reaches(20.0, |trial| trial.crowd.group(group).unwrap().position().unwrap().x > 0.0));
        let beside = trial.crowd.agents().filter(|agent| agent.position().x.abs() < half);
        let sides: Vec<_> = beside.map(|agent| agent.position().z > aside).collect();
        assert!(sides.contains(&true) && sides.contains(&false));
        // Free of the pillar, it takes 26 s.
        trial.assert_formed_by(group, 36.0);
        let forward = trial.crowd.group(group).unwrap().forward();
        assert_eq!(ranks(&trial, &members, forward), [12; 12]);
        trial.assert_overlap_as_stated();
    }
}

#[test]
fn a_block_narrows_before_a_gate_and_opens_after_it() {
    let side = [(-65.0, 30.0), (0.0, 30.0), (0.0, 2.5), (1.0, 2.5), (1.0, 30.0), (65.0, 30.0)];
    let outline: Vec<_> = side.iter().copied().chain(side.iter().rev().map(|&(x, z)| (x, -z))).collect();
    for aside in [0.0, 15.0] {
        let mut trial = Trial::new(floor(&[ring(&outline)], 0.5));
        let members = trial.block(at(-35.0, aside), 100, &AgentSettings::default());
        let group = trial.squad(
            &members,
            &shaped(Formation::Grid),
            &Order::move_to(at(35.0, aside)).with_facing(Vec3::X),
        );
        assert!(
            trial.reaches(15.0, |trial| trial.crowd.positions().iter().any(|position| position.x > -1.0))
        );
        let front: Vec<_> =
            trial.crowd.agents().filter(|agent| agent.position().x > -3.0).map(|agent| agent.id()).collect();
        assert!(aside != 0.0 || width(&trial, &front) < 8.0, "{}", width(&trial, &front));
        trial.assert_formed_by(group, 45.0);
        assert_eq!(ranks(&trial, &members, Vec3::X), [10; 10]);
        assert!((width(&trial, &members) - 9.0 * 1.4).abs() < 0.4);
        trial.assert_overlap_as_stated();
    }
}

#[test]
fn slots_in_walls_and_behind_them_move_to_free_ground() {
    let mut trial = field(&[rectangle(21.0, -25.0, 21.5, 25.0), rectangle(16.0, 1.0, 18.0, 3.0)]);
    let members = trial.block(at(-10.0, 0.0), 64, &AgentSettings::default());
    let group = trial.squad(&members, &shaped(Formation::Grid), &Order::move_to(at(19.5, 0.0)));
    trial.assert_formed_by(group, 25.0);
    assert!(
        trial
            .crowd
            .positions()
            .iter()
            .all(|&position| position.x < 21.0 && flat_distance(position, at(19.5, 0.0)) < 9.5)
    );
    trial.assert_overlap_as_stated();
}

#[test]
fn mixed_sizes_get_slots_that_fit_with_the_large_behind() {
    for formation in [Formation::Loose, Formation::Grid, Formation::Line, Formation::Wedge] {
        let mut trial =
            Trial::new(floor(&[rectangle(-65.0, -30.0, 65.0, 30.0), rectangle(-1.0, 1.0, 1.0, 3.0)], 1.2));
        let small = trial.block(at(-30.0, 0.0), 24, &AgentSettings::default().with_radius(0.4));
        let large =
            trial.block(at(-22.0, 0.0), 4, &AgentSettings::default().with_radius(1.2).with_speed(2.5));
        let group = trial.squad(
            &[&small[..], &large].concat(),
            &shaped(formation.clone()),
            &Order::move_to(at(25.0, 0.0)),
        );
        trial.assert_formed_by(group, 35.0);
        let ahead = |agents: &[AgentId]| {
            agents.iter().map(|&agent| trial.agent(agent).position().x).sum::<f32>() / agents.len() as f32
        };
        assert!(
            matches!(formation, Formation::Loose | Formation::Line) || ahead(&small) > ahead(&large) + 2.0
        );
        trial.assert_overlap_as_stated();
    }
}

#[test]
fn an_about_turn_swaps_slots_and_nobody_crosses_the_block() {
    let mut trial = field(&[]);
    let members = trial.block(at(0.0, 0.0), 49, &AgentSettings::default());
    let group =
        trial.squad(&members, &shaped(Formation::Grid), &Order::move_to(at(10.0, 0.0)).with_facing(Vec3::X));
    trial.assert_formed_by(group, 6.0);
    let before: Vec<_> = members.iter().map(|&agent| trial.agent(agent).position()).collect();
    trial
        .crowd
        .group_mut(group)
        .unwrap()
        .give_order(&Order::move_to(at(-10.0, 0.0)).with_facing(Vec3::NEG_X))
        .unwrap();
    trial.assert_formed_by(group, 15.0);
    for (&agent, before) in members.iter().zip(before) {
        assert!(flat_distance(trial.agent(agent).position(), before - at(20.0, 0.0)) < 0.5);
    }
}

#[test]
fn any_formation_gets_through_any_scatter_of_buildings() {
    for seed in 0..16 {
        let mut random = Random(seed);
        let house = |cell: usize| {
            let (middle, half) = (
                at((cell / 3) as f32 * 14.0 - 21.0, (cell % 3) as f32 * 18.0 - 18.0) + random.point(1.5),
                random.point(4.0).abs() + 0.3,
            );
            rectangle(middle.x - half.x, middle.z - half.z, middle.x + half.x, middle.z + half.z)
        };
        let mut trial = field(&(0..12).map(house).collect::<Vec<_>>());
        let formation =
            [Formation::Loose, Formation::Grid, Formation::Wedge, Formation::Keep][seed as usize % 4].clone();
        let members = trial.block(
            at(-45.0, random.between(-18.0, 18.0)),
            10 + random.below(60),
            &AgentSettings::default(),
        );
        let goal = trial
            .crowd
            .nav_mesh()
            .relocate(at(random.between(10.0, 40.0), random.between(-25.0, 25.0)), &Default::default())
            .unwrap();
        let group = trial.squad(&members, &shaped(formation), &Order::move_to(goal.position));
        trial.assert_formed_by(group, 60.0);
        assert_eq!(trial.crowd.group(group).unwrap().status(), GroupStatus::Arrived);
        trial.assert_overlap_as_stated();
    }
}

#[test]
fn a_grid_whose_bodies_touch_forms_and_stays_at_rest() {
    for count in [30, 49, 77, 100, 120, 144] {
        let mut trial = field(&[]);
        let members = trial.block(at(-15.0, 2.0), count, &AgentSettings::default());
        let order = Order::move_to(at(15.0, 0.0)).with_facing(Vec3::Z);
        let group = trial.squad(&members, &shaped(Formation::Grid).with_spacing(1.0), &order);
        trial.assert_formed_by(group, 25.0);
        trial.run_for(8.0);
        assert!(
            trial.top_speed() < 0.05 && trial.crowd.agents().all(|agent| agent.is_at_destination()),
            "{count}"
        );
    }
}

/// Between walls, some may only get as near to their slots as others allow.
#[track_caller]
fn assert_arrives_by(trial: &mut Trial, group: GroupId, deadline: f32) {
    assert!(
        trial.reaches(deadline, |trial| trial.crowd.group(group).unwrap().status() == GroupStatus::Arrived)
    );
    assert!(trial.worst_share() <= 0.03, "{}", trial.worst_share());
}

/// A room, and a corridor from it that bends at x = 15.
fn bent_corridor(width: f32, radius: f32) -> NavMesh {
    let (half, room) = (width / 2.0, [(0.0, 6.0), (-12.0, 6.0), (-12.0, -6.0), (0.0, -6.0)]);
    let corridor = [
        (0.0, -half),
        (15.0 + half, -half),
        (15.0 + half, 20.0),
        (15.0 - half, 20.0),
        (15.0 - half, half),
        (0.0, half),
    ];
    floor(&[ring(&[&room[..], &corridor].concat())], radius)
}

#[test]
fn a_formation_forms_round_the_bend_of_a_passage_for_one() {
    let mesh = bent_corridor(1.2, 0.3);
    for (count, x) in [4, 6, 9, 12].into_iter().flat_map(|count| [13.5, 14.5].map(|x| (count, x))) {
        for formation in [Formation::Grid, Formation::Line] {
            let mut trial = Trial::new(mesh.clone());
            let members = trial.block(at(-6.0, 0.0), count, &AgentSettings::default().with_radius(0.3));
            let group = trial.squad(&members, &shaped(formation), &Order::move_to(at(x, 0.0)));
            assert_arrives_by(&mut trial, group, 25.0);
        }
    }
}

#[test]
fn sizes_that_cannot_pass_each_other_take_any_slots() {
    let mesh = bent_corridor(1.4, 0.5);
    for x in [7.0, 8.0, 9.0] {
        let mut trial = Trial::new(mesh.clone());
        let small = trial.block(at(-8.0, 0.0), 4, &AgentSettings::default().with_radius(0.3));
        let large = trial.block(at(-3.0, 0.0), 3, &AgentSettings::default());
        let group =
            trial.squad(&[small, large].concat(), &shaped(Formation::Grid), &Order::move_to(at(x, 0.0)));
        assert_arrives_by(&mut trial, group, 40.0);
    }
}
