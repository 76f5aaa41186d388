//! Machine code in SSA form, before registers are allocated.
//!
//! Every [`Temp`] is one dword. A wider operand or result is a *group* of them, which allocation
//! puts side by side, so there is nothing to join or split tuples, and each dword dies by itself.
//! A 16-bit value has the low half of its dword.
//!
//! There are two graphs on the same blocks. SGPRs flow along the *linear* one, which the wave
//! follows. VGPRs flow along the *logical* one, which each lane follows: the two arms of a
//! divergent `if` run one after the other, but no lane goes through both.

mod dead_code;
mod lds_pairs;
mod lists;
mod liveness;
mod origins;
mod print;
mod sub_dwords;

use std::ops::Range;

use realgar_isa::{Class, Flags, Format, Modifiers, Opcode, Reg, Tag, Target, Type};
use smallvec::SmallVec;

pub use self::dead_code::remove_dead_code;
pub use self::lds_pairs::pair_lds_accesses;
pub use self::lists::Lists;
pub use self::liveness::{Demand, Liveness};
pub use self::origins::{Origin, Origins};
pub use self::sub_dwords::fold_extractions;

/// A register file, and the graph that its values flow along.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bank {
    Scalar,
    Vector,
}

impl Bank {
    pub const BOTH: [Self; 2] = [Self::Scalar, Self::Vector];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Temp(u32);

impl Temp {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize >> 1
    }

    #[inline]
    pub fn bank(self) -> Bank {
        Bank::BOTH[self.0 as usize & 1]
    }
}

/// One dword of an operand or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arg {
    Temp(Temp),
    Constant(u32),
    /// A register that is not allocated, such as EXEC.
    Fixed(Reg),
    /// One of the VGPRs above all the others, whose inactive lanes may be written too.
    WholeWave(u8),
    /// As an operand, anything. As a result, one that is not wanted.
    Undefined,
}

impl Arg {
    /// The whole-wave VGPRs from this number up are those that the halves of a wave share.
    pub const FIRST_SHARED: u8 = 254;

    pub fn shared(index: u8) -> Self {
        Self::WholeWave(Self::FIRST_SHARED + index)
    }

    #[inline]
    pub fn temp(self) -> Option<Temp> {
        if let Self::Temp(temp) = self { Some(temp) } else { None }
    }

    pub fn constant(self) -> Option<u32> {
        if let Self::Constant(bits) = self { Some(bits) } else { None }
    }

    #[inline]
    pub fn is_vector(self) -> bool {
        matches!(self, Self::WholeWave(_))
            || self.temp().is_some_and(|temp| temp.bank() == Bank::Vector)
    }
}

/// A set of classes of memory. Two accesses can meet only if they have a class in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory(u16);

impl Memory {
    pub const CLASSES: usize = u16::BITS as usize;
    pub const NONE: Self = Self(0);
    pub const SHARED: Self = Self(1);
    pub const PRIVATE: Self = Self(2);
    pub const DEVICE: Self = Self(!3);

    /// The `index`th of the buffers that are known to be distinct.
    pub fn buffer(index: usize) -> Self {
        Self(4 << (index % (Self::CLASSES - 2)))
    }

    pub fn classes(self) -> impl Iterator<Item = usize> {
        (self.0.trailing_zeros() as usize..Self::CLASSES - self.0.leading_zeros() as usize)
            .filter(move |class| self.0 >> class & 1 != 0)
    }
}

/// What an instruction may not be moved across.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Free,
    Load(Memory),
    /// It has an effect on this memory.
    Store(Memory),
    /// It orders all memory that can change.
    Fence,
    /// Nothing crosses it: it changes EXEC or the mode, or uses a register that is not allocated.
    Barrier,
}

const DEFINITIONS: usize = 2;
const GROUPS: usize = DEFINITIONS + 4;

/// Its definitions and operands are in the order of [`realgar_isa::Instruction`].
#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub opcode: Opcode,
    pub modifiers: Modifiers,
    pub order: Order,
    /// The operand whose registers the first definition must have. It may be one more than the
    /// opcode lists: the value of the lanes or the half that are not written.
    pub tie: Option<u8>,
    /// It stays directly after the instruction before it: SCC passes between them, for example.
    pub is_glued: bool,
    /// The instruction before it has turned off lanes whose values still matter.
    pub is_masked: bool,
    /// It could issue together with the instruction before it.
    pub is_paired: bool,
    first: u32,
    /// Where each group ends, from `first`. An operand that is off is empty.
    ends: [u8; GROUPS],
}

/// Tells an instruction from the others, wherever it is moved to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstId(u32);

impl InstId {
    /// What stands for it once it has registers.
    pub fn tag(self) -> Tag {
        Tag(std::num::NonZeroU32::new(self.0 + 1))
    }

    pub fn of_tag(tag: Tag) -> Option<Self> {
        Some(Self(tag.0?.get() - 1))
    }
}

impl Inst {
    pub fn id(&self) -> InstId {
        InstId(self.first)
    }

    #[inline]
    fn groups(&self, groups: Range<usize>) -> Range<usize> {
        let start = groups.start.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.first as usize + usize::from(start)
            ..self.first as usize + usize::from(self.ends[groups.end - 1])
    }

    /// Indices into [`Program::args`], like the next three.
    #[inline]
    pub fn definition(&self, index: usize) -> Range<usize> {
        self.groups(index..index + 1)
    }

    #[inline]
    pub fn operand(&self, index: usize) -> Range<usize> {
        self.groups(DEFINITIONS + index..DEFINITIONS + index + 1)
    }

