//! A scene's true walls, for peers that know no mesh.

use std::str::FromStr;

use glam::Vec2;
use throng::nav::Pose;
use wkt::Wkt;

use crate::scene::Scene;

/// Closed outlines in x and z, solid on the left. `None` unless the level is a plain WKT floor.
pub fn of_scene(scene: &Scene) -> Option<Vec<Vec<[f32; 2]>>> {
    if !scene.has_level() {
        return Some(Vec::new());
    }
    let level =
        scene.level.as_ref().filter(|level| level.boxes.is_empty() && level.pose() == Pose::default())?;
    let text = level.wkt.clone().or_else(|| std::fs::read_to_string(level.file.as_ref()?).ok())?;
    let polygons = match Wkt::<f32>::from_str(&text).ok().filter(|_| scene.surfaces.is_empty())? {
        Wkt::Polygon(polygon) => vec![polygon],
        Wkt::MultiPolygon(several) => several.polygons().to_vec(),
        _ => return None,
    };
    let scale = level.scale.map_or(1.0, |scale| scale.0);
    let rings =
        polygons.iter().flat_map(|polygon| polygon.rings().iter().enumerate()).map(|(index, ring)| {
            let mut corners: Vec<[f32; 2]> =
                ring.coords().iter().map(|at| [at.x * scale, at.y * scale]).collect();
            corners.dedup();
            if corners.first() == corners.last() {
                corners.pop();
            }
            let twice_area: f32 = triples(&corners).map(|[a, b, _]| a.perp_dot(b)).sum();
            let is_hole = index > 0;
            if (twice_area > 0.0) != is_hole {
                corners.reverse();
            }
            corners
        });
    Some(rings.filter(|corners| corners.len() > 2).collect())
}

/// Whether every point inside `walls` can see every other.
pub fn are_convex(walls: &[Vec<[f32; 2]>]) -> bool {
    walls.len() < 2 && walls.iter().all(|ring| triples(ring).all(|[a, b, c]| (b - a).perp_dot(c - b) <= 0.0))
}

fn triples(ring: &[[f32; 2]]) -> impl Iterator<Item = [Vec2; 3]> {
    (0..ring.len()).map(|first| [0, 1, 2].map(|step| ring[(first + step) % ring.len()].into()))
}
