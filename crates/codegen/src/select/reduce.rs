//! Reductions and scans: DPP within each row of 16 lanes, then permutes between the rows.
//!
//! Inactive lanes must take part, holding the identity. Where there may be some, the sequence runs
//! on whole-wave VGPRs, since an ordinary one can hold another value in its inactive lanes.

use realgar_ir::{Op, Slot, Type, Value};
use realgar_isa::Opcode::{self, *};
use realgar_isa::{Control, Dpp, DppPattern, Feature, Modifiers};

use super::boolean::by_width;
use super::emit::{Emitter, Pair, UNDEFINED, sources};
use super::subgroup::{IN_PLACE, ROW, UPPER_ROWS};
use super::{Selector, float};
use crate::mir::{Arg, Bank};

/// With these selectors, each lane reads the last lane of the other row.
const LAST_OF_ROW: u64 = u64::MAX;
const ODD_ROWS: u8 = 0b1010;

struct Combiner<'a> {
    e: &'a mut Emitter,
    op: Op,
    /// The one instruction that combines two values, if there is one.
    opcode: Option<Opcode>,
    dwords: usize,
    identity: Pair,
}

impl Selector<'_> {
    pub(super) fn reduction(
        &mut self,
        value: Value,
        op: Op,
        cluster: u32,
        is_whole_wave: bool,
    ) -> Pair {
        let (kind, ty, operand) =
            (self.f[value].op, self.f[value].ty, self.get(self.f.operands(value)[0]));
        let opcode = match op {
            _ if op.info().result == Slot::Float => Some(by_width(float::opcodes(op), ty)),
            _ => (ty == Type::B32).then(|| super::integer::opcodes(op).1),
        };
        let identity = op.identity(ty).expect("the operation combines lanes");
        let (identity, dwords) =
            ([identity as u32, (identity >> 32) as u32].map(Arg::Constant), self.dwords(ty));
        // A copy made later would take a whole-wave VGPR out of its turn.
        let operand =
            [0, 1].map(|at| if at < dwords { self.e.vgpr(operand[at]) } else { Arg::Undefined });
        let run = |e: &mut Emitter, active: Option<Pair>| {
            let mut combiner = Combiner { e, op, opcode, dwords, identity };
            let start = combiner.each(|e, at| match active {
                Some(active) => e.fill_inactive(operand[at], identity[at], active),
                None => operand[at],
            });
            match kind {
                Op::reduce => combiner.reduce(start, cluster),
                Op::inclusive_scan => combiner.scan(start),
                _ => {
                    let moved = combiner.move_up(start);
                    combiner.scan(moved)
                }
            }
        };
        if is_whole_wave {
            return run(&mut self.e, None);
        }
        // Enough that no register comes round again while it is still needed. The count is even,
        // so that pairs stay together.
        let registers = match (dwords, op) {
            (1, _) => 3,
            (_, Op::imul) => 12,
            _ => 6,
        };
        self.e.in_whole_wave(registers, |e, active| run(e, Some(active)))
    }
}

impl Emitter {
    /// Takes just one whole-wave VGPR, even where the constant must be in one first.
    fn fill_inactive(&mut self, value: Arg, constant: Arg, active: Pair) -> Arg {
        let sources = sources![constant, value, active];
        if self.fit_together(v_cndmask_b32, sources) {
            return self.dword(v_cndmask_b32, sources);
        }
        let all = self.copy(Bank::Vector, constant);
        let results = [[all, Arg::Undefined], UNDEFINED];
        self.alu_into(v_cndmask_b32, results, sources![all, value, active], Modifiers::default());
        all
    }
}

/// Whether some lanes of each row, or of the wave, have no source.
fn is_shift(pattern: DppPattern) -> bool {
    matches!(pattern, DppPattern::RowShr(_) | DppPattern::WaveShr)
}

