//! Defining and expanding macros, as C does.
//!
//! An expansion is pushed back onto the input, followed by a token that marks its end. Until that
//! is read the macro is active, and a use of its name is left alone for good.

use std::ops::Range;

use cranelift_entity::SecondaryMap;

use super::lexer::Lexer;
use super::{Kind, Preprocessor, Punctuation, Token};
use crate::diagnostic::{Result, error, unsupported, warning};
use crate::language::Extension;
use crate::names::Name;
use crate::source::Span;

/// The most tokens that all expansions may read and make.
const MAX_WORK: usize = 1 << 22;
/// How deep uses may nest in each other's arguments.
const MAX_DEPTH: usize = 128;

#[derive(Clone)]
struct Macro {
    /// How many parameters it has, if it is like a function.
    parameters: Option<usize>,
    body: Body,
    /// Where it was defined, unless it is predefined.
    span: Option<Span>,
    is_active: bool,
}

#[derive(Clone)]
enum Body {
    Tokens(Range<usize>),
    Line,
    File,
}

#[derive(Default)]
pub struct Macros {
    defined: SecondaryMap<Name, Option<Macro>>,
    bodies: Vec<Token>,
    /// The value of `__FILE__`.
    pub source_string: i64,
    work: usize,
    depth: usize,
}

impl Macros {
    pub fn is_defined(&self, name: Name) -> bool {
        self.defined[name].is_some()
    }

    fn are_same(&self, one: &Macro, other: &Macro) -> bool {
        let (Body::Tokens(first), Body::Tokens(second)) = (&one.body, &other.body) else {
            return false;
        };
        let spelling = |range: &Range<usize>| {
            self.bodies[range.clone()].iter().map(|it| (it.kind, it.name, it.is_spaced))
        };
        one.parameters == other.parameters && spelling(first).eq(spelling(second))
    }
}

impl Preprocessor<'_, '_> {
    fn define_built_in(&mut self, name: &str, body: Body) {
        let name = self.context.names.intern(name);
        self.macros.defined[name] =
            Some(Macro { parameters: None, body, span: None, is_active: false });
    }

    pub(super) fn define_dynamic(&mut self) {
        self.define_built_in("__LINE__", Body::Line);
        self.define_built_in("__FILE__", Body::File);
    }

    pub(super) fn predefine(&mut self, name: &str, value: u16) {
        let (token, start) = (self.number(value.into(), Span::default()), self.macros.bodies.len());
        self.macros.bodies.push(token);
        self.define_built_in(name, Body::Tokens(start..start + 1));
    }

    pub(super) fn number(&mut self, value: i64, span: Span) -> Token {
        Token::new(Kind::Number, self.context.names.intern(&value.to_string()), span)
    }

    /// Defines a macro that the options give. The last of several wins.
    pub(super) fn define_given(&mut self, name: &str, body: &str) -> Result {
        let text = format!("{name} {body}");
        let file = self.context.sources.add("<command line>", text.as_bytes(), None);
        let mut lexer = Lexer::new(file.text.clone(), file.base);
        let mut line = vec![lexer.next(&mut self.context.names)];
        while line[line.len() - 1].kind != Kind::End {
            line.push(lexer.next(&mut self.context.names));
        }
        line.retain(|token| token.kind != Kind::EndOfLine);
        self.macros.defined[line[0].name].take_if(|old| old.span.is_some());
        self.define(&line)
    }

    fn check_name(&mut self, name: Token) -> Result {
        if name.kind != Kind::Identifier {
            return self.expected("a macro's name", name);
        }
        let text = self.text(name);
        let is_predefined =
            self.macros.defined[name.name].as_ref().is_some_and(|it| it.span.is_none());
        if text == "defined" || is_predefined && text != "VULKAN" || text.starts_with("GL_") {
            let is_wanted = self.language.has(Extension::EXT_spirv_intrinsics);
            let report = error(name.span, format!("the macro name `{text}` is reserved"));
            // That extension lets a header offer others, and so define their macros.
            return if is_wanted && text.starts_with("GL_") { Ok(()) } else { self.fail(report) };
        }
        Ok(())
    }

