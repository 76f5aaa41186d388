//! Chooses the function that a call means.

use std::cmp::Ordering;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::own::Own;
use crate::builtins::{self, Action, Overload};
use crate::check::expressions::Conversions;
use crate::check::{Checker, Operand};
use crate::diagnostic::{Result, error};
use crate::language::{Gate, features};
use crate::names::{Identifier, Name};
use crate::program::{Class, Direction, Flags, Parameter, Scalar, StructId, Type};

/// The most signatures that an error lists.
const MAX_SHOWN: usize = 6;

#[derive(Default)]
pub struct Overloads {
    pub own: Own,
    /// The built-in ones of the names met so far; `None` for a name that is not built in. Those of
    /// images are also keyed by the image's type.
    built_in: FxHashMap<(Name, Type), Option<Rc<[Overload]>>>,
    /// The types of the instructions that give two values.
    pub pairs: Vec<StructId>,
}

impl Checker<'_, '_> {
    pub(in crate::check) fn built_in_overloads(
        &mut self,
        name: Name,
        first: Type,
    ) -> Option<Rc<[Overload]>> {
        let image = if matches!(first, Type::Image(_)) { first } else { Type::Void };
        let (text, types) = (&self.context.names[name], &mut self.program.types);
        let find = || {
            let others = Some(builtins::overloads(text, types)).filter(|all| !all.is_empty());
            others.or_else(|| builtins::image_overloads(text, image, types)).map(Rc::from)
        };
        self.overloads.built_in.entry((name, image)).or_insert_with(find).clone()
    }

    /// The first gate that keeps an overload out of the language.
    pub(in crate::check) fn obstacle(&self, overload: &Overload) -> Option<Gate> {
        let types = overload.parameters.iter().map(|parameter| parameter.ty);
        let arithmetic = types.filter_map(Type::numeric).map(|it| features::arithmetic(it.scalar));
        let result = overload.result.numeric().map(|it| features::storage(it.scalar));
        std::iter::once(overload.gate)
            .chain(arithmetic)
            .chain(result)
            .find(|&gate| !self.allows(gate))
    }

    fn accepts(&self, overload: &Overload, arguments: &[Operand]) -> bool {
        let fits = |(parameter, argument): (&Parameter, &Operand)| match parameter.direction {
            _ if parameter.ty == argument.ty => true,
            _ if parameter.flags.contains(Flags::BY_REFERENCE) => false,
            Direction::In => self.converts(argument.ty, parameter.ty),
            Direction::Out => self.converts(parameter.ty, argument.ty),
            Direction::InOut => false,
        };
        overload.parameters.len() == arguments.len()
            && overload.parameters.iter().zip(arguments).all(fits)
    }

