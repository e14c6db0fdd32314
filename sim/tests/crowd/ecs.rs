//! A hecs world and its crowd.

use throng::ecs::hecs::{Entity, World};
use throng::ecs::*;
use throng::{AgentStatus, Body, Detail, EventKind, Obstacle, ObstacleShape, Quat, Vec3, Volume};

use crate::levels::{assert_at, on};
use crate::trial::{at, walker};

#[derive(Default)]
struct Game {
    world: World,
    navigation: Navigation,
}

impl Game {
    /// A floor of 20 m about the origin.
    fn new() -> Self {
        let mut game = Self::default();
        game.world
            .spawn((NavMeshSurface::default(), Geometry::cuboid([-10.0, -1.0, -10.0], [10.0, 0.0, 10.0])));
        game
    }

    fn send(&mut self, from: Vec3, to: Vec3) -> Entity {
        self.world.spawn((Pose::at(from), NavMeshAgent::new(walker()).with_destination(to)))
    }

    fn update(&mut self) -> Vec<Entity> {
        self.navigation.update(&mut self.world, 1.0 / 30.0).unwrap();
        self.navigation.problems().iter().map(|problem| problem.0).collect()
    }

    #[track_caller]
    fn run(&mut self, ticks: usize) {
        for _ in 0..ticks {
            assert!(self.update().is_empty(), "{:?}", self.navigation.problems());
        }
    }

    fn agent(&mut self, entity: Entity) -> &mut NavMeshAgent {
        self.world.query_one_mut::<&mut NavMeshAgent>(entity).unwrap()
    }

    fn pose(&mut self, entity: Entity) -> &mut Pose {
        self.world.query_one_mut::<&mut Pose>(entity).unwrap()
    }

    fn area_at(&self, point: Vec3) -> Option<u8> {
        self.navigation.crowd().nav_mesh().sample(point, 0.3, &Default::default()).map(|hit| hit.area)
    }
}

#[test]
fn one_update_bakes_spawns_steps_and_writes_poses_back() {
    let mut game = Game::new();
    let entity = game.send(at(-5.0, 0.0), at(5.0, 0.0));
    assert_eq!(game.agent(entity).status(), AgentStatus::Pending);
    game.run(1);
    assert_eq!(game.navigation.events().collect::<Vec<_>>(), [(entity, EventKind::RouteReady)]);
    game.run(180);
    assert!(game.agent(entity).has_arrived());
    assert_at(game.pose(entity).position, on(5.0, 0.0), 0.02);
    assert_at(game.pose(entity).rotation * Vec3::Z, Vec3::X, 0.01);
    game.agent(entity).destination = Some(at(0.0, 5.0));
    assert!(!game.agent(entity).has_arrived());
    assert_eq!(game.navigation.crowd().stats().searches, 1);
}

#[test]
fn changes_to_an_agent_are_followed() {
    let mut game = Game::new();
    let entity = game.send(at(-9.0, 0.0), at(9.0, 0.0));
    game.run(30);
    game.agent(entity).settings.speed = 1.0;
    game.pose(entity).position = at(0.0, 0.0);
    game.run(30);
    assert_at(game.pose(entity).position, on(1.0, 0.0), 0.01);
    game.agent(entity).desired_velocity = Some(Vec3::Z);
    game.run(30);
    assert_at(game.agent(entity).velocity(), Vec3::Z, 1e-4);
    game.agent(entity).enabled = false;
    game.run(1);
    let agent = game.agent(entity);
    assert_eq!((agent.destination, agent.desired_velocity, agent.velocity()), (None, None, Vec3::ZERO));

    game.world.despawn(entity).unwrap();
    let heir = game.send(at(3.0, 3.0), at(4.0, 4.0));
    game.run(1);
    assert_eq!((heir.id(), game.navigation.crowd().len()), (entity.id(), 1));
    assert!(game.navigation.agent(entity).is_err());
    game.world.remove_one::<NavMeshAgent>(heir).unwrap();
    game.run(1);
    assert!(game.navigation.crowd().is_empty());
}

