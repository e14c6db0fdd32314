//! A few points of a surface's ground and walls, by which any bake of the same level can be known.

use glam::Vec3;

use crate::codec::{Codec, digest, fields};
use crate::data::BAKER_REVISION;
use crate::math::{flat, max, min, plan_area};
use crate::mesh::NavMesh;
use crate::{AgentType, Bounds, NavMeshData, NavMeshQueryFilter};

/// Of the ground, and of the walls.
const PROBES: usize = 64;

/// Two bakes of one level agree on where an edge is to within this many voxels.
const VOXELS_OF_SLACK: f32 = 3.0;

/// The share of the probes that a new bake must find again, and an edited level.
const NEARLY_ALL: f32 = 0.8;
const MOST: f32 = 0.5;

/// How many times its area an edited level may have.
const MOST_GROWTH: f32 = 8.0;

/// The share by which two bakes may differ in area, besides two voxels along each wall.
const AREA_SLACK: f32 = 0.05;

/// In the surface's own space.
pub(super) struct Survey {
    digests: Digests,
    agent_type: AgentType,
    radius: f32,
    voxel: f32,
    /// In square metres.
    pub area: f32,
    ground: Vec<Vec3>,
    /// Each with whether it is on the outside of the level, which moves when a level grows.
    walls: Vec<(Vec3, bool)>,
}

/// Of how a surface was baked, of what went in, and of what came out.
#[derive(Clone, Copy)]
struct Digests {
    method: u64,
    geometry: u64,
    polygons: u64,
}

impl Digests {
    fn of(data: &NavMeshData) -> Self {
        let (mut method, mut geometry, mut polygons) = (Vec::new(), Vec::new(), Vec::new());
        (BAKER_REVISION, data.settings().clone()).put(&mut method);
        for tile in data.tiles() {
            (tile.cell, tile.geometry()).put(&mut geometry);
            tile.visible_faces().for_each(|face| face.put(&mut polygons));
        }
        Self { method: digest(&method), geometry: digest(&geometry), polygons: digest(&polygons) }
    }

    /// Other polygons from the same geometry are another compiler's doing, and the reverse is the same level in
    /// another order.
    fn show_an_edit(self, other: Self) -> bool {
        self.method == other.method && self.geometry != other.geometry && self.polygons != other.polygons
    }
}

fields!(Digests { method, geometry, polygons });
fields!(Survey { digests, agent_type, radius, voxel, area, ground, walls });

/// How much of a surveyed surface another one has.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Likeness {
    pub is_same: bool,
    /// The lesser of the shares of the ground and of the walls.
    share: f32,
}

/// Baked data, ready for queries in its own space.
pub(super) struct Site<'a> {
    data: &'a NavMeshData,
    digests: Digests,
    mesh: NavMesh,
    walls: Vec<[Vec3; 2]>,
    wall_length: f32,
    area: f32,
}

impl<'a> Site<'a> {
    pub fn new(data: &'a NavMeshData) -> Self {
        let mesh = NavMesh::unplaced(data);
        let walls: Vec<[Vec3; 2]> = mesh.walls().into_iter().map(|(ends, _)| ends).collect();
        let wall_length = walls.iter().map(|[a, b]| f64::from(a.distance(*b))).sum::<f64>() as f32;
        let faces = data.tiles().iter().flat_map(|tile| tile.visible_faces());
        let area = faces.map(|face| f64::from(plan_area(&face.corners))).sum::<f64>() as f32;
        Self { data, digests: Digests::of(data), mesh, walls, wall_length, area }
    }

    fn filter(&self) -> NavMeshQueryFilter {
        NavMeshQueryFilter::default().with_agent_type(self.data.settings().agent_type)
    }

    pub fn survey(&self) -> Survey {
        let (settings, filter) = (self.data.settings(), self.filter());
        let ground =
            (0..PROBES as u64).filter_map(|seed| Some(self.mesh.random_point(seed, &filter)?.position));
        let (extent, voxel) = (Bounds::of(self.walls.as_flattened().iter().copied()), settings.voxel_width());
        let is_outside =
            |point: Vec3| flat(point - extent.min).min(flat(extent.max - point)).min_element() <= voxel;
        let (mut walls, mut passed) = (Vec::new(), 0.0);
        for &[a, b] in &self.walls {
            let length = f64::from(a.distance(b));
            loop {
                let next = (walls.len() as f64 + 0.5) * f64::from(self.wall_length) / PROBES as f64;
                if next >= passed + length || walls.len() == PROBES {
                    break;
                }
                let point = a + (b - a) * ((next - passed) / length) as f32;
                walls.push((point, is_outside(point)));
            }
            passed += length;
        }
        Survey {
            digests: self.digests,
            agent_type: settings.agent_type,
            radius: settings.radius,
            voxel,
            area: self.area,
            ground: ground.collect(),
            walls,
        }
    }

    /// `None` if it is no edit of the surveyed surface, but another.
    pub fn likeness(&self, survey: &Survey) -> Option<Likeness> {
        let settings = self.data.settings();
        let voxel = max(survey.voxel, settings.voxel_width());
        let reach = voxel * VOXELS_OF_SLACK + (survey.radius - settings.radius).abs();
        let filter = self.filter().with_snap_distance(reach, max(settings.height * 0.25, reach)).ok()?;
        let is_on_ground = |point: Vec3| self.mesh.locate(point, &filter).is_ok();
        let is_at_wall =
            |point: Vec3| self.mesh.nearest_edge(point, &filter).is_ok_and(|wall| wall.distance <= reach);
        let share = |part: usize, all: usize| if all == 0 { 1.0 } else { part as f32 / all as f32 };
        let of_ground = |holds: &dyn Fn(Vec3) -> bool| {
            share(survey.ground.iter().filter(|&&point| holds(point)).count(), survey.ground.len())
        };
        // Coarser voxels lose ledges and nooks whole, which have much wall and little ground.
        let is_coarser = settings.voxel_width() > survey.voxel;
        let (mut kept, mut lost_inside, mut too_fine) = (0, 0, 0);
        for &(point, is_outside) in &survey.walls {
            let is_kept = is_at_wall(point);
            too_fine += usize::from(is_coarser && !is_kept && !is_on_ground(point));
            (kept, lost_inside) =
                (kept + usize::from(is_kept), lost_inside + usize::from(!is_kept && !is_outside));
        }
        let (ground, walls) = (of_ground(&is_on_ground), share(kept, kept + lost_inside));
        let is_same = survey.radius == settings.radius
            && !self.digests.show_an_edit(survey.digests)
            && ground.min(share(kept, survey.walls.len() - too_fine)) >= NEARLY_ALL
            && (self.area - survey.area).abs() <= survey.area * AREA_SLACK + self.wall_length * voxel * 2.0;
        // Among many walls, any point is near one by chance.
        let chance = min(of_ground(&is_at_wall), NEARLY_ALL);
        let is_edit = ground >= MOST
            && walls >= chance + (1.0 - chance) * MOST
            && self.area <= survey.area * MOST_GROWTH;
        let likeness = Likeness { is_same, share: ground.min(walls) };
        (survey.agent_type == settings.agent_type && (is_same || is_edit)).then_some(likeness)
    }
}
