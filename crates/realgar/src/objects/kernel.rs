//! Describes compiled code as an HSA kernel.

use realgar_ir::abi::{self, Content, Interface, hidden};
use realgar_ir::{ArgumentKind, KernelArgument, Shader};
use realgar_object::hsa::{self, KernelDescriptor, ShaderArgument, UserSgpr};

use super::registers;
use crate::Compiled;

const POINTER_SIZE: u32 = 8;
const KERNARG_ALIGNMENT: u32 = 16;
/// A runtime writes all the hidden arguments of a kernel that has any.
const HIDDEN_ARGUMENTS_SIZE: u32 = 256;
/// That of OpenCL's largest type, since SPIR-V's pointers need not tell what they point to.
const SHARED_ALIGNMENT: u32 = 128;

fn argument(kind: &str, offset: u32, size: u32) -> hsa::Argument {
    hsa::Argument { offset, size, value_kind: kind.into(), ..Default::default() }
}

fn described(KernelArgument { kind, offset, size }: KernelArgument) -> hsa::Argument {
    let (value_kind, space) = match kind {
        ArgumentKind::Value => ("by_value", None),
        ArgumentKind::Global => ("global_buffer", Some("global")),
        ArgumentKind::Constant => ("global_buffer", Some("constant")),
        ArgumentKind::Shared => ("dynamic_shared_pointer", Some("local")),
    };
    hsa::Argument {
        address_space: space.map(Into::into),
        pointee_align: (kind == ArgumentKind::Shared).then_some(SHARED_ALIGNMENT),
        ..argument(value_kind, offset, size)
    }
}

/// The buffers and the push constants of what was a shader.
fn shader_arguments(interface: &Interface) -> Vec<hsa::Argument> {
    let named = |name: ShaderArgument, kind, offset, size| hsa::Argument {
        name: Some(name.name()),
        ..described(KernelArgument { kind, offset, size })
    };
    let mut all = Vec::new();
    for row in &interface.bindings {
        for index in 0..row.count {
            let (buffer, offset) = ([row.set, row.binding, index], row.offset + index * row.stride);
            all.extend([
                named(ShaderArgument::Address(buffer), ArgumentKind::Global, offset, POINTER_SIZE),
                named(
                    ShaderArgument::Size(buffer),
                    ArgumentKind::Value,
                    offset + POINTER_SIZE,
                    POINTER_SIZE,
                ),
            ]);
        }
    }
    let (offset, size) = (interface.push_constant_offset, interface.push_constant_size);
    all.extend(
        (size > 0).then(|| named(ShaderArgument::PushConstants, ArgumentKind::Value, offset, size)),
    );
    all
}

fn arguments(shader: &Shader) -> Vec<hsa::Argument> {
    let mut all = match &shader.kernel {
        Some(kernel) => kernel.arguments.iter().copied().map(described).collect(),
        None => shader_arguments(&shader.interface),
    };
    let Some(start) = shader.interface.hidden_argument_offset else { return all };
    for row in hidden::ALL {
        let suffixes: &[&str] = if row.has_axes { &["_x", "_y", "_z"] } else { &[""] };
        for (suffix, offset) in
            suffixes.iter().zip((start + row.offset..).step_by(row.size as usize))
        {
            all.push(argument(&format!("{}{suffix}", row.name), offset, row.size));
        }
    }
    all
}

pub fn metadata(compiled: &Compiled) -> hsa::Metadata {
    let (shader, statistics) = (&compiled.shader, compiled.binary.statistics);
    let interface = &shader.interface;
    let explicit_size = interface.push_constant_offset + interface.push_constant_size;
    hsa::Metadata {
        name: shader.name.clone(),
        symbol: hsa::descriptor_symbol(&shader.name),
        args: arguments(shader),
        kernarg_segment_size: interface
            .hidden_argument_offset
            .map_or(explicit_size, |offset| offset + HIDDEN_ARGUMENTS_SIZE),
        kernarg_segment_align: KERNARG_ALIGNMENT,
        group_segment_fixed_size: interface.shared_size,
        private_segment_fixed_size: statistics.scratch,
        uses_dynamic_stack: false,
        wavefront_size: compiled.target.lanes(),
        max_flat_workgroup_size: shader.invocations(),
        reqd_workgroup_size: (!shader.is_sized_at_launch()).then_some(shader.workgroup_size),
        uniform_work_group_size: shader.kernel.as_ref().map(|_| 1),
        sgpr_count: compiled.sgprs(),
        vgpr_count: statistics.counts.vgprs,
        sgpr_spill_count: statistics.spilled_sgprs,
        vgpr_spill_count: statistics.spilled_vgprs,
    }
}

pub fn descriptor(compiled: &Compiled, metadata: &hsa::Metadata) -> KernelDescriptor {
    let wave_size = if compiled.target.is_wave64() { 0 } else { KernelDescriptor::WAVE32 };
    let user_sgpr = |row: &abi::Argument| match row.content {
        Content::KernelArguments => Some(UserSgpr::KernargPointer),
        Content::ScratchBase => [UserSgpr::PrivateSegmentBuffer, UserSgpr::FlatScratchInit]
            .into_iter()
            .find(|each| each.count() == row.dwords as usize),
        _ => None,
    };
    let user_sgprs = compiled.shader.interface.arguments.values().filter_map(user_sgpr);
    KernelDescriptor {
        group_segment_size: metadata.group_segment_fixed_size,
        private_segment_size: metadata.private_segment_fixed_size,
        kernarg_size: metadata.kernarg_segment_size,
        entry_offset: 0,
        registers: registers::of(compiled),
        properties: user_sgprs.map(UserSgpr::property).sum::<u16>() | wave_size,
    }
}
