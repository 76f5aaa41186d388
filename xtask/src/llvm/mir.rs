//! Prints machine code as LLVM's MIR, and asks its passes what waits and hazard cures it lacks.
//!
//! `llvm-mc` gives each instruction's name and operands. The implicit operands come from our table.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use realgar_isa::{
    Bundle, DepCounters, Dpp, Flags, Format, Instruction, Opcode, Target, Type, WaitCounts,
    is_short,
};

use super::tool;
use crate::foreign::Cure;
use crate::tools::run_on;

const PASSES: &str = "-run-pass=si-insert-waitcnts,post-RA-hazard-rec,amdgpu-wait-sgpr-hazards";

const DEPENDENCY_WAIT: &str = "S_WAITCNT_DEPCTR ";

/// Parts of an encoding's name, and what LLVM's passes know them as.
const RENAMED: &[(&str, &str)] = &[
    ("LOAD_B32_", "LOAD_DWORD_"),
    ("LOAD_B64_", "LOAD_DWORDX2_"),
    ("LOAD_B128_", "LOAD_DWORDX4_"),
    ("LOAD_B256_", "LOAD_DWORDX8_"),
    ("LOAD_B512_", "LOAD_DWORDX16_"),
    ("ADD_CO_CI_", "ADDC_"),
    ("SUB_CO_CI_", "SUBB_"),
    ("SUBREV_CO_CI_", "SUBBREV_"),
    ("_NC_U32", "_U32"),
    ("_NC_I32", "_I32"),
    ("_NC_I16", "_I16"),
    ("V_CLZ_I32_U32", "V_FFBH_U32"),
    ("V_CTZ_I32_B32", "V_FFBL_B32"),
    ("V_CLS_I32", "V_FFBH_I32"),
    ("V_CVT_FLOOR_", "V_CVT_FLR_"),
    ("V_CVT_PK_RTZ_", "V_CVT_PKRTZ_"),
    ("LANE_B32_e64", "LANE_B32"),
    ("FIRSTLANE_B32_e32", "FIRSTLANE_B32"),
];

struct Line {
    opcode: Opcode,
    text: String,
}

pub struct Code {
    target: Target,
    blocks: Vec<Vec<Line>>,
    loop_headers: BTreeSet<usize>,
}

impl Code {
    /// `bundles` are the instructions of `assembly`.
    pub fn new(assembly: &str, bundles: &[Bundle], target: Target) -> Result<Self> {
        let shown = run_on(
            tool("llvm-mc", target).args(["-triple=amdgcn", "-show-inst"]),
            assembly.as_bytes(),
        )?;
        let (mut blocks, mut labels) = (vec![Vec::new()], BTreeMap::new());
        for (shown, bundle) in shown.split("<MCInst #").skip(1).zip(bundles) {
            let (opcode, label) =
                (bundle.first.opcode, shown.lines().find_map(|line| line.strip_suffix(':')));
            let mut text = instruction(shown, bundle, target).with_context(|| shown.to_owned())?;
            if target.is_wave64() {
                // A carry that nobody wants is as wide as any other.
                text = text.replace(", $sgpr_null =", ", $sgpr_null64 =");
            }
            let block = blocks.last_mut().expect("a block is open");
            if opcode.format() == Format::Vinterp {
                spell_out(WaitCounts::of(&bundle.first, target), block, target);
            }
            block.push(Line { opcode, text });
            labels.extend(label.map(|label| (label, blocks.len())));
            if label.is_some() || opcode.has(Flags::BRANCH) || opcode == Opcode::s_endpgm {
                blocks.push(Vec::new());
            }
        }
        blocks.pop();
        let mut loop_headers = BTreeSet::new();
        for (number, last) in blocks
            .iter_mut()
            .enumerate()
            .filter_map(|(number, block)| Some((number, block.last_mut()?)))
        {
            if let Some(label) =
                last.text.split([' ', ',']).nth(1).filter(|_| last.opcode.has(Flags::BRANCH))
            {
                // Only a label at the very start follows no instruction.
                let to = labels.get(label).copied().unwrap_or(0);
                loop_headers.extend((to <= number).then_some(to));
                last.text = last.text.replacen(label, &format!("%bb.{to}"), 1);
            }
        }
        Ok(Self { target, blocks, loop_headers })
    }

    pub fn has(&self, cure: Cure) -> bool {
        self.blocks.iter().flatten().any(|line| line.opcode == cure.opcode())
    }

