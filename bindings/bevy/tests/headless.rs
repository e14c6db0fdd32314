//! The plugin in an app without a window.

use std::time::Duration;

use bevy_app::{App, Update};
use bevy_asset::{AssetEvent, Assets, RenderAssetUsages};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_mesh::{Indices, Mesh, Mesh3d, PrimitiveTopology};
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};
use bevy_transform::components::Transform;
use throng::nav::Volume;
use throng::{AgentStatus, Detail, EventKind, Obstacle};
use throng_bevy::*;

const STEP: Duration = Duration::from_millis(50);

#[derive(Resource, Default)]
struct Heard {
    events: Vec<AgentEvent>,
    refusals: Vec<(Entity, String)>,
    warnings: Vec<String>,
}

fn listen(
    mut heard: ResMut<Heard>,
    mut events: MessageReader<AgentEvent>,
    mut refusals: MessageReader<Refusal>,
    mut warnings: MessageReader<BakeWarning>,
) {
    heard.warnings.extend(warnings.read().map(|warning| warning.text.clone()));
    heard.events.extend(events.read());
    heard.refusals.extend(refusals.read().map(|refusal| (refusal.entity, refusal.error.to_string())));
}

fn square(half: f32) -> Mesh {
    let corners = vec![[-half, 0.0, -half], [-half, 0.0, half], [half, 0.0, half], [half, 0.0, -half]];
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, corners)
        .with_inserted_indices(Indices::U32(vec![0, 1, 2, 0, 2, 3]))
}

struct Game(App);

impl Game {
    fn new() -> Self {
        let mut app = App::new();
        app.add_plugins((TimePlugin, ThrongPlugin))
            .insert_resource(Time::<Fixed>::from_duration(STEP))
            .insert_resource(TimeUpdateStrategy::ManualDuration(STEP))
            .init_resource::<Assets<Mesh>>()
            .add_message::<AssetEvent<Mesh>>()
            .init_resource::<Heard>()
            .add_systems(Update, listen);
        app.world_mut().spawn(NavMeshSurface::default());
        // The first update only starts the clock.
        app.update();
        Self(app)
    }

    fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.0.world_mut().spawn(bundle).id()
    }

    fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.0.world_mut().entity_mut(entity)
    }

    /// Ten metres square.
    fn floor(&mut self, transform: Transform) -> Entity {
        let mesh = self.0.world_mut().resource_mut::<Assets<Mesh>>().add(square(5.0));
        self.spawn((Mesh3d(mesh), NavMeshSource::default(), transform))
    }

    fn walker(&mut self, from: f32, to: f32) -> Entity {
        self.spawn((NavMeshAgent::default(), Transform::from_xyz(from, 0.0, 0.0), Destination(Vec3::X * to)))
    }

    fn run(&mut self, frames: usize) {
        (0..frames).for_each(|_| self.0.update());
    }

    fn transform(&self, agent: Entity) -> Transform {
        *self.0.world().get(agent).unwrap()
    }

    fn status(&self, agent: Entity) -> Option<AgentStatus> {
        self.0.world().get::<AgentState>(agent).unwrap().status()
    }

    fn crowd(&self) -> &ThrongCrowd {
        self.0.world().resource()
    }

    fn heard(&self) -> &Heard {
        self.0.world().resource()
    }
}

#[test]
fn an_agent_jumps_between_baked_meshes_and_says_so() {
    #[derive(Component)]
    struct Celebrating;

    let mut game = Game::new();
    game.floor(Transform::IDENTITY);
    game.floor(Transform::from_xyz(12.0, 0.0, 0.0).with_scale(Vec3::new(-1.0, 1.0, 1.0)));
    let link = throng::NavMeshLink::new([-2.0, 0.0, 0.0], [2.0, 0.0, 0.0]);
    let link = game.spawn((NavMeshLink(link), Transform::from_xyz(6.0, 0.0, 0.0)));
    let agent = game.walker(0.0, 14.0);
    game.entity(agent).observe(|event: On<AgentEvent>, mut commands: Commands| {
        if event.kind == EventKind::Arrived {
            commands.entity(event.entity).insert(Celebrating);
        }
    });
    game.run(160);
    assert_eq!(game.heard().refusals, []);
    assert_eq!(game.status(agent), Some(AgentStatus::Arrived));
    assert!((game.transform(agent).translation.x - 14.0).abs() < 0.1);
    assert!(game.transform(agent).forward().x > 0.99);
    assert!(game.entity(agent).contains::<Celebrating>());
    assert!(
        game.heard()
            .events
            .iter()
            .any(|event| event.entity == agent && matches!(event.kind, EventKind::LinkEntered(_)))
    );

    game.entity(link).despawn();
    game.entity(agent).insert(Destination(Vec3::ZERO));
    game.run(100);
    assert_eq!(game.status(agent), Some(AgentStatus::Partial));
}

