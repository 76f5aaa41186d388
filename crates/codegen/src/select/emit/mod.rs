//! Appends instructions, and makes their operands legal: it knows the hardware, but not the IR.

mod operands;
mod stand_ins;

use realgar_isa::Opcode::{self, *};
use realgar_isa::{Control, Feature, Flags, Modifiers, Reg, Target};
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
    /// The upper halves that this block has moved down.
    lowered_halves: FxHashMap<Arg, Arg>,
    /// The last group of VGPRs in this block that holds only uniform values, after those values.
    last_group: Option<(Args, Args)>,
    is_open: Vec<bool>,
    scopes: Vec<u32>,
}

impl Emitter {
    pub fn new(program: Program) -> Self {
        let (code, in_vgprs, in_sgprs, lowered_halves) = Default::default();
        Self {
            target: program.target,
            program,
            code,
            whole_wave: None,
            last_group: None,
            in_vgprs,
            in_sgprs,
            lowered_halves,
            is_open: vec![true],
            scopes: vec![0],
        }
    }

    pub fn take_code(&mut self) -> Vec<Inst> {
        self.in_vgprs.clear();
        self.lowered_halves.clear();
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
        mut modifiers: Modifiers,
    ) -> &mut Inst {
        if !self.target.has(Feature::DPP_ROW_SHARE) {
            modifiers.control -= Control::FETCH_INACTIVE;
        }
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
            Bank::Scalar if args.len() > 1 && matches!(arg, Arg::Fixed(_)) && args != EXEC => {
                self.copy(bank, arg)
            }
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

    pub fn mask(&mut self, opcode: Opcode, sources: &[Source]) -> Pair {
        self.alu(opcode.for_masks(self.target), sources)
    }

    pub fn set_exec(&mut self, opcode: Opcode, sources: &[Source]) {
        self.alu_into(
            opcode.for_masks(self.target),
            [EXEC, UNDEFINED],
            sources,
            Modifiers::default(),
        );
    }
}
