//! Lists that last, and so should not hold much more than they need.

/// Grows a full list by an eighth, where `push` would double it.
#[inline]
pub(crate) fn push_tightly<T>(list: &mut Vec<T>, item: T) {
    if list.len() == list.capacity() {
        list.reserve_exact(list.len() / 8 + 4);
    }
    list.push(item);
}
