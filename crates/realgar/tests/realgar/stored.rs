//! What an earlier version wrote must still be read. The samples are never made again.

use realgar::{Compiler, Options};
use realgar_device::Program;
use realgar_ir::Op;

use crate::harness::{compiled, dispatch};

/// How many Collatz steps the numbers 1 to 16 take.
const STEPS: [u32; 16] = [0, 1, 7, 2, 5, 8, 16, 3, 19, 6, 14, 9, 9, 17, 17, 4];

#[test]
fn an_object_of_version_1_runs() {
    let program = Program::load(include_bytes!("../stored/1/collatz.o")).unwrap();
    assert_eq!(dispatch(&program, &[0; 16]), STEPS);
}

#[test]
fn ir_of_version_1_runs() {
    let program = compiled(include_bytes!("../stored/1/collatz.rir"), &Options::default());
    assert_eq!(dispatch(&program, &[0; 16]), STEPS);
}

#[test]
fn ir_of_version_1_compiles_with_each_of_its_flags() {
    let text = include_bytes!("../stored/1/flags.rir");
    let assembly = Compiler::new().compile(text, &Options::default()).unwrap().assembly();
    assert!(assembly.contains("image_sample_c_d_cl_o"), "{assembly}");
}

#[test]
fn each_operation_of_version_1_keeps_its_name() {
    for name in include_str!("../stored/1/operations.txt").split_whitespace() {
        assert!(Op::ALL.iter().any(|op| op.name() == name), "{name}");
    }
}
