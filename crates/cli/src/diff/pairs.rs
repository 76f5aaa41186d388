//! Finds the records of two results that are of one shader.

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
    pub broken: Vec<Pair<'a>>,
    pub mended: Vec<String>,
    pub removed: Vec<String>,
    pub added: Vec<String>,
}

/// A file and a GPU; and then an entry point, which a file that could not be read has not.
type Index<'a> = BTreeMap<(String, &'a str), BTreeMap<Option<&'a str>, &'a Record>>;

fn path(record: &Record) -> String {
    record.file.replace('\\', "/").trim_start_matches("./").into()
}

/// The length of the folder that all the files are in.
fn shared_folder(records: &[Record]) -> usize {
    let paths: BTreeSet<String> = records.iter().map(path).collect();
    let Some((first, last)) = paths.first().zip(paths.last()) else { return 0 };
    let ends = first.match_indices('/').map(|(at, _)| at + 1);
    ends.filter(|&end| last.starts_with(&first[..end])).max().unwrap_or(0)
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
    /// Two trees with no path in common are matched from their own roots; and two results that
    /// each have one GPU, whichever those are.
    pub fn new(old: &'a [Record], new: &'a [Record]) -> Self {
        let by_gpu = [old, new].iter().any(|all| all.iter().any(|it| it.gpu != all[0].gpu));
        let [mut before, mut after] = [old, new].map(|all| index(all, 0, by_gpu));
        if !before.keys().any(|key| after.contains_key(key)) {
            [before, after] = [old, new].map(|all| index(all, shared_folder(all), by_gpu));
        }
        let (mut pairs, none) = (Self::default(), BTreeMap::new());
        for key @ (file, gpu) in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
            let sides = [&before, &after].map(|side| side.get(key).unwrap_or(&none));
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
            [Some(old), Some(new)] => match (old.ok, new.ok) {
                (true, true) => self.both.push(Pair { name, old, new }),
                (true, false) => self.broken.push(Pair { name, old, new }),
                (false, true) => self.mended.push(name),
                (false, false) => {}
            },
            [Some(_), None] => self.removed.push(name),
            [None, _] => self.added.push(name),
        }
    }
}
