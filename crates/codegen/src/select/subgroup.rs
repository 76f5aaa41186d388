//! Ballots, votes, and reading other lanes.

use realgar_ir::{Op, Type, Value};
use realgar_isa::Opcode::*;
use realgar_isa::{Control, Dpp, DppPattern, Feature, Modifiers};

use super::Selector;
use super::emit::{EXEC, Emitter, ONES, Pair, UNDEFINED, ZERO, sources};
use crate::mir::{Arg, Bank, Memory, Order};

pub const ROW: u32 = 16;
pub const UPPER_ROWS: u8 = 0b1100;
/// The quad permutation that moves nothing.
pub const IN_PLACE: u8 = 0b11_10_01_00;
/// The offset of `ds_swizzle_b32` has the bits of the lane's index to keep, and those to flip.
const SWIZZLE_KEEP_ALL: u32 = 0x1f;
const SWIZZLE_XOR_SHIFT: u32 = 10;
const SHARED_VGPR_STEP: u32 = 8;
/// Where `s_bfe_u64` finds how many bits to take.
const FIELD_WIDTH_SHIFT: u32 = 16;
/// The selectors of `v_permlanex16_b32` with which each lane reads its own place in the other row.
const SAME_PLACE: u64 = 0xfedc_ba98_7654_3210;

impl Emitter {
    pub fn dpp(pattern: DppPattern) -> Modifiers {
        Modifiers { dpp: Dpp::rows(pattern), ..Modifiers::default() }
            .with(Control::BOUND_CTRL | Control::FETCH_INACTIVE)
    }

    /// Each lane reads the other row of its 32, at the place that its four bits of `selectors`
    /// give.
    pub fn other_row(&mut self, arg: Arg, selectors: u64) -> Arg {
        let modifiers = Modifiers::default().with(Control::FETCH_INACTIVE);
        self.alu_with(
            v_permlanex16_b32,
            sources![arg, selectors as u32, (selectors >> 32) as u32],
            modifiers,
        )[0][0]
    }

    /// The pattern with which each lane reads the one whose index is its own xor `mask`.
    pub fn xor_pattern(&self, mask: u32) -> Option<DppPattern> {
        Some(match mask as u8 {
            _ if mask >= ROW => return None,
            mask if self.target.has(Feature::DPP_ROW_SHARE) => DppPattern::RowXmask(mask),
            mask @ ..4 => DppPattern::QuadPerm(IN_PLACE ^ (mask * 0b01_01_01_01)),
            7 => DppPattern::RowHalfMirror,
            8 => DppPattern::RowRor(8),
            15 => DppPattern::RowMirror,
            _ => return None,
        })
    }

    /// Each lane reads the one whose index is its own xor `mask`, within 32 lanes.
    pub fn swap_lanes(&mut self, arg: Arg, mask: u32) -> Arg {
        if let Some(pattern) = self.xor_pattern(mask) {
            return self.alu_with(v_mov_b32, sources![arg], Self::dpp(pattern))[0][0];
        }
        if self.target.has(v_permlanex16_b32) {
            let selectors = SAME_PLACE ^ (u64::from(mask % ROW) * 0x1111_1111_1111_1111);
            return self.other_row(arg, selectors);
        }
        let (result, pattern) =
            (self.temp(Bank::Vector), SWIZZLE_KEEP_ALL | mask << SWIZZLE_XOR_SHIFT);
        self.push(
            ds_swizzle_b32,
            &[&[result]],
            &[&[arg]],
            Modifiers::from_immediate(pattern as u16),
        );
        result
    }

    /// Each lane reads its own place in the other half of the wave, with every lane enabled.
    fn swap_halves(&mut self, arg: Arg) -> Arg {
        if self.target.has(v_permlane64_b32) {
            return self.dword(v_permlane64_b32, sources![arg]);
        }
        self.program.shared_vgprs = SHARED_VGPR_STEP;
        let (result, [low, high]) = (self.temp(Bank::Vector), [0, 1].map(Arg::shared));
        let (lower, upper) = (UPPER_ROWS >> 2, UPPER_ROWS);
        for (to, from, row_mask) in
            [(low, arg, lower), (high, arg, upper), (result, high, lower), (result, low, upper)]
        {
            let dpp =
                Dpp::Rows { pattern: DppPattern::QuadPerm(IN_PLACE), row_mask, bank_mask: 0xf };
            self.push(v_mov_b32, &[&[to]], &[&[from]], Modifiers { dpp, ..Modifiers::default() });
        }
        result
    }

    /// Runs `body` with every lane enabled, on `registers` whole-wave VGPRs in turn. It is given
    /// the lanes that were active. What it leaves in those VGPRs is copied out.
    pub fn in_whole_wave(
        &mut self,
        registers: u8,
        body: impl FnOnce(&mut Self, Pair) -> Pair,
    ) -> Pair {
        let active = self.mask(s_or_saveexec_b32, sources![ONES]);
        let first = self.code.len();
        self.whole_wave = Some((0, registers));
        let result = body(self, active);
        self.whole_wave = None;
        self.set_exec(s_mov_b32, sources![active]);
        let result = result.map(|arg| {
            if matches!(arg, Arg::WholeWave(_)) { self.copy(Bank::Vector, arg) } else { arg }
        });
        // Nothing that writes an ordinary VGPR may come between, or a whole-wave one.
        self.enclose(first - 1, Order::Store(Memory::NONE));
        result
    }

    pub fn count_below_lane(&mut self, mask: Pair) -> Arg {
        let low = self.dword(v_mbcnt_lo_u32_b32, sources![mask[0], 0]);
        if self.target.is_wave64() {
            self.dword(v_mbcnt_hi_u32_b32, sources![mask[1], low])
        } else {
            low
        }
    }