#[test]
fn a_hosts_body_keeps_the_pose_that_the_game_gives_it() {
    let mut game = Game::new();
    let settings = walker().with_body(Body::Host).with_angular_speed(0.0);
    let mut pose = Pose::IDENTITY.with_rotation(Quat::from_rotation_y(1.0));
    let entity = game.world.spawn((pose, NavMeshAgent::new(settings).with_destination(at(3.0, 0.0))));
    for _ in 0..90 {
        pose.position += game.agent(entity).velocity() / 30.0;
        *game.pose(entity) = pose;
        game.run(1);
        assert_eq!(*game.pose(entity), pose);
    }
    assert!(
        game.agent(entity).has_arrived()
            && (game.navigation.agent(entity).unwrap().heading() - 1.0).abs() < 1e-5
    );
}

#[test]
fn geometry_modifiers_and_volumes_are_baked_as_they_change() {
    let mut game = Game::new();
    let slab =
        game.world.spawn((Pose::at([20.0, 0.0, 0.0]), Geometry::cuboid([-3.0, -1.0, -3.0], [3.0, 0.0, 3.0])));
    let mud = NavMeshModifierVolume::new(Volume::cuboid([4.0, 0.0, 0.0], [2.0, 2.0, 2.0]), 5);
    let mud = game
        .world
        .spawn((Pose::IDENTITY.with_rotation(Quat::from_rotation_y(-std::f32::consts::FRAC_PI_2)), mud));
    let mut areas = |change: &dyn Fn(&mut World)| {
        change(&mut game.world);
        game.run(1);
        [at(20.0, 0.0), at(0.0, 4.0)].map(|point| game.area_at(point))
    };
    assert_eq!(areas(&|_| {}), [Some(0), Some(5)]);
    assert_eq!(
        areas(&|world| world.insert_one(slab, NavMeshModifier::set_area(7)).unwrap()),
        [Some(7), Some(5)]
    );
    assert_eq!(areas(&|world| world.insert_one(slab, NavMeshModifier::ignore()).unwrap()), [None, Some(5)]);
    assert_eq!(areas(&|world| world.despawn(mud).unwrap()), [None, Some(0)]);
    let revision = game.navigation.crowd().nav_mesh().revision();
    game.run(3);
    assert_eq!(game.navigation.crowd().nav_mesh().revision(), revision);
    game.world.clear();
    game.run(1);
    assert_eq!(game.navigation.crowd().nav_mesh().polygon_count(), 0);
}

#[test]
fn links_and_obstacles_move_and_go_with_their_entities() {
    let mut game = Game::new();
    game.world.spawn((Geometry::cuboid([13.0, -1.0, -3.0], [19.0, 0.0, 3.0]),));
    let link = game.world.spawn((Pose::at([11.5, 0.0, 0.0]), NavMeshLink::new(at(-2.5, 0.0), at(2.5, 0.0))));
    let crate_ = NavMeshObstacle::carving(Volume::cuboid(Vec3::ZERO, [2.0, 2.0, 2.0]));
    let crate_ = game.world.spawn((Pose::at(at(0.0, 5.0)), crate_));
    let cart = NavMeshObstacle::Avoid(Obstacle::disc(Vec3::ZERO, 1.0, 2.0).with_velocity(Vec3::X));
    let cart = game.world.spawn((Pose::at(at(0.0, -5.0)), cart));
    let entity = game.send(at(6.0, 0.0), at(16.0, 0.0));
    game.run(200);
    assert!(game.agent(entity).has_arrived() && game.area_at(at(0.0, 5.0)).is_none());
    let shape = &game.navigation.crowd().obstacles().next().unwrap().1.shape;
    assert!(matches!(shape, ObstacleShape::Disc { center, .. } if center.distance(at(0.0, -5.0)) < 1e-4));

    game.pose(crate_).position = at(-5.0, 5.0);
    game.world.despawn(link).unwrap();
    game.world.despawn(cart).unwrap();
    game.agent(entity).destination = Some(at(6.0, 0.0));
    game.run(90);
    assert_eq!([at(0.0, 5.0), at(-5.0, 5.0)].map(|point| game.area_at(point)), [Some(0), None]);
    assert_eq!(
        (game.agent(entity).status(), game.navigation.crowd().obstacles().len()),
        (AgentStatus::Partial, 0)
    );
}

