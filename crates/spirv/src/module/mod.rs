//! The parts of a module, found in one pass and not yet interpreted.

mod capabilities;
mod contents;
mod decorations;
mod graph;
mod instruction;
mod searches;

use realgar_ir::Stage;
use rustc_hash::FxHashMap;
use spirv::{AddressingModel, Decoration, ExecutionModel, LinkageType, Op};

use self::contents::Contents;
pub use self::decorations::{Decorated, Decorations};
pub use self::graph::{Block, Graph, Merge};
pub use self::instruction::{HEADER_WORDS, Instruction, words};
use self::searches::Searches;
use crate::{Error, Result, invalid, unsupported};

/// The limit that SPIR-V itself sets.
const MAX_BOUND: u32 = 0x3f_ffff;
const MAX_GLOBALS: usize = 1 << 20;

pub struct EntryPoint {
    pub name: String,
    pub model: ExecutionModel,
    pub function: u32,
    /// Its global variables, at least its inputs and outputs, in order of id.
    interface: Vec<u32>,
}

impl EntryPoint {
    pub fn has(&self, variable: u32) -> bool {
        self.interface.binary_search(&variable).is_ok()
    }
}

pub struct Module<'a> {
    pub words: &'a [u32],
    /// Every id is below this.
    pub bound: usize,
    pub entry: EntryPoint,
    pub stage: Stage,
    /// The entry point's execution modes.
    pub modes: Vec<Instruction<'a>>,
    pub decorations: Decorations,
    pub names: FxHashMap<u32, Instruction<'a>>,
    /// Types, constants, variables and the like, in order.
    pub globals: Vec<Instruction<'a>>,
    /// Where each function starts.
    pub functions: FxHashMap<u32, usize>,
    /// The name of each function and variable that another module is to define.
    pub imports: FxHashMap<u32, String>,
    pub has_other_entries: bool,
    pub contents: Contents,
    searches: Searches,
}

/// glslang's short name.
pub fn stage_name(model: ExecutionModel) -> &'static str {
    use ExecutionModel::*;
    match model {
        Vertex => "vert",
        TessellationControl => "tesc",
        TessellationEvaluation => "tese",
        Geometry => "geom",
        Fragment => "frag",
        GLCompute => "comp",
        Kernel => "kernel",
        TaskNV | TaskEXT => "task",
        MeshNV | MeshEXT => "mesh",
        RayGenerationKHR => "rgen",
        IntersectionKHR => "rint",
        AnyHitKHR => "rahit",
        ClosestHitKHR => "rchit",
        MissKHR => "rmiss",
        CallableKHR => "rcall",
    }
}

pub fn entry_points(words: &[u32]) -> Result<Vec<EntryPoint>> {
    let (mut entries, mut position) = (Vec::new(), HEADER_WORDS);
    while position < words.len() {
        let instruction = Instruction::at(words, position)?;
        match instruction.op {
            Op::Capability | Op::Extension | Op::ExtInstImport | Op::MemoryModel | Op::Nop => {}
            Op::EntryPoint => {
                let [model, function] = instruction.fixed()?;
                let unknown = || unsupported(format_args!("execution model {model}"));
                let model = ExecutionModel::from_u32(model).ok_or_else(unknown)?;
                let mut words = instruction.rest(2).iter().copied();
                words.find(|word| word.to_le_bytes().contains(&0));
                let (name, mut interface) = (instruction.string(2), Vec::from_iter(words));
                interface.sort_unstable();
                entries.push(EntryPoint { name, model, function, interface });
            }
            _ => break,
        }
        position = instruction.end();
    }
    if entries.is_empty() { Err(invalid("the module has no entry point")) } else { Ok(entries) }
}

fn choose_entry(mut entries: Vec<EntryPoint>, wanted: Option<&str>) -> Result<EntryPoint> {
    let found = match wanted {
        Some(name) => entries.iter().position(|entry| entry.name == name),
        None => (entries.len() == 1).then_some(0),
    };
    let Some(index) = found else {
        let names: Vec<&str> = entries.iter().map(|entry| &*entry.name).collect();
        let message = match wanted {
            Some(name) => format!("there is no entry point {name:?}, only {names:?}"),
            None => format!("name one of the entry points {names:?}"),
        };
        return Err(Error { is_unsupported: false, message });
    };
    Ok(entries.swap_remove(index))
}

