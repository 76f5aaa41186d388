//! Errors and warnings: collecting them, and showing them to people.

use std::fmt::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::source::{Sources, Span};

/// More errors than this help nobody, and neither do more warnings.
const MAX_REPORTS: usize = 50;
/// Comparing names takes time as the square of their length.
const MAX_SUGGESTED: usize = 80;
/// The bytes of a line on either side of a place: more than an excerpt has room for.
const MAX_CONTEXT: usize = 1024;

/// An error or a warning. Its text starts `FILE:LINE:COLUMN: error:`, and shows the line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub message: String,
    /// The excerpt, the advice and the chain of includes; each line ends with a line break.
    details: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Warning,
    Error,
    /// The shader may be right, but needs something that realgar lacks.
    Unsupported,
}

impl Diagnostic {
    /// The first line of its text.
    pub fn headline(&self) -> String {
        let Self { file, line, column, message, .. } = self;
        let severity = if self.severity == Severity::Warning { "warning" } else { "error" };
        printable(&format!("{file}:{line}:{column}: {severity}: {message}"))
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}\n{}", self.headline(), self.details.trim_end())
    }
}

/// Names come from users, and must not steer a terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// Proof that an error has been recorded.
#[derive(Clone, Copy, Debug)]
pub struct Reported(());

pub type Result<T = ()> = std::result::Result<T, Reported>;

/// A diagnostic in the making.
pub struct Report {
    severity: Severity,
    span: Span,
    message: String,
    help: Option<String>,
    note: Option<(Span, &'static str)>,
}

pub fn error(span: Span, message: impl ToString) -> Report {
    Report { severity: Severity::Error, span, message: message.to_string(), help: None, note: None }
}

pub fn warning(span: Span, message: impl ToString) -> Report {
    error(span, message).into_warning()
}

pub fn unsupported(span: Span, what: impl fmt::Display) -> Report {
    Report { severity: Severity::Unsupported, ..error(span, format!("{what} is not supported")) }
}

impl Report {
    pub fn help(self, help: impl Into<Option<String>>) -> Self {
        Self { help: help.into().or(self.help), ..self }
    }

    pub fn into_warning(self) -> Self {
        Self { severity: Severity::Warning, ..self }
    }

    /// Points at a second place.
    pub fn note(self, span: Span, note: &'static str) -> Self {
        Self { note: Some((span, note)), ..self }
    }
}

/// Advice on a misspelt name, if one of `known` is like it.
pub fn did_you_mean<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let known = known.into_iter().filter(|each| each.len() <= MAX_SUGGESTED);
    let (lower, limit) = (name.to_lowercase(), name.len().min(12) / 3);
    let near = known.filter(|each| *each != name && each.len().abs_diff(name.len()) < 5);
    let scored = near.map(|each| (strsim::osa_distance(&lower, &each.to_lowercase()), each));
    let (_, nearest) = scored.filter(|&(distance, _)| distance <= limit).min()?;
    Some(format!("did you mean `{nearest}`?"))
}

pub struct Reports {
    denies_warnings: bool,
    errors: Vec<Report>,
    warnings: Vec<Report>,
}

impl Reports {
    pub fn new(denies_warnings: bool) -> Self {
        Self { denies_warnings, errors: Vec::new(), warnings: Vec::new() }
    }

    pub fn add(&mut self, report: Report) -> Reported {
        // What a macro brings is blamed on its use, which one error serves.
        let repeats = self.errors.last().is_some_and(|last| last.span == report.span);
        if !repeats && !self.is_full() {
            self.errors.push(report);
        }
        Reported(())
    }

    pub fn warn(&mut self, report: Report) {
        if self.denies_warnings {
            self.add(Report { severity: Severity::Error, ..report });
        } else if self.warnings.len() < MAX_REPORTS {
            self.warnings.push(report);
        }
    }

    /// Whether it is time to stop.
    pub fn is_full(&self) -> bool {
        self.errors.len() >= MAX_REPORTS
    }

    /// Fails once nothing more would be recorded.
    pub fn room(&self) -> Result {
        if self.is_full() { Err(Reported(())) } else { Ok(()) }
    }

    pub fn outcome(&self) -> Result {
        if self.errors.is_empty() { Ok(()) } else { Err(Reported(())) }
    }

    /// The errors, then the warnings.
    pub fn render(self, sources: &Sources) -> Vec<Diagnostic> {
        self.errors.into_iter().chain(self.warnings).map(|each| render(each, sources)).collect()
    }
}

fn render(report: Report, sources: &Sources) -> Diagnostic {
    let position = |span: Span| {
        let place = sources.place(span.start);
        printable(&format!("{}:{}:{}", place.file, place.line, place.column()))
    };
    let mut details = excerpt(report.span, sources);
    let mut inner = report.span;
    while let Some(outer) = sources.file_of(inner.start).included_at {
        let _ = writeln!(details, "  = included from {}", position(outer));
        inner = outer;
    }
    if let Some(help) = report.help {
        let _ = writeln!(details, "  = help: {}", printable(&help));
    }
    if let Some((span, note)) = report.note {
        let _ = write!(details, "{}: note: {note}\n{}", position(span), excerpt(span, sources));
    }
    let place = sources.place(report.span.start);
    Diagnostic {
        severity: report.severity,
        file: place.file.to_string(),
        line: place.line,
        column: place.column(),
        message: report.message,
        details,
    }
}

/// The first line of `span`, with carets under it.
fn excerpt(span: Span, sources: &Sources) -> String {
    let place = sources.place(span.start);
    let skipped = place.text.floor_char_boundary(place.offset.saturating_sub(MAX_CONTEXT));
    let line = &place.text[skipped..place.text.floor_char_boundary(place.offset + MAX_CONTEXT)];
    let start = place.offset - skipped;
    let end = line.floor_char_boundary(start + (span.end - span.start) as usize);
    let snippet = Snippet::source(line)
        .line_start(place.line as usize)
        .annotation(AnnotationKind::Primary.span(start..end));
    let text = Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)]);
    text.lines().map(|line| printable(line) + "\n").collect()
}
