//! The slots of each formation, in metres to the right and ahead of its middle.

use std::f32::consts::PI;

use glam::Vec2;

use crate::base::math::max;
use crate::model::{Formation, GroupSettings};

/// Members are of one size class if their radii are within this ratio.
const ALIKE: f32 = 1.25;

/// The gap between bodies where no spacing is given, in radii of the smallest.
const GAP: f32 = 0.8;

/// Those with the first of these radii of the smallest leave the second between them, or one of the smallest could be
/// shut in among them.
const LARGE: f32 = 1.75;
const WAY_THROUGH: f32 = 2.5;

/// Members by size, the smallest first.
pub(super) struct Sizes {
    /// For each member.
    pub classes: Vec<u32>,
    /// For each class: its largest radius, and its members.
    members: Vec<(f32, Vec<usize>)>,
    /// Metres between bodies.
    pub gap: f32,
}

impl Sizes {
    pub fn new(radii: &[f32], settings: &GroupSettings) -> Self {
        let mut order: Vec<_> = (0..radii.len()).collect();
        order.sort_by(|&a, &b| radii[a].total_cmp(&radii[b]));
        let (mut classes, mut members) = (vec![0; radii.len()], Vec::<(f32, Vec<usize>)>::new());
        for member in order {
            match members.last_mut().filter(|class| radii[member] <= radii[class.1[0]] * ALIKE) {
                Some(class) => {
                    class.0 = radii[member];
                    class.1.push(member);
                }
                None => members.push((radii[member], vec![member])),
            }
            classes[member] = members.len() as u32 - 1;
        }
        let least = members.first().map_or(0.0, |class| class.0);
        Self {
            classes,
            members,
            gap: settings.spacing.map_or(least * GAP, |spacing| max(spacing - 2.0 * least, 0.0)),
        }
    }

    /// Metres between the centres of the smallest.
    pub fn pitch(&self) -> f32 {
        self.radius() * 2.0 + self.gap
    }

    /// That of the smallest.
    pub fn radius(&self) -> f32 {
        self.members.first().map_or(0.0, |class| class.0)
    }

    fn pitches(&self) -> impl DoubleEndedIterator<Item = (f32, &[usize])> {
        self.members.iter().map(|(radius, members)| {
            let is_large = *radius >= self.radius() * LARGE;
            let gap = if is_large { max(self.gap, self.radius() * WAY_THROUGH) } else { self.gap };
            (radius * 2.0 + gap, &members[..])
        })
    }

    /// Rank behind rank, each of one class. `width` gives the metres of a rank from the depth before it and its pitch.
    fn ranks(&self, width: impl Fn(f32, f32) -> f32) -> Vec<Vec2> {
        let (mut slots, mut depth) = (vec![Vec2::ZERO; self.classes.len()], 0.0);
        for (pitch, mut members) in self.pitches() {
            while !members.is_empty() {
                let files = ((width(depth, pitch) / pitch + 0.01) as usize).clamp(1, members.len());
                for (file, &member) in members[..files].iter().enumerate() {
                    slots[member] =
                        Vec2::new((file as f32 - (files - 1) as f32 * 0.5) * pitch, -depth - pitch * 0.5);
                }
                (members, depth) = (&members[files..], depth + pitch);
            }
        }
        slots
    }

    /// The largest in the middle.
    fn line(&self) -> Vec<Vec2> {
        let (mut slots, mut ends) = (vec![Vec2::ZERO; self.classes.len()], [0.0, 0.0]);
        for (pitch, members) in self.pitches().rev() {
            for &member in members {
                let side = usize::from(ends[1] < ends[0]);
                slots[member].x = (ends[side] + pitch * 0.5) * [-1.0, 1.0][side];
                ends[side] += pitch;
            }
        }
        slots
    }

    /// A slot that fits each member, though it may not be the nearest. `kept` is how they stood.
    pub fn slots(&self, settings: &GroupSettings, kept: impl Iterator<Item = Vec2>) -> Vec<Vec2> {
        let area: f32 = self.pitches().map(|(pitch, members)| pitch * pitch * members.len() as f32).sum();
        let files = settings.files.map_or((area.sqrt() / self.pitch() - 0.01).ceil(), |files| files as f32);
        let mut slots = match &settings.formation {
            Formation::Offsets(offsets) => {
                return offsets.iter().take(self.classes.len()).map(|&slot| slot.into()).collect();
            }
            Formation::Keep => kept.collect(),
            Formation::Loose => self.ranks(|depth, pitch| {
                let (radius, middle) = ((area / PI).sqrt(), depth + pitch * 0.5);
                2.0 * max(middle * (2.0 * radius - middle), radius * radius * 0.25).sqrt() + pitch * 0.5
            }),
            Formation::Grid => self.ranks(|_, _| files * self.pitch()),
            Formation::Line => self.line(),
            Formation::Column => self.ranks(|_, _| 0.0),
            Formation::Wedge => self.ranks(|depth, pitch| depth + pitch),
        };
        let middle = slots.iter().map(|slot| slot.as_dvec2()).sum::<glam::DVec2>() / slots.len() as f64;
        slots.iter_mut().for_each(|slot| *slot -= middle.as_vec2());
        slots
    }
}
