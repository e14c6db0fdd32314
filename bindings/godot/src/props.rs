//! Surfaces, links, carvers and obstacles. Each `set_` call adds one for an id of 0, and returns the id.

use anyhow::{Context, Result};
use godot::prelude::*;
use throng::nav::{CarveMode, NavMeshSurface};
use throng::{
    AvoidanceLayers, Carver, CarverId, Keep, LinkId, NavMeshLink, Obstacle, ObstacleId, Outline, Pose,
    SurfaceId, Vec3, Volume,
};

use crate::keys::{Keys, read_fields};
use crate::mesh::ThrongMesh;
use crate::server::ThrongServer;
use crate::values::{done, point, points, pose, told};

fn place(keys: &mut Keys) -> Result<Pose> {
    Ok(pose(keys.or("position", Vector3::ZERO)?, keys.or("rotation", Quaternion::IDENTITY)?))
}

fn platform(keys: &mut Keys, key: &'static str) -> Result<Option<SurfaceId>> {
    Ok(keys.unless_zero::<i64>(key)?.map(|id| SurfaceId::from_bits(id as u64)))
}

fn carver(keys: &mut Keys) -> Result<Carver> {
    let (place, height) = (place(keys)?, keys.or("height", 2.0)?);
    let (corners, radius) = (keys.or("vertices", PackedVector3Array::new())?, keys.or("radius", 0.5)?);
    let volume = match keys.unless_zero::<Vector3>("size")? {
        Some(size) => Volume::cuboid(Vec3::ZERO, point(size)),
        None if corners.is_empty() => Volume::cylinder(Vec3::ZERO, radius, height),
        None => Volume::outline(points(&corners), height),
    };
    let mode = if keys.or("only_when_stationary", false)? {
        CarveMode::WhenStationary
    } else {
        CarveMode::WhileMoving
    };
    let middle = place.position + place.rotation * volume.pose().position;
    let mut carver =
        Carver::from(volume.with_pose(Pose::at(middle).with_rotation(place.rotation))).with_mode(mode);
    read_fields!(keys, carver, move_threshold, stationary_time, enabled);
    carver.platform = platform(keys, "platform")?;
    Ok(carver)
}

fn obstacle(keys: &mut Keys) -> Result<Obstacle> {
    let (center, height) = (point(keys.or("position", Vector3::ZERO)?), keys.or("height", 2.0)?);
    let (corners, radius) = (keys.or("vertices", PackedVector3Array::new())?, keys.or("radius", 0.5)?);
    let keep = if keys.or("keep_in", false)? { Keep::In } else { Keep::Out };
    let (layers, velocity) = (keys.or("avoidance_layers", 1)?, point(keys.or("velocity", Vector3::ZERO)?));
    let obstacle = match (corners.is_empty(), keys.or("sphere", false)?) {
        (false, _) => Obstacle::outline(Outline::new(points(&corners), height, keep)?),
        (true, true) => Obstacle::sphere(center, radius).with_velocity(velocity),
        (true, false) => Obstacle::disc(center, radius, height).with_velocity(velocity),
    };
    Ok(obstacle.with_layers(AvoidanceLayers(layers)))
}

fn link(keys: &mut Keys) -> Result<NavMeshLink> {
    let mut link =
        NavMeshLink::new(point(keys.or("from", Vector3::ZERO)?), point(keys.or("to", Vector3::ZERO)?));
    read_fields!(keys, link, width, two_way, area, enabled, route_layers);
    (link.cost, link.capacity) = (keys.unless_zero("cost")?, keys.unless_zero("capacity")?);
    (link.duration, link.max_length) = (keys.unless_zero("duration")?, keys.unless_zero("max_length")?);
    (link.from_platform, link.to_platform) =
        (platform(keys, "from_platform")?, platform(keys, "to_platform")?);
    Ok(link)
}

/// Adds `$value` for an id of 0, and replaces the old one otherwise.
macro_rules! set_or_add {
    ($owner:expr, $id:ident as $kind:ident, $add:ident, $set:ident, $value:expr) => {
        if $id == 0 {
            Ok($owner.$add($value)?.to_bits() as i64)
        } else {
            Ok($owner.$set($kind::from_bits($id as u64), $value).map(|()| $id)?)
        }
    };
}