#[test]
fn a_door_carves_where_its_entity_is() {
    let mut game = Game::new();
    game.floor(Transform::IDENTITY);
    let frame = game.spawn(Transform::IDENTITY);
    let door = game.spawn((
        NavMeshObstacle::Carve(Volume::cuboid([0.0, 1.0, 0.0], [1.0, 2.0, 12.0]).into()),
        ChildOf(frame),
    ));
    let agent = game.walker(-4.0, 4.0);
    game.run(80);
    assert_eq!(game.status(agent), Some(AgentStatus::Partial));

    game.entity(frame).insert(Transform::from_xyz(0.0, 0.0, 8.0));
    game.run(100);
    assert_eq!(game.status(agent), Some(AgentStatus::Arrived));

    game.entity(door).insert(NavMeshObstacle::Avoid(Obstacle::disc([0.0, 0.0, -7.9], 1.0, 2.0)));
    game.entity(agent).insert(Destination(Vec3::X * -4.0));
    for _ in 0..140 {
        game.run(1);
        assert!(game.transform(agent).translation.distance(Vec3::Z * 0.1) > 1.2);
    }
    assert!(game.transform(agent).translation.x < -3.5);
    assert_eq!(game.crowd().nav_mesh().carvers().count(), 0);
}

#[test]
fn the_game_moves_drives_and_removes_an_agent() {
    let mut game = Game::new();
    game.floor(Transform::IDENTITY);
    let agent = game.walker(-4.0, 4.0);
    game.run(5);
    game.entity(agent).remove::<Destination>().insert(Transform::from_xyz(0.0, 0.0, -3.0));
    game.run(20);
    assert_eq!(game.status(agent), Some(AgentStatus::Idle));
    assert!((game.transform(agent).translation.z + 3.0).abs() < 0.3);

    game.entity(agent).insert(DesiredVelocity(Vec3::Z * 2.0));
    game.run(40);
    assert!(game.transform(agent).translation.z > 0.0);

    let id = game.crowd().ids()[0];
    game.0.world_mut().resource_mut::<ThrongCrowd>().remove(id).unwrap();
    game.run(1);
    assert_eq!(game.crowd().len(), 1, "the component brings it back");
    game.entity(agent).despawn();
    assert!(game.crowd().is_empty());
}

#[test]
fn an_agent_off_the_mesh_is_reported_once_and_joins_when_the_floor_grows() {
    let mut game = Game::new();
    let floor = game.floor(Transform::IDENTITY);
    let agent = game.walker(8.0, 7.0);
    let child = game.spawn((NavMeshAgent::default(), ChildOf(floor)));
    game.run(5);
    let refused: Vec<_> = game.heard().refusals.iter().map(|refusal| refusal.0).collect();
    assert!(refused.len() == 2 && refused.contains(&agent) && refused.contains(&child));
    assert_eq!(game.status(agent), None);

    let id = game.entity(floor).get::<Mesh3d>().unwrap().id();
    game.0.world_mut().resource_mut::<Assets<Mesh>>().insert(id, square(10.0)).unwrap();
    game.0.world_mut().write_message(AssetEvent::Modified { id });
    game.run(40);
    assert_eq!(game.status(agent), Some(AgentStatus::Arrived));
}

#[test]
fn a_mesh_that_is_inside_out_is_reported_once() {
    let mut game = Game::new();
    game.floor(Transform::IDENTITY);
    game.run(2);
    assert!(game.heard().warnings.is_empty());

    let corners = vec![[20.0_f32, 0.0, 0.0], [20.0, 0.0, 9.0], [29.0, 0.0, 0.0], [20.0, 9.0, 0.0]];
    let pyramid = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, corners)
        .with_inserted_indices(Indices::U32(vec![0, 1, 2, 1, 0, 3, 2, 1, 3, 0, 2, 3]));
    let pyramid = game.0.world_mut().resource_mut::<Assets<Mesh>>().add(pyramid);
    game.spawn((Mesh3d(pyramid), NavMeshSource::default()));
    game.run(2);
    game.floor(Transform::from_xyz(-12.0, 0.0, 0.0));
    game.run(2);
    let warnings = &game.heard().warnings;
    assert!(warnings.len() == 1 && warnings[0].contains("inside out"), "{warnings:?}");
}

