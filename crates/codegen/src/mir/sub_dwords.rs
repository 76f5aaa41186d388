//! Has instructions read a byte or a half of a VGPR where it lies (SDWA), so that it need not be
//! extracted first.
//!
//! That makes an instruction longer, so it is done only where every user of an extraction can do
//! so. The extractions are then dead code.

use realgar_isa::Opcode::*;
use realgar_isa::{Dpp, Feature, Format, Piece, SubDword, Type, is_inline};

use super::{Arg, Inst, Program};

#[derive(Clone, Copy)]
struct Extraction {
    whole: Arg,
    piece: Piece,
    is_signed: bool,
}

fn extraction(program: &Program, inst: &Inst) -> Option<Extraction> {
    use Arg::Constant;
    let (whole, offset, count) = match (inst.opcode, &program.args[inst.operands()]) {
        (v_and_b32, &[Constant(mask @ (0xff | 0xffff)), whole]) => (whole, 0, mask.count_ones()),
        (v_lshrrev_b32 | v_ashrrev_i32, &[Constant(by @ (16 | 24)), whole]) => (whole, by, 32 - by),
        (v_bfe_u32 | v_bfe_i32, &[whole, Constant(offset), Constant(count)]) => {
            (whole, offset, count)
        }
        _ => return None,
    };
    let piece = Piece::with_bits(offset, count).filter(|&piece| piece != Piece::Dword)?;
    let is_signed = matches!(inst.opcode, v_ashrrev_i32 | v_bfe_i32);
    let is_plain =
        inst.modifiers == Default::default() && whole.temp().is_some() && whole.is_vector();
    is_plain.then_some(Extraction { whole, piece, is_signed })
}

/// Whether an instruction could take SDWA, whatever registers it is given.
fn takes_pieces(program: &Program, inst: &Inst) -> bool {
    let (target, info) = (program.target, inst.opcode.info());
    let takes_scalars = target.has(Feature::SDWA_SCALARS);
    // The encoding implies VCC for these.
    let has_mask = info.operands.len() > 2
        || info.definitions.len() > 1
        || (info.format == Format::Vopc && !takes_scalars);
    let fits = |(&arg, slot): (&Arg, &realgar_isa::Slot)| match arg {
        _ if arg.is_vector() => true,
        Arg::Constant(bits) => takes_scalars && is_inline(bits.into(), slot.ty),
        _ => takes_scalars,
    };
    target.has_sdwa(inst.opcode)
        && !has_mask
        && inst.modifiers.dpp == Dpp::None
        && program.args[inst.operands()].iter().zip(info.operands).all(fits)
}

/// The bit that extends a sign is not there for floats, and a byte is no half.
fn suits(extraction: Extraction, ty: Type) -> bool {
    !ty.is_float() || (ty.is_16_bit() && extraction.piece.bits().1 == 16 && !extraction.is_signed)
}

pub fn fold_extractions(program: &mut Program) {
    let mut found: Vec<Option<Extraction>> = vec![None; program.temp_count];
    for inst in program.blocks.iter().flat_map(|block| &block.code) {
        let own = extraction(program, inst);
        let mut accepts = None;
        for (index, at) in inst.operands().enumerate() {
            let Some(known) = program.args[at].temp().map(|temp| &mut found[temp.index()]) else {
                continue;
            };
            known.take_if(|&mut known| {
                own.is_some()
                    || !*accepts.get_or_insert_with(|| takes_pieces(program, inst))
                    || !suits(known, inst.opcode.info().operands[index].ty)
            });
        }
        if let (Some(_), [Arg::Temp(result)]) = (own, &program.args[inst.definitions()]) {
            found[result.index()] = own;
        }
    }
    for phi in program.blocks.iter().flat_map(|block| &block.phis) {
        phi.incoming
            .iter()
            .filter_map(|arg| arg.temp())
            .for_each(|temp| found[temp.index()] = None);
    }
    for inst in program.blocks.iter_mut().flat_map(|block| &mut block.code) {
        for (index, arg) in program.args[inst.operands()].iter_mut().enumerate() {
            let Some(known) = arg.temp().and_then(|temp| found[temp.index()]) else { continue };
            let mut parts: SubDword = inst.modifiers.sub_dword().unwrap_or_default();
            parts.sources[index] = (known.piece, known.is_signed);
            (*arg, inst.modifiers) = (known.whole, inst.modifiers.with_sub_dword(parts));
        }
    }
}
