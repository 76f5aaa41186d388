//! The text of the files, and places in it.

use std::cell::OnceCell;
use std::rc::Rc;

/// Bytes of the source. Each file, each time that it is included, has offsets of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// From here to the end of `last`, which a macro may have put earlier.
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: self.end.max(last.end) }
    }
}

/// What a `#line` says of the lines after it.
struct Renumbering {
    /// The index of the first line that it applies to, and that line's new number.
    from: usize,
    number: u32,
    name: Rc<str>,
}

pub struct File {
    pub name: Rc<str>,
    /// With every line ended by `\n`, and continued lines joined.
    pub text: Rc<str>,
    /// The offset of its first byte.
    pub base: u32,
    pub included_at: Option<Span>,
    /// Where lines were joined.
    joins: Vec<usize>,
    line_starts: OnceCell<Vec<usize>>,
    renumberings: Vec<Renumbering>,
}

/// A place as people count it.
pub struct Place<'a> {
    pub file: &'a Rc<str>,
    pub line: u32,
    /// The text of that line, and how many of its bytes come before the place.
    pub text: &'a str,
    pub offset: usize,
}

impl Place<'_> {
    pub fn column(&self) -> u32 {
        self.text[..self.offset].chars().count() as u32 + 1
    }
}

#[derive(Default)]
pub struct Sources {
    files: Vec<File>,
}

impl Sources {
    /// The offsets that have been given out.
    pub fn size(&self) -> u32 {
        self.files.last().map_or(0, |file| file.base + file.text.len() as u32 + 1)
    }

    pub fn add(&mut self, name: &str, bytes: &[u8], included_at: Option<Span>) -> &File {
        let mut decoded = encoding_rs::UTF_8.decode(bytes).0;
        if decoded.contains('\r') {
            decoded = decoded.replace("\r\n", "\n").replace('\r', "\n").into();
        }
        let (mut text, mut joins) = (String::with_capacity(decoded.len()), Vec::new());
        for piece in decoded.split("\\\n") {
            text.push_str(piece);
            joins.push(text.len());
        }
        joins.pop();
        self.files.push(File {
            name: name.into(),
            text: text.into(),
            base: self.size(),
            included_at,
            joins,
            line_starts: OnceCell::new(),
            renumberings: Vec::new(),
        });
        &self.files[self.files.len() - 1]
    }

    /// Each file once, however often it was included.
    pub fn distinct_files(&self) -> impl Iterator<Item = &File> {
        let mut seen = rustc_hash::FxHashSet::default();
        self.files.iter().filter(move |file| seen.insert(&file.name))
    }

    fn index_of(&self, offset: u32) -> usize {
        self.files.partition_point(|file| file.base <= offset) - 1
    }

    pub fn file_of(&self, offset: u32) -> &File {
        &self.files[self.index_of(offset)]
    }

    /// Gives `number`, and perhaps a file's name, to the line after the one at `offset`.
    pub fn renumber(&mut self, offset: u32, number: u32, name: Option<&str>) {
        let name = name.map_or_else(|| self.place(offset).file.clone(), Rc::from);
        let index = self.index_of(offset);
        let file = &mut self.files[index];
        let from = file.line_index((offset - file.base) as usize) + 1;
        file.renumberings.push(Renumbering { from, number, name });
    }

    /// The file and the line that an editor would show, whatever `#line` has said.
    pub fn true_line(&self, offset: u32) -> (&str, u32) {
        let file = self.file_of(offset);
        (&file.name, file.line_index((offset - file.base) as usize) as u32 + 1)
    }

    pub fn place(&self, offset: u32) -> Place<'_> {
        let file = self.file_of(offset);
        let offset = (offset - file.base) as usize;
        let (index, starts) = (file.line_index(offset), file.line_starts());
        let (start, end) =
            (starts[index], starts.get(index + 1).copied().unwrap_or(file.text.len()));
        let earlier = file.renumberings.partition_point(|each| each.from <= index);
        let (name, line) = match file.renumberings[..earlier].last() {
            Some(each) => (&each.name, each.number.wrapping_add((index - each.from) as u32)),
            None => (&file.name, index as u32 + 1),
        };
        let text = file.text[start..end].trim_end_matches('\n');
        Place { file: name, line, text, offset: offset - start }
    }
}

impl File {
    /// With its continued lines apart again.
    pub fn as_written(&self) -> String {
        let starts = [0].into_iter().chain(self.joins.iter().copied());
        let ends = self.joins.iter().copied().chain([self.text.len()]);
        starts.zip(ends).map(|(start, end)| &self.text[start..end]).collect::<Vec<_>>().join("\\\n")
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let breaks = self.text.match_indices('\n').map(|(at, _)| at + 1);
            let mut starts: Vec<usize> = breaks.chain(self.joins.iter().copied()).collect();
            starts.push(0);
            starts.sort();
            starts
        })
    }

    fn line_index(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset) - 1
    }
}
