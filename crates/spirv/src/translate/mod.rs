//! Walks a module's instructions, and builds the IR.

mod arithmetic;
mod atomics;
mod built_ins;
mod composites;
mod declarations;
mod extended;
mod flow;
mod graphics;
mod images;
mod kernel;
mod limits;
mod memory;
mod modes;
mod pointers;
mod rays;
mod subgroup;
mod types;
mod variables;

use std::rc::Rc;

use realgar_ir::{self as ir, Builder, Flags, Mode, Shader, SourceLine, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::{Op, StorageClass};

use self::graphics::Graphics;
use self::images::{Holders, Texel};
use self::limits::Work;
use self::modes::{DerivativeGroup, FloatFlags};
use self::pointers::{Pointer, Step};
use self::rays::Rays;
use self::types::{Kind, TypeId, Types};
use crate::library::Scalars;
use crate::module::{Graph, Instruction, Module};
use crate::{Maths, Options, Result, invalid, unsupported};

/// What an id stands for.
#[derive(Clone, Copy)]
enum Entry {
    Undefined,
    Type(TypeId),
    /// A value, and where its scalars start in [`Translator::scalars`].
    Data(TypeId, u32),
    /// A pointer's own type, and its index in [`Translator::pointers`].
    Pointer(TypeId, u32),
    /// A sampled image, whose image and sampler are this pointer and the next.
    Sampled(TypeId, u32),
    /// A variable that cannot be had. It is an error only if it is used, as it may be another
    /// entry point's.
    Refused(StorageClass, TypeId),
    Import(extended::Set),
    /// A string, by its position.
    Text(u32),
}

struct Translator<'a> {
    module: &'a Module<'a>,
    options: Options<'a>,
    b: &'a mut Builder,
    shader: Shader,
    float_flags: FloatFlags,
    /// Whether division and conversions are as precise as OpenCL asks.
    has_kernel_floats: bool,
    types: Types,
    /// By id. Inlining a function again overwrites those of its ids.
    entries: Vec<Entry>,
    scalars: Vec<Value>,
    pointers: Vec<Pointer>,
    steps: Vec<Step>,
    texels: Vec<Texel>,
    holders: Holders,
    graphics: Graphics,
    rays: Rays,
    /// Where subgroups leave their parts of a function of the workgroup.
    group_parts: Option<ir::VariableId>,
    derivative_group: Option<DerivativeGroup>,
    graphs: FxHashMap<u32, Rc<Graph>>,
    /// The functions being inlined, and how deep calls and regions nest.
    calls: Vec<u32>,
    depth: u32,
    work: Work,
    /// Whether any variable is an image, and whether any is a block of shared memory.
    has_images: bool,
    has_shared_blocks: bool,
    /// How many storage buffers and images have each set and binding.
    writable_at: FxHashMap<(u32, u32), u32>,
    /// What a variable pointer to a buffer must do, not knowing which it points to.
    strictest_access: ir::Access,
    /// Whether an address may be of a bound buffer: one is aliased, or has a variable pointer.
    addresses_reach_bindings: bool,
    files: FxHashMap<u32, u32>,
}

pub fn translate(module: &Module, options: Options, builder: &mut Builder) -> Result<Shader> {
    let mut shader = Shader::new(&module.entry.name, options.subgroup_size);
    shader.stage = module.stage;
    let has_kernel_floats = module.is_kernel() || matches!(options.maths, Maths::Itself);
    shader.float_modes = modes::float_modes(module, has_kernel_floats)?;
    shader.kernel = module.is_kernel().then(ir::Kernel::default);
    // Specialisation needs folding, whatever the mode.
    builder.start(Mode::Simplify, &shader);
    builder.distrust();
    let mut translator = Translator {
        module,
        options,
        b: builder,
        shader,
        float_flags: FloatFlags::new(has_kernel_floats),
        has_kernel_floats,
        types: Types::new(module.is_kernel()),
        entries: vec![Entry::Undefined; module.bound],
        scalars: Vec::with_capacity(module.bound),
        pointers: Vec::new(),
        steps: Vec::new(),
        texels: Vec::new(),
        holders: Holders::default(),
        graphics: Graphics::default(),
        rays: Rays::default(),
        group_parts: None,
        derivative_group: None,
        graphs: FxHashMap::default(),
        calls: Vec::new(),
        depth: 0,
        work: Work::default(),
        has_images: false,
        has_shared_blocks: false,
        writable_at: FxHashMap::default(),
        strictest_access: types::demands(module.decorations.all()),
        addresses_reach_bindings: false,
        files: FxHashMap::default(),
    };
    let initializers = translator.declare_globals()?;
    translator.b.configure(options.mode, &translator.shader);
    translator.initialize(&initializers)?;
    translator.prepare_interpolation();
    let arguments = translator.kernel_arguments()?;
    translator.inline(module.entry.function, &arguments)?;
    if translator.b.is_reachable() {
        translator.store_outputs();
    }
    translator.check_types()?;
    translator.b.finish(&mut translator.shader.body);
    Ok(translator.shader)
}

