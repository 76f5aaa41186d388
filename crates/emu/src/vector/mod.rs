//! The vector ALU: reads operands through their modifiers, and writes the active lanes.

mod compare;
mod convert;
mod crosslane;
mod floating;
mod integer;
mod lanewise;
mod placement;
mod uniform;

use half::f16;
use realgar_isa::Opcode::{self, *};
use realgar_isa::{
    Control, Dpp, Flags, Format, Instruction, Modifiers, Operand, OutputScale, Reg, Target,
};

use self::lanewise::{Inputs, Operation, Outputs, Type};
pub use self::lanewise::{LANES, Lanes};
use self::placement::Placement;
pub use self::uniform::is_uniform;
use crate::float::{Float, Mode, Rounding};
use crate::wave::Wave;
use crate::{Result, Stop};

/// How to run one vector instruction.
pub enum VectorOperation {
    Plain(Operation, Placement),
    /// A 16-bit operation, on each half of the result.
    Packed(Operation),
    /// Float arithmetic that gives one value, in an SGPR or in SCC.
    Uniform(Operation),
    /// Reaches other lanes or other registers, or is not supported.
    Special,
}

/// What 32 lanes of an instruction gave, before it is written.
#[derive(Default)]
struct Computed {
    outputs: Outputs,
    written: u32,
}

impl VectorOperation {
    pub fn of(instruction: &Instruction, target: Target) -> Self {
        let (opcode, modifiers) = (instruction.opcode, instruction.modifiers);
        let clamp = modifiers.has(Control::CLAMP);
        let find = |opcode: Opcode| {
            let integer = if clamp { integer::saturating } else { integer::operation };
            integer(opcode)
                .or_else(|| floating::on_older_gpus(opcode, target))
                .or_else(|| floating::operation(opcode))
                .or_else(|| convert::operation(opcode))
                .or_else(|| compare::operation(opcode.name()))
        };
        let signed = [1, 2].map(|bit| modifiers.neg & bit != 0);
        let plain = |operation: Operation| {
            let placement = Placement::of(instruction, operation.result, target);
            Self::Plain(operation, placement)
        };
        if let Some(half) = unpacked(opcode) {
            find(half).map_or(Self::Special, Self::Packed)
        } else if let Some(operation) = uniform::operation(opcode, find) {
            Self::Uniform(operation)
        } else {
            (integer::dot_product(opcode, signed, clamp).or_else(|| find(opcode)))
                .map_or(Self::Special, plain)
        }
    }

    pub fn run(&self, instruction: &Instruction, wave: &mut Wave) -> Result {
        let operation = match self {
            Self::Plain(operation, _) | Self::Packed(operation) => operation,
            Self::Uniform(operation) => return uniform::run(operation, instruction, wave),
            Self::Special => return crosslane::run(instruction, wave),
        };
        let (mut flags, mut computed) = (0, Computed::default());
        if crosslane::crosses_halves(instruction.modifiers.dpp) {
            let mut upper = Computed::default();
            self.compute(instruction, wave, 0, &mut computed)?;
            self.compute(instruction, wave, 1, &mut upper)?;
            for (half, computed) in [computed, upper].iter().enumerate() {
                flags |= self.write(instruction, wave, half, computed);
            }
        } else {
            for half in 0..wave.target.mask_dwords() as usize {
                self.compute(instruction, wave, half, &mut computed)?;
                flags |= self.write(instruction, wave, half, &computed);
            }
        }
        if operation.writes_flag {
            if let Some(&named) = instruction.definitions().last() {
                wave.set_mask(named, flags);
            }
            if instruction.info().has(Flags::WRITES_EXEC) {
                wave.set_mask(Reg::EXEC, flags);
            }
        }
        Ok(())
    }

    /// Both of a pair read before either writes.
    pub fn run_pair(
        [x, y]: [&Self; 2],
        first: &Instruction,
        second: &Option<Instruction>,
        wave: &mut Wave,
    ) -> Result {
        let second = second.as_ref().expect("a pair has two halves");
        let mut results: [Computed; 2] = Default::default();
        x.compute(first, wave, 0, &mut results[0])?;
        y.compute(second, wave, 0, &mut results[1])?;
        x.write(first, wave, 0, &results[0]);
        y.write(second, wave, 0, &results[1]);
        Ok(())
    }

