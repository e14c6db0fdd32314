//! Taking over the polygons of a mesh that another tool has baked.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::contents::NavMeshData;
use super::face::{Corners, Face, Heights, MAX_CORNERS};
use super::tile::{BakedTile, TileGrid};
use crate::error::{InvalidValue, require, valid_area, valid_point};
use crate::limits::{MAX_OUTLINE_CORNERS, MAX_TILE_POLYGONS, MAX_TILES};
use crate::math::{clip, flat, magnitude, outward, plan_area, ring, weld_distance};
use crate::{BakeError, Bounds, NavMeshBuildSettings, Pose, area};

impl NavMeshData {
    /// Takes a finished mesh, such as an engine's own, as it is: convex polygons in either winding, each with its
    /// [`area`]. They are joined where their edges overlap, and nothing is taken off their rims.
    ///
    /// `settings` tells what they were baked for. Its `radius` is what carvers grow by, and its `climb` is the highest
    /// step between two polygons.
    ///
    /// ```
    /// # use {glam::Vec3, throng_nav::{NavMeshData, area}};
    /// let square = [Vec3::ZERO, Vec3::X * 9.0, Vec3::new(9.0, 0.0, 9.0), Vec3::Z * 9.0];
    /// let data = NavMeshData::from_polygons([(square, area::WALKABLE)], &Default::default())?;
    /// assert_eq!(data.islands()[0].area, 81.0);
    /// # Ok::<(), throng_nav::BakeError>(())
    /// ```
    ///
    /// # Errors
    /// [`BakeError::Source`] has the index of a polygon that is not convex or is out of range. Also if a setting is
    /// invalid, the mesh is too large, or no polygon has an area.
    pub fn from_polygons<C: IntoIterator<Item = impl Into<Vec3>>>(
        polygons: impl IntoIterator<Item = (C, u8)>,
        settings: &NavMeshBuildSettings,
    ) -> Result<Self, BakeError> {
        settings.validate()?;
        let grid = TileGrid { origin: Vec2::ZERO, size: Vec2::splat(settings.tile_width()) };
        let mut cells: BTreeMap<[i32; 2], (Vec<Face>, Heights)> = BTreeMap::new();
        for (index, (corners, area)) in polygons.into_iter().enumerate() {
            let mut corners: Vec<Vec3> = corners.into_iter().map(Into::into).collect();
            check(&mut corners, area).map_err(|cause| BakeError::Source { index, cause })?;
            if area == area::NOT_WALKABLE {
                continue;
            }
            let bounds = Bounds::of(corners.iter().copied());
            let ([low_x, low_z], [high_x, high_z]) =
                (grid.cell(flat(bounds.min)), grid.cell(flat(bounds.max)));
            let spanned = u64::from(high_x.abs_diff(low_x) + 1) * u64::from(high_z.abs_diff(low_z) + 1);
            if spanned.max(cells.len() as u64) > MAX_TILES as u64 {
                return Err(BakeError::TooLarge(format!(
                    "it has more than {MAX_TILES} tiles; raise tile_size"
                )));
            }
            for cell in (low_x..=high_x).flat_map(|x| (low_z..=high_z).map(move |z| [x, z])) {
                let part = within(&corners, grid.corners(cell));
                for first in (1..part.len().saturating_sub(1)).step_by(MAX_CORNERS - 2) {
                    let fan: Corners =
                        part[..1].iter().chain(&part[first..]).take(MAX_CORNERS).copied().collect();
                    if plan_area(&fan) > 0.0 {
                        let (faces, heights) = cells.entry(cell).or_default();
                        let mut face = heights.face(fan, area, &[]);
                        faces.extend(face.tidy().then_some(face));
                    }
                }
            }
        }
        let tiles = cells.into_iter().map(|(cell, (faces, mut heights))| {
            if faces.len() > MAX_TILE_POLYGONS {
                let cause = format!("it has more than {MAX_TILE_POLYGONS} polygons; lower tile_size");
                return Err(BakeError::Tile { tile: cell, cause });
            }
            heights.index(&faces, settings.step());
            let (hidden, heights) = (vec![false; faces.len()], Arc::new(heights));
            Ok(Arc::new(BakedTile { cell, inputs: 0, faces, hidden, heights, links: Vec::new() }))
        });
        // It has no rim and no links, as those are found from a level.
        let settings = settings.clone().with_joinable(false).with_drop_height(0.0).with_jump_distance(0.0);
        let data = Self::new(settings, Pose::IDENTITY, grid, tiles.collect::<Result<_, _>>()?);
        if data.polygon_count() == 0 {
            return Err(BakeError::NothingWalkable {
                likely_cause: "no polygon has an area, seen from above".into(),
            });
        }
        Ok(data)
    }
}

/// Also gives it our winding.
fn check(corners: &mut [Vec3], area: u8) -> Result<(), InvalidValue> {
    valid_area(area)?;
    let allowed = format_args!("from 3 to {MAX_OUTLINE_CORNERS}");
    require((3..=MAX_OUTLINE_CORNERS).contains(&corners.len()), "corners", corners.len(), allowed)?;
    corners.iter().try_for_each(|&corner| valid_point("corner", corner))?;
    if plan_area(corners) < 0.0 {
        corners.reverse();
    }
    let slack = 4.0 * weld_distance(magnitude(flat(corners[0])));
    let is_side = |(&a, &b): (&Vec3, &Vec3)| {
        let normal = outward(flat(a), flat(b));
        flat(a).distance(flat(b)) < slack
            || corners.iter().all(|&corner| normal.dot(flat(corner - a)) <= slack)
    };
    require(ring(corners).all(is_side), "polygon", corners[0].to_array(), "convex, seen from above")
}

/// The part of a convex polygon between a tile's corners.
fn within(corners: &[Vec3], [low, high]: [Vec2; 2]) -> Vec<Vec3> {
    let part: Vec<Vec3> = clip(corners, |point| low.x - point.x);
    let part: Vec<Vec3> = clip(&part, |point| point.x - high.x);
    let part: Vec<Vec3> = clip(&part, |point| low.y - point.z);
    clip(&part, |point| point.z - high.y)
}
