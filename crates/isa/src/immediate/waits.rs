//! The counters of unfinished operations, and the instructions that wait for them.

use smallvec::SmallVec;

use super::Field;
use crate::Opcode::{self, *};
use crate::{Family, Format, Instruction, Modifiers, Reg, Target};

/// A counter of operations that have been issued and have not finished. Older GPUs count several
/// kinds on one: see [`Target::counter`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Counter {
    /// Vector memory loads, and atomics that return a value.
    VectorLoad,
    /// Vector memory stores, and other atomics.
    VectorStore,
    Lds,
    /// Exports that have not yet read their registers, and parameter loads.
    Export,
    /// Image instructions that go through the sampler.
    Sample,
    Bvh,
    /// Scalar loads and messages.
    Scalar,
}

impl Counter {
    pub const COUNT: usize = 7;
    pub const ALL: [Self; Self::COUNT] = {
        use Counter::*;
        [VectorLoad, VectorStore, Lds, Export, Sample, Bvh, Scalar]
    };

    pub const fn name(self) -> &'static str {
        ["vmcnt", "vscnt", "lgkmcnt", "expcnt", "samplecnt", "bvhcnt", "kmcnt"][self as usize]
    }
}

/// The instruction for each [`Counter`], where each has its own.
const SEPARATE: [Opcode; Counter::COUNT] = [
    s_wait_loadcnt,
    s_wait_storecnt,
    s_wait_dscnt,
    s_wait_expcnt,
    s_wait_samplecnt,
    s_wait_bvhcnt,
    s_wait_kmcnt,
];
/// Those that wait for LDS too.
const WITH_LDS: [(Opcode, Counter); 2] =
    [(s_wait_loadcnt_dscnt, Counter::VectorLoad), (s_wait_storecnt_dscnt, Counter::VectorStore)];
const COMBINED: [Field; 2] = [Field::new(8, 6), Field::new(0, 6)];

/// For each [`Counter`], the value that a wait lets stand, or [`WaitCounts::NO_WAIT`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WaitCounts(pub [u8; Counter::COUNT]);

impl WaitCounts {
    pub const NO_WAIT: u8 = u8::MAX;
    pub const NONE: Self = Self([Self::NO_WAIT; Counter::COUNT]);

    /// Tightens the wait, so that at most `count` operations stay on `counter`.
    pub fn with(mut self, counter: Counter, count: u8) -> Self {
        self.0[counter as usize] = self.0[counter as usize].min(count);
        self
    }

    pub fn get(self, counter: Counter) -> Option<u8> {
        Some(self.0[counter as usize]).filter(|&count| count != Self::NO_WAIT)
    }

    /// The wait that satisfies both.
    pub fn and(self, other: Self) -> Self {
        Self(std::array::from_fn(|i| self.0[i].min(other.0[i])))
    }

    /// What an instruction waits for before it issues.
    #[inline]
    pub fn of(instruction: &Instruction, target: Target) -> Self {
        let (opcode, immediate) = (instruction.opcode, instruction.modifiers.immediate());
        let only = |counter| Self::NONE.with(counter, immediate as u8);
        match opcode {
            _ if opcode.format() == Format::Vinterp => only(Counter::Export),
            _ if !matches!(opcode.format(), Format::Sopp | Format::Sopk) => Self::NONE,
            s_waitcnt => Self::unpack(immediate, target),
            s_waitcnt_vmcnt => only(Counter::VectorLoad),
            s_waitcnt_vscnt => only(Counter::VectorStore),
            s_waitcnt_lgkmcnt => only(Counter::Lds),
            s_waitcnt_expcnt => only(Counter::Export),
            s_wait_idle => Self([0; Counter::COUNT]),
            _ if let Some(at) = SEPARATE.iter().position(|&each| each == opcode) => {
                only(Counter::ALL[at])
            }
            _ if let Some(&(_, counter)) = WITH_LDS.iter().find(|row| row.0 == opcode) => {
                let [first, lds] = COMBINED.map(|field| field.get(immediate));
                Self::NONE.with(counter, first).with(Counter::Lds, lds)
            }
            _ => Self::NONE,
        }
    }