    /// The waits that LLVM adds or tightens, each with the instruction after it.
    pub fn gains(&self, without: Option<Cure>) -> Result<Vec<String>> {
        let mut text =
            "---\nname: f\nmachineFunctionInfo:\n  isEntryFunction: true\nbody: |\n".to_owned();
        let mut ours = Vec::new();
        for (number, block) in self.blocks.iter().enumerate() {
            text += &format!("  bb.{number}:\n");
            for line in block.iter().filter(|line| Some(line.opcode) != without.map(Cure::opcode)) {
                text += &format!("    {}\n", line.text);
                ours.push(line.text.as_str());
            }
        }
        // LLVM likes to wait early, in a loop's preheader. With a second way in, a loop has none.
        for (number, header) in (self.blocks.len()..).zip(&self.loop_headers) {
            text += &format!("  bb.{number}:\n    S_BRANCH %bb.{header}\n");
            ours.push("S_BRANCH");
        }
        let options = ["-mtriple=amdgcn", "-O0", "-x=mir", "-simplify-mir", PASSES, "-o", "-"];
        let after = run_on(tool("llc", self.target).args(options), text.as_bytes())?;
        let body = after.split_once("\nbody:").context("llc printed no function")?.1;
        let theirs = body
            .lines()
            .filter_map(|line| line.strip_prefix("    "))
            .filter(|line| name(line).is_some());
        let (ours, theirs) = (waits_before_each(ours.into_iter()), waits_before_each(theirs));
        ensure!(
            ours.len() == theirs.len(),
            "LLVM has {} instructions for our {}",
            theirs.len(),
            ours.len()
        );

        // LLVM may put one of our dependency waits off, to join it with a later one.
        let mut put_off = 0;
        let gained = ours.iter().zip(theirs).filter(|((own, before), (waits, after))| {
            let (allowed, wanted) = (put_off | drained(own), drained(waits));
            put_off = allowed & !wanted;
            wanted & !allowed != 0
                || vector_wait(after) < vector_wait(before)
                || waits
                    .iter()
                    .any(|wait| !wait.starts_with(DEPENDENCY_WAIT) && !own.contains(wait))
        });
        Ok(gained
            .map(|((own, _), (waits, next))| format!("{waits:?} for {own:?} before {next}"))
            .collect())
    }
}

/// Makes an interpolation's own wait an instruction, where LLVM will show if it wants more.
fn spell_out(mut wait: WaitCounts, block: &mut Vec<Line>, target: Target) {
    let opcode = Opcode::s_waitcnt;
    let earlier = block.pop_if(|line| line.opcode == opcode);
    if let Some(immediate) = earlier.and_then(|line| line.text.split(' ').nth(1)?.parse().ok()) {
        wait = wait.and(WaitCounts::unpack(immediate, target));
    }
    if wait.pack(target) != WaitCounts::NONE.pack(target) {
        block.push(Line { opcode, text: format!("S_WAITCNT {}", wait.pack(target)) });
    }
}

/// What a parameter load lets stand of the vector ALU's work. LLVM sets it afresh.
fn vector_wait(line: &str) -> Option<u8> {
    line.split_once("LDS_PARAM_LOAD ")?.1.split(", ").nth(2)?.parse().ok()
}

/// The bits that dependency waits have cleared, in the fields of the counters that they wait for.
fn drained(waits: &[&str]) -> u16 {
    let immediates = waits.iter().filter_map(|wait| wait.strip_prefix(DEPENDENCY_WAIT));
    let immediates = immediates.map(|number| number.parse::<i32>().expect("it has one operand"));
    immediates.fold(0, |bits, immediate| bits | DepCounters::NONE.pack() & !(immediate as u16))
}

fn name(line: &str) -> Option<&str> {
    line.split(' ').find(|word| word.starts_with(char::is_uppercase))
}

/// Each instruction that does work, with the waits before it.
fn waits_before_each<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<(Vec<&'a str>, &'a str)> {
    let (mut all, mut waits) = (Vec::new(), Vec::new());
    for line in lines {
        match name(line) {
            Some("S_WAITCNT" | "S_WAITCNT_DEPCTR" | "S_NOP" | "V_NOP_e32") => waits.push(line),
            Some("S_DELAY_ALU" | "S_CLAUSE") => {}
            _ => all.push((std::mem::take(&mut waits), line)),
        }
    }
    all
}

