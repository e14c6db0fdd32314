//! Surfaces that are baked apart and walkable across their shared edges.

use crate::state::{observe, state_of};
use crate::support::*;

const MESH_V3: &[u8] = include_bytes!("../data/v3.navmesh");
const STATE_V3: &[u8] = include_bytes!("../data/v3.state");

/// The lowest and the highest x and z.
type Plot = [f32; 4];

const QUARTERS: [Plot; 4] =
    [[-20.0, -20.0, 0.0, 0.0], [0.0, -20.0, 20.0, 0.0], [-20.0, 0.0, 0.0, 20.0], [0.0, 0.0, 20.0, 20.0]];

/// Seams that end on the side of a third piece.
const BRICKS: [Plot; 5] = [
    [-20.0, -20.0, 3.1, -6.3],
    [3.1, -20.0, 20.0, -6.3],
    [-20.0, -6.3, 20.0, 7.7],
    [-20.0, 7.7, -5.2, 20.0],
    [-5.2, 7.7, 20.0, 20.0],
];

fn slab([left, near, right, far]: Plot) -> Level {
    let mut level = Level::new();
    level.add_box([left, -0.5, near], [right, 0.0, far]);
    level
}

fn piece(level: &Level) -> NavMeshSurface {
    NavMeshSurface::from(NavMeshData::bake(level, &settings().with_joinable(true)).unwrap()).with_join(true)
}

fn mesh_of(pieces: impl IntoIterator<Item = NavMeshSurface>) -> NavMesh {
    let mut nav = NavMesh::new();
    pieces.into_iter().for_each(|piece| _ = nav.add_surface(piece).unwrap());
    nav
}

fn halves() -> [NavMeshSurface; 2] {
    [[-10.0, -5.0, 0.0, 5.0], [0.0, -5.0, 10.0, 5.0]].map(|plot| piece(&slab(plot)))
}

const WEST: [f32; 3] = [-5.0, 0.0, 0.0];
const EAST: [f32; 3] = [5.0, 0.0, 0.0];

/// Checks that the 40 m square at `pose` has no wall inside it, and that ground lies there only once.
#[track_caller]
fn assert_seamless(nav: &NavMesh, pose: Pose, slack: f32) {
    let local = |point: Vec3| pose.rotation.inverse() * (point - pose.position);
    for ([a, b], _) in nav.walls() {
        let middle = local(a.midpoint(b));
        assert!(
            middle.x.abs().max(middle.z.abs()) >= 19.49 - slack,
            "a wall from {} to {}",
            local(a),
            local(b)
        );
    }
    assert_near(area_of(nav), 39.0 * 39.0, 0.2 + 160.0 * slack);
    let mut random = Seeded::new(1);
    for _ in 0..60 {
        let [from, to] = [(); 2].map(|()| pose.position + pose.rotation * random.point(18.0));
        let path = nav.find_strict_path(from, to, &any(), None).unwrap();
        assert_eq!(path.corners().len(), 2, "{:?}", path.corners());
        assert_walkable(nav, nav.locate(from, &any()).unwrap(), &path.corners()[1..], &any());
    }
}

#[test]
fn pieces_of_a_floor_make_the_whole_floor_in_any_order_and_place() {
    let turned = Pose::at([300.0, 7.0, -90.0]).with_rotation(Quat::from_rotation_y(0.6));
    for plots in [&QUARTERS[..], &BRICKS] {
        for (in_voxels, joinable) in [(false, true), (false, false), (true, true), (true, false)] {
            let bake = |&plot: &Plot| {
                let level = if in_voxels { as_meshes(&slab(plot)) } else { slab(plot) };
                NavMeshData::bake(&level, &settings().with_joinable(joinable).with_tile_size(96)).unwrap()
            };
            let (mut pieces, mut random): (Vec<_>, _) = (plots.iter().map(bake).collect(), Seeded::new(3));
            for pose in [Pose::IDENTITY, Pose::at([1000.3, 0.0, 17.1]), turned].repeat(2) {
                let placed =
                    |data: &NavMeshData| NavMeshSurface::from(data.clone()).with_join(true).with_pose(pose);
                println!("{} pieces, in voxels: {in_voxels}, joinable: {joinable}, {pose:?}", plots.len());
                assert_seamless(&mesh_of(pieces.iter().map(placed)), pose, if in_voxels { 0.5 } else { 0.0 });
                (1..pieces.len()).for_each(|last| pieces.swap(last, random.below(last + 1)));
            }
        }
    }
}

