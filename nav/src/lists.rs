//! Lists that last, and so should not hold much more than they need.

/// Makes room for `len` items. It grows by an eighth where a `Vec` would double.
#[inline]
pub fn make_room<T>(list: &mut Vec<T>, len: usize) {
    if len > list.capacity() {
        list.reserve_exact(len.max(list.len() + list.len() / 8 + 4) - list.len());
    }
}

/// A `push` that grows so.
#[inline]
pub fn push_tightly<T>(list: &mut Vec<T>, item: T) {
    make_room(list, list.len() + 1);
    list.push(item);
}
