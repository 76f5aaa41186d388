//! Joins two LDS loads, or two stores, that have one address register and any two nearby offsets.
//!
//! A load moves up to its partner and a store down, across nothing that it must stay in order with.

use realgar_isa::Modifiers;
use realgar_isa::Opcode::{self, *};
use smallvec::SmallVec;

use super::{Arg, Inst, Memory, Order, Program};

/// A partner is no further away than this, since joining lengthens the life of a register.
const REACH: usize = 32;
const WIDE_STRIDE: i32 = 64;

/// The bytes that an access moves, and its joined forms: with offsets that count in that size, and
/// in [`WIDE_STRIDE`] times it.
fn joined_forms(opcode: Opcode) -> Option<(i32, [Opcode; 2])> {
    Some(match opcode {
        ds_load_b32 => (4, [ds_load_2addr_b32, ds_load_2addr_stride64_b32]),
        ds_load_b64 => (8, [ds_load_2addr_b64, ds_load_2addr_stride64_b64]),
        ds_store_b32 => (4, [ds_store_2addr_b32, ds_store_2addr_stride64_b32]),
        ds_store_b64 => (8, [ds_store_2addr_b64, ds_store_2addr_stride64_b64]),
        _ => return None,
    })
}

pub fn pair_lds_accesses(program: &mut Program) {
    for id in 0..program.blocks.len() {
        let mut code = std::mem::take(&mut program.blocks[id].code);
        // The accesses that the next may join: loads since the last store, or just that store.
        let (mut open, mut absorbed) = (SmallVec::<[usize; 8]>::new(), Vec::new());
        for index in 0..code.len() {
            let inst = code[index];
            let is_load = match inst.order {
                Order::Load(Memory::SHARED) => true,
                Order::Store(Memory::SHARED) | Order::Fence | Order::Barrier => false,
                _ => continue,
            };
            open.retain(|earlier| code[*earlier].order == inst.order && index - *earlier <= REACH);
            let mut candidates = open.iter().enumerate();
            let found =
                candidates.find_map(|(at, &first)| Some((at, join(program, &code[first], &inst)?)));
            match found {
                Some((at, both)) => {
                    let first = open.remove(at);
                    let (kept, gone) = if is_load { (first, index) } else { (index, first) };
                    code[kept] = both;
                    absorbed.push(gone);
                }
                None => {
                    open.retain(|_| is_load);
                    open.push(index);
                }
            }
        }
        absorbed.sort_unstable();
        let (mut gone, mut indices) = (absorbed.into_iter().peekable(), 0..);
        code.retain(|_| indices.next().and_then(|index| gone.next_if_eq(&index)).is_none());
        program.blocks[id].code = code;
    }
}

fn join(program: &mut Program, first: &Inst, second: &Inst) -> Option<Inst> {
    let (size, forms) = joined_forms(first.opcode).filter(|_| first.opcode == second.opcode)?;
    let (address, offsets) =
        (program.args[first.operand(0).start], [first, second].map(|each| each.modifiers.offset));
    // A volatile load is ordered as a store is, and stays by itself.
    let is_volatile = !first.definitions().is_empty() && first.order != Order::Load(Memory::SHARED);
    if address != program.args[second.operand(0).start]
        || offsets[0] == offsets[1]
        || is_volatile
        || first.is_glued
        || second.is_glued
    {
        return None;
    }
    let (opcode, modifiers) =
        forms.into_iter().zip([size, size * WIDE_STRIDE]).find_map(|(opcode, unit)| {
            let [a, b] = offsets
                .map(|offset| u8::try_from(offset / unit).ok().filter(|_| offset % unit == 0));
            Some((opcode, Modifiers::from_offset_pair(a?, b?)))
        })?;
    let args = |range| SmallVec::<[Arg; 4]>::from_slice(&program.args[range]);
    let results: SmallVec<[Arg; 4]> =
        [first, second].into_iter().flat_map(|each| args(each.definitions())).collect();
    let [a, b] = [first, second].map(|each| args(each.operand(1)));
    program.attribute_as(first.id());
    Some(Inst {
        order: first.order,
        ..program.inst(opcode, &[&results], &[&[address], &a, &b], modifiers)
    })
}
