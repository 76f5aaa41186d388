//! The writer: one linked stage in, a SPIR-V module out.
//!
//! It writes the functions that `main` reaches, and declares what they use as they use it.

mod constants;
mod conversions;
mod entry;
mod expressions;
mod functions;
mod module;
mod places;
mod requirements;
mod statements;
mod types;
mod variables;

use cranelift_entity::SecondaryMap;
use spirv::Op;

use self::functions::Instances;
use self::module::{Id, Module, Section};
use self::places::Place;
use self::statements::Flow;
use self::types::TypeIds;
use crate::diagnostic::{Result, unsupported};
use crate::names::Name;
use crate::program::{Contents, NodeId, Program, Shader, Type, VariableId};
use crate::source::Span;
use crate::{Context, Options};

const MAX_WORDS: usize = 1 << 24;

struct Writer<'a> {
    context: &'a Context<'a>,
    options: &'a Options,
    program: &'a Program,
    shader: &'a Shader,
    module: Module,
    type_ids: TypeIds,
    instances: Instances,
    flow: Flow,
    /// The id of each node that has been evaluated, and the function in which it was: a function
    /// may be written several times. Constants belong to none, which is 0.
    values: SecondaryMap<NodeId, (Id, Id)>,
    /// Likewise for variables.
    homes: SecondaryMap<VariableId, (Option<Home>, Id)>,
    /// The globals that have been declared, for the entry point to list.
    interface: Vec<(Id, spirv::StorageClass)>,
    /// Whether instructions are specialisation constants, rather than code.
    is_specializing: bool,
    /// The types of 8 and 16 bits that have been computed with, and not only moved.
    computed: Contents,
    /// The first thing that could not be written.
    failure: Option<(Span, &'static str)>,
    /// The statement being written.
    span: Span,
}

/// Where a variable is.
#[derive(Clone)]
enum Home {
    Memory(Place),
    /// A parameter that is never written.
    Value(Id),
}

pub fn write(context: &mut Context, program: &Program, shader: &Shader) -> Result<Vec<u8>> {
    let mut writer = Writer {
        context,
        options: context.options,
        program,
        shader,
        module: Module::default(),
        type_ids: TypeIds::default(),
        instances: Instances::default(),
        flow: Flow::default(),
        values: SecondaryMap::with_capacity(program.nodes.len()),
        homes: SecondaryMap::new(),
        interface: Vec::new(),
        is_specializing: false,
        computed: Contents::empty(),
        failure: None,
        span: shader.start,
    };
    for &(node, name) in &shader.specialized {
        let id = writer.value(node);
        writer.module.name(id, &context.names[name]);
    }
    writer.declare_globals();
    let main = writer.write_functions();
    writer.entry_point(main);
    writer.span = shader.start;
    writer.check_overflow();
    writer.add_requirements();
    let Writer { module, failure, .. } = writer;
    match failure {
        Some((span, what)) => Err(context.reports.add(unsupported(span, what))),
        None => Ok(module.finish(context.options.spirv_version)),
    }
}

impl<'a> Writer<'a> {
    /// Notes what cannot be written. The rest of the module is then of no use.
    fn fail(&mut self, what: &'static str) {
        self.failure.get_or_insert((self.span, what));
    }

    fn check_overflow(&mut self) {
        if self.module.has_overflowed {
            self.fail("a constant, a `switch` or a name too long for one instruction of SPIR-V");
        } else if self.module.size > MAX_WORDS {
            self.fail("writing more than 64 MiB of SPIR-V");
        }
    }

    fn is_since(&self, minor_version: u8) -> bool {
        self.options.spirv_version >= minor_version
    }

    fn text(&self, name: Name) -> &'a str {
        &self.context.names[name]
    }

    /// The operands for a string that the shader wrote, without its quotes and escapes.
    fn quoted(&self, name: Name) -> module::Words {
        let quoted = self.text(name);
        let (mut text, mut characters) = (String::new(), quoted[1..quoted.len() - 1].chars());
        while let Some(character) = characters.next() {
            text.push(match (character == '\\').then(|| characters.next()).flatten() {
                Some('n') => '\n',
                Some('t') => '\t',
                escaped => escaped.unwrap_or(character),
            });
        }
        module::string(&text)
    }

    /// An instruction with a result.
    fn emit(&mut self, op: Op, ty: Type, operands: &[Id]) -> Id {
        let ty = self.ty(ty);
        self.emit_typed(op, ty, operands)
    }

    fn emit_typed(&mut self, op: Op, ty: Id, operands: &[Id]) -> Id {
        if self.is_specializing {
            return match op {
                Op::CompositeConstruct => {
                    self.module.unique(Op::SpecConstantComposite, Some(ty), operands)
                }
                _ => self.module.unique(
                    Op::SpecConstantOp,
                    Some(ty),
                    &[&[op as u32], operands].concat(),
                ),
            };
        }
        self.reopen();
        let id = self.module.id();
        self.module.add(Section::Code, op, &[ty, id], operands);
        id
    }

    /// An instruction with none.
    fn effect(&mut self, op: Op, operands: &[Id]) {
        self.reopen();
        self.module.add(Section::Code, op, operands, &[]);
    }

    /// How many parts a composite has, for a walk that writes instructions for each.
    fn parts(&mut self, ty: Type) -> u32 {
        let types = &self.program.types;
        self.check_overflow();
        if types.has(ty, Contents::SPECIALIZED) {
            self.fail("copying this array, whose size is specialised, to or from a block");
        } else if types.scalars(ty) > 1 << 16 {
            self.fail("comparing or converting a value of over 65536 scalars");
        }
        if self.failure.is_some() { 0 } else { types.parts(ty) }
    }
}
