//! What the readers take, and what they refuse.

mod bad_input;
mod corners;
mod glsl;
mod limits;
mod modules;
mod words;