    pub(super) fn define(&mut self, line: &[Token]) -> Result {
        let name = line[0];
        self.check_name(name)?;
        let (parameters, body) = match line[1].is(Punctuation::Open) && !line[1].is_spaced {
            true => self.parameters(&line[2..]).map(|(names, body)| (Some(names), body))?,
            false => (None, &line[1..]),
        };
        let (body, start) = (&body[..body.len() - 1], self.macros.bodies.len());
        if let Some(paste) =
            body.first().into_iter().chain(body.last()).find(|it| it.is(Punctuation::Paste))
        {
            return self.fail(error(paste.span, "`##` needs a token on each side"));
        }
        self.macros.bodies.extend(body.iter().enumerate().map(|(position, &token)| {
            let index = parameters.iter().flatten().position(|&name| name == token.name);
            let kind = index.map_or(token.kind, |index| Kind::Parameter(index as u8));
            Token { kind, is_spaced: token.is_spaced && position > 0, ..token }
        }));
        let new = Macro {
            parameters: parameters.map(|names| names.len()),
            body: Body::Tokens(start..self.macros.bodies.len()),
            span: Some(name.span),
            is_active: false,
        };
        if let Some(old @ Macro { span: Some(first), .. }) = &self.macros.defined[name.name]
            && !self.macros.are_same(old, &new)
        {
            let message = format!("the macro `{}` is defined again, differently", self.text(name));
            return self.fail(error(name.span, message).note(*first, "it is first defined here"));
        }
        self.macros.defined[name.name] = Some(new);
        Ok(())
    }

