//! Functions and calls.
//!
//! GLSL passes an image of any format, or a counter in any memory, to one parameter, and SPIR-V has
//! a type for each. So a function is written once for each list of types that it is called with.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Capability, Decoration, FunctionControl, Op, StorageClass};

use super::module::{Id, Section, Words};
use super::places::Place;
use super::statements::Flow;
use super::types::Stored;
use super::{Home, Writer};
use crate::program::{Contents, FunctionId, NodeId, Operation, Type, VariableId};

/// More could come only of a shader that is made to multiply them.
const MAX_INSTANCES: usize = 1 << 16;

/// A function, and for each parameter that is a pointer, what it points to.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Instance {
    function: FunctionId,
    pointers: Vec<Option<(StorageClass, Stored)>>,
}

#[derive(Default)]
pub struct Instances {
    ids: FxHashMap<Instance, Id>,
    unwritten: Vec<(Instance, Id)>,
    /// The global that holds each constant which is indexed at run time.
    pub tables: FxHashMap<Id, Id>,
    pub non_uniform: FxHashSet<Id>,
}

impl Writer<'_> {
    /// Gives the id of `main`.
    pub(super) fn write_functions(&mut self) -> Id {
        let function = self.shader.main.expect("the shader has been linked");
        let main = self.instance(Instance { function, pointers: Vec::new() });
        while let Some((instance, id)) = self.instances.unwritten.pop() {
            self.function(&instance, id, id == main);
        }
        main
    }

    fn instance(&mut self, instance: Instance) -> Id {
        if let Some(&id) = self.instances.ids.get(&instance) {
            return id;
        }
        let id = self.module.id();
        if self.instances.ids.len() < MAX_INSTANCES {
            self.instances.ids.insert(instance.clone(), id);
            self.instances.unwritten.push((instance, id));
        } else {
            self.failure = Some("more than 65536 functions");
        }
        id
    }

    pub(super) fn call(&mut self, function: FunctionId, arguments: &[NodeId]) -> Id {
        let mut operands: Words = arguments.iter().map(|&argument| self.value(argument)).collect();
        let pointer = |&argument: &NodeId| {
            let node = &self.program.nodes[argument];
            (node.operation == Operation::Pointer)
                .then(|| self.place(node.operands[0]))
                .map(|it| (it.class, it.stored))
        };
        let pointers = arguments.iter().map(pointer).collect();
        operands.insert(0, self.instance(Instance { function, pointers }));
        self.emit(Op::FunctionCall, self.program.functions[function].result, &operands)
    }

    fn function(&mut self, instance: &Instance, id: Id, is_main: bool) {
        let function = &self.program.functions[instance.function];
        let body = function.body.as_ref().expect("the linker found every body");
        let mut types = Words::from_slice(&[self.ty(function.result)]);
        for (parameter, pointer) in function.parameters.iter().zip(&instance.pointers) {
            types.push(match *pointer {
                Some((class, stored)) => self.pointer_type(class, stored),
                None => self.ty(parameter.ty),
            });
        }
        let ty = self.module.shared(Op::TypeFunction, None, &types);
        self.module.name(id, self.text(function.name.name));
        self.module.add(
            Section::Functions,
            Op::Function,
            &[types[0], id, FunctionControl::NONE.bits(), ty],
            &[],
        );
        self.flow = Flow::of(id, self.module.id());
        for ((&variable, &ty), &pointer) in
            body.parameters.iter().zip(&types[1..]).zip(&instance.pointers)
        {
            let parameter = self.module.id();
            self.module.add(Section::Functions, Op::FunctionParameter, &[ty, parameter], &[]);
            self.bind(variable, parameter, pointer);
        }
        self.module.add(Section::Functions, Op::Label, &[self.flow.block], &[]);
        if is_main {
            self.statements(&self.shader.prologue);
        }
        self.statements(&body.statements);
        if self.flow.block != 0 && function.result == Type::Void {
            self.terminate(Op::Return, &[]);
        } else if self.flow.block != 0 {
            let undefined = self.emit(Op::Undef, function.result, &[]);
            self.terminate(Op::ReturnValue, &[undefined]);
        }
        self.module.end_function();
    }

    /// A parameter that is passed by value gets memory only if it is written or may be indexed.
    fn bind(&mut self, id: VariableId, parameter: Id, pointer: Option<(StorageClass, Stored)>) {
        let variable = &self.program.variables[id];
        let contents = self.program.types.contents(variable.ty);
        self.module.name(parameter, self.text(variable.name.name));
        self.computed |= contents;
        let home = match pointer {
            Some((class, stored)) => {
                if class == StorageClass::StorageBuffer {
                    self.module.need(Capability::VariablePointersStorageBuffer);
                }
                self.mark_references(parameter, variable.ty);
                Home::Memory(Place::new(parameter, class, stored, variable.qualifiers.flags))
            }
            None if variable.is_written
                || contents.intersects(Contents::ARRAY | Contents::COOPERATIVE) =>
            {
                let copy = self.temporary(variable.ty);
                self.store(&copy, parameter);
                Home::Memory(copy)
            }
            None => Home::Value(parameter),
        };
        if pointer.is_none()
            && matches!(self.program.types.innermost(variable.ty), Type::Reference(_))
        {
            self.module.decorate(parameter, Decoration::Aliased, &[]);
        }
        self.homes[id] = (Some(home), self.flow.function);
    }
}
