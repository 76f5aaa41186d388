//! A kernel's arguments, those of its calls, and the variables of its program.

use realgar_ir::{Access, ArgumentKind, KernelArgument, Op, Spaces, Type, Variable};
use spirv::{Decoration, FunctionParameterAttribute, StorageClass};

use crate::Result;
use crate::module::Instruction;
use crate::translate::pointers::{Pointer, Root};
use crate::translate::types::{Kind, TypeId};
use crate::translate::{Entry, Translator};

const ARGUMENTS_ALIGNMENT: u32 = 16;

impl Translator<'_> {
    fn is_by_value(&self, parameter: u32) -> bool {
        let by_value = FunctionParameterAttribute::ByVal as u32;
        self.module.decorations.of(parameter).has_with(Decoration::FuncParamAttr, by_value)
    }

    /// Defines the entry point's parameters, and gives their ids. A shader has none.
    pub(in crate::translate) fn kernel_arguments(&mut self) -> Result<Vec<u32>> {
        if !self.module.is_kernel() {
            return Ok(Vec::new());
        }
        let (graph, mut arguments) = (self.graph(self.module.entry.function)?, Vec::new());
        let variable =
            self.shader.variables.push(Variable::new(Spaces::PUSH, 0, ARGUMENTS_ALIGNMENT));
        for &(id, own_type) in &graph.parameters {
            self.advance(0)?;
            let own_type = self.ty(own_type)?;
            let (kind, ty) = self.passed_as(id, own_type)?;
            let (size, end) = (self.types[ty].size, &mut self.shader.variables[variable].size);
            let offset = end.next_multiple_of(self.types[ty].alignment);
            *end = offset.saturating_add(size).min(i32::MAX as u32);
            arguments.push(KernelArgument { kind, offset, size });
            let start =
                Pointer::new(Root::Variable(variable), ty, ARGUMENTS_ALIGNMENT, Access::UNCHANGING);
            let place = start.plus(offset.into()).unwrap_or(start);
            if self.is_by_value(id) {
                self.define_pointer(id, own_type, place)?;
            } else if kind == ArgumentKind::Shared {
                let root = Root::Address(self.load(place)?[0], Spaces::SHARED);
                let pointer = Pointer::new(root, self.pointee(own_type)?.1, 1, Access::empty());
                self.define_pointer(id, own_type, pointer)?;
            } else {
                let scalars = self.load(place)?;
                self.define(id, ty, &scalars)?;
            }
        }
        self.shader.kernel.get_or_insert_default().arguments = arguments;
        Ok(graph.parameters.iter().map(|parameter| parameter.0).collect())
    }

    /// With the type of its bytes.
    fn passed_as(&mut self, id: u32, ty: TypeId) -> Result<(ArgumentKind, TypeId)> {
        Ok(match self.types[ty].kind {
            _ if self.is_by_value(id) => (ArgumentKind::Value, self.pointee(ty)?.1),
            Kind::Pointer { class: StorageClass::Workgroup, .. } => {
                (ArgumentKind::Shared, self.vector_type(Type::B32, 1)?)
            }
            Kind::Pointer { class: StorageClass::UniformConstant, .. } => {
                (ArgumentKind::Constant, ty)
            }
            Kind::Pointer { .. } => (ArgumentKind::Global, ty),
            _ => (ArgumentKind::Value, ty),
        })
    }

    /// Gives a parameter its argument. One that points to a structure by value gets a copy.
    pub(in crate::translate) fn pass(
        &mut self,
        (parameter, ty): (u32, u32),
        argument: u32,
    ) -> Result {
        if !self.module.is_kernel() || !self.is_by_value(parameter) {
            return self.copy(parameter, argument);
        }
        let own_type = self.ty(ty)?;
        let original = Pointer { ty: self.pointee(own_type)?.1, ..self.pointer(argument)? };
        let (size, natural) = (self.types[original.ty].size, self.types[original.ty].alignment);
        let alignment = natural.max(ARGUMENTS_ALIGNMENT);
        let variable = self.shader.variables.push(Variable::new(Spaces::PRIVATE, size, alignment));
        let copy = Pointer::new(Root::Variable(variable), original.ty, alignment, Access::empty());
        let scalars = self.load(Pointer { may_be_unaligned: natural == 1, ..original })?;
        self.store(Pointer { may_be_unaligned: true, ..copy }, &scalars)?;
        self.define_pointer(parameter, own_type, copy)
    }

    pub(in crate::translate) fn program_variable(&mut self, instruction: Instruction) -> Result {
        let [own_type, id] = instruction.fixed()?;
        let own_type = self.ty(own_type)?;
        let (class, ty, _) = self.pointee(own_type)?;
        let is_constant = class == StorageClass::UniformConstant
            || self.module.decorations.of(id).has(Decoration::Constant);
        let (space, access) = match class {
            StorageClass::UniformConstant | StorageClass::CrossWorkgroup if is_constant => {
                (Spaces::CONSTANT, Access::UNCHANGING)
            }
            StorageClass::CrossWorkgroup => (Spaces::GLOBAL, Access::empty()),
            _ => return self.declare_variable(instruction),
        };
        let contents = self.contents(ty, instruction.rest(3).first().copied())?;
        // An object has one kernel, and so its own copy of each variable.
        let is_own = (is_constant || !self.module.has_other_entries)
            && !self.module.imports.contains_key(&id);
        let Some(contents) = contents.filter(|_| is_own) else {
            let class = if is_own { StorageClass::UniformConstant } else { class };
            return self.set(id, Entry::Refused(class, ty));
        };
        let asked = self
            .module
            .decorations
            .of(id)
            .get(Decoration::Alignment)
            .filter(|it| it.is_power_of_two());
        let alignment = asked.unwrap_or(self.types[ty].alignment).max(ARGUMENTS_ALIGNMENT);
        let whole = Variable::new(space, self.types[ty].size, alignment);
        let variable = self.shader.variables.push(Variable { contents, access, ..whole });
        let pointer = Pointer::new(Root::Variable(variable), ty, ARGUMENTS_ALIGNMENT, access);
        self.define_pointer(id, own_type, pointer)
    }

    /// The bytes of a constant, or else zeros. `None` if only the loader could know them.
    fn contents(&mut self, ty: TypeId, constant: Option<u32>) -> Result<Option<Vec<u8>>> {
        self.spend(self.types[ty].size as usize);
        let count = self.count(ty)?;
        let mut bytes = vec![0; self.types[ty].size as usize];
        let Some(constant) = constant else { return Ok(Some(bytes)) };
        let Entry::Data(..) = self.entry(constant) else { return Ok(None) };
        let scalars = self.sized(constant, count)?;
        if scalars.iter().any(|&it| !matches!(self.b[it].op, Op::constant | Op::undef)) {
            return Ok(None);
        }
        let mut scalars = scalars.into_iter();
        self.types.leaves(ty, 0, Access::empty(), &mut |leaf| {
            let bits = scalars.next().and_then(|scalar| self.b.constant(scalar)).unwrap_or(0);
            let size = leaf.ty.bytes() as usize;
            bytes[leaf.offset as usize..][..size].copy_from_slice(&bits.to_le_bytes()[..size]);
        });
        Ok(Some(bytes))
    }
}
