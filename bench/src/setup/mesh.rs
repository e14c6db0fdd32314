//! Bakes a scene's surfaces and joins them with its links.

use anyhow::{Context, Result, ensure};
use throng::nav::{NavMeshModifierVolume, NavMeshSurface, Volume};
use throng::{AgentSettings, AgentType, LinkId, Movement, NavMesh, NavMeshBuildSettings, NavMeshLink};

use super::settings::Areas;
use super::travel::{Travel, dock};
use super::{each, place};
use crate::scene::{Bounds, Geometry, Link, Scene, Surface};

/// The scene's mesh, if it has a level. Gives each of `groups` the agent type of its size, and lists its platforms in `travels`.
pub fn build(
    scene: &Scene,
    areas: &Areas,
    groups: &mut [AgentSettings],
    travels: &mut Vec<Travel>,
) -> Result<Option<NavMesh>> {
    if !scene.has_level() {
        return Ok(None);
    }
    let volumes = each("volume", &scene.volumes, |volume| {
        let bounds = Bounds::checked(volume.min.0, volume.max.0).map_err(anyhow::Error::msg)?;
        Ok(NavMeshModifierVolume::set_area(
            Volume::from_corners(bounds.min, bounds.max),
            areas.number(&volume.area)?,
        ))
    })?;
    let mut geometries = Vec::new();
    if let Some(level) = &scene.level {
        geometries.push((None, level, Geometry::load(level)?));
    }
    let further =
        each("surface", &scene.surfaces, Geometry::load)?.into_iter().zip(&scene.surfaces).enumerate();
    geometries
        .extend(further.map(|(index, (geometry, keys))| (Some(place("surface", index)), keys, geometry)));

    let baked = geometries.iter().find_map(|(.., geometry)| match geometry {
        Geometry::Baked(data) => Some(data.settings().clone()),
        Geometry::Raw(..) => None,
    });
    let sizes = assign_types(scene, baked, groups)?;
    let mut mesh = NavMesh::new();
    for (name, keys, mut geometry) in geometries {
        match &mut geometry {
            Geometry::Raw(level, _) => level.volumes.extend_from_slice(&volumes),
            Geometry::Baked(_) => {
                ensure!(volumes.is_empty(), "[[volume]] cannot change a mesh that is baked already")
            }
        }
        for settings in &sizes {
            let added = add_surface(&mut mesh, keys, &geometry, settings, travels);
            match &name {
                Some(name) => added.with_context(|| name.clone())?,
                None => added?,
            }
        }
    }
    each("area", &scene.areas, |area| match area.cost {
        Some(cost) => Ok(mesh.set_area_cost(areas.number(&area.name)?, cost.0)?),
        None => Ok(()),
    })?;
    let mut fixed = mesh.clone();
    travels.iter().try_for_each(|travel| fixed.remove_surface(travel.surface).map(drop))?;
    let links =
        each("link", &scene.links, |link| Ok((link, add_link(&mut mesh, link, areas, travels, &fixed)?)))?;
    // The first question after an edit lists all links anew, so they are asked about together.
    each("link", &links, |(keys, added)| check_attached(&mesh, keys, added, travels))?;
    Ok(Some(mesh))
}

/// The settings of each mesh to bake: one for each size of walker, unless the size is fixed.
fn assign_types(
    scene: &Scene,
    baked: Option<NavMeshBuildSettings>,
    groups: &mut [AgentSettings],
) -> Result<Vec<NavMeshBuildSettings>> {
    let mut sizes: Vec<NavMeshBuildSettings> = Vec::from_iter(baked.clone());
    for group in groups.iter_mut().filter(|group| group.movement != Movement::Fly) {
        let mut own = NavMeshBuildSettings::default();
        (own.radius, own.height) = (group.radius, group.height);
        let mut wanted = baked.clone().unwrap_or_else(|| scene.bake.settings(own));
        let known = sizes.iter().find(|size| (size.radius, size.height) == (wanted.radius, wanted.height));
        let agent_type = match known {
            Some(size) => size.agent_type,
            None => {
                wanted.agent_type = AgentType(u16::try_from(sizes.len()).context("too many sizes of agent")?);
                sizes.push(wanted.clone());
                wanted.agent_type
            }
        };
        group.filter = group.filter.clone().with_agent_type(agent_type);
    }
    if sizes.is_empty() {
        sizes.push(scene.bake.settings(NavMeshBuildSettings::default()));
    }
    Ok(sizes)
}

fn add_surface(
    mesh: &mut NavMesh,
    keys: &Surface,
    geometry: &Geometry,
    settings: &NavMeshBuildSettings,
    travels: &mut Vec<Travel>,
) -> Result<()> {
    let mut surface = NavMeshSurface::from(geometry.bake(&settings.clone().with_joinable(keys.join))?);
    ensure!(keys.join || keys.join_margin.is_none(), "`join_margin` needs `join = true`");
    ensure!(
        !(keys.join && keys.travel.is_some()),
        "a surface with `travel` cannot have `join`: only links lead onto it"
    );
    surface.join = keys.join;
    surface.join_margin = keys.join_margin.map_or(surface.join_margin, |metres| metres.0);
    if keys.pose() != throng::nav::Pose::default() {
        surface.pose = keys.pose();
    }
    surface.route_layers = keys.route_layers.unwrap_or(surface.route_layers);
    let Some(mut travel) = Travel::of(keys, surface.pose)? else {
        return Ok(mesh.add_surface(surface).map(drop)?);
    };
    travel.surface = mesh.add_surface(surface.with_platform(true).with_pose(travel.pose_at(0.0)))?;
    travels.push(travel);
    Ok(())
}

fn add_link(
    mesh: &mut NavMesh,
    keys: &Link,
    areas: &Areas,
    travels: &[Travel],
    fixed: &NavMesh,
) -> Result<Vec<LinkId>> {
    let mut link = NavMeshLink::new(keys.from.0, keys.to.0);
    link.two_way = keys.two_way.unwrap_or(link.two_way);
    link.width = keys.width.map_or(link.width, |width| width.0);
    link.capacity = keys.capacity.or(link.capacity);
    link.duration = keys.duration.map(|seconds| seconds.0).or(link.duration);
    link.cost = keys.cost.map(|cost| cost.0).or(link.cost);
    if let Some(name) = &keys.area {
        link.area = areas.number(name)?;
    }
    dock(&link, travels, mesh, fixed)?.into_iter().map(|link| Ok(mesh.add_link(link)?)).collect()
}

fn check_attached(mesh: &NavMesh, keys: &Link, added: &[LinkId], travels: &[Travel]) -> Result<()> {
    let is_attached = added.iter().any(|&id| mesh.is_link_attached(id));
    let hint = if travels.is_empty() {
        ""
    } else {
        "; a surface that travels docks only at its first and last point"
    };
    ensure!(is_attached, "an end is too far from the mesh: {} or {}{hint}", keys.from.0, keys.to.0);
    Ok(())
}
