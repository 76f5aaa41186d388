//! Decides where everything is: the arguments, the descriptors, and each variable.

mod loads;

use std::collections::{BTreeMap, BTreeSet};

use realgar_ir::abi::{Abi, Argument, Content, DescriptorKind, Interface, RegisterFile};
use realgar_ir::{Access, Shader, Spaces, Stage, SystemValue, VariableId};
use realgar_isa::{Feature, Hazard, Opcode, Target};

pub use self::loads::load_table;
use crate::bindings::common_kind;
use crate::graphics::{fetch, fragment, vertex};
use crate::needs::{MAX_PUSH_CONSTANTS, Needs};
use crate::system_values::{packed_local_ids, workgroup_id};
use crate::{Error, State, rays, refuse_if};

/// The window in which Mesa's winsys puts what is reached by a 32-bit address, if addresses go
/// so high. Otherwise it is the first.
const HIGH_WINDOW: u32 = 0xffff_8000;
const CONSTANT_ALIGNMENT: usize = 16;
const MAX_SCRATCH: u64 = 1 << 17;
/// More sets than this are reached through a table.
const DIRECT_SETS: usize = 8;
const INITIAL_SGPRS: u32 = 16;
/// What the hardware may put in trap registers, and in which.
const TRAP_ARGUMENTS: [(Content, u32); 3] =
    [(Content::WorkgroupIdsYz, 7), (Content::WorkgroupInfo, 8), (Content::WorkgroupId(0), 9)];

pub struct Layout<'a> {
    pub interface: Interface,
    /// Of each variable in shared, scratch or constant memory.
    offsets: BTreeMap<VariableId, u32>,
    /// By variable: its row among the interface's bindings, and what it takes that for.
    rows: BTreeMap<VariableId, (usize, DescriptorKind)>,
    pub needs: &'a Needs,
    pub target: Target,
    pub first_user_sgpr: u32,
}

impl<'a> Layout<'a> {
    pub fn new(
        shader: &Shader,
        needs: &'a Needs,
        fetches: &fetch::Plan,
        target: Target,
        state: &State,
    ) -> Result<Self, Error> {
        let limits = target.limits();
        refuse_if(shader.invocations() > limits.workgroup_size, || {
            format!("a workgroup of more than {} invocations", limits.workgroup_size)
        })?;
        refuse_if(state.abi == Abi::Hsa && shader.stage != Stage::Compute, || {
            "a shader of any stage but compute as an HSA kernel".into()
        })?;
        refuse_if(state.abi != Abi::Hsa && shader.kernel.is_some(), || {
            "a kernel for Vulkan's ABI".into()
        })?;
        let interface = Interface {
            abi: state.abi,
            address_high: if target.has(Feature::HIGH_ADDRESSES) { HIGH_WINDOW } else { 0 },
            bindings: state.bindings.clone(),
            ..Interface::default()
        };
        let (offsets, rows) = Default::default();
        let mut layout = Self { interface, offsets, rows, needs, target, first_user_sgpr: 0 };
        layout.place_variables(shader, target)?;
        layout.find_bindings(shader)?;
        match shader.stage {
            Stage::Compute => {
                match state.abi {
                    Abi::Vulkan => {
                        layout.add_scratch_base();
                        layout.add_vulkan_arguments(limits.user_sgprs);
                    }
                    Abi::Hsa => layout.add_kernel_arguments(),
                }
                layout.add_workgroup_arguments(|axis| {
                    needs.system.contains(&(SystemValue::WorkgroupId, axis))
                });
                layout.add_local_ids(shader);
            }
            Stage::Vertex => {
                vertex::lay_out(&mut layout, needs, fetches, state)?;
                layout.add_vulkan_arguments(limits.graphics_user_sgprs);
            }
            Stage::Fragment => {
                layout.add_scratch_base();
                if state.multiview && needs.reads(SystemValue::ViewIndex) {
                    layout.add_scalar(Content::ViewIndex, 1);
                }
                layout.add_vulkan_arguments(limits.graphics_user_sgprs);
                fragment::lay_out(&mut layout, needs, shader, state)?;
            }
            _ => rays::lay_out(&mut layout),
        }
        // It comes last, so nothing moves if the shader turns out to need no scratch memory.
        if !target.has(Feature::ARCHITECTED_SCRATCH) && !layout.interface.is_primitive_shader() {
            layout.add_scalar(Content::ScratchOffset, 1);
        }
        Ok(layout)
    }

