//! The capabilities and extensions that a module must declare.

use spirv::Capability::{self, *};
use spirv::{
    BuiltIn, ExecutionMode, GlslStd450Op, GroupOperation, ImageOperands, Op, RayFlags, Scope,
    StorageClass,
};

use super::Writer;
use crate::language::{Extension, Stage, Stages};
use crate::program::{Contents, Key, Node, Operation, Scalar, Type};

/// In place of the version that took an extension in.
const NOT_CORE: u8 = u8::MAX;

/// The extension that brings each capability, and the minor version that needs it no more.
#[rustfmt::skip]
const EXTENSIONS: &[(&str, u8, &[Capability])] = &[
    ("SPV_KHR_16bit_storage", 3, &[
        StorageBuffer16BitAccess, UniformAndStorageBuffer16BitAccess, StoragePushConstant16,
        StorageInputOutput16,
    ]),
    ("SPV_KHR_8bit_storage", 5,
        &[StorageBuffer8BitAccess, UniformAndStorageBuffer8BitAccess, StoragePushConstant8]),
    ("SPV_EXT_descriptor_indexing", 5, &[ShaderNonUniform, RuntimeDescriptorArray]),
    ("SPV_KHR_shader_draw_parameters", 3, &[DrawParameters]),
    ("SPV_KHR_multiview", 3, &[MultiView]),
    ("SPV_KHR_device_group", 3, &[DeviceGroup]),
    ("SPV_KHR_variable_pointers", 3, &[VariablePointersStorageBuffer]),
    ("SPV_KHR_physical_storage_buffer", 5, &[PhysicalStorageBufferAddresses]),
    ("SPV_KHR_vulkan_memory_model", 5, &[VulkanMemoryModel]),
    ("SPV_EXT_demote_to_helper_invocation", NOT_CORE, &[DemoteToHelperInvocation]),
    ("SPV_KHR_integer_dot_product", 6, &[DotProduct]),
    ("SPV_KHR_shader_ballot", NOT_CORE, &[SubgroupBallotKHR]),
    ("SPV_KHR_subgroup_vote", NOT_CORE, &[SubgroupVoteKHR]),
    ("SPV_KHR_subgroup_rotate", NOT_CORE, &[GroupNonUniformRotateKHR]),
    ("SPV_KHR_quad_control", NOT_CORE, &[QuadControlKHR]),
    ("SPV_KHR_shader_atomic_counter_ops", NOT_CORE, &[AtomicStorageOps]),
    ("SPV_EXT_shader_atomic_float_add", NOT_CORE,
        &[AtomicFloat16AddEXT, AtomicFloat32AddEXT, AtomicFloat64AddEXT]),
    ("SPV_EXT_shader_atomic_float16_add", NOT_CORE, &[AtomicFloat16AddEXT]),
    ("SPV_EXT_shader_atomic_float_min_max", NOT_CORE,
        &[AtomicFloat16MinMaxEXT, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT]),
    ("SPV_AMD_texture_gather_bias_lod", NOT_CORE, &[ImageGatherBiasLodAMD]),
    ("SPV_EXT_shader_image_int64", NOT_CORE, &[Int64ImageEXT]),
    ("SPV_KHR_workgroup_memory_explicit_layout", NOT_CORE, &[WorkgroupMemoryExplicitLayoutKHR]),
    ("SPV_KHR_cooperative_matrix", NOT_CORE, &[CooperativeMatrixKHR]),
    ("SPV_ARM_cooperative_matrix_layouts", NOT_CORE, &[CooperativeMatrixLayoutsARM]),
    ("SPV_KHR_shader_clock", NOT_CORE, &[ShaderClockKHR]),
    ("SPV_KHR_expect_assume", NOT_CORE, &[ExpectAssumeKHR]),
    ("SPV_KHR_ray_tracing", NOT_CORE, &[RayTracingKHR]),
    ("SPV_KHR_ray_query", NOT_CORE, &[RayQueryKHR]),
    ("SPV_KHR_ray_cull_mask", NOT_CORE, &[RayCullMaskKHR]),
    ("SPV_KHR_ray_tracing_position_fetch", NOT_CORE,
        &[RayTracingPositionFetchKHR, RayQueryPositionFetchKHR]),
    ("SPV_EXT_opacity_micromap", NOT_CORE, &[RayTracingOpacityMicromapEXT]),
    ("SPV_EXT_mesh_shader", NOT_CORE, &[MeshShadingEXT]),
    ("SPV_EXT_shader_viewport_index_layer", NOT_CORE, &[ShaderViewportIndexLayerEXT]),
    ("SPV_EXT_shader_stencil_export", NOT_CORE, &[StencilExportEXT]),
    ("SPV_KHR_post_depth_coverage", NOT_CORE, &[SampleMaskPostDepthCoverage]),
    ("SPV_KHR_fragment_shading_rate", NOT_CORE, &[FragmentShadingRateKHR]),
    ("SPV_EXT_fragment_invocation_density", NOT_CORE, &[FragmentDensityEXT]),
    ("SPV_KHR_fragment_shader_barycentric", NOT_CORE, &[FragmentBarycentricKHR]),
    ("SPV_EXT_fragment_shader_interlock", NOT_CORE,
        &[FragmentShaderPixelInterlockEXT, FragmentShaderSampleInterlockEXT]),
    ("SPV_KHR_compute_shader_derivatives", NOT_CORE,
        &[ComputeDerivativeGroupQuadsKHR, ComputeDerivativeGroupLinearKHR]),
    ("SPV_NV_shader_sm_builtins", NOT_CORE, &[ShaderSMBuiltinsNV]),
];

