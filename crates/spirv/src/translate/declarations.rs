//! Types and constants.

use realgar_ir::{self as ir, Number, float};
use spirv::{BuiltIn, Decoration, Op, StorageClass};

use super::pointers::address_type;
use super::types::{Kind, TypeId};
use super::variables::Initializer;
use super::{Entry, Translator, extended};
use crate::module::Instruction;
use crate::{Error, Result, Specialization, invalid, unsupported};

/// Whether it only works out a value or an address, and so needs no function around it.
fn can_be_constant(op: Op) -> bool {
    (Op::AccessChain..=Op::InBoundsPtrAccessChain).contains(&op)
        || (Op::VectorExtractDynamic..=Op::Transpose).contains(&op)
        || (Op::ConvertFToU..=Op::BitCount).contains(&op)
}

impl Translator<'_> {
    pub(super) fn declare_globals(&mut self) -> Result<Vec<Initializer>> {
        let (mut initializers, mut built_in_size) = (Vec::new(), None);
        for &instruction in &self.module.globals {
            self.advance(instruction.operands.len())?;
            self.declare(instruction)
                .and_then(|()| self.check_types())
                .map_err(|error| instruction.blame(error))?;
            match (instruction.op, instruction.operands) {
                (Op::Variable, _) if self.module.is_kernel() => {}
                (Op::Variable, &[_, id, _, value]) => initializers.push((id, value)),
                (
                    Op::ConstantComposite
                    | Op::SpecConstantComposite
                    | Op::SpecConstantOp
                    | Op::ConstantCompositeReplicateEXT
                    | Op::SpecConstantCompositeReplicateEXT,
                    &[_, id, ..],
                ) if self.module.decorations.of(id).get(Decoration::BuiltIn)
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
            TypeVoid
            | TypeFunction
            | TypeBool
            | TypeInt
            | TypeFloat
            | TypeVector
            | TypeVectorIdEXT
            | TypeMatrix
            | TypeArray
            | TypeRuntimeArray
            | TypeStruct
            | TypePointer
            | TypeForwardPointer
            | TypeImage
            | TypeSampler
            | TypeSampledImage
            | TypeAccelerationStructureKHR
            | TypeRayQueryKHR
            | TypeEvent => {
                let ty = self.declare_type(instruction)?;
                self.set(instruction.word(0)?, Entry::Type(ty))
            }
            Constant | ConstantTrue | ConstantFalse | SpecConstant | SpecConstantTrue
            | SpecConstantFalse | ConstantNull => self.declare_constant(instruction),
            // An address is made only where it is used.
            ConstantComposite | SpecConstantComposite
                if instruction.rest(2).iter().any(|&part| {
                    matches!(self.entry(part), Entry::Pointer(..) | Entry::Refused(..))
                }) =>
            {
                self.set(
                    instruction.word(1)?,
                    Entry::Refused(StorageClass::UniformConstant, self.ty(instruction.word(0)?)?),
                )
            }
            ConstantComposite | SpecConstantComposite => {
                self.composite(Instruction { op: CompositeConstruct, ..instruction })
            }
            ConstantCompositeReplicateEXT | SpecConstantCompositeReplicateEXT => {
                self.composite(Instruction { op: CompositeConstructReplicateEXT, ..instruction })
            }
            SpecConstantOp => {
                let [ty, id, opcode] = instruction.fixed()?;
                let op = Op::from_u32(opcode).filter(|&op| can_be_constant(op));
                let op =
                    op.ok_or_else(|| invalid(format_args!("opcode {opcode} in a constant")))?;
                let operands = &[&[ty, id], instruction.rest(3)].concat();
                self.dispatch(Instruction { op, operands, ..instruction })
            }
            Variable if self.module.is_kernel() => self.program_variable(instruction),
            Variable => self.declare_variable(instruction),
            ExtInstImport => self.set(
                instruction.word(0)?,
                Entry::Import(extended::Set::named(&instruction.string(1))?),
            ),
            String => self.set(instruction.word(0)?, Entry::Text(instruction.position as u32)),
            ExtInst | ExtInstWithForwardRefsKHR => match self.entry(instruction.word(2)?) {
                Entry::Import(set) if set.computes() => {
                    Err(invalid("the instruction is outside every function"))
                }
                _ => self.dispatch(instruction),
            },
            Undef => self.dispatch(instruction),
            Line | NoLine => Ok(()),
            _ => Err(unsupported("the instruction")),
        }
    }

    fn declare_type(&mut self, instruction: Instruction) -> Result<TypeId> {
        let id = instruction.word(0)?;
        let stride = self.module.decorations.of(id).get(Decoration::ArrayStride);
        match instruction.op {
            Op::TypeVoid | Op::TypeFunction => self.types.simple(Kind::Nothing, ir::Type::Void),
            Op::TypeBool => self.types.simple(Kind::Scalar { number: Number::Uint }, ir::Type::B1),
            Op::TypeInt | Op::TypeFloat => {
                let (bits, is_float) = (instruction.word(1)?, instruction.op == Op::TypeFloat);
                let is_plain =
                    if is_float { bits >= 16 && instruction.rest(2).is_empty() } else { bits >= 8 };
                let scalar = ir::Type::from_bits(bits).filter(|_| is_plain);
                let scalar =
                    scalar.ok_or_else(|| unsupported(format_args!("this {bits}-bit type")))?;
                let number = match instruction.rest(2) {
                    _ if is_float => Number::Float,
                    [1] => Number::Int,
                    _ => Number::Uint,
                };
                self.types.simple(Kind::Scalar { number }, scalar)
            }
            // A copy has ended once it has been started, so its event says nothing.
            Op::TypeEvent => {
                self.types.simple(Kind::Scalar { number: Number::Uint }, ir::Type::B64)
            }
            Op::TypeImage => self.image_type(instruction),
            Op::TypeSampler => self.types.simple(Kind::Sampler, ir::Type::Void),
            Op::TypeSampledImage => match self.types[self.ty(instruction.word(1)?)?].kind {
                Kind::Image(image) => self.types.simple(Kind::SampledImage(image), ir::Type::Void),
                _ => Err(invalid("the operand is not the type of an image")),
            },
            Op::TypeAccelerationStructureKHR => {
                self.types.simple(Kind::AccelerationStructure, ir::Type::B64)
            }
            Op::TypeRayQueryKHR => {
                let dword =
                    self.types.simple(Kind::Scalar { number: Number::Uint }, ir::Type::B32)?;
                self.types.sequence(dword, realgar_rays::Query::STATE_SIZE / 4, None, true)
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
                    _ if self.module.is_kernel() => self.types.simple(kind, ir::Type::B64),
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
                match op {
                    Op::TypeArray | Op::TypeRuntimeArray => {
                        self.types.sequence(element, length, stride, true)
                    }
                    _ => self.types.vector(element, length, op == Op::TypeMatrix),
                }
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
}
