//! What each name means at one point.

use cranelift_entity::SecondaryMap;

use super::Checker;
use crate::diagnostic::{Report, Reported, Result, did_you_mean, error};
use crate::language::{COMMON_WORDS, features};
use crate::names::{Identifier, Name};
use crate::program::{NodeId, Type, VariableId};
use crate::source::Span;

#[derive(Clone, Copy)]
pub enum Symbol {
    Variable(VariableId),
    /// Of a block with no instance name.
    Member(VariableId, u32),
    Constant(NodeId),
    /// A constant that has to be computed at run time, and the value that it is given.
    Derived(VariableId, NodeId),
    Type(Type),
    Function,
    /// The name of a block, which is good for nothing but to match other shaders'.
    Block,
    /// Its declaration was wrong.
    Failed(Reported),
}

#[derive(Clone, Copy)]
struct Binding {
    symbol: Symbol,
    depth: usize,
    span: Span,
}

#[derive(Default)]
pub struct Scopes {
    bindings: SecondaryMap<Name, Option<Binding>>,
    /// What inner scopes have hidden, and for each scope, how long this list was when it began.
    hidden: Vec<(Name, Option<Binding>)>,
    starts: Vec<usize>,
    /// The types that have a default precision, and the depth at which they got it.
    precisions: Vec<(Type, usize)>,
}

impl Scopes {
    pub fn is_global(&self) -> bool {
        self.starts.is_empty()
    }

    pub fn get(&self, name: Name) -> Option<Symbol> {
        self.bindings[name].map(|binding| binding.symbol)
    }

    /// What the innermost scope itself says of a name, and where.
    pub fn get_own(&self, name: Name) -> Option<(Symbol, Span)> {
        let binding = self.bindings[name].filter(|binding| binding.depth == self.starts.len())?;
        Some((binding.symbol, binding.span))
    }

    pub fn bind(&mut self, Identifier { name, span }: Identifier, symbol: Symbol) {
        let old = self.bindings[name].replace(Binding { symbol, depth: self.starts.len(), span });
        self.hidden.extend((!self.is_global()).then_some((name, old)));
    }

    /// From any depth, for a name that no scope has.
    pub fn bind_globally(&mut self, Identifier { name, span }: Identifier, symbol: Symbol) {
        self.bindings[name] = Some(Binding { symbol, depth: 0, span });
    }

    pub fn set_precision(&mut self, ty: Type) {
        self.precisions.extend((!self.has_precision(ty)).then_some((ty, self.starts.len())));
    }

    pub fn has_precision(&self, ty: Type) -> bool {
        self.precisions.iter().any(|&(each, _)| each == ty)
    }

    fn leave(&mut self) {
        let start = self.starts.pop().expect("a scope was entered");
        for (name, old) in self.hidden.drain(start..).rev() {
            self.bindings[name] = old;
        }
        self.precisions.retain(|&(_, depth)| depth <= self.starts.len());
    }
}

impl Checker<'_, '_> {
    pub(super) fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.starts.push(self.scopes.hidden.len());
        let result = check(self);
        self.scopes.leave();
        result
    }

    /// Whether a name stands for a variable that has been used.
    pub(super) fn is_used(&self, name: Name) -> bool {
        let Some(Symbol::Variable(id)) = self.scopes.get(name) else { return false };
        self.program.variables[id].is_used
    }

    pub(super) fn check_not_reserved(&mut self, name: Identifier) -> Result {
        let is_free = !self.text(name.name).starts_with("gl_");
        let is_free = is_free || self.allows(features::SPIRV_INTRINSICS);
        self.ensure(is_free, name.span, "names that start with `gl_` are reserved")
    }

    /// Gives a meaning to a name that this scope does not have yet.
    pub(super) fn declare(&mut self, name: Identifier, symbol: Symbol) -> Result {
        self.check_not_reserved(name)?;
        match self.scopes.get_own(name.name) {
            // In GLSL 1.10, functions have names apart from variables'.
            Some((Symbol::Function, _)) if !self.language.is_since(120, 0) => {}
            Some((Symbol::Failed(_), _)) | None => {}
            Some((_, first)) => return self.fail(self.declared_twice(name, first)),
        }
        self.scopes.bind(name, symbol);
        Ok(())
    }

    pub(super) fn declared_twice(&self, name: Identifier, first: Span) -> Report {
        error(name.span, format!("`{}` is declared twice", self.text(name.name)))
            .note(first, "it is first declared here")
    }

    /// Keeps a name whose declaration failed from causing more errors.
    pub(super) fn excuse(&mut self, name: Identifier, reported: Reported) {
        if self.scopes.get_own(name.name).is_none() {
            self.scopes.bind(name, Symbol::Failed(reported));
        }
    }

    #[cold]
    pub(super) fn undeclared<T>(&mut self, Identifier { name, span }: Identifier) -> Result<T> {
        self.context.reports.room()?;
        let (names, text) = (&self.context.names, self.text(name));
        let report = match names.word(name).and_then(|word| word.keyword) {
            Some((_, gate)) => self.language.refusal(gate, span, format!("`{text}`")),
            None => {
                let own =
                    self.scopes.bindings.iter().filter(|it| it.1.is_some()).map(|it| &names[it.0]);
                let built_in = crate::builtins::names().chain(COMMON_WORDS);
                let help = did_you_mean(text, own).or_else(|| did_you_mean(text, built_in));
                error(span, format!("`{text}` is not declared")).help(help)
            }
        };
        let reported = self.context.reports.add(report);
        self.scopes.bind(Identifier { name, span }, Symbol::Failed(reported));
        Err(reported)
    }
}
