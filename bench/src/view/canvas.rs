//! Draws world positions onto pixels.

use anyhow::{Context, Result};
use glam::{Vec2, Vec3, Vec3Swizzles};
use tiny_skia::{Color, FillRule, Paint, PathBuilder, Pixmap, Rect, Stroke, Transform};

use super::backdrop::{Backdrop, FixtureKind};
use super::palette::{self, Rgb};
use crate::scene::Bounds;

#[derive(Clone)]
pub struct Canvas {
    pub pixmap: Pixmap,
    origin: Vec2,
    pixels_per_metre: f32,
}

impl Canvas {
    /// The floors inside `view`, with the longer side `size` pixels long.
    pub fn new(backdrop: &Backdrop, view: Bounds, size: u16) -> Result<Self> {
        let pixels_per_metre = f32::from(size) / view.size().xz().max_element();
        let pixels = (view.size().xz() * pixels_per_metre).round().max(Vec2::splat(f32::from(size) / 8.0));
        let mut pixmap = Pixmap::new(pixels.x as u32, pixels.y as u32).context("the picture has no size")?;
        let [red, green, blue] = palette::BACKGROUND;
        pixmap.fill(Color::from_rgba8(red, green, blue, 255));
        let origin = (view.min + view.max).xz() / 2.0 - pixels / 2.0 / pixels_per_metre;
        let mut canvas = Self { pixmap, origin, pixels_per_metre };
        for layer in &backdrop.layers {
            let mut path = PathBuilder::new();
            for triangle in &layer.triangles {
                canvas.trace(&mut path, *triangle);
                path.close();
            }
            // Smoothed edges would leave seams between the layers.
            canvas.fill(path, &Paint { anti_alias: false, ..paint(layer.colour, 255) });
        }
        Ok(canvas)
    }

    /// The links, obstacles and exits that exist at `tick`.
    pub fn fixtures(&mut self, backdrop: &Backdrop, tick: u64) {
        for fixture in
            backdrop.fixtures.iter().filter(|f| f.start <= tick && f.end.is_none_or(|end| tick < end))
        {
            let ends = [fixture.from, fixture.to].map(Vec3::from);
            let [low, high] = ends.map(|end| self.pixel(end));
            let mut path = PathBuilder::new();
            match (fixture.kind, Rect::from_ltrb(low.x, low.y, high.x, high.y)) {
                (FixtureKind::Link, _) => self.line(ends, palette::LINK, 255, 2.0),
                (FixtureKind::Disc, Some(rect)) => path.push_oval(rect),
                (_, Some(rect)) => path.push_rect(rect),
                (_, None) => {}
            }
            let is_exit = matches!(fixture.kind, FixtureKind::Exit);
            self.fill(path, &if is_exit { paint(palette::EXIT, 50) } else { paint(palette::OBSTACLE, 220) });
        }
    }

    /// A line through `points`, `width` pixels wide.
    pub fn line(&mut self, points: impl IntoIterator<Item = Vec3>, colour: Rgb, opacity: u8, width: f32) {
        let mut path = PathBuilder::new();
        self.trace(&mut path, points);
        if let Some(path) = path.finish() {
            let stroke = Stroke { width, ..Stroke::default() };
            self.pixmap.stroke_path(&path, &paint(colour, opacity), &stroke, Transform::identity(), None);
        }
    }

    /// A disc of `radius` metres, or of the smallest size that can be seen.
    pub fn disc(&mut self, centre: Vec3, radius: f32, colour: Rgb) {
        let (centre, mut path) = (self.pixel(centre), PathBuilder::new());
        path.push_circle(centre.x, centre.y, (radius * self.pixels_per_metre).max(1.0));
        self.fill(path, &paint(colour, 235));
    }

    /// The x and z of the middle of a pixel.
    pub fn place(&self, column: u32, row: u32) -> Vec2 {
        self.origin + (Vec2::new(column as f32, row as f32) + 0.5) / self.pixels_per_metre
    }

    fn pixel(&self, point: Vec3) -> Vec2 {
        (point.xz() - self.origin) * self.pixels_per_metre
    }

    fn trace(&self, path: &mut PathBuilder, points: impl IntoIterator<Item = Vec3>) {
        for (index, pixel) in points.into_iter().map(|point| self.pixel(point)).enumerate() {
            if index == 0 { path.move_to(pixel.x, pixel.y) } else { path.line_to(pixel.x, pixel.y) }
        }
    }

    fn fill(&mut self, path: PathBuilder, paint: &Paint) {
        if let Some(path) = path.finish() {
            self.pixmap.fill_path(&path, paint, FillRule::Winding, Transform::identity(), None);
        }
    }
}

fn paint([red, green, blue]: Rgb, opacity: u8) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, opacity);
    paint
}
