//! Appends instructions, and makes their operands legal: it knows the hardware, but not the IR.

use realgar_isa::Opcode::{self, *};
use realgar_isa::{
    Class, Control, Dpp, Flags, Format, Info, Modifiers, Reg, Slot, Target, Type, is_inline,
    is_literal,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::mir::{Arg, Bank, Inst, Order, Program};

/// A value of one or two dwords. What is not part of it is undefined.
pub type Pair = [Arg; 2];
/// A group of dwords.
pub type Args = SmallVec<[Arg; 4]>;

pub const ZERO: Pair = [Arg::Constant(0); 2];
pub const ONES: Pair = [Arg::Constant(u32::MAX); 2];
pub const EXEC: Pair = [Arg::Fixed(Reg::EXEC), Arg::Fixed(Reg::EXEC_HI)];
pub const UNDEFINED: Pair = [Arg::Undefined; 2];

/// An operand of the ALU, with its modifiers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Source {
    pub args: Pair,
    pub neg: bool,
    pub abs: bool,
    /// It is the upper 16 bits.
    pub high: bool,
    /// It is a half, in an instruction that also takes singles.
    pub is_half: bool,
}

impl From<Pair> for Source {
    fn from(args: Pair) -> Self {
        Self { args, neg: false, abs: false, high: false, is_half: false }
    }
}

impl From<Arg> for Source {
    fn from(arg: Arg) -> Self {
        [arg, Arg::Undefined].into()
    }
}

impl From<u32> for Source {
    fn from(bits: u32) -> Self {
        [Arg::Constant(bits), Arg::Constant(0)].into()
    }
}

/// Makes an array of [`Source`]s from whatever converts to one.
macro_rules! sources {
    ($($each:expr),*) => { &[$($crate::select::emit::Source::from($each)),*] };
}
pub(super) use sources;

/// A copy of a value in another bank, and the scope that it was made in.
#[derive(Clone, Copy)]
struct Copy {
    arg: Arg,
    scope: u32,
}

pub struct Emitter {
    pub program: Program,
    pub target: Target,
    /// The code of the block being written.
    pub code: Vec<Inst>,
    /// While all lanes are enabled: the next whole-wave VGPR to write, and how many take turns.
    pub whole_wave: Option<(u8, u8)>,
    /// Copies in VGPRs are reused within a block, and those in SGPRs wherever they dominate.
    /// The former are keyed with a constant that has been added.
    in_vgprs: FxHashMap<(Arg, u32), Arg>,
    in_sgprs: FxHashMap<(Arg, Arg), Copy>,
    /// The last group of VGPRs in this block that holds only uniform values, after those values.
    last_group: Option<(Args, Args)>,
    is_open: Vec<bool>,
    scopes: Vec<u32>,
}

fn bits_of(args: &[Arg]) -> Option<u64> {
    args.iter().rev().try_fold(0, |bits, arg| Some(bits << 32 | u64::from(arg.constant()?)))
}

impl Emitter {
    pub fn new(program: Program) -> Self {
        let (code, in_vgprs, in_sgprs) = Default::default();
        Self {
            target: program.target,
            program,
            code,
            whole_wave: None,
            last_group: None,
            in_vgprs,
            in_sgprs,
            is_open: vec![true],
            scopes: vec![0],
        }
    }

    pub fn take_code(&mut self) -> Vec<Inst> {
        self.in_vgprs.clear();
        self.last_group = None;
        let code = self.code.clone();
        self.code.clear();
        code
    }

    pub fn enter_scope(&mut self) {
        self.scopes.push(self.is_open.len() as u32);
        self.is_open.push(true);
    }

    pub fn leave_scope(&mut self) {
        self.is_open[self.scopes.pop().expect("a scope is open") as usize] = false;
    }

    pub fn mask_dwords(&self) -> usize {
        self.target.mask_dwords() as usize
    }

