//! What an agent remembers of edits of the mesh, so that one which comes again and again leads it nowhere.

use glam::Vec3;

use crate::base::sparse::Blank;
use crate::base::stored::{is_in_range, stored_as_tuple};

/// It lasts as long as the destination.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct History {
    /// Where the destination belongs, while the edge of a hole has pushed it a little aside.
    pub(super) anchor: Option<Vec3>,
    /// Where the last search that fell short led, and whether one has got through since.
    dead_end: Option<Vec3>,
    has_opened: bool,
}

stored_as_tuple!(History { anchor: Option<Vec3>, dead_end: Option<Vec3>, has_opened: bool });

impl Blank for History {
    const BLANK: &'static Self = &Self { anchor: None, dead_end: None, has_opened: false };
}

impl History {
    pub(super) fn is_sound(&self) -> bool {
        self.anchor.into_iter().chain(self.dead_end).all(is_in_range)
    }

    /// Whether a way that has opened has shut again, so that a search ends within `radius` of where one did before.
    pub(super) fn has_shut_again(&self, end: Vec3, radius: f32) -> bool {
        self.has_opened && self.dead_end.is_some_and(|before| before.distance(end) <= radius)
    }

    pub(super) fn note_search(&mut self, end: Vec3, is_complete: bool) {
        self.has_opened = is_complete && self.dead_end.is_some();
        if !is_complete {
            self.dead_end = Some(end);
        }
    }
}
