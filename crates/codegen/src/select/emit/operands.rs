//! Instructions of the two ALUs, whose operands are copied to wherever the GPU can read them.

use realgar_isa::Opcode::{self, *};
use realgar_isa::{
    Class, Control, Dpp, Feature, Flags, Format, Modifiers, Slot, Type, is_inline, is_literal,
};
use smallvec::SmallVec;

use super::{Emitter, Pair, Source, UNDEFINED, sources};
use crate::mir::{Arg, Bank, Inst};

/// What an instruction can read besides VGPRs and inline constants.
struct Bus {
    /// The SGPRs and the literal that are taken so far.
    taken: SmallVec<[Pair; 3]>,
    width: usize,
    takes_literal: bool,
    takes_vectors: bool,
}

fn bits_of(args: &[Arg]) -> Option<u64> {
    args.iter().rev().try_fold(0, |bits, arg| Some(bits << 32 | u64::from(arg.constant()?)))
}

/// Whether a dword would take a place on the bus.
fn is_scalar(arg: Arg) -> bool {
    !arg.is_vector() && arg.constant().is_none_or(|bits| !is_inline(bits.into(), Type::B32))
}

fn is_plain(source: &Source) -> bool {
    !(source.neg || source.abs || source.high)
}

impl Emitter {
    fn dwords(&self, slot: &Slot) -> usize {
        slot.ty.resolve(self.target).dwords() as usize
    }

