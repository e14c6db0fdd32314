//! Settings from dictionaries, whose keys are the names that they have in Rust.

use anyhow::Result;
use godot::prelude::*;
use throng::{
    AgentSettings, AgentType, AvoidanceLayers, Body, CrowdSettings, Formation, GroupSettings, Movement,
    NavMeshBuildSettings, NavMeshQueryFilter, Preset,
};

use crate::keys::{Keys, read_fields};

pub fn filter(keys: &mut Keys, old: &NavMeshQueryFilter) -> Result<NavMeshQueryFilter> {
    Ok(old
        .clone()
        .with_agent_type(AgentType(keys.or("agent_type", old.agent_type().0)?))
        .with_route_layers(keys.or("route_layers", old.route_layers())?)
        .with_area_mask(keys.or("area_mask", old.area_mask())?))
}

/// What is not given stays as in `old`, or is the preset's default.
pub fn agent(given: &VarDictionary, old: Option<AgentSettings>) -> Result<AgentSettings> {
    const PRESETS: [(&str, Preset); 3] =
        [("default", Preset::Default), ("pedestrian", Preset::Pedestrian), ("orca", Preset::Orca)];
    const MOVEMENTS: [(&str, Movement); 3] =
        [("walk", Movement::Walk), ("free", Movement::Free), ("fly", Movement::Fly)];
    Keys::read(given, |keys| {
        let preset = keys.choice("preset", &PRESETS)?;
        let mut new = old.unwrap_or_else(|| AgentSettings::from_preset(preset.unwrap_or_default()));
        new.preset = preset.unwrap_or(new.preset);
        new.movement = keys.choice("movement", &MOVEMENTS)?.unwrap_or(new.movement);
        new.body = keys.choice("body", &[("crowd", Body::Crowd), ("host", Body::Host)])?.unwrap_or(new.body);
        read_fields!(
            keys,
            new,
            radius,
            height,
            base_offset,
            speed,
            acceleration,
            angular_speed,
            stopping_distance
        );
        read_fields!(keys, new, auto_brake, auto_repath, auto_traverse_links, reroute_round_jams, holds_post);
        read_fields!(keys, new, avoidance, immovable, priority, neighbours, neighbour_range, time_horizon);
        read_fields!(keys, new, wall_time_horizon, vehicle, turning_radius);
        new.avoidance_layers = AvoidanceLayers(keys.or("avoidance_layers", new.avoidance_layers.0)?);
        new.avoidance_mask = AvoidanceLayers(keys.or("avoidance_mask", new.avoidance_mask.0)?);
        new.filter = filter(keys, &new.filter)?;
        Ok(new)
    })
}

pub fn bake(given: &VarDictionary) -> Result<NavMeshBuildSettings> {
    Keys::read(given, |keys| {
        let mut new = NavMeshBuildSettings::default();
        read_fields!(keys, new, radius, height, climb, slope, min_region_area, height_mesh);
        read_fields!(keys, new, drop_height, jump_distance, joinable);
        new.agent_type = AgentType(keys.or("agent_type", 0)?);
        (new.cell_size, new.cell_height) = (keys.unless_zero("cell_size")?, keys.unless_zero("cell_height")?);
        new.tile_size = keys.unless_zero("tile_size")?;
        new.validate()?;
        Ok(new)
    })
}

pub fn crowd(given: &VarDictionary) -> Result<CrowdSettings> {
    Keys::read(given, |keys| {
        let mut new = CrowdSettings::default().with_keep_left(keys.or("keep_left", false)?);
        new.threads = keys.unless_zero::<u16>("threads")?.map(usize::from);
        new.search_budget = keys.unless_zero("search_budget")?;
        Ok(new)
    })
}

pub fn group(given: &VarDictionary) -> Result<GroupSettings> {
    use Formation::{Column, Grid, Keep, Line, Loose, Offsets, Wedge};
    Keys::read(given, |keys| {
        let offsets = keys.or("offsets", PackedVector2Array::new())?;
        let offsets = Offsets(offsets.as_slice().iter().map(|offset| [offset.x, offset.y]).collect());
        let shapes = [("loose", Loose), ("grid", Grid), ("line", Line), ("column", Column), ("wedge", Wedge)];
        let formations = [&shapes[..], &[("keep", Keep), ("offsets", offsets)]].concat();
        let mut new = GroupSettings::default().with_keep_pace(keys.or("keep_pace", true)?);
        new.formation = keys.choice("formation", &formations)?.unwrap_or_default();
        (new.spacing, new.files) = (keys.unless_zero("spacing")?, keys.unless_zero("files")?);
        Ok(new)
    })
}
