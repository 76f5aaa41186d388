//! Finds the records of two results that are of one shader.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::stats::record::Record;

pub struct Pair<'a> {
    pub name: String,
    pub old: &'a Record,
    pub new: &'a Record,
}

#[derive(Default)]
pub struct Pairs<'a> {
    /// Those that compiled both times.
    pub both: Vec<Pair<'a>>,
    /// The name and the error of each that fails now, and did not before.
    pub broken: Vec<[String; 2]>,
    pub mended: Vec<String>,
    pub removed: Vec<String>,
    pub added: Vec<String>,
}

/// A file and a GPU; and then an entry point, which a file that could not be read has not.
type Index<'a> = BTreeMap<(String, &'a str), BTreeMap<Option<&'a str>, &'a Record>>;

fn path(record: &Record) -> String {
    record.file.replace('\\', "/").trim_start_matches("./").into()
}

/// The length of each folder that all the files are in, from none to the innermost.
fn roots(records: &[Record]) -> Vec<usize> {
    let paths: BTreeSet<String> = records.iter().map(path).collect();
    let Some((first, last)) = paths.first().zip(paths.last()) else { return vec![0] };
    let ends = first.match_indices('/').map(|(at, _)| at + 1);
    [0].into_iter().chain(ends.filter(|&end| last.starts_with(&first[..end]))).collect()
}

fn index(records: &[Record], skipped: usize, by_gpu: bool) -> Index<'_> {
    let mut all = Index::new();
    for record in records {
        let key = (path(record)[skipped..].into(), if by_gpu { &record.gpu } else { "" });
        all.entry(key).or_default().insert(record.entry.as_deref(), record);
    }
    all
}

impl<'a> Pairs<'a> {
    /// Paths are taken from the outermost pair of roots under which most files match. Two results
    /// that each have one GPU are compared whichever those are.
    pub fn new(old: &'a [Record], new: &'a [Record]) -> Self {
        let by_gpu = [old, new].iter().any(|all| all.iter().any(|it| it.gpu != all[0].gpu));
        let [befores, afters] = [old, new]
            .map(|all| Vec::from_iter(roots(all).into_iter().map(|root| index(all, root, by_gpu))));
        let choices = (0..befores.len()).flat_map(|a| (0..afters.len()).map(move |b| (a, b)));
        let merit = |&(a, b): &(usize, usize)| {
            (befores[a].keys().filter(|key| afters[b].contains_key(key)).count(), Reverse(a + b))
        };
        let (a, b) = choices.max_by_key(merit).expect("each has a root");
        let (before, after) = (&befores[a], &afters[b]);
        let (mut pairs, none) = (Self::default(), BTreeMap::new());
        for key @ (file, gpu) in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
            let sides = [before, after].map(|side| side.get(key).unwrap_or(&none));
            let mut entries: BTreeSet<_> = sides.iter().flat_map(|side| side.keys()).collect();
            if entries.len() > 1 {
                entries.remove(&None);
            }
            for entry in entries {
                let details = [entry.filter(|&name| name != "main"), by_gpu.then_some(gpu)];
                let details = details.into_iter().flatten().map(|detail| format!(" ({detail})"));
                let name = [file.clone()].into_iter().chain(details).collect();
                pairs.add(name, sides.map(|side| side.get(entry).or(side.get(&None)).copied()));
            }
        }
        pairs
    }

    fn add(&mut self, name: String, records: [Option<&'a Record>; 2]) {
        match records {
            [Some(old), Some(new)] if old.ok && new.ok => self.both.push(Pair { name, old, new }),
            [Some(old), Some(new)] if !old.ok => self.mended.extend(new.ok.then_some(name)),
            [_, Some(new)] if !new.ok => {
                self.broken.push([name, new.error.clone().unwrap_or_default()])
            }
            [_, Some(_)] => self.added.push(name),
            [_, None] => self.removed.push(name),
        }
    }
}
