//! Types, constants and variables.

use realgar_ir::{self as ir, Access, Barrier, Binding, Scope, Spaces, Value, Variable, float};
use spirv::{BuiltIn, Decoration, Op, StorageClass};

use super::pointers::{Pointer, Root, address_type};
use super::types::{Kind, TypeId, access_of};
use super::{Entry, Translator, extended};
use crate::library::Scalars;
use crate::module::Instruction;
use crate::{Error, Result, Specialization, invalid, unsupported};

/// All that a driver promises of a buffer's address.
const BUFFER_ALIGNMENT: u32 = 4;
/// Enough for the widest access.
const BEST_ALIGNMENT: u32 = 16;

/// A variable, and the id of its first value.
pub type Initializer = (u32, u32);

impl Translator<'_> {
    pub(super) fn declare_globals(&mut self) -> Result<Vec<Initializer>> {
        let (mut initializers, mut built_in_size) = (Vec::new(), None);
        for &instruction in &self.module.globals {
            self.declare(instruction).map_err(|error| instruction.blame(error))?;
            match (instruction.op, instruction.operands) {
                (Op::Variable, &[_, id, _, value]) => initializers.push((id, value)),
                (Op::ConstantComposite | Op::SpecConstantComposite, &[_, id, ..])
                    if self.module.decorations.of(id).get(Decoration::BuiltIn)
                        == Some(BuiltIn::WorkgroupSize as u32) =>
                {
                    built_in_size = Some(id);
                }
                _ => {}
            }
        }
        self.apply_modes(built_in_size)?;
        Ok(initializers)
    }

    fn declare(&mut self, instruction: Instruction) -> Result {
        use Op::*;
        match instruction.op {
            TypeVoid | TypeFunction | TypeBool | TypeInt | TypeFloat | TypeVector
            | TypeVectorIdEXT | TypeMatrix | TypeArray | TypeRuntimeArray | TypeStruct
            | TypePointer | TypeForwardPointer => {
                let ty = self.declare_type(instruction)?;
                self.set(instruction.word(0)?, Entry::Type(ty))
            }
            Constant | ConstantTrue | ConstantFalse | SpecConstant | SpecConstantTrue
            | SpecConstantFalse | ConstantNull => self.declare_constant(instruction),
            ConstantComposite | SpecConstantComposite => {
                self.composite(Instruction { op: CompositeConstruct, ..instruction })
            }
            ConstantCompositeReplicateEXT | SpecConstantCompositeReplicateEXT => {
                self.composite(Instruction { op: CompositeConstructReplicateEXT, ..instruction })
            }
            SpecConstantOp => {
                let [ty, id, opcode] = instruction.fixed()?;
                let op = Op::from_u32(opcode).filter(|&op| op != FunctionCall);
                let op =
                    op.ok_or_else(|| invalid(format_args!("opcode {opcode} in a constant")))?;
                let operands = &[&[ty, id], instruction.rest(3)].concat();
                self.dispatch(Instruction { op, operands, ..instruction })
            }
            Variable => self.declare_variable(instruction),
            ExtInstImport => self.set(
                instruction.word(0)?,
                Entry::Import(extended::Set::named(&instruction.string(1))?),
            ),
            String => self.set(instruction.word(0)?, Entry::Text(instruction.position as u32)),
            Undef | ExtInst | ExtInstWithForwardRefsKHR => self.dispatch(instruction),
            Line | NoLine => Ok(()),
            _ => Err(unsupported("the instruction")),
        }
    }

    fn declare_type(&mut self, instruction: Instruction) -> Result<TypeId> {
        let id = instruction.word(0)?;
        let stride = self.module.decorations.of(id).get(Decoration::ArrayStride);
        match instruction.op {
            Op::TypeVoid | Op::TypeFunction => self.types.simple(Kind::Nothing, ir::Type::Void),
            Op::TypeBool => self.types.simple(Kind::Scalar { is_float: false }, ir::Type::B1),
            Op::TypeInt | Op::TypeFloat => {
                let (bits, is_float) = (instruction.word(1)?, instruction.op == Op::TypeFloat);
                let is_plain =
                    if is_float { bits >= 16 && instruction.rest(2).is_empty() } else { bits >= 8 };
                let scalar = ir::Type::from_bits(bits).filter(|_| is_plain);
                let scalar =
                    scalar.ok_or_else(|| unsupported(format_args!("this {bits}-bit type")))?;
                self.types.simple(Kind::Scalar { is_float }, scalar)
            }
            Op::TypeStruct => {
                let members: Result<Vec<_>> =
                    instruction.rest(1).iter().map(|&member| self.ty(member)).collect();
                self.types.structure(id, &members?, &self.module.decorations)
            }
            Op::TypePointer | Op::TypeForwardPointer => {
                let number = instruction.word(1)?;
                let class = StorageClass::from_u32(number)
                    .ok_or_else(|| unsupported(format_args!("storage class {number}")))?;
                let pointee = instruction.rest(2).first().copied().unwrap_or(0);
                let kind = Kind::Pointer { class, pointee, stride };
                match self.entry(id) {
                    Entry::Type(forward) => Ok(self.types.complete(forward, kind)),
                    _ => self.types.simple(kind, address_type(class)),
                }
            }
            op => {
                let element = self.ty(instruction.word(1)?)?;
                let length = match op {
                    Op::TypeRuntimeArray => 0,
                    // Default specialisation constants often leave an unused array empty.
                    Op::TypeArray | Op::TypeVectorIdEXT => self.constant(instruction.word(2)?)?,
                    _ => instruction.word(2)?,
                };
                self.types.sequence(
                    element,
                    length,
                    stride,
                    matches!(op, Op::TypeArray | Op::TypeRuntimeArray),
                )
            }
        }
    }

    fn declare_constant(&mut self, instruction: Instruction) -> Result {
        let [ty, id] = instruction.fixed()?;
        let ty = self.ty(ty)?;
        let bits = match instruction.op {
            Op::ConstantTrue | Op::SpecConstantTrue => 1,
            // Zero is an address like any other in shared memory.
            Op::ConstantNull
                if matches!(self.types[ty].kind, Kind::Pointer { .. })
                    && self.types[ty].size == 4 =>
            {
                u64::MAX
            }
            _ => {
                instruction.rest(2).iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word))
            }
        };
        let number = self.module.decorations.of(id).get(Decoration::SpecId);
        let bits = match number
            .and_then(|number| self.options.specializations.get_key_value(&number))
        {
            Some((number, &given)) => self.specialized(given, ty).ok_or_else(|| Error {
                is_unsupported: false,
                message: format!("the value given does not fit specialisation constant {number}"),
            })?,
            None => bits,
        };
        let scalars = self.filled(ty, |b, ty| b.int(ty, bits))?;
        self.define(id, ty, &scalars)
    }

    fn specialized(&self, given: Specialization, ty: TypeId) -> Option<u64> {
        let scalar = self.types[ty].scalar;
        match (given, self.types.is_float(ty)) {
            (Specialization::Bits(bits), _) if scalar == ir::Type::B1 => Some((bits != 0).into()),
            (Specialization::Bits(bits), _) => Some(bits),
            (Specialization::Integer(number), true) => {
                Some(float::from_host(scalar, number as f64))
            }
            (Specialization::Float(number), true) => Some(float::from_host(scalar, number)),
            (Specialization::Integer(number), false) => {
                let range = -i128::from(scalar.sign_bit())..=i128::from(scalar.mask());
                range.contains(&number).then_some(number as u64)
            }
            (Specialization::Float(_), false) => None,
        }
    }

    pub(super) fn local_variable(&mut self, instruction: Instruction) -> Result {
        self.declare_variable(instruction)?;
        match *instruction.operands {
            [_, id, _, value] => self.initialize(&[(id, value)]),
            _ => Ok(()),
        }
    }

    fn declare_variable(&mut self, instruction: Instruction) -> Result {
        let [own_type, id] = instruction.fixed()?;
        let own_type = self.ty(own_type)?;
        let (class, ty, _) = self.pointee(own_type)?;
        let decorated = self.module.decorations.of(id);
        if let Some(number) = decorated.get(Decoration::BuiltIn) {
            let built_in = BuiltIn::from_u32(number)
                .ok_or_else(|| unsupported(format_args!("built-in {number}")))?;
            return self.define_pointer(
                id,
                own_type,
                Pointer::new(Root::BuiltIn(built_in), ty, 4, Access::empty()),
            );
        }
        let is_buffer = matches!(class, StorageClass::Uniform | StorageClass::StorageBuffer);
        let (mut block, mut count) = (ty, 1u32);
        while let (true, &Kind::Sequence { element, length, .. }) =
            (is_buffer, &self.types[block].kind)
        {
            (block, count) = (element, count.saturating_mul(length));
        }
        let (is_block, is_buffer_block) = match self.types[block].kind {
            Kind::Struct { is_block, is_buffer_block, .. } => (is_block, is_buffer_block),
            _ => (false, false),
        };
        let space = match class {
            StorageClass::Function | StorageClass::Private => Spaces::PRIVATE,
            StorageClass::Workgroup => Spaces::SHARED,
            StorageClass::PushConstant => Spaces::PUSH,
            StorageClass::Uniform if !is_buffer_block => Spaces::UNIFORM,
            _ if is_buffer => Spaces::STORAGE,
            // Another entry point's, perhaps: it is an error only if it is used.
            _ => return Ok(()),
        };
        let (size, natural) = (self.types[block].size, self.types[block].alignment);
        let alignment = match space {
            Spaces::SHARED | Spaces::PRIVATE => {
                natural.max(1 << size.clamp(1, BEST_ALIGNMENT).ilog2())
            }
            _ => BUFFER_ALIGNMENT,
        };
        let mut variable = Variable::new(space, size, alignment);
        variable.name =
            self.module.names.get(&id).map(|name| name.string(1)).filter(|name| !name.is_empty());
        variable.overlaid = space == Spaces::SHARED && is_block;
        variable.access = match space {
            // SPIR-V lets buffers be taken as distinct unless they are said not to be.
            Spaces::STORAGE if decorated.has(Decoration::Aliased) => {
                access_of(decorated) - Access::UNCHANGING
            }
            Spaces::STORAGE => access_of(decorated) | Access::RESTRICT,
            Spaces::UNIFORM | Spaces::PUSH => Access::UNCHANGING,
            _ => access_of(decorated) & Access::VOLATILE,
        };
        variable.access.set(Access::ROBUST, is_buffer && self.options.robust);
        if is_buffer {
            let [set, binding] = [Decoration::DescriptorSet, Decoration::Binding]
                .map(|each| decorated.get(each).unwrap_or(0));
            variable.binding = Some(Binding { set, binding, count });
        }
        let access = variable.access;
        let variable = self.shader.variables.push(variable);
        let root = match is_buffer {
            true => {
                Root::Resource { variable, index: self.b.u32(0), non_uniform: false, inside: false }
            }
            false => Root::Variable(variable),
        };
        self.define_pointer(id, own_type, Pointer::new(root, ty, alignment, access))
    }

    pub(super) fn initialize(&mut self, initializers: &[Initializer]) -> Result {
        let mut any_shared = false;
        for &(id, value) in initializers {
            let Entry::Pointer(..) = self.entry(id) else { continue };
            let pointer = self.pointer(id)?;
            match pointer.root {
                Root::Variable(variable)
                    if self.shader.variables[variable].space == Spaces::SHARED =>
                {
                    any_shared = true;
                    self.clear_shared(pointer, variable);
                }
                _ => {
                    let scalars: Scalars = self.value(value)?;
                    self.store(pointer, &scalars)?;
                }
            }
        }
        if any_shared {
            let (scope, spaces) = (Scope::Workgroup, Spaces::SHARED);
            self.b.barrier(Barrier {
                execution: scope,
                memory: scope,
                spaces,
                acquire: true,
                release: true,
            });
        }
        Ok(())
    }

    /// Shared memory can only start as zeros. The invocations share the work.
    fn clear_shared(&mut self, pointer: Pointer, variable: ir::VariableId) {
        let size = self.shader.variables[variable].size;
        let ty = if size.is_multiple_of(4) { ir::Type::B32 } else { ir::Type::B8 };
        let (stride, length) = (ty.bytes(), size / ty.bytes());
        let (whole, invocations) = (self.deref(pointer), self.shader.invocations());
        let b = &mut *self.b;
        let first: Value = b.system_value(ir::SystemValue::LocalInvocationIndex, 0);
        let (region, index) = b.begin_loop(&[first], ir::Hint::None);
        let is_done = b.with_constant(ir::Op::uge, index.at(0), length.into());
        b.if_then(is_done, |b| b.exit(region, &[]));
        let element = b.emit(
            ir::Op::deref_index,
            ir::Type::Deref,
            &[whole, index.at(0)],
            ir::Attribute::Array { stride, length },
        );
        let zero = b.int(ty, 0);
        b.store_deref(
            element,
            &[zero],
            ir::MemoryAccess::new(ir::Alignment::of(stride), Access::empty()),
        );
        let next = b.with_constant(ir::Op::iadd, index.at(0), invocations.into());
        b.continue_loop(region, &[next]);
        b.end();
    }
}
