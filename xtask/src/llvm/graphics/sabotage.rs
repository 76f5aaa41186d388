//! Takes out of the code what keeps it right, for the emulator to miss.

use realgar_emu::Stop;
use realgar_isa::{
    Counter, DepCounters, Format, Instruction, Opcode, ParameterLoad, Target, WaitCounts, encode,
};

use super::bundles;

/// What is taken out of the code, an opcode of the GPUs that need it, how, and whether a stop is
/// the one that should follow.
type Sabotage = (&'static str, Opcode, fn(&mut Instruction, Target), fn(&Stop) -> bool);

fn waits_for(instruction: &Instruction, counter: Counter, target: Target) -> bool {
    WaitCounts::of(instruction, target).get(target.counter(counter)).is_some()
}

fn remove_if(is_unwanted: bool, instruction: &mut Instruction) {
    if is_unwanted && instruction.opcode.format() != Format::Vinterp {
        *instruction = Instruction::with_immediate(Opcode::s_nop, 0);
    }
}

pub const SABOTAGE: [Sabotage; 5] = [
    (
        "waits for loads",
        Opcode::exp,
        |each, target| remove_if(waits_for(each, Counter::VectorLoad, target), each),
        |stop| matches!(stop, Stop::NotWaitedFor(_)),
    ),
    (
        "waits for exports",
        Opcode::exp,
        |each, target| remove_if(waits_for(each, Counter::Export, target), each),
        |stop| matches!(stop, Stop::StillExported(_)),
    ),
    (
        "waits for parameters",
        Opcode::lds_param_load,
        |each, _| {
            each.modifiers.offset |= if each.opcode.format() == Format::Vinterp { 7 } else { 0 }
        },
        |stop| matches!(stop, Stop::NotWaitedFor(_)),
    ),
    (
        "waits of parameter loads",
        Opcode::lds_param_load,
        |each, _| {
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
        Opcode::exp,
        |each, _| remove_if(matches!(each.opcode, Opcode::s_wqm_b32 | Opcode::s_wqm_b64), each),
        |stop| matches!(stop, Stop::NotWholeQuad(_)),
    ),
];

pub fn rewritten(code: &[u32], change: fn(&mut Instruction, Target), target: Target) -> Vec<u32> {
    let mut words = Vec::new();
    for mut bundle in bundles(code, target) {
        change(&mut bundle.first, target);
        encode(&bundle, target, &mut words);
    }
    words
}
