//! Finds the registers of one instruction, moving whatever is in the way.

use std::ops::Range;

use realgar_isa::{Feature, Flags, Instruction, Opcode, Operand, Reg, Type, VgprList};
use smallvec::SmallVec;

use super::Allocator;
use crate::allocate::Block;
use crate::allocate::file::RegSet;
use crate::mir::{Arg, Bank, Inst, Temp};

/// How many free registers are looked through for one in a good bank.
const PAIRABLE_CHOICES: usize = 8;

/// An operand or a result in a whole-wave VGPR, whose number is known only at the end.
pub(super) struct Patch {
    block: usize,
    index: usize,
    /// A definition, or else an operand.
    is_result: bool,
    slot: usize,
    number: u8,
}

impl Allocator<'_> {
    /// The lowest free register in the bank that suits a temp's pairs best, if any suits worse.
    fn find_pairable(&self, temp: Temp) -> Option<usize> {
        let clashes = Some(self.affinities.clashes(temp)).filter(|all| *all != [0; 4])?;
        let unwanted = self.unwanted(Bank::Vector).iter().take(PAIRABLE_CHOICES);
        unwanted.min_by_key(|place| clashes[place % clashes.len()])
    }

    /// Finds registers for a result. Those in `reusable` are of operands that it may overwrite.
    fn find_result(
        &mut self,
        inst: &Inst,
        index: usize,
        results: &[Option<Temp>],
        reusable: &RegSet,
        operands: &[Operand],
    ) -> usize {
        let (bank, size) = (results[0].expect("a result starts with a temp").bank(), results.len());
        let held = self.locked;
        self.locked = held.without(reusable);
        let (free, vcc) = (self.free(bank), Reg::VCC.index());
        // The short encodings need a mask in VCC, and a multiply-add to overwrite its addend.
        let is_mask = inst.opcode.info().definitions[index].ty == Type::Mask;
        let is_vcc_free = (vcc..vcc + size)
            .all(|place| !self.file.occupied.contains(place) && !self.locked.contains(place));
        let addend =
            inst.opcode.accumulating_twin().and_then(|_| operands[2].reg()).map(Reg::index);
        let found = (is_mask && is_vcc_free).then_some(vcc);
        let found = found
            .or_else(|| self.planned_window(results, free))
            .or(addend.filter(|&place| free.contains(place)));
        let found = found
            .or_else(|| results[0].filter(|_| size == 1).and_then(|temp| self.find_pairable(temp)))
            .or_else(|| self.find_free(bank, size));
        self.locked = held;
        let start = found.unwrap_or_else(|| {
            self.cheapest_window(bank, &SmallVec::<[_; 16]>::from_elem(None, size))
        });
        self.lock(start, size);
        (start..start + size).for_each(|place| self.evict(place));
        start
    }

    fn fixed(&mut self, args: &[Arg], block: usize, is_result: bool, slot: usize) -> Operand {
        match *args {
            [] => Operand::Off,
            [Arg::Fixed(reg), ..] => reg.into(),
            [Arg::WholeWave(number), ..] => {
                self.patches.push(Patch { block, index: usize::MAX, is_result, slot, number });
                Operand::vgpr(0)
            }
            [Arg::Undefined, ..] => Reg::NULL.into(),
            _ => Operand::Constant(
                args.iter()
                    .rev()
                    .fold(0, |bits, arg| bits << 32 | u64::from(arg.constant().unwrap_or(0))),
            ),
        }
    }

    fn hold(&mut self, temp: Temp) -> Reg {
        self.locked.insert(self.file.place_of(temp));
        Reg::from_index(self.file.place_of(temp))
    }

    /// An image's address, which is shorter to encode if it happens to be in a row.
    fn list(&mut self, listed: Range<usize>, last: Reg) -> Operand {
        let registers: SmallVec<[Reg; 8]> =
            self.program.temps(listed).map(|temp| self.hold(temp)).chain([last]).collect();
        match registers.is_sorted_by(|a, b| a.offset(1) == *b) {
            true => registers[0].into(),
            false => Operand::List(VgprList::new(registers)),
        }
    }

    pub fn instruction(&mut self, inst: &Inst, block: usize) {
        let (program, info, first_patch) = (self.program, inst.opcode.info(), self.patches.len());
        let dying: SmallVec<[Temp; 12]> = inst
            .operands()
            .filter(|&at| self.liveness.dies[at])
            .filter_map(|at| program.args[at].temp())
            .collect();
        let is_tied = |index: usize| inst.tie == Some(index as u8);

        let mut operands = [Operand::Off; Instruction::MAX_OPERANDS];
        self.locked = RegSet::default();
        let parts = [0, 1, 2, 3].map(|index| inst.listed_and_grouped(index, program.target));
        // Forming a group can move other temps, so plain operands are looked up last.
        for is_group in [true, false] {
            for index in (0..operands.len()).rev().filter(|&index| {
                (parts[index][1].len() > 1 || is_tied(index) || inst.forced_place(index).is_some())
                    == is_group
            }) {
                let args = parts[index][1].clone();
                operands[index] = match program.args[args.clone()] {
                    [Arg::Temp(_), ..] if is_group => Reg::from_index(self.gather(
                        args,
                        &dying,
                        inst.forced_place(index).map(Reg::index),
                        is_tied(index),
                    ))
                    .into(),
                    [Arg::Temp(temp)] => self.hold(temp).into(),
                    ref other => self.fixed(other, block, false, index),
                };
            }
        }
        for (operand, [listed, _]) in operands.iter_mut().zip(parts) {
            if !listed.is_empty() {
                *operand = self.list(listed, operand.reg().expect("an address is in VGPRs"));
            }
        }
        dying.iter().for_each(|&temp| self.file.release(temp));
        let mut reusable = self.locked.without(&self.file.occupied);
        // Where a wave runs in halves, the first would overwrite a scalar that the second needs.
        if program.target.is_wave64()
            && program.target.has(Feature::WAVE32)
            && info.format.is_valu()
        {
            reusable = reusable.without(&RegSet::first(Bank::Scalar, Reg::SCALAR_COUNT as i32));
        }
        if info.has(Flags::EARLY_CLOBBER) {
            operands[..2]
                .iter()
                .filter_map(|operand| operand.reg())
                .for_each(|reg| reusable.remove(reg.index()));
        }
        // To overwrite what is being exported takes a wait.
        if inst.opcode == Opcode::exp {
            self.locked.iter().for_each(|place| self.reserved.insert(place));
        }
        let mut made = Instruction {
            operands,
            modifiers: inst.modifiers,
            tag: inst.id().tag(),
            ..Instruction::new(inst.opcode, &[], &[])
        };
        for index in 0..Instruction::MAX_DEFINITIONS {
            let args = &program.args[inst.definition(index)];
            let results: SmallVec<[Option<Temp>; 16]> = args.iter().map(|arg| arg.temp()).collect();
            let start = match (results.first(), inst.tie.filter(|_| index == 0)) {
                (None, _) => continue,
                (Some(None), _) => self
                    .fixed(args, block, true, index)
                    .reg()
                    .expect("a result is a register")
                    .index(),
                (_, Some(tie)) => {
                    operands[usize::from(tie)].reg().expect("a tied operand is a register").index()
                }
                _ => self.find_result(inst, index, &results, &reusable, &operands),
            };
            (start..).zip(results).for_each(|(place, result)| {
                result.into_iter().for_each(|temp| self.put(temp, place))
            });
            made.definitions[index] = Reg::from_index(start);
        }
        inst.definitions()
            .filter(|&at| self.liveness.dies[at])
            .filter_map(|at| program.args[at].temp())
            .for_each(|temp| self.file.release(temp));
        made.operands[info.sources().len()..].fill(Operand::Off);
        tie(&mut made);
        self.patches[first_patch..].iter_mut().for_each(|patch| patch.index = self.code.len());
        self.code.push(made);
    }

    /// Puts the whole-wave VGPRs above all the others, and gives the first of the shared ones,
    /// which follow all that the hardware allocates.
    pub fn place_whole_wave_vgprs(&self, blocks: &mut [Block]) -> u32 {
        let own = self.vgprs as u32 + self.program.whole_wave_vgprs;
        let first_shared = own.next_multiple_of(self.program.target.vgpr_step());
        for patch in &self.patches {
            let number = match patch.number.checked_sub(Arg::FIRST_SHARED) {
                Some(shared) => first_shared + u32::from(shared),
                None => self.vgprs as u32 + u32::from(patch.number),
            };
            let (made, reg) = (&mut blocks[patch.block].code[patch.index], Reg::vgpr(number));
            if patch.is_result {
                made.definitions[patch.slot] = reg;
                tie(made);
            } else if patch.slot < made.info().sources().len() {
                made.operands[patch.slot] = reg.into();
            }
        }
        first_shared
    }
}

/// Names the result again as the operand that the opcode updates, if it has one.
fn tie(made: &mut Instruction) {
    if let Some(index) = Opcode::info(made.opcode).tied_operand() {
        made.operands[index] = made.definitions[0].into();
    }
}
