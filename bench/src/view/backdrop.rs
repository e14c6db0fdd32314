//! Everything in a picture but the agents.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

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

/// The part of a convex outline that is below a height, or above it if `up` is -1.
fn below(outline: &[Vec3], up: f32, height: f32) -> Vec<Vec3> {
    let mut kept = Vec::new();
    for (&a, &b) in outline.iter().zip(outline.iter().cycle().skip(1)) {
        let [has_a, has_b] = [a, b].map(|corner| up * corner.y <= up * height);
        kept.extend(has_a.then_some(a));
        kept.extend((has_a != has_b).then(|| a.lerp(b, (height - a.y) / (b.y - a.y))));
    }
    kept
}

impl Backdrop {
    /// The floors and links of `mesh`.
    pub fn of_mesh(mesh: &NavMesh) -> Self {
        Self::of_heights(mesh, f32::NEG_INFINITY..=f32::INFINITY)
    }

    /// The ground within these heights, and the links that have an end there.
    pub fn of_heights(mesh: &NavMesh, heights: RangeInclusive<f32>) -> Self {
        let triangles = mesh.triangles();
        let bounds = Bounds::around(triangles.iter().flat_map(|triangle| triangle.vertices));
        let (lowest, span) = bounds.map_or((0.0, 1.0), |bounds| (bounds.min.y, bounds.size().y.max(4.0)));
        let mut bands: BTreeMap<(u8, u8), Vec<[Vec3; 3]>> = BTreeMap::new();
        for triangle in triangles {
            let part = below(&below(&triangle.vertices, 1.0, *heights.end()), -1.0, *heights.start());
            for corners in (2..part.len()).map(|last| [part[0], part[last - 1], part[last]]) {
                let height = corners.iter().map(|corner| corner.y - lowest).sum::<f32>() / 3.0;
                let band = (height / span * HEIGHT_BANDS) as u8;
                bands.entry((band, triangle.area)).or_default().push(corners);
            }
        }
        let layers = bands.into_iter().map(|((band, area), triangles)| Layer {
            colour: palette::floor(area, f32::from(band) / HEIGHT_BANDS),
            triangles,
        });
        let links = mesh.links().filter_map(|(id, link)| Some((link, mesh.link_ends(id)?)));
        let links = links.filter(|(_, ends)| ends.iter().any(|end| heights.contains(&end.y)));
        let links = links.flat_map(|(link, [from, to])| {
            // A baked link is drawn as a row of lines, which shows how much of its ledge it covers.
            let gaps = if link.baked_with().is_some() { (link.width / 0.5).ceil() } else { 0.0 };
            let step = (to - from).cross(Vec3::Y).normalize_or_zero() * link.width / gaps.max(1.0);
            (0..=gaps as u32).map(move |line| step * (line as f32 - gaps / 2.0)).map(move |offset| Fixture {
                kind: FixtureKind::Link,
                from: (from + offset).into(),
                to: (to + offset).into(),
                start: 0,
                end: None,
            })
        });
        Self { layers: layers.collect(), fixtures: links.collect() }
    }

    /// Whether there is no ground to draw.
    pub fn is_empty(&self) -> bool {
        self.layers.is_empty()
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