    #[inline]
    pub fn definitions(&self) -> Range<usize> {
        self.groups(0..DEFINITIONS)
    }

    #[inline]
    pub fn operands(&self) -> Range<usize> {
        self.groups(DEFINITIONS..GROUPS)
    }

    /// An operand in two parts: the dwords that are each named by themselves, and the last group,
    /// which must be side by side. Only an image's address has any of the former.
    #[inline]
    pub fn listed_and_grouped(&self, index: usize, target: Target) -> [Range<usize>; 2] {
        let (args, info) = (self.operand(index), self.opcode.info());
        let is_list = info.format == Format::Mimg
            && info.operands.get(index).is_some_and(|slot| slot.ty == Type::Place);
        let listed = if is_list {
            target.address_list_length(self.opcode, args.len() as u32) - 1
        } else {
            0
        };
        [args.start..args.start + listed as usize, args.start + listed as usize..args.end]
    }

    /// The register at which an operand must start, if it has no choice.
    #[inline]
    pub fn forced_place(&self, index: usize) -> Option<Reg> {
        match self.opcode.info().operands.get(index) {
            Some(slot) => (slot.class == Class::Vcc).then_some(Reg::VCC),
            None if self.opcode.has(Flags::JUMP) => {
                [Reg::sgpr(0), Reg::vgpr(0)].get(index - 1).copied()
            }
            None => None,
        }
    }

    pub fn paired(self) -> Self {
        Self { is_paired: true, ..self }
    }

    pub fn is_branch(&self) -> bool {
        self.opcode.has(Flags::BRANCH)
    }
}

pub type BlockId = u32;

#[derive(Clone, Debug)]
pub struct Phi {
    pub result: Temp,
    /// One for each predecessor in its bank's graph: a temp of that bank, a constant, or undefined.
    pub incoming: SmallVec<[Arg; 2]>,
}

/// What the last passes may take for granted of a block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Plain,
    /// It ends by enabling the lanes that leave. The next block is theirs, and the one after that
    /// starts by enabling the others. `saves` if it copies EXEC for this purpose alone.
    Guard { saves: bool },
    /// It only enables the lanes of the next block, which is an `else`.
    Flip,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub phis: Vec<Phi>,
    pub code: Vec<Inst>,
    /// In the linear graph and in the logical one, indexed by [`Bank`].
    pub predecessors: [SmallVec<[BlockId; 2]>; 2],
    /// Where the branch at the end of `code` goes.
    pub taken: Option<BlockId>,
    /// Where the wave goes otherwise, unless the program ends.
    pub next: Option<BlockId>,
    pub loop_depth: u32,
    pub role: Role,
}

#[derive(Clone, Debug)]
pub struct Program {
    pub target: Target,
    /// In the order of the code. Only a loop's back edge goes to an earlier block.
    pub blocks: Vec<Block>,
    pub args: Vec<Arg>,
    pub temp_count: usize,
    /// Where the arguments are when the wave starts.
    pub arguments: Vec<(Temp, Reg)>,
    pub whole_wave_vgprs: u32,
    pub shared_vgprs: u32,
    /// Bytes for each lane.
    pub scratch_size: u32,
    pub origins: Option<Origins>,
}

impl Program {
    pub fn new(target: Target, scratch_size: u32) -> Self {
        let (blocks, args, arguments) = Default::default();
        Self {
            target,
            blocks,
            args,
            temp_count: 0,
            arguments,
            whole_wave_vgprs: 0,
            shared_vgprs: 0,
            scratch_size,
            origins: None,
        }
    }

    #[inline]
    pub fn new_temp(&mut self, bank: Bank) -> Temp {
        self.temp_count += 1;
        Temp((self.temp_count as u32 - 1) << 1 | bank as u32)
    }

    /// Makes an instruction, which is in no block yet.
    #[inline]
    pub fn inst(
        &mut self,
        opcode: Opcode,
        definitions: &[&[Arg]],
        operands: &[&[Arg]],
        modifiers: Modifiers,
    ) -> Inst {
        let (first, mut ends) = (self.args.len(), [0; GROUPS]);
        let mut is_pinned = opcode.has(Flags::WRITES_EXEC) || opcode.has(Flags::BRANCH);
        for (index, end) in ends.iter_mut().enumerate() {
            let group = if index < DEFINITIONS {
                definitions.get(index)
            } else {
                operands.get(index - DEFINITIONS)
            };
            for &arg in group.copied().unwrap_or_default() {
                is_pinned |= index < DEFINITIONS && matches!(arg, Arg::Fixed(_))
                    || matches!(arg, Arg::WholeWave(_));
                self.args.push(arg);
            }
            *end = (self.args.len() - first) as u8;
        }
        // Its place among the args is its identity.
        self.args.resize(self.args.len().max(first + 1), Arg::Undefined);
        let order = if is_pinned { Order::Barrier } else { Order::Free };
        let (first, is_glued, is_masked, is_paired) = (first as u32, false, false, false);
        Inst { opcode, modifiers, order, tie: None, is_glued, is_masked, is_paired, first, ends }
    }

    /// Whether an instruction is this program's own, and not one that a later copy has added.
    pub fn made(&self, inst: &Inst) -> bool {
        (inst.first as usize) < self.args.len()
    }

    #[inline]
    pub fn temps(&self, range: Range<usize>) -> impl Iterator<Item = Temp> + Clone {
        self.args[range].iter().filter_map(|arg| arg.temp())
    }
}
