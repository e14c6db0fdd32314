//! Finding agents: with the index or without, the answer is that of looking at every one.

use throng::{
    AgentId, AgentLists, AgentQuery, AgentSettings, Bounds, Crowd, CrowdSettings, Movement, NavMeshAgent,
    Simd, Vec3,
};

use crate::trial::{Random, at};

/// Clumps, a pile on one point, flyers and a straggler far off.
fn scatter(count: usize, random: &mut Random) -> Crowd {
    let mut crowd = Crowd::without_mesh();
    for index in 0..count {
        let place = match index % 50 {
            _ if index == 700 => at(9e5, -9e5),
            0 => at(3.0, 3.0),
            1..10 => at(20.0, -20.0) + random.point(4.0),
            _ => random.point(40.0),
        };
        let (movement, height) =
            if index % 7 == 0 { (Movement::Fly, random.between(0.0, 9.0)) } else { (Movement::Walk, 0.0) };
        let agent = crowd
            .spawn(
                place.with_y(height),
                &AgentSettings::default().with_movement(movement).with_radius(random.between(0.2, 1.0)),
            )
            .unwrap();
        crowd.agent_mut(agent).unwrap().set_tags(random.pick(&[0, 1, 1, 1, 2, 6]));
    }
    crowd
}

fn ids<'a>(agents: impl Iterator<Item = NavMeshAgent<'a>>) -> Vec<AgentId> {
    agents.map(|agent| agent.id()).collect()
}

fn by_looking(crowd: &Crowd, point: Vec3, query: &AgentQuery, except: Option<AgentId>) -> Vec<AgentId> {
    let is_wanted = |agent: &NavMeshAgent<'_>| {
        agent.position().distance(point) <= query.max_distance
            && query.tags.is_none_or(|tags| tags & agent.tags() != 0)
            && Some(agent.id()) != except
    };
    let mut found: Vec<_> = crowd.agents().filter(is_wanted).collect();
    if let Some(count) = query.max_count {
        found.sort_by(|a, b| {
            a.position().distance_squared(point).total_cmp(&b.position().distance_squared(point))
        });
        found.truncate(count);
    }
    ids(found.into_iter())
}

fn any_query(random: &mut Random) -> AgentQuery {
    let distance = random.pick(&[0.0, 2.0, 5.0, 12.0]);
    let query = match random.below(3) {
        0 => AgentQuery::within(distance),
        1 => AgentQuery::nearest(random.pick(&[0, 1, 5, 40])),
        _ => AgentQuery::nearest(3).with_max_distance(distance),
    };
    random.pick(&[query, query.with_tags(1), query.with_tags(4), query.with_tags(8)])
}

