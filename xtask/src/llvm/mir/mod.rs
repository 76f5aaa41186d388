//! Prints machine code as LLVM's MIR, and asks its passes what waits and hazard cures it lacks.

mod print;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use realgar_isa::{
    Bundle, Counter, DepCounters, Flags, Format, Instruction, Opcode, Target, WaitCounts,
};

use super::tool;
use crate::foreign::Cure;
use crate::tools::run_on;

const PASSES: &str = "-run-pass=si-insert-waitcnts,post-RA-hazard-rec,amdgpu-wait-sgpr-hazards";

/// In a function that could be called, LLVM would take every SGPR to have been read already.
const HEAD: &str = "--- |
  define amdgpu_cs void @f() { ret void }
...
---
name: f
machineFunctionInfo:
  isEntryFunction: true
body: |
";

struct Line {
    instruction: Instruction,
    text: String,
}

pub struct Code {
    target: Target,
    blocks: Vec<Vec<Line>>,
    loop_headers: BTreeSet<usize>,
}

impl Code {
    /// `bundles` are the instructions of `assembly`.
    pub fn new(assembly: &str, mut bundles: Vec<Bundle>, target: Target) -> Result<Self> {
        let assembly = print::without_pieces(assembly, &mut bundles, target);
        let shown = run_on(
            tool("llvm-mc", target).args(["-triple=amdgcn", "-show-inst"]),
            assembly.as_bytes(),
        )?;
        let (mut blocks, mut labels) = (vec![Vec::new()], BTreeMap::new());
        for (shown, bundle) in shown.split("<MCInst #").skip(1).zip(&bundles) {
            let (opcode, label) =
                (bundle.first.opcode, shown.lines().find_map(|line| line.strip_suffix(':')));
            let mut text = print::line(shown, bundle, target).with_context(|| shown.to_owned())?;
            // LLVM would take a later result that is thrown away to overwrite this offset.
            if opcode.format() == Format::Smem {
                text = text.replace("$sgpr_null", "$ttmp15");
            }
            let block = blocks.last_mut().expect("a block is open");
            // An interpolation's own wait becomes an instruction, which LLVM takes note of.
            if opcode.format() == Format::Vinterp
                && bundle.first.modifiers.offset < target.counter_max(Counter::Export).into()
            {
                let wait = WaitCounts::of(&bundle.first, target);
                block.extend(wait.instructions(target).into_iter().map(|instruction| {
                    let name = instruction.opcode.name().to_uppercase();
                    Line {
                        instruction,
                        text: format!("{name} {}", instruction.modifiers.immediate()),
                    }
                }));
            }
            block.push(Line { instruction: bundle.first, text });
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
            if let Some(label) = last
                .text
                .split([' ', ','])
                .nth(1)
                .filter(|_| last.instruction.opcode.has(Flags::BRANCH))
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
        self.blocks.iter().flatten().any(|line| cure.is_in(&line.instruction, self.target))
    }

    /// The waits that LLVM adds or tightens, each with the instruction after it.
    pub fn gains(&self, without: Option<Cure>) -> Result<Vec<String>> {
        let mut text = HEAD.to_owned();
        let mut ours = Vec::new();
        for (number, block) in self.blocks.iter().enumerate() {
            text += &format!("  bb.{number}:\n");
            let stays = |line: &&Line| {
                !without.is_some_and(|cure| cure.is_in(&line.instruction, self.target))
            };
            for line in block.iter().filter(stays) {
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
        let (ours, theirs) = (steps(ours.into_iter(), self.target), steps(theirs, self.target));
        let both = ours.iter().zip(&theirs);
        if let Some((_, added)) = both.clone().find(|(own, step)| name(own.line) != name(step.line))
        {
            return Ok(vec![added.line.to_owned()]);
        }
        // LLVM may put one of our dependency waits off, to join it with a later one.
        let mut put_off = 0;
        let gained = both.filter(|(own, step)| {
            let allowed = put_off | own.drained;
            put_off = allowed & !step.drained;
            step.drained & !allowed != 0
                || step.wait_states > own.wait_states
                || step.counts.and(own.counts) != own.counts
                || std::iter::zip(own_waits(step.line), own_waits(own.line))
                    .any(|(new, old)| new < old)
        });
        let describe = |(own, step): (&Step, &Step)| {
            format!("{:?} for {:?} before {}", step.waits, own.waits, step.line)
        };
        Ok(gained.map(describe).collect())
    }
}

/// An instruction that does work, and the waits before it.
#[derive(Default)]
struct Step<'a> {
    line: &'a str,
    waits: Vec<&'a str>,
    counts: WaitCounts,
    /// The bits that dependency waits clear, in the fields of the counters that they wait for.
    drained: u16,
    wait_states: u16,
}

fn name(line: &str) -> Option<&str> {
    line.split(' ').find(|word| word.starts_with(char::is_uppercase))
}

fn immediates(line: &str) -> impl Iterator<Item = i64> {
    line.split([' ', ',']).filter_map(|word| word.parse().ok())
}

/// The fields with which an instruction waits by itself. LLVM sets them afresh.
fn own_waits(line: &str) -> Vec<i64> {
    match name(line) {
        Some("LDS_PARAM_LOAD" | "DS_PARAM_LOAD") => immediates(line).skip(2).collect(),
        Some(name) if name.contains("_inreg") => immediates(line).last().into_iter().collect(),
        _ => Vec::new(),
    }
}

fn steps<'a>(lines: impl Iterator<Item = &'a str>, target: Target) -> Vec<Step<'a>> {
    let (mut all, mut step) = (Vec::new(), Step::default());
    for line in lines {
        let immediate = immediates(line).last().unwrap_or(0) as u16;
        match name(line) {
            Some("S_DELAY_ALU" | "S_CLAUSE") => continue,
            Some("S_NOP") => step.wait_states += immediate + 1,
            Some("S_WAITCNT_DEPCTR") => step.drained |= DepCounters::NONE.pack() & !immediate,
            Some(name)
                if name.starts_with("S_WAIT")
                    && let Some(opcode) = Opcode::by_name(&name.to_lowercase()) =>
            {
                let wait = WaitCounts::of(&Instruction::with_immediate(opcode, immediate), target);
                step.counts = step.counts.and(wait);
            }
            _ => {
                all.push(Step { line, ..std::mem::take(&mut step) });
                continue;
            }
        }
        step.waits.push(line);
    }
    all
}
