//! `Vec` operations that compile to less code than the standard ones.

use alloc::vec::Vec;

/// Appends copies of `value` until there are at least `length` elements. Unlike `Vec::resize`, it
/// has no code to truncate, and writes the value in one place.
#[inline(never)]
pub(crate) fn pad_to_length<T: Copy>(values: &mut Vec<T>, length: usize, value: T) {
    while values.len() < length {
        values.push(value);
    }
}

/// `vec![value; length]`, which would compile its own allocation for each type.
pub(crate) fn create_filled<T: Copy>(value: T, length: usize) -> Vec<T> {
    let mut values = Vec::new();
    pad_to_length(&mut values, length, value);
    values
}