#[test]
fn every_query_finds_what_looking_at_everyone_does_whatever_has_changed() {
    for count in [0, 1, 9, 70, 900] {
        let mut random = Random(count as u64);
        let mut crowd = scatter(count, &mut random);
        for round in 0..24 {
            // The first queries after a change look at everyone, and the later ones use the index.
            for _ in 0..8 {
                let (point, query) = (
                    if random.chance(0.2) { at(3.0, 3.0) } else { random.point(45.0) },
                    any_query(&mut random),
                );
                assert_eq!(
                    ids(crowd.find_agents(point, &query)),
                    by_looking(&crowd, point, &query, None),
                    "{query:?}"
                );
                assert_eq!(
                    ids(crowd.agents_near(point, 6.0)),
                    by_looking(&crowd, point, &AgentQuery::within(6.0), None)
                );
                let bounds = Bounds::new(point - 7.0, point + 4.0);
                assert_eq!(
                    ids(crowd.agents_in(bounds)),
                    ids(crowd.agents().filter(|agent| bounds.contains(agent.position())))
                );
            }
            let Some(&agent) = crowd.ids().get(random.below(crowd.len())) else { continue };
            let (saved, place) = (crowd.snapshot(), random.point(40.0));
            match round % 8 {
                0 => crowd.agent_mut(agent).unwrap().warp(place).unwrap(),
                1 => crowd.agent_mut(agent).unwrap().move_by(place).unwrap(),
                2 => crowd.agent_mut(agent).unwrap().set_position(place).unwrap(),
                3 => crowd.agent_mut(agent).unwrap().set_tags(8),
                4 => _ = crowd.spawn(place, &AgentSettings::default()).unwrap(),
                5 => crowd.remove(agent).unwrap(),
                6 => crowd
                    .agent_mut(agent)
                    .unwrap()
                    .change_settings(|settings| settings.base_offset = 30.0)
                    .unwrap(),
                _ => (0..3).for_each(|_| crowd.step(0.1).unwrap()),
            }
            for restores in [false, round % 5 == 0] {
                if restores {
                    crowd.restore(&saved).unwrap();
                }
                for agent in crowd.agents() {
                    let query = if agent.tags() == 0 {
                        AgentQuery::within(0.0)
                    } else {
                        AgentQuery::within(0.0).with_tags(agent.tags())
                    };
                    assert!(
                        ids(crowd.find_agents(agent.position(), &query)).contains(&agent.id()),
                        "after change {round}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_ray_meets_the_bodies_on_it_in_order() {
    let mut random = Random(5);
    let crowd = scatter(900, &mut random);
    let mut met = 0;
    for _ in 0..60 {
        let (origin, slant) = (random.point(45.0).with_y(1.0), random.point(1.0).normalize());
        let direction = random.pick(&[slant, slant, Vec3::X, Vec3::NEG_Z]);
        let hits: Vec<_> =
            crowd.agents_along(origin, direction, 30.0).map(|(agent, metres)| (agent.id(), metres)).collect();
        assert!(
            hits.is_sorted_by_key(|hit| hit.1)
                && crowd.pick(origin, direction, 30.0) == hits.first().copied()
        );
        for agent in crowd.agents().filter(|agent| agent.settings().movement == Movement::Walk) {
            let offset = (agent.position() - origin).with_y(0.0);
            let miss = offset.distance(direction * offset.dot(direction).clamp(0.0, 30.0)) - agent.radius();
            assert!(miss.abs() < 1e-3 || (miss < 0.0) == hits.iter().any(|hit| hit.0 == agent.id()));
        }
        met += hits.len();
    }
    assert!(met > 100);
}

#[test]
fn the_bulk_form_gives_each_agent_its_own_answer_on_any_threads() {
    let mut random = Random(2);
    let (mut crowd, mut lists) = (scatter(1100, &mut random), [AgentLists::default(), AgentLists::default()]);
    for _ in 0..16 {
        let query = any_query(&mut random);
        let query = random.pick(&[query, query.with_askers(2)]);
        for (lists, threads) in lists.iter_mut().zip([1, 3]) {
            crowd.configure(&CrowdSettings::default().with_threads(threads)).unwrap();
            crowd.find_agents_for_all(&query, lists);
        }
        assert!(lists[0].iter().eq(lists[1].iter()));
        for agent in crowd.agents() {
            let asks = query.askers.is_none_or(|tags| tags & agent.tags() != 0);
            let (mut found, mut expected) =
                (lists[0].of(agent.id()).to_vec(), ids(agent.find_agents(&query).filter(|_| asks)));
            assert!(
                !asks
                    || agent.id().index() % 16 != 0
                    || expected == by_looking(&crowd, agent.position(), &query, Some(agent.id()))
            );
            if query.max_count.is_none() {
                [&mut found, &mut expected].into_iter().for_each(|list| list.sort());
            }
            assert_eq!(found, expected, "{query:?}");
        }
    }
}

#[test]
fn an_even_crowd_gets_the_same_answers_at_every_width() {
    let spreads = [(Vec3::ZERO, at(1.0, 1.0)), (at(9e5, -9e5), at(1.0, 1.0)), (Vec3::ZERO, at(9.0, 0.0))];
    for (seed, (middle, stretch)) in (0..).zip(spreads) {
        let (mut crowd, mut random, mut lists) = (Crowd::without_mesh(), Random(seed), AgentLists::default());
        // On whole metres, so that many are exactly at the distance.
        let places = (0..700).map(|_| middle + (random.point(15.0) * stretch).round());
        for agent in crowd.spawn_many(places, &AgentSettings::default()).unwrap() {
            crowd.agent_mut(agent).unwrap().set_tags(agent.index() as u32 % 3);
        }
        for distance in [0.0, 1.0, 5.0, 7.0, f32::INFINITY] {
            let (query, mut orders) = (AgentQuery::within(distance).with_askers(1), Vec::new());
            for simd in Simd::available() {
                crowd.configure(&CrowdSettings::default().with_simd(simd)).unwrap();
                crowd.find_agents_for_all(&query, &mut lists);
                orders.push(lists.iter().map(|(asker, found)| (asker, found.to_vec())).collect::<Vec<_>>());
                for agent in crowd.agents().step_by(5) {
                    let mut expected = by_looking(&crowd, agent.position(), &query, Some(agent.id()));
                    assert_eq!(ids(agent.find_agents(&query)), expected);
                    let mut found = lists.of(agent.id()).to_vec();
                    expected.retain(|_| agent.tags() == 1);
                    [&mut found, &mut expected].into_iter().for_each(|list| list.sort());
                    assert_eq!(found, expected);
                }
            }
            assert!(orders.iter().all(|order| *order == orders[0]));
        }
    }
}

#[test]
fn odd_arguments_find_nobody_or_everybody_and_labels_die_with_their_agent() {
    let mut crowd = scatter(60, &mut Random(3));
    for _ in 0..4 {
        assert_eq!(
            crowd.agents_near(Vec3::NAN, 5.0).count() + crowd.agents_near(Vec3::ZERO, f32::NAN).count(),
            0
        );
        assert_eq!(
            crowd.agents_near(Vec3::ZERO, -1.0).count()
                + crowd.agents_along(Vec3::ZERO, Vec3::ZERO, 9.0).count(),
            0
        );
        assert_eq!(crowd.agents_near(Vec3::ZERO, f32::INFINITY).count(), 60);
        assert_eq!(crowd.find_agents(Vec3::ZERO, &AgentQuery::nearest(usize::MAX)).count(), 60);
    }
    let old = crowd.ids()[5];
    crowd.agent_mut(old).unwrap().set_tags(9);
    crowd.agent_mut(old).unwrap().set_user_data(u64::MAX);
    assert_eq!(crowd.agent(old).unwrap().user_data(), u64::MAX);
    crowd.remove(old).unwrap();
    let new = crowd.spawn(Vec3::ZERO, &AgentSettings::default()).unwrap();
    assert_eq!(
        (new.index(), crowd.agent(new).unwrap().tags(), crowd.agent(new).unwrap().user_data()),
        (old.index(), 0, 0)
    );
}
