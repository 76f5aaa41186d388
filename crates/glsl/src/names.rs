//! Gives each spelling a small number, so that no later step compares text.

use std::hash::BuildHasher;
use std::ops::{Index, Range};

use cranelift_entity::{PrimaryMap, entity_impl};
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::language::{self, Word};
use crate::source::Span;

/// The default is the empty one.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(u32);
entity_impl!(Name, "name");

/// A name, and where it stands.
#[derive(Clone, Copy, Debug, Default)]
pub struct Identifier {
    pub name: Name,
    pub span: Span,
}

pub struct Names {
    text: String,
    ranges: PrimaryMap<Name, Range<usize>>,
    words: PrimaryMap<Name, Option<Word>>,
    table: HashTable<Name>,
}

impl Default for Names {
    fn default() -> Self {
        let mut names = Self {
            text: String::new(),
            ranges: PrimaryMap::new(),
            words: PrimaryMap::new(),
            table: HashTable::with_capacity(1024),
        };
        names.intern("");
        names
    }
}

impl Names {
    pub fn intern(&mut self, text: &str) -> Name {
        let hash = FxBuildHasher.hash_one(text);
        if let Some(&name) = self.table.find(hash, |&name| &self[name] == text) {
            return name;
        }
        let name = self.ranges.push(self.text.len()..self.text.len() + text.len());
        self.text.push_str(text);
        self.words.push(language::word(text));
        let rehash = |&name: &Name| FxBuildHasher.hash_one(&self.text[self.ranges[name].clone()]);
        self.table.insert_unique(hash, name, rehash);
        name
    }

    /// What it means in the versions of the language that give it a meaning.
    pub fn word(&self, name: Name) -> Option<&Word> {
        self.words[name].as_ref()
    }
}

impl Index<Name> for Names {
    type Output = str;

    fn index(&self, name: Name) -> &str {
        &self.text[self.ranges[name].clone()]
    }
}