#[test]
fn a_platform_takes_its_children_and_riders_along_without_a_bake() {
    let mut game = Game::new();
    game.floor(Transform::IDENTITY);
    let half = Transform::from_xyz(9.0, 0.0, 0.0).with_scale(Vec3::splat(0.8));
    let (ferry, deck) =
        (game.spawn((NavMeshSurface::default().with_platform(true), half)), game.floor(Transform::IDENTITY));
    game.entity(deck).insert(ChildOf(ferry));
    game.spawn((NavMeshObstacle::Carve(Volume::cuboid([0.0, 0.0, 2.5], [1.0; 3]).into()), ChildOf(deck)));
    let link = throng::NavMeshLink::new([4.0, 0.0, 0.0], [-3.75, 0.0, 0.0]).with_max_length(2.1);
    let gangway = game.spawn((NavMeshLink(link), Gangway::onto(ferry)));
    let rider = game.walker(0.0, 11.0);
    game.run(160);
    assert_eq!(game.status(rider), Some(AgentStatus::Arrived));

    let ground = |game: &Game, x, z| {
        game.crowd().nav_mesh().sample([x, 0.1, z], 0.2, &Default::default()).map(|hit| hit.polygon)
    };
    let before = [ground(&game, 0.0, 1.0), ground(&game, 11.0, -1.0)];
    for tick in 1..=20 {
        let turn = bevy_math::Quat::from_rotation_y(tick as f32 / 20.0 * std::f32::consts::PI);
        game.entity(ferry).insert(half.with_translation(Vec3::X * (9.0 + tick as f32)).with_rotation(turn));
        game.run(1);
    }
    assert!(game.transform(rider).translation.with_y(0.0).distance(Vec3::X * 27.0) < 0.1);
    assert!(before.iter().all(Option::is_some));
    assert_eq!([ground(&game, 0.0, 1.0), ground(&game, 27.0, 1.0)], before);
    assert_eq!([(9.0, 0.0), (29.0, -2.0), (33.3, 0.0)].map(|(x, z)| ground(&game, x, z)), [None; 3]);
    assert_eq!(game.heard().refusals, []);

    game.entity(ferry).despawn();
    game.run(3);
    let [(entity, text)] = &game.heard().refusals[..] else { panic!("{:?}", game.heard().refusals) };
    assert!(*entity == gangway && text.contains("is_platform"), "{text}");
}

#[test]
fn joined_pieces_come_one_by_one_and_wait_for_no_other() {
    let mut game = Game::new();
    let add_piece = |game: &mut Game, x| {
        let piece = game.floor(Transform::from_xyz(x, 0.0, 0.0));
        game.entity(piece).insert(NavMeshSurface::default().with_join(true));
    };
    [0.0, 20.0].into_iter().for_each(|x| add_piece(&mut game, x));
    game.spawn((NavMeshSurface::default().with_join(true), NavMeshSource::default(), Mesh3d::default()));
    let agent = game.walker(0.0, 20.0);
    game.run(80);
    assert_eq!(game.status(agent), Some(AgentStatus::Partial));
    add_piece(&mut game, 10.0);
    game.run(160);
    assert_eq!(game.status(agent), Some(AgentStatus::Arrived));
    assert_eq!((game.crowd().nav_mesh().surfaces().count(), game.heard().refusals.len()), (3, 0));
}

#[test]
fn it_steps_by_the_fixed_clock() {
    let mut game = Game::new();
    game.0.insert_resource(TimeUpdateStrategy::ManualDuration(STEP / 5));
    game.run(20);
    assert_eq!(game.crowd().tick(), 4);
}

#[test]
fn the_level_of_detail_lasts_as_long_as_its_component() {
    let mut game = Game::new();
    game.floor(Transform::IDENTITY);
    let walker = game.walker(-4.0, 4.0);
    let detail = |game: &mut Game| {
        game.run(2);
        game.crowd().agents().next().unwrap().detail()
    };
    for wanted in [Detail::Eighth, Detail::Half] {
        game.entity(walker).insert(LevelOfDetail(wanted));
        assert_eq!(detail(&mut game), wanted);
    }
    game.entity(walker).remove::<LevelOfDetail>();
    assert_eq!(detail(&mut game), Detail::Full);
}