#[test]
fn copies_of_one_piece_tile_a_floor_however_each_is_turned() {
    let tile = piece(&floor(10.0));
    let placed = (0..16).map(|index| {
        let place =
            Vec3::new((index % 4) as f32, 0.0, (index / 4) as f32) * 10.0 - Vec3::new(15.0, 0.0, 15.0);
        let turn = Quat::from_rotation_y((index * 7 % 5) as f32 * std::f32::consts::FRAC_PI_2);
        tile.clone().with_pose(Pose::at(place).with_rotation(turn))
    });
    assert_seamless(&mesh_of(placed), Pose::IDENTITY, 0.0);
}

#[test]
fn pieces_that_overlap_count_their_ground_once() {
    let plots = [[-20.0, -20.0, 3.0, 20.0], [-3.0, -20.0, 20.0, 4.0], [-6.0, -1.0, 20.0, 20.0]];
    assert_seamless(&mesh_of(plots.map(|plot| piece(&slab(plot)))), Pose::IDENTITY, 0.0);
}

#[test]
fn hills_are_joined_as_well() {
    let height = |x: f32, z: f32| (x * 0.2).sin() * 1.5 + (z * 0.15 + 1.0).cos() * 2.0;
    let hills = |[left, near, ..]: Plot| {
        let corner = |x: usize, z: usize| {
            let (x, z) = (left + x as f32 * 2.0, near + z as f32 * 2.0);
            Vec3::new(x, height(x, z), z)
        };
        let cell = |index: usize| {
            let (x, z) = (index % 10, index / 10);
            let [a, b, c, d] = [corner(x, z), corner(x, z + 1), corner(x + 1, z + 1), corner(x + 1, z)];
            [[a, b, c], [a, c, d]]
        };
        piece(Level::new().add_source(soup((0..100).flat_map(cell).collect())))
    };
    let (nav, mut random) = (mesh_of(QUARTERS.map(hills)), Seeded::new(2));
    let inner = nav.walls().into_iter().map(|([a, b], _)| a.midpoint(b));
    assert_eq!(inner.filter(|wall| wall.x.abs().max(wall.z.abs()) < 19.0).collect::<Vec<_>>(), []);
    for _ in 0..200 {
        let [from, to] = [18.0, 1.0].map(|half| random.point(half)).map(|at| at.with_y(height(at.x, at.z)));
        let hit = nav.raycast(from, to, &any()).unwrap();
        assert!(!hit.blocked, "{from} to {to}: {hit:?}");
        assert_at(hit.position, to.into(), 0.45);
    }
}

/// Walls of a seeded town, each cut off at the edges of the plot.
fn town(seed: u64, plot @ [left, near, right, far]: Plot) -> Level {
    let (mut level, mut random) = (slab(plot), Seeded::new(seed));
    for _ in 0..30 {
        let low = random.point(20.0);
        let high = low + Vec3::new(random.between(0.1, 5.0), 3.0, random.between(0.1, 5.0));
        let (low, high) = (low.max(Vec3::new(left, 0.0, near)), high.min(Vec3::new(right, 3.0, far)));
        if low.cmplt(high).all() {
            level.add_source(NavMeshBuildSource::cuboid(low, high).with_area(area::NOT_WALKABLE));
        }
    }
    level
}

#[test]
fn routes_through_pieces_of_a_town_are_those_through_the_whole() {
    let (mut routes, mut longer) = (0, 0);
    for seed in 0..12 {
        let plots = if seed % 2 == 0 { &QUARTERS[..] } else { &BRICKS };
        let (whole, nav) = (
            bake(&town(seed, [-20.0, -20.0, 20.0, 20.0])),
            mesh_of(plots.iter().map(|&plot| piece(&town(seed, plot)))),
        );
        for draw in 0..2000 {
            let point = nav.random_point(draw, &any()).unwrap().position;
            assert!(whole.sample(point, 0.1, &any()).is_some(), "seed {seed}: {point} is too near a wall");
        }
        for draw in 0..60 {
            let [from, to] = [draw, !draw].map(|draw| nav.random_point(draw, &any()).unwrap());
            let [best, found] =
                [&whole, &nav].map(|on| on.find_strict_path(from.position, to.position, &any(), None));
            let Ok(best) = best else {
                assert!(found.is_err(), "seed {seed}: {from:?} to {to:?}");
                continue;
            };
            found.iter().for_each(|path| assert_walkable(&nav, from, &path.corners()[1..], &any()));
            routes += 1;
            longer += usize::from(!found.is_ok_and(|found| found.length() <= best.length() * 1.05));
        }
    }
    assert!(routes > 600 && longer * 100 <= routes, "{longer} of {routes}");
}

