//! Structs that start with their size, so that callers and the library may be of different releases.

use crate::error::{Outcome, ThrongResult};
use crate::memory::check_pointer;

/// Far above any struct here, so that a size which was never set is likely to be caught.
const LARGEST: usize = 4096;

/// A struct that may gain fields at its end. Zero in a new field must ask for nothing new.
///
/// # Safety
/// It is `repr(C)`, starts with its size as a `u32`, has no padding, and any bits are a valid value.
pub unsafe trait Growable: Copy {}

fn check_size<T>(name: &str, size: usize) -> Outcome<usize> {
    if (1..=LARGEST).contains(&size) && size.is_multiple_of(align_of::<T>()) {
        Ok(size)
    } else {
        Err(ThrongResult::StructSize
            .because(format_args!("the size of `{name}` is {size}: set it to the struct's `sizeof`")))
    }
}

/// # Safety
/// `pointer` is null or points to at least a `u32`.
unsafe fn declared_size<T: Growable>(name: &str, pointer: *const T) -> Outcome<usize> {
    check_pointer(name, pointer)?;
    // SAFETY: it is aligned and not null, and the size comes first.
    check_size::<T>(name, unsafe { pointer.cast::<u32>().read() } as usize)
}

/// The caller's struct, with defaults for the fields that it lacks.
///
/// # Safety
/// `pointer` is null or points to as many bytes as its size says.
pub unsafe fn read<T: Growable + Default>(name: &str, pointer: *const T) -> Outcome<T> {
    // SAFETY: the caller vouches for that many bytes.
    let bytes = unsafe { std::slice::from_raw_parts(pointer.cast::<u8>(), declared_size(name, pointer)?) };
    let (known, unknown) = bytes.split_at(bytes.len().min(size_of::<T>()));
    if unknown.iter().any(|&byte| byte != 0) {
        return Err(ThrongResult::StructSize
            .because(format_args!("`{name}` sets fields that this release does not have")));
    }
    let mut value = T::default();
    // SAFETY: `known` is no longer than a `T`, for which any bits are valid.
    unsafe { (&raw mut value).cast::<u8>().copy_from_nonoverlapping(known.as_ptr(), known.len()) };
    Ok(value)
}

/// As [`read`], but null stands for the defaults.
///
/// # Safety
/// As for [`read`].
pub unsafe fn read_or_default<T: Growable + Default>(name: &str, pointer: *const T) -> Outcome<T> {
    // SAFETY: the conditions are the same.
    if pointer.is_null() { Ok(T::default()) } else { unsafe { read(name, pointer) } }
}

/// Fills the caller's struct as far as its size says.
///
/// # Safety
/// `pointer` is null or points to as many writable bytes as its size says.
pub unsafe fn write<T: Growable>(name: &str, pointer: *mut T, value: T) -> Outcome {
    // SAFETY: the caller vouches for that many bytes.
    unsafe { write_sized(name, pointer, declared_size(name, pointer)?, value) }
}

/// Writes exactly `size` bytes: that size, as much of `value` as fits, then zeros.
///
/// # Safety
/// `pointer` is null or points to `size` writable bytes.
pub unsafe fn write_sized<T: Growable>(name: &str, pointer: *mut T, size: usize, value: T) -> Outcome {
    check_pointer(name, pointer)?;
    check_size::<T>(name, size)?;
    // SAFETY: all three writes are aligned and within `size` bytes, and `value` has no padding.
    unsafe {
        pointer.cast::<u8>().write_bytes(0, size);
        pointer.cast::<u8>().copy_from_nonoverlapping((&raw const value).cast(), size.min(size_of::<T>()));
        pointer.cast::<u32>().write(size as u32);
    }
    Ok(())
}
