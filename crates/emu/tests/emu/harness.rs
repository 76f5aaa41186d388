//! Runs a few instructions in one wave.

use std::ops::Range;

use realgar_emu::{Cost, Launch, Stage, StageCode, Stop, WaveOutput, WaveStart, dispatch};
use realgar_isa::Opcode::{self, *};
use realgar_isa::{
    BufferDescriptor, Control, Counter, DepCounters, Feature, Instruction, Modifiers, Operand, Reg,
    Target, WaitCounts, encode,
};
use realgar_memory::Memory;

pub fn target() -> Target {
    Target::by_name("gfx1100", 32).unwrap()
}

pub fn v(number: u32) -> Reg {
    Reg::vgpr(number)
}

pub fn s(number: u32) -> Reg {
    Reg::sgpr(number)
}

pub fn op(opcode: Opcode, results: &[Reg], sources: &[Reg]) -> Instruction {
    Instruction::new(opcode, results, &Vec::from_iter(sources.iter().map(|&reg| reg.into())))
}

pub fn set(to: Reg, bits: u32) -> Instruction {
    Instruction::new(if to.is_vgpr() { v_mov_b32 } else { s_mov_b32 }, &[to], &[Operand::u32(bits)])
}

pub fn wait(counter: Counter, left: u8) -> Instruction {
    Instruction::with_immediate(s_waitcnt, WaitCounts::NONE.with(counter, left).pack(target()))
}

/// Maps the code, and an end for it.
fn load(code: &[Instruction], target: Target, memory: &mut Memory) -> Range<u64> {
    let mut words = Vec::new();
    for &instruction in code.iter().chain(&[op(s_endpgm, &[], &[])]) {
        encode(&instruction.into(), target, &mut words);
    }
    let entry = memory.allocate(words.iter().flat_map(|word| word.to_le_bytes()).collect());
    entry..entry + 4 * words.len() as u64
}

pub fn run_wave(
    code: &[Instruction],
    start: WaveStart,
    memory: &mut Memory,
) -> Result<WaveOutput, Stop> {
    let (target, code) = (target(), load(code, target(), memory));
    let entry = code.start;
    let code = StageCode {
        target,
        code,
        entry,
        mode: 0xf0,
        vgprs: 16,
        shared_vgprs: 0,
        sgprs: u32::MAX,
        lds_size: 0,
        scratch_size: 0,
    };
    Stage::new(&code).run(start, memory).map_err(|error| error.stop)
}

pub fn drain(counters: DepCounters) -> Instruction {
    Instruction::with_immediate(s_waitcnt_depctr, counters.pack())
}

/// A GPU in one wave size, and how a compute shader is launched on it.
#[derive(Clone, Copy)]
pub struct Bench {
    pub target: Target,
    pub adjust: fn(&mut Launch),
}

pub fn on(gpu: &str, lanes: u32) -> Bench {
    Bench { target: Target::by_name(gpu, lanes).unwrap(), adjust: |_| {} }
}

pub fn run(lanes: u32, code: &[Instruction]) -> Result<(Vec<u32>, Cost), Stop> {
    on("gfx1100", lanes).run(code)
}

impl Bench {
    pub fn wait(self, kind: Counter, left: u8) -> Instruction {
        WaitCounts::NONE.with(kind, left).instructions(self.target)[0]
    }

    /// An access to the invocation's own dword of the buffer.
    pub fn buffer(self, opcode: Opcode, data: Reg) -> Instruction {
        let takes_constant = self.target.has(Feature::CONSTANT_BUFFER_OFFSET);
        let place = [
            v(1).into(),
            s(0).into(),
            if takes_constant { Operand::u32(0) } else { Reg::NULL.into() },
        ];
        let access = match opcode.has(realgar_isa::Flags::LOAD) {
            true => Instruction::new(opcode, &[data], &place),
            false => Instruction::new(opcode, &[], &[&[data.into()], &place[..]].concat()),
        };
        access.with(Modifiers::default().with(Control::OFFEN))
    }

    /// `v2` of each invocation.
    #[track_caller]
    pub fn results(self, code: &[Instruction]) -> Vec<u32> {
        self.run(code).unwrap().0
    }

    #[track_caller]
    pub fn refuses(self, code: &[Instruction], why: &str) {
        let stop = self.run(code).map(|_| ()).unwrap_err().to_string();
        assert!(stop.contains(why), "{stop}");
    }

    /// The code runs with `cure` in its middle, and is stopped without.
    #[track_caller]
    pub fn needs(
        self,
        before: &[Instruction],
        cure: Instruction,
        after: &[Instruction],
        why: &str,
    ) {
        self.results(&[before, &[cure], after].concat());
        self.refuses(&[before, after].concat(), why);
    }

    /// `s[0:3]` describes a buffer, to which `s[0:1]` also points. `s4` is the workgroup's
    /// information, and `v1` is four times the invocation's index. Gives `v2` of each of 128
    /// invocations afterwards.
    pub fn run(self, code: &[Instruction]) -> Result<(Vec<u32>, Cost), Stop> {
        let target = self.target;
        let first = Instruction::new(v_lshlrev_b32, &[v(1)], &[Operand::u32(2), v(0).into()]);
        let (pause, last) =
            (Instruction::with_immediate(s_nop, 1), self.buffer(buffer_store_b32, v(2)));
        let mut memory = Memory::new();
        let code = load(&[&[first, pause], code, &[last]].concat(), target, &mut memory);
        let buffer = memory.allocate(vec![0; 512]);
        let stage = StageCode {
            target,
            entry: code.start,
            code,
            mode: 0xf0,
            vgprs: 16,
            shared_vgprs: 0,
            sgprs: 32,
            lds_size: 1024,
            scratch_size: 16,
        };
        let mut launch = Launch {
            stage,
            spreads: true,
            user_sgprs: BufferDescriptor::raw(target, buffer, 512).pack(target).into(),
            workgroup_ids: [false; 3],
            workgroup_info: true,
            scratch_offset: true,
            needs_initial_sgprs: false,
            local_ids: 1,
            workgroup_size: [128, 1, 1],
            groups: [1; 3],
            step_limit: 1000,
        };
        (self.adjust)(&mut launch);
        let cost = dispatch(&launch, &mut memory).map_err(|error| error.stop)?;
        let dwords = memory
            .rest(buffer)
            .unwrap()
            .as_chunks()
            .0
            .iter()
            .map(|&bytes| u32::from_le_bytes(bytes));
        Ok((dwords.collect(), cost))
    }
}
