//! One lopsided scene, checked on every tick against the rules of motion written out afresh in `f64`.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, Vec3Swizzles};
use throng::nav::{NavMeshModifierVolume, QueryError, Volume};
use throng::{
    AgentSettings, AgentStatus, NavMesh, NavMeshAgent, NavMeshQueryFilter, PathStatus, StrictRoute, Vec3,
};

use crate::levels::*;
use crate::trial::*;

const DT: f64 = 1.0 / 60.0;

/// A floor that ends at x = 19.5, with a hole of exactly x in -2..3 and z in -4..9, and an island from x = 24.5.
fn scene() -> NavMesh {
    let mut level = slabs(&[[-17.0, -21.0, 20.0, 23.0], [24.0, -5.0, 31.0, 4.0]]);
    level
        .add_volume(NavMeshModifierVolume::cutout(Volume::from_corners([-2.0, -1.0, -4.0], [3.0, 2.0, 9.0])));
    bake(&level)
}

fn point(x: f64, z: f64) -> DVec2 {
    DVec2::new(x, z)
}

fn is_in_view(from: DVec2, to: DVec2) -> bool {
    let [low, high] =
        [point(-1.999, -3.999), point(2.999, 8.999)].map(|corner| (corner - from) / (to - from));
    low.min(high).max_element().max(0.0) > low.max(high).min_element().min(1.0)
}

#[derive(Default)]
struct Rules {
    settings: AgentSettings,
    position: DVec2,
    velocity: DVec2,
    heading: f64,
    route: Vec<DVec2>,
    is_pending: bool,
    is_stopped: bool,
    is_braking: bool,
    end_status: Option<AgentStatus>,
}

impl Rules {
    fn remaining(&self) -> f64 {
        [self.position].iter().chain(&self.route).zip(&self.route).map(|(from, to)| from.distance(*to)).sum()
    }

    fn order(&mut self, route: &[DVec2], end_status: AgentStatus) {
        (self.route, self.is_pending, self.end_status) = (route.to_vec(), true, Some(end_status));
    }

    fn drop_route(&mut self) {
        (self.route, self.end_status) = (Vec::new(), None);
    }

    fn step(&mut self) {
        let (speed, acceleration) = (self.velocity.length(), f64::from(self.settings.acceleration));
        self.position += self.velocity * DT;
        self.is_pending = false;
        if speed > 0.0 {
            let left = (self.velocity.x.atan2(self.velocity.y) - self.heading + PI).rem_euclid(TAU) - PI;
            let rate = f64::from(self.settings.angular_speed).to_radians();
            self.heading += (rate * DT).min(left.abs() * DT * (1.0 + speed)).copysign(left);
        }
        while self.route.len() > 1
            && (self.position.distance(self.route[0]) <= 0.01 || is_in_view(self.position, self.route[1]))
        {
            self.route.remove(0);
        }
        let mut wanted = DVec2::ZERO;
        let is_walking = !self.route.is_empty() && !self.is_stopped;
        if is_walking {
            let left = self.remaining() - f64::from(self.settings.stopping_distance);
            if left <= 0.01 {
                (self.route, self.velocity, self.is_braking) = (Vec::new(), DVec2::ZERO, false);
                return;
            }
            let needed = speed * speed / (2.0 * left);
            self.is_braking |=
                self.settings.auto_brake && acceleration > 0.0 && needed >= 0.75 * acceleration;
            let pace = if self.is_braking {
                speed - needed.min(acceleration) * DT
            } else {
                self.settings.speed.into()
            };
            wanted = (self.route[0] - self.position).normalize() * pace.max(0.0);
        }
        self.velocity =
            if acceleration > 0.0 { self.velocity.move_towards(wanted, acceleration * DT) } else { wanted };
        if is_walking {
            self.velocity = self.velocity.clamp_length_max(self.remaining() / DT);
        }
    }

