//! `realgar stats`.

pub mod record;

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use cpu_time::ThreadTime;
use realgar::{Compiler, EntryPoint, Gpu};

use self::record::Record;
use crate::files::{self, Failure};
use crate::glsl::Source;
use crate::settings::Settings;
use crate::{Outcome, table};

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Table,
    /// One object on each line
    Json,
    Csv,
}

#[derive(Args)]
struct ManyGpus {
    /// LLVM processor names or chip names, with commas between, or `all`; see `realgar gpus`
    #[arg(long, default_value = "gfx1100", value_delimiter = ',', value_parser = gpus)]
    gpu: Vec<Vec<Gpu>>,
}

fn gpus(name: &str) -> Result<Vec<Gpu>, realgar::Error> {
    match name.eq_ignore_ascii_case("all") {
        true => Ok(Gpu::all().collect()),
        false => Ok(vec![name.trim().parse()?]),
    }
}

#[derive(Args)]
pub struct Arguments {
    /// Shaders, or folders of them
    #[arg(required = true, value_name = "FILE|DIR")]
    inputs: Vec<PathBuf>,
    /// How to print the figures
    #[arg(long, default_value = "table")]
    format: Format,
    /// Compiles each this often, and reports the least time
    #[arg(long, value_name = "N", default_value = "1")]
    repeat: NonZeroU32,
    #[command(flatten)]
    settings: Settings<ManyGpus>,
}

/// What one file has given.
#[derive(Default)]
struct Results {
    records: Vec<Record>,
    failures: Vec<Failure>,
}

impl Results {
    /// A fault that every GPU finds is reported once.
    fn fail(&mut self, mut record: Record, failure: Failure) {
        record.error = Some(failure.message.clone());
        let is_new = self.records.iter().all(|other| other.error != record.error);
        self.failures.extend(is_new.then_some(failure));
        self.records.push(record);
    }
}

pub fn main(arguments: &Arguments) -> Outcome {
    let paths = files::expand_shaders(&arguments.inputs)?;
    if paths.is_empty() {
        return Err(Failure::new(&arguments.inputs[0], "there are no shaders in this folder"));
    }
    let all = arguments.settings.for_each(&paths, |compiler, path| arguments.file(compiler, path));
    let (records, failures): (Vec<_>, Vec<_>) =
        all.into_iter().map(|each| (each.records, each.failures)).unzip();
    let records = records.concat();
    files::print(match arguments.format {
        Format::Table => as_table(&records).into(),
        Format::Json => record::to_json(&records).into(),
        Format::Csv => record::to_csv(&records),
    })?;
    Ok(files::report_all(failures.iter().flatten().map(Some)))
}

/// A column in which no shader has anything to say is left out.
fn as_table(records: &[Record]) -> String {
    let records: Vec<&Record> = records.iter().filter(|record| record.ok).collect();
    let count = |field: &'static str| move |it: &Record| it.count(field).map(|it| it.to_string());
    let if_any = |field: &'static str| move |it: &Record| count(field)(it).filter(|it| it != "0");
    type Cell<'a> = &'a dyn Fn(&Record) -> Option<String>;
    let columns: [(&str, &str, Cell); 14] = [
        ("file", "", &|it| Some(it.file.clone())),
        ("entry", "main", &|it| it.entry.clone().filter(|name| name != "main")),
        ("gpu", "", &|it| Some(it.gpu.clone())),
        ("wave", "", &count("wave_size")),
        ("instructions", "", &count("instructions")),
        ("vgprs", "", &count("vgprs")),
        ("sgprs", "", &count("sgprs")),
        ("spilled vgprs", "0", &if_any("spilled_vgprs")),
        ("spilled sgprs", "0", &if_any("spilled_sgprs")),
        ("scratch", "0", &if_any("scratch")),
        ("lds", "0", &if_any("lds")),
        ("waves", "", &|it| Some(format!("{}/{}", it.waves?, it.max_waves?))),
        ("limited by", "", &|it| it.limited_by.clone().filter(|_| it.waves < it.max_waves)),
        ("to gain a wave", "", &|it| Some(format!("save {}", it.next_wave()?))),
    ];
    let is_used = |column: &&(_, _, Cell)| records.iter().any(|it| column.2(it).is_some());
    let columns: Vec<_> = columns.iter().filter(is_used).collect();
    let row = |record: &&Record| {
        columns.iter().map(|(_, usual, cell)| cell(record).unwrap_or((*usual).into())).collect()
    };
    let headings: Vec<&str> = columns.iter().map(|column| column.0).collect();
    match records.is_empty() {
        true => String::new(),
        false => table::format(&headings, &records.iter().map(row).collect::<Vec<_>>()),
    }
}

impl Arguments {
    fn gpus(&self) -> impl Iterator<Item = Gpu> {
        let named = self.settings.gpus.gpu.concat();
        (0..named.len())
            .filter_map(move |at| Some(named[at]).filter(|it| !named[..at].contains(it)))
    }

    fn entries(&self, path: &Path) -> Result<(Source, Vec<EntryPoint>), Failure> {
        let (source, wanted) = (self.settings.glsl.read(path)?, &self.settings.entry);
        let mut entries = realgar::entry_points(&self.settings.glsl.module(path, &source)?)
            .map_err(|error| Failure::of_compile(path, &error))?;
        entries.retain(|entry| wanted.as_ref().is_none_or(|name| *name == entry.name));
        match entries.is_empty() {
            true => Err(Failure::new(path, "there is no entry point of that name")),
            false => Ok((source, entries)),
        }
    }

    fn file(&self, compiler: &mut Compiler, path: &Path) -> Results {
        let mut results = Results::default();
        match self.entries(path) {
            Ok((source, entries)) => {
                for (entry, gpu) in
                    entries.iter().flat_map(|it| self.gpus().map(move |gpu| (it, gpu)))
                {
                    let mut record = Record::new(path, gpu);
                    let (microseconds, outcome) = self.measure(compiler, &source, entry, gpu);
                    (record.entry, record.stage) =
                        (Some(entry.name.clone()), Some(entry.stage.into()));
                    record.compile_us = Some(microseconds);
                    match outcome {
                        Ok(statistics) => results.records.push(record.with(statistics)),
                        Err(error) => results.fail(record, Failure::of_compile(path, &error)),
                    }
                }
            }
            Err(failure) => {
                self.gpus().for_each(|gpu| results.fail(Record::new(path, gpu), failure.clone()))
            }
        }
        results
    }

    fn measure(
        &self,
        compiler: &mut Compiler,
        source: &Source,
        entry: &EntryPoint,
        gpu: Gpu,
    ) -> (f64, Result<realgar::Statistics, realgar::Error>) {
        let mut options = self.settings.options_for(gpu);
        options.entry = Some(entry.name.clone());
        let timed = |_| {
            let start = ThreadTime::now();
            let compiled = match source {
                Source::Glsl(glsl, text) => {
                    glsl.to_spirv(text).and_then(|it| compiler.compile(&it.bytes, &options))
                }
                Source::Module(module) => compiler.compile(module, &options),
            };
            (start.elapsed(), compiled.map(|compiled| compiled.statistics()))
        };
        let runs = (0..self.repeat.get()).map(timed);
        let (time, outcome) = runs.min_by_key(|run| run.0).expect("it ran at least once");
        (time.as_nanos() as f64 / 1e3, outcome)
    }
}
