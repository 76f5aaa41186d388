//! What a runtime must know to set up a linked program by name, as OpenGL's would.

use super::bindings::needs_binding;
use super::gather::{COUNTERS, UNIFORMS};
use crate::language::Stage;
use crate::names::{Name, Names};
use crate::program::{
    ImageKind, Key, Numeric, Program, Rules, Scalar, Shader, Storage, StructId, Type, Variable,
};

/// An array of structures has an entry for each member of each element, up to this many in all.
const MAX_UNIFORMS: usize = 1 << 16;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reflection {
    pub resources: Vec<Resource>,
    /// The loose uniforms, the atomic counters, and the members of all blocks.
    pub uniforms: Vec<Uniform>,
    /// The vertex shader's inputs and the fragment shader's outputs, with their locations.
    pub attributes: Vec<(String, u32)>,
    pub colours: Vec<(String, u32)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resource {
    /// For a block, the block's name.
    pub name: String,
    pub kind: ResourceKind,
    pub set: u32,
    pub binding: u32,
    /// The binding that the shader gave it.
    pub unit: Option<u32>,
    /// How many there are; arrays of arrays are laid flat.
    pub count: u32,
    /// The sizes of those arrays, from the outermost.
    pub dimensions: Vec<u32>,
    /// The bytes of a block, without any array of unknown size.
    pub size: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResourceKind {
    /// The block of the loose uniforms.
    DefaultBlock,
    /// The buffer of the counters that have one binding.
    AtomicCounters,
    UniformBlock,
    StorageBlock,
    /// A sampler, a texture, or both.
    Texture,
    Image,
    AccelerationStructure,
}

/// A scalar, a vector, a matrix, or an array of them. A Boolean is a dword.
#[derive(Clone, Debug, PartialEq)]
pub struct Uniform {
    /// Such as `lights[1].colour`, after `Block.` if its block has an instance name.
    pub name: String,
    /// Its block, in [`Reflection::resources`].
    pub resource: usize,
    pub offset: u32,
    pub scalar: Scalar,
    pub rows: u8,
    pub columns: u8,
    /// If it is an array; zero if the size is not known.
    pub length: Option<u32>,
    pub array_stride: u32,
    pub matrix_stride: u32,
    pub is_row_major: bool,
    /// Of a loose uniform that is no part of another, if the shader gave it one.
    pub location: Option<u32>,
    /// The bits of each scalar, by element and then by column; or nothing.
    pub initial: Vec<u64>,
}

struct Reflector<'a> {
    names: &'a Names,
    program: &'a Program,
    reflection: Reflection,
}

pub fn reflect(names: &Names, program: &Program, shaders: &[Shader]) -> Reflection {
    let mut reflector = Reflector { names, program, reflection: Reflection::default() };
    for shader in shaders {
        for variable in shader.globals.iter().map(|&id| &program.variables[id]) {
            let located = variable
                .qualifiers
                .layout
                .get(Key::Location)
                .map(|it| (names[variable.name.name].into(), it));
            match (shader.stage, variable.storage) {
                (Stage::Vertex, Storage::In) => reflector.reflection.attributes.extend(located),
                (Stage::Fragment, Storage::Out) => reflector.reflection.colours.extend(located),
                _ if needs_binding(program, variable) => reflector.resource(variable),
                _ => {}
            }
        }
    }
    reflector.reflection
}

impl Reflector<'_> {
    fn resource(&mut self, variable: &Variable) {
        let (types, name) = (&self.program.types, &self.names[self.program.link_name(variable)]);
        let name = &name.replace("[]", "");
        let [set, binding] =
            [Key::Set, Key::Binding].map(|key| variable.qualifiers.layout.get(key).unwrap_or(0));
        if self
            .reflection
            .resources
            .iter()
            .any(|it| (it.set, it.binding, &*it.name) == (set, binding, name.as_str()))
        {
            return;
        }
        let kind = match types.innermost(variable.ty) {
            Type::Image(image) if image.kind == ImageKind::Storage => ResourceKind::Image,
            Type::AccelerationStructure => ResourceKind::AccelerationStructure,
            _ if self.program.block_of(variable).is_none() => ResourceKind::Texture,
            _ if name == UNIFORMS => ResourceKind::DefaultBlock,
            _ if name.starts_with(COUNTERS) => ResourceKind::AtomicCounters,
            _ if variable.storage == Storage::Buffer => ResourceKind::StorageBlock,
            _ => ResourceKind::UniformBlock,
        };
        let block = self
            .program
            .block_of(variable)
            .and_then(|id| Some((id, Rules::of(&types[id].qualifiers.layout)?)));
        if let Some((id, rules)) = block {
            let prefix = if variable.name.name == Name::default() {
                String::new()
            } else {
                format!("{name}.")
            };
            self.members(&prefix, id, rules, 0, &[]);
        }
        let size = block.map_or(0, |(id, rules)| types.size(Type::Struct(id), rules) as u32);
        let (unit, count) = (variable.unit, types.elements(variable.ty));
        let arrays = std::iter::successors(types.as_array(variable.ty), |it| types.as_array(it.0));
        let dimensions = arrays.map(|(_, length)| length.get().unwrap_or(0)).collect();
        self.reflection.resources.push(Resource {
            name: name.into(),
            kind,
            set,
            binding,
            unit,
            count,
            dimensions,
            size,
        });
    }

    fn members(
        &mut self,
        prefix: &str,
        id: StructId,
        rules: Rules,
        offset: u64,
        mut initial: &[u64],
    ) {
        let program = self.program;
        for (index, ((start, _), member)) in
            (0..).zip(program.types.extents(id, rules).zip(&program.types[id].members))
        {
            let is_here = |it: &&Variable| {
                it.home.is_some_and(|(block, at)| {
                    at == index && program.variables[block].ty == Type::Struct(id)
                })
            };
            let is_gathered = self.names[program.types[id].name].starts_with("gl_");
            let loose = || program.variables.values().take_while(|_| is_gathered).filter(is_here);
            let inherited = initial.split_off(..program.types.scalars(member.ty) as usize);
            let own = loose().find_map(|it| program.value(it.initializer?));
            let name = format!("{prefix}{}", &self.names[member.name.name]);
            let first = self.reflection.uniforms.len();
            self.uniform(
                name,
                member.ty,
                rules.within(member),
                offset + start,
                own.or(inherited).unwrap_or_default(),
            );
            if let [only] = &mut self.reflection.uniforms[first..] {
                only.location = loose().find_map(|it| it.qualifiers.layout.get(Key::Location));
            }
        }
    }

    fn uniform(&mut self, name: String, ty: Type, rules: Rules, offset: u64, mut initial: &[u64]) {
        let types = &self.program.types;
        let (element, length) = types
            .as_array(ty)
            .map_or((ty, None), |(it, length)| (it, Some(length.get().unwrap_or(0))));
        let array_stride = types.stride(element, rules);
        let shape = match (element, length) {
            (Type::Numeric(shape), _) if !name.contains("[]") => shape,
            (Type::Struct(id), None) => {
                return self.members(&(name + "."), id, rules, offset, initial);
            }
            (Type::Struct(_) | Type::Array(_) | Type::Numeric(_), Some(length)) => {
                for index in 0..length.max(1) {
                    if self.reflection.uniforms.len() >= MAX_UNIFORMS {
                        break;
                    }
                    let own =
                        initial.split_off(..types.scalars(element) as usize).unwrap_or_default();
                    let indexed = match name.split_once("[]") {
                        Some((before, after)) => format!("{before}[{index}]{after}"),
                        None => format!("{name}[{index}]"),
                    };
                    self.uniform(
                        indexed,
                        element,
                        rules,
                        offset + u64::from(index) * array_stride,
                        own,
                    );
                }
                return;
            }
            (Type::AtomicCounter, _) => Numeric { scalar: Scalar::U32, rows: 1, columns: 1 },
            _ => Numeric { scalar: Scalar::U64, rows: 1, columns: 1 },
        };
        self.reflection.uniforms.push(Uniform {
            name,
            resource: self.reflection.resources.len(),
            offset: offset as u32,
            scalar: shape.scalar,
            rows: shape.rows,
            columns: shape.columns,
            length,
            array_stride: array_stride as u32,
            matrix_stride: if shape.is_matrix() {
                types.matrix_stride(shape, rules) as u32
            } else {
                0
            },
            is_row_major: rules.is_row_major && shape.is_matrix(),
            location: None,
            initial: initial.into(),
        });
    }
}