#[test]
fn a_bad_component_is_reported_and_holds_up_no_other() {
    let mut game = Game::new();
    let good = game.send(at(0.0, 0.0), at(3.0, 0.0));
    let lost = game.send(at(50.0, 0.0), at(3.0, 5.0));
    let placeless = game.world.spawn((NavMeshAgent::default(),));
    assert_eq!(game.update(), [lost, placeless]);
    game.world.despawn(placeless).unwrap();
    game.pose(lost).position = at(0.0, 5.0);
    game.run(1);
    game.agent(good).destination = Some(Vec3::NAN);
    game.agent(good).settings.radius = -1.0;
    game.pose(good).position = Vec3::NAN;
    assert_eq!(game.update(), [good; 3]);
    game.run(90);
    assert_eq!(game.agent(good).destination, Some(at(3.0, 0.0)));
    assert!(game.agent(good).has_arrived() && game.agent(lost).has_arrived());
    assert!(game.navigation.update(&mut game.world, f32::NAN).is_err());
}

#[test]
fn the_order_in_which_hecs_keeps_entities_changes_nothing() {
    let [plain, tagged] = [false, true].map(|is_tagged| {
        let mut game = Game::new();
        for index in 0..12 {
            let entity = game.send(at(index as f32 * 1.5 - 8.0, -5.0), at(8.0 - index as f32 * 1.5, 5.0));
            if is_tagged && index % 3 == 0 {
                game.world.insert_one(entity, "tag").unwrap();
            }
        }
        game.run(120);
        game.navigation.crowd().state_hash()
    });
    assert_eq!(plain, tagged);
}

#[test]
fn a_platform_of_the_crowd_carries_entities() {
    let mut game = Game::new();
    let data = throng::NavMeshData::bake(&crate::levels::square(6.0), &Default::default()).unwrap();
    let deck =
        throng::nav::NavMeshSurface::from(data).with_platform(true).with_pose(Pose::at([30.0, 0.0, 0.0]));
    let deck = game.navigation.crowd_mut().nav_mesh_mut().add_surface(deck).unwrap();
    let rider = game.send(at(29.0, 0.0), at(31.0, 1.0));
    for tick in 1..=90 {
        game.run(1);
        let pose = Pose::at([30.0 + tick as f32, 0.0, 0.0]);
        game.navigation.crowd_mut().nav_mesh_mut().set_surface_pose(deck, pose).unwrap();
    }
    game.run(1);
    assert_at(game.pose(rider).position, on(121.0, 1.0), 0.02);
    assert!(game.agent(rider).has_arrived());
}

#[test]
fn a_platform_entity_takes_its_parts_and_riders_along_without_a_bake() {
    let mut game = Game::new();
    let deck = Geometry::cuboid([-5.0, -1.0, -5.0], [5.0, 0.0, 5.0]);
    let ferry =
        game.world.spawn((NavMeshSurface::default().with_platform(true), deck, Pose::at(at(15.0, 0.0))));
    let cabin = Geometry::cuboid([-1.0, 0.0, -1.0], [1.0, 1.9, 1.0]);
    game.world.spawn((PartOf(ferry), cabin, NavMeshModifier::set_area(1), Pose::at(at(0.0, 3.0))));
    let crate_ = NavMeshObstacle::carving(Volume::cuboid(Vec3::ZERO, [1.0; 3]));
    let crate_ = game.world.spawn((PartOf(ferry), crate_, Pose::at(at(0.0, -3.0))));
    let link = NavMeshLink::new(at(0.0, 0.0), at(-4.0, 0.0)).with_max_length(2.02);
    let gangway = game.world.spawn((link, Gangway::onto(ferry), Pose::at(at(9.0, 0.0))));
    let rider = game.send(at(5.0, 0.0), at(18.0, 0.0));
    game.run(240);
    assert!(game.agent(rider).has_arrived());

    let ground = |game: &Game, x, z| {
        game.navigation.crowd().nav_mesh().sample(on(x, z), 0.1, &Default::default()).map(|hit| hit.polygon)
    };
    let before = [ground(&game, 0.0, 1.0), ground(&game, 18.0, 1.0)];
    for tick in 1..=30 {
        let turn = Quat::from_rotation_y(tick as f32 / 30.0 * std::f32::consts::PI);
        game.world.insert_one(ferry, Pose::at(at(15.0 + tick as f32, 0.0)).with_rotation(turn)).unwrap();
        game.run(1);
    }
    assert_at(game.pose(rider).position, on(42.0, 0.0), 0.02);
    assert!(before.iter().all(Option::is_some));
    assert_eq!([ground(&game, 0.0, 1.0), ground(&game, 42.0, -1.0)], before);
    assert_eq!([(15.0, 0.0), (45.0, 3.0), (45.0, -3.0)].map(|(x, z)| ground(&game, x, z)), [None; 3]);
    let link = game.navigation.link_of(gangway).unwrap();
    assert!(!game.navigation.crowd().nav_mesh().is_link_docked(link));

    game.world.despawn(ferry).unwrap();
    let orphans = game.update();
    assert!(orphans.contains(&crate_) && orphans.contains(&gangway), "{orphans:?}");
    assert!(game.navigation.problems().iter().all(|problem| problem.1 == ComponentError::NotASurface(ferry)));
    game.run(1);
    let mesh = game.navigation.crowd().nav_mesh();
    assert_eq!((mesh.links().count(), mesh.carvers().count(), mesh.surfaces().count()), (0, 0, 1));
}