#[test]
fn a_group_takes_orders_and_its_members_face_and_carry_tags() {
    use throng::{AgentQuery, Facing, Formation, GroupEventKind, GroupSettings, GroupStatus, Order};

    #[derive(Resource, Default)]
    struct Told(Vec<GroupEventKind>);

    let mut game = Game::new();
    game.floor(Transform::IDENTITY);
    game.0
        .init_resource::<Told>()
        .add_observer(|event: On<GroupEvent>, mut told: ResMut<Told>| told.0.push(event.kind));
    let line = NavMeshGroup(GroupSettings::default().with_formation(Formation::Line));
    let squad = game.spawn((line, Orders::from(Order::move_to([0.0, 0.0, 3.0]))));
    let members = [-2.0, 0.0, 2.0].map(|x| {
        game.spawn((NavMeshAgent::default(), Transform::from_xyz(x, 0.0, -3.0), GroupMember(squad)))
    });
    game.entity(members[0]).insert((Tags(4), Face(Facing::Direction(throng::Vec3::X))));
    (0..80).for_each(|_| game.0.update());
    assert_eq!(game.0.world().resource::<Told>().0, [GroupEventKind::Arrived]);
    assert_eq!(game.entity(squad).get::<GroupState>().unwrap().status(), Some(GroupStatus::Arrived));
    assert!(game.entity(members[0]).get::<Transform>().unwrap().forward().x > 0.99);
    let tagged = |game: &Game| {
        let (crowd, entities) =
            (game.0.world().resource::<ThrongCrowd>(), game.0.world().resource::<AgentEntities>());
        crowd
            .find_agents([0.0; 3], &AgentQuery::nearest(1).with_tags(4))
            .next()
            .and_then(|agent| entities.get(agent.id()))
    };
    assert_eq!(tagged(&game), Some(members[0]));

    game.entity(members[0]).remove::<(Tags, GroupMember)>();
    game.entity(members[1]).insert(Orders::from(Order::move_to([90.0, 0.0, 0.0])));
    game.entity(squad).get_mut::<Orders>().unwrap().give(Order::move_to([0.0, 0.0, -3.0]));
    (0..80).for_each(|_| game.0.update());
    let is_back = members.map(|member| game.entity(member).get::<Transform>().unwrap().translation.z < 0.0);
    assert_eq!((is_back, tagged(&game)), ([false, true, true], None));
    assert!(
        matches!(&game.0.world().resource::<Heard>().refusals[..], [(entity, cause)] if *entity == members[1] && cause.contains("point 0"))
    );
    game.entity(squad).despawn();
    assert_eq!(game.0.world().resource::<ThrongCrowd>().groups().len(), 0);
}

#[test]
fn a_mesh_without_indices_is_baked() {
    let mut game = Game::new();
    let mesh = square(5.0).with_duplicated_vertices();
    assert!(mesh.indices().is_none());
    let mesh = game.0.world_mut().resource_mut::<Assets<Mesh>>().add(mesh);
    game.spawn((Mesh3d(mesh), NavMeshSource::default()));
    let agent = game.walker(-3.0, 3.0);
    game.run(60);
    assert_eq!((game.status(agent), &game.heard().refusals[..]), (Some(AgentStatus::Arrived), &[][..]));
}

#[test]
fn a_disabled_agent_stops_goes_on_and_leaves_when_despawned() {
    let mut game = Game::new();
    game.floor(Transform::IDENTITY);
    let agent = game.walker(-4.0, 4.0);
    game.run(10);
    game.entity(agent).insert(Disabled);
    let place = game.crowd().positions()[0];
    game.run(20);
    assert_eq!(game.crowd().positions(), [place]);
    game.entity(agent).remove::<Disabled>();
    game.run(80);
    assert_eq!(game.status(agent), Some(AgentStatus::Arrived));
    game.entity(agent).insert(Disabled);
    game.entity(agent).despawn();
    assert!(game.crowd().is_empty());
}