    fn compute(
        &self,
        instruction: &Instruction,
        wave: &Wave,
        half: usize,
        computed: &mut Computed,
    ) -> Result {
        let modifiers = instruction.modifiers;
        match self {
            Self::Plain(operation, _) => {
                evaluate(operation, instruction, modifiers, wave, half, computed)
            }
            Self::Packed(operation) => {
                // The accumulating form has no modifiers. It takes its halves in order, but repeats
                // an inline constant.
                let repeats = instruction.form.literals == 0
                    && matches!(instruction.operands[0], Operand::Constant(bits)
                        if realgar_isa::is_inline(bits, realgar_isa::Type::PackedF16));
                let short = instruction.info().format != Format::Vop3p;
                let opsel_hi = if short { 0b111 ^ u8::from(repeats) } else { modifiers.opsel_hi };
                let low = Modifiers { abs: 0, ..modifiers };
                let high = Modifiers { opsel: opsel_hi, neg: modifiers.neg_hi(), ..low };
                let mut upper = Computed::default();
                evaluate(operation, instruction, low, wave, half, computed);
                evaluate(operation, instruction, high, wave, half, &mut upper);
                for (lane, upper) in computed.outputs.low.iter_mut().zip(upper.outputs.low) {
                    *lane = *lane & 0xffff | upper << 16;
                }
            }
            Self::Uniform(_) | Self::Special => return Err(Stop::Unsupported),
        }
        Ok(())
    }

    /// Gives the flags of the lanes that were written, each in its place in the wave.
    fn write(
        &self,
        instruction: &Instruction,
        wave: &mut Wave,
        half: usize,
        Computed { outputs, written }: &Computed,
    ) -> u64 {
        let (dwords, placement) = match self {
            Self::Plain(operation, placement) => {
                (operation.result.map_or(0, |kind| kind.bits().div_ceil(32)), *placement)
            }
            _ => (1, Placement::WHOLE),
        };
        for (at, word) in
            [&outputs.low, &outputs.high].into_iter().enumerate().take(dwords as usize)
        {
            let lanes = &mut wave.vectors[instruction.definitions[0].number() as usize + at][half];
            placement.write(word, *written, lanes);
        }
        u64::from(outputs.flags & written) << (LANES * half)
    }
}

fn unpacked(opcode: Opcode) -> Option<Opcode> {
    Some(match opcode {
        v_pk_mad_i16 => v_mad_i16,
        v_pk_mad_u16 => v_mad_u16,
        v_pk_mul_lo_u16 => v_mul_lo_u16,
        v_pk_add_i16 => v_add_nc_i16,
        v_pk_sub_i16 => v_sub_nc_i16,
        v_pk_add_u16 => v_add_nc_u16,
        v_pk_sub_u16 => v_sub_nc_u16,
        v_pk_lshlrev_b16 => v_lshlrev_b16,
        v_pk_lshrrev_b16 => v_lshrrev_b16,
        v_pk_ashrrev_i16 => v_ashrrev_i16,
        v_pk_max_i16 => v_max_i16,
        v_pk_min_i16 => v_min_i16,
        v_pk_max_u16 => v_max_u16,
        v_pk_min_u16 => v_min_u16,
        v_pk_fma_f16 | v_pk_fmac_f16 => v_fma_f16,
        v_pk_add_f16 => v_add_f16,
        v_pk_mul_f16 => v_mul_f16,
        v_pk_min_f16 => v_min_f16,
        v_pk_max_f16 => v_max_f16,
        _ => return None,
    })
}