#[test]
fn joined_entities_bake_their_own_geometry_and_are_walked_across() {
    let (mut game, floor) = (Game::default(), Geometry::cuboid([-5.0, -1.0, -5.0], [5.0, 0.0, 5.0]));
    let piece = |x| (NavMeshSurface::default().with_join(true), floor.clone(), Pose::at(at(x, 0.0)));
    let [west, east] = [0.0, 20.0].map(|x| game.world.spawn(piece(x)));
    let walker = game.send(at(0.0, 0.0), at(20.0, 0.0));
    game.run(150);
    assert_eq!(game.agent(walker).status(), AgentStatus::Partial);
    let identity = |game: &Game| {
        let mesh = game.navigation.crowd().nav_mesh();
        [west, east]
            .map(|piece| mesh.surface(game.navigation.surface_of(piece).unwrap()).unwrap().data.identity())
    };
    let (before, middle) = (identity(&game), game.world.spawn(piece(10.0)));
    game.world.spawn((PartOf(middle), Geometry::cuboid([4.98, 0.0, -5.0], [5.0, 3.0, 1.0])));
    let track = (0..300).map(|_| {
        game.run(1);
        game.pose(walker).position.z
    });
    assert!(track.fold(0.0, f32::max) > 1.49);
    assert!(game.agent(walker).has_arrived() && identity(&game) == before);
}

#[test]
fn an_outline_keeps_its_layers() {
    let (mut game, layers) = (Game::new(), throng::AvoidanceLayers(4));
    let outline =
        throng::Outline::new([at(0.0, 0.0), at(1.0, 0.0), at(0.0, 1.0)], 2.0, throng::Keep::Out).unwrap();
    game.world.spawn((NavMeshObstacle::Avoid(Obstacle::outline(outline.with_layers(layers))),));
    game.run(1);
    let (_, placed) = game.navigation.crowd().obstacles().next().unwrap();
    assert!(matches!(&placed.shape, ObstacleShape::Outline(outline) if outline.layers() == layers));
}

