//! `realgar stats`.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use cpu_time::ThreadTime;
use realgar::{Compiler, EntryPoint, Limit, Options, Statistics};
use serde::Serialize;

use crate::files::{self, Failure};
use crate::glsl::Source;
use crate::settings::Settings;
use crate::{Outcome, table};

const FORMAT_VERSION: u32 = 1;
const TABLE_COLUMNS: [&str; 11] = [
    "file",
    "entry",
    "wave_size",
    "instructions",
    "code_size",
    "vgprs",
    "sgprs",
    "scratch",
    "lds",
    "waves",
    "limited_by",
];

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Table,
    /// One object on each line
    Json,
    Csv,
}

#[derive(Args)]
pub struct Arguments {
    /// Shaders, or folders of them
    #[arg(required = true, value_name = "FILE|DIR")]
    inputs: Vec<PathBuf>,
    #[arg(long, default_value = "table")]
    format: Format,
    /// Compiles each this often, and reports the least time
    #[arg(long, value_name = "N", default_value = "1")]
    repeat: NonZeroU32,
    #[command(flatten)]
    settings: Settings,
}

macro_rules! record {
    ($($count:ident)*) => {
        /// One line of the output. A shader that did not compile has no figures.
        #[derive(Default, Serialize)]
        struct Record {
            format_version: u32,
            file: String,
            entry: Option<String>,
            stage: Option<&'static str>,
            gpu: &'static str,
            ok: bool,
            error: Option<String>,
            compile_us: Option<f64>,
            limited_by: Option<&'static str>,
            $($count: Option<u32>,)*
            #[serde(skip)]
            failure: Option<Failure>,
        }

        impl Record {
            fn with(self, statistics: Statistics) -> Self {
                let limited_by = Some(match statistics.limited_by {
                    Limit::Vgprs => "vgprs",
                    Limit::Lds => "lds",
Limit::Sgprs => "sgprs",
                    _ => "wave_slots",
                });
                Self { ok: true, limited_by, $($count: Some(statistics.$count),)* ..self }
            }
        }
    };
}

record! {
    wave_size instructions code_size sgprs vgprs spilled_sgprs spilled_vgprs scratch stack lds waves
    valu salu vmem smem vopd copies branches latency
}

impl Record {
    fn new(path: &Path, options: &Options) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            file: path.display().to_string(),
            gpu: options.gpu.name(),
            ..Self::default()
        }
    }

    fn failed(self, failure: Failure) -> Self {
        Self { error: Some(failure.message.clone()), failure: Some(failure), ..self }
    }
}

pub fn main(arguments: &Arguments) -> Outcome {
    let paths = files::expand_shaders(&arguments.inputs)?;
    let records = arguments
        .settings
        .for_each(&paths, |compiler, path| arguments.measure_file(compiler, path));
    let records: Vec<Record> = records.into_iter().flatten().collect();
    files::print(match arguments.format {
        Format::Table => as_table(&records).into_bytes(),
        Format::Json => records
            .iter()
            .map(|record| serde_json::to_string(record).expect("a record is plain data") + "\n")
            .collect::<String>()
            .into(),
        Format::Csv => {
            let mut writer = csv::Writer::from_writer(Vec::new());
            records
                .iter()
                .for_each(|record| writer.serialize(record).expect("a record is plain data"));
            writer.into_inner().expect("memory takes any bytes")
        }
    })?;
    Ok(files::report_all(records.iter().map(|record| record.failure.as_ref())))
}

fn as_table(records: &[Record]) -> String {
    let row = |record: &Record| {
        let fields = serde_json::to_value(record).expect("a record is plain data");
        TABLE_COLUMNS
            .map(|name| {
                fields[name].as_str().map_or_else(|| fields[name].to_string(), str::to_owned)
            })
            .into()
    };
    table::format(
        &TABLE_COLUMNS,
        &records.iter().filter(|record| record.ok).map(row).collect::<Vec<_>>(),
    )
}

impl Arguments {
    fn measure_file(&self, compiler: &mut Compiler, path: &Path) -> Vec<Record> {
        let options = self.settings.options();
        let found = self.settings.glsl.read(path).and_then(|source| {
            let mut entries = realgar::entry_points(&self.settings.glsl.module(path, &source)?)
                .map_err(|error| Failure::of_compile(path, &error))?;
            entries.retain(|entry| options.entry.as_ref().is_none_or(|name| *name == entry.name));
            if entries.is_empty() {
                Err(Failure::new(path, "there is no entry point of that name"))
            } else {
                Ok((source, entries))
            }
        });
        match found {
            Ok((source, entries)) => entries
                .into_iter()
                .map(|entry| self.measure(compiler, path, &source, entry, options.clone()))
                .collect(),
            Err(failure) => vec![Record::new(path, &options).failed(failure)],
        }
    }

    fn measure(
        &self,
        compiler: &mut Compiler,
        path: &Path,
        source: &Source,
        entry: EntryPoint,
        mut options: Options,
    ) -> Record {
        options.entry = Some(entry.name.clone());
        let timed = |_| {
            let start = ThreadTime::now();
            let compiled = match source {
                Source::Glsl(glsl, text) => {
                    glsl.to_spirv(text).and_then(|it| compiler.compile(&it.bytes, &options))
                }
                Source::Module(module) => compiler.compile(module, &options),
            };
            let outcome = compiled.map(|compiled| compiled.statistics());
            (start.elapsed(), outcome)
        };
        let (time, outcome) = (0..self.repeat.get())
            .map(timed)
            .min_by_key(|run| run.0)
            .expect("it ran at least once");
        let record = Record {
            entry: Some(entry.name),
            stage: Some(entry.stage),
            compile_us: Some(time.as_nanos() as f64 / 1e3),
            ..Record::new(path, &options)
        };
        match outcome {
            Ok(statistics) => record.with(statistics),
            Err(error) => record.failed(Failure::of_compile(path, &error)),
        }
    }
}
