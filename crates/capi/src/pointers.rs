//! Strings and arrays, to C and from it.

use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;
use std::ptr::null;

use crate::error::Error;

/// `what` names the parameter, for an error.
pub(crate) unsafe fn text<'a>(text: *const c_char, what: &str) -> Result<&'a str, Error> {
    if text.is_null() {
        return Err(Error::null(what));
    }
    let text = unsafe { CStr::from_ptr(text) };
    text.to_str().map_err(|_| Error::invalid(format!("`{what}` is not UTF-8")))
}

pub(crate) unsafe fn array<'a, T>(
    start: *const T,
    count: usize,
    what: &str,
) -> Result<&'a [T], Error> {
    match (start.is_null(), count) {
        (_, 0) => Ok(&[]),
        (true, _) => Err(Error::null(what)),
        (false, _) => Ok(unsafe { std::slice::from_raw_parts(start, count) }),
    }
}

/// A message may quote a zero byte of the input, which would cut it short.
pub(crate) fn c_string(text: impl AsRef<str>) -> CString {
    CString::new(text.as_ref().replace('\0', "\\0")).unwrap_or_default()
}

pub(crate) fn lend(text: Option<&CString>) -> *const c_char {
    text.map_or(null(), |text| text.as_ptr())
}

/// Somewhere for a result, which C need not have initialised.
type Place<'a, T> = Option<&'a mut MaybeUninit<T>>;

pub(crate) fn lend_array<T>(array: Option<&[T]>, size: Place<usize>) -> *const T {
    if let Some(size) = size {
        size.write(array.map_or(0, size_of_val));
    }
    array.map_or(null(), <[T]>::as_ptr)
}

/// Sets a result to null, as it must be after a failure.
pub(crate) fn cleared<'a, T>(
    place: Place<'a, Option<Box<T>>>,
    what: &str,
) -> Result<&'a mut Option<Box<T>>, Error> {
    Ok(place.ok_or_else(|| Error::null(what))?.write(None))
}
