//! What a runtime needs to know of a kernel, as the MessagePack note has it.

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(super) struct Note {
    #[serde(rename = "amdhsa.kernels")]
    pub kernels: Vec<Metadata>,
    #[serde(rename = "amdhsa.target")]
    pub target: String,
    #[serde(rename = "amdhsa.version")]
    pub version: [u32; 2],
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Metadata {
    #[serde(rename = ".name")]
    pub name: String,
    /// The name of the kernel's descriptor.
    #[serde(rename = ".symbol")]
    pub symbol: String,
    #[serde(rename = ".args", default)]
    pub args: Vec<Argument>,
    #[serde(rename = ".kernarg_segment_size")]
    pub kernarg_segment_size: u32,
    #[serde(rename = ".kernarg_segment_align")]
    pub kernarg_segment_align: u32,
    #[serde(rename = ".group_segment_fixed_size")]
    pub group_segment_fixed_size: u32,
    #[serde(rename = ".private_segment_fixed_size")]
    pub private_segment_fixed_size: u32,
    #[serde(rename = ".uses_dynamic_stack", default)]
    pub uses_dynamic_stack: bool,
    #[serde(rename = ".wavefront_size")]
    pub wavefront_size: u32,
    #[serde(rename = ".max_flat_workgroup_size")]
    pub max_flat_workgroup_size: u32,
    #[serde(rename = ".reqd_workgroup_size", default, skip_serializing_if = "Option::is_none")]
    pub reqd_workgroup_size: Option<[u32; 3]>,
    /// 1 if the grid must be made of whole workgroups.
    #[serde(rename = ".uniform_work_group_size", default, skip_serializing_if = "Option::is_none")]
    pub uniform_work_group_size: Option<u32>,
    #[serde(rename = ".sgpr_count")]
    pub sgpr_count: u32,
    #[serde(rename = ".vgpr_count")]
    pub vgpr_count: u32,
    #[serde(rename = ".sgpr_spill_count", default)]
    pub sgpr_spill_count: u32,
    #[serde(rename = ".vgpr_spill_count", default)]
    pub vgpr_spill_count: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Argument {
    #[serde(rename = ".name", default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(rename = ".offset")]
    pub offset: u32,
    #[serde(rename = ".size")]
    pub size: u32,
    /// Such as `by_value`, `global_buffer`, `dynamic_shared_pointer` or `hidden_block_count_x`.
    #[serde(rename = ".value_kind")]
    pub value_kind: String,
    #[serde(rename = ".address_space", default, skip_serializing_if = "Option::is_none")]
    pub address_space: Option<String>,
    #[serde(rename = ".pointee_align", default, skip_serializing_if = "Option::is_none")]
    pub pointee_align: Option<u32>,
}

impl Argument {
    /// Whether the runtime gives it, and not the caller.
    pub fn is_hidden(&self) -> bool {
        self.value_kind.starts_with("hidden_")
    }

    /// Whether it points to LDS that the launch adds.
    pub fn is_shared(&self) -> bool {
        self.value_kind == "dynamic_shared_pointer"
    }
}

/// What an argument is, in a kernel that was a shader. Its name says so. A buffer is known by its
/// set, its binding and its index in the array there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShaderArgument {
    Address([u32; 3]),
    Size([u32; 3]),
    PushConstants,
}

impl ShaderArgument {
    pub fn name(self) -> String {
        match self {
            Self::Address([set, binding, index]) => format!("buffer_{set}_{binding}_{index}"),
            Self::Size([set, binding, index]) => format!("size_{set}_{binding}_{index}"),
            Self::PushConstants => "push_constants".into(),
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        let numbers: Vec<u32> = name.split('_').filter_map(|word| word.parse().ok()).collect();
        let buffer = numbers.try_into().unwrap_or_default();
        [Self::Address(buffer), Self::Size(buffer), Self::PushConstants]
            .into_iter()
            .find(|each| each.name() == name)
    }
}