    fn place_variables(&mut self, shader: &Shader, target: Target) -> Result<(), Error> {
        let mut used: Vec<_> =
            self.needs.variables.iter().map(|&id| (id, &shader.variables[id])).collect();
        used.sort_by_key(|(_, variable)| {
            (!variable.overlaid, std::cmp::Reverse(variable.alignment))
        });
        let header = if shader.stage.is_ray_tracing() { rays::FRAME_HEADER } else { 0 };
        let (mut shared, mut scratch) = (0u64, u64::from(header));
        for (id, variable) in used {
            let end = match variable.space {
                Spaces::SHARED => &mut shared,
                Spaces::PRIVATE => &mut scratch,
                Spaces::CONSTANT | Spaces::GLOBAL => {
                    let data = &mut self.interface.constant_data;
                    refuse_if(
                        variable.alignment > Interface::DATA_ALIGNMENT && shader.kernel.is_some(),
                        || {
                            format!(
                                "a program's variable that is aligned to {} bytes",
                                variable.alignment
                            )
                        },
                    )?;
                    data.resize(data.len().next_multiple_of(variable.alignment as usize), 0);
                    self.offsets.insert(id, data.len() as u32);
                    data.extend(&variable.contents);
                    data.resize(data.len().next_multiple_of(CONSTANT_ALIGNMENT), 0);
                    continue;
                }
                _ => continue,
            };
            let offset =
                if variable.overlaid { 0 } else { end.next_multiple_of(variable.alignment.into()) };
            self.offsets.insert(id, offset as u32);
            *end = (offset + u64::from(variable.size)).max(*end);
        }
        // An access to scratch memory needs it set up, even if it never runs.
        scratch = scratch.max(self.needs.points_to_private.into());
        let limit = target.limits().lds_per_workgroup;
        refuse_if(shared > limit.into(), || {
            format!("more than {limit} bytes of shared memory ({shared})")
        })?;
        refuse_if(scratch > MAX_SCRATCH, || {
            format!("more than {MAX_SCRATCH} bytes of private arrays")
        })?;
        let pushed = shader.variables.values().filter(|variable| variable.space == Spaces::PUSH);
        let pushed = pushed.map(|variable| variable.size).max().unwrap_or(0);
        refuse_if(pushed > MAX_PUSH_CONSTANTS, || {
            format!("more than {MAX_PUSH_CONSTANTS} bytes of push constants")
        })?;
        self.interface.push_constant_size = pushed.next_multiple_of(4);
        (self.interface.shared_size, self.interface.scratch_size) =
            (shared as u32, scratch.next_multiple_of(4) as u32);
        Ok(())
    }

    fn find_bindings(&mut self, shader: &Shader) -> Result<(), Error> {
        for &id in &self.needs.variables {
            let variable = &shader.variables[id];
            let Some((at, kind)) = variable.binding.zip(variable.descriptor_kind()) else {
                continue;
            };
            let (rows, place) = (&self.interface.bindings, (at.set, at.binding));
            let fault =
                |what| Error::Mismatch(format!("binding {} of set {} {what}", at.binding, at.set));
            let row = (rows.binary_search_by_key(&place, |row| (row.set, row.binding)))
                .map_err(|_| fault("is not in the layout"))?;
            if common_kind(rows[row].kind, kind) != Some(rows[row].kind) {
                return Err(fault("has another type in the layout"));
            } else if rows[row].count < at.count.max(1) {
                return Err(fault("has too few descriptors in the layout"));
            }
            self.rows.insert(id, (row, kind));
        }
        Ok(())
    }

    fn user_sgprs(&self) -> u32 {
        self.interface.registers(RegisterFile::Scalar).saturating_sub(self.first_user_sgpr)
    }

    pub fn add_scalar(&mut self, content: Content, dwords: u32) {
        let (file, register) = (RegisterFile::Scalar, self.first_user_sgpr + self.user_sgprs());
        self.interface.arguments.push(Argument { content, file, register, dwords });
    }

    /// Whether anything is spilled is known only later, so every shader has this.
    pub fn add_scratch_base(&mut self) {
        if !self.target.has(Feature::ARCHITECTED_SCRATCH) {
            self.add_scalar(Content::ScratchBase, 2);
        }
    }

