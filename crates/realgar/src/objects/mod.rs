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

mod kernel;
mod registers;
mod stages;

use realgar_ir::Spaces;
use realgar_ir::abi::{self, Abi, Content, RegisterFile};

use realgar_object::{Code, hsa, vulkan};

use crate::Compiled;

pub fn write(compiled: &Compiled) -> Vec<u8> {
    let (interface, gpu) = (&compiled.shader.interface, compiled.target.gpu());
    let text: Vec<u8> = compiled.binary.words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let code = Code {
        name: compiled.entry(),
        machine: gpu.elf_machine as u8,
        text: &text,
        size: compiled.binary.size,
        constants: &interface.constant_data,
        writes_constants: compiled.shader.variables.values().any(|it| it.space == Spaces::GLOBAL),
    };
    match interface.abi {
        Abi::Vulkan => vulkan::write(&code, &description(compiled)),
        Abi::Hsa => {
            let metadata = kernel::metadata(compiled);
            hsa::write(&code, gpu, kernel::descriptor(compiled, &metadata), metadata)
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
