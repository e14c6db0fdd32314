//! Whether a body can get from a ledge to a landing: level through the air, and then straight down.

use std::cell::OnceCell;

use glam::{Vec2, Vec3};
use smallvec::SmallVec;

use crate::bake::gather::{Kind, TileInput};
use crate::data::Cells;
use crate::math::{clip, flat, max, min};
use crate::{Bounds, NavMeshBuildSettings};

/// Lengths below this, in metres, are rounding.
const TOUCH: f32 = 2e-3;

type Triangle = ([Vec3; 3], Kind);

/// The level's geometry round one tile.
pub(super) struct Air<'a> {
    inputs: &'a [&'a TileInput<'a>],
    settings: &'a NavMeshBuildSettings,
    /// Made when first needed, as most tiles have no ledge.
    index: OnceCell<(Vec<Triangle>, Cells)>,
}

impl<'a> Air<'a> {
    pub fn new(inputs: &'a [&'a TileInput<'a>], settings: &'a NavMeshBuildSettings) -> Self {
        Self { inputs, settings, index: OnceCell::new() }
    }

    /// For a line that stands for `width` metres of a ledge.
    pub fn allows(&self, from: Vec3, to: Vec3, width: f32, is_jump: bool) -> bool {
        let settings = self.settings;
        let (length, radius) = (flat(to - from).length(), max(settings.radius - TOUCH, TOUCH));
        let near = self.triangles_along(from, to, max(radius, width));
        let meets = |bounds: Bounds| near.iter().any(|(triangle, _)| !within(triangle, bounds).is_empty());
        let (high, low) = (max(from.y, to.y), min(from.y, to.y));
        let head = high - settings.lift() + settings.height - TOUCH;
        // The feet must clear the ground but for its rounding. Beside them it may rise by a step.
        let feet = (min(width / 2.0, radius), 2.0 * settings.voxel_height());
        for (half, rise) in [feet, (max(radius, width / 2.0), settings.step())] {
            let flight = Bounds::new([0.0, high + rise, -half], [length + half, head, half]);
            let fall = Bounds::new([length - half, to.y + rise, -half], [length + half, head, half]);
            if meets(flight) || !is_jump && meets(fall) {
                return false;
            }
        }

        let underfoot = Bounds::new(
            [0.0, if is_jump { low } else { high } - settings.step(), -TOUCH],
            [length, head, TOUCH],
        );
        let ground = near.iter().map(|(triangle, kind)| (within(triangle, underfoot), *kind));
        let mut ground: Vec<(Bounds, Kind)> = ground.filter(|(part, _)| !part.is_empty()).collect();
        ground.sort_by(|a, b| a.0.min.x.total_cmp(&b.0.min.x));
        let (mut covered, mut gap) = (0.0, None);
        for (part, _) in &ground {
            if part.min.x > covered + TOUCH {
                gap = Some((gap.map_or(covered, |(start, _)| start), part.min.x));
            }
            covered = max(covered, part.max.x);
        }
        // The edge of a floor plan is a wall, though it has no triangles.
        ground.iter().all(|&(_, kind)| kind != Kind::Plan)
            && (!is_jump || gap.is_some_and(|(start, end)| end - start <= settings.jump_distance + TOUCH))
            && !self.crosses_a_hole(from, to)
    }

    /// Whether the way passes through a baked obstacle or a cutout.
    fn crosses_a_hole(&self, from: Vec3, to: Vec3) -> bool {
        let corner = to.with_y(from.y);
        let steps = (from.distance(to) / self.settings.voxel_width()).ceil() * 2.0;
        let leg =
            move |a: Vec3, b: Vec3| (1..steps as u32).map(move |step| a + (b - a) * (step as f32 / steps));
        let extent = Bounds::of([from, to]);
        let cutters = self.inputs.iter().flat_map(|input| &input.cutters);
        let mut holes = cutters.filter(|cutter| cutter.bounds.intersects(&extent) && cutter.is_valid_hole());
        holes.any(|hole| leg(from, corner).chain(leg(corner, to)).any(|point| hole.covers(point)))
    }

    /// The triangles near a line, with x along it from its start, z across it, and their own y.
    fn triangles_along(&self, from: Vec3, to: Vec3, margin: f32) -> Vec<Triangle> {
        let (triangles, cells) = self.index.get_or_init(|| self.index());
        let extent = Bounds::of([from, to]).grown(Vec3::new(
            2.0 * margin,
            self.settings.height + self.settings.step(),
            2.0 * margin,
        ));
        let mut numbers: Vec<usize> = cells.within(flat(extent.min), flat(extent.max)).collect();
        numbers.sort_unstable();
        numbers.dedup();
        let heading: Vec2 = flat(to - from).normalize();
        let seen = |corner: Vec3| {
            Vec3::new(heading.dot(flat(corner - from)), corner.y, heading.perp_dot(flat(corner - from)))
        };
        let near = numbers.into_iter().map(|number| triangles[number]);
        near.filter(|(corners, _)| Bounds::of(*corners).intersects(&extent))
            .map(|(corners, kind)| (corners.map(seen), kind))
            .collect()
    }

    fn index(&self) -> (Vec<Triangle>, Cells) {
        let mut numbers: Vec<(u32, u32)> =
            self.inputs.iter().flat_map(|input| &input.triangles).copied().collect();
        numbers.sort_unstable();
        numbers.dedup();
        let triangle = |(part, triangle): (u32, u32)| {
            let part = &self.inputs[0].parts[part as usize];
            (part.triangle(triangle), part.kind)
        };
        let triangles: Vec<Triangle> = numbers.into_iter().map(triangle).collect();
        let boxes: Vec<Bounds> = triangles.iter().map(|(corners, _)| Bounds::of(*corners)).collect();
        let corner = |[x, z]: [i32; 2], end: f32| {
            (Vec3::new(x as f32, 0.0, z as f32) + end) * self.settings.tile_width()
        };
        let extent =
            Bounds::of(self.inputs.iter().flat_map(|input| [0.0, 1.0].map(|end| corner(input.cell, end))));
        (triangles, Cells::new(extent, &boxes))
    }
}

/// The box round the part of a triangle that is inside `bounds`.
fn within(triangle: &[Vec3; 3], bounds: Bounds) -> Bounds {
    if !Bounds::of(*triangle).intersects(&bounds) {
        return Bounds::EMPTY;
    }
    let mut inside: SmallVec<[Vec3; 10]> = SmallVec::from_slice(triangle);
    for axis in 0..3 {
        inside = clip(&inside, |point| bounds.min[axis] - point[axis]);
        inside = clip(&inside, |point| point[axis] - bounds.max[axis]);
    }
    Bounds::of(inside)
}