/// From what `llvm-mc -show-inst` says of one instruction.
fn instruction(shown: &str, bundle: &Bundle, target: Target) -> Option<String> {
    let mut parts = shown.split("<MCOperand ");
    let mut name = parts.next()?.split_whitespace().nth(1)?.trim_end_matches('>').to_owned();
    // Pairs and image instructions have no name but their encoding's.
    if bundle.second.is_none() && bundle.first.info().format != Format::Mimg {
        name.truncate(name.rfind("_gfx").unwrap_or(name.len()));
        // Some have the name that they share with other generations after their own.
        name.drain(..name.find("16V_").or(name.find("32V_")).map_or(0, |at| at + 2));
        name = RENAMED.iter().fold(name, |name, (from, to)| name.replace(from, to));
        if bundle.first.opcode.has(Flags::WRITES_EXEC) && bundle.first.info().format == Format::Vopc
        {
            name = name.replace("_e32", "_nosdst_e32").replace("_e64", "_nosdst_e64");
        }
    }
    let operand = |part: &str| {
        Some(match part.split_once('>')?.0.split_once(':')? {
            ("Reg", register) => {
                format!("${}", register.trim_end_matches("_gfx11plus").to_lowercase())
            }
            (_, value) => value.to_owned(),
        })
    };
    let mut operands = parts.map(operand).collect::<Option<Vec<String>>>()?;
    let (first, info) = (&bundle.first, bundle.first.info());
    // The encodings of these have a last operand that LLVM's own instructions lack.
    let has_extra = (info.format == Format::Mubuf && info.has(Flags::ATOMIC))
        || first.modifiers.dpp != Dpp::None;
    operands.truncate(operands.len() - usize::from(has_extra));
    if info.format == Format::Sopk {
        *operands.last_mut()? = (first.modifiers.immediate() as i16).to_string();
    }
    let results = bundle
        .iter()
        .map(|each| each.definitions().len() - usize::from(implies_vcc(each, true, target)));
    let results: Vec<String> = operands.drain(..results.sum::<usize>()).collect();
    operands.extend(bundle.iter().flat_map(|each| implicit_operands(each, target)).map(Into::into));
    let equals = if results.is_empty() { "" } else { " = " };
    let access = match info.format {
        Format::Mimg if info.has(Flags::ATOMIC) => " :: (load store (s32), addrspace 8)",
        Format::Mimg if info.has(Flags::STORE) => " :: (store (s32), addrspace 8)",
        Format::Mimg if info.has(Flags::LOAD) => " :: (load (s32), addrspace 8)",
        _ => "",
    };
    Some(format!("{}{equals}{name} {}{access}", results.join(", "), operands.join(", ")))
}

/// Whether the encoding leaves out a lane mask that is written, or else one that is read.
fn implies_vcc(instruction: &Instruction, is_written: bool, target: Target) -> bool {
    let info = instruction.info();
    let slots = if is_written { info.definitions } else { info.operands };
    let is_implied = is_short(instruction, target)
        || slots.iter().any(|slot| slot.class == realgar_isa::Class::Vcc);
    info.format.is_valu() && is_implied && slots.iter().any(|slot| slot.ty == Type::Mask)
}

/// LLVM's parser insists on all that its table has, and does not mind more.
fn implicit_operands(
    instruction: &Instruction,
    target: Target,
) -> impl Iterator<Item = &'static str> {
    let info = instruction.info();
    let sets_mode = matches!(instruction.opcode, Opcode::s_round_mode | Opcode::s_denorm_mode);
    let watches_exec = matches!(
        instruction.opcode,
        Opcode::s_cbranch_execz | Opcode::s_cbranch_execnz | Opcode::s_sendmsg
    );
    let all = [
        (implies_vcc(instruction, true, target), "implicit-def $vcc"),
        (info.has(Flags::WRITES_EXEC), "implicit-def $exec"),
        (info.has(Flags::WRITES_SCC), "implicit-def $scc"),
        (sets_mode, "implicit-def $mode"),
        (info.format.is_valu() || sets_mode, "implicit $mode"),
        (implies_vcc(instruction, false, target), "implicit $vcc"),
        (info.format.is_valu() || info.has(Flags::READS_EXEC) || watches_exec, "implicit $exec"),
        (info.has(Flags::READS_SCC), "implicit $scc"),
        (
            matches!(info.format, Format::Ds | Format::Vinterp) || info.has(Flags::READS_M0),
            "implicit $m0",
        ),
        (info.format == Format::Scratch, "implicit $flat_scr"),
    ];
    all.into_iter().filter_map(|(holds, operand)| holds.then_some(operand))
}
