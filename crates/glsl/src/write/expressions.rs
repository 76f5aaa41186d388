//! Expressions.

use spirv::{Capability, Decoration, ImageOperands, Op, Scope, SelectionControl};

use super::module::{Id, Section, Words, string};
use super::{Home, Writer};
use crate::program::{
    Constness, Contents, Flags, Key, Node, NodeId, Operation, Storage, Type, opcodes,
};

/// How many nodes an expression may have, and still be evaluated whether it is needed or not.
const CHEAP: u32 = 8;

impl Writer<'_> {
    fn known(&self, node: NodeId) -> Option<Id> {
        let (id, function) = self.values[node];
        (id != 0 && (function == 0 || function == self.flow.function)).then_some(id)
    }

    /// Evaluates a node, unless that has been done. A node with no value gives any id.
    pub(super) fn value(&mut self, node: NodeId) -> Id {
        if let Some(id) = self.known(node) {
            return id;
        }
        // A long sum is deep only on its left, so that side is done without recursion.
        let mut spine = smallvec::SmallVec::<[NodeId; 8]>::from_slice(&[node]);
        while let Node { operation, operands, .. } = &self.program.nodes[spine[spine.len() - 1]]
            && matches!(
                operation,
                Operation::Core(_)
                    | Operation::And
                    | Operation::Or
                    | Operation::Equal
                    | Operation::NotEqual
                    | Operation::Convert
                    | Operation::Sequence
            )
            && let Some(&left) = operands.first().filter(|&&left| self.known(left).is_none())
            && !matches!(self.program.nodes[left].operation, Operation::Word(_))
        {
            spine.push(left);
        }
        let mut id = 0;
        for node in spine.into_iter().rev() {
            let Node { constness, operation, ty, .. } = self.program.nodes[node];
            let was_specializing =
                std::mem::replace(&mut self.is_specializing, constness == Constness::Specialized);
            id = self.evaluate(node).max(1);
            self.is_specializing = was_specializing;
            let is_global = (constness >= Constness::Specialized || operation == Operation::Zero)
                && !self.program.types.has(ty, Contents::REFERENCE);
            self.values[node] = (id, if is_global { 0 } else { self.flow.function });
        }
        id
    }

    fn operands(&mut self, nodes: &[NodeId]) -> Words {
        let word = |&node: &NodeId| match self.program.nodes[node].operation {
            Operation::Word(word) => word,
            _ => self.value(node),
        };
        nodes.iter().map(word).collect()
    }

    fn evaluate(&mut self, id: NodeId) -> Id {
        let (program, node) = (self.program, &self.program.nodes[id]);
        let (operands, ty) = (&node.operands[..], node.ty);
        let first_type = || program.nodes[operands[0]].ty;
        match node.operation {
            Operation::Constant => {
                return self.constant(ty, program.value(id).expect("a constant has a value"));
            }
            Operation::Variable(variable) if let Home::Value(value) = self.home(variable) => {
                return value;
            }
            Operation::Variable(_)
            | Operation::Dereference
            | Operation::Member(_)
            | Operation::Index
            | Operation::Swizzle(_)
                if self.needs_place(id) =>
            {
                let place = self.place(id);
                return self.load(&place, ty);
            }
            Operation::Convert => {
                let value = self.value(operands[0]);
                return self.convert(value, first_type(), ty);
            }
            Operation::Assign => {
                let (place, value) = (self.place(operands[0]), self.value(operands[1]));
                self.store(&place, value);
                return value;
            }
            Operation::Sequence => {
                return operands.iter().fold(0, |_, &operand| self.value(operand));
            }
            Operation::Locate => return self.place(operands[0]).base,
            Operation::Pointer => {
                let place = self.place(operands[0]);
                return self.pointer(&place);
            }
            Operation::Length => return self.length_of(operands[0]),
            _ => {}
        }
        // What is left computes, and does not only move.
        self.computed |= program.types.contents(ty);
        self.computed |=
            operands.first().map(|_| program.types.contents(first_type())).unwrap_or_default();
        match node.operation {
            Operation::Specialization(number) => {
                let scalar = program.types.scalar_of(ty).expect("it is a scalar");
                self.specialization(number, scalar, program.value(id).expect("it has a default")[0])
            }
            Operation::Zero => {
                let ty = self.ty(ty);
                self.module.shared(Op::ConstantNull, Some(ty), &[])
            }
            Operation::Text(text) => self.module.shared(Op::String, None, &self.quoted(text)),
            Operation::WidestScope => self.uint(if self.shader.has_vulkan_memory_model {
                Scope::QueueFamily
            } else {
                Scope::Device
            } as u32),
            Operation::Construct => self.construct(operands, ty),
            Operation::And | Operation::Or => {
                self.logical(node.operation == Operation::And, operands[0], operands[1])
            }
            Operation::Conditional => self.conditional(node),
            Operation::Call(function) => self.call(function, operands),
            Operation::Index if let Some(index) = program.integer(operands[1]) => {
                let whole = self.value(operands[0]);
                self.emit(Op::CompositeExtract, ty, &[whole, index as u32])
            }
            _ => {
                let values = self.operands(operands);
                self.apply(node, values)
            }
        }
    }

    /// An operation that needs only its operands' values.
    fn apply(&mut self, node: &Node, mut values: Words) -> Id {
        let (program, ty) = (self.program, node.ty);
        let first_type = || program.nodes[node.operands[0]].ty;
        let id = match node.operation {
            Operation::Member(index) => {
                return self.emit(Op::CompositeExtract, ty, &[values[0], index]);
            }
            Operation::Index => return self.emit(Op::VectorExtractDynamic, ty, &values),
            Operation::Swizzle(swizzle) => return self.shuffle(values[0], swizzle, ty),
            Operation::Splat => return self.splat(values[0], ty),
            Operation::Equal | Operation::NotEqual => {
                return self.compare(
                    node.operation == Operation::Equal,
                    [values[0], values[1]],
                    first_type(),
                );
            }
            Operation::Diagonal | Operation::Resize => {
                let (from, to) = first_type()
                    .numeric()
                    .zip(ty.numeric())
                    .expect("these make matrices of numbers");
                return self.matrix_from(node.operation, values[0], from, to);
            }
            Operation::NonUniform if program.types.has(ty, Contents::OPAQUE) => values[0],
            Operation::NonUniform => self.emit(Op::CopyObject, ty, &values),
            Operation::TexelPointer => {
                let pointer = self.pointer_type(spirv::StorageClass::Image, ty.into());
                self.emit_typed(Op::ImageTexelPointer, pointer, &values)
            }
            Operation::Core(op) => return self.instruction(op, node, values),
            Operation::Glsl(op) => {
                self.need_for_extended(op, ty);
                values.insert_from_slice(
                    0,
                    &[
                        self.module.shared(Op::ExtInstImport, None, &string("GLSL.std.450")),
                        op as u32,
                    ],
                );
                let id = self.emit(Op::ExtInst, ty, &values);
                return self.keep_exact(id, node.is_precise && op == spirv::GlslStd450Op::Fma);
            }
            Operation::Raw(Some(set), number) => {
                if self.text(set).starts_with("\"NonSemantic.") && !self.is_since(6) {
                    self.module.extensions.insert("SPV_KHR_non_semantic_info".into());
                }
                values.insert_from_slice(
                    0,
                    &[self.module.shared(Op::ExtInstImport, None, &self.quoted(set)), number],
                );
                return self.emit(Op::ExtInst, ty, &values);
            }
            Operation::Raw(None, opcode) => {
                self.reopen();
                let head = [self.ty(ty), self.module.id()];
                self.module.add_raw(
                    Section::Code,
                    opcode,
                    if ty == Type::Void { &[] } else { &head },
                    &values,
                );
                return head[1];
            }
            other => unreachable!("{other:?} has been dealt with"),
        };
        if node.is_non_uniform {
            self.mark_non_uniform(id);
        }
        id
    }

    fn keep_exact(&mut self, id: Id, is_precise: bool) -> Id {
        if is_precise && !self.is_specializing {
            self.module.decorate(id, Decoration::NoContraction, &[]);
        }
        id
    }

    fn instruction(&mut self, op: Op, node: &Node, mut values: Words) -> Id {
        use Op::*;
        let ty = node.ty;
        if opcodes::is_arithmetic(op) {
            let is_precise =
                node.is_precise && self.program.types.scalar_of(ty).is_some_and(|it| it.is_float());
            let emit = |writer: &mut Self, ty, values: &[Id]| {
                let id = writer.emit(op, ty, values);
                writer.keep_exact(id, is_precise)
            };
            return match ty.numeric().filter(|it| it.is_matrix() && opcodes::is_componentwise(op)) {
                Some(shape) => self.by_column(shape, &values, shape.part(), |it, columns| {
                    emit(it, shape.part(), columns)
                }),
                None => emit(self, ty, &values),
            };
        }
        self.need_for_node(op, node);
        match op {
            Image if self.ty(ty) == self.ty(self.program.nodes[node.operands[0]].ty) => {
                return values[0];
            }
            SampledImage if matches!(ty, Type::Image(it) if it.dim == spirv::Dim::DimBuffer) => {
                return values[0];
            }
            ImageRead | ImageSparseRead | ImageWrite => {
                self.add_image_access(op, node, &mut values)
            }
            CooperativeMatrixLoadKHR | CooperativeMatrixStoreKHR => {
                let place = self.place(self.program.nodes[node.operands[0]].operands[0]);
                values.extend(self.memory_operands(&place, op == CooperativeMatrixStoreKHR));
            }
            // Under Vulkan's model, a tessellation control shader's barrier must name its outputs.
            ControlBarrier
                if self.shader.has_vulkan_memory_model
                    && self.shader.stage == crate::Stage::TessellationControl
                    && values[2] == self.uint(0) =>
            {
                let semantics =
                    spirv::MemorySemantics::OUTPUT_MEMORY | spirv::MemorySemantics::ACQUIRE_RELEASE;
                (values[1], values[2]) = (values[0], self.uint(semantics.bits()));
            }
            Kill
            | TerminateInvocation
            | TerminateRayKHR
            | IgnoreIntersectionKHR
            | EmitMeshTasksEXT => {
                self.terminate(op, &values);
                return 0;
            }
            _ => {}
        }
        if ty == Type::Void {
            self.effect(op, &values);
            return 0;
        }
        let id = self.emit(op, ty, &values);
        if matches!(op, Image | SampledImage)
            && (node.is_non_uniform
                || values.iter().any(|it| self.instances.non_uniform.contains(it)))
        {
            self.mark_non_uniform(id);
        }
        id
    }

    /// Adds what the image's qualifiers demand of a read or a write.
    fn add_image_access(&mut self, op: Op, node: &Node, values: &mut Words) {
        let (image, is_write) = (self.place(node.operands[0]), op == Op::ImageWrite);
        let is_subpass =
            matches!(image.stored.ty, Type::Image(it) if it.dim == spirv::Dim::DimSubpassData);
        if image.stored.format == 0 && !is_subpass {
            self.module.need(if is_write {
                Capability::StorageImageWriteWithoutFormat
            } else {
                Capability::StorageImageReadWithoutFormat
            });
        }
        let (mut mask, scope) = (ImageOperands::NONE, self.coherence(image.flags));
        mask.set(
            if is_write {
                ImageOperands::MAKE_TEXEL_AVAILABLE
            } else {
                ImageOperands::MAKE_TEXEL_VISIBLE
            },
            scope.is_some(),
        );
        mask.set(
            ImageOperands::NON_PRIVATE_TEXEL,
            scope.is_some() || image.flags.contains(Flags::NON_PRIVATE),
        );
        mask.set(
            ImageOperands::VOLATILE_TEXEL,
            scope.is_some() && image.flags.contains(Flags::VOLATILE),
        );
        mask.set(
            ImageOperands::NONTEMPORAL,
            self.is_since(6) && image.flags.contains(Flags::NON_TEMPORAL),
        );
        match values.get_mut(2 + usize::from(is_write)) {
            Some(given) => *given |= mask.bits(),
            None => values.extend((!mask.is_empty()).then_some(mask.bits())),
        }
        values.extend(scope);
    }

    fn length_of(&mut self, operand: NodeId) -> Id {
        let ty = self.program.nodes[operand].ty;
        if !ty.is_array() {
            let matrix = self.ty(ty);
            return self.emit(Op::CooperativeMatrixLengthKHR, Type::UINT, &[matrix]);
        }
        let node = &self.program.nodes[operand];
        match (self.program.types.parts(self.place(operand).stored.ty), node.operation) {
            (0, Operation::Member(index)) => {
                let block = self.place(node.operands[0]);
                let pointer = self.pointer(&block);
                self.emit(Op::ArrayLength, Type::UINT, &[pointer, index])
            }
            (0, _) => {
                self.fail("the length of an array of descriptors that has no size");
                0
            }
            (length, _) => self.uint(length),
        }
    }

    /// Whether a node is small, has no effect, and cannot fault.
    fn is_cheap(&self, node: NodeId, budget: &mut u32) -> bool {
        let Node { operation, ref operands, constness, ty, .. } = self.program.nodes[node];
        if constness >= Constness::Specialized {
            return true;
        }
        let is_safe = match operation {
            Operation::Variable(id) => {
                let variable = &self.program.variables[id];
                let is_own =
                    matches!(variable.storage, Storage::Local | Storage::Private | Storage::In);
                is_own || variable.qualifiers.layout.has(Key::PushConstant)
            }
            Operation::Member(_)
            | Operation::Swizzle(_)
            | Operation::Convert
            | Operation::Equal
            | Operation::NotEqual
            | Operation::And
            | Operation::Or => true,
            Operation::Core(op) => [
                opcodes::is_cheap_arithmetic,
                opcodes::is_bitwise,
                opcodes::is_logical,
                opcodes::compares_floats,
            ]
            .iter()
            .any(|is_in| is_in(op)),
            _ => false,
        };
        *budget = budget.saturating_sub(1);
        is_safe
            && ty != Type::Void
            && *budget > 0
            && operands.iter().all(|&it| self.is_cheap(it, budget))
    }

    fn logical(&mut self, is_and: bool, left: NodeId, right: NodeId) -> Id {
        let left = self.value(left);
        if self.is_cheap(right, &mut { CHEAP }) {
            let right = self.value(right);
            return self.emit(
                if is_and { Op::LogicalAnd } else { Op::LogicalOr },
                Type::BOOL,
                &[left, right],
            );
        }
        let (arm, merge) = (self.module.id(), self.module.id());
        let start = self.branch_on(
            left,
            if is_and { [arm, merge] } else { [merge, arm] },
            merge,
            SelectionControl::NONE,
        );
        let (right, end) = self.arm_value(arm, right, merge);
        self.label(merge);
        self.emit(Op::Phi, Type::BOOL, &[left, start, right, end])
    }

    fn conditional(&mut self, node: &Node) -> Id {
        let (condition, sides) =
            (self.value(node.operands[0]), [node.operands[1], node.operands[2]]);
        if let Some(shape) = node.ty.numeric().filter(|it| !it.is_matrix())
            && sides.iter().all(|&side| self.is_cheap(side, &mut { CHEAP / 2 }))
        {
            let [then, otherwise] = sides.map(|side| self.value(side));
            let condition = if self.is_since(4) {
                condition
            } else {
                self.splat(condition, shape.with_scalar(crate::Scalar::Bool))
            };
            return self.emit(Op::Select, node.ty, &[condition, then, otherwise]);
        }
        let (arms, merge) = ([self.module.id(), self.module.id()], self.module.id());
        self.branch_on(condition, arms, merge, SelectionControl::NONE);
        let [then, otherwise] = [0, 1].map(|side| self.arm_value(arms[side], sides[side], merge));
        self.label(merge);
        if node.ty == Type::Void {
            0
        } else {
            self.emit(Op::Phi, node.ty, &[then.0, then.1, otherwise.0, otherwise.1])
        }
    }

    /// The value, and the block that it comes from.
    fn arm_value(&mut self, label: Id, node: NodeId, merge: Id) -> (Id, Id) {
        self.label(label);
        let value = self.value(node);
        self.reopen();
        let end = self.flow.block;
        self.branch(merge);
        (value, end)
    }
}
