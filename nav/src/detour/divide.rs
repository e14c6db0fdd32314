//! Cuts a convex outline along chords, until Detour can use each part.
//!
//! A part has at most six sides, and no two in line unless both are walls. Of two sides in line,
//! Detour's `raycast` takes either: it then stops on open ground, or circles for ever.

use super::outline::{Behind, Outline, Strips};
use crate::data::MAX_CORNERS;
use crate::math::{cross, flat, min};

/// The parts become the pieces from `first` on.
pub(super) fn divide(whole: Outline, strips: Option<Strips>, first: u32, tolerance: f32) -> Vec<Outline> {
    let mut parts = vec![whole];
    let mut index = 0;
    while let Some(part) = parts.get(index) {
        let chord =
            strips.and_then(|strips| along_strips(part, strips)).or_else(|| best_chord(part, tolerance));
        match chord {
            Some(chord) => cut(&mut parts, index, chord, first),
            None => index += 1,
        }
    }
    parts
}

/// Moves the sides from one corner up to another out of a part, into a new one.
fn cut(parts: &mut Vec<Outline>, index: usize, [from, to]: [usize; 2], first: u32) {
    let (kept, new, count) = (first + index as u32, first + parts.len() as u32, parts[index].len());
    let (start, end) = (parts[index][from].0, parts[index][to].0);
    parts[index].rotate_left(from);
    let chord = (start, Behind::Chord { piece: new, ends: [flat(start), flat(end)] });
    let mut part: Outline = parts[index].splice(..(to + count - from) % count, [chord]).collect();
    for (_, behind) in &part {
        let Behind::Chord { piece: other, .. } = behind else { continue };
        for (_, back) in &mut parts[(other - first) as usize] {
            match back {
                Behind::Chord { piece, .. } if *piece == kept => *piece = new,
                _ => {}
            }
        }
    }
    part.push((end, Behind::Chord { piece: kept, ends: [flat(end), flat(start)] }));
    parts.push(part);
}

/// The chord on the first line that has corners on both sides.
fn along_strips(part: &Outline, strips: Strips) -> Option<[usize; 2]> {
    let count = part.len();
    strips.lines().find_map(|line| {
        let side = |corner: usize| strips.side_of(line, flat(part[corner % count].0));
        let beyond = (0..count).find(|&corner| side(corner) > 0)?;
        (0..count).find(|&corner| side(corner) < 0)?;
        let from =
            (0..count).map(|step| (beyond + count - step) % count).find(|&corner| side(corner) <= 0)?;
        let to = (0..count).map(|step| (beyond + step) % count).find(|&corner| side(corner) <= 0)?;
        (from != to && side(from) == 0 && side(to) == 0).then_some([from, to])
    })
}

/// The shortest chord from a corner that is in line, or else from any corner of too many.
fn best_chord(part: &Outline, tolerance: f32) -> Option<[usize; 2]> {
    let count = part.len();
    let point = |corner: usize| flat(part[corner % count].0);
    let is_wall = |side: usize| matches!(part[side % count].1, Behind::Wall);
    let in_line = |corner: usize| {
        let (before, after) = (point(corner + count - 1), point(corner + 1));
        let turns = cross(point(corner) - before, after - before) > tolerance * before.distance(after);
        !(turns || is_wall(corner + count - 1) && is_wall(corner))
    };
    // Each chord from a corner, with twice the area of the smaller part.
    let chords = |from: usize| {
        let wedge =
            move |step: usize| cross(point(from + step - 1) - point(from), point(from + step) - point(from));
        let (whole, mut swept): (f32, f32) = ((2..count).map(wedge).sum(), 0.0);
        (2..count - 1).map(move |step| {
            swept += wedge(step);
            ([from, (from + step) % count], min(swept, whole - swept))
        })
    };
    let length = |[from, to]: [usize; 2]| point(from).distance(point(to));
    // A chord that mends both of its ends saves a piece.
    let price = |chord: [usize; 2]| length(chord) * if in_line(chord[1]) { 0.5 } else { 1.0 };
    let shortest = |from: usize| {
        let side = (point(from + 1) - point(from + count - 1)).normalize_or_zero();
        // A part may be thin, as long as its chord truly leaves the side.
        let leaves = |to: usize| cross(side, point(to) - point(from)) > 4.0 * tolerance;
        let least_width = |to: usize| if leaves(to) { 0.1 * tolerance } else { tolerance };
        let sound = chords(from).filter(|&(chord, area)| area > length(chord) * least_width(chord[1]));
        sound.map(|(chord, _)| chord).min_by(|&a, &b| price(a).total_cmp(&price(b)))
    };
    let mended = (0..count).filter(|&corner| in_line(corner)).find_map(shortest);
    if mended.is_some() || count <= MAX_CORNERS {
        return mended;
    }
    (0..count).find_map(shortest).or(Some([0, count / 2]))
}