    #[inline]
    pub fn temp(&mut self, bank: Bank) -> Arg {
        match (&mut self.whole_wave, bank) {
            (Some((next, count)), Bank::Vector) => {
                let number = std::mem::replace(next, (*next + 1) % *count);
                self.program.whole_wave_vgprs =
                    self.program.whole_wave_vgprs.max(u32::from(number) + 1);
                Arg::WholeWave(number)
            }
            _ => Arg::Temp(self.program.new_temp(bank)),
        }
    }

    pub fn temps(&mut self, bank: Bank, dwords: usize) -> Pair {
        [0, 1].map(|index| if index < dwords { self.temp(bank) } else { Arg::Undefined })
    }

    /// Appends an instruction just as it is given.
    #[inline]
    pub fn push(
        &mut self,
        opcode: Opcode,
        definitions: &[&[Arg]],
        operands: &[&[Arg]],
        modifiers: Modifiers,
    ) -> &mut Inst {
        let mut inst = self.program.inst(opcode, definitions, operands, modifiers);
        if opcode.has(Flags::READS_SCC) {
            inst.is_glued = true;
            let between = self
                .code
                .iter_mut()
                .rev()
                .take_while(|earlier| !earlier.opcode.has(Flags::WRITES_SCC));
            between.for_each(|earlier| earlier.is_glued = true);
        }
        self.code.push(inst);
        self.last()
    }

    pub fn last(&mut self) -> &mut Inst {
        self.code.last_mut().expect("an instruction has been emitted")
    }

    /// Makes one run of the code from `first` on. It leaves EXEC as it was, and keeps nothing in
    /// a register that is not allocated, so what would be a barrier needs only `order`.
    pub fn enclose(&mut self, first: usize, order: Order) {
        for (index, inst) in self.code[first..].iter_mut().enumerate() {
            inst.is_glued |= index > 0;
            inst.order = if inst.order == Order::Barrier { order } else { inst.order };
        }
    }

    /// A load that converts, and may give a status too.
    pub fn load_texel(
        &mut self,
        opcode: Opcode,
        operands: &[&[Arg]],
        modifiers: Modifiers,
        order: Order,
    ) -> Args {
        let dwords = 0..realgar_isa::image::result_dwords(opcode, modifiers);
        let has_status = modifiers.has(Control::TFE);
        let cleared = dwords.clone().filter(|_| has_status);
        let cleared: Args = cleared.map(|_| self.copy(Bank::Vector, Arg::Constant(0))).collect();
        let results: Args = dwords.map(|_| self.temp(Bank::Vector)).collect();
        let mut groups = SmallVec::<[&[Arg]; 4]>::from_slice(operands);
        groups.push(&cleared);
        let inst = self.push(opcode, &[&results], &groups, modifiers);
        (inst.order, inst.tie) = (order, has_status.then_some(operands.len() as u8));
        results
    }

    /// A new copy in `bank`. From a VGPR to an SGPR, the value must be uniform.
    pub fn copy(&mut self, bank: Bank, arg: Arg) -> Arg {
        let result = self.temp(bank);
        let opcode = match bank {
            Bank::Vector => v_mov_b32,
            Bank::Scalar if arg.is_vector() => v_readfirstlane_b32,
            Bank::Scalar => s_mov_b32,
        };
        let arg = if arg == Arg::Undefined { Arg::Constant(0) } else { arg };
        self.push(opcode, &[&[result]], &[&[arg]], Modifiers::default());
        result
    }

    pub fn vgpr(&mut self, arg: Arg) -> Arg {
        if arg.is_vector() {
            return arg;
        }
        if self.whole_wave.is_some() || matches!(arg, Arg::Fixed(_)) {
            return self.copy(Bank::Vector, arg);
        }
        self.offset(arg, 0)
    }

    /// `arg + constant`, in a VGPR.
    pub fn offset(&mut self, arg: Arg, constant: u32) -> Arg {
        self.in_vgprs.get(&(arg, constant)).copied().unwrap_or_else(|| {
            let sum = match constant {
                0 => self.copy(Bank::Vector, arg),
                _ => self.dword(v_add_nc_u32, sources![constant, arg]),
            };
            self.in_vgprs.insert((arg, constant), sum);
            sum
        })
    }

