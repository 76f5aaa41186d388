mod diagnostics;
mod harness;
mod limits;
mod linking;
mod output;
mod preprocessor;
mod rules;
