//! Finds what a shader needs of its launch, in one walk.

use std::collections::{BTreeMap, BTreeSet};

use realgar_ir::analysis::Liveness;
use realgar_ir::{
    Attribute, IoSlot, Op, Properties, Shader, Spaces, SystemValue, Type, Value, VariableId,
};

pub const MAX_PUSH_CONSTANTS: u32 = 1 << 12;

/// What the live code reads of its launch.
#[derive(Default)]
pub struct Needs {
    pub variables: BTreeSet<VariableId>,
    /// Descriptors that are named by a constant index.
    pub descriptors: BTreeSet<(VariableId, u32)>,
    /// The bindings that are written.
    pub written: BTreeSet<(u32, u32)>,
    pub writes_global: bool,
    pub writes_images: bool,
    /// How often each dword of the push constants is loaded, from a constant offset.
    pub push_dwords: BTreeMap<u32, u32>,
    pub indexes_push: bool,
    /// Each with its axis.
    pub system: Vec<(SystemValue, u8)>,
    /// The instructions that read an input, in order.
    pub inputs: Vec<Value>,
    pub outputs: BTreeSet<IoSlot>,
    pub discards: bool,
    pub calls: bool,
    pub points_to_private: bool,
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

/// Whether a scalar of a packed structure cannot be taken from whole dwords of its own.
pub fn straddles_dwords(offset: u32, ty: Type) -> bool {
    offset % 4 + ty.bytes() > ty.bytes().max(4)
}

impl Needs {
    pub fn writes_memory(&self) -> bool {
        self.writes_global || self.writes_images || !self.written.is_empty()
    }

    pub fn reads(&self, system: SystemValue) -> bool {
        self.system.iter().any(|each| each.0 == system)
    }

    pub fn of(shader: &Shader, liveness: &Liveness) -> Self {
        let (function, mut needs) = (&shader.body, Self::default());
        // The other shaders of a pipeline run in the same wave, and may write anything.
        needs.writes_global = shader.stage.is_ray_tracing();
        for value in function.values().filter(|&value| liveness.is_live(value)) {
            let (instruction, operands) = (&function[value], function.operands(value));
            match (instruction.op, instruction.attribute) {
                (_, Attribute::Root { variable, .. }) => {
                    needs.variables.insert(variable);
                    let index = operands.first().and_then(|&index| function.constant(index));
                    needs.descriptors.extend(index.map(|index| (variable, index as u32)));
                }
                (_, Attribute::System(system, axis)) if !needs.system.contains(&(system, axis)) => {
                    needs.system.push((system, axis))
                }
                (Op::store_output, Attribute::Io { slot, .. }) => {
                    needs.outputs.extend((function[operands[0]].op != Op::undef).then_some(slot))
                }
                (_, Attribute::Io { .. }) => needs.inputs.push(value),
                (op, Attribute::Image(_)) => needs.writes_images |= op.has(Properties::WRITES),
                (_, Attribute::Pointer { spaces: Spaces::PRIVATE, .. }) => {
                    needs.points_to_private = true
                }
                (Op::demote, _) => needs.discards = true,
                (Op::call, _) => needs.calls = true,
                (Op::deref_address, _) if function.spaces(operands[0]) == Spaces::PUSH => {
                    needs.indexes_push = true
                }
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
                        needs.indexes_push |= straddles_dwords(at, instruction.ty);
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
                    Attribute::Root { variable, space } if space != Spaces::GLOBAL => needs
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
