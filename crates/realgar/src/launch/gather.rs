//! Puts the compiler's own tables in the terms that are offered.

use realgar_ir::{self as ir, FragmentModes, Stage, abi};

use super::*;
use crate::DescriptorKind;
use crate::objects::{registers, same_variant};

const MODES: [(FragmentModes, Mode); 9] = [
    (FragmentModes::EARLY_TESTS, Mode::EarlyTests),
    (FragmentModes::EARLY_AND_LATE_TESTS, Mode::EarlyAndLateTests),
    (FragmentModes::POST_DEPTH_COVERAGE, Mode::PostDepthCoverage),
    (FragmentModes::PER_SAMPLE, Mode::PerSample),
    (FragmentModes::ORIGIN_LOWER_LEFT, Mode::OriginLowerLeft),
    (FragmentModes::INTEGER_CENTER, Mode::IntegerCenter),
    (FragmentModes::DEPTH_GREATER, Mode::DepthGreater),
    (FragmentModes::DEPTH_LESS, Mode::DepthLess),
    (FragmentModes::DEPTH_UNCHANGED, Mode::DepthUnchanged),
];

pub fn launch(compiled: &Compiled) -> Launch {
    let (shader, interface) = (&compiled.shader, &compiled.shader.interface);
    let arguments: Vec<Argument> = interface.arguments.values().map(argument).collect();
    let pixel_inputs = arguments.iter().filter(|row| row.content == Content::PixelInput);
    let vertex_descriptor =
        |&abi::VertexDescriptor { binding, extent }| VertexDescriptor { binding, extent };
    Launch {
        kind: kind(shader),
        wave_size: compiled.target.lanes(),
        workgroup_size: if shader.is_sized_at_launch() { [0; 3] } else { shader.workgroup_size },
        registers: registers::of(compiled).0,
        lds_size: interface.shared_size,
        scratch_size: compiled.binary.statistics.scratch,
        address_high: interface.address_high,
        push_constant_size: interface.push_constant_size,
        bindings: interface.bindings.iter().map(binding).collect(),
        vertex_descriptors: interface.vertex_descriptors.iter().map(vertex_descriptor).collect(),
        parameters: interface.parameters.iter().map(transfer).collect(),
        exports: interface.exports.iter().map(transfer).collect(),
        input_enable: pixel_inputs.fold(0, |bits, row| bits | 1 << row.index),
        modes: if shader.stage == Stage::Fragment { modes(compiled) } else { Vec::new() },
        priority: shader.stage.priority(),
        stack_size: interface.stack_size,
        arguments,
    }
}

fn kind(shader: &ir::Shader) -> Kind {
    let asks_for_room = shader.interface.find_argument(abi::Content::GroupInfo).is_some();
    match shader.stage {
        Stage::Compute => Kind::Compute,
        Stage::Vertex if asks_for_room => Kind::Primitive,
        Stage::Vertex if shader.interface.is_primitive_shader() => Kind::SilentPrimitive,
        Stage::Vertex => Kind::LegacyVertex,
        Stage::Fragment => Kind::Fragment,
        Stage::RayLaunch => Kind::RayLaunch,
        _ => Kind::RayCalled,
    }
}

fn modes(compiled: &Compiled) -> Vec<Mode> {
    let declared = MODES.map(|(flag, mode)| (compiled.shader.fragment_modes.contains(flag), mode));
    let found = [(compiled.discards, Mode::Discards), (compiled.writes_memory, Mode::WritesMemory)];
    declared.into_iter().chain(found).filter(|it| it.0).map(|it| it.1).collect()
}

fn argument(row: &abi::Argument) -> Argument {
    use abi::Content as Own;
    let mut index = 0;
    let mut indexed = |content, number| {
        index = number;
        content
    };
    let content = same_variant!(row.content, Own => Content {
        Padding, SetTable, PushConstants, WorkgroupCount, KernelArguments, ScratchBase,
        AttributeRing, VertexBufferTable, BaseVertex, BaseInstance, DrawIndex, ViewIndex, RayLaunch,
        Turn, NextHandle, Stack, CallOperands, ScratchOffset, WorkgroupIdsYz, WorkgroupInfo,
        GroupInfo, WaveInfo, RingOffset, Primitive, PrimitiveId, VertexId, InstanceId,
        PrimitiveMask;
        Own::DescriptorSet(set) => indexed(Content::DescriptorSet, set),
        Own::InlinePushConstants(dword) => indexed(Content::InlinePushConstants, dword),
        Own::VertexBuffer(number) => indexed(Content::VertexBuffer, number),
        Own::WorkgroupId(axis) => indexed(Content::WorkgroupId, axis.into()),
        Own::LocalId(axis) => indexed(Content::LocalId, axis.into()),
        Own::PackedLocalIds(axes) => indexed(Content::PackedLocalIds, axes.into()),
        Own::Pixel(input) => indexed(Content::PixelInput, input as u32),
    });
    Argument {
        content,
        index,
        file: match row.file {
            abi::RegisterFile::Scalar => RegisterFile::Sgpr,
            abi::RegisterFile::Vector => RegisterFile::Vgpr,
        },
        first_register: row.register,
        dwords: row.dwords,
        is_user_data: row.content.is_user_data(),
    }
}

fn binding(row: &abi::BindingLayout) -> Binding {
    let abi::BindingLayout { set, binding, kind, count, offset, stride } = *row;
    let kind = same_variant!(kind, abi::DescriptorKind => DescriptorKind {
        StorageBuffer, UniformBuffer, Sampler, SampledImage, CombinedImageSampler, StorageImage,
        UniformTexelBuffer, StorageTexelBuffer, InputAttachment, AccelerationStructure;
    });
    Binding { set, binding, kind, count, offset, stride }
}

fn transfer(row: &abi::Transfer) -> Transfer {
    let location = same_variant!(row.first.location, ir::Location => Location {
        SecondColor, Position, PointSize, ClipDistance, CullDistance, Layer, Viewport, PrimitiveId,
        PointCoord, Depth, Stencil, SampleMask;
        ir::Location::Numbered(_) => Location::Numbered,
    });
    let number = if let ir::Location::Numbered(number) = row.first.location { number } else { 0 };
    let packing = same_variant!(row.packing, abi::Packing => Packing {
        Flat, PerVertex, Blended, Blended16, R32, Gr32, Ar32, Abgr32, Float16, Unorm16, Snorm16,
        Uint16, Sint16;
    });
    Transfer { location, number, first_component: row.first.component, mask: row.mask, packing }
}
