//! Decides where everything is: the arguments, the descriptors, and each variable.

use std::collections::{BTreeMap, BTreeSet};

use realgar_ir::abi::{Abi, BindingLayout, Content, DescriptorKind, Interface, RegisterFile};
use realgar_ir::analysis::Liveness;
use realgar_ir::{
    Access, Alignment, Attribute, Builder, List, MemoryAccess, Op, Shader, Spaces, SystemValue,
    Type, Value, VariableId,
};
use realgar_isa::{Hazard, Target};

use crate::Unsupported;

/// The window in which Mesa's winsys puts what is reached by a 32-bit address.
const ADDRESS_HIGH: u32 = 0xffff_8000;
/// A buffer descriptor, or among kernel arguments an address and a size.
const DESCRIPTOR_SIZE: u32 = 16;
const UNSIZED_ARRAY_LENGTH: u32 = 1024;
const MAX_SETS: u32 = 32;
const MAX_DESCRIPTORS: u64 = 1 << 22;
const MAX_PUSH_CONSTANTS: u32 = 1 << 12;
const MAX_SCRATCH: u64 = 1 << 17;
/// More sets than this are reached through a table.
const DIRECT_SETS: usize = 8;
/// Descriptors and push constants are loaded once, at the start, if they take no more SGPRs.
const PRELOADED_DWORDS: usize = 64;
const INITIAL_SGPRS: u32 = 16;

/// What the live code reads of its launch.
#[derive(Default)]
struct Needs {
    variables: BTreeSet<VariableId>,
    /// Buffers that are named by a constant index.
    buffers: BTreeSet<(VariableId, u32)>,
    /// The bindings that are written.
    written: BTreeSet<(u32, u32)>,
    writes_global: bool,
    /// How often each dword of the push constants is loaded, from a constant offset.
    push_dwords: BTreeMap<u32, u32>,
    indexes_push: bool,
    workgroup_ids: [bool; 3],
    workgroup_count: bool,
    workgroup_info: bool,
}

pub struct Layout {
    pub interface: Interface,
    /// Of each variable in shared, scratch or constant memory.
    offsets: BTreeMap<VariableId, u32>,
    /// By variable: its row among the interface's bindings.
    rows: BTreeMap<VariableId, usize>,
    needs: Needs,
}

/// The offset of a deref, if it has no index.
fn constant_offset(function: &realgar_ir::Function, deref: Value) -> Option<u32> {
    let operands = function.operands(deref);
    let step = match function[deref].attribute {
        Attribute::Offset(bytes) => bytes,
        Attribute::Array { stride, .. } => {
            stride.wrapping_mul(function.constant(operands[1])? as u32)
        }
        _ => return Some(0),
    };
    Some(constant_offset(function, operands[0])?.wrapping_add(step))
}

impl Needs {
    fn of(shader: &Shader, liveness: &Liveness) -> Self {
        let (function, mut needs) = (&shader.body, Self::default());
        for value in function.values().filter(|&value| liveness.is_live(value)) {
            let (instruction, operands) = (&function[value], function.operands(value));
            match (instruction.op, instruction.attribute) {
                (_, Attribute::Root { variable, .. }) => {
                    needs.variables.insert(variable);
                    let index = operands.first().and_then(|&index| function.constant(index));
                    needs.buffers.extend(index.map(|index| (variable, index as u32)));
                }
                (_, Attribute::System(SystemValue::WorkgroupId, axis)) => {
                    needs.workgroup_ids[usize::from(axis)] = true
                }
                (_, Attribute::System(SystemValue::WorkgroupCount, _)) => {
                    needs.workgroup_count = true
                }
                (_, Attribute::System(SystemValue::SubgroupId, _)) => needs.workgroup_info = true,
                (Op::load_deref, _) if function.spaces(operands[0]) == Spaces::PUSH => {
                    let Some(start) = constant_offset(function, operands[0])
                        .filter(|&start| start < MAX_PUSH_CONSTANTS)
                    else {
                        needs.indexes_push = true;
                        continue;
                    };
                    let size = instruction.ty.bytes();
                    for (at, result) in
                        (start..).step_by(size as usize).zip(function.results(value))
                    {
                        for dword in
                            (at / 4..(at + size).div_ceil(4)).filter(|_| liveness.is_used(result))
                        {
                            *needs.push_dwords.entry(dword).or_default() += 1;
                        }
                    }
                }
                (Op::store_deref | Op::deref_atomic | Op::deref_atomic_swap, _) => match function
                    [function.deref_root(operands[0])]
                .attribute
                {
                    Attribute::Root { variable, .. } => needs
                        .written
                        .extend(shader.variables[variable].binding.map(|at| (at.set, at.binding))),
                    _ => needs.writes_global |= function.spaces(operands[0]).may_be(Spaces::DEVICE),
                },
                _ => {}
            }
        }
        needs
    }
}

