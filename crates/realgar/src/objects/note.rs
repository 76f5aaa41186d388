//! Describes compiled code for the note of an object for Vulkan.
//!
//! The note is made from the [`Launch`] that drivers are offered, so the two cannot disagree, and
//! whatever runs an object tests both.

use realgar_ir::Stage;
use realgar_object::registers::Registers;
use realgar_object::vulkan::{self, VertexKind};

use crate::launch::*;
use crate::{Compiled, DescriptorKind};

pub fn description(compiled: &Compiled) -> vulkan::Description {
    let launch = compiled.launch();
    vulkan::Description {
        version: vulkan::VERSION,
        entry: compiled.entry().into(),
        stage: stage(&launch, compiled.shader.stage),
        wave_size: launch.wave_size,
        workgroup_size: launch.workgroup_size,
        registers: Registers(launch.registers),
        lds_size: launch.lds_size,
        scratch_size: launch.scratch_size,
        address_high: launch.address_high,
        push_constant_size: launch.push_constant_size,
        arguments: launch.arguments.iter().map(argument).collect(),
        bindings: launch.bindings.iter().map(binding).collect(),
    }
}

fn stage(launch: &Launch, stage: Stage) -> vulkan::Stage {
    let Launch { input_enable, priority, stack_size, .. } = *launch;
    let [parameters, exports] =
        [&launch.parameters, &launch.exports].map(|rows| rows.iter().map(transfer).collect());
    match launch.kind {
        Kind::Compute => vulkan::Stage::Compute,
        Kind::LegacyVertex | Kind::Primitive | Kind::SilentPrimitive => {
            let kind = same_variant!(launch.kind, Kind => VertexKind {
                Primitive, SilentPrimitive;
                _ => VertexKind::Legacy,
            });
            let buffer =
                |&VertexDescriptor { binding, extent }| vulkan::VertexBuffer { binding, extent };
            let buffers = launch.vertex_descriptors.iter().map(buffer).collect();
            vulkan::Stage::Vertex(vulkan::Vertex { kind, buffers, parameters, exports })
        }
        Kind::Fragment => {
            let modes = launch.modes.iter().copied().map(mode).collect();
            vulkan::Stage::Fragment(vulkan::Fragment { input_enable, parameters, exports, modes })
        }
        Kind::RayLaunch | Kind::RayCalled => {
            let kind = same_variant!(stage, Stage => vulkan::RayKind {
                RayGeneration, AnyHit, ClosestHit, Miss, Intersection, Callable, RayLaunch;
                _ => vulkan::RayKind::Traversal,
            });
            vulkan::Stage::RayTracing(vulkan::RayTracing { kind, priority, stack_size })
        }
    }
}

fn mode(mode: Mode) -> vulkan::Mode {
    same_variant!(mode, Mode => vulkan::Mode {
        EarlyTests, EarlyAndLateTests, PostDepthCoverage, PerSample, OriginLowerLeft, IntegerCenter,
        DepthGreater, DepthLess, DepthUnchanged, Discards, WritesMemory;
    })
}

fn argument(row: &Argument) -> vulkan::Argument {
    use vulkan::Content as Noted;
    let (index, small) = (row.index, row.index as u8);
    vulkan::Argument {
        file: same_variant!(row.file, RegisterFile => vulkan::RegisterFile { Sgpr, Vgpr; }),
        register: row.first_register,
        dwords: row.dwords,
        content: same_variant!(row.content, Content => Noted {
            SetTable, PushConstants, WorkgroupCount, AttributeRing, VertexBufferTable, BaseVertex,
            BaseInstance, DrawIndex, ViewIndex, WorkgroupInfo, WaveInfo, RingOffset, Primitive,
            PrimitiveId, VertexId, InstanceId, PrimitiveMask, ScratchBase, ScratchOffset,
            WorkgroupIdsYz, GroupInfo, RayLaunch, Turn, NextHandle, Stack, CallOperands;
            Content::Padding | Content::KernelArguments => Noted::Padding,
            Content::DescriptorSet => Noted::DescriptorSet { set: index },
            Content::InlinePushConstants => Noted::InlinePushConstants { first_dword: index },
            Content::VertexBuffer => Noted::VertexBuffer { number: index },
            Content::WorkgroupId => Noted::WorkgroupId { axis: small },
            Content::LocalId => Noted::LocalId { axis: small },
            Content::PackedLocalIds => Noted::PackedLocalIds { axes: small },
            Content::PixelInput => Noted::PixelInput { bit: small },
        }),
    }
}

fn binding(&Binding { set, binding, kind, count, offset, stride }: &Binding) -> vulkan::Binding {
    let kind = same_variant!(kind, DescriptorKind => vulkan::DescriptorKind {
        StorageBuffer, UniformBuffer, Sampler, SampledImage, CombinedImageSampler, StorageImage,
        UniformTexelBuffer, StorageTexelBuffer, InputAttachment, AccelerationStructure;
    });
    vulkan::Binding { set, binding, kind, count, offset, stride }
}

fn transfer(row: &Transfer) -> vulkan::Transfer {
    let location = same_variant!(row.location, Location => vulkan::Location {
        SecondColor, Position, PointSize, ClipDistance, CullDistance, Layer, Viewport, PrimitiveId,
        PointCoord, Depth, Stencil, SampleMask;
        Location::Numbered => vulkan::Location::Numbered(row.number),
    });
    let packing = same_variant!(row.packing, Packing => vulkan::Packing {
        Flat, PerVertex, Blended, Blended16, R32, Gr32, Ar32, Abgr32, Float16, Unorm16, Snorm16,
        Uint16, Sint16;
    });
    vulkan::Transfer { location, first_component: row.first_component, mask: row.mask, packing }
}