impl Combiner<'_> {
    fn each(&mut self, mut dword: impl FnMut(&mut Emitter, usize) -> Arg) -> Pair {
        [0, 1].map(|at| if at < self.dwords { dword(self.e, at) } else { Arg::Undefined })
    }

    fn combine(&mut self, a: Pair, b: Pair) -> Pair {
        match self.opcode {
            Some(opcode) => self.e.alu(opcode, sources![a, b]),
            None => {
                let result = self.e.binary64(self.op, a, b, false);
                // The halves of a product are made apart, but are next read as a pair.
                let is_apart = self.op == Op::imul && self.e.whole_wave.is_some();
                if is_apart { self.each(|e, at| e.copy(Bank::Vector, result[at])) } else { result }
            }
        }
    }

    /// `from`, moved by `pattern`. A lane that has no source, or is not in `rows`, gets the
    /// identity.
    fn moved(&mut self, from: Pair, pattern: DppPattern, rows: u8) -> Pair {
        let (identity, reaches_all) = (self.identity, rows == 0xf && !is_shift(pattern));
        self.each(|e, at| {
            let source = e.vgpr(from[at]);
            if reaches_all || (rows == 0xf && identity[at] == Arg::Constant(0)) {
                return e.alu_with(v_mov_b32, sources![source], Emitter::dpp(pattern))[0][0];
            }
            let old = e.copy(Bank::Vector, identity[at]);
            let result = if e.whole_wave.is_some() { old } else { e.temp(Bank::Vector) };
            let modifiers = Modifiers {
                dpp: Dpp::Rows { pattern, row_mask: rows, bank_mask: 0xf },
                ..Modifiers::default()
            };
            e.push(v_mov_b32, &[&[result]], &[&[source], &[old]], modifiers).tie = Some(1);
            result
        })
    }

    /// Combines `own` with `from`, moved. Lanes that get nothing keep `own`.
    fn take_in(&mut self, own: Pair, from: Pair, pattern: DppPattern, rows: u8) -> Pair {
        let Some(opcode) = self
            .opcode
            .filter(|&opcode| self.e.target.has(opcode) && self.e.target.has_dpp(opcode))
        else {
            let moved = self.moved(from, pattern, rows);
            return self.combine(moved, own);
        };
        let from = self.e.vgpr(from[0]);
        let result = if self.e.whole_wave.is_some() { own[0] } else { self.e.temp(Bank::Vector) };
        let keeps = rows != 0xf || is_shift(pattern);
        let control = if keeps { Control::empty() } else { Control::BOUND_CTRL };
        let modifiers = Modifiers {
            dpp: Dpp::Rows { pattern, row_mask: rows, bank_mask: 0xf },
            control,
            ..Modifiers::default()
        };
        self.e.push(opcode, &[&[result]], &[&[from], &own[..1]], modifiers).tie =
            keeps.then_some(1);
        [result, Arg::Undefined]
    }

    fn lane(&mut self, value: Pair, lane: u32) -> Pair {
        self.each(|e, at| e.dword(v_readlane_b32, sources![value[at], lane]))
    }

    /// Gives each row what the rows below it have in their last lanes.
    fn carry_up(&mut self, mut value: Pair) -> Pair {
        const UNMOVED: DppPattern = DppPattern::QuadPerm(IN_PLACE);
        if self.e.target.has(Feature::DPP_ACROSS_ROWS) {
            value = self.take_in(value, value, DppPattern::RowBcast15, ODD_ROWS);
            return self.take_in(value, value, DppPattern::RowBcast31, UPPER_ROWS);
        }
        let row_below = self.each(|e, at| e.other_row(value[at], LAST_OF_ROW));
        value = self.take_in(value, row_below, UNMOVED, ODD_ROWS);
        if self.e.target.is_wave64() {
            let half_below = self.lane(value, 2 * ROW - 1);
            let half_below = self.each(|e, at| e.copy(Bank::Vector, half_below[at]));
            value = self.take_in(value, half_below, UNMOVED, UPPER_ROWS);
        }
        value
    }

    fn reduce(&mut self, mut value: Pair, cluster: u32) -> Pair {
        let (target, is_all) = (self.e.target, cluster == self.e.target.lanes());
        for distance in (0..cluster.ilog2()).map(|step| 1 << step) {
            // The lanes of each smaller cluster agree, so its mirror image will do as well.
            let pattern = self.e.xor_pattern(distance).or(self.e.xor_pattern(2 * distance - 1));
            let other = match (pattern, distance) {
                (Some(pattern), _) => {
                    value = self.take_in(value, value, pattern, 0xf);
                    continue;
                }
                _ if is_all && target.has(Feature::DPP_ACROSS_ROWS) => {
                    let scanned = self.carry_up(value);
                    return self.lane(scanned, cluster - 1);
                }
                (_, ROW) if target.has(v_permlanex16_b32) => {
                    self.each(|e, at| e.other_row(value[at], 0))
                }
                (_, ROW) => self.each(|e, at| e.swap_lanes(value[at], ROW)),
                _ if target.has(v_permlane64_b32) => {
                    self.each(|e, at| e.dword(v_permlane64_b32, sources![value[at]]))
                }
                _ => {
                    let upper = self.lane(value, distance);
                    let both = self.combine(upper, value);
                    return self.lane(both, 0);
                }
            };
            value = self.combine(other, value);
        }
        if self.e.whole_wave.is_some() && is_all { self.lane(value, 0) } else { value }
    }

    fn scan(&mut self, mut value: Pair) -> Pair {
        for distance in [1, 2, 4, 8] {
            value = self.take_in(value, value, DppPattern::RowShr(distance), 0xf);
        }
        self.carry_up(value)
    }

    /// Each lane gets the value of the one below, and the first the identity.
    fn move_up(&mut self, value: Pair) -> Pair {
        if self.e.target.has(Feature::DPP_ACROSS_ROWS) {
            return self.moved(value, DppPattern::WaveShr, 0xf);
        }
        let mut moved = self.moved(value, DppPattern::RowShr(1), 0xf);
        for first in (ROW..self.e.target.lanes()).step_by(ROW as usize) {
            let carried = self.lane(value, first - 1);
            moved = self.each(|e, at| {
                let result = if e.whole_wave.is_some() { moved[at] } else { e.temp(Bank::Vector) };
                e.alu_into(
                    v_writelane_b32,
                    [[result, Arg::Undefined], UNDEFINED],
                    sources![carried[at], first, moved[at]],
                    Modifiers::default(),
                );
                result
            });
        }
        moved
    }
}
