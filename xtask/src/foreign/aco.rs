//! Compiles with Mesa's RADV and ACO, and describes the code as an object of realgar's would.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail};
use realgar::{Compiler, Options};
use realgar_device::Program;
use realgar_emu::scratch_descriptor;
use realgar_isa::{Feature, Instruction, Opcode, Operand, Reg, Target, encode};
use realgar_object::Image;
use realgar_object::registers::Registers;
use realgar_object::vulkan::{self, Argument, Content, Description, DescriptorKind, RegisterFile};
use realgar_script::model::Shader;
use serde::Deserialize;

use super::Test;
use crate::shaders::read_script;
use crate::tools::{bench, run_on};

pub const PUSH_CONSTANT_SIZE: u32 = 256;
const DESCRIPTOR_SIZE: u32 = 16;

/// What RADV assumes of every 32-bit address.
pub fn address_high(target: Target) -> u32 {
    if target.has(Feature::HIGH_ADDRESSES) { 0xffff_8000 } else { 0 }
}

/// A line of the tool's output.
#[derive(Deserialize)]
struct Record {
    entry: String,
    dump: PathBuf,
}

#[derive(Deserialize)]
struct Dump {
    wave_size: u32,
    rsrc1: u32,
    rsrc2: u32,
    rsrc3: u32,
    workgroup_invocations: u32,
    lds: u32,
    /// Bytes for each wave.
    scratch: u32,
    inline_push_dwords: Vec<u32>,
    user_sgprs: Vec<UserSgprs>,
    bindings: Vec<Binding>,
}

#[derive(Deserialize)]
struct UserSgprs {
    holds: String,
    first: u32,
    count: u32,
}

#[derive(Deserialize)]
pub struct Binding {
    pub set: u32,
    pub binding: u32,
    pub r#type: String,
    pub count: u32,
    pub offset: u32,
}

pub fn compile_script(path: &Path, target: Target) -> Result<Test> {
    let script = read_script(path)?;
    let program = |shader: &Shader| {
        compile(
            &specialized(shader)?,
            &shader.entry,
            Target::new(target.gpu(), shader.subgroup_size.unwrap_or(target.lanes()))?,
        )
    };
    let programs = script.shaders().map(program).collect::<Result<_>>()?;
    Ok(Test {
        programs,
        run: Box::new(move |programs| realgar_script::run_programs(&script, programs)),
    })
}

/// The tool takes only the defaults of specialisation constants, so those are changed.
fn specialized(shader: &Shader) -> Result<Vec<u8>> {
    let module = shader.to_spirv()?;
    if shader.specialization.is_empty() {
        return Ok(module);
    }
    let mut words: Vec<u32> =
        module.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    let (mut at, mut given) = (5, std::collections::BTreeMap::new());
    while let Some(&first) = words.get(at) {
        let (opcode, length) = (spirv::Op::from_u32(first & 0xffff), (first as usize >> 16).max(1));
        match (opcode, &mut words[at..at + length]) {
            (Some(spirv::Op::Decorate), &mut [_, id, decoration, number])
                if decoration == spirv::Decoration::SpecId as u32 =>
            {
                given.extend(shader.specialization.get(&number).map(|&bits| (id, bits)));
            }
            (Some(spirv::Op::SpecConstant), [_, _, id, value @ ..])
                if let Some(bits) = given.get(id) =>
            {
                value
                    .iter_mut()
                    .zip([0, 32])
                    .for_each(|(word, shift)| *word = (bits >> shift) as u32);
            }
            (Some(spirv::Op::SpecConstantTrue | spirv::Op::SpecConstantFalse), [first, _, id])
                if let Some(&bits) = given.get(id) =>
            {
                *first = 3 << 16
                    | if bits == 0 {
                        spirv::Op::SpecConstantFalse
                    } else {
                        spirv::Op::SpecConstantTrue
                    } as u32;
            }
            _ => {}
        }
        at += length;
    }
    Ok(words.into_iter().flat_map(u32::to_le_bytes).collect())
}

