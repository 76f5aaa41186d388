//! Runs ACO's code for shaders with images on the emulator, against the interpreter.
//!
//! The descriptor sets are laid out here, as RADV does, so ACO reads the fields that realgar wrote.

use std::collections::BTreeMap;
use std::iter::repeat;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use realgar::Compiler;
use realgar_device::{Program, Resources};
use realgar_emu::{encode_image, encode_sampler, encode_texel_buffer};
use realgar_ir::{Mode, Shader, Stage};
use realgar_isa::{BufferDescriptor, Family, Target};
use realgar_memory::Dimension;
use realgar_object::vulkan::Content;
use realgar_verify::{Buffers, Inputs, Trial, Verdict, difference, on_made_up_inputs};

use super::aco::{self, Binding, PUSH_CONSTANT_SIZE};
use crate::shaders::{self, Subject};
use crate::targets::{Targets, aimed};

const STEP_LIMIT: u64 = 1 << 28;
const SETS: u32 = 32;

/// The dwords of a sampled image, with those that would describe its compressed samples, and of a
/// combined image and sampler.
fn image_dwords(target: Target) -> [usize; 2] {
    if target.gpu().family < Family::Gfx11 { [16, 24] } else { [8, 16] }
}

/// Zeros for what is not bound.
fn descriptor(
    binding: &Binding,
    index: usize,
    all: &Resources,
    target: Target,
) -> Result<Vec<u32>> {
    fn find<'a, T>(
        of: &'a BTreeMap<(u32, u32), Vec<T>>,
        at: &Binding,
        index: usize,
    ) -> Option<&'a T> {
        of.get(&(at.set, at.binding))?.get(index)
    }
    let image =
        || find(&all.images, binding, index).map_or(Ok([0; 8]), |it| encode_image(it, target));
    let sampler =
        find(&all.samplers, binding, index).map_or([0; 4], |it| encode_sampler(it, target));
    let [sampled, combined] = image_dwords(target);
    let padded = |image: [u32; 8], dwords| {
        image.into_iter().chain(repeat(0)).take(dwords).collect::<Vec<_>>()
    };
    Ok(match binding.r#type.as_str() {
        "sampler" => sampler.into(),
        "storage_image" => image()?.into(),
        "sampled_image" => padded(image()?, sampled),
        "combined_image_sampler" => [padded(image()?, combined - 4), sampler.into()].concat(),
        "uniform_texel_buffer" | "storage_texel_buffer" => find(&all.texel_buffers, binding, index)
            .map_or(Ok([0; 4]), |it| encode_texel_buffer(it, target))?
            .into(),
        "uniform_buffer" | "storage_buffer" => find(&all.buffers, binding, index)
            .map_or([0; 4], |it| {
                BufferDescriptor::raw(target, it.address, it.size as u32).pack(target)
            })
            .into(),
        other => bail!("a binding holds {other}"),
    })
}

/// ACO's code, which takes the addresses of its sets, and then of their table, from just after its
/// push constants.
struct Compiled {
    program: Program,
    bindings: Vec<Binding>,
    target: Target,
}

impl Compiled {
    fn new(subject: &Subject, reference: &Shader, target: Target) -> Result<Self> {
        let (mut object, bindings) =
            aco::compile_unbound(&subject.source, &reference.name, target)?;
        let after_constants =
            |index| Content::InlinePushConstants { first_dword: PUSH_CONSTANT_SIZE / 4 + index };
        for argument in &mut object.description.arguments {
            argument.content = match argument.content {
                Content::DescriptorSet { set } => after_constants(set),
                Content::SetTable => after_constants(SETS),
                other => other,
            };
        }
        object.description.push_constant_size += 4 * (SETS + 1);
        Ok(Self { program: Program::Vulkan(object), bindings, target })
    }

