//! A crowd that takes its routes from Detour.

use throng::*;

use crate::calls::playground;
use crate::levels::*;
use crate::trial::*;

fn with_detour(mesh: NavMesh) -> Trial {
    let mut trial = Trial::new(mesh);
    trial.crowd.configure(&CrowdSettings::default().with_planner(Planner::Detour)).unwrap();
    trial
}

fn corners(path: NavMeshPath) -> Vec<Vec3> {
    path.corners()[1..].iter().map(|corner| corner.position).collect()
}

#[test]
fn agents_walk_the_routes_that_detour_finds_with_their_filters_links_and_carving() {
    let mut mesh = playground();
    mesh.add_carver(Volume::cuboid([3.0, 1.0, -3.0], [1.0, 3.0, 5.0])).unwrap();
    mesh.flush();
    let any = NavMeshQueryFilter::default();
    let filters = [any.clone(), any.clone().with_area_mask(!(1 << 3)), any.with_area_cost(3, 9.0).unwrap()];
    let (mut differing, mut over_links) = (0, 0);
    for seed in 0..90 {
        let filter = &filters[seed as usize % 3];
        let from = mesh.random_point(seed, filter).unwrap();
        let (from, to) =
            (from.position, mesh.random_reachable_point(from, seed + 1000, filter).unwrap().position);
        let [ours, detours] = [Planner::Throng, Planner::Detour]
            .map(|planner| mesh.find_path_with(planner, from, to, filter).unwrap());
        differing += u32::from(detours.length() > ours.length() + 0.01);
        over_links += u32::from(detours.corners().iter().any(|corner| corner.link.is_some()));

        let mut trial = with_detour(mesh.clone());
        let [queued, strict] = [(); 2].map(|()| trial.stand(from, &lone().with_filter(filter.clone())));
        trial.order(queued).set_destination(to).unwrap();
        trial.order(strict).set_destination_strict(to, StrictRoute::default()).unwrap();
        assert_eq!(trial.agent(strict).corners().collect::<Vec<_>>(), corners(detours), "seed {seed}");
        trial.step();
        assert!(trial.agent(queued).corners().eq(trial.agent(strict).corners()), "seed {seed}");
        trial.assert_arrives_by(queued, 40.0);
    }
    assert!(differing > 0 && over_links > 10, "{differing} differ, {over_links} cross links");
}

#[test]
fn a_door_that_shuts_sends_a_group_round_by_the_other() {
    let mut trial = with_detour(bake(&wall_with_doors(&[(0.0, 3.0), (12.0, 3.0)])));
    for index in 0..20 {
        trial.send(
            at(-15.0 + (index / 5) as f32 * 1.5, (index % 5) as f32 * 1.5 - 3.0),
            at(12.0, 0.0),
            &walker(),
        );
    }
    trial.run_for(1.0);
    trial.carve(at(0.0, 0.0), 1.0, 4.0);
    trial.assert_through_by(60.0);
    assert!(trial.crowd.positions().iter().all(|position| position.x > 0.0));
}

#[test]
fn searches_that_meet_a_limit_are_counted() {
    // The wall stands between two tiles, and the agent's radius leaves 1 cm of its door.
    let mesh = bake(&wall_with_doors(&[(5.0, 1.01)]));
    for (planner, limit) in [(Planner::Throng, None), (Planner::Detour, Some(PlannerLimit::NarrowGap))] {
        let mut trial = Trial::new(mesh.clone());
        trial.crowd.configure(&CrowdSettings::default().with_planner(planner)).unwrap();
        let agent = trial.send(at(-5.0, 5.0), at(5.0, 5.0), &walker());
        trial.step();
        let stats = trial.crowd.stats();
        assert_eq!((stats.limited_searches, stats.last_planner_limit), (limit.is_some().into(), limit));
        assert_eq!(trial.agent(agent).path_status() == Some(PathStatus::Partial), limit.is_some());
        let strict = trial.order(agent).set_destination_strict(at(5.0, 5.0), StrictRoute::default());
        assert_eq!(strict.err(), limit.map(|limit| QueryError::Limit(limit).into()));
    }
}