fn stage_of(model: ExecutionModel) -> Result<Stage> {
    match model {
        ExecutionModel::GLCompute | ExecutionModel::Kernel => Ok(Stage::Compute),
        ExecutionModel::Vertex => Ok(Stage::Vertex),
        ExecutionModel::Fragment => Ok(Stage::Fragment),
        ExecutionModel::RayGenerationKHR => Ok(Stage::RayGeneration),
        ExecutionModel::AnyHitKHR => Ok(Stage::AnyHit),
        ExecutionModel::ClosestHitKHR => Ok(Stage::ClosestHit),
        ExecutionModel::MissKHR => Ok(Stage::Miss),
        ExecutionModel::IntersectionKHR => Ok(Stage::Intersection),
        ExecutionModel::CallableKHR => Ok(Stage::Callable),
        _ => Err(unsupported(format_args!("the execution model {model:?}"))),
    }
}

impl<'a> Module<'a> {
    pub fn parse(words: &'a [u32], entry: Option<&str>) -> Result<Self> {
        let bound = words[3];
        if bound > MAX_BOUND {
            return Err(unsupported(format_args!("an id bound above {MAX_BOUND}")));
        }
        let entries = entry_points(words)?;
        let (has_other_entries, entry) = (entries.len() > 1, choose_entry(entries, entry)?);
        let mut module = Self {
            words,
            bound: bound as usize,
            stage: stage_of(entry.model)?,
            entry,
            modes: Vec::new(),
            decorations: Decorations::default(),
            names: FxHashMap::default(),
            globals: Vec::new(),
            functions: FxHashMap::default(),
            imports: FxHashMap::default(),
            has_other_entries,
            contents: Contents::default(),
            searches: Searches::default(),
        };
        let mut position = HEADER_WORDS;
        while position < words.len() {
            let instruction = Instruction::at(words, position)?;
            position = module.add(instruction).map_err(|error| instruction.blame(error))?;
        }
        module.decorations.finish(module.bound)?;
        Ok(module)
    }

    pub fn is_kernel(&self) -> bool {
        self.entry.model == ExecutionModel::Kernel
    }

    /// Files an instruction, and gives the position of the next one outside a function.
    fn add(&mut self, instruction: Instruction<'a>) -> Result<usize> {
        match instruction.op {
            Op::Capability => self
                .contents
                .add_capability(capabilities::require(instruction.word(0)?, self.is_kernel())?),
            Op::ExecutionMode | Op::ExecutionModeId => {
                self.modes
                    .extend((instruction.word(0)? == self.entry.function).then_some(instruction));
            }
            Op::Decorate if instruction.word(1)? == Decoration::LinkageAttributes as u32 => {
                if instruction.operands.last() == Some(&(LinkageType::Import as u32)) {
                    self.imports.insert(instruction.word(0)?, instruction.string(2));
                }
            }
            Op::MemoryModel
                if self.is_kernel()
                    && instruction.word(0)? != AddressingModel::Physical64 as u32 =>
            {
                return Err(unsupported("a kernel whose addresses do not have 64 bits"));
            }
            Op::Decorate | Op::MemberDecorate | Op::GroupDecorate | Op::GroupMemberDecorate => {
                self.decorations.add(instruction)?;
            }
            Op::Name => drop(self.names.insert(instruction.word(0)?, instruction)),
            Op::Function => {
                self.functions.insert(instruction.word(1)?, instruction.position);
                return self.end_of_function(instruction.end());
            }
            Op::Extension => self.contents.add_extension(&instruction.string(0)),
            Op::Nop | Op::MemoryModel | Op::EntryPoint | Op::MemberName => {}
            Op::Source | Op::SourceContinued | Op::SourceExtension | Op::ModuleProcessed => {}
            Op::DecorationGroup
            | Op::DecorateId
            | Op::DecorateString
            | Op::MemberDecorateString => {}
            _ if self.globals.len() == MAX_GLOBALS => {
                return Err(unsupported(format_args!("more than {MAX_GLOBALS} declarations")));
            }
            _ => self.globals.push(instruction),
        }
        Ok(instruction.end())
    }

    fn end_of_function(&mut self, mut position: usize) -> Result<usize> {
        loop {
            let word = self.words.get(position).filter(|&&word| word >> 16 != 0);
            let word = *word.ok_or_else(|| invalid("the module is truncated inside a function"))?;
            position += (word >> 16) as usize;
            if self.stage == Stage::Fragment {
                self.contents.add_opcode(word & 0xffff);
            }
            if word & 0xffff == Op::FunctionEnd as u32 {
                return Ok(position);
            }
        }
    }
}
