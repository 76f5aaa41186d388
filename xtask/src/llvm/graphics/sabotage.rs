//! Takes out of the code what keeps it right, for the emulator to miss.

use realgar_emu::Stop;
use realgar_isa::{DepCounters, Format, Instruction, Opcode, ParameterLoad, Target, encode};

use super::bundles;

/// What is taken out of the code, how, and whether a stop is the one that should follow.
type Sabotage = (&'static str, fn(&mut Instruction), fn(&Stop) -> bool);

fn remove_if(instruction: &mut Instruction, opcodes: &[Opcode]) {
    if opcodes.contains(&instruction.opcode) {
        *instruction = Instruction::with_immediate(Opcode::s_nop, 0);
    }
}

pub const SABOTAGE: [Sabotage; 5] = [
    (
        "waits for loads",
        |each| remove_if(each, &[Opcode::s_waitcnt]),
        |stop| matches!(stop, Stop::NotWaitedFor(_)),
    ),
    (
        "waits for exports",
        |each| {
            // A wait for exports alone has every other field at its largest.
            if each.modifiers.immediate() | 0xf == u16::MAX {
                remove_if(each, &[Opcode::s_waitcnt]);
            }
        },
        |stop| matches!(stop, Stop::StillExported(_)),
    ),
    (
        "waits for parameters",
        |each| each.modifiers.offset |= if each.opcode.format() == Format::Vinterp { 7 } else { 0 },
        |stop| matches!(stop, Stop::NotWaitedFor(_)),
    ),
    (
        "waits of parameter loads",
        |each| {
            if each.opcode == Opcode::lds_param_load {
                let load = ParameterLoad::unpack(each.modifiers.immediate());
                let load = ParameterLoad { va_vdst: DepCounters::NONE.va_vdst, ..load };
                each.modifiers.offset = load.pack().into();
            }
        },
        |stop| matches!(stop, Stop::Hazard(_)),
    ),
    (
        "whole-quad mode",
        |each| remove_if(each, &[Opcode::s_wqm_b32, Opcode::s_wqm_b64]),
        |stop| matches!(stop, Stop::NotWholeQuad(_)),
    ),
];

pub fn rewritten(code: &[u32], change: fn(&mut Instruction), target: Target) -> Vec<u32> {
    let mut words = Vec::new();
    for mut bundle in bundles(code, target) {
        change(&mut bundle.first);
        encode(&bundle, target, &mut words);
    }
    words
}
