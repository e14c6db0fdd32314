//! Surfaces that travel to and fro, and the links that lead onto them.

use anyhow::{Result, bail, ensure};
use throng::nav::limits::MAX_COORDINATE;
use throng::nav::{Pose, SurfaceId};
use throng::{NavMesh, NavMeshLink, NavMeshQueryFilter, Vec3};

use crate::scene::Surface;

/// Metres by which a link may be longer than at the stop, and still be entered.
const SLACK: f32 = 0.02;

/// A deck that is no more than this further from a link's end than other ground takes that end, in metres.
const FLUSH: f32 = 0.02;

/// Metres between the links that a wide one becomes, in radii.
const SPACING: f32 = 3.0;

/// A platform's timetable.
#[derive(Clone)]
pub struct Travel {
    /// The platform.
    pub surface: SurfaceId,
    start: Pose,
    points: Vec<Vec3>,
    speed: f64,
    wait: f64,
}

impl Travel {
    /// `None` for a surface that stays. It still has to be given its `surface`.
    pub(super) fn of(keys: &Surface, pose: Pose) -> Result<Option<Self>> {
        let Some(points) = &keys.travel else {
            ensure!(keys.speed.is_none() && keys.wait.is_none(), "`speed` and `wait` need `travel`");
            return Ok(None);
        };
        let points: Vec<_> = points.iter().map(|point| point.0).collect();
        let is_in_range = |point: &Vec3| point.abs().max_element() <= MAX_COORDINATE;
        ensure!(
            points.iter().all(is_in_range),
            "a point of `travel` is over {MAX_COORDINATE} m from the origin"
        );
        ensure!(points.iter().any(|&point| point != points[0]), "`travel` needs two points that differ");
        ensure!(
            keys.position.0 == Vec3::ZERO || keys.position.0 == points[0],
            "`position` differs from the first point of `travel`"
        );
        let (speed, wait) =
            (keys.speed.map_or(1.0, |speed| speed.0).into(), keys.wait.map_or(0.0, |wait| wait.0).into());
        let start = Pose::at(points[0]).with_rotation(pose.rotation);
        Ok(Some(Self { surface: SurfaceId::from_bits(0), start, points, speed, wait }))
    }

    /// It waits at its first point, goes to its last, waits there, and comes back.
    pub fn pose_at(&self, seconds: f64) -> Pose {
        let legs = || self.points.windows(2).map(|leg| (leg, f64::from(leg[0].distance(leg[1]))));
        let length: f64 = legs().map(|leg| leg.1).sum();
        let half = self.wait + length / self.speed;
        let gone = ((seconds % half - self.wait).max(0.0) * self.speed).min(length);
        let mut left = if seconds % (half * 2.0) < half { gone } else { length - gone };
        let mut position = self.points[0];
        for (leg, metres) in legs().filter(|leg| leg.1 > 0.0) {
            position =
                if left > 0.0 { leg[0].lerp(leg[1], (left / metres).min(1.0) as f32) } else { position };
            left -= metres;
        }
        Pose::at(position).with_rotation(self.start.rotation)
    }

    /// Where a point that is on the deck at the start is after `seconds`.
    pub fn carry(&self, point: Vec3, seconds: f64) -> Vec3 {
        point + (self.pose_at(seconds).position - self.points[0])
    }

    /// The distance from `point` to the deck at the stop where that is least, and the point in the deck's space.
    fn reach(&self, mesh: &NavMesh, point: Vec3) -> Option<(f32, Vec3)> {
        let data = &mesh.surface(self.surface)?.data;
        let filter = NavMeshQueryFilter::default().with_agent_type(data.settings().agent_type);
        let mut deck = NavMesh::new();
        deck.add_surface(throng::nav::NavMeshSurface::from(data.clone()).with_pose(Pose::IDENTITY)).ok()?;
        let stops = [self.points[0], self.points[self.points.len() - 1]].into_iter();
        let locals = stops.map(|stop| self.start.rotation.inverse().mul_vec3(point - stop));
        let reached = locals
            .filter_map(|local| Some((deck.locate(local, &filter).ok()?.position.distance(local), local)));
        reached.min_by(|a, b| a.0.total_cmp(&b.0))
    }
}

/// The links that `link` stands for. An end that is nearer to a platform at one of its stops than to other ground is
/// on that platform. `fixed` is the mesh without them.
pub(super) fn dock(
    link: &NavMeshLink,
    travels: &[Travel],
    mesh: &NavMesh,
    fixed: &NavMesh,
) -> Result<Vec<NavMeshLink>> {
    let mut bakes: Vec<_> = mesh.surfaces().map(|(_, surface)| surface.data.settings()).collect();
    bakes.sort_by_key(|bake| bake.agent_type);
    bakes.dedup_by_key(|bake| bake.agent_type);
    let mut links = Vec::new();
    for bake in bakes {
        let filter = NavMeshQueryFilter::default().with_agent_type(bake.agent_type);
        let on_deck = |point: Vec3| {
            let ground =
                fixed.locate(point, &filter).map_or(f32::INFINITY, |ground| ground.position.distance(point));
            let suits = |travel: &&Travel| {
                mesh.surface(travel.surface)
                    .is_some_and(|on| on.data.settings().agent_type == bake.agent_type)
            };
            let decks = travels
                .iter()
                .filter(suits)
                .filter_map(|travel| Some((travel.reach(mesh, point)?, travel.surface)));
            let nearest = decks
                .filter(|((distance, _), _)| *distance <= ground + FLUSH)
                .min_by(|a, b| a.0.0.total_cmp(&b.0.0));
            nearest.map_or((point, None), |((_, local), platform)| (local, Some(platform)))
        };
        if [link.from, link.to].into_iter().all(|end| on_deck(end).1.is_none()) {
            continue;
        }
        // The ends of a wide link cannot move apart, so it becomes several.
        let spacing = (bake.radius * SPACING).max(0.1);
        let (across, each_side) =
            ((link.to - link.from).cross(Vec3::Y).normalize_or(Vec3::X), (link.width * 0.5 / spacing) as i32);
        if each_side > 0 && link.capacity.is_some() {
            bail!("a link to a surface that travels cannot have both a `capacity` and a `width` for several");
        }
        for offset in (-each_side..=each_side).map(|index| across * (index as f32 * spacing)) {
            let mut docked = link
                .clone()
                .with_width(0.0)
                .with_agent_type(bake.agent_type)
                .with_max_length(link.from.distance(link.to) + SLACK);
            ((docked.from, docked.from_platform), (docked.to, docked.to_platform)) =
                (on_deck(link.from + offset), on_deck(link.to + offset));
            links.extend((offset == Vec3::ZERO || docked.has_platform()).then_some(docked));
        }
    }
    Ok(if links.is_empty() { vec![link.clone()] } else { links })
}