    /// A uniform value, as an SGPR or a constant.
    pub fn scalar(&mut self, arg: Arg) -> Arg {
        if arg.is_vector() { self.sgpr(arg, Arg::Undefined) } else { arg }
    }

    /// A uniform value in an SGPR. A constant gets a register for each `neighbour` in a group.
    fn sgpr(&mut self, arg: Arg, neighbour: Arg) -> Arg {
        if matches!(arg, Arg::Temp(_) | Arg::Fixed(_)) && !arg.is_vector() {
            return arg;
        }
        let key = (arg, if arg.is_vector() { Arg::Undefined } else { neighbour });
        match self.in_sgprs.get(&key) {
            Some(copy)
                if self.is_open[copy.scope as usize] && !matches!(arg, Arg::WholeWave(_)) =>
            {
                copy.arg
            }
            _ => {
                let copy = Copy {
                    arg: self.copy(Bank::Scalar, arg),
                    scope: self.scopes[self.scopes.len() - 1],
                };
                self.in_sgprs.insert(key, copy);
                copy.arg
            }
        }
    }

    /// A group of registers. After the first, undefined dwords need none.
    pub fn group(&mut self, bank: Bank, args: &[Arg]) -> Args {
        let is_shared = bank == Bank::Vector
            && args.len() > 1
            && self.whole_wave.is_none()
            && args.iter().all(|arg| !arg.is_vector());
        if let Some(known) =
            self.last_group.as_ref().filter(|last| is_shared && last.0[..] == *args)
        {
            return known.1.clone();
        }
        let place = |(index, &arg): (usize, &Arg)| match bank {
            _ if arg == Arg::Undefined && index > 0 => arg,
            Bank::Scalar if index > 0 && args[..index].contains(&arg) => self.copy(bank, arg),
            Bank::Scalar => self.sgpr(arg, args[(index + 1) % args.len()]),
            // A copy that is shared could be in the right place for only one of its groups.
            Bank::Vector if args.len() > 1 && !arg.is_vector() => self.copy(bank, arg),
            Bank::Vector => self.vgpr(arg),
        };
        let group: Args = args.iter().enumerate().map(place).collect();
        if is_shared {
            self.last_group = Some((args.into(), group.clone()));
        }
        group
    }

    fn dwords(&self, slot: &Slot) -> usize {
        slot.ty.resolve(self.target).dwords() as usize
    }

