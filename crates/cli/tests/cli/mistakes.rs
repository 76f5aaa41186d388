//! What `run` says of accesses out of bounds, and of races.

use crate::harness::{compute, folder_with, realgar};

/// The first line of the error, if there is one.
fn run(declarations: &str, body: &str, flags: &str) -> String {
    let folder = folder_with(&[("a.comp", &compute(declarations, body))]);
    let command = format!("run a.comp --groups 2 --bind 0:0=zero:256:out.bin {flags}");
    let (status, _, errors) = realgar(folder.path(), command.trim());
    assert_eq!(
        (status == 0, folder.path().join("out.bin").exists()),
        (errors.is_empty(), status == 0)
    );
    errors.lines().next().unwrap_or_default().into()
}

fn race(body: &str) -> String {
    run("shared uint tile[64], flag; shared uvec2 pairs[64];", body, "")
}

#[test]
fn an_access_past_a_buffer_names_its_line_and_its_invocation() {
    let body = "uint at = i + gl_WorkGroupID.x;\ndata[at] = 1;";
    assert_eq!(
        run("", body, ""),
        "a.comp:7:1: error: invocation (63, 0, 0) of workgroup (1, 0, 0) writes the buffer at 0:0 \
        out of bounds: 4 bytes at offset 256 of 256"
    );
    assert_eq!([run("", body, "--robust"), run("", body, "--unchecked")], ["", ""]);
    assert!(run("", "data[i + 0x40000000u] = 1;", "").ends_with("index 1073741824"));
    assert!(run("", "data[i] = data[i - 1];", "").contains("(0, 0, 0) reads the buffer"));
}

#[test]
fn an_index_past_an_array_is_found_though_it_stays_within_memory() {
    let shared = run("shared uint tile[2][8];", "if (i == 8) tile[0][i] = 1;", "");
    assert!(
        shared.ends_with(
            "(8, 0, 0) of workgroup (0, 0, 0) writes `tile` out of bounds: index 8 of 8"
        )
    );
    let private = run("", "uint own[2] = {1, 2};\ndata[i] = own[i];", "--robust");
    assert!(private.starts_with("a.comp:7:1:") && private.ends_with("index 2 of 2"), "{private}");
}

#[test]
fn the_emulator_too_names_the_line_and_the_invocation() {
    let said = run("", "uint at = i + 1;\ndata[at] = 1;", "--abi hsa --unchecked");
    assert!(said.starts_with("a.comp:7:1:") && said.contains("invocation (63, 0, 0)"), "{said}");
}

#[test]
fn a_race_names_both_accesses() {
    assert_eq!(
        race("tile[i] = i + 1;\ndata[i] = tile[i ^ 1];"),
        "a.comp:7:1: error: a race on shared memory: invocation (0, 0, 0) of workgroup (0, 0, 0) \
        reads `tile`, which invocation (1, 0, 0) writes at a.comp:6 with no barrier between"
    );
}

#[test]
fn every_kind_of_race_is_found() {
    for body in [
        "flag = i;",
        "if (i == 0) flag = 1; atomicAdd(flag, 1);",
        "flag = 5; if (i == 63) flag = 7;",
        "tile[i] = i; memoryBarrierShared(); data[i] = tile[i ^ 1];",
        "tile[i] = 1; barrier(); data[i] = tile[63 - i]; tile[i] = 2;",
        "tile[i] = i; subgroupBarrier(); data[i] = tile[63 - i];",
        "tile[i] = i; memoryBarrierShared(); data[i] = tile[63 - i];",
        "atomicAdd(flag, 1); data[i] = flag;",
        "data[i] = flag; subgroupBarrier(); if (i == 63) flag = 1;",
    ] {
        assert!(race(body).contains("a race on shared memory"), "{body}");
    }
}

#[test]
fn what_is_ordered_is_no_race() {
    for body in [
        "tile[i] = i; data[i] = tile[i];",
        "pairs[i] = uvec2(i); barrier(); pairs[i].y = pairs[63 - i].xx.y + 99;",
        "tile[i] = i; barrier(); data[i] = tile[63 - i];",
        "tile[i] = i; subgroupBarrier(); data[i] = tile[i ^ 1];",
        "atomicAdd(flag, 1); barrier(); data[i] = flag;",
        "flag = 0; barrier(); if (i > 5) flag = 1; barrier(); data[i] = flag;",
        "flag = 0; barrier(); tile[i] = i; memoryBarrierShared();\
        if (atomicAdd(flag, 1) == 63) { memoryBarrierShared(); data[0] = tile[0]; }",
    ] {
        assert_eq!(race(body), "", "{body}");
    }
}

#[test]
fn the_step_limit_names_a_line_and_the_wrong_stage_gets_advice() {
    assert!(run("", "data[i] = i;", "--unchecked --max-steps 3").starts_with("a.comp:6:1:"));
    let folder = folder_with(&[("a.frag", "#version 450\nvoid main() {}")]);
    assert!(realgar(folder.path(), "run a.frag --groups 1").2.contains("needs --draw"));
}

#[test]
fn verify_does_not_blame_the_compiler_for_a_race_that_needs_a_wave_to_run_ahead() {
    let folder = folder_with(&[("a.comp", &crate::harness::hungry(5))]);
    assert!(!realgar(folder.path(), "verify a.comp").1.starts_with("FAIL"));
}