pub fn compile(module: &[u8], entry: &str, target: Target) -> Result<Program> {
    let (mut object, bindings) = compile_unbound(module, entry, target)?;
    for Binding { set, binding, r#type, count, offset } in bindings {
        let kind: DescriptorKind = serde_json::from_value(r#type.into())?;
        let binding =
            vulkan::Binding { set, binding, kind, count, offset, stride: DESCRIPTOR_SIZE };
        object.description.bindings.push(binding);
    }
    Ok(Program::Vulkan(object))
}

/// Gives RADV's bindings beside an object that has none.
pub fn compile_unbound(
    module: &[u8],
    entry: &str,
    target: Target,
) -> Result<(vulkan::Object, Vec<Binding>)> {
    let (folder, mut command) = (tempfile::tempdir()?, Command::new(bench("peers/aco")));
    command.args([
        "--gpu",
        target.gpu().name,
        "--wave",
        &target.lanes().to_string(),
        "--repeat",
        "0",
    ]);
    let said = run_on(command.arg("--dump").arg(folder.path()), module)?;
    let mut records = said.lines().filter_map(|line| serde_json::from_str::<Record>(line).ok());
    let Some(record) = records.find(|record| record.entry == entry) else {
        bail!("no dump: {said}")
    };
    let dump: Dump =
        serde_json::from_slice(&std::fs::read(record.dump.with_added_extension("json"))?)?;

    // The dump has only the product of the workgroup's sides.
    let mut options = Options::default();
    options.entry = Some(entry.into());
    let shader = Compiler::new().read(module, &options, realgar_ir::Mode::Plain);
    let workgroup_size =
        shader.map_or([dump.workgroup_invocations, 1, 1], |shader| shader.workgroup_size);

    let description = Description {
        version: vulkan::VERSION,
        entry: entry.into(),
        stage: vulkan::Stage::Compute,
        wave_size: dump.wave_size,
        workgroup_size,
        registers: Registers([dump.rsrc1, dump.rsrc2, dump.rsrc3]),
        lds_size: dump.lds,
        scratch_size: dump.scratch / dump.wave_size,
        address_high: address_high(target),
        push_constant_size: PUSH_CONSTANT_SIZE,
        arguments: arguments(&dump)?,
        bindings: Vec::new(),
    };
    let code = std::fs::read(record.dump.with_added_extension("bin"))?;
    let code = [scratch_prologue(&description, target), code].concat();
    let image = Image::flat(target.gpu().elf_machine as u8, code);
    Ok((vulkan::Object { image, description, entry: 0 }, dump.bindings))
}

/// RADV gives the start of a descriptor for scratch memory even where realgar gives an address.
fn scratch_prologue(description: &Description, target: Target) -> Vec<u8> {
    let base = description.arguments.iter().find(|each| each.content == Content::ScratchBase);
    let mut words = Vec::new();
    if let Some(base) = base.filter(|_| description.scratch_size > 0) {
        let (high, value) = (Reg::sgpr(base.register + 1), scratch_descriptor(target)[1]);
        let set = Instruction::new(Opcode::s_mov_b32, &[high], &[Operand::u32(value)]);
        encode(&set.into(), target, &mut words);
    }
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

fn arguments(dump: &Dump) -> Result<Vec<Argument>> {
    let mut all = Vec::new();
    for UserSgprs { holds, first, count } in &dump.user_sgprs {
        let mut add = |register, dwords, content| {
            all.push(Argument { file: RegisterFile::Sgpr, register, dwords, content })
        };
        match (holds.as_str(), count) {
            ("inline_push_constants", _) => {
                for (register, &first_dword) in (*first..).zip(&dump.inline_push_dwords) {
                    add(register, 1, Content::InlinePushConstants { first_dword });
                }
            }
            ("ring_offsets", _) => add(*first, 2, Content::ScratchBase),
            ("push_constants", _) => add(*first, 1, Content::PushConstants),
            ("set_table", _) => add(*first, 1, Content::SetTable),
            ("grid_size", 3) => add(*first, 3, Content::WorkgroupCount),
            (name, _) if let Some(set) = name.strip_prefix("set") => {
                add(*first, 1, Content::DescriptorSet { set: set.parse()? })
            }
            _ => bail!("{count} user SGPRs hold {holds}"),
        }
    }
    Ok(all)
}
