//! What a module has anywhere, where that decides how something before it is read.

use spirv::{Capability, Op};

#[derive(Clone, Copy, Default)]
pub struct Contents {
    pub has_derivatives: bool,
    /// Whether its gathers may read other levels than the first.
    pub gathers_from_levels: bool,
    /// Whether it interpolates at places of its own choice.
    pub interpolates: bool,
    /// Whether a lane that should have ended could hang or fault, or be seen by the others.
    pub notices_helpers: bool,
    /// Whether `OpAtomicCompareExchange` may work on floats.
    pub has_float_compare_exchange: bool,
}

/// realgar's own extension, for what GLSL has and SPIR-V has not.
const FLOAT_COMPARE_EXCHANGE: &str = "SPV_REALGAR_float_compare_exchange";

impl Contents {
    pub fn add_extension(&mut self, name: &str) {
        self.has_float_compare_exchange |= name == FLOAT_COMPARE_EXCHANGE;
    }

    pub fn add_capability(&mut self, capability: Capability) {
        use Capability::*;
        self.gathers_from_levels |= capability == ImageGatherBiasLodAMD;
        self.interpolates |= capability == InterpolationFunction;
        self.notices_helpers |= (GroupNonUniform..=GroupNonUniformQuad).contains(&capability)
            || matches!(
                capability,
                SubgroupBallotKHR
                    | SubgroupVoteKHR
                    | GroupNonUniformRotateKHR
                    | QuadControlKHR
                    | PhysicalStorageBufferAddresses
                    | VariablePointersStorageBuffer
                    | VariablePointers
                    | RuntimeDescriptorArray
                    | ShaderNonUniform
            );
    }

    /// Takes note of an instruction in a function.
    pub fn add_opcode(&mut self, opcode: u32) {
        use Op::*;
        match Op::from_u32(opcode) {
            Some(ImageGather | ImageSparseGather) => {
                self.has_derivatives |= self.gathers_from_levels
            }
            Some(LoopMerge) => self.notices_helpers = true,
            Some(
                ImageSampleImplicitLod
                | ImageSampleDrefImplicitLod
                | ImageSampleProjImplicitLod
                | ImageSampleProjDrefImplicitLod
                | ImageSparseSampleImplicitLod
                | ImageSparseSampleDrefImplicitLod
                | ImageQueryLod,
            ) => self.has_derivatives = true,
            Some(op) => self.has_derivatives |= (DPdx..=FwidthCoarse).contains(&op),
            None => {}
        }
    }
}
