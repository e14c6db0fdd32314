//! The picture of density.

use std::collections::BTreeMap;

use anyhow::Result;
use glam::Vec3;
use tiny_skia::{Pixmap, PremultipliedColorU8};

use super::Backdrop;
use super::canvas::Canvas;
use super::palette::{self, Rgb};
use super::pictures::PNG_SIZE;
use crate::scene::Bounds;

/// The colours from 1, 2, 3, 4 and 5 agents per square metre, each with its digit as five rows of three dots.
const BANDS: [(Rgb, [u8; 5]); 5] = [
    ([60, 120, 190], [0b010, 0b110, 0b010, 0b010, 0b111]),
    ([110, 200, 190], [0b111, 0b001, 0b111, 0b100, 0b111]),
    ([245, 225, 110], [0b111, 0b001, 0b111, 0b001, 0b111]),
    ([250, 150, 60], [0b101, 0b101, 0b111, 0b001, 0b001]),
    ([230, 50, 60], [0b111, 0b100, 0b111, 0b001, 0b111]),
];

/// Pixels: a dot of a digit, and the side of a band's patch in the key.
const DOT: u32 = 4;
const PATCH: u32 = 7 * DOT;

fn put(pixmap: &mut Pixmap, x: u32, y: u32, [red, green, blue]: Rgb) {
    let index = (y * pixmap.width() + x) as usize;
    if let Some(colour) = PremultipliedColorU8::from_rgba(red, green, blue, 255) {
        pixmap.pixels_mut()[index] = colour;
    }
}

/// The ground in the colours of `densities`, which are by the x and z of whole metres, with a key in the top left corner.
pub fn density_png(backdrop: &Backdrop, densities: &BTreeMap<[i32; 2], f32>) -> Result<Vec<u8>> {
    let crowd = Bounds::around(densities.keys().map(|&[x, z]| Vec3::new(x as f32, 0.0, z as f32)));
    let view = backdrop.view(crowd);
    let headroom = view.size().max_element() * 1.2 * PATCH as f32 / f32::from(PNG_SIZE);
    let mut canvas = Canvas::new(backdrop, Bounds::new(view.min - Vec3::Z * headroom, view.max), PNG_SIZE)?;
    let (width, height) = (canvas.pixmap.width(), canvas.pixmap.height());
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
        let is_ground = canvas
            .pixmap
            .pixel(x, y)
            .is_some_and(|pixel| [pixel.red(), pixel.green(), pixel.blue()] != palette::BACKGROUND);
        let density = densities.get(&canvas.place(x, y).round().as_ivec2().to_array());
        let band = density.and_then(|&density| (density as usize).min(BANDS.len()).checked_sub(1));
        if let Some(band) = band.filter(|_| is_ground || backdrop.is_empty()) {
            put(&mut canvas.pixmap, x, y, BANDS[band].0);
        }
    }
    canvas.fixtures(backdrop, 0);
    for (x, y) in (0..PATCH).flat_map(|y| (0..PATCH * BANDS.len() as u32).map(move |x| (x, y))) {
        let (colour, digit) = BANDS[(x / PATCH) as usize];
        let (column, row) = (x % PATCH / DOT, y / DOT);
        let is_ink = (2..5).contains(&column)
            && (1..6).contains(&row)
            && digit[row as usize - 1] >> (4 - column) & 1 == 1;
        put(&mut canvas.pixmap, x, y, if is_ink { palette::BACKGROUND } else { colour });
    }
    Ok(canvas.pixmap.encode_png()?)
}