    /// The same wait, on the counters that `target` has.
    pub fn on(self, target: Target) -> Self {
        let counts = Counter::ALL.into_iter().zip(self.0);
        counts.fold(Self::NONE, |wait, (kind, count)| wait.with(target.counter(kind), count))
    }

    /// A wait that never stalls.
    pub fn idle(target: Target) -> Instruction {
        match target.has(s_waitcnt) {
            true => Instruction::with_immediate(s_waitcnt, Self::NONE.pack(target)),
            false => {
                Instruction::with_immediate(s_wait_dscnt, target.counter_max(Counter::Lds).into())
            }
        }
    }

    /// The fewest instructions that make this wait.
    pub fn instructions(self, target: Target) -> SmallVec<[Instruction; 2]> {
        let (mut rest, mut made) = (self.on(target), SmallVec::new());
        if target.has(s_waitcnt) {
            let stores = rest.take(Counter::VectorStore, target);
            if rest != Self::NONE {
                made.push(Instruction::with_immediate(s_waitcnt, rest.pack(target)));
            }
            let wait = Instruction::new(s_waitcnt_vscnt, &[], &[Reg::NULL.into()]);
            made.extend(stores.map(|count| wait.with(Modifiers::from_immediate(count.into()))));
            return made;
        }
        for (opcode, counter) in WITH_LDS {
            if let (Some(first), Some(lds)) = (rest.get(counter), rest.get(Counter::Lds)) {
                let immediate = COMBINED[0].put(first) | COMBINED[1].put(lds);
                made.push(Instruction::with_immediate(opcode, immediate));
                (rest.0[counter as usize], rest.0[Counter::Lds as usize]) =
                    (Self::NO_WAIT, Self::NO_WAIT);
            }
        }
        for (opcode, counter) in SEPARATE.into_iter().zip(Counter::ALL) {
            let count = rest.take(counter, target);
            made.extend(count.map(|count| Instruction::with_immediate(opcode, count.into())));
        }
        made
    }

    fn take(&mut self, counter: Counter, target: Target) -> Option<u8> {
        let count = self.get(counter)?;
        self.0[counter as usize] = Self::NO_WAIT;
        Some(count.min(target.counter_max(counter)))
    }

    /// Each counter of `s_waitcnt`, with the fields of its low and of its high bits.
    fn fields(target: Target) -> [(Counter, Field, Field); 3] {
        let (none, field) = (Field::new(0, 0), Field::new);
        let (loads, high, exports, lds) = match target.gpu().family {
            Family::Gfx8 => (field(0, 4), none, field(4, 3), field(8, 4)),
            Family::Gfx9 => (field(0, 4), field(14, 2), field(4, 3), field(8, 4)),
            Family::Gfx10 => (field(0, 4), field(14, 2), field(4, 3), field(8, 6)),
            Family::Gfx11 | Family::Gfx12 => (field(10, 6), none, field(0, 3), field(4, 6)),
        };
        [
            (Counter::VectorLoad, loads, high),
            (Counter::Export, exports, none),
            (Counter::Lds, lds, none),
        ]
    }

    /// The immediate of `s_waitcnt`.
    pub fn pack(self, target: Target) -> u16 {
        let put = |&(counter, low, high): &(Counter, Field, Field)| {
            let count = self.0[counter as usize].min(target.counter_max(counter));
            low.put(count & low.max()) | high.put(count >> low.bits)
        };
        Self::fields(target).iter().map(put).sum()
    }

    pub fn unpack(immediate: u16, target: Target) -> Self {
        Self::fields(target).into_iter().fold(Self::NONE, |wait, (counter, low, high)| {
            let count = low.get(immediate) | high.get(immediate) << low.bits;
            if count < target.counter_max(counter) { wait.with(counter, count) } else { wait }
        })
    }
}

impl Default for WaitCounts {
    fn default() -> Self {
        Self::NONE
    }
}