    fn run(&self, inputs: &Inputs, resources: &Resources) -> Result<Buffers> {
        let mut sets = vec![Vec::new(); SETS as usize];
        for binding in &self.bindings {
            let set = sets.get_mut(binding.set as usize).context("too many sets")?;
            for index in 0..binding.count as usize {
                let words = descriptor(binding, index, resources, self.target)?;
                let start = binding.offset as usize / 4 + index * words.len();
                set.resize(set.len().max(start + words.len()), 0);
                set[start..][..words.len()].copy_from_slice(&words);
            }
        }
        let mut memory = inputs.memory.clone();
        let mut upload = |words: &[u32]| {
            let bytes = words.iter().flat_map(|word| word.to_le_bytes()).collect();
            memory.allocate_in_window(aco::address_high(self.target), bytes) as u32
        };
        let mut addresses: Vec<u32> = sets.iter().map(|set| upload(set)).collect();
        addresses.push(upload(&addresses));
        let mut push_constants = resources.push_constants.clone();
        push_constants.resize(PUSH_CONSTANT_SIZE as usize, 0);
        push_constants.extend(addresses.into_iter().flat_map(u32::to_le_bytes));
        let resources = Resources { push_constants, ..Resources::default() };
        self.program.dispatch(&resources, &mut memory, inputs.groups, STEP_LIMIT)?;
        Ok(inputs.contents(&memory))
    }

    /// On the trial's images, and then, for shaders that allow it, on views of parts of them.
    fn judge(&self, trial: &Trial, has_views: bool) -> Verdict {
        let (inputs, tolerances) = (trial.inputs, trial.tolerances());
        let found = self.run(inputs, &inputs.resources).map_err(|error| error.to_string());
        let verdict = trial.judge(found, |buffer| tolerances[buffer]);
        if verdict != Verdict::Pass || !has_views {
            return verdict;
        }
        let on_views = || {
            let (views, mut memory) = (views(&inputs.resources), inputs.memory.clone());
            let reference = Program::Ir(Box::new(trial.reference.clone()));
            reference.dispatch(&views, &mut memory, inputs.groups, STEP_LIMIT)?;
            let (expected, found) = (inputs.contents(&memory), self.run(inputs, &views)?);
            difference(&expected, &found, |buffer| tolerances[buffer])
                .map_or(Ok(()), |it| bail!(it))
        };
        on_views().map_or_else(|error| Verdict::Fail(format!("in views, {error}")), |()| verdict)
    }
}

/// Leaves out the first level and the first layer or cube, wherever there are more.
fn views(resources: &Resources) -> Resources {
    let mut views = resources.clone();
    for image in views.images.values_mut().flatten() {
        let faces = if image.dimension == Dimension::Cube { 6 } else { 1 };
        image.base_level = u32::from(image.levels > 1);
        image.base_layer = if image.layers > faces { faces } else { 0 };
        image.levels -= image.base_level;
        image.layers -= image.base_layer;
    }
    views
}

fn compare(subject: &Subject, target: Target, has_views: bool) -> Result<Verdict> {
    let mut options = aimed(subject.options.clone(), target);
    options.robust = true;
    let reference = Compiler::new().read(&subject.source, &options, Mode::Plain)?;
    if reference.stage != Stage::Compute {
        return Ok(Verdict::Inconclusive("not a compute shader".into()));
    }
    let compiled = Compiled::new(subject, &reference, target)?;
    Ok(on_made_up_inputs(&reference, 0, |trial| compiled.judge(trial, has_views)))
}

/// The shaders that come with this must all pass. Of `others`, none may fail.
pub fn check(others: &[PathBuf], targets: &Targets) -> Result<()> {
    let own = shaders::gather(&[PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("shaders")])?;
    let others = shaders::gather(others)?;
    let subjects: Vec<(&Subject, bool)> = own
        .iter()
        .map(|each| (each, true))
        .chain(others.iter().map(|each| (each, false)))
        .collect();
    let mut is_right = true;
    for target in targets.iter() {
        let judge = |&(subject, is_own): &(&Subject, bool)| {
            let verdict = compare(subject, target, is_own)
                .unwrap_or_else(|error| Verdict::Inconclusive(error.to_string()));
            if verdict != Verdict::Pass {
                println!("{target}: {}: {verdict:?}", subject.name);
            }
            match verdict {
                Verdict::Inconclusive(_) if !is_own => None,
                verdict => Some(verdict == Verdict::Pass),
            }
        };
        let judged: Vec<bool> = subjects.par_iter().filter_map(judge).collect();
        let passed = judged.iter().filter(|&&has_passed| has_passed).count();
        println!(
            "{target}: {passed} of {} pass, and {} fail",
            subjects.len(),
            judged.len() - passed
        );
        is_right &= passed > 0 && passed == judged.len();
    }
    ensure!(is_right, "ACO's code gives other results");
    Ok(())
}
