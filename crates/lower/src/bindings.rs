//! Lays out descriptor sets: from a pipeline's list, or from what its shaders declare.

use realgar_ir::abi::DescriptorKind::{self, *};
use realgar_ir::abi::{Abi, BindingLayout};
use realgar_ir::{Attribute, Binding, Shader, VariableId};

use crate::Error::{self, Mismatch, Unsupported};
use crate::refuse_if;

/// All but an image; or among kernel arguments an address and a size.
pub const SMALL_DESCRIPTOR: u32 = 16;
/// Also its alignment, and where the sampler of a combined descriptor is.
pub const IMAGE_DESCRIPTOR: u32 = 32;
const UNSIZED_ARRAY_LENGTH: u32 = 1024;
const MAX_SETS: u32 = 32;
const MAX_DESCRIPTORS: u64 = 1 << 22;

pub fn descriptor_size(kind: DescriptorKind) -> u32 {
    match kind {
        CombinedImageSampler => 2 * IMAGE_DESCRIPTOR,
        SampledImage | StorageImage | InputAttachment => IMAGE_DESCRIPTOR,
        _ => SMALL_DESCRIPTOR,
    }
}

/// The kind of descriptor that serves for both.
pub fn common_kind(a: DescriptorKind, b: DescriptorKind) -> Option<DescriptorKind> {
    let is_either = |kinds: &[DescriptorKind]| kinds.contains(&a) && kinds.contains(&b);
    if a == b {
        Some(a)
    } else if is_either(&[Sampler, SampledImage, CombinedImageSampler]) {
        Some(CombinedImageSampler)
    } else {
        let pairs = [[StorageBuffer, UniformBuffer], [StorageTexelBuffer, UniformTexelBuffer]];
        pairs.iter().any(|pair| is_either(pair)).then_some(a)
    }
}

fn is_named(shader: &Shader, id: VariableId) -> bool {
    shader.body.values().any(|value| {
        matches!(shader.body[value].attribute, Attribute::Root { variable, .. } if variable == id)
    })
}

/// One layout for all of `shaders`, with every binding that they declare.
pub fn infer(shaders: &[Shader], abi: Abi) -> Result<Vec<BindingLayout>, Error> {
    let mut declared = Vec::new();
    for shader in shaders {
        declared.extend(shader.variables.iter().filter_map(|(id, variable)| {
            Some((variable.binding?, variable.descriptor_kind()?, shader, id))
        }));
    }
    declared.sort_by_key(|(at, ..)| (at.set, at.binding));
    let mut rows = Vec::new();
    for same in declared.chunk_by(|a, b| (a.0.set, a.0.binding) == (b.0.set, b.0.binding)) {
        let (at, first, ..) = same[0];
        // Entry points of one module may put a binding to different uses.
        let kind = same.iter().map(|each| each.1).try_fold(first, common_kind).or_else(|| {
            let mut used = same.iter().filter(|each| is_named(each.2, each.3)).map(|each| each.1);
            let first = used.next().unwrap_or(first);
            used.try_fold(first, common_kind)
        });
        let kind = kind.ok_or_else(|| {
            Unsupported(format!("binding {} of set {} with two types", at.binding, at.set))
        })?;
        let is_unsized = same.iter().any(|each| each.0.count == 0);
        refuse_if(is_unsized && abi == Abi::Hsa, || {
            "an array of buffers of unknown size, as kernel arguments,".into()
        })?;
        let least = if is_unsized { UNSIZED_ARRAY_LENGTH } else { 1 };
        let count = same.iter().map(|each| each.0.count).fold(least, u32::max);
        rows.push((Binding { count, ..at }, kind));
    }
    place(rows, abi)
}

/// Puts descriptors one after another, in order of set and then binding.
pub fn place(
    mut rows: Vec<(Binding, DescriptorKind)>,
    abi: Abi,
) -> Result<Vec<BindingLayout>, Error> {
    rows.sort_by_key(|(at, _)| (at.set, at.binding));
    let (mut placed, mut total) = (Vec::<BindingLayout>::new(), 0);
    for (Binding { set, binding, count }, kind) in rows {
        refuse_if(set >= MAX_SETS, || format!("a descriptor set above {}", MAX_SETS - 1))?;
        refuse_if(abi == Abi::Hsa && !matches!(kind, StorageBuffer | UniformBuffer), || {
            "an image, a sampler or an acceleration structure as a kernel argument".into()
        })?;
        total += u64::from(count);
        refuse_if(total > MAX_DESCRIPTORS, || format!("more than {MAX_DESCRIPTORS} descriptors"))?;
        let next = match placed.last() {
            Some(last) if (last.set, last.binding) == (set, binding) => {
                return Err(Mismatch(format!("binding {binding} of set {set} is given twice")));
            }
            Some(last) if last.set == set || abi == Abi::Hsa => last.end(),
            _ => 0,
        };
        let stride = descriptor_size(kind);
        let offset = next.next_multiple_of(stride.min(IMAGE_DESCRIPTOR));
        placed.push(BindingLayout { set, binding, kind, count, offset, stride });
    }
    Ok(placed)
}
