//! Runs what LLVM makes of functions with images, typed buffers, attributes, exports and rays.
//!
//! Each operand is named to an intrinsic, and LLVM decides where it goes. The answers are worked
//! out on the host, with no instruction or descriptor in between.

mod buffers;
mod images;
mod rays;
mod sabotage;
mod stages;

use std::fmt::Write;

use anyhow::{Context, Result, ensure};
use object::{Object, ObjectSection, ObjectSymbol};
use realgar_emu::{Parameters, Stage, StageCode, WaveOutput, WaveStart};
use realgar_isa::{BufferDescriptor, Bundle, ExportTarget, Message, Opcode, Target, decode};
use realgar_memory::Memory;

use self::sabotage::{SABOTAGE, rewritten};
use super::mir;
use crate::foreign::Cure;
use crate::targets::Targets;
use crate::tools::run_on;

/// The lanes that have inputs. All are active, except for the helpers of a pixel wave.
const LANES: usize = 32;
const LIVE_PIXELS: u64 = 0xf781_6bdf;
/// The dwords of each lane's record, which holds its inputs and then its result.
const RECORD: usize = 16;
/// Each judgement starts LLVM three times.
const JUDGE_EVERY: usize = 23;

/// A value for each lane.
type Lanes<T> = [T; LANES];

/// One function. Its body has `%s0`, `%s1`... and `%v0`, `%v1`..., and may give a `%result`.
#[derive(Default)]
struct Case {
    /// `cs`, `vs` or `ps`.
    stage: &'static str,
    scalars: Vec<Vec<u32>>,
    /// Each with its type.
    inputs: Vec<(&'static str, Lanes<u32>)>,
    body: String,
    memory: Memory,
    parameters: Parameters,
    /// The type of `%result`, and its bytes in each lane.
    result: Option<(String, Lanes<Vec<u8>>)>,
    /// An allocation, and what it must hold afterwards.
    written: Option<(u64, Vec<u8>)>,
    exports: Vec<(ExportTarget, Vec<Lanes<u32>>)>,
    messages: Vec<(Message, u32)>,
}

impl Case {
    /// Adds an input, and gives it as an argument of a call.
    fn input(&mut self, ty: &'static str, values: Lanes<u32>) -> String {
        self.inputs.push((ty, values));
        format!("{ty} %v{}", self.inputs.len() - 1)
    }

    fn exec(&self) -> u64 {
        if self.stage == "ps" { LIVE_PIXELS } else { u32::MAX.into() }
    }

    fn function(&self, number: usize) -> Result<String> {
        let mut text = format!("define amdgpu_{} void @f{number}(", self.stage);
        for (index, words) in self.scalars.iter().enumerate() {
            let ty =
                if words.len() > 1 { format!("<{} x i32>", words.len()) } else { "i32".into() };
            write!(text, "{ty} inreg %s{index}, ")?;
        }
        // LLVM keeps helper lanes from storing to a buffer, but not through a plain pointer.
        text += "ptr addrspace(8) inreg %records, i32 %offset) {
            %first = addrspacecast ptr addrspace(8) %records to ptr addrspace(7)
            %record = getelementptr i8, ptr addrspace(7) %first, i32 %offset\n";
        // Backwards, so that operands are not side by side as they stand.
        for (index, (ty, _)) in self.inputs.iter().enumerate() {
            let slot = RECORD - 1 - index;
            writeln!(text, "%at{index} = getelementptr i32, ptr addrspace(7) %record, i32 {slot}")?;
            writeln!(text, "%v{index} = load {ty}, ptr addrspace(7) %at{index}")?;
        }
        writeln!(text, "{}", self.body)?;
        if let Some((ty, _)) = &self.result {
            writeln!(text, "store {ty} %result, ptr addrspace(7) %record, align 4")?;
        }
        Ok(text + "ret void\n}\n")
    }

    fn run(&self, code: &[u32], target: Target) -> Result<(WaveOutput, Memory, u64)> {
        let mut memory = self.memory.clone();
        let mut records = [[0; RECORD]; LANES];
        for (lane, record) in records.iter_mut().enumerate() {
            record.iter_mut().rev().zip(&self.inputs).for_each(|(to, input)| *to = input.1[lane]);
        }
        let records = memory.allocate(bytes(records.as_flattened()));
        let entry = memory.allocate(bytes(code));
        let buffer = BufferDescriptor::raw(target, records, (4 * RECORD * LANES) as u32);
        let start = WaveStart {
            sgprs: (0..)
                .zip(self.scalars.concat().into_iter().chain(buffer.pack(target)))
                .collect(),
            vgprs: vec![(0, (0..LANES).map(|lane| record_address(0, lane) as u32).collect())],
            exec: self.exec(),
            parameters: (self.stage == "ps").then(|| self.parameters.clone()),
            step_limit: 1000,
        };
        let code = entry..entry + 4 * code.len() as u64;
        let code = StageCode {
            target,
            code,
            entry,
            mode: 0xf0,
            vgprs: 64,
            shared_vgprs: 0,
            sgprs: u32::MAX,
            lds_size: 0,
            scratch_size: 0,
        };
        Ok((Stage::new(&code).run(start, &mut memory)?, memory, records))
    }

