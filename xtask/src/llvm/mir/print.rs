//! One instruction as a line of MIR.
//!
//! `llvm-mc` gives its name and operands. The implicit operands come from our table.

use realgar_isa::{
    Bundle, Class, Dpp, Feature, Flags, Format, Hazard, Instruction, Modifiers, Opcode, Target,
    Type, is_short,
};

/// Parts of an encoding's name, and what LLVM's passes know them as.
const RENAMED: &[(&str, &str)] = &[
    ("LOAD_B32_", "LOAD_DWORD_"),
    ("LOAD_B64_", "LOAD_DWORDX2_"),
    ("LOAD_B96_", "LOAD_DWORDX3_"),
    ("LOAD_B128_", "LOAD_DWORDX4_"),
    ("LOAD_B256_", "LOAD_DWORDX8_"),
    ("LOAD_B512_", "LOAD_DWORDX16_"),
    ("ADD_CO_CI_", "ADDC_"),
    ("SUB_CO_CI_", "SUBB_"),
    ("SUBREV_CO_CI_", "SUBBREV_"),
    ("C_CO_U32", "C_U32"),
    ("BB_CO_U32", "BB_U32"),
    ("BBREV_CO_U32", "BBREV_U32"),
    ("_w32", ""),
    ("_w64", ""),
    ("LANE_B32_e64", "LANE_B32"),
    ("FIRSTLANE_B32_e32", "FIRSTLANE_B32"),
];

/// What the names of encodings and of registers end with, to say which GPUs have them.
fn without_generation(name: &str) -> &str {
    ["_gfx", "_vi"]
        .into_iter()
        .filter_map(|mark| name.find(mark))
        .min()
        .map_or(name, |at| &name[..at])
}

/// Whether LLVM's passes look for this instruction by the name that it has before encoding. For
/// the others they go by flags, which an encoding has too.
fn is_known_by_name(bundle: &Bundle) -> bool {
    let info = bundle.first.info();
    match info.format {
        _ if bundle.second.is_some() => false,
        Format::Mimg | Format::Vintrp => false,
        format if format.is_valu() => {
            info.flags.intersects(Flags::PERMUTE | Flags::WRITES_EXEC)
                || (info.has(Flags::IGNORES_EXEC) && !info.has(Flags::TRANS))
                || info.operands.iter().any(|slot| slot.ty == Type::Mask)
                || format == Format::Vinterp
                || bundle.first.opcode == Opcode::v_readfirstlane_b32
        }
        _ => true,
    }
}

fn name_before_encoding(name: &str, instruction: &Instruction, target: Target) -> String {
    let (info, name) = (instruction.info(), without_generation(name));
    // Some have the name that they share with other generations after their own.
    let name = &name[name.find("16V_").or(name.find("32V_")).map_or(0, |at| at + 2)..];
    let mut name = RENAMED.iter().fold(name.to_owned(), |name, (from, to)| name.replace(from, to));
    let takes_suffix = target.format(instruction.opcode) == Format::Vop3
        && !info.has(Flags::IGNORES_EXEC)
        && !name.contains("_e64");
    name += if takes_suffix { "_e64" } else { "" };
    if info.format == Format::Vopc && !target.has(Feature::CMPX_WRITES_MASK) {
        for form in ["_e32", "_e64"] {
            name = name.replace(form, &format!("_nosdst{form}"));
        }
    }
    // Such an access does not read M0.
    let is_unbounded = info.format == Format::Ds
        && !target.has(Hazard::LDS_NEEDS_M0)
        && !info.flags.intersects(Flags::PERMUTE | Flags::READS_M0 | Flags::TIED)
        && !info.name.contains("d16");
    name + if is_unbounded { "_gfx9" } else { "" }
}

/// The same code with whole registers in place of their pieces, which changes no dependency. LLVM's
/// verifier takes SDWA only in a form that cannot be had from the assembler.
pub(super) fn without_pieces(assembly: &str, bundles: &mut [Bundle], target: Target) -> String {
    let mut with_pieces =
        bundles.iter_mut().filter(|each| each.first.modifiers.sub_dword().is_some());
    let line = |line: &str| match line.contains("_sdwa ").then(|| with_pieces.next()).flatten() {
        Some(bundle) => {
            bundle.first.modifiers = Modifiers::default();
            format!("{}\n", bundle.text(target, None))
        }
        None => format!("{line}\n"),
    };
    assembly.lines().map(line).collect()
}

