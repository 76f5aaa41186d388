//! A checked program: what the checker makes, the linker completes and the writer reads.
//!
//! Nothing in it is implicit. Conversions are nodes, operators have become SPIR-V's instructions,
//! and constant expressions have their values.

mod build;
mod layout;
pub mod opcodes;
mod qualifiers;
mod scalar;
mod tree;
mod types;

use std::collections::BTreeMap;

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use spirv::BuiltIn;

pub use self::layout::{Packing, Rules};
pub use self::qualifiers::{Flags, Key, Layout, Qualifiers, RawInstruction, RawOperand, Storage};
pub use self::scalar::{Class, Scalar};
pub use self::tree::{Case, Constness, Loop, Node, NodeId, Operation, Statement, Swizzle, Values};
pub use self::types::{
    Contents, Cooperative, Image, ImageKind, Length, Member, Numeric, Struct, StructId, Type, Types,
};
use crate::language::{Language, Stage};
use crate::names::{Identifier, Name};
use crate::source::Span;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct VariableId(u32);
entity_impl!(VariableId, "variable");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FunctionId(u32);
entity_impl!(FunctionId, "function");

/// What the shaders of all stages share.
#[derive(Default)]
pub struct Program {
    pub types: Types,
    pub variables: PrimaryMap<VariableId, Variable>,
    pub functions: PrimaryMap<FunctionId, Function>,
    pub nodes: PrimaryMap<NodeId, Node>,
    /// The bits of every constant's scalars.
    pub scalars: Vec<u64>,
    scalars_read: usize,
    specialized: FxHashMap<Specialized, NodeId>,
}

/// An operation, its type, and its operands: each a node, or the bits of a constant scalar.
type Specialized = (Operation, Type, Vec<(Option<NodeId>, u64)>);

#[derive(Clone)]
pub struct Variable {
    /// A block with no instance name has the empty one.
    pub name: Identifier,
    pub ty: Type,
    pub storage: Storage,
    pub qualifiers: Qualifiers,
    pub built_in: Option<BuiltIn>,
    /// Whether the language declares it, rather than the shader.
    pub is_predeclared: bool,
    /// The constant that it starts with.
    pub initializer: Option<NodeId>,
    pub is_used: bool,
    pub is_written: bool,
    /// One more than the largest constant index, which sizes an array that nothing else does.
    pub least_length: u32,
    /// The block and the member that a loose uniform has been gathered into.
    pub home: Option<(VariableId, u32)>,
    /// For a uniform structure with samplers in it: a variable for each member, inside the same
    /// arrays as the structure. Their names are like `lights[].map`.
    pub parts: Vec<VariableId>,
    /// The binding that OpenGL knows it by, where it has been given another.
    pub unit: Option<u32>,
}

impl Variable {
    pub fn new(name: Identifier, ty: Type, storage: Storage) -> Self {
        Self {
            name,
            ty,
            storage,
            qualifiers: Qualifiers::default(),
            built_in: None,
            is_predeclared: false,
            initializer: None,
            is_used: false,
            is_written: false,
            least_length: 0,
            home: None,
            parts: Vec::new(),
            unit: None,
        }
    }