#[test]
fn a_thin_wall_on_the_seam_stays_and_its_door_is_open() {
    for in_voxels in [false, true] {
        let mut west = slab([-10.0, -5.0, 0.0, 5.0]);
        west.add_box([-0.02, 0.0, -5.0], [0.0, 3.0, 1.0]).add_box([-0.02, 0.0, 4.0], [0.0, 3.0, 5.0]);
        let mut pieces = [piece(&if in_voxels { as_meshes(&west) } else { west }), halves()[1].clone()];
        for _ in 0..2 {
            let nav = mesh_of(pieces.clone());
            assert!(nav.raycast(WEST, EAST, &any()).unwrap().blocked);
            let path = nav.find_strict_path(WEST, EAST, &any(), None).unwrap();
            assert!(path.corners().iter().any(|corner| corner.position.z >= 1.49), "{path:?}");
            pieces.reverse();
        }
    }
}

#[test]
fn only_surfaces_that_ask_and_meet_are_joined() {
    let [west, east] = halves();
    let is_joined = |east: NavMeshSurface| connects(&mesh_of([west.clone(), east]), WEST, EAST);
    let moved = |x, y| east.clone().with_pose(Pose::at([x, y, 0.0]));
    assert!(is_joined(east.clone()) && is_joined(moved(0.04, 0.0)) && is_joined(moved(0.0, 0.5)));
    assert!(!is_joined(east.clone().with_join(false)) && !is_joined(east.clone().with_route_layers(3)));
    assert!(!is_joined(moved(0.2, 0.0)) && is_joined(moved(0.2, 0.0).with_join_margin(0.25)));
    assert!(!is_joined(moved(0.0, 0.9)));
}

#[test]
fn a_seam_comes_and_goes_with_its_pieces() {
    for index in 0..2 {
        let mut nav = mesh_of(halves());
        let (id, whole, kept) = (nav.surfaces().nth(index).unwrap().0, area_of(&nav), [EAST, WEST][index]);
        let assert_alone = |nav: &NavMesh| {
            assert_near(nav.raycast(kept, [0.0; 3], &any()).unwrap().position.x.abs(), 0.5, 0.002);
        };
        nav.set_surface_enabled(id, false).unwrap();
        assert_alone(&nav);
        nav.set_surface_enabled(id, true).unwrap();
        nav.set_surface_pose(id, Pose::at([0.0, 0.0, 50.0])).unwrap();
        assert_alone(&nav);
        let surface = nav.remove_surface(id).unwrap();
        assert_alone(&nav);
        nav.add_surface(surface.with_pose(Pose::IDENTITY)).unwrap();
        assert!(connects(&nav, WEST, EAST) && area_of(&nav) == whole);
    }
}

#[test]
fn carvers_links_and_detour_work_on_a_seam() {
    let mut nav = mesh_of(halves());
    let wall = |length| Volume::cuboid([0.0, 1.0, 0.0], [0.4, 2.0, length]);
    assert_eq!(
        [4.0, 10.0].map(|length| nav.would_cut_off(&wall(length), [WEST, EAST], &any())),
        [Ok(false), Ok(true)]
    );
    let carver = nav.add_carver(wall(4.0)).unwrap();
    nav.flush();
    for planner in [Planner::Throng, Planner::Detour] {
        let [from, to] = [WEST, EAST].map(|end| nav.locate(end, &any()).unwrap());
        let mut search = RouteSearch::new();
        search.set_planner(planner);
        search.begin(&nav, from, to, &any(), &[]);
        assert_eq!(search.advance(&nav, u32::MAX).status, Some(PathStatus::Complete));
        assert_walkable(&nav, from, search.corners(), &any());
        assert_near(route_length(from, search.corners()), 11.25, 0.1);
    }
    nav.set_carver(carver, wall(10.0)).unwrap();
    nav.flush();
    assert!(!connects(&nav, WEST, EAST));
    nav.remove_carver(carver).unwrap();
    nav.flush();
    let link = nav.add_link(NavMeshLink::new([0.0; 3], EAST)).unwrap();
    assert!(nav.is_link_attached(link) && !nav.raycast(WEST, EAST, &any()).unwrap().blocked);
}

/// Sorted, as tiles take their slots in the order of the edits.
fn walls_of(nav: &NavMesh) -> Vec<[[u32; 3]; 2]> {
    let bits = |end: Vec3| end.to_array().map(f32::to_bits);
    let mut walls: Vec<_> = nav.walls().into_iter().map(|(ends, _)| ends.map(bits)).collect();
    walls.sort_unstable();
    walls
}

