//! Traces rays on the emulator. `cargo xtask rays` shows that lavapipe expects the same.

use std::path::Path;

use realgar::Options;
use realgar_script::{Engine, Error};

const TABLES: &str = include_str!("../rays/tables.amber");
const CALLS: &str = include_str!("../rays/calls.amber");
const FLAGS: &str = include_str!("../rays/flags.amber");
const TARGETS: [(&str, u32); 8] = [
    ("gfx803", 64),
    ("gfx900", 64),
    ("gfx1010", 32),
    ("gfx1030", 64),
    ("gfx1100", 32),
    ("gfx1100", 64),
    ("gfx1201", 32),
    ("gfx1201", 64),
];

fn run(text: &str, options: &Options, engine: Engine) -> Result<(), Error> {
    realgar_script::run(&realgar_script::parse(text, Path::new("."))?, options, engine)
}

fn check(text: &str) {
    for (gpu, wave) in TARGETS {
        let mut options = Options::default();
        (options.gpu, options.wave_size) = (gpu.parse().unwrap(), Some(wave));
        assert_eq!(run(text, &options, Engine::Emulator), Ok(()), "{gpu}, wave{wave}");
    }
}

#[track_caller]
fn assert_stops(text: &str, (from, to): (&str, &str), message: &str) {
    let outcome = run(&text.replace(from, to), &Options::default(), Engine::Emulator);
    assert!(matches!(&outcome, Err(Error::Failed(why)) if why.contains(message)), "{outcome:?}");
}

#[test]
fn built_in_values() {
    check(include_str!("../rays/built_ins.amber"));
}

#[test]
fn flags() {
    check(FLAGS);
}

#[test]
fn divergent_records() {
    check(TABLES);
}

#[test]
fn values_live_across_calls() {
    check(CALLS);
}

#[test]
fn a_callee_writes_what_its_caller_has_read() {
    check(include_str!("../rays/memory.amber"));
}

#[test]
fn hits_are_ignored_or_end_the_ray() {
    check(include_str!("../rays/verdicts.amber"));
}

#[test]
fn the_interpreter_runs_queries() {
    let lines = FLAGS.lines().filter(|line| !line.starts_with("RUN trace"));
    let queries: Vec<&str> = lines.filter(|line| !line.starts_with("EXPECT traced")).collect();
    assert_eq!(run(&queries.join("\n"), &Options::default(), Engine::Interpreter), Ok(()));
}

#[test]
fn too_deep_a_recursion_is_named() {
    assert_stops(
        CALLS,
        ("DEPTH 5", "DEPTH 4"),
        "recursion is deeper than the pipeline's limit of 4",
    );
    assert_stops(CALLS, ("number == 0", "number == 99"), "the stack overflows");
}

#[test]
fn a_record_outside_its_table_is_named() {
    assert_stops(TABLES, ("hit1 15", ""), "outside the hit table, which has 5");
    assert_stops(TABLES, ("miss1 22", ""), "outside the miss table, which has 2");
    assert_stops(TABLES, ("call2 32", ""), "outside the callable table, which has 2");
}

#[test]
fn a_missing_group_is_named() {
    assert_stops(TABLES, ("call1 31", "NULL"), "missing from a record of the callable table");
    assert_stops(
        TABLES,
        ("start 500", "NULL"),
        "missing from a record of the ray generation table",
    );
    assert_stops(TABLES, ("call1 31", "call3"), "the shader group `call3` is missing");
}

#[test]
fn lanes_meet_again_after_a_branch_that_makes_no_call() {
    check(include_str!("../rays/reconvergence.amber"));
}

#[test]
fn a_precise_value_stays_so_after_a_call() {
    check(include_str!("../rays/precise.amber"));
}
