//! What an agent remembers of edits of the mesh, so that one which comes again and again leads it nowhere.

use glam::Vec3;

use super::route::{Mode, RouteFlags};
use super::router::Router;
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
}

impl Router<'_> {
    /// Notes a search's result, and returns whether the same way has shut again. Then the agent had better wait there: if it
    /// walked to the dead end each time, it might never be back while the way is open.
    pub(super) fn has_shut_again(&mut self, end: Vec3, is_complete: bool) -> bool {
        let History { dead_end, has_opened, .. } = *self.history;
        let is_again = !is_complete
            && has_opened
            && dead_end.is_some_and(|before| before.distance(end) <= self.body.radius())
            && self.route.is(RouteFlags::PARTIAL)
            && self.route.mode != Mode::Pending;
        if is_complete {
            self.history.update(|history| history.has_opened = dead_end.is_some());
        } else if !is_again {
            self.history.update(|history| (history.dead_end, history.has_opened) = (Some(end), false));
        }
        is_again
    }
}