#[test]
fn an_interpolated_agent_moves_on_every_frame_and_the_crowd_is_the_same() {
    let play = |is_interpolated: bool| {
        let mut game = Game::new();
        game.floor(Transform::IDENTITY);
        let agent = game.walker(-4.0, 4.0);
        if is_interpolated {
            game.entity(agent).insert(Interpolated);
        }
        game.0.insert_resource(TimeUpdateStrategy::ManualDuration(STEP / 4));
        game.run(60);
        let frame = |_| {
            let before = game.transform(agent).translation.x;
            game.run(1);
            game.transform(agent).translation.x - before
        };
        let strides: Vec<f32> = (0..8).map(frame).collect();
        (
            strides.iter().filter(|&&stride| (stride - 3.5 / 80.0).abs() < 1e-3).count(),
            game.crowd().state_hash(),
        )
    };
    let (plain, smooth) = (play(false), play(true));
    assert_eq!((plain.0, smooth.0, smooth.1), (0, 8, plain.1));
}

#[test]
fn a_background_bake_holds_up_no_frame_and_ends_on_the_latest_sources() {
    let mut game = Game::new();
    let world = game.0.world_mut();
    world.query::<&mut NavMeshSurface>().single_mut(world).unwrap().bakes_in_background = true;
    let floor = game.floor(Transform::IDENTITY);
    let is_baking = |game: &Game| game.0.world().resource::<SurfaceEntities>().is_baking();
    game.run(1);
    assert!(is_baking(&game) && game.crowd().nav_mesh().polygon_count() == 0);
    game.entity(floor).insert(Transform::from_xyz(20.0, 0.0, 0.0));
    let agent = game.walker(17.0, 23.0);
    while is_baking(&game) {
        game.run(1);
    }
    game.run(60);
    assert_eq!(game.status(agent), Some(AgentStatus::Arrived));
}

#[test]
fn a_follower_keeps_up_until_its_component_goes() {
    let mut game = Game::new();
    let floor = game.floor(Transform::IDENTITY);
    let leader = game.walker(0.0, 4.0);
    let dog = game.spawn((
        NavMeshAgent::default(),
        Transform::from_xyz(-4.0, 0.0, 3.0),
        Follow::within(leader, 2.0),
    ));
    game.run(80);
    assert!(game.transform(dog).translation.distance(game.transform(leader).translation) <= 2.0);
    game.entity(dog).remove::<Follow>();
    assert!(game.crowd().agents().all(|agent| agent.target().is_none()));
    game.entity(dog).insert(Follow::new(floor));
    game.run(3);
    assert!(matches!(&game.heard().refusals[..], [(_, text)] if text.contains("NavMeshAgent")));
}

#[test]
fn a_save_goes_on_bit_for_bit_in_the_same_world_and_in_a_new_one() {
    let level = || {
        let mut game = Game::new();
        game.floor(Transform::from_scale(Vec3::splat(2.0)));
        let wall =
            game.spawn(NavMeshObstacle::Carve(Volume::cuboid([0.0, 1.0, 0.0], [1.0, 2.0, 6.0]).into()));
        game.run(1);
        (game, wall)
    };
    let (mut game, wall) = level();
    let leader = game.walker(-8.0, 8.0);
    let dog = game.spawn((
        NavMeshAgent::default(),
        Transform::from_xyz(-8.0, 0.0, 5.0),
        Follow::new(leader),
        Tags(4),
        LevelOfDetail(Detail::Half),
    ));
    let squad = game.spawn((NavMeshGroup::default(), Orders::from(throng::Order::move_to([6.0, 0.0, -6.0]))));
    game.spawn((NavMeshAgent::default(), Transform::from_xyz(-8.0, 0.0, -6.0), GroupMember(squad)));
    game.run(20);
    let saved = SavedCrowd::of(game.0.world_mut());
    let play = |game: &mut Game| {
        game.run(60);
        assert_eq!(game.heard().refusals, []);
        game.crowd().state_hash()
    };
    let hash = play(&mut game);

    game.entity(dog).despawn();
    game.entity(leader).insert(Destination(Vec3::Z * 8.0));
    game.run(5);
    let back = saved.restore(game.0.world_mut(), Some).unwrap();
    assert!(back.len() == 1 && back[0].0 == dog && game.transform(leader).translation.x < 0.0);
    assert_eq!(game.entity(back[0].1).get::<Tags>(), Some(&Tags(4)));
    assert_eq!(game.entity(back[0].1).get::<LevelOfDetail>(), Some(&LevelOfDetail(Detail::Half)));
    assert_eq!(play(&mut game), hash);

    let (mut other, own_wall) = level();
    let back = saved.restore(other.0.world_mut(), |old| (old == wall).then_some(own_wall)).unwrap();
    assert_eq!((back.len(), play(&mut other)), (4, hash));
    assert_eq!(other.crowd().nav_mesh().carvers().count(), 1);
}
