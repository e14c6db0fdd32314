//! Searches that are finished at once, outside the queue.

use std::cell::RefCell;

use throng_nav::{Planner, RouteSearch};

/// Lends this thread's scratch space.
pub(crate) fn with_search<T>(planner: Planner, work: impl FnOnce(&mut RouteSearch) -> T) -> T {
    thread_local!(static SEARCH: RefCell<RouteSearch> = RefCell::default());
    // Taken out and not borrowed, as rayon may run another search on this thread meanwhile.
    let mut search = SEARCH.take();
    search.set_planner(planner);
    let result = work(&mut search);
    SEARCH.set(search);
    result
}