    /// Selection uses `v_cmpx` only where it writes no mask.
    fn definitions(&self, opcode: Opcode) -> &'static [Slot] {
        let is_cmpx = opcode.format() == Format::Vopc && opcode.has(Flags::WRITES_EXEC);
        if is_cmpx { &[] } else { opcode.info().definitions }
    }

    fn bus(&self, opcode: Opcode, sources: &[Source], modifiers: Modifiers) -> Bus {
        let (info, target) = (opcode.info(), self.target);
        let takes_vectors = info.format.is_valu();
        let is_limited = takes_vectors && !info.has(Flags::IGNORES_EXEC);
        // A short encoding has room for a literal only as its first source.
        let can_be_short = || {
            target.format(opcode).is_short_valu()
                && !modifiers.has(Control::CLAMP)
                && sources.iter().all(is_plain)
                && match sources {
                    [_, second, ..] if !second.args[0].is_vector() => {
                        sources[0].args[0].is_vector() && self.swapped(opcode).is_some()
                    }
                    _ => true,
                }
        };
        // Assemblers take a mixed multiply-add's operands for halves, and cannot write a single.
        let takes_literal = !info.has(Flags::MIX)
            && (!takes_vectors || target.has(Feature::LONG_LITERAL) || can_be_short());
        let width = if is_limited { target.constant_bus(opcode) as usize } else { usize::MAX };
        Bus { taken: SmallVec::new(), width, takes_literal, takes_vectors }
    }

    fn swapped(&self, opcode: Opcode) -> Option<Opcode> {
        opcode.swapped().filter(|&other| self.target.has(other))
    }

    /// The upper half of a dword, at the bottom of another.
    fn lowered_half(&mut self, whole: Arg) -> Arg {
        self.lowered_halves.get(&whole).copied().unwrap_or_else(|| {
            let half = match whole {
                Arg::Constant(bits) => Arg::Constant(bits >> 16),
                _ if whole.is_vector() => self.dword(v_lshrrev_b32, sources![16, whole]),
                _ => self.dword(s_lshr_b32, sources![whole, 16]),
            };
            self.lowered_halves.insert(whole, half);
            half
        })
    }

    /// Where the bus is too narrow, takes the copies in VGPRs that there are already.
    fn relieve(&self, sources: &mut [Source], slots: &[Slot], width: usize) {
        let mut count = sources.iter().filter(|source| is_scalar(source.args[0])).count();
        for (source, slot) in sources.iter_mut().zip(slots) {
            let can_move = count > width && slot.class == Class::Any && slot.ty.dwords() == 1;
            if can_move
                && is_scalar(source.args[0])
                && self.whole_wave.is_none()
                && let Some(&copy) = self.in_vgprs.get(&(source.args[0], 0))
            {
                (source.args[0], count) = (copy, count - 1);
            }
        }
    }

    /// Makes a source fit its slot.
    fn legalize(&mut self, source: &mut Source, slot: &Slot, bus: &mut Bus) {
        let dwords = self.dwords(slot);
        let ty = if source.is_half { Type::F16 } else { slot.ty.resolve(self.target) };
        let args = &mut source.args;
        if args[0] == Arg::Undefined || (args[0].constant().is_some() && args[1] == Arg::Undefined)
        {
            *args = args.map(|arg| if arg == Arg::Undefined { Arg::Constant(0) } else { arg });
        }
        args[1] = if dwords == 1 { Arg::Undefined } else { args[1] };
        if let (Arg::Constant(bits), true) = (&mut args[0], ty.is_16_bit()) {
            *bits = *bits >> (16 * u32::from(std::mem::take(&mut source.high))) & 0xffff;
        }
        let bits = bits_of(&args[..dwords]);
        let takes_constants = matches!(slot.class, Class::Any | Class::Scalar) && !source.is_half;
        if slot.class == Class::Literal
            || bits.is_some_and(|bits| takes_constants && is_inline(bits, ty))
        {
            return;
        }
        let key = *args;
        let is_known = bus.taken.contains(&key);
        let is_vector = match slot.class {
            Class::Vgpr => true,
            Class::Any if bus.takes_vectors => {
                args.iter().any(|arg| arg.is_vector()) || !is_known && bus.taken.len() >= bus.width
            }
            _ => false,
        };
        let bank = if is_vector { Bank::Vector } else { Bank::Scalar };
        let has_literal = bus.taken.iter().any(|other| other[0].constant().is_some());
        let stays_literal = bits.is_some_and(|bits| {
            takes_constants
                && bus.takes_literal
                && !is_vector
                && is_literal(bits, ty)
                && (is_known || !has_literal)
                && (dwords == 1 || !source.neg && !source.abs)
        });
        let is_placed =
            args[..dwords].iter().all(|arg| arg.temp().is_some_and(|temp| temp.bank() == bank));
        if !stays_literal && !is_placed {
            let group = self.group(bank, &args[..dwords]);
            args[..dwords].copy_from_slice(&group);
        }
        if !is_vector && !bus.taken.contains(args) {
            bus.taken.push(*args);
        }
    }

    /// An instruction of either ALU, with the results given.
    pub fn alu_into(
        &mut self,
        mut opcode: Opcode,
        results: [Pair; 2],
        sources: &[Source],
        mut modifiers: Modifiers,
    ) -> &mut Inst {
        let (mut own, count) = ([Source::from(UNDEFINED); 4], sources.len());
        own[..count].copy_from_slice(sources);
        if sources.iter().any(|source| source.high) && !self.target.has_opsel(opcode) {
            for source in own.iter_mut().filter(|source| source.high) {
                (source.args[0], source.high) = (self.lowered_half(source.args[0]), false);
            }
        }
        if opcode == v_mad_f32 && !modifiers.has(Control::CLAMP) {
            opcode = with_own_literal(&mut own).unwrap_or(opcode);
        }
        let (info, mut bus) = (opcode.info(), self.bus(opcode, &own[..count], modifiers));
        if count > bus.width {
            self.relieve(&mut own[..count], info.operands, bus.width);
        }
        // A lane mask comes last, and cannot be moved to a VGPR, so it is served first.
        for index in (0..count).rev() {
            self.legalize(&mut own[index], &info.operands[index], &mut bus);
        }
        let is_backward = count > 1 && own[0].args[0].is_vector() && !own[1].args[0].is_vector();
        if let Some(swapped) =
            (is_backward && modifiers.dpp == Dpp::None).then(|| self.swapped(opcode)).flatten()
        {
            opcode = swapped;
            own.swap(0, 1);
            modifiers.swap_operands(0, 1);
        }
        for (index, source) in own.iter().enumerate().take(3) {
            modifiers.neg |= u8::from(source.neg) << index;
            modifiers.abs |= u8::from(source.abs) << index;
            modifiers.opsel |= u8::from(source.high) << index;
            modifiers.opsel_hi |= u8::from(source.is_half) << index;
        }
        let size =
            |slots: &[Slot], index: usize| slots.get(index).map_or(0, |slot| self.dwords(slot));
        let definitions = [0, 1].map(|at| &results[at][..size(self.definitions(opcode), at)]);
        let operands = [0, 1, 2, 3].map(|at| &own[at].args[..size(&info.operands[..count], at)]);
        let inst = self.push(opcode, &definitions, &operands, modifiers);
        inst.tie = info.tied_operand().filter(|&tied| tied < count).map(|tied| tied as u8);
        inst
    }

    /// An instruction of either ALU, with both of its results.
    pub fn alu_with(
        &mut self,
        opcode: Opcode,
        sources: &[Source],
        modifiers: Modifiers,
    ) -> [Pair; 2] {
        if !self.target.has(opcode) {
            return [self.stand_in(opcode, sources, modifiers), UNDEFINED];
        }
        let mut results = [UNDEFINED; 2];
        for (result, slot) in results.iter_mut().zip(self.definitions(opcode)) {
            let bank = if slot.class == Class::Vgpr { Bank::Vector } else { Bank::Scalar };
            *result = self.temps(bank, self.dwords(slot));
        }
        self.alu_into(opcode, results, sources, modifiers);
        results
    }

    /// Whether the GPU has a vector instruction, and it can read all of these without a copy.
    pub fn fit_together(&self, opcode: Opcode, sources: &[Source]) -> bool {
        let mut scalars: SmallVec<[Arg; 3]> =
            sources.iter().map(|source| source.args[0]).filter(|&arg| is_scalar(arg)).collect();
        scalars.dedup();
        self.target.has(opcode)
            && scalars.len() <= self.target.limits().constant_bus as usize
            && scalars.iter().filter(|arg| arg.constant().is_some()).count() <= 1
    }
}

/// The form of `v_mad_f32` that has a literal in place of one of these sources, which it orders.
fn with_own_literal(sources: &mut [Source; 4]) -> Option<Opcode> {
    let is_literal =
        |source: &Source| source.args[0].constant().is_some() && is_scalar(source.args[0]);
    let [a, b, c, _] = *sources;
    let (a, b) = if b.args[0].is_vector() { (a, b) } else { (b, a) };
    let (opcode, ordered) = match () {
        () if !(sources.iter().all(is_plain) && b.args[0].is_vector()) => return None,
        () if is_literal(&c) && !is_scalar(a.args[0]) => (v_madak_f32, [a, b, c]),
        () if is_literal(&a) && c.args[0].is_vector() => (v_madmk_f32, [b, a, c]),
        () => return None,
    };
    sources[..3].copy_from_slice(&ordered);
    Some(opcode)
}