#[godot_api(secondary)]
impl ThrongServer {
    /// Changes a surface, or with an id of 0 adds one, and returns its id. The keys are `position`, `rotation`,
    /// `route_layers`, `enabled`, `is_platform`, `join` and `join_margin`.
    #[func]
    fn set_surface(&mut self, id: i64, mesh: Option<Gd<ThrongMesh>>, settings: VarDictionary) -> i64 {
        told("set_surface", || {
            let data = mesh.context("the mesh is null")?.bind().data()?;
            let surface = Keys::read(&settings, |keys| {
                let mut surface = NavMeshSurface::from(data).with_pose(place(keys)?);
                read_fields!(keys, surface, route_layers, enabled, is_platform, join, join_margin);
                Ok(surface)
            })?;
            set_or_add!(self.crowd.nav_mesh_mut(), id as SurfaceId, add_surface, set_surface, surface)
        })
    }

    /// Takes a surface out.
    #[func]
    fn remove_surface(&mut self, id: i64) -> bool {
        done("remove_surface", || {
            Ok(self.crowd.nav_mesh_mut().remove_surface(SurfaceId::from_bits(id as u64)).map(drop)?)
        })
    }

    /// The same for a link. The keys are the fields of Rust's `NavMeshLink`, where 0 stands for none.
    #[func]
    fn set_link(&mut self, id: i64, settings: VarDictionary) -> i64 {
        told("set_link", || {
            set_or_add!(
                self.crowd.nav_mesh_mut(),
                id as LinkId,
                add_link,
                set_link,
                Keys::read(&settings, link)?
            )
        })
    }

    /// Takes a link out.
    #[func]
    fn remove_link(&mut self, id: i64) -> bool {
        done("remove_link", || {
            Ok(self.crowd.nav_mesh_mut().remove_link(LinkId::from_bits(id as u64)).map(drop)?)
        })
    }

    /// The same for a hole in the mesh: a box of `size`, a cylinder of `radius` and `height`, or `vertices` that rise by
    /// `height`, about `position` and `rotation`. It may be `enabled`, `only_when_stationary`, and on a `platform`.
    #[func]
    fn set_carver(&mut self, id: i64, settings: VarDictionary) -> i64 {
        told("set_carver", || {
            set_or_add!(
                self.crowd.nav_mesh_mut(),
                id as CarverId,
                add_carver,
                set_carver,
                Keys::read(&settings, carver)?
            )
        })
    }

    /// Takes a carver out.
    #[func]
    fn remove_carver(&mut self, id: i64) -> bool {
        done("remove_carver", || {
            Ok(self.crowd.nav_mesh_mut().remove_carver(CarverId::from_bits(id as u64)).map(drop)?)
        })
    }

    /// Whether such a carver would cut one of the points off from another. It changes nothing.
    #[func]
    fn would_cut_off(&self, settings: VarDictionary, positions: PackedVector3Array) -> bool {
        told("would_cut_off", || {
            let carver = Keys::read(&settings, carver)?;
            Ok(self.crowd.nav_mesh().would_cut_off(
                &carver.volume,
                points(&positions),
                &Default::default(),
            )?)
        })
    }

    /// The same for something to steer round: a disc or a `sphere` of `radius` at `position` with a `velocity`, or
    /// `vertices` that agents keep out of, or with `keep_in` in. It has a `height` and `avoidance_layers`.
    #[func]
    fn set_obstacle(&mut self, id: i64, settings: VarDictionary) -> i64 {
        told("set_obstacle", || {
            set_or_add!(
                self.crowd,
                id as ObstacleId,
                add_obstacle,
                set_obstacle,
                &Keys::read(&settings, obstacle)?
            )
        })
    }

    /// Takes an obstacle out.
    #[func]
    fn remove_obstacle(&mut self, id: i64) -> bool {
        done("remove_obstacle", || Ok(self.crowd.remove_obstacle(ObstacleId::from_bits(id as u64))?))
    }
}