    /// The names up to the closing bracket, and what follows it.
    fn parameters<'t>(&mut self, mut line: &'t [Token]) -> Result<(Vec<Name>, &'t [Token])> {
        let mut names = Vec::new();
        if line[0].is(Punctuation::Close) {
            return Ok((names, &line[1..]));
        }
        loop {
            if line[0].kind != Kind::Identifier || names.contains(&line[0].name) {
                return self.expected("the name of a new parameter", line[0]);
            }
            if names.len() > u8::MAX.into() {
                return self.fail(unsupported(line[0].span, "a macro with over 256 parameters"));
            }
            names.push(line[0].name);
            match line[1].kind {
                Kind::Punctuation(Punctuation::Comma) => line = &line[2..],
                Kind::Punctuation(Punctuation::Close) => return Ok((names, &line[2..])),
                _ => return self.expected("`,` or `)`", line[1]),
            }
        }
    }

    pub(super) fn undefine(&mut self, line: &[Token]) -> Result {
        // Desktop shaders hide an extension from the headers that they include.
        if self.text(line[0]).starts_with("GL_") && !self.language.is_es() {
            self.context.reports.warn(warning(line[0].span, "this macro name is reserved"));
        } else {
            self.check_name(line[0])?;
        }
        self.macros.defined[line[0].name] = None;
        self.expect_end(line[1])
    }

    pub(super) fn next_unexpanded(&mut self) -> Result<Token> {
        loop {
            match self.pending.pop() {
                Some(Token { kind: Kind::EndOfMacro, name, .. }) => self.set_active(name, false),
                Some(token) => return Ok(token),
                None => return self.next_in_files(),
            }
        }
    }

    fn set_active(&mut self, name: Name, is_active: bool) {
        if let Some(definition) = &mut self.macros.defined[name] {
            definition.is_active = is_active;
        }
    }

    pub(super) fn next_expanded(&mut self) -> Result<Token> {
        loop {
            let token = self.next_unexpanded()?;
            let definition = match &self.macros.defined[token.name] {
                Some(it) if it.is_active => return Ok(Token { is_inert: true, ..token }),
                Some(it) if !token.is_inert => it.clone(),
                _ => return Ok(token),
            };
            let body = match definition.body {
                Body::Tokens(body) => body,
                Body::File => return Ok(self.number(self.macros.source_string, token.span)),
                Body::Line => {
                    let line = self.context.sources.place(token.span.start).line;
                    return Ok(self.number(line.into(), token.span));
                }
            };
            let mut arguments = Vec::new();
            if let Some(count) = definition.parameters {
                let next = self.next_unexpanded()?;
                if !next.is(Punctuation::Open) {
                    self.pending.push(next);
                    return Ok(token);
                }
                arguments = self.arguments(token, count)?;
            }
            let mut expansion = self.substitute(token.span, body, &arguments)?;
            if let Some(first) = expansion.first_mut() {
                first.is_spaced = token.is_spaced;
            }
            self.set_active(token.name, true);
            self.pending.push(Token { kind: Kind::EndOfMacro, ..token });
            self.pending.extend(expansion.into_iter().rev());
        }
    }

    fn spend(&mut self, tokens: usize, span: Span) -> Result {
        self.macros.work += tokens + 1;
        if self.macros.work <= MAX_WORK && self.macros.depth <= MAX_DEPTH {
            return Ok(());
        }
        let what = format!("expanding macros to over {MAX_WORK} tokens, or {MAX_DEPTH} deep,");
        self.fail(unsupported(span, what))
    }

    /// Reads them, from after the opening bracket.
    fn arguments(&mut self, name: Token, count: usize) -> Result<Vec<Vec<Token>>> {
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
        loop {
            let mut token = self.next_unexpanded()?;
            token.is_inert |=
                self.macros.defined[token.name].as_ref().is_some_and(|it| it.is_active);
            match token.kind {
                Kind::End | Kind::EndOfLine => {
                    return self.fail(error(name.span, "this macro's arguments have no end"));
                }
                Kind::Punctuation(Punctuation::Close) if depth == 0 => break,
                Kind::Punctuation(Punctuation::Comma) if depth == 0 => {
                    arguments.push(std::mem::take(&mut current));
                    continue;
                }
                Kind::Punctuation(Punctuation::Open) => depth += 1,
                Kind::Punctuation(Punctuation::Close) => depth -= 1,
                _ => {}
            }
            current.push(token);
        }
        arguments.extend((count > 0 || !current.is_empty()).then_some(current));
        if arguments.len() != count {
            let (name_text, given) = (self.text(name), arguments.len());
            let message = format!("the macro `{name_text}` takes {count} arguments, not {given}");
            return self.fail(error(name.span, message));
        }
        Ok(arguments)
    }

    /// A body with its arguments in place. Its own tokens are blamed on the macro's use.
    fn substitute(
        &mut self,
        span: Span,
        body: Range<usize>,
        arguments: &[Vec<Token>],
    ) -> Result<Vec<Token>> {
        let mut output: Vec<Token> = Vec::with_capacity(body.len());
        let mut expanded: Vec<Option<Vec<Token>>> = vec![None; arguments.len()];
        // Whether a `##` has just been passed, and where the operand before it starts.
        let (mut is_pasting, mut operand) = (false, 0);
        self.spend(body.len(), span)?;
        for position in body.clone() {
            let token = Token { span, ..self.macros.bodies[position] };
            if token.is(Punctuation::Paste) {
                is_pasting = true;
                continue;
            }
            let start = output.len();
            if let Kind::Parameter(index) = token.kind
                && position > body.start
                && self.macros.bodies[position - 1].is(Punctuation::Hash)
            {
                let text = format!("{:?}", self.spell(&arguments[usize::from(index)]));
                self.spend(text.len(), span)?;
                output[start - 1] = Token::new(Kind::Text, self.context.names.intern(&text), span);
                continue;
            } else if let Kind::Parameter(index) = token.kind {
                let is_pasted = position + 1 < body.end
                    && self.macros.bodies[position + 1].is(Punctuation::Paste);
                let argument = &arguments[usize::from(index)];
                output.extend_from_slice(match &mut expanded[usize::from(index)] {
                    _ if is_pasting || is_pasted => argument,
                    Some(done) => done,
                    slot => slot.insert(self.expand(argument, span)?),
                });
                output[start..].iter_mut().take(1).for_each(|it| it.is_spaced = token.is_spaced);
                self.spend(output.len() - start, span)?;
            } else {
                output.push(token);
            }
            if !std::mem::take(&mut is_pasting) {
                operand = start;
            } else if operand < start && start < output.len() {
                let right = output.remove(start);
                output[start - 1] = self.paste(output[start - 1], right, span)?;
            }
        }
        Ok(output)
    }

    fn paste(&mut self, left: Token, right: Token, span: Span) -> Result<Token> {
        let text = [self.text(left), self.text(right)].concat();
        self.spend(text.len(), span)?;
        let token = Lexer::new(text.as_str().into(), 0).next(&mut self.context.names);
        if token.kind == Kind::End || token.span.end as usize != text.len() {
            return self.fail(error(span, format!("`##` makes `{text}`, which is not one token")));
        }
        Ok(Token { span, is_spaced: left.is_spaced, ..token })
    }

    /// Expands some tokens by themselves.
    fn expand(&mut self, tokens: &[Token], span: Span) -> Result<Vec<Token>> {
        self.macros.depth += 1;
        self.spend(tokens.len(), span)?;
        self.pending.push(Token::new(Kind::End, Name::default(), span));
        self.pending.extend(tokens.iter().rev());
        let mut output = Vec::with_capacity(tokens.len());
        loop {
            match self.next_expanded()? {
                Token { kind: Kind::End, .. } => break,
                token => output.push(token),
            }
        }
        self.macros.depth -= 1;
        Ok(output)
    }

    /// Expands the rest of a directive, which keeps its end.
    pub(super) fn expand_line(&mut self, line: &[Token]) -> Result<Vec<Token>> {
        let end = line[line.len() - 1];
        let mut output = self.expand(&line[..line.len() - 1], end.span)?;
        output.push(end);
        Ok(output)
    }
}
