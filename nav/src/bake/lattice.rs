//! Exact set operations on outlines with whole-number corners.

use i_triangle::i_overlay::core::fill_rule::FillRule;
use i_triangle::i_overlay::core::overlay::{Overlay, ShapeType};
use i_triangle::i_overlay::core::overlay_rule::OverlayRule;
use i_triangle::i_overlay::i_float::int::point::IntPoint;

pub(crate) type Point = IntPoint<i32>;
/// The inside is to the left of each edge.
pub(crate) type Outline = Vec<Point>;
/// Connected parts, each an outer outline and then its holes.
pub(crate) type Region = Vec<Vec<Outline>>;

/// Coordinates must stay below this, with room for an offset on top.
pub(crate) const RANGE: f64 = (1 << 29) as f64;

pub(crate) fn rectangle([x0, y0]: [i32; 2], [x1, y1]: [i32; 2]) -> Outline {
    vec![Point::new(x0, y0), Point::new(x1, y0), Point::new(x1, y1), Point::new(x0, y1)]
}

/// Twice the signed area of a triangle.
pub(crate) fn turn(a: Point, b: Point, c: Point) -> i64 {
    let from_a = |p: Point| (i64::from(p.x) - i64::from(a.x), i64::from(p.y) - i64::from(a.y));
    from_a(b).0 * from_a(c).1 - from_a(b).1 * from_a(c).0
}

pub(crate) fn anticlockwise(mut outline: Outline) -> Outline {
    if outline.windows(2).map(|pair| i128::from(turn(outline[0], pair[0], pair[1]))).sum::<i128>() < 0 {
        outline.reverse();
    }
    outline
}

#[cfg(any(feature = "movingai", feature = "wkt"))]
pub(crate) fn union<'a>(outlines: impl IntoIterator<Item = &'a Outline>) -> Region {
    combine(outlines, [], OverlayRule::Subject)
}

pub(crate) fn difference<'a>(
    kept: impl IntoIterator<Item = &'a Outline>,
    removed: impl IntoIterator<Item = &'a Outline>,
) -> Region {
    combine(kept, removed, OverlayRule::Difference)
}

pub(crate) fn intersection<'a>(
    a: impl IntoIterator<Item = &'a Outline>,
    b: impl IntoIterator<Item = &'a Outline>,
) -> Region {
    combine(a, b, OverlayRule::Intersect)
}

fn combine<'a>(
    subject: impl IntoIterator<Item = &'a Outline>,
    clip: impl IntoIterator<Item = &'a Outline>,
    rule: OverlayRule,
) -> Region {
    let mut overlay = Overlay::<i32>::new(64);
    subject
        .into_iter()
        .for_each(|outline| overlay.add_path_iter(outline.iter().copied(), ShapeType::Subject));
    clip.into_iter().for_each(|outline| overlay.add_path_iter(outline.iter().copied(), ShapeType::Clip));
    overlay.overlay(rule, FillRule::NonZero)
}
