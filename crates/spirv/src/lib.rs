//! Reads SPIR-V into the IR. Internal to realgar: no stable interface.
//!
//! Reading is one walk from the entry point. It specialises, inlines calls, breaks composites into
//! scalars, and turns blocks into regions. A branch that a constant decides is not followed.
//!
//! SPIR-V lets a value be used wherever its definition dominates, so the IR that comes out is
//! *loose*: a value may be used after its arm has ended. Promotion closes it.
//!
//! - [`module`] finds the declarations and each function's shape;
//! - [`translate`] walks the instructions;
//! - [`library`] has the mathematics that SPIR-V has and the IR has not.

mod library;
mod module;
mod sources;
mod translate;

use std::collections::BTreeMap;

use realgar_ir::{Builder, List, Mode, Shader, Value};

pub use self::sources::{Sources, sources};

pub const MAGIC: u32 = spirv::MAGIC_NUMBER;

/// Why a module was not read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// Whether the module may be valid, but needs something that realgar lacks.
    pub is_unsupported: bool,
    message: String,
}

type Result<T = (), E = Error> = std::result::Result<T, E>;

fn invalid(what: impl std::fmt::Display) -> Error {
    Error { is_unsupported: false, message: format!("invalid SPIR-V: {what}") }
}

fn unsupported(what: impl std::fmt::Display) -> Error {
    Error { is_unsupported: true, message: format!("{what} is not supported") }
}

/// The value of a specialisation constant. A number is converted to the constant's type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Specialization {
    Bits(u64),
    Integer(i128),
    Float(f64),
}

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    /// Needed only where there are several.
    pub entry: Option<&'a str>,
    pub specializations: &'a BTreeMap<u32, Specialization>,
    pub subgroup_size: u32,
    /// Whether accesses outside a buffer are defined.
    pub robust: bool,
    /// Whether every float operation is as if it had NoContraction.
    pub exact: bool,
    pub mode: Mode,
    pub maths: Maths,
}

/// Where a kernel's mathematical functions come from. Their own source needs this reader.
#[derive(Clone, Copy, Debug)]
pub enum Maths {
    Missing,
    /// Writes the function of a name, and gives its results.
    Library(fn(&mut Builder, &mut Shader, &str, &[Value]) -> Option<List>),
    /// The module is that source. Its floats behave as a kernel's do.
    Itself,
}

/// Whether `bytes` start as a module does, in either byte order.
pub fn is_spirv(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC.to_le_bytes()) || bytes.starts_with(&MAGIC.to_be_bytes())
}

/// The name and the stage of each entry point.
pub fn entry_points(bytes: &[u8]) -> Result<Vec<(String, &'static str)>> {
    let words = module::words(bytes)?;
    let entries = module::entry_points(&words)?.into_iter();
    Ok(entries.map(|entry| (entry.name, module::stage_name(entry.model))).collect())
}

pub fn read(bytes: &[u8], options: Options, builder: &mut Builder) -> Result<Shader> {
    let words = module::words(bytes)?;
    let module = module::Module::parse(&words, options.entry)?;
    let shader = translate::translate(&module, options, builder)?;
    realgar_ir::verify_declarations(&shader).map_err(invalid)?;
    // The builder has checked the arithmetic. All other operands of the wrong type show here.
    realgar_ir::verify_loose(&shader).map_err(invalid)?;
    Ok(shader)
}
