//! Where there is room for an agent to appear.

use std::collections::BTreeMap;

use glam::{IVec3, Vec3};

use crate::buckets::Buckets;

/// Bodies that all but touch are clear of each other, however their distance is rounded.
const SLACK: f32 = 0.999;

/// The space that an agent takes.
#[derive(Clone, Copy)]
pub struct Shape {
    pub position: Vec3,
    pub radius: f32,
    /// Of an upright cylinder. Without one it is a sphere.
    pub height: Option<f32>,
}

impl Shape {
    fn overlaps(&self, other: &Self) -> bool {
        let (offset, reach) = (other.position - self.position, (self.radius + other.radius) * SLACK);
        match (self.height, other.height) {
            (Some(own), Some(its)) => {
                offset.y < own && -offset.y < its && offset.with_y(0.0).length() < reach
            }
            _ => offset.length() < reach,
        }
    }

    fn extent(&self) -> Vec3 {
        Vec3::splat(self.radius).with_y(self.height.unwrap_or(0.0).max(self.radius))
    }
}

/// The bodies that are there: one grid for each class of sizes, so that a giant does not coarsen that of the rest.
#[derive(Default)]
pub struct Room(BTreeMap<[i32; 2], Grid>);

struct Grid {
    /// No shape in it reaches further from its position.
    extent: Vec3,
    cells: Buckets<Shape>,
}

impl Grid {
    fn cell(&self, point: Vec3) -> IVec3 {
        (point / (self.extent * 4.0)).floor().as_ivec3()
    }

    fn has_overlap(&self, shape: &Shape) -> bool {
        let reach = shape.extent() + self.extent;
        let cells = [self.cell(shape.position - reach), self.cell(shape.position + reach)];
        self.cells.any(cells, |other| shape.overlaps(other))
    }
}

impl Room {
    pub fn take(&mut self, shape: Shape) {
        let class = [shape.extent().x, shape.extent().y].map(|metres| libm::frexpf(metres).1);
        let [wide, high] = class.map(|exponent| libm::ldexpf(1.0, exponent));
        let grid = self
            .0
            .entry(class)
            .or_insert_with(|| Grid { extent: Vec3::new(wide, high, wide), cells: Buckets::default() });
        grid.cells.add(grid.cell(shape.position), shape);
    }

    pub fn is_free(&self, shape: &Shape) -> bool {
        !self.0.values().any(|grid| grid.has_overlap(shape))
    }
}
