//! Describes compiled code in the terms of each kind of object.

/// Converts between two enums, for the variants that they name alike, and then by further arms.
macro_rules! same_variant {
    ($value:expr, $from:ty => $to:ty { $($name:ident),*; $($arms:tt)* }) => {
        match $value {
            $(<$from>::$name => <$to>::$name,)*
            $($arms)*
        }
    };
}

mod registers;
mod stages;

use realgar_ir::abi::{self, Abi, Content, Interface, RegisterFile};
use realgar_object::hsa::{self, KernelDescriptor, ShaderArgument, UserSgpr};

use realgar_object::{Code, vulkan};

use crate::Compiled;

const POINTER_SIZE: u32 = 8;
const KERNARG_ALIGNMENT: u32 = 16;
/// A runtime writes all the hidden arguments of a kernel that has any.
const HIDDEN_ARGUMENTS_SIZE: u32 = 256;

pub fn write(compiled: &Compiled) -> Vec<u8> {
    let (interface, gpu) = (&compiled.shader.interface, compiled.target.gpu());
    let text: Vec<u8> = compiled.binary.words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let code = Code {
        name: compiled.entry(),
        machine: gpu.elf_machine as u8,
        text: &text,
        size: compiled.binary.size,
        constants: &interface.constant_data,
    };
    match interface.abi {
        Abi::Vulkan => vulkan::write(&code, &description(compiled)),
        Abi::Hsa => {
            let metadata = metadata(compiled);
            hsa::write(&code, gpu, kernel_descriptor(compiled, &metadata), metadata)
        }
    }
}

fn description(compiled: &Compiled) -> vulkan::Description {
    let interface = &compiled.shader.interface;
    let argument = |row: &abi::Argument| vulkan::Argument {
        file: if row.file == RegisterFile::Scalar {
            vulkan::RegisterFile::Sgpr
        } else {
            vulkan::RegisterFile::Vgpr
        },
        register: row.register,
        dwords: row.dwords,
        content: same_variant!(row.content, Content => vulkan::Content {
            SetTable, PushConstants, WorkgroupCount, AttributeRing, VertexBufferTable, BaseVertex,
            BaseInstance, DrawIndex, ViewIndex, WorkgroupInfo, WaveInfo, RingOffset, Primitive,
            PrimitiveId, VertexId, InstanceId, PrimitiveMask, ScratchBase, ScratchOffset,
            WorkgroupIdsYz, GroupInfo, RayLaunch, Turn, NextHandle, Stack, CallOperands;
            Content::LocalId(axis) => vulkan::Content::LocalId { axis },
            Content::DescriptorSet(set) => vulkan::Content::DescriptorSet { set },
            Content::InlinePushConstants(first_dword) => {
                vulkan::Content::InlinePushConstants { first_dword }
            }
            Content::VertexBuffer(number) => vulkan::Content::VertexBuffer { number },
            Content::Padding | Content::KernelArguments => vulkan::Content::Padding,
            Content::WorkgroupId(axis) => vulkan::Content::WorkgroupId { axis },
            Content::PackedLocalIds(axes) => vulkan::Content::PackedLocalIds { axes },
            Content::Pixel(input) => vulkan::Content::PixelInput { bit: input as u8 },
        }),
    };
    let binding =
        |&abi::BindingLayout { set, binding, kind, count, offset, stride }: &abi::BindingLayout| {
            let kind = same_variant!(kind, abi::DescriptorKind => vulkan::DescriptorKind {
                StorageBuffer, UniformBuffer, Sampler, SampledImage, CombinedImageSampler,
                StorageImage, UniformTexelBuffer, StorageTexelBuffer, InputAttachment,
                AccelerationStructure;
            });
            vulkan::Binding { set, binding, kind, count, offset, stride }
        };
    vulkan::Description {
        version: vulkan::VERSION,
        entry: compiled.entry().into(),
        stage: stages::describe(compiled),
        wave_size: compiled.target.lanes(),
        workgroup_size: compiled.shader.workgroup_size,
        registers: registers::of(compiled),
        lds_size: interface.shared_size,
        scratch_size: compiled.binary.statistics.scratch,
        address_high: interface.address_high,
        push_constant_size: interface.push_constant_size,
        arguments: interface.arguments.values().map(argument).collect(),
        bindings: interface.bindings.iter().map(binding).collect(),
    }
}

fn kernel_arguments(interface: &Interface) -> Vec<hsa::Argument> {
    let argument = |name: Option<ShaderArgument>, offset, size, kind: &str| hsa::Argument {
        name: name.map(ShaderArgument::name),
        offset,
        size,
        value_kind: kind.into(),
        address_space: (kind == "global_buffer").then(|| "global".into()),
        pointee_align: None,
    };
    let mut all = Vec::new();
    for (row, index) in
        interface.bindings.iter().flat_map(|row| (0..row.count).map(move |index| (row, index)))
    {
        let (buffer, offset) = ([row.set, row.binding, index], row.offset + index * row.stride);
        all.push(argument(
            Some(ShaderArgument::Address(buffer)),
            offset,
            POINTER_SIZE,
            "global_buffer",
        ));
        all.push(argument(
            Some(ShaderArgument::Size(buffer)),
            offset + POINTER_SIZE,
            POINTER_SIZE,
            "by_value",
        ));
    }
    let (offset, size) = (interface.push_constant_offset, interface.push_constant_size);
    all.extend(
        (size > 0).then(|| argument(Some(ShaderArgument::PushConstants), offset, size, "by_value")),
    );
    for (axis, offset) in ["x", "y", "z"]
        .into_iter()
        .zip(interface.hidden_argument_offset.into_iter().flat_map(|first| (first..).step_by(4)))
    {
        all.push(argument(None, offset, 4, &format!("hidden_block_count_{axis}")));
    }
    all
}

fn metadata(compiled: &Compiled) -> hsa::Metadata {
    let (shader, statistics) = (&compiled.shader, compiled.binary.statistics);
    let interface = &shader.interface;
    let explicit_size = interface.push_constant_offset + interface.push_constant_size;
    hsa::Metadata {
        name: shader.name.clone(),
        symbol: hsa::descriptor_symbol(&shader.name),
        args: kernel_arguments(interface),
        kernarg_segment_size: interface
            .hidden_argument_offset
            .map_or(explicit_size, |offset| offset + HIDDEN_ARGUMENTS_SIZE),
        kernarg_segment_align: KERNARG_ALIGNMENT,
        group_segment_fixed_size: interface.shared_size,
        private_segment_fixed_size: statistics.scratch,
        uses_dynamic_stack: false,
        wavefront_size: compiled.target.lanes(),
        max_flat_workgroup_size: shader.invocations(),
        reqd_workgroup_size: Some(shader.workgroup_size),
        sgpr_count: compiled.sgprs(),
        vgpr_count: statistics.counts.vgprs,
        sgpr_spill_count: statistics.spilled_sgprs,
        vgpr_spill_count: statistics.spilled_vgprs,
    }
}

fn kernel_descriptor(compiled: &Compiled, metadata: &hsa::Metadata) -> KernelDescriptor {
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
