//! Declarations.

mod blocks;
mod functions;
mod interface;
mod intrinsics;
mod layouts;
mod modes;
mod predeclared;
mod qualifiers;
mod resources;
mod types;
mod variables;

use rustc_hash::FxHashMap;

use super::Checker;
use crate::language::Language;
use crate::names::Name;
use crate::program::{Key, Layout, Packing, Statement, Storage, VariableId};
use crate::source::Span;
use crate::syntax::ast::Declaration;

/// What earlier declarations of a file have settled for later ones.
pub struct Defaults {
    /// The layouts that blocks and outputs start from.
    uniform: Layout,
    buffer: Layout,
    shared: Layout,
    output: Layout,
    /// For each binding, the offset of its next atomic counter.
    counter_offsets: FxHashMap<u32, u32>,
    blocks: FxHashMap<(Name, Storage), Span>,
    constant_ids: Vec<u32>,
    /// The built-in variables that have been declared again, and those that were then left out.
    redeclared: Vec<VariableId>,
    omitted: Vec<Name>,
}

impl Defaults {
    pub fn new(language: Language) -> Self {
        let packed = |packing: Packing| {
            let mut layout = Layout::default();
            layout.set(
                Key::Packing,
                if language.is_vulkan { packing } else { Packing::Shared } as u32,
            );
            layout
        };
        Self {
            uniform: packed(Packing::Std140),
            buffer: packed(Packing::Std430),
            shared: packed(Packing::Std430),
            output: Layout::default(),
            counter_offsets: FxHashMap::default(),
            blocks: FxHashMap::default(),
            constant_ids: Vec::new(),
            redeclared: Vec::new(),
            omitted: Vec::new(),
        }
    }
}

impl Checker<'_, '_> {
    /// `out` gets the statements that initialise variables.
    pub(super) fn declaration(&mut self, declaration: &Declaration, out: &mut Vec<Statement>) {
        let outcome = match declaration {
            Declaration::Variables(variables) => self.variables(variables, out),
            Declaration::Block(block) => self.block(block),
            Declaration::Function(function) => self.function(function),
            Declaration::Qualifiers(qualifiers, names) if names.is_empty() => {
                self.modes(qualifiers)
            }
            Declaration::Qualifiers(qualifiers, names) => self.requalify(qualifiers, names),
            Declaration::Precision(ty) => self.default_precision(ty),
        };
        let Err(reported) = outcome else { return };
        let declarators: Vec<_> = match declaration {
            Declaration::Variables(variables) => variables.declarators.iter().collect(),
            Declaration::Block(block) if block.instance.is_some() => {
                block.instance.iter().collect()
            }
            Declaration::Block(block) => {
                block.members.iter().flat_map(|it| &it.declarators).collect()
            }
            Declaration::Function(function) => return self.excuse(function.name, reported),
            _ => Vec::new(),
        };
        declarators.into_iter().for_each(|declarator| self.excuse(declarator.name, reported));
    }
}
