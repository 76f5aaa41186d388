mod harness;
mod results;
mod strictness;
