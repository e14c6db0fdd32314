//! Searches that are finished at once, outside the queue.

use std::cell::RefCell;

use throng_nav::RouteSearch;

/// Lends this thread's scratch space.
pub(crate) fn with_search<T>(work: impl FnOnce(&mut RouteSearch) -> T) -> T {
    thread_local!(static SEARCH: RefCell<RouteSearch> = RefCell::default());
    SEARCH.with_borrow_mut(work)
}
