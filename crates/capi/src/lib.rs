//! realgar as a C library. `include/realgar.h` is made from this crate, and opens with the rules
//! that every function follows.
//!
//! A handle is a `Box` or a reference, in an `Option` since C may pass null. So the only unsafe
//! code is that which reads C's strings and arrays, and its argument is always the same: the
//! header asks the caller for valid ones.

#![allow(unsafe_code, clippy::missing_safety_doc)]

mod compiler;
mod error;
mod glsl;
mod options;
mod pointers;
mod settings;
mod shader;
mod state;
mod statistics;

use std::ffi::c_char;

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn realgar_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
