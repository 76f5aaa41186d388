//! Has LLVM read realgar's objects, assemble their code again, and look for missing waits.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use realgar::{Abi, Compiled, Compiler, ErrorKind, Options};
use realgar_isa::{Bundle, Hazard, Target, decode};

use super::{assemble, mir, tool};
use crate::foreign::Cure;
use crate::shaders::{self, Subject};
use crate::targets::{Targets, aimed};
use crate::tools::run_on;

/// These programs exit with 0 whatever they find.
const COMPLAINTS: [&str; 5] = ["error", "warning", "Invalid", "<unknown>", "\t.long"];

/// Any sample of code needs some cures for these.
const COMMON_HAZARDS: [Hazard; 4] = [
    Hazard::WAIT_STATES,
    Hazard::VECTOR_MEMORY_SGPR_READ,
    Hazard::TRANSCENDENTAL_USE,
    Hazard::SGPR_READ_TRACKING,
];

pub fn check(inputs: &[PathBuf], random: u64, targets: &Targets) -> Result<()> {
    let mut subjects = shaders::gather(inputs)?;
    subjects.extend((0..random).map(|seed| {
        let mut options = Options::default();
        (options.wave_size, options.stress) = (Some(32 << (seed % 2)), seed % 3 == 0);
        let text = realgar_verify::random::program(seed, 32 << (seed % 2));
        Subject { name: format!("random program {seed}"), source: text.into(), options }
    }));
    let mut fault_count = 0;
    for target in targets.iter() {
        let fitting = subjects
            .par_iter()
            .filter(|each| each.options.wave_size.is_none_or(|size| size == target.lanes()));
        let outcomes: Vec<_> = fitting
            .filter_map(|each| judge(each, target).context(each.name.clone()).transpose())
            .collect();
        let faults = outcomes.iter().filter_map(|outcome| outcome.as_ref().err());
        fault_count += faults.inspect(|fault| println!("{target}: {fault:#}")).count();

        // A judge that notices nothing would pass everything.
        let missed = Cure::ALL
            .map(|cure| outcomes.iter().flatten().filter(|missed| missed.contains(&cure)).count());
        println!(
            "{target}: LLVM accepts {} shaders; with their waits taken out it objects to {}, \
             and with their hazard cures to {}",
            outcomes.iter().flatten().count(),
            missed[0],
            missed[1]
        );
        let has_hazards = COMMON_HAZARDS.iter().any(|&hazard| target.has(hazard));
        ensure!(
            fault_count > 0 || (missed[0] > 0 && (missed[1] > 0 || !has_hazards)),
            "LLVM does not notice what is taken out"
        );
    }
    ensure!(fault_count == 0, "LLVM finds fault");
    Ok(())
}

/// Gives the cures that LLVM misses when they are taken out; or `None` if nothing was compiled.
fn judge(subject: &Subject, target: Target) -> Result<Option<Vec<Cure>>> {
    let (mut options, mut missed) = (aimed(subject.options.clone(), target), Vec::new());
    options.self_check = true;
    for abi in [Abi::Vulkan, Abi::Hsa] {
        options.abi = Some(abi);
        let compiled = match Compiler::new().compile(&subject.source, &options) {
            Err(error) if error.kind() == ErrorKind::Unsupported => {
                return Ok((abi == Abi::Hsa).then_some(missed));
            }
            compiled => compiled?,
        };
        let code =
            mir::Code::new(&compiled.assembly(), read_back(&compiled, abi, target)?, target)?;
        let gained = code.gains(None)?;
        ensure!(gained.is_empty(), "{abi:?}: LLVM adds\n{}", gained.join("\n"));
        for cure in Cure::ALL.into_iter().filter(|&cure| abi == Abi::Vulkan && code.has(cure)) {
            missed.extend((!code.gains(Some(cure))?.is_empty()).then_some(cure));
        }
    }
    Ok(Some(missed))
}

/// Checks that LLVM reads the object, and that what it disassembles gives the same bytes again.
fn read_back(compiled: &Compiled, abi: Abi, target: Target) -> Result<Vec<Bundle>> {
    let object = compiled.object();
    let read = |command: &mut Command| {
        let said = run_on(command, &object)?;
        let complaint = said.lines().find(|line| COMPLAINTS.iter().any(|word| line.contains(word)));
        ensure!(complaint.is_none(), "{}: {complaint:?}", command.get_program().display());
        Ok(said)
    };
    read(Command::new("llvm-readelf-22").arg("--all"))?;
    if abi == Abi::Hsa {
        read(
            tool("llvm-objdump", target)
                .arg("-D")
                .arg(format!("--disassemble-symbols={}.kd", compiled.entry())),
        )?;
    }

    let listing = read(tool("llvm-objdump", target).args(["-d", "-z"]))?;
    let (lines, comments): (Vec<&str>, Vec<&str>) =
        listing.lines().filter_map(|line| line.split_once("//")).unzip();
    let again = assemble(&lines.join("\n"), target)?;
    ensure!(again.len() == lines.len(), "LLVM gave another number of instructions");
    let check = |(comment, bytes): (&str, Vec<u8>)| {
        let words: Vec<u32> = comment
            .split_whitespace()
            .filter_map(|word| u32::from_str_radix(word, 16).ok())
            .collect();
        ensure!(
            words.iter().flat_map(|word| word.to_le_bytes()).eq(bytes),
            "the code at {comment} changes"
        );
        Ok(decode(&words, target)?.0)
    };
    comments.into_iter().zip(again).map(check).collect()
}