/// From what `llvm-mc -show-inst` says of one instruction.
pub(super) fn line(shown: &str, bundle: &Bundle, target: Target) -> Option<String> {
    let (first, info) = (&bundle.first, bundle.first.info());
    let mut parts = shown.split("<MCOperand ");
    let mut name = parts.next()?.split_whitespace().nth(1)?.trim_end_matches('>').to_owned();
    let operand = |part: &str| {
        Some(match part.split_once('>')?.0.split_once(':')? {
            // LLVM's passes would take it for s0. Nothing writes it, and they watch M0 no more.
            ("Reg", register) if register.starts_with("TTMP") => "$m0".to_owned(),
            ("Reg", register) => format!("${}", without_generation(register).to_lowercase()),
            (_, value) => value.to_owned(),
        })
    };
    let mut operands = parts.map(operand).collect::<Option<Vec<String>>>()?;
    if is_known_by_name(bundle) {
        name = name_before_encoding(&name, first, target);
        // The encodings of these have a last operand that LLVM's own instructions lack.
        let has_extra = (info.format == Format::Mubuf && info.has(Flags::ATOMIC))
            || (first.modifiers.dpp != Dpp::None && target.has(Feature::DPP_ROW_SHARE));
        operands.truncate(operands.len() - usize::from(has_extra));
    }
    // The assembler leaves out the old value of a half that is kept, or puts 0 for it.
    if info.has(Flags::TIED) && info.format.is_vector_memory() && !info.name.contains("format") {
        operands.truncate(operands.len() - usize::from(!info.format.has_descriptor()));
        operands.push(operands[0].clone());
    }
    if info.format == Format::Mimg && info.has(Flags::ATOMIC) && first.definitions().is_empty() {
        name = name.replacen("_V", "_NORTN_V", 1);
        operands.remove(0);
    }
    if info.format == Format::Sopk {
        *operands.last_mut()? = (first.modifiers.immediate() as i16).to_string();
    }
    let results = bundle
        .iter()
        .map(|each| each.definitions().len() - usize::from(implies_vcc(each, true, target)));
    let mut results: Vec<String> = operands.drain(..results.sum::<usize>()).collect();
    // A carry that nobody wants is as wide as any other.
    if let [_, carry] = &mut results[..]
        && carry == "$sgpr_null"
        && target.is_wave64()
    {
        *carry += "64";
    }
    operands.extend(bundle.iter().flat_map(|each| implicit_operands(each, target)).map(Into::into));
    let equals = if results.is_empty() { "" } else { " = " };
    Some(format!("{}{equals}{name} {}{}", results.join(", "), operands.join(", "), access(first)))
}

/// What memory an instruction reaches, where LLVM would otherwise refuse it or assume the worst.
fn access(instruction: &Instruction) -> String {
    let info = instruction.info();
    let space = match info.format {
        Format::Mimg => 8,
        Format::Flat => 1,
        _ => return String::new(),
    };
    let kinds = [(Flags::ATOMIC, "load store"), (Flags::STORE, "store"), (Flags::LOAD, "load")];
    let kind = kinds.into_iter().find(|kind| info.has(kind.0));
    kind.map_or(String::new(), |(_, kind)| format!(" :: ({kind} (s32), addrspace {space})"))
}

/// Whether the encoding leaves out a lane mask that is written, or else one that is read.
fn implies_vcc(instruction: &Instruction, is_written: bool, target: Target) -> bool {
    let info = instruction.info();
    let slots = match is_written {
        true => &info.definitions[..instruction.definitions().len()],
        false => info.operands,
    };
    let is_implied =
        is_short(instruction, target) || slots.iter().any(|slot| slot.class == Class::Vcc);
    info.format.is_valu() && is_implied && slots.iter().any(|slot| slot.ty == Type::Mask)
}

/// LLVM's parser insists on all that its table has, and does not mind more.
fn implicit_operands(
    instruction: &Instruction,
    target: Target,
) -> impl Iterator<Item = &'static str> {
    use Opcode::*;
    let info = instruction.info();
    let sets_mode = matches!(
        instruction.opcode,
        s_round_mode | s_denorm_mode | s_setreg_b32 | s_setreg_imm32_b32
    );
    let mut slots = info.operands.iter().chain(info.definitions);
    let has_floats = slots.any(|slot| slot.ty.is_float()) || instruction.opcode == s_getreg_b32;
    let is_bounded =
        info.format == Format::Ds && target.has(Hazard::LDS_NEEDS_M0) && !info.has(Flags::PERMUTE);
    let all = [
        (implies_vcc(instruction, true, target), "implicit-def $vcc"),
        (info.has(Flags::WRITES_EXEC), "implicit-def $exec"),
        (info.has(Flags::WRITES_SCC), "implicit-def $scc"),
        (sets_mode, "implicit-def $mode"),
        (info.format.is_valu() || sets_mode || has_floats, "implicit $mode"),
        (implies_vcc(instruction, false, target), "implicit $vcc"),
        (
            info.format.is_valu() || info.flags.intersects(Flags::READS_EXEC | Flags::MESSAGE),
            "implicit $exec",
        ),
        (info.has(Flags::READS_SCC), "implicit $scc"),
        (is_bounded || info.format == Format::Vinterp || info.has(Flags::READS_M0), "implicit $m0"),
        (matches!(info.format, Format::Scratch | Format::Flat), "implicit $flat_scr"),
    ];
    all.into_iter().filter_map(|(holds, operand)| holds.then_some(operand))
}
