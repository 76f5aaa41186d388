//! The preprocessor: files in, one list of tokens out.
//!
//! It also settles the language, since `#version` and `#extension` decide which words are keywords.

mod condition;
mod directives;
mod files;
mod lexer;
mod macros;
mod settings;
mod text;
mod token;

use std::path::PathBuf;

use rustc_hash::FxHashSet;

use self::directives::Conditional;
use self::files::OpenFile;
use self::macros::Macros;
pub use self::text::to_text;
pub use self::token::{Kind, Punctuation, Token};
use crate::diagnostic::{Report, Result, error, unsupported};
use crate::language::{Language, Stage};
use crate::source::Span;
use crate::{Context, Input};

const MAX_TOKENS: usize = 1 << 22;

/// A shader after preprocessing.
pub struct Preprocessed {
    /// The last is [`Kind::End`].
    pub tokens: Vec<Token>,
    /// The language from each token on.
    pub languages: Vec<(usize, Language)>,
    pub pragmas: Pragmas,
    /// The directives that the preprocessed text keeps, each with the token that it precedes.
    kept: Vec<(usize, String)>,
}

#[derive(Clone, Copy, Default)]
pub struct Pragmas {
    pub stage: Option<Stage>,
    /// Where `invariant(all)` stands.
    pub all_invariant: Option<Span>,
    pub vulkan_memory_model: bool,
}

struct Preprocessor<'a, 'b> {
    context: &'a mut Context<'b>,
    language: Language,
    /// Whether it is too late for `#version`.
    has_begun: bool,
    /// The innermost is last.
    files: Vec<OpenFile>,
    included_once: FxHashSet<PathBuf>,
    is_at_line_start: bool,
    conditionals: Vec<Conditional>,
    macros: Macros,
    /// Tokens to be read before the file's; the next is last.
    pending: Vec<Token>,
    output: Preprocessed,
}

pub fn preprocess(context: &mut Context, input: &Input) -> Result<Preprocessed> {
    let language = settings::default_language(context.options);
    let stage = input.stage.or_else(|| Stage::of_file(&input.path.to_string_lossy()));
    let pragmas = Pragmas { stage, ..Pragmas::default() };
    let tokens = Vec::with_capacity(input.bytes.len().min(1 << 20) / 4);
    let mut preprocessor = Preprocessor {
        context,
        language,
        has_begun: false,
        files: Vec::new(),
        included_once: FxHashSet::default(),
        is_at_line_start: true,
        conditionals: Vec::new(),
        macros: Macros::default(),
        pending: Vec::new(),
        output: Preprocessed { tokens, languages: Vec::new(), pragmas, kept: Vec::new() },
    };
    preprocessor.open(input.path, input.bytes, None)?;
    preprocessor.run()?;
    preprocessor.context.reports.outcome()?;
    Ok(preprocessor.output)
}

impl Preprocessor<'_, '_> {
    fn run(&mut self) -> Result {
        loop {
            let mut token = self.next_expanded()?;
            if let (Kind::Identifier, Some(word)) =
                (token.kind, self.context.names.word(token.name))
            {
                if word.keyword.is_some_and(|(_, gate)| self.language.allows(gate)) {
                    token.kind = Kind::Keyword;
                } else if self.language.allows(word.reserved) {
                    token.kind = Kind::Reserved;
                }
            }
            if self.output.tokens.len() == MAX_TOKENS {
                return self
                    .fail(unsupported(token.span, format!("more than {MAX_TOKENS} tokens")));
            }
            self.output.tokens.push(token);
            if token.kind == Kind::End {
                return Ok(());
            }
        }
    }

    /// The next token of the files that is neither in a directive nor skipped.
    fn next_in_files(&mut self) -> Result<Token> {
        loop {
            let mut token = self.lex();
            let starts_line = std::mem::replace(&mut self.is_at_line_start, token.ends_line());
            match token.kind {
                Kind::EndOfLine => {}
                Kind::Punctuation(Punctuation::Hash) if starts_line => self.directive(token)?,
                Kind::End if self.close()? => {}
                _ if self.is_skipping() => {}
                _ => {
                    self.begin(token)?;
                    token.is_spaced |= starts_line;
                    return Ok(token);
                }
            }
        }
    }

    fn lex(&mut self) -> Token {
        let file = self.files.last_mut().expect("the first file stays open");
        file.lexer.next(&mut self.context.names)
    }

    fn text(&self, token: Token) -> &str {
        token.text(&self.context.names)
    }

    fn fail<T>(&mut self, report: Report) -> Result<T> {
        Err(self.context.reports.add(report))
    }

    fn expected<T>(&mut self, what: &str, found: Token) -> Result<T> {
        let message = format!("expected {what}, found {}", found.describe(&self.context.names));
        self.fail(error(found.span, message))
    }
}