    /// Whether it is an input or output with an element for each vertex or primitive.
    pub fn is_arrayed(&self, stage: Stage) -> bool {
        let flags = self.qualifiers.flags;
        let is_lone_value = self.built_in.is_some() && stage != Stage::Mesh;
        match (stage, self.storage) {
            _ if flags.contains(Flags::PATCH) || is_lone_value => false,
            (Stage::Fragment, Storage::In) => flags.contains(Flags::PER_VERTEX),
            (Stage::TessellationControl, Storage::In | Storage::Out)
            | (Stage::TessellationEvaluation | Stage::Geometry, Storage::In)
            | (Stage::Mesh, Storage::Out) => true,
            _ => false,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    In,
    Out,
    InOut,
}

#[derive(Clone, Copy)]
pub struct Parameter {
    pub ty: Type,
    pub direction: Direction,
    pub flags: Flags,
}

pub struct Function {
    pub name: Identifier,
    pub result: Type,
    pub parameters: Vec<Parameter>,
    pub is_precise: bool,
    pub is_non_uniform: bool,
    /// The instruction that a call stands for, if the function is one.
    pub instruction: Option<RawInstruction>,
    pub body: Option<Body>,
}

pub struct Body {
    pub parameters: Vec<VariableId>,
    pub statements: Vec<Statement>,
    pub calls: Vec<(FunctionId, Span)>,
}

/// One stage, from one file or several.
pub struct Shader {
    pub stage: Stage,
    /// At the end of its last file.
    pub language: Language,
    /// The start of that file, which is blamed for what is missing.
    pub start: Span,
    /// Once it is linked.
    pub main: Option<FunctionId>,
    pub globals: Vec<VariableId>,
    pub functions: Vec<FunctionId>,
    /// What runs before `main`, to initialise globals, and the functions that it calls.
    pub prologue: Vec<Statement>,
    pub prologue_calls: Vec<(FunctionId, Span)>,
    /// Constants that depend on specialisation, in order, with their names.
    pub specialized: Vec<(NodeId, Name)>,
    /// What `layout(..) in;` and `layout(..) out;` have said.
    pub input: Layout,
    pub output: Layout,
    /// The strides that have been declared for buffers of transform feedback.
    pub feedback_strides: BTreeMap<u32, u32>,
    pub workgroup_size: Option<NodeId>,
    /// Execution modes that no layout stands for, and what intrinsics need.
    pub modes: Vec<RawInstruction>,
    pub capabilities: Vec<u32>,
    pub extensions: Vec<Name>,
    pub has_vulkan_memory_model: bool,
}

impl Shader {
    pub fn new(stage: Stage, language: Language, start: Span) -> Self {
        Self {
            stage,
            language,
            start,
            main: None,
            globals: Vec::new(),
            functions: Vec::new(),
            prologue: Vec::new(),
            prologue_calls: Vec::new(),
            specialized: Vec::new(),
            input: Layout::default(),
            output: Layout::default(),
            feedback_strides: BTreeMap::new(),
            workgroup_size: None,
            modes: Vec::new(),
            capabilities: Vec::new(),
            extensions: Vec::new(),
            has_vulkan_memory_model: false,
        }
    }

    /// As a `uvec3`, from the layouts so far.
    pub fn workgroup_size(&mut self, program: &mut Program) -> NodeId {
        *self.workgroup_size.get_or_insert_with(|| {
            let sizes = [0, 1, 2].map(|axis| {
                let size = self.input.get(Key::LocalSize(axis)).unwrap_or(1);
                let size = program.number(Scalar::U32, size.into());
                match self.input.get(Key::LocalSizeId(axis)).zip(program.nodes[size].value) {
                    Some((id, size)) => {
                        program.known(Operation::Specialization(id), Type::UINT, size)
                    }
                    None => size,
                }
            });
            program.add(Operation::Construct, &sizes, Type::vector(Scalar::U32, 3))
        })
    }
}

impl Program {
    /// The scalars of a constant; with the default values, if it depends on specialisation.
    pub fn value(&self, node: NodeId) -> Option<&[u64]> {
        self.nodes[node].value.map(|values| &self.scalars[values.range()])
    }

    /// The variable that `node` is a part of.
    pub fn root(&self, mut node: NodeId) -> Option<VariableId> {
        loop {
            match self.nodes[node].operation {
                Operation::Variable(variable) => return Some(variable),
                operation if operation.is_selection() => node = self.nodes[node].operands[0],
                _ => return None,
            }
        }
    }

    /// Whether `node` stands for memory, rather than for a value only.
    pub fn is_place(&self, mut node: NodeId) -> bool {
        while self.nodes[node].operation.is_selection() {
            node = self.nodes[node].operands[0];
        }
        matches!(self.nodes[node].operation, Operation::Variable(_) | Operation::Dereference)
    }

    /// The qualifiers of a place: those of its variable, and of each member on the way.
    pub fn flags(&self, node: NodeId) -> Flags {
        let Node { operation, ref operands, .. } = self.nodes[node];
        match (operation, operands.first().map(|&base| self.nodes[base].ty)) {
            (Operation::Variable(variable), _) => self.variables[variable].qualifiers.flags,
            (Operation::Member(index), Some(Type::Struct(id))) => {
                self.types[id].members[index as usize].qualifiers.flags | self.flags(operands[0])
            }
            _ if operation.is_selection() => self.flags(operands[0]),
            _ => Flags::empty(),
        }
    }

    /// The block that a variable is, or is an array of.
    pub fn block_of(&self, variable: &Variable) -> Option<StructId> {
        match self.types.innermost(variable.ty) {
            Type::Struct(id) if self.types[id].is_block => Some(id),
            _ => None,
        }
    }

    /// The name by which other shaders know a variable: for a block, the block's.
    pub fn link_name(&self, variable: &Variable) -> Name {
        self.block_of(variable).map_or(variable.name.name, |id| self.types[id].name)
    }
}
