//! Float arithmetic on SGPRs. Each instruction gives what its namesake in the vector ALU does.

use half::f16;
use realgar_isa::{Instruction, Opcode};

use super::lanewise::{Operation, op};
use super::{Computed, evaluate};
use crate::Result;
use crate::float::Mode;
use crate::float::arithmetic::convert;
use crate::wave::Wave;

/// Whether the scalar unit or, with `v_s_`, the transcendental one does this on floats.
pub fn is_uniform(opcode: Opcode) -> bool {
    let info = opcode.info();
    (info.format.is_salu() || info.name.starts_with("v_s_"))
        && info.name.split('_').any(|word| matches!(word, "f16" | "f32"))
}

/// `find` gives the operations of the vector ALU.
pub fn operation(opcode: Opcode, find: impl Fn(Opcode) -> Option<Operation>) -> Option<Operation> {
    if opcode == Opcode::s_cvt_hi_f32_f16 {
        return Some(op(|[_, high]: [f16; 2], mode: Mode| {
            convert::<f16, f32>(mode.input(high), mode)
        }));
    }
    let (_, name) = opcode.name().split_once("s_").filter(|_| is_uniform(opcode))?;
    find(Opcode::by_name(&format!("v_{name}"))?)
}

pub fn run(operation: &Operation, instruction: &Instruction, wave: &mut Wave) -> Result {
    let mut computed = Computed::default();
    evaluate(operation, instruction, instruction.modifiers, wave, 0, &mut computed);
    match operation.result {
        Some(kind) => {
            let value = computed.outputs.low[0] & u32::MAX >> (32 - kind.bits());
            wave.set_scalar(instruction.definitions[0], 1, value.into());
        }
        None => wave.scc = computed.outputs.flags & 1 != 0,
    }
    Ok(())
}