    fn definitions(&self, opcode: Opcode) -> &'static [Slot] {
        let is_cmpx = opcode.format() == Format::Vopc && opcode.has(Flags::WRITES_EXEC);
        if is_cmpx { &[] } else { opcode.info().definitions }
    }

    /// Makes a source fit its slot. `scalars` has the SGPRs and the literal that are taken so far.
    fn legalize(
        &mut self,
        source: &mut Source,
        slot: &Slot,
        info: &Info,
        scalars: &mut SmallVec<[Pair; 3]>,
        bus: usize,
    ) {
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
        if bits.is_some_and(|bits| takes_constants && is_inline(bits, ty)) {
            return;
        }
        let takes_vectors = info.format.is_valu() && matches!(slot.class, Class::Any | Class::Vgpr);
        let is_known = scalars.contains(args);
        let has_room = is_known || scalars.len() < bus;
        let bank = match takes_vectors
            && (slot.class == Class::Vgpr || args.iter().any(|arg| arg.is_vector()) || !has_room)
        {
            true => Bank::Vector,
            false => Bank::Scalar,
        };
        let has_literal = scalars.iter().any(|other| other[0].constant().is_some());
        // Assemblers take a mixed multiply-add's operands for halves, and cannot write a single.
        let takes_literals = takes_constants && !info.has(Flags::MIX);
        let stays_literal = bits.is_some_and(|bits| {
            takes_literals
                && bank == Bank::Scalar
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
        if bank == Bank::Scalar && !scalars.contains(args) {
            scalars.push(*args);
        }
    }

    /// An instruction of either ALU, with the results given.
    pub fn alu_into(
        &mut self,
        opcode: Opcode,
        results: [Pair; 2],
        sources: &[Source],
        mut modifiers: Modifiers,
    ) -> &mut Inst {
        let (mut opcode, info) = (opcode, opcode.info());
        let mut own = [Source::from(UNDEFINED); 4];
        own[..sources.len()].copy_from_slice(sources);
        let is_vector_alu = info.format.is_valu();
        let bus = if is_vector_alu && !info.has(Flags::IGNORES_EXEC) {
            self.target.constant_bus(opcode) as usize
        } else {
            usize::MAX
        };
        let mut scalars = SmallVec::new();
        // A lane mask comes last, and cannot be moved to a VGPR, so it is served first.
        for index in (0..sources.len()).rev() {
            self.legalize(&mut own[index], &info.operands[index], info, &mut scalars, bus);
        }
        let is_backward =
            sources.len() > 1 && own[0].args[0].is_vector() && !own[1].args[0].is_vector();
        if let Some(swapped) =
            (is_backward && modifiers.dpp == Dpp::None).then(|| opcode.swapped()).flatten()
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
        let definitions =
            [0, 1].map(|index| &results[index][..size(self.definitions(opcode), index)]);
        let operands = [0, 1, 2, 3]
            .map(|index| &own[index].args[..size(&info.operands[..sources.len()], index)]);
        let inst = self.push(opcode, &definitions, &operands, modifiers);
        inst.tie = info.tied_operand().filter(|&tied| tied < sources.len()).map(|tied| tied as u8);
        inst
    }

    /// An instruction of either ALU, with both of its results.
    pub fn alu_with(
        &mut self,
        opcode: Opcode,
        sources: &[Source],
        modifiers: Modifiers,
    ) -> [Pair; 2] {
        let mut results = [UNDEFINED; 2];
        for (result, slot) in results.iter_mut().zip(self.definitions(opcode)) {
            let bank = if slot.class == Class::Vgpr { Bank::Vector } else { Bank::Scalar };
            *result = self.temps(bank, self.dwords(slot));
        }
        self.alu_into(opcode, results, sources, modifiers);
        results
    }

    pub fn alu(&mut self, opcode: Opcode, sources: &[Source]) -> Pair {
        self.alu_with(opcode, sources, Modifiers::plain(opcode))[0]
    }

    pub fn dword(&mut self, opcode: Opcode, sources: &[Source]) -> Arg {
        self.alu(opcode, sources)[0]
    }

    pub fn clamped(&mut self, opcode: Opcode, sources: &[Source], clamp: bool) -> Pair {
        let control = if clamp { Control::CLAMP } else { Control::empty() };
        self.alu_with(opcode, sources, Modifiers::plain(opcode).with(control))[0]
    }

    /// Whether a vector instruction can read all of these without a copy.
    pub fn fit_together(&self, sources: &[Source]) -> bool {
        let is_scalar = |arg: &Arg| {
            !arg.is_vector() && arg.constant().is_none_or(|bits| !is_inline(bits.into(), Type::B32))
        };
        let mut scalars: SmallVec<[Arg; 3]> =
            sources.iter().map(|source| source.args[0]).filter(is_scalar).collect();
        scalars.dedup();
        scalars.len() <= self.target.limits().constant_bus as usize
            && scalars.iter().filter(|arg| arg.constant().is_some()).count() <= 1
    }

    /// The twin of a 32-bit scalar opcode that works on a lane mask.
    pub fn for_masks(&self, opcode: Opcode) -> Opcode {
        debug_assert!(matches!(opcode.format(), Format::Sop1 | Format::Sop2));
        // The table has each 64-bit form directly after its 32-bit one.
        Opcode::ALL[opcode as usize + usize::from(self.target.is_wave64())]
    }

    pub fn mask(&mut self, opcode: Opcode, sources: &[Source]) -> Pair {
        self.alu(self.for_masks(opcode), sources)
    }

    pub fn set_exec(&mut self, opcode: Opcode, sources: &[Source]) {
        self.alu_into(self.for_masks(opcode), [EXEC, UNDEFINED], sources, Modifiers::default());
    }
}
