//! The caller's arrays and output arguments.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

use crate::error::{Failure, Outcome, ThrongResult, invalid};

pub fn null(name: &str) -> Failure {
    ThrongResult::NullPointer.because(format_args!("`{name}` is null"))
}

/// Fills an output argument. `make` runs only if there is one, so a refused call changes nothing.
pub fn give<T>(
    name: &str,
    output: Option<&mut MaybeUninit<T>>,
    make: impl FnOnce() -> Outcome<T>,
) -> Outcome {
    output.ok_or_else(|| null(name))?.write(make()?);
    Ok(())
}

pub fn check_pointer<T>(name: &str, pointer: *const T) -> Outcome {
    if pointer.is_null() {
        Err(null(name))
    } else if pointer.is_aligned() {
        Ok(())
    } else {
        Err(ThrongResult::InvalidArgument.because(format_args!("`{name}` is not aligned")))
    }
}

/// # Safety
/// `items` is null or points to `count` values that stay unchanged for `'a`.
pub unsafe fn array<'a, T>(name: &str, items: *const T, count: usize) -> Outcome<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check_pointer(name, items)?;
    if count > isize::MAX as usize / size_of::<T>() {
        return Err(invalid(name, format_args!("{count} items"), "an array that fits in memory"));
    }
    // SAFETY: it is aligned, not null and not too long, and the caller vouches for the rest.
    Ok(unsafe { std::slice::from_raw_parts(items, count) })
}

/// # Safety
/// `pointer` is null or points to bytes that end in a zero, and stay unchanged for `'a`.
pub unsafe fn text<'a>(name: &str, pointer: *const c_char) -> Outcome<&'a str> {
    check_pointer(name, pointer)?;
    // SAFETY: it is not null, and the caller vouches for the rest.
    let bytes = unsafe { CStr::from_ptr(pointer) };
    bytes.to_str().map_err(|_| invalid(name, format_args!("{bytes:?}"), "UTF-8"))
}

/// Copies `items` to an array that the caller may leave out by passing null.
///
/// # Safety
/// `buffer` is null or has room for all the items.
pub unsafe fn fill_if_wanted<T>(items: impl ExactSizeIterator<Item = T>, buffer: *mut T) -> Outcome {
    let capacity = if buffer.is_null() { 0 } else { items.len() };
    // SAFETY: the conditions are the same.
    unsafe { fill(items, buffer, capacity, Some(&mut MaybeUninit::uninit())) }
}

/// Sets `count`, and copies all the items or none. A null buffer of capacity 0 asks for the count alone.
///
/// # Safety
/// `buffer` is null or has room for `capacity` values.
pub unsafe fn fill<T>(
    items: impl ExactSizeIterator<Item = T>,
    buffer: *mut T,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> Outcome {
    let needed = items.len();
    give("count", count, || Ok(needed))?;
    if buffer.is_null() && capacity == 0 {
        return Ok(());
    }
    check_pointer("buffer", buffer)?;
    if capacity < needed {
        return Err(
            ThrongResult::BufferTooSmall.because(format_args!("{needed} items do not fit in {capacity}"))
        );
    }
    for (index, item) in (0..needed).zip(items) {
        // SAFETY: the buffer is aligned, and `index` is below its capacity.
        unsafe { buffer.add(index).write(item) };
    }
    Ok(())
}