    fn check(&self, agent: NavMeshAgent<'_>, tick: u32) {
        let agrees = |name: &str, error: f64, tolerance: f64| {
            assert!(error <= tolerance, "tick {tick}: {name} is off by {error}: {agent:?}");
        };
        agrees("position", agent.position().xz().as_dvec2().distance(self.position), 2e-3);
        agrees("height", (agent.position().y - LIFT - self.settings.base_offset).abs().into(), 1e-4);
        agrees("velocity", agent.velocity().xz().as_dvec2().distance(self.velocity), 2e-2);
        agrees(
            "heading",
            ((f64::from(agent.heading()) - self.heading + PI).rem_euclid(TAU) - PI).abs(),
            2e-3,
        );
        let status = match self.end_status {
            None => AgentStatus::Idle,
            Some(status) if self.route.is_empty() => status,
            _ if self.is_pending => AgentStatus::Pending,
            _ if self.is_stopped => AgentStatus::Stopped,
            _ => AgentStatus::Moving,
        };
        assert_eq!(agent.status(), status, "tick {tick}: {agent:?}");
        assert_eq!(agent.remaining_distance().is_none(), self.is_pending || self.end_status.is_none());
        if agent.has_path() {
            assert_eq!(agent.corners().len(), self.route.len(), "tick {tick}: {agent:?}");
            agrees(
                "remaining distance",
                (f64::from(agent.remaining_distance_in_view()) - self.remaining()).abs(),
                3e-3,
            );
        }
    }
}

#[test]
fn the_defaults_are_as_documented() {
    let all = AgentSettings::default();
    assert_eq!(
        [all.radius, all.height, all.speed, all.acceleration, all.angular_speed],
        [0.5, 2.0, 3.5, 8.0, 120.0]
    );
    assert_eq!((all.stopping_distance, all.base_offset, all.priority, all.neighbours), (0.0, 0.0, 50, 10));
    assert!(all.auto_brake && all.auto_repath);
}

#[test]
fn every_tick_of_every_motion_and_order_follows_the_rules() {
    let ground = |point: DVec2| at(point.x as f32, point.y as f32);
    let round_the_hole = [point(-2.0, -4.0), point(3.0, -4.0), point(11.0, 1.0)];
    let cast = [
        (lone(), point(-9.0, 0.5), round_the_hole.to_vec()),
        (lone().with_acceleration(0.0), point(-12.0, -10.0), vec![point(1.03, -14.0)]),
        (lone().with_auto_brake(false).with_base_offset(1.0), point(8.0, 20.0), vec![point(-7.0, 13.0)]),
        (lone().with_stopping_distance(2.0).with_speed(5.0), point(15.0, -18.0), vec![point(9.0, 17.0)]),
        (lone().with_angular_speed(400.0), point(-14.0, -17.0), vec![point(17.0, -9.0)]),
        (lone(), point(-13.0, 19.0), vec![point(-11.0, -15.0)]),
    ];
    let mut trial = Trial::new(scene()).at_60_hertz();
    let (ids, mut rules): (Vec<_>, Vec<_>) = cast
        .into_iter()
        .map(|(settings, position, route)| {
            let id = trial.send(ground(position), ground(route[route.len() - 1]), &settings);
            let mut rules = Rules { settings, position, ..Rules::default() };
            rules.order(&route, AgentStatus::Arrived);
            (id, rules)
        })
        .unzip();
    for tick in 0..900 {
        trial.order(ids[0]).set_destination(ground(round_the_hole[2])).unwrap();
        let (mut agent, expected) = (trial.order(ids[4]), &mut rules[4]);
        match tick {
            40 => {
                agent.halt();
                (expected.is_stopped, expected.velocity) = (true, DVec2::ZERO);
            }
            60 | 160 => {
                agent.resume();
                expected.is_stopped = false;
            }
            110 => {
                agent.pause();
                expected.is_stopped = true;
            }
            200 => {
                agent.move_by(at(0.5, 2.0)).unwrap();
                expected.position += point(0.5, 2.0);
            }
            260 => {
                agent.reset_path();
                expected.drop_route();
            }
            320 => {
                agent.warp(at(12.0, 1.0)).unwrap();
                agent.set_destination(at(27.0, 1.0)).unwrap();
                expected.position = point(12.0, 1.0);
                expected.order(&[point(19.5, 1.0)], AgentStatus::Partial);
            }
            _ => {}
        }
        let (mut agent, expected) = (trial.order(ids[5]), &mut rules[5]);
        match tick {
            30 => assert!(agent.set_destination(at(22.0, 12.0)).is_err()),
            50 => assert!(agent.set_destination_strict(at(27.0, 1.0), StrictRoute::default()).is_err()),
            70 => {
                agent
                    .set_destination_strict(at(6.0, 18.0), StrictRoute::default().with_from_rest(true))
                    .unwrap();
                (expected.route, expected.velocity) = (vec![point(6.0, 18.0)], DVec2::ZERO);
            }
            130 => {
                agent.set_destination(at(-6.0, -12.0)).unwrap();
                expected.order(&[point(-6.0, -12.0)], AgentStatus::Arrived);
            }
            200 => {
                agent.set_destination(at(-6.5, -12.0)).unwrap();
                expected.route = vec![point(-6.5, -12.0)];
            }
            250 => {
                agent.repath();
                expected.is_pending = true;
            }
            400 => {
                agent.warp(at(0.0, 15.0)).unwrap();
                (expected.position, expected.velocity) = (point(0.0, 15.0), DVec2::ZERO);
                expected.drop_route();
            }
            _ => {}
        }
        ids.iter().zip(&rules).for_each(|(&id, rules)| rules.check(trial.agent(id), tick));
        trial.step();
        rules.iter_mut().for_each(Rules::step);
        ids.iter().zip(&rules).for_each(|(&id, rules)| rules.check(trial.agent(id), tick));
    }
    assert!(rules.iter().all(|rules| rules.route.is_empty()));
}