fn evaluate(
    operation: &Operation,
    instruction: &Instruction,
    modifiers: Modifiers,
    wave: &Wave,
    half: usize,
    Computed { outputs, written }: &mut Computed,
) {
    *written = (wave.exec() >> (LANES * half)) as u32;
    let mode = Mode(wave.mode.0 & operation.mode_kept | operation.mode_forced);
    // As one array, these would be cleared in full for every instruction.
    let copies = [&mut None, &mut None, &mut None];
    let (mut low, mut high) = ([&[0; LANES]; 3], [&[0; LANES]; 3]);
    let interpolates = instruction.info().format == Format::Vinterp;
    let is_plain = modifiers.neg | modifiers.abs | modifiers.opsel | modifiers.opsel_hi == 0
        && modifiers.dpp == Dpp::None
        && !modifiers.has(Control::SDWA)
        && !interpolates;
    for (index, (kind, copy)) in operation.sources.iter().zip(copies).enumerate() {
        let (Some(kind), operand) = (*kind, instruction.operands[index]) else { break };
        if let Operand::Reg(reg) = operand
            && is_plain
            && reg.is_vgpr()
            && kind.bits() <= 32
        {
            low[index] = &wave.vectors[reg.number() as usize][half];
            continue;
        }
        let source = copy.insert([[0; LANES]; 2]);
        fetch(operand, kind.bits().div_ceil(32), wave, half, source);
        if let (0, Operand::Reg(reg)) = (index, operand)
            && modifiers.dpp != Dpp::None
        {
            *written = crosslane::apply_dpp(modifiers, wave, reg, half, &mut source[0]);
        }
        if let Some(parts) = modifiers.sub_dword() {
            placement::select(parts, index, &mut source[0]);
        }
        if interpolates {
            crosslane::spread_parameter(instruction.opcode, index, &mut source[0]);
        }
        if !is_plain {
            modify(instruction, modifiers, index, kind, mode, source);
        }
        (low[index], high[index]) = (&source[0], &source[1]);
    }
    let mask = instruction.operands().last().filter(|_| operation.reads_flag);
    let inputs = Inputs {
        low,
        high,
        flags: mask.map_or(0, |&mask| (wave.mask(mask) >> (LANES * half)) as u32),
        first_lane: (LANES * half) as u32,
        mode,
    };

    let nearest = mode.rounding::<f32>() == Rounding::NearestEven;
    let quick = operation.shortcut.as_ref().filter(|_| nearest).is_some_and(|shortcut| {
        shortcut(&inputs, outputs);
        !outputs.low.iter().fold(false, |any, &bits| any | f32::from_bits(bits).is_nan())
    });
    if !quick {
        (operation.kernel)(&inputs, outputs);
    }
    if modifiers.has(Control::CLAMP) || modifiers.scale != OutputScale::None {
        match operation.result {
            Some(Type::Float16) => scale_and_clamp::<f16>(modifiers, mode, outputs),
            Some(Type::Float32) => scale_and_clamp::<f32>(modifiers, mode, outputs),
            Some(Type::Float64) => scale_and_clamp::<f64>(modifiers, mode, outputs),
            _ => {}
        }
    }
}

fn fetch(operand: Operand, dwords: u32, wave: &Wave, half: usize, source: &mut [Lanes; 2]) {
    for (at, lanes) in source.iter_mut().enumerate().take(dwords as usize) {
        *lanes = match operand {
            Operand::Reg(reg) if reg.is_vgpr() => wave.vectors[reg.number() as usize + at][half],
            _ => [(wave.scalar(operand, dwords) >> (32 * at)) as u32; LANES],
        };
    }
}

/// Picks an operand's half, and applies its sign modifiers.
fn modify(
    instruction: &Instruction,
    modifiers: Modifiers,
    index: usize,
    kind: Type,
    mode: Mode,
    source: &mut [Lanes; 2],
) {
    let info = instruction.info();
    let has = |mask: u8| mask >> index & 1 != 0;
    let is_tied = info.tied_operand() == Some(index);
    let high = has(modifiers.opsel) || is_tied && modifiers.opsel & Modifiers::DEFINITION_HIGH != 0;
    let widens = info.has(Flags::MIX) && has(modifiers.opsel_hi);
    if high && (kind.bits() == 16 || widens) {
        source[0] = source[0].map(|bits| bits >> 16);
    }
    if widens {
        source[0] =
            source[0].map(|bits| mode.input(f16::from_bits(bits as u16)).to_f32().to_bits());
    }
    let sign = 1 << ((kind.bits() - 1) % 32);
    let (clear, flip) = match kind {
        // An integer dot product's bits say which operands are signed.
        Type::Int32 if info.format == Format::Vop3p => (0, 0),
        Type::FloatPair if info.format == Format::Vop3p => {
            (0, u32::from(has(modifiers.neg)) << 15 | u32::from(has(modifiers.neg_hi())) << 31)
        }
        _ => (sign * u32::from(has(modifiers.abs)), sign * u32::from(has(modifiers.neg))),
    };
    if clear | flip != 0 {
        let top = &mut source[usize::from(kind.bits() == 64)];
        *top = top.map(|bits| bits & !clear ^ flip);
    }
}

fn scale_and_clamp<F: Float>(modifiers: Modifiers, mode: Mode, outputs: &mut Outputs) {
    for (low, high) in outputs.low.iter_mut().zip(&mut outputs.high) {
        let value = F::from_pattern(u64::from(*high) << 32 | u64::from(*low));
        let scaled = match modifiers.scale {
            OutputScale::None => value,
            OutputScale::Times2 => mode.scale(value, 2.0),
            OutputScale::Times4 => mode.scale(value, 4.0),
            OutputScale::Half => mode.scale(value, 0.5),
        };
        let bits =
            if modifiers.has(Control::CLAMP) { mode.clamp(scaled) } else { scaled }.pattern();
        (*low, *high) = (bits as u32, (bits >> 32) as u32);
    }
}
