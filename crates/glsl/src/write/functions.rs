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
use super::variables::Target;
use super::{Home, Writer};
use crate::program::{
    Contents, Flags, FunctionId, NodeId, Operation, Qualifiers, Type, Variable, VariableId,
};

/// More could come only of a shader that is made to multiply them.
const MAX_INSTANCES: usize = 1 << 16;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Instance {
    function: FunctionId,
    parameters: Vec<Passing>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Passing {
    Value,
    /// With whether it is non-uniform.
    Pointer(StorageClass, Stored, bool),
    /// A structure that has been taken apart, as the so many indices that choose it.
    Split(VariableId, usize),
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
        let main = self.instance(Instance { function, parameters: Vec::new() });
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
            self.fail("more than 65536 functions");
        }
        id
    }

    pub(super) fn call(&mut self, function: FunctionId, arguments: &[NodeId]) -> Id {
        let (mut operands, mut parameters) = (Words::new(), Vec::new());
        for &argument in arguments {
            let (value, node) = (self.value(argument), &self.program.nodes[argument]);
            let (passing, values) = match (node.operation == Operation::Pointer)
                .then(|| self.place(node.operands[0]))
            {
                Some(Place { split: Some(whole), indices, .. }) => {
                    (Passing::Split(whole, indices.len()), indices)
                }
                Some(place) => (
                    Passing::Pointer(
                        place.class,
                        place.stored,
                        place.flags.contains(Flags::NON_UNIFORM),
                    ),
                    Words::from_elem(value, 1),
                ),
                None => (Passing::Value, Words::from_elem(value, 1)),
            };
            parameters.push(passing);
            operands.extend(values);
        }
        operands.insert(0, self.instance(Instance { function, parameters }));
        self.emit(Op::FunctionCall, self.program.functions[function].result, &operands)
    }

    fn function(&mut self, instance: &Instance, id: Id, is_main: bool) {
        let function = &self.program.functions[instance.function];
        let body = function.body.as_ref().expect("the linker found every body");
        let mut types = Words::from_slice(&[self.ty(function.result)]);
        for (parameter, &passing) in function.parameters.iter().zip(&instance.parameters) {
            match passing {
                Passing::Value => types.push(self.ty(parameter.ty)),
                Passing::Pointer(class, stored, _) => types.push(self.pointer_type(class, stored)),
                Passing::Split(_, count) => types.extend(vec![self.ty(Type::UINT); count]),
            }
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
        let ids: Words = types[1..].iter().map(|_| self.module.id()).collect();
        for (&ty, &id) in types[1..].iter().zip(&ids) {
            self.module.add(Section::Functions, Op::FunctionParameter, &[ty, id], &[]);
        }
        let mut ids = ids.into_iter();
        for (&variable, &passing) in body.parameters.iter().zip(&instance.parameters) {
            let home = self.bind(&self.program.variables[variable], passing, &mut ids);
            self.homes[variable] = (Some(home), self.flow.function);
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
    fn bind(
        &mut self,
        variable: &Variable,
        passing: Passing,
        ids: &mut impl Iterator<Item = Id>,
    ) -> Home {
        if let Passing::Split(whole, count) = passing {
            let mut place = self.place_of(whole);
            (place.indices, place.stored) = (ids.take(count).collect(), variable.ty.into());
            return Home::Memory(place);
        }
        let (parameter, contents) =
            (ids.next().expect("each has an id"), self.program.types.contents(variable.ty));
        self.module.name(parameter, self.text(variable.name.name));
        self.computed |= contents;
        if let Passing::Pointer(class, stored, is_non_uniform) = passing {
            let mut flags = variable.qualifiers.flags;
            flags.set(Flags::NON_UNIFORM, is_non_uniform);
            if class == StorageClass::StorageBuffer {
                self.module.need(Capability::VariablePointersStorageBuffer);
            }
            self.mark_references(parameter, variable.ty);
            let flags_kept = flags & (Flags::ANY_COHERENT | Flags::VOLATILE);
            let demands = Qualifiers { flags: flags_kept, ..Qualifiers::default() };
            self.decorate_qualifiers(Target::Whole(parameter), &demands, None);
            return Home::Memory(Place::new(parameter, class, stored, flags));
        }
        if matches!(variable.ty, Type::Reference(_)) {
            self.module.decorate(parameter, Decoration::Aliased, &[]);
        }
        if !variable.is_written && !contents.intersects(Contents::ARRAY | Contents::COOPERATIVE) {
            return Home::Value(parameter);
        }
        let copy = self.temporary(variable.ty);
        self.store(&copy, parameter);
        Home::Memory(copy)
    }
}
