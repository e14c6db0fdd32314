//! Guesses why a level has little or no ground.

use glam::Vec3;

use super::gather::{Kind, Part};
use super::voxel::{is_ground, slope_cosine};
use crate::{Bounds, NavMeshBuildSettings, area};

/// The areas of a level's sheets, in square metres, that would be ground if each way were up.
struct Facing {
    up: f32,
    down: f32,
    along_z: f32,
    size: Vec3,
}

fn facing(parts: &[Part], settings: &NavMeshBuildSettings) -> Facing {
    let bounds = parts.iter().fold(Bounds::EMPTY, |bounds, part| bounds.union(part.bounds));
    let mut facing = Facing { up: 0.0, down: 0.0, along_z: 0.0, size: bounds.max - bounds.min };
    let cosine = slope_cosine(settings);
    for part in parts {
        for [a, b, c] in (0..part.triangles.len() as u32).map(|triangle| part.triangle(triangle)) {
            let area = (b - a).cross(c - a).length() * 0.5;
            let modelled = part.kind == Kind::Sheet;
            if is_ground([a, b, c], cosine) {
                facing.up += area;
            } else if modelled && is_ground([a, c, b], cosine) {
                facing.down += area;
            } else if modelled && is_ground([a, b, c].map(|p| Vec3::new(p.x, p.z, -p.y)), cosine) {
                facing.along_z += area;
            }
        }
    }
    facing
}

/// A likely mistake in the way the level was saved, with its fix.
pub(super) fn suspicion(parts: &[Part], settings: &NavMeshBuildSettings) -> Option<String> {
    let Facing { up, down, along_z, size } = facing(parts, settings);
    if along_z > 2.0 * up && along_z > down && size.z < size.y {
        Some(
            "most of its ground faces along Z, so it was probably saved with Z up; pass --z-up (Level::z_up)"
                .into(),
        )
    } else if down > 4.0 * up {
        Some(
            "its ground faces down, so its faces are probably wound clockwise; pass --flip (Level::flipped)"
                .into(),
        )
    } else if size.y > 95.0 * settings.height && size.x.max(size.z) > 250.0 * settings.height {
        Some(format!(
            "it measures {:.0} x {:.0} x {:.0}, so it may be in centimetres; if so, pass --scale 0.01 (Level::scaled)",
            size.x, size.y, size.z
        ))
    } else {
        None
    }
}

/// `largest` is the area of the largest island that was left out.
pub(super) fn nothing_walkable(parts: &[Part], settings: &NavMeshBuildSettings, largest: f32) -> String {
    let NavMeshBuildSettings { radius, height, slope, min_region_area, .. } = settings;
    let Facing { up, size, .. } = facing(parts, settings);
    let too_small = || {
        format!(
            "its largest island has {largest:.2} m² for an agent of radius {radius}, and min_region_area is \
             {min_region_area} m²; lower --min-region-area or --radius, or pass --scale if it is not in metres"
        )
    };
    if parts.iter().all(|part| part.triangles.is_empty()) {
        "it has no geometry".into()
    } else if parts.iter().all(|part| part.area == area::NOT_WALKABLE) {
        "every source has the area 1, which is not walkable".into()
    } else if let Some(suspicion) = suspicion(parts, settings) {
        if largest > 0.0 { format!("{suspicion}; otherwise {}", too_small()) } else { suspicion }
    } else if largest > 0.0 {
        too_small()
    } else if up == 0.0 {
        format!(
            "no face is within {slope} degrees of level; raise --slope, or pass --z-up if it was saved with Z up"
        )
    } else {
        format!(
            "it measures {} x {} m, and none of it has room for an agent of radius {radius} and \
             height {height}; lower --radius or --height, or pass --scale if it is not in metres",
            size.x, size.z
        )
    }
}
