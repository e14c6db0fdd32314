//! Everything in a picture but the agents.

use std::collections::BTreeMap;

use glam::Vec3;
use serde::Serialize;
use throng_nav::NavMesh;

use super::palette::{self, Rgb};
use crate::scene::Bounds;

/// Shades between the lowest floor and the highest.
const HEIGHT_BANDS: f32 = 24.0;

/// The mesh before any carving, and the things that stand on it.
#[derive(Default)]
pub struct Backdrop {
    /// From the lowest to the highest, which is the order to draw them in.
    pub(super) layers: Vec<Layer>,
    /// Links, obstacles and exits.
    pub fixtures: Vec<Fixture>,
}

/// The triangles of one area within one band of heights.
pub(super) struct Layer {
    pub colour: Rgb,
    pub triangles: Vec<[Vec3; 3]>,
}

/// A link, an obstacle or an exit.
#[derive(Clone, Copy, Serialize)]
pub struct Fixture {
    /// What it is.
    pub kind: FixtureKind,
    /// A link's start, or the lowest corner of the box round the rest.
    pub from: [f32; 3],
    /// A link's end, or the highest corner.
    pub to: [f32; 3],
    /// The tick on which it appears.
    pub start: u64,
    /// The tick on which it goes, if it does.
    pub end: Option<u64>,
}

/// How a [`Fixture`] is drawn.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FixtureKind {
    /// A line between two points.
    Link,
    /// A rectangular obstacle.
    Box,
    /// A round obstacle.
    Disc,
    /// A rectangle that removes agents.
    Exit,
}

impl Backdrop {
    /// The floors and links of `mesh`.
    pub fn of_mesh(mesh: &NavMesh) -> Self {
        let triangles = mesh.triangles();
        let bounds = Bounds::around(triangles.iter().flat_map(|triangle| triangle.vertices));
        let (lowest, span) = bounds.map_or((0.0, 1.0), |bounds| (bounds.min.y, bounds.size().y.max(4.0)));
        let mut bands: BTreeMap<(u8, u8), Vec<[Vec3; 3]>> = BTreeMap::new();
        for triangle in triangles {
            let height = triangle.vertices.iter().map(|vertex| vertex.y - lowest).sum::<f32>() / 3.0;
            let band = (height / span * HEIGHT_BANDS) as u8;
            bands.entry((band, triangle.area)).or_default().push(triangle.vertices);
        }
        let layers = bands.into_iter().map(|((band, area), triangles)| Layer {
            colour: palette::floor(area, f32::from(band) / HEIGHT_BANDS),
            triangles,
        });
        let links = mesh.links().filter_map(|(link, _)| mesh.link_ends(link)).map(|[from, to]| Fixture {
            kind: FixtureKind::Link,
            from: from.into(),
            to: to.into(),
            start: 0,
            end: None,
        });
        Self { layers: layers.collect(), fixtures: links.collect() }
    }

    /// What to show of a run whose agents stayed in `crowd`: the whole mesh, unless they would be
    /// lost in it.
    pub(super) fn view(&self, crowd: Option<Bounds>) -> Bounds {
        let mesh =
            Bounds::around(self.layers.iter().flat_map(|layer| layer.triangles.as_flattened()).copied());
        let view = match (mesh, crowd) {
            (Some(mesh), Some(crowd)) if mesh.size().length() > 3.0 * crowd.size().length() + 100.0 => crowd,
            (Some(mesh), Some(crowd)) => mesh.union(crowd),
            (mesh, crowd) => mesh.or(crowd).unwrap_or(Bounds::new(Vec3::ZERO, Vec3::ZERO)),
        };
        view.grown(Vec3::splat(1.0 + 0.01 * view.size().length()))
    }
}
