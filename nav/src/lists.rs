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

/// Changes a list that keeps no room to grow. Where there are many short ones that seldom change, that saves a third.
pub fn edit_boxed<T>(list: &mut Box<[T]>, edit: impl FnOnce(&mut Vec<T>)) {
    let mut items = std::mem::take(list).into_vec();
    edit(&mut items);
    *list = items.into();
}
