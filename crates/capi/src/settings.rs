//! What the handles with setters share: each remembers the first wrong value that it is given.

use crate::error::{Error, guard};

/// Settings, until one of them is wrong.
pub(crate) struct Checked<T>(Result<T, Error>);

impl<T> Checked<T> {
    pub(crate) fn new(make: impl FnOnce() -> Result<T, Error>) -> Self {
        Self(guard(make))
    }

    pub(crate) fn get(&self) -> Result<&T, Error> {
        self.0.as_ref().map_err(Error::clone)
    }
}

pub(crate) fn try_set<T>(
    handle: Option<&mut impl AsMut<Checked<T>>>,
    change: impl FnOnce(&mut T) -> Result<(), Error>,
) {
    if let Some(Checked(outcome)) = handle.map(AsMut::as_mut)
        && let Ok(settings) = outcome
        && let Err(error) = guard(|| change(settings))
    {
        *outcome = Err(error);
    }
}

pub(crate) fn set<T>(handle: Option<&mut impl AsMut<Checked<T>>>, change: impl FnOnce(&mut T)) {
    try_set(handle, |settings| {
        change(settings);
        Ok(())
    });
}

/// What a number from C stands for, among the variants of an enum.
pub(crate) fn variant<T: Copy>(all: &[(u32, T)], number: u32, what: &str) -> Result<T, Error> {
    let found = all.iter().find(|row| row.0 == number).map(|row| row.1);
    found.ok_or_else(|| Error::invalid(format!("{number} is not {what} that realgar has")))
}
