//! Errors, and the guard that turns a panic into one.

use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::pointers::{c_string, lend};

/// Why a call failed.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: CString,
    line: usize,
    shader: Option<usize>,
    diagnostics: Vec<CString>,
}

/// Whose fault an error is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum ErrorKind {
    /// There is no error.
    None,
    /// The input or the options are wrong.
    Invalid,
    /// The input may be right, but needs something that realgar or the GPU lacks.
    Unsupported,
    /// A bug in realgar.
    Internal,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl AsRef<str>) -> Self {
        Self { kind, message: c_string(message), line: 0, shader: None, diagnostics: Vec::new() }
    }

    pub(crate) fn invalid(message: impl AsRef<str>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub(crate) fn null(what: &str) -> Self {
        Self::invalid(format!("`{what}` is null"))
    }

    pub(crate) fn in_shader(self, index: usize) -> Self {
        Self { shader: Some(index), ..self }
    }
}

impl From<realgar::Error> for Error {
    fn from(error: realgar::Error) -> Self {
        let kind = match error.kind() {
            realgar::ErrorKind::Invalid => ErrorKind::Invalid,
            realgar::ErrorKind::Unsupported => ErrorKind::Unsupported,
            _ => ErrorKind::Internal,
        };
        Self {
            line: error.line().unwrap_or(0),
            shader: error.shader(),
            diagnostics: error.diagnostics().iter().map(c_string).collect(),
            ..Self::new(kind, error.to_string())
        }
    }
}

/// Does `work`, which must leave nothing half changed that outlives a panic.
pub(crate) fn guard<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        Err(Error::new(ErrorKind::Internal, format!("a bug in realgar: {message}")))
    })
}

/// Does the work of a function that can fail, and gives what that returns to C.
pub(crate) fn failure_of(work: impl FnOnce() -> Result<(), Error>) -> Option<Box<Error>> {
    guard(work).err().map(Box::new)
}

/// Whose fault it is.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_error_kind(error: Option<&Error>) -> ErrorKind {
    error.map_or(ErrorKind::None, |error| error.kind)
}

/// For people to read.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_error_message(error: Option<&Error>) -> *const c_char {
    lend(error.map(|error| &error.message))
}

/// The line, from 1, of input that is text; otherwise 0.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_error_line(error: Option<&Error>) -> usize {
    error.map_or(0, |error| error.line)
}

/// Which of a pipeline's inputs is at fault, or -1 if it is no one of them.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_error_input(error: Option<&Error>) -> isize {
    error.and_then(|error| error.shader).map_or(-1, usize::cast_signed)
}

/// For GLSL, every error and then every warning. Each starts `FILE:LINE:COLUMN:`.
#[unsafe(no_mangle)]
pub extern "C" fn realgar_error_diagnostic(error: Option<&Error>, index: usize) -> *const c_char {
    lend(error.and_then(|error| error.diagnostics.get(index)))
}

#[unsafe(no_mangle)]
pub extern "C" fn realgar_error_free(error: Option<Box<Error>>) {
    drop(error);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_internal_error_with_its_message() {
        let number = std::hint::black_box(7);
        let errors = [failure_of(|| panic!("no 7")), failure_of(|| panic!("no {number}"))];
        for error in errors.map(Option::unwrap) {
            assert_eq!(error.kind, ErrorKind::Internal);
            assert_eq!(error.message, c"a bug in realgar: no 7");
        }
    }
}