    fn check(&self, code: &[u32], target: Target) -> Result<()> {
        let (output, memory, records) = self.run(code, target)?;
        let live = || (0..LANES).filter(|lane| self.exec() >> lane & 1 != 0);
        for (lane, (_, expected)) in live().zip(self.result.iter().cycle()) {
            let (expected, at) = (&expected[lane], record_address(records, lane));
            let found = memory.bytes(at, expected.len())?;
            ensure!(found == expected, "lane {lane} has {found:02x?}, not {expected:02x?}");
        }
        if let Some((address, expected)) = &self.written {
            ensure!(memory.rest(*address)? == expected, "other bytes were stored");
        }
        let exports = output.exports.iter().filter(|each| each.data.iter().any(Option::is_some));
        ensure!(exports.clone().count() == self.exports.len(), "another number of exports");
        for (to, channels) in &self.exports {
            let export = exports.clone().find(|each| each.target == *to).context("no export")?;
            let found: Vec<&Vec<u32>> = export.data.iter().flatten().collect();
            let is_same = |(found, expected): (&&Vec<u32>, &Lanes<u32>)| {
                live().all(|lane| found[lane] == expected[lane])
            };
            ensure!(export.exec == self.exec(), "{to:?} has other lanes");
            ensure!(
                found.len() == channels.len() && found.iter().zip(channels).all(is_same),
                "{to:?} has {found:x?}, not {channels:x?}"
            );
        }
        let messages = output.messages.iter().filter(|each| each.0 != Message::DeallocVgprs);
        ensure!(messages.eq(&self.messages), "other messages were sent");
        Ok(())
    }
}

fn record_address(records: u64, lane: usize) -> u64 {
    records + (4 * RECORD * lane) as u64
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// The code of each case.
fn compile(cases: &[Case], target: Target) -> Result<Vec<Vec<u32>>> {
    let text = cases.iter().enumerate().map(|(number, case)| case.function(number));
    let output = tempfile::NamedTempFile::new()?;
    let mut llc = super::tool("llc", target);
    llc.args(["-mtriple=amdgcn", "-filetype=obj", "-o"]).arg(output.path());
    run_on(&mut llc, text.collect::<Result<String>>()?.as_bytes())?;
    let bytes = std::fs::read(output.path())?;
    let file = object::File::parse(&*bytes)?;
    let section = file.section_by_name(".text").context("no code")?;
    let code = |number| {
        let symbol = file.symbol_by_name(&format!("f{number}")).context("no function")?;
        let code = section.data_range(symbol.address(), symbol.size())?.context("no code")?;
        Ok(code.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect())
    };
    (0..cases.len()).map(code).collect()
}

fn bundles(mut code: &[u32], target: Target) -> Vec<Bundle> {
    let next = || {
        let (bundle, length) = decode(code, target).ok()?;
        code = &code[length..];
        Some(bundle)
    };
    std::iter::from_fn(next).collect()
}

/// LLVM's own code must satisfy it as MIR, or it could not judge these instructions in ours.
fn judge(code: &[u32], target: Target) -> Result<()> {
    let bundles = bundles(code, target);
    let text: String =
        bundles.iter().map(|each| format!("{}\n", each.text(target, None))).collect();
    let code = mir::Code::new(&text, bundles, target)?;
    let gained = code.gains(None)?;
    ensure!(gained.is_empty(), "as MIR, LLVM adds {gained:?}");
    ensure!(!code.gains(Some(Cure::Wait))?.is_empty(), "as MIR, LLVM misses no wait");
    Ok(())
}

pub fn check(targets: &Targets) -> Result<()> {
    for target in targets.iter() {
        let mut cases = Vec::from_iter(
            target.has(Opcode::image_bvh64_intersect_ray).then(rays::case).transpose()?,
        );
        cases.extend(images::cases(target)?);
        cases.extend(buffers::cases(target)?);
        cases.extend(stages::cases(target));
        let compiled = compile(&cases, target)?;
        let all = || cases.iter().zip(&compiled);
        let fault = |(number, (case, code)): (usize, (&Case, &Vec<u32>))| {
            let is_judged = number % JUDGE_EVERY == 0 || !case.exports.is_empty();
            let judged = if is_judged { judge(code, target) } else { Ok(()) };
            case.check(code, target)
                .and(judged)
                .err()
                .map(|error| format!("{}\n    {error}", case.body))
        };
        let faults: Vec<String> = all().enumerate().filter_map(fault).collect();
        ensure!(faults.is_empty(), "{target}: {} fail:\n{}", faults.len(), faults.join("\n"));
        println!("{target}: {} functions give the right answers", cases.len());
        for (what, _, change, is_expected) in SABOTAGE.into_iter().filter(|row| target.has(row.1)) {
            let mut with_exports = all().filter(|(case, _)| !case.exports.is_empty());
            let is_refused = |(_, code): (_, &Vec<u32>)| {
                judge(&rewritten(code, change, target), target).is_err()
            };
            ensure!(
                !what.starts_with("waits") || with_exports.any(is_refused),
                "LLVM does not miss {what}"
            );
            let is_stopped = |(case, code): &(&Case, &Vec<u32>)| {
                let error = case.run(&rewritten(code, change, target), target).err();
                let error = error.and_then(|error| error.downcast::<realgar_emu::Error>().ok());
                error.is_some_and(|error| is_expected(&error.stop))
            };
            let stopped = all().filter(is_stopped).count();
            println!("    without {what}, {stopped} are stopped");
            ensure!(stopped > 0, "the emulator does not miss {what}");
        }
    }
    Ok(())
}