#[test]
fn streaming_leaves_no_trace_and_survives_saving() {
    let pieces = [3, 4].map(|seed| piece(&town(seed, [-6.0, -6.0, 6.0, 6.0])));
    let library = mesh_of(pieces.clone().map(|piece| piece.with_join(false)));
    for seed in 0..3 {
        let (mut nav, mut random) = (NavMesh::new(), Seeded::new(seed));
        for round in 0..50 {
            let before = nav.clone();
            let place = Vec3::new(random.below(3) as f32, 0.0, random.below(3) as f32) * 12.0;
            let there = nav.surfaces().find(|(_, own)| own.pose.position == place).map(|(id, _)| id);
            let new = pieces[random.below(2)].clone().with_pose(Pose::at(place));
            match (there, random.below(5)) {
                (None, _) => _ = nav.add_surface(new).unwrap(),
                (Some(id), 0) => _ = nav.remove_surface(id).unwrap(),
                (Some(id), 1) => nav.set_surface_enabled(id, false).unwrap(),
                (Some(_), 2) => _ = nav.add_carver(Volume::cuboid(place + Vec3::X * 5.0, [2.0; 3])).unwrap(),
                (Some(id), _) => nav.set_surface(id, new).unwrap(),
            }
            nav.flush();
            let mut afresh = mesh_of(nav.surfaces().map(|(_, own)| own.clone()));
            nav.carvers().for_each(|(_, carver)| _ = afresh.add_carver(carver.clone()).unwrap());
            afresh.flush();
            assert!(walls_of(&nav) == walls_of(&afresh), "seed {seed}, round {round}");

            let holds_all = |on: &NavMesh| {
                let has =
                    |data: &NavMeshData| on.surfaces().any(|(_, own)| own.data.identity() == data.identity());
                nav.surfaces().all(|(_, own)| has(&own.data))
            };
            for base in [&library, &before].into_iter().filter(|base| holds_all(base)) {
                let restored = base.with_state(&state_of(&nav)).unwrap();
                assert_eq!(observe(&restored), observe(&nav), "seed {seed}, round {round}");
                assert!(walls_of(&restored) == walls_of(&nav) && state_of(&restored) == state_of(&nav));
            }
        }
    }
}

#[test]
fn a_piece_that_comes_or_goes_leaves_far_ones_alone() {
    let tile = piece(&floor(10.0));
    let at = |index: usize| tile.clone().with_pose(Pose::at([index as f32 * 10.0, 0.0, 0.0]));
    let mut nav = mesh_of((0..8).map(at));
    let (far, revision) = (nav.locate([40.0, 0.0, 0.0], &any()).unwrap(), nav.revision());
    nav.remove_surface(only_surface(&nav)).unwrap();
    nav.add_surface(at(8)).unwrap();
    assert!(nav.is_current(far.polygon) && connects(&nav, [10.0, 0.0, 0.0], [80.0, 0.0, 0.0]));
    assert!(nav.changes_since(revision).unwrap().all(|changed| changed.max.x < 26.0 || changed.min.x > 64.0));
}

#[test]
fn what_cannot_be_joined_is_refused() {
    let ([west, _], mut nav) = (halves(), NavMesh::new());
    let tilted = Pose::IDENTITY.with_rotation(Quat::from_rotation_x(0.1));
    assert_says(nav.add_surface(west.clone().with_platform(true)).unwrap_err(), &["join", "platform"]);
    assert_says(nav.add_surface(west.clone().with_pose(tilted)).unwrap_err(), &["rotation", "y axis"]);
    assert_says(nav.add_surface(west.with_join_margin(f32::NAN)).unwrap_err(), &["join_margin"]);
    assert_eq!(nav.revision(), 0);
}

/// A room with a thin wall along half of its eastern edge.
pub fn walled_room() -> NavMeshData {
    piece(floor(10.0).add_box([4.98, 0.0, -5.0], [5.0, 3.0, 1.0])).data
}

pub fn two_rooms(data: NavMeshData) -> NavMesh {
    let room = NavMeshSurface::from(data).with_join(true);
    mesh_of([
        room.clone().with_pose(Pose::IDENTITY),
        room.with_pose(Pose::at([10.1, 0.0, 0.0])).with_join_margin(0.2),
    ])
}

#[test]
fn files_of_version_3_still_load() {
    let data = NavMeshData::from_bytes(MESH_V3).unwrap();
    assert!(data.to_bytes() == MESH_V3 && data.settings().joinable);
    let nav = NavMesh::from(data).with_state(STATE_V3).unwrap();
    assert!(state_of(&nav) == STATE_V3);
    let is_blocked = |z| nav.raycast([0.0, 0.0, z], [10.0, 0.0, z], &any()).unwrap().blocked;
    assert_eq!([0.0, 3.0].map(is_blocked), [true, false]);
}