impl Translator<'_> {
    fn instruction(&mut self, instruction: Instruction) -> Result {
        self.advance(instruction.operands.len())?;
        self.dispatch(instruction)
            .and_then(|()| self.check_types())
            .map_err(|error| instruction.blame(error))
    }

    /// Fails if the builder has been given operands that do not fit their operation.
    #[inline]
    fn check_types(&self) -> Result {
        self.b.misfit().map_or(Ok(()), |problem| Err(invalid(problem)))
    }

    fn dispatch(&mut self, instruction: Instruction) -> Result {
        use Op::*;
        self.b.flags = Flags::empty();
        match instruction.op {
            op if self.module.is_kernel()
                && let Some(translate) = kernel::translation(op) =>
            {
                translate(self, instruction)
            }
            Load | Store | CopyMemory => self.access(instruction),
            AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain => {
                self.access_chain(instruction)
            }
            Variable => self.local_variable(instruction),
            ArrayLength => self.array_length(instruction),
            PtrEqual | PtrNotEqual | PtrDiff => self.compare_pointers(instruction),
            CompositeConstruct
            | CompositeConstructReplicateEXT
            | CompositeExtract
            | CompositeInsert
            | VectorShuffle
            | VectorExtractDynamic
            | VectorInsertDynamic
            | CopyObject
            | CopyLogical
            | ExpectKHR
            | Select
            | Undef => self.composite(instruction),
            FunctionCall => self.call(instruction),
            ExtInst | ExtInstWithForwardRefsKHR => self.extended(instruction),
            ControlBarrier | MemoryBarrier => self.barrier(instruction),
            Line => self.set_line(instruction.word(0)?, instruction.word(1)?),
            NoLine => {
                self.b.line = SourceLine::default();
                Ok(())
            }
            // Phis are given their values by the branches.
            Phi | SelectionMerge | LoopMerge | Nop | AssumeTrueKHR | LifetimeStart
            | LifetimeStop => Ok(()),
            op if atomics::is_atomic(op) => self.atomic(instruction),
            op if subgroup::is_subgroup(op) => self.subgroup(instruction),
            op if images::is_image_op(op) => self.image_op(instruction),
            op if graphics::is_fragment_op(op) => self.fragment_op(instruction),
            op if rays::is_ray_op(op) => self.ray_op(instruction),
            _ => self.arithmetic(instruction),
        }
    }

    fn set_line(&mut self, file: u32, line: u32) -> Result {
        let Entry::Text(position) = self.entry(file) else { return Ok(()) };
        let name = Instruction::at(self.module.words, position as usize)?;
        let file = *self.files.entry(file).or_insert_with(|| {
            self.shader.source_files.push(name.string(1));
            self.shader.source_files.len() as u32 - 1
        });
        self.b.line = SourceLine::new(file, line);
        Ok(())
    }

    fn entry(&self, id: u32) -> Entry {
        self.entries.get(id as usize).copied().unwrap_or(Entry::Undefined)
    }

    fn set(&mut self, id: u32, entry: Entry) -> Result {
        let beyond = || invalid(format_args!("%{id} is beyond the module's bound"));
        *self.entries.get_mut(id as usize).ok_or_else(beyond)? = entry;
        Ok(())
    }

    fn ty(&self, id: u32) -> Result<TypeId> {
        match self.entry(id) {
            Entry::Type(ty) => Ok(ty),
            _ => Err(invalid(format_args!("%{id} is not a type"))),
        }
    }

    fn type_of(&self, id: u32) -> Result<TypeId> {
        match self.entry(id) {
            Entry::Data(ty, _) | Entry::Pointer(ty, _) | Entry::Sampled(ty, _) => Ok(ty),
            Entry::Refused(_, _) if let Some(name) = self.module.imports.get(&id) => {
                Err(unsupported(format_args!("the variable {name:?}, of another module,")))
            }
            Entry::Refused(StorageClass::CrossWorkgroup, _) => {
                Err(unsupported("a variable that several kernels could share"))
            }
            Entry::Refused(_, _) if self.module.is_kernel() => {
                Err(unsupported("a variable whose first value has an address in it"))
            }
            Entry::Refused(_, ty) if self.types[ty].has_descriptors => {
                Err(unsupported("an image or a sampler in a structure or a private array"))
            }
            Entry::Refused(StorageClass::UniformConstant, _) => {
                Err(unsupported("a uniform outside a block, as in OpenGL's SPIR-V,"))
            }
            Entry::Refused(class, _) if class != StorageClass::Output => {
                Err(unsupported(format_args!("a variable of the storage class {class:?}")))
            }
            _ => Err(invalid(format_args!("%{id} is not a value that has been defined"))),
        }
    }

    /// The scalars of a value. A pointer gives its address.
    fn value(&mut self, id: u32) -> Result<Scalars> {
        let ty = self.type_of(id)?;
        match self.entry(id) {
            Entry::Data(_, start) => {
                Ok(SmallVec::from_slice(&self.scalars[start as usize..][..self.count(ty)?]))
            }
            _ => Ok(SmallVec::from_elem(self.address(id)?, 1)),
        }
    }

    /// A value that must have `count` scalars.
    fn sized(&mut self, id: u32, count: usize) -> Result<Scalars> {
        let value = self.value(id)?;
        if value.len() != count {
            return Err(invalid(format_args!("%{id} has {} components, not {count}", value.len())));
        }
        Ok(value)
    }

    fn scalar(&mut self, id: u32) -> Result<Value> {
        match self.entry(id) {
            Entry::Data(ty, start) if self.types[ty].scalars == 1 => {
                Ok(self.scalars[start as usize])
            }
            _ => Ok(self.sized(id, 1)?[0]),
        }
    }

    /// An integer, cut or extended with zeros to 32 bits.
    fn dword(&mut self, id: u32) -> Result<Value> {
        let value = self.scalar(id)?;
        Ok(self.b.resize(ir::Type::B32, value, false))
    }

    fn constant(&mut self, id: u32) -> Result<u32> {
        let value = self.scalar(id)?;
        let small = self.b.constant(value).and_then(|bits| u32::try_from(bits).ok());
        small.ok_or_else(|| invalid(format_args!("%{id} is not a constant of 32 bits")))
    }

    fn define(&mut self, id: u32, ty: TypeId, scalars: &[Value]) -> Result {
        let is_uniform = !matches!(self.types[ty].kind, Kind::Struct { .. });
        let wrong_width = is_uniform
            && scalars.first().is_some_and(|&first| self.b.type_of(first) != self.types[ty].scalar);
        if scalars.len() != self.count(ty)? || wrong_width {
            return Err(invalid("the operands do not fit the result's type"));
        }
        let entry = Entry::Data(ty, self.scalars.len() as u32);
        self.scalars.extend_from_slice(scalars);
        self.set(id, entry)
    }

    /// A value of any type, made a scalar at a time.
    fn filled(
        &mut self,
        ty: TypeId,
        mut make: impl FnMut(&mut Builder, ir::Type) -> Value,
    ) -> Result<Scalars> {
        let mut scalars = Scalars::with_capacity(self.count(ty)?);
        self.types
            .leaves(ty, 0, ir::Access::empty(), &mut |leaf| scalars.push(make(self.b, leaf.ty)));
        Ok(scalars)
    }
}