    fn add_vulkan_arguments(&mut self, user_sgprs: u32) {
        let free = |layout: &Self| (user_sgprs - layout.user_sgprs()) as usize;
        let rows = self.rows.values();
        let sets: BTreeSet<u32> = rows.map(|&(row, _)| self.interface.bindings[row].set).collect();
        // The push constants may need one for their address.
        if sets.len() > DIRECT_SETS.min(free(self) - 1) {
            self.add_scalar(Content::SetTable, 1);
        } else {
            sets.into_iter().for_each(|set| self.add_scalar(Content::DescriptorSet(set), 1));
        }
        if self.needs.reads(SystemValue::WorkgroupCount) {
            self.add_scalar(Content::WorkgroupCount, 3);
        }
        if self.needs.indexes_push || self.needs.push_dwords.len() > free(self) {
            self.add_scalar(Content::PushConstants, 1);
        }
        let inline: Vec<u32> = self.needs.push_dwords.keys().copied().take(free(self)).collect();
        inline
            .into_iter()
            .for_each(|dword| self.add_scalar(Content::InlinePushConstants(dword), 1));
    }

    fn add_kernel_arguments(&mut self) {
        // HSA gives a whole descriptor before the arguments' address, or an address after it.
        if self.target.has(Opcode::scratch_load_b32) {
            self.add_scalar(Content::KernelArguments, 2);
            self.add_scratch_base();
        } else {
            self.add_scalar(Content::ScratchBase, 4);
            self.add_scalar(Content::KernelArguments, 2);
        }
        self.interface.push_constant_offset =
            self.interface.bindings.last().map_or(0, |row| row.end());
        let end = self.interface.push_constant_offset + self.interface.push_constant_size;
        self.interface.hidden_argument_offset = self
            .needs
            .system
            .iter()
            .any(|it| it.0 == SystemValue::WorkgroupCount || it.0.is_of_kernel())
            .then_some(end.next_multiple_of(8));
    }

    pub fn add_workgroup_arguments(&mut self, has_axis: impl Fn(u8) -> bool) {
        let ids = (0..3).filter(|&axis| has_axis(axis)).map(|axis| workgroup_id(self.target, axis));
        let system: Vec<Content> = ids
            .chain(self.needs.reads(SystemValue::SubgroupId).then_some(Content::WorkgroupInfo))
            .collect();
        if self.target.has(Feature::IDS_IN_TRAP_REGISTERS) {
            for (content, number) in TRAP_ARGUMENTS.into_iter().filter(|it| system.contains(&it.0))
            {
                let (file, register) =
                    (RegisterFile::Scalar, Argument::FIRST_TRAP_REGISTER + number);
                self.interface.arguments.push(Argument { content, file, register, dwords: 1 });
            }
            return;
        }
        let missing = INITIAL_SGPRS
            .saturating_sub(self.interface.registers(RegisterFile::Scalar) + system.len() as u32);
        if missing > 0 && self.target.has(Hazard::FEW_INITIAL_SGPRS) {
            self.add_scalar(Content::Padding, missing);
        }
        system.into_iter().for_each(|content| self.add_scalar(content, 1));
    }

    fn add_local_ids(&mut self, shader: &Shader) {
        let mut add = |content| self.interface.add_argument(content, RegisterFile::Vector, 1);
        if self.target.has(Feature::PACKED_WORK_ITEM_IDS) {
            add(packed_local_ids(shader));
            return;
        }
        let is_read = |&axis: &u8| {
            shader.workgroup_size[usize::from(axis)] > 1
                && (self.needs.system.contains(&(SystemValue::LocalInvocationId, axis))
                    || self.needs.reads(SystemValue::LocalInvocationIndex))
        };
        for axis in 0..=(0..3).rfind(is_read).unwrap_or(0) {
            add(Content::LocalId(axis));
        }
    }

    pub fn offset(&self, variable: VariableId) -> u32 {
        self.offsets.get(&variable).copied().unwrap_or(0)
    }

    pub fn is_array(&self, variable: VariableId) -> bool {
        self.interface.bindings[self.rows[&variable].0].count != 1
    }

    /// What may be assumed of an access to a buffer, given what the whole shader writes.
    pub fn refine(&self, variable: Option<VariableId>, mut access: Access) -> Access {
        let row = variable.map(|id| self.interface.bindings[self.rows[&id].0]);
        // Several variables may share a binding, and what one of them promises is not of the
        // others.
        if row.is_some_and(|row| self.needs.written.contains(&(row.set, row.binding))) {
            access.remove(Access::UNCHANGING);
        } else if access & (Access::RESTRICT | Access::COHERENT) == Access::RESTRICT
            && !self.needs.writes_global
        {
            access.insert(Access::UNCHANGING);
        }
        if row.is_some_and(|row| row.count == 1) { access } else { access - Access::RESTRICT }
    }
}
