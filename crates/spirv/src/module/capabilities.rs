//! The capabilities that realgar has. A module that declares any other is refused by its name.

use spirv::Capability::{self, *};

use crate::{Result, unsupported};

#[rustfmt::skip]
const SUPPORTED: &[Capability] = &[
    Matrix, Shader, Linkage, Int8, Int16, Int64, Float16, Float64, Float16Buffer,
    StorageBuffer8BitAccess, UniformAndStorageBuffer8BitAccess, StoragePushConstant8,
    StorageBuffer16BitAccess, UniformAndStorageBuffer16BitAccess, StoragePushConstant16,
    StorageInputOutput16, WorkgroupMemoryExplicitLayoutKHR,
    WorkgroupMemoryExplicitLayout8BitAccessKHR, WorkgroupMemoryExplicitLayout16BitAccessKHR,
    PhysicalStorageBufferAddresses, VariablePointers, VariablePointersStorageBuffer,
    UniformBufferArrayDynamicIndexing, StorageBufferArrayDynamicIndexing, ShaderNonUniform,
    RuntimeDescriptorArray, UniformBufferArrayNonUniformIndexing,
    StorageBufferArrayNonUniformIndexing, VulkanMemoryModel, VulkanMemoryModelDeviceScope,
    Int64Atomics, AtomicFloat32AddEXT, AtomicFloat64AddEXT, AtomicFloat32MinMaxEXT,
    AtomicFloat64MinMaxEXT, DenormPreserve, DenormFlushToZero, SignedZeroInfNanPreserve,
    RoundingModeRTE, RoundingModeRTZ, FloatControls2, GroupNonUniform, GroupNonUniformVote,
    GroupNonUniformArithmetic, GroupNonUniformBallot, GroupNonUniformShuffle,
    GroupNonUniformShuffleRelative, GroupNonUniformClustered, GroupNonUniformQuad,
    GroupNonUniformRotateKHR, QuadControlKHR, SubgroupBallotKHR, SubgroupVoteKHR, DotProduct,
    DotProductInputAll, DotProductInput4x8Bit, DotProductInput4x8BitPacked, DeviceGroup,
    ExpectAssumeKHR, ReplicatedCompositesEXT, LongVectorEXT, FMAKHR,

    Sampled1D, Image1D, SampledRect, ImageRect, SampledBuffer, ImageBuffer, SampledCubeArray,
    ImageCubeArray, ImageMSArray, StorageImageMultisample, StorageImageExtendedFormats,
    StorageImageReadWithoutFormat, StorageImageWriteWithoutFormat, ImageQuery, ImageGatherExtended,
    MinLod, SparseResidency, InputAttachment, Int64ImageEXT, Float16ImageAMD, ImageReadWriteLodAMD,
    ImageGatherBiasLodAMD, SampledImageArrayDynamicIndexing, StorageImageArrayDynamicIndexing,
    InputAttachmentArrayDynamicIndexing, UniformTexelBufferArrayDynamicIndexing,
    StorageTexelBufferArrayDynamicIndexing, SampledImageArrayNonUniformIndexing,
    StorageImageArrayNonUniformIndexing, InputAttachmentArrayNonUniformIndexing,
    UniformTexelBufferArrayNonUniformIndexing, StorageTexelBufferArrayNonUniformIndexing,

    ClipDistance, CullDistance, DrawParameters, MultiView, MultiViewport, ShaderLayer,
    ShaderViewportIndex, ShaderViewportIndexLayerEXT, DerivativeControl, InterpolationFunction,
    SampleRateShading, SampleMaskPostDepthCoverage, StencilExportEXT, DemoteToHelperInvocation,
    FragmentBarycentricKHR, ComputeDerivativeGroupQuadsKHR, ComputeDerivativeGroupLinearKHR,
    RayTracingKHR, RayQueryKHR, RayTraversalPrimitiveCullingKHR, RayCullMaskKHR,
    RayTracingPositionFetchKHR, RayQueryPositionFetchKHR,
    // It adds only a ray's flag, which means nothing where structures have no micromaps.
    RayTracingOpacityMicromapEXT,

    // A fragment shader declares one of these to read its primitive's id or its layer.
    Geometry, Tessellation,
];

#[rustfmt::skip]
const OF_KERNELS: &[Capability] = &[
    Kernel, Addresses, GenericPointer, Vector16, Groups, SubgroupDispatch, BitInstructions,
    SubgroupShuffleINTEL, SubgroupBufferBlockIOINTEL, OptNoneEXT,
];

pub fn require(number: u32, is_kernel: bool) -> Result<Capability> {
    match Capability::from_u32(number) {
        Some(capability) if SUPPORTED.contains(&capability) => Ok(capability),
        Some(capability) if is_kernel && OF_KERNELS.contains(&capability) => Ok(capability),
        Some(AtomicStorage) => Err(unsupported("the capability AtomicStorage of OpenGL's SPIR-V")),
        Some(capability) => Err(unsupported(format_args!("the capability {capability:?}"))),
        None => Err(unsupported(format_args!("capability {number}"))),
    }
}