    /// Makes the mask of the first `count` lanes, in two dwords whatever the wave's size.
    pub fn lanes_below(&mut self, count: Arg, mask: Pair) {
        let (count, results) = (self.scalar(count), [mask, UNDEFINED]);
        if self.target.is_wave64() {
            let field = self.dword(s_lshl_b32, sources![count, FIELD_WIDTH_SHIFT]);
            self.alu_into(s_bfe_u64, results, sources![ONES, field], Modifiers::default());
        } else {
            self.alu_into(s_bfm_b64, results, sources![count, 0], Modifiers::default());
        }
    }

    fn shuffle(&mut self, arg: Arg, lane: Arg) -> Arg {
        let address = self.dword(v_lshlrev_b32, sources![2, lane]);
        let permute = |e: &mut Self, arg| {
            let result = e.temp(Bank::Vector);
            e.push(ds_bpermute_b32, &[&[result]], &[&[address], &[arg]], Modifiers::default());
            result
        };
        let near = permute(self, arg);
        if !(self.target.is_wave64() && self.target.has(Feature::HALF_WAVE_PERMUTE)) {
            return near;
        }
        let [far, _] = self.in_whole_wave(2, |e, _| {
            let swapped = e.swap_halves(arg);
            [permute(e, swapped), Arg::Undefined]
        });
        let half = self.dword(v_and_b32, sources![2 * ROW, lane]);
        let wants_upper = self.alu(v_cmp_ne_u32, sources![0, half]);
        let is_far = [wants_upper[0], self.dword(s_not_b32, sources![wants_upper[1]])];
        self.dword(v_cndmask_b32, sources![near, far, is_far])
    }
}

impl Selector<'_> {
    pub(super) fn subgroup(&mut self, value: Value) -> Pair {
        let (op, operands) = (self.f[value].op, self.f.operands(value));
        let [first, second] =
            [0, 1].map(|index| operands.get(index).map_or(UNDEFINED, |&operand| self.get(operand)));
        let dword = |arg| [arg, Arg::Undefined];
        match op {
            Op::lane_index => dword(self.e.count_below_lane(ONES)),
            Op::lanes_below => {
                let mask = self.e.temps(Bank::Scalar, 2);
                self.e.lanes_below(first[0], mask);
                if self.e.target.is_wave64() { mask } else { dword(mask[0]) }
            }
            Op::count_below_lane => dword(self.e.count_below_lane(first)),
            Op::inverse_ballot => first.map(|arg| match arg {
                // A mask may go into a phi, which takes only temps and constants.
                Arg::Fixed(_) => self.e.copy(Bank::Scalar, arg),
                _ => self.e.scalar(arg),
            }),
            Op::vote_any | Op::vote_all => self.vote(value),
            Op::ballot => {
                let (mask, is_inverted) = self.mask_of(operands[0]);
                // A comparison leaves zeros in the lanes that were inactive when it ran.
                let is_clean =
                    operands[0] > self.block_start && self.is_vector_compare(operands[0]);
                let [low, high] = if is_clean {
                    mask
                } else {
                    self.e.mask(
                        if is_inverted { s_and_not1_b32 } else { s_and_b32 },
                        sources![EXEC, mask],
                    )
                };
                [
                    low,
                    if self.f[value].ty == Type::B64 && !self.e.target.is_wave64() {
                        Arg::Constant(0)
                    } else {
                        high
                    },
                ]
            }
            Op::elect => {
                let lane = self.e.mask(s_ctz_i32_b32, sources![EXEC]);
                self.e.mask(s_lshl_b32, sources![1, lane])
            }
            _ if !first[0].is_vector() => first,
            // The result counts as uniform, so no lane may get junk from an inactive one.
            Op::shuffle | Op::shuffle_xor | Op::quad_broadcast
                if !self.divergence.is_divergent(operands[0]) =>
            {
                first
            }
            Op::read_first_lane => dword(self.e.copy(Bank::Scalar, first[0])),
            _ => dword(self.exchange(
                op,
                first[0],
                second[0],
                self.divergence.is_divergent(operands[1]),
            )),
        }
    }

    fn vote(&mut self, value: Value) -> Pair {
        let is_inverted = self.vote_to_scc(value);
        let (set, clear) = if is_inverted { (ZERO, ONES) } else { (ONES, ZERO) };
        self.e.mask(s_cselect_b32, sources![set, clear])
    }

    fn exchange(&mut self, op: Op, arg: Arg, lane: Arg, lane_varies: bool) -> Arg {
        let e = &mut self.e;
        let lane = match (op, lane.constant()) {
            (Op::read_lane, _) | (Op::shuffle, _) if op == Op::read_lane || !lane_varies => {
                let lane =
                    lane.constant().map_or(lane, |index| Arg::Constant(index % e.target.lanes()));
                return e.dword(v_readlane_b32, sources![arg, lane]);
            }
            (Op::shuffle_xor, Some(mask @ ..32)) => return e.swap_lanes(arg, mask),
            (Op::quad_broadcast, Some(index)) => {
                let pattern = DppPattern::QuadPerm((index % 4 * 0x55) as u8);
                return e.alu_with(v_mov_b32, sources![arg], Emitter::dpp(pattern))[0][0];
            }
            (Op::shuffle, _) => lane,
            _ => {
                let own = e.count_below_lane(ONES);
                if op == Op::shuffle_xor {
                    e.dword(v_xor_b32, sources![lane, own])
                } else {
                    e.dword(v_bfi_b32, sources![3, lane, own])
                }
            }
        };
        e.shuffle(arg, lane)
    }
}
