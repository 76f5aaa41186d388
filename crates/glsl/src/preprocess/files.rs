//! Opening and closing files, and `#include`.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::lexer::Lexer;
use super::{Kind, Preprocessor, Punctuation, Token};
use crate::diagnostic::{Result, error, unsupported};
use crate::source::Span;

const MAX_INCLUDE_DEPTH: usize = 64;
const MAX_INCLUDES: usize = 10_000;
/// Of all the files together, counting one as often as it is included.
const MAX_BYTES: usize = 16 << 20;

pub struct OpenFile {
    pub lexer: Lexer,
    path: PathBuf,
    /// How many conditionals were open when it began.
    pub conditionals: usize,
}

/// The whole of a file that could fit, and enough of any other to refuse it.
fn read_enough(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

impl Preprocessor<'_, '_> {
    pub(super) fn open(&mut self, path: &Path, bytes: &[u8], included_at: Option<Span>) -> Result {
        let sources = &mut self.context.sources;
        let fits = sources.size() as usize + bytes.len() <= MAX_BYTES;
        let file =
            sources.add(&path.to_string_lossy(), if fits { bytes } else { &[] }, included_at);
        let (lexer, start) = (Lexer::new(file.text.clone(), file.base), file.base);
        if file.text.bytes().take(2).any(|byte| byte == 0) {
            let help = "save it as UTF-8, or as UTF-16 with a byte-order mark".to_string();
            return self.fail(error(Span { start, end: start }, "this is not text").help(help));
        }
        if !fits {
            let what = format!("more than {} MiB of GLSL", MAX_BYTES >> 20);
            return self.fail(unsupported(Span { start, end: start }, what));
        }
        self.files.push(OpenFile {
            lexer,
            path: path.into(),
            conditionals: self.conditionals.len(),
        });
        Ok(())
    }

    /// At the end of a file. Gives whether there is one to go back to.
    pub(super) fn close(&mut self) -> Result<bool> {
        let file = &self.files[self.files.len() - 1];
        if let Some(span) = file.lexer.open_comment {
            return self.fail(error(span, "this comment has no end"));
        }
        if let Some(conditional) = self.conditionals.get(file.conditionals) {
            return self.fail(error(conditional.span, "this conditional has no `#endif`"));
        }
        Ok(self.files.len() > 1 && self.files.pop().is_some())
    }

    pub(super) fn include(&mut self, line: &[Token]) -> Result {
        let line = match line[0].kind {
            Kind::Identifier => &self.expand_line(line)?,
            _ => line,
        };
        let (name, is_relative, span) = match line {
            [name, _] if name.kind == Kind::Text => {
                (self.text(*name).trim_matches('"').to_string(), true, name.span)
            }
            [open, name @ .., close, _]
                if open.is(Punctuation::Less) && close.is(Punctuation::Greater) =>
            {
                (self.spell(name), false, open.span.to(close.span))
            }
            _ => return self.expected("a file's name in quotes or angle brackets", line[0]),
        };
        if !self.context.options.reads_files {
            return self.fail(error(span, "this shader may not include files"));
        }
        if self.files.len() > MAX_INCLUDE_DEPTH || self.context.includes.len() >= MAX_INCLUDES {
            let what =
                format!("including more than {MAX_INCLUDE_DEPTH} deep or {MAX_INCLUDES} times");
            let help = "does a file include itself? Give it `#pragma once`".to_string();
            return self.fail(unsupported(span, what).help(help));
        }
        let own = self.files[self.files.len() - 1].path.parent().filter(|_| is_relative);
        let given = self.context.options.include_folders.iter().map(PathBuf::as_path);
        let mut paths =
            own.into_iter().chain(given).map(|folder| folder.join(name.replace('\\', "/")));
        let Some(path) = paths.find(|path| path.is_file()) else {
            let help = "name its folder with `-I`".to_string();
            return self.fail(error(span, format!("cannot find `{name}`")).help(help));
        };
        if path.canonicalize().is_ok_and(|path| self.included_once.contains(&path)) {
            return Ok(());
        }
        match read_enough(&path) {
            Ok(bytes) => self.open(&path, &bytes, Some(span))?,
            Err(why) => return self.fail(error(span, format!("cannot read `{name}`: {why}"))),
        }
        self.context.includes.push(path);
        Ok(())
    }

    pub(super) fn include_only_once(&mut self) {
        self.included_once.extend(self.files[self.files.len() - 1].path.canonicalize());
    }
}