    pub(super) fn choose(&mut self, name: Identifier, arguments: &[Operand]) -> Result<Overload> {
        let first = arguments.first().map_or(Type::Void, |first| first.ty);
        let built_in = self.built_in_overloads(name.name, first);
        let own = self.overloads.own.named(name.name);
        // Before 1.30, a shader's function hides all that are built in under its name.
        let is_hidden = !own.is_empty() && !self.language.is_since(130, 0);
        let built_in = built_in.as_deref().filter(|_| !is_hidden);
        if own.is_empty() && built_in.is_none() {
            return self.undeclared(name);
        }
        let alike = self.overloads.own.alike(name.name, arguments.iter().map(|it| it.ty));
        let all = || alike.iter().copied().chain(built_in.unwrap_or_default());
        let is_usable = |it: &&Overload| self.is_in(it.stages) && self.obstacle(it).is_none();
        let is_exact = |it: &&Overload| {
            it.parameters.iter().map(|it| it.ty).eq(arguments.iter().map(|it| it.ty))
        };
        if let Some(exact) = all().filter(is_exact).find(is_usable) {
            return Ok(exact.clone());
        }
        let viable: Vec<&Overload> =
            all().filter(|it| self.accepts(it, arguments)).filter(is_usable).collect();
        // One that beats all the others is also the last that is left of a knockout.
        let winner = (viable.iter().copied())
            .reduce(|best, next| if self.beats(next, best, arguments) { next } else { best });
        let beats_all = |it: &&Overload| {
            viable.iter().all(|&other| std::ptr::eq(*it, other) || self.beats(it, other, arguments))
        };
        if let Some(best) = winner.filter(beats_all) {
            return Ok(best.clone());
        }

        self.context.reports.room()?;
        let (text, given) = (self.text(name.name), self.spell_arguments(arguments));
        let mut nearest =
            all().filter(is_exact).chain(all().filter(|it| self.accepts(it, arguments)));
        let report = if !viable.is_empty() {
            let help = self.list("it could take", viable.into_iter());
            error(name.span, format!("the call of `{text}` with {given} is ambiguous")).help(help)
        } else if let Some(gate) =
            nearest.clone().filter(|it| self.is_in(it.stages)).find_map(|it| self.obstacle(it))
        {
            self.language.refusal(
                gate,
                name.span,
                if arguments.is_empty() {
                    format!("`{text}`")
                } else {
                    format!("`{text}` for {given}")
                },
            )
        } else if let Some(elsewhere) = nearest.next() {
            let stages = elsewhere.stages;
            return self
                .require_stage(stages, name.span, name.name)
                .map(|()| unreachable!("it is of another stage"));
        } else {
            let named = own.iter().chain(built_in.unwrap_or_default());
            let mut usable: Vec<&Overload> = named.filter(is_usable).collect();
            let matches = |it: &Overload| {
                it.parameters.iter().zip(arguments).filter(|(a, b)| a.ty == b.ty).count()
            };
            usable.sort_by_key(|it| {
                (it.parameters.len().abs_diff(arguments.len()), usize::MAX - matches(it))
            });
            error(name.span, format!("`{text}` cannot take {given}"))
                .help(self.list("it takes", usable.into_iter()))
        };
        self.fail(report)
    }

    fn list<'o>(
        &self,
        words: &str,
        overloads: impl ExactSizeIterator<Item = &'o Overload>,
    ) -> Option<String> {
        let more = if overloads.len() > MAX_SHOWN { ", and more" } else { "" };
        let spell = |it: &Overload| self.spell_list(it.parameters.iter().map(|it| it.ty));
        let signatures: Vec<String> = overloads.take(MAX_SHOWN).map(spell).collect();
        (!signatures.is_empty()).then(|| format!("{words} {}{more}", signatures.join(" or ")))
    }

    /// Whether `one` is better for some argument, and worse for none.
    fn beats(&self, one: &Overload, other: &Overload, arguments: &[Operand]) -> bool {
        let rules = Conversions::of(&self.language);
        let is_own = |it: &Overload| matches!(it.action, Action::Call(_));
        if is_own(one) != is_own(other)
            && one.parameters.iter().map(|it| it.ty).eq(other.parameters.iter().map(|it| it.ty))
        {
            return is_own(one);
        }
        let is_by_the_book = is_own(one) && is_own(other) && !rules.are_explicit_types();
        let orders = arguments.iter().zip(one.parameters.iter().zip(&other.parameters)).filter_map(
            |(argument, (one, other))| {
                let given = argument.ty.numeric()?.scalar;
                let conversion = |parameter: &Parameter| {
                    let own = parameter.ty.numeric()?.scalar;
                    Some(if parameter.direction == Direction::Out {
                        (own, given)
                    } else {
                        (given, own)
                    })
                };
                let (one, other) = (conversion(one)?, conversion(other)?);
                // GLSL 4.00 does not say whether an `int` is nearer to a `uint` or to a float.
                let is_open =
                    one.0 != one.1 && other.0 != other.1 && one.1.is_float() != other.1.is_float();
                Some(if is_by_the_book && is_open {
                    Ordering::Equal
                } else {
                    distance(one).cmp(&distance(other))
                })
            },
        );
        (rules.are_ranked() || !is_own(one))
            && orders.clone().all(Ordering::is_le)
            && orders.clone().any(Ordering::is_lt)
    }
}

/// How far a conversion goes. A promotion is nearest, then the narrowest type of the same kind.
fn distance((from, to): (Scalar, Scalar)) -> (bool, bool, bool, u32, bool) {
    let is_promotion = matches!((from, to), (Scalar::F32, Scalar::F64) | (_, Scalar::I32));
    (
        from != to,
        !is_promotion,
        from.is_float() != to.is_float(),
        to.bits(),
        to.class() == Class::Unsigned,
    )
}
