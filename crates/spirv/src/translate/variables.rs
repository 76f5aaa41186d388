//! Variables, and their first values.

use realgar_ir::abi::DescriptorKind;
use realgar_ir::{self as ir, Access, Binding, Spaces, Variable};
use spirv::{Decoration, StorageClass};

use super::pointers::{Pointer, Root};
use super::types::{Kind, access_of};
use super::{Entry, Translator};
use crate::Result;
use crate::library::Scalars;
use crate::module::Instruction;

/// All that a driver promises of a buffer's address.
const BUFFER_ALIGNMENT: u32 = 4;
/// Enough for the widest access.
const BEST_ALIGNMENT: u32 = 16;

/// A variable, and the id of its first value.
pub type Initializer = (u32, u32);

impl Translator<'_> {
    pub(super) fn local_variable(&mut self, instruction: Instruction) -> Result {
        self.declare_variable(instruction)?;
        match *instruction.operands {
            [_, id, _, value] => self.initialize(&[(id, value)]),
            _ => Ok(()),
        }
    }

    pub(super) fn declare_variable(&mut self, instruction: Instruction) -> Result {
        let [own_type, id] = instruction.fixed()?;
        let own_type = self.ty(own_type)?;
        let (class, ty, _) = self.pointee(own_type)?;
        let decorated = self.module.decorations.of(id);
        if let Some(pointer) = self.given_by_caller(id, class, ty)? {
            return self.define_pointer(id, own_type, pointer);
        } else if class == StorageClass::Input {
            return self.declare_input(id, own_type, ty);
        }
        let is_buffer = matches!(class, StorageClass::Uniform | StorageClass::StorageBuffer);
        let is_bound = is_buffer || class == StorageClass::UniformConstant;
        let (block, count) = if is_bound { self.types.elements(ty) } else { (ty, 1) };
        let opaque = self.types[block].kind.descriptor().filter(|_| is_bound && !is_buffer);
        let (is_block, is_buffer_block) = match self.types[block].kind {
            Kind::Struct { is_block, is_buffer_block, .. } => (is_block, is_buffer_block),
            _ => (false, false),
        };
        let space = match class {
            StorageClass::Function | StorageClass::Private => Spaces::PRIVATE,
            StorageClass::RayPayloadKHR | StorageClass::CallableDataKHR => Spaces::PRIVATE,
            StorageClass::Output if self.module.entry.has(id) => Spaces::PRIVATE,
            StorageClass::UniformConstant if opaque.is_some() => Spaces::IMAGE,
            StorageClass::Workgroup => Spaces::SHARED,
            StorageClass::PushConstant => Spaces::PUSH,
            StorageClass::Uniform if !is_buffer_block => Spaces::UNIFORM,
            _ if is_buffer => Spaces::STORAGE,
            _ => return self.set(id, Entry::Refused(class, ty)),
        };
        if opaque.is_none() && self.types[ty].has_descriptors {
            return self.set(id, Entry::Refused(class, ty));
        }
        let (size, natural) = (self.types[block].size, self.types[block].alignment);
        let alignment = match space {
            Spaces::SHARED | Spaces::PRIVATE => {
                let asked = decorated.get(Decoration::Alignment).filter(|it| it.is_power_of_two());
                natural.max(asked.unwrap_or(1)).max(1 << size.clamp(1, BEST_ALIGNMENT).ilog2())
            }
            _ => BUFFER_ALIGNMENT,
        };
        let mut variable = Variable::new(space, size, alignment);
        variable.name =
            self.module.names.get(&id).map(|name| name.string(1)).filter(|name| !name.is_empty());
        variable.overlaid = space == Spaces::SHARED && is_block;
        variable.opaque = opaque;
        self.spend(variable.name.as_ref().map_or(0, String::len));
        self.has_shared_blocks |= variable.overlaid;
        self.has_images |= space == Spaces::IMAGE;
        let is_writable = space == Spaces::STORAGE
            || matches!(
                opaque,
                Some(DescriptorKind::StorageImage | DescriptorKind::StorageTexelBuffer)
            );
        variable.access = match space {
            // SPIR-V lets buffers and images be taken as distinct unless they are said not to be.
            _ if is_writable && decorated.has(Decoration::Aliased) => {
                self.addresses_reach_bindings = true;
                access_of(decorated) - Access::UNCHANGING
            }
            _ if is_writable => access_of(decorated) | Access::RESTRICT,
            Spaces::UNIFORM | Spaces::PUSH | Spaces::IMAGE => Access::UNCHANGING,
            _ => access_of(decorated) & Access::VOLATILE,
        };
        if is_writable && self.shader.stage.is_ray_tracing() {
            variable.access.remove(Access::UNCHANGING);
        }
        variable.access.set(Access::ROBUST, is_buffer && self.options.robust);
        if is_bound {
            let [set, binding] = [Decoration::DescriptorSet, Decoration::Binding]
                .map(|each| decorated.get(each).unwrap_or(0));
            variable.binding = Some(Binding { set, binding, count });
            *self.writable_at.entry((set, binding)).or_default() += u32::from(is_writable);
        }
        let access = variable.access;
        let variable = self.shader.variables.push(variable);
        let root = match is_bound {
            true => {
                Root::Resource { variable, index: self.b.u32(0), non_uniform: false, inside: false }
            }
            false => Root::Variable(variable),
        };
        let pointer = Pointer::new(root, ty, alignment, access);
        if class == StorageClass::Output {
            self.declare_output(id, variable, pointer)?;
        }
        self.define_pointer(id, own_type, pointer)
    }

    pub(super) fn initialize(&mut self, initializers: &[Initializer]) -> Result {
        let mut any_shared = false;
        for &(id, value) in initializers {
            let Entry::Pointer(..) = self.entry(id) else { continue };
            self.advance(0)?;
            let pointer = self.pointer(id)?;
            match pointer.root {
                Root::Variable(variable)
                    if self.shader.variables[variable].space == Spaces::SHARED =>
                {
                    any_shared = true;
                    self.clear_shared(pointer, variable)?;
                }
                _ => {
                    let scalars: Scalars = self.value(value)?;
                    self.store(pointer, &scalars)?;
                }
            }
        }
        if any_shared {
            self.meet(Spaces::SHARED);
        }
        Ok(())
    }

    /// Shared memory can only start as zeros. The invocations share the work.
    fn clear_shared(&mut self, pointer: Pointer, variable: ir::VariableId) -> Result {
        let size = self.shader.variables[variable].size;
        let ty = if size.is_multiple_of(4) { ir::Type::B32 } else { ir::Type::B8 };
        let (stride, length) = (ty.bytes(), size / ty.bytes());
        let (whole, invocations) = (self.deref(pointer), self.shader.invocations());
        let first = self.b.system_value(ir::SystemValue::LocalInvocationIndex, 0);
        let [step, end] = [invocations, length].map(|number| self.b.u32(number));
        self.count_up([first, step, end], |own, index| {
            let (b, array) = (&mut *own.b, ir::Attribute::Array { stride, length });
            let element = b.emit(ir::Op::deref_index, ir::Type::Deref, &[whole, index], array);
            let zero = b.int(ty, 0);
            b.store_deref(
                element,
                &[zero],
                ir::MemoryAccess::new(ir::Alignment::of(stride), Access::empty()),
            );
            Ok(())
        })
    }
}