fn refuse_if(exceeds: bool, what: impl FnOnce() -> String) -> Result<(), Unsupported> {
    if exceeds { Err(Unsupported(what())) } else { Ok(()) }
}

impl Layout {
    pub fn new(
        shader: &Shader,
        liveness: &Liveness,
        target: Target,
        abi: Abi,
    ) -> Result<Self, Unsupported> {
        let limit = target.limits().workgroup_size;
        refuse_if(shader.invocations() > limit, || {
            format!("a workgroup of more than {limit} invocations")
        })?;
        let interface = Interface { abi, address_high: ADDRESS_HIGH, ..Interface::default() };
        let mut layout = Self {
            interface,
            offsets: BTreeMap::new(),
            rows: BTreeMap::new(),
            needs: Needs::of(shader, liveness),
        };
        layout.place_variables(shader, target)?;
        layout.place_bindings(shader)?;
        match abi {
            Abi::Vulkan => layout.add_vulkan_arguments(target),
            Abi::Hsa => layout.add_kernel_arguments(),
        }
        layout.add_system_arguments(shader, target);
        Ok(layout)
    }

    fn place_variables(&mut self, shader: &Shader, target: Target) -> Result<(), Unsupported> {
        let mut used: Vec<_> =
            self.needs.variables.iter().map(|&id| (id, &shader.variables[id])).collect();
        used.sort_by_key(|(_, variable)| {
            (!variable.overlaid, std::cmp::Reverse(variable.alignment))
        });
        let (mut shared, mut scratch) = (0u64, 0u64);
        for (id, variable) in used {
            let end = match variable.space {
                Spaces::SHARED => &mut shared,
                Spaces::PRIVATE => &mut scratch,
                Spaces::CONSTANT => {
                    let data = &mut self.interface.constant_data;
                    self.offsets.insert(id, data.len() as u32);
                    data.extend(&variable.contents);
                    data.resize(data.len().next_multiple_of(DESCRIPTOR_SIZE as usize), 0);
                    continue;
                }
                _ => continue,
            };
            let offset =
                if variable.overlaid { 0 } else { end.next_multiple_of(variable.alignment.into()) };
            self.offsets.insert(id, offset as u32);
            *end = (offset + u64::from(variable.size)).max(*end);
        }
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

    fn place_bindings(&mut self, shader: &Shader) -> Result<(), Unsupported> {
        let is_hsa = self.interface.abi == Abi::Hsa;
        let bound = shader
            .variables
            .iter()
            .filter_map(|(id, variable)| Some((variable.binding?, id, variable.space)));
        let mut bound: Vec<_> = bound.collect();
        bound.sort_by_key(|(at, ..)| (at.set, at.binding));
        let (mut next, mut total) = (0, 0);
        for same in bound.chunk_by(|a, b| (a.0.set, a.0.binding) == (b.0.set, b.0.binding)) {
            let (at, _, space) = same[0];
            let is_unsized = same.iter().any(|each| each.0.count == 0);
            refuse_if(is_unsized && is_hsa, || {
                "an array of buffers of unknown size, as kernel arguments,".into()
            })?;
            refuse_if(at.set >= MAX_SETS, || format!("a descriptor set above {}", MAX_SETS - 1))?;
            let count = same
                .iter()
                .map(|each| each.0.count)
                .fold(if is_unsized { UNSIZED_ARRAY_LENGTH } else { 1 }, u32::max);
            total += u64::from(count);
            refuse_if(total > MAX_DESCRIPTORS, || {
                format!("more than {MAX_DESCRIPTORS} descriptors")
            })?;
            if !is_hsa && self.interface.bindings.last().is_some_and(|last| last.set != at.set) {
                next = 0;
            }
            let kind = if space == Spaces::UNIFORM {
                DescriptorKind::UniformBuffer
            } else {
                DescriptorKind::StorageBuffer
            };
            self.rows.extend(same.iter().map(|each| (each.1, self.interface.bindings.len())));
            let (set, binding) = (at.set, at.binding);
            self.interface.bindings.push(BindingLayout {
                set,
                binding,
                kind,
                count,
                offset: next,
                stride: DESCRIPTOR_SIZE,
            });
            next += count * DESCRIPTOR_SIZE;
        }
        self.interface.push_constant_offset = if is_hsa { next } else { 0 };
        Ok(())
    }

    fn add_scalar(&mut self, content: Content, dwords: u32) {
        self.interface.add_argument(content, RegisterFile::Scalar, dwords);
    }

    fn add_vulkan_arguments(&mut self, target: Target) {
        let rows = self.needs.variables.iter().filter_map(|id| self.rows.get(id));
        let sets: BTreeSet<u32> = rows.map(|&row| self.interface.bindings[row].set).collect();
        if sets.len() > DIRECT_SETS {
            self.add_scalar(Content::SetTable, 1);
        } else {
            sets.into_iter().for_each(|set| self.add_scalar(Content::DescriptorSet(set), 1));
        }
        if self.needs.workgroup_count {
            self.add_scalar(Content::WorkgroupCount, 3);
        }
        let free = |layout: &Self| {
            (target.limits().user_sgprs - layout.interface.registers(RegisterFile::Scalar)) as usize
        };
        if self.needs.indexes_push || self.needs.push_dwords.len() > free(self) {
            self.add_scalar(Content::PushConstants, 1);
        }
        let inline: Vec<u32> = self.needs.push_dwords.keys().copied().take(free(self)).collect();
        inline
            .into_iter()
            .for_each(|dword| self.add_scalar(Content::InlinePushConstants(dword), 1));
    }

    fn add_kernel_arguments(&mut self) {
        self.add_scalar(Content::KernelArguments, 2);
        let end = self.interface.push_constant_offset + self.interface.push_constant_size;
        self.interface.hidden_argument_offset =
            self.needs.workgroup_count.then_some(end.next_multiple_of(8));
    }

    fn add_system_arguments(&mut self, shader: &Shader, target: Target) {
        let ids = (0..3)
            .filter(|&axis| self.needs.workgroup_ids[usize::from(axis)])
            .map(Content::WorkgroupId);
        let system: Vec<Content> =
            ids.chain(self.needs.workgroup_info.then_some(Content::WorkgroupInfo)).collect();
        let missing = INITIAL_SGPRS
            .saturating_sub(self.interface.registers(RegisterFile::Scalar) + system.len() as u32);
        if missing > 0 && target.has(Hazard::FEW_INITIAL_SGPRS) {
            self.add_scalar(Content::Padding, missing);
        }
        system.into_iter().for_each(|content| self.add_scalar(content, 1));
        let axes = shader.workgroup_size.iter().rposition(|&side| side > 1).unwrap_or(0) + 1;
        self.interface.add_argument(Content::PackedLocalIds(axes as u8), RegisterFile::Vector, 1);
    }

    pub fn offset(&self, variable: VariableId) -> u32 {
        self.offsets.get(&variable).copied().unwrap_or(0)
    }

    /// What may be assumed of an access to a buffer, given what the whole shader writes.
    pub fn refine(&self, variable: Option<VariableId>, mut access: Access) -> Access {
        let Some(row) = variable.map(|id| self.interface.bindings[self.rows[&id]]) else {
            return access - Access::RESTRICT;
        };
        // Several variables may share a binding, and what one of them promises is not of the
        // others.
        if self.needs.written.contains(&(row.set, row.binding)) {
            access.remove(Access::UNCHANGING);
        } else if access & (Access::RESTRICT | Access::COHERENT) == Access::RESTRICT
            && !self.needs.writes_global
        {
            access.insert(Access::UNCHANGING);
        }
        if row.count == 1 { access } else { access - Access::RESTRICT }
    }

    /// Starts the loads that nearly all the rest waits for. Later ones find them by numbering.
    pub fn preload(&self, b: &mut Builder) {
        let rows: BTreeSet<_> =
            self.needs.buffers.iter().map(|&(id, index)| (self.rows[&id], index)).collect();
        if 4 * rows.len() + self.needs.push_dwords.len() <= PRELOADED_DWORDS {
            for &dword in self.needs.push_dwords.keys() {
                self.push_dword(b, dword);
            }
            for (row, index) in rows {
                let index = b.u32(index);
                self.descriptor_in_row(b, row, index);
            }
        }
    }

    pub fn argument(&self, b: &mut Builder, content: Content) -> Option<realgar_ir::Values> {
        Some(b.load_arg(&self.interface, self.interface.find_argument(content)?, None))
    }

    fn widen(&self, b: &mut Builder, short: Value) -> Value {
        let high = b.u32(self.interface.address_high);
        b.pack(Type::B64, short, high)
    }

    /// The address that an argument holds, in either width.
    pub fn pointer(&self, b: &mut Builder, content: Content) -> Option<Value> {
        let dwords = self.argument(b, content)?;
        Some(if dwords.len() == 2 {
            b.pack(Type::B64, dwords.at(0), dwords.at(1))
        } else {
            self.widen(b, dwords.at(0))
        })
    }

    /// Where the push constants are in memory: an address, and an offset from it.
    pub fn push_constants(&self, b: &mut Builder) -> (Value, u32) {
        let base = self
            .pointer(b, Content::PushConstants)
            .or_else(|| self.pointer(b, Content::KernelArguments));
        (
            base.expect("the push constants have an address if they need one"),
            self.interface.push_constant_offset,
        )
    }

    /// `None` if the shader was not seen to load this dword.
    pub fn push_dword(&self, b: &mut Builder, dword: u32) -> Option<Value> {
        self.needs.push_dwords.get(&dword)?;
        Some(
            self.argument(b, Content::InlinePushConstants(dword))
                .map(|inline| inline.at(0))
                .unwrap_or_else(|| {
                    let (base, start) = self.push_constants(b);
                    load_table(b, base, None, start + 4 * dword, 1)[0]
                }),
        )
    }

    /// The four dwords that describe one of a variable's buffers.
    pub fn descriptor(&self, b: &mut Builder, variable: VariableId, index: Value) -> List {
        self.descriptor_in_row(b, self.rows[&variable], index)
    }

    fn descriptor_in_row(&self, b: &mut Builder, row: usize, index: Value) -> List {
        let row = self.interface.bindings[row];
        let direct = self
            .pointer(b, Content::DescriptorSet(row.set))
            .or_else(|| self.pointer(b, Content::KernelArguments));
        let base = direct.unwrap_or_else(|| {
            let table = self.pointer(b, Content::SetTable).expect("a set is reached somehow");
            let short = load_table(b, table, None, 4 * row.set, 1)[0];
            self.widen(b, short)
        });
        match b.constant(index).filter(|&index| index < row.count.into()) {
            Some(index) => load_table(b, base, None, row.offset + index as u32 * row.stride, 4),
            None => {
                let moved = b.with_constant(Op::imul, index, row.stride.into());
                load_table(b, base, Some(moved), row.offset, 4)
            }
        }
    }
}

/// Loads dwords from a table that the driver has filled.
pub fn load_table(
    b: &mut Builder,
    base: Value,
    variable_offset: Option<Value>,
    offset: u32,
    count: usize,
) -> List {
    let mut access = Access::UNCHANGING;
    access.set(Access::SPECULATABLE, variable_offset.is_none());
    let memory = MemoryAccess { offset, alignment: Alignment::of(4), access };
    let operands = [base, variable_offset.unwrap_or_else(|| b.u32(0))];
    b.emit_many(Op::load_global, Type::B32, count, &operands, Attribute::Memory(memory)).collect()
}
