mod commands;
mod diff;
mod harness;
mod listings;
mod mistakes;
mod pictures;
mod profile;
mod stats;
