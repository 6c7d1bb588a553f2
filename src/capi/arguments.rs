//! Reading what the host's pointers lead to. `name` is always the argument's name in the header.

use std::ffi::{CStr, c_char};

use super::errors::{Failure, Outcome};

fn check<T>(pointer: *const T, name: &str) -> Outcome {
    match pointer {
        _ if pointer.is_null() => Err(Failure::argument(format!("`{name}` is a null pointer"))),
        _ if !pointer.is_aligned() => Err(Failure::argument(format!("`{name}` is not aligned for its type"))),
        _ => Ok(()),
    }
}

/// # Safety
/// `pointer` is null, or leads to a `T` that does not change during the call.
pub unsafe fn input<'a, T>(pointer: *const T, name: &str) -> Outcome<&'a T> {
    check(pointer, name)?;
    // SAFETY: it is aligned and not null, and the caller vouches for the rest.
    Ok(unsafe { &*pointer })
}

/// # Safety
/// `start` is null, or leads to `count` items that do not change during the call.
pub unsafe fn array<'a, T>(start: *const T, count: usize, name: &str) -> Outcome<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check(start, name)?;
    if count > isize::MAX as usize / size_of::<T>() {
        return Err(Failure::argument(format!("`{name}` cannot have {count} items")));
    }
    // SAFETY: it is aligned, not null and not too long, and the caller vouches for the rest.
    Ok(unsafe { std::slice::from_raw_parts(start, count) })
}

/// # Safety
/// `start` is null, or leads to a string that ends with a 0 byte and does not change during the call.
pub unsafe fn text<'a>(start: *const c_char, name: &str) -> Outcome<&'a str> {
    check(start, name)?;
    // SAFETY: it is not null, and the caller vouches for the rest.
    let text = unsafe { CStr::from_ptr(start) }.to_str();
    text.map_err(|error| {
        Failure::argument(format!("`{name}` is not UTF-8, from byte {}", error.valid_up_to()))
    })
}

/// A place for a result, which holds zero unless the call succeeds.
pub struct Output<T>(*mut T);

impl<T> Output<T> {
    /// # Safety
    /// `pointer` is null, or may be written to for as long as this lives.
    pub unsafe fn new(pointer: *mut T, name: &str) -> Outcome<Self> {
        check(pointer, name)?;
        // SAFETY: it is aligned and not null, and the caller vouches for the rest.
        unsafe { pointer.write_bytes(0, 1) };
        Ok(Self(pointer))
    }

    pub fn set(self, value: T) {
        // SAFETY: `new` was promised that it may be written to.
        unsafe { self.0.write(value) }
    }
}

/// The two places for an array that is lent.
pub struct ArrayOutput<T>(Output<*const T>, Output<usize>);

impl<T> ArrayOutput<T> {
    /// # Safety
    /// As [`Output::new`], for both pointers.
    pub unsafe fn new(start: *mut *const T, count: *mut usize, name: &str) -> Outcome<Self> {
        // SAFETY: the caller's promise is the same.
        let (start, count) = unsafe { (Output::new(start, name), Output::new(count, "count")) };
        Ok(Self(start?, count?))
    }

    pub fn set(self, items: &[T]) {
        self.0.set(start_of(items));
        self.1.set(items.len());
    }
}

/// Null for no items, where Rust has a pointer that leads nowhere.
pub fn start_of<T>(items: &[T]) -> *const T {
    if items.is_empty() { std::ptr::null() } else { items.as_ptr() }
}

/// A field of a later version must not be passed over in silence.
pub fn check_reserved(reserved: &[u64], name: &str) -> Outcome {
    if reserved.iter().all(|word| *word == 0) {
        return Ok(());
    }
    Err(Failure::argument(format!(
        "`{name}->reserved` is not zero: start from the struct's default function, with this version's header"
    )))
}
