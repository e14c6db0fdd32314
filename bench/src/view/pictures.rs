//! PNG and GIF files.

use std::collections::BTreeMap;

use anyhow::Result;
use glam::Vec3;

use super::canvas::Canvas;
use super::palette::{self, Rgb};
use super::{Backdrop, Frame, Recording};
use crate::body::Body;

/// Pixels along the longer side.
pub(super) const PNG_SIZE: u16 = 1400;
const GIF_SIZE: u16 = 720;
/// More trails than this would hide the floor.
const MOST_TRAILS: usize = 1000;
/// Hundredths of a second for each frame of a GIF.
const GIF_DELAY: u16 = 6;

/// What an agent's colour shows.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Colouring {
    /// Moving blue, arrived green, blocked red, partial orange, pending yellow, on a link violet, idle grey
    Status,
    /// One colour for each group of the scene
    Group,
}

impl Colouring {
    fn of(self, body: &Body) -> Rgb {
        match self {
            Self::Status => palette::STATUSES[usize::from(body.status)],
            Self::Group => palette::GROUPS[body.group as usize % palette::GROUPS.len()],
        }
    }
}

/// Part of a mesh alone, in the frame of the `whole`, so that pictures of its floors line up.
pub fn mesh_png(backdrop: &Backdrop, whole: &Backdrop) -> Result<Vec<u8>> {
    let mut canvas = Canvas::new(backdrop, whole.view(None), PNG_SIZE)?;
    canvas.fixtures(backdrop, 0);
    Ok(canvas.pixmap.encode_png()?)
}

/// The last frame, over trails in the colours of the groups.
pub fn run_png(backdrop: &Backdrop, recording: &Recording, colouring: Colouring) -> Result<Vec<u8>> {
    let mut canvas = Canvas::new(backdrop, backdrop.view(recording.bounds()), PNG_SIZE)?;
    let agents = recording.frames.iter().map(|frame| frame.bodies.len()).max().unwrap_or(0);
    let one_in = agents.div_ceil(MOST_TRAILS).max(1) as u32;
    // An agent that was away, as on another floor, starts a new trail.
    let (mut trails, mut last_seen) = (BTreeMap::<_, (Rgb, Vec<Vec3>)>::new(), BTreeMap::new());
    for (index, frame) in recording.frames.iter().enumerate() {
        for body in frame.bodies.iter().filter(|body| body.id % one_in == 0) {
            let (since, seen) = last_seen.entry(body.id).or_insert((index, index));
            *since = if std::mem::replace(seen, index) + 1 < index { index } else { *since };
            trails
                .entry((body.id, *since))
                .or_insert((Colouring::Group.of(body), Vec::new()))
                .1
                .push(body.position);
        }
    }
    let opacity = (600.0 / (trails.len() as f32).sqrt()).clamp(28.0, 150.0) as u8;
    for (colour, points) in trails.into_values() {
        canvas.line(points, colour, opacity, 1.0);
    }
    if let Some(last) = recording.frames.last() {
        draw(&mut canvas, backdrop, last, colouring);
    }
    Ok(canvas.pixmap.encode_png()?)
}

/// Every frame, looping.
pub fn run_gif(backdrop: &Backdrop, recording: &Recording, colouring: Colouring) -> Result<Vec<u8>> {
    const UNCHANGED: u8 = 255;
    let floor = Canvas::new(backdrop, backdrop.view(recording.bounds()), GIF_SIZE)?;
    let (width, height) = (floor.pixmap.width() as u16, floor.pixmap.height() as u16);
    let mut colours = GifColours::new(backdrop);
    let mut encoder = gif::Encoder::new(Vec::new(), width, height, colours.table.as_flattened())?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    let mut shown = vec![UNCHANGED; usize::from(width) * usize::from(height)];
    for frame in &recording.frames {
        let mut canvas = floor.clone();
        draw(&mut canvas, backdrop, frame, colouring);
        let changes = canvas.pixmap.pixels().iter().zip(&mut shown).map(|(pixel, shown)| {
            let index = colours.nearest([pixel.red(), pixel.green(), pixel.blue()]);
            if std::mem::replace(shown, index) == index { UNCHANGED } else { index }
        });
        let mut picture =
            gif::Frame::from_indexed_pixels(width, height, changes.collect::<Vec<u8>>(), Some(UNCHANGED));
        (picture.delay, picture.dispose) = (GIF_DELAY, gif::DisposalMethod::Keep);
        encoder.write_frame(&picture)?;
    }
    Ok(encoder.into_inner()?)
}

fn draw(canvas: &mut Canvas, backdrop: &Backdrop, frame: &Frame, colouring: Colouring) {
    canvas.fixtures(backdrop, frame.tick);
    for body in &frame.bodies {
        canvas.disc(body.position, body.radius, colouring.of(body));
    }
}

/// One table for all frames, so that still pixels stay still: the floors, and each bright colour
/// at three strengths.
struct GifColours {
    table: Vec<Rgb>,
    /// By the top six bits of each channel.
    known: Vec<Option<u8>>,
}

impl GifColours {
    fn new(backdrop: &Backdrop) -> Self {
        let ground = palette::floor(0, 0.0);
        let fixtures = [palette::OBSTACLE, palette::EXIT, palette::LINK];
        let bright =
            palette::STATUSES.into_iter().chain(palette::GROUPS).chain(fixtures).flat_map(|colour| {
                [0.2, 0.55, 0.92].map(|share| {
                    std::array::from_fn(|i| {
                        (f32::from(colour[i]) * share + f32::from(ground[i]) * (1.0 - share)) as u8
                    })
                })
            });
        let floors = backdrop.layers.iter().map(|layer| layer.colour);
        let mut table: Vec<Rgb> =
            std::iter::once(palette::BACKGROUND).chain(bright).chain(floors).take(255).collect();
        table.resize(256, palette::BACKGROUND);
        Self { table, known: vec![None; 1 << 18] }
    }

    fn nearest(&mut self, colour: Rgb) -> u8 {
        let key = colour.iter().fold(0, |key, &channel| key << 6 | usize::from(channel >> 2));
        let distance = |index: &u8| -> u32 {
            colour
                .iter()
                .zip(self.table[usize::from(*index)])
                .map(|(a, b)| u32::from(a.abs_diff(b)).pow(2))
                .sum()
        };
        *self.known[key].get_or_insert_with(|| (0..255).min_by_key(distance).unwrap_or(0))
    }
}