impl Writer<'_> {
    fn extend(&mut self, extension: &str) {
        self.module.extensions.insert(extension.into());
    }

    fn has(&self, capability: Capability) -> bool {
        self.module.capabilities.contains(&(capability as u32))
    }

    /// Those that follow from the module as a whole.
    pub(super) fn add_requirements(&mut self) {
        let (shader, used) = (self.shader, self.type_ids.used);
        self.module.need(match shader.stage {
            Stage::Vertex | Stage::Fragment | Stage::Compute => Shader,
            Stage::TessellationControl | Stage::TessellationEvaluation => Tessellation,
            Stage::Geometry => Geometry,
            Stage::Task | Stage::Mesh => MeshShadingEXT,
            _ => RayTracingKHR,
        });
        let stores_16 = [
            StorageBuffer16BitAccess,
            UniformAndStorageBuffer16BitAccess,
            StoragePushConstant16,
            StorageInputOutput16,
        ]
        .map(|it| self.has(it));
        let stores_8 =
            [StorageBuffer8BitAccess, UniformAndStorageBuffer8BitAccess, StoragePushConstant8]
                .map(|it| self.has(it));
        let computes = |types: Contents, stores: &[bool]| {
            used.intersects(types) && (self.computed.intersects(types) || !stores.contains(&true))
        };
        let needs = [
            (shader.has_vulkan_memory_model, VulkanMemoryModel),
            (used.intersects(Contents::DOUBLE), Float64),
            (used.intersects(Contents::INT_64), Int64),
            (computes(Contents::HALF, &stores_16), Float16),
            (computes(Contents::INT_16, &stores_16), Int16),
            (computes(Contents::BITS_8, &stores_8), Int8),
        ];
        needs.into_iter().filter(|it| it.0).for_each(|it| self.module.need(it.1));
        self.module.capabilities.extend(&shader.capabilities);
        if self.has(RayTraversalPrimitiveCullingKHR) && !self.has(RayTracingKHR) {
            self.module.need(RayQueryKHR);
        }
        for &(extension, core, capabilities) in EXTENSIONS {
            if self.options.spirv_version < core && capabilities.iter().any(|&it| self.has(it)) {
                self.extend(extension);
            }
        }
        shader.extensions.iter().for_each(|&it| self.extend(self.text(it).trim_matches('"')));
        let needs_1_4 = [RayTracingKHR, MeshShadingEXT, WorkgroupMemoryExplicitLayoutKHR]
            .into_iter()
            .any(|it| self.has(it));
        let has_subgroups = self
            .module
            .capabilities
            .range(GroupNonUniform as u32..=GroupNonUniformQuad as u32)
            .next()
            .is_some();
        if needs_1_4 && !self.is_since(4) {
            self.fail("ray tracing, a mesh or a shared block before `vulkan1.2`");
        } else if (has_subgroups || shader.has_vulkan_memory_model) && !self.is_since(3) {
            self.fail("a subgroup operation or a memory scope before `vulkan1.1`");
        }
    }

    /// For a variable of some type in some memory.
    pub(super) fn need_storage(&mut self, ty: Type, class: StorageClass) {
        let contents = self.program.types.contents(ty);
        let [bytes, halves] = match class {
            StorageClass::StorageBuffer | StorageClass::PhysicalStorageBuffer => {
                [StorageBuffer8BitAccess, StorageBuffer16BitAccess]
            }
            StorageClass::Uniform => {
                [UniformAndStorageBuffer8BitAccess, UniformAndStorageBuffer16BitAccess]
            }
            StorageClass::PushConstant => [StoragePushConstant8, StoragePushConstant16],
            StorageClass::Input | StorageClass::Output => [Int8, StorageInputOutput16],
            StorageClass::AtomicCounter => return self.module.need(AtomicStorage),
            StorageClass::Workgroup if contents.contains(Contents::BLOCK) => {
                self.module.need(WorkgroupMemoryExplicitLayoutKHR);
                self.computed |= contents;
                [
                    WorkgroupMemoryExplicitLayout8BitAccessKHR,
                    WorkgroupMemoryExplicitLayout16BitAccessKHR,
                ]
            }
            _ => return self.computed |= contents,
        };
        if class == StorageClass::StorageBuffer && !self.is_since(3) {
            self.extend("SPV_KHR_storage_buffer_storage_class");
        }
        let needs = [(Contents::BITS_8, bytes), (Contents::BITS_16, halves)];
        needs
            .into_iter()
            .filter(|it| contents.intersects(it.0))
            .for_each(|it| self.module.need(it.1));
    }

    pub(super) fn need_built_in(&mut self, built_in: BuiltIn) {
        use BuiltIn as B;
        let (stage, has_subgroups) =
            (self.shader.stage, self.shader.language.has(Extension::KHR_shader_subgroup_basic));
        let is_early = stage.is_in(Stages::VERT | Stages::TESE);
        self.module.need(match built_in {
            B::ClipDistance => ClipDistance,
            B::CullDistance => CullDistance,
            B::PointSize if stage == Stage::Geometry => GeometryPointSize,
            B::PointSize if stage.is_in(Stages::TESSELLATION) => TessellationPointSize,
            B::Layer | B::ViewportIndex if is_early && !self.is_since(5) => {
                ShaderViewportIndexLayerEXT
            }
            B::Layer if is_early => ShaderLayer,
            B::ViewportIndex if is_early => ShaderViewportIndex,
            B::ViewportIndex if stage != Stage::Mesh => MultiViewport,
            B::Layer | B::PrimitiveId if stage == Stage::Fragment => Geometry,
            B::SampleId | B::SamplePosition => SampleRateShading,
            B::BaseVertex | B::BaseInstance | B::DrawIndex => DrawParameters,
            B::ViewIndex => MultiView,
            B::DeviceIndex => DeviceGroup,
            B::PrimitiveShadingRateKHR | B::ShadingRateKHR => FragmentShadingRateKHR,
            B::FragSizeEXT | B::FragInvocationCountEXT => FragmentDensityEXT,
            B::FragStencilRefEXT => StencilExportEXT,
            B::BaryCoordKHR | B::BaryCoordNoPerspKHR => FragmentBarycentricKHR,
            B::CullMaskKHR => RayCullMaskKHR,
            B::HitTriangleVertexPositionsKHR => RayTracingPositionFetchKHR,
            B::WarpsPerSMNV | B::SMCountNV | B::WarpIDNV | B::SMIDNV => ShaderSMBuiltinsNV,
            B::NumSubgroups | B::SubgroupId => GroupNonUniform,
            B::SubgroupSize | B::SubgroupLocalInvocationId if has_subgroups => GroupNonUniform,
            B::SubgroupSize | B::SubgroupLocalInvocationId => SubgroupBallotKHR,
            _ if (B::SubgroupEqMask..=B::SubgroupLtMask).contains(&built_in) && has_subgroups => {
                GroupNonUniformBallot
            }
            _ if (B::SubgroupEqMask..=B::SubgroupLtMask).contains(&built_in) => SubgroupBallotKHR,
            _ => return,
        });
    }

    pub(super) fn need_mode(&mut self, mode: ExecutionMode) {
        use ExecutionMode as M;
        let capability = match mode {
            M::Xfb => TransformFeedback,
            M::PostDepthCoverage => SampleMaskPostDepthCoverage,
            M::DerivativeGroupQuadsKHR => ComputeDerivativeGroupQuadsKHR,
            M::DerivativeGroupLinearKHR => ComputeDerivativeGroupLinearKHR,
            M::QuadDerivativesKHR | M::RequireFullQuadsKHR => QuadControlKHR,
            M::PixelInterlockOrderedEXT | M::PixelInterlockUnorderedEXT => {
                FragmentShaderPixelInterlockEXT
            }
            M::SampleInterlockOrderedEXT | M::SampleInterlockUnorderedEXT => {
                FragmentShaderSampleInterlockEXT
            }
            M::SubgroupUniformControlFlowKHR => {
                return self.extend("SPV_KHR_subgroup_uniform_control_flow");
            }
            M::MaximallyReconvergesKHR => return self.extend("SPV_KHR_maximal_reconvergence"),
            _ => return,
        };
        self.module.need(capability);
    }

    pub(super) fn need_for_extended(&mut self, op: GlslStd450Op, ty: Type) {
        if (GlslStd450Op::InterpolateAtCentroid..=GlslStd450Op::InterpolateAtOffset).contains(&op) {
            self.module.need(InterpolationFunction);
            if self.program.types.has(ty, Contents::HALF) {
                self.extend("SPV_AMD_gpu_shader_half_float");
            }
        }
    }

    /// For an instruction, whatever its operands.
    pub(super) fn need_for(&mut self, op: Op) {
        let is_in = |first: Op, last: Op| (first..=last).contains(&op);
        let traces = self.shader.stage.is_in(Stages::RAY_TRACING);
        let capability = match op {
            Op::TerminateInvocation if !self.is_since(6) => {
                return self.extend("SPV_KHR_terminate_invocation");
            }
            Op::DemoteToHelperInvocation | Op::IsHelperInvocationEXT => DemoteToHelperInvocation,
            Op::EmitStreamVertex | Op::EndStreamPrimitive => GeometryStreams,
            Op::BeginInvocationInterlockEXT if !self.shader.input.has(Key::Interlock) => {
                FragmentShaderPixelInterlockEXT
            }
            Op::ReadClockKHR => ShaderClockKHR,
            Op::AssumeTrueKHR | Op::ExpectKHR => ExpectAssumeKHR,
            Op::TypeRayQueryKHR => RayQueryKHR,
            Op::TypeAccelerationStructureKHR if !traces => RayQueryKHR,
            Op::RayQueryGetIntersectionTriangleVertexPositionsKHR => RayQueryPositionFetchKHR,
            Op::SubgroupBallotKHR
            | Op::SubgroupFirstInvocationKHR
            | Op::SubgroupReadInvocationKHR => SubgroupBallotKHR,
            Op::GroupNonUniformElect => GroupNonUniform,
            Op::GroupNonUniformRotateKHR => GroupNonUniformRotateKHR,
            Op::GroupNonUniformShuffle | Op::GroupNonUniformShuffleXor => GroupNonUniformShuffle,
            Op::GroupNonUniformShuffleUp | Op::GroupNonUniformShuffleDown => {
                GroupNonUniformShuffleRelative
            }
            Op::GroupNonUniformQuadBroadcast | Op::GroupNonUniformQuadSwap => GroupNonUniformQuad,
            Op::GroupNonUniformQuadAllKHR | Op::GroupNonUniformQuadAnyKHR => QuadControlKHR,
            _ if is_in(Op::GroupNonUniformAll, Op::GroupNonUniformAllEqual) => GroupNonUniformVote,
            _ if is_in(Op::GroupNonUniformBroadcast, Op::GroupNonUniformBallotFindMSB) => {
                GroupNonUniformBallot
            }
            _ if is_in(Op::SubgroupAllKHR, Op::SubgroupAllEqualKHR) => SubgroupVoteKHR,
            _ if is_in(Op::DPdxFine, Op::FwidthCoarse) => DerivativeControl,
            _ if is_in(Op::ImageQuerySizeLod, Op::ImageQuerySamples) => ImageQuery,
            _ if is_in(Op::ImageSparseSampleImplicitLod, Op::ImageSparseTexelsResident)
                || op == Op::ImageSparseRead =>
            {
                SparseResidency
            }
            _ if is_in(Op::SDot, Op::SUDotAccSat) => DotProduct,
            _ => return,
        };
        self.module.need(capability);
    }

    /// For an instruction with these operands.
    pub(super) fn need_for_node(&mut self, op: Op, node: &Node) {
        self.need_for(op);
        let (program, is_in) = (self.program, |first: Op, last: Op| (first..=last).contains(&op));
        let operand = |index: usize| &program.nodes[node.operands[index]];
        let constant = |index: usize| program.integer(node.operands[index]).map(|it| it as u32);
        let word = node.operands.iter().find_map(|&it| {
            if let Operation::Word(word) = program.nodes[it].operation { Some(word) } else { None }
        });
        let mut needs = smallvec::SmallVec::<[(bool, Capability); 4]>::new();
        let is_device = |index| {
            self.shader.has_vulkan_memory_model && constant(index) == Some(Scope::Device as u32)
        };
        if is_in(Op::GroupNonUniformIAdd, Op::GroupNonUniformLogicalXor) {
            let is_clustered = word == Some(GroupOperation::ClusteredReduce as u32);
            needs.push((
                true,
                if is_clustered { GroupNonUniformClustered } else { GroupNonUniformArithmetic },
            ));
        } else if is_in(Op::ImageSampleImplicitLod, Op::ImageDrefGather)
            || is_in(Op::ImageSparseSampleImplicitLod, Op::ImageSparseDrefGather)
        {
            let extras = ImageOperands::from_bits_retain(word.unwrap_or(0));
            needs.push((
                extras.intersects(ImageOperands::OFFSET | ImageOperands::CONST_OFFSETS),
                ImageGatherExtended,
            ));
            needs.push((extras.contains(ImageOperands::MIN_LOD), MinLod));
            needs.push((
                matches!(op, Op::ImageGather | Op::ImageSparseGather)
                    && (extras.intersects(ImageOperands::BIAS | ImageOperands::LOD)
                        || self.shader.language.has(Extension::AMD_texture_gather_bias_lod)),
                ImageGatherBiasLodAMD,
            ));
        } else if is_in(Op::SDot, Op::SUDotAccSat) {
            let is_bytes =
                operand(0).ty.numeric().is_some_and(|it| it.scalar.bits() == 8 && it.rows == 4);
            needs.push((
                true,
                if word.is_some() {
                    DotProductInput4x8BitPacked
                } else if is_bytes {
                    DotProductInput4x8Bit
                } else {
                    DotProductInputAll
                },
            ));
        } else if matches!(op, Op::TraceRayKHR | Op::RayQueryInitializeKHR) {
            let flags = RayFlags::from_bits_retain(
                constant(1 + usize::from(op != Op::TraceRayKHR)).unwrap_or(0),
            );
            needs.push((
                flags.intersects(RayFlags::SKIP_TRIANGLES_KHR | RayFlags::SKIP_AAB_BS_KHR),
                RayTraversalPrimitiveCullingKHR,
            ));
            needs.push((
                self.shader.language.has(Extension::EXT_opacity_micromap),
                RayTracingOpacityMicromapEXT,
            ));
        } else if matches!(op, Op::CooperativeMatrixLoadKHR | Op::CooperativeMatrixStoreKHR) {
            needs.push((constant(node.operands.len() - 2) > Some(1), CooperativeMatrixLayoutsARM));
        } else if matches!(op, Op::MemoryBarrier | Op::ControlBarrier) {
            let memory = node.operands.len() - 2;
            needs.push((is_device(memory), VulkanMemoryModelDeviceScope));
            needs.push((constant(memory) == Some(Scope::Subgroup as u32), GroupNonUniform));
        } else if is_in(Op::AtomicLoad, Op::AtomicXor)
            || matches!(op, Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT)
        {
            let (scalar, is_counter) = (
                program.types.scalar_of(operand(0).ty).unwrap_or(Scalar::U32),
                operand(0).ty == Type::AtomicCounter,
            );
            let by_width = |all: [Capability; 3]| all[scalar.bits().ilog2() as usize - 4];
            let is_basic =
                matches!(op, Op::AtomicLoad | Op::AtomicIIncrement | Op::AtomicIDecrement);
            needs.extend([
                (is_device(1), VulkanMemoryModelDeviceScope),
                (scalar.is_integer() && scalar.bits() == 64, Int64Atomics),
                (is_counter && !is_basic && !self.options.gathers_uniforms(), AtomicStorageOps),
                (
                    op == Op::AtomicFAddEXT,
                    by_width([AtomicFloat16AddEXT, AtomicFloat32AddEXT, AtomicFloat64AddEXT]),
                ),
                (
                    matches!(op, Op::AtomicFMinEXT | Op::AtomicFMaxEXT),
                    by_width([
                        AtomicFloat16MinMaxEXT,
                        AtomicFloat32MinMaxEXT,
                        AtomicFloat64MinMaxEXT,
                    ]),
                ),
            ]);
            if op == Op::AtomicCompareExchange && scalar.is_float() {
                self.extend("SPV_REALGAR_float_compare_exchange");
            }
        }
        needs.into_iter().filter(|it| it.0).for_each(|it| self.module.need(it.1));
    }
}