#[test]
fn groups_and_orders_follow_their_components() {
    use throng::ecs::{GroupMember, NavMeshGroup, Orders};
    use throng::{AgentQuery, Crowd, Facing, Formation, GroupSettings, GroupStatus, Order, Vec3};

    let (mut world, mut navigation) = (hecs::World::new(), Navigation::from(Crowd::without_mesh()));
    let line = NavMeshGroup(GroupSettings::default().with_formation(Formation::Line));
    let squad = world.spawn((line, Orders::from(Order::move_to([0.0, 0.0, 10.0]))));
    let soldier = || NavMeshAgent::default().with_destination([0.0, 0.0, -50.0]);
    let members =
        [-3.0, -1.0, 1.0, 3.0].map(|x| world.spawn((Pose::at([x, 0.0, 0.0]), soldier(), GroupMember(squad))));
    let play = |world: &mut hecs::World, navigation: &mut Navigation| {
        (0..150).for_each(|_| navigation.update(world, 1.0 / 30.0).unwrap())
    };
    play(&mut world, &mut navigation);
    assert_eq!(navigation.group(squad).unwrap().status(), GroupStatus::Arrived);
    for member in members {
        assert!((world.get::<&Pose>(member).unwrap().position.z - 10.0).abs() < 0.25);
        assert_eq!(world.get::<&NavMeshAgent>(member).unwrap().destination, None);
    }

    let mut orders = Orders::default();
    orders.queue(Order::move_to([-9.0, 0.0, 10.0]));
    orders.queue(Order::hold());
    world.insert_one(members[0], orders).unwrap();
    world.remove_one::<GroupMember>(members[1]).unwrap();
    let mut sentry = world.get::<&mut NavMeshAgent>(members[0]).unwrap();
    (sentry.tags, sentry.facing, sentry.detail) = (4, Facing::Direction(Vec3::NEG_Z), Detail::Half);
    drop(sentry);
    play(&mut world, &mut navigation);
    let sentry =
        navigation.crowd().find_agents(Vec3::ZERO, &AgentQuery::nearest(9).with_tags(4)).next().unwrap();
    assert!(
        navigation.entity_of(sentry.id()) == Some(members[0])
            && sentry.is_holding()
            && sentry.detail() == Detail::Half
            && sentry.forward().z < -0.99
    );
    assert_eq!((navigation.group(squad).unwrap().members().len(), navigation.problems()), (3, &[][..]));

    world.get::<&mut Orders>(squad).unwrap().give(Order::patrol([Vec3::ZERO]));
    navigation.update(&mut world, 0.05).unwrap();
    assert!(matches!(navigation.problems(), [(entity, ComponentError::Crowd(_))] if *entity == squad));
    world.despawn(squad).unwrap();
    navigation.update(&mut world, 0.05).unwrap();
    assert_eq!(
        (navigation.crowd().groups().len(), &navigation.problems()[0].1),
        (0, &ComponentError::NotAGroup(squad))
    );
}

#[test]
fn a_follower_keeps_up_until_its_component_goes_and_is_drawn_between_updates() {
    let mut game = Game::new();
    let leader = game.send(at(0.0, 0.0), at(8.0, 0.0));
    let dog =
        game.world.spawn((Pose::at(at(-8.0, 5.0)), NavMeshAgent::new(walker()), Follow::within(leader, 2.0)));
    game.run(30);
    assert_eq!(game.navigation.interpolated_poses(1.0).unwrap().count(), 2);
    let before = game.pose(dog).position;
    game.run(1);
    let (drawn, now) = (game.navigation.interpolated_poses(0.5).unwrap().last().unwrap(), *game.pose(dog));
    assert!(drawn.0 == dog && before != now.position && drawn.1.rotation.angle_between(now.rotation) < 0.1);
    assert_at(drawn.1.position, before.midpoint(now.position), 1e-5);
    game.run(450);
    assert!(game.navigation.agent(dog).unwrap().is_target_in_range());
    for is_enabled in [false, true] {
        game.agent(dog).enabled = is_enabled;
        game.run(1);
        assert_eq!(game.navigation.agent(dog).unwrap().target().is_some(), is_enabled);
    }
    game.world.remove_one::<Follow>(dog).unwrap();
    game.run(1);
    assert_eq!(game.navigation.agent(dog).unwrap().target(), None);
}

#[test]
fn a_background_bake_leaves_the_old_mesh_until_the_latest_geometry_is_done() {
    let mut game = Game::default();
    let floor = Geometry::cuboid([-10.0, -1.0, -10.0], [10.0, 0.0, 10.0]);
    game.world.spawn((NavMeshSurface::default().with_background_bake(true), floor));
    let finish = |game: &mut Game| {
        while game.navigation.is_baking() {
            game.run(1);
        }
    };
    game.run(1);
    assert!(game.navigation.is_baking() && game.area_at(Vec3::ZERO).is_none());
    finish(&mut game);
    let block = game.world.spawn((Geometry::cuboid([-1.0, 0.0, -1.0], [1.0, 1.5, 1.0]), Pose::IDENTITY));
    game.run(1);
    assert!(game.navigation.is_baking() && game.area_at(Vec3::ZERO).is_some());
    game.pose(block).position.x = 5.0;
    finish(&mut game);
    assert_eq!([Vec3::ZERO, at(5.0, 0.0)].map(|point| game.area_at(point).is_some()), [true, false]);
}