#[test]
fn the_queries_give_what_the_geometry_says() {
    let (mesh, any) = (scene(), &NavMeshQueryFilter::default());
    let (from, to, island) = (at(-9.0, 0.5), at(11.0, 1.0), at(27.0, 1.0));
    let path = mesh.find_path(from, to, any).unwrap();
    let corners = [on(-9.0, 0.5), on(-2.0, -4.0), on(3.0, -4.0), on(11.0, 1.0)];
    assert_eq!((path.status(), path.corners().len()), (PathStatus::Complete, 4));
    path.corners()
        .iter()
        .zip(corners)
        .for_each(|(corner, expected)| assert_at(corner.position, expected, 2e-3));
    assert_near(path.length(), length(&corners), 5e-3);
    let partial = mesh.find_path(to, island, any).unwrap();
    assert_eq!(partial.status(), PathStatus::Partial);
    assert_at(partial.corners().last().unwrap().position, on(19.5, 1.0), 2e-3);

    assert!(mesh.find_strict_path(from, to, any, Some(4)).is_ok());
    assert!(matches!(mesh.find_strict_path(from, to, any, Some(3)), Err(QueryError::TooManyCorners { .. })));
    assert!(matches!(mesh.find_strict_path(from, island, any, None), Err(QueryError::Unreachable)));

    // The radius and two voxels make 0.833 m; half the height is 1 m.
    let snapped = mesh.find_path(to, at(20.3, 1.0), any).unwrap();
    assert_at(snapped.corners().last().unwrap().position, on(19.5, 1.0), 2e-3);
    assert!(mesh.find_path(to, on(12.0, 1.0) + Vec3::Y * 0.95, any).is_ok());
    for beyond in [at(20.4, 1.0), on(12.0, 1.0) + Vec3::Y * 1.05] {
        assert!(matches!(mesh.find_path(to, beyond, any), Err(QueryError::OffMesh { .. })));
    }

    let above_the_hole = on(1.0, 2.0) + Vec3::Y * 1.5;
    assert!(mesh.sample(above_the_hole, 2.4, any).is_none());
    assert_at(mesh.sample(above_the_hole, 2.6, any).unwrap().position, on(3.0, 2.0), 2e-3);
    let [here, there] = [to, island].map(|point| mesh.sample(point, 1.0, any).unwrap().location());
    assert!(!mesh.is_reachable(here, there, any));

    let hits = [
        (mesh.raycast(from, at(11.0, 0.5), any), on(-2.0, 0.5), Vec3::NEG_X, 7.0),
        (mesh.nearest_edge(at(0.0, 12.0), any), on(0.0, 9.0), Vec3::Z, 3.0),
    ];
    for (hit, position, normal, distance) in hits {
        let hit = hit.unwrap();
        assert_at(hit.position, position, 2e-3);
        assert_at(hit.normal, normal, 1e-3);
        assert_near(hit.distance, distance, 2e-3);
        assert_eq!((hit.area, hit.blocked), (0, true));
    }
}
