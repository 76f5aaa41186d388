//! The code as people read it, for realgar's own program: no stable interface.
//!
//! It is decoded from the words, so it shows what will run.

#![allow(missing_docs)]

mod assembly;
mod occupancy;

use std::collections::BTreeMap;

use realgar_codegen::Note;
use realgar_ir::SourceLine;
use realgar_isa::{Bundle, Flags, Opcode, WaitCounts, decode};

pub use self::occupancy::Curve;
use crate::Compiled;

/// Generated source can be all on one line, which is shown again for each run of its code.
const MAX_EXCERPT_CHARS: usize = 120;

pub struct Listing<'a> {
    compiled: &'a Compiled,
    pub code: Vec<Entry<'a>>,
}

/// A line of source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place<'a> {
    pub file: &'a str,
    pub line: u32,
}

/// An instruction. Its places, its live registers and two of its marks need `Options::debug`.
pub struct Entry<'a> {
    /// In bytes.
    pub offset: u32,
    /// The number of its label, if a branch leads here.
    pub label: Option<usize>,
    pub text: String,
    /// The index of the instruction that it branches to.
    pub branch: Option<usize>,
    pub falls_through: bool,
    /// The second is that of a dual-issue pair's second half.
    pub places: [Option<Place<'a>>; 2],
    pub live_vgprs: u32,
    pub live_sgprs: u32,
    pub mark: Option<Mark>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Spill,
    /// Lanes part here.
    Divergence,
    /// The wave may stall here for memory.
    Wait,
}

/// A source variable, or else the unnamed values of one line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Holder<'a> {
    pub name: Option<&'a str>,
    /// Where the first of its values was worked out.
    pub place: Option<Place<'a>>,
    pub vgprs: u32,
    pub sgprs: u32,
}

impl Compiled {
    #[doc(hidden)]
    pub fn listing(&self) -> Listing<'_> {
        let (mut decoded, mut at) = (Vec::<(usize, Bundle)>::new(), 0);
        while 4 * at < self.binary.size {
            let (bundle, length) = decode(&self.binary.words[at..], self.target)
                .expect("realgar decodes what it encodes");
            decoded.push((at, bundle));
            at += length;
        }
        let branch = |&(at, Bundle { first, .. }): &(usize, Bundle)| {
            let to = (at + 1).wrapping_add_signed((first.modifiers.immediate() as i16).into());
            first.opcode.has(Flags::BRANCH).then(|| decoded.partition_point(|each| each.0 < to))
        };
        let mut labelled: Vec<usize> = decoded.iter().filter_map(branch).collect();
        labelled.sort_unstable();
        labelled.dedup();
        let label = |index: usize| labelled.binary_search(&index).ok();
        let entry = |(index, each @ (at, bundle)): (usize, &(usize, Bundle))| {
            let note = self.binary.notes.instructions.get(index).copied().unwrap_or_default();
            let (opcode, goal) =
                (bundle.first.opcode, branch(each).and_then(label).map(label_name));
            Entry {
                offset: 4 * *at as u32,
                label: label(index),
                text: bundle.text(self.target, goal.as_deref()).to_string(),
                branch: branch(each),
                falls_through: !matches!(opcode, Opcode::s_branch | Opcode::s_endpgm)
                    && !opcode.has(Flags::JUMP),
                places: note.lines.map(|line| self.place(line)),
                live_vgprs: note.live_vgprs,
                live_sgprs: note.live_sgprs,
                mark: self.mark(bundle, note),
            }
        };
        Listing { compiled: self, code: decoded.iter().enumerate().map(entry).collect() }
    }

    fn place(&self, line: SourceLine) -> Option<Place<'_>> {
        let (file, line) = line.get()?;
        Some(Place { file: self.shader.source_files.get(file as usize)?, line })
    }

    fn mark(&self, bundle: &Bundle, note: Note) -> Option<Mark> {
        let waits = bundle.first.opcode.has(Flags::WAIT)
            && WaitCounts::of(&bundle.first, self.target) != WaitCounts::NONE;
        [(note.is_spill, Mark::Spill), (note.is_divergent, Mark::Divergence), (waits, Mark::Wait)]
            .into_iter()
            .find_map(|(holds, mark)| holds.then_some(mark))
    }
}

/// Text from a user's file, which must stay on its line, in its order, and not steer a terminal.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for each in text.chars() {
        match each.is_control() || matches!(each, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        {
            true => shown.extend(each.escape_default()),
            false => shown.push(each),
        }
    }
    shown
}

pub fn label_name(number: usize) -> String {
    format!(".L{number}")
}

impl<'a> Listing<'a> {
    /// The text that the module carries, by file and line.
    pub fn sources(&self) -> &'a BTreeMap<String, BTreeMap<u32, String>> {
        &self.compiled.sources
    }

    pub fn source(&self, place: Place) -> Option<&'a str> {
        Some(self.sources().get(place.file)?.get(&place.line)?)
    }

    /// A line's text without its indentation, cut short if it is long.
    pub fn excerpt(&self, place: Place) -> String {
        let text = self.source(place).unwrap_or_default().trim().replace('\t', " ");
        match text.char_indices().nth(MAX_EXCERPT_CHARS) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None => text,
        }
    }

    /// Where the instruction at `offset` came from.
    pub fn place_at(&self, offset: i64) -> Option<Place<'a>> {
        let index = self.code.binary_search_by_key(&offset, |entry| entry.offset.into()).ok()?;
        self.code[index].places[0]
    }

    /// The index of the first instruction at which most VGPRs are live.
    pub fn peak(&self) -> usize {
        self.compiled.binary.notes.peak
    }

    /// What the registers hold there. What has most comes first.
    pub fn holders(&self) -> Vec<Holder<'a>> {
        let (compiled, mut all) = (self.compiled, BTreeMap::<_, Holder>::new());
        for held in &compiled.binary.notes.held {
            let name = held.variable.and_then(|id| compiled.shader.variables[id].name.as_deref());
            let place = compiled.place(held.line);
            let holder = all.entry(name.zip(held.variable).ok_or(place)).or_default();
            (holder.name, holder.place) = (name, holder.place.or(place));
            *(if held.is_vector { &mut holder.vgprs } else { &mut holder.sgprs }) += 1;
        }
        let mut all: Vec<Holder> = all.into_values().collect();
        all.sort_by_key(|holder| std::cmp::Reverse((holder.vgprs, holder.sgprs)));
        all
    }
}

impl std::fmt::Display for Place<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}:{}", self.file, self.line)
    }
}