#[test]
fn a_save_goes_on_bit_for_bit_in_the_same_world_and_in_a_new_one() {
    let level = || {
        let mut game = Game::new();
        game.world.spawn((NavMeshObstacle::carving(Volume::cuboid([0.0, 1.0, 0.0], [1.0, 2.0, 6.0])),));
        game.world.spawn((NavMeshObstacle::Avoid(Obstacle::disc(at(4.0, 4.0), 1.0, 2.0)),));
        game.world.spawn((NavMeshLink::new(at(-2.0, 0.0), at(2.0, 0.0)),));
        game
    };
    let mut game = level();
    let props = game.world.len();
    let leader = game.send(at(-8.0, 0.0), at(8.0, 0.0));
    let dog = game.world.spawn((Pose::at(at(-8.0, 5.0)), NavMeshAgent::new(walker()), Follow::new(leader)));
    let squad =
        game.world.spawn((NavMeshGroup::default(), Orders::from(throng::Order::move_to(at(6.0, -6.0)))));
    game.world.spawn((Pose::at(at(-8.0, -6.0)), NavMeshAgent::new(walker()), GroupMember(squad)));
    game.run(40);
    let saved = game.navigation.save();
    let play = |game: &mut Game| {
        game.run(200);
        game.navigation.crowd().state_hash()
    };
    let hash = play(&mut game);

    game.world.despawn(dog).unwrap();
    game.agent(leader).destination = Some(at(0.0, 8.0));
    game.run(5);
    let back = game.navigation.restore(&mut game.world, &saved, Some).unwrap();
    assert!(back.len() == 1 && back[0].0 == dog && game.pose(leader).position.x < 0.0);
    assert_eq!(game.world.query_one_mut::<&Follow>(back[0].1), Ok(&Follow::new(leader)));
    assert_eq!(play(&mut game), hash);

    let mut other = level();
    other
        .world
        .query_mut::<&mut NavMeshSurface>()
        .into_iter()
        .for_each(|surface| surface.bakes_in_background = true);
    let back =
        other.navigation.restore(&mut other.world, &saved, |old| (old.id() < props).then_some(old)).unwrap();
    assert_eq!((back.len(), other.world.query_mut::<&GroupMember>().into_iter().count()), (4, 1));
    assert_eq!(play(&mut other), hash);
    assert_eq!(other.navigation.crowd().nav_mesh().carvers().count(), 1);

    let damaged = SavedNavigation { entities: vec![[9, 0, 0]], ..saved };
    assert!(other.navigation.restore(&mut other.world, &damaged, Some).is_err());
    assert_eq!(other.navigation.crowd().state_hash(), hash);
}

#[test]
fn a_failed_bake_is_tried_again_only_with_other_inputs() {
    let mut game = Game::default();
    let mut deck = NavMeshSurface::default().with_platform(true).with_background_bake(true);
    deck.settings.radius = 9.0;
    let lift =
        game.world.spawn((deck, Geometry::cuboid([-3.0, -1.0, -3.0], [3.0, 0.0, 3.0]), Pose::IDENTITY));
    let finish = |game: &mut Game, radius: f32| {
        let mut problems = 0;
        game.world.query_one_mut::<&mut NavMeshSurface>(lift).unwrap().settings.radius = radius;
        loop {
            game.pose(lift).position.x += 1e-6;
            problems += game.update().len();
            if !game.navigation.is_baking() {
                return problems;
            }
        }
    };
    game.run(1);
    assert!(finish(&mut game, 0.5) == 0 && game.navigation.surface_of(lift).is_some());
    assert_eq!([8.0, 8.0].map(|radius| finish(&mut game, radius)), [1, 0]);

    let saved = game.navigation.save();
    game.pose(lift).position.y = 10.0;
    game.run(1);
    game.navigation.restore(&mut game.world, &saved, Some).unwrap();
    game.run(1);
    assert!(game.navigation.crowd().nav_mesh().bounds().unwrap().min.y > 9.0);
}
